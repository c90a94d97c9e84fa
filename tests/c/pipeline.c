/* What the user knows before a fit, and prediction, updating and saving after it. */
#include "crowd.h"

#define FIT_FAILS(context, text)                                                                                    \
    CHECK_NO_HANDLE(context, model, tl_dawid_skene_fit(context, annotations, options, &model), TL_INVALID_ARGUMENT, \
                    text)

typedef struct {
    double values[T * K];
} probas;

static probas probas_of(const tl_dawid_skene *model) {
    probas out;
    CHECK_OK(NULL, tl_dawid_skene_probas(NULL, model, out.values, T * K));
    return out;
}

static probas fitted(tl_context *c, const tl_annotations *annotations, const tl_fit_options *options) {
    tl_dawid_skene *model = fit(c, annotations, options);
    probas out = probas_of(model);
    tl_dawid_skene_free(model);
    return out;
}

static int same(probas a, probas b) { return SAME(a.values, b.values); }

static void gold_fixes_labels(tl_context *c, tl_context *fortran, const tl_annotations *annotations) {
    tl_fit_options *options = tl_fit_options_new();
    tl_dawid_skene *model;
    const int32_t tasks[] = {0, 1}, labels[] = {2, 0}, tasks_from_one[] = {1, 2}, labels_from_one[] = {3, 1};
    const int32_t beyond[] = {1, T}, twice[] = {1, 1}, negative[] = {0, -1};
    CHECK_OK(c, tl_fit_options_set_gold(c, options, tasks, labels, 2));
    probas expected = fitted(c, annotations, options);
    CHECK(expected.values[2] == 1 && expected.values[K] == 1);
    CHECK_OK(fortran, tl_fit_options_set_gold(fortran, options, tasks_from_one, labels_from_one, 2));
    CHECK(same(fitted(c, annotations, options), expected));

    tl_column *task_column, *label_column;
    CHECK_OK(c, tl_column_from_indices(c, tasks, 2, 0, &task_column));
    CHECK_OK(c, tl_column_from_indices(c, labels, 2, 0, &label_column));
    CHECK_OK(c, tl_fit_options_set_gold(c, options, NULL, NULL, 0));
    CHECK(same(fitted(c, annotations, options), fitted(c, annotations, NULL)));
    CHECK_OK(c, tl_fit_options_set_gold_columns(c, options, task_column, label_column));
    /* A setter that fails keeps what was there. */
    CHECK_FAILS(c, tl_fit_options_set_gold_columns(c, options, task_column, NULL), TL_NULL_POINTER, "labels");
    CHECK_FAILS(c, tl_fit_options_set_gold(c, options, NULL, labels, 2), TL_NULL_POINTER, "tasks");
    CHECK_FAILS(c, tl_fit_options_set_gold(c, options, tasks, negative, 2), TL_INVALID_ARGUMENT, "labels[1] is -1");
    CHECK_FAILS(c, tl_fit_options_set_gold(c, NULL, tasks, labels, 2), TL_NULL_POINTER, "options");
    tl_column_free(task_column);
    tl_column_free(label_column);
    CHECK(same(fitted(c, annotations, options), expected));

    CHECK_OK(c, tl_fit_options_set_gold(c, options, beyond, labels, 2));
    fitted(c, annotations, options);
    CHECK(warns(c, TL_WARN_UNKNOWN_IDS, "60"));
    CHECK_OK(c, tl_fit_options_set_gold(c, options, tasks, beyond, 2));
    FIT_FAILS(c, "class 60");
    CHECK_OK(c, tl_fit_options_set_gold(c, options, twice, labels, 2));
    FIT_FAILS(fortran, "task 2 two classes, 3 and 1");
    tl_fit_options_free(options);
}

