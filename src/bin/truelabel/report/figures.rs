//! The kinds of chart, as numbers for the template. Lengths are percentages.

use crate::names::{cut, grouped, percent, top};
use truelabel::noise::Matrix;
use truelabel::quality::Interval;

const BINS: usize = 20;
/// The most classes that have a bar.
const BARS: usize = 12;

pub enum Figure {
    Table(Table),
    Histogram(Histogram),
    HeatMap(HeatMap),
}

pub struct Table {
    /// Each heading, and whether its column holds numbers.
    pub columns: Vec<(&'static str, bool)>,
    pub rows: Vec<Vec<Cell>>,
}

pub enum Cell {
    Text(String),
    Number(String),
    /// A bar of this length.
    Bar(f64),
    /// A dot on a scale from 0 to 100, within a range.
    Estimate([f64; 3]),
    /// A remark across the whole row.
    Gap(String),
}

impl Cell {
    pub fn count(count: f64) -> Self {
        Self::Number(grouped(count.round() as usize))
    }

    pub fn percent(share: f64) -> Self {
        Self::Number(percent(share))
    }

    pub fn estimate(value: f64, interval: Option<&Interval>) -> Self {
        let (low, high) = interval.map_or((value, value), |interval| (interval.low, interval.high));
        Self::Estimate([value, low, high].map(|share| 100.0 * share))
    }

    pub fn interval(interval: Option<&Interval>) -> Self {
        let range = |interval: &Interval| format!("{:.1}–{}", 100.0 * interval.low, percent(interval.high));
        Self::Number(interval.map(range).unwrap_or_default())
    }
}

pub struct Histogram {
    /// Each bin's height and its description.
    pub bins: Vec<(f64, String)>,
    pub largest: String,
    pub axis: &'static str,
}

pub struct HeatMap {
    pub caption: String,
    /// Each class's name, and the part of it that fits.
    pub classes: Vec<(String, String)>,
    /// Whether the names fit above their columns without being turned.
    pub is_level: bool,
    /// `[true][given]` percentages; 0 for a class that was not seen.
    pub rows: Vec<Vec<f64>>,
}

impl Figure {
    /// A column is of numbers if the first row has one there.
    pub fn table(headings: &[&'static str], rows: Vec<Vec<Cell>>) -> Self {
        let is_number =
            |column| matches!(rows.first().and_then(|row| row.get(column)), Some(Cell::Number(_)));
        let columns =
            headings.iter().enumerate().map(|(column, &heading)| (heading, is_number(column))).collect();
        Self::Table(Table { columns, rows })
    }

    /// The largest classes, each with a last cell from `beside`.
    pub fn shares(
        shares: &[f64],
        name: &dyn Fn(usize) -> String,
        (heading, beside): (&'static str, &dyn Fn(usize) -> Cell),
    ) -> Self {
        let largest = top(shares.len(), BARS, |class| shares[class]);
        let row = |&class: &usize| {
            let length = 100.0 * shares[class] / shares[largest[0]];
            vec![Cell::Text(name(class)), Cell::Bar(length), Cell::percent(shares[class]), beside(class)]
        };
        let mut rows: Vec<_> = largest.iter().map(row).collect();
        if shares.len() > BARS {
            let rest = 1.0 - largest.iter().map(|&class| shares[class]).sum::<f64>();
            let remark =
                format!("{} smaller classes have {}", grouped(shares.len() - BARS), percent(rest.max(0.0)));
            rows.push(vec![Cell::Gap(remark)]);
        }
        Self::table(&["Class", "", "Share", heading], rows)
    }

    /// Of values from 0 to 1, each with its weight.
    pub fn histogram(values: impl Iterator<Item = (f64, f64)>, axis: &'static str) -> Self {
        let mut counts = [0.0; BINS];
        for (value, weight) in values.filter(|(value, _)| !value.is_nan()) {
            counts[((value * BINS as f64) as usize).min(BINS - 1)] += weight;
        }
        let largest = counts.iter().fold(f64::MIN_POSITIVE, |largest, &count| largest.max(count));
        let bins = counts.iter().zip((0..100).step_by(100 / BINS)).map(|(count, from)| {
            (
                100.0 * count / largest,
                format!("{from}–{}%: {}", from + 100 / BINS, grouped(count.round() as usize)),
            )
        });
        Self::Histogram(Histogram { bins: bins.collect(), largest: grouped(largest.round() as usize), axis })
    }

    /// Some classes of a `[given][true]` noise matrix.
    pub fn heat_map(
        caption: String,
        noise: &Matrix,
        classes: &[usize],
        name: &dyn Fn(usize) -> String,
        is_seen: &dyn Fn(usize) -> bool,
    ) -> Self {
        let row = |&truth: &usize| {
            let scale = if is_seen(truth) { 100.0 } else { 0.0 };
            classes.iter().map(|&given| scale * noise.row(given)[truth]).collect()
        };
        let names: Vec<_> = classes.iter().map(|&class| (name(class), cut(&name(class), 18))).collect();
        let is_level = names.iter().all(|(name, _)| name.chars().count() <= (30 / names.len()).max(3));
        Self::HeatMap(HeatMap { caption, classes: names, is_level, rows: classes.iter().map(row).collect() })
    }
}

/// All the classes in `order` if they fit, and otherwise those in the commonest mistakes, pair by pair.
pub fn classes_to_map(noise: &Matrix, prior: &[f64], order: &[u32], most: usize) -> Vec<usize> {
    let k = prior.len();
    if k <= most {
        return order.iter().map(|&class| class as usize).collect();
    }
    let mistakes =
        top(
            k * k,
            most * most,
            |at| if at / k == at % k { f64::NAN } else { noise.values()[at] * prior[at % k] },
        );
    let mut classes = Vec::new();
    for class in mistakes.into_iter().flat_map(|at| [at % k, at / k]) {
        if classes.len() < most && !classes.contains(&class) {
            classes.push(class);
        }
    }
    classes
}

/// How to read a heat map of `shown` classes out of `all`.
pub fn heat_map_note(shown: usize, all: usize) -> String {
    let part = format!(" These are the {shown} most confused of {} classes.", grouped(all));
    format!(
        "Each row is a true class, and says in percent which labels it gets.{}",
        if shown < all { &part } else { "" }
    )
}
