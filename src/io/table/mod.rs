//! A table of text cells, read a block at a time from CSV, TSV or JSON Lines.

mod block;
mod decoder;
mod delimited;
mod json;
mod json_object;
mod sniff;

pub(super) use block::{Block, Cell, Row};
pub(super) use sniff::Expected;

use super::input::{Name, quoted};
use super::spelling::{match_names, number};
use super::{Input, Na, TableOptions};
use crate::annotations::TextTable;
use crate::error::ensure;
use crate::{Context, Error, Result, memory};
use decoder::{Decoder, line_breaks};
use delimited::Delimited;
use json::Json;

/// The most bytes in a row of a table, as UTF-8.
pub const MAX_LINE: usize = 16 << 20;
/// The most columns in a table.
pub const MAX_COLUMNS: usize = 1 << 20;

/// Takes in each block of a table, perhaps on another thread.
pub(super) type Consumer<'a> = &'a mut (dyn FnMut(&Block) -> Result<()> + Send);

/// A place in a block's text.
#[derive(Clone, Copy)]
struct Cursor {
    at: usize,
    line: u64,
}

enum Syntax {
    Delimited(Delimited),
    Json(Box<Json>),
}

pub(super) struct Table<'a> {
    pub name: Name,
    /// The columns' names. In JSON, it grows as keys appear.
    pub header: TextTable,
    /// The line of the header, once there is one.
    pub header_line: u64,
    /// A row with fewer cells is an error.
    least_width: u32,
    /// Whether each column is read, and whether those are that appear later.
    used: (Vec<bool>, bool),
    /// The columns of ids in which a bare `NA` is an empty cell.
    na_columns: Vec<u32>,
    skips_repeated_headers: bool,
    first_repeated_header: Option<u64>,
    /// The rows that have been split, and not yet consumed.
    ahead: Block,
    decoder: Decoder<'a>,
    syntax: Syntax,
    /// Text that has been decoded and not yet split, and the line on which it starts.
    rest: Vec<u8>,
    line: u64,
    /// The rows of empty cells that ended the last block.
    empty_rows: u32,
}

impl<'a> Table<'a> {
    /// Reads the first block and leaves out its titles. Call [`take_header`](Self::take_header) next.
    pub fn open(
        context: &mut Context,
        input: Input<'a>,
        options: &TableOptions,
        expected: &Expected,
    ) -> Result<Self> {
        let name = input.name.clone();
        if input.is_npy {
            return Err(name.error("this is a .npy array, but a table with named columns is needed here"));
        }
        if let Some(byte) = options.delimiter {
            let usable = byte.is_ascii() && !b"\0\"\r\n".contains(&byte);
            ensure!(usable, "the delimiter cannot be {:?}", char::from(byte));
        }
        context.report(c"reading", 0, input.size)?;
        let (mut decoder, mut rest) = (Decoder::new(input, options.encoding.as_deref())?, Vec::new());
        let mut lines = 0;
        while !decoder.finished && lines <= sniff::SAMPLE_ROWS as u64 && rest.len() <= MAX_LINE {
            let start = rest.len();
            decoder.append(&mut rest, 1)?;
            lines += line_breaks(&rest[start..]);
        }
        // NumPy writes a header as a comment.
        if expected.numeric && rest.starts_with(b"# ") {
            rest[0] = b' ';
        }
        let (syntax, first_line) = if Json::recognises(&rest) {
            (Syntax::Json(Box::default()), 1)
        } else {
            let sample = (&rest[..], decoder.finished);
            let shape = sniff::sniff(&name, sample, options.delimiter, expected, context.instruction_set)?;
            (Syntax::Delimited(shape.delimited), shape.first_line)
        };
        let mut table = Self {
            name,
            header: TextTable::default(),
            header_line: first_line,
            least_width: 0,
            used: (Vec::new(), false),
            na_columns: Vec::new(),
            skips_repeated_headers: false,
            first_repeated_header: None,
            ahead: Block::default(),
            decoder,
            syntax,
            rest,
            line: 1,
            empty_rows: 0,
        };
        let mut first = Block::default();
        while first.records.is_empty() {
            if !table.read_block(&mut first)? {
                return Err(table.name.error("the file is empty"));
            }
            context.poll()?;
        }
        table.ahead = first;
        if options.header != Some(false) {
            table.drop_titles(context, first_line);
        }
        Ok(table)
    }

