//! The maximum-likelihood M-steps, and the values that their fits watch.

use super::engine::{Engine, Parameters, add};
use super::kernel::Totals;
use super::table::Table;
use crate::math::ln;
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
    engine.fold_workers(
        context,
        errors,
        || memory::zeroed::<f64>(stride),
        |scales, workers, mut rest| {
            dispatch!(instruction_set, _ => for worker in workers {
                let counts = engine.counts.span(engine.pairs.of_worker(worker));
                let errors = rest.split_off_mut(..counts.len()).unwrap_or_default();
                match stride {
                    2 => normalise::<2>(counts, errors, &mut [0.0; 2]),
                    4 => normalise::<4>(counts, errors, &mut [0.0; 4]),
                    8 => normalise::<4>(counts, errors, &mut [0.0; 8]),
                    12 => normalise::<4>(counts, errors, &mut [0.0; 12]),
                    _ => normalise::<4>(counts, errors, scales),
                }
            });
        },
    )?;
    Ok(())
}

/// `scales` is scratch as long as a row, which is a multiple of `LANES`.
#[inline(always)]
fn normalise<const LANES: usize>(counts: &[f64], errors: &mut [f64], scales: &mut [f64]) {
    let floored = |count: f64| if count > EPSILON { count } else { EPSILON };
    let scales = scales.as_chunks_mut::<LANES>().0;
    let (counts, errors) = (counts.as_chunks::<LANES>().0, errors.as_chunks_mut::<LANES>().0);
    for (strip, scale) in scales.iter_mut().enumerate() {
        *scale = counts.get(strip).map_or([1.0; LANES], |first| first.map(floored));
    }
    for row in counts.chunks_exact(scales.len()).skip(1) {
        for (sum, count) in scales.iter_mut().zip(row) {
            *sum = std::array::from_fn(|lane| sum[lane] + floored(count[lane]));
        }
    }
    scales.iter_mut().for_each(|sum| *sum = sum.map(f64::recip));
    for (row, out) in counts.chunks_exact(scales.len()).zip(errors.chunks_exact_mut(scales.len())) {
        for ((count, out), scale) in row.iter().zip(out).zip(scales.iter()) {
            *out = std::array::from_fn(|lane| floored(count[lane]) * scale[lane]);
        }
    }
}

/// One accuracy for each worker, with the errors spread evenly.
pub fn one_coin(context: &mut Context, engine: &Engine, errors: &mut Table) -> Result<()> {
    let (stride, labels) = (errors.stride(), engine.pairs.labels());
    engine.for_workers(context, errors, |workers, rows| {
        let mut rows = rows.chunks_exact_mut(stride);
        for pairs in workers.map(|worker| engine.pairs.of_worker(worker)) {
            let (right, wrong) = coin(&engine.counts, labels, pairs.clone(), engine.k);
            for (&label, row) in labels[pairs].iter().zip(&mut rows) {
                row.fill(wrong);
                row[label as usize] = right;
            }
        }
    })
}

/// The chance of the right answer and of each wrong one, from the counts of these pairs.
#[inline]
fn coin(counts: &Table, labels: &[u32], pairs: std::ops::Range<usize>, k: usize) -> (f64, f64) {
    let mut sums = [0.0; 2];
    counts.span(pairs.clone()).as_chunks::<2>().0.iter().for_each(|two| add(&mut sums, two));
    let answers = sums[0] + sums[1];
    let correct: f64 = pairs.map(|pair| counts.row(pair)[labels[pair] as usize]).sum();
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

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
