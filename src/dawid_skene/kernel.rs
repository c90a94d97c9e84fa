//! The pass over the votes that every estimator shares. For each task it multiplies the rows of its votes,
//! normalises the product, and adds it to the same rows of the counts.

use super::knowledge::TaskKnowledge;
use super::table::Table;
use crate::annotations::{Block, Bucket, Votes, tasks_in};
use crate::math::{power_of_two, split_exponent};
use crate::{InstructionSet, Pulse, Result, memory};
use fearless_simd::{dispatch, f64x2, f64x4, f64x8, prelude::*};
use std::f64::consts::LN_2;

/// Tasks worked on together, so that their chains of multiplications overlap.
const BATCH: usize = 4;
/// A product of more rows than this underflows too often to be tried without exponents.
const LONGEST_BATCHED: usize = 96;
/// No factor is above 1. So if a product's classes sum to this much, none that matters has underflowed.
const SMALLEST_SAFE_SUM: f64 = 1e-250;
/// No factor is below 1e-35, so this many can be multiplied before the exponents are taken out.
const FACTORS_PER_RESCALE: usize = 8;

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
    /// What each task starts from: the prior for a product, zeros for a sum.
    pub start: &'a [f64],
    pub known: &'a TaskKnowledge,
}

/// What a pass sums over its tasks, besides the counts.
pub struct Totals {
    /// Each class's expected number of tasks.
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
        let (k, stride) = (self.start.len(), self.rows.stride());
        let mut padded = Table::new(3, k)?;
        padded.row_mut(0).copy_from_slice(self.start);
        let (start, scratch) = padded.values_mut().split_at_mut(stride);
        let (q, class_totals) = scratch.split_at_mut(stride);
        let mut state = State {
            pass: self,
            k,
            rows: self.rows.values(),
            counts: counts.map(Table::values_mut),
            posterior,
            first_task: tasks_in(blocks).start,
            start,
            q,
            exponents: &mut memory::zeroed(stride)?,
            class_totals,
            likelihood: LogProduct::default(),
        };
        // The kernel reads these without bounds checks.
        let len = self.votes.n_pairs() * stride;
        assert!(state.rows.len() == len && state.counts.as_ref().is_none_or(|counts| counts.len() == len));
        for block in blocks {
            pulse.check()?;
            for bucket in self.votes.buckets(block).filter(|bucket| bucket.votes_per_task > 0) {
                dispatch!(instruction_set, simd => state.pick_shape(simd, bucket));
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
    mantissas: [f64; BATCH],
    exponents: [i64; BATCH],
    logarithms: f64,
}

impl Default for LogProduct {
    fn default() -> Self {
        Self { mantissas: [1.0; BATCH], exponents: [0; BATCH], logarithms: 0.0 }
    }
}

impl LogProduct {
    #[inline(always)]
    fn multiply(&mut self, lane: usize, factor: f64) {
        let (mantissa, exponent) = split_exponent(self.mantissas[lane] * factor);
        self.mantissas[lane] = mantissa;
        self.exponents[lane] += exponent;
    }

    fn ln(&self) -> f64 {
        self.mantissas.iter().product::<f64>().ln()
            + self.exponents.iter().sum::<i64>() as f64 * LN_2
            + self.logarithms
    }
}

/// One thread's pass. The padding of `start` is zero, which keeps the padding out of every sum.
struct State<'a> {
    pass: &'a Pass<'a>,
    k: usize,
    rows: &'a [f64],
    counts: Option<&'a mut [f64]>,
    posterior: Option<&'a mut [f64]>,
    first_task: usize,
    start: &'a [f64],
    q: &'a mut [f64],
    exponents: &'a mut [i64],
    class_totals: &'a mut [f64],
    likelihood: LogProduct,
}

/// `N` vectors of a row: all of a narrow row, or one strip of a wide one.
#[derive(Clone, Copy)]
struct Strip<V, const N: usize>([V; N]);

impl<V: Copy, const N: usize> Strip<V, N> {
    #[inline(always)]
    fn load<S: Simd>(simd: S, values: &[f64]) -> Self
    where
        V: SimdFloat<S, Element = f64>,
    {
        let mut strip = [V::splat(simd, 0.0); N];
        for (i, vector) in strip.iter_mut().enumerate() {
            *vector = V::from_slice(simd, &values[i * V::LEN..][..V::LEN]);
        }
        Self(strip)
    }

    #[inline(always)]
    fn store<S: Simd>(self, values: &mut [f64])
    where
        V: SimdFloat<S, Element = f64>,
    {
        for (i, vector) in self.0.iter().enumerate() {
            vector.store_slice(&mut values[i * V::LEN..][..V::LEN]);
        }
    }

    #[inline(always)]
    fn combine<S: Simd>(mut self, how: Combine, other: Self) -> Self
    where
        V: SimdFloat<S, Element = f64>,
    {
        for i in 0..N {
            self.0[i] = if how == Combine::Product { self.0[i] * other.0[i] } else { self.0[i] + other.0[i] };
        }
        self
    }

