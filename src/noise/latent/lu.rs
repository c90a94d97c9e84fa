//! An LU factorisation that can be cancelled, and that fails with an error when memory runs out.

use crate::noise::Matrix;
use crate::noise::matrix::{add_multiple, dot};
use crate::{Context, Result, memory};

pub(super) struct Lu {
    /// U on and above the diagonal, and L, whose diagonal is 1, below it.
    packed: Matrix,
    /// The row that each step took its pivot from.
    swaps: Vec<usize>,
}

impl Lu {
    /// With partial pivoting; `None` if a pivot is zero.
    pub fn new(context: &mut Context, matrix: &Matrix) -> Result<Option<Self>> {
        let size = matrix.classes();
        let (mut packed, mut swaps) = (matrix.copied()?, memory::zeroed(size)?);
        for (step, swap) in swaps.iter_mut().enumerate() {
            context.poll()?;
            let magnitude = |row| packed[[row, step]].abs();
            *swap = (step..size)
                .fold(step, |best, row| if magnitude(row) > magnitude(best) { row } else { best });
            let (top, below) = packed.values_mut()[step * size..].split_at_mut(size);
            if *swap > step {
                top.swap_with_slice(&mut below[(*swap - step - 1) * size..][..size]);
            }
            if top[step] == 0.0 {
                return Ok(None);
            }
            for row in below.chunks_exact_mut(size).filter(|row| row[step] != 0.0) {
                let factor = row[step] / top[step];
                row[step] = factor;
                add_multiple(&mut row[step + 1..], -factor, &top[step + 1..]);
            }
        }
        Ok(Some(Self { packed, swaps }))
    }

    /// Multiplies `vector` by the matrix's inverse.
    pub fn solve(&self, vector: &mut [f64]) {
        self.swaps.iter().enumerate().for_each(|(step, &row)| vector.swap(step, row));
        for (index, row) in self.packed.rows().enumerate() {
            vector[index] -= dot(&row[..index], &vector[..index]);
        }
        for (index, row) in self.packed.rows().enumerate().rev() {
            vector[index] = (vector[index] - dot(&row[index + 1..], &vector[index + 1..])) / row[index];
        }
    }

    /// Multiplies `vector` by the inverse of the matrix's transpose.
    pub fn solve_transposed(&self, vector: &mut [f64]) {
        for (index, row) in self.packed.rows().enumerate() {
            let value = vector[index] / row[index];
            vector[index] = value;
            add_multiple(&mut vector[index + 1..], -value, &row[index + 1..]);
        }
        for (index, row) in self.packed.rows().enumerate().rev() {
            let value = vector[index];
            add_multiple(&mut vector[..index], -value, &row[..index]);
        }
        self.swaps.iter().enumerate().rev().for_each(|(step, &row)| vector.swap(step, row));
    }
}
