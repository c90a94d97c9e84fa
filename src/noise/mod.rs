//! Label noise, from one label per example and the probabilities of a classifier.
//!
//! [`Examples`] checks labels and probabilities in one pass, and answers every question about them.
//! The free functions are the algebra of priors and noise matrices, and need no classifier.
//!
//! | matrix | entry | sums to 1 |
//! |---|---|---|
//! | confident joint, joint | `[given][true]` | the whole joint |
//! | noise matrix, P(given \| true) | `[given][true]` | each column |
//! | inverse noise matrix, P(true \| given) | `[true][given]` | each column |
//!
//! Labels come in the context's index base. Rows and classes in results count from 0.

mod calibration;
mod checks;
mod examples;
mod issues;
mod joint;
mod latent;
mod matrix;
mod posterior;
mod probabilities;
mod scan;
mod scores;
mod summary;

pub use calibration::{calibrate_confident_joint, joint_from_counts};
pub use checks::label_counts;
pub use examples::Examples;
pub use issues::{CountMethod, Filter, Issue, IssueOptions};
pub use joint::Thresholds;
pub use latent::{
    Latent, LatentOptions, PyMethod, compute_inv_noise_matrix, compute_noise_matrix_from_inverse, compute_py,
    compute_py_inv_noise_matrix, converge_estimates, estimate_latent, label_shares,
};
pub use matrix::Matrix;
pub use posterior::Posterior;
pub use probabilities::{Floats, Probabilities};
pub use scores::Score;
pub use summary::{ClassNoise, Overlap, Summary};
