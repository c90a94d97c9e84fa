// What the C++ layer adds: ownership, containers, layouts, exceptions and callbacks.
#include <deque>
#include <fstream>
#include <thread>

#include "check.hpp"

namespace {

const std::filesystem::path samples = std::filesystem::path(std::getenv("TRUELABEL_ROOT")) / "samples";

tl::Annotations sample_votes(tl::Context &context) { return tl::read_annotations(context, samples / "votes.csv"); }

template <class T>
tl::Matrix<T> converted(const tl::Matrix<double> &matrix, tl::Layout layout) {
    tl::Matrix<T> out(matrix.shape(), layout);
    for (std::size_t row = 0; row < matrix.rows(); row++) {
        for (std::size_t col = 0; col < matrix.cols(); col++) out(row, col) = static_cast<T>(matrix(row, col));
    }
    return out;
}

void any_container_serves(tl::Context &context) {
    const std::int32_t tasks[] = {0, 0, 0, 1, 1, 1};
    const std::array<std::int32_t, 6> workers{0, 1, 2, 0, 1, 2};
    const Indices labels{1, 1, 0, 0, 0, tl::missing};
    CHECK(tl::fit_predict(context, tasks, workers, labels, {2}) == Indices{1, 0});
    auto probas = tl::fit_predict_proba(context, {0, 0, 0, 1, 1, 1}, {workers.data(), 6}, labels, {2, 0, 2});
    for (const auto &votes :
         {tl::Annotations::from_indices(context, tasks, workers, labels),
          tl::Annotations::from_ids(context, {-7, -7, -7, 9, 9, 9}, {1, 2, 3, 1, 2, 3}, {5, 5, 4, 4, 4, tl::missing}),
          tl::Annotations::from_matrix(context, {labels, 2, 3}),
          tl::Annotations::from_matrix(context,
                                       {Indices{1, 0, 1, 0, 0, tl::missing}, 2, 3, tl::Layout::column_major})}) {
        CHECK(votes.n_votes() == 5 && votes.n_tasks() == 2 && votes.n_workers() == 3 && votes.n_classes() == 2);
        CHECK(tl::DawidSkene::fit(context, votes).probas(context).values() == probas.values());
    }
    CHECK_THROWS(invalid_argument, "workers has 2 elements, but it must have 6",
                 tl::Annotations::from_indices(context, tasks, {0, 1}, labels));
    CHECK_THROWS(invalid_argument, "labels has 1", tl::Annotations::from_ids(context, {1, 2}, {1, 2}, {1}));
    CHECK_THROWS(invalid_argument, "labels[0] is 1", tl::fit_predict(context, tasks, workers, labels, {2, 3, 1}));
    CHECK_THROWS(invalid_argument, "has 6 elements, but it must have 8",
                 tl::Annotations::from_matrix(context, {labels, 2, 4}));
    CHECK_THROWS(invalid_argument, "shape", tl::Matrix<double>({SIZE_MAX, 2}));
    CHECK_THROWS(null_pointer, "annotations", tl::DawidSkene::fit(context, {}));
}

/// A range whose strings exist only while they are read.
struct Numbers {
    struct Iterator {
        int at;
        std::string operator*() const { return std::string(40, 'x') + std::to_string(at); }
        void operator++() { at++; }
        bool operator!=(Iterator other) const { return at != other.at; }
    };
    Iterator begin() const { return {1000}; }
    Iterator end() const { return {5000}; }
    std::size_t size() const { return 4000; }
};

void any_strings_serve(tl::Context &context) {
    const std::string_view text = "catdog";
    const std::deque<std::optional<std::string_view>> labels{text.substr(0, 3), std::nullopt, text.substr(3)};
    auto votes = tl::Annotations::from_strings(context, Strings{"b", "a", ""}, {"x", "y", "x"}, labels);
    CHECK(votes.ids(tl::Axis::classes).strings(context) == Strings{"cat", "dog"} && votes.n_votes() == 2);
    CHECK(votes.ids(tl::Axis::tasks).find_string(context, "b") == 2 &&
          votes.ids(tl::Axis::tasks).kind() == tl::IdKind::strings);
    auto made = tl::Annotations::from_strings(context, Numbers(), Numbers(), Strings(4000, "a"))
                    .ids(tl::Axis::tasks)
                    .strings(context);
    CHECK(made.size() == 4000 && made.front() == *Numbers().begin() && made.back() == *Numbers::Iterator{4999});

    const std::string nul("a\0b", 3);
    CHECK_THROWS(invalid_argument, "values[1] contains a NUL", tl::Column::from_strings(context, Strings{"a", nul}));
    CHECK_THROWS(invalid_argument, "values[0] contains a NUL",
                 tl::Column::from_strings(context, std::vector<std::string_view>{nul}));
    CHECK_THROWS(invalid_argument, "NUL", tl::DawidSkene::load(context, nul));

    auto factor = tl::Column::from_levels(context, {1, 0}, tl::Column::from_strings(context, {"no", "yes", "maybe"}));
    votes = tl::Annotations::from_columns(context, tl::Column::from_ids(context, {70, 50}),
                                          tl::Column::from_ids(context, Indices{8, 8}), factor);
    CHECK(votes.n_classes() == 3 && factor.size() == 2 && tl::Column::from_indices(context, {0, 3}, 4).size() == 2);
    CHECK(votes.ids(tl::Axis::tasks).integers(context) == std::vector<std::int64_t>{50, 70});
    CHECK(votes.ids(tl::Axis::tasks).find_integer(context, 60) == tl::missing);
}

void a_model_is_a_shared_value(tl::Context &context) {
    tl::Ids classes = tl::DawidSkene::fit(context, sample_votes(context)).ids(tl::Axis::classes);
    CHECK(classes.strings(context) == Strings{"cat", "dog", "fox"});

    auto model = tl::DawidSkene::fit(context, sample_votes(context));
    CHECK(model.converged() && model.estimator() == tl::Estimator::robust && model.log_likelihood() < 0);
    Doubles elsewhere;
    std::thread([copy = model, &elsewhere] {
        tl::Context own;
        elsewhere = copy.probas(own).values();
    }).join();
    model.save(context, "model");
    CHECK(tl::DawidSkene::load(context, "model").probas(context).values() == elsewhere);
    auto bytes = model.to_bytes(context);
    CHECK(tl::DawidSkene::from_bytes(context, bytes).ties(context) == model.ties(context));
    bytes.pop_back();
    CHECK_THROWS(format_error, "model", tl::DawidSkene::from_bytes(context, bytes));
    CHECK_THROWS(io_error, "absent", tl::DawidSkene::load(context, "absent"));

    auto batch = tl::read_table(context, samples / "new-votes.csv", {}, classes).annotations;
    auto predicted = model.predict(context, batch);
    CHECK(predicted.labels.size() == 6 && predicted.ties.size() == 6 && predicted.probas(0, predicted.labels[0]) > 0.5);
    CHECK(model.update(context, batch).labels(context) == predicted.labels);
    std::array<double, 3> probas{};
    CHECK(model.predict_task(context, {0, 1}, {2, 2}, probas) == 2 && probas[2] > 0.5);
    CHECK_THROWS(invalid_argument, "labels has 1", model.predict_task(context, {0, 1}, {2}, probas));
}

void reports_match_the_c_calls(tl::Context &context) {
    auto votes = sample_votes(context);
    auto model = tl::DawidSkene::fit(context, votes);
    Doubles a(8), b(8), c(8), d(8), e(24), f(24);
    auto workers = model.worker_report(context);
    context.call(tl_dawid_skene_worker_report, model.get(), a.data(), b.data(), c.data(), d.data(), e.data(), f.data(),
                 8);
    CHECK(workers.answers == a && workers.accuracy == b && workers.informedness == c && workers.information == d);
    CHECK(close(workers.sensitivity.values(), e) && close(workers.specificity.values(), f));

    auto bounds = tl::intervals(context, votes, {}, 0.8, 20);
    c.resize(3), d.resize(3);
    context.call(tl_dawid_skene_intervals, votes.get(), nullptr, 0.8, 20, a.data(), b.data(), 8, c.data(), d.data(), 3);
    CHECK(bounds.accuracy_low == a && bounds.accuracy_high == b && bounds.prior_low == c && bounds.prior_high == d);

    auto noise = model.noise_matrices(context);
    e.resize(9), f.resize(9);
    context.call(tl_dawid_skene_noise_matrices, model.get(), TL_POOLED, 3, c.data(), d.data(), e.data(), f.data());
    CHECK(noise.ps == c && noise.py == d && noise.noise_matrix.values() == e &&
          noise.inverse_noise_matrix.values() == f);

    auto tasks = model.task_report(context);
    a.resize(60), b.resize(60), c.resize(60);
    Indices ranking(60);
    context.call(tl_dawid_skene_task_report, model.get(), a.data(), b.data(), c.data(), ranking.data(), 60);
    CHECK(tasks.confidence == a && tasks.entropy == b && tasks.gain == c && tasks.ranking == ranking);

    auto gold = tl::read_gold(context, samples / "gold.csv", {}, votes.ids(tl::Axis::classes));
    auto score = model.score(context, gold);
    context.call(tl_dawid_skene_score_columns, model.get(), gold.tasks.get(), gold.labels.get(), nullptr, &a[0], &a[1],
                 &a[2], &a[3], &a[4], e.data(), 9);
    a.resize(5);
    CHECK(Doubles{score.accuracy, score.macro_f1, score.log_loss, score.brier, score.calibration_error} == a);
    CHECK(score.n_scored == 10 && score.confusion.values() == e);
    CHECK(model.score(context, tl::GoldIndices{{0}, {model.labels(context)[0]}}).accuracy == 1);
    CHECK(tl::near_copies(context, votes) == Indices{0, 1, 2, 3, 4, 5, 6, 7});
    CHECK(tl::estimate_memory(context, 1000000, {200000, 2000, 5}) > 8000000);
}

void options_reach_the_fit(tl::Context &context) {
    auto votes = sample_votes(context);
    tl::FitOptions options;
    options.gold = tl::read_gold(context, samples / "gold.csv");
    options.prior = {0.5, 0.25, 0.25};
    options.history = tl::WorkerMatrices({8, 3, 3}, tl::Layout::column_major);
    (*options.history)(7, 1, 0) = 1e6;
    auto model = tl::DawidSkene::fit(context, votes, options);
    CHECK(model.probas(context)(0, 2) == 1 && model.priors(context) == options.prior);
    CHECK(model.worker_errors(context, 7)(1, 0) > 0.99 && model.errors(context)(7, 1, 0) > 0.99);
    options.history = tl::WorkerMatrices({8, 3, 2});
    CHECK_THROWS(invalid_argument, "history has 2", tl::DawidSkene::fit(context, votes, options));

    auto examples = tl::read_examples(context, samples / "labels.csv", samples / "probs.csv");
    options = {};
    options.classifier = examples.pred_probs;
    double trust = tl::DawidSkene::fit(context, votes, options).classifier_trust();
    options.classifier = converted<float>(examples.pred_probs, tl::Layout::column_major);
    CHECK(trust > 0 && close({tl::DawidSkene::fit(context, votes, options).classifier_trust()}, {trust}, 1e-5));

    auto panel = tl::read_table(context, samples / "panel.csv");
    options = {};
    options.weights = panel.counts;
    double tasks = 0;
    for (double count : panel.counts) tasks += count;
    CHECK(close(tl::DawidSkene::fit(context, panel.annotations, options).worker_report(context).answers,
                Doubles(3, tasks), 1e-6));
    CHECK(panel.annotations.agreement(context, tl::Agreement::fleiss_kappa, {}, panel.counts) >
          panel.annotations.agreement(context, tl::Agreement::fleiss_kappa));
}

void table_options_reach_the_reader(tl::Context &context) {
    std::ofstream("odd.txt") << "1:\xe9:cat\n1:b:Cat\n2:b:NA\n";
    tl::TableOptions options;
    options.encoding = "windows-1252";
    options.delimiter = ':';
    options.header = tl::Header::absent;
    options.task_column = "1", options.worker_column = "2", options.label_column = "3";
    options.na = tl::Na::is_missing;
    CHECK_THROWS(format_error, "similar", tl::read_annotations(context, "odd.txt", options));
    options.similar_labels = tl::SimilarLabels::merge;
    auto votes = tl::read_annotations(context, "odd.txt", options);
    CHECK(votes.n_votes() == 2 && votes.n_classes() == 1 &&
          votes.ids(tl::Axis::workers).strings(context) == Strings{"b", "\xc3\xa9"});

    options = {};
    options.wide = true;
    options.count_column = "count";
    options.ignore = {"reader3"};
    CHECK(tl::read_table(context, samples / "panel.csv", options).annotations.n_workers() == 2);
}

void base_and_layout_change_no_meaning(tl::Context &context) {
    tl::Context fortran;
    fortran.set_index_base(1);
    fortran.set_layout(tl::Layout::column_major);
    fortran.set_threads(1);
    auto votes = sample_votes(context);
    auto model = tl::DawidSkene::fit(context, votes);
    CHECK(model.labels(fortran)[0] == model.labels(context)[0] + 1);
    CHECK(by_rows(model.probas(fortran)) == model.probas(context).values() &&
          model.probas(fortran).values() != model.probas(context).values());
    CHECK(model.errors(fortran)(4, 1, 2) == model.errors(context)(4, 1, 2));

    auto [labels, doubles, classes] = tl::read_examples(context, samples / "labels.csv", samples / "probs.csv");
    auto floats = converted<float>(doubles, tl::Layout::column_major);
    CHECK(classes == Strings{"cat", "dog", "fox"});
    CHECK(tl::find_label_issues(context, labels, floats) ==
          tl::find_label_issues(context, labels, {doubles.values(), 60, 3}));
    CHECK(tl::num_label_issues(context, labels, floats).count ==
          tl::num_label_issues(context, labels, {doubles.data(), 60, 3}).count);
    CHECK(close(tl::label_quality_scores(context, labels, floats), tl::label_quality_scores(context, labels, doubles),
                1e-6));
    auto worst = tl::rank_label_issues(context, labels, floats).at(0);
    auto posterior = tl::label_posterior(context, labels, doubles);
    CHECK(worst.score == floats(worst.row, labels[worst.row]) && worst.suggested != labels[worst.row]);
    CHECK(posterior.mislabelled[worst.row] > 0.5 && posterior.suggested[worst.row] == worst.suggested);
    CHECK(close(by_rows(tl::label_posterior(context, labels, floats).joint), posterior.joint.values(), 1e-5));

    auto estimate = tl::estimate_py_and_noise_matrices(context, labels, floats);
    auto latent =
        tl::estimate_latent(context, tl::compute_confident_joint(context, labels, doubles).confident_joint, labels);
    CHECK(estimate.noise_matrix.layout() == tl::Layout::column_major &&
          close(by_rows(estimate.noise_matrix), latent.noise_matrix.values()));
    CHECK(close(by_rows(estimate.inverse_noise_matrix), latent.inverse_noise_matrix.values()) &&
          close(estimate.py, latent.py));
    CHECK(tl::overlapping_classes(context, estimate.confident_joint, 0, true, 2).first.size() == 2);

    auto scores = tl::active_learning_scores(context, votes, doubles, doubles);
    auto transposed = converted<double>(doubles, tl::Layout::column_major);
    CHECK(close(tl::active_learning_scores(context, votes, doubles, transposed).unlabelled, scores.unlabelled));
    CHECK(close(tl::active_learning_scores(context, votes, transposed, doubles).unlabelled, scores.unlabelled));
    CHECK(close(tl::active_learning_scores(context, votes, floats), scores.tasks, 1e-5));
    CHECK(close(tl::active_learning_scores(context, floats), tl::active_learning_scores(context, doubles), 1e-5));
    CHECK(tl::majority_vote(context, votes).size() == 60 &&
          tl::Crowdlab::fit(context, votes, floats).temperature() == 1);

    CHECK_THROWS(invalid_argument, "both", tl::active_learning_scores(context, votes, doubles, floats));
    CHECK_THROWS(invalid_argument, "pred_probs has 60 rows", tl::find_label_issues(context, {0, 1}, doubles));
    CHECK_THROWS(invalid_argument, "joint has 3 columns", tl::class_noise(context, doubles));
    CHECK_THROWS(invalid_argument, "ps has 2",
                 tl::compute_py_inv_noise_matrix(context, {0.5, 0.5}, latent.noise_matrix));
}

struct Mine {};

template <class Work>
bool throws_mine(Work work) {
    try {
        work();
    } catch (const Mine &) {
        return true;
    }
    return false;
}

void callbacks_may_throw() {
    tl::Context context;
    auto votes = sample_votes(context);
    tl::FitOptions brief;
    brief.n_iter = 2;
    auto fit = [&] { return tl::DawidSkene::fit(context, votes, brief); };
    auto model = fit();
    CHECK(context.warnings().has(tl::Warning::not_converged) && !context.warnings().has(tl::Warning::near_copies));
    CHECK(model.loss_history(context).size() == 2 && !context.warnings());
    CHECK(model.warnings(context).text.find("2 iterations") != std::string::npos);
    context.set_warning_handler([](const tl::Warnings &) { throw Mine(); });
    CHECK(throws_mine(fit));
    context.set_warning_handler(nullptr);

    context.set_progress([](const tl::Progress &progress) { return progress.stage != "fitting" || progress.done < 1; });
    CHECK_THROWS(cancelled, "cancel", fit());
    context.set_progress([](const tl::Progress &) -> bool { throw Mine(); });
    CHECK(throws_mine(fit));
    context.set_progress(nullptr);

    context.set_allreduce([](double *, std::size_t) { throw Mine(); });
    CHECK(throws_mine(fit));
    // Whether the library or this layer finds a fault, the other ranks get the same notice.
    std::vector<Doubles> sent;
    context.set_allreduce([&](double *values, std::size_t len) { sent.emplace_back(values, values + len); });
    CHECK_THROWS(null_pointer, "annotations", tl::DawidSkene::fit(context, {}));
    CHECK_THROWS(invalid_argument, "workers has", tl::fit_predict(context, {0}, {0, 0}, {0}, {1, 1, 1}));
    CHECK(throws_mine([&] { context.prepare([] { throw Mine(); }); }));
    CHECK(sent == std::vector<Doubles>(3, sent.at(0)));
    CHECK(close(fit().probas(context).values(), model.probas(context).values()));
}

void a_reader_keeps_its_warnings(tl::Context &context) {
    std::ofstream("twice.csv") << "task,worker,label\n1,a,x\ntask,worker,label\n1,b,y\n";
    tl::read_annotations(context, "twice.csv");
    const tl::Warnings expected = context.warnings();
    tl::read_table(context, "twice.csv");
    CHECK(expected && context.warnings().text == expected.text);
}

}  // namespace

int main() {
    tl::Context context;
    CHECK(tl::version() == tl_version());
    any_container_serves(context);
    any_strings_serve(context);
    a_model_is_a_shared_value(context);
    reports_match_the_c_calls(context);
    options_reach_the_fit(context);
    table_options_reach_the_reader(context);
    base_and_layout_change_no_meaning(context);
    callbacks_may_throw();
    a_reader_keeps_its_warnings(context);
    std::printf("%d checks\n", checks);
}
