//! Numbers text ids.

use super::{Column, Ids, MAX_IDS};
use crate::error::ensure;
use crate::{Context, MISSING, Result, memory};
use std::ffi::c_char;
use std::hash::{BuildHasher, Hasher};

/// How many rows before its use memory is asked for, so that cache misses overlap with work.
const AHEAD: usize = 16;
/// Up to this many slots, the lookup and its texts stay in the cache.
const CACHED_SLOTS: usize = 1 << 14;
/// A run of this many texts is sorted in two halves.
const LONG_RUN: usize = 1 << 14;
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
        let code = text.map_or(Ok(MISSING), |text| self.find_or_add(text, hash))?;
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
    pub fn finish(self) -> Result<Column> {
        let mut context = Context::default();
        context.max_threads = 1;
        self.finish_with(&mut context)
    }

    /// [`finish`](Self::finish), on the context's threads.
    pub fn finish_with(self, context: &mut Context) -> Result<Column> {
        let Self { entries, slots, mut codes, .. } = self;
        drop(slots);
        let threads = context.threads_for(entries.len.saturating_mul(100)).min(2);
        let order = entries.sorted(context, threads)?;
        let mut sorted = TextTable::default();
        let jobs: [&mut (dyn FnMut() -> Result<()> + Send); 2] =
            [&mut || super::column::renumber(&mut codes, order.iter().map(|item| item.code)), &mut || {
                entries.gathered(&order).map(|table| sorted = table)
            }];
        context.for_each(threads, jobs.into_iter(), |job, _| job())?;
        Ok(Column::new(Ids::Text(sorted), codes))
    }
}

/// Starts loading an element into the cache. `index` may be out of bounds.
#[inline(always)]
fn prefetch(words: &[u64], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has the instruction, and it never faults.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(words.as_ptr().wrapping_add(index).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    std::hint::black_box(words.get(index).copied());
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
    fn sorted(&self, context: &mut Context, threads: usize) -> Result<Vec<SortItem>> {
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
            if run.len() < LONG_RUN {
                run.sort_unstable_by_key(|item| item.key);
            } else {
                let (lower, _, upper) = run.select_nth_unstable_by_key(run.len() / 2, |item| item.key);
                context.for_each(threads, [lower, upper].into_iter(), |half, _| {
                    half.sort_unstable_by_key(|item| item.key);
                    Ok(())
                })?;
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

    fn gathered(&self, order: &[SortItem]) -> Result<TextTable> {
        let mut table = TextTable {
            bytes: memory::with_capacity(self.text_bytes + self.len)?,
            ends: memory::with_capacity(self.len)?,
        };
        for (rank, item) in order.iter().enumerate() {
            let later = order.get(rank + AHEAD).map_or(1, |later| later.start as usize);
            [later - 1, later + 2].into_iter().for_each(|word| prefetch(&self.words, word));
            table.push(self.get(item.start).1)?;
        }
        Ok(table)
    }
}

/// The first seven bytes and then the length, up to eight. Distinct texts tie only if both are longer.
#[inline]
fn sort_key(text: &[u8]) -> u64 {
    let bytes = text.iter().take(WORD - 1).zip((1..WORD).rev());
    bytes.fold(text.len().min(WORD) as u64, |key, (&byte, place)| key | u64::from(byte) << (8 * place))
}
