//! The valid prior that maximises the likelihood of the label shares.
//!
//! The minimum of `sum(x) - sum(ps * ln(T x))` over `x >= 0` sums to 1 by itself, so Newton steps on one
//! class at a time find it. Unlike EM they put a class at exactly zero.

use crate::noise::Matrix;
use crate::{Context, Result, Warning, memory};

/// The largest slope that counts as flat.
const TOLERANCE: f64 = 1e-11;

/// `solution` solves `T x = ps`, and is the answer if it is a valid prior.
pub(super) fn maximize(
    context: &mut Context,
    ps: &[f64],
    noise_matrix: &Matrix,
    solution: Vec<f64>,
) -> Result<Vec<f64>> {
    let classes = ps.len();
    let mut fitted = noise_matrix.times(&solution)?;
    let explains = fitted.iter().zip(ps).all(|(fitted, share)| (fitted - share).abs() < 1e-12);
    if explains && solution.iter().all(|&share| share >= 0.0) {
        return Ok(solution);
    }
    let mut prior = solution;
    prior.iter_mut().for_each(|share| *share = share.clamp(0.01 / classes as f64, 1.0));
    let columns = noise_matrix.transposed()?;
    for _ in 0..(50_000_000 / classes / classes).clamp(150, 200_000) {
        context.poll()?;
        fitted = noise_matrix.times(&prior)?;
        let mut steepest = 0f64;
        for (share, column) in prior.iter_mut().zip(columns.rows()) {
            let (slope, step) = newton_step(ps, &fitted, column);
            steepest = steepest.max(if *share > 0.0 { slope.abs() } else { -slope });
            let step = step.max(-*share);
            *share += step;
            fitted.iter_mut().zip(column).for_each(|(fitted, rate)| *fitted += step * rate);
        }
        if steepest < TOLERANCE {
            return normalized(&prior);
        }
    }
    context.warn(
        Warning::NotConverged,
        "the likeliest prior is only approximate: the likelihood is nearly flat",
    );
    normalized(&prior)
}

/// The slope along one class, and a step that at most halves the fitted share of any label that occurs.
fn newton_step(ps: &[f64], fitted: &[f64], column: &[f64]) -> (f64, f64) {
    let (mut slope, mut curvature, mut reach) = (0.0, 0.0, 0f64);
    for ((&share, &fitted), &rate) in ps.iter().zip(fitted).zip(column) {
        let ratio = if share > 0.0 && fitted > 1e-100 { rate / fitted } else { 0.0 };
        slope += rate - share * ratio;
        curvature += share * ratio * ratio;
        reach = if ratio > reach { ratio } else { reach };
    }
    (slope, (-slope / curvature).max(-0.5 / reach))
}

fn normalized(prior: &[f64]) -> Result<Vec<f64>> {
    let sum = prior.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    memory::collect(prior.iter().map(|share| share / sum))
}
