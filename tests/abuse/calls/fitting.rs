//! Fitting a model, reading it, and putting it to work.

use super::annotations::{annotations, declared, describe_ids, gold_columns, index_columns};
use super::{Step, handles};
use crate::host::{Host, ask, call};
use crate::inputs::cells;
use truelabel::ffi::dawid_skene::*;
use truelabel::ffi::fit_options::*;
use truelabel::ffi::pipeline::*;

handles!(tl_fit_options: tl_fit_options_free, tl_dawid_skene: tl_dawid_skene_free);

pub const STEPS: &[Step] = &[options, one_call, tell, fit, read, predict, save, options, update, read];

fn options(h: &mut Host) {
    let options = ask!(h, tl_fit_options_new());
    h.adopt(options);
    let n_iter = if h.is_wild() { h.any_of(&[1, 5, 40]) } else { 3 };
    ask!(h, tl_fit_options_set_estimator(h.handle(), h.choice(4)));
    ask!(h, tl_fit_options_set_stop(h.handle(), h.integer(h.seed as i32 / 4 % 2)));
    ask!(h, tl_fit_options_set_n_iter(h.handle(), h.repetitions(n_iter)));
    ask!(h, tl_fit_options_set_tol(h.handle(), h.real(1e-5)));
}

/// Adds what is already known to the options. The first four sound hosts, one for each estimator, know nothing.
fn tell(h: &mut Host) {
    let wants = |h: &mut Host| if h.is_wild() { h.wants() } else { h.seed >= 4 };
    let [tasks, workers, k] = annotations(h).1.map(|count| h.count(count));
    if wants(h) {
        let n = tasks / 2;
        call!(h, tl_fit_options_set_gold(h.handle(), h.indices(n, |_, task| Some(task)), h.labels(n), n));
    }
    if wants(h) && h.random.bool() | !h.is_wild() {
        let [tasks, labels] = gold_columns(h);
        call!(h, tl_fit_options_set_gold_columns(h.handle(), tasks, labels));
    }
    if wants(h) {
        call!(h, tl_fit_options_set_prior(h.handle(), h.shares(k), k));
    }
    if wants(h) {
        call!(h, tl_fit_options_set_weights(h.handle(), h.amounts(tasks, 3.0), tasks));
    }
    if wants(h) {
        call!(
            h,
            tl_fit_options_set_history(h.handle(), h.amounts(cells(workers, cells(k, k)), 2.0), workers, k)
        );
    }
    if wants(h) {
        call!(h, tl_fit_options_set_initial_errors(h.handle(), h.noise(workers, k), workers, k));
    }
    if wants(h) {
        call!(h, tl_fit_options_set_classifier(h.handle(), h.pred_probs(tasks, k), tasks, k));
    }
    if wants(h) && h.random.bool() | !h.is_wild() {
        call!(h, tl_fit_options_set_classifier_f32(h.handle(), h.pred_probs(tasks, k), tasks, k));
    }
}

fn one_call(h: &mut Host) {
    let n = h.count(h.crowd.votes);
    let ([tasks, workers, labels], [n_tasks, n_workers, k]) = (index_columns(h, n), declared(h));
    let (options, len) = (h.handle(), h.count(h.crowd.tasks));
    call!(h, tl_dawid_skene_estimate_memory(h.count(n), n_tasks, n_workers, k, options, h.out(1)));
    let out = h.out(len);
    call!(h, tl_dawid_skene_fit_predict(tasks, workers, labels, n, n_tasks, n_workers, k, options, out, len));
    let len = cells(len, h.crowd.classes);
    let out = h.out_shares(len);
    call!(
        h,
        tl_dawid_skene_fit_predict_proba(tasks, workers, labels, n, n_tasks, n_workers, k, options, out, len)
    );
}

fn fit(h: &mut Host) {
    call!(h, tl_dawid_skene_fit(h.handle(), h.handle(), h.out_handle()));
}

fn update(h: &mut Host) {
    call!(h, tl_dawid_skene_update(h.handle(), h.handle(), h.handle(), h.out_handle()));
}

/// A model, with its numbers of tasks, workers and classes.
pub fn model(h: &mut Host) -> (*mut tl_dawid_skene, [usize; 3]) {
    let model = h.handle();
    let tasks = ask!(h, tl_dawid_skene_n_tasks(model));
    (model, [tasks, ask!(h, tl_dawid_skene_n_workers(model)), ask!(h, tl_dawid_skene_n_classes(model))])
}

fn read(h: &mut Host) {
    let (model, [tasks, workers, k]) = model(h);
    let len = h.count(tasks);
    call!(h, tl_dawid_skene_labels(model, h.out_indices(len, k), len));
    call!(h, tl_dawid_skene_ties(model, h.out_flags(len), len));
    let len = h.count(tasks * k);
    call!(h, tl_dawid_skene_probas(model, h.out_shares(len), len));
    let len = h.count(k);
    call!(h, tl_dawid_skene_priors(model, h.out_shares(len), len));
    let len = h.count(workers * k * k);
    call!(h, tl_dawid_skene_errors(model, h.out_shares(len), len));
    let len = h.count(k * k);
    call!(h, tl_dawid_skene_worker_errors(model, h.integer(h.base), h.out_shares(len), len));
    let iterations = ask!(h, tl_dawid_skene_n_iterations(model));
    let len = h.count(iterations);
    call!(h, tl_dawid_skene_loss_history(model, h.out_reals(len), len));
    call!(h, tl_dawid_skene_warnings(model));
    ask!(h, tl_dawid_skene_converged(model));
    ask!(h, tl_dawid_skene_estimator(model));
    let log_likelihood = ask!(h, tl_dawid_skene_log_likelihood(model));
    h.check_finite("the log-likelihood", log_likelihood);
    let trust = ask!(h, tl_dawid_skene_classifier_trust(model));
    h.check_finite("the trust in the classifier", trust);
    let ids = ask!(h, tl_dawid_skene_ids(model, h.choice(3)));
    describe_ids(h, ids);
}

fn predict(h: &mut Host) {
    let ((model, [.., k]), (votes, [tasks, workers, _])) = (model(h), annotations(h));
    let [tasks, workers, k] = [tasks, workers, k].map(|count| h.count(count));
    let (labels, ties, probas) = (h.out_indices(tasks, k), h.out_flags(tasks), h.out_shares(cells(tasks, k)));
    call!(h, tl_dawid_skene_predict(model, votes, tasks, k, labels, ties, probas));
    call!(h, tl_annotations_near_copies(votes, h.handle(), h.out_indices(workers, workers), workers));
    let n = h.any_of(&[0, 1, 5, 2000]);
    let [_, workers, labels] = index_columns(h, n);
    call!(h, tl_dawid_skene_predict_task(model, workers, labels, n, h.out_shares(k), k, h.out_indices(1, k)));
}

fn save(h: &mut Host) {
    let model = h.handle();
    let size = ask!(h, tl_dawid_skene_n_bytes(model));
    let len = h.count(size);
    call!(h, tl_dawid_skene_to_bytes(model, h.output(len, |_| true), len));
    let saved = call!(h, tl_dawid_skene_save(model, h.path("model")));
    let bytes = std::fs::read(h.folder.path().join("model")).unwrap_or_default();
    assert!(!saved || h.is_wild() || bytes.len() == size);
    let len = h.count(bytes.len());
    let bytes = h.array(len, &[0, 1, 255], |_, index| bytes.get(index).copied().unwrap_or(0));
    call!(h, tl_dawid_skene_from_bytes(bytes, len, h.out_handle()));
    call!(h, tl_dawid_skene_load(h.path("model"), h.out_handle()));
}
