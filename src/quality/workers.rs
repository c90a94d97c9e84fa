//! Each worker's record, judged by the fit's posterior. It is read from the model's expected counts, so
//! time grows with the (worker, label) pairs that occur and not with a matrix for each worker.

use super::{add, step_for, sum, sum_of_squares};
use crate::dawid_skene::Model;
use crate::{Context, Result, memory};
use fearless_simd::dispatch;

/// A share of a worker's answers below which a sum is rounding error.
const NEGLIGIBLE: f64 = 1e-9;

/// One worker's record. All but `answers` are NaN for a worker without answers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WorkerQuality {
    /// How many answers, with tasks' weights and the worker's history counted in.
    pub answers: f64,
    /// The expected share of them that are right.
    pub accuracy: f64,
    /// From -1 to 1: 1 is always right, 0 is answering without regard to the class, and below 0 is worse
    /// than that. With two classes it is sensitivity + specificity - 1.
    pub informedness: f64,
    /// From 0 to 1: the share of the doubt about a task's class that an answer removes once the worker's
    /// habits are known. A worker who always swaps classes has 1.
    pub information: f64,
}

/// Row-major `[worker][class]` matrices. An entry is NaN if the worker saw next to no task that it is about.
#[derive(Debug)]
pub struct ClassRates {
    /// The share of the class's tasks that the worker gave its label.
    pub sensitivity: Vec<f64>,
    /// The share of the other tasks that the worker did not give its label.
    pub specificity: Vec<f64>,
}

/// Every worker's record.
pub fn worker_report(context: &mut Context, model: &Model) -> Result<Vec<WorkerQuality>> {
    let mut report = context.filled(model.n_workers(), WorkerQuality::default())?;
    let ((threads, step), level) = (plan(context, model), context.instruction_set);
    context.for_each(threads, report.chunks_mut(step).enumerate(), |(part, report), _| {
        let mut seen = memory::zeroed(model.n_classes())?;
        dispatch!(level, _ => for (worker, quality) in (part * step..).zip(report) {
            *quality = judge(model, worker, &mut seen);
        });
        Ok(())
    })?;
    Ok(report)
}

/// Every worker's sensitivity and specificity for every class.
pub fn class_rates(context: &mut Context, model: &Model) -> Result<ClassRates> {
    let k = model.n_classes();
    let len = memory::elements([model.n_workers(), k])?;
    let (mut sensitivity, mut specificity) = (memory::zeroed(len)?, memory::zeroed(len)?);
    let (threads, step) = plan(context, model);
    let parts = sensitivity.chunks_mut(step * k).zip(specificity.chunks_mut(step * k)).enumerate();
    context.for_each(threads, parts, |(part, (sensitivity, specificity)), _| {
        let mut seen = memory::zeroed(k)?;
        let rows = sensitivity.chunks_exact_mut(k).zip(specificity.chunks_exact_mut(k));
        for (worker, (sensitivity, specificity)) in (part * step..).zip(rows) {
            write_rates(model, worker, &mut seen, sensitivity, specificity);
        }
        Ok(())
    })?;
    Ok(ClassRates { sensitivity, specificity })
}

/// The threads, and the workers in each step.
fn plan(context: &mut Context, model: &Model) -> (usize, usize) {
    let numbers = (model.pairs().len() + model.n_workers()).saturating_mul(model.n_classes() + 8);
    (context.threads_for(numbers), step_for(numbers / model.n_workers().max(1)))
}

/// Each label that the worker gave, and how often on tasks of each class.
#[inline(always)]
fn rows_of(model: &Model, worker: usize) -> impl Iterator<Item = (usize, &[f64])> {
    let pairs = model.pairs();
    pairs.of_worker(worker).map(|pair| (pairs.labels()[pair] as usize, model.pair_counts(pair)))
}

/// The expected number of right answers, and the number of all.
pub(super) fn right_and_answers(model: &Model, worker: usize) -> (f64, f64) {
    rows_of(model, worker).fold((0.0, 0.0), |(right, all), (label, row)| (right + row[label], all + sum(row)))
}

/// Sets `seen` to the worker's tasks of each class, and returns their sum.
#[inline(always)]
fn count_seen(model: &Model, worker: usize, seen: &mut [f64]) -> f64 {
    seen.fill(0.0);
    for (_, row) in rows_of(model, worker) {
        add(seen, row);
    }
    sum(seen)
}

#[inline(always)]
fn judge(model: &Model, worker: usize, seen: &mut [f64]) -> WorkerQuality {
    let answers = count_seen(model, worker, seen);
    if answers == 0.0 {
        return WorkerQuality { answers, accuracy: f64::NAN, informedness: f64::NAN, information: f64::NAN };
    }
    let (mut right, mut by_chance, mut purity, mut labels_used) = (0.0, 0.0, 0.0, 0.0);
    for (label, row) in rows_of(model, worker) {
        let given = sum(row);
        if given > 0.0 {
            right += row[label];
            by_chance += given * seen[label];
            purity += sum_of_squares(row) / given;
            labels_used += 1.0;
        }
    }
    let (accuracy, by_chance) = (right / answers, by_chance / (answers * answers));
    // The Gini impurity of the worker's tasks. Without any, nothing tells skill from habit.
    let doubt = 1.0 - sum_of_squares(seen) / (answers * answers);
    let share_of_doubt = |value: f64| if doubt > NEGLIGIBLE { value / doubt } else { 0.0 };
    let left = share_of_doubt(1.0 - purity / answers);
    // Goodman and Kruskal's tau, adjusted as R² is: random answers explain something too, if they are few.
    let can_tell = doubt > NEGLIGIBLE && answers > labels_used + NEGLIGIBLE;
    let information = if can_tell { 1.0 - left * (answers - 1.0) / (answers - labels_used) } else { 0.0 };
    WorkerQuality {
        answers: without_rounding_error(answers),
        accuracy: accuracy.min(1.0),
        informedness: share_of_doubt(accuracy - by_chance).clamp(-1.0, 1.0),
        information: information.clamp(0.0, 1.0),
    }
}

/// A whole number of answers is a sum of probabilities here, and must not print as 11.999999999999998.
#[inline(always)]
fn without_rounding_error(count: f64) -> f64 {
    let whole = count.round_ties_even();
    if (count - whole).abs() <= NEGLIGIBLE * count { whole } else { count }
}

fn write_rates(
    model: &Model,
    worker: usize,
    seen: &mut [f64],
    sensitivity: &mut [f64],
    specificity: &mut [f64],
) {
    let answers = count_seen(model, worker, seen);
    // Half a task, or less for a worker whose few answers are spread over many classes.
    let least = 0.5 * (answers / seen.len() as f64).min(1.0);
    let rate = |part: f64, whole: f64| if whole > least { (part / whole).clamp(0.0, 1.0) } else { f64::NAN };
    for ((sensitivity, specificity), &own) in sensitivity.iter_mut().zip(specificity.iter_mut()).zip(&*seen) {
        *sensitivity = if own > least { 0.0 } else { f64::NAN };
        *specificity = if answers - own > least { 1.0 } else { f64::NAN };
    }
    for (label, row) in rows_of(model, worker) {
        sensitivity[label] = rate(row[label], seen[label]);
        specificity[label] = 1.0 - rate(sum(row) - row[label], answers - seen[label]);
    }
}
