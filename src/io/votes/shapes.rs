//! Notices tables that only look like the shape in which they are about to be read.

use crate::annotations::{TextColumnBuilder, TextTable};
use crate::io::input::{listed, quoted};
use crate::io::roles::Role;
use crate::io::spelling::{match_names, number, plain_name, whole_number};
use crate::io::table::{Row, Table};
use crate::{Context, Error, Result, memory};

/// With fewer rows, ratings can have equal sums by chance.
const TELLING_ROWS: usize = 5;
const IF_HEADLESS: &str = "If this line is data, pass --no-header for the columns task, worker and label, or \
                           --wide --no-header for a column for each rater";

pub fn neither_shape(table: &Table, cause: &str) -> Error {
    let message = format!(
        "the columns are {}. None is named worker or label, and they do not look like one for each rater, \
         since {cause}. Name them with --task-column, --worker-column and --label-column, or with --raters. \
         {IF_HEADLESS}",
        listed(table.header.iter())
    );
    table.name.error_at(table.header_line, message)
}

/// For a table that is said to have no header.
pub fn refuse_plain_header(table: &Table) -> Result<()> {
    let Some(first) = table.sample().next().filter(|_| !table.is_json()) else { return Ok(()) };
    let names = |role: Role| first.texts().any(|text| role.rank(text).is_some());
    let start = first.text(&first.cells[0]);
    let heads_tasks =
        Role::Task.rank(start) == Some(0) && table.sample().skip(1).all(|row| row.get(0) != Some(start));
    if heads_tasks || [Role::Task, Role::Worker, Role::Label].into_iter().all(names) {
        let message = format!("{} is a header, so leave out --no-header", listed(first.texts()));
        return Err(table.name.error_at(first.line, message));
    }
    Ok(())
}

/// For a table without a header that is read as a long one.
pub fn warn_if_wide(context: &mut Context, table: &Table, [task, worker, label]: [u32; 3]) {
    let is_label =
        |text: &[u8]| number(text).is_none() && table.sample().any(|row| row.get(label) == Some(text));
    let has_labels = |row: &Row| [task, worker].iter().all(|&column| row.get(column).is_some_and(is_label));
    if 2 * table.sample().filter(has_labels).count() > table.sample().len() {
        table
            .name
            .warn(context, "the tasks and workers look like labels; if each column is a rater's, add --wide");
    }
}

/// Whether the names of these `columns` are all among the labels below them.
pub fn are_named_as_labels(table: &Table, columns: &[u32]) -> Result<bool> {
    let names =
        || columns.iter().map(|&column| table.header.get(column as usize)).filter(|name| !name.is_empty());
    let mut labels = TextColumnBuilder::default();
    for row in
        table.sample().filter(|row| !row.texts().eq(table.header.iter().filter(|name| !name.is_empty())))
    {
        let cells = row.cells.iter().filter(|cell| columns.binary_search(&cell.column).is_ok());
        labels.extend(cells.map(|cell| Some(row.text(cell))))?;
    }
    let found = match_names(names(), &TextTable::from_texts(labels.texts())?)?;
    Ok(found.len() > 1 && !found.contains(&None))
}

/// For a header whose raters are named as labels. Names in order, such as 0,1,2 or A,B,C, are likelier than votes.
pub fn doubt_header(context: &mut Context, table: &Table, columns: &[u32]) -> Result<()> {
    let names = columns.iter().map(|&column| table.header.get(column as usize));
    let doubt = format!("{} could be votes or the raters' names", listed(names.clone()));
    if !names.is_sorted_by(|a, b| (a.len(), a) < (b.len(), b)) {
        return Err(table
            .name
            .error_at(table.header_line, format_args!("{doubt}. {IF_HEADLESS}; if not, pass --header")));
    }
    let line = table.header_line;
    table
        .name
        .warn(context, format_args!("on line {line}, {doubt}, and were taken for names. {IF_HEADLESS}"));
    Ok(())
}

/// Whether a name is one of a role's with a number, such as `rater2` or `label_2`.
fn is_numbered(role: Role, name: &[u8]) -> bool {
    let plain = plain_name(name);
    let stem = plain.replace(|character: char| character.is_ascii_digit(), "");
    stem.len() < plain.len() && role.rank(stem.as_bytes()).is_some()
}

/// For a table whose column of `task` ids was guessed: its rows may be the raters.
pub fn doubt_orientation(context: &mut Context, table: &Table, task: u32) -> Result<()> {
    let name = table.header.get(task as usize);
    let Some(rank) = Role::Worker.rank(name) else { return Ok(()) };
    if table.header.iter().any(|name| is_numbered(Role::Worker, name)) {
        return Ok(());
    }
    let name = quoted(name);
    let message = format!(
        "{name} suggests a row for each rater, but a wide table needs one for each task; transpose it, or pass \
         --task-column {name} if those are the tasks"
    );
    // Users and reviewers are often what is rated.
    if rank < 2 {
        return Err(table.name.error_at(table.header_line, message));
    }
    table.name.warn(context, message);
    Ok(())
}

/// Refuses columns such as `worker1,label1,worker2,label2`, unless only one kind is among the `raters`.
pub fn refuse_pairs(table: &Table, raters: &[bool]) -> Result<()> {
    let names = || table.header.iter().zip(raters).filter(|column| *column.1).map(|column| column.0);
    let numbered = |role| names().filter(move |name| is_numbered(role, name));
    if numbered(Role::Worker).count() > 1 && numbered(Role::Label).count() > 1 {
        let message = format!(
            "the columns look like pairs of a worker and a label; write a row for each pair, or take {} for the \
             raters with --raters",
            listed(numbered(Role::Label))
        );
        return Err(table.name.error_at(table.header_line, message));
    }
    Ok(())
}

/// Refuses a table whose `columns` count the votes for each class: its rows differ, but not their sums.
pub fn refuse_tallies(table: &Table, columns: &[u32]) -> Result<()> {
    let rows = memory::collect(table.sample().map(|row| {
        let cells = row.cells.iter().filter(|cell| columns.binary_search(&cell.column).is_ok());
        cells.map(move |cell| whole_number(row.text(cell)).map(i64::from).filter(|&count| count >= 0))
    }))?;
    let Some(first) = rows.first().filter(|_| rows.len() >= TELLING_ROWS) else { return Ok(()) };
    let Some(sum) = first.clone().sum::<Option<i64>>() else { return Ok(()) };
    if rows.iter().all(|row| row.clone().sum::<Option<i64>>() == Some(sum))
        && rows.iter().any(|row| row.clone().any(|count| count == Some(0)) && row.clone().ne(first.clone()))
        && rows.iter().any(|row| row.clone().any(|count| count > Some(1)))
    {
        let message = format!(
            "the rows each add up to {sum}, like counts of the votes for each class, but the fit needs to know who \
             gave each vote; pass --wide if the columns are raters"
        );
        return Err(table.name.error_at(table.header_line, message));
    }
    Ok(())
}
