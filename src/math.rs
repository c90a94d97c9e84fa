//! Logarithms and exponentials without branches or calls, so that loops over them become SIMD.
//! They use no fused operations, and so give the same bits on every CPU.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

const MANTISSA: u64 = (1 << 52) - 1;
/// In a double of this size the last bit is worth 1, which converts between floats and integers.
const TWO_POW_52: f64 = (1u64 << 52) as f64;

/// Splits a positive normal number into a mantissa in [1, 2) and a power of two.
#[inline(always)]
pub fn split_exponent(x: f64) -> (f64, i64) {
    let bits = x.to_bits();
    (f64::from_bits(bits & MANTISSA | 1f64.to_bits()), (bits >> 52) as i64 - 1023)
}

/// 2 to a power of at most 1023; 0 where that is not a normal number.
#[inline(always)]
pub fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023).max(0) as u64) << 52)
}

/// The natural logarithm of a finite `x`, to a relative 1e-15. Zero gives about -709, so `0 * ln(0)` is 0.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    // x = m * 2^e with m in [1/sqrt 2, sqrt 2), and ln m = 2 atanh((m - 1) / (m + 1)).
    let shifted = x.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let m = f64::from_bits((shifted & MANTISSA) + FRAC_1_SQRT_2.to_bits());
    let e = f64::from_bits(shifted >> 52 & 0x7ff | TWO_POW_52.to_bits()) - (TWO_POW_52 + 1023.0);
    let s = (m - 1.0) / (m + 1.0);
    const ATANH: [f64; 10] = {
        let (mut terms, mut i) = ([0.0; 10], 0);
        while i < terms.len() {
            terms[i] = 2.0 / (2 * i + 1) as f64;
            i += 1;
        }
        terms
    };
    e * LN_2 + s * polynomial(&ATANH, s * s)
}

/// e to a power of at most 709, to a relative 1e-15; 0 below about -708.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    /// ln 2 in two parts, the first short enough to multiply exactly.
    const LN_2_HIGH: f64 = f64::from_bits(LN_2.to_bits() & !0xffff_ffff);
    const LN_2_LOW: f64 = 4.749_325_039_031_672_6e-7;
    const TAYLOR: [f64; 14] = {
        let (mut terms, mut i) = ([1.0; 14], 1);
        while i < terms.len() {
            terms[i] = terms[i - 1] / i as f64;
            i += 1;
        }
        terms
    };
    let x = if x > -709.0 { x } else { -709.0 };
    let biased = x * LOG2_E + (TWO_POW_52 + 1023.0);
    let n = biased - (TWO_POW_52 + 1023.0);
    polynomial(&TAYLOR, x - n * LN_2_HIGH - n * LN_2_LOW) * f64::from_bits(biased.to_bits() << 52)
}

/// Evaluates the even and the odd terms as two chains, which halves the latency.
#[inline(always)]
fn polynomial<const N: usize>(terms: &[f64; N], x: f64) -> f64 {
    let (square, mut even, mut odd) = (x * x, terms[N - 2], terms[N - 1]);
    for pair in (0..N / 2 - 1).rev() {
        even = even * square + terms[2 * pair];
        odd = odd * square + terms[2 * pair + 1];
    }
    even + odd * x
}

#[cfg(test)]
mod tests {
    #[test]
    fn agree_with_the_standard_library() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100_000 {
            let power = (random.f64() - 0.5) * [1400.0, 2.0, 1e-6][random.usize(..3)];
            let x = power.exp();
            assert!((super::exp(power) / x - 1.0).abs() < 1e-15, "exp({power})");
            assert!((super::ln(x) - x.ln()).abs() <= 1e-15 * x.ln().abs(), "ln({x})");
        }
        assert_eq!((super::ln(1.0), super::exp(0.0), super::exp(f64::NEG_INFINITY)), (0.0, 1.0, 0.0));
        assert_eq!(0.0 * super::ln(0.0), 0.0);
    }
}
