/* Priors, noise matrices and joints. */

#include "bridge.h"

static const choice py_methods[] = {{"cnt", TL_PY_CNT},
                                    {"eqn", TL_PY_EQN},
                                    {"marginal", TL_PY_MARGINAL},
                                    {"marginal_ps", TL_PY_MARGINAL_PS},
                                    {"mle", TL_PY_MLE},
                                    {0}};

const tl_latent_options *latent_options(call *c) {
    tl_latent_options *options = c->latent_options = allocated(tl_latent_options_new());
    if (has(c, "py_method")) tl_latent_options_set_py_method(options, chosen(c, "py_method", py_methods));
    if (has(c, "converge")) tl_latent_options_set_converge(options, flag(c, "converge"));
    if (has(c, "min_prior")) tl_latent_options_set_min_prior(options, number(c, "min_prior"));
    if (has(c, "inner")) tl_latent_options_set_iterations(options, count(c, "inner"), count(c, "outer"));
    return options;
}

static size_t classes_of(call *c, const char *name) { return real_matrix(c, name).columns; }

void r_compute_py_inv_noise_matrix(call *c) {
    size_t k = classes_of(c, "noise_matrix");
    const double *noise = square(c, "noise_matrix", k);
    check(c, tl_compute_py_inv_noise_matrix(c->context, k, reals(c, "ps", k), noise, latent_options(c),
                                            add_reals(c, "py", k), add_matrix(c, "inverse_noise_matrix", k, k)));
}

void r_compute_ps_py_inv_noise_matrix(call *c) {
    size_t k = classes_of(c, "noise_matrix"), n = length_of(c, "labels");
    const double *noise = square(c, "noise_matrix", k);
    check(c, tl_compute_ps_py_inv_noise_matrix(c->context, k, indices(c, "labels", n), n, noise, latent_options(c),
                                               add_reals(c, "ps", k), add_reals(c, "py", k),
                                               add_matrix(c, "inverse_noise_matrix", k, k)));
}

void r_compute_py(call *c) {
    size_t k = classes_of(c, "noise_matrix");
    const double *noise = square(c, "noise_matrix", k);
    check(c, tl_compute_py(c->context, k, reals(c, "ps", k), noise, square(c, "inverse_noise_matrix", k),
                           optional_reals(c, "y_count", k), latent_options(c), add_reals(c, "py", k)));
}

void r_estimate_latent(call *c) {
    size_t k = classes_of(c, "confident_joint"), n = length_of(c, "labels");
    const double *joint = square(c, "confident_joint", k);
    check(c, tl_estimate_latent(c->context, k, joint, indices(c, "labels", n), n, latent_options(c),
                                add_reals(c, "py", k), add_matrix(c, "noise_matrix", k, k),
                                add_matrix(c, "inverse_noise_matrix", k, k)));
}

void r_compute_inv_noise_matrix(call *c) {
    size_t k = classes_of(c, "noise_matrix");
    const double *noise = square(c, "noise_matrix", k);
    check(c, tl_compute_inv_noise_matrix(c->context, k, reals(c, "py", k), noise, optional_reals(c, "ps", k),
                                         add_matrix(c, "inverse_noise_matrix", k, k)));
}

void r_compute_noise_matrix_from_inverse(call *c) {
    size_t k = classes_of(c, "inverse_noise_matrix");
    const double *inverse = square(c, "inverse_noise_matrix", k);
    check(c, tl_compute_noise_matrix_from_inverse(c->context, k, reals(c, "ps", k), inverse,
                                                  optional_reals(c, "py", k), add_matrix(c, "noise_matrix", k, k)));
}

void r_converge_estimates(call *c) {
    size_t k = classes_of(c, "noise_matrix");
    const double *noise = square(c, "noise_matrix", k);
    check(c, tl_converge_estimates(c->context, k, reals(c, "ps", k), reals(c, "py", k), noise, latent_options(c),
                                   add_reals(c, "py", k), add_matrix(c, "noise_matrix", k, k),
                                   add_matrix(c, "inverse_noise_matrix", k, k)));
}

void r_calibrate_confident_joint(call *c) {
    size_t k = classes_of(c, "counts"), n = length_of(c, "labels");
    const double *counts = square(c, "counts", k);
    check(c, tl_calibrate_confident_joint(c->context, k, counts, has(c, "labels") ? indices(c, "labels", n) : NULL, n,
                                          add_matrix(c, "confident_joint", k, k), add_matrix(c, "joint", k, k)));
}

static size_t n_examples(call *c) { return has(c, "n") ? count(c, "n") : 0; }

void r_class_noise(call *c) {
    size_t k = classes_of(c, "joint");
    uint64_t *issues = SCRATCH(uint64_t, k), *inverse_issues = SCRATCH(uint64_t, k);
    check(c, tl_class_noise(c->context, k, square(c, "joint", k), n_examples(c), add_integers(c, "classes", k), issues,
                            inverse_issues, add_reals(c, "noise", k), add_reals(c, "inverse_noise", k),
                            add_reals(c, "health", 1)));
    add_counts(c, "issues", issues, k);
    add_counts(c, "inverse_issues", inverse_issues, k);
}

void r_overlapping_classes(call *c) {
    size_t k = classes_of(c, "joint");
    const double *joint = square(c, "joint", k);
    bool asymmetric = flag(c, "asymmetric");
    size_t len = k * (k - 1) / (asymmetric ? 1 : 2);
    if (number(c, "top") < (double)len) len = count(c, "top");
    uint64_t *counts = SCRATCH(uint64_t, len);
    check(c, tl_overlapping_classes(c->context, k, joint, n_examples(c), asymmetric, add_integers(c, "first", len),
                                    add_integers(c, "second", len), counts, add_reals(c, "shares", len), len));
    add_counts(c, "counts", counts, len);
}
