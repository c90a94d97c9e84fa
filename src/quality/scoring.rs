//! A model's labels and probabilities, against classes that are known.

use super::{add, sum_of_squares};
use crate::dawid_skene::{Gold, Model, Verdict};
use crate::error::ensure;
use crate::math::ln;
use crate::{Context, Result, Warning, memory};

/// The log-loss takes no probability for smaller, so that one sure mistake does not make it infinite.
const LEAST_PROBABILITY: f64 = 1e-10;
/// The calibration error groups tasks by confidence in so many equal ranges.
const BINS: usize = 10;
/// Tasks in a step. It is fixed, so that threads do not change how sums round.
const STEP: usize = 1 << 14;

/// Means over the tasks that have both gold and a label.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scores {
    /// How many such tasks there are.
    pub n_tasks: usize,
    /// The share whose label is right.
    pub accuracy: f64,
    /// The mean F1 of the classes that are the gold or the label of one of them.
    pub macro_f1: f64,
    /// Minus the natural logarithm of the true class's probability, which is taken as at least 1e-10.
    pub log_loss: f64,
    /// The squared distance from the probabilities to the truth, from 0 to 2.
    pub brier: f64,
    /// The gap between confidence and accuracy, within ten equal ranges of confidence.
    pub calibration_error: f64,
}

struct Sums {
    log_loss: f64,
    brier: f64,
    /// Confidence less accuracy, in each range of confidence.
    gaps: [f64; BINS],
    /// For each class: its right labels, and the times that it is the label or the gold.
    classes: Vec<[f64; 2]>,
}

impl Sums {
    fn new(k: usize) -> Result<Self> {
        Ok(Self { log_loss: 0.0, brier: 0.0, gaps: [0.0; BINS], classes: memory::zeroed(k)? })
    }

    #[inline]
    fn count(&mut self, posterior: &[f64], verdict: Verdict, truth: usize) {
        let hit = f64::from(verdict.class == truth);
        self.log_loss -= ln(posterior[truth].max(LEAST_PROBABILITY));
        self.brier += (sum_of_squares(posterior) - 2.0 * posterior[truth] + 1.0).max(0.0);
        self.gaps[((verdict.confidence * BINS as f64) as usize).min(BINS - 1)] += verdict.confidence - hit;
        self.classes[truth][0] += hit;
        self.classes[truth][1] += 1.0;
        self.classes[verdict.class][1] += 1.0;
    }

    fn merge(mut self, other: &Self) -> Self {
        self.log_loss += other.log_loss;
        self.brier += other.brier;
        add(&mut self.gaps, &other.gaps);
        add(self.classes.as_flattened_mut(), other.classes.as_flattened());
        self
    }
}

/// Scores a model. The gold should be new to it: a task whose class the fit was told is always right.
pub fn score(context: &mut Context, model: &Model, gold: &Gold) -> Result<Scores> {
    let (k, truths) = (model.n_classes(), gold.by_task(context, model.names())?);
    let n_known = truths.iter().filter(|&&truth| truth >= 0).count();
    let threads = context.threads_for(n_known.saturating_mul(2 * k + 10));
    let parts = context.map(threads, truths.chunks(STEP).enumerate(), |(step, truths), _| {
        let mut sums = Sums::new(k)?;
        for (task, verdict, truth) in scored(model, step * STEP, truths) {
            sums.count(model.posterior(task), verdict, truth);
        }
        Ok(sums)
    })?;
    let Sums { log_loss, brier, gaps, mut classes } = parts.iter().fold(Sums::new(k)?, Sums::merge);
    classes.retain(|[_, mentions]| *mentions > 0.0);
    let total = |term: fn(&[f64; 2]) -> f64| classes.iter().map(term).sum::<f64>();
    let n = total(|[_, mentions]| mentions / 2.0);
    ensure!(n > 0.0, "there is nothing to score: no task of the gold has a label in the model");
    if n_known > n as usize {
        let message = format!("{} of the gold's tasks had no votes to score", n_known - n as usize);
        context.warn(Warning::OddInput, message);
    }
    Ok(Scores {
        n_tasks: n as usize,
        accuracy: total(|[right, _]| *right) / n,
        macro_f1: total(|[right, mentions]| 2.0 * right / mentions) / classes.len() as f64,
        log_loss: log_loss / n,
        brier: brier / n,
        calibration_error: gaps.iter().map(|gap| gap.abs()).sum::<f64>() / n,
    })
}

/// The tasks that [`score`] uses, counted in a row-major `[label][true]` matrix.
pub fn confusion(context: &mut Context, model: &Model, gold: &Gold) -> Result<Vec<f64>> {
    let k = model.n_classes();
    let mut counts = memory::zeroed(memory::elements([k, k])?)?;
    for (step, truths) in gold.by_task(context, model.names())?.chunks(STEP).enumerate() {
        context.poll()?;
        scored(model, step * STEP, truths)
            .for_each(|(_, verdict, truth)| counts[verdict.class * k + truth] += 1.0);
    }
    Ok(counts)
}

/// Each task from `first` on that has both gold and a label, with its verdict and its true class.
fn scored(model: &Model, first: usize, truths: &[i32]) -> impl Iterator<Item = (usize, Verdict, usize)> {
    let known = (first..).zip(truths).filter(|&(_, &truth)| truth >= 0);
    known.filter_map(|(task, &truth)| Some((task, model.verdict(task)?, truth as usize)))
}
