//! Each label's probability of being wrong, and the joint, by EM.
//!
//! The model is `P(given | example) = sum over true of T[given][true] * q[true]`, where `q` is the
//! classifier's evidence about the true class. What its probabilities mean depends on the labels it was
//! trained on, so `ln q` is a weighted sum of three readings of them (see [`pass`]). EM fits the weights
//! and the noise matrix `T` to the given labels.

mod anchors;
mod candidates;
mod lanes;
mod model;
mod pass;

use super::{Examples, Matrix};
use crate::{Context, Result, Warning, memory};
use model::{Model, Tally};

/// EM stops here, short of the maximum. A classifier that was trained on noisy labels predicts them well,
/// so the likelihood creeps on towards a model with a vague classifier and no noise at all.
const ITERATIONS: u64 = 6;

/// What the labels and the classifier together say about the true classes.
#[derive(Debug)]
pub struct Posterior {
    /// For each example, the probability that its label is wrong.
    pub mislabelled: Vec<f64>,
    /// For each example, the likeliest class other than its label.
    pub suggested: Vec<u32>,
    /// The joint distribution, as `[given, true]`.
    pub joint: Matrix,
}

impl Posterior {
    /// Whether each label is more likely wrong than right.
    pub fn issues(&self) -> Result<Vec<bool>> {
        memory::collect(self.mislabelled.iter().map(|&wrong| wrong > 0.5))
    }
}

impl Examples<'_> {
    /// Estimates the noise by EM, with the classifier as evidence about each example's true class.
    pub fn posterior(&self, context: &mut Context) -> Result<Posterior> {
        let threads = context.threads_for(self.rows().saturating_mul(300));
        let mut batches = candidates::batches(context, self, threads)?;
        let mut model = Model::new(self.classes(), self.rows(), anchors::least_noise(context, self)?)?;
        let mut tallies = context.map(threads, batches.iter(), |batch, _| batch.tally(self.classes()))?;
        for iteration in 0..ITERATIONS {
            context.report(c"estimating the posterior", iteration, ITERATIONS)?;
            model.update(&tallies)?;
            drop(tallies);
            let level = context.instruction_set;
            tallies = context.map(threads, batches.iter_mut(), |batch, _| pass::run(level, &model, batch))?;
        }
        let joint = self.joint_of(context, &tallies, model)?;
        let (mut mislabelled, mut suggested) =
            (context.filled(self.rows(), 0.0)?, context.filled(self.rows(), 0)?);
        for batch in &batches {
            context.poll()?;
            for (row, wrong, class) in batch.verdicts() {
                (mislabelled[row], suggested[row]) = (wrong, class);
            }
        }
        Ok(Posterior { mislabelled, suggested, joint })
    }

    fn joint_of(&self, context: &mut Context, tallies: &[Tally], model: Model) -> Result<Matrix> {
        let mut joint = model.into_counts(tallies);
        // Each row sums to its label's share but for single-precision rounding, which this removes.
        for (row, &count) in joint.rows_mut().zip(self.label_counts()).filter(|(_, count)| **count > 0) {
            let scale = count as f64 / self.rows() as f64 / row.iter().sum::<f64>();
            row.iter_mut().for_each(|share| *share *= scale);
        }
        let chance = crate::sums::dot(&joint.row_sums()?, &joint.column_sums()?);
        let agreement: f64 = (0..self.classes()).map(|class| joint[[class, class]]).sum();
        if agreement - chance < 0.05 * (1.0 - chance) {
            context.warn(
                Warning::NotIdentifiable,
                "the classifier agrees with the labels no better than chance, so the posterior means little: \
                 check that rows and classes are in the same order in both",
            );
        }
        Ok(joint)
    }
}
