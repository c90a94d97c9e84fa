/* The context, a fit and its outputs. */
#include <pthread.h>

#include "crowd.h"

typedef struct {
    int32_t labels[T];
    double probas[T * K], priors[K], errors[W * K * K], last_worker[K * K];
} outputs;

static outputs read_outputs(tl_context *c, const tl_dawid_skene *model, int32_t base) {
    outputs out;
    CHECK_OK(c, tl_dawid_skene_labels(c, model, out.labels, T));
    CHECK_OK(c, tl_dawid_skene_probas(c, model, out.probas, T * K));
    CHECK_OK(c, tl_dawid_skene_priors(c, model, out.priors, K));
    CHECK_OK(c, tl_dawid_skene_errors(c, model, out.errors, W * K * K));
    CHECK_OK(c, tl_dawid_skene_worker_errors(c, model, base + W - 1, out.last_worker, K * K));
    return out;
}

static void check_meaning(const outputs *out, const crowd *votes) {
    int right = 0;
    for (int task = 0; task < T; task++) {
        const double *row = out->probas + task * K;
        CHECK_NEAR(row[0] + row[1] + row[2], 1, 1e-12);
        for (int class = 0; class < K; class++) CHECK(row[class] <= row[out->labels[task]] + 1e-12);
        right += out->labels[task] == votes->truth[task];
    }
    CHECK(right >= 50);
    CHECK_NEAR(out->priors[0] + out->priors[1] + out->priors[2], 1, 1e-12);
    for (int column = 0; column < W * K; column++) {
        const double *top = out->errors + column / K * K * K + column % K;
        CHECK_NEAR(top[0] + top[K] + top[2 * K], 1, 1e-8);
    }
    CHECK(memcmp(out->last_worker, out->errors + (W - 1) * K * K, sizeof out->last_worker) == 0);
}

static void check_transposed(const outputs *fortran, const outputs *c) {
    for (int task = 0; task < T; task++) CHECK(fortran->labels[task] == c->labels[task] + 1);
    for (int i = 0; i < T * K; i++) CHECK(fortran->probas[i / K + T * (i % K)] == c->probas[i]);
    for (int i = 0; i < K * K; i++) CHECK(fortran->last_worker[i / K + K * (i % K)] == c->last_worker[i]);
    for (int i = 0; i < W * K * K; i++)
        CHECK(fortran->errors[i / (K * K) + W * (i / K % K + K * (i % K))] == c->errors[i]);
    CHECK(SAME(fortran->priors, c->priors));
}

static void every_way_in_agrees(tl_context *c, tl_context *fortran, int32_t estimator) {
    crowd votes = make_crowd(1, 0), from_one = make_crowd(1, 1);
    tl_fit_options *options = options_for(estimator);
    tl_annotations *annotations = annotate(c, &votes);
    tl_dawid_skene *model = fit(c, annotations, estimator == TL_ESTIMATOR_ROBUST ? NULL : options);
    tl_annotations_free(annotations);
    CHECK(tl_dawid_skene_estimator(model) == estimator && tl_dawid_skene_converged(model) == 1);
    CHECK(tl_dawid_skene_n_tasks(model) == T && tl_dawid_skene_n_workers(model) == W &&
          tl_dawid_skene_n_classes(model) == K);
    CHECK(tl_ids_len(tl_dawid_skene_ids(model, TL_WORKERS)) == W && tl_dawid_skene_ids(model, 3) == NULL);
    CHECK(tl_dawid_skene_log_likelihood(model) < 0);
    outputs out = read_outputs(c, model, 0), transposed = read_outputs(fortran, model, 1), once;
    check_meaning(&out, &votes);
    check_transposed(&transposed, &out);

    CHECK_OK(NULL, tl_dawid_skene_fit_predict(NULL, votes.tasks, votes.workers, votes.labels, N, 0, 0, 0, options,
                                              once.labels, T));
    CHECK_OK(c, tl_dawid_skene_fit_predict_proba(c, votes.tasks, votes.workers, votes.labels, N, T, W, K, options,
                                                 once.probas, T * K));
    CHECK(SAME(once.labels, out.labels) && SAME(once.probas, out.probas));
    CHECK_OK(fortran, tl_dawid_skene_fit_predict(fortran, from_one.tasks, from_one.workers, from_one.labels, N, 0, 0, 0,
                                                 options, once.labels, T));
    CHECK_OK(fortran, tl_dawid_skene_fit_predict_proba(fortran, from_one.tasks, from_one.workers, from_one.labels, N, 0,
                                                       0, 0, options, once.probas, T * K));
    CHECK(SAME(once.labels, transposed.labels) && SAME(once.probas, transposed.probas));
    tl_dawid_skene_free(model);
    tl_fit_options_free(options);
}

