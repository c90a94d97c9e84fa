//! The C functions that judge workers, tasks and whole sets of votes.

pub mod crowdlab;
pub mod data;
pub mod reports;

use super::arguments::optional_output;
use crate::{Context, Result};

/// An output that may be NULL. All of a call's are checked before any is written.
struct Out<'a, T>(Option<&'a mut [T]>);

impl<T> Out<'_, T> {
    unsafe fn new(values: *mut T, len: usize, name: &'static str) -> Result<Self> {
        // SAFETY: the caller vouches for `len` elements.
        unsafe { optional_output(values, len, name) }.map(Self)
    }

    fn wanted(&self) -> bool {
        self.0.is_some()
    }

    fn fill(self, values: impl IntoIterator<Item = T>) {
        self.0.unwrap_or_default().iter_mut().zip(values).for_each(|(out, value)| *out = value);
    }
}

impl Out<'_, f64> {
    /// Stores a row-major matrix in the context's layout.
    fn store(self, context: &mut Context, row_major: &[f64], columns: usize) -> Result<()> {
        self.0.map_or(Ok(()), |out| context.write_matrix(row_major, columns, out))
    }
}
