//! Ids and triples in, a validated task-major layout out.

mod column;
pub(crate) mod counting;
mod grouping;
mod ids;
mod indices;
mod integers;
mod matrix;
mod pairs;
mod rewriting;
mod sorting;
mod text;
mod votes;

pub use column::Column;
pub use ids::{Id, Ids};
pub use pairs::Pairs;
pub use text::{TextColumnBuilder, TextTable};
pub use votes::{Block, Bucket, Votes, tasks_in};

use crate::error::{ensure, invalid};
use crate::{Context, Layout, MISSING, Result, memory};
use grouping::Rows;
use std::sync::Arc;

/// The most rows in one set of annotations.
pub const MAX_ROWS: usize = u32::MAX as usize;
/// The most tasks, and the most workers.
pub const MAX_IDS: usize = i32::MAX as usize;
/// The most classes.
pub const MAX_CLASSES: usize = 1 << 16;

/// What the indices of tasks, workers and classes stand for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Names {
    /// The tasks' ids.
    pub tasks: Arc<Ids>,
    /// The workers' ids.
    pub workers: Arc<Ids>,
    /// The classes' ids.
    pub classes: Arc<Ids>,
}

/// Declared numbers of tasks, workers and classes. Each that is 0 is inferred from the largest index.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sizes {
    /// The number of tasks.
    pub tasks: usize,
    /// The number of workers.
    pub workers: usize,
    /// The number of classes.
    pub classes: usize,
}

/// Workers' votes on tasks. A row with a missing label is no vote, but its task and its worker exist.
#[derive(Debug)]
pub struct Annotations {
    names: Names,
    pairs: Arc<Pairs>,
    votes: Votes,
}

impl Annotations {
    /// From indices in the context's base.
    pub fn from_indices(
        context: &mut Context,
        tasks: &[i32],
        workers: &[i32],
        labels: &[i32],
        sizes: Sizes,
    ) -> Result<Self> {
        check_lengths(context, tasks, workers, labels)?;
        let mut ids = |name, plural, values, declared, may_be_missing| {
            indices::check(context, name, plural, values, declared, may_be_missing)
                .map(|count| Arc::new(Ids::Indices(count)))
        };
        let names = Names {
            tasks: ids("tasks", "tasks", tasks, sizes.tasks, false)?,
            workers: ids("workers", "workers", workers, sizes.workers, false)?,
            classes: ids("labels", "classes", labels, sizes.classes, true)?,
        };
        Self::group(context, names, [tasks, workers, labels], context.index_base)
    }

    /// From columns of ids of any kind.
    pub fn from_columns(
        context: &mut Context,
        tasks: &Column,
        workers: &Column,
        labels: &Column,
    ) -> Result<Self> {
        check_lengths(context, tasks.codes(), workers.codes(), labels.codes())?;
        for (name, column) in [("tasks", tasks), ("workers", workers)] {
            context.poll()?;
            if column.codes().contains(&MISSING) {
                let at = column.codes().iter().position(|&code| code == MISSING).unwrap_or(0);
                return Err(invalid!("{name}[{}] is missing, but only a label may be", context.shown(at)));
            }
        }
        let [task_ids, worker_ids, classes] = [tasks, workers, labels].map(|column| Arc::clone(column.ids()));
        let names = Names { tasks: task_ids, workers: worker_ids, classes };
        Self::group(context, names, [tasks.codes(), workers.codes(), labels.codes()], 0)
    }

    /// From a task × worker matrix of labels, in the context's base and layout. `sizes.classes` may be 0.
    pub fn from_matrix(context: &mut Context, labels: &[i32], sizes: Sizes) -> Result<Self> {
        let (shape, layout) = ([sizes.tasks, sizes.workers], context.layout);
        let needed = memory::elements(shape)?;
        ensure!(
            labels.len() == needed,
            "the matrix has {} labels, but its shape needs {needed}",
            labels.len()
        );
        ensure!(needed > 0, "there are no rows: the matrix is {} by {}", sizes.tasks, sizes.workers);
        ensure!(
            sizes.tasks.max(sizes.workers) <= MAX_IDS,
            "the matrix has more than {MAX_IDS} tasks or workers"
        );
        let place = |context: &Context, at| {
            let [task, worker] = layout.index(shape, at).map(|index| context.shown(index));
            format!("labels[{task}][{worker}]")
        };
        let classes = indices::check_at(context, place, "classes", labels, sizes.classes, true)?;
        let [lines, positions, given] = matrix::cells(
            context,
            labels,
            if layout == Layout::RowMajor { sizes.workers } else { sizes.tasks },
        )?;
        let columns =
            if layout == Layout::RowMajor { [lines, positions, given] } else { [positions, lines, given] };
        let [tasks, workers, classes] =
            [sizes.tasks, sizes.workers, classes].map(|count| Arc::new(Ids::Indices(count)));
        Self::group(
            context,
            Names { tasks, workers, classes },
            columns.each_ref().map(|column| &column[..]),
            context.index_base,
        )
    }

    fn group(
        context: &mut Context,
        names: Names,
        [tasks, workers, labels]: [&[i32]; 3],
        base: i32,
    ) -> Result<Self> {
        let (n_tasks, n_workers, n_classes) = (names.tasks.len(), names.workers.len(), names.classes.len());
        ensure!(n_classes <= MAX_CLASSES, "there are {n_classes} classes, but the limit is {MAX_CLASSES}");
        check_row_count(labels.len())?;
        ensure!(
            !context.is_shard || n_workers * n_classes > 0,
            "an empty shard must declare its workers and classes"
        );
        ensure!(
            context.is_shard || labels.iter().any(|&label| label != MISSING),
            "there are no votes: every label is missing"
        );
        let rows = Rows { tasks, workers, labels, base, n_tasks, n_workers, n_classes };
        let (pairs, votes) = grouping::group(context, &rows)?;
        Ok(Self { names, pairs: Arc::new(pairs), votes })
    }

    /// The ids.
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

    /// The (worker, label) pairs that occur.
    pub fn pairs(&self) -> &Arc<Pairs> {
        &self.pairs
    }

    /// The votes, as numbers of [`pairs`](Self::pairs).
    pub fn votes(&self) -> &Votes {
        &self.votes
    }
}

/// Refuses too many rows before any is read.
pub fn check_row_count(n: usize) -> Result<()> {
    ensure!(n <= MAX_ROWS, "there are {n} rows, but the limit is {MAX_ROWS}");
    Ok(())
}

fn check_lengths(context: &Context, tasks: &[i32], workers: &[i32], labels: &[i32]) -> Result<()> {
    let (a, b, c) = (tasks.len(), workers.len(), labels.len());
    ensure!(
        a == b && b == c,
        "there are {a} tasks, {b} workers and {c} labels, but each row needs one of each"
    );
    ensure!(a > 0 || context.is_shard, "there are no rows");
    check_row_count(a)
}
