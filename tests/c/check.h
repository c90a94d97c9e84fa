/* Assertions for the C tests. */
#ifndef CHECK_H
#define CHECK_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "truelabel.h"

static inline void check_at(int holds, const char *what, const char *detail, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: %s\n%s\n", file, line, what, detail);
        exit(1);
    }
}

static inline void check_status(const tl_context *context, tl_status got, tl_status wanted, const char *text,
                                const char *call, const char *file, int line) {
    const char *error = tl_context_error(context);
    check_at(got == wanted && strstr(error, text) != NULL, call, error, file, line);
}

#define CHECK(condition) check_at((condition), #condition, "", __FILE__, __LINE__)
#define CHECK_NEAR(a, b, tolerance) CHECK(fabs((a) - (b)) <= (tolerance))
/* The call returns `status`, and the context's error contains `text`. */
#define CHECK_FAILS(context, call, status, text) check_status(context, (call), status, text, #call, __FILE__, __LINE__)
#define CHECK_OK(context, call) check_status(context, (call), TL_OK, "", #call, __FILE__, __LINE__)

#endif
