// The C++ side of the sweep. benches/sweep_doors.py describes what it reads and answers.
#include <chrono>
#include <cmath>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>

#include "truelabel.hpp"

namespace {

namespace tl = truelabel;

template <class T>
std::vector<T> read(const std::string &path, std::size_t len) {
    std::vector<T> values(len);
    std::ifstream(path, std::ios::binary).read(reinterpret_cast<char *>(values.data()), len * sizeof(T));
    return values;
}

struct Input {
    std::string folder, kind;
    std::size_t n_votes = 0, n = 0, k = 0;
    std::vector<std::int64_t> ids[3];
    std::vector<std::string> texts[3];
    std::vector<std::int32_t> labels;
    std::vector<double> probs;
    std::optional<tl::DawidSkene> model;
};

Input load() {
    Input input;
    std::cin >> input.folder >> input.n_votes >> input.n >> input.k >> input.kind;
    auto votes = read<std::int32_t>(input.folder + "/votes.bin", 3 * input.n_votes);
    for (std::size_t at = 0; at < votes.size(); at++) {
        if (input.kind == "text") input.texts[at / input.n_votes].push_back("id-" + std::to_string(votes[at]));
        else input.ids[at / input.n_votes].push_back(votes[at]);
    }
    input.labels = read<std::int32_t>(input.folder + "/labels.bin", input.n);
    input.probs = read<double>(input.folder + "/probs.bin", input.n * input.k);
    return input;
}

}  // namespace

int main() {
    tl::Context context;
    context.set_threads(2);
    context.set_index_base(1);
    context.set_layout(tl::Layout::column_major);
    Input in;
    auto votes = [&] {
        return in.kind == "text" ? tl::Annotations::from_strings(context, in.texts[0], in.texts[1], in.texts[2])
                                 : tl::Annotations::from_ids(context, in.ids[0], in.ids[1], in.ids[2]);
    };
    auto fit = [&](const tl::FitOptions &options = {}) { return tl::DawidSkene::fit(context, votes(), options); };
    auto model = [&] { return in.model ? *in.model : in.model.emplace(fit()); };
    auto probs = [&] { return tl::Probabilities(in.probs, in.n, in.k, tl::Layout::column_major); };
    const std::map<std::string, std::function<void()>> jobs{
        {"load", [&] { in = load(); }},
        {"fit", [&] { fit().labels(context); }},
        {"classic", [&] { fit({tl::Estimator::classic, tl::Stop::likelihood, 20, -INFINITY}).labels(context); }},
        {"classifier",
         [&] {
             tl::FitOptions options;
             options.classifier = tl::Matrix<double>(in.probs, {in.n, in.k}, tl::Layout::column_major);
             fit(options).labels(context);
         }},
        {"predict", [&] { model().predict(context, votes()); }},
        {"update", [&] { model().update(context, votes()).labels(context); }},
        {"save",
         [&] {
             model().save(context, in.folder + "/cpp.model");
             tl::DawidSkene::load(context, in.folder + "/cpp.model");
         }},
        {"workers", [&] { model().worker_report(context); }},
        {"tasks", [&] { model().task_report(context); }},
        {"intervals", [&] { tl::intervals(context, votes(), {}, 0.95, 20); }},
        {"agreement", [&] { votes().agreement(context); }},
        {"crowdlab", [&] { tl::Crowdlab::fit(context, votes(), probs()).tasks(context); }},
        {"issues", [&] { tl::find_label_issues(context, in.labels, probs()); }},
        {"ranking", [&] { tl::rank_label_issues(context, in.labels, probs()); }},
        {"scores", [&] { tl::label_quality_scores(context, in.labels, probs()); }},
        {"posterior", [&] { tl::label_posterior(context, in.labels, probs()); }},
        {"noise", [&] { tl::estimate_py_and_noise_matrices(context, in.labels, probs()); }},
    };
    for (std::string name; std::cin >> name;) {
        auto start = std::chrono::steady_clock::now();
        jobs.at(name)();
        std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() << std::endl;
    }
}
