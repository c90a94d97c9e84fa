/* Columns of ids, and the annotations that are built from them. */

#include "bridge.h"

static tl_column **new_column(call *c) { return &c->columns[c->n_columns++]; }

static const char **strings_of(SEXP values, bool blank_is_missing) {
    R_xlen_t n = XLENGTH(values);
    const SEXP *elements = STRING_PTR_RO(values);
    const char **strings = SCRATCH(const char *, (size_t)n);
    for (R_xlen_t i = 0; i < n; i++) {
        bool is_missing = elements[i] == NA_STRING || (blank_is_missing && elements[i] == R_BlankString);
        strings[i] = is_missing ? NULL : Rf_translateCharUTF8(elements[i]);
    }
    return strings;
}

static const int64_t *integers_of(SEXP values) {
    R_xlen_t n = XLENGTH(values);
    const double *elements = REAL_RO(values);
    int64_t *integers = SCRATCH(int64_t, (size_t)n);
    for (R_xlen_t i = 0; i < n; i++) integers[i] = ISNAN(elements[i]) ? INT64_MIN : (int64_t)elements[i];
    return integers;
}

/* Reads what `as_column` made. */
const tl_column *column(call *c, const char *name) {
    SEXP parts = argument(c, name), keys = element(parts, "keys"), codes = element(parts, "codes");
    size_t n = (size_t)Rf_xlength(keys);
    tl_column **made = new_column(c);
    const void *scratch = vmaxget();
    if (Rf_isString(keys)) {
        bool are_labels = Rf_asLogical(element(parts, "are_labels")) == TRUE;
        check(c, tl_column_from_strings(c->context, strings_of(keys, are_labels), n, made));
    } else if (Rf_isReal(keys)) {
        check(c, tl_column_from_ids(c->context, integers_of(keys), n, made));
    } else if (Rf_asLogical(element(parts, "are_indices")) == TRUE) {
        check(c, tl_column_from_indices(c->context, INTEGER_RO(keys), n, 0, made));
    } else {
        check(c, tl_column_from_ids_i32(c->context, INTEGER_RO(keys), n, made));
    }
    vmaxset(scratch);
    if (Rf_isNull(codes)) return *made;
    tl_column **picked = new_column(c);
    check(c, tl_column_from_levels(c->context, INTEGER_RO(codes), (size_t)XLENGTH(codes), *made, picked));
    return *picked;
}

static void free_annotations(SEXP handle) {
    tl_annotations_free(R_ExternalPtrAddr(handle));
    R_ClearExternalPtr(handle);
}

const tl_annotations *annotations(call *c) {
    return has(c, "annotations") ? R_ExternalPtrAddr(argument(c, "annotations")) : NULL;
}

void r_annotations(call *c) {
    const tl_column *tasks = column(c, "tasks"), *workers = column(c, "workers"), *labels = column(c, "labels");
    SEXP handle = add(c, "handle", R_MakeExternalPtr(NULL, R_NilValue, R_NilValue));
    R_RegisterCFinalizer(handle, free_annotations);
    tl_annotations *made;
    tl_status status = tl_annotations_from_columns(c->context, tasks, workers, labels, &made);
    R_SetExternalPtrAddr(handle, made);
    check(c, status);
    add_number(c, "n_votes", (double)tl_annotations_n_votes(made));
    add_ids(c, "tasks", tl_annotations_ids(made, TL_TASKS));
    add_ids(c, "workers", tl_annotations_ids(made, TL_WORKERS));
    add_ids(c, "classes", tl_annotations_ids(made, TL_CLASSES));
}

void r_release_annotations(call *c) { free_annotations(argument(c, "annotations")); }
