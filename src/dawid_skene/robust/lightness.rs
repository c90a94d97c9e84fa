//! How little the votes can say of each worker's matrix. One or two votes a task do not identify the model,
//! and EM would drift, even to inverted labels; a worker with few answers would confirm itself.

use crate::dawid_skene::engine::Engine;
use crate::dawid_skene::problem::Problem;
use crate::sums::add;
use crate::{Context, Result, memory};

/// A worker with this many checked answers is half light.
const HALF_LIGHT: f64 = 8.0;
/// The least lightness of a worker whose tasks all have under three votes.
const LIGHTNESS_OF_PAIRS: f64 = 0.2;

/// A worker's answers, and those of them on tasks without gold that have one vote, and that have two.
pub type Tally = [f64; 3];

pub struct Lightness {
    /// From 0 to 1, for each worker.
    pub of_workers: Vec<f64>,
    /// Its mean over the votes.
    pub mean: f64,
    /// The share of the votes that nothing checks.
    pub lone_share: f64,
    /// Of all batches so far.
    pub tallies: Vec<Tally>,
}

impl Lightness {
    /// `sizes` has each pair's number of votes.
    pub fn measure(context: &mut Context, problem: &Problem, engine: &Engine, sizes: &[f64]) -> Result<Self> {
        let (pairs, known) = (engine.pairs, engine.known);
        let mut tallies = memory::zeroed::<Tally>(pairs.n_workers())?;
        for block in engine.votes.blocks() {
            context.poll()?;
            let short = engine.votes.buckets(block).take_while(|bucket| bucket.votes_per_task <= 2);
            for (task, votes) in
                short.flat_map(|bucket| bucket.tasks()).filter(|&(task, _)| known.gold_of(task).is_none())
            {
                for &vote in votes {
                    tallies[pairs.workers()[vote as usize] as usize][votes.len()] += known.weight_of(task);
                }
            }
        }
        context.sum_across([tallies.as_flattened_mut()])?;
        context.for_runs(&mut tallies, 10, |first, tallies| {
            for (tally, worker) in tallies.iter_mut().zip(first..) {
                tally[0] = sizes[pairs.of_worker(worker)].iter().sum();
            }
        })?;
        if let Some(earlier) = problem.earlier {
            for (&worker, tally) in
                earlier.own.workers.iter().zip(earlier.model.robust.iter().flat_map(|robust| &robust.tallies))
            {
                add(&mut tallies[worker as usize], tally);
            }
        }

        let of_workers = context.tabulate(tallies.len(), 10, |worker| {
            let [all, lone, paired] = tallies[worker];
            let history = problem
                .options
                .history
                .map_or(0.0, |history| history.rows.span(history.pairs.of_worker(worker)).iter().sum());
            let unchecked = 1.0 / (1.0 + ((all - lone + history) / HALF_LIGHT).powi(2));
            unchecked.max(LIGHTNESS_OF_PAIRS * (lone + paired) / (all + history).max(1e-9))
        })?;
        let mut sums = [0.0; 3];
        tallies
            .iter()
            .zip(&of_workers)
            .for_each(|(&[all, lone, _], lightness)| add(&mut sums, &[all, lone, all * lightness]));
        Ok(Self { of_workers, mean: sums[2] / sums[0], lone_share: sums[1] / sums[0], tallies })
    }
}
