//! Tables and arrays from files, and writing files safely.
//!
//! The readers take files as labelling tools and spreadsheets save them. Where a file can be read in two
//! ways, they stop and name the line and the [`TableOptions`] field that settles it, spelt as its flag.

mod atomic;
mod classes;
mod classifier;
mod examples;
mod gold;
mod input;
mod labels;
mod npy;
mod options;
mod probabilities;
mod readings;
mod roles;
mod row_ids;
mod spelling;
mod table;
mod votes;

pub use atomic::write_atomically;
pub use classifier::align_probabilities;
pub use examples::{ExampleFiles, read_examples};
pub use gold::read_gold;
pub use input::Input;
pub use options::{Na, SimilarLabels, TableOptions};
pub use probabilities::{Numbers, ProbabilityFile, read_probabilities};
pub use spelling::{is_formula, match_names, spelt};
pub use table::{MAX_COLUMNS, MAX_LINE};
pub use votes::{VoteFile, read_votes, read_votes_for_model};
