//! The column handle.

use super::arguments::{free, get, handle, input};
use super::context::{construct, tl_context};
use super::status::tl_status;
use crate::annotations::Column;
use crate::memory::prefetch_address;
use crate::{Context, Result};
use std::ffi::{CStr, c_char};

/// One column of a table, with its values numbered. It is for tables that mix kinds of id, and for factors.
/// Immutable, so threads may share it.
pub struct tl_column(pub(super) Column);

/// Each pointer must be NULL or a C string.
pub(super) unsafe fn column_of_strings(context: &mut Context, strings: &[*const c_char]) -> Result<Column> {
    /// The strings may lie anywhere, so each is asked for this many rows before it is read.
    const AHEAD: usize = 24;
    let texts = strings.iter().enumerate().map(|(row, &string)| {
        if let Some(&later) = strings.get(row + AHEAD) {
            // Even for a short string, `strlen` loads a whole vector, which may reach into the next cache line.
            [0, 31].into_iter().for_each(|offset| prefetch_address(later.wrapping_add(offset)));
        }
        // SAFETY: the caller vouches for each string that is not NULL.
        (!string.is_null()).then(|| unsafe { CStr::from_ptr(string) }.to_bytes())
    });
    Column::from_text(context, texts)
}

/// From indices below `count` (0: infer it), or TL_MISSING.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_column_from_indices(
    context: *mut tl_context,
    values: *const i32,
    n: usize,
    count: usize,
    out: *mut *mut tl_column,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        construct(context, out, |context| {
            Column::from_indices(context, "values", input(values, n, "values")?, count).map(tl_column)
        })
    }
}

/// From arbitrary integers, of which TL_MISSING and INT64_MIN are missing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_column_from_ids(
    context: *mut tl_context,
    values: *const i64,
    n: usize,
    out: *mut *mut tl_column,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        construct(context, out, |context| {
            Column::from_integers(context, input(values, n, "values")?, true).map(tl_column)
        })
    }
}

/// As tl_column_from_ids, from 32-bit integers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_column_from_ids_i32(
    context: *mut tl_context,
    values: *const i32,
    n: usize,
    out: *mut *mut tl_column,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        construct(context, out, |context| {
            Column::from_integers(context, input(values, n, "values")?, true).map(tl_column)
        })
    }
}

/// From C strings, of which NULL is missing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_column_from_strings(
    context: *mut tl_context,
    values: *const *const c_char,
    n: usize,
    out: *mut *mut tl_column,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        construct(context, out, |context| {
            column_of_strings(context, input(values, n, "values")?).map(tl_column)
        })
    }
}

/// From a factor: each of `codes` is TL_MISSING or the index of a row of `levels`. Unused levels stay ids,
/// which declares a class that nobody chose. As always, the ids are numbered in sorted order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_column_from_levels(
    context: *mut tl_context,
    codes: *const i32,
    n: usize,
    levels: *const tl_column,
    out: *mut *mut tl_column,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        construct(context, out, |context| {
            handle(levels, "levels")?.0.take(context, "codes", input(codes, n, "codes")?).map(tl_column)
        })
    }
}

/// The number of rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_column_len(column: *const tl_column) -> usize {
    // SAFETY: the handle is NULL or live.
    unsafe { get(column, |column| column.0.codes().len()) }
}

/// Frees a column. What was made from it stays valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_column_free(column: *mut tl_column) {
    // SAFETY: the handle is NULL or live, and the caller gives it up.
    unsafe { free(column) }
}
