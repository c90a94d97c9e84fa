//! The arrays that a call fills.

use super::arguments::optional_output;
use crate::noise::Matrix;
use crate::{Context, Result, memory};

/// An output that may be NULL. All of a call's are checked before any is written.
pub struct Out<'a, T>(pub Option<&'a mut [T]>);

impl<T> Out<'_, T> {
    pub unsafe fn new(values: *mut T, len: usize, name: &'static str) -> Result<Self> {
        // SAFETY: the caller vouches for `len` elements.
        unsafe { optional_output(values, len, name) }.map(Self)
    }

    pub fn wanted(&self) -> bool {
        self.0.is_some()
    }

    pub fn fill(self, values: impl IntoIterator<Item = T>) {
        self.0.unwrap_or_default().iter_mut().zip(values).for_each(|(out, value)| *out = value);
    }
}

impl Out<'_, f64> {
    pub unsafe fn square(values: *mut f64, k: usize, name: &'static str) -> Result<Self> {
        // SAFETY: the caller vouches for `k` by `k` elements.
        unsafe { Self::new(values, memory::elements([k, k])?, name) }
    }

    pub fn store(self, context: &Context, matrix: &Matrix) {
        if let Some(out) = self.0 {
            matrix.write(context.layout, out);
        }
    }

    /// Stores a row-major matrix in the context's layout.
    pub fn store_rows(self, context: &mut Context, row_major: &[f64], columns: usize) -> Result<()> {
        self.0.map_or(Ok(()), |out| context.write_matrix(row_major, columns, out))
    }
}
