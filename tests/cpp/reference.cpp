// The recorded results of crowd-kit and cleanlab, through the C++ layer, in both layouts.
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>

#include "check.hpp"

namespace {

using nlohmann::json;

json read(const std::string &name) {
    return json::parse(std::ifstream(std::getenv("TRUELABEL_ROOT") + ("/tests/reference/" + name + ".json")));
}

Doubles numbers(const json &value) {
    if (value.is_null()) return {};
    if (value.is_string()) return {std::stod(value.get<std::string>())};
    if (!value.is_array()) return {value.get<double>()};
    Doubles all;
    for (const auto &item : value) {
        for (double number : numbers(item)) all.push_back(number);
    }
    return all;
}

template <class T>
Doubles doubles(const std::vector<T> &values) {
    return Doubles(values.begin(), values.end());
}

/// The positions of the entries that are not 0.
template <class T>
Doubles flagged(const std::vector<T> &flags) {
    Doubles rows;
    for (std::size_t row = 0; row < flags.size(); row++) {
        if (flags[row]) rows.push_back(static_cast<double>(row));
    }
    return rows;
}

struct Case {
    tl::Context &context;
    std::string name;
    json inputs, expected;
    double tolerance;

    const json &operator[](const char *key) const {
        static const json absent;
        return inputs.contains(key) ? inputs[key] : absent;
    }

    Doubles vector(const char *key) const { return numbers((*this)[key]); }

    Indices indices(const char *key) const {
        Indices all;
        for (double value : vector(key)) all.push_back(value < 0 ? tl::missing : static_cast<std::int32_t>(value));
        return all;
    }

    tl::Matrix<double> matrix(const char *key) const {
        const Doubles values = vector(key);
        const std::size_t rows = inputs[key].size(), cols = values.size() / rows;
        tl::Matrix<double> out({rows, cols}, context.layout());
        for (std::size_t at = 0; at < values.size(); at++) out(at / cols, at % cols) = values[at];
        return out;
    }

    template <class Choice>
    Choice choice(const char *key, const std::map<std::string, Choice> &names, const char *otherwise) const {
        return names.at((*this)[key].is_null() ? otherwise : (*this)[key].get<std::string>());
    }

    Indices labels() const { return indices("labels"); }
    tl::Matrix<double> pred_probs() const { return matrix("pred_probs"); }

    tl::Annotations panel() const {
        const Indices labels = indices("labels_multiannotator");
        const std::size_t n = inputs["pred_probs"].size();
        return tl::Annotations::from_matrix(context, {labels, n, labels.size() / n});
    }

    tl::LatentOptions latent_options() const {
        using M = tl::PyMethod;
        tl::LatentOptions options;
        options.py_method = choice<M>(
            "py_method", {{"cnt", M::cnt}, {"eqn", M::eqn}, {"marginal", M::marginal}, {"marginal_ps", M::marginal_ps}},
            "cnt");
        options.converge = (*this)["converge"] == true;
        if (inputs.contains("min_prior")) options.min_prior = inputs["min_prior"].get<double>();
        if (inputs.contains("inner"))
            options.iterations = {inputs["inner"].get<std::size_t>(), inputs["outer"].get<std::size_t>()};
        return options;
    }

    tl::IssueOptions issue_options() const {
        using F = tl::Filter;
        using S = tl::Score;
        tl::IssueOptions options;
        options.filter_by = choice<F>("filter_by",
                                      {{"prune_by_noise_rate", F::prune_by_noise_rate},
                                       {"prune_by_class", F::prune_by_class},
                                       {"both", F::both},
                                       {"confident_learning", F::confident_learning},
                                       {"predicted_neq_given", F::predicted_neq_given},
                                       {"low_self_confidence", F::low_self_confidence},
                                       {"low_normalized_margin", F::low_normalized_margin}},
                                      "prune_by_noise_rate");
        options.score = choice<S>(inputs.contains("method") ? "method" : "return_indices_ranked_by",
                                  {{"self_confidence", S::self_confidence},
                                   {"normalized_margin", S::normalized_margin},
                                   {"confidence_weighted_entropy", S::confidence_weighted_entropy}},
                                  "self_confidence");
        options.adjust_pred_probs = (*this)["adjust_pred_probs"] == true;
        options.thresholds = vector("thresholds");
        if (inputs.contains("frac_noise")) options.frac_noise = inputs["frac_noise"].get<double>();
        if (inputs.contains("min_examples_per_class"))
            options.min_examples_per_class = inputs["min_examples_per_class"].get<std::size_t>();
        if (inputs.contains("estimation_method") && inputs["estimation_method"] != "off_diagonal")
            options.count_method = tl::CountMethod::calibrated;
        if (!(*this)["confident_joint"].is_null()) options.confident_joint = matrix("confident_joint");
        return options;
    }

