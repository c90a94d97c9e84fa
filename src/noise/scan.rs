//! The one pass over a probability matrix. It checks each row and keeps its few largest entries.
//!
//! Each SIMD lane follows one row, so the same kernel serves both layouts and any number of classes.

use super::probabilities::{Float, Probabilities, with_floats};
use crate::error::invalid;
use crate::{Error, InstructionSet, Layout, Result, memory};
use fearless_simd::{Simd, dispatch, f64x4, prelude::*};
use std::ops::Range;

/// The rows that are scanned together: a page of each column.
pub(super) const BAND: usize = 512;
const LANES: usize = 4;
/// The columns that a column-major scan reads side by side.
const STREAMS: usize = 8;
/// How far ahead a row-major scan asks for memory.
const LOOKAHEAD_BYTES: usize = 4096;
/// Half precision leaves a row up to 0.014 from 1.
const SUM_TOLERANCE: f64 = 0.05;
const LEAST_PROBABILITY: f64 = -1e-3;

/// What is known of `LANES` rows.
#[derive(Clone, Copy)]
pub(super) struct Group<V> {
    pub label: V,
    /// The probability of the label.
    pub own: V,
    /// The largest probability of any other class, and the first class that has it.
    pub rival: V,
    pub rival_class: V,
    /// The largest probability of the remaining classes, or 0.
    pub rest: V,
    sum: V,
    least: V,
}

impl<V> Group<V> {
    #[inline(always)]
    fn map<W>(&self, convert: impl Fn(&V) -> W) -> Group<W> {
        Group {
            label: convert(&self.label),
            own: convert(&self.own),
            rival: convert(&self.rival),
            rival_class: convert(&self.rival_class),
            rest: convert(&self.rest),
            sum: convert(&self.sum),
            least: convert(&self.least),
        }
    }
}

impl<S: Simd> Group<f64x4<S>> {
    #[inline(always)]
    fn start(simd: S, label: [f64; LANES]) -> Self {
        let (zero, label) = (f64x4::splat(simd, 0.0), f64x4::load_array(simd, label));
        let rival = f64x4::splat(simd, -1.0);
        Self { label, own: zero, rival, rival_class: zero, rest: zero, sum: zero, least: zero }
    }

    #[inline(always)]
    fn take(&mut self, simd: S, class: f64x4<S>, values: f64x4<S>) {
        self.sum += values;
        self.least = self.least.min(values);
        let is_label = class.simd_eq(self.label);
        self.own = is_label.select(values, self.own);
        let other = is_label.select(f64x4::splat(simd, -1.0), values);
        self.rival_class = other.simd_gt(self.rival).select(class, self.rival_class);
        self.rest = self.rest.max(other.min(self.rival));
        self.rival = self.rival.max(other);
    }
}

/// The scan of up to `BAND` rows.
pub(super) struct Band {
    rows: Range<usize>,
    groups: Vec<Group<[f64; LANES]>>,
}

impl Band {
    pub fn new() -> Result<Self> {
        let zero = [0.0; LANES];
        let group = Group {
            label: zero,
            own: zero,
            rival: zero,
            rival_class: zero,
            rest: zero,
            sum: zero,
            least: zero,
        };
        Ok(Self { rows: 0..0, groups: memory::filled(BAND / LANES, group)? })
    }

    /// Sets the labels of the rows that are scanned next.
    pub fn set_labels(&mut self, labels: &[i32], base: i32) {
        let (whole, remainder) = labels.as_chunks::<LANES>();
        let mut padded = [base; LANES];
        padded[..remainder.len()].copy_from_slice(remainder);
        for (group, labels) in self.groups.iter_mut().zip(whole.iter().chain([&padded])) {
            (0..LANES).for_each(|lane| group.label[lane] = f64::from(labels[lane] - base));
        }
    }

    pub fn scan(&mut self, level: InstructionSet, matrix: &Probabilities, rows: Range<usize>) {
        self.rows = rows;
        with_floats!(matrix.values(), values => match matrix.layout() {
            Layout::RowMajor => dispatch!(level, simd => self.scan_rows(simd, values, matrix.classes())),
            Layout::ColumnMajor => dispatch!(level, simd => self.scan_columns(simd, values, matrix.rows())),
        });
    }

