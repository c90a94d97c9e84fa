/* The variables that the docs' C fragments speak of, filled from the samples. */
#include "../c/check.h"

enum { k = 3, n_tasks = 60, n_workers = 8, worker = 0 };

tl_context *context;
tl_annotations *annotations;
tl_dawid_skene *model;
int32_t labels[n_tasks];
double pred_probs[n_tasks * k], quality[n_tasks], worker_quality[n_workers];
double ps[k], py[k], new_py[k], noise[k * k], inverse[k * k], new_inverse[k * k];
double shares_in_a_new_batch[k] = {0.4, 0.35, 0.25};

static void load_samples(void) {
    tl_example_files *files;
    context = tl_context_new();
    CHECK_OK(context, tl_annotations_from_file(context, "samples/votes.csv", NULL, &annotations));
    CHECK_OK(context, tl_dawid_skene_fit(context, annotations, NULL, &model));
    CHECK_OK(context, tl_example_files_read(context, "samples/labels.csv", "samples/probs.csv", NULL, &files));
    CHECK_OK(context, tl_example_files_pred_probs(context, files, pred_probs, n_tasks * k));
    tl_example_files_free(files);
}

/* Follows each of a fragment's statements. */
#define CHECK_LAST_CALL check_at(!*tl_context_error(context), "a call failed", tl_context_error(context), __FILE__, __LINE__)
