//! What the user already knows, checked and matched to the annotations.

use super::classifier::Calibrated;
use super::scoring::transform;
use super::table::Table;
use super::{FitOptions, Stop};
use crate::annotations::{Column, Id, Ids, Names, Pairs};
use crate::context::LARGEST_COUNT;
use crate::error::{ensure, invalid};
use crate::{Context, MISSING, Result, Warning, memory};

/// How far from 1 probabilities may sum: enough for figures typed to two decimals, such as three of 0.33.
const SUM_TOLERANCE: f64 = 0.02;

/// Tasks whose class is known. A missing label says nothing.
#[derive(Debug)]
pub struct Gold {
    tasks: Column,
    labels: Column,
}

impl Gold {
    /// One row for each known task.
    pub fn new(context: &Context, tasks: Column, labels: Column) -> Result<Self> {
        let (n_tasks, n_labels) = (tasks.codes().len(), labels.codes().len());
        ensure!(n_tasks == n_labels, "the gold has {n_tasks} tasks, but {n_labels} labels");
        match tasks.codes().iter().position(|&task| task == MISSING) {
            Some(row) => Err(invalid!("the gold's tasks[{}] is missing", context.shown(row))),
            None => Ok(Self { tasks, labels }),
        }
    }

    /// The class of each of `names`' tasks, or [`MISSING`]. Gold for other tasks raises a warning.
    pub fn by_task(&self, context: &mut Context, names: &Names) -> Result<Vec<i32>> {
        let (task_ids, class_ids, base) = (self.tasks.ids(), self.labels.ids(), context.index_base);
        let find_task = finder(task_ids, &names.tasks, "tasks")?;
        let find_class = finder(class_ids, &names.classes, "classes")?;
        let mut gold = memory::filled(names.tasks.len(), MISSING)?;
        let mut unknown = Vec::new();
        for (&task, &label) in
            self.tasks.codes().iter().zip(self.labels.codes()).filter(|row| *row.1 != MISSING)
        {
            let task_name = || task_ids.get(task as usize).quoted(base);
            let class_name = || class_ids.get(label as usize).quoted(base);
            let class = find_class(label).ok_or_else(|| {
                invalid!(
                    "the gold gives task {} the class {}, which the annotations do not have",
                    task_name(),
                    class_name()
                )
            })? as i32;
            let Some(known) = find_task(task).map(|task| &mut gold[task]) else {
                memory::push(&mut unknown, task)?;
                continue;
            };
            ensure!(
                *known == MISSING || *known == class,
                "the gold gives task {} two classes, {} and {}",
                task_name(),
                names.classes.get(*known as usize).quoted(base),
                class_name()
            );
            *known = class;
        }
        unknown.sort_unstable();
        unknown.dedup();
        if let Some(&first) = unknown.first() {
            let (count, first) = (unknown.len(), task_ids.get(first as usize).quoted(base));
            let tasks = if count == 1 { "task is" } else { "tasks are" };
            context.warn(
                Warning::UnknownIds,
                format!("{count} gold {tasks} not in the annotations, such as {first}"),
            );
        }
        Ok(gold)
    }
}

/// Finds a column's code among `ids`. An index is a place among them, whatever their kind.
fn finder<'a>(own: &'a Ids, ids: &'a Ids, what: &str) -> Result<impl Fn(i32) -> Option<usize> + 'a> {
    if !matches!(own, Ids::Indices(_)) {
        own.check_same_kind(ids, what)?;
    }
    Ok(|code: i32| match own.get(code as usize) {
        Id::Index(index) => (index < ids.len()).then_some(index),
        id => ids.find(id),
    })
}

/// A `[worker][observed][true]` array, without its rows of zeros.
#[derive(Debug)]
pub struct WorkerTables {
    pub(super) n_classes: usize,
    pub(super) pairs: Pairs,
    pub(super) rows: Table,
}

impl WorkerTables {
    /// Counts of earlier answers, from a dense array in the context's layout.
    pub fn history(context: &mut Context, values: &[f64], n_workers: usize, k: usize) -> Result<Self> {
        Self::read(context, "history", values, n_workers, k)
    }

    /// Error matrices, from a dense array in the context's layout. A column sums to 1, or to 0 for "unknown".
    pub fn errors(context: &mut Context, values: &[f64], n_workers: usize, k: usize) -> Result<Self> {
        let tables = Self::read(context, "errors", values, n_workers, k)?;
        for (worker, class) in (0..n_workers).flat_map(|worker| (0..k).map(move |class| (worker, class))) {
            let sum: f64 = tables.pairs.of_worker(worker).map(|pair| tables.rows.row(pair)[class]).sum();
            ensure!(
                sum == 0.0 || (sum - 1.0).abs() <= SUM_TOLERANCE,
                "errors[{}][..][{}] sums to {sum}, but it must sum to 1: the order is [worker][observed][true]",
                context.shown(worker),
                context.shown(class)
            );
        }
        Ok(tables)
    }

