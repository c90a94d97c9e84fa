//! Priors and noise matrices from one another.

use super::{Out, matrix};
use crate::ffi::arguments::{choice, free, input, new_handle, optional_input, output, set};
use crate::ffi::context::{call, tl_context};
use crate::ffi::status::tl_status;
use crate::noise::{self, Latent, LatentOptions, PyMethod};
use crate::{Context, Result, memory};

/// Prior: ps[k] * inverse_noise_matrix[k][k] / noise_matrix[k][k]. The default.
pub const TL_PY_CNT: i32 = 0;
/// Prior: the solution of noise_matrix * py = ps.
pub const TL_PY_EQN: i32 = 1;
/// Prior: the counts of the true classes, over their sum.
pub const TL_PY_MARGINAL: i32 = 2;
/// Prior: inverse_noise_matrix * ps.
pub const TL_PY_MARGINAL_PS: i32 = 3;
/// Prior: the valid one under which ps is likeliest. It is TL_PY_EQN's wherever that is valid.
pub const TL_PY_MLE: i32 = 4;

/// Settings for priors and noise matrices. Threads may share it while none changes it.
///
/// With k classes, these names mean the same in every function:
///  - ps[given] is P(given label), and py[true] is P(true label); each sums to 1.
///  - noise_matrix[given][true] is P(given | true); each column sums to 1.
///  - inverse_noise_matrix[true][given] is P(true | given); each column sums to 1. It is the Bayes
///    reversal of the noise matrix, not its matrix inverse.
///  - confident_joint[given][true] counts examples, and joint[given][true] is that over its sum.
#[derive(Clone, Copy, Default)]
pub struct tl_latent_options {
    py_method: i32,
    others: LatentOptions,
}

pub(super) unsafe fn latent_options(options: *const tl_latent_options) -> Result<LatentOptions> {
    // SAFETY: the handle is NULL or live.
    let options = unsafe { options.as_ref() }.copied().unwrap_or_default();
    let methods = [
        ("TL_PY_CNT", PyMethod::Cnt),
        ("TL_PY_EQN", PyMethod::Eqn),
        ("TL_PY_MARGINAL", PyMethod::Marginal),
        ("TL_PY_MARGINAL_PS", PyMethod::MarginalPs),
        ("TL_PY_MLE", PyMethod::Mle),
    ];
    Ok(LatentOptions { py_method: choice("py_method", options.py_method, &methods)?, ..options.others })
}

/// The three outputs that a [`Latent`] goes to.
pub(super) struct LatentOut<'a>([Out<'a, f64>; 3]);

impl LatentOut<'_> {
    pub(super) unsafe fn new(k: usize, py: *mut f64, noise: *mut f64, inverse: *mut f64) -> Result<Self> {
        // SAFETY: the caller vouches for a vector and two matrices.
        unsafe {
            let (py, noise) = (Out::new(py, k, "py")?, Out::square(noise, k, "noise_matrix")?);
            Ok(Self([py, noise, Out::square(inverse, k, "inverse_noise_matrix")?]))
        }
    }

    pub(super) fn store(self, context: &Context, latent: Latent) {
        let [py, noise, inverse] = self.0;
        py.fill(latent.py);
        noise.store(context, &latent.noise_matrix);
        inverse.store(context, &latent.inverse_noise_matrix);
    }
}

/// The default settings; NULL if memory ran out.
#[unsafe(no_mangle)]
pub extern "C" fn tl_latent_options_new() -> *mut tl_latent_options {
    new_handle(tl_latent_options::default())
}

/// Frees the settings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_latent_options_free(options: *mut tl_latent_options) {
    // SAFETY: the handle is NULL or live, and the caller gives it up.
    unsafe { free(options) }
}

/// How the prior is computed: a TL_PY_ value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_latent_options_set_py_method(options: *mut tl_latent_options, py_method: i32) {
    // SAFETY: the handle is NULL or live.
    unsafe { set(options, |options| options.py_method = py_method) }
}

/// If non-zero, estimates from a confident joint go through tl_converge_estimates. The default is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_latent_options_set_converge(options: *mut tl_latent_options, converge: i32) {
    // SAFETY: the handle is NULL or live.
    unsafe { set(options, |options| options.others.converge = converge != 0) }
}

