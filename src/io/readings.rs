//! Chooses between two ways of lining labels up with probabilities, by which the classifier agrees with.

use super::ProbabilityFile;
use crate::{Context, Result, memory};

/// One reading must lead the other by this many standard errors.
const CLEAR_LEAD: f64 = 2.0;

/// One way to give each task a row, or each label a column.
pub struct Reading {
    pub places: Vec<i32>,
    /// The number of the first row or column.
    pub base: i32,
    /// What it assumes, if the user should know.
    pub assumption: Option<String>,
}

/// The readings that a file allows.
pub struct Readings {
    /// One or two, the likelier first.
    pub candidates: Vec<Reading>,
    /// The error if neither is clearly better. Without one, the first is taken.
    pub doubt: Option<String>,
}

impl Readings {
    pub fn only(places: Vec<i32>, assumption: Option<String>) -> Self {
        Self { candidates: vec![Reading { places, base: 0, assumption }], doubt: None }
    }

    /// For `numbers` of `count` rows or columns, which `what` names in the plural and `place` in the singular.
    /// They may count from 0 or from 1; `likely_base` is what the file suggests.
    pub fn of_numbers(
        numbers: &[i32],
        count: usize,
        likely_base: Option<i32>,
        [what, place, remedy]: [&str; 3],
    ) -> Result<Self> {
        let first = likely_base.unwrap_or(0);
        let fits =
            |&base: &i32| numbers.iter().all(|&number| number >= base && ((number - base) as usize) < count);
        let bases: Vec<_> = [first, 1 - first].into_iter().filter(fits).collect();
        let mut candidates = Vec::new();
        for &base in &bases {
            let assumption = match bases.len() {
                _ if likely_base == Some(base) => None,
                1 if base == 0 => None,
                1 => Some(format!("the {what} go up to {count} and none is 0, so 1 is the first {place}")),
                _ => Some(format!(
                    "none of the {what} is 0 or {count}; {base} was taken for the first {place}, as the classifier then agrees more"
                )),
            };
            let places = memory::collect(numbers.iter().map(|number| number - base))?;
            candidates.push(Reading { places, base, assumption });
        }
        let doubt =
            format!("none of the {what} is 0 or {count}, so the first {place} could be 0 or 1; {remedy}");
        Ok(Self { candidates, doubt: likely_base.is_none().then_some(doubt) })
    }
}

/// The first of `numbers` that is neither one of `count` places from 0 nor, with all the others, from 1.
pub fn first_outside(numbers: &[Option<i32>], count: usize) -> Option<usize> {
    let outside = |base: i32| {
        numbers
            .iter()
            .position(|number| number.is_none_or(|number| number < base || (number - base) as usize >= count))
    };
    outside(1).and(outside(0))
}

/// The reading of the rows and that of the columns, given some (task, label) `pairs`.
pub fn choose(
    context: &mut Context,
    file: &ProbabilityFile,
    mut readings: [Readings; 2],
    pairs: impl Iterator<Item = (usize, usize)> + Clone,
) -> Result<[Reading; 2]> {
    let counts = readings.each_ref().map(|readings| readings.candidates.len());
    let mut chosen = [0, 0];
    if counts != [1, 1] {
        let agreement = |[row, column]: [usize; 2]| {
            let (rows, columns) =
                (&readings[0].candidates[row].places, &readings[1].candidates[column].places);
            pairs.clone().map(move |(task, label)| file.get(rows[task] as usize, columns[label] as usize))
        };
        let all = (0..counts[0]).flat_map(|row| (0..counts[1]).map(move |column| [row, column]));
        let totals = all.map(|choice| (agreement(choice).sum::<f64>(), choice));
        let best = totals.max_by(|a, b| a.0.total_cmp(&b.0)).map_or([0, 0], |best| best.1);
        for axis in (0..2).filter(|&axis| counts[axis] == 2) {
            let mut rival = best;
            rival[axis] = 1 - best[axis];
            let gaps = agreement(best).zip(agreement(rival)).map(|(ours, theirs)| ours - theirs);
            let (lead, variance) =
                gaps.fold((0.0, 0.0), |(sum, squares), gap| (sum + gap, squares + gap * gap));
            if lead > CLEAR_LEAD * f64::sqrt(variance) {
                chosen[axis] = best[axis];
            } else if let Some(doubt) = &readings[axis].doubt {
                return Err(file.name.error(doubt));
            }
        }
    }
    let chosen = [0, 1].map(|axis| readings[axis].candidates.swap_remove(chosen[axis]));
    chosen.iter().flat_map(|reading| &reading.assumption).for_each(|text| file.name.warn(context, text));
    Ok(chosen)
}
