//! Solves `noise_matrix * x = ps`, and says when the answer cannot be trusted.

use super::lu::Lu;
use crate::noise::Matrix;
use crate::noise::matrix::{add_multiple, dot};
use crate::{Context, Result, Warning, memory};

/// From this condition number on, label shares known to four digits say nothing about the prior.
const ILL_CONDITIONED: f64 = 1e4;
/// From this condition number on, only rounding tells the matrix from a singular one.
const SINGULAR: f64 = 1e13;
/// Beyond this size a singular value decomposition takes too long.
const MAX_SVD_CLASSES: usize = 128;

/// The solution or, for a singular matrix, the pseudoinverse's.
pub(super) fn solve(context: &mut Context, noise_matrix: &Matrix, ps: &[f64]) -> Result<Vec<f64>> {
    let (mut solution, mut condition) = (memory::copied(ps)?, f64::INFINITY);
    if let Some(factors) = Lu::new(context, noise_matrix)? {
        factors.solve(&mut solution);
        if solution.iter().all(|share| share.is_finite()) {
            condition = condition_number(noise_matrix, &factors)?;
        }
    }
    if condition < SINGULAR {
        if condition >= ILL_CONDITIONED {
            let message = format!(
                "the noise matrix is ill-conditioned (condition number {condition:.1e}), so a small change in \
                 the label shares changes the prior greatly"
            );
            context.warn(Warning::IllConditioned, message);
        }
        return Ok(solution);
    }
    context.warn(
        Warning::SingularMatrix,
        "the noise matrix is singular, so the label shares do not determine the prior: its pseudoinverse was used",
    );
    if ps.len() <= MAX_SVD_CLASSES {
        by_singular_values(context, noise_matrix, ps)
    } else {
        shortest_least_squares(context, noise_matrix, ps)
    }
}

/// The condition number in the 1-norm, in which a noise matrix has norm 1: a bound if that shows all to
/// be well, and otherwise Hager's estimate, which takes a few solves in place of the whole inverse.
fn condition_number(matrix: &Matrix, factors: &Lu) -> Result<f64> {
    let classes = matrix.classes();
    let dominance = (0..classes).map(|class| 2.0 * matrix[[class, class]] - 1.0).fold(1.0, f64::min);
    if dominance > 0.05 {
        return Ok(1.0 / dominance);
    }
    // An uneven start, since an even one is blind to two equal columns.
    let mut probe = memory::collect((0..classes).map(|class| (1.0 + class as f64).sin()))?;
    let norm_of = |vector: &[f64]| vector.iter().map(|value| value.abs()).sum::<f64>();
    let norm = norm_of(&probe);
    probe.iter_mut().for_each(|value| *value /= norm);
    let mut estimate = 0.0;
    for _ in 0..3 {
        factors.solve(&mut probe);
        let norm = norm_of(&probe);
        if !norm.is_finite() {
            return Ok(f64::INFINITY);
        } else if norm <= estimate {
            break;
        }
        estimate = norm;
        probe.iter_mut().for_each(|value| *value = value.signum());
        factors.solve_transposed(&mut probe);
        let steepest = (0..classes).max_by(|&a, &b| probe[a].abs().total_cmp(&probe[b].abs())).unwrap_or(0);
        probe.fill(0.0);
        probe[steepest] = 1.0;
    }
    Ok(estimate)
}

/// One-sided Jacobi: the equations are rotated in pairs until their rows are orthogonal. Each row is then a singular
/// vector times its value, and can be solved alone.
fn by_singular_values(context: &mut Context, matrix: &Matrix, target: &[f64]) -> Result<Vec<f64>> {
    const MOST_SWEEPS: usize = 60;
    let (size, mut rows, mut target) = (target.len(), matrix.copied()?, memory::copied(target)?);
    for _ in 0..MOST_SWEEPS {
        let mut rotated = false;
        for first in 0..size {
            context.poll()?;
            let (one, others) = rows.values_mut()[first * size..].split_at_mut(size);
            for (other, second) in others.chunks_exact_mut(size).zip(first + 1..) {
                let (a, b, overlap) = (dot(one, one), dot(other, other), dot(one, other));
                if a.min(b) < f64::EPSILON.powi(2) || overlap.abs() <= 1e-14 * (a * b).sqrt() {
                    continue;
                }
                let (sin, cos) = (0.5 * (2.0 * overlap / (b - a)).atan()).sin_cos();
                let rotate = |x: f64, y: f64| (cos * x - sin * y, sin * x + cos * y);
                one.iter_mut().zip(other).for_each(|(x, y)| (*x, *y) = rotate(*x, *y));
                (target[first], target[second]) = rotate(target[first], target[second]);
                rotated = true;
            }
        }
        if !rotated {
            break;
        }
    }
    let mut solution = memory::zeroed(size)?;
    for (row, target) in rows.rows().zip(target).filter(|(row, _)| dot(row, row).sqrt() > 10.0 / SINGULAR) {
        add_multiple(&mut solution, target / dot(row, row), row);
    }
    Ok(solution)
}

/// Conjugate gradients on the normal equations. From zero they reach the pseudoinverse's solution.
fn shortest_least_squares(context: &mut Context, matrix: &Matrix, target: &[f64]) -> Result<Vec<f64>> {
    let transposed = matrix.transposed()?;
    let (mut solution, mut residual) = (memory::zeroed(target.len())?, memory::copied(target)?);
    let mut direction = transposed.times(&residual)?;
    let mut slope = dot(&direction, &direction);
    let flat = 1e-26 * dot(target, target);
    for _ in 0..(200_000_000 / target.len().pow(2)).clamp(200, 5_000) {
        if slope <= flat {
            return Ok(solution);
        }
        context.poll()?;
        let image = matrix.times(&direction)?;
        let step = slope / dot(&image, &image).max(f64::MIN_POSITIVE);
        add_multiple(&mut solution, step, &direction);
        add_multiple(&mut residual, -step, &image);
        let mut gradient = transposed.times(&residual)?;
        let next_slope = dot(&gradient, &gradient);
        add_multiple(&mut gradient, next_slope / slope, &direction);
        (direction, slope) = (gradient, next_slope);
    }
    context.warn(Warning::NotConverged, "the pseudoinverse's solution is only approximate");
    Ok(solution)
}
