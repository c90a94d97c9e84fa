//! A list of texts in one allocation.

use crate::{Result, memory};
use std::ffi::c_char;

/// Byte strings stored end to end, each followed by a NUL so that C can borrow it.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct TextTable {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl TextTable {
    /// An empty table with room for `len` texts of this many bytes in all.
    pub(super) fn with_capacity(len: usize, bytes: usize) -> Result<Self> {
        Ok(Self { bytes: memory::with_capacity(bytes + len)?, ends: memory::with_capacity(len)? })
    }

    /// A table of these texts, in this order.
    pub fn from_texts<'a>(mut texts: impl Iterator<Item = &'a [u8]>) -> Result<Self> {
        let mut table = Self::default();
        texts.try_for_each(|text| table.push(text))?;
        Ok(table)
    }

    /// How many texts there are.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The text at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        &self.bytes[self.start(index)..self.ends[index] - 1]
    }

    /// All the texts.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    /// A C string that lives as long as the table.
    pub fn c_string(&self, index: usize) -> *const c_char {
        self.bytes[self.start(index)..].as_ptr().cast()
    }

    #[inline]
    fn start(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.ends[before])
    }

    /// Appends a text.
    #[inline]
    pub fn push(&mut self, text: &[u8]) -> Result<()> {
        memory::reserve(&mut self.bytes, text.len() + 1)?;
        self.bytes.extend_from_slice(text);
        self.bytes.push(0);
        memory::push(&mut self.ends, self.bytes.len())
    }
}
