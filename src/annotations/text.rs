//! Numbers text ids.

use super::{Column, Ids, MAX_IDS};
use crate::error::ensure;
use crate::{MISSING, Result, memory};
use hashbrown::HashTable;
use std::ffi::c_char;
use std::hash::BuildHasher;

/// Byte strings stored end to end, each followed by a NUL so that C can borrow it.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct TextTable {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl TextTable {
    /// A table of these texts, in this order.
    pub fn from_texts<'a>(mut texts: impl Iterator<Item = &'a [u8]>) -> Result<Self> {
        let mut table = Self::default();
        texts.try_for_each(|text| table.push(text))?;
        Ok(table)
    }

    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> &[u8] {
        &self.bytes[self.start(index)..self.ends[index] - 1]
    }

    /// A C string that lives as long as the table.
    pub fn c_string(&self, index: usize) -> *const c_char {
        self.bytes[self.start(index)..].as_ptr().cast()
    }

    #[inline]
    fn start(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.ends[before])
    }

    fn push(&mut self, text: &[u8]) -> Result<()> {
        memory::reserve(&mut self.bytes, text.len() + 1)?;
        self.bytes.extend_from_slice(text);
        self.bytes.push(0);
        memory::push(&mut self.ends, self.bytes.len())
    }
}

/// Builds a [`Column`] from text, one row at a time.
#[derive(Default)]
pub struct TextColumnBuilder {
    /// In order of first appearance.
    texts: TextTable,
    lookup: HashTable<u32>,
    hasher: foldhash::fast::RandomState,
    codes: Vec<i32>,
}

impl TextColumnBuilder {
    /// Appends a row; `None` is a missing value.
    #[inline]
    pub fn push(&mut self, text: Option<&[u8]>) -> Result<()> {
        let code = text.map_or(Ok(MISSING), |text| self.code(text))?;
        memory::push(&mut self.codes, code)
    }

    #[inline]
    fn code(&mut self, text: &[u8]) -> Result<i32> {
        let Self { texts, lookup, hasher, .. } = self;
        let hash = hasher.hash_one(text);
        if let Some(&code) = lookup.find(hash, |&code| texts.get(code as usize) == text) {
            return Ok(code as i32);
        }
        let code = texts.len();
        ensure!(code < MAX_IDS, "there are more than {MAX_IDS} distinct ids");
        texts.push(text)?;
        let rehash = |&code: &u32| hasher.hash_one(texts.get(code as usize));
        lookup.try_reserve(1, rehash).map_err(|_| memory::shortage::<u64>(code))?;
        lookup.insert_unique(hash, code as u32, rehash);
        Ok(code as i32)
    }

    /// Renumbers the texts in sorted order.
    pub fn finish(self) -> Result<Column> {
        let Self { texts, mut codes, .. } = self;
        let mut order = memory::collect(0..texts.len() as u32)?;
        order.sort_unstable_by_key(|&code| texts.get(code as usize));
        super::column::renumber(&mut codes, order.iter().copied())?;
        let sorted = TextTable::from_texts(order.iter().map(|&code| texts.get(code as usize)))?;
        Ok(Column::new(Ids::Text(sorted), codes))
    }
}
