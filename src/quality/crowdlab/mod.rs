//! CROWDLAB, cleanlab's method: a weighted mean of a classifier's probabilities and the votes,
//! in which the classifier and each worker weigh as much as they agree with the others.
//!
//! The classifier has a row for every task. A task without votes plays no part in any weight.

mod active_learning;
mod ballots;
mod majority;
mod temperature;
mod weights;
mod workers;

pub use active_learning::{ActiveLearningScores, active_learning_scores};
pub use workers::CrowdlabWorker;

use crate::annotations::Annotations;
use crate::dawid_skene::Verdict;
use crate::error::ensure;
use crate::noise::Probabilities;
use crate::{Context, Result, memory};
use ballots::Ballots;
use majority::Census;
use weights::Weights;

/// How a task's label is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Consensus {
    /// The most probable class in the mean of the classifier and the votes.
    #[default]
    BestQuality,
    /// The class of [`majority_vote`].
    MajorityVote,
}

/// The settings of [`crowdlab`].
#[derive(Clone, Copy, Debug, Default)]
pub struct CrowdlabOptions {
    /// How a task's label is chosen.
    pub consensus: Consensus,
    /// Whether to first give the classifier the temperature that fits the votes best.
    pub calibrate: bool,
}

/// One task's consensus.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CrowdlabTask {
    /// Its class; without votes, the classifier's.
    pub label: u32,
    /// How many votes it has.
    pub votes: u32,
    /// The probability of that class.
    pub quality: f64,
    /// The share of its votes that are for that class; NaN without votes.
    pub agreement: f64,
}

/// All that [`crowdlab`] finds.
#[derive(Debug)]
pub struct Crowdlab {
    /// Each task's consensus.
    pub tasks: Vec<CrowdlabTask>,
    /// Row-major `[task][class]` probabilities. The quality of one vote is that of its task and label.
    pub probas: Vec<f64>,
    /// Each worker's record.
    pub workers: Vec<CrowdlabWorker>,
    /// The classifier's weight, on the scale of the workers' weights.
    pub model_weight: f64,
    /// The classifier's temperature; 1 unless it was calibrated.
    pub temperature: f64,
}

impl Crowdlab {
    /// The number of classes, which is that of the classifier.
    pub fn n_classes(&self) -> usize {
        self.probas.len() / self.tasks.len()
    }
}

/// Each task's class with the most votes, or `None` without votes. A tie goes to the class that the classifier
/// prefers, then to the one with fewer votes overall, then to the one whose voters are more reliable, and then
/// to the lowest.
pub fn majority_vote(
    context: &mut Context,
    annotations: &Annotations,
    pred_probs: Option<&Probabilities>,
) -> Result<Vec<Option<u32>>> {
    let ballots = Ballots::new(context, annotations, pred_probs)?;
    let probability = |task, class| pred_probs.map_or(0.0, |rows| rows.get(task, class));
    Census::take(context, &ballots)?.break_ties(context, &ballots, probability)
}

/// The consensus of the votes and a classifier whose probabilities are out of sample.
pub fn crowdlab(
    context: &mut Context,
    annotations: &Annotations,
    pred_probs: &Probabilities,
    options: &CrowdlabOptions,
) -> Result<Crowdlab> {
    let ballots = Ballots::new(context, annotations, Some(pred_probs))?;
    ensure!(ballots.n_voters() >= 2, "CROWDLAB compares workers, but only one has votes");
    ensure!(ballots.any_has_several(), "CROWDLAB compares votes, but no task has two");
    let Blend { tasks, probas, weights, temperature } = Blend::new(context, &ballots, pred_probs, options)?;
    let workers = workers::judge(context, &ballots, &tasks, &probas, &weights)?;
    Ok(Crowdlab { tasks, probas, workers, model_weight: weights.model, temperature })
}

/// The weighted mean of the classifier and the votes.
struct Blend {
    tasks: Vec<CrowdlabTask>,
    probas: Vec<f64>,
    weights: Weights,
    temperature: f64,
}

impl Blend {
    fn new(
        context: &mut Context,
        ballots: &Ballots,
        pred_probs: &Probabilities,
        options: &CrowdlabOptions,
    ) -> Result<Self> {
        let k = ballots.n_classes();
        let temperature =
            options.calibrate.then(|| temperature::fit(context, ballots, pred_probs)).transpose()?;
        let mut probas = temperature::read(context, pred_probs, temperature)?;
        let mut census = Census::take(context, ballots)?;
        let mut labels = census.break_ties(context, ballots, |task, class| probas[task * k + class])?;
        let mut weights = Weights::new(context, ballots, &census, &labels, &probas)?;
        if options.consensus == Consensus::BestQuality {
            let new_row = || memory::zeroed::<f64>(k);
            ballots.visit(context, &mut labels, new_row, |row, task, votes, label| {
                row.copy_from_slice(&probas[task * k..][..k]);
                weights.blend(ballots, votes, row);
                let best = Verdict::of(row);
                label[0] = label[0].map(|majority| if best.tied { majority } else { best.class as u32 });
            })?;
            weights = Weights::new(context, ballots, &census, &labels, &probas)?;
        }

        ballots.visit(
            context,
            &mut probas,
            || Ok(()),
            |(), _, votes, row| weights.blend(ballots, votes, row),
        )?;
        let mut tasks = context.filled(labels.len(), CrowdlabTask::default())?;
        let describe = |(): &mut (), task: usize, votes: &[u32], out: &mut [CrowdlabTask]| {
            let row = &probas[task * k..][..k];
            let label = labels[task].unwrap_or_else(|| first_largest(row));
            let (quality, agreement) = (row[label as usize], ballots.share_for(votes, label));
            out[0] = CrowdlabTask { label, votes: votes.len() as u32, quality, agreement };
        };
        ballots.visit(context, &mut tasks, || Ok(()), describe)?;
        Ok(Self { tasks, probas, weights, temperature: temperature.unwrap_or(1.0) })
    }
}

/// The largest of some probabilities.
#[inline(always)]
fn largest(row: &[f64]) -> f64 {
    row.iter().fold(0.0, |top, &value| if value > top { value } else { top })
}

fn first_largest(row: &[f64]) -> u32 {
    let top = largest(row);
    row.iter().position(|&value| value == top).unwrap_or(0) as u32
}

/// Gives each NaN the mean of the other values, or 0 if there are none.
fn fill_unknown(values: &mut [f64]) {
    let mean = mean_of_known(values);
    values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = mean);
}

fn mean_of_known(values: &[f64]) -> f64 {
    let known = values.iter().filter(|value| !value.is_nan());
    known.clone().sum::<f64>() / known.count().max(1) as f64
}
