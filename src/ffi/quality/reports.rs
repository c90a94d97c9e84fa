//! What a fit says of its workers and its tasks.

use super::Out;
use crate::error::ensure;
use crate::ffi::annotations::tl_annotations;
use crate::ffi::arguments::{check_len, handle};
use crate::ffi::context::{call, tl_context};
use crate::ffi::dawid_skene::tl_dawid_skene;
use crate::ffi::fit_options::{fit_options, tl_fit_options};
use crate::ffi::status::tl_status;
use crate::memory;
use crate::quality::{self, IntervalOptions};

/// For tl_dawid_skene_noise_matrices: all the workers, pooled.
pub const TL_POOLED: i32 = -1;

/// Each worker's record, judged by the posterior. `len` is the number of workers. A worker without answers
/// has NaN in all but `answers`.
///  - `answers`: how many, with the tasks' weights and the worker's history counted in.
///  - `accuracy`: the expected share of them that are right.
///  - `informedness`, from -1 to 1: 1 is always right, 0 is answering without regard to the class, and below
///    0 is inverting. With two classes it is sensitivity + specificity - 1.
///  - `information`, from 0 to 1: the share of the doubt about a task that an answer removes. A worker who
///    always swaps classes has 1, and is worth keeping; one who guesses has 0.
///  - `sensitivity` and `specificity` are [worker][class] matrices, of `len` × classes elements. An entry is
///    NaN if the worker saw next to no task of that class (for specificity: of the other classes).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_worker_report(
    context: *mut tl_context,
    model: *const tl_dawid_skene,
    answers: *mut f64,
    accuracy: *mut f64,
    informedness: *mut f64,
    information: *mut f64,
    sensitivity: *mut f64,
    specificity: *mut f64,
    len: usize,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        call(context, |context| {
            let model = &handle(model, "model")?.0;
            check_len(len, [model.n_workers()], "workers")?;
            let (k, cells) = (model.n_classes(), memory::elements([len, model.n_classes()])?);
            let (answers, accuracy) =
                (Out::new(answers, len, "answers")?, Out::new(accuracy, len, "accuracy")?);
            let informedness = Out::new(informedness, len, "informedness")?;
            let information = Out::new(information, len, "information")?;
            let sensitivity = Out::new(sensitivity, cells, "sensitivity")?;
            let specificity = Out::new(specificity, cells, "specificity")?;
            let report = quality::worker_report(context, model)?;
            if sensitivity.wanted() || specificity.wanted() {
                let rates = quality::class_rates(context, model)?;
                sensitivity.store_rows(context, &rates.sensitivity, k)?;
                specificity.store_rows(context, &rates.specificity, k)?;
            }
            answers.fill(report.iter().map(|worker| worker.answers));
            accuracy.fill(report.iter().map(|worker| worker.accuracy));
            informedness.fill(report.iter().map(|worker| worker.informedness));
            information.fill(report.iter().map(|worker| worker.information));
            Ok(())
        })
    }
}

