//! The class probabilities of some tasks, and the labels that follow from them.

use super::knowledge::TaskKnowledge;
use crate::annotations::Votes;
use crate::{Buffer, Context, MISSING, Result, memory};

/// Probabilities this close to the largest tie with it.
const TIE: f64 = 1e-12;

/// Each task's probability of each class.
#[derive(Debug)]
pub struct Posteriors {
    pub(super) k: usize,
    pub(super) probas: Buffer<f64>,
    /// The tasks of which nothing is known, in order.
    pub(super) unlabelled: Vec<u32>,
}

/// A task's most probable class.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verdict {
    /// The lowest of the classes that tie for the top.
    pub class: usize,
    /// Its probability.
    pub confidence: f64,
    /// Whether another class is as probable.
    pub tied: bool,
}

impl Verdict {
    /// From a task's probabilities.
    #[inline]
    pub fn of(probabilities: &[f64]) -> Self {
        let top = probabilities.iter().fold(0.0, |top, &value| if value > top { value } else { top });
        // No early exit: where the top lies cannot be predicted.
        let (mut class, mut at_top) = (0, 0);
        for (index, &value) in probabilities.iter().enumerate().rev() {
            let is_top = value >= top - TIE;
            class = std::hint::select_unpredictable(is_top, index, class);
            at_top += usize::from(is_top);
        }
        Self { class, confidence: probabilities[class], tied: at_top > 1 }
    }
}

impl Posteriors {
    pub(super) fn zeros(n_tasks: usize, k: usize) -> Result<Self> {
        Ok(Self { k, probas: Buffer::zeroed(memory::elements([n_tasks, k])?)?, unlabelled: Vec::new() })
    }

    /// Gives each task without votes its gold class, the classifier's probabilities, or else the prior, which
    /// counts as a label only if `is_labelled`.
    pub(super) fn fill_tasks_without_votes(
        &mut self,
        votes: &Votes,
        known: &TaskKnowledge,
        priors: &[f64],
        is_labelled: bool,
    ) -> Result<()> {
        let first_buckets = votes.blocks().iter().filter_map(|block| votes.buckets(block).next());
        for (task, _) in
            first_buckets.filter(|bucket| bucket.votes_per_task == 0).flat_map(|bucket| bucket.tasks())
        {
            let row = &mut self.probas[task * self.k..][..self.k];
            match (known.gold_of(task), &known.classifier) {
                (Some(gold), _) => {
                    row.iter_mut().enumerate().for_each(|(class, value)| *value = f64::from(class == gold))
                }
                (None, Some(classifier)) => row.copy_from_slice(classifier.priors.row(task)),
                (None, None) => {
                    row.copy_from_slice(priors);
                    if !is_labelled {
                        memory::push(&mut self.unlabelled, task as u32)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// The number of tasks.
    pub fn n_tasks(&self) -> usize {
        self.probas.len() / self.k
    }

    /// The number of classes.
    pub fn n_classes(&self) -> usize {
        self.k
    }

    /// The posterior, as a row-major `[task][class]` matrix.
    pub fn probas(&self) -> &[f64] {
        &self.probas
    }

    /// One task's posterior.
    #[inline]
    pub fn posterior(&self, task: usize) -> &[f64] {
        &self.probas[task * self.k..][..self.k]
    }

    /// One task's most probable class; `None` if it has neither votes nor gold.
    #[inline]
    pub fn verdict(&self, task: usize) -> Option<Verdict> {
        self.unlabelled.binary_search(&(task as u32)).is_err().then(|| Verdict::of(self.posterior(task)))
    }

    /// Fills `out`, which has a place for each task, with something of each task's verdict.
    pub fn write_verdicts<T: Send>(
        &self,
        context: &mut Context,
        out: &mut [T],
        pick: impl Fn(Option<Verdict>) -> T + Sync,
    ) -> Result<()> {
        const STEP: usize = 8192;
        let threads = context.threads_for(self.probas.len());
        context.for_each_uncancelled(threads, out.chunks_mut(STEP).enumerate(), |(step, out)| {
            out.iter_mut().enumerate().for_each(|(i, out)| *out = pick(self.verdict(step * STEP + i)));
        })
    }

    /// Writes each task's label in the context's base, or [`MISSING`].
    pub fn write_labels(&self, context: &mut Context, out: &mut [i32]) -> Result<()> {
        let base = context.index_base;
        self.write_verdicts(context, out, |verdict| {
            verdict.map_or(MISSING, |verdict| verdict.class as i32 + base)
        })
    }

    /// Writes 1 for each task whose label won a tie, and 0 for the others.
    pub fn write_ties(&self, context: &mut Context, out: &mut [u8]) -> Result<()> {
        self.write_verdicts(context, out, |verdict| u8::from(verdict.is_some_and(|verdict| verdict.tied)))
    }

    /// Writes the posterior in the context's layout.
    pub fn write_probas(&self, context: &mut Context, out: &mut [f64]) -> Result<()> {
        context.write_matrix(&self.probas, self.k, out)
    }
}
