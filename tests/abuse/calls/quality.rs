//! Reports on workers and tasks, and CROWDLAB.

use super::annotations::{annotations, gold_columns};
use super::fitting::model;
use super::{Step, handles};
use crate::host::{Host, ask, call};
use crate::inputs::cells;
use std::ptr::null;
use truelabel::ffi::quality::crowdlab::*;
use truelabel::ffi::quality::data::*;
use truelabel::ffi::quality::reports::*;

handles!(tl_crowdlab: tl_crowdlab_free);

pub const STEPS: &[Step] = &[agreement, score, reports, intervals, with_classifier, read_crowdlab];

fn agreement(h: &mut Host) {
    let (votes, sizes) = annotations(h);
    let [tasks, _, k] = sizes.map(|count| h.count(count));
    let values = if h.wants() { null() } else { h.amounts(k, 5.0) };
    let weights = if h.wants() { h.amounts(tasks, 3.0) } else { null() };
    call!(h, tl_annotations_agreement(votes, h.choice(4), values, k, weights, tasks, h.out_reals(1)));
}

fn score(h: &mut Host) {
    let (model, [tasks, _, k]) = model(h);
    let (n, len) = (h.count(tasks), h.count(k * k));
    macro_rules! score {
        ($function:ident($($gold:expr),*)) => {
            call!(h, $function(model, $($gold,)* h.out(1), h.out_shares(1), h.out_shares(1), h.out_reals(1), h.out_reals(1),
                h.out_shares(1), h.out_reals(len), len))
        };
    }
    score!(tl_dawid_skene_score(h.indices(n, |_, task| Some(task)), h.labels(n), n));
    let [tasks, labels] = gold_columns(h);
    score!(tl_dawid_skene_score_columns(tasks, labels));
}

fn reports(h: &mut Host) {
    let (model, [tasks, workers, k]) = model(h);
    let len = h.count(workers);
    let answers = h.out_reals(len);
    let [accuracy, informedness, information] = [len; 3].map(|len| h.out_reals_or_nan(len));
    let [hits, rejections] = [cells(len, k); 2].map(|len| h.out_reals_or_nan(len));
    call!(
        h,
        tl_dawid_skene_worker_report(
            model,
            answers,
            accuracy,
            informedness,
            information,
            hits,
            rejections,
            len
        )
    );
    let len = h.count(tasks);
    let (confidence, entropy, gain) = (h.out_shares(len), h.out_reals(len), h.out_reals(len));
    call!(h, tl_dawid_skene_task_report(model, confidence, entropy, gain, h.out_indices(len, tasks), len));
    let (worker, k) = (h.any_of(&[TL_POOLED, h.base]), h.count(k));
    let [ps, py, noise, inverse] = [k, k, cells(k, k), cells(k, k)].map(|len| h.out_shares(len));
    call!(h, tl_dawid_skene_noise_matrices(model, h.integer(worker), k, ps, py, noise, inverse));
}

fn intervals(h: &mut Host) {
    let (votes, sizes) = annotations(h);
    let [_, workers, k] = sizes.map(|count| h.count(count));
    let (options, level, resamples) = (h.handle(), h.real(0.9), h.repetitions(10));
    let [low, high] = [workers; 2].map(|len| h.out_reals_or_nan(len));
    let [least, most] = [k; 2].map(|len| h.out_shares(len));
    call!(h, tl_dawid_skene_intervals(votes, options, level, resamples, low, high, workers, least, most, k));
}

fn with_classifier(h: &mut Host) {
    let (votes, sizes) = annotations(h);
    let ([n, _, k], others) = (sizes.map(|count| h.count(count)), h.count(h.crowd.tasks));
    macro_rules! all_three {
        ($fit:ident, $majority:ident, $active:ident) => {
            let probs = h.pred_probs(n, k);
            let calibrate = h.random.i32(0..2);
            call!(h, $fit(votes, probs, n, k, h.choice(2), calibrate, h.out_handle()));
            call!(h, $majority(votes, probs, n, k, h.out_indices(n, sizes[2].max(k))));
            call!(
                h,
                $active(
                    votes,
                    probs,
                    n,
                    k,
                    h.pred_probs(others, k),
                    others,
                    h.out_reals(n),
                    h.out_reals(others)
                )
            );
        };
    }
    all_three!(tl_crowdlab_fit, tl_majority_vote, tl_active_learning_scores);
    all_three!(tl_crowdlab_fit_f32, tl_majority_vote_f32, tl_active_learning_scores_f32);
}

fn read_crowdlab(h: &mut Host) {
    let found = h.handle();
    let k = ask!(h, tl_crowdlab_n_classes(found));
    let tasks = ask!(h, tl_crowdlab_n_tasks(found));
    let len = h.count(tasks);
    let (labels, quality, agreement) = (h.out_indices(len, k), h.out_reals(len), h.out_reals_or_nan(len));
    call!(
        h,
        tl_crowdlab_tasks(found, labels, quality, agreement, h.out(len), h.out_reals(cells(len, k)), len)
    );
    let workers = ask!(h, tl_crowdlab_n_workers(found));
    let len = h.count(workers);
    let [quality, agreement, weight] = [len; 3].map(|len| h.out_reals_or_nan(len));
    call!(h, tl_crowdlab_workers(found, quality, agreement, weight, h.out(len), h.out_indices(len, k), len));
    let (weight, temperature) =
        (ask!(h, tl_crowdlab_model_weight(found)), ask!(h, tl_crowdlab_temperature(found)));
    h.check_finite("the classifier's weight", weight);
    h.check_finite("the temperature", temperature);
}
