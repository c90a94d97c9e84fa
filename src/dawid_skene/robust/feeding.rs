//! The first half of a robust M-step: the counts that it starts from, and what they say of the crowd.

use super::lightness::Lightness;
use super::likeness;
use crate::dawid_skene::engine::Engine;
use crate::dawid_skene::likelihood::floored_shares;
use crate::dawid_skene::problem::Problem;
use crate::dawid_skene::rows::{at_least, by_stride, update, weigh};
use crate::dawid_skene::table::Table;
use crate::dawid_skene::typical::{Crowd, TRUSTED_TASKS, Typical};
use crate::sums::add;
use crate::{Context, Result, memory};
use std::ops::Range;

/// Pseudo-tasks for each class in the prior.
const PRIOR_TASKS: f64 = 1.0;

/// What stays the same throughout a fit.
pub struct Setting<'a> {
    /// The counts of the vote shares, and their tasks of each class.
    pub shares: Table,
    pub share_totals: Vec<f64>,
    /// Each pair's number of votes.
    pub sizes: Vec<f64>,
    /// A worker's lightness is the weight of the vote shares in its counts.
    pub lightness: Lightness,
    skill_answers: f64,
    /// Earlier batches are remembered twice. The full model builds on their posterior. The one-skill model, and
    /// the test of whether it fits, build on their vote shares, which the full model has not bent.
    pub past: Past,
    pub past_shares: Past,
    pub fixed_prior: Option<&'a [f64]>,
}

/// What an M-step adds to the counts of the votes.
pub struct Past {
    /// Earlier batches' counts, and the caller's history.
    pub history: Option<Table>,
    /// Earlier batches, pooled, and their tasks of each class.
    pooled: Typical,
    pub totals: Vec<f64>,
}

impl Past {
    fn new(context: &mut Context, problem: &Problem, earlier: Option<(&Table, &[f64])>) -> Result<Self> {
        let mut totals = memory::zeroed(problem.k)?;
        let Some((placed, (counts, own_totals))) = problem.earlier.zip(earlier) else {
            let pooled = Typical::zeros(&problem.pairs, problem.k)?;
            return Ok(Self { history: problem.history(context)?, pooled, totals });
        };
        let counts = placed.aligned(context, counts, &problem.pairs)?;
        let pooled = Typical::pooled(context, &problem.pairs, problem.k, &counts)?;
        placed.own.spread(own_totals, &mut totals);
        Ok(Self { history: Some(counts), pooled, totals })
    }

    /// A copy that is moved by a `share` of the way to `other`.
    pub fn towards(&self, context: &mut Context, other: &Self, share: f64) -> Result<Self> {
        let mix = |out: &mut [f64], own: &[f64], other: &[f64]| {
            for ((out, own), other) in out.iter_mut().zip(own).zip(other) {
                *out = own + share * (other - own);
            }
        };
        let (mut pooled, mut totals) = (self.pooled.blank()?, memory::zeroed(self.totals.len())?);
        mix(pooled.rows.values_mut(), self.pooled.rows.values(), other.pooled.rows.values());
        mix(&mut totals, &self.totals, &other.totals);
        let history = self.history.as_ref().zip(other.history.as_ref()).map(|(own, other)| {
            let mut table = Table::new(own.n_rows(), totals.len())?;
            table.update_rows(context, |pair, row| mix(row, own.row(pair), other.row(pair))).map(|()| table)
        });
        Ok(Self { history: history.transpose()?, pooled, totals })
    }
}

/// Which counts an M-step starts from.
#[derive(Clone, Copy)]
pub enum Feed<'a> {
    /// These, moved by a share towards the vote shares.
    Anchored(&'a Table, f64),
    /// The latest, carried on by a share of the way that they have come from the previous ones.
    Extrapolated { latest: &'a Table, previous: &'a Table, momentum: f64 },
}

/// What the fed counts say of the crowd.
pub struct Summary<'a> {
    pub history: Option<&'a Table>,
    zeros: Vec<f64>,
    pub crowd: Crowd,
    /// Answers at the crowd's level that are added to each worker's.
    pub skill_answers: f64,
    pub typical: Typical,
    pub priors: Vec<f64>,
    /// Weighs the classes equally, so that a skill is a balanced accuracy; but a class of few tasks weighs less.
    /// Padded with zeros, like the next.
    pub balance: Vec<f64>,
    pub diagonal: Vec<f64>,
}

/// The step from `previous` to `latest`, carried on, but at most halving a count.
#[inline(always)]
pub fn extrapolate(latest: f64, previous: f64, momentum: f64) -> f64 {
    at_least(latest / 2.0, latest + momentum * (latest - previous))
}

