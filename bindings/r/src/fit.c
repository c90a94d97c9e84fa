/* Fitting, updating and predicting, and reading a model. */

#include "bridge.h"

const choice estimators[] = {{"robust", TL_ESTIMATOR_ROBUST},
                             {"classic", TL_ESTIMATOR_CLASSIC},
                             {"one-coin", TL_ESTIMATOR_ONE_COIN},
                             {"majority", TL_ESTIMATOR_MAJORITY},
                             {0}};

static const choice stops[] = {{"likelihood", TL_STOP_LIKELIHOOD}, {"crowd-kit", TL_STOP_CROWD_KIT}, {0}};

static void set_knowledge(call *c, tl_fit_options *options) {
    size_t n_workers = tl_annotations_n_workers(annotations(c)), k = tl_annotations_n_classes(annotations(c));
    size_t n_prior = length_of(c, "prior"), n_weights = length_of(c, "weights");
    if (has(c, "gold_tasks")) {
        check(c, tl_fit_options_set_gold_columns(c->context, options, column(c, "gold_tasks"),
                                                 column(c, "gold_labels")));
    }
    check(c, tl_fit_options_set_prior(c->context, options, optional_reals(c, "prior", n_prior), n_prior));
    check(c, tl_fit_options_set_weights(c->context, options, optional_reals(c, "weights", n_weights), n_weights));
    const double *history = optional_reals(c, "history", n_workers * k * k);
    check(c, tl_fit_options_set_history(c->context, options, history, n_workers, k));
    const double *errors = optional_reals(c, "initial_errors", n_workers * k * k);
    check(c, tl_fit_options_set_initial_errors(c->context, options, errors, n_workers, k));
    matrix probs = optional_matrix(c, "pred_probs");
    check(c, tl_fit_options_set_classifier(c->context, options, probs.values, probs.rows, probs.columns));
}

const tl_fit_options *fit_options(call *c) {
    tl_fit_options *options = c->fit_options = allocated(tl_fit_options_new());
    if (has(c, "estimator")) {
        tl_fit_options_set_estimator(options, chosen(c, "estimator", estimators));
        tl_fit_options_set_stop(options, chosen(c, "stop", stops));
        tl_fit_options_set_n_iter(options, count(c, "n_iter"));
        tl_fit_options_set_tol(options, number(c, "tol"));
    }
    set_knowledge(c, options);
    return options;
}

void r_fit(call *c) {
    const tl_fit_options *options = fit_options(c);
    SEXP handle = add_model(c);
    tl_dawid_skene *fitted;
    tl_status status = tl_dawid_skene_fit(c->context, annotations(c), options, &fitted);
    adopt_model(c, handle, fitted, status);
}

void r_estimate_memory(call *c) {
    c->fit_options = allocated(tl_fit_options_new());
    tl_fit_options_set_estimator(c->fit_options, chosen(c, "estimator", estimators));
    uint64_t bytes;
    check(c, tl_dawid_skene_estimate_memory(c->context, count(c, "n_votes"), count(c, "n_tasks"),
                                            count(c, "n_workers"), count(c, "n_classes"), c->fit_options, &bytes));
    add_number(c, "bytes", (double)bytes);
}

void r_update(call *c) {
    const tl_dawid_skene *earlier = model(c);
    const tl_fit_options *options = fit_options(c);
    SEXP handle = add_model(c);
    tl_dawid_skene *fitted;
    tl_status status = tl_dawid_skene_update(c->context, earlier, annotations(c), options, &fitted);
    adopt_model(c, handle, fitted, status);
}

void r_predict(call *c) {
    enum { CLASS, PROB, TIE };
    static const choice types[] = {{"class", CLASS}, {"prob", PROB}, {"tie", TIE}, {0}};
    int32_t type = chosen(c, "type", types);
    const tl_dawid_skene *m = model(c);
    size_t n = tl_annotations_n_tasks(annotations(c)), k = tl_dawid_skene_n_classes(m);
    int32_t *labels = type == CLASS ? add_integers(c, "labels", n) : NULL;
    double *probas = type == PROB ? add_matrix(c, "probas", n, k) : NULL;
    uint8_t *ties = type == TIE ? SCRATCH(uint8_t, n) : NULL;
    check(c, tl_dawid_skene_predict(c->context, m, annotations(c), n, k, labels, ties, probas));
    if (ties) add_flags(c, "ties", ties, n);
}

void r_describe(call *c) {
    const tl_dawid_skene *m = model(c);
    size_t k = tl_dawid_skene_n_classes(m), n_iterations = tl_dawid_skene_n_iterations(m);
    for (const choice *each = estimators; each->name; each++) {
        if (each->value == tl_dawid_skene_estimator(m)) add(c, "estimator", Rf_mkString(each->name));
    }
    add(c, "converged", Rf_ScalarLogical(tl_dawid_skene_converged(m)));
    add_number(c, "log_likelihood", tl_dawid_skene_log_likelihood(m));
    add_number(c, "classifier_trust", tl_dawid_skene_classifier_trust(m));
    check(c, tl_dawid_skene_priors(c->context, m, add_reals(c, "prior", k), k));
    check(c, tl_dawid_skene_loss_history(c->context, m, add_reals(c, "loss_history", n_iterations), n_iterations));
}

void r_ids(call *c) {
    static const char *const names[] = {[TL_TASKS] = "tasks", [TL_WORKERS] = "workers", [TL_CLASSES] = "classes"};
    int *are_indices = LOGICAL(add(c, "are_indices", Rf_allocVector(LGLSXP, 3)));
    for (int32_t axis = 0; axis < 3; axis++) {
        const tl_ids *ids = tl_dawid_skene_ids(model(c), axis);
        are_indices[axis] = tl_ids_kind(ids) == TL_IDS_INDICES;
        add_ids(c, names[axis], ids);
    }
}

void r_warnings(call *c) { check(c, tl_dawid_skene_warnings(c->context, model(c))); }

void r_labels(call *c) {
    size_t n = tl_dawid_skene_n_tasks(model(c));
    check(c, tl_dawid_skene_labels(c->context, model(c), add_integers(c, "labels", n), n));
}

void r_ties(call *c) {
    size_t n = tl_dawid_skene_n_tasks(model(c));
    uint8_t *ties = SCRATCH(uint8_t, n);
    check(c, tl_dawid_skene_ties(c->context, model(c), ties, n));
    add_flags(c, "ties", ties, n);
}

void r_probas(call *c) {
    size_t n = tl_dawid_skene_n_tasks(model(c)), k = tl_dawid_skene_n_classes(model(c));
    check(c, tl_dawid_skene_probas(c->context, model(c), add_matrix(c, "probas", n, k), n * k));
}

void r_errors(call *c) {
    size_t n = tl_dawid_skene_n_workers(model(c)), k = tl_dawid_skene_n_classes(model(c));
    double *errors = REAL(add(c, "errors", Rf_alloc3DArray(REALSXP, (int)n, (int)k, (int)k)));
    check(c, tl_dawid_skene_errors(c->context, model(c), errors, n * k * k));
}

void r_worker_errors(call *c) {
    size_t k = tl_dawid_skene_n_classes(model(c));
    int32_t worker = *indices(c, "worker", 1);
    check(c, tl_dawid_skene_worker_errors(c->context, model(c), worker, add_matrix(c, "errors", k, k), k * k));
}
