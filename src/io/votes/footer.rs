//! Finds the totals or averages that a spreadsheet has below its tasks.

use crate::annotations::TextTable;
use crate::io::labels::is_bare_marker;
use crate::io::spelling::number;
use crate::io::table::Row;
use crate::{Result, memory};

/// The most rows in a footer.
const LONGEST: usize = 4;

#[derive(Clone, Copy, Default)]
struct Sighting {
    line: u64,
    /// Its id has a digit; `None` if it has no id.
    is_numbered: Option<bool>,
    is_total: bool,
}

/// Remembers the first row and the last few.
#[derive(Default)]
pub struct Footer {
    rows: usize,
    totals: usize,
    first: Sighting,
    last: [Sighting; LONGEST],
}

impl Footer {
    pub fn note(&mut self, row: Row, id: Option<&[u8]>) {
        let start = row.text(&row.cells[0]);
        let is_total = ["total", "totals", "sum", "grand total"]
            .iter()
            .any(|word| start.eq_ignore_ascii_case(word.as_bytes()));
        let sighting = Sighting {
            line: row.line,
            is_numbered: id.map(|id| id.iter().any(u8::is_ascii_digit)),
            is_total,
        };
        if self.rows == 0 {
            self.first = sighting;
        }
        self.last[self.rows % LONGEST] = sighting;
        (self.rows, self.totals) = (self.rows + 1, self.totals + usize::from(is_total));
    }

    /// The line of the last row, if it alone starts with a word such as Total.
    pub fn total(&self) -> Option<u64> {
        let last = self.last[self.rows.checked_sub(1)? % LONGEST];
        (last.is_total && self.totals == 1).then_some(last.line)
    }

    /// The line from which the rows hold only numbers that no earlier row has, and are of another kind than the
    /// earlier rows in those numbers or in their ids. `votes` are rows with indices into `labels`.
    pub fn figures(
        &self,
        labels: &TextTable,
        votes: impl Iterator<Item = (usize, usize)>,
    ) -> Result<Option<u64>> {
        // The first row and the last of each label.
        let mut spans = memory::filled(labels.len(), (usize::MAX, 0))?;
        votes.for_each(|(row, label)| spans[label] = (spans[label].0.min(row), row));
        let used = || {
            labels.iter().zip(&spans).filter(|(label, span)| span.0 != usize::MAX && !is_bare_marker(label))
        };
        // Words come before the points and half points of a scale, and those before other figures.
        let kind = |label: &[u8]| match label.strip_suffix(b"%") {
            Some(share) => number(share.trim_ascii()).map(|_| true),
            None => number(label).map(|value| (2.0 * value).fract() != 0.0),
        };
        let is_footer = |&start: &usize| {
            let row = self.last[start % LONGEST];
            let body =
                used().filter(|(_, span)| span.0 < start).map(|(label, _)| kind(label)).max().flatten();
            let is_unlike_ids = self.first.is_numbered == Some(true);
            let mut below = used().filter(|(_, span)| span.1 >= start).peekable();
            row.is_numbered != Some(true)
                && below.peek().is_some()
                && below.all(|(label, span)| {
                    span.0 >= start && kind(label).is_some() && (is_unlike_ids || kind(label) > body)
                })
        };
        let earliest = self.rows.saturating_sub(LONGEST).max(self.rows / 2 + 1);
        Ok((earliest..self.rows).find(is_footer).map(|start| self.last[start % LONGEST].line))
    }
}
