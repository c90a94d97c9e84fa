//! Tables and arrays from files, and writing files safely.

mod atomic;

pub use atomic::write_atomically;