    fn read(context: &mut Context, name: &str, values: &[f64], n_workers: usize, k: usize) -> Result<Self> {
        let (shape, layout) = ([n_workers, k, k], context.layout);
        let needed = memory::elements(shape)?;
        ensure!(
            needed > 0 && needed == values.len(),
            "{name} has {} values for {n_workers} workers and {k} classes",
            values.len()
        );
        check_counts(values, |at| {
            let [worker, observed, class] = layout.index(shape, at).map(|index| context.shown(index));
            format!("{name}[{worker}][{observed}][{class}]")
        })?;
        let row = |(worker, label): (u32, u32)| {
            (0..k).map(move |class| values[layout.offset(shape, [worker as usize, label as usize, class])])
        };
        let all = (0..n_workers as u32).flat_map(|worker| (0..k as u32).map(move |label| (worker, label)));
        let pairs =
            Pairs::from_sorted(context, n_workers, all.filter(|&pair| row(pair).any(|value| value > 0.0)))?;
        let mut rows = Table::new(pairs.len(), k)?;
        rows.update_rows(context, |pair, slots| {
            slots.iter_mut().zip(row(pairs.get(pair))).for_each(|(slot, value)| *slot = value)
        })?;
        Ok(Self { n_classes: k, pairs, rows })
    }

    /// [`aligned`](Self::aligned), as probabilities that rule no class out.
    pub(super) fn as_errors(&self, context: &mut Context, pairs: &Pairs) -> Result<Table> {
        let mut errors = self.aligned(context, pairs)?;
        transform(context, errors.values_mut(), |error| error.clamp(super::likelihood::EPSILON, 1.0))?;
        Ok(errors)
    }

    /// The rows of `pairs`, with zeros for those that these tables lack.
    pub(super) fn aligned(&self, context: &mut Context, pairs: &Pairs) -> Result<Table> {
        let mut table = Table::new(pairs.len(), self.n_classes)?;
        table.update_rows(context, |pair, row| {
            let (worker, label) = pairs.get(pair);
            if let Some(own) = self.pairs.find(worker as usize, label) {
                row.copy_from_slice(self.rows.row(own));
            }
        })?;
        Ok(table)
    }
}

fn check_counts(values: &[f64], place: impl Fn(usize) -> String) -> Result<()> {
    match values.iter().position(|value| !(0.0..=LARGEST_COUNT).contains(value)) {
        Some(at) => {
            Err(invalid!("{} is {:?}, but it must be from 0 to {LARGEST_COUNT:e}", place(at), values[at]))
        }
        None => Ok(()),
    }
}

/// What is known of each task.
#[derive(Default)]
pub struct TaskKnowledge {
    pub gold: Option<Vec<i32>>,
    pub weights: Option<Vec<f64>>,
    pub classifier: Option<Calibrated>,
}

impl TaskKnowledge {
    #[inline(always)]
    pub fn gold_of(&self, task: usize) -> Option<usize> {
        self.gold.as_ref().and_then(|gold| usize::try_from(gold[task]).ok())
    }

    #[inline(always)]
    pub fn weight_of(&self, task: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[task])
    }
}

impl FitOptions<'_> {
    /// Checks every option against the annotations' `names`, and returns what is known of each task.
    pub(super) fn check(&self, context: &mut Context, names: &Names) -> Result<TaskKnowledge> {
        let (n_tasks, n_workers, k) = (names.tasks.len(), names.workers.len(), names.classes.len());
        ensure!(!self.tol.is_nan(), "tol is NaN");
        if let Some(prior) = self.prior {
            ensure!(prior.len() == k, "the prior has {} values, but there are {k} classes", prior.len());
            check_counts(prior, |class| format!("prior[{}]", context.shown(class)))?;
            let sum: f64 = prior.iter().sum();
            ensure!(
                (sum - 1.0).abs() <= SUM_TOLERANCE,
                "the prior sums to {}, but it must sum to 1",
                sum as f32
            );
        }
        if let Some(weights) = self.weights {
            ensure!(weights.len() == n_tasks, "there are {} weights, but {n_tasks} tasks", weights.len());
            check_counts(weights, |task| format!("weights[{}]", context.shown(task)))?;
        }
        for (name, tables) in [("history", self.history), ("initial errors", self.initial_errors)] {
            let shape = tables.map_or((n_workers, k), |tables| (tables.pairs.n_workers(), tables.n_classes));
            ensure!(
                shape == (n_workers, k),
                "the {name} array is for {} workers and {} classes, but the annotations have {n_workers} and {k}",
                shape.0,
                shape.1
            );
        }
        if let Some([rows, columns]) = self.classifier.map(|classifier| classifier.shape) {
            ensure!(
                (rows, columns) == (n_tasks, k),
                "the classifier has {rows} rows of {columns} classes, but the annotations have {n_tasks} tasks and {k} classes"
            );
            ensure!(self.stop != Stop::CrowdKit, "crowd-kit's stop rule has no place for a classifier");
        }
        Ok(TaskKnowledge {
            classifier: None,
            gold: self.gold.map(|gold| gold.by_task(context, names)).transpose()?,
            weights: self.weights.map(memory::copied).transpose()?,
        })
    }
}
