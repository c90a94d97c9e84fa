//! Sums over arrays, in independent parts so that long ones become SIMD.

/// Adds `values` to `sums`, element by element.
#[inline(always)]
pub fn add(sums: &mut [f64], values: &[f64]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}

/// The sum of `term(a[i], b[i])`, for arrays of one length.
#[inline(always)]
pub fn sum_of(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a.iter().zip(b) {
        (0..4).for_each(|lane| sums[lane] += term(a[lane], b[lane]));
    }
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum();
    (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest
}

#[inline(always)]
pub fn sum(values: &[f64]) -> f64 {
    sum_of(values, values, |value, _| value)
}

#[inline(always)]
pub fn sum_of_squares(values: &[f64]) -> f64 {
    dot(values, values)
}

/// The dot product, as far as the shorter array goes.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let len = a.len().min(b.len());
    sum_of(&a[..len], &b[..len], |a, b| a * b)
}
