//! A floor on the share of wrong labels.
//!
//! Labels cannot tell a sure classifier of noisy labels from an unsure classifier of clean ones. What
//! decides is the usual assumption that a classifier's very surest predictions are right.

use super::lanes::on_grid;
use crate::noise::Examples;
use crate::{Context, Result, memory};

/// Each round keeps the predictions of a class that are at least as sure as their mean: about half.
const ROUNDS: usize = 3;
/// Some labels stay right, or rounding could make a rate negative.
const MOST_NOISE: f64 = 0.999;

/// How often the labels contradict the surest predictions of each class, less one standard error.
pub(super) fn least_noise(context: &mut Context, examples: &Examples) -> Result<f64> {
    let predictions = examples.map_rows(context, |_, label, record| {
        let agrees = record.label_wins(label, 0.0);
        (if agrees { label as u32 } else { record.rival_class }, record.own.max(record.rival) as f32, agrees)
    })?;
    // For each predicted class, of the predictions from its bar up: number, sum, and contradictions.
    let mut sums = memory::zeroed::<[f64; 3]>(examples.classes())?;
    let mut bars = memory::zeroed::<f64>(examples.classes())?;
    let mut sizes = Vec::new();
    for round in 0..=ROUNDS {
        context.poll()?;
        sums.fill([0.0; 3]);
        for &(class, probability, agrees) in &predictions {
            let (probability, [number, sum, wrong]) = (on_grid(probability), &mut sums[class as usize]);
            let kept = f64::from(probability >= bars[class as usize]);
            *number += kept;
            *sum += kept * probability;
            *wrong += kept * f64::from(!agrees);
        }
        bars.iter_mut().zip(&sums).for_each(|(bar, [number, sum, _])| *bar = sum / number.max(1.0));
        if round == 0 {
            sizes = memory::collect(sums.iter().map(|[number, ..]| number / examples.rows() as f64))?;
        }
    }
    let weighted = |value: fn(f64, f64, f64) -> f64| -> f64 {
        sums.iter().zip(&sizes).map(|(&[number, _, wrong], &size)| value(size, number.max(1.0), wrong)).sum()
    };
    let rate = weighted(|size, number, wrong| size * wrong / number);
    let variance = (rate * (1.0 - rate)).max(0.0) * weighted(|size, number, _| size * size / number);
    Ok((rate - variance.sqrt()).clamp(0.0, MOST_NOISE))
}
