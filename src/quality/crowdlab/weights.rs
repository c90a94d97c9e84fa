//! How much the classifier and each worker count, given a consensus.

use super::ballots::Ballots;
use super::majority::Census;
use super::{first_largest, mean_of_known};
use crate::{Context, Result, memory};

/// The floor on a weight, and on the error of always guessing one class.
const FLOOR: f64 = 1e-6;

pub(super) struct Weights {
    pub model: f64,
    /// NaN for a worker without votes.
    pub workers: Vec<f64>,
    /// The probability that a vote gives its own class.
    own_class: f64,
}

impl Weights {
    /// From the tasks with two or more votes, of which there must be one. `probas` are the classifier's.
    pub fn new(
        context: &mut Context,
        ballots: &Ballots,
        census: &Census,
        labels: &[Option<u32>],
        probas: &[f64],
    ) -> Result<Self> {
        let k = ballots.n_classes();
        let by_class = ballots.total(context, k, |sums, task, votes| {
            if let Some(label) = labels[task].filter(|_| votes.len() >= 2) {
                let [tasks, agreement, model_errors] = &mut sums[label as usize];
                *tasks += 1.0;
                *agreement += ballots.share_for(votes, label);
                *model_errors += f64::from(first_largest(&probas[task * k..][..k]) != label);
            }
        })?;
        let [tasks, agreement, model_errors] =
            [0, 1, 2].map(|i| by_class.iter().map(|sums| sums[i]).sum::<f64>());
        let commonest = by_class.iter().fold(0.0, |most, sums| sums[0].max(most));
        let guessing_error = (1.0 - commonest / tasks).max(FLOOR);
        let weight = |error: f64| (1.0 - error / guessing_error).max(FLOOR);
        let workers = census.peer_agreement.iter().enumerate().map(|(worker, agreement)| {
            if ballots.has_voted(worker) { weight(1.0 - agreement) } else { f64::NAN }
        });
        Ok(Self {
            model: weight(model_errors / tasks) * ballots.mean_votes().sqrt(),
            workers: memory::collect(workers)?,
            own_class: agreement / tasks,
        })
    }

    pub fn mean_of_workers(&self) -> f64 {
        mean_of_known(&self.workers)
    }

    /// The weight of the classifier and these votes together.
    #[inline]
    pub fn of_task(&self, ballots: &Ballots, votes: &[u32]) -> f64 {
        self.model + votes.iter().map(|&vote| self.workers[ballots.worker(vote)]).sum::<f64>()
    }

    /// Mixes a task's votes into the classifier's `row`.
    #[inline]
    pub fn blend(&self, ballots: &Ballots, votes: &[u32], row: &mut [f64]) {
        let total = self.of_task(ballots, votes);
        let (kept, other_class) = (self.model / total, (1.0 - self.own_class) / (row.len() - 1) as f64);
        row.iter_mut().for_each(|value| *value = kept * *value + (1.0 - kept) * other_class);
        let bonus = (self.own_class - other_class) / total;
        votes.iter().for_each(|&vote| row[ballots.label(vote)] += bonus * self.workers[ballots.worker(vote)]);
    }
}
