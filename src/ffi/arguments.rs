//! Turns C arguments into checked Rust values. Each function relies on the contract in the module above.

use crate::error::{ensure, invalid};
use crate::{Error, Result, memory};
use std::ffi::{CStr, c_char};

fn check_array<T>(data: *const T, len: usize, name: &'static str) -> Result<()> {
    if data.is_null() {
        return Err(Error::NullPointer(name));
    }
    ensure!(data.is_aligned(), "{name} is not aligned to {} bytes", align_of::<T>());
    ensure!(len <= isize::MAX as usize / size_of::<T>(), "{name} cannot have {len} elements");
    Ok(())
}

/// A required array, which may be NULL only when it is empty.
pub unsafe fn input<'a, T>(data: *const T, len: usize, name: &'static str) -> Result<&'a [T]> {
    if len == 0 {
        return Ok(&[]);
    }
    check_array(data, len, name)?;
    // SAFETY: the pointer is aligned and not null, and the caller vouches for `len` elements.
    Ok(unsafe { std::slice::from_raw_parts(data, len) })
}

/// A required output array, which may be NULL only when it is empty.
pub unsafe fn output<'a, T>(data: *mut T, len: usize, name: &'static str) -> Result<&'a mut [T]> {
    if len == 0 {
        return Ok(&mut []);
    }
    check_array(data, len, name)?;
    // SAFETY: as in `input`, and the caller vouches that nothing else refers to the array.
    Ok(unsafe { std::slice::from_raw_parts_mut(data, len) })
}

/// An array that may be NULL.
pub unsafe fn optional_input<'a, T>(
    data: *const T,
    len: usize,
    name: &'static str,
) -> Result<Option<&'a [T]>> {
    // SAFETY: the same contract.
    (!data.is_null()).then(|| unsafe { input(data, len, name) }).transpose()
}

/// An output array that may be NULL.
pub unsafe fn optional_output<'a, T>(
    data: *mut T,
    len: usize,
    name: &'static str,
) -> Result<Option<&'a mut [T]>> {
    // SAFETY: the same contract.
    (!data.is_null()).then(|| unsafe { output(data, len, name) }).transpose()
}

/// Checks the caller's `len` against the shape that an array must have; `meaning` names the axes.
pub fn check_len<const N: usize>(len: usize, shape: [usize; N], meaning: &str) -> Result<()> {
    let needed = memory::elements(shape)?;
    ensure!(len == needed, "len is {len}, but it must be {needed} ({meaning})");
    Ok(())
}

/// A required NUL-terminated UTF-8 string.
pub unsafe fn text<'a>(data: *const c_char, name: &'static str) -> Result<&'a str> {
    check_array(data, 1, name)?;
    // SAFETY: the pointer is not null, and the caller vouches for the terminator.
    unsafe { CStr::from_ptr(data) }.to_str().map_err(|error| invalid!("{name} is not UTF-8: {error}"))
}

/// A required handle.
pub unsafe fn handle<'a, T>(pointer: *const T, name: &'static str) -> Result<&'a T> {
    // SAFETY: the caller vouches that a handle that is not null is live.
    unsafe { pointer.as_ref() }.ok_or(Error::NullPointer(name))
}

/// What a getter returns: a value read from the handle, or zero for NULL.
pub unsafe fn get<T, V: Default>(pointer: *const T, read: impl FnOnce(&T) -> V) -> V {
    // SAFETY: the caller vouches that a handle that is not null is live.
    unsafe { pointer.as_ref() }.map(read).unwrap_or_default()
}

/// What a scalar setter does: changes the handle, unless it is NULL.
pub unsafe fn set<T>(pointer: *mut T, change: impl FnOnce(&mut T)) {
    // SAFETY: the caller vouches that a handle that is not null is live and used by this thread alone.
    if let Some(value) = unsafe { pointer.as_mut() } {
        change(value);
    }
}

/// What a `_new` returns: a handle, or NULL if memory ran out.
pub fn new_handle<T>(value: T) -> *mut T {
    memory::boxed(value).map_or(std::ptr::null_mut(), Box::into_raw)
}

/// What a `_free` does.
pub unsafe fn free<T>(pointer: *mut T) {
    if !pointer.is_null() {
        // SAFETY: handles are boxes, and the caller gives this one up.
        drop(unsafe { Box::from_raw(pointer) });
    }
}

/// The choice that an `int32_t` stands for: its position in `choices`, each named as in the header.
pub fn choice<T: Copy>(name: &str, value: i32, choices: &[(&str, T)]) -> Result<T> {
    let chosen = usize::try_from(value).ok().and_then(|index| choices.get(index));
    chosen.map(|&(_, choice)| choice).ok_or_else(|| {
        let known: Vec<_> =
            choices.iter().enumerate().map(|(i, (name, _))| format!("{name} ({i})")).collect();
        invalid!("{name} is {value}, but it must be one of {}", known.join(", "))
    })
}
