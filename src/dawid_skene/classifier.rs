//! A classifier as one more source. Its calibrated probabilities take the place of the prior, task by task.
//!
//! They are calibrated before the fit, against single votes. Inside the fit, workers who share an error would
//! multiply their votes and outvote a good classifier.

use super::engine::sum_parts;
use super::problem::Problem;
use super::rows::{by_stride, update, weigh};
use super::scoring::softmax;
use super::table::Table;
use super::typical::{CROWD_ACCURACY, smoothed_accuracy};
use crate::math::ln;
use crate::noise::Probabilities;
use crate::sums::{add, dot};
use crate::{Buffer, Context, Result, memory};
use fearless_simd::dispatch;

/// The least probability that is believed.
const FLOOR: f64 = 1e-6;
/// The classifier is ignored under half the agreement that a weak one would show, with this correlation.
const WEAK_CORRELATION: f64 = 0.2;
/// The bounds on that, in standard errors. At one more, it counts in full.
const LEAST_AGREEMENT: (f64, f64) = (1.0, 2.0);
/// Steps of the calibration; more gain nothing.
const STEPS: usize = 30;
/// Times sqrt(log2 K): the first slope on the standardised scores.
const FIRST_SLOPE: f64 = 2.0;
/// Pseudo-tasks that damp each step of a class's bias.
const BIAS_TASKS: f64 = 20.0;
/// Times K: the pseudo-tasks that pull a column of the crowd's matrix to one coin.
const COIN_TASKS: f64 = 5.0;

/// A classifier's probabilities for each task.
#[derive(Debug)]
pub struct Classifier {
    pub(super) shape: [usize; 2],
    probabilities: Buffer<f64>,
}

impl Classifier {
    /// Copies a `[task][class]` matrix.
    pub fn new(view: &Probabilities) -> Result<Self> {
        const ROWS: usize = 256;
        let (n_tasks, k) = (view.rows(), view.classes());
        let mut probabilities = Buffer::zeroed(n_tasks * k)?;
        for (first, rows) in (0..).step_by(ROWS).zip(probabilities.chunks_mut(ROWS * k)) {
            view.read_rows(first..first + rows.len() / k, rows);
        }
        Ok(Self { shape: [n_tasks, k], probabilities })
    }

    fn row(&self, task: usize) -> &[f64] {
        &self.probabilities[task * self.shape[1]..][..self.shape[1]]
    }
}

/// What a fit uses of a classifier.
pub struct Calibrated {
    /// Each task's prior.
    pub priors: Table,
    /// The `[observed][true]` matrix of a single vote.
    pub crowd: Table,
    /// Above 0, and at most 1.
    pub trust: f64,
}

/// Sums `len` numbers over the tasks that have votes. `add_task` gets a task, its votes, its weight, a
/// row of scratch and the sums.
fn sum_tasks(
    context: &mut Context,
    problem: &Problem,
    len: usize,
    add_task: impl Fn(usize, &[u32], f64, &mut [f64], &mut [f64]) + Sync,
) -> Result<Vec<f64>> {
    let (votes, instruction_set) = (problem.votes(), context.instruction_set);
    let threads = context.threads_for(votes.len() * (8 + problem.k));
    let parts = context.map(threads, votes.split(threads), |blocks, pulse| {
        let (mut scratch, mut sums) = (memory::zeroed(problem.k)?, memory::zeroed(len)?);
        for block in blocks {
            pulse.check()?;
            dispatch!(instruction_set, _ => for bucket in votes.buckets(block).filter(|bucket| bucket.votes_per_task > 0) {
                for (task, votes) in bucket.tasks() {
                    add_task(task, votes, problem.known.weight_of(task), &mut scratch, &mut sums);
                }
            });
        }
        Ok(sums)
    })?;
    sum_parts(context, parts)
}

