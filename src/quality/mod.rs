//! What a fit says of workers and tasks, and how far the votes agree.
//!
//! | question | function | needs |
//! |---|---|---|
//! | which workers to trust | [`worker_report`], [`class_rates`] | a model |
//! | how sure those figures are | [`intervals()`] | annotations |
//! | which tasks need another vote | [`task_report`], [`rank_by_gain`] | a model |
//! | how good the labels are | [`score`] | a model and gold |
//! | how far the votes agree | [`agreement()`] | annotations |
//! | how the votes distort the classes | [`noise_matrices()`] | a model |
//! | what votes and a classifier say together | [`crowdlab()`], [`active_learning_scores`] | annotations and probabilities |
//!
//! Tasks, workers and classes in results count from 0, and matrices are row-major. NaN stands for a figure
//! that nothing was seen of, such as the accuracy of a worker without answers.

mod agreement;
mod crowdlab;
mod intervals;
mod noise_matrices;
mod pooled;
mod scoring;
mod tasks;
mod workers;

pub use agreement::{Agreement, AgreementOptions, agreement};
pub use crowdlab::{
    ActiveLearningScores, Consensus, Crowdlab, CrowdlabOptions, CrowdlabTask, CrowdlabWorker,
    active_learning_scores, crowdlab, majority_vote,
};
pub use intervals::{Interval, IntervalOptions, Intervals, accuracy_intervals, intervals, prior_intervals};
pub use noise_matrices::{NoiseMatrices, noise_matrices};
pub use scoring::{Scores, confusion, score};
pub use tasks::{TaskQuality, rank_by_gain, task_report};
pub use workers::{ClassRates, WorkerQuality, class_rates, worker_report};

/// The largest weight that a fit takes for a task.
const LARGEST_WEIGHT: f64 = 1e15;

/// Adds `values` to `sums`, element by element.
#[inline(always)]
fn add(sums: &mut [f64], values: &[f64]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}

/// The sum of `term(a[i], b[i])`, in independent parts so that long sums become SIMD.
#[inline(always)]
fn sum_of(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a.iter().zip(b) {
        (0..4).for_each(|lane| sums[lane] += term(a[lane], b[lane]));
    }
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum();
    (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest
}

#[inline(always)]
fn sum(values: &[f64]) -> f64 {
    sum_of(values, values, |value, _| value)
}

#[inline(always)]
fn sum_of_squares(values: &[f64]) -> f64 {
    sum_of(values, values, |value, _| value * value)
}

/// How many items make one step of a parallel loop, if each has about `numbers` numbers to read.
fn step_for(numbers: usize) -> usize {
    ((1 << 16) / numbers.max(8)).max(1)
}
