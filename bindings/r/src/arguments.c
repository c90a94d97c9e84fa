/* Reads a call's arguments. Every type and length is checked here, since the library trusts its pointers. */

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "bridge.h"

SEXP element(SEXP list, const char *name) {
    if (TYPEOF(list) != VECSXP) return R_NilValue;
    SEXP names = Rf_getAttrib(list, R_NamesSymbol);
    for (R_xlen_t i = 0; i < Rf_xlength(names); i++) {
        if (strcmp(CHAR(STRING_ELT(names, i)), name) == 0) return VECTOR_ELT(list, i);
    }
    return R_NilValue;
}

SEXP argument(call *c, const char *name) { return element(c->arguments, name); }

bool has(call *c, const char *name) { return !Rf_isNull(argument(c, name)); }

size_t length_of(call *c, const char *name) { return (size_t)Rf_xlength(argument(c, name)); }

static bool is_numeric(SEXP x) { return Rf_isReal(x) || Rf_isInteger(x); }

double number(call *c, const char *name) {
    SEXP x = argument(c, name);
    if (!is_numeric(x) || XLENGTH(x) != 1 || ISNAN(Rf_asReal(x))) refuse("`%s` must be one number", name);
    return Rf_asReal(x);
}

size_t count(call *c, const char *name) {
    double value = number(c, name);
    if (value < 0 || value > 1e15 || value != floor(value)) {
        refuse("`%s` is %g, but it must be a whole number from 0 to 1e15", name, value);
    }
    return value > (double)SIZE_MAX ? SIZE_MAX : (size_t)value;
}

bool flag(call *c, const char *name) {
    SEXP x = argument(c, name);
    if (!Rf_isLogical(x) || XLENGTH(x) != 1 || LOGICAL_ELT(x, 0) == NA_LOGICAL) {
        refuse("`%s` must be TRUE or FALSE", name);
    }
    return LOGICAL_ELT(x, 0);
}

const char *text(call *c, const char *name) {
    SEXP x = argument(c, name);
    if (!Rf_isString(x) || XLENGTH(x) != 1 || STRING_ELT(x, 0) == NA_STRING) {
        refuse("`%s` must be one string", name);
    }
    return Rf_translateCharUTF8(STRING_ELT(x, 0));
}

int32_t chosen(call *c, const char *name, const choice *choices) {
    const char *wanted = text(c, name);
    char names[256] = "";
    for (const choice *each = choices; each->name; each++) {
        if (strcmp(each->name, wanted) == 0) return each->value;
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s\"%s\"", used ? ", " : "", each->name);
    }
    refuse("`%s` must be one of %s", name, names);
}

static SEXP of_length(call *c, const char *name, size_t len) {
    if (length_of(c, name) != len) {
        refuse("`%s` has %.0f values, but it must have %.0f", name, (double)length_of(c, name), (double)len);
    }
    return argument(c, name);
}

const double *reals(call *c, const char *name, size_t len) {
    if (!is_numeric(argument(c, name))) refuse("`%s` must be numeric", name);
    SEXP x = of_length(c, name, len);
    if (Rf_isReal(x)) return REAL_RO(x);
    const int *integers = INTEGER_RO(x);
    double *values = SCRATCH(double, len);
    for (size_t i = 0; i < len; i++) values[i] = integers[i] == NA_INTEGER ? NA_REAL : integers[i];
    return values;
}

const double *optional_reals(call *c, const char *name, size_t len) {
    return has(c, name) ? reals(c, name, len) : NULL;
}

matrix real_matrix(call *c, const char *name) {
    SEXP x = argument(c, name);
    if (!Rf_isMatrix(x) || !is_numeric(x)) refuse("`%s` must be a numeric matrix", name);
    return (matrix){reals(c, name, length_of(c, name)), (size_t)Rf_nrows(x), (size_t)Rf_ncols(x)};
}

matrix optional_matrix(call *c, const char *name) {
    return has(c, name) ? real_matrix(c, name) : (matrix){NULL, 0, 0};
}

const double *square(call *c, const char *name, size_t k) {
    matrix m = real_matrix(c, name);
    if (m.rows != k || m.columns != k) {
        refuse("`%s` is %d by %d, but it must be %d by %d", name, (int)m.rows, (int)m.columns, (int)k, (int)k);
    }
    return m.values;
}

const int32_t *indices(call *c, const char *name, size_t len) {
    SEXP x = of_length(c, name, len);
    if (TYPEOF(x) == INTSXP) return INTEGER_RO(x);
    const double *values = reals(c, name, len);
    int32_t *whole = SCRATCH(int32_t, len);
    for (size_t i = 0; i < len; i++) {
        whole[i] = fabs(values[i]) <= INT32_MAX ? (int32_t)values[i] : TL_MISSING;
        if (whole[i] != values[i] && !ISNAN(values[i])) {
            refuse("%s[%.0f] is %g, which is not the number of a class", name, (double)i + 1, values[i]);
        }
    }
    return whole;
}
