//! The M-step: the noise matrix from the counts, and the weights of the evidence.
//!
//! A class's noise rate is shrunk towards the rate of all classes, and where its wrong labels go is shrunk
//! towards an even spread, by as much as best predicts each label from the others.

use super::candidates::{Block, Slot};
use super::lanes::{LANES, on_grid};
use crate::noise::Matrix;
use crate::{Result, memory};

/// The readings of the probabilities that are weighed.
pub(super) const READINGS: usize = 3;
/// EM starts from a blend that is sharper than the classifier.
const FIRST_WEIGHTS: [f64; READINGS] = [2.5, 0.6, 0.4];
/// The rate of all classes counts for this many examples in the rate of each.
pub(super) const RATE_PRIOR: f64 = 50.0;
/// This share of the labels is always taken to be wrong at random, so that no confusion is ruled out.
pub(super) const BACKGROUND_NOISE: f64 = 0.003;
/// A step of the weights changes the log-evidence by at most this, in root mean square.
const MAX_STEP: f64 = 0.5;

/// The share of a class's `wrong` labels that goes where `count` of them went. A count far above the `even`
/// share is no accident and is not shrunk, or one common confusion among many rare ones would be understated.
#[inline(always)]
pub(super) fn share_of_wrong(count: f32, wrong: f32, even: f32, shrinkage: f32) -> f32 {
    let shrunk = (count + shrinkage * even) / (wrong + shrinkage);
    let excess = 2.0 * (count - 3.0 * wrong * even - 2.0);
    let unshrunk = if excess < count { excess } else { count } / (wrong + 0.5);
    if unshrunk > shrunk { unshrunk } else { shrunk }
}

/// Sums over a batch's examples, besides the counts.
#[derive(Clone, Copy, Default)]
pub(super) struct Moments<T> {
    /// The slope of the log-likelihood along each weight, and its curvature (the lower triangle).
    pub slope: [T; READINGS],
    pub curvature: [[T; READINGS]; READINGS],
}

impl<T> Moments<T> {
    #[inline(always)]
    pub fn add<U: Copy>(&mut self, other: &Moments<U>, add: impl Fn(&mut T, U)) {
        for a in 0..READINGS {
            add(&mut self.slope[a], other.slope[a]);
            for b in 0..=a {
                add(&mut self.curvature[a][b], other.curvature[a][b]);
            }
        }
    }
}

/// What a pass over a batch found.
pub(super) struct Tally {
    label: usize,
    /// The expected number of examples in each true class, and then in classes without a slot.
    counts: Vec<f64>,
    pub moments: Moments<f64>,
}

impl Tally {
    pub fn new(label: usize, classes: usize) -> Result<Self> {
        Ok(Self { label, counts: memory::zeroed(classes + 1)?, moments: Moments::default() })
    }

    #[inline(always)]
    pub fn count(&mut self, block: &Block, slots: &[Slot]) {
        let sum = |beliefs: &[f32; LANES]| {
            let pair = |lane: usize| on_grid(beliefs[lane]) + on_grid(beliefs[lane + LANES / 2]);
            (pair(0) + pair(2)) + (pair(1) + pair(3))
        };
        if slots.len() + 1 == self.counts.len() {
            self.counts.iter_mut().zip(slots).for_each(|(count, slot)| *count += sum(&slot.belief));
            return;
        }
        self.counts[self.label] += sum(&block.belief_in_rest);
        for slot in slots {
            (0..LANES).for_each(|lane| self.counts[slot.class[lane] as usize] += on_grid(slot.belief[lane]));
        }
    }
}

pub(super) struct Model {
    rows: f64,
    least_noise: f64,
    /// The expected number of examples of each `[given, true]`.
    pub counts: Matrix,
    /// The expected number of examples in each true class, and of those with a wrong label.
    pub sizes: Vec<f64>,
    pub wrong: Vec<f64>,
    /// The share of all labels that is wrong.
    pub rate: f64,
    /// The share of each class's right labels that is taken to be wrong as well, to reach `least_noise`.
    pub top_up: f64,
    /// How many wrong labels the even spread counts for.
    pub shrinkage: f64,
    /// The noise matrix, row by row.
    pub noise: Vec<f32>,
    /// How unlike its columns are, which is the scale of the first reading.
    pub contrast: f64,
    pub weights: [f64; READINGS],
}

impl Model {
    pub fn new(classes: usize, rows: usize, least_noise: f64) -> Result<Self> {
        let counts = Matrix::zeros(classes)?;
        Ok(Self {
            rows: rows as f64,
            noise: memory::zeroed(counts.values().len())?,
            counts,
            sizes: memory::zeroed(classes)?,
            wrong: memory::zeroed(classes)?,
            least_noise,
            rate: 0.0,
            top_up: 0.0,
            shrinkage: (classes - 1) as f64,
            contrast: 1.0,
            weights: FIRST_WEIGHTS,
        })
    }

    /// The share of each other class in an even spread.
    pub fn even_share(&self) -> f64 {
        1.0 / (self.sizes.len() - 1) as f64
    }

    /// The share of all labels that the noise matrix makes wrong.
    pub fn noise_rate(&self) -> f64 {
        self.rate.max(self.least_noise)
    }

