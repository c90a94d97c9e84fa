//! Splits JSON Lines, or one array of objects, into cells. Each key is a column.

use super::decoder::line_breaks;
use super::json_object::{Scanner, Stop, Token, unescape, unwrapped};
use super::{Block, Cell, Cursor, MAX_COLUMNS, MAX_LINE, Row, too_long};
use crate::annotations::{TextColumnBuilder, TextTable};
use crate::io::input::{Name, quoted};
use crate::{Result, memory};

#[derive(Default)]
pub struct Json {
    columns: TextColumnBuilder,
    /// For each column, the last object that had it.
    last_seen: Vec<u64>,
    objects: u64,
    in_array: bool,
    /// Where the keys and the values of one object are.
    members: Vec<[Token; 2]>,
}

impl Json {
    /// Whether a file that starts so holds JSON objects.
    pub fn recognises(text: &[u8]) -> bool {
        let lines = text.split_inclusive(|&byte| byte == b'\n');
        let comments = lines.take_while(|line| is_comment(line)).map(<[u8]>::len).sum::<usize>();
        let mut marks = text[comments..].iter().filter(|byte| !byte.is_ascii_whitespace());
        matches!([marks.next(), marks.next()], [Some(b'{'), Some(b'"' | b'}')] | [Some(b'['), Some(b'{')])
    }

    /// As [`Delimited::split`](super::delimited::Delimited::split). New keys are added to `header`.
    pub fn split(
        &mut self,
        name: &Name,
        header: &mut TextTable,
        block: &mut Block,
        cursor: &mut Cursor,
        last: bool,
    ) -> Result<()> {
        // A CR that ends the text may be half of a CRLF.
        let len = block.text.len() - usize::from(!last && block.text.ends_with(b"\r"));
        while cursor.at < len {
            match block.text[cursor.at] {
                b'\r' if block.text.get(cursor.at + 1) == Some(&b'\n') => {}
                b'\n' | b'\r' => cursor.line += 1,
                b' ' | b'\t' | b',' => {}
                b'[' if !self.in_array => self.in_array = true,
                b']' if self.in_array => self.in_array = false,
                _ => {
                    let Some(end) = self.object(name, &block.text[..len], cursor, last)? else { break };
                    let lines = line_breaks(&block.text[cursor.at..end]);
                    self.push_row(name, header, block, cursor.line)?;
                    *cursor = Cursor { at: end, line: cursor.line + lines };
                    continue;
                }
            }
            cursor.at += 1;
        }
        if last && self.in_array {
            return Err(name.error_at(cursor.line, "the JSON array is not closed; is the file cut short?"));
        }
        Ok(())
    }

    /// Finds the members of the object at the cursor, and its end; `None` if it needs more text.
    fn object(&mut self, name: &Name, text: &[u8], cursor: &Cursor, last: bool) -> Result<Option<usize>> {
        let mut scanner = Scanner { text, at: cursor.at };
        match scanner.object(&mut self.members) {
            Ok(()) if scanner.at - cursor.at > MAX_LINE => Err(too_long(name, cursor.line)),
            Ok(()) => Ok(Some(scanner.at)),
            Err(Stop::End) if last => Err(name.error_at(cursor.line, "the JSON object is not closed")),
            Err(Stop::End) => Ok(None),
            Err(Stop::Expected(what)) => {
                let line = cursor.line + line_breaks(&text[cursor.at..scanner.at]);
                let found = text[scanner.at..].split(|&byte| byte == b'\n').next().unwrap_or_default();
                Err(name
                    .error_at(line, format_args!("JSON needs {what} here, but there is {}", quoted(found))))
            }
            Err(Stop::Failed(error)) => Err(error),
        }
    }

    fn push_row(&mut self, name: &Name, header: &mut TextTable, block: &mut Block, line: u64) -> Result<()> {
        let first_cell = block.cells.len();
        let unquote = |block: &mut Block, token: &Token| {
            unescape(&mut block.text, token)
                .ok_or_else(|| name.error_at(line, "a JSON escape is not valid text"))
        };
        self.objects += 1;
        for [key, value] in &self.members {
            let key = unquote(block, key)?;
            let key = block.text[key].trim_ascii();
            let column = self.columns.code(key)? as usize;
            if column == header.len() {
                if column == MAX_COLUMNS {
                    return Err(name.error_at(line, format_args!("there are over {MAX_COLUMNS} keys")));
                }
                header.push(key)?;
                memory::push(&mut self.last_seen, 0)?;
            }
            if std::mem::replace(&mut self.last_seen[column], self.objects) == self.objects {
                return Err(name.error_at(line, format_args!("the key {} is there twice", quoted(key))));
            }
            let inner = unwrapped(&block.text, value);
            let value = inner.as_ref().unwrap_or(value);
            let text = unquote(block, value)?;
            if value.is_string || !matches!(&block.text[text.clone()], b"null" | b"NaN") {
                block.push_cell(text, column as u32, value.is_string)?;
            }
        }
        block.end_row(line, first_cell, u32::MAX)
    }
}

/// Refuses an object or a list in a column that `is_used`.
pub fn check_flat(
    name: &Name,
    header: &TextTable,
    block: &Block,
    is_used: impl Fn(u32) -> bool,
) -> Result<()> {
    let is_nested = |row: Row, cell: &Cell| !cell.quoted && matches!(row.text(cell), [b'{' | b'[', ..]);
    for row in block.rows() {
        if let Some(cell) = row.cells.iter().find(|cell| is_nested(row, cell) && is_used(cell.column)) {
            let (key, value) = (quoted(header.get(cell.column as usize)), quoted(row.text(cell)));
            let message = format!(
                "{key} holds {value}, not one value. Write a flat object for each row, as pandas does with \
                 orient=\"records\", or leave the key out with --ignore"
            );
            return Err(name.error_at(row.line, message));
        }
    }
    Ok(())
}

/// Such lines are not JSON, but they are not a table's header either, and the error should say so.
fn is_comment(line: &[u8]) -> bool {
    [&b"//"[..], b"#", b"```"].iter().any(|start| line.starts_with(start))
}
