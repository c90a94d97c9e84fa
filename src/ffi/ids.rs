//! Reading the id tables back.

use super::arguments::{check_len, get, handle, output};
use super::context::{call, tl_context};
use super::status::tl_status;
use crate::MISSING;
use crate::annotations::{Id, Ids, Names};
use crate::error::invalid;
use std::ffi::{CStr, c_char};

/// Axis: the tasks.
pub const TL_TASKS: i32 = 0;
/// Axis: the workers.
pub const TL_WORKERS: i32 = 1;
/// Axis: the classes.
pub const TL_CLASSES: i32 = 2;

/// Kind of id: dense indices, which stand for themselves.
pub const TL_IDS_INDICES: i32 = 0;
/// Kind of id: integers.
pub const TL_IDS_INTEGERS: i32 = 1;
/// Kind of id: strings.
pub const TL_IDS_STRINGS: i32 = 2;

/// What the indices along one axis stand for, in increasing order. It is borrowed from annotations or from
/// a model, and is never freed. Immutable, so threads may share it.
pub struct tl_ids {
    _opaque: [u8; 0],
}

pub(super) fn ids_of(names: &Names, axis: i32) -> *const tl_ids {
    let axes = [&names.tasks, &names.workers, &names.classes];
    let ids = usize::try_from(axis).ok().and_then(|axis| axes.get(axis));
    ids.map_or(std::ptr::null(), |ids| std::sync::Arc::as_ptr(ids).cast())
}

/// How many ids there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_ids_len(ids: *const tl_ids) -> usize {
    // SAFETY: the pointer is NULL or came from `ids_of`, and its owner is live.
    unsafe { get(ids.cast(), Ids::len) }
}

/// TL_IDS_INDICES, TL_IDS_INTEGERS or TL_IDS_STRINGS.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_ids_kind(ids: *const tl_ids) -> i32 {
    let kind = |ids: &Ids| match ids {
        Ids::Indices(_) => TL_IDS_INDICES,
        Ids::Integers(_) => TL_IDS_INTEGERS,
        Ids::Text(_) => TL_IDS_STRINGS,
    };
    // SAFETY: the pointer is NULL or came from `ids_of`, and its owner is live.
    unsafe { get(ids.cast(), kind) }
}

/// Copies out ids that are integers or indices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_ids_integers(
    context: *mut tl_context,
    ids: *const tl_ids,
    out: *mut i64,
    len: usize,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract, and `ids` came from `ids_of`.
    unsafe {
        call(context, |context| {
            let ids: &Ids = handle(ids.cast(), "ids")?;
            check_len(len, [ids.len()], "ids")?;
            let out = output(out, len, "out")?;
            match ids {
                Ids::Indices(_) => {
                    out.iter_mut().zip(i64::from(context.index_base)..).for_each(|(out, id)| *out = id)
                }
                Ids::Integers(values) => out.copy_from_slice(values),
                Ids::Text(_) => return Err(invalid!("the ids are strings; use tl_ids_strings")),
            }
            Ok(())
        })
    }
}

/// Points `out` at ids that are strings. The strings live as long as `ids`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_ids_strings(
    context: *mut tl_context,
    ids: *const tl_ids,
    out: *mut *const c_char,
    len: usize,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract, and `ids` came from `ids_of`.
    unsafe {
        call(context, |_| {
            let ids: &Ids = handle(ids.cast(), "ids")?;
            let Ids::Text(table) = ids else {
                return Err(invalid!("the ids are not strings; use tl_ids_integers"));
            };
            check_len(len, [ids.len()], "ids")?;
            output(out, len, "out")?
                .iter_mut()
                .enumerate()
                .for_each(|(index, out)| *out = table.c_string(index));
            Ok(())
        })
    }
}

unsafe fn find(context: *const tl_context, ids: *const tl_ids, id: Id) -> i32 {
    // SAFETY: each pointer is NULL or live, and `ids` came from `ids_of`.
    let (base, index) =
        unsafe { (get(context, tl_context::index_base), get(ids.cast(), |ids: &Ids| ids.find(id))) };
    index.map_or(MISSING, |index| base.wrapping_add(index as i32))
}

/// The index of an integer id, or TL_MISSING if it is not one of these.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_ids_find_integer(context: *const tl_context, ids: *const tl_ids, id: i64) -> i32 {
    // SAFETY: each pointer is NULL or live.
    unsafe { find(context, ids, Id::Integer(id)) }
}

/// The index of a string id, or TL_MISSING if it is not one of these.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_ids_find_string(
    context: *const tl_context,
    ids: *const tl_ids,
    id: *const c_char,
) -> i32 {
    if id.is_null() {
        return MISSING;
    }
    // SAFETY: each pointer is NULL or live, and a string has its terminator.
    unsafe { find(context, ids, Id::Text(CStr::from_ptr(id).to_bytes())) }
}
