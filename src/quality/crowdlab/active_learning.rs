//! Which examples to label next, whether or not they have votes.

use super::ballots::Ballots;
use super::{Blend, CrowdlabOptions, largest, temperature};
use crate::annotations::Annotations;
use crate::error::ensure;
use crate::noise::Probabilities;
use crate::{Context, Result, memory};

/// Scores on one scale, from 0 to 1. The lowest should be labelled next.
#[derive(Debug)]
pub struct ActiveLearningScores {
    /// For each task of the annotations. One without votes is scored as an unlabelled example.
    pub tasks: Vec<f64>,
    /// For each unlabelled example.
    pub unlabelled: Vec<f64>,
}

/// Scores tasks, given with the classifier's probabilities for them, and examples that have only those.
pub fn active_learning_scores(
    context: &mut Context,
    labelled: Option<(&Annotations, &Probabilities)>,
    unlabelled: Option<&Probabilities>,
) -> Result<ActiveLearningScores> {
    ensure!(
        labelled.is_some() || unlabelled.is_some(),
        "there is nothing to score: no tasks and no examples"
    );
    if let Some(((_, pred_probs), pool)) = labelled.zip(unlabelled) {
        let (k, columns) = (pred_probs.classes(), pool.classes());
        ensure!(k == columns, "the unlabelled examples have {columns} classes, but the tasks have {k}");
    }
    let (tasks, trust) = match labelled {
        Some((annotations, pred_probs)) => score_tasks(context, annotations, pred_probs)?,
        None => (Vec::new(), Trust::EQUAL),
    };
    let Some(pool) = unlabelled else { return Ok(ActiveLearningScores { tasks, unlabelled: Vec::new() }) };
    let (k, rows) = (pool.classes(), temperature::read(context, pool, trust.temperature)?);
    let scores = rows.chunks_exact(k).map(|row| trust.score(largest(row), trust.model_weight, k));
    Ok(ActiveLearningScores { tasks, unlabelled: memory::collect(scores)? })
}

struct Trust {
    model_weight: f64,
    worker_weight: f64,
    temperature: Option<f64>,
}

impl Trust {
    /// For when no two votes can be compared.
    const EQUAL: Self = Self { model_weight: 1.0, worker_weight: 1.0, temperature: None };

    /// A label's `quality`, which rests on `weight`, after a typical worker adds a vote that could be anything.
    fn score(&self, quality: f64, weight: f64, k: usize) -> f64 {
        (weight * quality + self.worker_weight / k as f64) / (weight + self.worker_weight)
    }
}

fn score_tasks(
    context: &mut Context,
    annotations: &Annotations,
    pred_probs: &Probabilities,
) -> Result<(Vec<f64>, Trust)> {
    let (ballots, k) = (Ballots::new(context, annotations, Some(pred_probs))?, pred_probs.classes());
    let mut scores = memory::zeroed(ballots.by_task.len())?;
    if !ballots.any_has_several() {
        let rows = temperature::read(context, pred_probs, None)?;
        for ((score, votes), row) in scores.iter_mut().zip(&ballots.by_task).zip(rows.chunks_exact(k)) {
            let quality = votes.first().map_or_else(|| largest(row), |&vote| row[ballots.label(vote)]);
            *score = Trust::EQUAL.score(quality, 1.0 + votes.len() as f64, k);
        }
        return Ok((scores, Trust::EQUAL));
    }
    let options = CrowdlabOptions { calibrate: true, ..CrowdlabOptions::default() };
    let Blend { tasks, weights, temperature, .. } = Blend::new(context, &ballots, pred_probs, &options)?;
    let trust = Trust {
        model_weight: weights.model,
        worker_weight: weights.mean_of_workers(),
        temperature: Some(temperature),
    };
    let score = |(): &mut (), task: usize, votes: &[u32], out: &mut [f64]| {
        out[0] = trust.score(tasks[task].quality, weights.of_task(&ballots, votes), k);
    };
    ballots.visit(context, &mut scores, || Ok(()), score)?;
    Ok((scores, trust))
}
