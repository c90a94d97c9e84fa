/* What a fit says of workers and tasks, and agreement. */

#include "bridge.h"

void r_worker_report(call *c) {
    size_t n = tl_dawid_skene_n_workers(model(c)), k = tl_dawid_skene_n_classes(model(c));
    check(c, tl_dawid_skene_worker_report(c->context, model(c), add_reals(c, "answers", n),
                                          add_reals(c, "accuracy", n), add_reals(c, "informedness", n),
                                          add_reals(c, "information", n), add_matrix(c, "sensitivity", n, k),
                                          add_matrix(c, "specificity", n, k), n));
}

void r_task_report(call *c) {
    size_t n = tl_dawid_skene_n_tasks(model(c));
    check(c, tl_dawid_skene_task_report(c->context, model(c), add_reals(c, "confidence", n),
                                        add_reals(c, "entropy", n), add_reals(c, "gain", n),
                                        add_integers(c, "ranking", n), n));
}

void r_intervals(call *c) {
    size_t n = tl_annotations_n_workers(annotations(c)), k = tl_annotations_n_classes(annotations(c));
    double level = number(c, "level");
    if (level <= 0 || level >= 1) refuse("`level` is %g, but it must be between 0 and 1", level);
    double *accuracy = add_matrix(c, "accuracy", n, 2), *prior = add_matrix(c, "prior", k, 2);
    check(c, tl_dawid_skene_intervals(c->context, annotations(c), fit_options(c), level, count(c, "resamples"),
                                      accuracy, accuracy + n, n, prior, prior + k, k));
}

void r_score(call *c) {
    size_t k = tl_dawid_skene_n_classes(model(c)), n_scored;
    check(c, tl_dawid_skene_score_columns(c->context, model(c), column(c, "gold_tasks"), column(c, "gold_labels"),
                                          &n_scored, add_reals(c, "accuracy", 1), add_reals(c, "macro_f1", 1),
                                          add_reals(c, "log_loss", 1), add_reals(c, "brier", 1),
                                          add_reals(c, "calibration_error", 1), add_matrix(c, "confusion", k, k),
                                          k * k));
    add_number(c, "n_scored", (double)n_scored);
}

void r_noise_matrices(call *c) {
    size_t k = tl_dawid_skene_n_classes(model(c));
    int32_t worker = has(c, "worker") ? *indices(c, "worker", 1) : TL_POOLED;
    check(c, tl_dawid_skene_noise_matrices(c->context, model(c), worker, k, add_reals(c, "ps", k),
                                           add_reals(c, "py", k), add_matrix(c, "noise_matrix", k, k),
                                           add_matrix(c, "inverse_noise_matrix", k, k)));
}

void r_near_copies(call *c) {
    size_t n = tl_annotations_n_workers(annotations(c));
    check(c, tl_annotations_near_copies(c->context, annotations(c), fit_options(c), add_integers(c, "leaders", n), n));
}

void r_agreement(call *c) {
    static const choice measures[] = {{"nominal", TL_ALPHA_NOMINAL},
                                      {"ordinal", TL_ALPHA_ORDINAL},
                                      {"interval", TL_ALPHA_INTERVAL},
                                      {"fleiss", TL_FLEISS_KAPPA},
                                      {0}};
    size_t k = length_of(c, "class_values"), n = length_of(c, "weights");
    check(c, tl_annotations_agreement(c->context, annotations(c), chosen(c, "measure", measures),
                                      optional_reals(c, "class_values", k), k, optional_reals(c, "weights", n), n,
                                      add_reals(c, "agreement", 1)));
}
