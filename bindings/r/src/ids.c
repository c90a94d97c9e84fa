/* Passes over ids that would cost as much as the library's own work if R made them. */

#include <math.h>
#include <string.h>

#include "bridge.h"

/* Whether each double is NA or can be an integer id. */
SEXP are_whole(SEXP values) {
    const double *x = REAL_RO(values);
    for (R_xlen_t i = 0, n = XLENGTH(values); i < n; i++) {
        bool is_whole = fabs(x[i]) <= 0x1p53 && x[i] == (double)(int64_t)x[i] && x[i] != TL_MISSING;
        if (!is_whole && !isnan(x[i])) return Rf_ScalarLogical(FALSE);
    }
    return Rf_ScalarLogical(TRUE);
}

typedef struct {
    uint64_t bits;
    int place;
} slot;

/* A table has 2^(64 - shift) slots. */
enum { FIRST_SHIFT = 54 };

static slot *empty_slots(int shift) {
    size_t n_slots = (size_t)(UINT64_MAX >> shift) + 1;
    slot *slots = SCRATCH(slot, n_slots);
    for (size_t at = 0; at < n_slots; at++) slots[at] = (slot){0, NA_INTEGER};
    return slots;
}

static inline uint64_t home(int shift, uint64_t bits) { return (bits * UINT64_C(0x9e3779b97f4a7c15)) >> shift; }

static inline slot *find(slot *slots, int shift, uint64_t bits) {
    uint64_t at = home(shift, bits);
    while (slots[at].bits != bits && slots[at].place != NA_INTEGER) at = (at + 1) & (UINT64_MAX >> shift);
    return &slots[at];
}

static inline uint64_t bits_at(const char *data, size_t width, R_xlen_t i) {
    if (width == sizeof(uint32_t)) {
        uint32_t narrow;
        memcpy(&narrow, data + i * sizeof narrow, sizeof narrow);
        return narrow;
    }
    uint64_t wide;
    memcpy(&wide, data + i * sizeof wide, sizeof wide);
    return wide;
}

/* `match` for a few distinct keys, by the elements' bits. A string in another encoding is not found. */
SEXP recode(SEXP values, SEXP keys) {
    int type = TYPEOF(values);
    if (type != TYPEOF(keys) || (type != LGLSXP && type != INTSXP && type != REALSXP && type != STRSXP)) {
        refuse("labels must be a factor, strings or numbers");
    }
    size_t width = type == STRSXP ? sizeof(SEXP) : type == REALSXP ? sizeof(double) : sizeof(int);
    int shift = FIRST_SHIFT;
    while ((UINT64_MAX >> shift) < 4 * (uint64_t)XLENGTH(keys)) shift--;
    slot *slots = empty_slots(shift);
    for (int key = 0; key < LENGTH(keys); key++) {
        uint64_t bits = bits_at(DATAPTR_RO(keys), width, key);
        *find(slots, shift, bits) = (slot){bits, key + 1};
    }

    const char *data = DATAPTR_RO(values);
    SEXP places = Rf_allocVector(INTSXP, XLENGTH(values));
    int *out = INTEGER(places);
    for (R_xlen_t i = 0, n = XLENGTH(values); i < n; i++) out[i] = find(slots, shift, bits_at(data, width, i))->place;
    return places;
}

static slot *grown(const slot *slots, int shift) {
    slot *larger = empty_slots(shift - 1);
    for (uint64_t at = 0; at <= UINT64_MAX >> shift; at++) {
        if (slots[at].place != NA_INTEGER) *find(larger, shift - 1, slots[at].bits) = slots[at];
    }
    return larger;
}

/* R holds each string once, so rows are numbered by address, and only the distinct strings are ever read. */
const SEXP *distinct_strings(SEXP values, int32_t *codes, size_t *n_distinct) {
    enum { LOOK_AHEAD = 16 };
    const SEXP *strings = STRING_PTR_RO(values);
    int shift = FIRST_SHIFT, n_found = 0;
    slot *slots = empty_slots(shift);
    for (R_xlen_t i = 0, n = XLENGTH(values); i < n; i++) {
        if (i + LOOK_AHEAD < n) __builtin_prefetch(&slots[home(shift, (uintptr_t)strings[i + LOOK_AHEAD])]);
        slot *found = find(slots, shift, (uintptr_t)strings[i]);
        if (found->place == NA_INTEGER) {
            if (n_found == INT32_MAX) refuse("there are more than %d distinct ids", INT32_MAX);
            *found = (slot){(uintptr_t)strings[i], ++n_found};
        }
        codes[i] = found->place;
        if ((uint64_t)n_found > UINT64_MAX >> (shift + 1)) slots = grown(slots, shift--);
    }
    SEXP *distinct = SCRATCH(SEXP, (size_t)n_found);
    for (uint64_t at = 0; at <= UINT64_MAX >> shift; at++) {
        if (slots[at].place != NA_INTEGER) distinct[slots[at].place - 1] = (SEXP)(uintptr_t)slots[at].bits;
    }
    *n_distinct = (size_t)n_found;
    return distinct;
}
