// Votes together with a classifier, as cleanlab combines them.
#ifndef TRUELABEL_CROWDLAB_HPP
#define TRUELABEL_CROWDLAB_HPP

#include "annotations.hpp"

namespace truelabel {

enum class Consensus : std::int32_t {
    best_quality = TL_CONSENSUS_BEST_QUALITY,
    majority_vote = TL_CONSENSUS_MAJORITY_VOTE
};

struct CrowdlabTasks {
    std::vector<std::int32_t> labels;
    std::vector<double> quality, agreement;
    std::vector<std::uint64_t> votes;
    Matrix<double> probas;
};

struct CrowdlabWorkers {
    std::vector<double> quality, agreement, weight;
    std::vector<std::uint64_t> answers;
    std::vector<std::int32_t> worst_class;
};

/// What CROWDLAB found.
class Crowdlab : public detail::Handle<tl_crowdlab> {
public:
    using Handle::Handle;

    static Crowdlab fit(Context &context, const Annotations &annotations, const Probabilities &pred_probs,
                        Consensus consensus = Consensus::best_quality, bool calibrate = false) {
        return Crowdlab(pred_probs.visit(tl_crowdlab_fit, tl_crowdlab_fit_f32, [&](auto function, auto probs) {
            return detail::make_in(context, probs.layout(), tl_crowdlab_free, function, annotations.get(), probs.data(),
                                   probs.rows(), probs.cols(), static_cast<std::int32_t>(consensus), calibrate);
        }));
    }

    std::size_t n_tasks() const noexcept { return tl_crowdlab_n_tasks(get()); }
    std::size_t n_workers() const noexcept { return tl_crowdlab_n_workers(get()); }
    std::size_t n_classes() const noexcept { return tl_crowdlab_n_classes(get()); }
    double model_weight() const noexcept { return tl_crowdlab_model_weight(get()); }
    double temperature() const noexcept { return tl_crowdlab_temperature(get()); }

    CrowdlabTasks tasks(Context &context) const {
        std::size_t n = n_tasks();
        CrowdlabTasks out{std::vector<std::int32_t>(n), std::vector<double>(n), std::vector<double>(n),
                          std::vector<std::uint64_t>(n), Matrix<double>({n, n_classes()}, context.layout())};
        context.call(tl_crowdlab_tasks, get(), out.labels.data(), out.quality.data(), out.agreement.data(),
                     out.votes.data(), out.probas.data(), n);
        return out;
    }

    CrowdlabWorkers workers(Context &context) const {
        std::size_t n = n_workers();
        std::vector<double> each(n);
        CrowdlabWorkers out{each, each, each, std::vector<std::uint64_t>(n), std::vector<std::int32_t>(n)};
        context.call(tl_crowdlab_workers, get(), out.quality.data(), out.agreement.data(), out.weight.data(),
                     out.answers.data(), out.worst_class.data(), n);
        return out;
    }
};

/// Each task's class with the most votes. `pred_probs` break ties.
inline std::vector<std::int32_t> majority_vote(Context &context, const Annotations &annotations,
                                               const Probabilities &pred_probs) {
    std::vector<std::int32_t> labels(pred_probs.rows());
    pred_probs.visit(tl_majority_vote, tl_majority_vote_f32, [&](auto function, auto probs) {
        context.call_in(probs.layout(), function, annotations.get(), probs.data(), probs.rows(), probs.cols(),
                        labels.data());
    });
    return labels;
}

inline std::vector<std::int32_t> majority_vote(Context &context, const Annotations &annotations) {
    return majority_vote(context, annotations,
                         MatrixView<double>(nullptr, annotations.n_tasks(), annotations.n_classes()));
}

/// Label the examples with the lowest scores next.
struct ActiveLearningScores {
    std::vector<double> tasks, unlabelled;
};

namespace detail {

template <class Function, class T>
ActiveLearningScores scores_to_label(Context &context, Function function, const Annotations &annotations,
                                     MatrixView<T> probs, MatrixView<T> unlabelled) {
    check_size(unlabelled.cols(), probs.cols(), "unlabelled_probs", "columns");
    ActiveLearningScores out{std::vector<double>(probs.rows()), std::vector<double>(unlabelled.rows())};
    Matrix<T> spare;
    context.call_in(probs.layout(), function, annotations.get(), probs.data(), probs.rows(), probs.cols(),
                    stored_as(probs.layout(), unlabelled, spare), unlabelled.rows(), out.tasks.data(),
                    out.unlabelled.data());
    return out;
}

template <class Function, class T, class Other>
ActiveLearningScores scores_to_label(Context &, Function, const Annotations &, MatrixView<T>, MatrixView<Other>) {
    throw Error(Status::invalid_argument, "pred_probs and unlabelled_probs must both be doubles, or both floats");
}

}  // namespace detail

/// For tasks with votes, and examples that have only a classifier's probabilities.
inline ActiveLearningScores active_learning_scores(Context &context, const Annotations &annotations,
                                                   const Probabilities &pred_probs,
                                                   const Probabilities &unlabelled_probs) {
    return pred_probs.visit(tl_active_learning_scores, tl_active_learning_scores_f32, [&](auto function, auto probs) {
        return unlabelled_probs.visit(function, function, [&](auto, auto unlabelled) {
            return detail::scores_to_label(context, function, annotations, probs, unlabelled);
        });
    });
}

/// For the tasks alone.
inline std::vector<double> active_learning_scores(Context &context, const Annotations &annotations,
                                                  const Probabilities &pred_probs) {
    return pred_probs.visit(tl_active_learning_scores, tl_active_learning_scores_f32, [&](auto function, auto probs) {
        return detail::scores_to_label(context, function, annotations, probs, decltype(probs)(nullptr, 0, probs.cols()))
            .tasks;
    });
}

/// Before there are any votes.
inline std::vector<double> active_learning_scores(Context &context, const Probabilities &unlabelled_probs) {
    return unlabelled_probs.visit(
        tl_active_learning_scores, tl_active_learning_scores_f32, [&](auto function, auto probs) {
            decltype(probs) none(nullptr, 0, probs.cols(), probs.layout());
            return detail::scores_to_label(context, function, Annotations(), none, probs).unlabelled;
        });
}

}  // namespace truelabel

#endif
