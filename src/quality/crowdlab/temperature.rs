//! The temperature that brings a classifier's probabilities closest to the vote shares.

use super::ballots::{Ballots, Count};
use super::largest;
use crate::math::{exp, ln};
use crate::noise::Probabilities;
use crate::quality::{add, sum};
use crate::{Context, InstructionSet, Result, memory};
use fearless_simd::dispatch;
use std::ops::Range;

const GRID: [f64; 9] = [0.1, 0.2, 0.5, 0.8, 1.0, 2.0, 3.0, 5.0, 8.0];
/// The floor on a probability whose logarithm is taken.
const FLOOR: f64 = 1e-30;

/// The best point of the grid, and then the best of the quarter steps to either side of it.
pub(super) fn fit(context: &mut Context, ballots: &Ballots, pred_probs: &Probabilities) -> Result<f64> {
    let best = least_loss(context, ballots, pred_probs, &GRID)?;
    let around = &GRID[best.saturating_sub(1)..GRID.len().min(best + 2)];
    let quarters = |ends: &[f64]| [0.0, 0.25, 0.5, 0.75].map(|part| ends[0] + part * (ends[1] - ends[0]));
    let points = memory::collect(around.windows(2).flat_map(quarters).chain(around.last().copied()))?;
    Ok(points[least_loss(context, ballots, pred_probs, &points)?])
}

/// Which of the temperatures gives the vote shares the lowest cross-entropy; the first, if several do.
fn least_loss(
    context: &mut Context,
    ballots: &Ballots,
    pred_probs: &Probabilities,
    temperatures: &[f64],
) -> Result<usize> {
    let (k, level) = (pred_probs.classes(), context.instruction_set);
    let threads = context.threads_for(pred_probs.rows().saturating_mul(30 * k));
    let parts = context.map(threads, bands(pred_probs), |rows, _| {
        let mut logs = memory::zeroed(rows.len() * k)?;
        pred_probs.read_rows(rows.clone(), &mut logs);
        take_logs(level, &mut logs, k, 0.0);
        // The row, the logarithm and the vote share of each class that has votes.
        let (mut voted, mut count) = (Vec::new(), Count::new(k)?);
        for (row, votes) in ballots.by_task[rows.clone()].iter().enumerate() {
            count.set(ballots, votes);
            memory::reserve(&mut voted, votes.len().min(k))?;
            let share = |n: u32| f64::from(n) / votes.len() as f64;
            voted.extend(count.voted().map(|(class, n)| (row, logs[row * k + class], share(n))));
        }
        let (mut powers, mut log_sums) = (memory::zeroed(logs.len())?, memory::zeroed::<f64>(rows.len())?);
        let (mut losses, log_floor) = ([0.0; GRID.len()], FLOOR.ln());
        for (loss, scale) in losses.iter_mut().zip(temperatures.iter().map(|temperature| temperature.recip()))
        {
            dispatch!(level, _ => {
                powers.iter_mut().zip(&logs).for_each(|(power, log)| *power = exp(log * scale));
                log_sums.iter_mut().zip(powers.chunks_exact(k)).for_each(|(total, row)| *total = sum(row));
                log_sums.iter_mut().for_each(|total| *total = ln(*total));
            });
            for &(row, log, share) in &voted {
                *loss -= share * (log * scale - log_sums[row]).max(log_floor);
            }
        }
        Ok(losses)
    })?;
    let mut losses = [0.0; GRID.len()];
    parts.iter().for_each(|part| add(&mut losses, part));
    Ok((0..temperatures.len()).min_by(|&a, &b| losses[a].total_cmp(&losses[b])).unwrap_or(0))
}

/// A row-major copy of the probabilities, at the temperature if there is one.
pub(super) fn read(
    context: &mut Context,
    pred_probs: &Probabilities,
    temperature: Option<f64>,
) -> Result<Vec<f64>> {
    let (k, level) = (pred_probs.classes(), context.instruction_set);
    let mut values = memory::zeroed(pred_probs.rows() * k)?;
    let threads = context.threads_for(values.len().saturating_mul(if temperature.is_some() { 6 } else { 2 }));
    let parts = bands(pred_probs).zip(values.chunks_mut(band_rows(pred_probs) * k));
    context.for_each(threads, parts, |(rows, values), _| {
        pred_probs.read_rows(rows, values);
        if let Some(scale) = temperature.map(f64::recip) {
            take_logs(level, values, k, FLOOR);
            dispatch!(level, _ => {
                values.iter_mut().for_each(|value| *value = exp(*value * scale));
                for row in values.chunks_exact_mut(k) {
                    let total = sum(row);
                    row.iter_mut().for_each(|value| *value /= total);
                }
            });
        }
        Ok(())
    })?;
    Ok(values)
}

/// Replaces each probability by the logarithm of its ratio to the largest of its row, so that no power of a
/// row overflows or vanishes.
fn take_logs(level: InstructionSet, values: &mut [f64], k: usize, floor: f64) {
    dispatch!(level, _ => {
        for row in values.chunks_exact_mut(k) {
            let scale = largest(row).recip();
            row.iter_mut().for_each(|value| *value = if *value > floor { *value } else { floor } * scale);
        }
        values.iter_mut().for_each(|value| *value = ln(*value));
    });
}

/// Enough rows to read fast in either layout, and few enough to stay in the cache.
fn band_rows(pred_probs: &Probabilities) -> usize {
    (4096 / pred_probs.classes()).max(16)
}

fn bands(pred_probs: &Probabilities) -> impl ExactSizeIterator<Item = Range<usize>> + Send {
    let (rows, step) = (pred_probs.rows(), band_rows(pred_probs));
    (0..rows).step_by(step).map(move |first| first..rows.min(first + step))
}
