//! Rows of one number for each class, padded and aligned for SIMD.

use crate::sums::add;
use crate::threads::step_len;
use crate::{Buffer, Context, Result, memory};
use std::ops::Range;

/// Doubles in a cache line.
pub const LINE: usize = 8;

/// How many doubles a row of `k` classes takes. The kernel has one shape for each width up to 16.
pub fn stride_for(k: usize) -> usize {
    match k {
        0..=2 => 2,
        3..=16 => k.next_multiple_of(4),
        _ => k.next_multiple_of(LINE),
    }
}

/// A matrix with one column for each class. The padding is finite, and means nothing.
#[derive(Debug)]
pub struct Table {
    values: Buffer<f64>,
    k: usize,
    stride: usize,
}

impl Table {
    /// All zeros.
    pub fn new(rows: usize, k: usize) -> Result<Self> {
        let stride = stride_for(k);
        Ok(Self { values: Buffer::zeroed(memory::elements([rows, stride])?)?, k, stride })
    }

    /// Gives `update` each row's number and the row, without its padding, in parallel.
    pub fn update_rows(
        &mut self,
        context: &mut Context,
        update: impl Fn(usize, &mut [f64]) + Sync,
    ) -> Result<()> {
        let (k, stride, threads) = (self.k, self.stride, context.threads_for(4 * self.values.len()));
        let step = step_len(4 * stride);
        context.for_each(threads, self.values.chunks_mut(step * stride).enumerate(), |(index, rows), _| {
            (index * step..)
                .zip(rows.chunks_exact_mut(stride))
                .for_each(|(at, row)| update(at, &mut row[..k]));
            Ok(())
        })
    }

    /// Adds a table of the same shape, if there is one.
    pub fn add(&mut self, context: &mut Context, other: Option<&Self>) -> Result<()> {
        let Some(other) = other else { return Ok(()) };
        context.for_runs(&mut self.values, 1, |first, sums| add(sums, &other.values[first..]))
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.values.len() / self.stride
    }

    /// Doubles from one row to the next.
    #[inline]
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// Every row, with its padding.
    #[inline]
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Every row, with its padding.
    #[inline]
    pub fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    /// Consecutive rows, with their padding.
    #[inline]
    pub fn span(&self, rows: Range<usize>) -> &[f64] {
        &self.values()[rows.start * self.stride..rows.end * self.stride]
    }

    /// One row, without its padding.
    #[inline]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values()[row * self.stride..][..self.k]
    }

    /// One row, without its padding.
    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [f64] {
        let (start, k) = (row * self.stride, self.k);
        &mut self.values_mut()[start..][..k]
    }
}
