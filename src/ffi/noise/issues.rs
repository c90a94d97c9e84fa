//! Label issues and label quality.

use super::issue_options::{issue_options, tl_issue_options};
use super::{Data, Out, Precision};
use crate::ffi::arguments::output;
use crate::ffi::context::{call, tl_context};
use crate::ffi::status::tl_status;

/// Sets is_issue[example] to 1 where the label is probably wrong, and to 0 elsewhere.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_find_label_issues(
    context: *mut tl_context,
    labels: *const i32,
    pred_probs: *const f64,
    n: usize,
    k: usize,
    options: *const tl_issue_options,
    is_issue: *mut u8,
) -> tl_status {
    // SAFETY: the same contract.
    unsafe { find_label_issues(context, Data { labels, pred_probs, n, k }, options, is_issue) }
}

/// tl_find_label_issues for floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_find_label_issues_f32(
    context: *mut tl_context,
    labels: *const i32,
    pred_probs: *const f32,
    n: usize,
    k: usize,
    options: *const tl_issue_options,
    is_issue: *mut u8,
) -> tl_status {
    // SAFETY: the same contract.
    unsafe { find_label_issues(context, Data { labels, pred_probs, n, k }, options, is_issue) }
}

unsafe fn find_label_issues(
    context: *mut tl_context,
    data: Data<impl Precision>,
    options: *const tl_issue_options,
    is_issue: *mut u8,
) -> tl_status {
    // SAFETY: handles are NULL or live, and arrays are NULL or have the stated sizes.
    unsafe {
        call(context, |context| {
            let (options, out) = (issue_options(options)?, output(is_issue, data.n, "is_issue")?);
            let flags = data.examples(context)?.find_issues(context, &options)?;
            out.copy_from_slice(bytemuck::cast_slice(&flags));
            Ok(())
        })
    }
}

/// The label issues, worst first by the options' score. `*count` is how many there are. `rows`, `suggested`
/// (the likeliest other class) and `scores` each need room for `n`, and their first `*count` are written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_rank_label_issues(
    context: *mut tl_context,
    labels: *const i32,
    pred_probs: *const f64,
    n: usize,
    k: usize,
    options: *const tl_issue_options,
    count: *mut usize,
    rows: *mut i64,
    suggested: *mut i32,
    scores: *mut f64,
) -> tl_status {
    // SAFETY: the same contract.
    unsafe {
        rank_label_issues(context, Data { labels, pred_probs, n, k }, options, count, rows, suggested, scores)
    }
}

/// tl_rank_label_issues for floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_rank_label_issues_f32(
    context: *mut tl_context,
    labels: *const i32,
    pred_probs: *const f32,
    n: usize,
    k: usize,
    options: *const tl_issue_options,
    count: *mut usize,
    rows: *mut i64,
    suggested: *mut i32,
    scores: *mut f64,
) -> tl_status {
    // SAFETY: the same contract.
    unsafe {
        rank_label_issues(context, Data { labels, pred_probs, n, k }, options, count, rows, suggested, scores)
    }
}

unsafe fn rank_label_issues(
    context: *mut tl_context,
    data: Data<impl Precision>,
    options: *const tl_issue_options,
    count: *mut usize,
    rows: *mut i64,
    suggested: *mut i32,
    scores: *mut f64,
) -> tl_status {
    // SAFETY: handles are NULL or live, and arrays are NULL or have the stated sizes.
    unsafe {
        call(context, |context| {
            let (options, count) = (issue_options(options)?, output(count, 1, "count")?);
            let (rows, suggested) =
                (Out::new(rows, data.n, "rows")?, Out::new(suggested, data.n, "suggested")?);
            let scores = Out::new(scores, data.n, "scores")?;
            let issues = data.examples(context)?.rank_issues(context, &options)?;
            count[0] = issues.len();
            rows.fill(issues.iter().map(|issue| context.shown(issue.row) as i64));
            suggested.fill(issues.iter().map(|issue| context.shown(issue.suggested) as i32));
            scores.fill(issues.iter().map(|issue| issue.score));
            Ok(())
        })
    }
}

/// The options' score of each of the `n` labels, from 0 to 1; lower means more suspect.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_label_quality_scores(
    context: *mut tl_context,
    labels: *const i32,
    pred_probs: *const f64,
    n: usize,
    k: usize,
    options: *const tl_issue_options,
    scores: *mut f64,
) -> tl_status {
    // SAFETY: the same contract.
    unsafe { label_quality_scores(context, Data { labels, pred_probs, n, k }, options, scores) }
}