/// From 0 to 1, by how clearly the probabilities covary with the votes.
fn trust(context: &mut Context, problem: &Problem, classifier: &Classifier) -> Result<f64> {
    let (k, labels) = (problem.k, problem.pairs.labels());
    let mut means = sum_tasks(context, problem, 2 * k, |task, votes, weight, _, sums| {
        sums.iter_mut().zip(classifier.row(task)).for_each(|(sum, chance)| *sum += weight * chance);
        votes
            .iter()
            .for_each(|&vote| sums[k + labels[vote as usize] as usize] += weight / votes.len() as f64);
    })?;
    let n_tasks: f64 = means[k..].iter().sum();
    means.iter_mut().for_each(|mean| *mean /= n_tasks);
    let (chances, shares) = means.split_at(k);
    let sums = sum_tasks(context, problem, 2, |task, votes, weight, scratch, sums| {
        scratch
            .iter_mut()
            .zip(classifier.row(task))
            .zip(chances)
            .for_each(|((centred, chance), mean)| *centred = chance - mean);
        let voted = votes.iter().map(|&vote| scratch[labels[vote as usize] as usize]).sum::<f64>()
            / votes.len() as f64;
        let covariance = voted - dot(shares, scratch);
        add(sums, &[weight * covariance, weight * covariance * covariance]);
    })?;
    let least = (WEAK_CORRELATION / 2.0 * n_tasks.sqrt()).clamp(LEAST_AGREEMENT.0, LEAST_AGREEMENT.1);
    Ok((sums[0] / (sums[1] + 1e-12).sqrt() - least).clamp(0.0, 1.0))
}

/// What a step of the calibration sums over the tasks.
struct Step<'a> {
    problem: &'a Problem<'a>,
    scores: &'a Table,
    crowd: &'a Table,
    slope: f64,
    /// Padded so that the padding has no chance.
    biases: &'a [f64],
}

impl Step<'_> {
    /// Padded rows: the counts of the crowd's matrix, the predicted tasks of each class, and the slope's two
    /// derivatives.
    fn sums(&self, context: &mut Context) -> Result<Vec<f64>> {
        /// Tasks whose chances are found together, so that their exponentials fill the vectors.
        const GROUP: usize = 64;
        let (votes, k, instruction_set) = (self.problem.votes(), self.problem.k, context.instruction_set);
        let (threads, stride) = (context.threads_for(votes.len() * (8 + k)), self.scores.stride());
        let parts = context.map(threads, votes.split(threads), |blocks, pulse| {
            let (mut chances, mut sums) =
                (Table::new(GROUP, k)?, memory::zeroed(memory::elements([k + 2, stride])?)?);
            for bucket in blocks
                .iter()
                .flat_map(|block| votes.buckets(block))
                .filter(|bucket| bucket.votes_per_task > 0)
            {
                pulse.check()?;
                by_stride(
                    instruction_set,
                    stride,
                    #[inline(always)]
                    |stride| {
                        let mut tasks = bucket.tasks();
                        for offsets in bucket.offsets.chunks(GROUP) {
                            let chances = &mut chances.values_mut()[..offsets.len() * stride];
                            for (row, &offset) in chances.chunks_exact_mut(stride).zip(offsets) {
                                let scores = &self.scores.values()
                                    [(bucket.first_task + usize::from(offset)) * stride..];
                                update(row, [scores, self.biases], |_, _, [score, bias]| {
                                    self.slope * score + bias
                                });
                            }
                            softmax(chances, stride, 1.0);
                            for (chances, (task, votes)) in chances.chunks_exact_mut(stride).zip(&mut tasks) {
                                self.add_task(task, votes, chances, &mut sums);
                            }
                        }
                    },
                );
            }
            Ok(sums)
        })?;
        sum_parts(context, parts)
    }

    #[inline(always)]
    fn add_task(&self, task: usize, votes: &[u32], chances: &mut [f64], sums: &mut [f64]) {
        let (Problem { k, known, pairs, .. }, stride) = (self.problem, chances.len());
        let (scores, weight) = (&self.scores.values()[task * stride..][..stride], known.weight_of(task));
        let (counts, sums) = sums.split_at_mut(k * stride);
        let mean = weigh(chances, |class| scores[class]);
        let spread = weigh(chances, |class| (scores[class] - mean).powi(2));
        update(&mut sums[..stride], [chances], |_, sum, [chance]| sum + weight * chance);
        if let Some(gold) = known.gold_of(task) {
            chances.fill(0.0);
            chances[gold] = 1.0;
        }
        let (share, mut seen) = (weight / votes.len() as f64, 0.0);
        // A few labels are read before any count is stored, for the reason given in `annotations::counting`.
        for votes in votes.chunks(8) {
            let mut places = [0; 8];
            places
                .iter_mut()
                .zip(votes)
                .for_each(|(place, &vote)| *place = pairs.labels()[vote as usize] as usize * stride);
            for &place in &places[..votes.len()] {
                let said = &self.crowd.values()[place..][..stride];
                let scale = share / weigh(said, |class| chances[class]);
                seen += scale * weigh(said, |class| chances[class] * scores[class]);
                update(&mut counts[place..][..stride], [said, chances], |_, count, [said, chance]| {
                    count + scale * said * chance
                });
            }
        }
        add(&mut sums[stride..], &[seen - weight * mean, weight * spread]);
    }
}

