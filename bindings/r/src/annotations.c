/* Columns of ids, and the annotations that are built from them. */

#include <math.h>
#include <stdlib.h>

#include "bridge.h"

static void *room_for_ids(call *c, size_t n, size_t width) {
    free(c->ids);
    c->ids = malloc((n + 1) * width);
    return allocated(c->ids);
}

static tl_column **new_column(call *c) { return &c->columns[c->n_columns++]; }

static const tl_column *pick(call *c, const tl_column *levels, const int32_t *codes, size_t n) {
    tl_column **picked = new_column(c);
    check(c, tl_column_from_levels(c->context, codes, n, levels, picked));
    return *picked;
}

static const tl_column *of_strings(call *c, SEXP keys, bool blank_is_missing) {
    size_t n = (size_t)XLENGTH(keys), n_distinct;
    int32_t *codes = room_for_ids(c, n, sizeof *codes);
    const SEXP *distinct = distinct_strings(keys, codes, &n_distinct);
    const char **strings = SCRATCH(const char *, n_distinct);
    for (size_t i = 0; i < n_distinct; i++) {
        bool is_missing = distinct[i] == NA_STRING || (blank_is_missing && distinct[i] == R_BlankString);
        strings[i] = is_missing ? NULL : Rf_translateCharUTF8(distinct[i]);
    }
    tl_column **levels = new_column(c);
    check(c, tl_column_from_strings(c->context, strings, n_distinct, levels));
    return pick(c, *levels, codes, n);
}

static bool narrow_into(int32_t *out, const double *values, size_t n) {
    for (size_t i = 0; i < n; i++) {
        if (fabs(values[i]) <= INT32_MAX) {
            out[i] = (int32_t)values[i];
        } else if (isnan(values[i])) {
            out[i] = TL_MISSING;
        } else {
            return false;
        }
    }
    return true;
}

static const tl_column *of_doubles(call *c, SEXP keys) {
    size_t n = (size_t)XLENGTH(keys);
    const double *values = REAL_RO(keys);
    tl_column **made = new_column(c);
    int32_t *narrow = room_for_ids(c, n, sizeof *narrow);
    if (narrow_into(narrow, values, n)) {
        check(c, tl_column_from_ids_i32(c->context, narrow, n, made));
        return *made;
    }
    int64_t *integers = room_for_ids(c, n, sizeof *integers);
    for (size_t i = 0; i < n; i++) integers[i] = isnan(values[i]) ? INT64_MIN : (int64_t)values[i];
    check(c, tl_column_from_ids(c->context, integers, n, made));
    return *made;
}

static const tl_column *of_integers(call *c, SEXP keys, bool are_indices) {
    size_t n = (size_t)Rf_xlength(keys);
    const int32_t *values = INTEGER_RO(keys);
    tl_column **made = new_column(c);
    check(c, are_indices ? tl_column_from_indices(c->context, values, n, 0, made)
                         : tl_column_from_ids_i32(c->context, values, n, made));
    return *made;
}

static bool is_set(SEXP parts, const char *name) { return Rf_asLogical(element(parts, name)) == TRUE; }

/* Reads what `as_column` made. */
const tl_column *column(call *c, const char *name) {
    SEXP parts = argument(c, name), keys = element(parts, "keys"), codes = element(parts, "codes");
    const void *scratch = vmaxget();
    const tl_column *made = Rf_isString(keys) ? of_strings(c, keys, is_set(parts, "are_labels"))
                            : Rf_isReal(keys) ? of_doubles(c, keys)
                                              : of_integers(c, keys, is_set(parts, "are_indices"));
    vmaxset(scratch);
    return Rf_isNull(codes) ? made : pick(c, made, INTEGER_RO(codes), (size_t)XLENGTH(codes));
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
