//! Finds the true labels behind noisy ones.
//!
//! [`annotations`] and [`dawid_skene`] aggregate several votes per task, and [`noise`] works from one
//! label per example and a classifier's probabilities. [`ffi`] is the C interface to both.

pub mod annotations;
mod buffer;
mod context;
pub mod dawid_skene;
mod error;
pub mod ffi;
pub mod io;
mod layout;
pub mod math;
pub mod memory;
pub mod noise;
pub mod quality;
mod shards;
mod sums;
mod threads;
mod warning;

pub use buffer::Buffer;
pub use context::{Context, MISSING, Progress};
pub use error::{Error, Result};
pub use fearless_simd::Level as InstructionSet;
pub use layout::Layout;
pub use shards::{Allreduce, Peers};
pub use threads::Pulse;
pub use warning::{Warning, Warnings};
