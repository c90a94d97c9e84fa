//! How settled each task is, and where one more vote would help most.

use super::pooled::PooledCounts;
use super::{step_for, sum, sum_of, sum_of_squares};
use crate::annotations::counting;
use crate::dawid_skene::Model;
use crate::math::ln;
use crate::{Context, Result, memory};
use fearless_simd::dispatch;

/// Up to this many classes, a task's gain uses the whole pooled matrix. With more, the errors on a class of
/// probability under 1 in this many are spread evenly, which keeps the time linear in the classes.
const EXACT_CLASSES: usize = 16;

/// What a posterior says of its task.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TaskQuality {
    /// The probability of the most probable class.
    pub confidence: f64,
    /// The posterior's entropy, in nats.
    pub entropy: f64,
    /// How much one more vote, from a worker like the pooled crowd, is expected to lower the Brier score.
    /// It has single precision.
    pub gain: f64,
}

/// Tasks between two chances to cancel a serial pass.
const STEP: usize = 1 << 20;

/// Every task's confidence, entropy and gain. A task without votes has those of the prior.
pub fn task_report(context: &mut Context, model: &Model) -> Result<Vec<TaskQuality>> {
    let (k, level, voter) = (model.n_classes(), context.instruction_set, Voter::typical(context, model)?);
    let mut report = context.filled(model.n_tasks(), TaskQuality::default())?;
    let (threads, step) = (context.threads_for(model.probas().len().saturating_mul(6)), step_for(8 * k));
    let parts = report.chunks_mut(step).zip(model.probas().chunks(step * k));
    context.for_each(threads, parts, |(report, probas), _| {
        let mut terms = memory::copied(probas)?;
        let mut scratch = memory::zeroed(2 * voter.labels.len())?;
        dispatch!(level, _ => {
            terms.iter_mut().for_each(|term| *term *= ln(*term));
            let rows = probas.chunks_exact(k).zip(terms.chunks_exact(k));
            for (quality, (posterior, terms)) in report.iter_mut().zip(rows) {
                *quality = TaskQuality {
                    confidence: posterior.iter().fold(0.0, |top, &value| if value > top { value } else { top }),
                    entropy: sum(terms).abs(),
                    gain: voter.gain(posterior, &mut scratch),
                };
            }
        });
        Ok(())
    })?;
    Ok(report)
}

/// The tasks by falling gain; of equal ones, the lowest first.
pub fn rank_by_gain(context: &mut Context, report: &[TaskQuality]) -> Result<Vec<u32>> {
    const BITS: usize = 11;
    // A stable radix sort. Gains are not negative, so their bits are ordered as they are.
    let key = |(quality, task): (&TaskQuality, u32)| [!(quality.gain as f32).to_bits(), task];
    let (mut keys, mut sorted) = (memory::with_capacity(report.len())?, memory::zeroed(report.len())?);
    for report in report.chunks(STEP) {
        context.poll()?;
        keys.extend(report.iter().zip(keys.len() as u32..).map(key));
    }
    for shift in (0..32).step_by(BITS) {
        let digit = |key: [u32; 2]| (key[0] >> shift) as usize % (1 << BITS);
        let mut places = [0u32; 1 << BITS];
        counting::count(&keys, digit, &mut places);
        counting::starts(&mut places);
        for keys in keys.chunks(STEP) {
            context.poll()?;
            counting::scatter(keys, digit, |key| key, &mut places, &mut sorted);
        }
        std::mem::swap(&mut keys, &mut sorted);
    }
    memory::collect(keys.iter().map(|key| key[1]))
}

/// A worker who answers as the pooled crowd does.
struct Voter {
    /// The labels that it can give.
    labels: Vec<usize>,
    /// Row-major `[true][position in labels]` probabilities.
    answers: Vec<f64>,
    /// For each class: where its own label is in `labels`, if it is.
    own_position: Vec<Option<usize>>,
    /// For each class: the chance of its own label, and of each other if errors were spread evenly.
    coins: Vec<[f64; 2]>,
}

impl Voter {
    fn typical(context: &mut Context, model: &Model) -> Result<Self> {
        let PooledCounts { labels, counts } = PooledCounts::new(context, model)?;
        let (k, n_labels) = (model.n_classes(), labels.len());
        let mut answers = memory::zeroed(counts.len())?;
        crate::Layout::ColumnMajor.write(&counts, k, &mut answers);
        let own_position = memory::collect((0..k).map(|class| labels.binary_search(&class).ok()))?;
        let mut coins = memory::with_capacity(k)?;
        for (row, own) in answers.chunks_exact_mut(n_labels.max(1)).zip(&own_position) {
            // One more answer, spread evenly, keeps a class with few tasks from looking error-free.
            let (scale, extra) = (1.0 / (sum(row) + 1.0), 1.0 / n_labels as f64);
            row.iter_mut().for_each(|count| *count = (*count + extra) * scale);
            coins.push(
                own.map_or([0.0, extra], |own| [row[own], (1.0 - row[own]) / (n_labels - 1).max(1) as f64]),
            );
        }
        Ok(Self { labels, answers, own_position, coins })
    }

    /// The expected rise in the sum of squared probabilities, which is the expected fall in the Brier score.
    /// With j the joint probability of an answer and a class, the sum becomes Σ_answer (Σ_class j²) / (Σ_class j).
    #[inline(always)]
    fn gain(&self, posterior: &[f64], scratch: &mut [f64]) -> f64 {
        let n_labels = self.labels.len();
        scratch.fill(0.0);
        let (chances, squares) = scratch.split_at_mut(n_labels);
        let least = if posterior.len() <= EXACT_CLASSES { 0.0 } else { 1.0 / EXACT_CLASSES as f64 };
        let (mut even_chance, mut even_square) = (f64::MIN_POSITIVE, 0.0);
        for (class, (&probability, &[right, wrong])) in posterior.iter().zip(&self.coins).enumerate() {
            if probability >= least {
                let answers = &self.answers[class * n_labels..][..n_labels];
                for ((chance, square), answer) in chances.iter_mut().zip(squares.iter_mut()).zip(answers) {
                    let joint = probability * answer;
                    *chance += joint;
                    *square += joint * joint;
                }
            } else if probability > f64::EPSILON {
                let (right, wrong) = (probability * right, probability * wrong);
                even_chance += wrong;
                even_square += wrong * wrong;
                if let Some(own) = self.own_position[class] {
                    chances[own] += right - wrong;
                    squares[own] += right * right - wrong * wrong;
                }
            }
        }
        let after =
            sum_of(squares, chances, |square, chance| (square + even_square) / (chance + even_chance));
        let gain = after - sum_of_squares(posterior);
        // Rounding error must not decide the order of tasks that are settled, or alike.
        if gain > 1e-14 { f64::from(gain as f32) } else { 0.0 }
    }
}
