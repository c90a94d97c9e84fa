//! A fitted model, and reading it.

use super::Estimator;
use super::engine::Parameters;
use super::fit::Trace;
use super::posteriors::Posteriors;
use super::robust::{Robust, bent};
use super::table::Table;
use super::typical::Typical;
use crate::annotations::{Names, Pairs};
use crate::error::invalid;
use crate::{Context, Result, Warnings, memory};
use std::ops::{Deref, Range};
use std::sync::Arc;

/// A class prior, a confusion matrix for each worker, and the [`Posteriors`] of the tasks that were fitted.
#[derive(Debug)]
pub struct Model {
    pub(super) estimator: Estimator,
    pub(super) names: Names,
    pub(super) pairs: Arc<Pairs>,
    pub(super) parameters: Parameters,
    pub(super) prior_is_fixed: bool,
    pub(super) typical: Typical,
    /// The expected answers of each pair and tasks of each class, over all batches and with the history.
    pub(super) counts: Table,
    pub(super) class_totals: Vec<f64>,
    pub(super) robust: Option<Robust>,
    pub(super) classifier_trust: f64,
    pub(super) posteriors: Posteriors,
    pub(super) trace: Trace,
    pub(super) log_likelihood: f64,
    pub(super) warnings: Warnings,
}

impl Deref for Model {
    type Target = Posteriors;

    fn deref(&self) -> &Posteriors {
        &self.posteriors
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

    /// The number of workers.
    pub fn n_workers(&self) -> usize {
        self.names.workers.len()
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
        let (k, worker, labels) = (self.n_classes(), self.leader(worker), self.pairs.labels());
        let own = self.pairs.of_worker(worker);
        out.fill(0.0);
        if let Some(robust) = self.robust.as_ref().filter(|_| own.len() < k) {
            // The labels that it never gave share what its others leave, as they would for a worker of its skill.
            let unused = (0..k).filter(|&label| labels[own.clone()].binary_search(&(label as u32)).is_err());
            for label in unused {
                let entries = self.typical.entries(label).zip(&self.typical.diagonal).enumerate();
                for (out, (class, (typical, &diagonal))) in out[label * k..].iter_mut().zip(entries) {
                    *out = bent(typical, class == label, diagonal, robust.boosts[worker]);
                }
            }
            for class in 0..k {
                let left = 1.0 - own.clone().map(|pair| self.pair_errors(pair)[class]).sum::<f64>();
                let scale = left.max(0.0) / out[class..].iter().step_by(k).sum::<f64>();
                out[class..].iter_mut().step_by(k).for_each(|out| *out *= scale);
            }
        } else if self.estimator == Estimator::Robust && k == 1 {
            out[0] = 1.0;
        }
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

    /// How far the fit believed its classifier, from 0 (ignored, or none was given) to 1.
    pub fn classifier_trust(&self) -> f64 {
        self.classifier_trust
    }

    /// The warnings of its fit.
    pub fn warnings(&self) -> &Warnings {
        &self.warnings
    }
}
