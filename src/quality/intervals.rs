//! Confidence intervals for the workers' accuracies and the class prior.
//!
//! The classes are hidden, so an accuracy is less sure than a share of as many answers: each answer is judged
//! by other workers, whose own accuracies are estimates. Fitting again with random weights on the tasks
//! measures all of that, for whichever estimator and knowledge the fit has.

use super::workers::right_and_answers;
use crate::annotations::Annotations;
use crate::dawid_skene::{FitOptions, Model, fit};
use crate::error::ensure;
use crate::{Context, Error, Progress, Pulse, Result, memory};
use std::ops::ControlFlow;

/// Models with more numbers are fitted one at a time, each on all threads, so that memory stays one model's.
const MOST_NUMBERS_SIDE_BY_SIDE: usize = 1 << 22;
/// The largest weight that a fit takes.
const LARGEST_WEIGHT: f64 = 1e15;
const MOST_RESAMPLES: usize = 1_000_000;

/// How intervals are made.
#[derive(Clone, Copy, Debug)]
pub struct IntervalOptions {
    /// The share of intervals that should hold the truth.
    pub level: f64,
    /// How many times the model is fitted again.
    pub resamples: usize,
}

impl Default for IntervalOptions {
    fn default() -> Self {
        Self { level: 0.95, resamples: 100 }
    }
}

/// A range within 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// Its lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

/// Intervals around the figures of the fit with the same options.
#[derive(Debug)]
pub struct Intervals {
    /// For each worker's [`accuracy`](super::WorkerQuality::accuracy); 0 to 1 for a worker without answers.
    pub accuracy: Vec<Interval>,
    /// For each class's prior. A fixed prior has no width.
    pub priors: Vec<Interval>,
}

/// Fits `resamples + 1` times. The random weights are the same in every call.
pub fn intervals(
    context: &mut Context,
    annotations: &Annotations,
    fit_options: &FitOptions,
    options: &IntervalOptions,
) -> Result<Intervals> {
    let IntervalOptions { level, resamples } = *options;
    ensure!(
        level > 0.0 && level < 1.0,
        "the level is {level}, but it must lie between 0 and 1, as 0.95 does"
    );
    ensure!(
        (10..=MOST_RESAMPLES).contains(&resamples),
        "there are {resamples} resamples, but there must be from 10 to {MOST_RESAMPLES}"
    );
    let model = fit(context, annotations, fit_options)?;
    let mut shares = observed_shares(context, annotations, fit_options, &model)?;
    let numbers = (model.n_tasks() + model.pairs().len()).saturating_mul(model.n_classes());
    drop(model);

    let resampler = Resampler { annotations, options: fit_options, shares: &shares };
    let moments = resampler.moments(context, resamples, numbers <= MOST_NUMBERS_SIDE_BY_SIDE)?;
    for (share, [sum, squares]) in shares.iter_mut().zip(moments) {
        let _ = sum;
        let binomial = share.value * (1.0 - share.value) / share.count;
        share.hidden_variance = share.hidden_variance.max(squares / resamples as f64 - binomial);
    }

    let z = normal_quantile(level);
    let (workers, classes) = shares.split_at(annotations.n_workers());
    let prior = |share: &Share| match fit_options.prior {
        Some(_) => Interval { low: share.value, high: share.value },
        None => share.interval(z),
    };
    Ok(Intervals {
        accuracy: memory::collect(workers.iter().map(|share| share.interval(z)))?,
        priors: memory::collect(classes.iter().map(prior))?,
    })
}

/// An estimated share of some answers or tasks.
#[derive(Clone, Copy)]
struct Share {
    value: f64,
    count: f64,
    /// What the estimate's variance has beyond the binomial one, because the classes are hidden.
    hidden_variance: f64,
}

impl Share {
    /// Wilson's interval with more variance: the x with (x - value)² ≤ z² (x (1 - x) / count + hidden).
    fn interval(&self, z: f64) -> Interval {
        let Self { value, count, hidden_variance } = *self;
        if count < 1e-9 {
            return Interval { low: 0.0, high: 1.0 };
        }
        let pull = z * z / count;
        let middle = (value + pull / 2.0) / (1.0 + pull);
        let spread = pull * (value * (1.0 - value) + pull / 4.0) + (1.0 + pull) * z * z * hidden_variance;
        let reach = spread.sqrt() / (1.0 + pull);
        Interval { low: (middle - reach).max(0.0).min(value), high: (middle + reach).min(1.0).max(value) }
    }
}

