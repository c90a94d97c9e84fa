//! Arithmetic on padded rows. Each strip is loaded whole before it is stored, so the compiler can use SIMD
//! without proving that the rows do not overlap.

use crate::InstructionSet;
use fearless_simd::dispatch;

/// Runs `work` with SIMD, and with the stride as a constant where that is small.
#[inline(always)]
pub fn by_stride(instruction_set: InstructionSet, stride: usize, mut work: impl FnMut(usize)) {
    dispatch!(instruction_set, _ => match stride {
        2 => work(2),
        4 => work(4),
        8 => work(8),
        _ => work(stride.max(12) / 4 * 4),
    });
}

/// Sets each entry of `row` to `entry(its class, its value, the same entry of each of the others)`.
#[inline(always)]
pub fn update<const N: usize>(
    row: &mut [f64],
    others: [&[f64]; N],
    entry: impl Fn(usize, f64, [f64; N]) -> f64,
) {
    if row.len() == 2 { update_by::<2, N>(row, others, entry) } else { update_by::<4, N>(row, others, entry) }
}

#[inline(always)]
fn update_by<const LANES: usize, const N: usize>(
    row: &mut [f64],
    others: [&[f64]; N],
    entry: impl Fn(usize, f64, [f64; N]) -> f64,
) {
    for (index, strip) in row.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
        let (mut values, mut inputs) = (*strip, [[0.0; N]; LANES]);
        for (which, other) in others.iter().enumerate() {
            let other = other.as_chunks::<LANES>().0[index];
            (0..LANES).for_each(|lane| inputs[lane][which] = other[lane]);
        }
        for lane in 0..LANES {
            values[lane] = entry(index * LANES + lane, values[lane], inputs[lane]);
        }
        *strip = values;
    }
}

/// Adds `other` to `row`.
#[inline(always)]
pub fn add_row(row: &mut [f64], other: &[f64]) {
    update(row, [other], |_, sum, [value]| sum + value);
}

/// The sum of each entry times `weight(its class)`.
#[inline(always)]
pub fn weigh(row: &[f64], weight: impl Fn(usize) -> f64) -> f64 {
    let mut sums = [0.0; 2];
    for (i, two) in row.as_chunks::<2>().0.iter().enumerate() {
        sums = [sums[0] + two[0] * weight(2 * i), sums[1] + two[1] * weight(2 * i + 1)];
    }
    sums[0] + sums[1]
}

/// `f64::max` without its care for NaN, so that it is one instruction.
#[inline(always)]
pub fn at_least(floor: f64, value: f64) -> f64 {
    if value > floor { value } else { floor }
}
