//! Tells the raters' columns of a wide table from those with other things in them.

use super::shapes::neither_shape;
use crate::annotations::{TextColumnBuilder, TextTable};
use crate::io::input::listed;
use crate::io::labels::{LabelRules, is_bare_marker};
use crate::io::roles::{Role, Roles};
use crate::io::spelling::{loose, match_names, plain_name, stem_and_number};
use crate::io::table::Table;
use crate::{Context, MISSING, Result, memory};

/// Columns that often hold the same values as the raters', but are about the task or made from the votes.
const NOT_RATERS: &str = "majority majorityvote majoritylabel consensus final finallabel adjudicated aggregate \
                          mode median mean average sum total agreement agree disagreement confidence difficulty \
                          sex gender age batch fold split group site round";

/// Whether each column is a rater's, given the column of each of the `cells`. A column is `open` if it has no
/// other role, and a `veteran`'s if a model knows its name.
pub fn choose(
    context: &mut Context,
    table: &Table,
    rules: LabelRules,
    [open, veterans]: [&[bool]; 2],
    (cells, columns): (&TextColumnBuilder, &[i32]),
) -> Result<Vec<bool>> {
    let (options, width) = (rules.options, table.header.len());
    let roles = Roles::new(table, options, true)?;
    let is_open = |column: usize| open[column] && roles.is_free(column as u32);
    let mut raters = share_labels(cells, columns, width)?;
    if let Some(classes) = rules.known {
        let (known, mut balances) = (match_names(cells.texts(), classes)?, memory::zeroed::<i64>(width)?);
        for (&code, &column) in cells.codes().iter().zip(columns) {
            balances[column as usize] += if known[code as usize].is_some() { 1 } else { -1 };
        }
        raters.iter_mut().zip(balances).for_each(|(is_rater, balance)| *is_rater |= balance > 0);
    }
    if options.wide && (0..width).all(|column| !raters[column] || !open[column]) {
        raters.fill(true);
    }
    for (column, name) in table.header.iter().enumerate() {
        let plain = plain_name(name);
        let is_other = name.is_empty()
            || Role::Gold.rank(name).is_some()
            || NOT_RATERS.split(' ').any(|word| word == plain);
        raters[column] = is_open(column) && (veterans[column] || raters[column] && !is_other);
    }
    let fewest = if options.wide || veterans.contains(&true) { 1 } else { 2 };
    if raters.iter().filter(|&&is_rater| is_rater).count() < fewest {
        return Err(neither_shape(table, "no two columns have labels in common"));
    }
    let name = |column: usize| table.header.get(column);
    let mut warn = |fate: &str, is_meant: &dyn Fn(usize) -> bool| {
        let names = listed((0..width).filter(|&column| is_meant(column)).map(name));
        if !names.is_empty() {
            table.name.warn(context, format_args!("{fate}: {names}; --raters or --ignore settles it"));
        }
    };
    warn("left out as not a rater's", &|column| is_open(column) && !raters[column]);
    if let Some(stem) = usual_stem(&table.header, &raters) {
        let is_unlike = |column| stem_and_number(name(column)).is_none_or(|other| other.0 != stem);
        warn("counted as a rater's, though named unlike the rest", &|column| {
            raters[column] && !veterans[column] && is_unlike(column)
        });
    }
    Ok(raters)
}

/// What most raters' names have before a number, as in `r1` and `r2`.
fn usual_stem<'a>(names: &'a TextTable, raters: &[bool]) -> Option<&'a [u8]> {
    let stems = || {
        names.iter().zip(raters).filter(|column| *column.1).map(|column| Some(stem_and_number(column.0)?.0))
    };
    let stem = stems().flatten().next()?;
    (2 * stems().filter(|&other| other == Some(stem)).count() > stems().count()).then_some(stem)
}

/// How a column's values compare with the other columns'.
#[derive(Clone, Copy, Default)]
struct Tally {
    shared_cells: usize,
    own_cells: usize,
    own_values: usize,
}

/// Whether each of `width` columns holds labels, given the column of each of the `cells`. Raters choose from the
/// same classes, so a column of comments or times is one whose values the others lack.
fn share_labels(cells: &TextColumnBuilder, columns: &[i32], width: usize) -> Result<Vec<bool>> {
    const NOBODY: i32 = -1;
    const SEVERAL: i32 = -2;
    let mut values = TextColumnBuilder::default();
    for text in cells.texts() {
        values.push((!is_bare_marker(text)).then(|| loose(text)).as_deref())?;
    }
    let cells = cells.codes().iter().map(|&code| values.codes()[code as usize]).zip(columns);
    let cells = cells.filter(|&(value, _)| value != MISSING).map(|(value, &column)| (value as usize, column));
    let mut owners = memory::filled(values.texts().len(), NOBODY)?;
    for (value, column) in cells.clone() {
        owners[value] = if [NOBODY, column].contains(&owners[value]) { column } else { SEVERAL };
    }
    let mut tallies = memory::filled(width, Tally::default())?;
    for (value, column) in cells {
        let tally = &mut tallies[column as usize];
        *if owners[value] == SEVERAL { &mut tally.shared_cells } else { &mut tally.own_cells } += 1;
    }
    owners.iter().filter(|&&owner| owner >= 0).for_each(|&owner| tallies[owner as usize].own_values += 1);
    let shared_values = owners.iter().filter(|&&owner| owner == SEVERAL).count();
    memory::collect(tallies.iter().map(|tally| {
        tally.own_cells <= tally.shared_cells || tally.shared_cells > 0 && tally.own_values <= shared_values
    }))
}
