//! How far the votes agree, beyond what chance would give. No model is involved.

use super::{add, sum, sum_of_squares};
use crate::annotations::{Annotations, Id};
use crate::context::LARGEST_COUNT;
use crate::error::{ensure, invalid};
use crate::{Context, Result, memory};

/// A coefficient of agreement: 1 is perfect, 0 is chance, and below 0 is systematic disagreement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Agreement {
    /// Krippendorff's alpha, for classes without an order.
    #[default]
    NominalAlpha,
    /// Krippendorff's alpha, for classes that are ranks.
    OrdinalAlpha,
    /// Krippendorff's alpha, for classes that are numbers.
    IntervalAlpha,
    /// Fleiss' kappa. Where tasks have unequal numbers of votes, each task still counts the same.
    FleissKappa,
}

/// What else is known of the classes and the tasks.
#[derive(Clone, Copy, Debug, Default)]
pub struct AgreementOptions<'a> {
    /// The number that each class stands for, in the ordinal and interval alpha. By default it is the class's
    /// id, which must then be a number, unless there are only two classes.
    pub class_values: Option<&'a [f64]>,
    /// How many times each task counts.
    pub weights: Option<&'a [f64]>,
}

/// The agreement on the tasks that have two or more votes.
pub fn agreement(
    context: &mut Context,
    annotations: &Annotations,
    measure: Agreement,
    options: &AgreementOptions,
) -> Result<f64> {
    check(context, annotations, options)?;
    let tasks = PairableTasks { annotations, weights: options.weights };
    let (positions, tally) = match measure {
        Agreement::NominalAlpha | Agreement::FleissKappa => {
            (None, tasks.tally(context, measure == Agreement::FleissKappa, None)?)
        }
        Agreement::OrdinalAlpha | Agreement::IntervalAlpha => {
            let mut positions = class_values(context, annotations, options)?;
            if measure == Agreement::OrdinalAlpha {
                positions = mid_ranks(&positions, &tasks.tally(context, false, None)?.classes)?;
            }
            rescale(&mut positions);
            let tally = tasks.tally(context, false, Some(&positions))?;
            (Some(positions), tally)
        }
    };
    let total = sum(&tally.classes);
    let shares = memory::collect(tally.classes.iter().map(|count| count / total))?;
    let by_chance = positions.map_or(1.0 - sum_of_squares(&shares), |at| 2.0 * variance(&at, &shares));
    ensure!(by_chance > 0.0, "agreement is undefined: every vote on the tasks with two or more is the same");
    if measure == Agreement::FleissKappa {
        return Ok(1.0 - tally.disagreement / total / by_chance);
    }
    // Alpha draws its chance pairs without replacement.
    ensure!(total > 1.0, "the weights make {total} votes in all, but a weight is a number of tasks");
    Ok(1.0 - tally.disagreement / total / (by_chance * total / (total - 1.0)))
}

fn check(context: &Context, annotations: &Annotations, options: &AgreementOptions) -> Result<()> {
    if let Some(values) = options.class_values {
        let (len, k) = (values.len(), annotations.n_classes());
        ensure!(len == k, "there are {len} class values, but {k} classes");
        if let Some(at) = values.iter().position(|value| !value.is_finite()) {
            return Err(invalid!(
                "class_values[{}] is {}, but it must be finite",
                context.shown(at),
                values[at]
            ));
        }
    }
    if let Some(weights) = options.weights {
        let (len, n_tasks) = (weights.len(), annotations.n_tasks());
        ensure!(len == n_tasks, "there are {len} weights, but {n_tasks} tasks");
        if let Some(at) = weights.iter().position(|weight| !(0.0..=LARGEST_COUNT).contains(weight)) {
            let (at, weight) = (context.shown(at), weights[at]);
            return Err(invalid!("weights[{at}] is {weight:?}, but it must be from 0 to {LARGEST_COUNT:e}"));
        }
    }
    Ok(())
}

fn class_values(
    context: &Context,
    annotations: &Annotations,
    options: &AgreementOptions,
) -> Result<Vec<f64>> {
    let classes = &annotations.names().classes;
    if let Some(values) = options.class_values {
        return memory::copied(values);
    }
    let mut values = memory::with_capacity(classes.len())?;
    for (index, id) in classes.iter().enumerate() {
        let value = match id {
            // Two classes are one step apart, whatever their names.
            _ if classes.len() <= 2 => Some(index as f64),
            Id::Index(index) => Some(index as f64),
            Id::Integer(value) => Some(value as f64),
            Id::Text(text) => str::from_utf8(text).ok().and_then(|text| text.trim().parse().ok()),
        };
        values.push(value.filter(|value: &f64| value.is_finite()).ok_or_else(|| {
            let name = id.quoted(context.index_base);
            invalid!("the class {name} is not a number, so ordinal and interval alpha need class values")
        })?);
    }
    Ok(values)
}

