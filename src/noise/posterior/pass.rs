//! The E-step. The evidence for true class `j`, from probabilities `p`, weighs three readings:
//!
//! 1. how much `p` looks like column `j` of the noise matrix: their Bhattacharyya coefficient;
//! 2. `ln u[j]`, where `T u = p`: right for a classifier that has learned the noisy labels well;
//! 3. `ln p[j]`: right for one that was trained on clean labels.
//!
//! Closures do not inherit the instruction set, so the loops here are plain ones.
#![allow(clippy::needless_range_loop)]

use super::candidates::{Batch, Block, MAX_SLOTS, Slot, slots_for};
use super::lanes::{LANES, exp, ln, on_grid};
use super::model::{BACKGROUND_NOISE, Model, Moments, RATE_PRIOR, READINGS, Tally, share_of_wrong};
use crate::{InstructionSet, Result};
use fearless_simd::{Simd, dispatch, f32x8, prelude::*};

/// Richardson-Lucy steps towards `T u = p`. They keep `u` positive, and stopping early keeps it stable.
const UNMIXING_STEPS: usize = 5;
/// Shares of an even probability that are added before a logarithm: below them, readings 2 and 3 are noise.
const UNMIXED_FLOOR: f32 = 0.03;
const PLAIN_FLOOR: f32 = 1e-5;
const TINY: f32 = 1e-15;

type Slots<S> = [f32x8<S>; MAX_SLOTS];

/// Renews the batch's beliefs, and sums them.
pub(super) fn run(level: InstructionSet, model: &Model, batch: &mut Batch) -> Result<Tally> {
    let mut tally = Tally::new(batch.label, model.sizes.len())?;
    dispatch!(level, simd => run_with(simd, model, batch, &mut tally));
    Ok(tally)
}

#[inline(always)]
fn run_with<S: Simd>(simd: S, model: &Model, batch: &mut Batch, tally: &mut Tally) {
    let mut view = View::new(simd, model, batch.label);
    let mut sums = Moments::<[f64; LANES]>::default();
    for (index, (block, slots)) in batch.blocks.iter_mut().zip(batch.slots.chunks_mut(view.width)).enumerate()
    {
        if index == 0 || view.has_rest {
            view.look_up(slots);
        }
        let moments = view.renew(block, slots);
        sums.add(
            &moments,
            #[inline(always)]
            |sum, values| {
                for lane in 0..LANES {
                    sum[lane] += on_grid(values[lane] * block.present[lane]);
                }
            },
        );
        tally.count(block, slots);
    }
    tally.moments.add(&sums, |sum, lanes| *sum = lanes.iter().sum());
}

/// The model, as the slots of one block see it.
struct View<'a, S: Simd> {
    simd: S,
    model: &'a Model,
    label: usize,
    width: usize,
    /// Whether the last slot stands for many classes.
    has_rest: bool,
    /// How many classes each slot stands for, and the logarithm of that.
    classes: [f32; MAX_SLOTS],
    ln_classes: [f32; MAX_SLOTS],
    /// The noise matrix between the slots, and its square roots.
    noise: [Slots<S>; MAX_SLOTS],
    roots: [Slots<S>; MAX_SLOTS],
    /// 1 where the slot is the label's.
    is_label: Slots<S>,
    /// The model's counts for the slot's class: with this label, with any wrong one, and in all.
    count: Slots<S>,
    wrong: Slots<S>,
    size: Slots<S>,
}

impl<'a, S: Simd> View<'a, S> {
    #[inline(always)]
    fn new(simd: S, model: &'a Model, label: usize) -> Self {
        let (all, zeros) = (model.sizes.len(), [f32x8::splat(simd, 0.0); MAX_SLOTS]);
        let (width, mut classes) = (slots_for(all), [1.0; MAX_SLOTS]);
        classes[width - 1] = (all - width + 1) as f32;
        Self {
            simd,
            model,
            label,
            width,
            has_rest: width < all,
            classes,
            ln_classes: classes.map(f32::ln),
            noise: [zeros; MAX_SLOTS],
            roots: [zeros; MAX_SLOTS],
            is_label: zeros,
            count: zeros,
            wrong: zeros,
            size: zeros,
        }
    }

