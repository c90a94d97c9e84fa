/* Which labels are probably wrong, going by a classifier's out-of-sample probabilities? */
#include <inttypes.h>
#include <stdio.h>

#include "truelabel.h"

enum { N = 12, K = 3 };

int main(void) {
    const char *names[K] = {"cat", "dog", "fox"};
    const int32_t labels[N] = {0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2};
    /* pred_probs[example][class] */
    const double pred_probs[N][K] = {
        {0.90, 0.05, 0.05}, {0.80, 0.10, 0.10}, {0.85, 0.10, 0.05}, {0.10, 0.85, 0.05},
        {0.05, 0.90, 0.05}, {0.10, 0.80, 0.10}, {0.02, 0.03, 0.95}, {0.10, 0.85, 0.05},
        {0.05, 0.05, 0.90}, {0.10, 0.10, 0.80}, {0.05, 0.10, 0.85}, {0.10, 0.45, 0.45},
    };
    size_t count;
    int64_t rows[N];
    int32_t suggested[N];
    double scores[N], py[K];

    tl_context *context = tl_context_new();
    tl_issue_options *options = tl_issue_options_new();
    tl_issue_options_set_score(options, TL_SCORE_NORMALIZED_MARGIN);
    tl_status status =
        tl_rank_label_issues(context, labels, &pred_probs[0][0], N, K, options, &count, rows, suggested, scores);
    if (status == TL_OK) {
        /* Outputs that are not wanted are NULL. */
        status = tl_estimate_py_and_noise_matrices(context, labels, &pred_probs[0][0], N, K, NULL, py, NULL, NULL, NULL);
    }
    if (status == TL_OK) {
        for (size_t i = 0; i < count; i++) {
            printf("row %" PRId64 " is labelled %s but looks like a %s (score %.3f)\n", rows[i],
                   names[labels[rows[i]]], names[suggested[i]], scores[i]);
        }
        for (int k = 0; k < K; k++) {
            printf("%.0f%% are really %s\n", 100 * py[k], names[k]);
        }
    } else {
        fprintf(stderr, "error: %s\n", tl_context_error(context));
    }
    tl_issue_options_free(options);
    tl_context_free(context);
    return status;
}
