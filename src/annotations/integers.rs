//! Numbers integer ids in increasing order.

use super::MAX_IDS;
use crate::error::ensure;
use crate::threads::step_len;
use crate::{Context, MISSING, Result, memory};
use fearless_simd::dispatch;
use hashbrown::HashMap;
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
        _ => by_hash(context, values.iter().map(|&value| Some(value.into()).filter(|&id| !is_missing(id)))),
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

fn by_hash(
    context: &mut Context,
    values: impl ExactSizeIterator<Item = Option<i64>>,
) -> Result<(Vec<i64>, Vec<i32>)> {
    let mut seen = HashMap::with_hasher(foldhash::fast::RandomState::default());
    let mut codes = memory::with_capacity(values.len())?;
    context.in_turn(values, 20, |value| {
        seen.try_reserve(1).map_err(|_| memory::shortage::<[i64; 4]>(seen.len()))?;
        let next = seen.len() as u32;
        codes.push(value.map_or(MISSING, |value| *seen.entry(value).or_insert(next) as i32));
        Ok(())
    })?;
    check_count(seen.len())?;
    let mut sorted = context.collect(seen)?;
    context.sort_by_key(&mut sorted, |&(id, _)| id)?;
    renumber(context, &mut codes, sorted.iter().map(|&(_, code)| code))?;
    Ok((context.collect(sorted.iter().map(|&(id, _)| id))?, codes))
}

fn check_count(count: usize) -> Result<()> {
    ensure!(count <= MAX_IDS, "there are more than {MAX_IDS} distinct ids");
    Ok(())
}

/// Replaces each code by its place in `order`.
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