/// Fits a slope and class biases to the classifier's log-probabilities, with one matrix for all single votes.
/// `None` if the classifier says nothing of the votes.
pub fn calibrate(
    context: &mut Context,
    problem: &Problem,
    classifier: &Classifier,
) -> Result<Option<Calibrated>> {
    let (k, trust) = (problem.k, trust(context, problem, classifier)?);
    if trust == 0.0 {
        return Ok(None);
    }
    let mut scores = Table::new(classifier.shape[0], k)?;
    scores.update_rows(context, |task, row| {
        row.iter_mut().zip(classifier.row(task)).for_each(|(score, chance)| *score = ln(chance.max(FLOOR)));
        let mean = row.iter().sum::<f64>() / k as f64;
        row.iter_mut().for_each(|score| *score -= mean);
    })?;
    let sizes = sum_tasks(context, problem, 2, |task, _, weight, _, sums| {
        add(sums, &[weight, weight * dot(scores.row(task), scores.row(task))])
    })?;
    let (n_tasks, variance) = (sizes[0], (sizes[1] / sizes[0]).max(1e-18));

    let coin = |accuracy: f64, on_diagonal: bool| {
        if on_diagonal { accuracy } else { (1.0 - accuracy) / (k - 1) as f64 }
    };
    let mut crowd = Table::new(k, k)?;
    crowd.update_rows(context, |label, row| {
        (0..k).for_each(|class| row[class] = coin(CROWD_ACCURACY, class == label))
    })?;
    let (mut slope, stride) = (FIRST_SLOPE * ((k as f64).log2() / variance).sqrt(), crowd.stride());
    let mut biases = memory::collect((0..stride).map(|class| if class < k { 0.0 } else { -1e300 }))?;
    let mut predicted = Vec::new();
    for step in 0..=STEPS {
        context.report(c"calibrating", step as u64, STEPS as u64)?;
        let sums = Step { problem, scores: &scores, crowd: &crowd, slope, biases: &biases }.sums(context)?;
        let (counts, derivatives) = (&sums[..k * stride], &sums[(k + 1) * stride..]);
        predicted = memory::copied(&sums[k * stride..][..k])?;
        if step == STEPS {
            break;
        }
        let mut tasks = memory::zeroed::<f64>(k)?;
        counts.chunks_exact(stride).for_each(|row| add(&mut tasks, row));
        let (accuracy, pull) =
            (smoothed_accuracy(counts.iter().step_by(stride + 1).sum(), n_tasks), COIN_TASKS * k as f64);
        crowd.update_rows(context, |label, row| {
            (0..k).for_each(|class| {
                row[class] = (counts[label * stride + class] + pull * coin(accuracy, class == label))
                    / (tasks[class] + pull)
            });
        })?;
        slope = (slope + derivatives[0] / (derivatives[1] + variance)).clamp(slope / 2.0, slope * 2.0);
        for (class, bias) in biases[..k].iter_mut().enumerate() {
            let wanted = problem.options.prior.map_or(tasks[class], |prior| prior[class] * n_tasks);
            *bias += ((wanted + BIAS_TASKS) / (predicted[class] + BIAS_TASKS)).ln() / 2.0;
        }
    }

    biases
        .iter_mut()
        .zip(&predicted)
        .for_each(|(bias, &tasks)| *bias = trust * *bias + (1.0 - trust) * ln(tasks / n_tasks));
    scores.update_rows(context, |_, row| {
        row.iter_mut().zip(&biases).for_each(|(score, bias)| *score = trust * slope * *score + bias);
        softmax(row, k, 1.0);
        row.iter_mut().for_each(|chance| *chance = chance.max(1e-30));
    })?;
    Ok(Some(Calibrated { priors: scores, crowd, trust }))
}
