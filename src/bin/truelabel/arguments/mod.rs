//! The commands and their flags. The doc comments here are the text of `--help`.

mod tables;
mod values;

pub use values::{ESTIMATORS, FILTERS, name_of};

use clap::{Args, Parser, Subcommand};
use std::path::{Path, PathBuf};
use tables::{AnyTable, VoteTable};
use truelabel::dawid_skene::{Estimator, FitOptions, Stop};
use truelabel::noise::{Filter, PyMethod, Score};
use values::{PY_METHODS, SCORES, STOPS, file_name, number, one_of, resamples, share};

/// Finds the true labels behind noisy ones.
///
/// Results go to standard output as CSV, and a summary to standard error. A file named - is standard input.
/// The exit status is 0, 1 for bad input, or 2 for bad usage.
#[derive(Parser)]
#[command(
    name = "truelabel",
    version,
    after_help = "\
Examples:
  truelabel aggregate votes.csv -o labels.csv --report report.html
  truelabel workers votes.csv
  truelabel issues --labels labels.npy --probs pred_probs.npy
  truelabel aggregate --help"
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct Common {
    /// Write the results here instead of to standard output
    #[arg(short, long, global = true, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The most threads to use; 0 means all
    #[arg(long, global = true, default_value_t = 0, value_name = "N")]
    pub threads: usize,
    /// Show only warnings and errors
    #[arg(short, long, global = true)]
    pub quiet: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Find each task's label from several workers' votes
    #[command(after_help = "\
Writes task,label,confidence.

Examples:
  truelabel aggregate votes.csv -o labels.csv --report report.html
  truelabel aggregate votes.csv --gold gold.csv --probas --save crowd.model
  truelabel aggregate votes.csv --probs probs.csv
  truelabel aggregate batch.csv --task-column Input.url --label-column Answer.sentiment
  truelabel aggregate panel.csv --raters ann,bo,cy --prior healthy=0.9,ill=0.1
  zcat votes.jsonl.gz | truelabel aggregate -")]
    Aggregate(Aggregate),
    /// Label new tasks with a saved model
    #[command(after_help = "\
Writes task,label,confidence. A worker who is new to the model counts as a typical one.

Examples:
  truelabel aggregate votes.csv --save crowd.model -o labels.csv
  truelabel predict crowd.model new-votes.csv --probas")]
    Predict(Predict),
    /// Say how far each worker can be trusted
    #[command(after_help = "\
Writes worker,answers,accuracy,accuracy_low,accuracy_high,informedness,information,copy_of.

Examples:
  truelabel workers votes.csv
  truelabel workers votes.csv --gold gold.csv --per-class -o workers.csv")]
    Workers(Workers),
    /// List the examples whose one label is probably wrong, from a classifier's probabilities
    #[command(after_help = "\
Writes row,given,suggested,score, worst first. Rows count from 0.

Examples:
  truelabel issues --labels labels.npy --probs pred_probs.npy --report issues.html
  truelabel issues --labels train.csv --label-column species --probs probs.csv --filter-by both")]
    Issues(Issues),
    /// Estimate the true class shares, and how labels are confused
    #[command(after_help = "\
Writes true,given,prior,noise,inverse_noise,count for each pair of classes:
P(true), P(given | true), P(true | given) and the number of such examples.

Examples:
  truelabel noise --labels labels.npy --probs pred_probs.npy
  truelabel noise --labels labels.csv --probs probs.csv --py-method mle")]
    Noise(Noise),
}

impl Command {
    /// Refuses a flag that would do nothing.
    pub fn check(&self) -> Result<(), String> {
        let table = match self {
            Self::Aggregate(Aggregate { fit, .. }) | Self::Workers(Workers { fit, .. })
                if fit.probs.is_none() =>
            {
                &fit.table
            }
            Self::Predict(Predict { table, .. }) => table,
            _ => return Ok(()),
        };
        let message = "--classes names the columns of --probs, which is not given";
        if table.options().classes.is_empty() { Ok(()) } else { Err(message.into()) }
    }

    /// The files that it reads, and those that it writes besides the results.
    pub fn paths(&self) -> (Vec<&Path>, Vec<&Path>) {
        fn given<'a>(paths: &[Option<&'a PathBuf>]) -> Vec<&'a Path> {
            paths.iter().flatten().map(|path| path.as_path()).collect()
        }
        match self {
            Self::Aggregate(Aggregate { fit, score, report, save, .. }) => (
                given(&[Some(&fit.file), fit.gold.as_ref(), fit.probs.as_ref(), score.as_ref()]),
                given(&[report.as_ref(), save.as_ref()]),
            ),
            Self::Predict(Predict { model, file, .. }) => (vec![model, file], Vec::new()),
            Self::Workers(Workers { fit, .. }) => {
                (given(&[Some(&fit.file), fit.gold.as_ref(), fit.probs.as_ref()]), Vec::new())
            }
            Self::Issues(Issues { files, report, .. }) => {
                (vec![&files.labels, &files.probs], given(&[report.as_ref()]))
            }
            Self::Noise(Noise { files, .. }) => (vec![&files.labels, &files.probs], Vec::new()),
        }
    }
}

