//! The maximum-likelihood M-steps, and the values that their fits watch.

use super::engine::{Engine, Parameters};
use super::kernel::Totals;
use super::rows::{at_least, by_stride, update, weigh};
use super::table::Table;
use crate::math::ln;
use crate::sums::{add, dot};
use crate::{Context, Result, memory};
use fearless_simd::dispatch;

/// The floor on a count and on a prior, which keeps every class possible.
pub const EPSILON: f64 = 1e-10;

/// A prior in proportion to `weights`.
pub fn floored_shares(weights: &[f64]) -> Result<Vec<f64>> {
    let sum: f64 = weights.iter().sum();
    memory::collect(weights.iter().map(|weight| (weight / sum).max(EPSILON)))
}

/// Each worker's counts, with their columns normalised.
pub fn classic(context: &mut Context, engine: &Engine, errors: &mut Table) -> Result<()> {
    let (stride, instruction_set) = (errors.stride(), context.instruction_set);
    engine.maximise(context, errors, |scales, workers, mut rest| {
        by_stride(
            instruction_set,
            stride,
            #[inline(always)]
            |stride| {
                let scales = &mut scales[..stride];
                for own in workers.clone().map(|worker| engine.pairs.of_worker(worker)) {
                    let rows = rest.split_off_mut(..own.len() * stride).unwrap_or_default();
                    scales.fill(0.0);
                    for counts in rows.chunks_exact(stride) {
                        update(scales, [counts], |_, sum, [count]| sum + at_least(EPSILON, count));
                    }
                    update(scales, [], |_, sum, []| 1.0 / sum);
                    for row in rows.chunks_exact_mut(stride) {
                        update(row, [scales], |_, count, [scale]| at_least(EPSILON, count) * scale);
                    }
                }
            },
        );
    })
}

/// One accuracy for each worker, with the errors spread evenly.
pub fn one_coin(context: &mut Context, engine: &Engine, errors: &mut Table) -> Result<()> {
    let (k, stride) = (engine.k, errors.stride());
    engine.maximise(context, errors, |_, workers, mut rest| {
        for labels in workers.map(|worker| &engine.pairs.labels()[engine.pairs.of_worker(worker)]) {
            let rows = rest.split_off_mut(..labels.len() * stride).unwrap_or_default();
            let correct =
                rows.chunks_exact(stride).zip(labels).map(|(row, &label)| row[label as usize]).sum();
            let (right, wrong) = coin(correct, weigh(rows, |_| 1.0), k);
            for (row, &label) in rows.chunks_exact_mut(stride).zip(labels) {
                row.fill(wrong);
                row[label as usize] = right;
            }
        }
    })
}

/// The chance of the right answer and of each wrong one.
#[inline]
fn coin(correct: f64, answers: f64, k: usize) -> (f64, f64) {
    let accuracy = if answers > 0.0 { correct / answers } else { 1.0 / k as f64 };
    let bounded = |chance: f64| chance.clamp(EPSILON, 1.0 - EPSILON);
    if k == 1 { (1.0, 1.0) } else { (bounded(accuracy), bounded((1.0 - accuracy) / (k - 1) as f64)) }
}

/// The sum of `count * ln(error)` over two tables, in which a count of 0 adds nothing.
pub fn log_score(context: &Context, counts: &[f64], errors: &[f64]) -> f64 {
    dispatch!(context.instruction_set, _ => weighted_logs(counts, errors, None))
}

#[inline(always)]
fn weighted_logs(counts: &[f64], numerators: &[f64], denominators: Option<&[f64]>) -> f64 {
    const STEP: usize = 256;
    let (mut terms, mut sums) = ([0.0; STEP], [0.0; STEP]);
    for (step, (counts, numerators)) in counts.chunks(STEP).zip(numerators.chunks(STEP)).enumerate() {
        terms[..counts.len()].copy_from_slice(numerators);
        if let Some(denominators) = denominators {
            terms
                .iter_mut()
                .zip(&denominators[step * STEP..])
                .for_each(|(term, denominator)| *term /= denominator);
        }
        for ((sum, &term), count) in sums.iter_mut().zip(&terms).zip(counts) {
            *sum += count * ln(term);
        }
    }
    sums[..counts.len().min(STEP)].iter().sum()
}

/// crowd-kit's objective, times the number of votes. `totals` are of the E-step that used `before`.
///
/// It is the expected log-likelihood of `after` plus the posterior's entropy, with the prior counted once for
/// each vote. The entropy follows from the log-likelihood of `before`, so no task needs a logarithm.
pub fn crowd_kit_objective(
    context: &mut Context,
    engine: &Engine,
    totals: &Totals,
    before: &mut Parameters,
    after: &Parameters,
) -> Result<f64> {
    let (instruction_set, stride) = (context.instruction_set, after.errors.stride());
    let log_priors = memory::collect(after.priors.iter().map(|prior| prior.ln()))?;
    let start = || Ok((0.0, memory::zeroed(stride)?));
    let parts =
        engine.fold_workers(context, &mut before.errors, start, |(sum, class_votes), workers, old| {
            let pairs = engine.pairs.of_workers(workers);
            let new = after.errors.span(pairs.clone());
            let mut score = |table: &Table| {
                let counts = table.span(pairs.clone());
                class_votes.fill(0.0);
                dispatch!(instruction_set, _ => {
                    counts.chunks_exact(stride).for_each(|row| add(class_votes, row));
                    weighted_logs(counts, new, Some(old)) + dot(class_votes, &log_priors)
                })
            };
            *sum += score(&engine.counts) - engine.history.map_or(0.0, score);
        })?;
    let old_priors: f64 =
        totals.classes.iter().zip(&before.priors).map(|(tasks, prior)| tasks * prior.ln()).sum();
    Ok(totals.log_likelihood + parts.iter().map(|part| part.0).sum::<f64>() - old_priors)
}
