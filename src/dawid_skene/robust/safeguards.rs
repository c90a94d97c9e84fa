//! Makes the parameters that tasks are scored with safer than the reported ones, as far as the model is in doubt.

use super::dependence::FULL_DOUBT;
use super::feeding::{Setting, Summary};
use super::iterations::{LEAST_PULL, MainRun, refit};
use super::shrinkage::one_skill_entry;
use crate::dawid_skene::engine::{Engine, Parameters};
use crate::dawid_skene::scoring::Tempering;
use crate::dawid_skene::typical::Typical;
use crate::math::{exp, ln};
use crate::{Context, Result, memory};
use fearless_simd::dispatch;

/// In full doubt, the weight of the vote shares in a refit's counts.
const ANCHOR: f64 = 0.1;
/// The same for earlier batches. It is more because the refit's passes, over which it adds up, cannot visit them.
const PAST_ANCHOR: f64 = 0.2;
/// In full doubt, the weight of the one-skill model in the averaged logarithms.
const ONE_SKILL_SHARE: f64 = 0.5;
/// The dispersion about one coin at which that weight has fallen to 0, and how far below that it is full.
const MISFIT_LIMIT: f64 = 0.25;
const MISFIT_RAMP: f64 = 0.1;
/// A mean lightness under this does not by itself call for the one-skill model.
const NEGLIGIBLE_LIGHTNESS: f64 = 0.01;
/// How far light workers, and lone votes, each flatten the prior, which would repeat their bias.
const FLATTENING: f64 = 0.5;
/// A vote's redundancy is the first of these in full doubt, plus the second times the excess correlation.
const BASE_REDUNDANCY: f64 = 0.35;
const REDUNDANCY_SLOPE: f64 = 6.0;

/// What was measured against the model.
#[derive(Clone, Copy)]
pub struct Evidence {
    /// The votes' correlation beyond what independent workers would show.
    pub excess_correlation: f64,
    /// The dispersion of the workers' columns about one coin.
    pub misfit: f64,
}

impl Evidence {
    fn doubt(self) -> f64 {
        (self.excess_correlation / FULL_DOUBT).min(1.0)
    }

    pub fn tempering(self) -> Tempering {
        let redundancy = BASE_REDUNDANCY * self.doubt() + REDUNDANCY_SLOPE * self.excess_correlation;
        Tempering { redundancy: redundancy.min(1.0), sharpness: 1.0 }
    }
}

/// Leaves the safe parameters in `scoring`, and returns the typical matrix that goes with them.
pub fn apply(
    context: &mut Context,
    engine: &mut Engine,
    setting: &Setting,
    run: &MainRun,
    evidence: Evidence,
    scoring: &mut Parameters,
) -> Result<Typical> {
    let (doubt, lightness) = (evidence.doubt(), &setting.lightness);
    let share = doubt * ONE_SKILL_SHARE * ((MISFIT_LIMIT - evidence.misfit) / MISFIT_RAMP).clamp(0.0, 1.0);
    // The one-skill model comes first because a number for each pair describes it, which saves a table.
    let mut one_skill = None;
    if share > 0.0 || lightness.mean >= NEGLIGIBLE_LIGHTNESS {
        let start = ((&setting.shares, setting.share_totals.as_slice()), &setting.past_shares);
        let summary = refit(context, engine, setting, start, Some(doubt * ANCHOR), None, scoring)?;
        let (labels, errors) = (engine.pairs.labels(), &scoring.errors);
        let skills = context.tabulate(labels.len(), 5, |pair| errors.row(pair)[labels[pair] as usize])?;
        one_skill = Some((skills, summary));
    }
    let (anchor, pull) = (
        (doubt > 0.0).then_some(doubt * ANCHOR),
        run.pull + doubt * (LEAST_PULL * engine.k as f64 - run.pull),
    );
    let past = setting.past.towards(context, &setting.past_shares, doubt * PAST_ANCHOR)?;
    let start = ((&run.counts, run.totals.classes.as_slice()), &past);
    let mut typical = refit(context, engine, setting, start, anchor, Some(pull), scoring)?.typical;
    let Some((skills, Summary { crowd, priors, .. })) = one_skill else { return Ok(typical) };

    let (spread, pairs, instruction_set) = (crowd.spread_of_errors()?, engine.pairs, context.instruction_set);
    let with = |lightness: f64| share + (1.0 - share) * lightness;
    let stride = scoring.errors.stride();
    /// Rows are blended many at a time, so that narrow ones fill the vectors too.
    const ROWS: usize = 64;
    let start = || Ok((memory::zeroed::<f64>(ROWS * stride)?, memory::zeroed::<f64>(ROWS * stride)?));
    engine.fold_workers(context, &mut scoring.errors, start, |(simple, shares), workers, rows| {
        let mut own = pairs.of_workers(workers);
        for rows in rows.chunks_mut(ROWS * stride) {
            for ((simple, shares), pair) in simple.chunks_exact_mut(stride).zip(shares.chunks_exact_mut(stride)).zip(&mut own) {
                let (label, share) = (pairs.labels()[pair] as usize, with(lightness.of_workers[pairs.workers()[pair] as usize]));
                for (class, ((simple, own_share), &spread)) in simple.iter_mut().zip(shares).zip(spread.row(label)).enumerate() {
                    (*simple, *own_share) = (one_skill_entry(skills[pair], class == label, spread), share);
                }
            }
            dispatch!(instruction_set, _ => for ((full, &simple), &share) in rows.iter_mut().zip(simple.iter()).zip(shares.iter()) {
                *full = blend(*full, simple, share);
            });
        }
    })?;
    if setting.fixed_prior.is_none() {
        let power = 1.0 - FLATTENING * (lightness.mean + lightness.lone_share);
        scoring
            .priors
            .iter_mut()
            .zip(&priors)
            .for_each(|(full, &simple)| *full = blend(*full, simple, with(lightness.mean)).powf(power));
    }
    typical.update(&spread, |full, spread, on_diagonal, _| {
        blend(full, one_skill_entry(crowd.accuracy, on_diagonal, spread), share)
    });
    Ok(typical)
}

/// The geometric mean, in which `simple` has this share.
#[inline(always)]
fn blend(full: f64, simple: f64, share: f64) -> f64 {
    full * exp(share * ln(simple / full))
}