    /// `key` may be a path, such as "classes/label_noise".
    void check(const std::string &key, const Doubles &got) const {
        check_at(close(got, numbers(expected.at(json::json_pointer("/" + key))), tolerance), name + ": " + key,
                 __FILE__, __LINE__);
    }

    void check(const std::string &key, const tl::Matrix<double> &got) const { check(key, by_rows(got)); }

    void check(const tl::Latent &got) const {
        check("py", got.py);
        check("noise_matrix", got.noise_matrix);
        check("inverse_noise_matrix", got.inverse_noise_matrix);
    }
};

int cases = 0;

template <class Test>
void in_both_layouts(const std::string &name, const json &inputs, const json &expected, double tolerance, Test test) {
    for (auto layout : {tl::Layout::row_major, tl::Layout::column_major}) {
        tl::Context context;
        context.set_layout(layout);
        test(context, Case{context, name, inputs, expected, tolerance});
    }
}

using Test = void (*)(tl::Context &, const Case &);

/// The cases that record more than a fault of cleanlab's. With `old_floor`, also as its version 0.1.0 gave them.
void cleanlab(const std::string &function, Test test, double old_floor = 0) {
    const json file = read("cleanlab/" + function);
    const int before = cases;
    for (const auto &recorded : file["cases"]) {
        if (recorded["kind"] != "regular" && recorded["kind"] != "boundary") continue;
        cases++;
        const std::string name = function + " " + recorded["name"].dump();
        json inputs = recorded["inputs"];
        if (inputs.contains("dataset")) inputs.update(file["datasets"][inputs["dataset"].get<std::string>()]);
        in_both_layouts(name, inputs, recorded["expected"], 1e-9, test);
        if (old_floor == 0) continue;
        inputs["min_prior"] = old_floor;
        in_both_layouts(name + " in 0.1.0", inputs, recorded.value("expected_0_1_0", recorded["expected"]), 1e-9, test);
    }
    CHECK(cases - before >= 5);
}

void aggregate(tl::Context &context, const Case &c) {
    auto votes = tl::Annotations::from_indices(context, c.indices("task"), c.indices("worker"), c.indices("label"));
    if (!c["metric"].is_null()) return c.check("value", Doubles{votes.agreement(context)});
    using E = tl::Estimator;
    tl::FitOptions options;
    options.estimator =
        c.choice<E>("estimator", {{"classic", E::classic}, {"one-coin", E::one_coin}, {"majority", E::majority}}, "");
    options.stop = tl::Stop::crowd_kit;
    if (!c["n_iter"].is_null()) options.n_iter = c["n_iter"].get<std::size_t>();
    options.tol = c["tol"].is_null() ? -INFINITY : c["tol"].get<double>();
    if (!c["gold"].is_null())
        options.gold = tl::GoldIndices{c["gold"]["task"].get<Indices>(), c["gold"]["label"].get<Indices>()};
    const std::size_t k = votes.n_classes();
    if (!c["initial_errors"].is_null())
        options.initial_errors = tl::WorkerMatrices(c.vector("initial_errors"), {votes.n_workers(), k, k});
    auto model = tl::DawidSkene::fit(context, votes, options);
    auto matrices = model.errors(context);
    Doubles errors;
    for (std::size_t at = 0; at < matrices.size(); at++) errors.push_back(matrices(at / k / k, at / k % k, at % k));
    const std::map<std::string, Doubles> got{{"probas", by_rows(model.probas(context))},
                                             {"priors", model.priors(context)},
                                             {"errors", errors},
                                             {"loss_history", model.loss_history(context)}};
    for (const auto &wanted : c.expected.items()) c.check(wanted.key(), got.at(wanted.key()));
}

void crowd_kit() {
    const json file = read("crowd-kit");
    CHECK(file["cases"].size() == 50);
    for (const auto &recorded : file["cases"]) {
        cases++;
        json inputs = recorded["options"];
        inputs.update(file["datasets"][recorded["dataset"].get<std::string>()]);
        in_both_layouts(recorded["dataset"].dump() + recorded["options"].dump(), inputs, recorded["expected"], 1e-7,
                        aggregate);
    }
}

void latent_algebra() {
    cleanlab(
        "compute_py_inv_noise_matrix",
        [](tl::Context &context, const Case &c) {
            auto got =
                tl::compute_py_inv_noise_matrix(context, c.vector("ps"), c.matrix("noise_matrix"), c.latent_options());
            c.check("py", got.py);
            c.check("inverse_noise_matrix", got.inverse_noise_matrix);
        },
        1e-3);
    cleanlab("compute_ps_py_inv_noise_matrix", [](tl::Context &context, const Case &c) {
        auto got = tl::compute_ps_py_inv_noise_matrix(context, c.labels(), c.matrix("noise_matrix"));
        c.check("ps", got.ps);
        c.check("py", got.py);
        c.check("inverse_noise_matrix", got.inverse_noise_matrix);
    });
    cleanlab(
        "compute_py",
        [](tl::Context &context, const Case &c) {
            c.check("py",
                    tl::compute_py(context, c.vector("ps"), c.matrix("noise_matrix"), c.matrix("inverse_noise_matrix"),
                                   c.vector("true_labels_class_counts"), c.latent_options()));
        },
        1e-5);
    cleanlab(
        "estimate_latent",
        [](tl::Context &context, const Case &c) {
            c.check(tl::estimate_latent(context, c.matrix("confident_joint"), c.labels(), c.latent_options()));
        },
        1e-5);
    cleanlab("compute_inv_noise_matrix", [](tl::Context &context, const Case &c) {
        c.check("inverse_noise_matrix",
                tl::compute_inv_noise_matrix(context, c.vector("py"), c.matrix("noise_matrix"), c.vector("ps")));
    });
    cleanlab("compute_noise_matrix_from_inverse", [](tl::Context &context, const Case &c) {
        c.check("noise_matrix", tl::compute_noise_matrix_from_inverse(
                                    context, c.vector("ps"), c.matrix("inverse_noise_matrix"), c.vector("py")));
    });
    cleanlab("converge_estimates", [](tl::Context &context, const Case &c) {
        c.check(tl::converge_estimates(context, c.vector("ps"), c.vector("py"), c.matrix("noise_matrix"),
                                       c.latent_options()));
    });
}

void joints() {
    cleanlab("get_confident_thresholds", [](tl::Context &context, const Case &c) {
        c.check("thresholds", tl::compute_confident_joint(context, c.labels(), c.pred_probs()).thresholds);
    });
    cleanlab("compute_confident_joint", [](tl::Context &context, const Case &c) {
        Indices wrong = c.labels();
        auto got = tl::compute_confident_joint(context, wrong, c.pred_probs(), c.issue_options());
        c.check("confident_joint", c["calibrate"] == true ? got.confident_joint : got.raw_counts);
        for (std::size_t row = 0; row < wrong.size(); row++)
            wrong[row] = got.guesses[row] != tl::missing && got.guesses[row] != wrong[row];
        c.check("off_diagonal_indices", flagged(wrong));
    });
    cleanlab("calibrate_confident_joint", [](tl::Context &context, const Case &c) {
        c.check("confident_joint",
                tl::calibrate_confident_joint(context, c.matrix("confident_joint"), c.labels()).confident_joint);
    });
    cleanlab("round_preserving_row_totals", [](tl::Context &context, const Case &c) {
        Indices labels;
        std::int32_t label = 0;
        for (const Doubles row : c["matrix"])
            labels.insert(labels.end(), std::lround(std::accumulate(row.begin(), row.end(), 0.0)), label++);
        c.check("matrix", tl::calibrate_confident_joint(context, c.matrix("matrix"), labels).confident_joint);
    });
    cleanlab("estimate_joint", [](tl::Context &context, const Case &c) {
        c.check("joint", c["confident_joint"].is_null()
                             ? tl::compute_confident_joint(context, c.labels(), c.pred_probs()).joint
                             : tl::calibrate_confident_joint(context, c.matrix("confident_joint"), c.labels()).joint);
    });
}

/// cleanlab's pruning can leave a class fewer than min_examples_per_class. Here its most self-confident issues
/// are released, as docs/label-noise.md says.
Doubles without_released(const Case &c, std::size_t least) {
    const Indices labels = c.labels();
    const auto probs = c.pred_probs();
    const Indices issues = c.expected["indices"].get<Indices>();
    Doubles kept;
    for (std::int32_t row : issues) {
        const std::int32_t label = labels[row];
        auto is_worse = [&](std::int32_t other) {
            return labels[other] == label && probs(other, label) < probs(row, label);
        };
        const std::size_t worse = std::count_if(issues.begin(), issues.end(), is_worse),
                          size = std::count(labels.begin(), labels.end(), label);
        if (worse + least < size) kept.push_back(row);
    }
    return kept;
}

void find_issues(tl::Context &context, const Case &c) {
    const auto options = c.issue_options();
    Doubles rows;
    if (c["return_indices_ranked_by"].is_null()) {
        rows = flagged(tl::find_label_issues(context, c.labels(), c.pred_probs(), options));
    } else {
        for (auto issue : tl::rank_label_issues(context, c.labels(), c.pred_probs(), options))
            rows.push_back(static_cast<double>(issue.row));
    }
    if (options.filter_by > tl::Filter::both) return c.check("indices", rows);
    check_at(rows == without_released(c, *options.min_examples_per_class), c.name, __FILE__, __LINE__);
}

/// `values` in the order of rising `keys`.
template <class T>
Doubles sorted_by(const Indices &keys, const std::vector<T> &values) {
    std::map<std::int32_t, double> by_key;
    for (std::size_t i = 0; i < keys.size(); i++) by_key[keys[i]] = static_cast<double>(values[i]);
    Doubles sorted;
    for (auto entry : by_key) sorted.push_back(entry.second);
    return sorted;
}

void summarise(tl::Context &context, const Case &c) {
    c.check("health_score", Doubles{tl::num_label_issues(context, c.labels(), c.pred_probs()).health});
    const auto joint = tl::estimate_py_and_noise_matrices(context, c.labels(), c.pred_probs()).confident_joint;
    const auto classes = tl::class_noise(context, joint);
    c.check("classes/label_issues", sorted_by(classes.classes, classes.issues));
    c.check("classes/inverse_label_issues", sorted_by(classes.classes, classes.inverse_issues));
    c.check("classes/label_noise", sorted_by(classes.classes, classes.noise));
    c.check("classes/inverse_label_noise", sorted_by(classes.classes, classes.inverse_noise));
    const auto pairs = tl::overlapping_classes(context, joint, 0, c["asymmetric"] == true);
    Indices keys;
    for (std::size_t i = 0; i < pairs.first.size(); i++)
        keys.push_back(pairs.first[i] * static_cast<std::int32_t>(joint.rows()) + pairs.second[i]);
    c.check("overlaps/class_index_a", sorted_by(keys, pairs.first));
    c.check("overlaps/class_index_b", sorted_by(keys, pairs.second));
    c.check("overlaps/num_overlapping_examples", sorted_by(keys, pairs.counts));
    c.check("overlaps/joint_probability", sorted_by(keys, pairs.shares));
}

void issues() {
    cleanlab("get_label_quality_scores", [](tl::Context &context, const Case &c) {
        c.check("scores", tl::label_quality_scores(context, c.labels(), c.pred_probs(), c.issue_options()));
    });
    cleanlab("num_label_issues", [](tl::Context &context, const Case &c) {
        c.check("count", Doubles{static_cast<double>(
                             tl::num_label_issues(context, c.labels(), c.pred_probs(), c.issue_options()).count)});
    });
    cleanlab("find_label_issues", find_issues);
    cleanlab("health_summary", summarise);
}

void crowdlab() {
    cleanlab("get_majority_vote_label", [](tl::Context &context, const Case &c) {
        c.check("labels", doubles(tl::majority_vote(context, c.panel(), c.pred_probs())));
    });
    cleanlab("get_label_quality_multiannotator", [](tl::Context &context, const Case &c) {
        auto consensus =
            c["consensus_method"] == "majority_vote" ? tl::Consensus::majority_vote : tl::Consensus::best_quality;
        auto found = tl::Crowdlab::fit(context, c.panel(), c.pred_probs(), consensus, c["calibrate_probs"] == true);
        auto tasks = found.tasks(context);
        auto workers = found.workers(context);
        Doubles of_votes;
        for (auto label : c.indices("labels_multiannotator")) {
            of_votes.push_back(label == tl::missing ? NAN : tasks.probas(of_votes.size() / found.n_workers(), label));
        }
        c.check("consensus_label", doubles(tasks.labels));
        c.check("consensus_quality_score", tasks.quality);
        c.check("annotator_agreement", tasks.agreement);
        c.check("num_annotations", doubles(tasks.votes));
        c.check("detailed_label_quality", of_votes);
        c.check("model_weight", Doubles{found.model_weight()});
        c.check("annotator_weight", workers.weight);
        c.check("annotator_quality", workers.quality);
        c.check("agreement_with_consensus", workers.agreement);
        c.check("worst_class", doubles(workers.worst_class));
        c.check("num_examples_labeled", doubles(workers.answers));
    });
    cleanlab("get_active_learning_scores", [](tl::Context &context, const Case &c) {
        auto got = tl::active_learning_scores(context, c.panel(), c.pred_probs(), c.matrix("pred_probs_unlabeled"));
        c.check("labeled", got.tasks);
        c.check("unlabeled", got.unlabelled);
    });
}

}  // namespace

int main() {
    crowd_kit();
    latent_algebra();
    joints();
    issues();
    crowdlab();
    std::printf("%d reference cases\n", cases);
}
