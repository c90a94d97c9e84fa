//! Dawid-Skene aggregation: the EM loop, its estimators and the fitted model.

mod classifier;
mod doubts;
mod em;
mod engine;
mod fit;
mod footprint;
mod kernel;
mod knowledge;
mod likelihood;
mod model;
mod options;
mod posteriors;
mod predict;
mod problem;
mod robust;
mod rows;
mod saved;
mod scoring;
mod table;
mod typical;
mod update;

pub use classifier::Classifier;
pub use fit::{fit, near_copies};
pub use footprint::estimate_memory;
pub use knowledge::{Gold, WorkerTables};
pub use model::Model;
pub use options::{Estimator, FitOptions, Stop};
pub use posteriors::{Posteriors, Verdict};
