//! The algebra that ties label shares `ps`, the prior `py`, the noise matrix and its Bayes reversal.

mod likelihood;
mod solve;

use super::Matrix;
use super::calibration::trust_uncounted_rows;
use super::checks::{
    check_class_counts, check_counts, check_inverse_noise_matrix, check_noise_matrix, check_shares,
    label_counts, warn_of_classes,
};
use crate::error::{ensure, invalid};
use crate::sums::dot;
use crate::{Context, Result, Warning, memory};

/// The least that anything is divided by.
const TINY: f64 = 1e-100;
/// The cap on the rate of any one confusion.
const MAX_NOISE_RATE: f64 = 0.9999;
/// The floor on a prior after [`estimate_latent`] has iterated.
const CONVERGED_MIN_PRIOR: f64 = 1e-5;

/// How the prior is computed. T is the noise matrix and V the inverse noise matrix.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PyMethod {
    /// `ps[k] * V[k][k] / T[k][k]`, which needs only the diagonals to be good.
    #[default]
    Cnt,
    /// The solution of `T py = ps`.
    Eqn,
    /// The counts of the true classes.
    Marginal,
    /// `V ps`.
    MarginalPs,
    /// The valid prior under which `ps` is likeliest.
    Mle,
}

/// Settings of the latent algebra.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LatentOptions {
    /// How the prior is computed.
    pub py_method: PyMethod,
    /// Whether [`estimate_latent`] ends with [`converge_estimates`].
    pub converge: bool,
    /// The floor on each entry of a prior, before it is rescaled to sum to 1.
    pub min_prior: f64,
    /// Updates of the prior in each round of [`converge_estimates`].
    pub inner_iterations: usize,
    /// Rounds of [`converge_estimates`].
    pub outer_iterations: usize,
}

impl Default for LatentOptions {
    fn default() -> Self {
        let py_method = PyMethod::Cnt;
        Self { py_method, converge: false, min_prior: 1e-6, inner_iterations: 5, outer_iterations: 3 }
    }
}

impl LatentOptions {
    fn check(&self) -> Result<()> {
        let Self { min_prior, inner_iterations: inner, outer_iterations: outer, .. } = *self;
        ensure!((0.0..1.0).contains(&min_prior), "min_prior is {min_prior:?}, but it must lie in [0, 1)");
        let allowed = 1..=10_000;
        ensure!(
            allowed.contains(&inner) && allowed.contains(&outer),
            "the inner and outer iterations are {inner} and {outer}, but each must be from 1 to 10000"
        );
        Ok(())
    }
}

/// The prior and both matrices.
#[derive(Debug, PartialEq)]
pub struct Latent {
    /// P(true).
    pub py: Vec<f64>,
    /// P(given | true), as `[given, true]`.
    pub noise_matrix: Matrix,
    /// P(true | given), as `[true, given]`.
    pub inverse_noise_matrix: Matrix,
}

/// `ps`: the share of the labels that each class has.
pub fn label_shares(context: &mut Context, labels: &[i32], classes: usize) -> Result<Vec<f64>> {
    let counts = label_counts(context, labels, classes)?;
    warn_of_classes(context, classes, |class| counts[class] == 0, "has no examples");
    memory::collect(counts.iter().map(|&count| count as f64 / labels.len() as f64))
}

/// The inverse noise matrix, by Bayes' rule. `ps` defaults to what the other two imply.
pub fn compute_inv_noise_matrix(
    context: &mut Context,
    py: &[f64],
    noise_matrix: &Matrix,
    ps: Option<&[f64]>,
) -> Result<Matrix> {
    check_noise_matrix(context, noise_matrix)?;
    check_shares(context, "py", py, noise_matrix.classes())?;
    ps.map_or(Ok(()), |ps| check_shares(context, "ps", ps, py.len()))?;
    reverse(noise_matrix, py, ps)
}

/// The noise matrix, by Bayes' rule. `py` defaults to what the other two imply.
pub fn compute_noise_matrix_from_inverse(
    context: &mut Context,
    ps: &[f64],
    inverse_noise_matrix: &Matrix,
    py: Option<&[f64]>,
) -> Result<Matrix> {
    let classes = inverse_noise_matrix.classes();
    check_inverse_noise_matrix(context, inverse_noise_matrix, classes)?;
    check_shares(context, "ps", ps, classes)?;
    py.map_or(Ok(()), |py| check_shares(context, "py", py, classes))?;
    reverse(inverse_noise_matrix, ps, py)
}

