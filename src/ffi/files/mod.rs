//! The C functions that read files, and their options.

pub mod options;

use self::options::{table_options, tl_table_options};
use super::annotations::tl_annotations;
use super::arguments::{check_len, free, get, handle, output, set, text};
use super::columns::tl_column;
use super::context::{call, construct, tl_context};
use super::ids::tl_ids;
use super::status::tl_status;
use crate::annotations::Ids;
use crate::error::{ensure, invalid};
use crate::io::{ExampleFiles, Input, VoteFile, read_examples, read_gold, read_votes};
use crate::{Context, Error, Result, memory};
use std::ffi::c_char;
use std::path::Path;

/// The votes in a file. Immutable, so threads may share it.
///
/// A file is CSV, TSV or JSON Lines: long, with columns named task, worker and label or the like, or wide, with
/// a column for each rater. Ids are strings. A row may have 16 MiB, and a table 2^20 columns. An ambiguous file is
/// a TL_FORMAT_ERROR whose message names the line, and the option that settles it.
pub struct tl_table(VoteFile);

/// One label and one row of probabilities for each example, from files. Immutable, so threads may share it.
pub struct tl_example_files(ExampleFiles);

unsafe fn open(path: *const c_char, name: &'static str) -> Result<Input<'static>> {
    // SAFETY: the path is NULL or a C string.
    Input::open(Path::new(unsafe { text(path, name) }?))
}

unsafe fn read_table(
    context: &mut Context,
    path: *const c_char,
    options: *const tl_table_options,
    classes: *const tl_ids,
) -> Result<VoteFile> {
    // SAFETY: each pointer is NULL or live, and `classes` came from `ids_of`.
    unsafe {
        read_votes(context, open(path, "path")?, &table_options(options)?, classes.cast::<Ids>().as_ref())
    }
}

/// Reads the votes in the file at a UTF-8 `path`, as described at tl_table. It refuses a table with a column of
/// counts, which tl_table_read keeps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_annotations_from_file(
    context: *mut tl_context,
    path: *const c_char,
    options: *const tl_table_options,
    out: *mut *mut tl_annotations,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        construct(context, out, |context| {
            let votes = read_table(context, path, options, std::ptr::null())?;
            ensure!(
                votes.counts.is_none(),
                "the table has counts ({}); use tl_table_read",
                votes.description
            );
            votes.annotations(context).map(tl_annotations)
        })
    }
}

/// Reads the votes in the file at a UTF-8 `path`. `classes` may be NULL; if it is a model's, labels are matched
/// to them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_table_read(
    context: *mut tl_context,
    path: *const c_char,
    options: *const tl_table_options,
    classes: *const tl_ids,
    out: *mut *mut tl_table,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe { construct(context, out, |context| read_table(context, path, options, classes).map(tl_table)) }
}

/// Groups a table's votes for a fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_annotations_from_table(
    context: *mut tl_context,
    table: *const tl_table,
    out: *mut *mut tl_annotations,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        construct(context, out, |context| handle(table, "table")?.0.annotations(context).map(tl_annotations))
    }
}

/// The number of tasks if the table has a column of counts, and otherwise 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_table_n_counts(table: *const tl_table) -> usize {
    // SAFETY: the handle is NULL or live.
    unsafe { get(table, |table| table.0.counts.as_ref().map_or(0, Vec::len)) }
}

/// Copies out how many times each task counts, ready for tl_fit_options_set_weights.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_table_counts(
    context: *mut tl_context,
    table: *const tl_table,
    out: *mut f64,
    len: usize,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        call(context, |_| {
            let counts = handle(table, "table")?.0.counts.as_ref();
            let counts = counts.ok_or_else(|| invalid!("the table has no column of counts"))?;
            check_len(len, [counts.len()], "tasks")?;
            output(out, len, "out")?.copy_from_slice(counts);
            Ok(())
        })
    }
}