    #[inline(always)]
    fn add_to<S: Simd>(self, simd: S, values: &mut [f64])
    where
        V: SimdFloat<S, Element = f64>,
    {
        self.combine(Combine::Sum, Self::load(simd, values)).store(values);
    }

    #[inline(always)]
    fn scaled<S: Simd>(self, simd: S, factor: f64) -> Self
    where
        V: SimdFloat<S, Element = f64>,
    {
        self.combine(Combine::Product, Self([V::splat(simd, factor); N]))
    }

    #[inline(always)]
    fn sum<S: Simd>(self) -> f64
    where
        V: SimdFloat<S, Element = f64>,
    {
        let mut total = self.0[0];
        for i in 1..N {
            total += self.0[i];
        }
        total.reduce_sum()
    }
}

impl State<'_> {
    #[inline(always)]
    fn pick_shape<S: Simd>(&mut self, simd: S, bucket: Bucket) {
        match self.start.len() {
            2 => self.narrow_bucket::<S, f64x2<S>, 1>(simd, bucket),
            4 => self.narrow_bucket::<S, f64x4<S>, 1>(simd, bucket),
            8 => self.narrow_bucket::<S, f64x8<S>, 1>(simd, bucket),
            12 => self.narrow_bucket::<S, f64x4<S>, 3>(simd, bucket),
            16 => self.narrow_bucket::<S, f64x8<S>, 2>(simd, bucket),
            _ => self.singly::<S, f64x8<S>, 1, true>(simd, bucket, 0..bucket.offsets.len()),
        }
    }

    /// Rows that fit in registers: batches where possible, and the other tasks one by one.
    #[inline(never)]
    fn narrow_bucket<S: Simd, V: SimdFloat<S, Element = f64>, const N: usize>(
        &mut self,
        simd: S,
        bucket: Bucket,
    ) {
        let n_tasks = bucket.offsets.len();
        let batched = bucket.votes_per_task <= LONGEST_BATCHED && self.pass.known.weights.is_none();
        let mut done = 0;
        while done < n_tasks {
            if batched {
                done = simd.vectorize(
                    #[inline(always)]
                    || self.batches::<S, V, N>(simd, bucket, done),
                );
            }
            let end = if batched { n_tasks.min(done + BATCH) } else { n_tasks };
            self.singly::<S, V, N, false>(simd, bucket, done..end);
            done = end;
        }
    }

    /// Works from task `next` of the bucket up to the first batch that needs more care, and returns its start.
    #[inline(always)]
    fn batches<S: Simd, V: SimdFloat<S, Element = f64>, const N: usize>(
        &mut self,
        simd: S,
        bucket: Bucket,
        mut next: usize,
    ) -> usize {
        let (n, k, stride, rows) = (bucket.votes_per_task, self.k, N * V::LEN, self.rows);
        let (combine, gold) = (self.pass.combine, self.pass.known.gold.as_deref());
        let start = Strip::<V, N>::load(simd, self.start);
        let mut class_totals = Strip::<V, N>::load(simd, self.class_totals);
        let mut likelihood = std::mem::take(&mut self.likelihood);
        let mut counts = self.counts.as_deref_mut();
        let batches = bucket.offsets[next..].as_chunks::<BATCH>().0.iter();
        for (offsets, votes) in batches.zip(bucket.votes[next * n..].chunks_exact(BATCH * n)) {
            let task = |i: usize| bucket.first_task + usize::from(offsets[i]);
            if gold.is_some_and(|gold| (0..BATCH).any(|i| gold[task(i)] >= 0)) {
                break;
            }
            let place = |i: usize, j: usize| {
                // SAFETY: `votes` has `n` votes for each of BATCH tasks, and `i` and `j` stay below those.
                let start = unsafe { *votes.get_unchecked(i * n + j) } as usize * stride;
                start..start + stride
            };
            let mut q = [start; BATCH];
            // With the choice outside it, each loop is compiled for one operation.
            for how in [Combine::Product, Combine::Sum] {
                for j in 0..if how == combine { n } else { 0 } {
                    for (i, q) in q.iter_mut().enumerate() {
                        // SAFETY: every vote is below `n_pairs`, and `Pass::run` saw that there are so many rows.
                        *q = q.combine(how, Strip::load(simd, unsafe { rows.get_unchecked(place(i, j)) }));
                    }
                }
            }
            let sums = f64x4::load_array(simd, [q[0].sum(), q[1].sum(), q[2].sum(), q[3].sum()]);
            if sums.simd_lt(SMALLEST_SAFE_SUM).any_true() {
                break;
            }
            let scales = (f64x4::splat(simd, 1.0) / sums).to_array();
            for (i, q) in q.iter_mut().enumerate() {
                likelihood.multiply(i, sums[i]);
                *q = q.scaled(simd, scales[i]);
            }
            let pairs = [q[0].combine(Combine::Sum, q[1]), q[2].combine(Combine::Sum, q[3])];
            class_totals = class_totals.combine(Combine::Sum, pairs[0].combine(Combine::Sum, pairs[1]));
            if let Some(counts) = &mut counts {
                for j in 0..n {
                    for (i, q) in q.iter().enumerate() {
                        // SAFETY: as for `rows`.
                        q.add_to(simd, unsafe { counts.get_unchecked_mut(place(i, j)) });
                    }
                }
            }
            if let Some(posterior) = &mut self.posterior {
                for (i, q) in q.iter().enumerate() {
                    q.store(self.q);
                    copy_short(&self.q[..stride], &mut posterior[(task(i) - self.first_task) * k..][..k]);
                }
            }
            next += BATCH;
        }
        class_totals.store(self.class_totals);
        self.likelihood = likelihood;
        next
    }

