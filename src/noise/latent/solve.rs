//! Solves `noise_matrix * x = ps`, and says when the answer cannot be trusted.

use crate::noise::Matrix;
use crate::sums::dot;
use crate::{Context, Result, Warning, memory};
use nalgebra::{DMatrix, DVector, Dyn, LU};

/// From this condition number on, label shares known to four digits say nothing about the prior.
const ILL_CONDITIONED: f64 = 1e4;
/// From this condition number on, only rounding tells the matrix from a singular one.
const SINGULAR: f64 = 1e13;
/// Beyond this size a singular value decomposition takes seconds, and cannot be cancelled.
const MAX_SVD_CLASSES: usize = 128;

/// The solution or, for a singular matrix, the pseudoinverse's.
pub(super) fn solve(context: &mut Context, noise_matrix: &Matrix, ps: &[f64]) -> Result<Vec<f64>> {
    let factors = to_nalgebra(noise_matrix)?.lu();
    context.poll()?;
    let mut solution = DVector::from_vec(memory::copied(ps)?);
    let solved = factors.solve_mut(&mut solution) && solution.iter().all(|share| share.is_finite());
    let condition = if solved { condition_number(noise_matrix, &factors)? } else { f64::INFINITY };
    if condition < SINGULAR {
        if condition >= ILL_CONDITIONED {
            let message = format!(
                "the noise matrix is ill-conditioned (condition number {condition:.1e}), so a small change in \
                 the label shares changes the prior greatly"
            );
            context.warn(Warning::IllConditioned, message);
        }
        return Ok(solution.data.into());
    }
    context.warn(
        Warning::SingularMatrix,
        "the noise matrix is singular, so the label shares do not determine the prior: its pseudoinverse was used",
    );
    if ps.len() <= MAX_SVD_CLASSES
        && let Some(svd) = to_nalgebra(noise_matrix)?.try_svd(true, true, f64::EPSILON, 100 * ps.len())
        && let Ok(solution) = svd.solve(&DVector::from_column_slice(ps), 10.0 / SINGULAR)
    {
        return Ok(solution.data.into());
    }
    shortest_least_squares(context, noise_matrix, ps)
}

fn to_nalgebra(matrix: &Matrix) -> Result<DMatrix<f64>> {
    /// nalgebra's own workspace, for the largest SVD or for the pivots of any LU.
    const WORKSPACE: usize = 4 << 20;
    let (size, values) = (matrix.classes(), matrix.transposed()?.into_values());
    if size > 16 {
        memory::check_room(WORKSPACE)?;
    }
    Ok(DMatrix::from_vec(size, size, values))
}

/// The condition number in the 1-norm, in which a noise matrix has norm 1: a bound if that shows all to
/// be well, and otherwise Hager's estimate, which takes a few solves in place of the whole inverse.
fn condition_number(matrix: &Matrix, factors: &LU<f64, Dyn, Dyn>) -> Result<f64> {
    let classes = matrix.classes();
    let dominance = (0..classes).map(|class| 2.0 * matrix[[class, class]] - 1.0).fold(1.0, f64::min);
    if dominance > 0.05 {
        return Ok(1.0 / dominance);
    }
    // An uneven start, since an even one is blind to two equal columns.
    let mut probe = DVector::from_vec(memory::collect((0..classes).map(|class| (1.0 + class as f64).sin()))?);
    probe /= probe.lp_norm(1);
    let mut estimate = 0.0;
    for _ in 0..3 {
        factors.solve_mut(&mut probe);
        let norm: f64 = probe.iter().map(|value| value.abs()).sum();
        if !norm.is_finite() {
            return Ok(f64::INFINITY);
        } else if norm <= estimate {
            break;
        }
        estimate = norm;
        probe.apply(|value| *value = value.signum());
        solve_transposed(factors, &mut probe);
        let steepest = probe.iamax();
        probe.fill(0.0);
        probe[steepest] = 1.0;
    }
    Ok(estimate)
}

fn solve_transposed(factors: &LU<f64, Dyn, Dyn>, vector: &mut DVector<f64>) {
    let (packed, size) = (factors.lu_internal(), vector.len());
    packed.tr_solve_upper_triangular_mut(vector);
    for (index, column) in packed.as_slice().chunks_exact(size).enumerate().rev() {
        vector[index] -= dot(&column[index + 1..], &vector.as_slice()[index + 1..]);
    }
    factors.p().inv_permute_rows(vector);
}

/// Conjugate gradients on the normal equations. From zero they reach the pseudoinverse's solution.
fn shortest_least_squares(context: &mut Context, matrix: &Matrix, target: &[f64]) -> Result<Vec<f64>> {
    let add = |to: &mut [f64], factor: f64, from: &[f64]| {
        to.iter_mut().zip(from).for_each(|(to, from)| *to += factor * from);
    };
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
        add(&mut solution, step, &direction);
        add(&mut residual, -step, &image);
        let mut gradient = transposed.times(&residual)?;
        let next_slope = dot(&gradient, &gradient);
        add(&mut gradient, next_slope / slope, &direction);
        (direction, slope) = (gradient, next_slope);
    }
    context.warn(Warning::NotConverged, "the pseudoinverse's solution is only approximate");
    Ok(solution)
}
