//! The robust estimator, which `docs/estimators.md` describes.
//!
//! One run of EM with shrinkage gives the reported matrices and prior. As far as its residuals show that the
//! votes are not independent, three safeguards fade in: an anchored refit, averaging with a one-skill model,
//! and tempering. They change the tasks' probabilities, and never the reported parameters.

mod copies;
mod dependence;
mod iterations;
pub mod repeats;
mod sharpness;
mod shrinkage;

pub use copies::Groups;
pub use shrinkage::bent;

use super::engine::{Engine, Parameters, add};
use super::fit::{Estimate, Problem};
use super::scoring::{self, Tempering};
use super::table::Table;
use super::typical::{CROWD_ACCURACY, Typical};
use crate::annotations::{Pairs, Votes};
use crate::math::{exp, ln};
use crate::{Context, Result, memory};
use dependence::{FULL_DOUBT, Moments};
use fearless_simd::dispatch;
use iterations::{LEAST_PULL, MainRun, refit};
use shrinkage::{Feed, Setting, Step, one_skill_entry};
use std::sync::Arc;

/// In full doubt, the weight of the vote shares in a refit's counts.
const ANCHOR: f64 = 0.1;
/// In full doubt, the weight of the one-skill model in the averaged logarithms.
const ONE_SKILL_SHARE: f64 = 0.5;
/// The dispersion about one coin at which that weight has fallen to 0, and how far below that it is full.
const MISFIT_LIMIT: f64 = 0.25;
const MISFIT_RAMP: f64 = 0.1;
/// A vote's redundancy is the first of these in full doubt, plus the second times the excess correlation.
const BASE_REDUNDANCY: f64 = 0.35;
const REDUNDANCY_SLOPE: f64 = 6.0;

/// What a robust model holds beyond the reported parameters.
#[derive(Debug)]
pub struct Robust {
    /// Each worker's lowest near-copy, or itself.
    pub leaders: Vec<u32>,
    /// How each worker's matrix bends the typical one, for the labels that it never gave.
    pub boosts: Vec<f64>,
    /// What tasks are scored with: the parameters with the safeguards applied.
    pub scoring: Parameters,
    pub scoring_typical: Typical,
    pub tempering: Tempering,
    /// Sums over all batches so far, from which the residuals' correlation follows.
    pub moments: Moments,
}

/// Counts the vote shares, in which a lone vote is only as sure as a typical worker.
fn count_shares(context: &mut Context, engine: &mut Engine, scratch: &mut Table) -> Result<Vec<f64>> {
    let smoothing = (1.0 - CROWD_ACCURACY) / (CROWD_ACCURACY * engine.k as f64 - 1.0);
    Ok(engine.count_shares(context, scratch, smoothing, None)?.classes)
}

/// Joins the near-copies among `pairs`' workers, and says whether there were any.
pub fn find_copies(context: &mut Context, problem: &Problem, groups: &mut Groups) -> Result<bool> {
    let collapsed = repeats::collapse(context, &problem.pairs, problem.votes())?;
    let mut engine = Engine::new(
        context,
        problem.k,
        &problem.pairs,
        collapsed.as_ref().unwrap_or(problem.votes()),
        &problem.known,
        None,
    )?;
    let totals = count_shares(context, &mut engine, &mut Table::new(problem.pairs.len(), problem.k)?)?;
    copies::find(context, &engine, &engine.counts, totals.iter().sum(), groups)
}

/// Fits, and writes the tasks' probabilities. `problem` gains the pairs that merging near-copies needs.
pub fn fit(context: &mut Context, problem: &mut Problem, probas: &mut [f64]) -> Result<Estimate> {
    let mut groups = problem.earlier_groups()?;
    if groups.0.iter().zip(0..).all(|(&leader, worker)| leader == worker) {
        // Mostly there are no copies, and then the search shares its first pass with the fit.
        let collapsed = repeats::collapse(context, &problem.pairs, problem.votes())?;
        if let Some(estimate) = fit_votes(context, problem, collapsed.as_ref(), &mut groups, true, probas)? {
            return Ok(estimate);
        }
    } else {
        find_copies(context, problem, &mut groups)?;
    }
    let leaders = groups.into_leaders();
    let of_leaders = problem.pairs.iter().map(|(worker, label)| (leaders[worker as usize], label));
    let all = Pairs::from_unsorted(leaders.len(), problem.pairs.iter().chain(of_leaders))?;
    problem.widen(context, Arc::new(all))?;
    let merged = repeats::merge(context, (&problem.pairs, problem.votes()), &leaders, &problem.pairs)?;
    let estimate = fit_votes(context, problem, Some(&merged), &mut Groups(leaders), false, probas)?;
    Ok(estimate.expect("there was no search"))
}

