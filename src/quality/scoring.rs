//! A model's labels and probabilities, against classes that are known.

use super::{step_for, sum_of_squares};
use crate::dawid_skene::{Gold, Model};
use crate::error::ensure;
use crate::{Context, Result, Warning, memory};

/// The log-loss takes no probability for smaller, so that one sure mistake does not make it infinite.
const LEAST_PROBABILITY: f64 = 1e-10;
/// The calibration error groups tasks by confidence in so many equal ranges.
const BINS: usize = 10;

/// Means over the tasks that have both gold and a label.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scores {
    /// How many such tasks there are.
    pub n_tasks: usize,
    /// The share whose label is right.
    pub accuracy: f64,
    /// The mean F1 of the classes that are the gold or the label of one of them.
    pub macro_f1: f64,
    /// Minus the natural logarithm of the true class's probability, which is taken as at least 1e-10.
    pub log_loss: f64,
    /// The squared distance from the probabilities to the truth, from 0 to 2.
    pub brier: f64,
    /// The gap between confidence and accuracy, within ten equal ranges of confidence.
    pub calibration_error: f64,
}

/// How one task fared.
#[derive(Clone, Copy, Default)]
struct Outcome {
    label: u32,
    truth: u32,
    confidence: f64,
    log_loss: f64,
    brier: f64,
}

/// Scores a model. The gold should be new to it: a task whose class the fit was told is always right.
pub fn score(context: &mut Context, model: &Model, gold: &Gold) -> Result<Scores> {
    let mut n_tasks = 0;
    let (mut right, mut log_loss, mut brier, mut gaps) = (0.0, 0.0, 0.0, [0.0; BINS]);
    // For each class: its right labels, and the times that it is the label or the gold.
    let mut classes = memory::zeroed::<[f64; 2]>(model.n_classes())?;
    for outcome in outcomes(context, model, gold)?.iter().flatten() {
        let hit = f64::from(outcome.label == outcome.truth);
        n_tasks += 1;
        right += hit;
        log_loss += outcome.log_loss;
        brier += outcome.brier;
        gaps[((outcome.confidence * BINS as f64) as usize).min(BINS - 1)] += outcome.confidence - hit;
        classes[outcome.truth as usize][0] += hit;
        classes[outcome.truth as usize][1] += 1.0;
        classes[outcome.label as usize][1] += 1.0;
    }
    classes.retain(|[_, mentions]| *mentions > 0.0);
    let f1_sum: f64 = classes.iter().map(|[right, mentions]| 2.0 * right / mentions).sum();
    let n = n_tasks as f64;
    Ok(Scores {
        n_tasks,
        accuracy: right / n,
        macro_f1: f1_sum / classes.len() as f64,
        log_loss: log_loss / n,
        brier: brier / n,
        calibration_error: gaps.iter().map(|gap| gap.abs()).sum::<f64>() / n,
    })
}

/// The tasks that [`score`] uses, counted in a row-major `[label][true]` matrix.
pub fn confusion(context: &mut Context, model: &Model, gold: &Gold) -> Result<Vec<f64>> {
    let k = model.n_classes();
    let mut counts = memory::zeroed(memory::elements([k, k])?)?;
    for outcome in outcomes(context, model, gold)?.iter().flatten() {
        counts[outcome.label as usize * k + outcome.truth as usize] += 1.0;
    }
    Ok(counts)
}

/// The outcome of each task that has both gold and a label, in runs.
fn outcomes(context: &mut Context, model: &Model, gold: &Gold) -> Result<Vec<Vec<Outcome>>> {
    let truths = gold.by_task(context, model.names())?;
    let count_known = |truths: &[i32]| truths.iter().filter(|&&truth| truth >= 0).count();
    let (k, n_known) = (model.n_classes(), count_known(&truths));
    let (threads, step) = (context.threads_for(n_known.saturating_mul(2 * k + 20)), step_for(k));
    let runs = context.map(threads, truths.chunks(step).enumerate(), |(part, truths), _| {
        let mut outcomes = memory::with_capacity(count_known(truths))?;
        let known = (part * step..).zip(truths).filter(|&(_, &truth)| truth >= 0);
        outcomes.extend(known.filter_map(|(task, &truth)| {
            let (verdict, posterior) = (model.verdict(task)?, model.posterior(task));
            let probability = posterior[truth as usize];
            Some(Outcome {
                label: verdict.class as u32,
                truth: truth as u32,
                confidence: verdict.confidence,
                log_loss: -probability.max(LEAST_PROBABILITY).ln(),
                brier: (sum_of_squares(posterior) - 2.0 * probability + 1.0).max(0.0),
            })
        }));
        Ok(outcomes)
    })?;
    let n_scored: usize = runs.iter().map(Vec::len).sum();
    ensure!(n_scored > 0, "there is nothing to score: no task of the gold has a label in the model");
    if n_scored < n_known {
        let message = format!("{} of the gold's tasks had no votes to score", n_known - n_scored);
        context.warn(Warning::OddInput, message);
    }
    Ok(runs)
}
