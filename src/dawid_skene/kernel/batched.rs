//! The fast path: short tasks whose rows fit in registers.
//!
//! A group of tasks goes through three loops, which multiply, normalise and count. In one loop, each task's
//! division would stall the loads of the tasks behind it.

use super::strip::{Strip, Vector};
use super::{BATCH, Combine, State};
use crate::annotations::Bucket;
use crate::math::ln;
use fearless_simd::Simd;
use std::ops::Range;

/// Tasks in a group: one bit of a `u64` each.
pub const GROUP: usize = 64;
/// No factor is above 1. So if a product's classes sum to this much, none that matters has underflowed.
const SMALLEST_SAFE_SUM: f64 = 1e-250;

/// The votes of [`BATCH`] tasks with `n` votes each.
#[derive(Clone, Copy)]
struct Batch<'a> {
    votes: &'a [u32],
    n: usize,
}

impl Batch<'_> {
    /// Where the rows of each task's vote `j` are, in a table of this stride.
    #[inline(always)]
    fn places(self, j: usize, stride: usize) -> [Range<usize>; BATCH] {
        assert!(j < self.n);
        std::array::from_fn(|i| {
            // SAFETY: a batch has `n` votes for each of BATCH tasks, and `j` is below `n`.
            let start = unsafe { *self.votes.get_unchecked(i * self.n + j) } as usize * stride;
            start..start + stride
        })
    }
}

impl State<'_> {
    /// Works on at most [`GROUP`] tasks of a bucket, in whole batches. Returns a bit for each that was left
    /// out because it needs more care.
    #[inline(always)]
    pub(super) fn group<S: Simd, V: Vector<S>, const N: usize>(
        &mut self,
        simd: S,
        bucket: Bucket,
        tasks: Range<usize>,
    ) -> u64 {
        let (n, stride, rows) = (bucket.votes_per_task, Strip::<S, V, N>::LEN, self.rows);
        let offsets = &bucket.offsets[tasks.clone()];
        let task = |i: usize| bucket.first_task + usize::from(offsets[i]);
        let votes = &bucket.votes[tasks.start * n..tasks.end * n];
        let products = &mut self.products[..tasks.len() * stride];
        let (sums, scales) = (&mut self.sums[..tasks.len()], &mut self.scales[..tasks.len()]);

        let start = Strip::<S, V, N>::load(simd, self.start);
        // With the choice outside it, the loop is compiled once for each operation.
        if self.pass.combine == Combine::Product {
            by_votes(
                n,
                #[inline(always)]
                |n| combine_rows(simd, Combine::Product, start, rows, batches(votes, n), products, sums),
            );
        } else {
            combine_rows(simd, Combine::Sum, start, rows, batches(votes, n), products, sums);
        }

        let known = self.pass.known;
        if let Some(priors) = known.classifier.as_ref().map(|classifier| classifier.priors.values()) {
            for (i, (product, sum)) in products.chunks_exact_mut(stride).zip(sums.iter_mut()).enumerate() {
                let weighed = Strip::<S, V, N>::load(simd, product)
                    .combine(Combine::Product, Strip::load(simd, &priors[task(i) * stride..]));
                weighed.store(product);
                *sum = weighed.sum();
            }
        }
        let mut left_out = 0;
        if known.gold.is_some() || sums.iter().fold(false, |any, &sum| any | (sum < SMALLEST_SAFE_SUM)) {
            for (i, sum) in sums.iter_mut().enumerate() {
                if *sum < SMALLEST_SAFE_SUM || known.gold_of(task(i)).is_some() {
                    // With these values it adds nothing to any sum.
                    left_out |= 1 << i;
                    *sum = 1.0;
                    Strip::<S, V, N>::splat(simd, 0.0).store(&mut products[i * stride..]);
                }
            }
        }
        scales.iter_mut().zip(sums.iter()).for_each(|(scale, sum)| *scale = 1.0 / sum);
        if let Some(posterior) = self.posterior.as_deref_mut() {
            let (k, first_task) = (self.k, self.first_task);
            for (i, (product, scale)) in products.chunks_exact(stride).zip(scales.iter()).enumerate() {
                let out = &mut posterior[(task(i) - first_task) * k..][..k];
                // The compiler knows the stride, and unrolls this.
                for (class, value) in product.iter().enumerate() {
                    if let Some(out) = out.get_mut(class) {
                        *out = value * scale;
                    }
                }
            }
        }
        if let Some(weights) = &known.weights {
            for (i, (scale, &sum)) in scales.iter_mut().zip(sums.iter()).enumerate() {
                *scale *= weights[task(i)];
                self.likelihood.logarithms += weights[task(i)] * ln(sum);
            }
        } else {
            self.likelihood.multiply_all(simd, sums);
        }

        if !self.counts.is_empty() {
            let (counts, totals) = (&mut *self.counts, &mut *self.class_totals);
            by_votes(
                n,
                #[inline(always)]
                |n| count::<S, V, N>(simd, batches(votes, n), products, scales, counts, totals),
            );
        }
        left_out
    }
}

