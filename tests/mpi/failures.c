/* What goes wrong on the last rank ends the call on all of them, and leaves them in step for the next. */
#include "shards.h"

static crowd votes;
static span part;
static int last, cases;

static void check_outcome(tl_context *context, tl_status status, tl_status on_last, const char *elsewhere) {
    if (last) CHECK_FAILS(context, status, on_last, "");
    if (!last) CHECK_FAILS(context, status, TL_PEER_ERROR, elsewhere);
    cases++;
}

static tl_status fit(tl_context *context, const tl_annotations *annotations, const tl_fit_options *options) {
    tl_dawid_skene *model;
    tl_status status = tl_dawid_skene_fit(context, annotations, options, &model);
    CHECK((status == TL_OK) == (model != NULL));
    tl_dawid_skene_free(model);
    return status;
}

static tl_status count(tl_context *context, const int32_t *labels, const tl_issue_options *options) {
    double joint[K * K] = {-1};
    tl_status status = tl_compute_confident_joint(context, labels, votes.pred_probs + part.first * K, part.n, K,
                                                  options, NULL, NULL, NULL, NULL, joint);
    CHECK((status == TL_OK) == (joint[0] >= 0));
    return status;
}

static void one_rank_fails(tl_context *context, const tl_annotations *annotations) {
    check_outcome(context, fit(context, last ? NULL : annotations, NULL), TL_NULL_POINTER, "failed");

    tl_fit_options *options = tl_fit_options_new();
    const int32_t task = 1, label = K;
    CHECK_OK(context, tl_fit_options_set_gold(context, options, &task, &label, last));
    check_outcome(context, fit(context, annotations, options), TL_INVALID_ARGUMENT, "failed");
    tl_fit_options_free(options);

    tl_context_set_index_base(context, last ? 2 : 0);
    check_outcome(context, fit(context, annotations, NULL), TL_INVALID_ARGUMENT, "failed");
    tl_context_set_index_base(context, 0);

    int32_t labels[T + 1] = {-1}, row = part.first * VOTES;
    check_outcome(context,
                  tl_dawid_skene_fit_predict(context, votes.tasks, votes.workers + row, votes.labels + row,
                                             part.n * VOTES, part.n, W, K, NULL, labels, part.n + last),
                  TL_INVALID_ARGUMENT, "failed");
    CHECK(labels[0] == -1);

    memcpy(labels, votes.truth + part.first, part.n * sizeof *labels);
    if (last) labels[3] = K;
    check_outcome(context, count(context, labels, NULL), TL_INVALID_ARGUMENT, "failed");
}

static int32_t count_down(void *left, const char *stage, uint64_t done, uint64_t total) {
    (void)stage, (void)done, (void)total;
    return --*(int *)left == 0;
}

static void one_rank_cancels(tl_context *context, const tl_annotations *annotations, int32_t estimator) {
    tl_fit_options *options = tl_fit_options_new();
    tl_fit_options_set_estimator(options, estimator);
    tl_fit_options_set_n_iter(options, 4);
    int at = 1, left;
    tl_context_set_progress(context, last ? count_down : NULL, &left);
    for (tl_status status; left = at, (status = fit(context, annotations, options)) != TL_OK; at++) {
        check_outcome(context, status, TL_CANCELLED, "cancelled");
    }
    CHECK(at > (estimator == TL_ESTIMATOR_MAJORITY ? 1 : 4) && (!last || left > 0));
    tl_context_set_progress(context, NULL, NULL);
    tl_fit_options_free(options);
}

static void check_disagreement(tl_context *context, tl_status status, const char *about) {
    CHECK_FAILS(context, status, TL_PEER_ERROR, about);
    cases++;
}

static void sizes_differ(tl_context *context) {
    tl_annotations *more_workers = annotate(context, &votes, part, W + last, K),
                   *more_classes = annotate(context, &votes, part, W, K + last);
    check_disagreement(context, fit(context, more_workers, NULL), "disagree on the workers");
    check_disagreement(context, fit(context, more_classes, NULL), "disagree on the classes");
    tl_annotations_free(more_workers);
    tl_annotations_free(more_classes);
}

static void options_differ(tl_context *context, const tl_annotations *annotations) {
    const double prior[K] = {0.25, 0.25, 0.25, 0.25};
    for (int option = 0; option < 6; option++) {
        tl_fit_options *options = tl_fit_options_new();
        /* The same count, but each rank gives it to another answer. */
        double history[W * K * K] = {0};
        history[last * K] = 5;
        if (option == 0) tl_fit_options_set_estimator(options, TL_ESTIMATOR_CLASSIC);
        if (option == 1) tl_fit_options_set_stop(options, TL_STOP_CROWD_KIT);
        if (option == 2) tl_fit_options_set_n_iter(options, 3);
        if (option == 3) tl_fit_options_set_tol(options, 0.1);
        if (option == 4) CHECK_OK(context, tl_fit_options_set_prior(context, options, prior, K));
        if (option == 5) CHECK_OK(context, tl_fit_options_set_history(context, options, history, W, K));
        check_disagreement(context, fit(context, annotations, last || option == 5 ? options : NULL),
                           "disagree on the options");
        tl_fit_options_free(options);
    }
    tl_issue_options *options = tl_issue_options_new();
    CHECK_OK(context, tl_issue_options_set_thresholds(context, options, prior, K));
    check_disagreement(context, count(context, votes.truth + part.first, last ? options : NULL), "disagree");
    tl_issue_options_free(options);
}

static void calls_differ(tl_context *context, const tl_annotations *annotations) {
    check_disagreement(context, last ? count(context, votes.truth + part.first, NULL) : fit(context, annotations, NULL),
                       "disagree");

    /* Each rank updates a model of its own shard. */
    tl_dawid_skene *own, *updated;
    CHECK_OK(NULL, tl_dawid_skene_fit(NULL, annotations, NULL, &own));
    check_disagreement(context, tl_dawid_skene_update(context, own, annotations, NULL, &updated), "disagree");
    tl_dawid_skene_free(own);
}

static void nobody_has_votes(tl_context *context) {
    tl_annotations *annotations = annotate(context, &votes, (span){0, 0}, W, K);
    CHECK_FAILS(context, fit(context, annotations, NULL), TL_INVALID_ARGUMENT, "no votes");
    tl_annotations_free(annotations);
    cases++;
}

int main(int argc, char **argv) {
    tl_context *context = start(&argc, &argv);
    CHECK(ranks > 1);
    make_crowd(&votes, 1, 1);
    part = shard_without(-1);
    last = rank == ranks - 1;
    tl_annotations *annotations = annotate(context, &votes, part, W, K);
    one_rank_fails(context, annotations);
    for (int32_t estimator = TL_ESTIMATOR_ROBUST; estimator <= TL_ESTIMATOR_MAJORITY; estimator++) {
        one_rank_cancels(context, annotations, estimator);
    }
    sizes_differ(context);
    options_differ(context, annotations);
    calls_differ(context, annotations);
    nobody_has_votes(context);
    CHECK_OK(context, fit(context, annotations, NULL));
    if (rank == 0) printf("%d\n", cases);
    tl_annotations_free(annotations);
    tl_context_free(context);
    return MPI_Finalize();
}
