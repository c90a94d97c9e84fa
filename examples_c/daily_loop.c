/* A labelling pipeline. Each day loads the model, adds that day's votes and gold, reports and saves;
 * no day needs an earlier day's rows. */
#include <stdio.h>
#include <stdlib.h>

#include "truelabel.h"

enum { TASKS = 200, WORKERS = 5, CLASSES = 3, GOLD = 10, DAYS = 3 };
static const char MODEL[] = "crowd.model";

static void check(const tl_context *context, tl_status status) {
    if (status != TL_OK) {
        fprintf(stderr, "error: %s\n", tl_context_error(context));
        exit(EXIT_FAILURE);
    }
    if (tl_context_warnings(context)) fprintf(stderr, "warning: %s\n", tl_context_warning_text(context));
}

/* Made-up votes, in place of your export. Each worker guesses more often than the one before. */
static void collect(int32_t truth[TASKS], int32_t votes[TASKS][WORKERS]) {
    for (int task = 0; task < TASKS; task++) {
        truth[task] = rand() % CLASSES;
        for (int worker = 0; worker < WORKERS; worker++) {
            votes[task][worker] = rand() % 100 < 20 + 15 * worker ? rand() % CLASSES : truth[task];
        }
    }
}

static tl_dawid_skene *learn(tl_context *context, int day) {
    int32_t truth[TASKS], votes[TASKS][WORKERS], checked[GOLD];
    tl_annotations *batch;
    collect(truth, votes);
    check(context, tl_annotations_from_matrix(context, (int32_t *)votes, TASKS, WORKERS, CLASSES, &batch));

    /* The true class of the first few tasks is known. */
    tl_fit_options *options = tl_fit_options_new();
    for (int task = 0; task < GOLD; task++) checked[task] = task;
    check(context, tl_fit_options_set_gold(context, options, checked, truth, GOLD));

    tl_dawid_skene *today, *yesterday;
    if (day == 1) {
        check(context, tl_dawid_skene_fit(context, batch, options, &today));
    } else {
        check(context, tl_dawid_skene_load(context, MODEL, &yesterday));
        check(context, tl_dawid_skene_update(context, yesterday, batch, options, &today));
        tl_dawid_skene_free(yesterday);
    }
    tl_fit_options_free(options);
    tl_annotations_free(batch);
    return today;
}

static void report(tl_context *context, const tl_dawid_skene *model) {
    double answers[WORKERS], accuracy[WORKERS], confidence[TASKS];
    int32_t ranking[TASKS];
    check(context, tl_dawid_skene_worker_report(context, model, answers, accuracy, NULL, NULL, NULL, NULL, WORKERS));
    check(context, tl_dawid_skene_task_report(context, model, confidence, NULL, NULL, ranking, TASKS));
    for (int worker = 0; worker < WORKERS; worker++) {
        printf("  worker %d: %.0f%% right in %.0f answers\n", worker, 100 * accuracy[worker], answers[worker]);
    }
    printf("  buy the next vote for task %d (confidence %.2f)\n", (int)ranking[0], confidence[ranking[0]]);
}

/* Between fits, label each task as its votes arrive. This allocates nothing. */
static void serve(tl_context *context, const tl_dawid_skene *model) {
    const int32_t workers[] = {0, 3, 4}, votes[] = {2, 1, 0};
    double probas[CLASSES];
    int32_t label;
    check(context, tl_dawid_skene_predict_task(context, model, workers, votes, 3, probas, CLASSES, &label));
    printf("  a new task is class %d (%.2f)\n", (int)label, probas[label]);
}

int main(void) {
    tl_context *context = tl_context_new();
    for (int day = 1; day <= DAYS; day++) {
        printf("day %d\n", day);
        tl_dawid_skene *model = learn(context, day);
        report(context, model);
        serve(context, model);
        check(context, tl_dawid_skene_save(context, model, MODEL));
        tl_dawid_skene_free(model);
    }
    tl_context_free(context);
    return 0;
}
