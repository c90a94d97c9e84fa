//! A table with a row for each vote.

use super::VoteFile;
use super::counts::CountReader;
use crate::annotations::{TextColumnBuilder, check_row_count};
use crate::io::input::quoted;
use crate::io::labels::{LabelReader, LabelRules, may_be_missing};
use crate::io::roles::Role;
use crate::io::spelling::merge_accents;
use crate::io::table::{Block, Row, Table};
use crate::{Context, Result};

pub fn read(
    context: &mut Context,
    mut table: Table,
    rules: LabelRules,
    [task, worker, label]: [u32; 3],
    count: Option<u32>,
) -> Result<VoteFile> {
    let name = rules.name;
    table.require(&[task, worker, label])?;
    table.skip_repeated_headers();
    [task, worker].into_iter().for_each(|column| table.recognise_missing_ids(column, rules.options));
    let (mut tasks, mut workers) = (TextColumnBuilder::default(), TextColumnBuilder::default());
    let (mut labels, mut counts) = (LabelReader::default(), count.map(CountReader::new));
    for builder in [&mut tasks, &mut workers, &mut labels.builder] {
        // It is only an estimate, so if there is no such room, growing may yet succeed.
        let _ = builder.reserve(table.expected_rows());
    }
    // Tools export a task that nobody has labelled as a row without a worker.
    let mut idle_tasks = TextColumnBuilder::default();
    let has_ids = |row: &Row| row.cell(task).is_some() && row.cell(worker).is_some();
    let mut read_tasks = |block: &Block| tasks.extend(block.rows().filter(has_ids).map(|row| row.get(task)));
    let mut read_workers =
        |block: &Block| workers.extend(block.rows().filter(has_ids).map(|row| row.get(worker)));
    let mut read_labels = |block: &Block| {
        for row in block.rows() {
            if has_ids(&row) {
                labels.push(row, row.cell(label))?;
                counts.as_mut().map_or(Ok(()), |counts| counts.push(row))?;
            } else if let Some(text) = row.get(label).filter(|text| !may_be_missing(text)) {
                let lacking = if row.cell(task).is_none() { "task" } else { "worker" };
                let message =
                    format!("the label {} has no {lacking}: that cell is empty, or a bare NA", quoted(text));
                return Err(name.error_at(row.line, message));
            } else if let Some(text) = row.get(task) {
                idle_tasks.code(text)?;
            }
        }
        check_row_count(labels.builder.codes().len())?;
        labels.check_limit(name)
    };
    table.consume(context, &mut [&mut read_tasks, &mut read_workers, &mut read_labels])?;

    context.report(c"sorting ids", 0, 0)?;
    idle_tasks.texts().try_for_each(|text| tasks.code(text).map(drop))?;
    let labels = labels.finish(context, rules, &|_| true)?;
    let mut finish = |mut ids: TextColumnBuilder| merge_accents(&mut ids).and_then(|()| ids.finish(context));
    let (tasks, workers) = (finish(tasks)?, finish(workers)?);

    let column_name = |column: u32| quoted(table.header.get(column as usize));
    if tasks.ids().len() == 1
        && workers.codes().len() > workers.ids().len()
        && rules.options.task_column.is_none()
    {
        let is_rival = |&(column, name): &(u32, &[u8])| column != task && Role::Task.rank(name).is_some();
        if let Some((rival, _)) = (0..).zip(table.header.iter()).find(is_rival) {
            let [task, rival] = [task, rival].map(column_name);
            let message = format!(
                "{task} is the same in every row, so the task could be {rival}; choose with --task-column"
            );
            return Err(name.error_at(table.header_line, message));
        }
    }
    let [task, worker, label] = [task, worker, label].map(column_name);
    let mut description = format!("tasks in {task}, workers in {worker}, labels in {label}");
    let counts = match counts.map(|counts| counts.finish(&tasks)).transpose()?.zip(count.map(column_name)) {
        None => None,
        Some((Ok(mut counts), column)) => {
            description += &format!(", counts in {column}");
            counts.iter_mut().filter(|count| count.is_nan()).for_each(|count| *count = 1.0);
            Some(counts)
        }
        Some((Err(fault), _)) if rules.options.count_column.is_some() => {
            return Err(name.error_at(fault.line, fault.cause));
        }
        Some((Err(fault), column)) => {
            let (line, cause) = (fault.line, fault.cause);
            name.warn(
                context,
                format_args!("the column {column} was left out, since on line {line} {cause}"),
            );
            None
        }
    };
    Ok(VoteFile { tasks, workers, labels, counts, description })
}
