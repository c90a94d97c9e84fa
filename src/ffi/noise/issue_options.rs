//! Settings for finding, ranking and counting label issues.

use super::matrix;
use crate::ffi::arguments::{choice, free, new_handle, optional_input, set};
use crate::ffi::context::{call, tl_context};
use crate::ffi::status::tl_status;
use crate::noise::{CountMethod, Filter, IssueOptions, Matrix, Score};
use crate::{Error, Result, memory};

/// Filter: for each count off the confident joint's diagonal, that many examples with the largest margin
/// towards the true class. The default. It and the next four never flag a label that is the prediction.
pub const TL_FILTER_PRUNE_BY_NOISE_RATE: i32 = 0;
/// Filter: in each class, as many of the least self-confident examples as the confident joint calls wrong.
pub const TL_FILTER_PRUNE_BY_CLASS: i32 = 1;
/// Filter: the examples that both of the above choose.
pub const TL_FILTER_BOTH: i32 = 2;
/// Filter: the examples that are counted off the confident joint's diagonal.
pub const TL_FILTER_CONFIDENT_LEARNING: i32 = 3;
/// Filter: the examples whose most probable class is not their label.
pub const TL_FILTER_PREDICTED_NEQ_GIVEN: i32 = 4;
/// Filter: as many examples as TL_FILTER_CONFIDENT_LEARNING finds, with the lowest self-confidence.
pub const TL_FILTER_LOW_SELF_CONFIDENCE: i32 = 5;
/// Filter: as many examples as TL_FILTER_CONFIDENT_LEARNING finds, with the lowest normalised margin.
pub const TL_FILTER_LOW_NORMALIZED_MARGIN: i32 = 6;
/// Filter: the examples whose label is more likely wrong than right, by tl_label_posterior. They are ranked
/// by the probability that the label is right, whatever the options' score.
pub const TL_FILTER_POSTERIOR: i32 = 7;

/// Score: the probability of the label. The default.
pub const TL_SCORE_SELF_CONFIDENCE: i32 = 0;
/// Score: (the probability of the label - that of the best other class + 1) / 2.
pub const TL_SCORE_NORMALIZED_MARGIN: i32 = 1;
/// Score: ln(1 + x) / x, where x is the row's normalised entropy over the probability of the label.
pub const TL_SCORE_CONFIDENCE_WEIGHTED_ENTROPY: i32 = 2;

/// Count: as many issues as TL_FILTER_CONFIDENT_LEARNING finds. The default.
pub const TL_COUNT_OFF_DIAGONAL: i32 = 0;
/// Count: the sum off the diagonal of the confident joint, or of the supplied one, once calibrated.
pub const TL_COUNT_CALIBRATED: i32 = 1;

/// Settings for label issues. Threads may share it while none changes it.
///
/// The functions that take it start from `n` labels and pred_probs[example][class], a classifier's
/// out-of-sample probabilities for `k` classes. Each row must sum to within 0.05 of 1. The matrix is read
/// in place, in either layout, and each such function has a twin ending in _f32 that reads floats.
#[derive(Default)]
pub struct tl_issue_options {
    filter: i32,
    score: i32,
    count_method: i32,
    thresholds: Option<Vec<f64>>,
    confident_joint: Option<Matrix>,
    others: IssueOptions<'static>,
}

pub(super) unsafe fn issue_options<'a>(options: *const tl_issue_options) -> Result<IssueOptions<'a>> {
    // SAFETY: the handle is NULL or live.
    let Some(options) = (unsafe { options.as_ref() }) else { return Ok(IssueOptions::default()) };
    let filters = [
        ("TL_FILTER_PRUNE_BY_NOISE_RATE", Filter::PruneByNoiseRate),
        ("TL_FILTER_PRUNE_BY_CLASS", Filter::PruneByClass),
        ("TL_FILTER_BOTH", Filter::Both),
        ("TL_FILTER_CONFIDENT_LEARNING", Filter::ConfidentLearning),
        ("TL_FILTER_PREDICTED_NEQ_GIVEN", Filter::PredictedNeqGiven),
        ("TL_FILTER_LOW_SELF_CONFIDENCE", Filter::LowSelfConfidence),
        ("TL_FILTER_LOW_NORMALIZED_MARGIN", Filter::LowNormalizedMargin),
        ("TL_FILTER_POSTERIOR", Filter::Posterior),
    ];
    let scores = [
        ("TL_SCORE_SELF_CONFIDENCE", Score::SelfConfidence),
        ("TL_SCORE_NORMALIZED_MARGIN", Score::NormalizedMargin),
        ("TL_SCORE_CONFIDENCE_WEIGHTED_ENTROPY", Score::ConfidenceWeightedEntropy),
    ];
    let counts = [
        ("TL_COUNT_OFF_DIAGONAL", CountMethod::OffDiagonal),
        ("TL_COUNT_CALIBRATED", CountMethod::Calibrated),
    ];
    Ok(IssueOptions {
        filter: choice("filter_by", options.filter, &filters)?,
        score: choice("score", options.score, &scores)?,
        count_method: choice("count_method", options.count_method, &counts)?,
        thresholds: options.thresholds.as_deref(),
        confident_joint: options.confident_joint.as_ref(),
        ..options.others
    })
}