static void priors_and_weights(tl_context *c, tl_context *fortran, const tl_annotations *annotations) {
    tl_fit_options *options = options_for(TL_ESTIMATOR_CLASSIC);
    tl_dawid_skene *model = fit(c, annotations, options);
    probas plain = probas_of(model);
    double likelihood = tl_dawid_skene_log_likelihood(model), prior[] = {0.5, 0.25, 0.25}, got[K], weights[T];
    tl_dawid_skene_free(model);

    CHECK_OK(c, tl_fit_options_set_prior(c, options, prior, K));
    prior[0] = 5; /* The options hold a copy. */
    model = fit(c, annotations, options);
    CHECK_OK(c, tl_dawid_skene_priors(c, model, got, K));
    CHECK(got[0] == 0.5 && got[1] == 0.25);
    tl_dawid_skene_free(model);
    CHECK_OK(c, tl_fit_options_set_prior(c, options, prior, K));
    FIT_FAILS(c, "sums to 5.5");
    CHECK_OK(c, tl_fit_options_set_prior(c, options, prior, 2));
    FIT_FAILS(c, "2 values, but there are 3 classes");
    CHECK_OK(c, tl_fit_options_set_prior(c, options, NULL, 0));

    for (int task = 0; task < T; task++) weights[task] = 2;
    CHECK_OK(c, tl_fit_options_set_weights(c, options, weights, T));
    model = fit(c, annotations, options);
    CHECK_NEAR(tl_dawid_skene_log_likelihood(model), 2 * likelihood, 1e-6);
    tl_dawid_skene_free(model);
    CHECK_OK(c, tl_fit_options_set_weights(c, options, weights, T - 1));
    FIT_FAILS(c, "59 weights, but 60 tasks");
    weights[4] = NAN;
    CHECK_OK(c, tl_fit_options_set_weights(c, options, weights, T));
    FIT_FAILS(fortran, "weights[5] is NaN");
    CHECK_OK(c, tl_fit_options_set_weights(c, options, NULL, 0));
    CHECK(same(fitted(c, annotations, options), plain));
    CHECK_FAILS(c, tl_fit_options_set_prior(c, NULL, prior, K), TL_NULL_POINTER, "options");
    CHECK_FAILS(c, tl_fit_options_set_weights(c, NULL, weights, T), TL_NULL_POINTER, "options");
    tl_fit_options_free(options);
}

typedef tl_status set_tables(tl_context *, tl_fit_options *, const double *, size_t, size_t);

static void worker_tables(tl_context *c, tl_context *fortran, const tl_annotations *annotations, set_tables *set) {
    double tables[W * K * K], transposed[W * K * K];
    for (int i = 0; i < W * K * K; i++) {
        int worker = i / (K * K), observed = i / K % K, class = i % K;
        const double shares[K] = {0.7 - 0.02 * worker, 0.2 + 0.02 * worker, 0.1};
        tables[i] = transposed[worker + W * (observed + K * class)] = shares[(observed + K - class) % K];
    }
    tl_fit_options *options = options_for(TL_ESTIMATOR_CLASSIC);
    tl_dawid_skene *model;
    probas plain = fitted(c, annotations, options);
    CHECK_OK(c, set(c, options, tables, W, K));
    probas informed = fitted(c, annotations, options);
    CHECK(!same(informed, plain));
    CHECK_OK(fortran, set(fortran, options, transposed, W, K));
    CHECK(same(fitted(c, annotations, options), informed));

    CHECK_OK(c, set(c, options, tables, W - 1, K));
    FIT_FAILS(c, "4 workers and 3 classes");
    tables[(4 * K + 1) * K + 2] = transposed[4 + W * (1 + K * 2)] = -1;
    CHECK_FAILS(c, set(c, options, tables, W, K), TL_INVALID_ARGUMENT, "[4][1][2] is -1");
    CHECK_FAILS(fortran, set(fortran, options, transposed, W, K), TL_INVALID_ARGUMENT, "[5][2][3] is -1");
    CHECK_FAILS(c, set(c, NULL, tables, W, K), TL_NULL_POINTER, "options");
    CHECK(set(c, options, tables, SIZE_MAX, K) != TL_OK);
    CHECK_OK(c, set(c, options, NULL, 0, 0));
    CHECK(same(fitted(c, annotations, options), plain));
    tl_fit_options_free(options);
}

