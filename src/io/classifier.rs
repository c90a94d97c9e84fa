//! Lines a classifier's probabilities up with a crowd's votes.

use super::classes::match_classes;
use super::input::quoted;
use super::readings::{Readings, choose, first_outside};
use super::row_ids::{RowIds, Standing};
use super::spelling::{spelt, whole_number};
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
    let (task_names, labels) = (spelt(votes.tasks.ids())?, spelt(votes.labels.ids())?);
    let (ids, row_readings) = match_rows(votes.tasks.ids(), &task_names, &file)?;
    let found = match_classes(&labels, &|_| "in the votes".into(), &file)?;
    // A task's votes are alike, so only one of them counts as evidence.
    let mut label_of = memory::filled(task_names.len(), MISSING)?;
    let given = votes.tasks.codes().iter().zip(votes.labels.codes()).filter(|vote| *vote.1 != MISSING);
    given.for_each(|(&task, &label)| label_of[task as usize] = label_of[task as usize].max(label));
    let pairs = label_of
        .iter()
        .enumerate()
        .filter(|pair| *pair.1 != MISSING)
        .map(|(task, &label)| (task, label as usize));
    let [by_task, by_label] = choose(context, &file, [row_readings, found.readings], pairs)?;

    let numbered;
    let rows = match ids {
        Some(ids) => &ids.column,
        None => {
            let mut builder = TextColumnBuilder::default();
            for (number, name) in (by_task.base..).zip(placed(&task_names, &by_task.places, file.rows)?) {
                builder.push(Some(name.unwrap_or(number.to_string().as_bytes())))?;
            }
            numbered = builder.finish(context)?;
            &numbered
        }
    };
    let tasks = places(votes.tasks.ids(), rows.ids(), &|task| no_row(task, &file))?;
    let own_names = found.names.spell(&labels, &by_label)?;
    let names = placed(&labels, &by_label.places, file.classes)?;
    let columns = Column::from_text(
        context,
        names.iter().zip(own_names.iter()).map(|(label, own)| label.or(Some(own))),
    )?;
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

/// The ids that name the rows, if the tasks are not row numbers, and the ways to give each task a row.
fn match_rows<'a>(
    tasks: &Ids,
    names: &TextTable,
    file: &'a ProbabilityFile,
) -> Result<(Option<&'a RowIds>, Readings)> {
    let mut mismatch = None;
    for ids in file.ids.iter().filter(|ids| !ids.is_counter()) {
        match places(tasks, ids.column.ids(), &|task| no_row(task, file)) {
            Ok(places) => return Ok((Some(ids), Readings::only(rows_of(&places, ids, file)?, None))),
            Err(error @ Error::Format(_)) if ids.standing != Standing::Named => {
                mismatch = mismatch.or(Some(error))
            }
            Err(error) => return Err(error),
        }
    }
    let (rows, numbers) = (file.rows, memory::collect(names.iter().map(whole_number))?);
    let remedy = "give the probabilities as a table with a column named task";
    if let Some(task) = first_outside(&numbers, rows) {
        let task = quoted(names.get(task));
        let message = format!("task {task} is not the number of one of the {rows} rows; {remedy}");
        return Err(mismatch.unwrap_or_else(|| file.name.error(message)));
    }
    let numbers = memory::collect(numbers.into_iter().flatten())?;
    if file.may_start_with_header && numbers.iter().all(|&number| (number as usize) < rows - 1) {
        return Err(file.name.error(format_args!("the first row, 0,1, could be a header or data; {remedy}")));
    }
    let counter = file
        .ids
        .iter()
        .find_map(|ids| if let Standing::Counter(base) = ids.standing { Some(base) } else { None });
    let mut readings = Readings::of_numbers(&numbers, rows, counter, ["tasks", "row", remedy])?;
    for reading in readings.candidates.iter_mut().filter(|_| mismatch.is_some()) {
        let base = reading.base;
        reading.assumption =
            Some(format!("the ids here lack some tasks, so tasks were taken for row numbers from {base}"));
    }
    Ok((None, readings))
}

/// The row of each of these `places` among the ids.
fn rows_of(places: &[i32], ids: &RowIds, file: &ProbabilityFile) -> Result<Vec<i32>> {
    let mut rows = memory::filled(ids.column.ids().len(), MISSING)?;
    for (row, &code) in (0..).zip(ids.column.codes()) {
        if std::mem::replace(&mut rows[code as usize], row) != MISSING {
            return Err(file
                .name
                .error(format_args!("task {} has two rows", ids.of_row(row as usize).quoted(0))));
        }
    }
    memory::collect(places.iter().map(|&place| rows[place as usize]))
}

fn no_row(task: Id, file: &ProbabilityFile) -> Error {
    file.name.error(format_args!("task {} has votes, but no row here", task.quoted(0)))
}

/// The name at each of `count` places, given the place of each of `names`.
fn placed<'a>(names: &'a TextTable, places: &[i32], count: usize) -> Result<Vec<Option<&'a [u8]>>> {
    let mut placed = memory::filled(count, None)?;
    names.iter().zip(places).for_each(|(name, &place)| placed[place as usize] = Some(name));
    Ok(placed)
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
