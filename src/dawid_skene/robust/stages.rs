//! The stages of a robust fit, once it is settled which votes count.
//!
//! Four tables of a row for each pair serve all stages in turn, since with many classes they are the memory.

use super::dependence::{self, Moments};
use super::feeding::{Feed, Setting, Summary};
use super::iterations::{self, MainRun};
use super::safeguards::{self, Evidence};
use super::shrinkage::Step;
use super::{Robust, sharpness};
use crate::dawid_skene::engine::{Engine, Parameters};
use crate::dawid_skene::fit::Estimate;
use crate::dawid_skene::problem::Problem;
use crate::dawid_skene::scoring::{self, Tempering};
use crate::dawid_skene::table::Table;
use crate::math::{exp, ln};
use crate::sums::add;
use crate::{Context, Result, memory};

/// A fit whose engine holds the counts of the vote shares.
pub struct Started<'a> {
    pub engine: Engine<'a>,
    /// The tasks of each class, by the vote shares.
    pub share_totals: Vec<f64>,
    pub scratch: Table,
}

impl Started<'_> {
    /// Finishes the fit, and writes the tasks' probabilities.
    pub fn finish(
        self,
        context: &mut Context,
        problem: &Problem,
        leaders: Vec<u32>,
        probas: &mut [f64],
    ) -> Result<Estimate> {
        let Self { mut engine, share_totals, scratch } = self;
        let mut scoring = Parameters { priors: Vec::new(), errors: scratch };
        let shares = std::mem::replace(&mut engine.counts, Table::new(problem.pairs.len(), problem.k)?);
        let setting = Setting::new(context, problem, &engine, (shares, share_totals))?;
        let earlier = problem.earlier.and_then(|earlier| earlier.model.robust.as_ref());

        let shares = (Feed::Anchored(&setting.shares, 0.0), setting.share_totals.as_slice());
        let summary = setting.feed(context, &engine, shares, &setting.past_shares, &mut scoring.errors)?;
        let misfit = summary.one_coin_misfit(context, &engine, &mut scoring.errors)?;
        let mut run = iterations::main_run(context, &mut engine, &setting, &problem.options, &mut scoring)?;
        let mut moments = measure(context, &mut engine, &setting, &mut run, &mut scoring, probas)?;
        add(&mut moments, earlier.map_or(&[], |earlier| &earlier.moments));
        let evidence = Evidence { excess_correlation: dependence::excess(moments), misfit };
        let scoring_typical =
            safeguards::apply(context, &mut engine, &setting, &run, evidence, &mut scoring)?;

        let mut errors = engine.take_counts()?;
        let summary = setting.feed(context, &engine, run.feed(), &setting.past, &mut errors)?;
        let boosts = summary.report(context, &engine, run.pull, &mut errors)?;
        copy_from_leaders(problem, &leaders, &mut errors);
        let mut rewritten = [f64::from(!std::ptr::eq(engine.votes, problem.votes()))];
        context.sum_across([&mut rewritten])?;
        if rewritten[0] > 0.0 {
            // Reports on workers count every answer, and not only the votes that were left.
            recount(context, problem, probas, &mut run.counts)?;
        }
        run.counts.add(context, setting.past.history.as_ref())?;

        let tempering = Tempering {
            sharpness: earlier.map_or(1.0, |earlier| earlier.tempering.sharpness),
            ..evidence.tempering()
        };
        let tempering = score(context, &engine, &mut scoring, tempering, probas)?;
        let Summary { priors, typical, .. } = summary;
        let Setting { mut shares, mut share_totals, past_shares, lightness, .. } = setting;
        shares.add(context, past_shares.history.as_ref().filter(|_| earlier.is_some()))?;
        add(&mut share_totals, &past_shares.totals);
        let tallies = lightness.tallies;
        Ok(Estimate {
            parameters: Parameters { priors, errors },
            typical,
            counts: run.counts,
            totals: run.totals,
            trace: run.trace,
            robust: Some(Robust {
                leaders,
                boosts,
                scoring,
                scoring_typical,
                tempering,
                moments,
                tallies,
                shares,
                share_totals,
            }),
        })
    }
}

