//! The general path: one task of any length and width, with or without gold.

use super::strip::{Strip, Vector};
use super::{Combine, State};
use crate::math::{ln, power_of_two, split_exponent};
use crate::memory::prefetch;
use fearless_simd::Simd;
use std::f64::consts::LN_2;

/// No factor is below 1e-35, so this many can be multiplied before the exponents are taken out.
pub const FACTORS_PER_RESCALE: usize = 8;
/// Billions of terms this small, summed, are still rounding error on the floor of a count.
const NEGLIGIBLE: f64 = 1e-32;

impl State<'_> {
    #[inline(always)]
    pub(super) fn task<S: Simd, V: Vector<S>, const N: usize, const WIDE: bool>(
        &mut self,
        simd: S,
        task: usize,
        votes: &[u32],
        upcoming: &[u32],
    ) {
        let (k, width, combine, rows) = (self.k, N * V::LEN, self.pass.combine, self.rows);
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
                    Strip::<S, V, N>::load(simd, if step == 0 { &self.start[at..] } else { &q[at..] });
                for &vote in factors {
                    let start = vote as usize * stride + at;
                    // SAFETY: every vote is below `n_pairs`, `Pass::run` saw that there are so many rows, and
                    // the strip lies within its row.
                    let factor = Strip::load(simd, unsafe { rows.get_unchecked(start..start + width) });
                    value = value.combine(combine, factor);
                }
                value.store(&mut q[at..]);
                if WIDE && step == 0 {
                    upcoming.iter().for_each(|&vote| prefetch(rows, vote as usize * stride + at));
                }
            }
            if rescales {
                for (value, exponent) in q.iter_mut().zip(exponents.iter_mut()) {
                    let split = split_exponent(*value);
                    (*value, *exponent) = (split.0, *exponent + split.1);
                }
            }
        }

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
            self.likelihood.multiply(0, sum);
            self.likelihood.exponents[0] += exponent;
        } else {
            self.likelihood.logarithms += weight * (ln(sum) + exponent as f64 * LN_2);
        }
        if let Some(posterior) = &mut self.posterior {
            for (out, value) in posterior[(task - self.first_task) * k..][..k].iter_mut().zip(q.iter()) {
                *out = value / sum;
            }
        }
        // With many classes most of a posterior is negligible, and its strips need not touch the counts.
        let (scale, mut n_live) = (1.0 / sum, 0);
        let live = &mut self.live_strips[..stride / width];
        for (at, strip) in (0..).step_by(width).zip(q.chunks_exact_mut(width)) {
            let value = Strip::<S, V, N>::load(simd, strip).scaled(simd, scale).scaled(simd, weight);
            value.store(strip);
            live[n_live] = at;
            n_live += usize::from(!WIDE || value.any_above(NEGLIGIBLE));
        }
        let Some(counts) = self.counts.as_deref_mut() else { return };
        for &at in &live[..n_live] {
            let value = Strip::<S, V, N>::load(simd, &q[at..]);
            value.add_to(simd, &mut self.class_totals[at..]);
            for &vote in votes {
                let start = vote as usize * stride + at;
                // SAFETY: as for the rows above.
                value.add_to(simd, unsafe { counts.get_unchecked_mut(start..start + width) });
            }
        }
    }
}
