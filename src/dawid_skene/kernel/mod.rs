//! The pass over the votes that every estimator shares. For each task it multiplies the rows of its votes,
//! normalises the product, and adds it to the same rows of the counts.

mod batched;
mod single;
mod strip;

pub use single::FACTORS_PER_RESCALE;

use super::knowledge::TaskKnowledge;
use super::table::Table;
use crate::annotations::{Block, Bucket, Votes, tasks_in};
use crate::math::split_exponent;
use crate::{InstructionSet, Pulse, Result, memory};
use batched::GROUP;
use fearless_simd::{dispatch, f64x2, f64x4, f64x8, prelude::*};
use single::Waiting;
use std::f64::consts::LN_2;
use std::ops::Range;
use strip::Vector;

/// Tasks worked on together, so that their chains of multiplications overlap.
const BATCH: usize = 4;
/// A product of more rows than this underflows too often to be tried without exponents.
const LONGEST_BATCHED: usize = 96;
/// The doubles that a pass reads between two chances to cancel. With many classes, a block takes too long.
const STEP_LEN: usize = 1 << 20;

/// A pass may leave this much out of a count, which is a millionth of a millionth of the floor on one.
const NEGLIGIBLE: f64 = 1e-22;

/// How a task's rows are put together.
#[derive(Clone, Copy, PartialEq)]
pub enum Combine {
    /// The posterior.
    Product,
    /// Vote shares, when each row marks its label.
    Sum,
}

/// What a pass reads.
pub struct Pass<'a> {
    pub combine: Combine,
    pub votes: &'a Votes,
    /// One row for each (worker, label) pair.
    pub rows: &'a Table,
    /// What a task starts from, if it has several votes and if it has one. For a product, that is the prior.
    pub starts: [&'a [f64]; 2],
    pub known: &'a TaskKnowledge,
}

/// What a pass sums over its tasks, besides the counts.
pub struct Totals {
    /// Each class's expected number of tasks, if the pass counts.
    pub classes: Vec<f64>,
    pub log_likelihood: f64,
}

impl Pass<'_> {
    /// Runs over some blocks. `posterior` has a row for each of their tasks; those of tasks without votes are
    /// left alone.
    pub fn run(
        &self,
        instruction_set: InstructionSet,
        blocks: &[Block],
        counts: Option<&mut Table>,
        posterior: Option<&mut [f64]>,
        pulse: &mut Pulse,
    ) -> Result<Totals> {
        let (k, stride) = (self.starts[0].len(), self.rows.stride());
        let mut padded = Table::new(5 + if stride <= 16 { GROUP } else { 0 }, k)?;
        self.starts.iter().enumerate().for_each(|(row, start)| padded.row_mut(row).copy_from_slice(start));
        if self.combine == Combine::Product && self.known.classifier.is_some() {
            // Each task is multiplied by its own prior instead.
            (0..2).for_each(|row| padded.row_mut(row).fill(1.0));
        }
        let (starts, scratch) = padded.values_mut().split_at_mut(2 * stride);
        let (q, scratch) = scratch.split_at_mut(stride);
        let (waiting, scratch) = scratch.split_at_mut(stride);
        let (class_totals, products) = scratch.split_at_mut(stride);
        let mut state = State {
            pass: self,
            k,
            rows: self.rows.values(),
            counts: counts.map(Table::values_mut).unwrap_or_default(),
            posterior,
            first_task: tasks_in(blocks).start,
            start: &starts[..stride],
            q,
            exponents: &mut memory::zeroed(stride)?,
            waiting: Waiting {
                votes: &[],
                posterior: waiting,
                live: &mut memory::zeroed(stride.div_ceil(64))?,
            },
            negligible: NEGLIGIBLE / self.votes.len() as f64,
            class_totals,
            likelihood: LogProduct { mantissa: 1.0, exponent: 0, logarithms: 0.0 },
            products,
            sums: [0.0; GROUP],
            scales: [0.0; GROUP],
        };
        // The kernel reads these without bounds checks.
        let len = self.votes.n_pairs() * stride;
        assert!(state.rows.len() == len && [0, len].contains(&state.counts.len()));
        let buckets = blocks.iter().flat_map(|block| self.votes.buckets(block));
        for bucket in buckets.filter(|bucket| bucket.votes_per_task > 0) {
            let n = bucket.votes_per_task;
            state.start = &starts[usize::from(n == 1) * stride..][..stride];
            let step = STEP_LEN.div_ceil(n * stride);
            for (offsets, votes) in bucket.offsets.chunks(step).zip(bucket.votes.chunks(step * n)) {
                pulse.check()?;
                dispatch!(instruction_set, simd => state.pick_shape(simd, Bucket { offsets, votes, ..bucket }));
            }
        }
        Ok(Totals {
            classes: memory::copied(&state.class_totals[..k])?,
            log_likelihood: state.likelihood.ln(),
        })
    }
}

