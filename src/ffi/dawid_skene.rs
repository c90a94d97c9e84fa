//! Fitting, and reading a fitted model.

use super::annotations::{annotations_of_indices, tl_annotations};
use super::arguments::{check_len, free, get, handle, output};
use super::context::{Role, call, call_as, construct_as, tl_context};
use super::fit_options::{ESTIMATORS, fit_options, tl_fit_options};
use super::ids::{ids_of, tl_ids};
use super::status::tl_status;
use crate::annotations::Sizes;
use crate::dawid_skene::{Model, estimate_memory, fit};
use crate::error::ensure;
use crate::{Context, Result};

/// A fitted model: a class prior, a confusion matrix for each worker, and each task's posterior.
/// Immutable, so threads may share it.
pub struct tl_dawid_skene(pub(super) Model);

/// The body of an export that fills one array from a model. `shape` gives its axes, and `meaning` names them.
pub(super) unsafe fn read<T, const N: usize>(
    context: *mut tl_context,
    model: *const tl_dawid_skene,
    (out, len): (*mut T, usize),
    (meaning, shape): (&str, fn(&Model) -> [usize; N]),
    write: impl FnOnce(&mut Context, &Model, &mut [T]) -> Result<()>,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        call(context, |context| {
            let model = &handle(model, "model")?.0;
            check_len(len, shape(model), meaning)?;
            write(context, model, output(out, len, "out")?)
        })
    }
}

pub(super) const BY_TASK: (&str, fn(&Model) -> [usize; 1]) = ("tasks", |model| [model.n_tasks()]);

fn copy<T: Copy>(values: &[T], out: &mut [T]) -> Result<()> {
    out.copy_from_slice(values);
    Ok(())
}

/// From `n` rows of indices to each task's label in one call. `len` is the number of tasks; the other
/// arguments are as for tl_annotations_from_indices, tl_dawid_skene_fit and tl_dawid_skene_labels.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_fit_predict(
    context: *mut tl_context,
    tasks: *const i32,
    workers: *const i32,
    labels: *const i32,
    n: usize,
    n_tasks: usize,
    n_workers: usize,
    n_classes: usize,
    options: *const tl_fit_options,
    out: *mut i32,
    len: usize,
) -> tl_status {
    let sizes = Sizes { tasks: n_tasks, workers: n_workers, classes: n_classes };
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        call_as(Role::Collective, context, |context| {
            let annotations = annotations_of_indices(context, [tasks, workers, labels], n, sizes)?;
            check_len(len, [annotations.n_tasks()], "tasks")?;
            let out = output(out, len, "out")?;
            fit(context, &annotations, &fit_options(options)?)?.write_labels(context, out)
        })
    }
}

/// As tl_dawid_skene_fit_predict, to the [task][class] probabilities.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_fit_predict_proba(
    context: *mut tl_context,
    tasks: *const i32,
    workers: *const i32,
    labels: *const i32,
    n: usize,
    n_tasks: usize,
    n_workers: usize,
    n_classes: usize,
    options: *const tl_fit_options,
    out: *mut f64,
    len: usize,
) -> tl_status {
    let sizes = Sizes { tasks: n_tasks, workers: n_workers, classes: n_classes };
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        call_as(Role::Collective, context, |context| {
            let annotations = annotations_of_indices(context, [tasks, workers, labels], n, sizes)?;
            check_len(len, [annotations.n_tasks(), annotations.n_classes()], "tasks × classes")?;
            let out = output(out, len, "out")?;
            fit(context, &annotations, &fit_options(options)?)?.write_probas(context, out)
        })
    }
}

/// Fits a model. The result depends on the rows, and not on their order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_fit(
    context: *mut tl_context,
    annotations: *const tl_annotations,
    options: *const tl_fit_options,
    out: *mut *mut tl_dawid_skene,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        construct_as(Role::Collective, context, out, |context| {
            fit(context, &handle(annotations, "annotations")?.0, &fit_options(options)?).map(tl_dawid_skene)
        })
    }
}

/// Frees a model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_free(model: *mut tl_dawid_skene) {
    // SAFETY: the handle is NULL or live, and the caller gives it up.
    unsafe { free(model) }
}

/// The index of each task's most probable class, or TL_MISSING for a task with no votes, gold or classifier. A tie
/// (within 1e-12) goes to the lowest class. If you gave ids, tl_dawid_skene_ids says which task and class are which.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_labels(
    context: *mut tl_context,
    model: *const tl_dawid_skene,
    out: *mut i32,
    len: usize,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        read(context, model, (out, len), BY_TASK, |context, model, out| model.write_labels(context, out))
    }
}

/// For each task, 1 if its label won a tie, else 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_ties(
    context: *mut tl_context,
    model: *const tl_dawid_skene,
    out: *mut u8,
    len: usize,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        read(context, model, (out, len), BY_TASK, |context, model, out| {
            model
                .write_verdicts(context, out, |verdict| u8::from(verdict.is_some_and(|verdict| verdict.tied)))
        })
    }
}

/// The [task][class] probabilities. A task without votes has the prior.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_probas(
    context: *mut tl_context,
    model: *const tl_dawid_skene,
    out: *mut f64,
    len: usize,
) -> tl_status {
    let shape = |model: &Model| [model.n_tasks(), model.n_classes()];
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        read(context, model, (out, len), ("tasks × classes", shape), |context, model, out| {
            model.write_probas(context, out)
        })
    }
}