impl<'a> Setting<'a> {
    pub fn new(
        context: &mut Context,
        problem: &Problem<'a>,
        engine: &Engine,
        (shares, share_totals): (Table, Vec<f64>),
    ) -> Result<Self> {
        let sizes = context
            .tabulate(shares.n_rows(), shares.stride(), |pair| weigh(shares.span(pair..pair + 1), |_| 1.0))?;
        let lightness = Lightness::measure(context, problem, engine, &sizes)?;
        let model = problem.earlier.map(|earlier| earlier.model);
        let past =
            Past::new(context, problem, model.map(|model| (&model.counts, model.class_totals.as_slice())))?;
        let robust = model.and_then(|model| model.robust.as_ref());
        let past_shares = Past::new(
            context,
            problem,
            robust.map(|robust| (&robust.shares, robust.share_totals.as_slice())),
        )?;
        let all_shares = [Some(&shares), past_shares.history.as_ref().filter(|_| robust.is_some())];
        let n_tasks = share_totals.iter().chain(&past_shares.totals).sum();
        Ok(Self {
            skill_answers: likeness::skill_answers(context, engine, all_shares, n_tasks)?,
            shares,
            share_totals,
            sizes,
            lightness,
            past,
            past_shares,
            fixed_prior: problem.options.prior,
        })
    }

    /// Writes the fed counts to `rows`. `totals` are their tasks of each class.
    pub fn feed<'p>(
        &self,
        context: &mut Context,
        engine: &Engine,
        (feed, totals): (Feed, &[f64]),
        past: &'p Past,
        rows: &mut Table,
    ) -> Result<Summary<'p>> {
        let (pairs, instruction_set, stride) = (engine.pairs, context.instruction_set, rows.stride());
        let work = |pooled: &mut Typical, workers: Range<usize>, rows: &mut [f64]| {
            let own = pairs.of_workers(workers);
            by_stride(
                instruction_set,
                stride,
                #[inline(always)]
                |stride| {
                    for (pair, row) in own.clone().zip(rows.chunks_exact_mut(stride)) {
                        self.feed_row(
                            feed,
                            pair,
                            self.lightness.of_workers[pairs.workers()[pair] as usize],
                            row,
                        );
                    }
                    pooled.pool(&pairs.labels()[own.clone()], rows, stride);
                },
            );
        };
        let parts = engine.fold_workers(context, rows, || past.pooled.blank(), work)?;
        let mut pooled = past.pooled.blank()?;
        parts.iter().chain([&past.pooled]).for_each(|part| add(pooled.rows.values_mut(), part.rows.values()));
        let mut totals = memory::copied(totals)?;
        add(&mut totals, &past.totals);

        let (k, crowd) = (engine.k, Crowd::new(pooled, &totals)?);
        let all = totals.iter().sum::<f64>() + k as f64 * PRIOR_TASKS;
        let shares = memory::collect(totals.iter().map(|tasks| (tasks + PRIOR_TASKS) / all))?;
        let typical = crowd.typical()?;
        let padded = |value: &dyn Fn(usize) -> f64| {
            memory::collect((0..stride).map(|class| if class < k { value(class) } else { 0.0 }))
        };
        let (balance, diagonal) = (
            padded(&|class| all / (k as f64 * (totals[class] + TRUSTED_TASKS * k as f64)))?,
            padded(&|class| typical.diagonal[class])?,
        );
        let priors = self.fixed_prior.map_or(Ok(shares), floored_shares)?;
        Ok(Summary {
            history: past.history.as_ref(),
            zeros: memory::zeroed(stride)?,
            crowd,
            skill_answers: self.skill_answers,
            typical,
            priors,
            balance,
            diagonal,
        })
    }

    #[inline(always)]
    fn feed_row(&self, feed: Feed, pair: usize, lightness: f64, row: &mut [f64]) {
        let span = pair * row.len()..(pair + 1) * row.len();
        let shares = &self.shares.values()[span.clone()];
        match feed {
            Feed::Anchored(counts, anchor) => {
                let weight = lightness + anchor * (1.0 - lightness);
                update(row, [&counts.values()[span], shares], |_, _, [count, share]| {
                    count * (1.0 - weight) + share * weight
                });
            }
            Feed::Extrapolated { latest, previous, momentum } => {
                let counts = [&latest.values()[span.clone()], &previous.values()[span]];
                update(row, counts, |_, _, [latest, previous]| extrapolate(latest, previous, momentum));
                let scale =
                    (1.0 - lightness) * self.sizes[pair] / at_least(f64::MIN_POSITIVE, weigh(row, |_| 1.0));
                update(row, [shares], |_, count, [share]| count * scale + share * lightness);
            }
        }
    }
}

impl Summary<'_> {
    /// A pair's history, or zeros.
    #[inline(always)]
    pub fn history_of(&self, pair: usize, stride: usize) -> &[f64] {
        match self.history {
            Some(history) => &history.values()[pair * stride..][..stride],
            None => &self.zeros[..stride],
        }
    }
}
