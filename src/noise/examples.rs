//! Labelled examples, each reduced to the few numbers that most questions need, and grouped by label.

use super::checks::{count_labels, warn_of_classes};
use super::scan::{BAND, Band};
use super::{Floats, Probabilities};
use crate::error::ensure;
use crate::{Context, InstructionSet, Pulse, Result, memory};
use bytemuck::Zeroable;
use std::mem::MaybeUninit;
use std::ops::Range;

/// A label is protected when this much more probability would make it the prediction.
pub(super) const SLACK: f64 = 1e-6;
/// Probabilities are summed as multiples of 1 over this, so that the order of the rows cannot matter.
const FIXED_POINT: f64 = (1u64 << 62) as f64;

/// A number a little above a probability, in the upper half of an `f32`. Bounds compare as their numbers do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Bound(u16);

impl Bound {
    /// Above the bound of any probability.
    pub const NEVER: Self = Self(u16::MAX);

    #[inline(always)]
    pub fn above(probability: f64) -> Self {
        Self((((probability as f32).abs().to_bits() >> 16) + 1) as u16)
    }

    #[inline(always)]
    pub fn value(self) -> f64 {
        f32::from_bits(u32::from(self.0) << 16).into()
    }
}

/// One example.
#[derive(Clone, Copy)]
pub(super) struct Record {
    /// The probability of the label.
    pub own: f64,
    /// The largest probability of any other class.
    pub rival: f64,
    /// The first class that has it.
    pub rival_class: u32,
    /// A bound on the probabilities of all remaining classes.
    pub rest: Bound,
    /// The row, within its part.
    offset: u16,
}

impl Record {
    /// Whether the label, with `bonus` added to its probability, is the first most probable class.
    #[inline(always)]
    pub fn label_wins(&self, label: usize, bonus: f64) -> bool {
        let own = self.own + bonus;
        (own > self.rival) | ((own == self.rival) & (label < self.rival_class as usize))
    }
}

/// Consecutive rows, whose records are in order of label and then of row.
struct Part {
    /// Where each label's records end.
    ends: Vec<usize>,
    own_sums: Vec<i128>,
}

impl Part {
    fn of_class(&self, class: usize) -> Range<usize> {
        class.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[class]
    }
}

/// Examples with one given label each, and a classifier's out-of-sample probabilities for them.
pub struct Examples<'a> {
    probabilities: Probabilities<'a>,
    /// Like the sums of the label's probability, these cover all ranks of a sharded call.
    label_counts: Vec<usize>,
    own_sums: Vec<i128>,
    records: Vec<Record>,
    parts: Vec<Part>,
    part_rows: usize,
}

impl<'a> Examples<'a> {
    /// Checks the labels, and `pred_probs` as [`Probabilities`] with a row for each, in one pass.
    pub fn new(
        context: &mut Context,
        labels: &[i32],
        pred_probs: impl Into<Floats<'a>>,
        classes: usize,
    ) -> Result<Self> {
        Self::scan(context, labels, pred_probs.into(), classes)
    }

    fn scan(context: &mut Context, labels: &[i32], pred_probs: Floats<'a>, classes: usize) -> Result<Self> {
        context.agree("the number of classes", |hasher| hasher.update(&(classes as u64).to_le_bytes()))?;
        let probabilities =
            Probabilities::unchecked(context, "pred_probs", pred_probs, labels.len(), classes)?;
        context.report(c"reading probabilities", 0, 0)?;
        let threads = probabilities.threads(context);
        let part_rows = probabilities.part_rows(threads);
        let scanner = Scanner { probabilities, base: context.index_base, level: context.instruction_set };
        let mut records = memory::with_capacity(labels.len())?;
        let pieces = labels
            .chunks(part_rows)
            .zip(records.spare_capacity_mut()[..labels.len()].chunks_mut(part_rows))
            .enumerate();
        let parts = context.map(threads, pieces, |(index, (labels, records)), pulse| {
            scanner.part(index * part_rows, labels, records, pulse)
        })?;
        // SAFETY: every part has succeeded, and so has written each of its records.
        unsafe { records.set_len(labels.len()) };
        let (label_counts, own_sums) = totals(context, &parts, classes)?;
        ensure!(label_counts.iter().any(|&count| count > 0), "there are no labels");
        warn_of_classes(context, classes, |class| label_counts[class] == 0, "has no examples");
        Ok(Self { probabilities, label_counts, own_sums, records, parts, part_rows })
    }

    /// The number of examples.
    pub fn rows(&self) -> usize {
        self.records.len()
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.label_counts.len()
    }

