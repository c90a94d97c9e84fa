// Fitting a model to votes, and all that a model tells.
#ifndef TRUELABEL_DAWID_SKENE_HPP
#define TRUELABEL_DAWID_SKENE_HPP

#include "files.hpp"
#include "fit_options.hpp"
#include "latent.hpp"

namespace truelabel {

/// For DawidSkene::noise_matrices: all the workers.
inline constexpr std::int32_t pooled = TL_POOLED;

struct Prediction {
    std::vector<std::int32_t> labels;
    std::vector<std::uint8_t> ties;
    Matrix<double> probas;
};

struct WorkerReport {
    std::vector<double> answers, accuracy, informedness, information;
    Matrix<double> sensitivity, specificity;
};

struct TaskReport {
    std::vector<double> confidence, entropy, gain;
    std::vector<std::int32_t> ranking;
};

struct GoldScore {
    std::size_t n_scored = 0;
    double accuracy = 0, macro_f1 = 0, log_loss = 0, brier = 0, calibration_error = 0;
    Matrix<double> confusion;
};

struct Intervals {
    std::vector<double> accuracy_low, accuracy_high, prior_low, prior_high;
};

/// A fitted model.
class DawidSkene : public detail::Handle<tl_dawid_skene> {
public:
    using Handle::Handle;

    static DawidSkene fit(Context &context, const Annotations &annotations, const FitOptions &options = {}) {
        auto c = context.prepare([&] { return detail::to_c(context, options); });
        return make(context, tl_dawid_skene_fit, annotations.get(), c.get());
    }

    /// A new model that has also seen a batch of new tasks.
    [[nodiscard]] DawidSkene update(Context &context, const Annotations &batch, const FitOptions &options = {}) const {
        auto c = context.prepare([&] { return detail::to_c(context, options); });
        return make(context, tl_dawid_skene_update, get(), batch.get(), c.get());
    }

    static DawidSkene from_bytes(Context &context, View<std::uint8_t> bytes) {
        return make(context, tl_dawid_skene_from_bytes, bytes.data(), bytes.size());
    }

    static DawidSkene load(Context &context, const std::filesystem::path &path) {
        return make(context, tl_dawid_skene_load, detail::utf8(path).c_str());
    }

    std::vector<std::uint8_t> to_bytes(Context &context) const {
        return read<std::uint8_t>(context, tl_dawid_skene_n_bytes(get()), tl_dawid_skene_to_bytes);
    }

    void save(Context &context, const std::filesystem::path &path) const {
        context.call(tl_dawid_skene_save, get(), detail::utf8(path).c_str());
    }

    std::size_t n_tasks() const noexcept { return tl_dawid_skene_n_tasks(get()); }
    std::size_t n_workers() const noexcept { return tl_dawid_skene_n_workers(get()); }
    std::size_t n_classes() const noexcept { return tl_dawid_skene_n_classes(get()); }
    std::size_t n_iterations() const noexcept { return tl_dawid_skene_n_iterations(get()); }
    bool converged() const noexcept { return tl_dawid_skene_converged(get()) != 0; }
    double log_likelihood() const noexcept { return tl_dawid_skene_log_likelihood(get()); }
    double classifier_trust() const noexcept { return tl_dawid_skene_classifier_trust(get()); }
    Estimator estimator() const noexcept { return static_cast<Estimator>(tl_dawid_skene_estimator(get())); }
    Ids ids(Axis axis) const { return Ids({handle_, tl_dawid_skene_ids(get(), static_cast<std::int32_t>(axis))}); }

    /// The warnings of the fit, which the context's handler also gets again.
    Warnings warnings(Context &context) const {
        context.call(tl_dawid_skene_warnings, get());
        return context.warnings();
    }

    /// Each task's class, or `missing` for a task without votes.
    std::vector<std::int32_t> labels(Context &context) const {
        return read<std::int32_t>(context, n_tasks(), tl_dawid_skene_labels);
    }

