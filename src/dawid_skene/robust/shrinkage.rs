//! The second half of a robust M-step. A worker's column is shrunk towards the crowd's, bent by that worker's
//! skill; and the skill towards what the crowd would score on the same tasks.

use super::feeding::{Setting, Summary};
use crate::dawid_skene::engine::Engine;
use crate::dawid_skene::rows::{add_row, at_least, by_stride, update, weigh};
use crate::dawid_skene::table::Table;
use crate::dawid_skene::typical::Typical;
use crate::{Context, Result};
use std::ops::Range;

/// The answers that a column needs before its dispersion is measured.
const MEASURED_ANSWERS: f64 = 20.0;
/// Keeps every row within what the kernel can multiply.
pub const FLOOR: f64 = 1e-30;

/// Which model an M-step fits.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    /// Full matrices, each column pulled by this many pseudo-answers.
    Full(f64),
    /// One skill for each worker, with its errors spread like this.
    OneSkill(&'a Typical),
    /// The mean of both.
    Both(f64, &'a Typical),
}

/// One worker's fed counts and history, summed.
pub struct Worker<'a> {
    pairs: Range<usize>,
    labels: &'a [u32],
    /// Answers on each class.
    pub answers: &'a [f64],
    /// Correct and all answers, plain and with the classes balanced.
    plain: [f64; 2],
    balanced: [f64; 2],
    /// The balanced accuracy of a typical worker on the same tasks.
    expected: f64,
    /// Answers at that level that are added to its own.
    added: f64,
}

impl<'a> Worker<'a> {
    /// `rows` are the fed counts of its `pairs`, `labels` those of all pairs, and `answers` a row of scratch.
    #[inline(always)]
    pub fn new(
        summary: &Summary,
        pairs: Range<usize>,
        labels: &'a [u32],
        rows: &[f64],
        answers: &'a mut [f64],
    ) -> Self {
        let (stride, labels) = (answers.len(), &labels[pairs.clone()]);
        let (balance, diagonal) = (&summary.balance[..stride], &summary.diagonal[..stride]);
        let (mut right, mut balanced_right) = (0.0, 0.0);
        answers.fill(0.0);
        for table in [rows, summary.history.map_or(&[], |history| history.span(pairs.clone()))] {
            for (row, &label) in table.chunks_exact(stride).zip(labels) {
                add_row(answers, row);
                right += row[label as usize];
                balanced_right += row[label as usize] * balance[label as usize];
            }
        }
        let balanced = [balanced_right, weigh(answers, |class| balance[class])];
        let typical_right = weigh(answers, |class| balance[class] * diagonal[class]);
        let expected = (typical_right + 1e-9 * summary.crowd.accuracy) / (balanced[1] + 1e-9);
        Self {
            pairs,
            labels,
            plain: [right, weigh(answers, |_| 1.0)],
            answers,
            balanced,
            expected,
            added: summary.skill_answers,
        }
    }

    /// Each of its pairs, with the label.
    #[inline(always)]
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.pairs.clone().zip(self.labels.iter().map(|&label| label as usize))
    }

    /// The accuracy, without the `own` correct and all answers.
    #[inline(always)]
    pub fn skill(&self, crowd: f64, own: [f64; 2]) -> f64 {
        (self.plain[0] - own[0] + self.added * crowd) / (self.plain[1] - own[1] + self.added)
    }

    /// By how much the worker's odds of being right exceed a typical worker's, without `own`.
    #[inline(always)]
    pub fn boost(&self, own: [f64; 2]) -> f64 {
        let (right, hit, miss) = (self.balanced[0] - own[0], self.expected, 1.0 - self.expected);
        let wrong = at_least(0.0, self.balanced[1] - own[1] - right);
        (right + self.added * hit) * miss / ((wrong + self.added * miss) * hit) - 1.0
    }
}

/// A typical entry, for a worker with this boost. `diagonal` is the typical entry of the same class.
#[inline(always)]
pub fn bent(typical: f64, on_diagonal: bool, diagonal: f64, boost: f64) -> f64 {
    typical * if on_diagonal { 1.0 + boost } else { 1.0 } / (1.0 + diagonal * boost)
}

/// An entry of the one-skill model, where this share of the class's errors has the label.
#[inline(always)]
pub fn one_skill_entry(skill: f64, on_diagonal: bool, spread: f64) -> f64 {
    if on_diagonal { skill } else { (1.0 - skill) * spread }
}