static void a_classifier_is_one_more_source(tl_context *c, tl_context *fortran, const crowd *votes,
                                            const tl_annotations *annotations) {
    double pred_probs[T * K];
    float transposed[T * K];
    for (int i = 0; i < T * K; i++) {
        pred_probs[i] = transposed[i / K + T * (i % K)] = i % K == votes->truth[i / K] ? 0.75f : 0.125f;
    }
    tl_fit_options *options = tl_fit_options_new();
    CHECK_OK(c, tl_fit_options_set_classifier(c, options, pred_probs, T, K));
    tl_dawid_skene *model = fit(c, annotations, options);
    probas expected = probas_of(model);
    CHECK(tl_dawid_skene_classifier_trust(model) > 0.5 && tl_dawid_skene_classifier_trust(NULL) == 0);
    tl_dawid_skene_free(model);
    CHECK_OK(fortran, tl_fit_options_set_classifier_f32(fortran, options, transposed, T, K));
    CHECK(same(fitted(c, annotations, options), expected));

    CHECK_OK(c, tl_fit_options_set_classifier(c, options, pred_probs, T - 1, K));
    FIT_FAILS(c, "59");
    pred_probs[4] = NAN;
    CHECK_FAILS(c, tl_fit_options_set_classifier(c, options, pred_probs, T, K), TL_INVALID_ARGUMENT, "[1][1]");
    CHECK_FAILS(c, tl_fit_options_set_classifier_f32(c, NULL, transposed, T, K), TL_NULL_POINTER, "options");
    CHECK_OK(c, tl_fit_options_set_classifier(c, options, NULL, 0, 0));
    CHECK(same(fitted(c, annotations, options), fitted(c, annotations, NULL)));
    tl_fit_options_free(options);
}

static void memory_is_estimated(tl_context *c) {
    uint64_t small, large, untouched[1];
    CHECK_OK(c, tl_dawid_skene_estimate_memory(c, 1000000, 200000, 2000, 5, NULL, &small));
    CHECK_OK(c, tl_dawid_skene_estimate_memory(c, 10000000, 2000000, 2000, 5, NULL, &large));
    CHECK(small > 200000 * 5 * sizeof(double) && large > small && large <= 10 * small);
    tl_fit_options *options = options_for(9);
    CHECK_UNTOUCHED(c, untouched, tl_dawid_skene_estimate_memory(c, 1, 1, 1, 1, options, untouched),
                    TL_INVALID_ARGUMENT, "estimator");
    CHECK_FAILS(c, tl_dawid_skene_estimate_memory(c, 1, 1, 1, 1, NULL, NULL), TL_NULL_POINTER, "bytes");
    tl_fit_options_free(options);
}

