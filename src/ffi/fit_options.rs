//! The options of a fit.

use super::arguments::{choice, free, handle, input, new_handle, optional_input, set};
use super::columns::tl_column;
use super::context::{call, tl_context};
use super::status::tl_status;
use crate::annotations::Column;
use crate::dawid_skene::{Classifier, Estimator, FitOptions, Gold, Stop, WorkerTables};
use crate::noise::{Floats, Probabilities};
use crate::{Context, Error, Result, memory};

/// Estimator: maximum likelihood, with a full matrix for each worker.
pub const TL_ESTIMATOR_CLASSIC: i32 = 1;
/// Estimator: one accuracy for each worker.
pub const TL_ESTIMATOR_ONE_COIN: i32 = 2;
/// Estimator: vote shares, with no iteration.
pub const TL_ESTIMATOR_MAJORITY: i32 = 3;
/// Estimator: shrunk matrices and calibrated probabilities. The default.
pub const TL_ESTIMATOR_ROBUST: i32 = 0;

/// Stop rule: the log-likelihood for each vote. The default.
pub const TL_STOP_LIKELIHOOD: i32 = 0;
/// Stop rule: crowd-kit's objective, which can fall and so end a fit early. It gives crowd-kit's numbers.
pub const TL_STOP_CROWD_KIT: i32 = 1;

pub(super) const ESTIMATORS: [(&str, Estimator); 4] = [
    ("TL_ESTIMATOR_ROBUST", Estimator::Robust),
    ("TL_ESTIMATOR_CLASSIC", Estimator::Classic),
    ("TL_ESTIMATOR_ONE_COIN", Estimator::OneCoin),
    ("TL_ESTIMATOR_MAJORITY", Estimator::Majority),
];
const STOPS: [(&str, Stop); 2] =
    [("TL_STOP_LIKELIHOOD", Stop::Likelihood), ("TL_STOP_CROWD_KIT", Stop::CrowdKit)];

/// The settings of a fit, and what you already know. Threads may share it while none changes it.
#[derive(Default)]
pub struct tl_fit_options {
    estimator: i32,
    stop: i32,
    n_iter: Option<usize>,
    tol: Option<f64>,
    gold: Option<Gold>,
    prior: Option<Vec<f64>>,
    weights: Option<Vec<f64>>,
    history: Option<WorkerTables>,
    initial_errors: Option<WorkerTables>,
    classifier: Option<Classifier>,
}

/// The checked options, or the defaults for NULL.
pub(super) unsafe fn fit_options<'a>(options: *const tl_fit_options) -> Result<FitOptions<'a>> {
    let defaults = FitOptions::default();
    // SAFETY: the handle is NULL or live.
    let Some(options) = (unsafe { options.as_ref() }) else { return Ok(defaults) };
    Ok(FitOptions {
        estimator: choice("the estimator", options.estimator, &ESTIMATORS)?,
        stop: choice("the stop rule", options.stop, &STOPS)?,
        n_iter: options.n_iter.unwrap_or(defaults.n_iter),
        tol: options.tol.unwrap_or(defaults.tol),
        gold: options.gold.as_ref(),
        prior: options.prior.as_deref(),
        weights: options.weights.as_deref(),
        history: options.history.as_ref(),
        initial_errors: options.initial_errors.as_ref(),
        classifier: options.classifier.as_ref(),
    })
}

/// The body of a setter that copies an array.
unsafe fn store(
    context: *mut tl_context,
    options: *mut tl_fit_options,
    change: impl FnOnce(&mut Context, &mut tl_fit_options) -> Result<()>,
) -> tl_status {
    // SAFETY: each handle is NULL or live, and used by this thread alone.
    unsafe {
        call(context, |context| change(context, options.as_mut().ok_or(Error::NullPointer("options"))?))
    }
}

/// The default options; NULL if memory ran out.
#[unsafe(no_mangle)]
pub extern "C" fn tl_fit_options_new() -> *mut tl_fit_options {
    new_handle(tl_fit_options::default())
}

/// Frees options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_fit_options_free(options: *mut tl_fit_options) {
    // SAFETY: the handle is NULL or live, and the caller gives it up.
    unsafe { free(options) }
}

/// One of TL_ESTIMATOR_.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_fit_options_set_estimator(options: *mut tl_fit_options, estimator: i32) {
    // SAFETY: the handle is NULL or live.
    unsafe { set(options, |options| options.estimator = estimator) }
}

/// One of TL_STOP_, for the classic and one-coin estimators.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_fit_options_set_stop(options: *mut tl_fit_options, stop: i32) {
    // SAFETY: the handle is NULL or live.
    unsafe { set(options, |options| options.stop = stop) }
}

/// The most iterations; 100 by default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_fit_options_set_n_iter(options: *mut tl_fit_options, n_iter: usize) {
    // SAFETY: the handle is NULL or live.
    unsafe { set(options, |options| options.n_iter = Some(n_iter)) }
}

/// The fit ends when an iteration gains less than this; 1e-5 by default. -INFINITY runs all n_iter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_fit_options_set_tol(options: *mut tl_fit_options, tol: f64) {
    // SAFETY: the handle is NULL or live.
    unsafe { set(options, |options| options.tol = Some(tol)) }
}

