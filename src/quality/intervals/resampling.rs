//! The variance of a fit's figures, from fitting again with random weights on the tasks.

use super::share::Share;
use crate::annotations::Annotations;
use crate::context::LARGEST_COUNT;
use crate::dawid_skene::{FitOptions, Model, fit};
use crate::quality::add;
use crate::quality::workers::right_and_answers;
use crate::{Context, Result, memory};

/// Models with more numbers are fitted one at a time, each on all threads, so that memory stays one model's.
const MOST_NUMBERS_SIDE_BY_SIDE: usize = 1 << 22;

/// Each worker's accuracy and then each class's prior, in a `model` of these annotations and options, for
/// intervals of `z` standard deviations.
pub(super) fn resampled_shares(
    context: &mut Context,
    (annotations, options): (&Annotations, &FitOptions),
    model: Model,
    resamples: usize,
    z: f64,
) -> Result<Vec<Share>> {
    let mut shares = observed_shares(context, annotations, options, &model)?;
    let numbers = (model.n_tasks() + model.pairs().len()).saturating_mul(model.n_classes());
    drop(model);
    let resampler = Resampler { annotations, options, shares: &shares };
    let squares = resampler.summed_squares(context, resamples, numbers <= MOST_NUMBERS_SIDE_BY_SIDE)?;
    // A variance from few resamples is itself unsure. This is the first term of Student's correction.
    let scale = (1.0 + (z * z + 1.0) / (2 * resamples) as f64) / resamples as f64;
    for (share, squares) in shares.iter_mut().zip(squares) {
        let binomial = share.value * (1.0 - share.value) / share.count;
        share.hidden_variance = share.hidden_variance.max(squares * scale - binomial);
    }
    Ok(shares)
}

/// The shares, with the variance that the posterior alone leaves. Resampling can find less than that, where an
/// estimator shrinks a worker with few answers.
fn observed_shares(
    context: &mut Context,
    annotations: &Annotations,
    options: &FitOptions,
    model: &Model,
) -> Result<Vec<Share>> {
    let (votes, pairs, n_workers) = (annotations.votes(), annotations.pairs(), model.n_workers());
    let (mut doubts, mut n_tasks) = (memory::zeroed::<f64>(n_workers + model.n_classes())?, 0.0);
    for block in votes.blocks().chunks(1) {
        context.poll()?;
        for (task, votes) in votes.tasks_of(block).filter(|(_, votes)| !votes.is_empty()) {
            let (posterior, weight) = (model.posterior(task), options.weights.map_or(1.0, |all| all[task]));
            let doubt = |class: usize| weight * posterior[class] * (1.0 - posterior[class]);
            for pair in votes.iter().map(|&pair| pair as usize) {
                doubts[pairs.workers()[pair] as usize] += doubt(pairs.labels()[pair] as usize);
            }
            doubts[n_workers..].iter_mut().enumerate().for_each(|(class, sum)| *sum += doubt(class));
            n_tasks += weight;
        }
    }
    let workers = (0..n_workers).map(|worker| right_and_answers(model, worker));
    let accuracies = workers.map(|(right, answers)| (right / answers, answers));
    let all = accuracies.chain(model.priors().iter().map(|&prior| (prior, n_tasks)));
    context.collect(all.zip(doubts).map(|((value, count), doubt)| Share {
        value: value.clamp(0.0, 1.0),
        count,
        hidden_variance: (doubt / (count * count)).max(0.0),
    }))
}

struct Resampler<'a> {
    annotations: &'a Annotations,
    options: &'a FitOptions<'a>,
    shares: &'a [Share],
}

impl Resampler<'_> {
    /// For each share, the sum of its squared shifts over the resamples.
    fn summed_squares(
        &self,
        context: &mut Context,
        resamples: usize,
        side_by_side: bool,
    ) -> Result<Vec<f64>> {
        let work = self.annotations.votes().len().saturating_mul(50 * resamples);
        let threads = if side_by_side { context.threads_for(work) } else { 1 };
        let inner_threads = if side_by_side { 1 } else { context.max_threads };
        let mut sums = memory::zeroed(self.shares.len())?;
        for first in (0..resamples).step_by(4 * threads) {
            context.report(c"resampling", first as u64, resamples as u64)?;
            let batch = first..resamples.min(first + 4 * threads);
            let squares = context.map_calls([threads, inner_threads], batch, |resample, context| {
                self.squared_shifts(context, resample)
            })?;
            squares.iter().for_each(|squares| add(&mut sums, squares));
        }
        Ok(sums)
    }

    /// The square of how far each share moves in one resample.
    fn squared_shifts(&self, context: &mut Context, resample: usize) -> Result<Vec<f64>> {
        let weights = context.tabulate(self.annotations.n_tasks(), 10, |task| {
            let weight = self.options.weights.map_or(1.0, |weights| weights[task]);
            // A weight stands for so many tasks, whose own changes partly cancel.
            (weight + weight.min(weight.sqrt()) * jolt(resample, task)).min(LARGEST_COUNT)
        })?;
        let model = fit(context, self.annotations, &FitOptions { weights: Some(&weights), ..*self.options })?;
        let (workers, classes) = self.shares.split_at(model.n_workers());
        let accuracies = workers.iter().enumerate().map(|(worker, share)| {
            let (right, answers) = right_and_answers(&model, worker);
            (right - share.value * answers) / share.count
        });
        let priors = model.priors().iter().zip(classes).map(|(prior, share)| prior - share.value);
        context.collect(accuracies.chain(priors).map(|shift| shift * shift))
    }
}

/// Mammen's two-point variable. It has mean 0, and the variance and skew of a task's count in a bootstrap
/// sample, but it never removes a task, so every resample can be fitted.
fn jolt(resample: usize, task: usize) -> f64 {
    const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;
    const CHANCE_OF_RISE: f64 = (GOLDEN_RATIO - 1.0) / (2.0 * GOLDEN_RATIO - 1.0);
    // SplitMix64, which can start anywhere in its sequence.
    let mut bits =
        ((resample as u64) << 32 | task as u64).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    if bits < (CHANCE_OF_RISE * u64::MAX as f64) as u64 { GOLDEN_RATIO } else { 1.0 - GOLDEN_RATIO }
}