static void ties_and_tasks_without_votes(tl_context *c) {
    const int32_t votes[] = {1, 0, 1, 1, TL_MISSING, TL_MISSING};
    tl_annotations *annotations;
    CHECK_OK(c, tl_annotations_from_matrix(c, votes, 3, 2, 3, &annotations));
    tl_fit_options *options = options_for(TL_ESTIMATOR_MAJORITY);
    tl_dawid_skene *model = fit(c, annotations, options);
    CHECK(warns(c, TL_WARN_UNSEEN_CLASS, "class 2"));
    int32_t labels[3];
    uint8_t ties[3];
    CHECK_OK(c, tl_dawid_skene_labels(c, model, labels, 3));
    CHECK_OK(c, tl_dawid_skene_ties(c, model, ties, 3));
    CHECK(labels[0] == 0 && labels[1] == 1 && labels[2] == TL_MISSING && ties[0] == 1 && ties[1] == 0 && ties[2] == 0);
    tl_dawid_skene_free(model);
    model = fit(c, annotations, NULL);
    CHECK(warns(c, TL_WARN_NOT_IDENTIFIABLE, "three raters") && warns(c, TL_WARN_UNSEEN_CLASS, "\n"));
    tl_dawid_skene_free(model);
    tl_fit_options_free(options);
    tl_annotations_free(annotations);
}

static void iterations_and_warnings(tl_context *c, const tl_annotations *annotations) {
    tl_fit_options *options = options_for(TL_ESTIMATOR_CLASSIC);
    tl_fit_options_set_n_iter(options, 2);
    tl_dawid_skene *model = fit(c, annotations, options);
    CHECK(warns(c, TL_WARN_NOT_CONVERGED, "2 iterations") && !tl_dawid_skene_converged(model));
    double start[2], history[7], other[7];
    CHECK_OK(c, tl_dawid_skene_loss_history(c, model, start, 2));
    CHECK(tl_context_warnings(c) == 0 && !*tl_context_warning_text(c));
    CHECK_OK(c, tl_dawid_skene_warnings(c, model));
    CHECK(warns(c, TL_WARN_NOT_CONVERGED, "2 iterations"));
    tl_dawid_skene_free(model);

    tl_fit_options_set_n_iter(options, 7);
    tl_fit_options_set_tol(options, -INFINITY);
    model = fit(c, annotations, options);
    CHECK(tl_context_warnings(c) == 0 && tl_dawid_skene_n_iterations(model) == 7);
    CHECK_OK(c, tl_dawid_skene_loss_history(c, model, history, 7));
    CHECK(history[0] == start[0] && history[1] == start[1]);
    for (int i = 1; i < 7; i++) CHECK(history[i] >= history[i - 1] - 1e-12);
    tl_dawid_skene_free(model);

    tl_fit_options_set_stop(options, TL_STOP_CROWD_KIT);
    model = fit(c, annotations, options);
    CHECK_OK(c, tl_dawid_skene_loss_history(c, model, other, 7));
    CHECK(!SAME(other, history));
    tl_dawid_skene_free(model);
    tl_fit_options_free(options);
}

static void bad_settings_fail_the_call_that_uses_them(const tl_annotations *annotations) {
    tl_context *c = tl_context_new();
    tl_fit_options *options = options_for(4);
    tl_dawid_skene *model;
    CHECK(!*tl_context_error(c) && !*tl_context_warning_text(c));
#define REFUSED(text) \
    CHECK_NO_HANDLE(c, model, tl_dawid_skene_fit(c, annotations, options, &model), TL_INVALID_ARGUMENT, text)
    REFUSED("estimator is 4");
    tl_fit_options_set_estimator(options, TL_ESTIMATOR_CLASSIC);
    tl_fit_options_set_stop(options, -1);
    REFUSED("stop rule is -1");
    tl_fit_options_set_stop(options, TL_STOP_LIKELIHOOD);
    tl_fit_options_set_tol(options, NAN);
    REFUSED("tol is NaN");
    tl_fit_options_set_tol(options, 1e-3);
    tl_context_set_index_base(c, 2);
    REFUSED("index base is 2");
    tl_context_set_index_base(c, 0);
    tl_context_set_layout(c, 2);
    REFUSED("layout is 2");
    tl_context_set_layout(c, TL_ROW_MAJOR);
    CHECK_NO_HANDLE(c, model, tl_dawid_skene_fit(c, NULL, options, &model), TL_NULL_POINTER, "annotations");
    CHECK_FAILS(c, tl_dawid_skene_fit(c, annotations, options, NULL), TL_NULL_POINTER, "out");
    tl_context_set_threads(c, SIZE_MAX);
    tl_dawid_skene_free(fit(c, annotations, options));
    CHECK(!*tl_context_error(c));
    tl_fit_options_free(options);
    tl_context_free(c);
}