/// Fits the `counted` votes, or else the problem's own. Gives up if a `search` finds near-copies.
fn fit_votes(
    context: &mut Context,
    problem: &Problem,
    counted: Option<&Votes>,
    groups: &mut Groups,
    search: bool,
    probas: &mut [f64],
) -> Result<Option<Estimate>> {
    let (pairs, k) = (&*problem.pairs, problem.k);
    let mut engine =
        Engine::new(context, k, pairs, counted.unwrap_or(problem.votes()), &problem.known, None)?;
    let mut scoring = Parameters { priors: Vec::new(), errors: Table::new(pairs.len(), k)? };
    let share_totals = count_shares(context, &mut engine, &mut scoring.errors)?;
    if search && copies::find(context, &engine, &engine.counts, share_totals.iter().sum(), groups)? {
        return Ok(None);
    }
    let leaders = std::mem::take(&mut groups.0);
    let shares = std::mem::replace(&mut engine.counts, Table::new(pairs.len(), k)?);
    let (history, past) = (problem.history()?, problem.past_counts()?);
    let past = past.as_ref().zip(problem.past_totals());
    let setting =
        Setting::new(&engine, (shares, share_totals), history.as_ref(), past, problem.options.prior)?;
    let earlier = problem.earlier.and_then(|earlier| earlier.model.robust.as_ref());

    let summary = setting.feed(
        context,
        &engine,
        Feed::Anchored(&setting.shares, 0.0),
        &setting.share_totals,
        &mut scoring.errors,
    )?;
    let misfit = setting.one_coin_misfit(context, &engine, &summary, &mut scoring.errors)?;
    let mut run = iterations::main_run(context, &mut engine, &setting, &problem.options, &mut scoring)?;

    let reported = setting.feed(
        context,
        &engine,
        Feed::Anchored(&run.counts, 0.0),
        &run.totals.classes,
        &mut scoring.errors,
    )?;
    let mut residuals = std::mem::replace(&mut engine.counts, Table::new(0, k)?);
    residuals.values_mut().copy_from_slice(scoring.errors.values());
    let parameters = setting.residuals(context, &engine, &reported, run.pull, &mut residuals)?;
    setting.step(context, &engine, &reported, Step::Full(run.pull), &mut scoring.errors)?;
    scoring.priors = memory::copied(&reported.priors)?;
    run.totals.log_likelihood = engine.evaluate(context, &scoring, Some(probas))?.log_likelihood;
    let mut moments = dependence::measure(context, &engine, &residuals, probas)?;
    add(&mut moments, earlier.map_or(&[], |earlier| &earlier.moments));
    engine.counts = residuals;

    let excess = dependence::excess(moments, parameters / reported.crowd.answers());
    let doubt = (excess / FULL_DOUBT).min(1.0);
    let one_skill_share = doubt
        * ONE_SKILL_SHARE
        * ((MISFIT_LIMIT - misfit[0] / (misfit[1] + 1e-9)) / MISFIT_RAMP).clamp(0.0, 1.0);
    let scoring_typical = match doubt > 0.0 {
        true => safeguard(context, &mut engine, &setting, &run, (doubt, one_skill_share), &mut scoring)?,
        false => reported.crowd.typical()?,
    };

    let mut errors = std::mem::replace(&mut engine.counts, Table::new(0, k)?);
    setting.feed(context, &engine, Feed::Anchored(&run.counts, 0.0), &run.totals.classes, &mut errors)?;
    let boosts = setting.report(context, &engine, &reported, run.pull, &mut errors)?;
    for (pair, (worker, label)) in
        pairs.iter().enumerate().filter(|(_, (worker, _))| leaders[*worker as usize] != *worker)
    {
        let (leaders_pair, stride) =
            (pairs.find(leaders[worker as usize] as usize, label).unwrap_or(pair), errors.stride());
        errors.values_mut().copy_within(leaders_pair * stride..(leaders_pair + 1) * stride, pair * stride);
    }
    if counted.is_some() {
        // Reports on workers count every answer, and not only the votes that were left.
        recount(context, problem, probas, &mut run.counts)?;
    }
    history.as_ref().inspect(|history| add(run.counts.values_mut(), history.values()));

    let mut logs = setting.shares;
    logs.values_mut().copy_from_slice(scoring.errors.values());
    scoring::take_logarithms(context, logs.values_mut())?;
    let log_priors = memory::collect(scoring.priors.iter().map(|&prior| ln(prior)))?;
    let mut tempering = Tempering {
        redundancy: (BASE_REDUNDANCY * doubt + REDUNDANCY_SLOPE * excess).min(1.0),
        sharpness: 1.0,
    };
    scoring::write_scores(context, engine.votes, &logs, &log_priors, tempering, probas)?;
    tempering.sharpness = sharpness::from_gold(
        context,
        &engine,
        probas,
        earlier.map_or(1.0, |earlier| earlier.tempering.sharpness),
    )?;
    scoring::softmax_rows(context, probas, k, tempering.sharpness)?;
    for (row, &gold) in
        probas.chunks_exact_mut(k).zip(problem.known.gold.iter().flatten()).filter(|row| *row.1 >= 0)
    {
        row.fill(0.0);
        row[gold as usize] = 1.0;
    }
    Ok(Some(Estimate {
        parameters: Parameters { priors: reported.priors, errors },
        typical: reported.typical,
        counts: run.counts,
        totals: run.totals,
        trace: run.trace,
        robust: Some(Robust { leaders, boosts, scoring, scoring_typical, tempering, moments }),
    }))
}

