// The settings of a fit, and what the user already knows.
#ifndef TRUELABEL_FIT_OPTIONS_HPP
#define TRUELABEL_FIT_OPTIONS_HPP

#include "annotations.hpp"

namespace truelabel {

enum class Estimator : std::int32_t {
    robust = TL_ESTIMATOR_ROBUST,
    classic = TL_ESTIMATOR_CLASSIC,
    one_coin = TL_ESTIMATOR_ONE_COIN,
    majority = TL_ESTIMATOR_MAJORITY,
};

enum class Stop : std::int32_t { likelihood = TL_STOP_LIKELIHOOD, crowd_kit = TL_STOP_CROWD_KIT };

/// Each member is a tl_fit_options_set_ function. An empty one keeps the library's default.
struct FitOptions {
    Estimator estimator = Estimator::robust;
    Stop stop = Stop::likelihood;
    std::optional<std::size_t> n_iter{};
    std::optional<double> tol{};
    std::variant<std::monostate, Gold, GoldIndices> gold{};
    std::vector<double> prior{}, weights{};
    std::optional<WorkerMatrices> history{}, initial_errors{};
    std::variant<std::monostate, Matrix<double>, Matrix<float>> classifier{};
};

namespace detail {

template <class Setter>
void set_matrices(Context &context, Setter set, tl_fit_options *options, const WorkerMatrices &matrices,
                  const char *name) {
    const auto &shape = matrices.shape();
    check_size(shape[2], shape[1], name, "true classes");
    check_size(matrices.size(), elements(shape), name);
    context.call_in(matrices.layout(), set, options, matrices.data(), shape[0], shape[1]);
}

template <class Setter, class T>
void set_classifier(Context &context, Setter set, tl_fit_options *options, MatrixView<T> probs) {
    // NULL would remove the classifier, but a shard without tasks still has one.
    const T none{};
    context.call_in(probs.layout(), set, options, probs.data() ? probs.data() : &none, probs.rows(), probs.cols());
}

inline Owned<tl_fit_options> to_c(Context &context, const FitOptions &options) {
    auto made = own(tl_fit_options_new(), tl_fit_options_free);
    tl_fit_options *c = made.get();
    tl_fit_options_set_estimator(c, static_cast<std::int32_t>(options.estimator));
    tl_fit_options_set_stop(c, static_cast<std::int32_t>(options.stop));
    if (options.n_iter) tl_fit_options_set_n_iter(c, *options.n_iter);
    if (options.tol) tl_fit_options_set_tol(c, *options.tol);
    if (auto gold = std::get_if<Gold>(&options.gold)) {
        context.call(tl_fit_options_set_gold_columns, c, gold->tasks.get(), gold->labels.get());
    }
    if (auto gold = std::get_if<GoldIndices>(&options.gold)) {
        check_size(gold->labels.size(), gold->tasks.size(), "gold.labels");
        context.call(tl_fit_options_set_gold, c, gold->tasks.data(), gold->labels.data(), gold->tasks.size());
    }
    View<double> prior = options.prior, weights = options.weights;
    context.call(tl_fit_options_set_prior, c, prior.data(), prior.size());
    context.call(tl_fit_options_set_weights, c, weights.data(), weights.size());
    if (options.history) set_matrices(context, tl_fit_options_set_history, c, *options.history, "history");
    if (options.initial_errors) {
        set_matrices(context, tl_fit_options_set_initial_errors, c, *options.initial_errors, "initial_errors");
    }
    if (auto probs = std::get_if<Matrix<double>>(&options.classifier)) {
        set_classifier(context, tl_fit_options_set_classifier, c, MatrixView<double>(*probs));
    }
    if (auto probs = std::get_if<Matrix<float>>(&options.classifier)) {
        set_classifier(context, tl_fit_options_set_classifier_f32, c, MatrixView<float>(*probs));
    }
    return made;
}

}  // namespace detail
}  // namespace truelabel

#endif