    fn drop_titles(&mut self, context: &mut Context, first_line: u64) {
        let titles = self.ahead.rows().take_while(|row| row.line < first_line);
        if let Some(row) = titles.clone().find(|row| row.cells.len() > 1) {
            let (line, start) = (row.line, quoted(row.text(&row.cells[0])));
            let message =
                format!("the table starts on line {first_line}, so line {line} ({start}) was left out");
            self.name.warn(context, message);
        }
        let count = titles.count().min(self.ahead.records.len() - 1);
        self.ahead.records.drain(..count);
    }

    /// The first rows, to judge the columns by. Until the header is taken, there is at least one.
    pub fn sample(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        self.ahead.rows().take(sniff::SAMPLE_ROWS)
    }

    /// A little more than the file's number of rows, if all are like the first; 0 if its size is unknown.
    pub fn expected_rows(&self) -> usize {
        let blocks = self.decoder.input.size.div_ceil(self.decoder.bytes_read.max(1));
        (blocks as usize).saturating_mul(self.ahead.records.len() * 9 / 8)
    }

    /// Whether the columns are JSON keys, and so never a row.
    pub fn is_json(&self) -> bool {
        matches!(self.syntax, Syntax::Json(_))
    }

    /// Names the columns by the first row if that `is_header`, and otherwise by their numbers from 1.
    pub fn take_header(&mut self, is_header: bool) -> Result<()> {
        let Some(first) = self.ahead.rows().next().filter(|_| !self.is_json()) else { return Ok(()) };
        let width = if is_header { first.extent() } else { first.width };
        if width as usize > MAX_COLUMNS {
            let message = format!("there are {width} columns, but the limit is {MAX_COLUMNS}");
            return Err(self.name.error_at(first.line, message));
        }
        if is_header && sniff::has_row_names(first, self.ahead.rows().take(sniff::SAMPLE_ROWS).skip(1)) {
            self.header.push(b"")?;
        }
        let mut cells = first.cells.iter().peekable();
        for column in 0..width {
            match cells.next_if(|cell| cell.column == column) {
                _ if !is_header => self.header.push((column + 1).to_string().as_bytes())?,
                cell => self.header.push(cell.map_or(b"", |cell| first.text(cell)))?,
            }
        }
        self.header_line = first.line;
        self.ahead.records.drain(..usize::from(is_header));
        Ok(())
    }

    /// Whether each cell of the first rows in a column is one of `classes`, or nearly.
    pub fn holds_only(&self, column: u32, classes: &TextTable) -> Result<bool> {
        let found = match_names(self.sample().filter_map(|row| row.get(column)), classes)?;
        Ok(!found.is_empty() && !found.contains(&None))
    }

    /// Every row must reach these columns, and hold no nested value in them.
    pub fn require(&mut self, columns: &[u32]) -> Result<()> {
        self.least_width = columns.iter().max().map_or(0, |last| last + 1);
        let mut used = memory::zeroed(self.least_width as usize)?;
        columns.iter().for_each(|&column| used[column as usize] = true);
        self.refuse_nested(used, false);
        Ok(())
    }

    /// No nested value may be in the columns that are `used`, nor if `later_ones`, in those that JSON adds later.
    pub fn refuse_nested(&mut self, used: Vec<bool>, later_ones: bool) {
        self.used = (used, later_ones);
    }

    /// Takes a bare `NA` for an empty cell if this column's other ids are quoted or numbers, as R writes them.
    pub fn recognise_missing_ids(&mut self, column: u32, options: &TableOptions) {
        let ids = self.sample().filter_map(|row| row.cell(column).map(|cell| (row.text(cell), cell.quoted)));
        let mut others = ids.filter(|&id| id != (b"NA", false));
        let stands_out =
            others.clone().next().is_some() && others.all(|(id, quoted)| quoted || number(id).is_some());
        drop(others);
        if stands_out && options.na != Some(Na::Class) {
            self.na_columns.push(column);
        }
    }

    /// Leaves out the rows that repeat the header, as where files were joined.
    pub fn skip_repeated_headers(&mut self) {
        self.skips_repeated_headers = !self.is_json();
        let mut ahead = std::mem::take(&mut self.ahead);
        self.drop_repeated_headers(&mut ahead);
        self.ahead = ahead;
    }

