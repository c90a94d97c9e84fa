/* Votes with string ids in; each task's label and confidence, and each worker's accuracy, out. */
#include <stdio.h>
#include <stdlib.h>

#include "truelabel.h"

/* Made-up votes. A NULL label is a skipped task. */
enum { ROWS = 20 };
static const char *const TASKS[ROWS] = {"a.jpg", "a.jpg", "a.jpg", "a.jpg", "b.jpg", "b.jpg", "b.jpg",
                                        "b.jpg", "c.jpg", "c.jpg", "c.jpg", "c.jpg", "d.jpg", "d.jpg",
                                        "d.jpg", "d.jpg", "e.jpg", "e.jpg", "e.jpg", "e.jpg"};
static const char *const WORKERS[ROWS] = {"w1", "w2", "w3", "w4", "w1", "w2", "w3", "w4", "w1", "w2",
                                          "w3", "w4", "w1", "w2", "w3", "w4", "w1", "w2", "w3", "w4"};
static const char *const LABELS[ROWS] = {"cat", "cat", "cat", "dog", "dog", "dog", NULL,  "dog", "cat", "dog",
                                         "cat", "cat", "dog", "dog", "dog", "cat", "cat", "cat", "cat", "dog"};

static void check(const tl_context *context, tl_status status) {
    if (status != TL_OK) {
        fprintf(stderr, "error: %s\n", tl_context_error(context));
        exit(EXIT_FAILURE);
    }
    if (tl_context_warnings(context)) fprintf(stderr, "warning: %s\n", tl_context_warning_text(context));
}

/* What the indices along an axis stand for. Free the array; the strings belong to the model. */
static const char **names(tl_context *context, const tl_dawid_skene *model, int32_t axis) {
    const tl_ids *ids = tl_dawid_skene_ids(model, axis);
    const char **strings = calloc(tl_ids_len(ids), sizeof *strings);
    check(context, tl_ids_strings(context, ids, strings, tl_ids_len(ids)));
    return strings;
}

static void print_tasks(tl_context *context, const tl_dawid_skene *model) {
    size_t n = tl_dawid_skene_n_tasks(model), k = tl_dawid_skene_n_classes(model);
    const char **tasks = names(context, model, TL_TASKS), **classes = names(context, model, TL_CLASSES);
    int32_t *labels = calloc(n, sizeof *labels);
    double *probas = calloc(n * k, sizeof *probas);
    check(context, tl_dawid_skene_labels(context, model, labels, n));
    check(context, tl_dawid_skene_probas(context, model, probas, n * k));
    for (size_t task = 0; task < n; task++) {
        if (labels[task] == TL_MISSING) continue; /* Everyone skipped it. */
        printf("%s is a %s (%.2f)\n", tasks[task], classes[labels[task]], probas[task * k + labels[task]]);
    }
    free(tasks);
    free(classes);
    free(labels);
    free(probas);
}

static void print_workers(tl_context *context, const tl_dawid_skene *model) {
    size_t n = tl_dawid_skene_n_workers(model);
    const char **workers = names(context, model, TL_WORKERS);
    double *accuracy = calloc(n, sizeof *accuracy);
    check(context, tl_dawid_skene_worker_report(context, model, NULL, accuracy, NULL, NULL, NULL, NULL, n));
    for (size_t worker = 0; worker < n; worker++)
        printf("%s is %.0f%% right\n", workers[worker], 100 * accuracy[worker]);
    free(workers);
    free(accuracy);
}

int main(void) {
    tl_context *context = tl_context_new();
    tl_annotations *annotations;
    tl_dawid_skene *model;
    check(context, tl_annotations_from_strings(context, TASKS, WORKERS, LABELS, ROWS, &annotations));
    check(context, tl_dawid_skene_fit(context, annotations, NULL, &model));
    tl_annotations_free(annotations);

    print_tasks(context, model);
    print_workers(context, model);

    tl_dawid_skene_free(model);
    tl_context_free(context);
    return 0;
}
