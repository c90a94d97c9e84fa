/* A made-up crowd and checked buffers, for the C tests of aggregation. */
#ifndef CROWD_H
#define CROWD_H

#include "check.h"

enum { T = 60, W = 5, K = 3, N = T * W };

typedef struct {
    int32_t tasks[N], workers[N], labels[N], truth[T];
} crowd;

/* Everyone votes on every task, so `labels` is also the [task][worker] matrix. Later workers guess more. */
static inline crowd make_crowd(uint64_t seed, int32_t base) {
    crowd made;
    for (int row = 0; row < N; row++) {
        int task = row / W, worker = row % W;
        seed = seed * 6364136223846793005u + 1442695040888963407u;
        int guesses = (int)((seed >> 33) % 100) < 25 + 8 * worker;
        made.truth[task] = base + task % K;
        made.tasks[row] = base + task;
        made.workers[row] = base + worker;
        made.labels[row] = guesses ? base + (int32_t)((seed >> 48) % K) : made.truth[task];
    }
    return made;
}

static inline tl_annotations *annotate(tl_context *context, const crowd *votes) {
    tl_annotations *annotations;
    CHECK_OK(context, tl_annotations_from_indices(context, votes->tasks, votes->workers, votes->labels, N, 0, 0, 0,
                                                  &annotations));
    return annotations;
}

static inline tl_dawid_skene *fit(tl_context *context, const tl_annotations *annotations,
                                  const tl_fit_options *options) {
    tl_dawid_skene *model;
    CHECK_OK(context, tl_dawid_skene_fit(context, annotations, options, &model));
    return model;
}

static inline tl_fit_options *options_for(int32_t estimator) {
    tl_fit_options *options = tl_fit_options_new();
    tl_fit_options_set_estimator(options, estimator);
    return options;
}

/* The context of R, Julia and Fortran. */
static inline tl_context *fortran_context(void) {
    tl_context *context = tl_context_new();
    tl_context_set_index_base(context, 1);
    tl_context_set_layout(context, TL_COLUMN_MAJOR);
    return context;
}

static inline int warns(const tl_context *context, uint32_t flag, const char *text) {
    return (tl_context_warnings(context) & flag) && strstr(tl_context_warning_text(context), text) != NULL;
}

static inline int32_t cancel(void *user, const char *stage, uint64_t done, uint64_t total) {
    (void)user, (void)stage, (void)done, (void)total;
    return 1;
}

static inline int is_marked(const void *data, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (((const unsigned char *)data)[i] != 0xA5) return 0;
    }
    return 1;
}

#define SAME(a, b) (sizeof(a) == sizeof(b) && memcmp(a, b, sizeof(a)) == 0)

/* As CHECK_FAILS, and `array` is left as it was. */
#define CHECK_UNTOUCHED(context, array, call, status, text) \
    do {                                                    \
        memset(array, 0xA5, sizeof(array));                 \
        CHECK_FAILS(context, call, status, text);           \
        CHECK(is_marked(array, sizeof(array)));             \
    } while (0)

/* As CHECK_FAILS, and the handle `out` becomes NULL. */
#define CHECK_NO_HANDLE(context, out, call, status, text) \
    do {                                                  \
        out = (void *)&out;                               \
        CHECK_FAILS(context, call, status, text);         \
        CHECK(out == NULL);                               \
    } while (0)

#endif
