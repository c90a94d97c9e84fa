/* A model's handle. R saves an external pointer without its address, but with the value that it protects. That
 * value is the model's bytes: a raw vector that is written only when R reads it, so a fit pays nothing for it. */

#include "bridge.h"

#include <R_ext/Altrep.h>

static R_altrep_class_t lazy_bytes;

/* R's collector cannot see the models' memory, so it is run whenever that has doubled. */
static const double LEAST_COLLECTED = 256e6;
static double live_bytes, bytes_after_collection;

static SEXP model_tag(void) { return Rf_install("truelabel_model"); }

static const tl_dawid_skene *owner(SEXP bytes) { return R_ExternalPtrAddr(R_altrep_data1(bytes)); }

static R_xlen_t bytes_length(SEXP bytes) {
    SEXP written = R_altrep_data2(bytes);
    return Rf_isNull(written) ? (R_xlen_t)tl_dawid_skene_n_bytes(owner(bytes)) : XLENGTH(written);
}

static void *bytes_data(SEXP bytes, Rboolean is_writable) {
    (void)is_writable;
    if (Rf_isNull(R_altrep_data2(bytes))) {
        SEXP written = Rf_allocVector(RAWSXP, bytes_length(bytes));
        if (tl_dawid_skene_to_bytes(NULL, owner(bytes), RAW(written), (size_t)XLENGTH(written)) != TL_OK) {
            Rf_error("the truelabel model could not be written");
        }
        R_set_altrep_data2(bytes, written);
    }
    return RAW(R_altrep_data2(bytes));
}

void register_model_bytes(DllInfo *dll) {
    lazy_bytes = R_make_altraw_class("model_bytes", "truelabel", dll);
    R_set_altrep_Length_method(lazy_bytes, bytes_length);
    R_set_altvec_Dataptr_method(lazy_bytes, bytes_data);
}

static void free_model(SEXP handle) {
    live_bytes -= (double)tl_dawid_skene_n_bytes(R_ExternalPtrAddr(handle));
    tl_dawid_skene_free(R_ExternalPtrAddr(handle));
    R_ClearExternalPtr(handle);
}

static void prepare(SEXP handle) {
    if (live_bytes > LEAST_COLLECTED + 2 * bytes_after_collection) {
        R_gc();
        bytes_after_collection = live_bytes;
    }
    R_RegisterCFinalizer(handle, free_model);
}

SEXP add_model(call *c) {
    SEXP handle = add(c, "model", R_MakeExternalPtr(NULL, model_tag(), R_NilValue));
    R_SetExternalPtrProtected(handle, R_new_altrep(lazy_bytes, handle, R_NilValue));
    prepare(handle);
    return handle;
}

void adopt_model(call *c, SEXP handle, tl_dawid_skene *fitted, tl_status status) {
    R_SetExternalPtrAddr(handle, fitted);
    live_bytes += (double)tl_dawid_skene_n_bytes(fitted);
    check(c, status);
}

const tl_dawid_skene *model(call *c) {
    SEXP handle = argument(c, "model");
    if (TYPEOF(handle) != EXTPTRSXP || R_ExternalPtrTag(handle) != model_tag()) {
        refuse("the fit has no model: it must come from dawid_skene() or load_model()");
    }
    if (!R_ExternalPtrAddr(handle)) {
        SEXP bytes = R_ExternalPtrProtected(handle);
        const Rbyte *data = RAW_RO(bytes);
        prepare(handle);
        tl_dawid_skene *restored;
        tl_status status = tl_dawid_skene_from_bytes(c->context, data, (size_t)XLENGTH(bytes), &restored);
        adopt_model(c, handle, restored, status);
    }
    return R_ExternalPtrAddr(handle);
}

void r_save(call *c) { check(c, tl_dawid_skene_save(c->context, model(c), text(c, "path"))); }

void r_load(call *c) {
    SEXP handle = add_model(c);
    tl_dawid_skene *loaded;
    tl_status status = tl_dawid_skene_load(c->context, text(c, "path"), &loaded);
    adopt_model(c, handle, loaded, status);
}