static void bad_reads_leave_outputs_alone(tl_context *c, tl_context *fortran, const tl_annotations *annotations) {
    tl_dawid_skene *model = fit(c, annotations, NULL);
    int32_t labels[T + 1];
    uint8_t ties[T + 1];
    double values[T * K + 1];
#define CHECK_READER(reader, out, len)                                                        \
    CHECK_UNTOUCHED(c, out, reader(c, model, out, (len) - 1), TL_INVALID_ARGUMENT, "len is"); \
    CHECK_UNTOUCHED(c, out, reader(c, model, out, (len) + 1), TL_INVALID_ARGUMENT, "len is"); \
    CHECK_UNTOUCHED(c, out, reader(c, NULL, out, len), TL_NULL_POINTER, "model");             \
    CHECK_FAILS(c, reader(c, model, NULL, len), TL_NULL_POINTER, "out")
    CHECK_READER(tl_dawid_skene_labels, labels, T);
    CHECK_READER(tl_dawid_skene_ties, ties, T);
    CHECK_READER(tl_dawid_skene_probas, values, T * K);
    CHECK_READER(tl_dawid_skene_priors, values, K);
    CHECK_READER(tl_dawid_skene_errors, values, W * K * K);
    CHECK_READER(tl_dawid_skene_loss_history, values, tl_dawid_skene_n_iterations(model));
    CHECK_UNTOUCHED(c, values, tl_dawid_skene_worker_errors(c, model, W, values, K * K), TL_INVALID_ARGUMENT,
                    "worker is 5");
    CHECK_UNTOUCHED(fortran, values, tl_dawid_skene_worker_errors(fortran, model, 0, values, K * K),
                    TL_INVALID_ARGUMENT, "from 1");
    CHECK_UNTOUCHED(c, values, tl_dawid_skene_worker_errors(c, model, 0, values, K), TL_INVALID_ARGUMENT, "len is 3");
    CHECK_FAILS(c, tl_dawid_skene_warnings(c, NULL), TL_NULL_POINTER, "model");
    tl_dawid_skene_free(model);

    crowd votes = make_crowd(1, 0);
#define CHECK_ONE_CALL(function, out, len)                                                                         \
    CHECK_UNTOUCHED(c, out, function(c, votes.tasks, votes.workers, votes.labels, N, 0, 0, 0, NULL, out, len + 1), \
                    TL_INVALID_ARGUMENT, "len is");                                                                \
    CHECK_UNTOUCHED(c, out, function(c, votes.tasks, votes.workers, votes.labels, N, 0, 0, 2, NULL, out, len),     \
                    TL_INVALID_ARGUMENT, "2 classes");                                                             \
    CHECK_UNTOUCHED(c, out, function(c, NULL, votes.workers, votes.labels, N, 0, 0, 0, NULL, out, len),            \
                    TL_NULL_POINTER, "tasks");                                                                     \
    CHECK_FAILS(c, function(c, votes.tasks, votes.workers, votes.labels, N, 0, 0, 0, NULL, NULL, len),             \
                TL_NULL_POINTER, "out")
    CHECK_ONE_CALL(tl_dawid_skene_fit_predict, labels, T);
    CHECK_ONE_CALL(tl_dawid_skene_fit_predict_proba, values, T * K);
}

typedef struct {
    pthread_t caller;
    int calls, cancel_at;
    uint64_t most_done;
} watch;

static int32_t on_progress(void *user, const char *stage, uint64_t done, uint64_t total) {
    watch *seen = user;
    CHECK(pthread_equal(pthread_self(), seen->caller) && *stage && (total == 0 || done <= total));
    if (strcmp(stage, "fitting") == 0 && done > seen->most_done) seen->most_done = done;
    return ++seen->calls == seen->cancel_at;
}

