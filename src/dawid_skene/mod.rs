//! Dawid-Skene aggregation: the EM loop, its estimators and the fitted model.

mod em;
mod engine;
mod fit;
mod kernel;
mod knowledge;
mod likelihood;
mod model;
mod options;
mod table;

pub use fit::fit;
pub use knowledge::{Gold, WorkerTables};
pub use model::{Model, Verdict};
pub use options::{Estimator, FitOptions, Stop};
