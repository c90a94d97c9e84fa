//! Lets gold set how sure the probabilities are.

use crate::dawid_skene::engine::Engine;
use crate::dawid_skene::scoring::softmax;
use crate::{Context, Result, memory};

/// The prior standard deviation of ln(sharpness), so that a little gold moves it little.
const SPREAD: f64 = 0.5;
const STEPS: usize = 8;

/// The factor on the log-`scores` that best predicts the gold, by Gauss-Newton steps from and around `start`.
pub fn from_gold(context: &mut Context, engine: &Engine, scores: &[f64], start: f64) -> Result<f64> {
    let (k, known) = (engine.k, engine.known);
    if known.gold.is_none() && context.peers.is_none() {
        return Ok(start);
    }
    let voted = engine.votes.tasks().filter(|(_, votes)| !votes.is_empty());
    let gold = memory::collect(voted.filter_map(|(task, _)| Some((task, known.gold_of(task)?))))?;
    let (mut shift, mut chances) = (0.0f64, memory::zeroed::<f64>(k)?);
    for _ in 0..STEPS {
        let (factor, mut sums) = (start * shift.exp(), [0.0; 2]);
        for step in gold.chunks(4096) {
            context.poll()?;
            for &(task, class) in step {
                let (scores, weight) = (&scores[task * k..][..k], known.weight_of(task));
                chances.copy_from_slice(scores);
                softmax(&mut chances, k, factor);
                let mean: f64 = chances.iter().zip(scores).map(|(chance, score)| chance * score).sum();
                let variance: f64 =
                    chances.iter().zip(scores).map(|(chance, score)| chance * (score - mean).powi(2)).sum();
                sums = [
                    sums[0] + weight * factor * (scores[class] - mean),
                    sums[1] + weight * factor * factor * variance,
                ];
            }
        }
        context.sum_across([&mut sums])?;
        let ([slope, curvature], precision) = (sums, SPREAD.powi(-2));
        shift += ((slope - shift * precision) / (curvature + precision + (-slope).max(0.0))).clamp(-1.0, 1.0);
    }
    Ok(start * shift.exp())
}
