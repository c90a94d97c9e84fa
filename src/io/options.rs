//! What the user says about a file, where the file does not say it.

/// What a label such as `NA` or `NaN` means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Na {
    /// No label was given.
    Missing,
    /// A class like any other.
    Class,
}

/// What to do with labels such as `cat` and `Cat`, or `1` and `1.0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SimilarLabels {
    /// They are one class, with the commonest spelling.
    Merge,
    /// They are different classes.
    Keep,
}

/// How to read a table. Whatever is left at its default is found from the file.
#[derive(Clone, Debug, Default)]
pub struct TableOptions {
    /// A WHATWG encoding label, such as "windows-1252". The default is UTF-8; a byte-order mark overrides both.
    pub encoding: Option<String>,
    /// The byte between cells.
    pub delimiter: Option<u8>,
    /// Whether a row names the columns. Without one, they are named 1, 2, 3 and so on.
    pub header: Option<bool>,
    /// The name of the tasks' column.
    pub task_column: Option<String>,
    /// The name of the workers' column.
    pub worker_column: Option<String>,
    /// The name of the labels' column.
    pub label_column: Option<String>,
    /// The name of the column that says how many times each task counts.
    pub count_column: Option<String>,
    /// The table has a column for each rater.
    pub wide: bool,
    /// The raters' columns. Naming any implies `wide`.
    pub raters: Vec<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// What `NA` means.
    pub na: Option<Na>,
    /// What to do with labels that are nearly the same.
    pub similar_labels: Option<SimilarLabels>,
    /// The classes of a probability file's columns, in order.
    pub classes: Vec<String>,
}
