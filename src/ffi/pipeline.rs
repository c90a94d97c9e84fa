//! What comes after a fit: predicting, updating, saving and loading.

use super::annotations::tl_annotations;
use super::arguments::{check_len, get, handle, input, optional_output, output, text};
use super::context::{Role, call, call_without_memory, construct, construct_as, tl_context};
use super::dawid_skene::tl_dawid_skene;
use super::fit_options::{fit_options, tl_fit_options};
use super::status::tl_status;
use crate::dawid_skene::{Model, near_copies};
use crate::error::ensure;
use crate::{Error, MISSING, memory};
use std::ffi::c_char;
use std::path::Path;

/// Labels new tasks without refitting. Workers and classes are matched by id, and a new worker is taken as
/// typical of the crowd. `n_tasks` is the annotations' and `n_classes` the model's. The outputs are as for
/// tl_dawid_skene_labels, _ties and _probas, with the model's classes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_predict(
    context: *mut tl_context,
    model: *const tl_dawid_skene,
    annotations: *const tl_annotations,
    n_tasks: usize,
    n_classes: usize,
    labels: *mut i32,
    ties: *mut u8,
    probas: *mut f64,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        call(context, |context| {
            let (model, annotations) = (&handle(model, "model")?.0, &handle(annotations, "annotations")?.0);
            let (tasks, k) = (annotations.n_tasks(), model.n_classes());
            ensure!(n_tasks == tasks, "n_tasks is {n_tasks}, but the annotations have {tasks}");
            ensure!(n_classes == k, "n_classes is {n_classes}, but the model has {k}");
            let (labels, ties) =
                (optional_output(labels, tasks, "labels")?, optional_output(ties, tasks, "ties")?);
            let probas = optional_output(probas, memory::elements([tasks, k])?, "probas")?;
            let predicted = model.predict(context, annotations)?;
            labels.map_or(Ok(()), |out| predicted.write_labels(context, out))?;
            ties.map_or(Ok(()), |out| predicted.write_ties(context, out))?;
            probas.map_or(Ok(()), |out| predicted.write_probas(context, out))
        })
    }
}

/// Labels one task of `n` votes, and allocates nothing. `workers` and `labels` are the model's indices
/// (tl_ids_find_ gives them); a worker that is TL_MISSING or beyond the model's is new. `probas` is required,
/// and `len` is the number of classes. `label` may be NULL. For thousands of votes, tl_dawid_skene_predict is faster.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_predict_task(
    context: *mut tl_context,
    model: *const tl_dawid_skene,
    workers: *const i32,
    labels: *const i32,
    n: usize,
    probas: *mut f64,
    len: usize,
    label: *mut i32,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        call_without_memory(Role::Local, context, &mut |context| {
            let model = &handle(model, "model")?.0;
            check_len(len, [model.n_classes()], "classes")?;
            let (workers, labels) = (input(workers, n, "workers")?, input(labels, n, "labels")?);
            let (probas, label) = (output(probas, len, "probas")?, optional_output(label, 1, "label")?);
            let verdict = model.predict_task(context, workers, labels, probas)?;
            label
                .unwrap_or_default()
                .fill(verdict.map_or(MISSING, |verdict| verdict.class as i32 + context.index_base));
            Ok(())
        })
    }
}

/// A new model that has also seen a batch of new tasks, without the old rows. Workers and classes are matched
/// by id, and new ones are added in sorted order; its tasks are the batch's. It keeps the model's estimator and
/// a fixed prior. Of the options, history and initial errors are refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_update(
    context: *mut tl_context,
    model: *const tl_dawid_skene,
    batch: *const tl_annotations,
    options: *const tl_fit_options,
    out: *mut *mut tl_dawid_skene,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        construct_as(Role::Collective, context, out, |context| {
            handle(model, "model")?
                .0
                .update(context, &handle(batch, "batch")?.0, &fit_options(options)?)
                .map(tl_dawid_skene)
        })
    }
}

/// For each worker, the lowest worker of its group of near-copies, which is itself if it has none. Workers who
/// voted on under a sixteenth of the tasks are not compared. Of the options, only the weights matter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_annotations_near_copies(
    context: *mut tl_context,
    annotations: *const tl_annotations,
    options: *const tl_fit_options,
    out: *mut i32,
    len: usize,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        call(context, |context| {
            let annotations = &handle(annotations, "annotations")?.0;
            check_len(len, [annotations.n_workers()], "workers")?;
            let (out, leaders) =
                (output(out, len, "out")?, near_copies(context, annotations, &fit_options(options)?)?);
            out.iter_mut().zip(leaders).for_each(|(out, leader)| *out = leader as i32 + context.index_base);
            Ok(())
        })
    }
}

/// How many bytes tl_dawid_skene_to_bytes writes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_n_bytes(model: *const tl_dawid_skene) -> usize {
    // SAFETY: the handle is NULL or live.
    unsafe { get(model, |model| model.0.saved_len()) }
}

/// Writes the whole model, in a format that is versioned, checksummed and the same on every CPU.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_to_bytes(
    context: *mut tl_context,
    model: *const tl_dawid_skene,
    out: *mut u8,
    len: usize,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        call(context, |_| {
            let model = &handle(model, "model")?.0;
            check_len(len, [model.saved_len()], "bytes")?;
            model.write_to(&mut output(out, len, "out")?).map_err(|error| Error::Io(error.to_string()))
        })
    }
}

/// Reads a saved model, which gives the same results bit for bit. Bytes that are truncated, altered or from a
/// newer release get TL_FORMAT_ERROR.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_from_bytes(
    context: *mut tl_context,
    bytes: *const u8,
    len: usize,
    out: *mut *mut tl_dawid_skene,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        construct(context, out, |context| {
            Model::from_bytes(context, input(bytes, len, "bytes")?).map(tl_dawid_skene)
        })
    }
}

/// As tl_dawid_skene_to_bytes, to a file with this UTF-8 path. After a failure, what was there is still there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_save(
    context: *mut tl_context,
    model: *const tl_dawid_skene,
    path: *const c_char,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        call(context, |context| handle(model, "model")?.0.save(context, Path::new(text(path, "path")?)))
    }
}

/// As tl_dawid_skene_from_bytes, from a file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_load(
    context: *mut tl_context,
    path: *const c_char,
    out: *mut *mut tl_dawid_skene,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        construct(context, out, |context| {
            Model::load(context, Path::new(text(path, "path")?)).map(tl_dawid_skene)
        })
    }
}
