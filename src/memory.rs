//! Allocation that fails with an error. A failed `vec![]` or `push` would abort the host, so all memory
//! that grows with the input comes from here. What the standard library allocates unasked, such as reference
//! counts, is small, and comes out of the headroom that these functions leave.

use crate::{Error, Result};
use bytemuck::Zeroable;
use std::fmt;

/// The bytes that must still be free after an allocation, and the size from which that is checked. An allocator
/// might map a larger probe by itself, which would say nothing of its heap.
const HEADROOM: usize = 12 << 10;
const SIZEABLE: usize = 1 << 10;

/// Fails unless small allocations are safe for a while.
pub fn check_headroom() -> Result<()> {
    let mut probe = Vec::<u8>::new();
    probe.try_reserve_exact(HEADROOM).map_err(|_| shortage::<u8>(HEADROOM))?;
    std::hint::black_box(probe.as_ptr());
    Ok(())
}

/// Finishes a fresh allocation.
fn settled<T>(mut values: Vec<T>) -> Result<Vec<T>> {
    if values.capacity().saturating_mul(size_of::<T>()) >= SIZEABLE {
        prefer_huge_pages(&mut values);
        check_headroom()?;
    }
    Ok(values)
}

/// The number of elements in an array of this shape.
pub fn elements<const N: usize>(shape: [usize; N]) -> Result<usize> {
    let product = shape.into_iter().try_fold(1usize, usize::checked_mul);
    product.ok_or_else(|| crate::error::invalid!("an array of shape {shape:?} is too large to address"))
}

/// `len` zeros. Pages that are never touched cost nothing.
pub fn zeroed<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    settled(bytemuck::try_zeroed_vec(len).map_err(|()| shortage::<T>(len))?)
}

/// An empty vector with room for `capacity` elements.
pub fn with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(capacity).map_err(|_| shortage::<T>(capacity))?;
    settled(values)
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
    if values.capacity() - values.len() < additional { grow(values, additional) } else { Ok(()) }
}

#[cold]
fn grow<T>(values: &mut Vec<T>, additional: usize) -> Result<()> {
    values.try_reserve(additional).map_err(|_| shortage::<T>(values.len().saturating_add(additional)))?;
    if size_of_val(&values[..]) >= SIZEABLE { check_headroom() } else { Ok(()) }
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

/// `format!`, which needs no headroom.
pub fn format(arguments: fmt::Arguments) -> Result<String> {
    struct Text(String);
    impl fmt::Write for Text {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.try_reserve(text.len()).map(|()| self.0.push_str(text)).map_err(|_| fmt::Error)
        }
    }
    let mut text = Text(String::new());
    fmt::write(&mut text, arguments).map_err(|_| shortage::<u8>(SIZEABLE))?;
    Ok(text.0)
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

/// Starts loading an element into the cache. `index` may be out of bounds.
#[inline(always)]
pub(crate) fn prefetch<T>(values: &[T], index: usize) {
    prefetch_address(values.as_ptr().wrapping_add(index));
}

/// Starts loading what is at any address, valid or not.
#[inline(always)]
pub(crate) fn prefetch_address<T>(address: *const T) {
    // SAFETY: every such CPU has the instruction, and it never faults.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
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