/// Confidence intervals for each worker's accuracy and each class's prior. They hold the figures that a fit of
/// these annotations with these options gives. `level` is their coverage (0 means 0.95). Each of the two kinds
/// that is asked for costs `resamples` more fits (0 means 100), on the threads, with random weights that are
/// the same in every call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_intervals(
    context: *mut tl_context,
    annotations: *const tl_annotations,
    options: *const tl_fit_options,
    level: f64,
    resamples: usize,
    accuracy_low: *mut f64,
    accuracy_high: *mut f64,
    n_workers: usize,
    prior_low: *mut f64,
    prior_high: *mut f64,
    n_classes: usize,
) -> tl_status {
    let defaults = IntervalOptions::default();
    let settings = IntervalOptions {
        level: if level == 0.0 { defaults.level } else { level },
        resamples: if resamples == 0 { defaults.resamples } else { resamples },
    };
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        call(context, |context| {
            let annotations = &handle(annotations, "annotations")?.0;
            let ends = |low, high, len, needed, name, names: [&'static str; 2]| {
                let (low, high) = (Out::new(low, len, names[0])?, Out::new(high, len, names[1])?);
                let unused = !low.wanted() && !high.wanted();
                ensure!(unused || len == needed, "{name} is {len}, but it must be {needed}");
                Ok((low, high))
            };
            let (workers, k) = (annotations.n_workers(), annotations.n_classes());
            let names = ["accuracy_low", "accuracy_high"];
            let accuracy = ends(accuracy_low, accuracy_high, n_workers, workers, "n_workers", names)?;
            let priors = ends(prior_low, prior_high, n_classes, k, "n_classes", ["prior_low", "prior_high"])?;
            let (options, mut found) = (fit_options(options)?, [Vec::new(), Vec::new()]);
            if accuracy.0.wanted() || accuracy.1.wanted() {
                found[0] = quality::accuracy_intervals(context, annotations, &options, &settings)?;
            }
            if priors.0.wanted() || priors.1.wanted() {
                found[1] = quality::prior_intervals(context, annotations, &options, &settings)?;
            }
            for ((low, high), found) in [accuracy, priors].into_iter().zip(found) {
                low.fill(found.iter().map(|interval| interval.low));
                high.fill(found.iter().map(|interval| interval.high));
            }
            Ok(())
        })
    }
}

/// How settled each task is. `len` is the number of tasks.
///  - `confidence`: the probability of its most probable class.
///  - `entropy`: that of its probabilities, in nats.
///  - `gain`: how much one more vote from a typical worker is expected to lower its Brier score.
///  - `ranking`: the tasks by falling gain, which is the order in which to buy votes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_task_report(
    context: *mut tl_context,
    model: *const tl_dawid_skene,
    confidence: *mut f64,
    entropy: *mut f64,
    gain: *mut f64,
    ranking: *mut i32,
    len: usize,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        call(context, |context| {
            let model = &handle(model, "model")?.0;
            check_len(len, [model.n_tasks()], "tasks")?;
            let confidence = Out::new(confidence, len, "confidence")?;
            let (entropy, gain) = (Out::new(entropy, len, "entropy")?, Out::new(gain, len, "gain")?);
            let ranking = Out::new(ranking, len, "ranking")?;
            let report = quality::task_report(context, model)?;
            if ranking.wanted() {
                let order = quality::rank_by_gain(context, &report)?;
                ranking.fill(order.iter().map(|&task| task as i32 + context.index_base));
            }
            confidence.fill(report.iter().map(|task| task.confidence));
            entropy.fill(report.iter().map(|task| task.entropy));
            gain.fill(report.iter().map(|task| task.gain));
            Ok(())
        })
    }
}

/// One worker's noise, or with TL_POOLED that of all the votes, ready for tl_compute_py and the other noise
/// functions. `k` is the number of classes. `py` is the model's prior, and `ps` the share of each label that
/// follows from it. noise_matrix[given][true] and inverse_noise_matrix[true][given] have columns that sum to
/// 1; a column that nothing is known of is the identity's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_noise_matrices(
    context: *mut tl_context,
    model: *const tl_dawid_skene,
    worker: i32,
    k: usize,
    ps: *mut f64,
    py: *mut f64,
    noise_matrix: *mut f64,
    inverse_noise_matrix: *mut f64,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        call(context, |context| {
            let model = &handle(model, "model")?.0;
            ensure!(k == model.n_classes(), "k is {k}, but the model has {} classes", model.n_classes());
            let worker = (worker != TL_POOLED).then(|| model.worker_index(context, worker)).transpose()?;
            let (ps, py, cells) = (Out::new(ps, k, "ps")?, Out::new(py, k, "py")?, memory::elements([k, k])?);
            let noise_matrix = Out::new(noise_matrix, cells, "noise_matrix")?;
            let inverse_noise_matrix = Out::new(inverse_noise_matrix, cells, "inverse_noise_matrix")?;
            let noise = quality::noise_matrices(context, model, worker)?;
            noise_matrix.store_rows(context, noise.noise_matrix.values(), k)?;
            inverse_noise_matrix.store_rows(context, noise.inverse_noise_matrix.values(), k)?;
            ps.fill(noise.ps);
            py.fill(noise.py);
            Ok(())
        })
    }
}
