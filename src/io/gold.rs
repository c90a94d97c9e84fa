//! Reads the tasks whose class is known.

use super::input::quoted;
use super::labels::{LabelReader, LabelRules};
use super::roles::{Role, Roles};
use super::spelling::{match_names, merge_accents, spelt};
use super::table::{Block, Expected, Row, Table};
use super::{Input, TableOptions};
use crate::annotations::{Column, Ids, TextColumnBuilder, TextTable};
use crate::{Context, MISSING, Result};

/// Reads a column of tasks and one of labels, which must be among `known_classes`. Column names in `options`
/// are used where the file has them, and one named `gold` or `truth` is preferred to one named `label`.
pub fn read_gold(
    context: &mut Context,
    input: Input,
    options: &TableOptions,
    known_classes: Option<&Ids>,
) -> Result<[Column; 2]> {
    let is_header = |row: Row| {
        let has = |role: Role| role.is_among(row.texts(), options);
        has(Role::Task) && (has(Role::Gold) || has(Role::Label))
    };
    let mut table =
        Table::open(context, input, options, &Expected { is_header: &is_header, numeric: false })?;
    let known = known_classes.map(spelt).transpose()?;
    let has_header = match table.sample().next() {
        Some(first) if !is_header(first) && options.header.is_none() => !is_data(first, known.as_ref())?,
        first => options.header == Some(true) || first.is_some_and(is_header),
    };
    table.take_header(has_header)?;
    let [task, label] = choose_columns(context, &table, options, known.as_ref(), has_header)?;

    let name = table.name.clone();
    table.require(&[task, label])?;
    if has_header {
        table.skip_repeated_headers();
    }
    let (mut tasks, mut labels) = (TextColumnBuilder::default(), LabelReader::default());
    let mut read = |block: &Block| {
        for (row, cell) in block.rows().filter_map(|row| Some((row, row.cell(label)?))) {
            let lacking =
                || name.error_at(row.line, format_args!("the label {} has no task", quoted(row.text(cell))));
            tasks.push(Some(row.get(task).ok_or_else(lacking)?))?;
            labels.push(row, Some(cell))?;
        }
        labels.check_limit(&name)
    };
    table.consume(context, &mut [&mut read])?;
    let rules = LabelRules { name: &name, options, known: known.as_ref(), closed_by: Some("the votes") };
    let labels = labels.finish(context, rules, &|_| true)?;
    if labels.codes().iter().all(|&label| label == MISSING) {
        return Err(name.error("there are no labels"));
    }
    merge_accents(&mut tasks)?;
    Ok([tasks.finish(context)?, labels])
}

/// Whether a first row is a task and its class. pandas heads an unnamed column 0, which may be a class too.
fn is_data(row: Row, known: Option<&TextTable>) -> Result<bool> {
    let (Some(task), Some(label), Some(known)) = (row.get(0), row.get(1), known) else { return Ok(false) };
    Ok(Role::Task.rank(task).is_none() && match_names([label].into_iter(), known)?[0].is_some())
}

/// The columns of the tasks and the labels: by their names, or else by what they hold, or else by their order.
fn choose_columns(
    context: &mut Context,
    table: &Table,
    options: &TableOptions,
    known: Option<&TextTable>,
    has_header: bool,
) -> Result<[u32; 2]> {
    let mut roles = Roles::new(table, options, false)?;
    let task = roles.find(Role::Task)?;
    let named = roles.find(Role::Gold)?.map_or_else(|| roles.find(Role::Label), |gold| Ok(Some(gold)))?;
    let mut with_classes = Vec::new();
    if let (None, Some(known)) = (named, known) {
        // A gold file has few columns, and each look reads all the classes.
        for column in (0..table.header.len().min(64) as u32).filter(|&column| roles.is_free(column)) {
            with_classes.extend(table.holds_only(column, known)?.then_some(column));
        }
    }
    let label = named.or(with_classes.first().copied().filter(|_| with_classes.len() == 1));
    let columns = match (task, label, table.header.len()) {
        (Some(task), Some(label), _) => [task, label],
        (Some(task), None, 2) => [task, 1 - task],
        (None, Some(label), 2) => [1 - label, label],
        (None, None, 2) => [0, 1],
        (None, Some(label @ 1..), _) if !has_header => [0, label],
        _ => return Err(roles.error("the tasks and their true labels need columns named task and label")),
    };
    if has_header && named.is_none() && (task.is_none() || table.header.len() > 2) {
        let [task, label] = columns.map(|column| quoted(table.header.get(column as usize)));
        let line = table.header_line;
        table.name.warn(
            context,
            format_args!("line {line} was read as a header, with tasks in {task} and labels in {label}"),
        );
    }
    Ok(columns)
}