/// The floor on each entry of a prior, before it is rescaled to sum to 1: in [0, 1), and 1e-6 by default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_latent_options_set_min_prior(options: *mut tl_latent_options, min_prior: f64) {
    // SAFETY: the handle is NULL or live.
    unsafe { set(options, |options| options.others.min_prior = min_prior) }
}

/// Converging takes `outer` rounds (3) of `inner` updates of the prior (5); each is from 1 to 10000.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_latent_options_set_iterations(
    options: *mut tl_latent_options,
    inner: usize,
    outer: usize,
) {
    // SAFETY: the handle is NULL or live.
    unsafe {
        set(options, |options| {
            (options.others.inner_iterations, options.others.outer_iterations) = (inner, outer)
        })
    }
}

/// The prior that explains the label shares `ps`, and the inverse noise matrix. The prior is found by
/// TL_PY_MLE if the options ask for it, and otherwise by TL_PY_EQN. It may warn with
/// TL_WARN_SINGULAR_MATRIX, TL_WARN_ILL_CONDITIONED or TL_WARN_PRIOR_CLAMPED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_compute_py_inv_noise_matrix(
    context: *mut tl_context,
    k: usize,
    ps: *const f64,
    noise_matrix: *const f64,
    options: *const tl_latent_options,
    py: *mut f64,
    inverse_noise_matrix: *mut f64,
) -> tl_status {
    // SAFETY: handles are NULL or live, and arrays are NULL or have the stated sizes.
    unsafe {
        call(context, |context| {
            let (ps, noise) = (input(ps, k, "ps")?, matrix(context, noise_matrix, k, "noise_matrix")?);
            let py_out = Out::new(py, k, "py")?;
            let inverse_out = Out::square(inverse_noise_matrix, k, "inverse_noise_matrix")?;
            let (py, inverse) =
                noise::compute_py_inv_noise_matrix(context, ps, &noise, &latent_options(options)?)?;
            py_out.fill(py);
            inverse_out.store(context, &inverse);
            Ok(())
        })
    }
}

/// tl_compute_py_inv_noise_matrix from `n` labels, whose shares it also returns in `ps`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_compute_ps_py_inv_noise_matrix(
    context: *mut tl_context,
    k: usize,
    labels: *const i32,
    n: usize,
    noise_matrix: *const f64,
    options: *const tl_latent_options,
    ps: *mut f64,
    py: *mut f64,
    inverse_noise_matrix: *mut f64,
) -> tl_status {
    // SAFETY: handles are NULL or live, and arrays are NULL or have the stated sizes.
    unsafe {
        call(context, |context| {
            let noise = matrix(context, noise_matrix, k, "noise_matrix")?;
            let (ps_out, py_out) = (Out::new(ps, k, "ps")?, Out::new(py, k, "py")?);
            let inverse_out = Out::square(inverse_noise_matrix, k, "inverse_noise_matrix")?;
            let ps = noise::label_shares(context, input(labels, n, "labels")?, k)?;
            let (py, inverse) =
                noise::compute_py_inv_noise_matrix(context, &ps, &noise, &latent_options(options)?)?;
            ps_out.fill(ps);
            py_out.fill(py);
            inverse_out.store(context, &inverse);
            Ok(())
        })
    }
}

/// The prior, by the options' method. `y_count`, the number of examples in each true class, is needed by
/// TL_PY_MARGINAL and may otherwise be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_compute_py(
    context: *mut tl_context,
    k: usize,
    ps: *const f64,
    noise_matrix: *const f64,
    inverse_noise_matrix: *const f64,
    y_count: *const f64,
    options: *const tl_latent_options,
    py: *mut f64,
) -> tl_status {
    // SAFETY: handles are NULL or live, and arrays are NULL or have the stated sizes.
    unsafe {
        call(context, |context| {
            let (ps, noise) = (input(ps, k, "ps")?, matrix(context, noise_matrix, k, "noise_matrix")?);
            let inverse = matrix(context, inverse_noise_matrix, k, "inverse_noise_matrix")?;
            let (y_count, out) = (optional_input(y_count, k, "y_count")?, output(py, k, "py")?);
            out.copy_from_slice(&noise::compute_py(
                context,
                ps,
                &noise,
                &inverse,
                y_count,
                &latent_options(options)?,
            )?);
            Ok(())
        })
    }
}

