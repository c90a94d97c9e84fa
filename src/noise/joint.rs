//! Confident learning: a threshold for each class, a guess for each example, and the counts of the guesses.

use super::calibration::calibrate_row;
use super::examples::{Bound, Record, SLACK};
use super::{Examples, Latent, LatentOptions, Matrix, estimate_latent};
use crate::error::ensure;
use crate::{Context, Result, memory};

/// The threshold of a class without examples, which no probability reaches.
const UNREACHABLE: f64 = 2.0;

/// For each class, the probability from which the classifier counts as confident of it.
#[derive(Debug)]
pub struct Thresholds {
    values: Vec<f64>,
    /// The classes, by increasing threshold.
    order: Vec<usize>,
    lowest: Bound,
}

impl Thresholds {
    /// The thresholds.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    #[inline(always)]
    fn reached(&self, class: usize, probability: f64) -> bool {
        probability >= self.values[class] - SLACK
    }
}

impl Examples<'_> {
    /// The `supplied` thresholds, checked; or else each class's mean probability among its own examples.
    pub fn thresholds(&self, context: &Context, supplied: Option<&[f64]>) -> Result<Thresholds> {
        let classes = self.classes();
        let mean = |class| self.mean_own(class).map_or(UNREACHABLE, |mean| mean.max(2.0 * SLACK));
        let values = supplied.map_or_else(|| memory::collect((0..classes).map(mean)), memory::copied)?;
        ensure!(values.len() == classes, "there are {} thresholds for {classes} classes", values.len());
        for (class, &value) in values.iter().enumerate() {
            ensure!(
                value >= 0.0,
                "thresholds[{}] is {value:?}, but it must be at least 0",
                context.shown(class)
            );
        }
        let mut order = memory::collect(0..classes)?;
        order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
        Ok(Thresholds { lowest: Bound::above((values[order[0]] - SLACK).max(0.0)), values, order })
    }

    /// Each example's guessed true class: the one class that reaches its threshold, the most probable class
    /// if several do, and `None` if none does.
    pub fn guesses(
        &self,
        context: &mut Context,
        thresholds: &Thresholds,
    ) -> Result<impl Iterator<Item = Option<usize>> + use<>> {
        let classes = self.check_thresholds(thresholds)?;
        let guesses =
            self.map_rows(context, |row, label, record| self.guess(thresholds, row, label, record) as u32)?;
        Ok(guesses.into_iter().map(move |guess| Some(guess as usize).filter(|&guess| guess < classes)))
    }

    /// How many examples have each `[label, guess]`, with at least 1 on the diagonal. If `calibrate`, each
    /// row is then scaled to its label count.
    pub fn confident_joint(
        &self,
        context: &mut Context,
        thresholds: &Thresholds,
        calibrate: bool,
    ) -> Result<Matrix> {
        let classes = self.check_thresholds(thresholds)?;
        let mut joint = Matrix::zeros(classes)?;
        let threads = self.threads(context);
        context.for_each(threads, joint.rows_mut().enumerate(), |(label, joint_row), pulse| {
            let mut tally = Tally::new(classes)?;
            self.for_class(label, pulse, |row, record| {
                tally.add(self.guess(thresholds, row, label, record))
            })?;
            tally.copy_to(joint_row);
            Ok(())
        })?;
        let supplied = bytemuck::cast_slice(&thresholds.values);
        context.agree("the thresholds", |hasher| hasher.update(supplied))?;
        context.sum_across([joint.values_mut()])?;
        context.for_each(threads, joint.rows_mut().enumerate(), |(label, joint_row), _| {
            raise_diagonal(label, joint_row);
            if calibrate { calibrate_row(joint_row, self.label_counts()[label]) } else { Ok(()) }
        })?;
        Ok(joint)
    }

    /// The prior and both matrices, and the calibrated confident joint that they come from.
    pub fn estimate_latent(
        &self,
        context: &mut Context,
        options: &LatentOptions,
    ) -> Result<(Latent, Matrix)> {
        let thresholds = self.thresholds(context, None)?;
        let confident_joint = self.confident_joint(context, &thresholds, true)?;
        Ok((estimate_latent(context, &confident_joint, self.label_counts(), options)?, confident_joint))
    }

    fn check_thresholds(&self, thresholds: &Thresholds) -> Result<usize> {
        let (len, classes) = (thresholds.values.len(), self.classes());
        ensure!(len == classes, "there are {len} thresholds for {classes} classes");
        Ok(classes)
    }

    /// The guess for one example, or the number of classes for none.
    #[inline(always)]
    pub(super) fn guess(&self, thresholds: &Thresholds, row: usize, label: usize, record: &Record) -> usize {
        use std::hint::select_unpredictable as select;
        let rival = record.rival_class as usize;
        let best = select(record.label_wins(label, 0.0), label, rival);
        let (own_reached, rival_reached) =
            (thresholds.reached(label, record.own), thresholds.reached(rival, record.rival));
        let guess = select(
            own_reached,
            select(rival_reached, best, label),
            select(rival_reached, rival, self.classes()),
        );
        // One rare branch: a test of `guess` alone would be unpredictable.
        if record.rest >= select(guess == best, Bound::NEVER, thresholds.lowest) {
            return self.guess_from_row(thresholds, row, label, record, guess, best);
        }
        guess
    }

    /// Revises a guess by the classes that the record does not hold, reading only those that could count.
    #[inline(never)]
    fn guess_from_row(
        &self,
        thresholds: &Thresholds,
        row: usize,
        label: usize,
        record: &Record,
        mut guess: usize,
        best: usize,
    ) -> usize {
        for &class in
            thresholds.order.iter().take_while(|&&class| thresholds.reached(class, record.rest.value()))
        {
            let known = class == label || class == record.rival_class as usize;
            if !known && thresholds.reached(class, self.probabilities().get(row, class)) {
                if guess < self.classes() {
                    return best;
                }
                guess = class;
            }
        }
        guess
    }
}

/// The guesses for the examples of one label.
pub(super) struct Tally(Vec<u64>);

impl Tally {
    pub fn new(classes: usize) -> Result<Self> {
        memory::zeroed(classes + 1).map(Self)
    }

    #[inline(always)]
    pub fn add(&mut self, guess: usize) {
        self.0[guess] += 1;
    }

    /// Writes the label's row of the confident joint.
    pub fn write(&self, label: usize, row: &mut [f64]) {
        self.copy_to(row);
        raise_diagonal(label, row);
    }

    fn copy_to(&self, row: &mut [f64]) {
        row.iter_mut().zip(&self.0).for_each(|(out, &count)| *out = count as i64 as f64);
    }
}

fn raise_diagonal(label: usize, row: &mut [f64]) {
    row[label] = row[label].max(1.0);
}
