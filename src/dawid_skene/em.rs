//! The EM loop of the classic, one-coin and majority estimators.

use super::engine::{Engine, Parameters};
use super::fit::{Estimate, Trace};
use super::kernel::Totals;
use super::likelihood::{self, EPSILON};
use super::table::Table;
use super::{Estimator, FitOptions, Stop};
use crate::{Context, Result, memory};

/// Fits, and writes the last E-step's posterior to `probas`. `n_votes` is the votes' total weight.
pub fn fit(
    context: &mut Context,
    engine: &mut Engine,
    options: &FitOptions,
    n_votes: f64,
    probas: &mut [f64],
) -> Result<Estimate> {
    let n_iter = if options.estimator == Estimator::Majority { 0 } else { options.n_iter };
    let mut parameters = Parameters { priors: Vec::new(), errors: Table::new(engine.pairs.len(), engine.k)? };
    let mut totals = engine.count_shares(context, &mut parameters.errors, (n_iter == 0).then_some(probas))?;
    maximise(context, engine, options, &totals, &mut parameters)?;
    if n_iter == 0 {
        totals.log_likelihood = engine.evaluate(context, &parameters, None)?.log_likelihood;
    } else if let Some(initial) = options.initial_errors {
        parameters.errors = initial.aligned(engine.pairs)?;
        parameters.errors.values_mut().iter_mut().for_each(|error| *error = error.clamp(EPSILON, 1.0));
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
        totals = engine.expect(context, &parameters, is_last.then_some(probas))?;
        let value = if let Some(before) = &mut before {
            std::mem::swap(before, &mut parameters);
            maximise(context, engine, options, &totals, &mut parameters)?;
            likelihood::crowd_kit_objective(context, engine, &totals, before, &parameters)?
        } else {
            let score = |history: &Table| {
                likelihood::log_score(context, history.values(), parameters.errors.values())
            };
            totals.log_likelihood + engine.history.map_or(0.0, score)
        };
        trace.record(value / n_votes, options.tol)?;
        if trace.converged && !is_last {
            engine.evaluate(context, before.as_ref().unwrap_or(&parameters), Some(probas))?;
        }
        if before.is_none() {
            maximise(context, engine, options, &totals, &mut parameters)?;
        }
        context.report(c"fitting", iteration as u64, n_iter as u64)?;
        if trace.converged {
            break;
        }
    }
    Ok(Estimate { parameters, totals, trace })
}

fn maximise(
    context: &mut Context,
    engine: &Engine,
    options: &FitOptions,
    totals: &Totals,
    parameters: &mut Parameters,
) -> Result<()> {
    let shares = options.prior.unwrap_or(&totals.classes);
    let sum: f64 = shares.iter().sum();
    parameters.priors = memory::collect(shares.iter().map(|share| (share / sum).max(EPSILON)))?;
    match options.estimator {
        Estimator::OneCoin => likelihood::one_coin(context, engine, &mut parameters.errors),
        _ => likelihood::classic(context, engine, &mut parameters.errors),
    }
}