/// The prior that explains the label shares, and the inverse noise matrix. The prior is found by
/// [`PyMethod::Mle`] if the options ask for it, and otherwise by [`PyMethod::Eqn`].
pub fn compute_py_inv_noise_matrix(
    context: &mut Context,
    ps: &[f64],
    noise_matrix: &Matrix,
    options: &LatentOptions,
) -> Result<(Vec<f64>, Matrix)> {
    options.check()?;
    check_noise_matrix(context, noise_matrix)?;
    check_shares(context, "ps", ps, noise_matrix.classes())?;
    let py = floored(explain_shares(context, ps, noise_matrix, options.py_method)?, options.min_prior);
    let inverse_noise_matrix = reverse(noise_matrix, &py, Some(ps))?;
    Ok((py, inverse_noise_matrix))
}

/// The prior, by the options' method. `y_count` is needed by [`PyMethod::Marginal`] alone.
pub fn compute_py(
    context: &mut Context,
    ps: &[f64],
    noise_matrix: &Matrix,
    inverse_noise_matrix: &Matrix,
    y_count: Option<&[f64]>,
    options: &LatentOptions,
) -> Result<Vec<f64>> {
    options.check()?;
    let classes = noise_matrix.classes();
    check_noise_matrix(context, noise_matrix)?;
    check_inverse_noise_matrix(context, inverse_noise_matrix, classes)?;
    check_shares(context, "ps", ps, classes)?;
    y_count.map(|counts| check_class_counts(context, "y_count", counts, classes)).transpose()?;
    let py = raw_prior(context, ps, noise_matrix, inverse_noise_matrix, y_count, options.py_method)?;
    Ok(floored(py, options.min_prior))
}

/// Iterates Bayes' rule in both directions, which brings the estimates closer to agreeing with `ps`.
pub fn converge_estimates(
    context: &mut Context,
    ps: &[f64],
    py: &[f64],
    noise_matrix: &Matrix,
    options: &LatentOptions,
) -> Result<Latent> {
    options.check()?;
    check_noise_matrix(context, noise_matrix)?;
    check_shares(context, "ps", ps, noise_matrix.classes())?;
    check_shares(context, "py", py, ps.len())?;
    converge(context, ps, memory::copied(py)?, noise_matrix.copied()?, options)
}

/// The prior and both matrices, from a confident joint and the [`label_counts`] of its examples.
pub fn estimate_latent(
    context: &mut Context,
    confident_joint: &Matrix,
    label_counts: &[usize],
    options: &LatentOptions,
) -> Result<Latent> {
    options.check()?;
    let classes = label_counts.len();
    check_counts(context, "confident_joint", confident_joint, classes)?;
    let mut ps = memory::collect(label_counts.iter().map(|&count| count as f64))?;
    let examples = check_class_counts(context, "label_counts", &ps, classes)?;
    ps.iter_mut().for_each(|share| *share /= examples);

    let mut noise_matrix = confident_joint.copied()?;
    trust_uncounted_rows(context, &mut noise_matrix, label_counts)?;
    let (given, truly) = (noise_matrix.row_sums()?, noise_matrix.column_sums()?);
    warn_of_odd_counts(context, &ps, &given, &truly);
    let mut inverse_noise_matrix = noise_matrix.transposed()?;
    noise_matrix.normalize_columns()?;
    inverse_noise_matrix.normalize_columns()?;

    let mut py =
        raw_prior(context, &ps, &noise_matrix, &inverse_noise_matrix, Some(&truly), options.py_method)?;
    if options.py_method == PyMethod::Cnt {
        // The diagonal count cancels from the ratio of the two matrices, so it may as well be zero.
        for class in (0..classes).filter(|&class| confident_joint[[class, class]] == 0.0) {
            py[class] = match given[class] {
                0.0 => dot(inverse_noise_matrix.row(class), &ps),
                given => ps[class] * truly[class] / given,
            };
        }
    }
    let py = floored(py, options.min_prior);
    clip_rates(&mut noise_matrix)?;
    let mut latent = Latent { py, noise_matrix, inverse_noise_matrix };
    if options.converge {
        latent = converge(context, &ps, latent.py, latent.noise_matrix, options)?;
        latent.py = floored(latent.py, CONVERGED_MIN_PRIOR);
        clip_rates(&mut latent.noise_matrix)?;
    }
    clip_rates(&mut latent.inverse_noise_matrix)?;
    Ok(latent)
}

fn warn_of_odd_counts(context: &mut Context, ps: &[f64], given: &[f64], truly: &[f64]) {
    warn_of_classes(context, ps.len(), |class| ps[class] == 0.0, "has no examples");
    warn_of_classes(
        context,
        ps.len(),
        |class| truly[class] == 0.0,
        "is never the true class in confident_joint, so its column of the noise matrix is the identity's",
    );
    let total: f64 = given.iter().sum();
    if ps.iter().zip(given).any(|(share, count)| (count - share * total).abs() > 1e-6 * total) {
        context.warn(
            Warning::Uncalibrated,
            "the row sums of confident_joint are not in proportion to the label counts, so the prior and the \
             matrices contradict each other: calibrate it first",
        );
    }
}

