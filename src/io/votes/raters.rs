//! Tells the raters' columns of a wide table from those with other things in them.

use crate::annotations::TextColumnBuilder;
use crate::io::labels::is_bare_marker;
use crate::io::spelling::loose;
use crate::{MISSING, Result, memory};

/// How a column's values compare with the other columns'.
#[derive(Clone, Copy, Default)]
struct Tally {
    shared_cells: usize,
    own_cells: usize,
    own_values: usize,
}

/// Whether each of `width` columns holds labels, given the column of each of the `cells`. Raters choose from the
/// same classes, so a column of comments or times is one whose values the others lack.
pub fn share_labels(cells: &TextColumnBuilder, columns: &[i32], width: usize) -> Result<Vec<bool>> {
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
