//! The C interface under abuse: wild arguments, no memory, no threads, cancellation, `fork` and `dlclose`.
//!
//! `calls` knows how to call every function in the header. The fuzz makes those calls with spoiled arguments,
//! and the other tests make them with sound ones, under some ordeal.
#![cfg(target_os = "linux")]

mod allocator;
mod calls;
mod cancellation;
mod crowd;
mod fuzz;
mod host;
mod hosting;
mod inputs;
mod memory;
mod outputs;
mod process;
