//! Results as CSV.

use crate::commands::Run;
use crate::{files, interrupt};
use std::io;
use truelabel::Result;
use truelabel::annotations::Id;
use truelabel::io::is_formula;

/// About this many cells are formatted by one thread at a time.
const CELLS_PER_PIECE: usize = 1 << 14;

/// Rows being written. Each cell is followed by a comma, and the last of a row becomes the line's end.
#[derive(Default)]
pub struct Cells(Vec<u8>);

impl Cells {
    #[inline]
    pub fn id(&mut self, id: Id) -> &mut Self {
        match id {
            Id::Text(text) => self.text(text),
            number => self.text(number.to_string().as_bytes()),
        }
    }

    #[inline]
    pub fn text(&mut self, text: &[u8]) -> &mut Self {
        // Where the separator is a semicolon or a tab, a spreadsheet would start a new cell at one.
        let needs_quotes =
            text.iter().fold(false, |any, byte| any | matches!(byte, b',' | b'"' | b';' | ..b' '));
        self.0.extend(needs_quotes.then_some(b'"'));
        self.0.extend(is_formula(text).then_some(b'\''));
        if needs_quotes {
            for piece in text.split_inclusive(|&byte| byte == b'"') {
                self.0.extend_from_slice(piece);
                self.0.extend(piece.last().filter(|&&byte| byte == b'"'));
            }
            self.0.push(b'"');
        } else {
            self.0.extend_from_slice(text);
        }
        self.empty()
    }

    /// The shortest digits that read back as the same number. NaN is an empty cell.
    #[inline]
    pub fn number(&mut self, value: f64) -> &mut Self {
        if !value.is_nan() {
            let mut buffer = zmij::Buffer::new();
            let digits = buffer.format(value);
            self.0.extend_from_slice(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
        }
        self.empty()
    }

    #[inline]
    pub fn empty(&mut self) -> &mut Self {
        self.0.push(b',');
        self
    }

    fn end_row(&mut self) {
        self.0.pop();
        self.0.push(b'\n');
    }
}

impl Run<'_, '_> {
    /// Writes a header and `rows` rows, which `fill` makes on all threads.
    pub fn write_table(
        &mut self,
        header: &[String],
        rows: usize,
        fill: impl Fn(usize, &mut Cells) + Sync,
    ) -> Result<()> {
        self.terminal.clear_progress();
        let mut names = Cells::default();
        header.iter().for_each(|name| _ = names.text(name.as_bytes()));
        names.end_row();
        let piece = CELLS_PER_PIECE.div_ceil(header.len());
        let threads = self.context.threads_for(rows.saturating_mul(40 * header.len()));
        let mut pieces: Vec<_> = (0..4 * threads).map(|_| Cells::default()).collect();
        let round = piece * pieces.len();
        let to_file = self.output.is_some_and(|path| !files::is_standard(path));
        files::write(self.output, |writer| {
            writer.write_all(&names.0)?;
            for first in (0..rows).step_by(round) {
                if to_file {
                    let reported = self.context.report(c"writing", first as u64, rows as u64);
                    reported.and_then(|()| interrupt::check()).map_err(io::Error::other)?;
                }
                let work = pieces.iter_mut().zip((first..).step_by(piece));
                let filled = self.context.for_each_uncancelled(threads, work, |(shared, start)| {
                    // On the stack, its length shares no cache line with another thread's.
                    let mut cells = std::mem::take(shared);
                    cells.0.clear();
                    for row in start..rows.min(start + piece) {
                        fill(row, &mut cells);
                        cells.end_row();
                    }
                    *shared = cells;
                });
                filled.map_err(io::Error::other)?;
                pieces.iter().try_for_each(|cells| writer.write_all(&cells.0))?;
            }
            Ok(())
        })
    }
}
