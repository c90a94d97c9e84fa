//! Passes that add up a task's rows instead of multiplying them: for probabilities that are tempered in the
//! log domain, and for statistics of the residuals.

use super::table::Table;
use crate::annotations::{Block, Votes, tasks_in};
use crate::math::{exp, ln};
use crate::{Context, InstructionSet, Pulse, Result};
use fearless_simd::dispatch;

/// Calls `visit(task, votes, sums, squares)` for each task with votes, where the last two are the padded sums of
/// its rows of `table` and of their squares.
#[inline(always)]
pub fn sum_rows(
    instruction_set: InstructionSet,
    (votes, blocks): (&Votes, &[Block]),
    table: &Table,
    pulse: &mut Pulse,
    mut visit: impl FnMut(usize, usize, &[f64], &[f64]),
) -> Result<()> {
    let mut scratch = Table::new(2, table.stride())?;
    let (sums, squares) = scratch.values_mut().split_at_mut(table.stride());
    for block in blocks {
        pulse.check()?;
        dispatch!(instruction_set, _ => for bucket in votes.buckets(block).filter(|bucket| bucket.votes_per_task > 0) {
            for (task, votes) in bucket.tasks() {
                if table.stride() == 2 {
                    let (sums, squares) = sum_strip::<2>(table.values(), 2, votes);
                    visit(task, votes.len(), &sums, &squares);
                    continue;
                }
                let strips = sums.as_chunks_mut().0.iter_mut().zip(squares.as_chunks_mut().0);
                for (strip, (sums, squares)) in strips.enumerate() {
                    (*sums, *squares) = sum_strip::<4>(&table.values()[strip * 4..], table.stride(), votes);
                }
                visit(task, votes.len(), sums, squares);
            }
        });
    }
    Ok(())
}

#[inline(always)]
fn sum_strip<const LANES: usize>(
    values: &[f64],
    stride: usize,
    votes: &[u32],
) -> ([f64; LANES], [f64; LANES]) {
    let (mut sums, mut squares) = ([0.0; LANES], [0.0; LANES]);
    for &vote in votes {
        let strip = &values[vote as usize * stride..][..LANES];
        for lane in 0..LANES {
            sums[lane] += strip[lane];
            squares[lane] += strip[lane] * strip[lane];
        }
    }
    (sums, squares)
}

/// How far a task's evidence is discounted because its votes are not independent.
#[derive(Clone, Copy, Debug)]
pub struct Tempering {
    /// From 0, for independent votes, to 1.
    pub redundancy: f64,
    /// A factor on every score, which gold can set.
    pub sharpness: f64,
}

impl Tempering {
    pub const NONE: Self = Self { redundancy: 0.0, sharpness: 1.0 };

    /// What multiplies the log-scores of a task with this many votes.
    #[inline]
    pub fn factor(self, votes: usize) -> f64 {
        /// Below 1, so that evidence still grows, slowly, with more votes.
        const GROWTH: f64 = 0.8;
        let others = if votes > 1 { exp(GROWTH * ln((votes - 1) as f64)) } else { 0.0 };
        self.sharpness / (1.0 + self.redundancy * others)
    }
}

/// Applies a function to each value, with SIMD if it has no branches.
pub fn transform(
    context: &mut Context,
    values: &mut [f64],
    function: impl Fn(f64) -> f64 + Sync,
) -> Result<()> {
    let (threads, instruction_set) = (context.threads_for(2 * values.len()), context.instruction_set);
    context.for_each(threads, values.chunks_mut(1 << 14), |values, _| {
        dispatch!(instruction_set, _ => for value in values { *value = function(*value) });
        Ok(())
    })
}

/// Writes each task's tempered log-scores: its rows of `logs` and the `log_priors`, summed.
pub fn write_scores(
    context: &mut Context,
    votes: &Votes,
    logs: &Table,
    log_priors: &[f64],
    tempering: Tempering,
    mut out: &mut [f64],
) -> Result<()> {
    let (k, instruction_set) = (log_priors.len(), context.instruction_set);
    let threads = context.threads_for(votes.len() * (2 + k / 2));
    let parts = votes
        .split(threads)
        .map(|blocks| (blocks, out.split_off_mut(..tasks_in(blocks).len() * k).unwrap_or_default()));
    context.for_each(threads, parts, |(blocks, out), pulse| {
        let (first, mut factor) = (tasks_in(blocks).start, (0, 0.0));
        sum_rows(
            instruction_set,
            (votes, blocks),
            logs,
            pulse,
            #[inline(always)]
            |task, n, sums, _| {
                if factor.0 != n {
                    factor = (n, tempering.factor(n));
                }
                for ((out, sum), log_prior) in
                    out[(task - first) * k..][..k].iter_mut().zip(sums).zip(log_priors)
                {
                    *out = (sum + log_prior) * factor.1;
                }
            },
        )
    })
}

/// Turns rows of `k` log-scores, times `factor`, into probabilities.
pub fn softmax_rows(context: &mut Context, scores: &mut [f64], k: usize, factor: f64) -> Result<()> {
    let (threads, instruction_set) = (context.threads_for(4 * scores.len()), context.instruction_set);
    context.for_each(threads, scores.chunks_mut(k * 4096usize.div_ceil(k)), |scores, _| {
        dispatch!(instruction_set, _ => if k == 2 { softmax(scores, 2, factor) } else { softmax(scores, k, factor) });
        Ok(())
    })
}

/// [`softmax_rows`] on this thread.
#[inline(always)]
pub fn softmax(scores: &mut [f64], k: usize, factor: f64) {
    for row in scores.chunks_exact_mut(k) {
        let top = row.iter().fold(f64::MIN, |top, &score| if score > top { score } else { top });
        row.iter_mut().for_each(|score| *score -= top);
    }
    scores.iter_mut().for_each(|score| *score = exp(*score * factor));
    for row in scores.chunks_exact_mut(k) {
        let scale = 1.0 / row.iter().sum::<f64>();
        row.iter_mut().for_each(|value| *value *= scale);
    }
}
