//! Figures for a whole set of votes: agreement, and scores against gold.

use super::Out;
use crate::dawid_skene::{Gold, Model};
use crate::ffi::annotations::tl_annotations;
use crate::ffi::arguments::{check_len, choice, handle, optional_input, output};
use crate::ffi::columns::tl_column;
use crate::ffi::context::{call, tl_context};
use crate::ffi::dawid_skene::tl_dawid_skene;
use crate::ffi::fit_options::{gold_of_columns, gold_of_indices};
use crate::ffi::status::tl_status;
use crate::quality::{self, Agreement, AgreementOptions};
use crate::{Context, Result};

/// Agreement: Krippendorff's alpha, for classes without an order.
pub const TL_ALPHA_NOMINAL: i32 = 0;
/// Agreement: Krippendorff's alpha, for classes that are ranks.
pub const TL_ALPHA_ORDINAL: i32 = 1;
/// Agreement: Krippendorff's alpha, for classes that are numbers.
pub const TL_ALPHA_INTERVAL: i32 = 2;
/// Agreement: Fleiss' kappa. Where tasks have unequal numbers of votes, each still counts the same.
pub const TL_FLEISS_KAPPA: i32 = 3;

const MEASURES: [(&str, Agreement); 4] = [
    ("TL_ALPHA_NOMINAL", Agreement::NominalAlpha),
    ("TL_ALPHA_ORDINAL", Agreement::OrdinalAlpha),
    ("TL_ALPHA_INTERVAL", Agreement::IntervalAlpha),
    ("TL_FLEISS_KAPPA", Agreement::FleissKappa),
];

/// How far the votes agree on the tasks that have two or more: 1 is perfect and 0 is chance. It fails if
/// there is no such task, or if all their votes are the same.
///
/// `class_values` are the numbers that the classes stand for in the ordinal and interval alpha. NULL means
/// their ids, which must then be numbers, unless there are only two. `weights` count each task so many
/// times; NULL means once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_annotations_agreement(
    context: *mut tl_context,
    annotations: *const tl_annotations,
    measure: i32,
    class_values: *const f64,
    n_classes: usize,
    weights: *const f64,
    n_tasks: usize,
    out: *mut f64,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        call(context, |context| {
            let (annotations, out) = (&handle(annotations, "annotations")?.0, output(out, 1, "out")?);
            let options = AgreementOptions {
                class_values: optional_input(class_values, n_classes, "class_values")?,
                weights: optional_input(weights, n_tasks, "weights")?,
            };
            out[0] =
                quality::agreement(context, annotations, choice("measure", measure, &MEASURES)?, &options)?;
            Ok(())
        })
    }
}

/// Scores a model against the known classes of `n` tasks, which its fit should not have been told. Tasks that
/// it lacks or has no label for are left out, with a warning; `*n_scored` are left.
///  - `*accuracy`: the share with the right label. `*macro_f1`: the mean F1 of the classes that occur.
///  - `*log_loss`: the mean of -ln p for the true class, with p taken as at least 1e-10.
///  - `*brier`: the mean squared distance from the probabilities to the truth, from 0 to 2.
///  - `*calibration_error`: the mean gap between confidence and accuracy, in ten equal ranges of confidence.
///  - `confusion`: the [label][true] counts. `len` is classes × classes, unless it is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_score(
    context: *mut tl_context,
    model: *const tl_dawid_skene,
    tasks: *const i32,
    labels: *const i32,
    n: usize,
    n_scored: *mut usize,
    accuracy: *mut f64,
    macro_f1: *mut f64,
    log_loss: *mut f64,
    brier: *mut f64,
    calibration_error: *mut f64,
    confusion: *mut f64,
    len: usize,
) -> tl_status {
    let means = [accuracy, macro_f1, log_loss, brier, calibration_error];
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        call(context, |context| {
            let (model, gold) = (&handle(model, "model")?.0, gold_of_indices(context, tasks, labels, n)?);
            score(context, model, &gold, n_scored, means, (confusion, len))
        })
    }
}

/// As tl_dawid_skene_score, with the gold matched to the model by id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_dawid_skene_score_columns(
    context: *mut tl_context,
    model: *const tl_dawid_skene,
    tasks: *const tl_column,
    labels: *const tl_column,
    n_scored: *mut usize,
    accuracy: *mut f64,
    macro_f1: *mut f64,
    log_loss: *mut f64,
    brier: *mut f64,
    calibration_error: *mut f64,
    confusion: *mut f64,
    len: usize,
) -> tl_status {
    let means = [accuracy, macro_f1, log_loss, brier, calibration_error];
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        call(context, |context| {
            let (model, gold) = (&handle(model, "model")?.0, gold_of_columns(context, tasks, labels)?);
            score(context, model, &gold, n_scored, means, (confusion, len))
        })
    }
}

unsafe fn score(
    context: &mut Context,
    model: &Model,
    gold: &Gold,
    n_scored: *mut usize,
    [accuracy, macro_f1, log_loss, brier, calibration_error]: [*mut f64; 5],
    (confusion, len): (*mut f64, usize),
) -> Result<()> {
    let scores = quality::score(context, model, gold)?;
    // SAFETY: the caller vouches that each output is NULL or has the stated size.
    let (n_scored, confusion, means) = unsafe {
        let means = [
            (Out::new(accuracy, 1, "accuracy")?, scores.accuracy),
            (Out::new(macro_f1, 1, "macro_f1")?, scores.macro_f1),
            (Out::new(log_loss, 1, "log_loss")?, scores.log_loss),
            (Out::new(brier, 1, "brier")?, scores.brier),
            (Out::new(calibration_error, 1, "calibration_error")?, scores.calibration_error),
        ];
        (Out::new(n_scored, 1, "n_scored")?, Out::new(confusion, len, "confusion")?, means)
    };
    if confusion.wanted() {
        check_len(len, [model.n_classes(); 2], "classes × classes")?;
        let counts = quality::confusion(context, model, gold)?;
        confusion.store_rows(context, &counts, model.n_classes())?;
    }
    n_scored.fill([scores.n_tasks]);
    means.into_iter().for_each(|(out, mean)| out.fill([mean]));
    Ok(())
}