static void any_report_can_cancel(int32_t estimator) {
    crowd votes = make_crowd(1, 0);
    tl_context *c = tl_context_new();
    tl_fit_options *options = options_for(estimator);
    tl_fit_options_set_n_iter(options, 6);
    tl_fit_options_set_tol(options, -INFINITY);
    watch seen = {pthread_self(), 0, 0, 0};
    double probas[T * K];
    tl_context_set_progress(c, on_progress, &seen);
#define FIT \
    tl_dawid_skene_fit_predict_proba(c, votes.tasks, votes.workers, votes.labels, N, 0, 0, 0, options, probas, T *K)
    CHECK_OK(c, FIT);
    CHECK(seen.most_done == (estimator == TL_ESTIMATOR_MAJORITY ? 0 : 6));
    for (int at = 1, reports = (int)seen.most_done + 1; at <= reports; at++) {
        seen.calls = 0;
        seen.cancel_at = at;
        CHECK_UNTOUCHED(c, probas, FIT, TL_CANCELLED, "cancel");
        CHECK(seen.calls == at);
    }
    tl_context_set_progress(c, NULL, NULL);
    seen.calls = 0;
    CHECK_OK(c, FIT);
    CHECK(seen.calls == 0);
    tl_fit_options_free(options);
    tl_context_free(c);
}

/* The sum over one rank changes nothing. The exchange fails when the countdown ends. */
static int32_t alone(void *countdown, double *values, size_t len) {
    CHECK(values != NULL && len > 0);
    return --*(int *)countdown == 0;
}

static void any_exchange_can_fail(const tl_annotations *annotations) {
    tl_context *c = tl_context_new();
    tl_fit_options *options = tl_fit_options_new();
    tl_fit_options_set_n_iter(options, 2);
    tl_dawid_skene *model = fit(c, annotations, options);
    outputs expected = read_outputs(c, model, 0);
    tl_dawid_skene_free(model);

    int countdown = 0;
    tl_context_set_allreduce(c, alone, &countdown);
    model = fit(c, annotations, options);
    int exchanges = -countdown;
    outputs got = read_outputs(c, model, 0);
    CHECK(exchanges > 2 && countdown == -exchanges);
    for (int i = 0; i < T * K; i++) CHECK_NEAR(got.probas[i], expected.probas[i], 1e-9);
    tl_dawid_skene_free(model);
    for (int at = 1; at <= exchanges; at++) {
        countdown = at;
        CHECK_NO_HANDLE(c, model, tl_dawid_skene_fit(c, annotations, options, &model), TL_PEER_ERROR, "allreduce");
        CHECK(countdown == 0);
    }
    tl_context_set_allreduce(c, NULL, NULL);
    tl_dawid_skene_free(fit(c, annotations, options));
    CHECK(countdown == 0);
    tl_fit_options_free(options);
    tl_context_free(c);
}

static void null_handles_are_harmless(void) {
    tl_context_set_threads(NULL, 1);
    tl_context_set_index_base(NULL, 1);
    tl_context_set_layout(NULL, TL_COLUMN_MAJOR);
    tl_context_set_progress(NULL, cancel, NULL);
    tl_context_set_allreduce(NULL, alone, NULL);
    tl_fit_options_set_estimator(NULL, 1);
    tl_fit_options_set_stop(NULL, 1);
    tl_fit_options_set_n_iter(NULL, 1);
    tl_fit_options_set_tol(NULL, 1);
    tl_context_free(NULL);
    tl_fit_options_free(NULL);
    tl_dawid_skene_free(NULL);
    CHECK(!*tl_context_error(NULL) && !*tl_context_warning_text(NULL) && !tl_context_warnings(NULL));
    CHECK(!tl_dawid_skene_n_tasks(NULL) && !tl_dawid_skene_n_workers(NULL) && !tl_dawid_skene_n_classes(NULL));
    CHECK(!tl_dawid_skene_n_iterations(NULL) && !tl_dawid_skene_converged(NULL) && !tl_dawid_skene_estimator(NULL));
    CHECK(tl_dawid_skene_log_likelihood(NULL) == 0 && tl_dawid_skene_ids(NULL, TL_TASKS) == NULL);
}

int main(void) {
    unsigned major, minor, patch;
    CHECK(sscanf(tl_version(), "%u.%u.%u", &major, &minor, &patch) == 3);
    tl_context *c = tl_context_new(), *fortran = fortran_context();
    crowd votes = make_crowd(1, 0);
    tl_annotations *annotations = annotate(c, &votes);
    for (int32_t estimator = TL_ESTIMATOR_ROBUST; estimator <= TL_ESTIMATOR_MAJORITY; estimator++) {
        every_way_in_agrees(c, fortran, estimator);
        any_report_can_cancel(estimator);
    }
    ties_and_tasks_without_votes(c);
    iterations_and_warnings(c, annotations);
    bad_settings_fail_the_call_that_uses_them(annotations);
    bad_reads_leave_outputs_alone(c, fortran, annotations);
    any_exchange_can_fail(annotations);
    null_handles_are_harmless();
    tl_annotations_free(annotations);
    tl_context_free(c);
    tl_context_free(fortran);
    return 0;
}
