/* One label for each example, and a classifier's probabilities. */

#include <string.h>

#include "bridge.h"

static const choice filters[] = {{"prune_by_noise_rate", TL_FILTER_PRUNE_BY_NOISE_RATE},
                                 {"prune_by_class", TL_FILTER_PRUNE_BY_CLASS},
                                 {"both", TL_FILTER_BOTH},
                                 {"confident_learning", TL_FILTER_CONFIDENT_LEARNING},
                                 {"predicted_neq_given", TL_FILTER_PREDICTED_NEQ_GIVEN},
                                 {"low_self_confidence", TL_FILTER_LOW_SELF_CONFIDENCE},
                                 {"low_normalized_margin", TL_FILTER_LOW_NORMALIZED_MARGIN},
                                 {"posterior", TL_FILTER_POSTERIOR},
                                 {0}};

static const choice scores[] = {{"self_confidence", TL_SCORE_SELF_CONFIDENCE},
                                {"normalized_margin", TL_SCORE_NORMALIZED_MARGIN},
                                {"confidence_weighted_entropy", TL_SCORE_CONFIDENCE_WEIGHTED_ENTROPY},
                                {0}};

static const choice count_methods[] = {
    {"off_diagonal", TL_COUNT_OFF_DIAGONAL}, {"calibrated", TL_COUNT_CALIBRATED}, {0}};

typedef struct {
    const int32_t *labels;
    const double *probs;
    size_t n, k;
} examples;

static examples examples_of(call *c) {
    matrix probs = real_matrix(c, "pred_probs");
    return (examples){indices(c, "labels", probs.rows), probs.values, probs.rows, probs.columns};
}

static const tl_issue_options *issue_options(call *c, size_t k) {
    tl_issue_options *options = c->issue_options = allocated(tl_issue_options_new());
    if (has(c, "filter_by")) tl_issue_options_set_filter_by(options, chosen(c, "filter_by", filters));
    if (has(c, "frac_noise")) tl_issue_options_set_frac_noise(options, number(c, "frac_noise"));
    if (has(c, "min_examples_per_class")) {
        tl_issue_options_set_min_examples_per_class(options, count(c, "min_examples_per_class"));
    }
    if (has(c, "score")) tl_issue_options_set_score(options, chosen(c, "score", scores));
    if (has(c, "adjust_pred_probs")) tl_issue_options_set_adjust_pred_probs(options, flag(c, "adjust_pred_probs"));
    if (has(c, "method")) tl_issue_options_set_count_method(options, chosen(c, "method", count_methods));
    check(c, tl_issue_options_set_thresholds(c->context, options, optional_reals(c, "thresholds", k), k));
    if (has(c, "confident_joint")) {
        check(c, tl_issue_options_set_confident_joint(c->context, options, square(c, "confident_joint", k), k));
    }
    return options;
}

void r_find_label_issues(call *c) {
    examples e = examples_of(c);
    uint8_t *is_issue = SCRATCH(uint8_t, e.n);
    check(c, tl_find_label_issues(c->context, e.labels, e.probs, e.n, e.k, issue_options(c, e.k), is_issue));
    add_flags(c, "is_issue", is_issue, e.n);
}

void r_rank_label_issues(call *c) {
    examples e = examples_of(c);
    size_t found;
    int64_t *rows = SCRATCH(int64_t, e.n);
    int32_t *suggested = SCRATCH(int32_t, e.n);
    double *qualities = SCRATCH(double, e.n);
    check(c, tl_rank_label_issues(c->context, e.labels, e.probs, e.n, e.k, issue_options(c, e.k), &found, rows,
                                  suggested, qualities));
    add_integers_from(c, "rows", rows, found);
    Memcpy(add_integers(c, "suggested", found), suggested, found);
    Memcpy(add_reals(c, "scores", found), qualities, found);
}

void r_label_quality_scores(call *c) {
    examples e = examples_of(c);
    check(c, tl_label_quality_scores(c->context, e.labels, e.probs, e.n, e.k, issue_options(c, e.k),
                                     add_reals(c, "scores", e.n)));
}

void r_num_label_issues(call *c) {
    examples e = examples_of(c);
    size_t found;
    check(c, tl_num_label_issues(c->context, e.labels, e.probs, e.n, e.k, issue_options(c, e.k), &found,
                                 add_reals(c, "health", 1)));
    add_number(c, "count", (double)found);
}

void r_label_posterior(call *c) {
    examples e = examples_of(c);
    check(c, tl_label_posterior(c->context, e.labels, e.probs, e.n, e.k, add_reals(c, "mislabelled", e.n),
                                add_integers(c, "suggested", e.n), add_matrix(c, "joint", e.k, e.k)));
}

void r_compute_confident_joint(call *c) {
    examples e = examples_of(c);
    int32_t *guesses = flag(c, "guesses") ? add_integers(c, "guesses", e.n) : NULL;
    check(c, tl_compute_confident_joint(c->context, e.labels, e.probs, e.n, e.k, issue_options(c, e.k),
                                        add_reals(c, "thresholds", e.k), guesses, add_matrix(c, "raw_counts", e.k, e.k),
                                        add_matrix(c, "confident_joint", e.k, e.k), add_matrix(c, "joint", e.k, e.k)));
}

void r_estimate_py_and_noise_matrices(call *c) {
    examples e = examples_of(c);
    check(c, tl_estimate_py_and_noise_matrices(c->context, e.labels, e.probs, e.n, e.k, latent_options(c),
                                               add_reals(c, "py", e.k), add_matrix(c, "noise_matrix", e.k, e.k),
                                               add_matrix(c, "inverse_noise_matrix", e.k, e.k),
                                               add_matrix(c, "confident_joint", e.k, e.k)));
}
