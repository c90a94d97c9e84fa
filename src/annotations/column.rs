//! One column of a table of annotations, with its values numbered.

use super::{Ids, MAX_IDS, TextColumnBuilder, indices};
use crate::error::ensure;
use crate::{Context, MISSING, Result, memory};
use hashbrown::HashMap;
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
        let codes =
            memory::collect(values.iter().map(|&value| if value == MISSING { value } else { value - base }))?;
        Ok(Self::new(Ids::Indices(count), codes))
    }

    /// From integers. If `may_be_missing`, [`MISSING`] and `i64::MIN` are missing values.
    pub fn from_integers<T: Copy + Into<i64>>(values: &[T], may_be_missing: bool) -> Result<Self> {
        let is_missing = |value: i64| may_be_missing && (value == i64::MIN || value == MISSING.into());
        let present = |&value: &T| Some(value.into()).filter(|&value| !is_missing(value));
        let range = |(low, high): (i64, i64), value: i64| (low.min(value), high.max(value));
        let (low, high) = values.iter().filter_map(present).fold((i64::MAX, i64::MIN), range);
        let values = values.iter().map(present);
        let (ids, codes) = match usize::try_from(high.abs_diff(low)) {
            Ok(span) if span / 2 < values.len() + 1024 => number_by_table(values, low, span + 1)?,
            _ => number_by_hash(values)?,
        };
        Ok(Self::new(Ids::Integers(ids), codes))
    }

    /// From text; `None` is a missing value.
    pub fn from_text<'a>(values: impl IntoIterator<Item = Option<&'a [u8]>>) -> Result<Self> {
        let mut builder = TextColumnBuilder::default();
        builder.extend(values)?;
        builder.finish()
    }

    /// The rows of this column that `rows` picks, in the context's base. Every id is kept, as a factor
    /// keeps its unused levels.
    pub fn take(&self, context: &mut Context, name: &str, rows: &[i32]) -> Result<Self> {
        let needed = indices::check(context, name, "levels", rows, self.codes.len(), true)?;
        ensure!(needed <= self.codes.len(), "{name} refers to levels, but there are none");
        let code =
            |&row: &i32| if row == MISSING { row } else { self.codes[(row - context.index_base) as usize] };
        Ok(Self { ids: Arc::clone(&self.ids), codes: memory::collect(rows.iter().map(code))? })
    }

    /// A copy.
    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self { ids: Arc::clone(&self.ids), codes: memory::copied(&self.codes)? })
    }
}

/// For integers that lie close together.
fn number_by_table(
    values: impl Iterator<Item = Option<i64>> + Clone,
    low: i64,
    span: usize,
) -> Result<(Vec<i64>, Vec<i32>)> {
    let mut ranks = memory::zeroed::<i32>(span)?;
    values.clone().flatten().for_each(|value| ranks[(value - low) as usize] = 1);
    let mut ids = Vec::new();
    for (offset, rank) in ranks.iter_mut().enumerate().filter(|(_, rank)| **rank != 0) {
        *rank = next_code(ids.len())?;
        memory::push(&mut ids, low + offset as i64)?;
    }
    Ok((
        ids,
        memory::collect(values.map(|value| value.map_or(MISSING, |value| ranks[(value - low) as usize])))?,
    ))
}

fn number_by_hash(values: impl ExactSizeIterator<Item = Option<i64>>) -> Result<(Vec<i64>, Vec<i32>)> {
    let mut seen = HashMap::with_hasher(foldhash::fast::RandomState::default());
    let mut codes = memory::with_capacity(values.len())?;
    for value in values {
        let next = next_code(seen.len())?;
        seen.try_reserve(1).map_err(|_| memory::shortage::<[i64; 4]>(next as usize))?;
        codes.push(value.map_or(MISSING, |value| *seen.entry(value).or_insert(next)));
    }
    let mut sorted = memory::collect(seen)?;
    sorted.sort_unstable_by_key(|&(id, _)| id);
    renumber(&mut codes, sorted.iter().map(|&(_, code)| code as u32))?;
    Ok((memory::collect(sorted.iter().map(|&(id, _)| id))?, codes))
}

fn next_code(count: usize) -> Result<i32> {
    ensure!(count < MAX_IDS, "there are more than {MAX_IDS} distinct ids");
    Ok(count as i32)
}

/// Replaces each code by its place in `order`.
pub(super) fn renumber(codes: &mut [i32], order: impl ExactSizeIterator<Item = u32>) -> Result<()> {
    let mut ranks = memory::zeroed::<i32>(order.len())?;
    order.enumerate().for_each(|(rank, code)| ranks[code as usize] = rank as i32);
    codes.iter_mut().filter(|code| **code != MISSING).for_each(|code| *code = ranks[*code as usize]);
    Ok(())
}