/// Refits with an anchor, and averages with the one-skill model. Returns the typical matrix that goes with it.
fn safeguard(
    context: &mut Context,
    engine: &mut Engine,
    setting: &Setting,
    run: &MainRun,
    (doubt, share): (f64, f64),
    scoring: &mut Parameters,
) -> Result<Typical> {
    let (pairs, anchor) = (engine.pairs, doubt * ANCHOR);
    // The one-skill model comes first because a number for each pair describes it, which saves a table.
    let mut one_skill = None;
    if share > 0.0 {
        let summary = refit(
            context,
            engine,
            setting,
            (&setting.shares, &setting.share_totals),
            (anchor, None),
            scoring,
        )?;
        let skills =
            pairs.labels().iter().enumerate().map(|(pair, &label)| scoring.errors.row(pair)[label as usize]);
        one_skill = Some((memory::collect(skills)?, summary));
    }
    let pull = run.pull + doubt * (LEAST_PULL * engine.k as f64 - run.pull);
    let mut typical =
        refit(context, engine, setting, (&run.counts, &run.totals.classes), (anchor, Some(pull)), scoring)?
            .typical;
    let Some((skills, summary)) = one_skill else { return Ok(typical) };

    let (spread, stride, instruction_set) =
        (summary.crowd.spread_of_errors()?, scoring.errors.stride(), context.instruction_set);
    let mut simple = std::mem::replace(&mut engine.counts, Table::new(0, engine.k)?);
    engine.for_workers(context, &mut simple, |workers, rows| {
        for (pair, row) in pairs.of_workers(workers).zip(rows.chunks_exact_mut(stride)) {
            let label = pairs.labels()[pair] as usize;
            row.iter_mut().zip(spread.row(label)).enumerate().for_each(|(class, (out, &spread))| {
                *out = one_skill_entry(skills[pair], class == label, spread)
            });
        }
    })?;
    engine.for_workers(context, &mut scoring.errors, |workers, rows| {
        let simple = simple.span(pairs.of_workers(workers));
        dispatch!(instruction_set, _ => rows.iter_mut().zip(simple).for_each(|(full, &simple)| *full = blend(*full, simple, share)));
    })?;
    engine.counts = simple;
    scoring
        .priors
        .iter_mut()
        .zip(&summary.priors)
        .for_each(|(full, &simple)| *full = blend(*full, simple, share));
    typical.update(&spread, |full, spread, on_diagonal, _| {
        blend(full, one_skill_entry(summary.crowd.accuracy, on_diagonal, spread), share)
    });
    Ok(typical)
}

/// The geometric mean, in which `simple` has this share.
#[inline(always)]
fn blend(full: f64, simple: f64, share: f64) -> f64 {
    full * exp(share * ln(simple / full))
}

/// Counts all of the problem's votes with the tasks' probabilities.
fn recount(context: &mut Context, problem: &Problem, probas: &[f64], counts: &mut Table) -> Result<()> {
    let (votes, k, stride) = (problem.votes(), problem.k, counts.stride());
    let (counts, mut weighted) = (counts.values_mut(), memory::zeroed::<f64>(stride)?);
    counts.fill(0.0);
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
