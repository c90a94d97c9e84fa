//! The general path: one task of any length and width, with or without gold.

use super::strip::{Strip, Vector};
use super::{Combine, State};
use crate::math::{ln, power_of_two, split_exponent};
use crate::memory::prefetch;
use fearless_simd::Simd;
use std::f64::consts::LN_2;

/// No factor is below 1e-35, so this many can be multiplied before the exponents are taken out.
pub const FACTORS_PER_RESCALE: usize = 8;

/// A task that is yet to be counted. It waits for one turn, while its counts are fetched.
pub struct Waiting<'a> {
    pub votes: &'a [u32],
    /// Times the task's weight.
    pub posterior: &'a mut [f64],
    /// A bit for each strip that is not negligible. With many classes, most are.
    pub live: &'a mut [u64],
}

impl Waiting<'_> {
    /// Visits the place of each live strip in the posterior, and in each vote's row.
    #[inline(always)]
    fn for_places(&self, width: usize, mut visit: impl FnMut(usize, usize)) {
        for (word, mut live) in self.live.iter().copied().enumerate() {
            while live != 0 {
                let at = (64 * word + live.trailing_zeros() as usize) * width;
                self.votes.iter().for_each(|&vote| visit(at, vote as usize * self.posterior.len() + at));
                live &= live - 1;
            }
        }
    }
}

impl<'a> State<'a> {
    /// A row is one strip of `N` vectors, or if it is `WIDE` any number of them. The rows of the `upcoming` votes
    /// are needed next.
    #[inline(always)]
    pub(super) fn task<S: Simd, V: Vector<S>, const N: usize, const WIDE: bool>(
        &mut self,
        simd: S,
        task: usize,
        votes: &'a [u32],
        upcoming: &[u32],
    ) {
        let (k, width, combine) = (self.k, N * V::LEN, self.pass.combine);
        let stride = if WIDE { self.start.len() } else { width };
        let rescales = combine == Combine::Product && votes.len() > FACTORS_PER_RESCALE;
        if rescales {
            self.exponents[..stride].fill(0);
        }
        for (step, factors) in votes.chunks(FACTORS_PER_RESCALE).enumerate() {
            let mut at = 0;
            while WIDE && at + 4 * width <= stride {
                self.combine_strip::<S, V, 4>(simd, [at, stride], step == 0, factors, upcoming);
                at += 4 * width;
            }
            while at < stride {
                self.combine_strip::<S, V, N>(
                    simd,
                    [at, stride],
                    step == 0,
                    factors,
                    if WIDE { upcoming } else { &[] },
                );
                at += width;
            }
            if rescales {
                for (value, exponent) in self.q[..stride].iter_mut().zip(self.exponents.iter_mut()) {
                    let split = split_exponent(*value);
                    (*value, *exponent) = (split.0, *exponent + split.1);
                }
            }
        }

        let (q, exponents) = (&mut self.q[..stride], &mut self.exponents[..stride]);
        if let Some(classifier) = &self.pass.known.classifier {
            q.iter_mut().zip(classifier.priors.row(task)).for_each(|(value, prior)| *value *= prior);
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
            let mut total = Strip::<S, V, N>::load(simd, q);
            for strip in q.chunks_exact(width).skip(1) {
                total = total.plus(Strip::load(simd, strip));
            }
            sum = total.sum();
        }

        let weight = self.pass.known.weight_of(task);
        if weight == 1.0 {
            self.likelihood.multiply(sum);
            self.likelihood.exponent += exponent;
        } else {
            self.likelihood.logarithms += weight * (ln(sum) + exponent as f64 * LN_2);
        }
        if let Some(posterior) = &mut self.posterior {
            for (out, value) in posterior[(task - self.first_task) * k..][..k].iter_mut().zip(q.iter()) {
                *out = value / sum;
            }
        }
        if !self.counts.is_empty() {
            self.count_waiting::<S, V, N>(simd);
            self.queue::<S, V, N>(simd, votes, 1.0 / sum, weight);
        }
    }

    /// Combines one strip of the votes' rows with that of `q`, or for the `first` votes with that of the start.
    #[inline(always)]
    fn combine_strip<S: Simd, V: Vector<S>, const N: usize>(
        &mut self,
        simd: S,
        [at, stride]: [usize; 2],
        first: bool,
        votes: &[u32],
        upcoming: &[u32],
    ) {
        let mut value = Strip::<S, V, N>::load(simd, if first { &self.start[at..] } else { &self.q[at..] });
        for &vote in votes {
            let start = vote as usize * stride + at;
            // SAFETY: every vote is below `n_pairs`, `Pass::run` saw that there are so many rows, and the strip
            // lies within its row, since it lies within `q`.
            let factor = Strip::load(simd, unsafe { self.rows.get_unchecked(start..start + N * V::LEN) });
            value = value.combine(self.pass.combine, factor);
        }
        value.store(&mut self.q[at..]);
        if first {
            for &vote in upcoming {
                (0..N).for_each(|i| prefetch(self.rows, vote as usize * stride + at + i * V::LEN));
            }
        }
    }

    /// Makes `q`, times both factors, the waiting posterior.
    #[inline(always)]
    fn queue<S: Simd, V: Vector<S>, const N: usize>(
        &mut self,
        simd: S,
        votes: &'a [u32],
        scale: f64,
        weight: f64,
    ) {
        let (width, waiting) = (N * V::LEN, &mut self.waiting);
        let mut strips = self
            .q
            .chunks_exact(width)
            .zip(waiting.posterior.chunks_exact_mut(width))
            .zip(self.class_totals.chunks_exact_mut(width));
        for word in waiting.live.iter_mut() {
            let mut live = 0;
            for (bit, ((q, posterior), totals)) in (0..64).zip(&mut strips) {
                let value = Strip::<S, V, N>::load(simd, q).scaled(simd, scale).scaled(simd, weight);
                value.store(posterior);
                value.add_to(simd, totals);
                live |= u64::from(value.any_above(self.negligible)) << bit;
            }
            *word = live;
        }
        waiting.votes = votes;
        waiting.for_places(width, |_, place| prefetch(self.counts, place));
    }

    #[inline(always)]
    pub(super) fn count_waiting<S: Simd, V: Vector<S>, const N: usize>(&mut self, simd: S) {
        let (width, counts) = (N * V::LEN, &mut *self.counts);
        self.waiting.for_places(
            width,
            #[inline(always)]
            |at, place| {
                // SAFETY: the strip lies within the posterior, and the counts are as the rows above.
                let (posterior, counts) = unsafe {
                    (
                        self.waiting.posterior.get_unchecked(at..at + width),
                        counts.get_unchecked_mut(place..place + width),
                    )
                };
                Strip::<S, V, N>::load(simd, posterior).add_to(simd, counts);
            },
        );
        self.waiting.votes = &[];
    }
}