/// The default settings; NULL if memory ran out.
#[unsafe(no_mangle)]
pub extern "C" fn tl_issue_options_new() -> *mut tl_issue_options {
    new_handle(tl_issue_options::default())
}

/// Frees the settings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_issue_options_free(options: *mut tl_issue_options) {
    // SAFETY: the handle is NULL or live, and the caller gives it up.
    unsafe { free(options) }
}

/// How issues are chosen: a TL_FILTER_ value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_issue_options_set_filter_by(options: *mut tl_issue_options, filter_by: i32) {
    // SAFETY: the handle is NULL or live.
    unsafe { set(options, |options| options.filter = filter_by) }
}

/// The share of the estimated issues that the first three filters flag: in (0, 1], and 1 by default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_issue_options_set_frac_noise(options: *mut tl_issue_options, frac_noise: f64) {
    // SAFETY: the handle is NULL or live.
    unsafe { set(options, |options| options.others.frac_noise = frac_noise) }
}

/// The first three filters leave at least this many examples of each class unflagged. The default is 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_issue_options_set_min_examples_per_class(
    options: *mut tl_issue_options,
    examples: usize,
) {
    // SAFETY: the handle is NULL or live.
    unsafe { set(options, |options| options.others.min_examples_per_class = examples) }
}

/// What scores and ranks labels: a TL_SCORE_ value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_issue_options_set_score(options: *mut tl_issue_options, score: i32) {
    // SAFETY: the handle is NULL or live.
    unsafe { set(options, |options| options.score = score) }
}

/// If non-zero, scores first even out the classes: each probability is lowered by its class's mean
/// self-confidence and raised by the largest such mean, and the row is rescaled. Not for the entropy score.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_issue_options_set_adjust_pred_probs(options: *mut tl_issue_options, adjust: i32) {
    // SAFETY: the handle is NULL or live.
    unsafe { set(options, |options| options.others.adjust_pred_probs = adjust != 0) }
}

/// How issues are counted: a TL_COUNT_ value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_issue_options_set_count_method(
    options: *mut tl_issue_options,
    count_method: i32,
) {
    // SAFETY: the handle is NULL or live.
    unsafe { set(options, |options| options.count_method = count_method) }
}

/// Copies `k` thresholds, to decide the guesses in place of the computed ones. NULL removes them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_issue_options_set_thresholds(
    context: *mut tl_context,
    options: *mut tl_issue_options,
    thresholds: *const f64,
    k: usize,
) -> tl_status {
    // SAFETY: handles are NULL or live, and the array is NULL or has the stated size.
    unsafe {
        call(context, |_| {
            let options = options.as_mut().ok_or(Error::NullPointer("options"))?;
            options.thresholds =
                optional_input(thresholds, k, "thresholds")?.map(memory::copied).transpose()?;
            Ok(())
        })
    }
}

/// Copies a `k` by `k` confident_joint[given][true], for the first three filters (which take its counts as
/// they are) and TL_COUNT_CALIBRATED to use in place of the computed one. NULL removes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_issue_options_set_confident_joint(
    context: *mut tl_context,
    options: *mut tl_issue_options,
    confident_joint: *const f64,
    k: usize,
) -> tl_status {
    // SAFETY: handles are NULL or live, and the array is NULL or has the stated size.
    unsafe {
        call(context, |context| {
            let options = options.as_mut().ok_or(Error::NullPointer("options"))?;
            let supplied = !confident_joint.is_null();
            options.confident_joint =
                supplied.then(|| matrix(context, confident_joint, k, "confident_joint")).transpose()?;
            Ok(())
        })
    }
}