static void one_task_is_predicted_as_in_a_batch(tl_context *c, tl_context *fortran, const tl_dawid_skene *model) {
    crowd votes = make_crowd(2, 0), from_one = make_crowd(2, 1);
    tl_annotations *batch = annotate(c, &votes);
    int32_t labels[T], label;
    uint8_t ties[T];
    double all[T * K], transposed[T * K], one[K];
    CHECK_OK(c, tl_dawid_skene_predict(c, model, batch, T, K, labels, ties, all));
    CHECK_OK(fortran, tl_dawid_skene_predict(fortran, model, batch, T, K, NULL, NULL, transposed));
    for (int task = 0; task < T; task++) {
        CHECK_OK(fortran, tl_dawid_skene_predict_task(fortran, model, from_one.workers, from_one.labels + task * W, W,
                                                      one, K, &label));
        CHECK(label == labels[task] + 1 && ties[task] <= 1);
        for (int class = 0; class < K; class++) {
            CHECK_NEAR(one[class], all[task * K + class], 1e-9);
            CHECK(transposed[task + T * class] == all[task * K + class]);
        }
    }
    CHECK_UNTOUCHED(c, all, tl_dawid_skene_predict(c, model, batch, T - 1, K, NULL, NULL, all), TL_INVALID_ARGUMENT,
                    "n_tasks is 59");
    CHECK_UNTOUCHED(c, labels, tl_dawid_skene_predict(c, model, batch, T, 2, labels, NULL, NULL), TL_INVALID_ARGUMENT,
                    "n_classes is 2");
    CHECK_UNTOUCHED(c, ties, tl_dawid_skene_predict(c, NULL, batch, T, K, NULL, ties, NULL), TL_NULL_POINTER, "model");
    CHECK_UNTOUCHED(c, ties, tl_dawid_skene_predict(c, model, NULL, T, K, NULL, ties, NULL), TL_NULL_POINTER,
                    "annotations");
    tl_annotations_free(batch);
}

static void strangers_in_a_prediction(tl_context *c, const tl_dawid_skene *model) {
    const int32_t task[] = {0}, stranger[] = {W}, unnamed[] = {TL_MISSING}, vote[] = {1}, unknown[] = {K},
                  negative[] = {-1};
    double batched[K], one[K], prior[K];
    int32_t label;
    tl_annotations *batch;
    CHECK_OK(c, tl_annotations_from_indices(c, task, stranger, vote, 1, 0, 0, 0, &batch));
    CHECK_OK(c, tl_dawid_skene_predict(c, model, batch, 1, K, &label, NULL, batched));
    CHECK(warns(c, TL_WARN_UNKNOWN_IDS, "1 worker is new") && label == 1);
    tl_annotations_free(batch);
    CHECK_OK(c, tl_dawid_skene_predict_task(c, model, unnamed, vote, 1, one, K, NULL));
    CHECK_NEAR(one[1], batched[1], 1e-9);

    CHECK_OK(c, tl_dawid_skene_predict_task(c, model, NULL, NULL, 0, one, K, &label));
    CHECK_OK(c, tl_dawid_skene_priors(c, model, prior, K));
    CHECK(label == TL_MISSING && SAME(one, prior));

    CHECK_OK(c, tl_annotations_from_indices(c, task, task, unknown, 1, 0, 0, 0, &batch));
    CHECK_UNTOUCHED(c, one, tl_dawid_skene_predict(c, model, batch, 1, K, NULL, NULL, one), TL_INVALID_ARGUMENT,
                    "class 3");
    tl_annotations_free(batch);
    CHECK_UNTOUCHED(c, one, tl_dawid_skene_predict_task(c, model, task, unknown, 1, one, K, NULL), TL_INVALID_ARGUMENT,
                    "labels[0] is 3");
    CHECK_UNTOUCHED(c, one, tl_dawid_skene_predict_task(c, model, negative, vote, 1, one, K, NULL), TL_INVALID_ARGUMENT,
                    "workers[0] is -1");
    CHECK_UNTOUCHED(c, one, tl_dawid_skene_predict_task(c, model, task, vote, 1, one, 2, NULL), TL_INVALID_ARGUMENT,
                    "len is 2");
    CHECK_UNTOUCHED(c, one, tl_dawid_skene_predict_task(c, model, NULL, vote, 1, one, K, NULL), TL_NULL_POINTER,
                    "workers");
    CHECK_UNTOUCHED(c, one, tl_dawid_skene_predict_task(c, NULL, task, vote, 1, one, K, NULL), TL_NULL_POINTER,
                    "model");
    CHECK_FAILS(c, tl_dawid_skene_predict_task(c, model, task, vote, 1, NULL, K, &label), TL_NULL_POINTER, "probas");
}

