//! CROWDLAB: votes and a classifier's probabilities together.

use super::Out;
use crate::error::ensure;
use crate::ffi::annotations::tl_annotations;
use crate::ffi::arguments::{check_len, choice, free, get, handle, input, output};
use crate::ffi::context::{call, construct, tl_context};
use crate::ffi::status::tl_status;
use crate::noise::{Floats, Probabilities};
use crate::quality::{self, Consensus, Crowdlab, CrowdlabOptions};
use crate::{Context, MISSING, Result, memory};

/// Consensus: the most probable class in the mean of the classifier and the votes.
pub const TL_CONSENSUS_BEST_QUALITY: i32 = 0;
/// Consensus: the class of tl_majority_vote.
pub const TL_CONSENSUS_MAJORITY_VOTE: i32 = 1;

const METHODS: [(&str, Consensus); 2] = [
    ("TL_CONSENSUS_BEST_QUALITY", Consensus::BestQuality),
    ("TL_CONSENSUS_MAJORITY_VOTE", Consensus::MajorityVote),
];

/// What CROWDLAB found. Immutable, so threads may share it.
pub struct tl_crowdlab(Crowdlab);

/// An `n` by `k` matrix of the caller's, in either precision.
struct Rows<T>(*const T, usize, usize);

impl<T: 'static> Rows<T>
where
    for<'a> &'a [T]: Into<Floats<'a>>,
{
    unsafe fn checked<'a>(&self, context: &mut Context, name: &'static str) -> Result<Probabilities<'a>> {
        let Self(values, n, k) = *self;
        // SAFETY: the caller vouches for `n` by `k` elements.
        Probabilities::new(context, name, unsafe { input(values, memory::elements([n, k])?, name) }?, n, k)
    }

    unsafe fn optional<'a>(
        &self,
        context: &mut Context,
        name: &'static str,
    ) -> Result<Option<Probabilities<'a>>> {
        // SAFETY: the same contract.
        (!self.0.is_null()).then(|| unsafe { self.checked(context, name) }).transpose()
    }

    unsafe fn fit(
        self,
        context: *mut tl_context,
        annotations: *const tl_annotations,
        consensus: i32,
        calibrate: i32,
        out: *mut *mut tl_crowdlab,
    ) -> tl_status {
        // SAFETY: the pointers follow the header's contract.
        unsafe {
            construct(context, out, |context| {
                let consensus = choice("consensus", consensus, &METHODS)?;
                let annotations = &handle(annotations, "annotations")?.0;
                let pred_probs = self.checked(context, "pred_probs")?;
                let options = CrowdlabOptions { consensus, calibrate: calibrate != 0 };
                quality::crowdlab(context, annotations, &pred_probs, &options).map(tl_crowdlab)
            })
        }
    }

    unsafe fn majority_vote(
        self,
        context: *mut tl_context,
        annotations: *const tl_annotations,
        labels: *mut i32,
    ) -> tl_status {
        // SAFETY: the pointers follow the header's contract.
        unsafe {
            call(context, |context| {
                let (annotations, n) = (&handle(annotations, "annotations")?.0, self.1);
                ensure!(
                    n == annotations.n_tasks(),
                    "n is {n}, but there are {} tasks",
                    annotations.n_tasks()
                );
                let (out, pred_probs) = (output(labels, n, "labels")?, self.optional(context, "pred_probs")?);
                let classes = quality::majority_vote(context, annotations, pred_probs.as_ref())?;
                out.iter_mut().zip(classes).for_each(|(out, class)| *out = shown(context, class));
                Ok(())
            })
        }
    }

    unsafe fn active_learning_scores(
        self,
        context: *mut tl_context,
        annotations: *const tl_annotations,
        pool: Self,
        [scores, unlabelled_scores]: [*mut f64; 2],
    ) -> tl_status {
        // SAFETY: the pointers follow the header's contract.
        unsafe {
            call(context, |context| {
                let scores = Out::new(scores, self.1, "scores")?;
                let unlabelled_scores = Out::new(unlabelled_scores, pool.1, "unlabelled_scores")?;
                let labelled = match self.1 {
                    0 if annotations.is_null() => None,
                    _ => Some((&handle(annotations, "annotations")?.0, self.checked(context, "pred_probs")?)),
                };
                let pool = (pool.1 > 0).then(|| pool.checked(context, "unlabelled_probs")).transpose()?;
                let labelled = labelled.as_ref().map(|(annotations, pred_probs)| (*annotations, pred_probs));
                let found = quality::active_learning_scores(context, labelled, pool.as_ref())?;
                scores.fill(found.tasks);
                unlabelled_scores.fill(found.unlabelled);
                Ok(())
            })
        }
    }
}

