//! Large zeroed arrays on huge pages. Faulting memory in 4 KiB at a time costs ten times as much, and more
//! than most passes over it.

use crate::{Result, memory};
use bytemuck::Pod;
use std::ops::{Deref, DerefMut};

/// Bytes in a cache line.
const LINE: usize = 64;

/// A fixed number of elements, zero at first, starting on a cache line.
pub struct Buffer<T> {
    start: *mut T,
    len: usize,
    _owner: Owner,
}

enum Owner {
    Heap {
        _bytes: Vec<u8>,
    },
    #[cfg(target_os = "linux")]
    Mapping {
        _pages: mapping::Mapping,
    },
}

// SAFETY: a buffer owns its elements, as a `Vec` does.
unsafe impl<T: Send> Send for Buffer<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Buffer<T> {}

impl<T: Pod> Buffer<T> {
    /// `len` zeros.
    pub fn zeroed(len: usize) -> Result<Self> {
        let size = len.saturating_mul(size_of::<T>());
        #[cfg(target_os = "linux")]
        if size >= mapping::SMALLEST {
            let (pages, start) = mapping::Mapping::new(size).ok_or(memory::shortage::<T>(len))?;
            memory::check_headroom()?;
            return Ok(Self { start: start.cast(), len, _owner: Owner::Mapping { _pages: pages } });
        }
        let mut bytes = memory::zeroed::<u8>(size.saturating_add(LINE))?;
        let start = bytes.as_mut_ptr().map_addr(|address| address.next_multiple_of(LINE));
        Ok(Self { start: start.cast(), len, _owner: Owner::Heap { _bytes: bytes } })
    }

    /// A copy of `values`.
    pub fn copied(values: &[T]) -> Result<Self> {
        let mut copy = Self::zeroed(values.len())?;
        copy.copy_from_slice(values);
        Ok(copy)
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the owner holds `len` aligned elements from `start`, and zeros are valid for a `Pod`.
        unsafe { std::slice::from_raw_parts(self.start, self.len) }
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and the buffer is borrowed exclusively.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.len) }
    }
}

impl<T: std::fmt::Debug> std::fmt::Debug for Buffer<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.deref().fmt(formatter)
    }
}

#[cfg(target_os = "linux")]
mod mapping {
    use crate::memory::HUGE_PAGE;

    /// From this size on, clearing a whole huge page is quicker than faulting in small ones.
    pub const SMALLEST: usize = HUGE_PAGE / 2;

    pub struct Mapping(*mut libc::c_void, usize);

    impl Mapping {
        /// Whole huge pages for `size` bytes, and where they start.
        pub fn new(size: usize) -> Option<(Self, *mut libc::c_void)> {
            let size = size.checked_next_multiple_of(HUGE_PAGE)?;
            let len = size.checked_add(HUGE_PAGE)?;
            let (access, kind) =
                (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
            // SAFETY: a new anonymous mapping touches no memory in use.
            let pages = unsafe { libc::mmap(std::ptr::null_mut(), len, access, kind, -1, 0) };
            if pages == libc::MAP_FAILED {
                return None;
            }
            let start = pages.map_addr(|address| address.next_multiple_of(HUGE_PAGE));
            // SAFETY: the range lies within the mapping, and this advice changes no contents.
            unsafe { libc::madvise(start, size, libc::MADV_HUGEPAGE) };
            Some((Self(pages, len), start))
        }
    }

    impl Drop for Mapping {
        fn drop(&mut self) {
            // SAFETY: this is the whole mapping, and its buffer is gone.
            unsafe { libc::munmap(self.0, self.1) };
        }
    }
}
