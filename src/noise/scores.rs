//! Label quality scores: lower means more suspect.

use super::Examples;
use crate::error::ensure;
use crate::{Context, Result, math, memory};
use fearless_simd::dispatch;

/// The least that a probability or an entropy is divided by.
const FLOOR: f64 = 1e-6;

/// A measure of how well the classifier supports a label, from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Score {
    /// The probability of the label.
    #[default]
    SelfConfidence,
    /// The probability of the label less that of the best other class, moved to between 0 and 1.
    NormalizedMargin,
    /// `ln(1 + x) / x`, where `x` is the row's normalised entropy over the probability of the label.
    ConfidenceWeightedEntropy,
}

impl Examples<'_> {
    /// Each example's score. `adjust` first evens out the classes: it lowers each probability by its
    /// class's threshold, raises it by the largest threshold, and rescales the row.
    pub fn scores(&self, context: &mut Context, score: Score, adjust: bool) -> Result<Vec<f64>> {
        score.check(adjust)?;
        match score {
            Score::ConfidenceWeightedEntropy => self.entropy_scores(context),
            _ if adjust => self.adjusted_scores(context, score),
            Score::SelfConfidence => self.map_rows(context, |_, _, record| record.own),
            Score::NormalizedMargin => {
                self.map_rows(context, |_, _, record| margin(record.own, record.rival))
            }
        }
    }

    fn entropy_scores(&self, context: &mut Context) -> Result<Vec<f64>> {
        let (classes, level) = (self.classes(), context.instruction_set);
        let uniform_entropy = (classes as f64).ln();
        let mut scores = self.map_rows(context, |_, _, record| record.own)?;
        self.probabilities().rewrite_by_rows(context, &mut scores, |_, rows, scores| {
            dispatch!(level, _ => entropy_terms(rows));
            for (terms, score) in rows.chunks_exact(classes).zip(scores) {
                let own = *score;
                let x = (terms.iter().sum::<f64>() / uniform_entropy).max(0.0) / own.max(FLOOR);
                // A certain prediction has no entropy: it is the best score if it confirms the label.
                *score = if x < FLOOR && own > 0.5 { 1.0 - x / 2.0 } else { x.ln_1p() / x.max(FLOOR) };
            }
        })?;
        Ok(scores)
    }

    fn adjusted_scores(&self, context: &mut Context, score: Score) -> Result<Vec<f64>> {
        let thresholds = self.thresholds(context, None)?;
        let highest = thresholds.values().iter().copied().fold(0.0, f64::max);
        let shifts = memory::collect(thresholds.values().iter().map(|threshold| highest - threshold))?;
        let labels = self.map_rows(context, |_, label, _| label as u32)?;
        let mut scores = memory::zeroed(self.rows())?;
        self.probabilities().rewrite_by_rows(context, &mut scores, |first, rows, scores| {
            for ((row, out), &label) in rows.chunks_exact_mut(shifts.len()).zip(scores).zip(&labels[first..])
            {
                row.iter_mut().zip(&shifts).for_each(|(value, shift)| *value += shift);
                let sum: f64 = row.iter().sum();
                let own = std::mem::replace(&mut row[label as usize], -1.0) / sum;
                *out = match score {
                    Score::NormalizedMargin => margin(own, row.iter().copied().fold(-1.0, f64::max) / sum),
                    _ => own,
                };
            }
        })?;
        Ok(scores)
    }
}

impl Score {
    pub(super) fn check(self, adjust: bool) -> Result<()> {
        ensure!(
            !adjust || self != Self::ConfidenceWeightedEntropy,
            "adjust_pred_probs cannot be used with the confidence-weighted entropy"
        );
        Ok(())
    }
}

fn margin(own: f64, rival: f64) -> f64 {
    (own - rival + 1.0) / 2.0
}

#[inline(always)]
fn entropy_terms(probabilities: &mut [f64]) {
    for value in probabilities {
        let probability = if *value > 0.0 { *value } else { 0.0 };
        *value = -probability * math::ln(probability);
    }
}