/// Runs `work` with the votes of a task as a constant where they are few, which unrolls its loops over them.
#[inline(always)]
fn by_votes(n: usize, mut work: impl FnMut(usize)) {
    match n {
        2 => work(2),
        3 => work(3),
        4 => work(4),
        5 => work(5),
        6 => work(6),
        7 => work(7),
        8 => work(8),
        _ => work(n),
    }
}

#[inline(always)]
fn batches(votes: &[u32], n: usize) -> impl Iterator<Item = Batch<'_>> {
    votes.chunks_exact(BATCH * n).map(move |votes| Batch { votes, n })
}

#[inline(always)]
fn combine_rows<'a, S: Simd, V: Vector<S>, const N: usize>(
    simd: S,
    how: Combine,
    start: Strip<S, V, N>,
    rows: &[f64],
    batches: impl Iterator<Item = Batch<'a>>,
    products: &mut [f64],
    sums: &mut [f64],
) {
    let stride = Strip::<S, V, N>::LEN;
    for ((batch, products), sums) in
        batches.zip(products.chunks_exact_mut(BATCH * stride)).zip(sums.as_chunks_mut::<BATCH>().0)
    {
        let mut q = [start; BATCH];
        for j in 0..batch.n {
            for (place, q) in batch.places(j, stride).into_iter().zip(&mut q) {
                // SAFETY: every vote is below `n_pairs`, and `Pass::run` saw that there are so many rows.
                *q = q.combine(how, Strip::load(simd, unsafe { rows.get_unchecked(place) }));
            }
        }
        for (i, q) in q.into_iter().enumerate() {
            q.store(&mut products[i * stride..]);
        }
        *sums = [q[0].sum(), q[1].sum(), q[2].sum(), q[3].sum()];
    }
}

/// Adds each task's scaled product to its votes' counts, and to the classes' totals.
#[inline(always)]
fn count<'a, S: Simd, V: Vector<S>, const N: usize>(
    simd: S,
    batches: impl Iterator<Item = Batch<'a>>,
    products: &[f64],
    scales: &[f64],
    counts: &mut [f64],
    class_totals: &mut [f64],
) {
    let (stride, mut totals) = (Strip::<S, V, N>::LEN, Strip::<S, V, N>::load(simd, class_totals));
    for ((batch, products), scales) in
        batches.zip(products.chunks_exact(BATCH * stride)).zip(scales.as_chunks::<BATCH>().0)
    {
        let mut q = [totals; BATCH];
        for (i, q) in q.iter_mut().enumerate() {
            *q = Strip::load(simd, &products[i * stride..]).scaled(simd, scales[i]);
        }
        totals = totals.plus(q[0].plus(q[1]).plus(q[2].plus(q[3])));
        for j in 0..batch.n {
            // All the votes are read before any store, for the reason given in `annotations::counting`.
            for (place, q) in batch.places(j, stride).into_iter().zip(&q) {
                // SAFETY: every vote is below `n_pairs`, and `Pass::run` saw that there are so many rows.
                q.add_to(simd, unsafe { counts.get_unchecked_mut(place) });
            }
        }
    }
    totals.store(class_totals);
}