pub(super) unsafe fn gold_of_indices(
    context: &mut Context,
    tasks: *const i32,
    labels: *const i32,
    n: usize,
) -> Result<Gold> {
    // SAFETY: each array is NULL or has `n` elements.
    let (tasks, labels) = unsafe { (input(tasks, n, "tasks")?, input(labels, n, "labels")?) };
    let most = crate::annotations::MAX_IDS;
    let columns = (
        Column::from_indices(context, "tasks", tasks, most)?,
        Column::from_indices(context, "labels", labels, most)?,
    );
    Gold::new(context, columns.0, columns.1)
}

/// Gold labels: `n` tasks whose class is known, as indices into the annotations that will be fitted. The fit
/// warns of tasks that they lack, and fails on a class that they lack. `n` = 0 removes the gold.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_fit_options_set_gold(
    context: *mut tl_context,
    options: *mut tl_fit_options,
    tasks: *const i32,
    labels: *const i32,
    n: usize,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        store(context, options, |context, options| {
            gold_of_indices(context, tasks, labels, n).map(|gold| options.gold = (n > 0).then_some(gold))
        })
    }
}

pub(super) unsafe fn gold_of_columns(
    context: &Context,
    tasks: *const tl_column,
    labels: *const tl_column,
) -> Result<Gold> {
    // SAFETY: each handle is NULL or live.
    let (tasks, labels) = unsafe { (handle(tasks, "tasks")?, handle(labels, "labels")?) };
    Gold::new(context, tasks.0.try_clone()?, labels.0.try_clone()?)
}

/// Gold labels, matched to the annotations by id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_fit_options_set_gold_columns(
    context: *mut tl_context,
    options: *mut tl_fit_options,
    tasks: *const tl_column,
    labels: *const tl_column,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        store(context, options, |context, options| {
            gold_of_columns(context, tasks, labels).map(|gold| options.gold = Some(gold))
        })
    }
}

unsafe fn copy_of(values: *const f64, len: usize, name: &'static str) -> Result<Option<Vec<f64>>> {
    // SAFETY: the array is NULL or has `len` elements.
    unsafe { optional_input(values, len, name) }?.map(memory::copied).transpose()
}

/// Class shares that are known, and so held fixed. They sum to 1. NULL removes them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_fit_options_set_prior(
    context: *mut tl_context,
    options: *mut tl_fit_options,
    prior: *const f64,
    n_classes: usize,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        store(context, options, |_, options| {
            copy_of(prior, n_classes, "prior").map(|prior| options.prior = prior)
        })
    }
}

/// How many times each task counts, for tables of vote patterns with a count. NULL removes the weights.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_fit_options_set_weights(
    context: *mut tl_context,
    options: *mut tl_fit_options,
    weights: *const f64,
    n_tasks: usize,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        store(context, options, |_, options| {
            copy_of(weights, n_tasks, "weights").map(|weights| options.weights = weights)
        })
    }
}

/// Workers' histories: [worker][observed][true] counts of earlier answers, added in every iteration. NULL
/// removes them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_fit_options_set_history(
    context: *mut tl_context,
    options: *mut tl_fit_options,
    history: *const f64,
    n_workers: usize,
    n_classes: usize,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        store(context, options, |context, options| {
            let values =
                optional_input(history, memory::elements([n_workers, n_classes, n_classes])?, "history")?;
            options.history = values
                .map(|values| WorkerTables::history(context, values, n_workers, n_classes))
                .transpose()?;
            Ok(())
        })
    }
}

/// The [worker][observed][true] matrices for the first iteration. They are only a starting point. NULL
/// removes them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_fit_options_set_initial_errors(
    context: *mut tl_context,
    options: *mut tl_fit_options,
    errors: *const f64,
    n_workers: usize,
    n_classes: usize,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        store(context, options, |context, options| {
            let values =
                optional_input(errors, memory::elements([n_workers, n_classes, n_classes])?, "errors")?;
            options.initial_errors = values
                .map(|values| WorkerTables::errors(context, values, n_workers, n_classes))
                .transpose()?;
            Ok(())
        })
    }
}

unsafe fn set_classifier<T>(
    context: *mut tl_context,
    options: *mut tl_fit_options,
    pred_probs: *const T,
    shape: [usize; 2],
) -> tl_status
where
    for<'a> &'a [T]: Into<Floats<'a>>,
{
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        store(context, options, |context, options| {
            let values = optional_input(pred_probs, memory::elements(shape)?, "pred_probs")?;
            let view = values
                .map(|values| Probabilities::new(context, "pred_probs", values, shape[0], shape[1]))
                .transpose()?;
            options.classifier = view.map(|view| Classifier::new(&view)).transpose()?;
            Ok(())
        })
    }
}

/// A classifier's [task][class] probabilities, made without seeing these tasks' votes. The fit learns how far to
/// trust them, and then labels tasks without votes too. NULL removes them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_fit_options_set_classifier(
    context: *mut tl_context,
    options: *mut tl_fit_options,
    pred_probs: *const f64,
    n_tasks: usize,
    n_classes: usize,
) -> tl_status {
    // SAFETY: the same contract.
    unsafe { set_classifier(context, options, pred_probs, [n_tasks, n_classes]) }
}

/// As tl_fit_options_set_classifier, from floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_fit_options_set_classifier_f32(
    context: *mut tl_context,
    options: *mut tl_fit_options,
    pred_probs: *const f32,
    n_tasks: usize,
    n_classes: usize,
) -> tl_status {
    // SAFETY: the same contract.
    unsafe { set_classifier(context, options, pred_probs, [n_tasks, n_classes]) }
}