/// Each class's middle rank among all the votes. Krippendorff's ordinal distance is the interval distance
/// between these.
fn mid_ranks(values: &[f64], counts: &[f64]) -> Result<Vec<f64>> {
    let mut order = memory::collect(0..values.len())?;
    order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (mut ranks, mut below) = (memory::zeroed(values.len())?, 0.0);
    for equals in order.chunk_by(|&a, &b| values[a] == values[b]) {
        let count: f64 = equals.iter().map(|&class| counts[class]).sum();
        equals.iter().for_each(|&class| ranks[class] = below + count / 2.0);
        below += count;
    }
    Ok(ranks)
}

/// Brings the largest size near 1, exactly, so that squares neither overflow nor vanish.
fn rescale(positions: &mut [f64]) {
    let largest = positions.iter().fold(f64::MIN_POSITIVE, |largest, position| position.abs().max(largest));
    let unit = crate::math::power_of_two(crate::math::split_exponent(largest).1);
    positions.iter_mut().for_each(|position| *position /= unit);
}

fn variance(positions: &[f64], shares: &[f64]) -> f64 {
    // Measured from a class that has votes, the variance is exactly 0 if all of them stand there.
    let origin = shares.iter().position(|&share| share > 0.0).map_or(0.0, |class| positions[class]);
    let offsets = || positions.iter().map(|position| position - origin).zip(shares);
    let mean: f64 = offsets().map(|(offset, share)| offset * share).sum();
    offsets().map(|(offset, share)| (offset - mean).powi(2) * share).sum()
}

/// The tasks with two or more votes.
struct PairableTasks<'a> {
    annotations: &'a Annotations,
    weights: Option<&'a [f64]>,
}

struct Tally {
    /// The weight of each class's votes.
    classes: Vec<f64>,
    /// The sum, over the votes, of their weight times their mean distance to their task's other votes.
    disagreement: f64,
}

impl PairableTasks<'_> {
    /// With `by_task`, a task's votes share its weight. Without `positions`, unlike classes are 1 apart.
    fn tally(&self, context: &mut Context, by_task: bool, positions: Option<&[f64]>) -> Result<Tally> {
        let (votes, labels) = (self.annotations.votes(), self.annotations.pairs().labels());
        let k = self.annotations.n_classes();
        let threads = context.threads_for(votes.len().saturating_mul(3));
        let parts = context.map(threads, votes.split(threads), |blocks, pulse| {
            let mut tally = Tally { classes: memory::zeroed(k)?, disagreement: 0.0 };
            let mut last_seen = memory::filled(k, (usize::MAX, 0))?;
            for bucket in blocks.iter().flat_map(|block| votes.buckets(block)) {
                pulse.check()?;
                if bucket.votes_per_task < 2 {
                    continue;
                }
                let m = bucket.votes_per_task as f64;
                let (share, per_other) = (if by_task { 1.0 / m } else { 1.0 }, 1.0 / (m - 1.0));
                for (task, votes) in bucket.tasks() {
                    let weight = share * self.weights.map_or(1.0, |weights| weights[task]);
                    let classes = || votes.iter().map(|&pair| labels[pair as usize] as usize);
                    classes().for_each(|class| tally.classes[class] += weight);
                    let distances = match positions {
                        Some(positions) => squared_distances(classes().map(|class| positions[class]), m),
                        None => m * (m - 1.0) - 2.0 * alike_pairs(classes(), task, &mut last_seen) as f64,
                    };
                    tally.disagreement += weight * distances * per_other;
                }
            }
            Ok(tally)
        })?;
        let mut all = Tally { classes: memory::zeroed(k)?, disagreement: 0.0 };
        for part in parts {
            add(&mut all.classes, &part.classes);
            all.disagreement += part.disagreement;
        }
        let weighted = if self.weights.is_some() { " and a weight above 0" } else { "" };
        ensure!(
            sum(&all.classes) > 0.0,
            "no task has two votes{weighted}, so there is no agreement to measure"
        );
        Ok(all)
    }
}

/// How many unordered pairs of a task's votes are alike. `last_seen` has each class's latest task and count,
/// so that it needs no clearing.
#[inline(always)]
fn alike_pairs(classes: impl Iterator<Item = usize>, task: usize, last_seen: &mut [(usize, u64)]) -> u64 {
    classes.fold(0, |pairs, class| {
        let (seen_in, count) = last_seen[class];
        let earlier = std::hint::select_unpredictable(seen_in == task, count, 0);
        last_seen[class] = (task, earlier + 1);
        pairs + earlier
    })
}

/// The sum of squared differences over the ordered pairs of `m` positions.
#[inline(always)]
fn squared_distances(mut positions: impl Iterator<Item = f64>, m: f64) -> f64 {
    let origin = positions.next().unwrap_or(0.0);
    let offsets = positions.map(|position| position - origin);
    let (sum, squares) = offsets.fold((0.0, 0.0), |(sum, squares), x| (sum + x, squares + x * x));
    2.0 * (m * squares - sum * sum)
}
