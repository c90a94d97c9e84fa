/* From votes to labels in one call. */
#include <stdio.h>

#include "truelabel.h"

int main(void) {
    /* One row for each vote: three workers on four tasks. */
    const int32_t tasks[] = {0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3};
    const int32_t workers[] = {0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2};
    const int32_t votes[] = {1, 1, 0, 0, 0, 0, 1, 1, 1, 0, 0, 1};
    int32_t labels[4];

    /* Counts of 0 are inferred, and NULL options are the defaults. */
    tl_context *context = tl_context_new();
    tl_status status = tl_dawid_skene_fit_predict(context, tasks, workers, votes, 12, 0, 0, 0, NULL, labels, 4);
    if (status == TL_OK) {
        for (int task = 0; task < 4; task++) printf("task %d is class %d\n", task, (int)labels[task]);
    } else {
        fprintf(stderr, "%s\n", tl_context_error(context));
    }
    tl_context_free(context);
    return status;
}
