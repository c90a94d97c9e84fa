//! Numbers text ids.

mod entries;
mod table;

pub use table::TextTable;

use super::integers::{home, renumber};
use super::{Column, Ids, MAX_IDS};
use crate::error::ensure;
use crate::memory::prefetch;
use crate::{Context, MISSING, Result, memory};
use entries::{AHEAD, Entries, WORD, make_room};
use std::hash::{BuildHasher, Hasher};

/// Up to this many slots, the lookup and its texts stay in the cache.
const CACHED_SLOTS: usize = 1 << 14;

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
        self.push_hashed((text, text.map_or(0, |text| self.hash(text))))
    }

    /// Appends rows. With many distinct texts, it is faster than [`push`](Self::push).
    pub fn extend<'a>(&mut self, texts: impl IntoIterator<Item = Option<&'a [u8]>>) -> Result<()> {
        let mut texts = texts.into_iter();
        while self.slots.len() <= CACHED_SLOTS {
            let Some(text) = texts.next() else { return Ok(()) };
            self.push(text)?;
        }
        // A row passes three stages: its slot is fetched, then its entry, and then it is looked up.
        let (mut queue, mut count) = ([(None, 0); 2 * AHEAD], 0);
        for text in texts {
            let hash = text.map_or(0, |text| self.hash(text));
            prefetch(&self.slots, home(hash, self.slots.len()));
            prefetch(&self.slots, home(hash, self.slots.len()) + 3);
            self.prefetch_entry(queue[(count + AHEAD) % queue.len()]);
            let oldest = std::mem::replace(&mut queue[count % (2 * AHEAD)], (text, hash));
            if count >= queue.len() {
                self.push_hashed(oldest)?;
            }
            count += 1;
        }
        (count.saturating_sub(queue.len())..count)
            .try_for_each(|row| self.push_hashed(queue[row % queue.len()]))
    }

    #[inline(always)]
    fn push_hashed(&mut self, (text, hash): (Option<&[u8]>, u32)) -> Result<()> {
        let code = if let Some(text) = text { self.find_or_add(text, hash)? } else { MISSING };
        make_room(&mut self.codes, 1)?;
        self.codes.push(code);
        Ok(())
    }

    #[inline(always)]
    fn prefetch_entry(&self, (text, hash): (Option<&[u8]>, u32)) {
        let (home, mask) = (home(hash, self.slots.len()), self.slots.len() - 1);
        // Nearly every text is within a few slots of its home, and choosing among them needs no branch.
        let start = (0..4).map(|step| self.slots[(home + step) & mask]).fold(1, |start, slot| {
            std::hint::select_unpredictable((slot >> 32) as u32 == hash, slot as u32 as usize, start)
        });
        prefetch(&self.entries.words, start.wrapping_sub(1));
        prefetch(&self.entries.words, start + text.map_or(0, |text| text.len().saturating_sub(1) / WORD));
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
                if is_same(known, text) {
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

    /// Makes room for this many more rows.
    pub fn reserve(&mut self, rows: usize) -> Result<()> {
        let mut codes = memory::with_capacity(self.codes.len().saturating_add(rows))?;
        codes.extend_from_slice(&self.codes);
        self.codes = codes;
        Ok(())
    }

    /// Renumbers the texts in sorted order.
    pub fn finish(self, context: &mut Context) -> Result<Column> {
        let Self { entries, slots, mut codes, .. } = self;
        drop(slots);
        let order = entries.sorted(context)?;
        renumber(context, &mut codes, order.iter().map(|item| item.code))?;
        Ok(Column::new(Ids::Text(entries.gathered(context, &order)?), codes))
    }
}

/// For short texts, a few overlapping loads cost less than a call to `memcmp`.
#[inline(always)]
fn is_same(a: &[u8], b: &[u8]) -> bool {
    #[inline(always)]
    fn at_both_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        (a.first_chunk::<N>() == b.first_chunk()) & (a.last_chunk::<N>() == b.last_chunk())
    }
    a.len() == b.len()
        && match a.len() {
            len @ 1..8 => (0..7).map(|at| at.min(len - 1)).fold(true, |same, at| same & (a[at] == b[at])),
            8..=16 => at_both_ends::<8>(a, b),
            17..=32 => at_both_ends::<16>(a, b),
            _ => a == b,
        }
}

fn insert(slots: &mut [u64], slot: u64) {
    let mut at = home((slot >> 32) as u32, slots.len());
    while slots[at] != 0 {
        at = (at + 1) & (slots.len() - 1);
    }
    slots[at] = slot;
}
