/* Time and peak memory of one fit of made-up votes, about five a task.
 * Usage: one_big_fit VOTES CLASSES WORKERS ESTIMATOR N_ITER */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#include "truelabel.h"

static int32_t below(uint64_t bound) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (int32_t)((state >> 32) * bound >> 32);
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
    if (argc != 6) return 2;
    const size_t n = strtoull(argv[1], NULL, 10), n_tasks = n / 5;
    const int32_t k = atoi(argv[2]), n_workers = atoi(argv[3]);
    int32_t *tasks = malloc((3 * n + n_tasks) * sizeof *tasks);
    if (!tasks) return 1;
    int32_t *workers = tasks + n, *labels = workers + n, *out = labels + n;
    for (size_t row = 0; row < n; row++) {
        tasks[row] = below(n_tasks);
        workers[row] = below(n_workers);
        labels[row] = below(100) < 55 + workers[row] % 40 ? tasks[row] % k : below(k);
    }
    tl_fit_options *options = tl_fit_options_new();
    tl_fit_options_set_estimator(options, atoi(argv[4]));
    tl_fit_options_set_n_iter(options, strtoull(argv[5], NULL, 10));
    const double start = seconds();
    const tl_status status = tl_dawid_skene_fit_predict(NULL, tasks, workers, labels, n, n_tasks, 0, 0, options, out, n_tasks);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("status %d, %.1f s, peak %.1f GB\n", (int)status, seconds() - start, (double)usage.ru_maxrss * 1024e-9);
    tl_fit_options_free(options);
    free(tasks);
    return status;
}
