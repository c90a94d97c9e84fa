//! The storage order of the caller's matrices.

use crate::{Context, Result};

/// Which index of a matrix runs fastest. It never changes what an index means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    /// The last index runs fastest, as in C.
    #[default]
    RowMajor,
    /// The first index runs fastest, as in R, Julia and Fortran.
    ColumnMajor,
}

impl Layout {
    /// Where element `index` of an array of this `shape` is stored.
    #[inline]
    pub fn offset<const N: usize>(self, shape: [usize; N], index: [usize; N]) -> usize {
        let step = |offset: usize, axis: usize| offset * shape[axis] + index[axis];
        match self {
            Self::RowMajor => (0..N).fold(0, step),
            Self::ColumnMajor => (0..N).rev().fold(0, step),
        }
    }

    /// The index of the element stored at `offset`.
    #[inline]
    pub fn index<const N: usize>(self, shape: [usize; N], mut offset: usize) -> [usize; N] {
        let mut index = [0; N];
        for step in 0..N {
            let axis = if self == Self::RowMajor { N - 1 - step } else { step };
            index[axis] = offset % shape[axis];
            offset /= shape[axis];
        }
        index
    }

    /// Stores a row-major matrix with `columns` columns in this layout.
    pub fn write<T: Copy>(self, row_major: &[T], columns: usize, out: &mut [T]) {
        match self {
            Self::RowMajor => out.copy_from_slice(row_major),
            Self::ColumnMajor => transpose(row_major, columns, out),
        }
    }

    /// Copies a matrix with `columns` columns from this layout into row-major order.
    pub fn read<T: Copy>(self, stored: &[T], columns: usize, row_major: &mut [T]) {
        match self {
            Self::RowMajor => row_major.copy_from_slice(stored),
            Self::ColumnMajor => transpose(stored, stored.len() / columns.max(1), row_major),
        }
    }
}

impl Context<'_> {
    /// [`Layout::write`] in this context's layout, on its threads.
    pub fn write_matrix(&mut self, row_major: &[f64], columns: usize, out: &mut [f64]) -> Result<()> {
        let threads = self.threads_for(out.len());
        let share = out.len().div_ceil(threads).max(1);
        if self.layout == Layout::RowMajor {
            let shares = out.chunks_mut(share).zip(row_major.chunks(share));
            return self.for_each_uncancelled(threads, shares, |(out, values)| out.copy_from_slice(values));
        }
        let (rows, share) = (out.len() / columns.max(1), columns.div_ceil(threads));
        self.for_each_uncancelled(
            threads,
            out.chunks_mut((rows * share).max(1)).enumerate(),
            |(part, out)| {
                transpose_columns(row_major, columns, part * share, out);
            },
        )
    }
}

fn transpose<T: Copy>(from: &[T], columns: usize, to: &mut [T]) {
    transpose_columns(from, columns, 0, to);
}

/// Transposes as many columns as `to` holds, from column `first` on.
fn transpose_columns<T: Copy>(from: &[T], columns: usize, first: usize, to: &mut [T]) {
    /// Rows are taken in bands, so that the strided reads stay in the cache.
    const BAND: usize = 256;
    if from.is_empty() {
        return;
    }
    for (band, values) in from.chunks(BAND * columns).enumerate() {
        for (column, slots) in (first..).zip(to.chunks_exact_mut(from.len() / columns)) {
            for (slot, row) in slots[band * BAND..].iter_mut().zip(values.chunks_exact(columns)) {
                *slot = row[column];
            }
        }
    }
}
