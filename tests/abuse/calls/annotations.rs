//! Annotations, columns and ids.

use super::{Step, handles};
use crate::host::{Host, ask, call};
use crate::inputs::cells;
use std::ffi::c_char;
use truelabel::MISSING;
use truelabel::ffi::annotations::*;
use truelabel::ffi::columns::*;
use truelabel::ffi::ids::*;

handles!(tl_annotations: tl_annotations_free, tl_column: tl_column_free);

pub const STEPS: &[Step] =
    &[other_columns, from_matrix, from_ids, from_strings, from_indices, from_columns, describe];

/// What a column holds, for each row.
pub type Values<'a> = &'a dyn Fn(usize) -> Option<usize>;

pub fn index_columns(h: &mut Host, n: usize) -> [*const i32; 3] {
    [0, 1, 2].map(|axis| h.indices(n, |h, row| h.crowd.vote(row)[axis]))
}

/// The numbers of tasks, workers and classes, or 0 to have them inferred.
pub fn declared(h: &mut Host) -> [usize; 3] {
    [h.crowd.tasks, h.crowd.workers, h.crowd.classes].map(|count| if h.wants() { 0 } else { h.count(count) })
}

fn ids(h: &mut Host, n: usize, values: Values) -> *const i64 {
    // Close ids and scattered ones are numbered in different ways.
    let gap = if h.seed.is_multiple_of(2) { 1 } else { 1 << 40 };
    let odd = [i64::MIN, i64::MIN + 1, MISSING.into(), -1, i64::MAX];
    h.array(n, &odd, |_, row| values(row).map_or(i64::MIN, |value| value as i64 * gap))
}

fn strings(h: &mut Host, n: usize, values: Values) -> *const *const c_char {
    let odd = h.odd_texts();
    h.array(n, &odd, |h, row| values(row).map_or(std::ptr::null(), |value| h.text(format!("{value:05}"))))
}

/// A column with the host's usual kind of id.
pub fn column(h: &mut Host, n: usize, count: usize, values: Values) -> *mut tl_column {
    let n = h.count(n);
    match if h.spoils() { h.random.u64(..3) } else { h.seed % 3 } {
        0 => call!(
            h,
            tl_column_from_indices(h.indices(n, |_, row| values(row)), n, h.count(count), h.out_handle())
        ),
        1 => call!(h, tl_column_from_ids(ids(h, n, values), n, h.out_handle())),
        _ => call!(h, tl_column_from_strings(strings(h, n, values), n, h.out_handle())),
    };
    h.handle()
}

/// The tasks and the classes of some gold.
pub fn gold_columns(h: &mut Host) -> [*mut tl_column; 2] {
    let (crowd, n) = (h.crowd, h.crowd.tasks.div_ceil(2));
    [column(h, n, crowd.tasks, &Some), column(h, n, crowd.classes, &|task| Some(task % crowd.classes))]
}

fn other_columns(h: &mut Host) {
    let (n, tasks) = (h.count(h.crowd.votes), h.crowd.tasks);
    call!(h, tl_column_from_ids_i32(h.indices(n, |_, row| Some(row % tasks * 1000)), n, h.out_handle()));
    call!(h, tl_column_from_ids(ids(h, n, &|row| Some(row % tasks)), n, h.out_handle()));
    let levels = column(h, tasks, tasks, &|row| Some(tasks - 1 - row % tasks));
    call!(h, tl_column_from_levels(h.indices(n, |_, row| Some(row % tasks)), n, levels, h.out_handle()));
    ask!(h, tl_column_len(h.handle()));
}

fn from_matrix(h: &mut Host) {
    let (tasks, workers) = (h.count(h.crowd.tasks), h.count(h.crowd.workers.min(8)));
    let labels = h.indices(cells(tasks, workers), |h, cell| h.crowd.vote(cell)[2]);
    call!(h, tl_annotations_from_matrix(labels, tasks, workers, declared(h)[2], h.out_handle()));
}

fn from_ids(h: &mut Host) {
    let (crowd, n) = (h.crowd, h.count(h.crowd.votes));
    let [tasks, workers, labels] = [0, 1, 2].map(|axis| ids(h, n, &|row| crowd.vote(row)[axis]));
    call!(h, tl_annotations_from_ids(tasks, workers, labels, n, h.out_handle()));
}

fn from_strings(h: &mut Host) {
    let (crowd, n) = (h.crowd, h.count(h.crowd.votes));
    let [tasks, workers, labels] = [0, 1, 2].map(|axis| strings(h, n, &|row| crowd.vote(row)[axis]));
    call!(h, tl_annotations_from_strings(tasks, workers, labels, n, h.out_handle()));
}

fn from_indices(h: &mut Host) {
    let n = h.count(h.crowd.votes);
    let ([tasks, workers, labels], [n_tasks, n_workers, k]) = (index_columns(h, n), declared(h));
    call!(h, tl_annotations_from_indices(tasks, workers, labels, n, n_tasks, n_workers, k, h.out_handle()));
}

fn from_columns(h: &mut Host) {
    let (crowd, counts) = (h.crowd, declared(h));
    let [tasks, workers, labels] =
        [0, 1, 2].map(|axis| column(h, crowd.votes, counts[axis], &|row| crowd.vote(row)[axis]));
    call!(h, tl_annotations_from_columns(tasks, workers, labels, h.out_handle()));
}

/// Some annotations, with their numbers of tasks, workers and classes.
pub fn annotations(h: &mut Host) -> (*mut tl_annotations, [usize; 3]) {
    let votes = h.handle();
    let tasks = ask!(h, tl_annotations_n_tasks(votes));
    (votes, [tasks, ask!(h, tl_annotations_n_workers(votes)), ask!(h, tl_annotations_n_classes(votes))])
}

fn describe(h: &mut Host) {
    ask!(h, tl_annotations_n_votes(h.handle()));
    let ids = ask!(h, tl_annotations_ids(h.handle(), h.choice(3)));
    describe_ids(h, ids);
}

pub fn describe_ids(h: &mut Host, ids: *const tl_ids) {
    let count = ask!(h, tl_ids_len(ids));
    let len = h.count(count);
    ask!(h, tl_ids_kind(ids));
    call!(h, tl_ids_integers(ids, h.out(len), len));
    call!(h, tl_ids_strings(ids, h.out::<usize>(len).cast(), len));
    ask!(h, tl_ids_find_integer(h.context, ids, h.any_of(&[i64::MIN, -1, 0, 1, 1 << 31, i64::MAX])));
    ask!(h, tl_ids_find_string(h.context, ids, h.name("00001")));
}