    #[inline(always)]
    fn look_up(&mut self, slots: &[Slot]) {
        let (model, all, named) =
            (self.model, self.model.sizes.len(), self.width - usize::from(self.has_rest));
        let counts = model.counts.row(self.label);
        for j in 0..named {
            for lane in 0..LANES {
                let class = slots[j].class[lane] as usize;
                self.is_label[j][lane] = f32::from(class == self.label);
                self.count[j][lane] = counts[class] as f32;
                self.wrong[j][lane] = model.wrong[class] as f32;
                self.size[j][lane] = model.sizes[class] as f32;
                let rates = &model.noise[class * all..][..all];
                for other in 0..named {
                    self.noise[j][other][lane] = rates[slots[other].class[lane] as usize];
                }
            }
        }
        if self.has_rest {
            for j in 0..=named {
                let mut remainder = f32x8::splat(self.simd, 1.0);
                for i in 0..named {
                    self.noise[i][named] =
                        f32x8::splat(self.simd, (model.noise_rate() * model.even_share()) as f32);
                    remainder -= self.noise[i][j];
                }
                self.noise[named][j] = remainder.max(1e-6);
            }
        }
        for i in 0..self.width {
            for j in 0..self.width {
                self.roots[i][j] = self.noise[i][j].sqrt();
            }
        }
        if self.has_rest {
            // One class of the rest keeps most of its labels, and so overlaps little with the rest as a whole.
            let overlap = model.noise_rate() as f32 + (1.0 - model.noise_rate() as f32) / self.classes[named];
            self.roots[named][named] = f32x8::splat(self.simd, overlap.sqrt());
        }
    }

    /// The readings of each slot.
    #[inline(always)]
    fn read(&self, slots: &[Slot]) -> [Slots<S>; READINGS] {
        let (simd, width, all) = (self.simd, self.width.min(MAX_SLOTS), self.model.sizes.len() as f32);
        let zero = f32x8::splat(simd, 0.0);
        let (mut given, mut unmixed, mut scratch) = ([zero; MAX_SLOTS], [zero; MAX_SLOTS], [zero; MAX_SLOTS]);
        for i in 0..width {
            given[i] = f32x8::load_array(simd, slots[i].probability);
            unmixed[i] = f32x8::splat(simd, self.classes[i] / all);
        }
        let mut product = [zero; MAX_SLOTS];
        for _ in 0..UNMIXING_STEPS {
            multiply::<S, false>(&self.noise, &unmixed[..width], &mut product);
            for i in 0..width {
                scratch[i] = given[i] / product[i];
            }
            multiply::<S, true>(&self.noise, &scratch[..width], &mut product);
            for j in 0..width {
                unmixed[j] = (unmixed[j] * product[j]).max(TINY);
            }
        }
        for i in 0..width {
            scratch[i] = given[i].sqrt();
        }
        multiply::<S, true>(&self.roots, &scratch[..width], &mut product);
        let mut readings = [[zero; MAX_SLOTS]; READINGS];
        for j in 0..width {
            let each = 1.0 / self.classes[j];
            readings[0][j] = product[j] * (1.0 / self.model.contrast) as f32;
            readings[1][j] = ln(simd, unmixed[j].mul_add(each, UNMIXED_FLOOR / all));
            readings[2][j] = ln(simd, given[j].mul_add(each, PLAIN_FLOOR / all));
        }
        readings
    }

    /// The probability of each slot before the label is seen.
    #[inline(always)]
    fn weigh(&self, readings: &[Slots<S>; READINGS]) -> Slots<S> {
        let (width, zero) = (self.width.min(MAX_SLOTS), f32x8::splat(self.simd, 0.0));
        let (mut evidence, mut most, mut sum) = ([zero; MAX_SLOTS], zero + f32::MIN, zero);
        for j in 0..width {
            evidence[j] += self.ln_classes[j];
            for a in 0..READINGS {
                evidence[j] = readings[a][j].mul_add(self.model.weights[a] as f32, evidence[j]);
            }
            most = most.max(evidence[j]);
        }
        for j in 0..width {
            evidence[j] = exp(evidence[j] - most);
            sum += evidence[j];
        }
        let scale = (zero + 1.0) / sum;
        for j in 0..width {
            evidence[j] *= scale;
        }
        evidence
    }