/// tl_label_quality_scores for floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_label_quality_scores_f32(
    context: *mut tl_context,
    labels: *const i32,
    pred_probs: *const f32,
    n: usize,
    k: usize,
    options: *const tl_issue_options,
    scores: *mut f64,
) -> tl_status {
    // SAFETY: the same contract.
    unsafe { label_quality_scores(context, Data { labels, pred_probs, n, k }, options, scores) }
}

unsafe fn label_quality_scores(
    context: *mut tl_context,
    data: Data<impl Precision>,
    options: *const tl_issue_options,
    scores: *mut f64,
) -> tl_status {
    // SAFETY: handles are NULL or live, and arrays are NULL or have the stated sizes.
    unsafe {
        call(context, |context| {
            let (options, out) = (issue_options(options)?, output(scores, data.n, "scores")?);
            out.copy_from_slice(&data.examples(context)?.scores(
                context,
                options.score,
                options.adjust_pred_probs,
            )?);
            Ok(())
        })
    }
}

/// An estimate of how many labels are wrong, by the options' count method, and the data set's health
/// score, 1 - count / n.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_num_label_issues(
    context: *mut tl_context,
    labels: *const i32,
    pred_probs: *const f64,
    n: usize,
    k: usize,
    options: *const tl_issue_options,
    count: *mut usize,
    health: *mut f64,
) -> tl_status {
    // SAFETY: the same contract.
    unsafe { num_label_issues(context, Data { labels, pred_probs, n, k }, options, count, health) }
}

/// tl_num_label_issues for floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_num_label_issues_f32(
    context: *mut tl_context,
    labels: *const i32,
    pred_probs: *const f32,
    n: usize,
    k: usize,
    options: *const tl_issue_options,
    count: *mut usize,
    health: *mut f64,
) -> tl_status {
    // SAFETY: the same contract.
    unsafe { num_label_issues(context, Data { labels, pred_probs, n, k }, options, count, health) }
}

unsafe fn num_label_issues(
    context: *mut tl_context,
    data: Data<impl Precision>,
    options: *const tl_issue_options,
    count: *mut usize,
    health: *mut f64,
) -> tl_status {
    // SAFETY: handles are NULL or live, and arrays are NULL or have the stated sizes.
    unsafe {
        call(context, |context| {
            let options = issue_options(options)?;
            let (count, health) = (Out::new(count, 1, "count")?, Out::new(health, 1, "health")?);
            let examples = data.examples(context)?;
            let issues = examples.count_issues(context, &options)?;
            count.fill([issues]);
            health.fill([examples.health(issues)]);
            Ok(())
        })
    }
}

/// Estimates the noise by EM, with the classifier as evidence about each example's true class:
///  - mislabelled[example]: the probability that the label is wrong.
///  - suggested[example]: the likeliest class other than the label.
///  - joint[given][true]: the joint distribution, ready for tl_estimate_latent and tl_class_noise.
///
/// It warns with TL_WARN_NOT_IDENTIFIABLE if the classifier agrees with the labels no better than chance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_label_posterior(
    context: *mut tl_context,
    labels: *const i32,
    pred_probs: *const f64,
    n: usize,
    k: usize,
    mislabelled: *mut f64,
    suggested: *mut i32,
    joint: *mut f64,
) -> tl_status {
    // SAFETY: the same contract.
    unsafe { label_posterior(context, Data { labels, pred_probs, n, k }, mislabelled, suggested, joint) }
}

/// tl_label_posterior for floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_label_posterior_f32(
    context: *mut tl_context,
    labels: *const i32,
    pred_probs: *const f32,
    n: usize,
    k: usize,
    mislabelled: *mut f64,
    suggested: *mut i32,
    joint: *mut f64,
) -> tl_status {
    // SAFETY: the same contract.
    unsafe { label_posterior(context, Data { labels, pred_probs, n, k }, mislabelled, suggested, joint) }
}

unsafe fn label_posterior(
    context: *mut tl_context,
    data: Data<impl Precision>,
    mislabelled: *mut f64,
    suggested: *mut i32,
    joint: *mut f64,
) -> tl_status {
    // SAFETY: handles are NULL or live, and arrays are NULL or have the stated sizes.
    unsafe {
        call(context, |context| {
            let mislabelled = Out::new(mislabelled, data.n, "mislabelled")?;
            let (suggested, joint) =
                (Out::new(suggested, data.n, "suggested")?, Out::square(joint, data.k, "joint")?);
            let posterior = data.examples(context)?.posterior(context)?;
            mislabelled.fill(posterior.mislabelled);
            suggested.fill(posterior.suggested.iter().map(|&class| context.shown(class as usize) as i32));
            joint.store(context, &posterior.joint);
            Ok(())
        })
    }
}
