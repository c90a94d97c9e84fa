//! The options of the table readers.

use crate::error::invalid;
use crate::ffi::arguments::{choice, free, new_handle, set, text};
use crate::ffi::context::{call, tl_context};
use crate::ffi::status::tl_status;
use crate::io::{Na, SimilarLabels, TableOptions};
use crate::{Error, Result, memory};
use std::ffi::c_char;

/// For each choice of the table options: decide from the file, and fail where it is ambiguous.
pub const TL_TABLE_DETECT: i32 = 0;
/// Header: the first row of the table names its columns.
pub const TL_HEADER_PRESENT: i32 = 1;
/// Header: there is none, and the columns are named "1", "2" and so on.
pub const TL_HEADER_ABSENT: i32 = 2;
/// A label such as NA or NaN is missing.
pub const TL_NA_MISSING: i32 = 1;
/// A label such as NA or NaN is a class.
pub const TL_NA_CLASS: i32 = 2;
/// Labels such as "cat" and "Cat", or "1" and "1.0", are one class.
pub const TL_SIMILAR_MERGE: i32 = 1;
/// Labels such as "cat" and "Cat", or "1" and "1.0", are different classes.
pub const TL_SIMILAR_KEEP: i32 = 2;

/// Column: the tasks (--task-column).
pub const TL_COLUMN_TASK: i32 = 0;
/// Column: the workers (--worker-column).
pub const TL_COLUMN_WORKER: i32 = 1;
/// Column: the labels (--label-column).
pub const TL_COLUMN_LABEL: i32 = 2;
/// Column: how many times each task counts (--count-column).
pub const TL_COLUMN_COUNT: i32 = 3;
/// Column: one more rater of a wide table (--raters).
pub const TL_COLUMN_RATER: i32 = 4;
/// Column: one more to leave out (--ignore).
pub const TL_COLUMN_IGNORED: i32 = 5;
/// Column: the class of the next column of probabilities (--classes).
pub const TL_COLUMN_CLASS: i32 = 6;

/// How to read a file. Messages name each option by its flag in the command line, given here in brackets.
/// Threads may share it while none changes it.
#[derive(Default)]
pub struct tl_table_options {
    checked: TableOptions,
    delimiter: i32,
    header: i32,
    na: i32,
    similar_labels: i32,
}

/// The checked options, or the defaults for NULL.
pub(super) unsafe fn table_options(options: *const tl_table_options) -> Result<TableOptions> {
    // SAFETY: the handle is NULL or live.
    let Some(options) = (unsafe { options.as_ref() }) else { return Ok(TableOptions::default()) };
    fn detect_or<T: Copy>(name: &str, value: i32, [a, b]: [(&str, T); 2]) -> Result<Option<T>> {
        choice(name, value, &[("TL_TABLE_DETECT", None), (a.0, Some(a.1)), (b.0, Some(b.1))])
    }
    let similar = [("TL_SIMILAR_MERGE", SimilarLabels::Merge), ("TL_SIMILAR_KEEP", SimilarLabels::Keep)];
    let delimiter = u8::try_from(options.delimiter)
        .map_err(|_| invalid!("the delimiter is {}, but it must be an ASCII character", options.delimiter))?;
    Ok(TableOptions {
        delimiter: Some(delimiter).filter(|&delimiter| delimiter != 0),
        header: detect_or(
            "header",
            options.header,
            [("TL_HEADER_PRESENT", true), ("TL_HEADER_ABSENT", false)],
        )?,
        na: detect_or("na", options.na, [("TL_NA_MISSING", Na::Missing), ("TL_NA_CLASS", Na::Class)])?,
        similar_labels: detect_or("similar_labels", options.similar_labels, similar)?,
        ..options.checked.clone()
    })
}

/// The default options; NULL if memory ran out.
#[unsafe(no_mangle)]
pub extern "C" fn tl_table_options_new() -> *mut tl_table_options {
    new_handle(tl_table_options::default())
}

/// Frees options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_table_options_free(options: *mut tl_table_options) {
    // SAFETY: the handle is NULL or live, and the caller gives it up.
    unsafe { free(options) }
}

/// The encoding of a file without a byte-order mark, such as "windows-1252"; UTF-8 by default (--encoding).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_table_options_set_encoding(
    context: *mut tl_context,
    options: *mut tl_table_options,
    encoding: *const c_char,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        call(context, |_| {
            let options = options.as_mut().ok_or(Error::NullPointer("options"))?;
            options.checked.encoding = Some(text(encoding, "encoding")?.to_owned());
            Ok(())
        })
    }
}

/// Names a column, for one of the TL_COLUMN_ purposes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_table_options_name_column(
    context: *mut tl_context,
    options: *mut tl_table_options,
    purpose: i32,
    name: *const c_char,
) -> tl_status {
    // SAFETY: the pointers follow the header's contract.
    unsafe {
        call(context, |_| {
            let options = &mut options.as_mut().ok_or(Error::NullPointer("options"))?.checked;
            let name = text(name, "name")?.to_owned();
            match purpose {
                TL_COLUMN_TASK => options.task_column = Some(name),
                TL_COLUMN_WORKER => options.worker_column = Some(name),
                TL_COLUMN_LABEL => options.label_column = Some(name),
                TL_COLUMN_COUNT => options.count_column = Some(name),
                TL_COLUMN_RATER => memory::push(&mut options.raters, name)?,
                TL_COLUMN_IGNORED => memory::push(&mut options.ignore, name)?,
                TL_COLUMN_CLASS => memory::push(&mut options.classes, name)?,
                _ => {
                    return Err(invalid!(
                        "purpose is {purpose}, but it must be one of the TL_COLUMN_ values"
                    ));
                }
            }
            Ok(())
        })
    }
}

/// The character between cells, or TL_TABLE_DETECT (--delimiter).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_table_options_set_delimiter(options: *mut tl_table_options, delimiter: i32) {
    // SAFETY: the handle is NULL or live.
    unsafe { set(options, |options| options.delimiter = delimiter) }
}

/// TL_TABLE_DETECT, TL_HEADER_PRESENT (--header) or TL_HEADER_ABSENT (--no-header).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_table_options_set_header(options: *mut tl_table_options, header: i32) {
    // SAFETY: the handle is NULL or live.
    unsafe { set(options, |options| options.header = header) }
}

/// Non-zero if the table has a column for each rater, whatever its columns are named (--wide).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_table_options_set_wide(options: *mut tl_table_options, wide: i32) {
    // SAFETY: the handle is NULL or live.
    unsafe { set(options, |options| options.checked.wide = wide != 0) }
}

/// TL_TABLE_DETECT, TL_NA_MISSING or TL_NA_CLASS (--na).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_table_options_set_na(options: *mut tl_table_options, na: i32) {
    // SAFETY: the handle is NULL or live.
    unsafe { set(options, |options| options.na = na) }
}

/// TL_TABLE_DETECT, TL_SIMILAR_MERGE or TL_SIMILAR_KEEP (--similar-labels).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tl_table_options_set_similar_labels(options: *mut tl_table_options, similar: i32) {
    // SAFETY: the handle is NULL or live.
    unsafe { set(options, |options| options.similar_labels = similar) }
}
