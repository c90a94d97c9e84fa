//! A square matrix with a row and a column for each class.

use crate::error::ensure;
use crate::sums::dot;
use crate::{Layout, Result, memory};
use std::ops::{Index, IndexMut};
use std::slice::{ChunksExact, ChunksExactMut};

/// A K×K matrix, indexed by `[row, column]`.
#[derive(Debug, PartialEq)]
pub struct Matrix {
    classes: usize,
    values: Vec<f64>,
}

impl Matrix {
    /// A matrix of zeros.
    pub fn zeros(classes: usize) -> Result<Self> {
        ensure!(classes > 0, "k is 0, but there must be at least one class");
        Ok(Self { classes, values: memory::zeroed(memory::elements([classes, classes])?)? })
    }

    /// A copy of `values`, which are stored in `layout`.
    pub fn read(layout: Layout, values: &[f64], classes: usize) -> Result<Self> {
        ensure!(classes > 0, "k is 0, but there must be at least one class");
        let (len, needed) = (values.len(), memory::elements([classes, classes])?);
        ensure!(len == needed, "a matrix for {classes} classes has {needed} entries, not {len}");
        let mut matrix = Self { classes, values: memory::copied(values)? };
        if layout != Layout::RowMajor {
            layout.read(values, classes, &mut matrix.values);
        }
        Ok(matrix)
    }

    /// Stores the matrix in `out`, which has K×K elements, in `layout`.
    pub fn write(&self, layout: Layout, out: &mut [f64]) {
        layout.write(&self.values, self.classes, out);
    }

    /// A copy.
    pub fn copied(&self) -> Result<Self> {
        Self::read(Layout::RowMajor, &self.values, self.classes)
    }

    /// K.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// The entries, row by row.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    pub(super) fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    /// One row.
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.classes..][..self.classes]
    }

    /// The rows.
    pub fn rows(&self) -> ChunksExact<'_, f64> {
        self.values.chunks_exact(self.classes)
    }

    pub(super) fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.values[row * self.classes..][..self.classes]
    }

    pub(crate) fn rows_mut(&mut self) -> ChunksExactMut<'_, f64> {
        self.values.chunks_exact_mut(self.classes)
    }

    pub(super) fn into_values(self) -> Vec<f64> {
        self.values
    }

    pub(crate) fn transposed(&self) -> Result<Self> {
        Self::read(Layout::ColumnMajor, &self.values, self.classes)
    }

    pub(super) fn set_to_transpose(&mut self, other: &Self) {
        other.write(Layout::ColumnMajor, &mut self.values);
    }

    pub(super) fn row_sums(&self) -> Result<Vec<f64>> {
        memory::collect(self.rows().map(|row| row.iter().sum()))
    }

    pub(super) fn column_sums(&self) -> Result<Vec<f64>> {
        let mut sums = memory::copied(self.row(0))?;
        for row in self.rows().skip(1) {
            sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
        }
        Ok(sums)
    }

    /// The product with a column vector.
    pub(crate) fn times(&self, vector: &[f64]) -> Result<Vec<f64>> {
        memory::collect(self.rows().map(|row| dot(row, vector)))
    }

    /// Makes each column sum to 1. A column of zeros becomes the identity's.
    pub(crate) fn normalize_columns(&mut self) -> Result<()> {
        let mut sums = self.column_sums()?;
        for (class, sum) in sums.iter_mut().enumerate().filter(|(_, sum)| **sum == 0.0) {
            (self[[class, class]], *sum) = (1.0, 1.0);
        }
        for row in self.rows_mut() {
            row.iter_mut().zip(&sums).for_each(|(value, sum)| *value /= sum);
        }
        Ok(())
    }
}

impl Index<[usize; 2]> for Matrix {
    type Output = f64;

    fn index(&self, [row, column]: [usize; 2]) -> &f64 {
        &self.row(row)[column]
    }
}

impl IndexMut<[usize; 2]> for Matrix {
    fn index_mut(&mut self, [row, column]: [usize; 2]) -> &mut f64 {
        &mut self.row_mut(row)[column]
    }
}
