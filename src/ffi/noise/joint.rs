//! The confident joint, and the estimates that follow from it.

use super::issue_options::{issue_options, tl_issue_options};
use super::latent::{LatentOut, latent_options, tl_latent_options};
use super::{Data, Out, Precision, matrix};
use crate::MISSING;
use crate::ffi::arguments::optional_input;
use crate::ffi::context::{Role, call, call_as, tl_context};
use crate::ffi::status::tl_status;
use crate::noise::{calibrate_confident_joint, joint_from_counts, label_counts};

/// Confident learning, with each of its steps as an optional output:
///  - thresholds[class]: the class's mean probability among its own examples (2 if it has none), unless
///    the options hold thresholds.
///  - guesses[example]: the one class that reaches its threshold, the most probable class if several do,
///    and TL_MISSING if none does.
///  - raw_counts[given][true]: how many examples have that label and guess; at least 1 on the diagonal.
///  - confident_joint[given][true]: those counts calibrated, so that each row sums to its label's count.
///  - joint[given][true]: the confident joint over `n`.
///
/// With tl_context_set_allreduce, each rank gives its own examples, which may be none, and gets their guesses;
/// the other outputs are of all ranks together.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_compute_confident_joint(
    context: *mut tl_context,
    labels: *const i32,
    pred_probs: *const f64,
    n: usize,
    k: usize,
    options: *const tl_issue_options,
    thresholds: *mut f64,
    guesses: *mut i32,
    raw_counts: *mut f64,
    confident_joint: *mut f64,
    joint: *mut f64,
) -> tl_status {
    // SAFETY: the same contract.
    unsafe {
        compute_confident_joint(
            context,
            Data { labels, pred_probs, n, k },
            options,
            thresholds,
            guesses,
            [raw_counts, confident_joint, joint],
        )
    }
}

/// tl_compute_confident_joint for floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_compute_confident_joint_f32(
    context: *mut tl_context,
    labels: *const i32,
    pred_probs: *const f32,
    n: usize,
    k: usize,
    options: *const tl_issue_options,
    thresholds: *mut f64,
    guesses: *mut i32,
    raw_counts: *mut f64,
    confident_joint: *mut f64,
    joint: *mut f64,
) -> tl_status {
    // SAFETY: the same contract.
    unsafe {
        compute_confident_joint(
            context,
            Data { labels, pred_probs, n, k },
            options,
            thresholds,
            guesses,
            [raw_counts, confident_joint, joint],
        )
    }
}

unsafe fn compute_confident_joint(
    context: *mut tl_context,
    data: Data<impl Precision>,
    options: *const tl_issue_options,
    thresholds: *mut f64,
    guesses: *mut i32,
    [raw_counts, confident_joint, joint]: [*mut f64; 3],
) -> tl_status {
    // SAFETY: handles are NULL or live, and arrays are NULL or have the stated sizes.
    unsafe {
        call_as(Role::Collective, context, |context| {
            let (options, k) = (issue_options(options)?, data.k);
            let thresholds_out = Out::new(thresholds, k, "thresholds")?;
            let guesses_out = Out::new(guesses, data.n, "guesses")?;
            let matrices_out = [
                Out::square(raw_counts, k, "raw_counts")?,
                Out::square(confident_joint, k, "confident_joint")?,
                Out::square(joint, k, "joint")?,
            ];
            let examples = data.examples(context)?;
            let thresholds = examples.thresholds(context, options.thresholds)?;
            let guesses = guesses_out.wanted().then(|| examples.guesses(context, &thresholds)).transpose()?;
            if context.is_shard || matrices_out.iter().any(Out::wanted) {
                let raw = examples.confident_joint(context, &thresholds, false);
                let raw = context.conclude(raw)?;
                let calibrated = calibrate_confident_joint(context, &raw, examples.label_counts())?;
                let joint = joint_from_counts(context, &calibrated)?;
                for (out, matrix) in matrices_out.into_iter().zip([raw, calibrated, joint]) {
                    out.store(context, &matrix);
                }
            }
            thresholds_out.fill(thresholds.values().iter().copied());
            let shown = |guess: Option<usize>| guess.map_or(MISSING, |class| context.shown(class) as i32);
            guesses_out.fill(guesses.into_iter().flatten().map(shown));
            Ok(())
        })
    }
}