    pub fn update(&mut self, tallies: &[Tally]) -> Result<()> {
        let mut moments = Moments::<f64>::default();
        tallies.iter().for_each(|tally| moments.add(&tally.moments, |sum, value| *sum += value));
        self.step_weights(&moments);
        self.collect_counts(tallies);
        self.fit_shrinkage()?;
        self.estimate_noise()
    }

    pub fn into_counts(mut self, tallies: &[Tally]) -> Matrix {
        self.collect_counts(tallies);
        self.counts
    }

    fn collect_counts(&mut self, tallies: &[Tally]) {
        let (classes, even) = (self.sizes.len(), self.even_share());
        self.sizes.fill(0.0);
        for same_label in tallies.chunk_by(|a, b| a.label == b.label) {
            let (label, mut rest) = (same_label[0].label, 0.0);
            let row = self.counts.row_mut(label);
            row.fill(0.0);
            for tally in same_label {
                row.iter_mut().zip(&tally.counts).for_each(|(sum, count)| *sum += count);
                rest += tally.counts[classes];
            }
            let right = row[label];
            row.iter_mut().for_each(|count| *count += rest * even);
            row[label] = right;
            self.sizes.iter_mut().zip(row).for_each(|(size, count)| *size += *count);
        }
        (0..classes).for_each(|class| self.wrong[class] = self.sizes[class] - self.counts[[class, class]]);
        self.rate = (self.wrong.iter().sum::<f64>() + 1.0) / (self.rows + 2.0);
        self.top_up = ((self.least_noise - self.rate) / (1.0 - self.rate)).max(0.0);
    }

    /// Minka's fixed point for the concentration of a Dirichlet prior, by leave-one-out likelihood.
    fn fit_shrinkage(&mut self) -> Result<()> {
        let (mut repeated, even) = (Vec::new(), self.even_share());
        for (label, row) in self.counts.rows().enumerate() {
            for (_, &count) in row.iter().enumerate().filter(|&(class, &count)| count > 1.0 && class != label)
            {
                memory::push(&mut repeated, count)?;
            }
        }
        let single = (self.wrong.iter().sum::<f64>() - repeated.iter().sum::<f64>()).max(0.0);
        for _ in 0..10 {
            let prior = self.shrinkage;
            let from_prior = |count: f64, prior: f64| count * prior / ((count - 1.0).max(0.0) + prior);
            let cells = single + repeated.iter().map(|&count| from_prior(count, prior * even)).sum::<f64>();
            let classes: f64 = self.wrong.iter().map(|&wrong| from_prior(wrong, prior)).sum();
            self.shrinkage = (prior * (cells + 0.01) / (classes + 0.01)).clamp(0.5, 1e5);
        }
        Ok(())
    }

    fn estimate_noise(&mut self) -> Result<()> {
        let (classes, even) = (self.sizes.len(), self.even_share());
        let kept = |class: usize| {
            (1.0 - (self.wrong[class] + RATE_PRIOR * self.rate) / (self.sizes[class] + RATE_PRIOR))
                * (1.0 - self.top_up)
        };
        let lost = memory::collect(
            (0..classes).map(|class| ((1.0 - kept(class)) * (1.0 - BACKGROUND_NOISE)) as f32),
        )?;
        let (shrinkage, background) = (self.shrinkage as f32, (BACKGROUND_NOISE * even) as f32);
        let mut overlap = 0.0;
        for (label, (rates, counts)) in self.noise.chunks_mut(classes).zip(self.counts.rows()).enumerate() {
            for ((rate, &count), (&wrong, lost)) in
                rates.iter_mut().zip(counts).zip(self.wrong.iter().zip(&lost))
            {
                *rate =
                    share_of_wrong(count as f32, wrong as f32, even as f32, shrinkage) * lost + background;
            }
            rates[label] = (kept(label) * (1.0 - BACKGROUND_NOISE)) as f32;
            overlap +=
                (rates.iter().map(|rate| f64::from(rate.sqrt())).sum::<f64>() / classes as f64).powi(2);
        }
        self.contrast = (1.0 - overlap).max(1e-3);
        Ok(())
    }

    /// One Newton step, which keeps each weight at least 0.
    fn step_weights(&mut self, moments: &Moments<f64>) {
        let curvature = |a: usize, b: usize| moments.curvature[a.max(b)][a.min(b)];
        let times = |a: usize, vector: &[f64; READINGS]| {
            (0..READINGS).map(|b| curvature(a, b) * vector[b]).sum::<f64>()
        };
        /// Keeps the step finite where the readings coincide, and small where there are few examples.
        const RIDGE: f64 = 0.1;
        let mut step = [0.0; READINGS];
        for a in (0..READINGS).cycle().take(200 * READINGS) {
            let slope = moments.slope[a] - times(a, &step) - RIDGE * step[a];
            step[a] = (step[a] + slope / (curvature(a, a) + RIDGE)).max(-self.weights[a]);
        }
        let size = ((0..READINGS).map(|a| step[a] * times(a, &step)).sum::<f64>() / self.rows).sqrt();
        let damping = (size / MAX_STEP).max(1.0);
        self.weights.iter_mut().zip(step).for_each(|(weight, step)| *weight += step / damping);
    }
}
