//! The ids of the rows in a table of labels or of probabilities.

use super::input::Name;
use super::labels::text_of;
use super::roles::{Role, Roles, is_unnamed};
use super::spelling::{counter_start, merge_accents, number};
use super::table::{Block, Table};
use crate::annotations::{Column, Id, TextColumnBuilder};
use crate::{Context, MISSING, Result};

/// How sure it is that a column holds ids, the surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// Its name says so.
    Named,
    /// It comes first, and holds no data.
    Guessed,
    /// It counts the rows from this number, so it may be only what pandas or R add to any table.
    Counter(i32),
}

#[derive(Debug)]
pub struct RowIds {
    pub column: Column,
    pub standing: Standing,
}

impl RowIds {
    pub fn of_row(&self, row: usize) -> Id<'_> {
        self.column.ids().get(self.column.codes()[row] as usize)
    }

    pub fn are_distinct(&self) -> bool {
        self.column.ids().len() == self.column.codes().len()
    }

    pub fn is_counter(&self) -> bool {
        matches!(self.standing, Standing::Counter(_))
    }
}

/// Gathers the columns that may hold ids.
pub struct IdReader {
    candidates: Vec<(u32, TextColumnBuilder)>,
    is_named: bool,
}

impl IdReader {
    /// Takes the column that is `named` for tasks. Failing that, it takes the first column, and the one after an
    /// unnamed index, if they hold no data and their values mostly differ.
    pub fn new(table: &Table, roles: &Roles, named: Option<u32>, data: &[u32]) -> Result<Self> {
        let mut columns = Vec::from_iter(named);
        let leading = 1 + usize::from(table.header.iter().next().is_some_and(is_unnamed));
        for (column, name) in (0..).zip(table.header.iter()).take(leading).filter(|_| named.is_none()) {
            let is_label = [Role::Label, Role::Gold].iter().any(|role| role.rank(name).is_some());
            let is_id = |text: &&[u8]| number(text).is_none_or(|value| value.fract() == 0.0);
            let mut ids = TextColumnBuilder::default();
            ids.extend(table.sample().map(|row| row.get(column).filter(is_id)))?;
            let are_ids = !ids.codes().contains(&MISSING) && 2 * ids.texts().len() > ids.codes().len();
            if are_ids && !is_label && roles.is_free(column) && !data.contains(&column) {
                columns.push(column);
            }
        }
        let candidates = columns.into_iter().map(|column| (column, TextColumnBuilder::default())).collect();
        Ok(Self { candidates, is_named: named.is_some() })
    }

    pub fn named(&self) -> Option<u32> {
        self.candidates.first().filter(|_| self.is_named).map(|candidate| candidate.0)
    }

    pub fn reads(&self, column: u32) -> bool {
        self.candidates.iter().any(|candidate| candidate.0 == column)
    }

    pub fn read(&mut self, block: &Block, name: &Name) -> Result<()> {
        for (column, ids) in &mut self.candidates {
            if let Some(row) = block.rows().find(|row| self.is_named && row.cell(*column).is_none()) {
                return Err(name.error_at(row.line, "this row has no id"));
            }
            ids.extend(block.rows().map(|row| row.get(*column)))?;
        }
        Ok(())
    }

    /// The columns that have an id in every row, the surest first.
    pub fn finish(self, context: &mut Context) -> Result<Vec<RowIds>> {
        let mut found = Vec::new();
        for (_, mut ids) in self.candidates.into_iter().filter(|(_, ids)| !ids.codes().contains(&MISSING)) {
            merge_accents(&mut ids)?;
            let mut ids = RowIds { column: ids.finish(context)?, standing: Standing::Named };
            if !self.is_named {
                let texts = (0..ids.column.codes().len()).filter_map(|row| text_of(ids.of_row(row)));
                ids.standing = counter_start(texts).map_or(Standing::Guessed, Standing::Counter);
            }
            found.push(ids);
        }
        found.sort_by_key(|ids| ids.standing);
        Ok(found)
    }
}