/// Scales each row of counts[given][true] to the number of the `n` labels in that class, in whole numbers,
/// and gives that `confident_joint` and the `joint`. If `labels` is NULL the counts are taken as they are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_calibrate_confident_joint(
    context: *mut tl_context,
    k: usize,
    counts: *const f64,
    labels: *const i32,
    n: usize,
    confident_joint: *mut f64,
    joint: *mut f64,
) -> tl_status {
    // SAFETY: the context is NULL or live, and arrays are NULL or have the stated sizes.
    unsafe {
        call(context, |context| {
            let mut counts = matrix(context, counts, k, "counts")?;
            let counts_out = Out::square(confident_joint, k, "confident_joint")?;
            let joint_out = Out::square(joint, k, "joint")?;
            if let Some(labels) = optional_input(labels, n, "labels")? {
                counts = calibrate_confident_joint(context, &counts, &label_counts(context, labels, k)?)?;
            }
            joint_out.store(context, &joint_from_counts(context, &counts)?);
            counts_out.store(context, &counts);
            Ok(())
        })
    }
}

/// From labels and probabilities to the prior, both matrices and the calibrated confident joint: that is,
/// tl_compute_confident_joint and then tl_estimate_latent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_estimate_py_and_noise_matrices(
    context: *mut tl_context,
    labels: *const i32,
    pred_probs: *const f64,
    n: usize,
    k: usize,
    options: *const tl_latent_options,
    py: *mut f64,
    noise_matrix: *mut f64,
    inverse_noise_matrix: *mut f64,
    confident_joint: *mut f64,
) -> tl_status {
    // SAFETY: the same contract.
    unsafe {
        estimate_py_and_noise_matrices(
            context,
            Data { labels, pred_probs, n, k },
            options,
            py,
            noise_matrix,
            inverse_noise_matrix,
            confident_joint,
        )
    }
}

/// tl_estimate_py_and_noise_matrices for floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_estimate_py_and_noise_matrices_f32(
    context: *mut tl_context,
    labels: *const i32,
    pred_probs: *const f32,
    n: usize,
    k: usize,
    options: *const tl_latent_options,
    py: *mut f64,
    noise_matrix: *mut f64,
    inverse_noise_matrix: *mut f64,
    confident_joint: *mut f64,
) -> tl_status {
    // SAFETY: the same contract.
    unsafe {
        estimate_py_and_noise_matrices(
            context,
            Data { labels, pred_probs, n, k },
            options,
            py,
            noise_matrix,
            inverse_noise_matrix,
            confident_joint,
        )
    }
}

unsafe fn estimate_py_and_noise_matrices(
    context: *mut tl_context,
    data: Data<impl Precision>,
    options: *const tl_latent_options,
    py: *mut f64,
    noise_matrix: *mut f64,
    inverse_noise_matrix: *mut f64,
    confident_joint: *mut f64,
) -> tl_status {
    // SAFETY: handles are NULL or live, and arrays are NULL or have the stated sizes.
    unsafe {
        call(context, |context| {
            let options = latent_options(options)?;
            let latent_out = LatentOut::new(data.k, py, noise_matrix, inverse_noise_matrix)?;
            let joint_out = Out::square(confident_joint, data.k, "confident_joint")?;
            let (latent, confident_joint) = data.examples(context)?.estimate_latent(context, &options)?;
            latent_out.store(context, latent);
            joint_out.store(context, &confident_joint);
            Ok(())
        })
    }
}
