/* Fits one model on many machines, each of which reads only its own tasks.
 *
 *     mpicc aggregate.c $(pkg-config --cflags --libs truelabel) -o aggregate
 *     mpirun -n 4 ./aggregate votes [robust|classic|one-coin|majority]
 *
 * Rank R reads votes.R.csv and writes votes.R.labels.csv. A shard has the header task,worker,label and rows
 * of integers. Tasks are any ids; workers and labels count from 0 in the same way on every rank. All the votes
 * on a task must be in one shard, and a shard may have no rows. */
#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "truelabel.h"

typedef struct {
    int64_t *tasks;
    int32_t *workers, *labels;
    size_t n;
} rows;

static int32_t sum_over_ranks(void *communicator, double *values, size_t len) {
    return MPI_Allreduce(MPI_IN_PLACE, values, (int)len, MPI_DOUBLE, MPI_SUM, *(MPI_Comm *)communicator) != MPI_SUCCESS;
}

static int succeeded(const tl_context *context, tl_status status, const char *path) {
    if (status != TL_OK) fprintf(stderr, "%s: %s\n", path, tl_context_error(context));
    if (tl_context_warnings(context)) fprintf(stderr, "%s: warning: %s\n", path, tl_context_warning_text(context));
    return status == TL_OK;
}

static void *resized(void *array, size_t bytes) {
    array = realloc(array, bytes + 1);
    if (!array) MPI_Abort(MPI_COMM_WORLD, TL_OUT_OF_MEMORY);
    return array;
}

static int is_index(int64_t value) { return value >= 0 && value < INT32_MAX; }

static int read_rows(const char *path, rows *shard) {
    FILE *file = fopen(path, "r");
    if (!file) {
        perror(path);
        return 0;
    }
    char line[128], extra;
    int ok = fgets(line, sizeof line, file) && strncmp(line, "task,worker,label", 17) == 0;
    if (!ok) fprintf(stderr, "%s: the header must be task,worker,label\n", path);
    for (size_t room = 0; ok && fgets(line, sizeof line, file); shard->n += ok) {
        if (shard->n == room) {
            room = 2 * room + 1024;
            shard->tasks = resized(shard->tasks, room * sizeof *shard->tasks);
            shard->workers = resized(shard->workers, room * sizeof *shard->workers);
            shard->labels = resized(shard->labels, room * sizeof *shard->labels);
        }
        int64_t worker = 0, label = 0;
        ok = sscanf(line, "%18" SCNd64 ",%18" SCNd64 ",%18" SCNd64 " %c", &shard->tasks[shard->n], &worker, &label,
                    &extra) == 3 &&
             is_index(worker) && is_index(label);
        if (!ok)
            fprintf(stderr, "%s: line %zu must be a task of up to 18 digits, and two indices\n", path, shard->n + 2);
        shard->workers[shard->n] = (int32_t)worker;
        shard->labels[shard->n] = (int32_t)label;
    }
    if (ferror(file)) {
        perror(path);
        ok = 0;
    }
    fclose(file);
    return ok;
}

/* Every rank must declare the same number of workers and of classes, whichever of them it has seen. */
static size_t count_on_all_ranks(const int32_t *indices, size_t n) {
    int32_t largest = 0;
    for (size_t row = 0; row < n; row++) largest = indices[row] > largest ? indices[row] : largest;
    MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_INT32_T, MPI_MAX, MPI_COMM_WORLD);
    return (size_t)largest + 1;
}

