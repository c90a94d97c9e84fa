//! One column of a table of annotations, with its values numbered.

use super::{Ids, TextColumnBuilder, indices, integers};
use crate::error::ensure;
use crate::{Context, MISSING, Result, memory};
use std::sync::Arc;

/// Tasks, workers or labels, one for each row.
#[derive(Debug)]
pub struct Column {
    ids: Arc<Ids>,
    codes: Vec<i32>,
}

impl Column {
    pub(super) fn new(ids: Ids, codes: Vec<i32>) -> Self {
        Self { ids: Arc::new(ids), codes }
    }

    /// The distinct values.
    pub fn ids(&self) -> &Arc<Ids> {
        &self.ids
    }

    /// Each row's 0-based index into [`ids`](Self::ids), or [`MISSING`].
    pub fn codes(&self) -> &[i32] {
        &self.codes
    }

    /// From indices in the context's base, below `count` (0: infer it). `name` is for errors.
    pub fn from_indices(context: &mut Context, name: &str, values: &[i32], count: usize) -> Result<Self> {
        let count = indices::check(context, name, "values", values, count, true)?;
        let base = context.index_base;
        let code = |row: usize| if values[row] == MISSING { MISSING } else { values[row] - base };
        let codes = context.tabulate(values.len(), 1, code)?;
        Ok(Self::new(Ids::Indices(count), codes))
    }

    /// From integers. If `may_be_missing`, [`MISSING`] and `i64::MIN` are missing values.
    pub fn from_integers<T: Copy + Into<i64> + Sync>(
        context: &mut Context,
        values: &[T],
        may_be_missing: bool,
    ) -> Result<Self> {
        let (ids, codes) = integers::number(context, values, may_be_missing)?;
        Ok(Self::new(Ids::Integers(ids), codes))
    }

    /// From text; `None` is a missing value.
    pub fn from_text<'a>(
        context: &mut Context,
        values: impl IntoIterator<Item = Option<&'a [u8]>>,
    ) -> Result<Self> {
        let (mut builder, mut values) = (TextColumnBuilder::default(), values.into_iter().peekable());
        builder.reserve(values.size_hint().0)?;
        while values.peek().is_some() {
            context.poll()?;
            builder.extend(values.by_ref().take(1 << 14))?;
        }
        builder.finish(context)
    }

    /// The rows of this column that `rows` picks, in the context's base. Every id is kept, as a factor
    /// keeps its unused levels.
    pub fn take(&self, context: &mut Context, name: &str, rows: &[i32]) -> Result<Self> {
        let needed = indices::check(context, name, "levels", rows, self.codes.len(), true)?;
        ensure!(needed <= self.codes.len(), "{name} refers to levels, but there are none");
        let base = context.index_base;
        let code =
            |at: usize| if rows[at] == MISSING { MISSING } else { self.codes[(rows[at] - base) as usize] };
        Ok(Self { ids: Arc::clone(&self.ids), codes: context.tabulate(rows.len(), 2, code)? })
    }

    /// A copy.
    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self { ids: Arc::clone(&self.ids), codes: memory::copied(&self.codes)? })
    }
}
