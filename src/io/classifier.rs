//! Lines a classifier's probabilities up with a crowd's votes.

use super::classes::match_classes;
use super::input::quoted;
use super::labels::text_of;
use super::spelling::whole_number;
use super::{ProbabilityFile, VoteFile};
use crate::annotations::{Column, Id, Ids, TextColumnBuilder, TextTable};
use crate::{Context, Error, MISSING, Result, memory};

/// Adds to `votes` the tasks and classes that only `file` has, and returns the probabilities as a row-major
/// `[task][class]` matrix over its ids. Rows are matched by their ids or, if they have none, by their numbers.
pub fn align_probabilities(
    context: &mut Context,
    votes: &mut VoteFile,
    file: ProbabilityFile,
) -> Result<Vec<f64>> {
    let numbered;
    let rows = match &file.tasks {
        Some(tasks) => tasks,
        None => {
            numbered = number_rows(context, votes.tasks.ids(), &file)?;
            &numbered
        }
    };
    let mut is_seen = memory::zeroed::<bool>(rows.ids().len())?;
    if let Some(&task) =
        rows.codes().iter().find(|&&task| std::mem::replace(&mut is_seen[task as usize], true))
    {
        return Err(file
            .name
            .error(format_args!("task {} has two rows", rows.ids().get(task as usize).quoted(0))));
    }
    let lacking =
        |task: Id| file.name.error(format_args!("task {} has votes, but no row here", task.quoted(0)));
    let tasks = places(votes.tasks.ids(), rows.ids(), &lacking)?;
    let columns = name_columns(context, votes.labels.ids(), &file)?;
    let lacking =
        |label: Id| file.name.error(format_args!("the label {} has no column of its own", label.quoted(0)));
    let classes = places(votes.labels.ids(), columns.ids(), &lacking)?;

    let mut values = memory::zeroed(memory::elements([file.rows, file.classes])?)?;
    for (row, &task) in rows.codes().iter().enumerate() {
        for (column, &class) in columns.codes().iter().enumerate() {
            values[task as usize * file.classes + class as usize] = file.get(row, column);
        }
    }
    if let Some(counts) = &mut votes.counts {
        let mut widened = memory::filled(file.rows, 1.0)?;
        tasks.iter().zip(&*counts).for_each(|(&task, &count)| widened[task as usize] = count);
        *counts = widened;
    }
    votes.tasks = recoded(&votes.tasks, &tasks, rows)?;
    votes.labels = recoded(&votes.labels, &classes, &columns)?;
    Ok(values)
}

/// The task of each row, where tasks are row numbers.
fn number_rows(context: &mut Context, tasks: &Ids, file: &ProbabilityFile) -> Result<Column> {
    let texts = || tasks.iter().filter_map(text_of);
    let numbers = || texts().filter_map(whole_number).map(i64::from);
    let rows = file.rows as i64;
    let base = i64::from(numbers().min() >= Some(1) && numbers().max() == Some(rows));
    if file.may_start_with_header && numbers().max() != Some(rows - 1 + base) {
        return Err(file
            .name
            .error("the first row, 0,1, could be a header or data; add a column named task"));
    }
    let mut names = memory::filled(file.rows, None)?;
    for task in texts() {
        let row = whole_number(task).and_then(|number| usize::try_from(i64::from(number) - base).ok());
        *row.and_then(|row| names.get_mut(row)).ok_or_else(|| {
            let task = quoted(task);
            file.name.error(format_args!(
                "task {task} is not the number of one of the {rows} rows; add a column named task"
            ))
        })? = Some(task);
    }
    if base == 1 {
        file.name
            .warn(context, format_args!("the tasks go up to {rows} and none is 0, so 1 is the first row"));
    }
    let mut builder = TextColumnBuilder::default();
    for (number, name) in (base..).zip(names) {
        builder.push(Some(name.unwrap_or(number.to_string().as_bytes())))?;
    }
    builder.finish(context)
}

/// The class of each column, spelt as in the votes.
fn name_columns(context: &mut Context, classes: &Ids, file: &ProbabilityFile) -> Result<Column> {
    let labels = TextTable::from_texts(classes.iter().filter_map(text_of))?;
    let found = match_classes(context, &labels, &|_| "in the votes".into(), file)?;
    let mut names = memory::collect(found.names.iter().map(Some))?;
    labels.iter().zip(&found.columns).for_each(|(label, &column)| names[column as usize] = Some(label));
    Column::from_text(context, names)
}

/// Where each of `some` is among `all`. Both are in order.
fn places(some: &Ids, all: &Ids, lacking: &dyn Fn(Id) -> Error) -> Result<Vec<i32>> {
    let mut rest = (0..).zip(all.iter());
    let places = memory::collect(some.iter().map_while(|id| Some(rest.find(|other| other.1 == id)?.0)))?;
    if places.len() < some.len() { Err(lacking(some.get(places.len()))) } else { Ok(places) }
}

/// The rows of `column` over the ids of `wider`, among which its own have these `places`.
fn recoded(column: &Column, places: &[i32], wider: &Column) -> Result<Column> {
    let mut row_of = memory::zeroed::<i32>(wider.ids().len())?;
    (0..).zip(wider.codes()).for_each(|(row, &code)| row_of[code as usize] = row);
    let row = |&code: &i32| if code == MISSING { code } else { row_of[places[code as usize] as usize] };
    wider.take(&mut Context::default(), "rows", &memory::collect(column.codes().iter().map(row))?)
}