fn raw_prior(
    context: &mut Context,
    ps: &[f64],
    noise_matrix: &Matrix,
    inverse_noise_matrix: &Matrix,
    y_count: Option<&[f64]>,
    method: PyMethod,
) -> Result<Vec<f64>> {
    match method {
        PyMethod::Cnt => prior_from_diagonals(ps, noise_matrix, inverse_noise_matrix),
        PyMethod::Eqn | PyMethod::Mle => explain_shares(context, ps, noise_matrix, method),
        PyMethod::MarginalPs => inverse_noise_matrix.times(ps),
        PyMethod::Marginal => {
            let counts = y_count.ok_or_else(|| invalid!("the marginal method needs y_count"))?;
            let total: f64 = counts.iter().sum();
            memory::collect(counts.iter().map(|count| count / total))
        }
    }
}

fn prior_from_diagonals(ps: &[f64], noise_matrix: &Matrix, inverse: &Matrix) -> Result<Vec<f64>> {
    memory::collect((0..ps.len()).map(|class| match noise_matrix[[class, class]] {
        0.0 => dot(inverse.row(class), ps),
        kept => inverse[[class, class]] / kept.max(TINY) * ps[class],
    }))
}

/// The prior under which the noise matrix gives `ps`, or comes closest to it.
fn explain_shares(
    context: &mut Context,
    ps: &[f64],
    noise_matrix: &Matrix,
    method: PyMethod,
) -> Result<Vec<f64>> {
    let solution = solve::solve(context, noise_matrix, ps)?;
    if method == PyMethod::Mle {
        return likelihood::maximize(context, ps, noise_matrix, solution);
    }
    if let Some(class) = solution.iter().position(|&share| share < -1e-9) {
        let (class, share) = (context.shown(class), solution[class]);
        context.warn(
            Warning::PriorClamped,
            format!(
                "no valid prior explains the label shares: py[{class}] would be {share:.3e} and was clamped; \
                 the mle method finds the likeliest valid prior"
            ),
        );
    }
    Ok(solution)
}

fn converge(
    context: &mut Context,
    ps: &[f64],
    mut py: Vec<f64>,
    mut noise_matrix: Matrix,
    options: &LatentOptions,
) -> Result<Latent> {
    let mut inverse_noise_matrix = Matrix::zeros(ps.len())?;
    for _ in 0..options.outer_iterations {
        for _ in 0..options.inner_iterations {
            context.poll()?;
            reverse_into(&noise_matrix, &py, ps, &mut inverse_noise_matrix)?;
            py = floored(prior_from_diagonals(ps, &noise_matrix, &inverse_noise_matrix)?, options.min_prior);
        }
        reverse_into(&inverse_noise_matrix, ps, &py, &mut noise_matrix)?;
    }
    Ok(Latent { py, noise_matrix, inverse_noise_matrix })
}

/// Bayes' rule: P(cause | effect) from `rates`, P(effect | cause), and the shares of each.
fn reverse(rates: &Matrix, causes: &[f64], effects: Option<&[f64]>) -> Result<Matrix> {
    let mut reversed = Matrix::zeros(rates.classes())?;
    match effects {
        Some(effects) => reverse_into(rates, causes, effects, &mut reversed)?,
        None => reverse_into(rates, causes, &rates.times(causes)?, &mut reversed)?,
    }
    Ok(reversed)
}

fn reverse_into(rates: &Matrix, causes: &[f64], effects: &[f64], reversed: &mut Matrix) -> Result<()> {
    reversed.set_to_transpose(rates);
    for (row, cause) in reversed.rows_mut().zip(causes) {
        row.iter_mut().zip(effects).for_each(|(rate, effect)| *rate = *rate * cause / effect.max(TINY));
    }
    clip_rates(reversed)
}

/// Caps the rates off the diagonal, and makes each column sum to 1.
fn clip_rates(rates: &mut Matrix) -> Result<()> {
    for (class, row) in rates.rows_mut().enumerate() {
        let kept = row[class];
        row.iter_mut().for_each(|rate| *rate = if *rate < MAX_NOISE_RATE { *rate } else { MAX_NOISE_RATE });
        row[class] = kept;
    }
    rates.normalize_columns()
}

/// Clamps each share to between `floor` and 1, and rescales them to sum to 1.
fn floored(mut shares: Vec<f64>, floor: f64) -> Vec<f64> {
    shares.iter_mut().for_each(|share| *share = share.clamp(floor, 1.0));
    let (sum, uniform) = (shares.iter().sum::<f64>(), 1.0 / shares.len() as f64);
    shares.iter_mut().for_each(|share| *share = if sum > 0.0 { *share / sum } else { uniform });
    shares
}
