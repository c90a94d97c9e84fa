//! The context.

use crate::host::{Host, ask, on_progress};
use std::ffi::{CStr, c_void};
use std::rc::Rc;
use truelabel::ffi::context::*;

/// The only rank of a sharded call. The exchange fails if `user` is not NULL.
extern "C" fn sum_alone(user: *mut c_void, _: *mut f64, len: usize) -> i32 {
    assert!(len <= 1 << 27);
    i32::from(!user.is_null())
}

pub fn open(h: &mut Host, threads: usize) {
    h.context = ask!(h, tl_context_new());
    ask!(
        h,
        tl_context_set_progress(h.context, Some(on_progress as _), Rc::as_ptr(&h.reports).cast_mut().cast())
    );
    ask!(h, tl_context_set_threads(h.context, h.count(threads)));
    change_habits(h);
}

pub fn change_habits(h: &mut Host) {
    if !h.context.is_null() {
        (h.base, h.column_major) = (h.random.i32(0..2), h.random.bool());
    }
    // A bad habit fails every call, so it is rare.
    let (base, layout) = match h.wants() {
        true => (h.integer(h.base), h.integer(h.column_major.into())),
        false => (h.base, h.column_major.into()),
    };
    if !h.context.is_null() {
        h.base = base.clamp(0, 1);
    }
    ask!(h, tl_context_set_index_base(h.context, base));
    ask!(h, tl_context_set_layout(h.context, layout));
    let user = if h.spoils() { std::ptr::dangling_mut() } else { std::ptr::null_mut() };
    ask!(h, tl_context_set_allreduce(h.context, h.wants().then_some(sum_alone as _), user));
    let texts = [
        ask!(h, tl_version()),
        ask!(h, tl_context_error(h.context)),
        ask!(h, tl_context_warning_text(h.context)),
    ];
    // SAFETY: each is a C string.
    let [_, _, warnings] = texts.map(|text| unsafe { CStr::from_ptr(text) }.to_str().unwrap());
    assert_eq!(warnings.is_empty(), ask!(h, tl_context_warnings(h.context)) == 0);
}