/// Frees a table. What was made from it stays valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_table_free(table: *mut tl_table) {
    // SAFETY: the handle is NULL or live, and the caller gives it up.
    unsafe { free(table) }
}

/// Reads a table of tasks and their true labels into two new columns, ready for
/// tl_fit_options_set_gold_columns. `classes` may be NULL; if it is the annotations', labels are matched to them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_gold_read(
    context: *mut tl_context,
    path: *const c_char,
    options: *const tl_table_options,
    classes: *const tl_ids,
    tasks: *mut *mut tl_column,
    labels: *mut *mut tl_column,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract, and `classes` came from `ids_of`.
    unsafe {
        [tasks, labels].into_iter().for_each(|out| set(out, |out| *out = std::ptr::null_mut()));
        call(context, |context| {
            let tasks = tasks.as_mut().ok_or(Error::NullPointer("tasks"))?;
            let labels = labels.as_mut().ok_or(Error::NullPointer("labels"))?;
            let classes = classes.cast::<Ids>().as_ref();
            let [first, second] = read_gold(context, open(path, "path")?, &table_options(options)?, classes)?;
            let (first, second) = (memory::boxed(tl_column(first))?, memory::boxed(tl_column(second))?);
            (*tasks, *labels) = (Box::into_raw(first), Box::into_raw(second));
            Ok(())
        })
    }
}

/// Reads labels and probabilities, each from a `.npy` array or a table. A label is the name of a column of the
/// probabilities, or its number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_example_files_read(
    context: *mut tl_context,
    labels_path: *const c_char,
    probs_path: *const c_char,
    options: *const tl_table_options,
    out: *mut *mut tl_example_files,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        construct(context, out, |context| {
            let (labels, probs) = (open(labels_path, "labels_path")?, open(probs_path, "probs_path")?);
            read_examples(context, labels, probs, &table_options(options)?).map(tl_example_files)
        })
    }
}

/// The number of examples.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_example_files_n_examples(files: *const tl_example_files) -> usize {
    // SAFETY: the handle is NULL or live.
    unsafe { get(files, |files| files.0.labels.len()) }
}

/// The number of classes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_example_files_n_classes(files: *const tl_example_files) -> usize {
    // SAFETY: the handle is NULL or live.
    unsafe { get(files, |files| files.0.probabilities.classes) }
}

/// Copies out each example's label, as the index of its column.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_example_files_labels(
    context: *mut tl_context,
    files: *const tl_example_files,
    out: *mut i32,
    len: usize,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        call(context, |context| {
            let labels = &handle(files, "files")?.0.labels;
            check_len(len, [labels.len()], "examples")?;
            output(out, len, "out")?
                .iter_mut()
                .zip(labels)
                .for_each(|(out, label)| *out = label + context.index_base);
            Ok(())
        })
    }
}

/// Copies out the probabilities, as [example][class].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_example_files_pred_probs(
    context: *mut tl_context,
    files: *const tl_example_files,
    out: *mut f64,
    len: usize,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        call(context, |context| {
            let file = &handle(files, "files")?.0.probabilities;
            check_len(len, [file.rows, file.classes], "examples by classes")?;
            file.write(context.layout, output(out, len, "out")?);
            Ok(())
        })
    }
}

/// Points `out` at the label that stands for each class. The strings live as long as `files`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_example_files_classes(
    context: *mut tl_context,
    files: *const tl_example_files,
    out: *mut *const c_char,
    len: usize,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        call(context, |_| {
            let classes = &handle(files, "files")?.0.class_labels;
            check_len(len, [classes.len()], "classes")?;
            output(out, len, "out")?
                .iter_mut()
                .enumerate()
                .for_each(|(class, out)| *out = classes.c_string(class));
            Ok(())
        })
    }
}

/// Frees what tl_example_files_read made.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_example_files_free(files: *mut tl_example_files) {
    // SAFETY: the handle is NULL or live, and the caller gives it up.
    unsafe { free(files) }
}
