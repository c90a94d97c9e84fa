//! Each worker's record against the consensus.

use super::CrowdlabTask;
use super::ballots::Ballots;
use super::weights::Weights;
use crate::quality::add;
use crate::{Context, Result, memory};

/// One worker's record. Without votes, its numbers are NaN and it has no worst class.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CrowdlabWorker {
    /// How many votes it gave.
    pub answers: u32,
    /// The mean probability of its votes, mixed with its agreement on the tasks that have other votes too.
    /// NaN if it has no such task.
    pub quality: f64,
    /// The share of its votes that are for the consensus.
    pub agreement: f64,
    /// Its weight in a task's mean.
    pub weight: f64,
    /// Of the labels that it gave, the one that is the consensus least often.
    pub worst_class: Option<u32>,
}

/// The sums that are kept for each (worker, label) pair.
const VOTES: usize = 0;
const AGREEING: usize = 1;
const SHARED_VOTES: usize = 2;
const SHARED_AGREEING: usize = 3;
const PROBABILITY: usize = 4;
const CONSENSUS_QUALITY: usize = 5;

pub(super) fn judge(
    context: &mut Context,
    ballots: &Ballots,
    tasks: &[CrowdlabTask],
    probas: &[f64],
    weights: &Weights,
) -> Result<Vec<CrowdlabWorker>> {
    let (k, pairs) = (ballots.n_classes(), ballots.pairs);
    let by_pair = ballots.total::<6>(context, pairs.len(), |sums, task, votes| {
        let (consensus, row, shared) = (&tasks[task], &probas[task * k..][..k], f64::from(votes.len() >= 2));
        for &vote in votes {
            let label = ballots.label(vote);
            let agrees = f64::from(label == consensus.label as usize);
            add(
                &mut sums[vote as usize],
                &[1.0, agrees, shared, shared * agrees, row[label], consensus.quality],
            );
        }
    })?;
    let model_share = weights.model / (weights.model + ballots.mean_votes() * weights.mean_of_workers());
    memory::collect(weights.workers.iter().enumerate().map(|(worker, &weight)| {
        let mut sums = [0.0; 6];
        by_pair[pairs.of_worker(worker)].iter().for_each(|own| add(&mut sums, own));
        let worst = pairs.of_worker(worker).min_by(|&a, &b| {
            let (a, b) = (&by_pair[a], &by_pair[b]);
            (a[AGREEING] / a[VOTES])
                .total_cmp(&(b[AGREEING] / b[VOTES]))
                .then(b[VOTES].total_cmp(&a[VOTES]))
                .then(b[CONSENSUS_QUALITY].total_cmp(&a[CONSENSUS_QUALITY]))
        });
        CrowdlabWorker {
            answers: sums[VOTES] as u32,
            quality: model_share * sums[PROBABILITY] / sums[VOTES]
                + (1.0 - model_share) * sums[SHARED_AGREEING] / sums[SHARED_VOTES],
            agreement: sums[AGREEING] / sums[VOTES],
            weight,
            worst_class: worst.map(|pair| pairs.labels()[pair]),
        }
    }))
}
