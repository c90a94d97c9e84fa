//! What to fit, and when to stop.

use super::Classifier;
use super::knowledge::{Gold, WorkerTables};

/// How the workers' matrices are estimated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Estimator {
    /// Shrunk matrices, and probabilities that allow for votes that are not independent.
    #[default]
    Robust,
    /// Maximum likelihood, with a full matrix for each worker.
    Classic,
    /// One accuracy for each worker.
    OneCoin,
    /// Vote shares, with no iteration.
    Majority,
}

/// The value that each iteration appends to the loss history.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stop {
    /// The log-likelihood for each vote. It never falls.
    #[default]
    Likelihood,
    /// crowd-kit's objective, which can fall and so end a fit early.
    CrowdKit,
}

/// The settings of a fit, and what the user already knows.
#[derive(Clone, Copy, Debug)]
pub struct FitOptions<'a> {
    /// How the workers' matrices are estimated.
    pub estimator: Estimator,
    /// What the classic and one-coin estimators watch for convergence.
    pub stop: Stop,
    /// The most iterations.
    pub n_iter: usize,
    /// The fit ends when an iteration gains less. Negative infinity runs all `n_iter`.
    pub tol: f64,
    /// Tasks whose class is known.
    pub gold: Option<&'a Gold>,
    /// A class prior that is held fixed.
    pub prior: Option<&'a [f64]>,
    /// How many times each task counts.
    pub weights: Option<&'a [f64]>,
    /// Counts of the workers' earlier answers, added in every iteration.
    pub history: Option<&'a WorkerTables>,
    /// The workers' matrices for the first iteration.
    pub initial_errors: Option<&'a WorkerTables>,
    /// A classifier's probabilities for the same tasks.
    pub classifier: Option<&'a Classifier>,
}

impl Default for FitOptions<'_> {
    fn default() -> Self {
        Self {
            estimator: Estimator::default(),
            stop: Stop::default(),
            n_iter: 100,
            tol: 1e-5,
            gold: None,
            prior: None,
            weights: None,
            history: None,
            initial_errors: None,
            classifier: None,
        }
    }
}
