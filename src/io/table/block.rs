//! A stretch of a table: its text, and where its cells are.

use crate::io::spelling::is_formula;
use crate::{Result, memory};
use std::ops::Range;

/// A cell that is not empty, without its padding and its quotes.
#[derive(Clone, Copy)]
pub struct Cell {
    pub(super) start: u32,
    pub(super) end: u32,
    pub column: u32,
    pub quoted: bool,
}

/// A row that is not empty.
#[derive(Clone, Copy)]
pub(super) struct Record {
    pub line: u64,
    pub first_cell: u32,
    pub end_cell: u32,
    pub width: u32,
    pub empty_rows_before: u32,
}

#[derive(Default)]
pub struct Block {
    pub(super) text: Vec<u8>,
    pub(super) cells: Vec<Cell>,
    pub(super) records: Vec<Record>,
    /// The rows of empty cells since the last record. A blank line is not one.
    pub(super) empty_rows: u32,
}

impl Block {
    #[inline]
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        self.records.iter().map(|record| Row::new(&self.text, &self.cells, record))
    }

    /// Adds the cell in `range` of the text, unless it is all padding.
    #[inline(always)]
    pub(super) fn push_cell(&mut self, mut range: Range<usize>, column: u32, quoted: bool) -> Result<()> {
        match self.text[range.clone()] {
            [] => return Ok(()),
            // An apostrophe sorts before the bracket.
            [b'!'..=b'~'] | [b'('..=b'~', .., b'!'..=b'~'] => {}
            _ => range = without_padding(&self.text, range),
        }
        if range.is_empty() {
            return Ok(());
        }
        memory::push(
            &mut self.cells,
            Cell { start: range.start as u32, end: range.end as u32, column, quoted },
        )
    }

    /// Makes a row of the cells from `first_cell` on, if there are any.
    #[inline(always)]
    pub(super) fn end_row(&mut self, line: u64, first_cell: usize, width: u32) -> Result<()> {
        let (first_cell, end_cell) = (first_cell as u32, self.cells.len() as u32);
        if first_cell == end_cell {
            self.empty_rows = self.empty_rows.saturating_add(u32::from(width > 1));
            return Ok(());
        }
        let empty_rows_before = std::mem::take(&mut self.empty_rows);
        memory::push(&mut self.records, Record { line, first_cell, end_cell, width, empty_rows_before })
    }

    /// Empties the cells in these columns that hold `NA` without quotes.
    pub(super) fn drop_bare_na(&mut self, columns: &[u32]) {
        let Self { text, cells, records, .. } = self;
        if columns.is_empty() || memchr::memmem::find(text, b"NA").is_none() {
            return;
        }
        records.retain_mut(|record| {
            let end = std::mem::replace(&mut record.end_cell, record.first_cell);
            for at in record.first_cell..end {
                let cell = cells[at as usize];
                let is_na = !cell.quoted && &text[cell.start as usize..cell.end as usize] == b"NA";
                cells[record.end_cell as usize] = cell;
                record.end_cell += u32::from(!(is_na && columns.contains(&cell.column)));
            }
            record.end_cell > record.first_cell
        });
    }
}

/// Padding is white space of any script, zero-width spaces, stray byte-order marks, and the apostrophe that
/// keeps a formula from running.
#[inline(never)]
fn without_padding(text: &[u8], range: Range<usize>) -> Range<usize> {
    let is_padding = |c: char| c.is_whitespace() || c == '\u{200b}' || c == '\u{feff}';
    let Ok(cell) = str::from_utf8(&text[range.clone()]) else { return range };
    let rest = cell.trim_start_matches(is_padding);
    let rest = rest.strip_prefix('\'').filter(|rest| is_formula(rest.as_bytes())).unwrap_or(rest);
    let start = range.end - rest.len();
    start..start + rest.trim_end_matches(is_padding).len()
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    /// The line on which it starts.
    pub line: u64,
    /// How many cells it has, with the empty ones.
    pub width: u32,
    /// How many rows of empty cells come just before it.
    pub empty_rows_before: u32,
    pub cells: &'a [Cell],
    text: &'a [u8],
}

impl<'a> Row<'a> {
    #[inline(always)]
    pub(super) fn new(text: &'a [u8], cells: &'a [Cell], record: &Record) -> Self {
        let cells = &cells[record.first_cell as usize..record.end_cell as usize];
        Self {
            line: record.line,
            width: record.width,
            empty_rows_before: record.empty_rows_before,
            cells,
            text,
        }
    }

    #[inline(always)]
    pub fn cell(&self, column: u32) -> Option<&'a Cell> {
        let in_place = self.cells.get(column as usize).filter(|cell| cell.column == column);
        in_place.or_else(|| self.cells.iter().find(|cell| cell.column == column))
    }

    #[inline(always)]
    pub fn text(&self, cell: &Cell) -> &'a [u8] {
        &self.text[cell.start as usize..cell.end as usize]
    }

    /// The text in a column; `None` if that cell is empty.
    #[inline(always)]
    pub fn get(&self, column: u32) -> Option<&'a [u8]> {
        self.cell(column).map(|cell| self.text(cell))
    }

    /// The texts of the cells that are not empty.
    pub fn texts(self) -> impl ExactSizeIterator<Item = &'a [u8]> + Clone {
        self.cells.iter().map(move |cell| self.text(cell))
    }

    /// The width without the empty cells at the end.
    #[inline]
    pub fn extent(&self) -> u32 {
        self.cells.last().map_or(0, |cell| cell.column + 1)
    }
}
