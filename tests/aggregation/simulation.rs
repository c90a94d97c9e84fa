//! Crowds drawn from the Dawid-Skene model itself, with the truth kept.

use crate::crowd::Crowd;
use fastrand::Rng;
use truelabel::annotations::Sizes;

pub struct World {
    pub priors: Vec<f64>,
    /// `[worker][observed][true]`
    pub errors: Vec<f64>,
}

pub struct Sample {
    pub crowd: Crowd,
    pub truth: Vec<usize>,
    /// The posterior that knows the true parameters.
    pub oracle: Vec<f64>,
}

fn draw(random: &mut Rng, chances: impl ExactSizeIterator<Item = f64>) -> usize {
    let (mut left, last) = (random.f64(), chances.len() - 1);
    let mut sums = chances.map(|chance| {
        left -= chance;
        left
    });
    sums.position(|left| left < 0.0).unwrap_or(last)
}

impl World {
    /// Each worker has an accuracy from 55% to 90% in each class, and its own way to spread its errors.
    pub fn new(random: &mut Rng, workers: usize, k: usize, skewed: bool) -> Self {
        let prior = |class| {
            if !skewed {
                1.0 / k as f64
            } else if class == 0 {
                0.92
            } else {
                0.08 / (k - 1) as f64
            }
        };
        let mut errors = vec![0.0; workers * k * k];
        for matrix in errors.chunks_mut(k * k) {
            for class in 0..k {
                let accuracy = 0.55 + 0.35 * random.f64();
                let wrong: Vec<_> =
                    (0..k).map(|label| if label == class { 0.0 } else { -random.f64().ln() }).collect();
                let scale = (1.0 - accuracy) / wrong.iter().sum::<f64>();
                (0..k).for_each(|label| {
                    matrix[label * k + class] = if label == class { accuracy } else { wrong[label] * scale }
                });
            }
        }
        Self { priors: (0..k).map(prior).collect(), errors }
    }

    pub fn sample(&self, random: &mut Rng, tasks: usize, votes: usize) -> Sample {
        let k = self.priors.len();
        let mut workers: Vec<_> = (0..self.errors.len() / (k * k)).collect();
        let (mut rows, mut truth, mut oracle) = (Vec::new(), Vec::new(), Vec::new());
        for task in 0..tasks {
            let (class, mut q) = (draw(random, self.priors.iter().copied()), self.priors.clone());
            random.shuffle(&mut workers);
            for &worker in &workers[..votes] {
                let matrix = &self.errors[worker * k * k..][..k * k];
                let label = draw(random, matrix[class..].iter().step_by(k).copied());
                q.iter_mut().zip(&matrix[label * k..]).for_each(|(q, chance)| *q *= chance);
                rows.push([task, worker, label].map(|index| index as i32));
            }
            oracle.extend(q.iter().map(|chance| chance / q.iter().sum::<f64>()));
            truth.push(class);
        }
        Sample {
            crowd: Crowd { rows, sizes: Sizes { tasks, workers: workers.len(), classes: k } },
            truth,
            oracle,
        }
    }
}

/// Accuracy and log-loss.
pub fn score(probas: &[f64], truth: &[usize]) -> (f64, f64) {
    let rows = probas.chunks(probas.len() / truth.len()).zip(truth);
    let right =
        rows.clone().filter(|&(q, &class)| truelabel::dawid_skene::Verdict::of(q).class == class).count();
    let loss: f64 = rows.map(|(q, &class)| -q[class].max(1e-10).ln()).sum();
    (right as f64 / truth.len() as f64, loss / truth.len() as f64)
}
