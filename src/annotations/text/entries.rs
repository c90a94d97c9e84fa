//! Stores a column's distinct texts, and sorts them.

use super::TextTable;
use crate::error::ensure;
use crate::memory::prefetch;
use crate::threads::step_len;
use crate::{Context, Result, memory};

/// How many rows before its use memory is asked for, so that cache misses overlap with work.
pub const AHEAD: usize = 16;
pub const WORD: usize = size_of::<u64>();

/// Grows by copying, since only a fresh allocation gets huge pages.
#[inline]
pub fn make_room<T: Copy>(values: &mut Vec<T>, additional: usize) -> Result<()> {
    if values.capacity() - values.len() < additional {
        let mut larger = memory::with_capacity(values.len().saturating_add(additional).saturating_mul(2))?;
        larger.extend_from_slice(values);
        *values = larger;
    }
    Ok(())
}

/// Distinct texts. Each follows a word that holds its number and its length, so one cache miss finds all three.
#[derive(Default)]
pub struct Entries {
    pub words: Vec<u64>,
    pub len: usize,
    text_bytes: usize,
}

#[derive(Clone, Copy)]
pub struct SortItem {
    key: u64,
    start: u32,
    pub code: u32,
}

impl Entries {
    /// Returns the word at which the text starts.
    pub fn push(&mut self, text: &[u8]) -> Result<u32> {
        let start = self.words.len() + 1;
        let end = start + text.len().div_ceil(WORD);
        ensure!(end.max(text.len()) < u32::MAX as usize, "the distinct ids of a column take over 32 GiB");
        make_room(&mut self.words, end + 1 - start)?;
        self.words.push((text.len() as u64) << 32 | self.len as u64);
        self.words.resize(end, 0);
        bytemuck::cast_slice_mut(&mut self.words[start..])[..text.len()].copy_from_slice(text);
        self.len += 1;
        self.text_bytes += text.len();
        Ok(start as u32)
    }

    #[inline(always)]
    pub fn get(&self, start: u32) -> (u32, &[u8]) {
        let head = self.words[start as usize - 1];
        (head as u32, &bytemuck::cast_slice(&self.words[start as usize..])[..(head >> 32) as usize])
    }

    pub fn starts(&self) -> impl ExactSizeIterator<Item = u32> {
        let mut next = 1usize;
        (0..self.len).map(move |_| {
            let start = next as u32;
            next += 1 + self.get(start).1.len().div_ceil(WORD);
            start
        })
    }

    /// Sorts by seven bytes at a time, past the prefix that a run shares, so that no comparison reads a text.
    pub fn sorted(&self, context: &mut Context) -> Result<Vec<SortItem>> {
        let mut items =
            context.collect(self.starts().zip(0..).map(|(start, code)| SortItem { key: 0, start, code }))?;
        let mut runs = memory::collect((self.len > 1).then_some((0..self.len, 0)))?;
        let mut unpolled = 0;
        while let Some((range, depth)) = runs.pop() {
            let run = &mut items[range.clone()];
            let rest = |item: &SortItem| &self.get(item.start).1[depth..];
            let mut shared = rest(&run[0]);
            context.in_turn(run.iter(), 10, |item| {
                shared = &shared[..shared.iter().zip(rest(item)).take_while(|(a, b)| a == b).count()];
                Ok(())
            })?;
            context.in_turn(run.iter_mut(), 10, |item| {
                item.key = sort_key(&rest(item)[shared.len()..]);
                Ok(())
            })?;
            context.sort_by_key(run, |item| item.key)?;
            unpolled += run.len();
            if unpolled > step_len(50) {
                unpolled = context.poll().map(|()| 0)?;
            }
            let mut first = range.start;
            for ties in run.chunk_by(|a, b| a.key == b.key) {
                if ties.len() > 1 {
                    memory::push(&mut runs, (first..first + ties.len(), depth + shared.len() + WORD - 1))?;
                }
                first += ties.len();
            }
        }
        Ok(items)
    }

    pub fn gathered(&self, context: &mut Context, order: &[SortItem]) -> Result<TextTable> {
        let mut table = TextTable::with_capacity(self.len, self.text_bytes)?;
        context.in_turn(order.iter().enumerate(), 20, |(rank, item)| {
            let later = order.get(rank + AHEAD).map_or(1, |later| later.start as usize);
            [later - 1, later + 2].into_iter().for_each(|word| prefetch(&self.words, word));
            table.push(self.get(item.start).1)
        })?;
        Ok(table)
    }
}

/// The first seven bytes and then the length, up to eight. Distinct texts tie only if both are longer.
#[inline]
fn sort_key(text: &[u8]) -> u64 {
    let bytes = text.iter().take(WORD - 1).zip((1..WORD).rev());
    bytes.fold(text.len().min(WORD) as u64, |key, (&byte, place)| key | u64::from(byte) << (8 * place))
}