    /// P(label | true class) for a named slot, from the counts without this example's own `belief`, which
    /// would otherwise confirm itself.
    #[inline(always)]
    fn label_rate(&self, j: usize, belief: f32x8<S>) -> f32x8<S> {
        let (even, rate, shrinkage) =
            (self.model.even_share() as f32, self.model.rate as f32, self.model.shrinkage as f32);
        let (count, wrong) = ((self.count[j] - belief).max(0.0), (self.wrong[j] - belief).max(0.0));
        let mut share = count;
        for lane in 0..LANES {
            share[lane] = share_of_wrong(count[lane], wrong[lane], even, shrinkage);
        }

        let (prior, background) = (RATE_PRIOR as f32, BACKGROUND_NOISE as f32);
        let right =
            (self.size[j] - self.wrong[j] - belief * self.is_label[j]).max(0.0) + prior * (1.0 - rate);
        let kept = right * ((1.0 - self.model.top_up as f32) * (1.0 - background))
            / ((self.size[j] - belief).max(0.0) + prior);
        let confused = share.mul_add((-kept + (1.0 - background)).max(0.0), background * even);
        self.is_label[j].simd_gt(0.5).select(kept.max(TINY), confused)
    }

    #[inline(always)]
    fn renew(&self, block: &mut Block, slots: &mut [Slot]) -> Moments<f32x8<S>> {
        let (simd, model, width) = (self.simd, self.model, self.width.min(MAX_SLOTS));
        let (zero, named) = (f32x8::splat(simd, 0.0), width - usize::from(self.has_rest));
        let readings = self.read(slots);
        let before = self.weigh(&readings);
        let mut moments = Moments { slope: [zero; READINGS], curvature: [[zero; READINGS]; READINGS] };

        let (mut after, mut label_in_rest, mut sum) = ([zero; MAX_SLOTS], zero, zero);
        for j in 0..named {
            after[j] = before[j] * self.label_rate(j, f32x8::load_array(simd, slots[j].belief));
            sum += after[j];
        }
        if self.has_rest {
            let share = f32x8::load_array(simd, block.share_of_rest);
            label_in_rest = before[named] * share * model.noise[self.label * (model.sizes.len() + 1)];
            after[named] = before[named] * (-share + 1.0) * (model.noise_rate() * model.even_share()) as f32;
            sum += label_in_rest + after[named];
        }
        let scale = f32x8::load_array(simd, block.present) / sum;
        block.belief_in_rest = (label_in_rest * scale).to_array();
        for j in 0..width {
            after[j] *= scale;
            slots[j].belief = after[j].to_array();
        }
        after[width - 1] += label_in_rest * scale;

        let mut means = [zero; READINGS];
        for j in 0..width {
            for a in 0..READINGS {
                means[a] = before[j].mul_add(readings[a][j], means[a]);
            }
        }
        for j in 0..width {
            for a in 0..READINGS {
                let deviation = readings[a][j] - means[a];
                moments.slope[a] = after[j].mul_add(deviation, moments.slope[a]);
                for b in 0..=a {
                    moments.curvature[a][b] =
                        (before[j] * deviation).mul_add(readings[b][j] - means[b], moments.curvature[a][b]);
                }
            }
        }
        moments
    }
}

/// The product of a matrix, or of its transpose, and a vector. Its size is rounded up to one of a few
/// constants, so that all the sums stay in registers.
#[inline(always)]
fn multiply<S: Simd, const TRANSPOSE: bool>(
    matrix: &[Slots<S>; MAX_SLOTS],
    vector: &[f32x8<S>],
    out: &mut Slots<S>,
) {
    #[inline(always)]
    fn sized<S: Simd, const TRANSPOSE: bool, const SIZE: usize>(
        matrix: &[Slots<S>; MAX_SLOTS],
        vector: &[f32x8<S>],
        out: &mut Slots<S>,
    ) {
        let mut sums = [f32x8::splat(vector[0].simd, 0.0); SIZE];
        for j in 0..vector.len() {
            for i in 0..SIZE {
                sums[i] = if TRANSPOSE { matrix[j][i] } else { matrix[i][j] }.mul_add(vector[j], sums[i]);
            }
        }
        out[..SIZE].copy_from_slice(&sums);
    }
    match vector.len() {
        ..=4 => sized::<S, TRANSPOSE, 4>(matrix, vector, out),
        5..=8 => sized::<S, TRANSPOSE, 8>(matrix, vector, out),
        _ => sized::<S, TRANSPOSE, MAX_SLOTS>(matrix, vector, out),
    }
}
