//! The annotations handle.

use super::arguments::{free, get, handle, input};
use super::columns::{column_of_strings, tl_column};
use super::context::{construct, tl_context};
use super::ids::{ids_of, tl_ids};
use super::status::tl_status;
use crate::annotations::{Annotations, Column, Sizes, check_row_count};
use crate::{Context, Result, memory};
use std::ffi::c_char;

/// Workers' votes on tasks, grouped for fitting. Immutable, so threads may share it.
///
/// A row whose label is missing is no vote, but its task and its worker exist. A worker may rate a task
/// more than once. The limits are 2^32 - 1 rows, 2^31 - 1 tasks, as many workers, and 65,536 classes.
pub struct tl_annotations(pub(super) Annotations);

pub(super) unsafe fn annotations_of_indices(
    context: &mut Context,
    [tasks, workers, labels]: [*const i32; 3],
    n: usize,
    sizes: Sizes,
) -> Result<Annotations> {
    check_row_count(n)?;
    // SAFETY: each array is NULL or has `n` elements.
    let (tasks, workers, labels) =
        unsafe { (input(tasks, n, "tasks")?, input(workers, n, "workers")?, input(labels, n, "labels")?) };
    Annotations::from_indices(context, tasks, workers, labels, sizes)
}

/// Numbers the three columns side by side, at about `nanoseconds` for them all.
fn annotations_of_ids<T: Sync>(
    context: &mut Context,
    columns: [T; 3],
    nanoseconds: usize,
    number: impl Fn(&T, &mut Context) -> Result<Column> + Sync,
) -> Result<tl_annotations> {
    let threads = context.threads_for(nanoseconds);
    let columns = context.map_calls(
        [threads.min(columns.len()), threads.div_ceil(columns.len())],
        columns.iter(),
        number,
    )?;
    Annotations::from_columns(context, &columns[0], &columns[1], &columns[2]).map(tl_annotations)
}

/// From `n` rows of dense indices; a label may be TL_MISSING. A count that is 0 is inferred from the largest
/// index, and is then refused if it is over 2^20 + 16 n.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_annotations_from_indices(
    context: *mut tl_context,
    tasks: *const i32,
    workers: *const i32,
    labels: *const i32,
    n: usize,
    n_tasks: usize,
    n_workers: usize,
    n_classes: usize,
    out: *mut *mut tl_annotations,
) -> tl_status {
    let sizes = Sizes { tasks: n_tasks, workers: n_workers, classes: n_classes };
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        construct(context, out, |context| {
            annotations_of_indices(context, [tasks, workers, labels], n, sizes).map(tl_annotations)
        })
    }
}

/// From `n` rows of arbitrary integers, which are numbered in increasing order. A label of TL_MISSING or
/// INT64_MIN is missing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_annotations_from_ids(
    context: *mut tl_context,
    tasks: *const i64,
    workers: *const i64,
    labels: *const i64,
    n: usize,
    out: *mut *mut tl_annotations,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        construct(context, out, |context| {
            check_row_count(n)?;
            let (tasks, workers, labels) =
                (input(tasks, n, "tasks")?, input(workers, n, "workers")?, input(labels, n, "labels")?);
            let columns = [(tasks, false), (workers, false), (labels, true)];
            annotations_of_ids(context, columns, 6 * n, |&(values, may_be_missing), context| {
                Column::from_integers(context, values, may_be_missing)
            })
        })
    }
}

/// From `n` rows of C strings, which are numbered in `strcmp` order. A NULL label is missing; all other
/// text, the empty string included, is an id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_annotations_from_strings(
    context: *mut tl_context,
    tasks: *const *const c_char,
    workers: *const *const c_char,
    labels: *const *const c_char,
    n: usize,
    out: *mut *mut tl_annotations,
) -> tl_status {
    struct Strings<'a>(&'a [*const c_char]);
    // SAFETY: the strings are only read, and outlive the call.
    unsafe impl Sync for Strings<'_> {}
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        construct(context, out, |context| {
            check_row_count(n)?;
            let columns =
                [input(tasks, n, "tasks")?, input(workers, n, "workers")?, input(labels, n, "labels")?];
            annotations_of_ids(context, columns.map(Strings), 50 * n, |strings, context| {
                column_of_strings(context, strings.0)
            })
        })
    }
}

/// From a [task][worker] matrix of class indices, with TL_MISSING where a worker gave no label. `n_classes`
/// may be 0, to infer it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_annotations_from_matrix(
    context: *mut tl_context,
    labels: *const i32,
    n_tasks: usize,
    n_workers: usize,
    n_classes: usize,
    out: *mut *mut tl_annotations,
) -> tl_status {
    let sizes = Sizes { tasks: n_tasks, workers: n_workers, classes: n_classes };
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        construct(context, out, |context| {
            let labels = input(labels, memory::elements([n_tasks, n_workers])?, "labels")?;
            Annotations::from_matrix(context, labels, sizes).map(tl_annotations)
        })
    }
}

/// From three columns of equal length, each with its own kind of id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_annotations_from_columns(
    context: *mut tl_context,
    tasks: *const tl_column,
    workers: *const tl_column,
    labels: *const tl_column,
    out: *mut *mut tl_annotations,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        construct(context, out, |context| {
            let (tasks, workers, labels) =
                (handle(tasks, "tasks")?, handle(workers, "workers")?, handle(labels, "labels")?);
            Annotations::from_columns(context, &tasks.0, &workers.0, &labels.0).map(tl_annotations)
        })
    }
}

/// Frees annotations. Models fitted to them stay valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_annotations_free(annotations: *mut tl_annotations) {
    // SAFETY: the handle is NULL or live, and the caller gives it up.
    unsafe { free(annotations) }
}

/// The number of rows that have a label.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_annotations_n_votes(annotations: *const tl_annotations) -> usize {
    // SAFETY: the handle is NULL or live.
    unsafe { get(annotations, |annotations| annotations.0.votes().len()) }
}

/// The number of tasks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_annotations_n_tasks(annotations: *const tl_annotations) -> usize {
    // SAFETY: the handle is NULL or live.
    unsafe { get(annotations, |annotations| annotations.0.n_tasks()) }
}

/// The number of workers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_annotations_n_workers(annotations: *const tl_annotations) -> usize {
    // SAFETY: the handle is NULL or live.
    unsafe { get(annotations, |annotations| annotations.0.n_workers()) }
}

/// The number of classes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_annotations_n_classes(annotations: *const tl_annotations) -> usize {
    // SAFETY: the handle is NULL or live.
    unsafe { get(annotations, |annotations| annotations.0.n_classes()) }
}

/// The ids of TL_TASKS, TL_WORKERS or TL_CLASSES, which live as long as the annotations; NULL for another axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_annotations_ids(annotations: *const tl_annotations, axis: i32) -> *const tl_ids {
    // SAFETY: the handle is NULL or live.
    unsafe { get(annotations, |annotations| ids_of(annotations.0.names(), axis)) }
}
