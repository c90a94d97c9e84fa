/* A sharded call gives what one process gives, within 1e-9. */
#include "shards.h"

enum { PLAIN, COPIES, GOLD, WEIGHTS, PRIOR, HISTORY, START, CROWD_KIT, CLASSIFIER, UPDATE, SCENARIOS };
static const char *const NAMES[SCENARIOS] = {"plain",   "copies", "gold",      "weights",    "prior",
                                             "history", "start",  "crowd-kit", "classifier", "update"};

static char setting[100];
static int comparisons;

static void check_close(const double *got, const double *expected, size_t len, const char *what) {
    double gap = 0;
    for (size_t i = 0; i < len; i++) {
        if (!(fabs(got[i] - expected[i]) <= gap))
            gap = isnan(got[i] - expected[i]) ? INFINITY : fabs(got[i] - expected[i]);
    }
    char detail[200];
    snprintf(detail, sizeof detail, "rank %d of %d, %s: off by %g", rank, ranks, setting, gap);
    check_at(gap <= 1e-9, what, detail, __FILE__, __LINE__);
}

/* Gold and weights are about a rank's own tasks, and only the ranks with early tasks have any. */
static tl_fit_options *options_for(int32_t estimator, int scenario, const crowd *votes, span part) {
    tl_fit_options *options = tl_fit_options_new();
    tl_fit_options_set_estimator(options, estimator);
    const double prior[K] = {0.3, 0.3, 0.25, 0.15};
    double weights[T], tables[W * K * K];
    int32_t tasks[T];
    int early = part.first >= 400 ? 0 : part.n < 400 - part.first ? part.n : 400 - part.first;
    for (int task = 0; task < part.n; task++) {
        tasks[task] = task;
        weights[task] = task < early ? (part.first + task) % 4 : 1;
    }
    for (int i = 0; i < W * K * K; i++) tables[i] = i / K % K == i % K ? 0.7 : 0.1;
    if (scenario == GOLD)
        CHECK_OK(NULL, tl_fit_options_set_gold(NULL, options, tasks, votes->truth + part.first, early));
    if (scenario == WEIGHTS && early) CHECK_OK(NULL, tl_fit_options_set_weights(NULL, options, weights, part.n));
    if (scenario == PRIOR) CHECK_OK(NULL, tl_fit_options_set_prior(NULL, options, prior, K));
    if (scenario == HISTORY) CHECK_OK(NULL, tl_fit_options_set_history(NULL, options, tables, W, K));
    if (scenario == START) CHECK_OK(NULL, tl_fit_options_set_initial_errors(NULL, options, tables, W, K));
    if (scenario == CLASSIFIER)
        CHECK_OK(NULL, tl_fit_options_set_classifier(NULL, options, votes->pred_probs + part.first * K, part.n, K));
    if (scenario == CROWD_KIT) tl_fit_options_set_stop(options, TL_STOP_CROWD_KIT);
    return options;
}

typedef struct {
    double probas[T * K], priors[K], errors[W * K * K], accuracy[W], predicted[K], summary[3];
} outcome;

static void fit(tl_context *context, int32_t estimator, int scenario, span part, outcome *out) {
    static crowd votes;
    make_crowd(&votes, 1, scenario == COPIES);
    tl_fit_options *options = options_for(estimator, scenario, &votes, part);
    tl_annotations *annotations = annotate(context, &votes, part, W, K);
    tl_dawid_skene *model, *earlier;
    CHECK_OK(context, tl_dawid_skene_fit(context, annotations, options, &model));
    if (scenario == UPDATE) {
        tl_annotations_free(annotations);
        make_crowd(&votes, 2, 0);
        annotations = annotate(context, &votes, part, W, K);
        earlier = model;
        CHECK_OK(context, tl_dawid_skene_update(context, earlier, annotations, options, &model));
        tl_dawid_skene_free(earlier);
    }
    if (scenario == COPIES && estimator == TL_ESTIMATOR_ROBUST)
        CHECK(tl_context_warnings(context) & TL_WARN_NEAR_COPIES);
    out->summary[0] = tl_context_warnings(context);
    out->summary[1] = (double)tl_dawid_skene_n_iterations(model);
    out->summary[2] = tl_dawid_skene_log_likelihood(model) / N;
    const int32_t workers[] = {0, 5, TL_MISSING}, labels[] = {1, 3, 1};
    CHECK_OK(context, tl_dawid_skene_predict_task(context, model, workers, labels, 3, out->predicted, K, NULL));
    CHECK_OK(context, tl_dawid_skene_probas(context, model, out->probas, part.n * K));
    CHECK_OK(context, tl_dawid_skene_priors(context, model, out->priors, K));
    CHECK_OK(context, tl_dawid_skene_errors(context, model, out->errors, W * K * K));
    CHECK_OK(context, tl_dawid_skene_worker_report(context, model, NULL, out->accuracy, NULL, NULL, NULL, NULL, W));
    tl_dawid_skene_free(model);
    tl_annotations_free(annotations);
    tl_fit_options_free(options);
}

