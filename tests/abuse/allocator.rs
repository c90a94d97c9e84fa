//! A global allocator that counts, and fails on request. It is the whole process's, so only an isolated test
//! may rely on it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicIsize, AtomicUsize};

#[global_allocator]
static ALLOCATOR: Watched = Watched;

/// Allocations of at least this many bytes are counted.
static SMALLEST: AtomicUsize = AtomicUsize::new(usize::MAX);
static COUNT: AtomicUsize = AtomicUsize::new(0);
static FAILING: AtomicUsize = AtomicUsize::new(usize::MAX);
static LIVE_BYTES: AtomicIsize = AtomicIsize::new(0);

/// Runs `work`, and counts its allocations of at least `smallest` bytes. The one numbered `failing` fails.
pub fn counting<T>(smallest: usize, failing: Option<usize>, work: impl FnOnce() -> T) -> (T, usize) {
    COUNT.store(0, SeqCst);
    FAILING.store(failing.unwrap_or(usize::MAX), SeqCst);
    SMALLEST.store(smallest, SeqCst);
    let result = work();
    SMALLEST.store(usize::MAX, SeqCst);
    (result, COUNT.load(SeqCst))
}

pub fn live_bytes() -> isize {
    LIVE_BYTES.load(SeqCst)
}

struct Watched;

fn watched(old_size: usize, size: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let counts = size > old_size && size >= SMALLEST.load(SeqCst);
    if counts && COUNT.fetch_add(1, SeqCst) == FAILING.load(SeqCst) {
        return std::ptr::null_mut();
    }
    let pointer = allocate();
    if !pointer.is_null() {
        LIVE_BYTES.fetch_add(size as isize - old_size as isize, SeqCst);
    }
    pointer
}

// SAFETY: every request goes to the system's allocator unchanged, or fails.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the same contract.
        watched(0, layout.size(), || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the same contract.
        watched(0, layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the same contract.
        watched(layout.size(), size, || unsafe { System.realloc(pointer, layout, size) })
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size() as isize, SeqCst);
        // SAFETY: the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}
