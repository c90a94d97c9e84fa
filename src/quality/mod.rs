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

use crate::sums::{add, sum, sum_of, sum_of_squares};

/// How many items make one step of a parallel loop, if each has about `numbers` numbers to read.
fn step_for(numbers: usize) -> usize {
    ((1 << 16) / numbers.max(8)).max(1)
}
