//! The EM loop of the classic, one-coin and majority estimators.

use super::engine::{Engine, Parameters};
use super::fit::{Estimate, Trace};
use super::kernel::Totals;
use super::likelihood::{self, floored_shares};
use super::problem::Problem;
use super::table::Table;
use super::typical::{Crowd, Typical};
use super::{Estimator, Stop};
use crate::sums::add;
use crate::{Context, Result, memory};

/// Fits, and writes the last E-step's posterior to `probas`. `n_votes` is the votes' total weight.
pub fn fit(context: &mut Context, problem: &Problem, n_votes: f64, probas: &mut [f64]) -> Result<Estimate> {
    let (options, history) = (&problem.options, problem.history(context)?);
    let mut engine =
        Engine::new(context, problem.k, &problem.pairs, problem.votes(), &problem.known, history.as_ref())?;
    let n_iter = if options.estimator == Estimator::Majority { 0 } else { options.n_iter };
    let mut parameters = Parameters { priors: Vec::new(), errors: Table::new(engine.pairs.len(), engine.k)? };
    let mut totals =
        engine.count_shares(context, &mut parameters.errors, 0.0, (n_iter == 0).then_some(probas))?;
    maximise(context, &engine, problem, &totals, &mut parameters)?;
    if n_iter == 0 {
        totals.log_likelihood = engine.evaluate(context, &parameters, None)?.log_likelihood;
    } else if let Some(initial) = options.initial_errors {
        parameters.errors = initial.as_errors(context, engine.pairs)?;
    }

    // crowd-kit's rule decides after the M-step, so it needs the parameters from before that too.
    let mut before = match options.stop {
        Stop::CrowdKit if n_iter > 0 => {
            Some(Parameters { priors: Vec::new(), errors: Table::new(engine.pairs.len(), engine.k)? })
        }
        _ => None,
    };
    let mut trace = Trace { converged: options.estimator == Estimator::Majority, ..Trace::default() };
    for iteration in 1..=n_iter {
        let is_last = iteration == n_iter;
        totals = engine.expect_apart(context, &parameters, is_last.then_some(probas))?;
        let value = if let Some(before) = &mut before {
            engine.merge(context)?;
            std::mem::swap(before, &mut parameters);
            maximise(context, &engine, problem, &totals, &mut parameters)?;
            likelihood::crowd_kit_objective(context, &engine, &totals, before, &parameters)?
        } else {
            let score = |history: &Table| {
                likelihood::log_score(context, history.values(), parameters.errors.values())
            };
            totals.log_likelihood + engine.history.map_or(0.0, score)
        };
        trace.converged = trace.values.last().is_some_and(|last| value / n_votes - last < options.tol);
        memory::push(&mut trace.values, value / n_votes)?;
        if trace.converged && !is_last {
            engine.evaluate(context, before.as_ref().unwrap_or(&parameters), Some(probas))?;
        }
        if before.is_none() {
            maximise(context, &engine, problem, &totals, &mut parameters)?;
        }
        context.report(c"fitting", iteration as u64, n_iter as u64)?;
        if trace.converged {
            break;
        }
    }
    engine.merge(context)?;
    let pooled = Typical::pooled(context, engine.pairs, engine.k, &engine.counts)?;
    let typical = Crowd::new(pooled, &class_totals(problem, &totals)?)?.typical()?;
    Ok(Estimate { parameters, typical, counts: engine.counts, totals, trace, robust: None })
}

/// The tasks of each class, with those of earlier batches.
fn class_totals(problem: &Problem, totals: &Totals) -> Result<Vec<f64>> {
    let mut all = memory::copied(&totals.classes)?;
    add(&mut all, problem.past_totals().unwrap_or_default());
    Ok(all)
}

fn maximise(
    context: &mut Context,
    engine: &Engine,
    problem: &Problem,
    totals: &Totals,
    parameters: &mut Parameters,
) -> Result<()> {
    parameters.priors = floored_shares(problem.options.prior.unwrap_or(&class_totals(problem, totals)?))?;
    match problem.options.estimator {
        Estimator::OneCoin => likelihood::one_coin(context, engine, &mut parameters.errors),
        _ => likelihood::classic(context, engine, &mut parameters.errors),
    }
}
