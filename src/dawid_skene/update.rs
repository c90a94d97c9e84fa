//! Fits a new batch of tasks on top of a model, whose expected counts stand in for the old rows.

use super::table::Table;
use super::{FitOptions, Model, fit};
use crate::annotations::{Annotations, Ids, MAX_CLASSES, Names, Pairs};
use crate::error::ensure;
use crate::{Context, Result, memory};
use std::sync::Arc;

/// Where one side's workers and classes lie among those of both.
pub struct Placement {
    pub workers: Vec<u32>,
    classes: Vec<u32>,
}

impl Placement {
    fn new(context: &mut Context, own: &Names, all: &Names) -> Result<Self> {
        let mut place = |own: &Ids, all: &Ids, what| {
            memory::collect(own.positions_in(context, all, what)?.into_iter().flatten())
        };
        Ok(Self {
            workers: place(&own.workers, &all.workers, "workers")?,
            classes: place(&own.classes, &all.classes, "classes")?,
        })
    }

    pub fn pair(&self, (worker, label): (u32, u32)) -> (u32, u32) {
        (self.workers[worker as usize], self.classes[label as usize])
    }

    /// Puts a value for each own class in its place.
    pub fn spread(&self, values: &[f64], out: &mut [f64]) {
        self.classes.iter().zip(values).for_each(|(&class, &value)| out[class as usize] = value);
    }
}

/// The model that is being updated.
pub struct Earlier<'a> {
    pub model: &'a Model,
    /// The batch's tasks, and the workers and classes of both.
    pub names: Names,
    pub own: Placement,
    pub batch: Placement,
    pub class_totals: Vec<f64>,
}

impl Earlier<'_> {
    /// One of the model's tables of counts, as rows of `pairs`.
    pub fn aligned(&self, context: &mut Context, table: &Table, pairs: &Pairs) -> Result<Table> {
        let mut counts = Table::new(pairs.len(), self.names.classes.len())?;
        let numbers = self.model.pairs.numbers_in(context, pairs, |pair| self.own.pair(pair))?;
        context.in_turn(numbers.into_iter().enumerate(), 2 * table.stride(), |(old, new)| {
            self.own.spread(table.row(old), counts.row_mut(new as usize));
            Ok(())
        })?;
        Ok(counts)
    }
}

impl Model {
    /// A new model that has seen a batch of new tasks too. Workers and classes are matched by id, and new ones
    /// are added; the tasks are the batch's. The estimator is this model's, and a fixed prior stays fixed.
    pub fn update(&self, context: &mut Context, batch: &Annotations, options: &FitOptions) -> Result<Model> {
        let updated = self.update_alone(context, batch, options);
        context.conclude(updated)
    }

    fn update_alone(
        &self,
        context: &mut Context,
        batch: &Annotations,
        options: &FitOptions,
    ) -> Result<Model> {
        ensure!(
            options.history.is_none() && options.initial_errors.is_none(),
            "an update takes no history or initial errors: the model is its history"
        );
        let (old, new) = (&self.names, batch.names());
        let names = Names {
            tasks: Arc::clone(&new.tasks),
            workers: Arc::new(new.workers.union(context, &old.workers, "workers")?),
            classes: Arc::new(new.classes.union(context, &old.classes, "classes")?),
        };
        let k = names.classes.len();
        ensure!(k <= MAX_CLASSES, "there would be {k} classes, but the limit is {MAX_CLASSES}");
        let prior = options.prior.or(self.prior_is_fixed.then_some(self.priors()));
        ensure!(
            options.prior.is_some() || prior.is_none() || k == self.n_classes(),
            "the batch has a class that the model's fixed prior lacks; give a prior for all {k} classes"
        );
        let (own, mut class_totals) = (Placement::new(context, old, &names)?, memory::zeroed(k)?);
        own.spread(&self.class_totals, &mut class_totals);
        let earlier =
            Earlier { model: self, own, batch: Placement::new(context, new, &names)?, names, class_totals };
        fit::fit_after(
            context,
            batch,
            &FitOptions { estimator: self.estimator, prior, ..*options },
            Some(&earlier),
        )
    }
}