/* NULL after a failure. */
static tl_annotations *read_shard(tl_context *context, const char *path) {
    rows shard = {NULL, NULL, NULL, 0};
    int ok = read_rows(path, &shard);
    size_t n_workers = count_on_all_ranks(shard.workers, shard.n),
           n_classes = count_on_all_ranks(shard.labels, shard.n);
    tl_column *tasks = NULL, *workers = NULL, *labels = NULL;
    tl_annotations *annotations = NULL;
    ok = ok && succeeded(context, tl_column_from_ids(context, shard.tasks, shard.n, &tasks), path);
    ok = ok && succeeded(context, tl_column_from_indices(context, shard.workers, shard.n, n_workers, &workers), path);
    ok = ok && succeeded(context, tl_column_from_indices(context, shard.labels, shard.n, n_classes, &labels), path);
    if (ok) succeeded(context, tl_annotations_from_columns(context, tasks, workers, labels, &annotations), path);
    tl_column_free(tasks);
    tl_column_free(workers);
    tl_column_free(labels);
    free(shard.tasks);
    free(shard.workers);
    free(shard.labels);
    return annotations;
}

/* The model is the same on every rank, but its tasks are this rank's. */
static int write_labels(tl_context *context, const tl_dawid_skene *model, const char *path) {
    size_t n = tl_dawid_skene_n_tasks(model), k = tl_dawid_skene_n_classes(model);
    int64_t *tasks = resized(NULL, n * sizeof *tasks);
    int32_t *labels = resized(NULL, n * sizeof *labels);
    double *probas = resized(NULL, n * k * sizeof *probas);
    int ok = succeeded(context, tl_ids_integers(context, tl_dawid_skene_ids(model, TL_TASKS), tasks, n), path) &&
             succeeded(context, tl_dawid_skene_labels(context, model, labels, n), path) &&
             succeeded(context, tl_dawid_skene_probas(context, model, probas, n * k), path);
    if (ok) {
        FILE *file = fopen(path, "w");
        ok = file && fputs("task,label,confidence\n", file) >= 0;
        for (size_t task = 0; ok && task < n; task++) {
            ok = fprintf(file, "%" PRId64 ",%" PRId32 ",%.17g\n", tasks[task], labels[task],
                         probas[task * k + labels[task]]) > 0;
        }
        if (file && fclose(file) != 0) ok = 0;
        if (!ok) perror(path);
    }
    free(tasks);
    free(labels);
    free(probas);
    return ok;
}

static int32_t estimator_named(const char *name) {
    if (strcmp(name, "robust") == 0) return TL_ESTIMATOR_ROBUST;
    if (strcmp(name, "classic") == 0) return TL_ESTIMATOR_CLASSIC;
    if (strcmp(name, "one-coin") == 0) return TL_ESTIMATOR_ONE_COIN;
    if (strcmp(name, "majority") == 0) return TL_ESTIMATOR_MAJORITY;
    return -1;
}

int main(int argc, char **argv) {
    /* The library has threads of its own, but calls back only on this one. */
    int provided, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Comm_rank(world, &rank);
    int32_t estimator = estimator_named(argc == 3 ? argv[2] : "robust");
    char input[4096], output[4096];
    if (argc < 2 || argc > 3 || estimator < 0 || strlen(argv[1]) > sizeof output - 32) {
        fprintf(stderr, "usage: %s PREFIX [robust|classic|one-coin|majority]\n", argv[0]);
        MPI_Abort(world, 2);
    }
    snprintf(input, sizeof input, "%s.%d.csv", argv[1], rank);
    snprintf(output, sizeof output, "%s.%d.labels.csv", argv[1], rank);

    tl_context *context = tl_context_new();
    tl_fit_options *options = tl_fit_options_new();
    if (!context || !options) MPI_Abort(world, TL_OUT_OF_MEMORY);
    tl_context_set_allreduce(context, sum_over_ranks, &world);
    tl_fit_options_set_estimator(options, estimator);

    /* A rank that has no annotations still makes the call: that is how the others learn of its failure. */
    tl_annotations *annotations = read_shard(context, input);
    tl_dawid_skene *model;
    tl_status status = tl_dawid_skene_fit(context, annotations, options, &model);
    int ok = annotations && succeeded(context, status, input) && write_labels(context, model, output);

    tl_dawid_skene_free(model);
    tl_annotations_free(annotations);
    tl_fit_options_free(options);
    tl_context_free(context);
    MPI_Finalize();
    return !ok;
}