#[derive(Args)]
pub struct Aggregate {
    /// Add a column p_<class> for each class
    #[arg(long)]
    pub probas: bool,
    /// Write a page with charts
    #[arg(long, value_name = "PAGE.html", value_parser = file_name)]
    pub report: Option<PathBuf>,
    /// Save the model, for `predict`
    #[arg(long, value_name = "MODEL", value_parser = file_name)]
    pub save: Option<PathBuf>,
    /// Score the result against these true labels, leaving out the tasks in --gold
    #[arg(long, value_name = "FILE")]
    pub score: Option<PathBuf>,
    #[command(flatten)]
    pub fit: Fit,
}

#[derive(Args)]
pub struct Predict {
    /// What `aggregate --save` wrote
    #[arg(value_parser = file_name)]
    pub model: PathBuf,
    /// Votes on new tasks, in any form that `aggregate` reads
    pub file: PathBuf,
    /// Add a column p_<class> for each class
    #[arg(long)]
    pub probas: bool,
    #[command(flatten)]
    pub table: VoteTable,
}

#[derive(Args)]
pub struct Workers {
    /// Add each class's sensitivity and specificity
    #[arg(long)]
    pub per_class: bool,
    #[command(flatten)]
    pub fit: Fit,
}

#[derive(Args)]
pub struct Fit {
    /// CSV, TSV or JSON Lines, with the columns task,worker,label or with a column for each rater
    pub file: PathBuf,
    /// How the workers are modelled
    #[arg(long, value_parser = one_of(ESTIMATORS), default_value = name_of(ESTIMATORS, Estimator::default()))]
    pub estimator: Estimator,
    /// What the classic and one-coin estimators watch for convergence
    #[arg(long, value_parser = one_of(STOPS), default_value = name_of(STOPS, Stop::default()))]
    pub stop: Stop,
    /// The most iterations
    #[arg(long, value_name = "N", default_value_t = FitOptions::default().n_iter)]
    pub n_iter: usize,
    /// Stop when an iteration gains less; -inf runs them all
    #[arg(long, value_name = "X", allow_hyphen_values = true, value_parser = number, default_value_t = FitOptions::default().tol)]
    pub tol: f64,
    /// Tasks whose class is known, with the columns task,label
    #[arg(long, value_name = "FILE")]
    pub gold: Option<PathBuf>,
    /// A classifier's probabilities for the tasks, as more evidence: .npy or a table
    #[arg(long, value_name = "FILE")]
    pub probs: Option<PathBuf>,
    /// Hold the class shares fixed, as in cat=0.9,dog=0.1
    #[arg(long, value_name = "SHARES", value_delimiter = ',', allow_hyphen_values = true, value_parser = share)]
    pub prior: Vec<(String, f64)>,
    /// How many more fits the 95% intervals come from; 0 leaves them out [default: 100, down to 20 on large data]
    #[arg(long, value_name = "N", value_parser = resamples)]
    pub resamples: Option<usize>,
    #[command(flatten)]
    pub table: VoteTable,
}

#[derive(Args)]
pub struct Issues {
    /// How issues are chosen
    #[arg(long, value_name = "METHOD", value_parser = one_of(FILTERS), default_value = name_of(FILTERS, Filter::default()))]
    pub filter_by: Filter,
    /// The score that orders them; lower is worse
    #[arg(long, value_name = "SCORE", value_parser = one_of(SCORES), default_value = name_of(SCORES, Score::default()))]
    pub rank_by: Score,
    /// Write a page with charts
    #[arg(long, value_name = "PAGE.html", value_parser = file_name)]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    pub files: ExampleTables,
}

#[derive(Args)]
pub struct Noise {
    /// How the prior is computed
    #[arg(long, value_name = "METHOD", value_parser = one_of(PY_METHODS), default_value = name_of(PY_METHODS, PyMethod::default()))]
    pub py_method: PyMethod,
    /// Iterate until the prior and both matrices agree
    #[arg(long)]
    pub converge: bool,
    #[command(flatten)]
    pub files: ExampleTables,
}

#[derive(Args)]
pub struct ExampleTables {
    /// Each example's label, as a class name or a column number: .npy or a table
    #[arg(long, value_name = "FILE")]
    pub labels: PathBuf,
    /// Out-of-sample probabilities, with a row for each example: .npy or a table
    #[arg(long, value_name = "FILE")]
    pub probs: PathBuf,
    #[command(flatten)]
    pub table: AnyTable,
}
