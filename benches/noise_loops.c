/* Calls that take less time than Python needs to make them, in loops for benches/noise.py. */
#include "truelabel.h"

/* Which of the three functions to call, how often, and on what. `out` has room for k + 2 * k * k. */
tl_status repeat(int which, size_t times, size_t k, const double *ps, const double *noise, const double *inverse,
                 const double *joint, const int32_t *labels, size_t n, double *out) {
    tl_context *context = tl_context_new();
    tl_status status = TL_OK;
    for (size_t i = 0; i < times && status == TL_OK; i++) {
        if (which == 0) {
            status = tl_compute_py_inv_noise_matrix(context, k, ps, noise, NULL, out, out + k);
        } else if (which == 1) {
            status = tl_compute_py(context, k, ps, noise, inverse, NULL, NULL, out);
        } else {
            status = tl_estimate_latent(context, k, joint, labels, n, NULL, out, out + k, out + k + k * k);
        }
    }
    tl_context_free(context);
    return status;
}
