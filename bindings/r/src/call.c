/* One call from R: its context, its conditions, and Ctrl-C. */

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bridge.h"

static void signal_condition(const char *function, double code, const char *message) {
    SEXP package = PROTECT(R_FindNamespace(PROTECT(Rf_mkString("truelabel"))));
    SEXP r_code = PROTECT(Rf_ScalarReal(code));
    SEXP r_message = PROTECT(Rf_ScalarString(Rf_mkCharCE(message, CE_UTF8)));
    Rf_eval(PROTECT(Rf_lang3(Rf_install(function), r_code, r_message)), package);
    UNPROTECT(5);
}

static void NORET fail(tl_status status, const char *message) {
    signal_condition("signal_error", status, message);
    Rf_error("%s", message);
}

void refuse(const char *format, ...) {
    char message[512];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    fail(TL_INVALID_ARGUMENT, message);
}

void *allocated(void *handle) {
    if (!handle) fail(TL_OUT_OF_MEMORY, "memory ran out");
    return handle;
}

void check(call *c, tl_status status) {
    if (c->is_jumping) R_ContinueUnwind(c->jump);
    if (status != TL_OK) fail(status, tl_context_error(c->context));
    uint32_t warnings = tl_context_warnings(c->context);
    if (warnings) signal_condition("signal_warning", warnings, tl_context_warning_text(c->context));
}

typedef struct {
    SEXP callback;
    const char *stage;
    uint64_t done, total;
} report;

static SEXP tell_r(void *data) {
    const report *r = data;
    R_CheckUserInterrupt();
    if (Rf_isNull(r->callback)) return R_NilValue;
    SEXP stage = PROTECT(Rf_mkString(r->stage));
    SEXP done = PROTECT(Rf_ScalarReal((double)r->done));
    SEXP total = PROTECT(Rf_ScalarReal((double)r->total));
    Rf_eval(PROTECT(Rf_lang4(r->callback, stage, done, total)), R_GlobalEnv);
    UNPROTECT(4);
    return R_NilValue;
}

static void catch_jump(void *landing, Rboolean is_jumping) {
    if (is_jumping) longjmp(*(jmp_buf *)landing, 1);
}

/* R must not jump over the library's frames. So an interrupt or an error is held here, the work is cancelled,
 * and `check` sends R on its way. */
static int32_t on_progress(void *user, const char *stage, uint64_t done, uint64_t total) {
    call *c = user;
    if (c->is_jumping) return 1;
    report r = {argument(c, "progress"), stage, done, total};
    jmp_buf landing;
    if (setjmp(landing)) {
        c->is_jumping = true;
        return 1;
    }
    R_UnwindProtect(tell_r, &r, catch_jump, &landing, c->jump);
    return 0;
}

typedef struct {
    call call;
    void (*routine)(call *);
    size_t threads;
} job;

static SEXP perform(void *data) {
    job *j = data;
    call *c = &j->call;
    c->context = allocated(tl_context_new());
    tl_context_set_threads(c->context, j->threads);
    tl_context_set_index_base(c->context, 1);
    tl_context_set_layout(c->context, TL_COLUMN_MAJOR);
    tl_context_set_progress(c->context, on_progress, c);
    j->routine(c);
    return Rf_lengthgets(c->results, c->n_results);
}

static void release(void *data) {
    call *c = data;
    for (int i = 0; i < c->n_columns; i++) tl_column_free(c->columns[i]);
    free(c->ids);
    tl_fit_options_free(c->fit_options);
    tl_issue_options_free(c->issue_options);
    tl_latent_options_free(c->latent_options);
    tl_crowdlab_free(c->crowdlab);
    tl_context_free(c->context);
}

SEXP run(SEXP routine, SEXP arguments, SEXP threads) {
    const char *wanted = CHAR(Rf_asChar(routine));
    job j = {.call = {.arguments = arguments}, .threads = (size_t)Rf_asInteger(threads)};
#define FIND(name) \
    if (strcmp(wanted, #name) == 0) j.routine = r_##name;
    ROUTINES(FIND)
    if (!j.routine) Rf_error("there is no routine named %s", wanted);

    j.call.jump = PROTECT(R_MakeUnwindCont());
    j.call.results = PROTECT(Rf_allocVector(VECSXP, MAX_RESULTS));
    Rf_setAttrib(j.call.results, R_NamesSymbol, PROTECT(Rf_allocVector(STRSXP, MAX_RESULTS)));
    SEXP results = R_ExecWithCleanup(perform, &j, release, &j.call);
    /* R copies a vector to name it, unless its list is the only one that holds it. */
    for (int i = 0; i < j.call.n_results; i++) SET_VECTOR_ELT(j.call.results, i, R_NilValue);
    UNPROTECT(3);
    return results;
}

void r_version(call *c) { add(c, "version", Rf_mkString(tl_version())); }
