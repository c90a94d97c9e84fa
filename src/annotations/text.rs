//! Numbers text ids.

use super::{Column, Ids, MAX_IDS};
use crate::error::ensure;
use crate::{MISSING, Result, memory};
use std::ffi::c_char;
use std::hash::{BuildHasher, Hasher};

/// Rows are looked up this many at a time, so that their cache misses overlap.
const BATCH: usize = 128;
/// Up to this many slots, the lookup and its texts stay in the cache.
const CACHED_SLOTS: usize = 1 << 14;
const WORD: usize = size_of::<u64>();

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

/// Builds a [`Column`] from text. Until it is finished, texts are numbered in order of first appearance.
#[derive(Default)]
pub struct TextColumnBuilder {
    entries: Entries,
    /// Open addressing. A slot is 0, or the upper half of a hash above the end of an entry's first word.
    slots: Vec<u64>,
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

    /// Appends rows. With many distinct texts, it is several times faster than [`push`](Self::push).
    pub fn extend<'a>(&mut self, texts: impl IntoIterator<Item = Option<&'a [u8]>>) -> Result<()> {
        let mut texts = texts.into_iter().fuse();
        let mut batch = [(None, 0); BATCH];
        loop {
            let mut len = 0;
            for (item, text) in batch.iter_mut().zip(&mut texts) {
                *item = (text, text.map_or(0, |text| self.hash(text)));
                len += 1;
            }
            self.push_batch(&batch[..len])?;
            if len < BATCH {
                return Ok(());
            }
        }
    }

    fn push_batch(&mut self, batch: &[(Option<&[u8]>, u32)]) -> Result<()> {
        if self.slots.len() > CACHED_SLOTS {
            self.warm(batch);
        }
        make_room(&mut self.codes, batch.len())?;
        for &(text, hash) in batch {
            let code = text.map_or(Ok(MISSING), |text| self.find_or_add(text, hash))?;
            self.codes.push(code);
        }
        Ok(())
    }

    /// Loads what the lookups will need. No load here waits for another, and no branch for a load.
    fn warm(&self, batch: &[(Option<&[u8]>, u32)]) {
        let mut starts = [0; BATCH];
        for (start, &(_, hash)) in starts.iter_mut().zip(batch) {
            let home = home(hash, self.slots.len());
            let (first, second) = (self.slots[home], self.slots[(home + 1) & (self.slots.len() - 1)]);
            *start = std::hint::select_unpredictable((first >> 32) as u32 == hash, first, second) as u32;
        }
        let word = |at: usize| self.entries.words.get(at).copied().unwrap_or(0);
        let ends = starts.iter().zip(batch).map(|(&start, (text, _))| {
            let head = (start as usize).saturating_sub(1);
            word(head) ^ word(head + text.map_or(0, |text| text.len().div_ceil(WORD)))
        });
        std::hint::black_box(ends.fold(0, |all, words| all ^ words));
    }

    /// The number of a text, which is added if it is new. No row is appended.
    #[inline]
    pub fn code(&mut self, text: &[u8]) -> Result<i32> {
        self.find_or_add(text, self.hash(text))
    }

    #[inline(always)]
    fn hash(&self, text: &[u8]) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(text);
        (hasher.finish().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
    }

    #[inline(always)]
    fn find_or_add(&mut self, text: &[u8], hash: u32) -> Result<i32> {
        let mut at = home(hash, self.slots.len());
        while let Some(&slot) = self.slots.get(at).filter(|&&slot| slot != 0) {
            if (slot >> 32) as u32 == hash {
                let (code, known) = self.entries.get(slot as u32);
                if known == text {
                    return Ok(code as i32);
                }
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
        self.add(text, hash)
    }

    #[inline(never)]
    fn add(&mut self, text: &[u8], hash: u32) -> Result<i32> {
        let code = self.entries.len;
        ensure!(code < MAX_IDS, "there are more than {MAX_IDS} distinct ids");
        if 2 * code >= self.slots.len() {
            // Slots are nearly in order of hash, so this reads and writes in sequence.
            let growth = if self.slots.len() < CACHED_SLOTS { 4 } else { 2 };
            let mut larger = memory::zeroed(growth * self.slots.len().max(64))?;
            self.slots.iter().filter(|&&slot| slot != 0).for_each(|&slot| insert(&mut larger, slot));
            self.slots = larger;
        }
        let start = self.entries.push(text)?;
        insert(&mut self.slots, u64::from(hash) << 32 | u64::from(start));
        Ok(code as i32)
    }

    /// The distinct texts so far.
    pub fn texts(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.entries.starts().map(|start| self.entries.get(start).1)
    }

    /// Each row's index into [`texts`](Self::texts), or [`MISSING`].
    pub fn codes(&self) -> &[i32] {
        &self.codes
    }

    /// Replaces each distinct text by the row of `renamed` that has its number, which may be missing.
    pub fn rename(&mut self, renamed: Self) {
        let present = self.codes.iter_mut().filter(|code| **code != MISSING);
        present.for_each(|code| *code = renamed.codes[*code as usize]);
        *self = Self { codes: std::mem::take(&mut self.codes), ..renamed };
    }

    /// Renumbers the texts in sorted order.
    pub fn finish(self) -> Result<Column> {
        let Self { entries, slots, mut codes, .. } = self;
        drop(slots);
        let order = entries.sorted()?;
        super::column::renumber(&mut codes, order.iter().map(|item| item.code))?;
        let mut sorted = TextTable {
            bytes: memory::with_capacity(entries.text_bytes + entries.len)?,
            ends: memory::with_capacity(entries.len)?,
        };
        for batch in order.chunks(BATCH) {
            std::hint::black_box(batch.iter().fold(0, |all, item| all ^ entries.get(item.start).0));
            batch.iter().try_for_each(|item| sorted.push(entries.get(item.start).1))?;
        }
        Ok(Column::new(Ids::Text(sorted), codes))
    }
}

#[inline(always)]
fn home(hash: u32, slots: usize) -> usize {
    ((u64::from(hash) * slots as u64) >> 32) as usize
}

fn insert(slots: &mut [u64], slot: u64) {
    let mut at = home((slot >> 32) as u32, slots.len());
    while slots[at] != 0 {
        at = (at + 1) & (slots.len() - 1);
    }
    slots[at] = slot;
}

/// Grows by copying, since only a fresh allocation gets huge pages.
#[inline]
fn make_room<T: Copy>(values: &mut Vec<T>, additional: usize) -> Result<()> {
    if values.capacity() - values.len() < additional {
        let mut larger = memory::with_capacity(values.len().saturating_add(additional).saturating_mul(2))?;
        larger.extend_from_slice(values);
        *values = larger;
    }
    Ok(())
}

/// Distinct texts. Each follows a word that holds its number and its length, so one cache miss finds all three.
#[derive(Default)]
struct Entries {
    words: Vec<u64>,
    len: usize,
    text_bytes: usize,
}

#[derive(Clone, Copy)]
struct SortItem {
    key: u64,
    start: u32,
    code: u32,
}

impl Entries {
    /// Returns the word at which the text starts.
    fn push(&mut self, text: &[u8]) -> Result<u32> {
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
    fn get(&self, start: u32) -> (u32, &[u8]) {
        let head = self.words[start as usize - 1];
        (head as u32, &bytemuck::cast_slice(&self.words[start as usize..])[..(head >> 32) as usize])
    }

    fn starts(&self) -> impl ExactSizeIterator<Item = u32> {
        let mut next = 1usize;
        (0..self.len).map(move |_| {
            let start = next as u32;
            next += 1 + self.get(start).1.len().div_ceil(WORD);
            start
        })
    }

    /// Sorts by seven bytes at a time, past the prefix that a run shares, so that no comparison reads a text.
    fn sorted(&self) -> Result<Vec<SortItem>> {
        let mut items = memory::collect(self.starts().enumerate().map(|(code, start)| SortItem {
            key: 0,
            start,
            code: code as u32,
        }))?;
        let mut runs = Vec::from_iter((self.len > 1).then_some((0..self.len, 0)));
        while let Some((range, depth)) = runs.pop() {
            let run = &mut items[range.clone()];
            let rest = |item: &SortItem| &self.get(item.start).1[depth..];
            let shared = run.iter().fold(rest(&run[0]), |shared, item| {
                &shared[..shared.iter().zip(rest(item)).take_while(|(a, b)| a == b).count()]
            });
            run.iter_mut().for_each(|item| item.key = sort_key(&rest(item)[shared.len()..]));
            run.sort_unstable_by_key(|item| item.key);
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
}

/// The first seven bytes and then the length, up to eight. Distinct texts tie only if both are longer.
#[inline]
fn sort_key(text: &[u8]) -> u64 {
    let bytes = text.iter().take(WORD - 1).zip((1..WORD).rev());
    bytes.fold(text.len().min(WORD) as u64, |key, (&byte, place)| key | u64::from(byte) << (8 * place))
}
