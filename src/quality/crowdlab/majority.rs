//! What the votes alone say: each task's leading class, and how far each worker agrees with the others.

use super::ballots::{Ballots, Count, merge};
use super::fill_unknown;
use crate::{Context, Result, memory};
use std::cmp::Ordering;

/// Means of reliabilities that are this close differ by rounding alone.
const TIE: f64 = 1e-12;

pub(super) struct Census {
    /// Each task's class, where one has more votes than any other.
    winners: Vec<Option<u32>>,
    class_votes: Vec<f64>,
    /// How often each worker votes for a task's sole leader.
    reliability: Vec<f64>,
    /// The share of the other votes on each worker's tasks that equal the worker's.
    pub peer_agreement: Vec<f64>,
}

impl Census {
    pub fn take(context: &mut Context, ballots: &Ballots) -> Result<Self> {
        let (k, pairs) = (ballots.n_classes(), ballots.pairs);
        let mut winners = context.filled(ballots.by_task.len(), None)?;
        let new_state = || Ok((Count::new(k)?, memory::zeroed(pairs.n_workers())?, memory::zeroed(k)?));
        let parts = ballots.visit(context, &mut winners, new_state, |state, _, votes, out| {
            let (count, workers, classes): &mut (Count, Vec<[f64; 4]>, Vec<[f64; 1]>) = state;
            count.set(ballots, votes);
            count.voted().for_each(|(class, votes)| classes[class][0] += f64::from(votes));
            let mut leaders = count.leaders();
            let winner = leaders.next().filter(|_| leaders.next().is_none());
            out[0] = winner.map(|class| class as u32);
            let (others, is_decided) = (votes.len() as f64 - 1.0, f64::from(winner.is_some()));
            for &vote in votes {
                let (label, sums) = (ballots.label(vote), &mut workers[ballots.worker(vote)]);
                let terms =
                    [f64::from(winner == Some(label)), is_decided, f64::from(count.of(label) - 1), others];
                *sums = std::array::from_fn(|i| sums[i] + terms[i]);
            }
        })?;
        let (workers, classes): (Vec<_>, Vec<_>) =
            parts.into_iter().map(|(_, workers, classes)| (workers, classes)).unzip();
        let workers = merge(workers);
        let mut reliability = memory::collect(workers.iter().map(|[won, decided, ..]| won / decided))?;
        let mut peer_agreement = memory::collect(workers.iter().map(|[.., alike, others]| alike / others))?;
        fill_unknown(&mut reliability);
        fill_unknown(&mut peer_agreement);
        Ok(Self { winners, class_votes: merge(classes).into_flattened(), reliability, peer_agreement })
    }

    /// Gives up the winners, with one for every task that has votes. `probability` takes a task and a class.
    pub fn break_ties(
        &mut self,
        context: &mut Context,
        ballots: &Ballots,
        probability: impl Fn(usize, usize) -> f64 + Sync,
    ) -> Result<Vec<Option<u32>>> {
        let (k, mut winners) = (ballots.n_classes(), std::mem::take(&mut self.winners));
        let new_state = || Ok((Count::new(k)?, memory::zeroed::<f64>(k)?));
        ballots.visit(context, &mut winners, new_state, |(count, trust), task, votes, out| {
            if out[0].is_some() {
                return;
            }
            count.set(ballots, votes);
            count.voted().for_each(|(class, _)| trust[class] = 0.0);
            for &vote in votes {
                let label = ballots.label(vote);
                trust[label] += self.reliability[ballots.worker(vote)] / f64::from(count.of(label));
            }
            let larger = |a: f64, b: f64, tie: f64| {
                if (a - b).abs() <= tie { Ordering::Equal } else { a.total_cmp(&b) }
            };
            let best = count.leaders().max_by(|&a, &b| {
                larger(probability(task, a), probability(task, b), 0.0)
                    .then(larger(self.class_votes[b], self.class_votes[a], 0.0))
                    .then(larger(trust[a], trust[b], TIE))
                    .then(b.cmp(&a))
            });
            out[0] = best.map(|class| class as u32);
        })?;
        Ok(winners)
    }
}
