/* A made-up crowd that every rank can make in full, and this rank's part of it. */
#ifndef SHARDS_H
#define SHARDS_H

#include <mpi.h>

#include "../c/check.h"

enum { T = 1200, W = 14, K = 4, VOTES = 6, N = T * VOTES };

/* Tasks first..first + n. */
typedef struct {
    int first, n;
} span;

typedef struct {
    int32_t tasks[N], workers[N], labels[N], truth[T];
    double pred_probs[T * K];
} crowd;

static int rank, ranks;
static const span ALL = {0, T};

static inline unsigned draw(uint64_t *state, unsigned below) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (unsigned)(*state >> 33) % below;
}

/* Only early tasks meet worker 0, and only late ones the last class, so that ranks see different pairs. Some
 * workers vote twice on a task, and with `copied` the last worker repeats the one before. */
static inline void make_crowd(crowd *made, uint64_t seed, int copied) {
    for (int task = 0; task < T; task++) {
        unsigned classes = task < T / 2 ? K - 1 : K;
        int32_t truth = made->truth[task] = (int32_t)draw(&seed, classes);
        for (int vote = 0, row = task * VOTES; vote < VOTES; vote++, row++) {
            int32_t worker = vote >= VOTES - 2 ? W - VOTES + vote : (task >= 100) + (int32_t)draw(&seed, W - 3);
            made->tasks[row] = task;
            made->workers[row] = worker;
            made->labels[row] = (int32_t)draw(&seed, 100) < 25 + 3 * worker ? (int32_t)draw(&seed, classes) : truth;
            if (copied && worker == W - 1) made->labels[row] = made->labels[row - 1];
            if (task % 97 == 0) made->labels[row] = TL_MISSING;
        }
        double *row = made->pred_probs + task * K, sum = 0;
        for (int class = 0; class < K; class ++) sum += row[class] = 1 + draw(&seed, class == truth ? 4000 : 1000);
        for (int class = 0; class < K; class ++) row[class] /= sum;
    }
}

/* Shards of uneven sizes. The rank `empty`, unless it is negative, gets no task. */
static inline span shard_without(int empty) {
    int parts = ranks - (empty >= 0), part = rank - (empty >= 0 && rank > empty);
    int first = T * part * part / (parts * parts), end = T * (part + 1) * (part + 1) / (parts * parts);
    return rank == empty ? (span){0, 0} : (span){first, end - first};
}

static inline int32_t sum_over_ranks(void *user, double *values, size_t len) {
    (void)user;
    return MPI_Allreduce(MPI_IN_PLACE, values, (int)len, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD) != MPI_SUCCESS;
}

static inline tl_context *start(int *argc, char ***argv) {
    int provided;
    MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    tl_context *context = tl_context_new();
    tl_context_set_allreduce(context, sum_over_ranks, NULL);
    return context;
}

/* The tasks of a span count from 0, so the first rows' task indices serve for any span. */
static inline tl_annotations *annotate(tl_context *context, const crowd *votes, span part, size_t n_workers,
                                       size_t n_classes) {
    tl_annotations *annotations;
    int row = part.first * VOTES;
    CHECK_OK(context, tl_annotations_from_indices(context, votes->tasks, votes->workers + row, votes->labels + row,
                                                  part.n * VOTES, part.n, n_workers, n_classes, &annotations));
    return annotations;
}

#endif
