// What one label for each example and a classifier's probabilities show.
#ifndef TRUELABEL_ISSUES_HPP
#define TRUELABEL_ISSUES_HPP

#include "latent.hpp"

namespace truelabel {

enum class Filter : std::int32_t {
    prune_by_noise_rate = TL_FILTER_PRUNE_BY_NOISE_RATE,
    prune_by_class = TL_FILTER_PRUNE_BY_CLASS,
    both = TL_FILTER_BOTH,
    confident_learning = TL_FILTER_CONFIDENT_LEARNING,
    predicted_neq_given = TL_FILTER_PREDICTED_NEQ_GIVEN,
    low_self_confidence = TL_FILTER_LOW_SELF_CONFIDENCE,
    low_normalized_margin = TL_FILTER_LOW_NORMALIZED_MARGIN,
    posterior = TL_FILTER_POSTERIOR,
};

enum class Score : std::int32_t {
    self_confidence = TL_SCORE_SELF_CONFIDENCE,
    normalized_margin = TL_SCORE_NORMALIZED_MARGIN,
    confidence_weighted_entropy = TL_SCORE_CONFIDENCE_WEIGHTED_ENTROPY,
};

enum class CountMethod : std::int32_t { off_diagonal = TL_COUNT_OFF_DIAGONAL, calibrated = TL_COUNT_CALIBRATED };

/// Each member is a tl_issue_options_set_ function. An empty one keeps the library's default.
struct IssueOptions {
    std::optional<Filter> filter_by{};
    std::optional<double> frac_noise{};
    std::optional<std::size_t> min_examples_per_class{};
    std::optional<Score> score{};
    bool adjust_pred_probs = false;
    std::optional<CountMethod> count_method{};
    std::vector<double> thresholds{};
    std::optional<Matrix<double>> confident_joint{};
};

struct Issue {
    std::int64_t row;
    std::int32_t suggested;
    double score;
};

struct IssueCount {
    std::size_t count = 0;
    double health = 0;
};

struct LabelPosterior {
    std::vector<double> mislabelled;
    std::vector<std::int32_t> suggested;
    Matrix<double> joint;
};

/// Each step of confident learning.
struct ConfidentJoint : Joint {
    std::vector<double> thresholds;
    std::vector<std::int32_t> guesses;
    Matrix<double> raw_counts;
};

struct NoiseEstimate : Latent {
    Matrix<double> confident_joint;
};

namespace detail {

inline Owned<tl_issue_options> to_c(Context &context, const IssueOptions &options) {
    auto made = own(tl_issue_options_new(), tl_issue_options_free);
    tl_issue_options *c = made.get();
    if (options.filter_by) tl_issue_options_set_filter_by(c, static_cast<std::int32_t>(*options.filter_by));
    if (options.frac_noise) tl_issue_options_set_frac_noise(c, *options.frac_noise);
    if (options.min_examples_per_class) tl_issue_options_set_min_examples_per_class(c, *options.min_examples_per_class);
    if (options.score) tl_issue_options_set_score(c, static_cast<std::int32_t>(*options.score));
    tl_issue_options_set_adjust_pred_probs(c, options.adjust_pred_probs);
    if (options.count_method) tl_issue_options_set_count_method(c, static_cast<std::int32_t>(*options.count_method));
    View<double> thresholds = options.thresholds;
    context.call(tl_issue_options_set_thresholds, c, thresholds.data(), thresholds.size());
    if (const auto &joint = options.confident_joint) {
        context.call_in(joint->layout(), tl_issue_options_set_confident_joint, c, joint->data(),
                        side(*joint, "confident_joint"));
    }
    return made;
}

inline std::size_t examples(View<std::int32_t> labels, const Probabilities &pred_probs) {
    check_size(pred_probs.rows(), labels.size(), "pred_probs", "rows");
    return labels.size();
}

/// Calls whichever twin reads `pred_probs`, of a function that starts with labels, pred_probs, n and k.
template <class ForDoubles, class ForFloats, class... Rest>
void examine(Context &context, ForDoubles for_doubles, ForFloats for_floats, View<std::int32_t> labels,
             const Probabilities &pred_probs, Rest... rest) {
    pred_probs.visit(for_doubles, for_floats, [&](auto function, auto probs) {
        context.call_in(probs.layout(), function, labels.data(), probs.data(), examples(labels, pred_probs),
                        probs.cols(), rest...);
    });
}

}  // namespace detail

/// 1 for each example whose label is probably wrong, and 0 for the others.
inline std::vector<std::uint8_t> find_label_issues(Context &context, View<std::int32_t> labels,
                                                   const Probabilities &pred_probs, const IssueOptions &options = {}) {
    std::vector<std::uint8_t> is_issue(labels.size());
    detail::examine(context, tl_find_label_issues, tl_find_label_issues_f32, labels, pred_probs,
                    detail::to_c(context, options).get(), is_issue.data());
    return is_issue;
}

/// The label issues, worst first.
inline std::vector<Issue> rank_label_issues(Context &context, View<std::int32_t> labels,
                                            const Probabilities &pred_probs, const IssueOptions &options = {}) {
    // There must be room for every example, but only the issues are written: the rest is never touched.
    std::unique_ptr<std::int64_t[]> rows(new std::int64_t[labels.size()]);
    std::unique_ptr<std::int32_t[]> suggested(new std::int32_t[labels.size()]);
    std::unique_ptr<double[]> scores(new double[labels.size()]);
    std::size_t count = 0;
    detail::examine(context, tl_rank_label_issues, tl_rank_label_issues_f32, labels, pred_probs,
                    detail::to_c(context, options).get(), &count, rows.get(), suggested.get(), scores.get());
    std::vector<Issue> issues;
    issues.reserve(count);
    for (std::size_t i = 0; i < count; i++) issues.push_back({rows[i], suggested[i], scores[i]});
    return issues;
}

inline std::vector<double> label_quality_scores(Context &context, View<std::int32_t> labels,
                                                const Probabilities &pred_probs, const IssueOptions &options = {}) {
    std::vector<double> scores(labels.size());
    detail::examine(context, tl_label_quality_scores, tl_label_quality_scores_f32, labels, pred_probs,
                    detail::to_c(context, options).get(), scores.data());
    return scores;
}

inline IssueCount num_label_issues(Context &context, View<std::int32_t> labels, const Probabilities &pred_probs,
                                   const IssueOptions &options = {}) {
    IssueCount out;
    detail::examine(context, tl_num_label_issues, tl_num_label_issues_f32, labels, pred_probs,
                    detail::to_c(context, options).get(), &out.count, &out.health);
    return out;
}

inline LabelPosterior label_posterior(Context &context, View<std::int32_t> labels, const Probabilities &pred_probs) {
    LabelPosterior out{std::vector<double>(labels.size()), std::vector<std::int32_t>(labels.size()),
                       detail::square(pred_probs.cols(), pred_probs.layout())};
    detail::examine(context, tl_label_posterior, tl_label_posterior_f32, labels, pred_probs, out.mislabelled.data(),
                    out.suggested.data(), out.joint.data());
    return out;
}

inline ConfidentJoint compute_confident_joint(Context &context, View<std::int32_t> labels,
                                              const Probabilities &pred_probs, const IssueOptions &options = {}) {
    auto c = context.prepare([&] { return detail::to_c(context, options); });
    ConfidentJoint out = context.prepare([&] {
        std::size_t n = detail::examples(labels, pred_probs), k = pred_probs.cols();
        auto square = [&] { return detail::square(k, pred_probs.layout()); };
        return ConfidentJoint{{square(), square()}, std::vector<double>(k), std::vector<std::int32_t>(n), square()};
    });
    detail::examine(context, tl_compute_confident_joint, tl_compute_confident_joint_f32, labels, pred_probs, c.get(),
                    out.thresholds.data(), out.guesses.data(), out.raw_counts.data(), out.confident_joint.data(),
                    out.joint.data());
    return out;
}

inline NoiseEstimate estimate_py_and_noise_matrices(Context &context, View<std::int32_t> labels,
                                                    const Probabilities &pred_probs,
                                                    const LatentOptions &options = {}) {
    std::size_t k = pred_probs.cols();
    NoiseEstimate out{detail::latent(k, pred_probs.layout()), detail::square(k, pred_probs.layout())};
    detail::examine(context, tl_estimate_py_and_noise_matrices, tl_estimate_py_and_noise_matrices_f32, labels,
                    pred_probs, detail::to_c(options).get(), out.py.data(), out.noise_matrix.data(),
                    out.inverse_noise_matrix.data(), out.confident_joint.data());
    return out;
}

}  // namespace truelabel

#endif