static void fits_agree(tl_context *sharded, tl_context *alone, span part) {
    static outcome got, expected;
    for (int32_t estimator = TL_ESTIMATOR_ROBUST; estimator <= TL_ESTIMATOR_MAJORITY; estimator++) {
        for (int scenario = 0; scenario < SCENARIOS; scenario++) {
            if (scenario == CLASSIFIER && estimator == TL_ESTIMATOR_MAJORITY) continue;
            comparisons++;
            snprintf(setting, sizeof setting, "%d tasks, estimator %d, %s", part.n, (int)estimator, NAMES[scenario]);
            fit(alone, estimator, scenario, ALL, &expected);
            fit(sharded, estimator, scenario, part, &got);
            check_close(got.summary, expected.summary, 3, "warnings, iterations and likelihood");
            check_close(got.probas, expected.probas + part.first * K, part.n * K, "probas");
            check_close(got.priors, expected.priors, K, "priors");
            check_close(got.errors, expected.errors, W * K * K, "errors");
            check_close(got.accuracy, expected.accuracy, W, "accuracy");
            check_close(got.predicted, expected.predicted, K, "a new task");
        }
    }
}

static void one_calls_agree(tl_context *sharded, tl_context *alone, const crowd *votes, span part) {
    static double got[T * K], expected[T * K];
    int32_t labels[T], all_labels[T];
    const int32_t *workers = votes->workers + part.first * VOTES, *given = votes->labels + part.first * VOTES;
    snprintf(setting, sizeof setting, "%d tasks, one call", part.n);
    CHECK_OK(alone, tl_dawid_skene_fit_predict_proba(alone, votes->tasks, votes->workers, votes->labels, N, T, W, K,
                                                     NULL, expected, T * K));
    CHECK_OK(alone, tl_dawid_skene_fit_predict(alone, votes->tasks, votes->workers, votes->labels, N, T, W, K, NULL,
                                               all_labels, T));
    CHECK_OK(sharded, tl_dawid_skene_fit_predict_proba(sharded, votes->tasks, workers, given, part.n * VOTES, part.n, W,
                                                       K, NULL, got, part.n * K));
    CHECK_OK(sharded, tl_dawid_skene_fit_predict(sharded, votes->tasks, workers, given, part.n * VOTES, part.n, W, K,
                                                 NULL, labels, part.n));
    check_close(got, expected + part.first * K, part.n * K, "probas");
    CHECK(memcmp(labels, all_labels + part.first, part.n * sizeof *labels) == 0);
    comparisons++;
}

typedef struct {
    double thresholds[K], raw_counts[K * K], confident_joint[K * K], joint[K * K];
    int32_t guesses[T];
} counted;

static void count(tl_context *context, const crowd *votes, span part, counted *out) {
    int32_t labels[T];
    for (int task = 0; task < T; task++) labels[task] = votes->truth[task % 5 ? task : task / 2];
    CHECK_OK(context, tl_compute_confident_joint(context, labels + part.first, votes->pred_probs + part.first * K,
                                                 part.n, K, NULL, out->thresholds, out->guesses, out->raw_counts,
                                                 out->confident_joint, out->joint));
}

static void joints_agree(tl_context *sharded, tl_context *alone, const crowd *votes, span part) {
    counted got, expected;
    snprintf(setting, sizeof setting, "%d examples", part.n);
    count(alone, votes, ALL, &expected);
    count(sharded, votes, part, &got);
    check_close(got.thresholds, expected.thresholds, K, "thresholds");
    check_close(got.raw_counts, expected.raw_counts, K * K, "raw counts");
    check_close(got.confident_joint, expected.confident_joint, K * K, "confident joint");
    check_close(got.joint, expected.joint, K * K, "joint");
    CHECK(memcmp(got.guesses, expected.guesses + part.first, part.n * sizeof *got.guesses) == 0);
    comparisons++;
}

int main(int argc, char **argv) {
    tl_context *sharded = start(&argc, &argv), *alone = tl_context_new();
    static crowd votes;
    make_crowd(&votes, 1, 0);
    for (int with_empty = 0; with_empty <= (ranks > 1); with_empty++) {
        span part = shard_without(with_empty ? ranks / 2 - 1 : -1);
        fits_agree(sharded, alone, part);
        one_calls_agree(sharded, alone, &votes, part);
        joints_agree(sharded, alone, &votes, part);
    }
    if (rank == 0) printf("%d\n", comparisons);
    tl_context_free(sharded);
    tl_context_free(alone);
    return MPI_Finalize();
}
