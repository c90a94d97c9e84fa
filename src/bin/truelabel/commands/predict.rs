//! `predict`: labels for new tasks, from a saved model.

use super::aggregate::write_labels;
use super::{Run, crowd};
use crate::arguments::{ESTIMATORS, Predict, name_of};
use crate::files;
use crate::names::counted;
use truelabel::annotations::{Column, Ids};
use truelabel::dawid_skene::Model;
use truelabel::io::read_votes_for_model;
use truelabel::{Context, Error, Result, memory};

pub fn predict(mut run: Run, arguments: &Predict) -> Result<()> {
    let model = Model::load(run.context, &arguments.model)?;
    let known = model.names();
    let (workers, classes) = (counted(model.n_workers(), "worker"), counted(model.n_classes(), "class"));
    run.terminal
        .say("model", &format!("{} estimator, {workers}, {classes}", name_of(ESTIMATORS, model.estimator())));
    let (input, options) = (files::open(&arguments.file)?, arguments.table.options());
    let mut votes = read_votes_for_model(run.context, input, &options, known)?;
    run.terminal.say("columns", &votes.description);
    votes.workers = like(run.context, votes.workers, &known.workers, "worker")?;
    votes.labels = like(run.context, votes.labels, &known.classes, "label")?;
    let annotations = votes.annotations(run.context)?;
    drop(votes);
    run.terminal.say("read", &crowd::sizes(&annotations));
    let posteriors = model.predict(run.context, &annotations)?;
    write_labels(&mut run, &posteriors, [&annotations.names().tasks, &known.classes], arguments.probas)
}

/// A column of text with the model's kind of id. One that was saved through the C interface may have numbers.
fn like(context: &mut Context, column: Column, known: &Ids, what: &str) -> Result<Column> {
    if matches!(known, Ids::Text(_)) {
        return Ok(column);
    }
    let mut numbers = memory::with_capacity(column.ids().len())?;
    for id in column.ids().iter() {
        let fault =
            || Error::Format(format!("the model's {what}s are numbers, but one here is {}", id.quoted(0)));
        numbers.push(id.to_string().parse::<i64>().map_err(|_| fault())?);
    }
    let levels = if matches!(known, Ids::Integers(_)) {
        Column::from_integers(context, &numbers, false)?
    } else {
        let indices =
            memory::collect(numbers.iter().map(|&number| number.clamp(-1, i32::MAX.into()) as i32))?;
        Column::from_indices(context, what, &indices, 0)?
    };
    levels.take(context, what, column.codes())
}