/// Each worker's accuracy and then each class's prior, with the variance that the posterior alone leaves.
/// Resampling can find less than that, where an estimator shrinks a worker with few answers.
fn observed_shares(
    context: &mut Context,
    annotations: &Annotations,
    options: &FitOptions,
    model: &Model,
) -> Result<Vec<Share>> {
    let (votes, pairs, n_workers) = (annotations.votes(), annotations.pairs(), model.n_workers());
    let (mut doubts, mut n_tasks) = (memory::zeroed::<f64>(n_workers + model.n_classes())?, 0.0);
    for block in votes.blocks().chunks(1) {
        context.poll()?;
        for (task, votes) in votes.tasks_of(block).filter(|(_, votes)| !votes.is_empty()) {
            let (posterior, weight) = (model.posterior(task), options.weights.map_or(1.0, |all| all[task]));
            let doubt = |class: usize| weight * posterior[class] * (1.0 - posterior[class]);
            for pair in votes.iter().map(|&pair| pair as usize) {
                doubts[pairs.workers()[pair] as usize] += doubt(pairs.labels()[pair] as usize);
            }
            doubts[n_workers..].iter_mut().enumerate().for_each(|(class, sum)| *sum += doubt(class));
            n_tasks += weight;
        }
    }
    let workers = (0..n_workers).map(|worker| right_and_answers(model, worker));
    let accuracies = workers.map(|(right, answers)| (right / answers, answers));
    let all = accuracies.chain(model.priors().iter().map(|&prior| (prior, n_tasks)));
    memory::collect(all.zip(doubts).map(|((value, count), doubt)| Share {
        value: value.clamp(0.0, 1.0),
        count,
        hidden_variance: (doubt / (count * count)).max(0.0),
    }))
}

struct Resampler<'a> {
    annotations: &'a Annotations,
    options: &'a FitOptions<'a>,
    shares: &'a [Share],
}

impl Resampler<'_> {
    /// For each share, the sum of its shifts over the resamples, and of their squares.
    fn moments(&self, context: &mut Context, resamples: usize, side_by_side: bool) -> Result<Vec<[f64; 2]>> {
        let work = self.annotations.votes().len().saturating_mul(50 * resamples);
        let threads = if side_by_side { context.threads_for(work) } else { 1 };
        let inner_threads = if side_by_side { 1 } else { context.max_threads };
        let instruction_set = context.instruction_set;
        let mut moments = memory::zeroed::<[f64; 2]>(self.shares.len())?;
        for first in (0..resamples).step_by(4 * threads) {
            context.report(c"resampling", first as u64, resamples as u64)?;
            let batch = first..resamples.min(first + 4 * threads);
            let all_shifts = context.map(threads, batch, |resample, pulse: &mut Pulse| {
                let mut forward = |_: Progress| match pulse.check() {
                    Err(Error::Cancelled) => ControlFlow::Break(()),
                    _ => ControlFlow::Continue(()),
                };
                // A context of its own keeps a resample's progress and warnings from the caller.
                let mut inner = Context::default();
                (inner.max_threads, inner.instruction_set) = (inner_threads, instruction_set);
                inner.on_progress = Some(&mut forward);
                self.shifts(&mut inner, resample)
            })?;
            for shifts in all_shifts {
                for ([sum, squares], shift) in moments.iter_mut().zip(shifts) {
                    *sum += shift;
                    *squares += shift * shift;
                }
            }
        }
        Ok(moments)
    }

    /// How far each share moves in one resample.
    fn shifts(&self, context: &mut Context, resample: usize) -> Result<Vec<f64>> {
        let weights = memory::collect((0..self.annotations.n_tasks()).map(|task| {
            let weight = self.options.weights.map_or(1.0, |weights| weights[task]);
            // A weight stands for so many tasks, whose own changes partly cancel.
            (weight + weight.min(weight.sqrt()) * jolt(resample, task)).min(LARGEST_WEIGHT)
        }))?;
        let model = fit(context, self.annotations, &FitOptions { weights: Some(&weights), ..*self.options })?;
        let (workers, classes) = self.shares.split_at(model.n_workers());
        let accuracies = workers.iter().enumerate().map(|(worker, share)| {
            let (right, answers) = right_and_answers(&model, worker);
            (right - share.value * answers) / share.count
        });
        let priors = model.priors().iter().zip(classes).map(|(prior, share)| prior - share.value);
        memory::collect(accuracies.chain(priors))
    }
}

/// Mammen's two-point variable. It has mean 0, and the variance and skew of a task's count in a bootstrap
/// sample, but it never removes a task, so every resample can be fitted.
fn jolt(resample: usize, task: usize) -> f64 {
    const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;
    const CHANCE_OF_RISE: f64 = (GOLDEN_RATIO - 1.0) / (2.0 * GOLDEN_RATIO - 1.0);
    // SplitMix64, which can start anywhere in its sequence.
    let mut bits =
        ((resample as u64) << 32 | task as u64).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    if bits < (CHANCE_OF_RISE * u64::MAX as f64) as u64 { GOLDEN_RATIO } else { 1.0 - GOLDEN_RATIO }
}

/// The z for which a standard normal variable lies within ±z with probability `level`, by bisection.
fn normal_quantile(level: f64) -> f64 {
    let within = |z: f64| {
        let terms =
            (1..200).scan(z, |term, i| Some(std::mem::replace(term, *term * z * z / f64::from(2 * i + 1))));
        terms.sum::<f64>() * (-z * z / 2.0).exp() * (2.0 / std::f64::consts::PI).sqrt()
    };
    let halve = |(low, high): (f64, f64), _| {
        let middle = (low + high) / 2.0;
        if within(middle) < level { (middle, high) } else { (low, middle) }
    };
    (0..60).fold((0.0, 9.0), halve).1
}
