//! Made-up data, and comparisons.

use fastrand::Rng;
use truelabel::noise::{Examples, Filter, Matrix};
use truelabel::{Context, Layout};

pub const FILTERS: [(&str, Filter); 7] = [
    ("prune_by_noise_rate", Filter::PruneByNoiseRate),
    ("prune_by_class", Filter::PruneByClass),
    ("both", Filter::Both),
    ("confident_learning", Filter::ConfidentLearning),
    ("predicted_neq_given", Filter::PredictedNeqGiven),
    ("low_self_confidence", Filter::LowSelfConfidence),
    ("low_normalized_margin", Filter::LowNormalizedMargin),
];

pub fn square(values: &[f64]) -> Matrix {
    Matrix::read(Layout::RowMajor, values, values.len().isqrt()).unwrap()
}

#[track_caller]
pub fn assert_near(got: &[f64], wanted: &[f64], tolerance: f64, what: &str) {
    let near = got.len() == wanted.len() && got.iter().zip(wanted).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(near, "{what}:\n   got {got:?}\nwanted {wanted:?}");
}

pub fn flagged_rows(flags: &[bool]) -> Vec<usize> {
    (0..flags.len()).filter(|&row| flags[row]).collect()
}

pub fn normalized(values: Vec<f64>) -> Vec<f64> {
    let sum: f64 = values.iter().sum();
    values.into_iter().map(|value| value / sum).collect()
}

/// Labels, and row-major probabilities.
pub struct Data {
    pub labels: Vec<i32>,
    pub truth: Vec<usize>,
    pub probs: Vec<f64>,
    pub classes: usize,
}

impl Data {
    /// A classifier whose logits favour the true class by `skill` standard deviations, and labels of which
    /// the share `noise` is wrong, mostly towards the next class.
    pub fn made_up(random: &mut Rng, rows: usize, classes: usize, skill: f64, noise: f64) -> Self {
        let truth: Vec<_> = (0..rows).map(|_| random.usize(..classes)).collect();
        let (mut labels, mut probs) = (Vec::new(), Vec::new());
        for &class in &truth {
            let shift = if random.bool() { 1 } else { random.usize(1..classes) };
            labels.push(((class + if random.f64() < noise { shift } else { 0 }) % classes) as i32);
            let mut normal =
                || (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (random.f64() * std::f64::consts::TAU).cos();
            let weight = |other| (skill * (normal() + if other == class { skill } else { 0.0 })).exp();
            probs.extend(normalized((0..classes).map(weight).collect()));
        }
        Self { labels, truth, probs, classes }
    }

    pub fn examples(&self, context: &mut Context) -> Examples<'_> {
        Examples::new(context, &self.labels, &self.probs[..], self.classes).unwrap()
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.probs[row * self.classes..][..self.classes]
    }

    pub fn stored(&self, layout: Layout) -> Vec<f64> {
        let mut stored = self.probs.clone();
        layout.write(&self.probs, self.classes, &mut stored);
        stored
    }
}