fn shown(context: &Context, class: Option<u32>) -> i32 {
    class.map_or(MISSING, |class| class as i32 + context.index_base)
}

/// CROWDLAB, as cleanlab computes it: a weighted mean of the votes and a classifier's out-of-sample
/// pred_probs[task][class], which has a row for each of the `n` tasks, in the order of their ids. `consensus`
/// is a TL_CONSENSUS_. If `calibrate` is not 0, the classifier first gets the temperature that fits the votes
/// best. Two workers must have votes, and some task must have two.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_crowdlab_fit(
    context: *mut tl_context,
    annotations: *const tl_annotations,
    pred_probs: *const f64,
    n: usize,
    k: usize,
    consensus: i32,
    calibrate: i32,
    out: *mut *mut tl_crowdlab,
) -> tl_status {
    // SAFETY: the same contract.
    unsafe { Rows(pred_probs, n, k).fit(context, annotations, consensus, calibrate, out) }
}

/// tl_crowdlab_fit for floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_crowdlab_fit_f32(
    context: *mut tl_context,
    annotations: *const tl_annotations,
    pred_probs: *const f32,
    n: usize,
    k: usize,
    consensus: i32,
    calibrate: i32,
    out: *mut *mut tl_crowdlab,
) -> tl_status {
    // SAFETY: the same contract.
    unsafe { Rows(pred_probs, n, k).fit(context, annotations, consensus, calibrate, out) }
}

/// Each task's consensus. `len` is the number of tasks.
///  - `labels`: its class; for a task without votes, the classifier's.
///  - `quality`: the probability of that class.
///  - `agreement`: the share of its votes that are for that class, or NaN if it has none.
///  - `votes`: how many it has.
///  - `probas`: the [task][class] probabilities, of `len` × classes elements. The quality of one vote is the
///    entry of its task and its label.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_crowdlab_tasks(
    context: *mut tl_context,
    crowdlab: *const tl_crowdlab,
    labels: *mut i32,
    quality: *mut f64,
    agreement: *mut f64,
    votes: *mut u64,
    probas: *mut f64,
    len: usize,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        call(context, |context| {
            let found = &handle(crowdlab, "crowdlab")?.0;
            check_len(len, [found.tasks.len()], "tasks")?;
            let (labels, quality) = (Out::new(labels, len, "labels")?, Out::new(quality, len, "quality")?);
            let (agreement, votes) = (Out::new(agreement, len, "agreement")?, Out::new(votes, len, "votes")?);
            Out::new(probas, found.probas.len(), "probas")?.store_rows(
                context,
                &found.probas,
                found.n_classes(),
            )?;
            labels.fill(found.tasks.iter().map(|task| shown(context, Some(task.label))));
            quality.fill(found.tasks.iter().map(|task| task.quality));
            agreement.fill(found.tasks.iter().map(|task| task.agreement));
            votes.fill(found.tasks.iter().map(|task| task.votes.into()));
            Ok(())
        })
    }
}

/// Each worker's record. `len` is the number of workers. One without votes has NaN and TL_MISSING.
///  - `quality`: the mean probability of its votes, mixed with its agreement on the tasks that have other
///    votes too; NaN if it has no such task.
///  - `agreement`: the share of its votes that are for the consensus.
///  - `weight`: how much its vote counts in a task's mean.
///  - `answers`: how many votes it gave.
///  - `worst_class`: of the labels that it gave, the one that is the consensus least often.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_crowdlab_workers(
    context: *mut tl_context,
    crowdlab: *const tl_crowdlab,
    quality: *mut f64,
    agreement: *mut f64,
    weight: *mut f64,
    answers: *mut u64,
    worst_class: *mut i32,
    len: usize,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        call(context, |context| {
            let workers = &handle(crowdlab, "crowdlab")?.0.workers;
            check_len(len, [workers.len()], "workers")?;
            let (quality, weight) = (Out::new(quality, len, "quality")?, Out::new(weight, len, "weight")?);
            let (agreement, answers) =
                (Out::new(agreement, len, "agreement")?, Out::new(answers, len, "answers")?);
            let worst_class = Out::new(worst_class, len, "worst_class")?;
            quality.fill(workers.iter().map(|worker| worker.quality));
            agreement.fill(workers.iter().map(|worker| worker.agreement));
            weight.fill(workers.iter().map(|worker| worker.weight));
            answers.fill(workers.iter().map(|worker| worker.answers.into()));
            worst_class.fill(workers.iter().map(|worker| shown(context, worker.worst_class)));
            Ok(())
        })
    }
}

