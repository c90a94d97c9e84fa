//! What a joint says about the classes.

use super::{Out, matrix};
use crate::error::ensure;
use crate::ffi::context::{call, tl_context};
use crate::ffi::status::tl_status;
use crate::noise::Summary;

/// The `k` classes, noisiest first, from a joint[given][true] or a confident joint of `n` examples (0 means
/// the matrix's sum, which suits counts and not shares). At each position, for the class in `classes`:
///  - `issues` examples have its label and belong elsewhere; `noise` is their share of those with its label.
///  - `inverse_issues` belong to it and have another label; `inverse_noise` is their share of the class.
///
/// `*health` is the share of all labels that are right: the joint's trace.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_class_noise(
    context: *mut tl_context,
    k: usize,
    joint: *const f64,
    n: usize,
    classes: *mut i32,
    issues: *mut u64,
    inverse_issues: *mut u64,
    noise: *mut f64,
    inverse_noise: *mut f64,
    health: *mut f64,
) -> tl_status {
    // SAFETY: the context is NULL or live, and arrays are NULL or have the stated sizes.
    unsafe {
        call(context, |context| {
            let summary = Summary::new(context, &matrix(context, joint, k, "joint")?, (n > 0).then_some(n))?;
            let (classes, health) = (Out::new(classes, k, "classes")?, Out::new(health, 1, "health")?);
            let (issues, noise) = (Out::new(issues, k, "issues")?, Out::new(noise, k, "noise")?);
            let inverse_issues = Out::new(inverse_issues, k, "inverse_issues")?;
            let inverse_noise = Out::new(inverse_noise, k, "inverse_noise")?;
            let ranked = summary.classes()?;
            classes.fill(ranked.iter().map(|class| context.shown(class.class) as i32));
            issues.fill(ranked.iter().map(|class| class.issues));
            inverse_issues.fill(ranked.iter().map(|class| class.inverse_issues));
            noise.fill(ranked.iter().map(|class| class.noise));
            inverse_noise.fill(ranked.iter().map(|class| class.inverse_noise));
            health.fill([summary.health()]);
            Ok(())
        })
    }
}

/// The `len` most confused pairs of classes, from `joint` and `n` as in tl_class_noise: each pair's number
/// of examples, and their share of all. If `asymmetric` is 0, first < second, a pair counts confusion both
/// ways, and there are k(k-1)/2 pairs. Otherwise `first` is the given class and `second` the true one, and
/// there are k(k-1).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_overlapping_classes(
    context: *mut tl_context,
    k: usize,
    joint: *const f64,
    n: usize,
    asymmetric: i32,
    first: *mut i32,
    second: *mut i32,
    counts: *mut u64,
    shares: *mut f64,
    len: usize,
) -> tl_status {
    // SAFETY: the context is NULL or live, and arrays are NULL or have the stated sizes.
    unsafe {
        call(context, |context| {
            let summary = Summary::new(context, &matrix(context, joint, k, "joint")?, (n > 0).then_some(n))?;
            let pairs = summary.overlaps(asymmetric != 0, len)?;
            ensure!(pairs.len() == len, "len is {len}, but {k} classes make only {} pairs", pairs.len());
            let (first, second) = (Out::new(first, len, "first")?, Out::new(second, len, "second")?);
            let (counts, shares) = (Out::new(counts, len, "counts")?, Out::new(shares, len, "shares")?);
            first.fill(pairs.iter().map(|pair| context.shown(pair.first) as i32));
            second.fill(pairs.iter().map(|pair| context.shown(pair.second) as i32));
            counts.fill(pairs.iter().map(|pair| pair.count));
            shares.fill(pairs.iter().map(|pair| pair.share));
            Ok(())
        })
    }
}
