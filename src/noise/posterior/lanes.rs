//! Eight examples side by side, in single precision.

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};
use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

pub(super) const LANES: usize = 8;
pub(super) type Lanes = [f32; LANES];

/// In a float of this size the last bit is worth 1, which converts between floats and integers.
const TWO_POW_23: f32 = (1 << 23) as f32;

/// Rounds to a multiple of 2^-22. Sums of these are exact, so the order of the examples cannot matter.
#[inline(always)]
pub(super) fn on_grid(value: f32) -> f64 {
    const SHIFT: f64 = 1.5 * (1u64 << 30) as f64;
    (f64::from(value) + SHIFT) - SHIFT
}

/// The logarithm of positive normal numbers, to about 1e-6.
#[inline(always)]
pub(super) fn ln<S: Simd>(simd: S, x: f32x8<S>) -> f32x8<S> {
    let shifted = x.bitcast::<u32x8<S>>() + (1f32.to_bits() - FRAC_1_SQRT_2.to_bits());
    let mantissa: f32x8<S> = ((shifted & 0x7f_ffff) + FRAC_1_SQRT_2.to_bits()).bitcast();
    let exponent = ((shifted >> 23) | TWO_POW_23.to_bits()).bitcast::<f32x8<S>>() - (TWO_POW_23 + 127.0);
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let square = s * s;
    let series = square.mul_add(0.412, 0.666_55).mul_add(square, f32x8::splat(simd, 2.0));
    exponent.mul_add(LN_2, s * series)
}

/// e to a power of at most 0, to a relative 1e-5. It stops at e^-40, where products stay normal numbers.
#[inline(always)]
pub(super) fn exp<S: Simd>(x: f32x8<S>) -> f32x8<S> {
    let x = x.max(-40.0);
    let biased = x.mul_add(LOG2_E, TWO_POW_23 + 127.0);
    let r = (biased - (TWO_POW_23 + 127.0)).mul_add(-LN_2, x);
    let series = r
        .mul_add(1.0 / 120.0, 1.0 / 24.0)
        .mul_add(r, 1.0 / 6.0)
        .mul_add(r, 0.5)
        .mul_add(r, 1.0)
        .mul_add(r, 1.0);
    series * (biased.bitcast::<u32x8<S>>() << 23).bitcast::<f32x8<S>>()
}
