//! Finds a table's delimiter and its first row, from the start of its text.

use super::delimited::Delimited;
use super::{Block, Cell, Cursor, Row};
use crate::io::input::Name;
use crate::io::roles::Role;
use crate::io::spelling::{counter_start, number};
use crate::{Error, InstructionSet, Result, memory};

/// The rows that are looked at. The header must be among them.
pub const SAMPLE_ROWS: usize = 64;
/// When two split the rows equally well, the earlier wins: `0,1;0,9` has decimal commas.
const DELIMITERS: [u8; 5] = *b"\t;,| ";

/// What the caller knows of the table that it wants.
pub struct Expected<'a> {
    /// Whether a row names all the columns that are needed.
    pub is_header: &'a dyn Fn(Row) -> bool,
    /// Whether the cells are numbers, which spaces can separate.
    pub numeric: bool,
}

pub struct Shape {
    pub delimited: Delimited,
    /// The line of the header, or of the first row if there is none. Above it are titles.
    pub first_line: u64,
}

pub fn sniff(
    name: &Name,
    (text, last): (&[u8], bool),
    delimiter: Option<u8>,
    expected: &Expected,
    instruction_set: InstructionSet,
) -> Result<Shape> {
    // One column, unless some delimiter does better. No text has a NUL.
    let single = Delimited { delimiter: delimiter.unwrap_or(0), instruction_set };
    let mut best = (0, Shape { delimited: single, first_line: 1 });
    let mut block = Block::default();
    for candidate in delimiter.as_ref().map_or(&DELIMITERS[..], std::slice::from_ref) {
        if delimiter.is_none() && !text.contains(candidate) {
            continue;
        }
        let delimited = Delimited { delimiter: *candidate, instruction_set };
        split_sample(name, (text, last), delimited, &mut block)?;
        let Some(full) = first_full_row(&block) else { continue };
        let named = block.rows().find(|&row| row.width > 1 && (expected.is_header)(row));

        // In "a,<tab>b", the tab is padding.
        let header = named.unwrap_or(full);
        if delimiter.is_none() && header.width > 1 && matches!(header.texts().next(), Some([.., b',' | b';']))
        {
            continue;
        }
        let shape = Shape { delimited, first_line: header.line };
        let is_guess = *candidate == b' ' && !expected.numeric;
        let score = match named {
            Some(row) if !is_guess || 2 * rows_of_width(&block, row.width) > block.records.len() => {
                usize::MAX
            }
            _ if delimiter.is_some() => usize::MAX,
            _ if is_guess => 0,
            _ => regularity(&block),
        };
        if score > best.0 {
            best = (score, shape);
        }
    }
    if best.0 == 0 {
        split_sample(name, (text, last), single, &mut block)?;
        best.1.first_line = block.rows().find(|&row| (expected.is_header)(row)).map_or(1, |row| row.line);
    }
    Ok(best.1)
}

/// A fault in the text only ends the sample, since the delimiter may be the wrong one.
fn split_sample(
    name: &Name,
    (text, last): (&[u8], bool),
    delimited: Delimited,
    block: &mut Block,
) -> Result<()> {
    *block = Block { text: memory::copied(text)?, ..Block::default() };
    let outcome = delimited.split(name, block, &mut Cursor { at: 0, line: 1 }, last);
    block.records.truncate(SAMPLE_ROWS);
    outcome.or_else(|error| if matches!(error, Error::Format(_)) { Ok(()) } else { Err(error) })
}

fn rows_of_width(block: &Block, width: u32) -> usize {
    block.rows().filter(|row| row.width == width).count()
}

/// How many rows have the commonest width above 1; 0 unless most rows are split.
fn regularity(block: &Block) -> usize {
    let split = block.rows().filter(|row| row.width > 1);
    if 2 * split.clone().count() <= block.records.len() {
        return 0;
    }
    split.map(|row| rows_of_width(block, row.width)).max().unwrap_or(0)
}

/// The first row that is nearly as full as a typical row is long. R and pandas leave the first name empty.
fn first_full_row(block: &Block) -> Option<Row<'_>> {
    let mut extents: Vec<_> = block.rows().map(|row| row.extent()).collect();
    extents.sort_unstable();
    let typical = *extents.get(extents.len() / 2)? as usize;
    let filled = |row: &Row| row.cells.len() + usize::from(row.cells[0].column == 1);
    let is_full = |row: &Row| {
        filled(row) >= typical || row.extent() as usize >= typical && 3 * filled(row) > 2 * typical
    };
    let first = block.rows().next()?;
    // Row names without a heading make the header one cell short. As a title, it would hand its place to data.
    let is_short_header = |full: &Row| {
        full.line == first.line + 1 && first.cells.len() + 1 == typical && typical > 2 && !heads(*full, block)
    };
    Some(block.rows().find(is_full).filter(|full| !is_short_header(full)).unwrap_or(first))
}

/// Whether a row looks like the header of those below: it starts with a name for ids, or has only words that they lack.
fn heads(row: Row, block: &Block) -> bool {
    let below = || block.rows().filter(|other| other.line > row.line);
    let is_name = |cell: &Cell| {
        let text = row.text(cell);
        number(text).is_none() && below().all(|other| other.get(cell.column) != Some(text))
    };
    Role::Task.rank(row.text(&row.cells[0])).is_some()
        || below().count() > 2 && row.cells.iter().take(SAMPLE_ROWS).all(is_name)
}

/// Whether each of `rows` starts with a name of its own that `header` has no cell for, as R writes tables.
pub fn has_row_names<'a>(header: Row, rows: impl Iterator<Item = Row<'a>> + Clone) -> bool {
    let names = || rows.clone().filter_map(|row| row.get(0));
    let is_quoted = |row: Row| row.cell(0).is_some_and(|cell| cell.quoted);
    rows.clone().all(|row| row.width == header.width + 1 && row.cell(0).is_some())
        && rows.clone().any(|row| row.extent() > header.width)
        && names().enumerate().all(|(at, name)| !names().take(at).any(|earlier| earlier == name))
        && (rows.clone().all(is_quoted) || names().count() > 1 && counter_start(names()) == Some(1))
}
