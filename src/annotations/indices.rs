//! Checks arrays of indices, and infers how many things they count.

use super::MAX_IDS;
use crate::error::{ensure, invalid};
use crate::{Context, MISSING, Result};
use fearless_simd::dispatch;

/// Checks that `values` are indices below `declared`, and returns that count, or the inferred one if it
/// is 0. `name` is the array's and `plural` says what it counts, for errors.
pub(super) fn check(
    context: &mut Context,
    name: &str,
    plural: &str,
    values: &[i32],
    declared: usize,
    may_be_missing: bool,
) -> Result<usize> {
    let place = |at: usize| format!("{name}[{at}]");
    check_at(context, |context, at| place(context.shown(at)), plural, values, declared, may_be_missing)
}

/// [`check`], where `place` names the element at an offset.
pub(super) fn check_at(
    context: &mut Context,
    place: impl Fn(&Context, usize) -> String,
    plural: &str,
    values: &[i32],
    declared: usize,
    may_be_missing: bool,
) -> Result<usize> {
    ensure!(declared <= MAX_IDS, "{declared} {plural} are declared, but the limit is {MAX_IDS}");
    // A stray id among indices must not ask for memory for billions of tasks.
    let plausible = values.len().saturating_mul(16).saturating_add(1 << 20).min(MAX_IDS);
    let limit = if declared == 0 { plausible } else { declared };
    let (base, instruction_set) = (context.index_base, context.instruction_set);
    // Subtracting 1 wraps a missing value round to the top, where it cannot be the least.
    let shift = i32::from(may_be_missing);
    let widen = |(low, high): (i32, i32), (least, most): (i32, i32)| (low.min(least), high.max(most));
    let threads = context.threads_for(values.len() / 4);
    let ranges = context.map(threads, values.chunks(1 << 17), |chunk, _| {
        let ends = chunk.iter().map(move |&value| (value.wrapping_sub(shift), value));
        Ok(dispatch!(instruction_set, _ => {
            let mut range = (i32::MAX, i32::MIN);
            for ends in ends {
                range = widen(range, ends);
            }
            range
        }))
    })?;
    let (low, high) = ranges.into_iter().fold((i32::MAX, i32::MIN), widen);
    let implied_count = |value: i32| (i64::from(value) - i64::from(base) + 1).max(0) as usize;
    if low >= base - shift && implied_count(high) <= limit {
        return Ok(implied_count(high).max(declared));
    }
    let is_bad = |&value: &i32| value.wrapping_sub(shift) < base - shift || implied_count(value) > limit;
    let at = values.iter().position(is_bad).unwrap_or(0);
    let (place, value) = (place(context, at), values[at]);
    Err(match value {
        MISSING => invalid!("{place} is missing, but only a label may be"),
        _ if value < base => invalid!("{place} is {value}, but indices start at {base}"),
        _ if declared > 0 => invalid!("{place} is {value}, but there are {declared} {plural}"),
        _ => invalid!(
            "{place} is {value}, which implies far more {plural} than {} rows can use; \
             use tl_annotations_from_ids for arbitrary ids, or declare the number of {plural}",
            values.len()
        ),
    })
}