/// Writes the main run's posterior, and returns its residuals' moments.
fn measure(
    context: &mut Context,
    engine: &mut Engine,
    setting: &Setting,
    run: &mut MainRun,
    scratch: &mut Parameters,
    probas: &mut [f64],
) -> Result<Moments> {
    let summary = setting.feed(context, engine, run.feed(), &setting.past, &mut scratch.errors)?;
    let mut residuals = engine.take_counts()?;
    engine.copy(context, &scratch.errors, &mut residuals)?;
    let columns = summary.residuals(context, engine, run.pull, &mut residuals)?;
    // A class that is only a stray label adds no parameter to a column.
    let tasks = run.totals.classes.iter().zip(&setting.past.totals).map(|(now, before)| now + before);
    let parameters = columns * (tasks.map(|tasks| tasks.min(1.0)).sum::<f64>() - 1.0).max(1.0);
    setting.step(context, engine, &summary, Step::Full(run.pull), &mut scratch.errors)?;
    scratch.priors = summary.priors;
    run.totals.log_likelihood = engine.evaluate(context, scratch, Some(probas))?.log_likelihood;
    let moments = dependence::measure(context, engine, &residuals, probas)?;
    engine.counts = residuals;
    Ok(dependence::with_hidden(moments, parameters / summary.crowd.answers()))
}

/// Writes the final probabilities, and returns the tempering with the sharpness that gold gives it.
fn score(
    context: &mut Context,
    engine: &Engine,
    parameters: &mut Parameters,
    tempering: Tempering,
    probas: &mut [f64],
) -> Result<Tempering> {
    // The logarithms are taken in place and undone, which saves a table.
    let logs = &mut parameters.errors;
    scoring::transform(context, logs.values_mut(), ln)?;
    let own_priors = engine.known.classifier.as_ref().map(|classifier| &classifier.priors);
    let log_priors = memory::collect(
        parameters.priors.iter().map(|&prior| if own_priors.is_some() { 0.0 } else { ln(prior) }),
    )?;
    scoring::write_scores(
        context,
        engine.votes,
        logs,
        &log_priors,
        Tempering { sharpness: 1.0, ..tempering },
        probas,
    )?;
    scoring::transform(context, logs.values_mut(), exp)?;
    if let Some(priors) = own_priors {
        // They are calibrated already, so only the votes are tempered.
        for (task, scores) in probas.chunks_exact_mut(engine.k).enumerate() {
            scores.iter_mut().zip(priors.row(task)).for_each(|(score, &prior)| *score += ln(prior));
        }
    }
    let sharpness = sharpness::from_gold(context, engine, probas, tempering.sharpness)?;
    scoring::softmax_rows(context, probas, engine.k, sharpness)?;
    for (row, &gold) in
        probas.chunks_exact_mut(engine.k).zip(engine.known.gold.iter().flatten()).filter(|row| *row.1 >= 0)
    {
        row.fill(0.0);
        row[gold as usize] = 1.0;
    }
    Ok(Tempering { sharpness, ..tempering })
}

/// Gives each near-copy the matrix of its group.
fn copy_from_leaders(problem: &Problem, leaders: &[u32], errors: &mut Table) {
    let stride = errors.stride();
    for (pair, (worker, label)) in
        problem.pairs.iter().enumerate().filter(|(_, (worker, _))| leaders[*worker as usize] != *worker)
    {
        let source = problem.pairs.find(leaders[worker as usize] as usize, label).unwrap_or(pair);
        errors.values_mut().copy_within(source * stride..(source + 1) * stride, pair * stride);
    }
}

/// Counts all of the problem's votes with the tasks' probabilities.
fn recount(context: &mut Context, problem: &Problem, probas: &[f64], counts: &mut Table) -> Result<()> {
    let (votes, k, stride) = (problem.votes(), problem.k, counts.stride());
    let (counts, mut weighted) = (counts.values_mut(), memory::zeroed::<f64>(stride)?);
    context.for_runs(counts, 1, |_, counts| counts.fill(0.0))?;
    for block in votes.blocks() {
        context.poll()?;
        for (task, votes) in votes.tasks_of(std::slice::from_ref(block)) {
            let weight = problem.known.weight_of(task);
            weighted
                .iter_mut()
                .zip(&probas[task * k..][..k])
                .for_each(|(weighted, q)| *weighted = q * weight);
            for (strip, q) in weighted.as_chunks::<2>().0.iter().enumerate() {
                votes.iter().for_each(|&vote| add(&mut counts[vote as usize * stride + 2 * strip..][..2], q));
            }
        }
    }
    context.sum_across([counts])
}