/// For a column of `n` answers whose squared counts over their expectations sum to `squares`. Its mean is
/// n (n - 1) times the dispersion of the true columns.
#[inline(always)]
pub fn excess_chi_squared(squares: f64, n: f64, others: f64) -> f64 {
    (squares - n * n) / others - n
}

impl Setting<'_> {
    /// Turns the fed counts into the rows of the next pass. Returns the summed dispersion of the well-measured
    /// columns about their expectation, and their number.
    pub fn step(
        &self,
        context: &mut Context,
        engine: &Engine,
        summary: &Summary,
        step: Step,
        rows: &mut Table,
    ) -> Result<[f64; 2]> {
        let (pairs, instruction_set, stride) = (engine.pairs, context.instruction_set, rows.stride());
        let part = |(scratch, sums): &mut (Table, [f64; 2]), workers: Range<usize>, mut rest: &mut [f64]| {
            by_stride(
                instruction_set,
                stride,
                #[inline(always)]
                |stride| {
                    let (answers, scratch) = scratch.values_mut()[..3 * stride].split_at_mut(stride);
                    let (squares, expected) = scratch.split_at_mut(stride);
                    for own in workers.clone().map(|worker| pairs.of_worker(worker)) {
                        let rows = rest.split_off_mut(..own.len() * stride).unwrap_or_default();
                        let worker = Worker::new(summary, own, pairs.labels(), rows, answers);
                        squares.fill(0.0);
                        for (pair, row) in worker.pairs().zip(rows.chunks_exact_mut(stride)) {
                            self.step_row(summary, step, &worker, pair, row, [squares, expected]);
                        }
                        if worker.plain[1] >= MEASURED_ANSWERS {
                            for (&n, &squares) in worker.answers.iter().zip(squares.iter()) {
                                let dispersion = excess_chi_squared(squares, n, engine.k as f64 - 1.0)
                                    / at_least(1.0, n * (n - 1.0));
                                let counts = f64::from(n >= MEASURED_ANSWERS);
                                *sums = [sums[0] + counts * dispersion, sums[1] + counts];
                            }
                        }
                    }
                },
            );
        };
        let parts = engine.fold_workers(context, rows, || Ok((Table::new(3, stride)?, [0.0; 2])), part)?;
        Ok(parts.iter().fold([0.0; 2], |total, (_, sums)| [total[0] + sums[0], total[1] + sums[1]]))
    }

    /// A row leaves one of its own votes out, on average, so that a vote does not vouch for itself.
    #[inline(always)]
    fn step_row(
        &self,
        summary: &Summary,
        step: Step,
        worker: &Worker,
        (pair, label): (usize, usize),
        row: &mut [f64],
        [squares, expected]: [&mut [f64]; 2],
    ) {
        let (stride, one) = (row.len(), 1.0 / at_least(1.0, self.sizes[pair]));
        let skill = match step {
            Step::Full(_) => 0.0,
            _ => worker.skill(summary.crowd.accuracy, [row[label] * one, weigh(row, |_| one)]),
        };
        if let Step::Full(pull) | Step::Both(pull, _) = step {
            let (balance, history) = (&summary.balance[..stride], summary.history_of(pair, stride));
            let boost =
                worker.boost([row[label] * balance[label] * one, weigh(row, |class| balance[class]) * one]);
            let typical = [&summary.typical.row(label)[..stride], &summary.diagonal[..stride]];
            update(expected, typical, |class, _, [typical, diagonal]| {
                at_least(FLOOR, bent(typical, class == label, diagonal, boost))
            });
            update(squares, [row, history, expected], |_, sum, [fed, history, expected]| {
                sum + (fed + history) * (fed + history) / expected
            });
            update(row, [history, expected, worker.answers], |_, fed, [history, expected, answers]| {
                at_least(FLOOR, (fed + history - fed * one + pull * expected) / (answers - fed * one + pull))
            });
        }
        if let Step::OneSkill(spread) | Step::Both(_, spread) = step {
            let share = if let Step::Both(..) = step { 0.5 } else { 1.0 };
            update(row, [&spread.row(label)[..stride]], |class, full, [spread]| {
                at_least(FLOOR, share * one_skill_entry(skill, class == label, spread) + (1.0 - share) * full)
            });
        }
    }
}
