#include <R_ext/Visibility.h>

#include "bridge.h"

#define ENTRY(name, n_arguments) {#name, (DL_FUNC)(void (*)(void))name, n_arguments}

void attribute_visible R_init_truelabel(DllInfo *dll) {
    static const R_CallMethodDef entries[] = {ENTRY(run, 3), ENTRY(are_whole, 1), ENTRY(recode, 2), {0}};
    R_registerRoutines(dll, NULL, entries, NULL, NULL);
    R_useDynamicSymbols(dll, FALSE);
    R_forceSymbols(dll, TRUE);
    register_model_bytes(dll);
}