/// The prior and both matrices, from a confident joint and the `n` labels that it was counted from. It
/// warns with TL_WARN_UNCALIBRATED if the joint should go through tl_calibrate_confident_joint first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_estimate_latent(
    context: *mut tl_context,
    k: usize,
    confident_joint: *const f64,
    labels: *const i32,
    n: usize,
    options: *const tl_latent_options,
    py: *mut f64,
    noise_matrix: *mut f64,
    inverse_noise_matrix: *mut f64,
) -> tl_status {
    // SAFETY: handles are NULL or live, and arrays are NULL or have the stated sizes.
    unsafe {
        call(context, |context| {
            let joint = matrix(context, confident_joint, k, "confident_joint")?;
            let out = LatentOut::new(k, py, noise_matrix, inverse_noise_matrix)?;
            let counts = noise::label_counts(context, input(labels, n, "labels")?, k)?;
            let latent = noise::estimate_latent(context, &joint, &counts, &latent_options(options)?)?;
            out.store(context, latent);
            Ok(())
        })
    }
}

/// The inverse noise matrix, by Bayes' rule. `ps` may be NULL, for noise_matrix * py.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_compute_inv_noise_matrix(
    context: *mut tl_context,
    k: usize,
    py: *const f64,
    noise_matrix: *const f64,
    ps: *const f64,
    inverse_noise_matrix: *mut f64,
) -> tl_status {
    // SAFETY: the context is NULL or live, and arrays are NULL or have the stated sizes.
    unsafe {
        call(context, |context| {
            let (py, ps) = (input(py, k, "py")?, optional_input(ps, k, "ps")?);
            let noise = matrix(context, noise_matrix, k, "noise_matrix")?;
            let out = output(inverse_noise_matrix, memory::elements([k, k])?, "inverse_noise_matrix")?;
            noise::compute_inv_noise_matrix(context, py, &noise, ps)?.write(context.layout, out);
            Ok(())
        })
    }
}

/// The noise matrix, by Bayes' rule. `py` may be NULL, for inverse_noise_matrix * ps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_compute_noise_matrix_from_inverse(
    context: *mut tl_context,
    k: usize,
    ps: *const f64,
    inverse_noise_matrix: *const f64,
    py: *const f64,
    noise_matrix: *mut f64,
) -> tl_status {
    // SAFETY: the context is NULL or live, and arrays are NULL or have the stated sizes.
    unsafe {
        call(context, |context| {
            let (ps, py) = (input(ps, k, "ps")?, optional_input(py, k, "py")?);
            let inverse = matrix(context, inverse_noise_matrix, k, "inverse_noise_matrix")?;
            let out = output(noise_matrix, memory::elements([k, k])?, "noise_matrix")?;
            noise::compute_noise_matrix_from_inverse(context, ps, &inverse, py)?.write(context.layout, out);
            Ok(())
        })
    }
}

/// Iterates Bayes' rule in both directions from a first prior and noise matrix, which brings them closer
/// to agreeing with `ps`. Estimates that agree already stay as they are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_converge_estimates(
    context: *mut tl_context,
    k: usize,
    ps: *const f64,
    first_py: *const f64,
    first_noise_matrix: *const f64,
    options: *const tl_latent_options,
    py: *mut f64,
    noise_matrix: *mut f64,
    inverse_noise_matrix: *mut f64,
) -> tl_status {
    // SAFETY: handles are NULL or live, and arrays are NULL or have the stated sizes.
    unsafe {
        call(context, |context| {
            let (ps, first_py) = (input(ps, k, "ps")?, input(first_py, k, "first_py")?);
            let noise = matrix(context, first_noise_matrix, k, "first_noise_matrix")?;
            let out = LatentOut::new(k, py, noise_matrix, inverse_noise_matrix)?;
            let latent = noise::converge_estimates(context, ps, first_py, &noise, &latent_options(options)?)?;
            out.store(context, latent);
            Ok(())
        })
    }
}
