//! The files of true labels: those that the fit is told, and those that score it.

use crate::arguments::Fit;
use crate::files;
use crate::names::counted;
use std::path::Path;
use truelabel::annotations::Names;
use truelabel::dawid_skene::Gold;
use truelabel::io::{TableOptions, read_gold};
use truelabel::{Context, Error, MISSING, Result, Warning, memory};

/// The gold of `--gold`, and that of `score` without the tasks whose class the first gives away.
pub fn read(
    context: &mut Context,
    arguments: &Fit,
    score: Option<&Path>,
    names: &Names,
) -> Result<[Option<Gold>; 2]> {
    let options = arguments.table.options_for_other_files();
    let told =
        arguments.gold.as_deref().map(|path| read_new(context, path, &options, names, &[])).transpose()?;
    let (told, classes) = told.unzip();
    let Some(path) = score else { return Ok([told, None]) };
    let (held_out, classes) = read_new(context, path, &options, names, &classes.unwrap_or_default())?;
    if classes.iter().all(|&class| class == MISSING) {
        let file = files::name(path);
        return Err(Error::Format(format!(
            "{file}: --score needs tasks that are in the votes and not in --gold"
        )));
    }
    Ok([told, Some(held_out)])
}

/// A file's gold, and the class that it gives each task. Tasks that have a class in `told` are left out.
fn read_new(
    context: &mut Context,
    path: &Path,
    options: &TableOptions,
    names: &Names,
    told: &[i32],
) -> Result<(Gold, Vec<i32>)> {
    let [tasks, labels] = read_gold(context, files::open(path)?, options, Some(&names.classes))?;
    let is_told = |&task: &i32| {
        let task = names.tasks.find(tasks.ids().get(task as usize));
        task.and_then(|task| told.get(task)).is_some_and(|&class| class != MISSING)
    };
    let rows = memory::collect(
        (0..).zip(tasks.codes()).map(|(row, task)| if is_told(task) { MISSING } else { row }),
    )?;
    let (file, left_out) = (files::name(path), rows.iter().filter(|&&row| row == MISSING).count());
    if left_out > 0 {
        let rows = counted(left_out, "row");
        context.warn(
            Warning::OddInput,
            format!("{file}: the score leaves out {rows} whose task is in --gold too"),
        );
    }
    let labels = labels.take(context, "rows", &rows)?;
    let gold = Gold::new(context, tasks, labels)?;
    let classes = gold.by_task(context, names).map_err(|error| match error {
        Error::InvalidArgument(cause) => Error::Format(format!("{file}: {cause}")),
        error => error,
    })?;
    Ok((gold, classes))
}