    std::vector<std::uint8_t> ties(Context &context) const {
        return read<std::uint8_t>(context, n_tasks(), tl_dawid_skene_ties);
    }

    std::vector<double> priors(Context &context) const {
        return read<double>(context, n_classes(), tl_dawid_skene_priors);
    }

    std::vector<double> loss_history(Context &context) const {
        return read<double>(context, n_iterations(), tl_dawid_skene_loss_history);
    }

    /// [task][class].
    Matrix<double> probas(Context &context) const {
        return detail::filled(context, by_class(context, n_tasks()), tl_dawid_skene_probas, get());
    }

    WorkerMatrices errors(Context &context) const {
        WorkerMatrices out({n_workers(), n_classes(), n_classes()}, context.layout());
        return detail::filled(context, std::move(out), tl_dawid_skene_errors, get());
    }

    /// [observed][true].
    Matrix<double> worker_errors(Context &context, std::int32_t worker) const {
        return detail::filled(context, by_class(context, n_classes()), tl_dawid_skene_worker_errors, get(), worker);
    }

    Prediction predict(Context &context, const Annotations &annotations) const {
        std::size_t n = annotations.n_tasks();
        Prediction out{std::vector<std::int32_t>(n), std::vector<std::uint8_t>(n), by_class(context, n)};
        context.call(tl_dawid_skene_predict, get(), annotations.get(), n, n_classes(), out.labels.data(),
                     out.ties.data(), out.probas.data());
        return out;
    }

    /// Returns one task's label, and allocates nothing. `probas` is a contiguous container with a double for
    /// each class.
    template <class Probas>
    std::int32_t predict_task(Context &context, View<std::int32_t> workers, View<std::int32_t> labels,
                              Probas &&probas) const {
        detail::check_size(labels.size(), workers.size(), "labels");
        std::int32_t label = missing;
        context.call(tl_dawid_skene_predict_task, get(), workers.data(), labels.data(), labels.size(),
                     std::data(probas), std::size(probas), &label);
        return label;
    }

    WorkerReport worker_report(Context &context) const {
        std::size_t n = n_workers();
        std::vector<double> each(n);
        WorkerReport out{each, each, each, each, by_class(context, n), by_class(context, n)};
        context.call(tl_dawid_skene_worker_report, get(), out.answers.data(), out.accuracy.data(),
                     out.informedness.data(), out.information.data(), out.sensitivity.data(), out.specificity.data(),
                     n);
        return out;
    }

    TaskReport task_report(Context &context) const {
        using Doubles = std::vector<double>;
        std::size_t n = n_tasks();
        TaskReport out{Doubles(n), Doubles(n), Doubles(n), std::vector<std::int32_t>(n)};
        context.call(tl_dawid_skene_task_report, get(), out.confidence.data(), out.entropy.data(), out.gain.data(),
                     out.ranking.data(), n);
        return out;
    }

    GoldScore score(Context &context, const GoldIndices &gold) const {
        detail::check_size(gold.labels.size(), gold.tasks.size(), "gold.labels");
        return scored(context, tl_dawid_skene_score, gold.tasks.data(), gold.labels.data(), gold.tasks.size());
    }

    GoldScore score(Context &context, const Gold &gold) const {
        return scored(context, tl_dawid_skene_score_columns, gold.tasks.get(), gold.labels.get());
    }

    Noise noise_matrices(Context &context, std::int32_t worker = pooled) const {
        std::size_t k = n_classes();
        Noise out{detail::latent(k, context.layout()), std::vector<double>(k)};
        context.call(tl_dawid_skene_noise_matrices, get(), worker, k, out.ps.data(), out.py.data(),
                     out.noise_matrix.data(), out.inverse_noise_matrix.data());
        return out;
    }

private:
    template <class... Call>
    static DawidSkene make(Context &context, Call... call) {
        return DawidSkene(detail::make(context, tl_dawid_skene_free, call...));
    }