static void an_update_makes_a_new_model(tl_context *c, const tl_dawid_skene *model) {
    crowd votes = make_crowd(2, 0);
    for (int task = 0; task < T; task++) votes.workers[task * W] = W;
    tl_annotations *batch = annotate(c, &votes);
    tl_dawid_skene *updated;
    probas before = probas_of(model);
    double answers[W + 1];
    CHECK_OK(c, tl_dawid_skene_update(c, model, batch, NULL, &updated));
    CHECK(tl_dawid_skene_estimator(updated) == tl_dawid_skene_estimator(model) && same(probas_of(model), before));
    CHECK_OK(c, tl_dawid_skene_worker_report(c, updated, answers, NULL, NULL, NULL, NULL, NULL, W + 1));
    for (int worker = 0; worker <= W; worker++) CHECK_NEAR(answers[worker], worker % W ? 2 * T : T, 1e-6);
    tl_dawid_skene_free(updated);

    tl_fit_options *options = tl_fit_options_new();
    const double history[] = {1};
    CHECK_OK(c, tl_fit_options_set_history(c, options, history, 1, 1));
    CHECK_NO_HANDLE(c, updated, tl_dawid_skene_update(c, model, batch, options, &updated), TL_INVALID_ARGUMENT,
                    "history");
    CHECK_NO_HANDLE(c, updated, tl_dawid_skene_update(c, NULL, batch, NULL, &updated), TL_NULL_POINTER, "model");
    CHECK_NO_HANDLE(c, updated, tl_dawid_skene_update(c, model, NULL, NULL, &updated), TL_NULL_POINTER, "batch");
    tl_context_set_progress(c, cancel, NULL);
    CHECK_NO_HANDLE(c, updated, tl_dawid_skene_update(c, model, batch, NULL, &updated), TL_CANCELLED, "cancel");
    tl_context_set_progress(c, NULL, NULL);
    tl_fit_options_free(options);
    tl_annotations_free(batch);
}

static void a_saved_model_is_the_same_or_refused(tl_context *c, const tl_dawid_skene *model) {
    size_t len = tl_dawid_skene_n_bytes(model);
    uint8_t bytes[16384];
    tl_dawid_skene *loaded;
    CHECK(len > 0 && len < sizeof bytes && tl_dawid_skene_n_bytes(NULL) == 0);
    CHECK_UNTOUCHED(c, bytes, tl_dawid_skene_to_bytes(c, model, bytes, len - 1), TL_INVALID_ARGUMENT, "len is");
    CHECK_UNTOUCHED(c, bytes, tl_dawid_skene_to_bytes(c, NULL, bytes, len), TL_NULL_POINTER, "model");
    CHECK_OK(c, tl_dawid_skene_to_bytes(c, model, bytes, len));
    CHECK_OK(c, tl_dawid_skene_from_bytes(c, bytes, len, &loaded));
    CHECK(same(probas_of(loaded), probas_of(model)) &&
          tl_dawid_skene_estimator(loaded) == tl_dawid_skene_estimator(model));
    tl_dawid_skene_free(loaded);
    for (size_t at = 0; at < len; at += at < 64 ? 1 : 37) {
        CHECK_NO_HANDLE(c, loaded, tl_dawid_skene_from_bytes(c, bytes, at, &loaded), TL_FORMAT_ERROR, "model");
        bytes[at] ^= 0x10;
        CHECK_NO_HANDLE(c, loaded, tl_dawid_skene_from_bytes(c, bytes, len, &loaded), TL_FORMAT_ERROR, "model");
        bytes[at] ^= 0x10;
    }
    CHECK_NO_HANDLE(c, loaded, tl_dawid_skene_from_bytes(c, bytes, len + 1, &loaded), TL_FORMAT_ERROR, "bytes");
    CHECK_NO_HANDLE(c, loaded, tl_dawid_skene_from_bytes(c, NULL, len, &loaded), TL_NULL_POINTER, "bytes");

    const char *path = "mod\xc3\xa8le";
    CHECK_OK(c, tl_dawid_skene_save(c, model, path));
    CHECK_FAILS(c, tl_dawid_skene_save(c, NULL, path), TL_NULL_POINTER, "model");
    CHECK_OK(c, tl_dawid_skene_load(c, path, &loaded));
    CHECK(same(probas_of(loaded), probas_of(model)) && remove(path) == 0);
    tl_dawid_skene_free(loaded);
    CHECK_NO_HANDLE(c, loaded, tl_dawid_skene_load(c, path, &loaded), TL_IO_ERROR, path);
    CHECK_NO_HANDLE(c, loaded, tl_dawid_skene_load(c, NULL, &loaded), TL_NULL_POINTER, "path");
    CHECK_FAILS(c, tl_dawid_skene_save(c, model, "absent/model"), TL_IO_ERROR, "absent/model");
    CHECK_FAILS(c, tl_dawid_skene_save(c, model, "\xff"), TL_INVALID_ARGUMENT, "UTF-8");
}

