//! Confidence intervals for the workers' accuracies and the class prior.
//!
//! The classes are hidden, so an accuracy is less sure than a share of as many answers: each answer is judged
//! by other workers, whose own accuracies are estimates. Fitting again with random weights on the tasks
//! measures all of that, for whichever estimator and knowledge the fit has.

mod resampling;
mod share;
mod unbiased;

use crate::annotations::Annotations;
use crate::dawid_skene::{FitOptions, fit};
use crate::error::ensure;
use crate::{Context, Result, Warning, memory};
use resampling::resampled_shares;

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

impl IntervalOptions {
    /// Checks the options, and returns how many standard deviations an interval reaches.
    fn quantile(&self) -> Result<f64> {
        let Self { level, resamples } = *self;
        ensure!(
            level > 0.0 && level < 1.0,
            "the level is {level}, but it must lie between 0 and 1, as 0.95 does"
        );
        ensure!(
            (10..=MOST_RESAMPLES).contains(&resamples),
            "there are {resamples} resamples, but there must be from 10 to {MOST_RESAMPLES}"
        );
        Ok(share::normal_quantile(level))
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

impl Interval {
    fn reaching(self, value: f64) -> Self {
        Self { low: self.low.min(value), high: self.high.max(value) }
    }
}

/// Intervals that hold the figures of the fit with the same options.
#[derive(Debug)]
pub struct Intervals {
    /// For each worker's [`accuracy`](super::WorkerQuality::accuracy); 0 to 1 for a worker without answers.
    pub accuracy: Vec<Interval>,
    /// For each class's prior. A fixed prior has no width.
    pub priors: Vec<Interval>,
}

/// [`accuracy_intervals`] and [`prior_intervals`].
pub fn intervals(
    context: &mut Context,
    annotations: &Annotations,
    fit_options: &FitOptions,
    options: &IntervalOptions,
) -> Result<Intervals> {
    Ok(Intervals {
        accuracy: accuracy_intervals(context, annotations, fit_options, options)?,
        priors: prior_intervals(context, annotations, fit_options, options)?,
    })
}

/// An interval for each worker's accuracy. The random weights are the same in every call.
pub fn accuracy_intervals(
    context: &mut Context,
    annotations: &Annotations,
    fit_options: &FitOptions,
    options: &IntervalOptions,
) -> Result<Vec<Interval>> {
    let z = options.quantile()?;
    let model = fit(context, annotations, fit_options)?;
    let shares = resampled_shares(context, (annotations, fit_options), model, options.resamples, z)?;
    memory::collect(shares[..annotations.n_workers()].iter().map(|worker| worker.interval(z)))
}

/// An interval for each class's prior. The random weights are the same in every call.
pub fn prior_intervals(
    context: &mut Context,
    annotations: &Annotations,
    fit_options: &FitOptions,
    options: &IntervalOptions,
) -> Result<Vec<Interval>> {
    let (z, problem) = (options.quantile()?, (annotations, fit_options));
    let model = fit(context, annotations, fit_options)?;
    let priors = memory::copied(model.priors())?;
    if fit_options.prior.is_some() {
        return memory::collect(priors.iter().map(|&prior| Interval { low: prior, high: prior }));
    }
    // Only the caller's own fit can use a history or a classifier, or allow for copies.
    let knows_more = fit_options.history.is_some() || fit_options.classifier.is_some();
    let shares = if knows_more || model.warnings().has(Warning::NearCopies) {
        resampled_shares(context, problem, model, options.resamples, z)?
    } else {
        unbiased::resampled_shares(context, problem, model, options.resamples, z)?
    };
    let classes = &shares[shares.len() - priors.len()..];
    memory::collect(classes.iter().zip(priors).map(|(class, prior)| class.interval(z).reaching(prior)))
}
