/* How common is each class really, when the labels are known to be noisy? */
#include <stdio.h>

#include "truelabel.h"

enum { K = 3 };

int main(void) {
    const char *names[K] = {"cat", "dog", "fox"};
    /* The share of the labels that each class has. */
    const double ps[K] = {0.46, 0.44, 0.10};
    /* noise_matrix[given][true] is P(given | true), so each COLUMN sums to 1: 40% of foxes are called dogs. */
    const double noise_matrix[K][K] = {
        {0.90, 0.05, 0.10},
        {0.10, 0.95, 0.40},
        {0.00, 0.00, 0.50},
    };
    double py[K], inverse[K][K];

    tl_context *context = tl_context_new();
    if (tl_compute_py_inv_noise_matrix(context, K, ps, &noise_matrix[0][0], NULL, py, &inverse[0][0]) != TL_OK) {
        fprintf(stderr, "error: %s\n", tl_context_error(context));
        tl_context_free(context);
        return 1;
    }
    if (tl_context_warnings(context)) {
        fprintf(stderr, "warning: %s\n", tl_context_warning_text(context));
    }
    for (int k = 0; k < K; k++) {
        printf("%s: %.0f%% of the labels, %.0f%% of the animals\n", names[k], 100 * ps[k], 100 * py[k]);
    }
    /* inverse[true][given] is P(true | given). */
    printf("%.0f%% of the animals labelled dog are foxes\n", 100 * inverse[2][1]);
    tl_context_free(context);
    return 0;
}
