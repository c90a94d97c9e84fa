// Votes with string ids in; each task's label and confidence, and each worker's accuracy, out.
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "truelabel.hpp"

namespace tl = truelabel;

int main() try {
    // Made-up votes, one of them skipped.
    const std::vector<std::string> tasks{"a", "a", "a", "b", "b", "b", "c", "c", "c", "d", "d", "d"};
    const std::vector<std::string> workers{"w1", "w2", "w3", "w1", "w2", "w3", "w1", "w2", "w3", "w1", "w2", "w3"};
    const std::vector<std::optional<std::string>> votes{"cat", "cat",        "dog", "dog", "dog", "dog",
                                                        "cat", std::nullopt, "cat", "dog", "dog", "cat"};

    tl::Context context;
    context.set_warning_handler([](const tl::Warnings &warnings) { std::cerr << warnings.text << '\n'; });
    const auto model = tl::DawidSkene::fit(context, tl::Annotations::from_strings(context, tasks, workers, votes));

    const auto task_ids = model.ids(tl::Axis::tasks).strings(context);
    const auto classes = model.ids(tl::Axis::classes).strings(context);
    const auto labels = model.labels(context);
    const auto probas = model.probas(context);
    for (std::size_t task = 0; task < model.n_tasks(); task++) {
        if (labels[task] == tl::missing) continue;  // Everyone skipped it.
        std::cout << task_ids[task] << " is a " << classes[labels[task]] << " (" << probas(task, labels[task]) << ")\n";
    }

    const auto worker_ids = model.ids(tl::Axis::workers).strings(context);
    const auto report = model.worker_report(context);
    for (std::size_t worker = 0; worker < model.n_workers(); worker++) {
        std::cout << worker_ids[worker] << " has accuracy " << report.accuracy[worker] << '\n';
    }
} catch (const tl::Error &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