/// The share of each class.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_priors(
    context: *mut tl_context,
    model: *const tl_dawid_skene,
    out: *mut f64,
    len: usize,
) -> tl_status {
    let shape = |model: &Model| [model.n_classes()];
    // SAFETY: the pointers follow the header's contract.
    unsafe { read(context, model, (out, len), ("classes", shape), |_, model, out| copy(model.priors(), out)) }
}

/// The [worker][observed][true] probabilities of each answer, which sum to 1 over `observed`. All but the
/// robust estimator give 0 to a label that the worker never gave.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_errors(
    context: *mut tl_context,
    model: *const tl_dawid_skene,
    out: *mut f64,
    len: usize,
) -> tl_status {
    let shape = |model: &Model| [model.n_workers(), model.n_classes(), model.n_classes()];
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        read(context, model, (out, len), ("workers × classes × classes", shape), |context, model, out| {
            model.write_errors(context, 0..model.n_workers(), out)
        })
    }
}

/// One worker's [observed][true] matrix.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_worker_errors(
    context: *mut tl_context,
    model: *const tl_dawid_skene,
    worker: i32,
    out: *mut f64,
    len: usize,
) -> tl_status {
    let shape = |model: &Model| [model.n_classes(); 2];
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        read(context, model, (out, len), ("classes × classes", shape), |context, model, out| {
            let index = model.worker_index(context, worker)?;
            model.write_errors(context, index..index + 1, out)
        })
    }
}

/// Each iteration's value under the stop rule; higher is better. `len` is the number of iterations.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_loss_history(
    context: *mut tl_context,
    model: *const tl_dawid_skene,
    out: *mut f64,
    len: usize,
) -> tl_status {
    let shape = |model: &Model| [model.loss_history().len()];
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        read(context, model, (out, len), ("iterations", shape), |_, model, out| {
            copy(model.loss_history(), out)
        })
    }
}

/// Raises the warnings of the model's fit in the context again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_warnings(
    context: *mut tl_context,
    model: *const tl_dawid_skene,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        call(context, |context| {
            handle(model, "model").map(|model| context.warnings.extend(model.0.warnings()))
        })
    }
}

/// The number of tasks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_n_tasks(model: *const tl_dawid_skene) -> usize {
    // SAFETY: the handle is NULL or live.
    unsafe { get(model, |model| model.0.n_tasks()) }
}

/// The number of workers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_n_workers(model: *const tl_dawid_skene) -> usize {
    // SAFETY: the handle is NULL or live.
    unsafe { get(model, |model| model.0.n_workers()) }
}

/// The number of classes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_n_classes(model: *const tl_dawid_skene) -> usize {
    // SAFETY: the handle is NULL or live.
    unsafe { get(model, |model| model.0.n_classes()) }
}

/// How many iterations ran.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_n_iterations(model: *const tl_dawid_skene) -> usize {
    // SAFETY: the handle is NULL or live.
    unsafe { get(model, |model| model.0.loss_history().len()) }
}

/// 1 if the fit ended because it gained less than tol, or had nothing to iterate; else 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_converged(model: *const tl_dawid_skene) -> i32 {
    // SAFETY: the handle is NULL or live.
    unsafe { get(model, |model| i32::from(model.0.converged())) }
}

/// The log-likelihood of all the votes, as the last E-step saw it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_log_likelihood(model: *const tl_dawid_skene) -> f64 {
    // SAFETY: the handle is NULL or live.
    unsafe { get(model, |model| model.0.log_likelihood()) }
}

/// The TL_ESTIMATOR_ that was fitted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_estimator(model: *const tl_dawid_skene) -> i32 {
    let code = |model: &tl_dawid_skene| ESTIMATORS.iter().position(|known| known.1 == model.0.estimator());
    // SAFETY: the handle is NULL or live.
    unsafe { get(model, code) }.unwrap_or(0) as i32
}

/// The ids of TL_TASKS, TL_WORKERS or TL_CLASSES, which live as long as the model; NULL for another axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_ids(model: *const tl_dawid_skene, axis: i32) -> *const tl_ids {
    // SAFETY: the handle is NULL or live.
    unsafe { get(model, |model| ids_of(model.0.names(), axis)) }
}

/// About the most bytes that tl_annotations_from_indices and tl_dawid_skene_fit take together for these sizes,
/// beyond your own arrays. No size can be inferred, so none may be 0. Of the options, only the estimator is read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_estimate_memory(
    context: *mut tl_context,
    n: usize,
    n_tasks: usize,
    n_workers: usize,
    n_classes: usize,
    options: *const tl_fit_options,
    bytes: *mut u64,
) -> tl_status {
    let sizes = Sizes { tasks: n_tasks, workers: n_workers, classes: n_classes };
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        call(context, |context| {
            let estimator = fit_options(options)?.estimator;
            ensure!(
                n_tasks.min(n_workers).min(n_classes) > 0,
                "an estimate needs n_tasks, n_workers and n_classes, but one is 0"
            );
            copy(&[estimate_memory(context, n, sizes, estimator) as u64], output(bytes, 1, "bytes")?)
        })
    }
}

/// How far the fit believed its classifier, from 0 (ignored, or none was given) to 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_classifier_trust(model: *const tl_dawid_skene) -> f64 {
    // SAFETY: the handle is NULL or live.
    unsafe { get(model, |model| model.0.classifier_trust()) }
}