    /// How many examples have each label.
    pub fn label_counts(&self) -> &[usize] {
        &self.label_counts
    }

    /// The checked probabilities.
    pub fn probabilities(&self) -> &Probabilities<'a> {
        &self.probabilities
    }

    /// The mean probability of the label among the examples that have it.
    pub(super) fn mean_own(&self, class: usize) -> Option<f64> {
        let sum = self.own_sums[class];
        (self.label_counts[class] > 0).then(|| sum as f64 / FIXED_POINT / self.label_counts[class] as f64)
    }

    /// Visits the examples labelled `class`, in order of row.
    #[inline(always)]
    pub(super) fn for_class(
        &self,
        class: usize,
        pulse: &mut Pulse,
        mut visit: impl FnMut(usize, &Record),
    ) -> Result<()> {
        for (index, part) in self.parts.iter().enumerate() {
            let first = index * self.part_rows;
            let records = &self.records[first..][part.of_class(class)];
            if records.len() >= BAND {
                pulse.check()?;
            }
            for record in records {
                visit(first + usize::from(record.offset), record);
            }
        }
        Ok(())
    }

    /// For each row, a function of its number, its label and its record.
    pub(super) fn map_rows<T: Zeroable + Send>(
        &self,
        context: &mut Context,
        value: impl Fn(usize, usize, &Record) -> T + Sync,
    ) -> Result<Vec<T>> {
        let mut values = memory::zeroed(self.rows())?;
        let threads = self.threads(context);
        let pieces = self.parts.iter().zip(values.chunks_mut(self.part_rows)).enumerate();
        context.for_each(threads, pieces, |(index, (part, values)), _| {
            let first = index * self.part_rows;
            for label in 0..self.classes() {
                for record in &self.records[first..][part.of_class(label)] {
                    let offset = usize::from(record.offset);
                    values[offset] = value(first + offset, label, record);
                }
            }
            Ok(())
        })?;
        Ok(values)
    }

    /// How many threads a pass over the records deserves.
    pub(super) fn threads(&self, context: &mut Context) -> usize {
        context.threads_for(self.rows().saturating_mul(10).saturating_add(self.classes().saturating_pow(2)))
    }
}

/// Each label's number of examples, and the sum of their probabilities of it.
fn totals(context: &mut Context, parts: &[Part], classes: usize) -> Result<(Vec<usize>, Vec<i128>)> {
    let mut totals = memory::collect((0..classes).map(|class| {
        let count: usize = parts.iter().map(|part| part.of_class(class).len()).sum();
        let sum: i128 = parts.iter().map(|part| part.own_sums[class]).sum();
        // In pieces this small, doubles add exactly.
        [count as f64, (sum >> 64) as f64, f64::from((sum >> 32) as u32), f64::from(sum as u32)]
    }))?;
    context.sum_across([totals.as_flattened_mut()])?;
    let joined =
        |&[_, high, middle, low]: &[f64; 4]| ((high as i128) << 64) + ((middle as i128) << 32) + low as i128;
    Ok((
        memory::collect(totals.iter().map(|total| total[0] as usize))?,
        memory::collect(totals.iter().map(joined))?,
    ))
}

struct Scanner<'a> {
    probabilities: Probabilities<'a>,
    base: i32,
    level: InstructionSet,
}

impl Scanner<'_> {
    fn part(
        &self,
        first: usize,
        labels: &[i32],
        records: &mut [MaybeUninit<Record>],
        pulse: &mut Pulse,
    ) -> Result<Part> {
        let classes = self.probabilities.classes();
        // Each label's cursor starts where its records start, and so ends where they end.
        let mut cursors = count_labels(labels, self.base, classes, first)?;
        cursors.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let mut own_sums = memory::zeroed::<i128>(classes)?;
        let mut band = Band::new()?;
        for (start, labels) in (0..).step_by(BAND).zip(labels.chunks(BAND)) {
            pulse.check()?;
            band.set_labels(labels, self.base);
            band.scan(self.level, &self.probabilities, first + start..first + start + labels.len());
            band.check(&self.probabilities, "pred_probs", self.base)?;
            for (offset, &label) in labels.iter().enumerate() {
                let (row, label) = (band.row(offset), (label - self.base) as usize);
                records[cursors[label]].write(Record {
                    own: row.own,
                    rival: row.rival,
                    rival_class: row.rival_class as u32,
                    rest: Bound::above(row.rest),
                    offset: (start + offset) as u16,
                });
                cursors[label] += 1;
                own_sums[label] += i128::from((row.own * FIXED_POINT) as i64);
            }
        }
        Ok(Part { ends: cursors, own_sums })
    }
}
