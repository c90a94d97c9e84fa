//! The flags that say how to read a table.

use super::values::{delimiter, encoding, one_of};
use clap::Args;
use truelabel::io::{Na, SimilarLabels, TableOptions};

#[derive(Args)]
#[command(next_help_heading = "Reading files")]
pub struct AnyTable {
    /// The column of task ids, if its name is not a usual one
    #[arg(long, value_name = "NAME")]
    task_column: Option<String>,
    /// The column of labels
    #[arg(long, value_name = "NAME")]
    label_column: Option<String>,
    /// Columns to leave out
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    ignore: Vec<String>,
    /// The class of each column of probabilities, in order
    #[arg(long, value_name = "NAMES", value_delimiter = ',', allow_hyphen_values = true)]
    classes: Vec<String>,
    /// The encoding of a file that is not UTF-8, such as windows-1252
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<String>,
    /// The character between cells, or "tab"
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<u8>,
    /// The first row names the columns, even if it looks like data
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// The first row is data; the columns are then named 1, 2, 3 and so on
    #[arg(long)]
    no_header: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Reading files")]
pub struct VoteTable {
    #[command(flatten)]
    any: AnyTable,
    /// The column of worker ids
    #[arg(long, value_name = "NAME", conflicts_with_all = ["wide", "raters"])]
    worker_column: Option<String>,
    /// The column that says how many times each task counts
    #[arg(long, value_name = "NAME")]
    count_column: Option<String>,
    /// The table has a column for each rater, whatever they are named
    #[arg(long, conflicts_with = "label_column")]
    wide: bool,
    /// The raters' columns of a wide table
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    raters: Vec<String>,
    /// What a label such as NA or NaN means
    #[arg(long, value_name = "MEANING", value_parser = one_of(&[("missing", Na::Missing), ("class", Na::Class)]))]
    na: Option<Na>,
    /// What to do with labels such as cat and Cat, or 1 and 1.0
    #[arg(long, value_name = "ACTION", value_parser = one_of(&[("merge", SimilarLabels::Merge), ("keep", SimilarLabels::Keep)]))]
    similar_labels: Option<SimilarLabels>,
}

impl AnyTable {
    pub fn options(&self) -> TableOptions {
        TableOptions {
            encoding: self.encoding.clone(),
            delimiter: self.delimiter,
            header: (self.header || self.no_header).then_some(self.header),
            task_column: self.task_column.clone(),
            label_column: self.label_column.clone(),
            ignore: self.ignore.clone(),
            classes: self.classes.clone(),
            ..TableOptions::default()
        }
    }
}

impl VoteTable {
    /// For the files beside the votes, to which the flags about a header and a delimiter do not apply.
    pub fn options_for_other_files(&self) -> TableOptions {
        TableOptions { header: None, delimiter: None, ..self.options() }
    }

    pub fn options(&self) -> TableOptions {
        TableOptions {
            worker_column: self.worker_column.clone(),
            count_column: self.count_column.clone(),
            wide: self.wide,
            raters: self.raters.clone(),
            na: self.na,
            similar_labels: self.similar_labels,
            ..self.any.options()
        }
    }
}