    /// Passes every block to each consumer, while the next one is read. Put the slowest consumer first.
    pub fn consume(&mut self, context: &mut Context, consumers: &mut [Consumer]) -> Result<()> {
        enum Job<'a, 'b, 'c> {
            Consume(&'a mut Consumer<'b>),
            Read(&'a mut Table<'c>, &'a mut Block, &'a mut Result<bool>),
        }
        let (mut current, mut next) = (std::mem::take(&mut self.ahead), Block::default());
        self.check_rows(&mut current)?;
        let threads = if self.decoder.finished { 1 } else { context.threads_for(usize::MAX) };
        let threads = threads.min(consumers.len() + 1);
        loop {
            context.report(c"reading", self.decoder.bytes_read, self.decoder.input.size)?;
            let mut more = Ok(false);
            let mut jobs = consumers.iter_mut().map(Job::Consume);
            let jobs = jobs.next().into_iter().chain([Job::Read(self, &mut next, &mut more)]).chain(jobs);
            context.for_each(threads, jobs, |job, _| match job {
                Job::Consume(consumer) => consumer(&current),
                // Its error waits, so that a fault in an earlier line is the one reported.
                Job::Read(table, block, more) => {
                    *more = table.read_block(block).and_then(|more| table.check_rows(block).map(|()| more));
                    Ok(())
                }
            })?;
            if !more? {
                break;
            }
            std::mem::swap(&mut current, &mut next);
        }
        if let Some(line) = self.first_repeated_header {
            self.name
                .warn(context, format_args!("line {line} repeats the header, and such lines were left out"));
        }
        Ok(())
    }

    /// Replaces `block` by the next rows, which may be none. Returns false at the end of the table.
    fn read_block(&mut self, block: &mut Block) -> Result<bool> {
        block.cells.clear();
        block.records.clear();
        if self.decoder.finished && self.rest.is_empty() {
            return Ok(false);
        }
        block.text.clear();
        block.empty_rows = self.empty_rows;
        memory::reserve(&mut block.text, self.rest.len())?;
        block.text.append(&mut self.rest);
        // Doubling keeps the work on a long row linear.
        let wanted = (2 * block.text.len()).min(block.text.len().max(MAX_LINE) + 1);
        while !self.decoder.finished && block.text.len() <= wanted {
            self.decoder.append(&mut block.text, self.line)?;
        }
        let (mut cursor, last) = (Cursor { at: 0, line: self.line }, self.decoder.finished);
        match &mut self.syntax {
            Syntax::Delimited(delimited) => delimited.split(&self.name, block, &mut cursor, last)?,
            Syntax::Json(json) => json.split(&self.name, &mut self.header, block, &mut cursor, last)?,
        }
        let rest = &block.text[cursor.at..];
        if rest.len() > MAX_LINE + 1 {
            return Err(too_long(&self.name, cursor.line));
        }
        memory::reserve(&mut self.rest, rest.len())?;
        self.rest.extend_from_slice(rest);
        (self.line, self.empty_rows) = (cursor.line, block.empty_rows);
        Ok(true)
    }

    fn check_rows(&mut self, block: &mut Block) -> Result<()> {
        if self.is_json() {
            let (used, later_ones) = &self.used;
            let is_used = |column: u32| *used.get(column as usize).unwrap_or(later_ones);
            return json::check_flat(&self.name, &self.header, block, is_used);
        }
        let (width, least) = (self.header.len() as u32, self.least_width);
        if let Some(row) = block.rows().find(|row| row.extent() > width || row.width < least) {
            let (count, first) = (row.width.min(row.extent().max(width)), self.header_line);
            let hint = if count > width { "; a cell that holds the delimiter needs quotes" } else { "" };
            let cells = if count == 1 { "cell" } else { "cells" };
            let message = format!("this row has {count} {cells}, but line {first} has {width}{hint}");
            return Err(self.name.error_at(row.line, message));
        }
        self.drop_repeated_headers(block);
        block.drop_bare_na(&self.na_columns);
        Ok(())
    }

    fn drop_repeated_headers(&mut self, block: &mut Block) {
        if self.skips_repeated_headers {
            let Block { text, cells, records, .. } = block;
            let names = self.header.iter().filter(|name| !name.is_empty());
            let first_name = names.clone().next().unwrap_or_default();
            records.retain(|record| {
                let row = Row::new(text, cells, record);
                let start = row.text(&row.cells[0]);
                let repeats = start.last() == first_name.last() && row.texts().eq(names.clone());
                self.first_repeated_header = self.first_repeated_header.or(repeats.then_some(row.line));
                !repeats
            });
        }
    }
}

fn too_long(name: &Name, line: u64) -> Error {
    name.error_at(
        line,
        format_args!("this row is longer than the limit of {} MiB; is a quote not closed?", MAX_LINE >> 20),
    )
}