    template <class T, class Function>
    std::vector<T> read(Context &context, std::size_t len, Function function) const {
        return detail::filled(context, std::vector<T>(len), function, get());
    }

    Matrix<double> by_class(const Context &context, std::size_t rows) const {
        return Matrix<double>({rows, n_classes()}, context.layout());
    }

    template <class Function, class... Truth>
    GoldScore scored(Context &context, Function function, Truth... truth) const {
        GoldScore out;
        out.confusion = by_class(context, n_classes());
        context.call(function, get(), truth..., &out.n_scored, &out.accuracy, &out.macro_f1, &out.log_loss, &out.brier,
                     &out.calibration_error, out.confusion.data(), out.confusion.size());
        return out;
    }
};

namespace detail {

template <class Allocate, class Function>
auto in_one_call(Context &context, Allocate allocate, Function function, View<std::int32_t> tasks,
                 View<std::int32_t> workers, View<std::int32_t> labels, Sizes sizes, const FitOptions &options) {
    std::size_t n = context.prepare([&] { return rows(tasks, workers, labels); });
    auto c = context.prepare([&] { return to_c(context, options); });
    return filled(context, context.prepare(allocate), function, tasks.data(), workers.data(), labels.data(), n,
                  sizes.tasks, sizes.workers, sizes.classes, c.get());
}

}  // namespace detail

/// From rows of indices to each task's label. `sizes.tasks` must be given.
inline std::vector<std::int32_t> fit_predict(Context &context, View<std::int32_t> tasks, View<std::int32_t> workers,
                                             View<std::int32_t> labels, Sizes sizes, const FitOptions &options = {}) {
    auto allocate = [&] { return std::vector<std::int32_t>(sizes.tasks); };
    return detail::in_one_call(context, allocate, tl_dawid_skene_fit_predict, tasks, workers, labels, sizes, options);
}

/// From rows of indices to the [task][class] probabilities. `sizes.tasks` and `sizes.classes` must be given.
inline Matrix<double> fit_predict_proba(Context &context, View<std::int32_t> tasks, View<std::int32_t> workers,
                                        View<std::int32_t> labels, Sizes sizes, const FitOptions &options = {}) {
    auto allocate = [&] { return Matrix<double>({sizes.tasks, sizes.classes}, context.layout()); };
    return detail::in_one_call(context, allocate, tl_dawid_skene_fit_predict_proba, tasks, workers, labels, sizes,
                               options);
}

/// About the most bytes that grouping and fitting `n` rows take.
inline std::uint64_t estimate_memory(Context &context, std::size_t n, Sizes sizes, const FitOptions &options = {}) {
    std::uint64_t bytes = 0;
    context.call(tl_dawid_skene_estimate_memory, n, sizes.tasks, sizes.workers, sizes.classes,
                 detail::to_c(context, options).get(), &bytes);
    return bytes;
}

/// For each worker, the lowest worker of its group of near-copies.
inline std::vector<std::int32_t> near_copies(Context &context, const Annotations &annotations,
                                             const FitOptions &options = {}) {
    auto c = detail::to_c(context, options);
    return detail::filled(context, std::vector<std::int32_t>(annotations.n_workers()), tl_annotations_near_copies,
                          annotations.get(), c.get());
}

/// tl_dawid_skene_intervals. A `level` or `resamples` of 0 means the default.
inline Intervals intervals(Context &context, const Annotations &annotations, const FitOptions &options = {},
                           double level = 0, std::size_t resamples = 0) {
    auto c = detail::to_c(context, options);
    std::vector<double> by_worker(annotations.n_workers()), by_class(annotations.n_classes());
    Intervals out{by_worker, by_worker, by_class, by_class};
    context.call(tl_dawid_skene_intervals, annotations.get(), c.get(), level, resamples, out.accuracy_low.data(),
                 out.accuracy_high.data(), by_worker.size(), out.prior_low.data(), out.prior_high.data(),
                 by_class.size());
    return out;
}

}  // namespace truelabel

#endif
