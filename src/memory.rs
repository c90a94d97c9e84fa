//! Allocation that fails with an error. A failed `vec![]` or `push` would abort the host, so all memory
//! that grows with the input comes from here.

use crate::{Error, Result};
use bytemuck::Zeroable;

/// The number of elements in an array of this shape.
pub fn elements<const N: usize>(shape: [usize; N]) -> Result<usize> {
    let product = shape.into_iter().try_fold(1usize, usize::checked_mul);
    product.ok_or_else(|| crate::error::invalid!("an array of shape {shape:?} is too large to address"))
}

/// `len` zeros. Pages that are never touched cost nothing.
pub fn zeroed<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    let mut values = bytemuck::try_zeroed_vec(len).map_err(|()| shortage::<T>(len))?;
    prefer_huge_pages(&mut values);
    Ok(values)
}

/// An empty vector with room for `capacity` elements.
pub fn with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(capacity).map_err(|_| shortage::<T>(capacity))?;
    prefer_huge_pages(&mut values);
    Ok(values)
}

/// `len` copies of `value`.
pub fn filled<T: Clone>(len: usize, value: T) -> Result<Vec<T>> {
    let mut values = with_capacity(len)?;
    values.resize(len, value);
    Ok(values)
}

/// A copy of `values`.
pub fn copied<T: Copy>(values: &[T]) -> Result<Vec<T>> {
    let mut copy = with_capacity(values.len())?;
    copy.extend_from_slice(values);
    Ok(copy)
}

/// All the items, in a vector.
pub fn collect<T>(items: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
    let mut items = items.into_iter();
    let (least, most) = items.size_hint();
    let mut values = with_capacity(least)?;
    if most == Some(least) {
        values.extend(items);
    } else {
        items.try_for_each(|item| push(&mut values, item))?;
    }
    Ok(values)
}

/// Makes room for `additional` more elements, growing geometrically.
#[inline]
pub fn reserve<T>(values: &mut Vec<T>, additional: usize) -> Result<()> {
    values.try_reserve(additional).map_err(|_| shortage::<T>(values.len().saturating_add(additional)))
}

/// Appends one element.
#[inline]
pub fn push<T>(values: &mut Vec<T>, value: T) -> Result<()> {
    reserve(values, 1)?;
    values.push(value);
    Ok(())
}

/// Moves a value to the heap.
pub fn boxed<T>(value: T) -> Result<Box<T>> {
    let mut one = with_capacity(1)?;
    one.push(value);
    // SAFETY: a slice of one `T` has the layout of a `T`, and the box owns the same allocation.
    Ok(unsafe { Box::from_raw(Box::into_raw(one.into_boxed_slice()).cast::<T>()) })
}

/// Fails unless this many bytes could be had, without touching any. It goes before library code that aborts
/// when an allocation fails.
pub fn check_room(bytes: usize) -> Result<()> {
    crate::Buffer::<u8>::zeroed(bytes).map(drop)
}

/// The error for a failed allocation of `len` elements.
pub fn shortage<T>(len: usize) -> Error {
    Error::OutOfMemory(len.saturating_mul(size_of::<T>()))
}

#[cfg(target_os = "linux")]
pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// As a [`Buffer`](crate::Buffer) does, for the part of a vector that happens to be aligned.
#[cfg(target_os = "linux")]
fn prefer_huge_pages<T>(values: &mut Vec<T>) {
    let start = values.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    let bytes = (values.capacity() * size_of::<T>()).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if bytes > 0 {
        // SAFETY: the range lies within the vector's allocation, and this advice changes no contents.
        unsafe { libc::madvise(start.add(skipped).cast(), bytes, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages<T>(_: &mut Vec<T>) {}
