/* Times tl_dawid_skene_predict_task on five votes from random workers of a default model. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "truelabel.h"

enum { ROWS = 200000, VOTES = 5, WORKERS = 2000, MOST_CLASSES = 20 };
static int32_t tasks[ROWS], workers[ROWS], labels[ROWS];

int main(void) {
    tl_context *context = tl_context_new();
    const int classes[] = {2, 5, 10, MOST_CLASSES};
    for (int c = 0; c < 4; c++) {
        const int k = classes[c];
        for (int row = 0; row < ROWS; row++) {
            tasks[row] = row / VOTES;
            workers[row] = rand() % WORKERS;
            labels[row] = rand() % 4 ? tasks[row] % k : rand() % k;
        }
        tl_annotations *annotations = NULL;
        tl_dawid_skene *model = NULL;
        tl_status status = tl_annotations_from_indices(context, tasks, workers, labels, ROWS, 0, 0, 0, &annotations);
        status = status ? status : tl_dawid_skene_fit(context, annotations, NULL, &model);
        double probas[MOST_CLASSES];
        int32_t label;
        const clock_t start = clock();
        for (int call = 0; call < ROWS && !status; call++) {
            const int first = call * VOTES % ROWS;
            status = tl_dawid_skene_predict_task(context, model, workers + first, labels + first, VOTES, probas, k, &label);
        }
        if (status) {
            fprintf(stderr, "%s\n", tl_context_error(context));
            return 1;
        }
        printf("one task, K=%d: %.0f ns\n", k, (double)(clock() - start) / CLOCKS_PER_SEC / ROWS * 1e9);
        tl_dawid_skene_free(model);
        tl_annotations_free(annotations);
    }
    tl_context_free(context);
    return 0;
}
