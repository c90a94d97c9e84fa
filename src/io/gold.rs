//! Reads the tasks whose class is known.

use super::input::quoted;
use super::labels::{LabelReader, LabelRules};
use super::roles::{Role, Roles};
use super::spelling::merge_accents;
use super::table::{Block, Expected, Row, Table};
use super::{Input, TableOptions};
use crate::annotations::{Column, Ids, TextColumnBuilder};
use crate::{Context, MISSING, Result};

/// Reads a column of tasks and one of labels, which should be among `known_classes`. Column names in `options`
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
    let has_header = options.header != Some(false) || table.sample().next().is_some_and(is_header);
    table.take_header(has_header)?;
    let mut roles = Roles::new(&table, options, false)?;
    let task = roles.find(Role::Task)?;
    let label = roles.find(Role::Gold)?.map_or_else(|| roles.find(Role::Label), |gold| Ok(Some(gold)))?;
    let (task, label) = match (task, label, table.header.len()) {
        (Some(task), Some(label), _) => (task, label),
        (Some(task), None, 2) => (task, 1 - task),
        (None, Some(label), 2) => (1 - label, label),
        (None, None, 2) if !has_header => (0, 1),
        (None, ..) => return Err(roles.lacking(Role::Task)),
        (_, None, _) => return Err(roles.lacking(Role::Label)),
    };

    let name = table.name.clone();
    table.least_width = 1 + task.max(label);
    table.skips_repeated_headers = has_header;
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
    let labels =
        labels.finish(context, LabelRules { name: &name, options, known: known_classes }, &|_| true)?;
    if labels.codes().iter().all(|&label| label == MISSING) {
        return Err(name.error("there are no labels"));
    }
    merge_accents(&mut tasks)?;
    Ok([tasks.finish(context)?, labels])
}
