//! The three filters that remove as many examples as the confident joint calls wrong, one label at a time.
//! Only suspects, whose label is not the prediction, can be flagged, but all examples compete for the places.

use super::select::{Cutoff, Sieve};
use super::{Filter, IssueOptions, is_suspect, noise_rate};
use crate::noise::calibration::calibrate_row;
use crate::noise::examples::Record;
use crate::noise::joint::Tally;

use crate::noise::{Examples, Thresholds};
use crate::{Context, Pulse, Result, memory};

pub(super) fn flag(context: &mut Context, examples: &Examples, options: &IssueOptions) -> Result<Vec<bool>> {
    let thresholds = examples.thresholds(context, options.thresholds)?;
    let threads = context.threads_for(examples.rows().saturating_mul(20));
    let flagged = context.map(threads, 0..examples.classes(), |label, pulse| {
        if examples.label_counts()[label] <= options.min_examples_per_class.max(1) {
            return Ok(Vec::new());
        }
        Class::new(examples, label, &thresholds, options, pulse)?.flagged_rows(options, pulse)
    })?;
    let mut flags = memory::zeroed(examples.rows())?;
    flagged.iter().flatten().for_each(|&row| flags[row] = true);
    Ok(flags)
}

#[derive(Clone, Copy)]
pub(super) struct Member {
    pub row: usize,
    pub record: Record,
}

/// The examples that have one label.
pub(super) struct Class<'a> {
    pub examples: &'a Examples<'a>,
    pub label: usize,
    pub size: usize,
    /// How many examples to remove in favour of each other class and, for the label, to keep.
    pub budget: Vec<f64>,
    /// In order of row.
    pub suspects: Vec<Member>,
}

impl<'a> Class<'a> {
    fn new(
        examples: &'a Examples<'a>,
        label: usize,
        thresholds: &Thresholds,
        options: &IssueOptions,
        pulse: &mut Pulse,
    ) -> Result<Self> {
        let (classes, size) = (examples.classes(), examples.label_counts()[label]);
        let (mut tally, mut suspects) = (Tally::new(classes)?, Sieve::new(size)?);
        examples.for_class(label, pulse, |row, record| {
            tally.add(examples.guess(thresholds, row, label, record));
            suspects.offer(Member { row, record: *record }, is_suspect(label, record));
        })?;
        let mut budget = memory::zeroed(classes)?;
        if let Some(joint) = options.confident_joint {
            budget.copy_from_slice(joint.row(label));
        } else {
            tally.write(label, &mut budget);
            calibrate_row(&mut budget, size)?;
        }
        counts_to_budget(&mut budget, label, options);
        Ok(Self { examples, label, size, budget, suspects: suspects.kept() })
    }

    fn flagged_rows(&self, options: &IssueOptions, pulse: &mut Pulse) -> Result<Vec<usize>> {
        let mut flags = match options.filter {
            Filter::PruneByClass => memory::filled(self.suspects.len(), true)?,
            _ => noise_rate::flag(self, pulse)?,
        };
        if options.filter != Filter::PruneByNoiseRate {
            let cutoff = self.least_confident(pulse)?;
            for (flag, member) in flags.iter_mut().zip(&self.suspects) {
                *flag &= cutoff.admits(-member.record.own, member.row);
            }
        }
        let most = self.size - options.min_examples_per_class;
        if flags.iter().filter(|&&flag| flag).count() > most {
            let key = |(member, &flag): (&Member, &bool)| if flag { -member.record.own } else { f64::MIN };
            let keys = memory::collect(self.suspects.iter().zip(&flags).map(key))?;
            let cutoff = Cutoff::of_largest(&keys, |index| index, most, &mut Vec::new())?;
            (0..keys.len()).for_each(|index| flags[index] = cutoff.admits(keys[index], index));
        }
        let mut rows = Sieve::new(flags.len())?;
        self.suspects.iter().zip(flags).for_each(|(member, flag)| rows.offer(member.row, flag));
        Ok(rows.kept())
    }

    /// The cutoff, on minus the probability of the label, for the examples that are not to be kept.
    fn least_confident(&self, pulse: &mut Pulse) -> Result<Cutoff> {
        let (mut rows, mut keys) = (memory::with_capacity(self.size)?, memory::with_capacity(self.size)?);
        self.examples.for_class(self.label, pulse, |row, record| {
            rows.push(row);
            keys.push(-record.own);
        })?;
        let count = self.size.saturating_sub(self.budget[self.label] as usize);
        Cutoff::of_largest(&keys, |index| rows[index], count, &mut Vec::new())
    }
}

/// Turns a row of the confident joint into whole numbers of examples, moving to the diagonal what
/// `min_examples_per_class` and `frac_noise` spare.
fn counts_to_budget(row: &mut [f64], label: usize, options: &IssueOptions) {
    let least = options.min_examples_per_class as f64;
    let others = row.iter().filter(|&&count| count != 0.0).count().max(2) - 1;
    let relief = (least - row[label]).max(0.0) / others as f64;
    let (kept, mut spared) = (std::mem::take(&mut row[label]).max(least), 0.0);
    for count in row.iter_mut().filter(|count| **count != 0.0) {
        let wrong = (*count - relief).max(0.0);
        spared += wrong - options.frac_noise * wrong;
        *count = (options.frac_noise * wrong).floor();
    }
    row[label] = (kept + spared).floor();
}
