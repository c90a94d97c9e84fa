//! From annotations and options to a model.

use super::engine::{Engine, Parameters};
use super::kernel::Totals;
use super::knowledge::TaskKnowledge;
use super::{FitOptions, Model, em};
use crate::annotations::{Annotations, Pairs, Votes};
use crate::error::ensure;
use crate::{Buffer, Context, Result, Warning, memory};
use std::sync::Arc;

/// What an estimator finds, besides the posterior and the counts.
pub struct Estimate {
    pub parameters: Parameters,
    /// Of the last E-step.
    pub totals: Totals,
    pub trace: Trace,
}

/// The course of a fit.
#[derive(Debug, Default)]
pub struct Trace {
    pub values: Vec<f64>,
    pub converged: bool,
}

impl Trace {
    /// Appends an iteration's value, and notes whether it gained less than `tol`.
    pub fn record(&mut self, value: f64, tol: f64) -> Result<()> {
        self.converged = self.values.last().is_some_and(|last| value - last < tol);
        memory::push(&mut self.values, value)
    }
}

/// Fits a model. Its warnings are also raised in the context.
pub fn fit(context: &mut Context, annotations: &Annotations, options: &FitOptions) -> Result<Model> {
    let earlier = std::mem::take(&mut context.warnings);
    let model = fit_with_own_warnings(context, annotations, options);
    let own = std::mem::replace(&mut context.warnings, earlier);
    context.warnings.extend(&own);
    model.map(|model| Model { warnings: own, ..model })
}

fn fit_with_own_warnings(
    context: &mut Context,
    annotations: &Annotations,
    options: &FitOptions,
) -> Result<Model> {
    let (names, k) = (annotations.names(), annotations.n_classes());
    let known = options.check(context, names)?;
    context.report(c"fitting", 0, options.n_iter as u64)?;

    let widened = options.history.map(|history| widen(annotations, &history.pairs)).transpose()?.flatten();
    let (pairs, votes) =
        widened.as_ref().map_or((annotations.pairs(), annotations.votes()), |(pairs, votes)| (pairs, votes));
    let history = options.history.map(|history| history.aligned(pairs)).transpose()?;
    let n_votes = match &known.weights {
        Some(weights) => votes.tasks().map(|(task, votes)| weights[task] * votes.len() as f64).sum(),
        None => votes.len() as f64,
    };
    ensure!(n_votes > 0.0, "every task that has votes has the weight 0");

    let mut probas = Buffer::zeroed(memory::elements([annotations.n_tasks(), k])?)?;
    let mut engine = Engine::new(context, k, pairs, votes, &known, history.as_ref())?;
    let Estimate { parameters, totals, trace } =
        em::fit(context, &mut engine, options, n_votes, &mut probas)?;
    let unlabelled = fill_tasks_without_votes(votes, &known, &parameters.priors, &mut probas)?;

    if !trace.converged && options.tol > f64::NEG_INFINITY {
        let n_iter = options.n_iter;
        context.warn(
            Warning::NotConverged,
            format!("the fit had not converged after {n_iter} iterations; raise n_iter"),
        );
    }
    warn_of_unseen_classes(context, annotations)?;
    Ok(Model {
        estimator: options.estimator,
        names: names.clone(),
        pairs: Arc::clone(pairs),
        parameters,
        counts: engine.counts,
        probas,
        unlabelled,
        trace,
        log_likelihood: totals.log_likelihood,
        warnings: Default::default(),
    })
}

/// The annotations' pairs and votes, with room for `extra` pairs; `None` if they have them all.
fn widen(annotations: &Annotations, extra: &Pairs) -> Result<Option<(Arc<Pairs>, Votes)>> {
    let own = annotations.pairs();
    let all = Pairs::from_unsorted(own.n_workers(), own.iter().chain(extra.iter()))?;
    if all.len() == own.len() {
        return Ok(None);
    }
    let numbers = memory::collect(
        own.iter().filter_map(|(worker, label)| Some(all.find(worker as usize, label)? as u32)),
    )?;
    let votes = annotations.votes().renumbered(&numbers, all.len())?;
    Ok(Some((Arc::new(all), votes)))
}

/// Gives them their gold class or the prior, and returns those that stay without a label, in order.
fn fill_tasks_without_votes(
    votes: &Votes,
    known: &TaskKnowledge,
    priors: &[f64],
    probas: &mut [f64],
) -> Result<Vec<u32>> {
    let mut unlabelled = Vec::new();
    let first_buckets = votes.blocks().iter().filter_map(|block| votes.buckets(block).next());
    for (task, _) in
        first_buckets.filter(|bucket| bucket.votes_per_task == 0).flat_map(|bucket| bucket.tasks())
    {
        let row = &mut probas[task * priors.len()..][..priors.len()];
        match known.gold_of(task) {
            Some(class) => row[class] = 1.0,
            None => {
                row.copy_from_slice(priors);
                memory::push(&mut unlabelled, task as u32)?;
            }
        }
    }
    Ok(unlabelled)
}

fn warn_of_unseen_classes(context: &mut Context, annotations: &Annotations) -> Result<()> {
    let mut seen = memory::zeroed::<bool>(annotations.n_classes())?;
    annotations.pairs().labels().iter().for_each(|&label| seen[label as usize] = true);
    if let Some(first) = seen.iter().position(|seen| !seen) {
        let name = annotations.names().classes.get(first).quoted(context.index_base);
        let message = match seen.iter().filter(|seen| !**seen).count() {
            1 => format!("no vote is for class {name}"),
            count => format!("no vote is for class {name}, nor for {} more", count - 1),
        };
        context.warn(Warning::UnseenClass, message);
    }
    Ok(())
}