static void a_copy_is_found(tl_context *c, tl_context *fortran) {
    enum { DAYS = 8 };
    int32_t matrix[DAYS * T][W + 1], leaders[W + 1];
    for (int day = 0; day < DAYS; day++) {
        crowd votes = make_crowd(day, 0);
        for (int row = 0; row < N; row++)
            matrix[day * T + row / W][row % W] = matrix[day * T + row / W][W] = votes.labels[row];
    }
    tl_annotations *annotations;
    CHECK_OK(c, tl_annotations_from_matrix(c, (int32_t *)matrix, DAYS * T, W + 1, K, &annotations));
    CHECK_OK(fortran, tl_annotations_near_copies(fortran, annotations, NULL, leaders, W + 1));
    for (int worker = 0; worker <= W; worker++) CHECK(leaders[worker] == (worker < W ? worker + 1 : W));
    tl_dawid_skene_free(fit(c, annotations, NULL));
    CHECK(warns(c, TL_WARN_NEAR_COPIES, "5 of 4"));
    CHECK_UNTOUCHED(c, leaders, tl_annotations_near_copies(c, annotations, NULL, leaders, W), TL_INVALID_ARGUMENT,
                    "len is 5");
    CHECK_UNTOUCHED(c, leaders, tl_annotations_near_copies(c, NULL, NULL, leaders, W + 1), TL_NULL_POINTER,
                    "annotations");
    tl_annotations_free(annotations);
}

int main(void) {
    tl_context *c = tl_context_new(), *fortran = fortran_context();
    crowd votes = make_crowd(1, 0);
    tl_annotations *annotations = annotate(c, &votes);
    gold_fixes_labels(c, fortran, annotations);
    priors_and_weights(c, fortran, annotations);
    worker_tables(c, fortran, annotations, tl_fit_options_set_history);
    worker_tables(c, fortran, annotations, tl_fit_options_set_initial_errors);
    a_classifier_is_one_more_source(c, fortran, &votes, annotations);
    memory_is_estimated(c);
    a_copy_is_found(c, fortran);
    for (int32_t estimator = TL_ESTIMATOR_ROBUST; estimator <= TL_ESTIMATOR_MAJORITY; estimator++) {
        tl_fit_options *options = options_for(estimator);
        tl_dawid_skene *model = fit(c, annotations, options);
        one_task_is_predicted_as_in_a_batch(c, fortran, model);
        strangers_in_a_prediction(c, model);
        an_update_makes_a_new_model(c, model);
        a_saved_model_is_the_same_or_refused(c, model);
        tl_dawid_skene_free(model);
        tl_fit_options_free(options);
    }
    tl_annotations_free(annotations);
    tl_context_free(c);
    tl_context_free(fortran);
    return 0;
}
