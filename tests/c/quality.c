/* Reports, agreement, scoring and CROWDLAB through the C interface, with 1-based indices in column-major order. */
#include "check.h"

enum { TASKS = 6, WORKERS = 3, CLASSES = 2 };

/* Worker 1 is always right, worker 2 always wrong, and worker 3 wrong on tasks 4 and 6. */
static const int32_t VOTES[TASKS * WORKERS] = {1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 2, 2, 1};
static const int32_t ALL_TASKS[TASKS] = {1, 2, 3, 4, 5, 6};
static const int32_t TRUTH[TASKS] = {1, 1, 1, 1, 2, 2};

static void workers(tl_context *context, const tl_annotations *annotations) {
    tl_fit_options *options = tl_fit_options_new();
    tl_dawid_skene *model;
    tl_fit_options_set_estimator(options, TL_ESTIMATOR_CLASSIC);
    CHECK_OK(context, tl_fit_options_set_gold(context, options, ALL_TASKS, TRUTH, TASKS));
    CHECK_OK(context, tl_dawid_skene_fit(context, annotations, options, &model));

    double answers[WORKERS], accuracy[WORKERS], informedness[WORKERS], information[WORKERS];
    double sensitivity[WORKERS * CLASSES], specificity[WORKERS * CLASSES];
    CHECK_OK(context, tl_dawid_skene_worker_report(context, model, answers, accuracy, informedness, information,
                                                   sensitivity, specificity, WORKERS));
    CHECK(answers[0] == 6 && accuracy[0] == 1 && accuracy[1] == 0);
    CHECK_NEAR(informedness[1], -1, 1e-12);
    CHECK_NEAR(information[1], 1, 1e-12);
    CHECK(sensitivity[2] == 0.75 && sensitivity[WORKERS + 2] == 0.5 && specificity[2] == 0.5);
    answers[0] = -1;
    CHECK_FAILS(context, tl_dawid_skene_worker_report(context, model, answers, NULL, NULL, NULL, NULL, NULL, 2),
                TL_INVALID_ARGUMENT, "must be 3 (workers)");
    CHECK(answers[0] == -1);

    double low[WORKERS], high[WORKERS], prior_low[CLASSES], prior_high[CLASSES];
    CHECK_OK(context, tl_dawid_skene_intervals(context, annotations, options, 0, 0, low, high, WORKERS, prior_low,
                                               prior_high, CLASSES));
    CHECK_NEAR(low[0], 0.6097, 1e-4);
    CHECK(high[0] == 1 && prior_low[0] < 4.0 / 6 && prior_high[0] > 4.0 / 6);
    CHECK_OK(context, tl_dawid_skene_intervals(context, annotations, options, 0.5, 20, low, NULL, WORKERS, NULL, NULL, 0));
    CHECK(low[0] > 0.9);
    CHECK_FAILS(context, tl_dawid_skene_intervals(context, annotations, NULL, 0, 0, low, high, 2, NULL, NULL, 0),
                TL_INVALID_ARGUMENT, "n_workers is 2");

    double ps[CLASSES], py[CLASSES], noise[CLASSES * CLASSES], inverse[CLASSES * CLASSES], again[CLASSES];
    CHECK_OK(context, tl_dawid_skene_noise_matrices(context, model, 3, CLASSES, ps, py, noise, inverse));
    CHECK_NEAR(noise[1], 0.25, 1e-9); /* given 2, true 1 */
    CHECK_OK(context, tl_compute_py(context, CLASSES, ps, noise, inverse, NULL, NULL, again));
    CHECK_NEAR(again[0], py[0], 1e-9);
    CHECK_OK(context, tl_dawid_skene_noise_matrices(context, model, TL_POOLED, CLASSES, NULL, NULL, noise, NULL));
    CHECK_NEAR(noise[0], 7.0 / 12, 1e-9);
    CHECK_FAILS(context, tl_dawid_skene_noise_matrices(context, model, 0, CLASSES, ps, NULL, NULL, NULL),
                TL_INVALID_ARGUMENT, "counted from 1");
    tl_dawid_skene_free(model);
    tl_fit_options_free(options);
}

static void tasks_and_scores(tl_context *context, const tl_annotations *annotations) {
    tl_fit_options *options = tl_fit_options_new();
    tl_dawid_skene *model;
    tl_fit_options_set_estimator(options, TL_ESTIMATOR_MAJORITY);
    CHECK_OK(context, tl_dawid_skene_fit(context, annotations, options, &model));

    double confidence[TASKS], entropy[TASKS], gain[TASKS];
    int32_t ranking[TASKS], sum = 0;
    CHECK_OK(context, tl_dawid_skene_task_report(context, model, confidence, entropy, gain, ranking, TASKS));
    CHECK_NEAR(confidence[0], 2.0 / 3, 1e-12);
    CHECK_NEAR(entropy[0], log(3) - 2 * log(2) / 3, 1e-12);
    for (int i = 0; i < TASKS; i++) {
        CHECK(i == 0 || gain[ranking[i] - 1] <= gain[ranking[i - 1] - 1]);
        sum += ranking[i];
    }
    CHECK(sum == 21);

    size_t n;
    double accuracy, brier, confusion[CLASSES * CLASSES];
    CHECK_OK(context, tl_dawid_skene_score(context, model, ALL_TASKS, TRUTH, 5, &n, &accuracy, NULL, NULL, &brier, NULL,
                                           confusion, CLASSES * CLASSES));
    CHECK(n == 5 && accuracy == 0.8 && confusion[1] == 1 && confusion[2] == 0);
    CHECK_NEAR(brier, 16.0 / 45, 1e-12);
    CHECK_FAILS(context, tl_dawid_skene_score(context, model, ALL_TASKS, TRUTH, 6, &n, NULL, NULL, NULL, NULL, NULL,
                                              confusion, CLASSES),
                TL_INVALID_ARGUMENT, "must be 4");
    CHECK(n == 5);
    tl_column *tasks, *labels;
    CHECK_OK(context, tl_column_from_indices(context, ALL_TASKS, TASKS, 0, &tasks));
    CHECK_OK(context, tl_column_from_indices(context, TRUTH, TASKS, 0, &labels));
    CHECK_OK(context, tl_dawid_skene_score_columns(context, model, tasks, labels, NULL, &accuracy, NULL, NULL, NULL, NULL,
                                                   NULL, 0));
    CHECK_NEAR(accuracy, 4.0 / 6, 1e-12);
    tl_column_free(tasks);
    tl_column_free(labels);
    tl_dawid_skene_free(model);
    tl_fit_options_free(options);
}