/// The classifier's weight, on the scale of the workers' weights.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_crowdlab_model_weight(crowdlab: *const tl_crowdlab) -> f64 {
    // SAFETY: the handle is NULL or live.
    unsafe { get(crowdlab, |found| found.0.model_weight) }
}

/// The classifier's temperature; 1 unless it was calibrated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_crowdlab_temperature(crowdlab: *const tl_crowdlab) -> f64 {
    // SAFETY: the handle is NULL or live.
    unsafe { get(crowdlab, |found| found.0.temperature) }
}

/// The number of tasks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_crowdlab_n_tasks(crowdlab: *const tl_crowdlab) -> usize {
    // SAFETY: the handle is NULL or live.
    unsafe { get(crowdlab, |found| found.0.tasks.len()) }
}

/// The number of workers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_crowdlab_n_workers(crowdlab: *const tl_crowdlab) -> usize {
    // SAFETY: the handle is NULL or live.
    unsafe { get(crowdlab, |found| found.0.workers.len()) }
}

/// The number of classes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_crowdlab_n_classes(crowdlab: *const tl_crowdlab) -> usize {
    // SAFETY: the handle is NULL or live.
    unsafe { get(crowdlab, |found| found.0.n_classes()) }
}

/// Frees what CROWDLAB found.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_crowdlab_free(crowdlab: *mut tl_crowdlab) {
    // SAFETY: the handle is NULL or live, and the caller gives it up.
    unsafe { free(crowdlab) }
}

/// Each of the `n` tasks' class with the most votes, or TL_MISSING without votes. A tie goes to the class that
/// pred_probs[task][class] prefers (it may be NULL), then to the one with fewer votes overall, then to the one
/// whose voters side with the majority more often, and then to the lowest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_majority_vote(
    context: *mut tl_context,
    annotations: *const tl_annotations,
    pred_probs: *const f64,
    n: usize,
    k: usize,
    labels: *mut i32,
) -> tl_status {
    // SAFETY: the same contract.
    unsafe { Rows(pred_probs, n, k).majority_vote(context, annotations, labels) }
}

/// tl_majority_vote for floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_majority_vote_f32(
    context: *mut tl_context,
    annotations: *const tl_annotations,
    pred_probs: *const f32,
    n: usize,
    k: usize,
    labels: *mut i32,
) -> tl_status {
    // SAFETY: the same contract.
    unsafe { Rows(pred_probs, n, k).majority_vote(context, annotations, labels) }
}

/// Which examples to label next: those with the lowest scores. `scores` are for the `n` tasks, whose
/// pred_probs are as in tl_crowdlab_fit. `unlabelled_scores`, on the same scale, are for `n_unlabelled` (which
/// may be 0) examples that have only unlabelled_probs[example][class]. Before there are any votes,
/// `annotations` is NULL and `n` is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_active_learning_scores(
    context: *mut tl_context,
    annotations: *const tl_annotations,
    pred_probs: *const f64,
    n: usize,
    k: usize,
    unlabelled_probs: *const f64,
    n_unlabelled: usize,
    scores: *mut f64,
    unlabelled_scores: *mut f64,
) -> tl_status {
    let (rows, pool) = (Rows(pred_probs, n, k), Rows(unlabelled_probs, n_unlabelled, k));
    // SAFETY: the same contract.
    unsafe { rows.active_learning_scores(context, annotations, pool, [scores, unlabelled_scores]) }
}

/// tl_active_learning_scores for floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_active_learning_scores_f32(
    context: *mut tl_context,
    annotations: *const tl_annotations,
    pred_probs: *const f32,
    n: usize,
    k: usize,
    unlabelled_probs: *const f32,
    n_unlabelled: usize,
    scores: *mut f64,
    unlabelled_scores: *mut f64,
) -> tl_status {
    let (rows, pool) = (Rows(pred_probs, n, k), Rows(unlabelled_probs, n_unlabelled, k));
    // SAFETY: the same contract.
    unsafe { rows.active_learning_scores(context, annotations, pool, [scores, unlabelled_scores]) }
}
