//! An estimated share, and its interval.

use super::Interval;

/// An estimated share of some answers or tasks.
#[derive(Clone, Copy)]
pub(super) struct Share {
    pub value: f64,
    pub count: f64,
    /// What the estimate's variance has beyond the binomial one, because the classes are hidden.
    pub hidden_variance: f64,
}

impl Share {
    /// Wilson's interval with more variance: the x with (x - value)² ≤ z² (x (1 - x) / count + hidden).
    pub fn interval(&self, z: f64) -> Interval {
        let Self { value, count, hidden_variance } = *self;
        if count < 1e-9 {
            return Interval { low: 0.0, high: 1.0 };
        }
        let pull = z * z / count;
        let middle = (value + pull / 2.0) / (1.0 + pull);
        let spread = pull * (value * (1.0 - value) + pull / 4.0) + (1.0 + pull) * z * z * hidden_variance;
        let reach = spread.sqrt() / (1.0 + pull);
        Interval { low: (middle - reach).max(0.0), high: (middle + reach).min(1.0) }.reaching(value)
    }
}

/// The z for which a standard normal variable lies within ±z with probability `level`, by bisection.
pub(super) fn normal_quantile(level: f64) -> f64 {
    let within = |z: f64| {
        let terms =
            (1..200).scan(z, |term, i| Some(std::mem::replace(term, *term * z * z / f64::from(2 * i + 1))));
        terms.sum::<f64>() * (-z * z / 2.0).exp() * (2.0 / std::f64::consts::PI).sqrt()
    };
    let halve = |(low, high): (f64, f64), _| {
        let middle = (low + high) / 2.0;
        if within(middle) < level { (middle, high) } else { (low, middle) }
    };
    (0..60).fold((0.0, 9.0), halve).1
}
