//! The robust estimator, which `docs/estimators.md` describes.
//!
//! One run of EM with shrinkage gives the reported matrices and prior. As far as its residuals show that the
//! votes are not independent, three safeguards fade in: an anchored refit, averaging with a one-skill model,
//! and tempering. They change the tasks' probabilities, and never the reported parameters.

mod copies;
mod dependence;
mod feeding;
mod inspection;
mod iterations;
mod lightness;
mod likeness;
pub mod repeats;
mod safeguards;
mod sharpness;
mod shrinkage;
mod stages;

pub use copies::Groups;
pub use shrinkage::bent;

use super::engine::{Engine, Parameters};
use super::fit::Estimate;
use super::problem::Problem;
use super::scoring::Tempering;
use super::table::Table;
use super::typical::{CROWD_ACCURACY, Typical};
use crate::annotations::{Pairs, Votes};
use crate::{Context, Result};
use stages::Started;
use std::sync::Arc;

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
    /// Sums over all batches so far, which an update adds to.
    pub moments: dependence::Moments,
    pub tallies: Vec<lightness::Tally>,
    pub shares: Table,
    pub share_totals: Vec<f64>,
}

impl<'a> Started<'a> {
    /// Counts the shares of `votes`, in which a lone vote is only as sure as a typical worker.
    fn new(context: &mut Context, problem: &'a Problem, votes: &'a Votes) -> Result<Self> {
        let mut engine = Engine::new(context, problem.k, &problem.pairs, votes, &problem.known, None)?;
        let mut scratch = Table::new(problem.pairs.len(), problem.k)?;
        let smoothing = (1.0 - CROWD_ACCURACY) / (CROWD_ACCURACY * problem.k as f64 - 1.0);
        let share_totals = engine.count_shares(context, &mut scratch, smoothing, None)?.classes;
        Ok(Self { engine, share_totals, scratch })
    }

    fn join_copies(&self, context: &mut Context, groups: &mut Groups) -> Result<()> {
        copies::find(context, &self.engine, self.share_totals.iter().sum(), groups)
    }
}

/// Each worker's lowest near-copy, or itself.
pub fn near_copies(context: &mut Context, problem: &Problem) -> Result<Vec<u32>> {
    let mut groups = problem.earlier_groups()?;
    if problem.k > 1 {
        let collapsed = repeats::collapse(context, &problem.pairs, problem.votes())?;
        Started::new(context, problem, collapsed.as_ref().unwrap_or(problem.votes()))?
            .join_copies(context, &mut groups)?;
    }
    Ok(groups.into_leaders())
}

/// Fits, and writes the tasks' probabilities. `problem` gains the pairs that merging near-copies needs.
pub fn fit(context: &mut Context, problem: &mut Problem, probas: &mut [f64]) -> Result<Estimate> {
    let leaders = {
        let (mut groups, collapsed) =
            (problem.earlier_groups()?, repeats::collapse(context, &problem.pairs, problem.votes())?);
        let started = Started::new(context, problem, collapsed.as_ref().unwrap_or(problem.votes()))?;
        started.join_copies(context, &mut groups)?;
        let leaders = groups.into_leaders();
        if leaders.iter().zip(0..).all(|(&leader, worker)| leader == worker) {
            return started.finish(context, problem, leaders, probas);
        }
        leaders
    };
    let of_leaders = problem.pairs.iter().map(|(worker, label)| (leaders[worker as usize], label));
    let all = Pairs::from_unsorted(context, leaders.len(), problem.pairs.iter().chain(of_leaders))?;
    problem.widen(context, Arc::new(all))?;
    let merged = repeats::merge(context, (&problem.pairs, problem.votes()), &leaders, &problem.pairs)?;
    Started::new(context, problem, &merged)?.finish(context, problem, leaders, probas)
}