/// The logarithm of a long product, without a logarithm for each factor.
struct LogProduct {
    mantissa: f64,
    exponent: i64,
    logarithms: f64,
}

impl LogProduct {
    #[inline(always)]
    fn multiply(&mut self, factor: f64) {
        let (mantissa, exponent) = split_exponent(self.mantissa * factor);
        (self.mantissa, self.exponent) = (mantissa, self.exponent + exponent);
    }

    /// Takes whole batches, and at most a group, so that the product of their mantissas cannot overflow.
    #[inline(always)]
    fn multiply_all<S: Simd>(&mut self, simd: S, factors: &[f64]) {
        let mut product = f64x4::splat(simd, 1.0);
        for batch in factors.as_chunks::<BATCH>().0 {
            product *= f64x4::load_array(simd, batch.map(|factor| split_exponent(factor).0));
        }
        self.exponent += factors.iter().map(|&factor| split_exponent(factor).1).sum::<i64>();
        self.multiply(product.to_array().iter().product());
    }

    fn ln(&self) -> f64 {
        self.mantissa.ln() + self.exponent as f64 * LN_2 + self.logarithms
    }
}

/// One thread's pass. The padding of `start` is zero, which keeps the padding out of every sum.
struct State<'a> {
    pass: &'a Pass<'a>,
    k: usize,
    rows: &'a [f64],
    /// Empty if the pass does not count.
    counts: &'a mut [f64],
    posterior: Option<&'a mut [f64]>,
    first_task: usize,
    start: &'a [f64],
    q: &'a mut [f64],
    exponents: &'a mut [i64],
    waiting: Waiting<'a>,
    /// What it may leave out for each vote.
    negligible: f64,
    class_totals: &'a mut [f64],
    likelihood: LogProduct,
    /// A group's rows combined, their sums, and what scales them to the posterior.
    products: &'a mut [f64],
    sums: [f64; GROUP],
    scales: [f64; GROUP],
}

impl<'a> State<'a> {
    #[inline(always)]
    fn pick_shape<S: Simd>(&mut self, simd: S, bucket: Bucket<'a>) {
        match self.start.len() {
            2 => self.narrow::<S, f64x2<S>, 1>(simd, bucket),
            4 => self.narrow::<S, f64x4<S>, 1>(simd, bucket),
            8 => self.narrow::<S, f64x8<S>, 1>(simd, bucket),
            12 => self.narrow::<S, f64x4<S>, 3>(simd, bucket),
            16 => self.narrow::<S, f64x8<S>, 2>(simd, bucket),
            _ => self.singly::<S, f64x8<S>, 1, true>(simd, bucket, 0..bucket.offsets.len()),
        }
    }

    /// Rows that fit in registers: groups where possible, and the other tasks one by one.
    #[inline(never)]
    fn narrow<S: Simd, V: Vector<S>, const N: usize>(&mut self, simd: S, bucket: Bucket<'a>) {
        let n_tasks = bucket.offsets.len();
        let batched = if bucket.votes_per_task <= LONGEST_BATCHED { n_tasks / BATCH * BATCH } else { 0 };
        for first in (0..batched).step_by(GROUP) {
            let mut left_out = simd.vectorize(
                #[inline(always)]
                || self.group::<S, V, N>(simd, bucket, first..batched.min(first + GROUP)),
            );
            while left_out != 0 {
                let task = first + left_out.trailing_zeros() as usize;
                self.singly::<S, V, N, false>(simd, bucket, task..task + 1);
                left_out &= left_out - 1;
            }
        }
        self.singly::<S, V, N, false>(simd, bucket, batched..n_tasks);
    }

    #[inline(never)]
    fn singly<S: Simd, V: Vector<S>, const N: usize, const WIDE: bool>(
        &mut self,
        simd: S,
        bucket: Bucket<'a>,
        tasks: Range<usize>,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                let n = bucket.votes_per_task;
                for i in tasks {
                    let task = bucket.first_task + usize::from(bucket.offsets[i]);
                    let (votes, later) = bucket.votes[i * n..].split_at(n);
                    self.task::<S, V, N, WIDE>(simd, task, votes, &later[..later.len().min(n).min(8)]);
                }
                self.count_waiting::<S, V, N>(simd);
            },
        );
    }
}
