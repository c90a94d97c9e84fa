/* What the routines share. Each reads named arguments from its call, calls the library, and adds named results.
 * Any helper may leave by an R error: the call owns every handle, and frees them however it ends. */

#ifndef BRIDGE_H
#define BRIDGE_H

#define R_NO_REMAP
#include <R.h>
#include <R_ext/Rdynload.h>
#include <Rinternals.h>
#include <stdbool.h>

#include "truelabel.h"

enum { MAX_COLUMNS = 9, MAX_RESULTS = 16 };

typedef struct {
    SEXP arguments;
    SEXP results;
    int n_results;
    /* Where R was going when it left the progress callback, if `is_jumping`. */
    SEXP jump;
    bool is_jumping;
    tl_context *context;
    tl_column *columns[MAX_COLUMNS];
    int n_columns;
    /* Ids on their way to a column. It is not R's memory, since that would bring on a garbage collection. */
    void *ids;
    tl_fit_options *fit_options;
    tl_issue_options *issue_options;
    tl_latent_options *latent_options;
    tl_crowdlab *crowdlab;
} call;

/* A table of these ends with a NULL name. */
typedef struct {
    const char *name;
    int32_t value;
} choice;

typedef struct {
    const double *values;
    size_t rows, columns;
} matrix;

/* call.c */
SEXP run(SEXP routine, SEXP arguments, SEXP threads);
/* Signals the last library call's error or warnings as an R condition. */
void check(call *c, tl_status status);
void NORET refuse(const char *format, ...);
void *allocated(void *handle);

/* arguments.c. The optional_ ones give NULL for R's NULL. */
SEXP element(SEXP list, const char *name);
SEXP argument(call *c, const char *name);
bool has(call *c, const char *name);
size_t length_of(call *c, const char *name);
double number(call *c, const char *name);
size_t count(call *c, const char *name);
bool flag(call *c, const char *name);
const char *text(call *c, const char *name);
int32_t chosen(call *c, const char *name, const choice *choices);
const double *reals(call *c, const char *name, size_t len);
const double *optional_reals(call *c, const char *name, size_t len);
matrix real_matrix(call *c, const char *name);
matrix optional_matrix(call *c, const char *name);
const double *square(call *c, const char *name, size_t k);
const int32_t *indices(call *c, const char *name, size_t len);

/* results.c */
SEXP add(call *c, const char *name, SEXP value);
double *add_reals(call *c, const char *name, size_t len);
double *add_matrix(call *c, const char *name, size_t rows, size_t columns);
int32_t *add_integers(call *c, const char *name, size_t len);
void add_number(call *c, const char *name, double value);
void add_flags(call *c, const char *name, const uint8_t *flags, size_t len);
void add_counts(call *c, const char *name, const uint64_t *counts, size_t len);
void add_integers_from(call *c, const char *name, const int64_t *values, size_t len);
void add_ids(call *c, const char *name, const tl_ids *ids);
/* Memory that R frees when the call ends. */
#define SCRATCH(type, len) ((type *)R_alloc((len) + 1, sizeof(type)))

/* annotations.c */
const tl_column *column(call *c, const char *name);
const tl_annotations *annotations(call *c);

/* model.c */
void register_model_bytes(DllInfo *dll);
const tl_dawid_skene *model(call *c);
/* A result that will own the model which `adopt_model` is given, along with the status of making it. */
SEXP add_model(call *c);
void adopt_model(call *c, SEXP handle, tl_dawid_skene *fitted, tl_status status);

/* fit.c */
extern const choice estimators[];
const tl_fit_options *fit_options(call *c);

/* latent.c */
const tl_latent_options *latent_options(call *c);

/* ids.c */
SEXP are_whole(SEXP values);
SEXP recode(SEXP values, SEXP keys);
const SEXP *distinct_strings(SEXP values, int32_t *codes, size_t *n_distinct);

#define ROUTINES(X)                                                                                        \
    X(version) X(annotations) X(release_annotations) X(fit) X(update) X(predict) X(describe) X(ids)        \
    X(save) X(load) X(labels) X(ties) X(probas) X(errors) X(worker_errors) X(warnings) X(worker_report)    \
    X(task_report) X(intervals) X(score) X(noise_matrices) X(near_copies) X(agreement) X(crowdlab)         \
    X(majority_vote) X(active_learning_scores) X(find_label_issues) X(rank_label_issues)                   \
    X(label_quality_scores) X(num_label_issues) X(label_posterior) X(compute_confident_joint)              \
    X(calibrate_confident_joint) X(estimate_py_and_noise_matrices) X(class_noise) X(overlapping_classes)   \
    X(compute_py_inv_noise_matrix) X(compute_ps_py_inv_noise_matrix) X(compute_py) X(estimate_latent)      \
    X(compute_inv_noise_matrix) X(compute_noise_matrix_from_inverse) X(converge_estimates)          \
    X(estimate_memory)

#define DECLARE(name) void r_##name(call *c);
ROUTINES(DECLARE)
#undef DECLARE

#endif
