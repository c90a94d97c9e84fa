//! Numbers integer ids in increasing order.

use super::MAX_IDS;
use crate::error::ensure;
use crate::threads::step_len;
use crate::{Context, MISSING, Result, memory};
use fearless_simd::dispatch;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// The distinct values, and each row's place among them. If `may_be_missing`, [`MISSING`] and `i64::MIN` are
/// missing values.
pub(super) fn number<T: Copy + Into<i64> + Sync>(
    context: &mut Context,
    values: &[T],
    may_be_missing: bool,
) -> Result<(Vec<i64>, Vec<i32>)> {
    let is_missing = move |value: i64| may_be_missing & ((value == i64::MIN) | (value == i64::from(MISSING)));
    let (threads, instruction_set) = (context.threads_for(values.len()), context.instruction_set);
    let widen = |(low, high): (i64, i64), (least, most): (i64, i64)| (low.min(least), high.max(most));
    let nothing = (i64::MAX, i64::MIN);
    let ranges = context.map(threads, values.chunks(step_len(1)), |values, _| {
        Ok(dispatch!(instruction_set, _ => {
            let mut range = nothing;
            for value in values.iter().map(|&value| value.into()) {
                range = widen(range, if is_missing(value) { nothing } else { (value, value) });
            }
            range
        }))
    })?;
    let (low, high) = ranges.into_iter().fold(nothing, widen);
    match usize::try_from(high.abs_diff(low)) {
        Ok(span) if span / 2 < values.len() + 1024 => {
            let place = move |value: i64| if is_missing(value) { span + 1 } else { (value - low) as usize };
            by_table(context, values, low, span + 1, move |value: T| place(value.into()))
        }
        _ => by_hash(context, values, is_missing),
    }
}

/// For integers that lie close together. A value's `place` is its distance from `low`, or `span` if it is missing.
fn by_table<T: Copy + Sync>(
    context: &mut Context,
    values: &[T],
    low: i64,
    span: usize,
    place: impl Fn(T) -> usize + Sync + Copy,
) -> Result<(Vec<i64>, Vec<i32>)> {
    let (occurs, threads) = (memory::zeroed::<AtomicU8>(span + 1)?, context.threads_for(2 * values.len()));
    context.for_each(threads, values.chunks(step_len(2)), |values, _| {
        super::counting::mark(values, place, &occurs);
        Ok(())
    })?;
    let occurring = occurs[..span].iter().zip(0..).filter(|(mark, _)| mark.load(Relaxed) != 0);
    let ids = context.collect(occurring.map(|(_, offset)| low + offset))?;
    check_count(ids.len())?;
    let mut codes = memory::zeroed(values.len())?;
    if ids.len() == span && occurs[span].load(Relaxed) == 0 {
        write_codes(context, values, &mut codes, move |value| place(value) as i32)?;
    } else {
        let mut ranks = memory::zeroed(span + 1)?;
        ranks[span] = MISSING;
        context.in_turn(ids.iter().zip(0..), 2, |(id, rank)| {
            ranks[(id - low) as usize] = rank;
            Ok(())
        })?;
        write_codes(context, values, &mut codes, |value| ranks[place(value)])?;
    }
    Ok((ids, codes))
}

fn write_codes<T: Copy + Sync>(
    context: &mut Context,
    values: &[T],
    codes: &mut [i32],
    code: impl Fn(T) -> i32 + Sync + Copy,
) -> Result<()> {
    let instruction_set = context.instruction_set;
    context.for_runs(codes, 2, |first, codes| {
        dispatch!(instruction_set, _ => for (out, &value) in codes.iter_mut().zip(&values[first..]) {
            *out = code(value);
        });
    })
}

/// A place in a hash table with open addressing.
#[derive(Clone, Copy)]
struct Slot {
    id: i64,
    /// The id's number in order of first appearance, from 1; 0 if the slot is free.
    number: u32,
    /// It says where the search starts, in a table of any size.
    hash: u32,
}

// SAFETY: it is all integers.
unsafe impl bytemuck::Zeroable for Slot {}

/// Where an id is among `slots`, or else belongs.
#[inline(always)]
fn find(slots: &[Slot], id: i64, hash: u32) -> usize {
    let mut at = home(hash, slots.len());
    while (slots[at].id != id) & (slots[at].number != 0) {
        at = (at + 1) & (slots.len() - 1);
    }
    at
}

/// The table is our own so that slots can be fetched ahead, and so that growing it can be cancelled.
fn by_hash<T: Copy + Into<i64>>(
    context: &mut Context,
    values: &[T],
    is_missing: impl Fn(i64) -> bool,
) -> Result<(Vec<i64>, Vec<i32>)> {
    const STEP: usize = 128;
    let hasher = foldhash::quality::RandomState::default();
    let (mut slots, mut count) = (memory::zeroed::<Slot>(8 * STEP)?, 0);
    let mut codes = memory::zeroed(values.len())?;
    for (step, (values, codes)) in values.chunks(STEP).zip(codes.chunks_mut(STEP)).enumerate() {
        if step % 64 == 0 {
            context.poll()?;
        }
        if 2 * (count + STEP) > slots.len() {
            check_count(count)?;
            // Slots are nearly in order of hash, so this reads and writes in sequence.
            let mut larger = memory::zeroed(2 * slots.len())?;
            context.in_turn(slots.iter().filter(|slot| slot.number != 0), 10, |&slot| {
                let at = find(&larger, slot.id, slot.hash);
                larger[at] = slot;
                Ok(())
            })?;
            slots = larger;
        }
        let mut hashes = [0; STEP];
        for (hash, &value) in hashes.iter_mut().zip(values) {
            *hash = hasher.hash_one(value.into()) as u32;
            memory::prefetch(&slots, home(*hash, slots.len()));
        }
        for ((code, id), hash) in codes.iter_mut().zip(values.iter().map(|&value| value.into())).zip(hashes) {
            let at = find(&slots, id, hash);
            if slots[at].number == 0 && !is_missing(id) {
                count += 1;
                slots[at] = Slot { id, number: count as u32, hash };
            }
            *code = slots[at].number.wrapping_sub(1) as i32;
        }
    }
    check_count(count)?;
    let mut len = 0;
    context.in_turn(0..slots.len(), 2, |at| {
        slots[len] = slots[at];
        len += usize::from(slots[len].number != 0);
        Ok(())
    })?;
    let sorted = &mut slots[..len];
    context.sort_by_key(sorted, |slot| slot.id)?;
    renumber(context, &mut codes, sorted.iter().map(|slot| slot.number - 1))?;
    Ok((context.collect(sorted.iter().map(|slot| slot.id))?, codes))
}

/// The first slot to try, among a power of two.
#[inline(always)]
pub(super) fn home(hash: u32, slots: usize) -> usize {
    ((u64::from(hash) * slots as u64) >> 32) as usize
}

fn check_count(count: usize) -> Result<()> {
    ensure!(count <= MAX_IDS, "there are more than {MAX_IDS} distinct ids");
    Ok(())
}

/// Replaces each code by its place in `order`, and a negative one by [`MISSING`].
pub(super) fn renumber(
    context: &mut Context,
    codes: &mut [i32],
    order: impl ExactSizeIterator<Item = u32>,
) -> Result<()> {
    let mut ranks = memory::zeroed::<i32>(order.len())?;
    context.in_turn(order.zip(0..), 5, |(code, rank)| {
        ranks[code as usize] = rank;
        Ok(())
    })?;
    context.for_runs(codes, 2, |_, codes| {
        codes.iter_mut().for_each(|code| *code = ranks.get(*code as usize).copied().unwrap_or(MISSING))
    })
}
