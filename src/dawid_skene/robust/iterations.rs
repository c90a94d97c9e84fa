//! The robust estimator's runs of EM.

use super::feeding::{Feed, Past, Setting, Summary, extrapolate};
use super::shrinkage::Step;
use crate::dawid_skene::FitOptions;
use crate::dawid_skene::engine::{Engine, Parameters};
use crate::dawid_skene::fit::Trace;
use crate::dawid_skene::kernel::Totals;
use crate::dawid_skene::table::Table;
use crate::{Context, Result, memory};

/// Times the number of classes: the least and the most pseudo-answers that pull a column to its expectation.
pub const LEAST_PULL: f64 = 1.0;
const MOST_PULL: f64 = 10.0;
/// The pull is this over the measured dispersion. It is under 1 because soft counts look too regular.
const PULL_SCALE: f64 = 0.5;
/// Pseudo-columns that hold the pull at its least.
const PULL_COLUMNS: f64 = 3.0;
/// The first passes use the one-skill model too, which finds a skewed prior quickly.
const WARM_PASSES: usize = 4;
/// The limit of the extrapolation from one iteration to the next.
const MOMENTUM: f64 = 0.9;
/// The tasks that a class may gain or lose in a calm iteration.
const DRIFT: f64 = 10.0;
/// Passes of a refit. More would let it wander as far as the main run.
const REFIT_PASSES: usize = 3;

/// Where the main run ended.
pub struct MainRun {
    pub counts: Table,
    pub totals: Totals,
    pub pull: f64,
    pub trace: Trace,
}

impl MainRun {
    /// Its counts as they are, and their tasks of each class.
    pub fn feed(&self) -> (Feed<'_>, &[f64]) {
        (Feed::Anchored(&self.counts, 0.0), &self.totals.classes)
    }
}

/// Iterates until two iterations in a row are calm. `parameters` is scratch.
pub fn main_run(
    context: &mut Context,
    engine: &mut Engine,
    setting: &Setting,
    options: &FitOptions,
    parameters: &mut Parameters,
) -> Result<MainRun> {
    let (k, n_votes) = (engine.k as f64, setting.sizes.iter().sum::<f64>());
    let totals = Totals { classes: memory::copied(&setting.share_totals)?, log_likelihood: 0.0 };
    let mut counts = Table::new(engine.pairs.len(), engine.k)?;
    engine.copy(context, &setting.shares, &mut counts)?;
    let mut run = MainRun { counts, totals, pull: LEAST_PULL * k, trace: Trace::default() };
    let (mut fed_totals, mut calm) = (memory::copied(&run.totals.classes)?, 0);
    let momentum = |iteration: usize| MOMENTUM * iteration as f64 / (iteration + 2) as f64;
    for iteration in 0..options.n_iter {
        // The engine still holds the counts from before the run's.
        let feed = match iteration {
            0 | 1 => run.feed().0,
            _ => Feed::Extrapolated {
                latest: &run.counts,
                previous: &engine.counts,
                momentum: momentum(iteration - 1),
            },
        };
        let summary =
            setting.feed(context, engine, (feed, &fed_totals), &setting.past, &mut parameters.errors)?;
        let spread = (iteration < WARM_PASSES).then(|| summary.crowd.spread_of_errors()).transpose()?;
        let step = spread.as_ref().map_or(Step::Full(run.pull), |spread| Step::Both(run.pull, spread));
        let [dispersion, columns] = setting.step(context, engine, &summary, step, &mut parameters.errors)?;
        let dispersion =
            (dispersion + PULL_COLUMNS * PULL_SCALE / (LEAST_PULL * k)) / (columns + PULL_COLUMNS);
        run.pull = (PULL_SCALE / dispersion.max(1e-9)).clamp(LEAST_PULL * k, MOST_PULL * k);
        parameters.priors = summary.priors;
        if let Some(initial) = options.initial_errors.filter(|_| iteration == 0) {
            parameters.errors = initial.as_errors(context, engine.pairs)?;
        }

        let totals = engine.expect(context, parameters)?;
        std::mem::swap(&mut run.counts, &mut engine.counts);
        let moves = totals.classes.iter().zip(&run.totals.classes);
        let drift = DRIFT * (options.tol * totals.classes.iter().sum::<f64>()).max(1.0);
        let (value, before) = (totals.log_likelihood / n_votes, run.trace.values.last());
        let is_calm = before.is_some_and(|before| (value - before).abs() < options.tol)
            && moves.clone().all(|(now, before)| (now - before).abs() < drift);
        calm = if is_calm && iteration > WARM_PASSES { calm + 1 } else { 0 };
        fed_totals =
            memory::collect(moves.map(|(&now, &before)| extrapolate(now, before, momentum(iteration))))?;
        memory::push(&mut run.trace.values, value)?;
        (run.totals, run.trace.converged) = (totals, calm == 2);
        context.report(c"fitting", iteration as u64 + 1, options.n_iter as u64)?;
        if run.trace.converged {
            break;
        }
    }
    Ok(run)
}

/// One M-step from `start`, and with an `anchor` a few more passes in which it holds the counts near the vote
/// shares. It fits the full model with this `pull`, or the one-skill model without, into `parameters`.
pub fn refit<'a>(
    context: &mut Context,
    engine: &mut Engine,
    setting: &Setting,
    (start, past): ((&Table, &[f64]), &'a Past),
    anchor: Option<f64>,
    pull: Option<f64>,
    parameters: &mut Parameters,
) -> Result<Summary<'a>> {
    let (passes, anchor) = anchor.map_or((0, 0.0), |anchor| (REFIT_PASSES, anchor));
    let maximise = |context: &mut Context,
                    engine: &Engine,
                    counts,
                    totals: &[f64],
                    parameters: &mut Parameters| {
        let totals =
            totals.iter().zip(&setting.share_totals).map(|(total, shares)| total + anchor * (shares - total));
        let counts: Option<&Table> = counts;
        let feed = Feed::Anchored(counts.unwrap_or(&engine.counts), anchor);
        let summary =
            setting.feed(context, engine, (feed, &memory::collect(totals)?), past, &mut parameters.errors)?;
        let step = match pull {
            Some(pull) => Step::Full(pull),
            None => Step::OneSkill(&summary.crowd.spread_of_errors()?),
        };
        setting.step(context, engine, &summary, step, &mut parameters.errors)?;
        parameters.priors = memory::copied(&summary.priors)?;
        Result::Ok(summary)
    };
    let mut summary = maximise(context, engine, Some(start.0), start.1, parameters)?;
    for _ in 0..passes {
        let totals = engine.expect(context, parameters)?;
        summary = maximise(context, engine, None, &totals.classes, parameters)?;
    }
    Ok(summary)
}
