//! Splits CSV and its kin into cells.

use super::decoder::line_breaks;
use super::{Block, Cursor, MAX_LINE, too_long};
use crate::io::input::Name;
use crate::{InstructionSet, Result};
use fearless_simd::{dispatch, prelude::*, u8x32};

const LANES: usize = 32;

#[derive(Clone, Copy)]
pub struct Delimited {
    pub delimiter: u8,
    pub instruction_set: InstructionSet,
}

/// A cell that starts with a quote.
enum Quoted {
    /// The closing quote is at `close`, and the cell's delimiter at `end`.
    Cell {
        close: usize,
        end: usize,
        escapes: bool,
        lines: u64,
    },
    /// The quotes are part of the text, as in `"Hello" she said`.
    Literal,
    Unclosed,
}

impl Delimited {
    /// Splits the whole rows of the block's text, and moves the cursor past them. Unless `last`, more text
    /// follows.
    pub fn split(self, name: &Name, block: &mut Block, cursor: &mut Cursor, last: bool) -> Result<()> {
        dispatch!(self.instruction_set, simd => self.split_with(simd, name, block, cursor, last))
    }

    #[inline(always)]
    fn split_with<S: Simd>(
        self,
        simd: S,
        name: &Name,
        block: &mut Block,
        cursor: &mut Cursor,
        last: bool,
    ) -> Result<()> {
        let len = block.text.len();
        while cursor.at < len {
            let (first_cell, mut at, mut column) = (block.cells.len(), cursor.at, 0);
            let (mut lines, mut any_escapes) = (1, false);
            let end = loop {
                while block.text.get(at) == Some(&b' ') {
                    at += 1;
                }
                let starts_quoted = block.text.get(at) == Some(&b'"');
                let end =
                    match if starts_quoted { self.quoted(simd, &block.text, at) } else { Quoted::Literal } {
                        Quoted::Literal => {
                            let end = find(simd, &block.text, at, self.delimiter);
                            block.push_cell(at..end, column, false)?;
                            end
                        }
                        Quoted::Cell { close, end, escapes, lines: inner } => {
                            block.push_cell(at + 1..close, column, true)?;
                            (lines, any_escapes) = (lines + inner, any_escapes | escapes);
                            end
                        }
                        Quoted::Unclosed if last => {
                            let message = "a quote opens a cell, and no quote closes it";
                            return Err(name.error_at(cursor.line + lines - 1, message));
                        }
                        Quoted::Unclosed => len,
                    };
                column += 1;
                if block.text.get(end) != Some(&self.delimiter) {
                    break end;
                }
                at = end + 1;
            };
            if end - cursor.at > MAX_LINE {
                return Err(too_long(name, cursor.line));
            }
            // A CR that ends the text may be half of a CRLF.
            if end + 1 >= len && !last {
                block.cells.truncate(first_cell);
                break;
            }
            if any_escapes {
                undouble_quotes(block, first_cell);
            }
            block.end_row(cursor.line, first_cell, column)?;
            let is_crlf = block.text.get(end..end + 2) == Some(b"\r\n");
            *cursor = Cursor { at: len.min(end + 1 + usize::from(is_crlf)), line: cursor.line + lines };
        }
        Ok(())
    }

    #[inline(always)]
    fn quoted<S: Simd>(self, simd: S, text: &[u8], open: usize) -> Quoted {
        let (mut close, mut escapes, mut breaks) = (open, false, false);
        loop {
            close = find(simd, text, close + 1, b'"');
            match text[close..] {
                [] => return Quoted::Unclosed,
                [b'"', b'"', ..] => (close, escapes) = (close + 1, true),
                [b'"', ..] => break,
                _ => breaks = true,
            }
        }
        let is_padding = |&&byte: &&u8| byte != self.delimiter && (byte == b' ' || byte == b'\t');
        let end = close + 1 + text[close + 1..].iter().take_while(is_padding).count();
        if text.get(end).is_none_or(|&byte| byte == self.delimiter || byte == b'\n' || byte == b'\r') {
            let lines = if breaks { line_breaks(&text[open..close]) } else { 0 };
            Quoted::Cell { close, end, escapes, lines }
        } else {
            // Reading on as plain text never swallows the rows between two stray quotes.
            Quoted::Literal
        }
    }
}

/// Where `wanted` or a line break first is, from `at` on; the length of the text if nowhere.
#[inline(always)]
fn find<S: Simd>(simd: S, text: &[u8], mut at: usize, wanted: u8) -> usize {
    while let Some(bytes) = text.get(at..at + LANES) {
        let bytes = u8x32::from_slice(simd, bytes);
        let found = (bytes.simd_eq(wanted) | bytes.simd_eq(b'\n') | bytes.simd_eq(b'\r')).to_bitmask();
        if found != 0 {
            return at + found.trailing_zeros() as usize;
        }
        at += LANES;
    }
    memchr::memchr3(wanted, b'\n', b'\r', &text[at..]).map_or(text.len(), |offset| at + offset)
}

/// Turns each `""` in the quoted cells into `"`, in place.
#[inline(never)]
fn undouble_quotes(block: &mut Block, first_cell: usize) {
    for cell in block.cells[first_cell..].iter_mut().filter(|cell| cell.quoted) {
        let (mut from, mut to) = (cell.start as usize, cell.start as usize);
        while from < cell.end as usize {
            let byte = block.text[from];
            block.text[to] = byte;
            (from, to) = (from + 1 + usize::from(byte == b'"'), to + 1);
        }
        cell.end = to as u32;
    }
}