static void agreement(tl_context *context, const tl_annotations *annotations) {
    double value;
    CHECK_OK(context, tl_annotations_agreement(context, annotations, TL_FLEISS_KAPPA, NULL, 0, NULL, 0, &value));
    CHECK_NEAR(value, 1 - (2.0 / 3) / (2 * 10.0 / 18 * 8.0 / 18), 1e-12);
    CHECK_OK(context, tl_annotations_agreement(context, annotations, TL_ALPHA_NOMINAL, NULL, 0, NULL, 0, &value));
    CHECK_NEAR(value, 1 - (2.0 / 3) / (2 * 10.0 / 18 * 8.0 / 17), 1e-12);
    CHECK_FAILS(context, tl_annotations_agreement(context, annotations, 4, NULL, 0, NULL, 0, &value),
                TL_INVALID_ARGUMENT, "TL_FLEISS_KAPPA (3)");
    CHECK_FAILS(context, tl_annotations_agreement(context, NULL, 0, NULL, 0, NULL, 0, &value), TL_NULL_POINTER,
                "annotations");
}

static void crowdlab(tl_context *context, const tl_annotations *annotations) {
    double probs[TASKS * CLASSES];
    float singles[TASKS * CLASSES];
    for (int i = 0; i < TASKS * CLASSES; i++) {
        probs[i] = singles[i] = TRUTH[i % TASKS] == i / TASKS + 1 ? 0.875f : 0.125f;
    }
    int32_t labels[TASKS], worst[WORKERS];
    CHECK_OK(context, tl_majority_vote(context, annotations, NULL, TASKS, 0, labels));
    CHECK(labels[0] == 1 && labels[3] == 2 && labels[5] == 1);
    CHECK_OK(context, tl_majority_vote_f32(context, annotations, singles, TASKS, CLASSES, labels));

    tl_crowdlab *found, *twin;
    CHECK_OK(context, tl_crowdlab_fit(context, annotations, probs, TASKS, CLASSES, TL_CONSENSUS_MAJORITY_VOTE, 1, &found));
    CHECK_OK(context, tl_crowdlab_fit_f32(context, annotations, singles, TASKS, CLASSES, 1, 1, &twin));
    CHECK(tl_crowdlab_temperature(found) == 8 && tl_crowdlab_model_weight(found) == tl_crowdlab_model_weight(twin));
    CHECK(tl_crowdlab_n_tasks(found) == TASKS && tl_crowdlab_n_workers(found) == WORKERS);
    CHECK(tl_crowdlab_n_classes(found) == CLASSES && tl_crowdlab_n_classes(NULL) == 0);
    double quality[TASKS], shares[TASKS], probas[TASKS * CLASSES];
    uint64_t counts[TASKS];
    CHECK_OK(context, tl_crowdlab_tasks(context, found, labels, quality, shares, counts, probas, TASKS));
    CHECK(labels[3] == 2 && quality[3] == probas[TASKS + 3] && shares[3] == 2.0 / 3 && counts[3] == 3);
    CHECK_OK(context, tl_crowdlab_workers(context, found, quality, shares, NULL, counts, worst, WORKERS));
    CHECK(shares[2] == 1 && counts[2] == 6 && worst[0] == 2 && quality[2] > quality[1]);
    tl_crowdlab_free(found);
    tl_crowdlab_free(twin);

    double scores[TASKS], pool[TASKS];
    CHECK_OK(context, tl_active_learning_scores(context, annotations, probs, TASKS, CLASSES, probs, TASKS, scores, pool));
    CHECK(scores[0] > 0.5 && scores[0] < 1 && pool[0] > 0.5 && pool[0] < 1);
    CHECK_OK(context, tl_active_learning_scores_f32(context, NULL, NULL, 0, CLASSES, singles, TASKS, NULL, pool));
    CHECK(pool[0] == (0.875 + 0.5) / 2);

    probs[1] = NAN;
    CHECK_FAILS(context, tl_crowdlab_fit(context, annotations, probs, TASKS, CLASSES, 0, 0, &found), TL_INVALID_ARGUMENT,
                "pred_probs[2]");
    CHECK(found == NULL);
}

int main(void) {
    tl_context *context = tl_context_new();
    tl_annotations *annotations;
    tl_context_set_index_base(context, 1);
    tl_context_set_layout(context, TL_COLUMN_MAJOR);
    CHECK_OK(context, tl_annotations_from_matrix(context, VOTES, TASKS, WORKERS, CLASSES, &annotations));
    workers(context, annotations);
    tasks_and_scores(context, annotations);
    agreement(context, annotations);
    crowdlab(context, annotations);
    tl_annotations_free(annotations);
    tl_context_free(context);
    return 0;
}