    /// Lanes past the last row repeat it.
    #[inline(always)]
    fn scan_rows<S: Simd, T: Float>(&mut self, simd: S, values: &[T], classes: usize) {
        let last = self.rows.end - 1;
        for (stored, first) in self.groups.iter_mut().zip(self.rows.clone().step_by(LANES)) {
            let row = |lane: usize| &values[last.min(first + lane) * classes..][..classes];
            let (mut group, mut class) = (Group::start(simd, stored.label), f64x4::splat(simd, 0.0));
            let (a, b, c, d) = (row(0), row(1), row(2), row(3));
            let ahead = first * classes + (LANES * classes).max(LOOKAHEAD_BYTES / size_of::<T>());
            for at in 0..classes {
                prefetch(values, ahead + LANES * at);
                let (a, b, c, d) = (a[at], b[at], c[at], d[at]);
                group.take(
                    simd,
                    class,
                    f64x4::load_array(simd, [a.widen(), b.widen(), c.widen(), d.widen()]),
                );
                class += 1.0;
            }
            *stored = group.map(
                #[inline(always)]
                |lanes| lanes.to_array(),
            );
        }
    }

    #[inline(always)]
    fn scan_columns<S: Simd, T: Float>(&mut self, simd: S, values: &[T], all_rows: usize) {
        let (whole, last) = (self.rows.len() / LANES, self.rows.end - 1);
        for (pass, columns) in values.chunks(STREAMS * all_rows).enumerate() {
            let (first_class, width) =
                (f64x4::splat(simd, (pass * STREAMS) as f64), columns.len() / all_rows);
            let mut runs: [&[[T; LANES]]; STREAMS] = [&[]; STREAMS];
            let mut remainders = [[columns[0]; LANES]; STREAMS];
            for (stream, column) in columns.chunks(all_rows).enumerate() {
                runs[stream] = column[self.rows.clone()].as_chunks().0;
                for (lane, value) in remainders[stream].iter_mut().enumerate() {
                    *value = column[last.min(self.rows.start + whole * LANES + lane)];
                }
            }
            for (index, stored) in self.groups[..self.rows.len().div_ceil(LANES)].iter_mut().enumerate() {
                let mut group = match pass {
                    0 => Group::start(simd, stored.label),
                    _ => stored.map(
                        #[inline(always)]
                        |&lanes| f64x4::load_array(simd, lanes),
                    ),
                };
                let mut class = first_class;
                for stream in 0..width.min(STREAMS) {
                    let [a, b, c, d] = *runs[stream].get(index).unwrap_or(&remainders[stream]);
                    group.take(
                        simd,
                        class,
                        f64x4::load_array(simd, [a.widen(), b.widen(), c.widen(), d.widen()]),
                    );
                    class += 1.0;
                }
                *stored = group.map(
                    #[inline(always)]
                    |lanes| lanes.to_array(),
                );
            }
        }
    }

    /// What the scan found in the row at `offset` in the band.
    #[inline(always)]
    pub fn row(&self, offset: usize) -> Group<f64> {
        self.groups[offset / LANES].map(|lanes| lanes[offset % LANES])
    }

    /// Fails unless every row is a probability distribution, up to rounding.
    pub fn check(&self, matrix: &Probabilities, name: &str, base: i32) -> Result<()> {
        let valid =
            |sum: f64, least: f64| ((sum - 1.0).abs() <= SUM_TOLERANCE) & (least >= LEAST_PROBABILITY);
        let mut all_valid = true;
        for group in &self.groups[..self.rows.len().div_ceil(LANES)] {
            (0..LANES).for_each(|lane| all_valid &= valid(group.sum[lane], group.least[lane]));
        }
        if all_valid {
            return Ok(());
        }
        let found = (0..self.rows.len()).map(|offset| (offset, self.row(offset)));
        let mut invalid = found.filter(|(_, row)| !valid(row.sum, row.least));
        invalid
            .next()
            .map_or(Ok(()), |(at, row)| Err(bad_row(matrix, name, base, self.rows.start + at, row.sum)))
    }
}

/// Asks for an element early. x86 processors do not foresee reads that alternate between rows.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
fn prefetch<T>(values: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and never faults, whatever the address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(values.as_ptr().wrapping_add(index).cast());
    }
}

#[cold]
fn bad_row(matrix: &Probabilities, name: &str, base: i32, row: usize, sum: f64) -> Error {
    let shown = |index: usize| index + base as usize;
    let allowed = LEAST_PROBABILITY..=1.0 + SUM_TOLERANCE;
    let Some(class) = (0..matrix.classes()).find(|&class| !allowed.contains(&matrix.get(row, class))) else {
        return invalid!(
            "row {} of {name} sums to {sum:.6}, but it must sum to 1: check the layout, and that every class \
             has its column",
            shown(row)
        );
    };
    let value = matrix.get(row, class);
    let hint = if value.is_finite() { ": if these are logits, apply a softmax first" } else { "" };
    invalid!(
        "{name}[{}][{}] is {value:?}, but a probability lies between 0 and 1{hint}",
        shown(row),
        shown(class)
    )
}
