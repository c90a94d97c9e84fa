// Times the C++ layer against the C calls that it wraps. docs/c-and-cpp.md has the command.
// Both sides start from their own kind of input, and allocate and free their results.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "truelabel.hpp"

namespace {

namespace tl = truelabel;

constexpr std::size_t n = 1000000, n_tasks = n / 5, n_workers = 2000, n_classes = 5, k = 10;

template <class T>
using Buffer = std::unique_ptr<T[]>;

/// Not initialised, as from malloc.
template <class T>
Buffer<T> buffer(std::size_t len) {
    return Buffer<T>(new T[len]);
}

void check(tl_status status) {
    if (status != TL_OK) std::abort();
}

template <class Work>
double milliseconds(Work work) {
    auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> times) {
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

/// The sides take turns, so that drift in the machine's speed hits both.
template <class C, class Cpp>
void compare(const char *name, C c, Cpp cpp) {
    std::vector<double> c_times, cpp_times;
    for (int repeat = 0; repeat < 21; repeat++) {
        c_times.push_back(milliseconds(c));
        cpp_times.push_back(milliseconds(cpp));
    }
    double in_c = median(c_times), in_cpp = median(cpp_times);
    std::printf("| %s | %.1f ms | %.1f ms | %.2f |\n", name, in_c, in_cpp, in_cpp / in_c);
}

void aggregate(tl::Context &context, std::mt19937 &random) {
    std::vector<std::int32_t> tasks(n), workers(n), labels(n);
    for (std::size_t row = 0; row < n; row++) {
        tasks[row] = static_cast<std::int32_t>(random() % n_tasks);
        workers[row] = static_cast<std::int32_t>(random() % n_workers);
        labels[row] = static_cast<std::int32_t>((random() % 100 < 35 ? random() : tasks[row]) % n_classes);
    }
    tl_context *c = context.get();
    auto finish_in_c = [&](tl_annotations *annotations) {
        tl_dawid_skene *model;
        check(tl_dawid_skene_fit(c, annotations, nullptr, &model));
        std::size_t len = tl_dawid_skene_n_tasks(model) * n_classes;
        check(tl_dawid_skene_probas(c, model, buffer<double>(len).get(), len));
        tl_dawid_skene_free(model);
        tl_annotations_free(annotations);
    };
    auto finish = [&](const tl::Annotations &annotations) {
        tl::DawidSkene::fit(context, annotations).probas(context);
    };
    tl_annotations *made;

    compare(
        "1M votes, indices, one call",
        [&] {
            check(tl_dawid_skene_fit_predict_proba(c, tasks.data(), workers.data(), labels.data(), n, n_tasks,
                                                   n_workers, n_classes, nullptr,
                                                   buffer<double>(n_tasks * n_classes).get(), n_tasks * n_classes));
        },
        [&] { tl::fit_predict_proba(context, tasks, workers, labels, {n_tasks, n_workers, n_classes}); });

    std::vector<std::int64_t> ids[3];
    std::vector<std::string> texts[3];
    std::vector<const char *> pointers[3];
    for (int axis = 0; axis < 3; axis++) {
        for (std::int32_t index : axis == 0 ? tasks : axis == 1 ? workers : labels) {
            ids[axis].push_back(std::int64_t{7919} * index);
            texts[axis].push_back("id-" + std::to_string(ids[axis].back()));
        }
        for (const auto &text : texts[axis]) pointers[axis].push_back(text.c_str());
    }
    compare(
        "1M votes, integer ids",
        [&] {
            check(tl_annotations_from_ids(c, ids[0].data(), ids[1].data(), ids[2].data(), n, &made));
            finish_in_c(made);
        },
        [&] { finish(tl::Annotations::from_ids(context, ids[0], ids[1], ids[2])); });
    compare(
        "1M votes, `std::string` ids",
        [&] {
            check(tl_annotations_from_strings(c, pointers[0].data(), pointers[1].data(), pointers[2].data(), n, &made));
            finish_in_c(made);
        },
        [&] { finish(tl::Annotations::from_strings(context, texts[0], texts[1], texts[2])); });
}

void find_issues(tl::Context &context, std::mt19937 &random) {
    std::vector<std::int32_t> labels(n);
    tl::Matrix<double> probs({n, k});
    for (std::size_t row = 0; row < n; row++) {
        std::size_t truth = random() % k;
        labels[row] = static_cast<std::int32_t>(random() % 100 < 15 ? random() % k : truth);
        double sum = 0;
        for (std::size_t col = 0; col < k; col++)
            sum += probs(row, col) = std::exp(random() % 3000 / 1000.0 + (col == truth ? 3 : 0));
        for (std::size_t col = 0; col < k; col++) probs(row, col) /= sum;
    }
    tl_context *c = context.get();
    compare(
        "1M × 10, `find_label_issues`",
        [&] {
            check(tl_find_label_issues(c, labels.data(), probs.data(), n, k, nullptr, buffer<std::uint8_t>(n).get()));
        },
        [&] { tl::find_label_issues(context, labels, probs); });
    compare(
        "1M × 10, `rank_label_issues`",
        [&] {
            std::size_t count;
            check(tl_rank_label_issues(c, labels.data(), probs.data(), n, k, nullptr, &count,
                                       buffer<std::int64_t>(n).get(), buffer<std::int32_t>(n).get(),
                                       buffer<double>(n).get()));
        },
        [&] { tl::rank_label_issues(context, labels, probs); });
    compare(
        "1M × 10, `label_quality_scores`",
        [&] { check(tl_label_quality_scores(c, labels.data(), probs.data(), n, k, nullptr, buffer<double>(n).get())); },
        [&] { tl::label_quality_scores(context, labels, probs); });
    compare(
        "1M × 10, `compute_confident_joint`",
        [&] {
            double thresholds[k], raw_counts[k * k], confident_joint[k * k], joint[k * k];
            check(tl_compute_confident_joint(c, labels.data(), probs.data(), n, k, nullptr, thresholds,
                                             buffer<std::int32_t>(n).get(), raw_counts, confident_joint, joint));
        },
        [&] { tl::compute_confident_joint(context, labels, probs); });
}

}  // namespace

int main() {
    tl::Context context;
    std::mt19937 random(1);
    std::printf("| input | C | C++ | ratio |\n|---|---|---|---|\n");
    aggregate(context, random);
    find_issues(context, random);
}
