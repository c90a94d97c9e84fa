//! From annotations and options to a model.

use super::engine::Parameters;
use super::kernel::Totals;
use super::posteriors::Posteriors;
use super::problem::Problem;
use super::robust::{self, Robust};
use super::table::Table;
use super::typical::Typical;
use super::update::Earlier;
use super::{Estimator, FitOptions, Model, classifier, doubts, em};
use crate::annotations::Annotations;
use crate::error::ensure;
use crate::sums::add;
use crate::{Context, Result, Warnings};

/// What an estimator finds, besides the tasks' probabilities.
pub struct Estimate {
    pub parameters: Parameters,
    pub typical: Typical,
    /// Of the last E-step, with the history.
    pub counts: Table,
    pub totals: Totals,
    pub trace: Trace,
    pub robust: Option<Robust>,
}

/// The course of a fit.
#[derive(Debug, Default)]
pub struct Trace {
    pub values: Vec<f64>,
    pub converged: bool,
}

/// Fits a model. Its warnings are also raised in the context. With peers, each rank gives its own tasks, and
/// gets the whole model with those tasks' probabilities.
pub fn fit(context: &mut Context, annotations: &Annotations, options: &FitOptions) -> Result<Model> {
    let model = fit_after(context, annotations, options, None);
    context.conclude(model)
}

pub(super) fn fit_after(
    context: &mut Context,
    annotations: &Annotations,
    options: &FitOptions,
    earlier: Option<&Earlier>,
) -> Result<Model> {
    let before = std::mem::take(&mut context.warnings);
    let model =
        Problem::new(context, annotations, options, earlier).and_then(|problem| solve(context, problem));
    let own = std::mem::replace(&mut context.warnings, before);
    context.warnings.extend(&own);
    model.map(|model| Model { warnings: own, ..model })
}

fn solve(context: &mut Context, mut problem: Problem) -> Result<Model> {
    let options = problem.options;
    context.report(c"fitting", 0, options.n_iter as u64)?;
    let mut n_votes = [match &problem.known.weights {
        Some(weights) => {
            problem.votes().tasks().map(|(task, votes)| weights[task] * votes.len() as f64).sum()
        }
        None => problem.votes().len() as f64,
    }];
    context.sum_across([&mut n_votes])?;
    ensure!(n_votes[0] > 0.0, "there are no votes, or every task that has any has the weight 0");

    if let Some(classifier) = options.classifier {
        problem.known.classifier = classifier::calibrate(context, &problem, classifier)?;
    }

    let mut posteriors = Posteriors::zeros(problem.names.tasks.len(), problem.k)?;
    // With one class there is nothing to be robust against.
    let mut estimate = match options.estimator == Estimator::Robust && problem.k > 1 {
        true => robust::fit(context, &mut problem, &mut posteriors.probas)?,
        false => em::fit(context, &problem, n_votes[0], &mut posteriors.probas)?,
    };
    posteriors.fill_tasks_without_votes(
        problem.votes(),
        &problem.known,
        &estimate.parameters.priors,
        options.classifier.is_some(),
    )?;
    doubts::raise(context, &problem, &estimate)?;
    add(&mut estimate.totals.classes, problem.past_totals().unwrap_or_default());
    Ok(Model {
        estimator: options.estimator,
        names: problem.names,
        pairs: problem.pairs,
        parameters: estimate.parameters,
        prior_is_fixed: options.prior.is_some(),
        typical: estimate.typical,
        counts: estimate.counts,
        class_totals: estimate.totals.classes,
        robust: estimate.robust,
        classifier_trust: problem.known.classifier.map_or(0.0, |classifier| classifier.trust),
        posteriors,
        trace: estimate.trace,
        log_likelihood: estimate.totals.log_likelihood,
        warnings: Warnings::default(),
    })
}

/// For each worker, the lowest worker of its group of near-copies, which is itself if it has none. Of the
/// options, only the weights matter.
pub fn near_copies(
    context: &mut Context,
    annotations: &Annotations,
    options: &FitOptions,
) -> Result<Vec<u32>> {
    let problem = Problem::new(
        context,
        annotations,
        &FitOptions { weights: options.weights, ..FitOptions::default() },
        None,
    )?;
    robust::near_copies(context, &problem)
}
