//! A fitted model, and reading it.

use super::Estimator;
use super::engine::Parameters;
use super::fit::Trace;
use super::table::Table;
use crate::annotations::{Names, Pairs};
use crate::error::invalid;
use crate::{Buffer, Context, MISSING, Result, Warnings, memory};
use std::ops::Range;
use std::sync::Arc;

/// Probabilities this close to the largest tie with it.
const TIE: f64 = 1e-12;

/// A class prior, a confusion matrix for each worker, and the posterior of each task that was fitted.
#[derive(Debug)]
pub struct Model {
    pub(super) estimator: Estimator,
    pub(super) names: Names,
    pub(super) pairs: Arc<Pairs>,
    pub(super) parameters: Parameters,
    pub(super) counts: Table,
    pub(super) probas: Buffer<f64>,
    /// The tasks with neither votes nor gold, in order.
    pub(super) unlabelled: Vec<u32>,
    pub(super) trace: Trace,
    pub(super) log_likelihood: f64,
    pub(super) warnings: Warnings,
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

impl Model {
    /// How it was fitted.
    pub fn estimator(&self) -> Estimator {
        self.estimator
    }

    /// The ids of its tasks, workers and classes.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// The number of tasks.
    pub fn n_tasks(&self) -> usize {
        self.names.tasks.len()
    }

    /// The number of workers.
    pub fn n_workers(&self) -> usize {
        self.names.workers.len()
    }

    /// The number of classes.
    pub fn n_classes(&self) -> usize {
        self.names.classes.len()
    }

    /// The posterior, as a row-major `[task][class]` matrix.
    pub fn probas(&self) -> &[f64] {
        &self.probas
    }

    /// One task's posterior.
    #[inline]
    pub fn posterior(&self, task: usize) -> &[f64] {
        &self.probas[task * self.n_classes()..][..self.n_classes()]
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

    /// Writes the posterior in the context's layout.
    pub fn write_probas(&self, context: &mut Context, out: &mut [f64]) -> Result<()> {
        context.write_matrix(&self.probas, self.n_classes(), out)
    }

    /// The class prior.
    pub fn priors(&self) -> &[f64] {
        &self.parameters.priors
    }

    /// The (worker, label) pairs that the fit saw.
    pub fn pairs(&self) -> &Pairs {
        &self.pairs
    }

    /// For one of the [`pairs`](Self::pairs), the expected number of such answers on tasks of each true class.
    #[inline]
    pub fn pair_counts(&self, pair: usize) -> &[f64] {
        self.counts.row(pair)
    }

    /// For one of the [`pairs`](Self::pairs), the probability of that answer on a task of each true class.
    #[inline]
    pub fn pair_errors(&self, pair: usize) -> &[f64] {
        self.parameters.errors.row(pair)
    }

    /// The 0-based index of a worker given in the context's base.
    pub fn worker_index(&self, context: &Context, worker: i32) -> Result<usize> {
        let (base, n_workers) = (context.index_base, self.n_workers());
        let index = worker.checked_sub(base).and_then(|index| usize::try_from(index).ok());
        index.filter(|&index| index < n_workers).ok_or_else(|| {
            invalid!("worker is {worker}, but there are {n_workers} workers, counted from {base}")
        })
    }

    /// Writes some workers' `[worker][observed][true]` matrices in the context's layout.
    pub fn write_errors(&self, context: &Context, workers: Range<usize>, out: &mut [f64]) -> Result<()> {
        let (k, shape) = (self.n_classes(), [workers.len(), self.n_classes(), self.n_classes()]);
        let mut matrix = memory::zeroed(k * k)?;
        for (index, worker) in workers.enumerate() {
            self.write_worker_errors(worker, &mut matrix);
            for (label, row) in matrix.chunks_exact(k).enumerate() {
                row.iter().enumerate().for_each(|(class, &value)| {
                    out[context.layout.offset(shape, [index, label, class])] = value
                });
            }
        }
        Ok(())
    }

    /// Writes one worker's row-major `[observed][true]` matrix.
    pub fn write_worker_errors(&self, worker: usize, out: &mut [f64]) {
        let (k, own, labels) = (self.n_classes(), self.pairs.of_worker(worker), self.pairs.labels());
        out.fill(0.0);
        own.for_each(|pair| out[labels[pair] as usize * k..][..k].copy_from_slice(self.pair_errors(pair)));
    }

    /// Each iteration's value; higher is better. Its length is the number of iterations.
    pub fn loss_history(&self) -> &[f64] {
        &self.trace.values
    }

    /// Whether the fit ended because it gained less than `tol`.
    pub fn converged(&self) -> bool {
        self.trace.converged
    }

    /// The log-likelihood of all the votes, as the last E-step saw it.
    pub fn log_likelihood(&self) -> f64 {
        self.log_likelihood
    }

    /// The warnings of its fit.
    pub fn warnings(&self) -> &Warnings {
        &self.warnings
    }
}
