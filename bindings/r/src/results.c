/* Adds named results to a call, which protects them. */

#include <limits.h>

#include "bridge.h"

SEXP add(call *c, const char *name, SEXP value) {
    SET_VECTOR_ELT(c->results, c->n_results, value);
    SEXP r_name = PROTECT(Rf_mkChar(name));
    SET_STRING_ELT(Rf_getAttrib(c->results, R_NamesSymbol), c->n_results++, r_name);
    UNPROTECT(1);
    return value;
}

double *add_reals(call *c, const char *name, size_t len) {
    return REAL(add(c, name, Rf_allocVector(REALSXP, (R_xlen_t)len)));
}

double *add_matrix(call *c, const char *name, size_t rows, size_t columns) {
    return REAL(add(c, name, Rf_allocMatrix(REALSXP, (int)rows, (int)columns)));
}

int32_t *add_integers(call *c, const char *name, size_t len) {
    return INTEGER(add(c, name, Rf_allocVector(INTSXP, (R_xlen_t)len)));
}

void add_number(call *c, const char *name, double value) { add(c, name, Rf_ScalarReal(value)); }

void add_flags(call *c, const char *name, const uint8_t *flags, size_t len) {
    int *out = LOGICAL(add(c, name, Rf_allocVector(LGLSXP, (R_xlen_t)len)));
    for (size_t i = 0; i < len; i++) out[i] = flags[i];
}

void add_counts(call *c, const char *name, const uint64_t *counts, size_t len) {
    double *out = add_reals(c, name, len);
    for (size_t i = 0; i < len; i++) out[i] = (double)counts[i];
}

static bool all_within(const int64_t *values, size_t len, int64_t limit) {
    for (size_t i = 0; i < len; i++) {
        if (values[i] < -limit || values[i] > limit) return false;
    }
    return true;
}

/* As R's integers if they fit, and otherwise as doubles. */
void add_integers_from(call *c, const char *name, const int64_t *values, size_t len) {
    if (all_within(values, len, INT_MAX)) {
        int32_t *out = add_integers(c, name, len);
        for (size_t i = 0; i < len; i++) out[i] = (int32_t)values[i];
        return;
    }
    if (!all_within(values, len, INT64_C(1) << 53)) refuse("the %s have ids beyond 2^53, which R cannot hold", name);
    double *out = add_reals(c, name, len);
    for (size_t i = 0; i < len; i++) out[i] = (double)values[i];
}

void add_ids(call *c, const char *name, const tl_ids *ids) {
    size_t len = tl_ids_len(ids);
    if (tl_ids_kind(ids) != TL_IDS_STRINGS) {
        int64_t *values = SCRATCH(int64_t, len);
        check(c, tl_ids_integers(c->context, ids, values, len));
        add_integers_from(c, name, values, len);
        return;
    }
    const char **strings = SCRATCH(const char *, len);
    check(c, tl_ids_strings(c->context, ids, strings, len));
    SEXP out = add(c, name, Rf_allocVector(STRSXP, (R_xlen_t)len));
    for (size_t i = 0; i < len; i++) SET_STRING_ELT(out, (R_xlen_t)i, Rf_mkCharCE(strings[i], CE_UTF8));
}
