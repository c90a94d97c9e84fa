/* Times a fit on this run's ranks, and counts what they exchange. benches/mpi runs it. */
#include <mpi.h>
#include <stdio.h>

#include "../tests/c/check.h"

enum { ITERATIONS = 20, REPEATS = 7 };

typedef struct {
    size_t tasks, workers, classes;
} shape;

typedef struct {
    double calls, bytes;
} traffic;

static int32_t sum_over_ranks(void *counter, double *values, size_t len) {
    traffic *sent = counter;
    sent->calls += 1;
    sent->bytes += (double)(len * sizeof *values);
    return MPI_Allreduce(MPI_IN_PLACE, values, (int)len, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD) != MPI_SUCCESS;
}

static double uniform(uint64_t *state) {
    uint64_t mixed = *state += 0x9e3779b97f4a7c15u;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9u;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebu;
    return (double)(mixed >> 11) / 9007199254740992.0;
}

/* This rank's share of the same made-up tasks, each with 3 to 7 votes from unevenly busy workers. */
static tl_annotations *make_shard(tl_context *context, shape all, int rank, int ranks) {
    size_t first = all.tasks * rank / ranks, n_tasks = all.tasks * (rank + 1) / ranks - first, room = 7 * n_tasks,
           n = 0;
    int32_t *tasks = malloc(3 * room * sizeof *tasks), *workers = tasks + room, *labels = workers + room;
    for (size_t task = 0; task < n_tasks; task++) {
        uint64_t state = first + task;
        int32_t truth = (int32_t)(uniform(&state) * all.classes);
        for (int votes = 3 + (int)(uniform(&state) * 5); votes > 0; votes--, n++) {
            tasks[n] = (int32_t)task;
            workers[n] = (int32_t)(pow(uniform(&state), 2) * all.workers);
            labels[n] =
                uniform(&state) < 0.1 + 0.05 * (workers[n] % 10) ? (int32_t)(uniform(&state) * all.classes) : truth;
        }
    }
    tl_annotations *annotations;
    CHECK_OK(context, tl_annotations_from_indices(context, tasks, workers, labels, n, n_tasks, all.workers, all.classes,
                                                  &annotations));
    free(tasks);
    return annotations;
}

static double seconds_to_fit(tl_context *context, const tl_annotations *annotations, tl_fit_options *options,
                             size_t iterations) {
    tl_dawid_skene *model;
    tl_fit_options_set_n_iter(options, iterations);
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    CHECK_OK(context, tl_dawid_skene_fit(context, annotations, options, &model));
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = MPI_Wtime() - start;
    tl_dawid_skene_free(model);
    return seconds;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
    int provided, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    CHECK(argc == 2);
    traffic sent;
    tl_context *context = tl_context_new();
    tl_context_set_threads(context, (size_t)atoi(argv[1]));
    if (ranks > 1) tl_context_set_allreduce(context, sum_over_ranks, &sent);
    tl_fit_options *options = tl_fit_options_new();
    tl_fit_options_set_tol(options, -INFINITY);

    const shape shapes[] = {{200000, 2000, 5}, {2000000, 2000, 5}};
    for (const shape *all = shapes; all < shapes + sizeof shapes / sizeof *shapes; all++) {
        tl_annotations *annotations = make_shard(context, *all, rank, ranks);
        for (int32_t estimator = TL_ESTIMATOR_ROBUST; estimator <= TL_ESTIMATOR_CLASSIC; estimator++) {
            tl_fit_options_set_estimator(options, estimator);
            double seconds[REPEATS];
            for (int repeat = 0; repeat < REPEATS; repeat++) {
                sent = (traffic){0, 0};
                seconds[repeat] = seconds_to_fit(context, annotations, options, ITERATIONS);
            }
            qsort(seconds, REPEATS, sizeof *seconds, ascending);
            traffic whole = sent;
            sent = (traffic){0, 0};
            if (ranks > 1) seconds_to_fit(context, annotations, options, ITERATIONS + 1);
            if (rank > 0) continue;
            printf("%d ranks x %s threads, %7zu tasks, %s: %7.1f ms", ranks, argv[1], all->tasks,
                   estimator == TL_ESTIMATOR_ROBUST ? "robust " : "classic", 1000 * seconds[REPEATS / 2]);
            if (ranks > 1)
                printf("; %.0f bytes, and %.0f in %.0f calls for one more iteration", whole.bytes,
                       sent.bytes - whole.bytes, sent.calls - whole.calls);
            printf("\n");
        }
        tl_annotations_free(annotations);
    }
    tl_fit_options_free(options);
    tl_context_free(context);
    return MPI_Finalize();
}
