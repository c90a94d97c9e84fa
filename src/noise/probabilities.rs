//! A checked view of a classifier's probabilities, in the caller's own memory.

use super::scan::{BAND, Band};
use crate::error::ensure;
use crate::{Context, Layout, Result, memory};
use std::ops::Range;

/// Numbers in either precision.
#[derive(Clone, Copy, Debug)]
pub enum Floats<'a> {
    /// Doubles.
    F64(&'a [f64]),
    /// Floats.
    F32(&'a [f32]),
}

impl<'a> From<&'a [f64]> for Floats<'a> {
    fn from(values: &'a [f64]) -> Self {
        Self::F64(values)
    }
}

impl<'a> From<&'a [f32]> for Floats<'a> {
    fn from(values: &'a [f32]) -> Self {
        Self::F32(values)
    }
}

/// Evaluates `$body` with `$values` as a slice of whichever type the [`Floats`] hold.
macro_rules! with_floats {
    ($floats:expr, $values:ident => $body:expr) => {
        match $floats {
            $crate::noise::Floats::F64($values) => $body,
            $crate::noise::Floats::F32($values) => $body,
        }
    };
}
pub(super) use with_floats;

/// Either precision.
pub(super) trait Float: Copy + Into<f64> {
    #[inline(always)]
    fn widen(self) -> f64 {
        self.into()
    }
}
impl Float for f32 {}
impl Float for f64 {}

/// An `[example][class]` matrix whose rows are probabilities up to rounding: each sums to within 0.05 of 1,
/// and no entry is below -0.001. It borrows the values and never copies them.
#[derive(Clone, Copy, Debug)]
pub struct Probabilities<'a> {
    values: Floats<'a>,
    rows: usize,
    classes: usize,
    layout: Layout,
}

impl<'a> Probabilities<'a> {
    /// Checks every row of `values`, which are in the context's layout. Errors call them `name`.
    pub fn new(
        context: &mut Context,
        name: &str,
        values: impl Into<Floats<'a>>,
        rows: usize,
        classes: usize,
    ) -> Result<Self> {
        let view = Self::unchecked(context, name, values.into(), rows, classes)?;
        view.check(context, name)?;
        Ok(view)
    }

    fn check(&self, context: &mut Context, name: &str) -> Result<()> {
        let (threads, base, level) = (self.threads(context), context.index_base, context.instruction_set);
        let part_rows = self.part_rows(threads);
        context.for_each(threads, (0..self.rows).step_by(part_rows), |start, pulse| {
            let mut band = Band::new()?;
            let end = self.rows.min(start + part_rows);
            (start..end).step_by(BAND).try_for_each(|first| {
                pulse.check()?;
                band.scan(level, self, first..end.min(first + BAND));
                band.check(self, name, base)
            })
        })
    }

    /// Checks the shape alone.
    pub(super) fn unchecked(
        context: &Context,
        name: &str,
        values: Floats<'a>,
        rows: usize,
        classes: usize,
    ) -> Result<Self> {
        ensure!(classes >= 2, "{name} needs a column for each of at least 2 classes, but it has {classes}");
        ensure!(classes < i32::MAX as usize, "{name} has {classes} columns, more than labels can name");
        let (len, needed) =
            (with_floats!(values, values => values.len()), memory::elements([rows, classes])?);
        ensure!(
            len == needed,
            "{name} has {len} entries, but {rows} rows of {classes} classes need {needed}"
        );
        Ok(Self { values, rows, classes, layout: context.layout })
    }

    /// The number of examples.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of classes, at least 2.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// The values as they are stored.
    pub fn values(&self) -> Floats<'a> {
        self.values
    }

    /// The order in which they are stored.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// How far apart neighbouring rows are stored, and neighbouring classes.
    #[inline(always)]
    pub fn strides(&self) -> (usize, usize) {
        if self.layout == Layout::RowMajor { (self.classes, 1) } else { (1, self.rows) }
    }

    /// One probability.
    #[inline(always)]
    pub fn get(&self, row: usize, class: usize) -> f64 {
        let (row_stride, class_stride) = self.strides();
        with_floats!(self.values, values => values[row * row_stride + class * class_stride].widen())
    }

    /// Copies some rows into `out`, which has room for exactly them, row by row. Asking for 64 or more at
    /// a time is fast in either layout.
    pub fn read_rows(&self, rows: Range<usize>, out: &mut [f64]) {
        with_floats!(self.values, values => self.read_rows_of(values, rows, out));
    }

    fn read_rows_of<T: Float>(&self, values: &[T], rows: Range<usize>, out: &mut [f64]) {
        let classes = self.classes;
        if self.layout == Layout::RowMajor {
            let values = &values[rows.start * classes..rows.end * classes];
            out.iter_mut().zip(values).for_each(|(out, value)| *out = value.widen());
            return;
        }
        for (class, column) in values.chunks_exact(self.rows.max(1)).enumerate() {
            for (row, value) in out.chunks_exact_mut(classes).zip(&column[rows.clone()]) {
                row[class] = value.widen();
            }
        }
    }

    /// Calls `work` with the number of a row, a scratch copy of some rows from there, and their `values`.
    pub(super) fn rewrite_by_rows<T: Send>(
        &self,
        context: &mut Context,
        values: &mut [T],
        work: impl Fn(usize, &mut [f64], &mut [T]) + Sync,
    ) -> Result<()> {
        let classes = self.classes;
        let threads = context.threads_for(self.rows * classes);
        let (part_rows, tile_rows) = (self.part_rows(threads), (4096 / classes).max(32).min(self.rows));
        context.for_each(threads, values.chunks_mut(part_rows).enumerate(), |(part, values), pulse| {
            let mut tile = memory::zeroed(tile_rows * classes)?;
            for (first, values) in (part * part_rows..).step_by(tile_rows).zip(values.chunks_mut(tile_rows)) {
                pulse.check()?;
                let tile = &mut tile[..values.len() * classes];
                self.read_rows(first..first + values.len(), tile);
                work(first, tile, values);
            }
            Ok(())
        })
    }

    /// How many threads a pass over the matrix deserves.
    pub(super) fn threads(&self, context: &mut Context) -> usize {
        context.threads_for(self.rows.saturating_mul(self.classes / 2 + 4))
    }

    /// The rows in each part of a parallel pass: few enough to balance the threads and to count in 16 bits.
    pub(super) fn part_rows(&self, threads: usize) -> usize {
        let parts = if threads == 1 { 1 } else { 8 * threads };
        self.rows.div_ceil(parts).next_multiple_of(BAND).clamp(BAND, 1 << 15)
    }
}
