// Priors and noise matrices. tl_latent_options explains the names.
#ifndef TRUELABEL_LATENT_HPP
#define TRUELABEL_LATENT_HPP

#include <algorithm>
#include <optional>

#include "context.hpp"

namespace truelabel {

enum class PyMethod : std::int32_t {
    cnt = TL_PY_CNT,
    eqn = TL_PY_EQN,
    marginal = TL_PY_MARGINAL,
    marginal_ps = TL_PY_MARGINAL_PS,
    mle = TL_PY_MLE,
};

/// Each member is a tl_latent_options_set_ function. An empty one keeps the library's default.
struct LatentOptions {
    struct Iterations {
        std::size_t inner, outer;
    };

    PyMethod py_method = PyMethod::cnt;
    bool converge = false;
    std::optional<double> min_prior{};
    std::optional<Iterations> iterations{};
};

struct Latent {
    std::vector<double> py;
    /// [given][true] and [true][given].
    Matrix<double> noise_matrix, inverse_noise_matrix;
};

struct Noise : Latent {
    std::vector<double> ps;
};

/// What follows from a known noise matrix.
struct Inversion {
    std::vector<double> ps, py;
    Matrix<double> inverse_noise_matrix;
};

/// [given][true], as counts and as shares.
struct Joint {
    Matrix<double> confident_joint, joint;
};

/// The classes, noisiest first.
struct ClassNoise {
    std::vector<std::int32_t> classes;
    std::vector<std::uint64_t> issues, inverse_issues;
    std::vector<double> noise, inverse_noise;
    double health;
};

/// Pairs of classes, most confused first.
struct Overlaps {
    std::vector<std::int32_t> first, second;
    std::vector<std::uint64_t> counts;
    std::vector<double> shares;
};

namespace detail {

inline Owned<tl_latent_options> to_c(const LatentOptions &options) {
    auto c = own(tl_latent_options_new(), tl_latent_options_free);
    tl_latent_options_set_py_method(c.get(), static_cast<std::int32_t>(options.py_method));
    tl_latent_options_set_converge(c.get(), options.converge);
    if (options.min_prior) tl_latent_options_set_min_prior(c.get(), *options.min_prior);
    if (options.iterations)
        tl_latent_options_set_iterations(c.get(), options.iterations->inner, options.iterations->outer);
    return c;
}

inline Matrix<double> square(std::size_t k, Layout layout) { return Matrix<double>({k, k}, layout); }
inline Latent latent(std::size_t k, Layout layout) {
    return {std::vector<double>(k), square(k, layout), square(k, layout)};
}

inline const double *by_class(View<double> values, std::size_t k, const char *name) {
    check_size(values.size(), k, name);
    return values.data();
}

inline const double *by_class_if_given(View<double> values, std::size_t k, const char *name) {
    return values.size() ? by_class(values, k, name) : nullptr;
}

}  // namespace detail

inline Inversion compute_py_inv_noise_matrix(Context &context, View<double> ps, MatrixView<double> noise_matrix,
                                             const LatentOptions &options = {}) {
    std::size_t k = detail::side(noise_matrix, "noise_matrix");
    const double *shares = detail::by_class(ps, k, "ps");
    Inversion out{{shares, shares + k}, std::vector<double>(k), detail::square(k, noise_matrix.layout())};
    context.call_in(noise_matrix.layout(), tl_compute_py_inv_noise_matrix, k, shares, noise_matrix.data(),
                    detail::to_c(options).get(), out.py.data(), out.inverse_noise_matrix.data());
    return out;
}

inline Inversion compute_ps_py_inv_noise_matrix(Context &context, View<std::int32_t> labels,
                                                MatrixView<double> noise_matrix, const LatentOptions &options = {}) {
    std::size_t k = detail::side(noise_matrix, "noise_matrix");
    Inversion out{std::vector<double>(k), std::vector<double>(k), detail::square(k, noise_matrix.layout())};
    context.call_in(noise_matrix.layout(), tl_compute_ps_py_inv_noise_matrix, k, labels.data(), labels.size(),
                    noise_matrix.data(), detail::to_c(options).get(), out.ps.data(), out.py.data(),
                    out.inverse_noise_matrix.data());
    return out;
}

inline std::vector<double> compute_py(Context &context, View<double> ps, MatrixView<double> noise_matrix,
                                      MatrixView<double> inverse_noise_matrix, View<double> y_count = {},
                                      const LatentOptions &options = {}) {
    std::size_t k = detail::side(noise_matrix, "noise_matrix");
    detail::check_size(detail::side(inverse_noise_matrix, "inverse_noise_matrix"), k, "inverse_noise_matrix", "rows");
    std::vector<double> py(k);
    Matrix<double> spare;
    context.call_in(noise_matrix.layout(), tl_compute_py, k, detail::by_class(ps, k, "ps"), noise_matrix.data(),
                    detail::stored_as(noise_matrix.layout(), inverse_noise_matrix, spare),
                    detail::by_class_if_given(y_count, k, "y_count"), detail::to_c(options).get(), py.data());
    return py;
}

inline Latent estimate_latent(Context &context, MatrixView<double> confident_joint, View<std::int32_t> labels,
                              const LatentOptions &options = {}) {
    std::size_t k = detail::side(confident_joint, "confident_joint");
    Latent out = detail::latent(k, confident_joint.layout());
    context.call_in(confident_joint.layout(), tl_estimate_latent, k, confident_joint.data(), labels.data(),
                    labels.size(), detail::to_c(options).get(), out.py.data(), out.noise_matrix.data(),
                    out.inverse_noise_matrix.data());
    return out;
}

inline Matrix<double> compute_inv_noise_matrix(Context &context, View<double> py, MatrixView<double> noise_matrix,
                                               View<double> ps = {}) {
    std::size_t k = detail::side(noise_matrix, "noise_matrix");
    Matrix<double> out = detail::square(k, noise_matrix.layout());
    context.call_in(out.layout(), tl_compute_inv_noise_matrix, k, detail::by_class(py, k, "py"), noise_matrix.data(),
                    detail::by_class_if_given(ps, k, "ps"), out.data());
    return out;
}

inline Matrix<double> compute_noise_matrix_from_inverse(Context &context, View<double> ps,
                                                        MatrixView<double> inverse_noise_matrix, View<double> py = {}) {
    std::size_t k = detail::side(inverse_noise_matrix, "inverse_noise_matrix");
    Matrix<double> out = detail::square(k, inverse_noise_matrix.layout());
    context.call_in(out.layout(), tl_compute_noise_matrix_from_inverse, k, detail::by_class(ps, k, "ps"),
                    inverse_noise_matrix.data(), detail::by_class_if_given(py, k, "py"), out.data());
    return out;
}

inline Latent converge_estimates(Context &context, View<double> ps, View<double> py, MatrixView<double> noise_matrix,
                                 const LatentOptions &options = {}) {
    std::size_t k = detail::side(noise_matrix, "noise_matrix");
    Latent out = detail::latent(k, noise_matrix.layout());
    context.call_in(noise_matrix.layout(), tl_converge_estimates, k, detail::by_class(ps, k, "ps"),
                    detail::by_class(py, k, "py"), noise_matrix.data(), detail::to_c(options).get(), out.py.data(),
                    out.noise_matrix.data(), out.inverse_noise_matrix.data());
    return out;
}

/// Without `labels`, the counts are taken as they are.
inline Joint calibrate_confident_joint(Context &context, MatrixView<double> counts, View<std::int32_t> labels = {}) {
    std::size_t k = detail::side(counts, "counts");
    Joint out{detail::square(k, counts.layout()), detail::square(k, counts.layout())};
    context.call_in(counts.layout(), tl_calibrate_confident_joint, k, counts.data(), labels.data(), labels.size(),
                    out.confident_joint.data(), out.joint.data());
    return out;
}

/// From a joint of `n` examples; 0 means the matrix's sum.
inline ClassNoise class_noise(Context &context, MatrixView<double> joint, std::size_t n = 0) {
    std::size_t k = detail::side(joint, "joint");
    std::vector<std::uint64_t> counts(k);
    ClassNoise out{std::vector<std::int32_t>(k), counts, counts, std::vector<double>(k), std::vector<double>(k), 0};
    context.call_in(joint.layout(), tl_class_noise, k, joint.data(), n, out.classes.data(), out.issues.data(),
                    out.inverse_issues.data(), out.noise.data(), out.inverse_noise.data(), &out.health);
    return out;
}

/// At most `most` pairs.
inline Overlaps overlapping_classes(Context &context, MatrixView<double> joint, std::size_t n = 0,
                                    bool asymmetric = false, std::size_t most = SIZE_MAX) {
    std::size_t k = detail::side(joint, "joint"), len = std::min(most, k * (k - 1) / (asymmetric ? 1 : 2));
    std::vector<std::int32_t> classes(len);
    Overlaps out{classes, classes, std::vector<std::uint64_t>(len), std::vector<double>(len)};
    context.call_in(joint.layout(), tl_overlapping_classes, k, joint.data(), n, asymmetric, out.first.data(),
                    out.second.data(), out.counts.data(), out.shares.data(), len);
    return out;
}

}  // namespace truelabel

#endif
