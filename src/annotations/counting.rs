//! Counting and marking keys, and the steps of a counting sort.
//!
//! They read a batch of keys before they store anything. Many virtual machines do not let a load pass a store
//! whose address is unknown, and there the plain loops are three times slower.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

const BATCH: usize = 8;

/// Adds 1 to the count of each item's key.
#[inline(always)]
pub fn count<T: Copy>(items: &[T], key: impl Fn(T) -> usize, counts: &mut [u32]) {
    let (batches, rest) = items.as_chunks::<BATCH>();
    for batch in batches {
        for key in batch.map(&key) {
            counts[key] += 1;
        }
    }
    rest.iter().for_each(|&item| counts[key(item)] += 1);
}

/// Sets the mark of each item's key to 1.
#[inline(always)]
pub fn mark<T: Copy>(items: &[T], key: impl Fn(T) -> usize, marks: &[AtomicU8]) {
    // Marks are soon all set, and only reading them leaves their cache lines shared between the threads.
    for group in items.chunks(32) {
        if group.iter().fold(1, |all, &item| all & marks[key(item)].load(Relaxed)) == 0 {
            group.iter().for_each(|&item| marks[key(item)].store(1, Relaxed));
        }
    }
}

/// Writes each item's value at its key's cursor, and advances the cursor.
#[inline(always)]
pub fn scatter<T: Copy, V>(
    items: &[T],
    key: impl Fn(T) -> usize,
    value: impl Fn(T) -> V,
    cursors: &mut [u32],
    out: &mut [V],
) {
    let mut advance = |key: usize| {
        cursors[key] += 1;
        cursors[key] as usize - 1
    };
    let (batches, rest) = items.as_chunks::<BATCH>();
    for batch in batches {
        let mut places = batch.map(&key);
        for place in &mut places {
            *place = advance(*place);
        }
        for (place, &item) in places.into_iter().zip(batch) {
            out[place] = value(item);
        }
    }
    rest.iter().for_each(|&item| out[advance(key(item))] = value(item));
}

/// Turns counts into the place where each key's items start.
pub fn starts(counts: &mut [u32]) {
    let mut start = 0;
    counts.iter_mut().for_each(|count| start += std::mem::replace(count, start));
}
