//! The two steps of a counting sort.
//!
//! Both read a batch of keys before they store anything. Many virtual machines do not let a load pass a store
//! whose address is unknown, and there the plain loops are three times slower.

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