    /// Tasks of any length and width, with or without gold and weights.
    #[inline(never)]
    fn singly<S: Simd, V: SimdFloat<S, Element = f64>, const N: usize, const WIDE: bool>(
        &mut self,
        simd: S,
        bucket: Bucket,
        tasks: std::ops::Range<usize>,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                let n = bucket.votes_per_task;
                for i in tasks {
                    let task = bucket.first_task + usize::from(bucket.offsets[i]);
                    self.task::<S, V, N, WIDE>(simd, task, &bucket.votes[i * n..][..n]);
                }
            },
        );
    }

    #[inline(always)]
    fn task<S: Simd, V: SimdFloat<S, Element = f64>, const N: usize, const WIDE: bool>(
        &mut self,
        simd: S,
        task: usize,
        votes: &[u32],
    ) {
        let (k, width, combine) = (self.k, N * V::LEN, self.pass.combine);
        let stride = if WIDE { self.start.len() } else { width };
        let (q, exponents) = (&mut self.q[..stride], &mut self.exponents[..stride]);
        let rescales = combine == Combine::Product && votes.len() > FACTORS_PER_RESCALE;
        if rescales {
            exponents.fill(0);
        }
        for (step, factors) in votes.chunks(FACTORS_PER_RESCALE).enumerate() {
            for strip in 0..stride / width {
                let at = strip * width;
                let mut value =
                    Strip::<V, N>::load(simd, if step == 0 { &self.start[at..] } else { &q[at..] });
                for &vote in factors {
                    let start = vote as usize * stride + at;
                    // SAFETY: every vote is below `n_pairs`, `Pass::run` saw that there are so many rows, and
                    // the strip lies within its row.
                    let factor = Strip::load(simd, unsafe { self.rows.get_unchecked(start..start + width) });
                    value = value.combine(combine, factor);
                }
                value.store(&mut q[at..]);
            }
            if rescales {
                for (value, exponent) in q.iter_mut().zip(exponents.iter_mut()) {
                    let split = split_exponent(*value);
                    (*value, *exponent) = (split.0, *exponent + split.1);
                }
            }
        }

        // The task's likelihood is `sum` times 2 to the power `exponent`.
        let (sum, mut exponent);
        if let Some(class) = self.pass.known.gold_of(task) {
            sum = if combine == Combine::Product { q[class] } else { 1.0 };
            exponent = if rescales { exponents[class] } else { 0 };
            q.fill(0.0);
            q[class] = sum;
        } else {
            exponent = 0;
            if rescales {
                exponent = exponents[..k].iter().copied().max().unwrap_or(0);
                for (class, (value, own)) in q.iter_mut().zip(exponents.iter()).enumerate() {
                    *value = if class < k { *value * power_of_two(own - exponent) } else { 0.0 };
                }
            }
            let mut total = Strip::<V, N>::load(simd, q);
            for strip in q.chunks_exact(width).skip(1) {
                total = total.combine(Combine::Sum, Strip::load(simd, strip));
            }
            sum = total.sum();
        }

        let weight = self.pass.known.weight_of(task);
        if weight == 1.0 {
            self.likelihood.multiply(0, sum);
            self.likelihood.exponents[0] += exponent;
        } else {
            self.likelihood.logarithms += weight * (crate::math::ln(sum) + exponent as f64 * LN_2);
        }
        if let Some(posterior) = &mut self.posterior {
            for (out, value) in posterior[(task - self.first_task) * k..][..k].iter_mut().zip(q.iter()) {
                *out = value / sum;
            }
        }
        let scale = 1.0 / sum;
        for (strip, totals) in q.chunks_exact_mut(width).zip(self.class_totals.chunks_exact_mut(width)) {
            let value = Strip::<V, N>::load(simd, strip).scaled(simd, scale).scaled(simd, weight);
            value.store(strip);
            value.add_to(simd, totals);
        }
        if let Some(counts) = &mut self.counts {
            for &vote in votes {
                let row = &mut counts[vote as usize * stride..][..stride];
                for (strip, counts) in q.chunks_exact(width).zip(row.chunks_exact_mut(width)) {
                    Strip::<V, N>::load(simd, strip).add_to(simd, counts);
                }
            }
        }
    }
}

/// Copies the start of a row whose length the compiler knows, without a call to `memcpy`.
#[inline(always)]
fn copy_short(padded: &[f64], out: &mut [f64]) {
    for (class, &value) in padded.iter().enumerate() {
        if let Some(out) = out.get_mut(class) {
            *out = value;
        }
    }
}
