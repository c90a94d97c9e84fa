// Votes, gold and a classifier's probabilities from files.
#ifndef TRUELABEL_FILES_HPP
#define TRUELABEL_FILES_HPP

#include <filesystem>

#include "annotations.hpp"

namespace truelabel {

enum class Header : std::int32_t { detect = TL_TABLE_DETECT, present = TL_HEADER_PRESENT, absent = TL_HEADER_ABSENT };
enum class Na : std::int32_t { detect = TL_TABLE_DETECT, is_missing = TL_NA_MISSING, is_class = TL_NA_CLASS };
enum class SimilarLabels : std::int32_t { detect = TL_TABLE_DETECT, merge = TL_SIMILAR_MERGE, keep = TL_SIMILAR_KEEP };

/// How to read a file. What is left empty is decided from the file.
struct TableOptions {
    std::optional<std::string> encoding{};
    char delimiter = TL_TABLE_DETECT;
    Header header = Header::detect;
    bool wide = false;
    Na na = Na::detect;
    SimilarLabels similar_labels = SimilarLabels::detect;
    std::optional<std::string> task_column{}, worker_column{}, label_column{}, count_column{};
    std::vector<std::string> raters{}, ignore{}, classes{};
};

namespace detail {

inline std::string utf8(const std::filesystem::path &path) {
    auto units = path.u8string();
    return c_string(std::string(units.begin(), units.end()), "the path");
}

inline Owned<tl_table_options> to_c(Context &context, const TableOptions &options) {
    auto made = own(tl_table_options_new(), tl_table_options_free);
    tl_table_options *c = made.get();
    if (options.encoding) context.call(tl_table_options_set_encoding, c, c_string(*options.encoding, "the encoding"));
    tl_table_options_set_delimiter(c, static_cast<unsigned char>(options.delimiter));
    tl_table_options_set_header(c, static_cast<std::int32_t>(options.header));
    tl_table_options_set_wide(c, options.wide);
    tl_table_options_set_na(c, static_cast<std::int32_t>(options.na));
    tl_table_options_set_similar_labels(c, static_cast<std::int32_t>(options.similar_labels));
    auto name = [&](std::int32_t purpose, const std::string &column) {
        context.call(tl_table_options_name_column, c, purpose, c_string(column, "a column's name"));
    };
    if (options.task_column) name(TL_COLUMN_TASK, *options.task_column);
    if (options.worker_column) name(TL_COLUMN_WORKER, *options.worker_column);
    if (options.label_column) name(TL_COLUMN_LABEL, *options.label_column);
    if (options.count_column) name(TL_COLUMN_COUNT, *options.count_column);
    for (const auto &column : options.raters) name(TL_COLUMN_RATER, column);
    for (const auto &column : options.ignore) name(TL_COLUMN_IGNORED, column);
    for (const auto &column : options.classes) name(TL_COLUMN_CLASS, column);
    return made;
}

}  // namespace detail

struct Table {
    Annotations annotations;
    /// How many times each task counts, ready for FitOptions::weights; empty without a column of counts.
    std::vector<double> counts;
};

struct Examples {
    std::vector<std::int32_t> labels;
    Matrix<double> pred_probs;
    std::vector<std::string> classes;
};

/// tl_annotations_from_file. It refuses a table with a column of counts, which read_table keeps.
inline Annotations read_annotations(Context &context, const std::filesystem::path &path,
                                    const TableOptions &options = {}) {
    auto c = detail::to_c(context, options);
    return Annotations(
        detail::make(context, tl_annotations_free, tl_annotations_from_file, detail::utf8(path).c_str(), c.get()));
}

/// tl_table_read. If `classes` are a model's, labels are matched to them.
inline Table read_table(Context &context, const std::filesystem::path &path, const TableOptions &options = {},
                        const Ids &classes = {}) {
    auto c = detail::to_c(context, options);
    std::shared_ptr<const tl_table> table =
        detail::make(context, tl_table_free, tl_table_read, detail::utf8(path).c_str(), c.get(), classes.get());
    Context::KeepWarnings of_reading(context);
    std::vector<double> counts(tl_table_n_counts(table.get()));
    if (!counts.empty()) context.call(tl_table_counts, table.get(), counts.data(), counts.size());
    return {Annotations(detail::make(context, tl_annotations_free, tl_annotations_from_table, table.get())),
            std::move(counts)};
}

/// tl_gold_read. If `classes` are the annotations', labels are matched to them.
inline Gold read_gold(Context &context, const std::filesystem::path &path, const TableOptions &options = {},
                      const Ids &classes = {}) {
    auto c = detail::to_c(context, options);
    detail::Receiver<tl_column> tasks(tl_column_free), labels(tl_column_free);
    context.call(tl_gold_read, detail::utf8(path).c_str(), c.get(), classes.get(), tasks.out(), labels.out());
    return {Column(tasks.take()), Column(labels.take())};
}

/// tl_example_files_read.
inline Examples read_examples(Context &context, const std::filesystem::path &labels, const std::filesystem::path &probs,
                              const TableOptions &options = {}) {
    auto c = detail::to_c(context, options);
    auto owner = detail::make(context, tl_example_files_free, tl_example_files_read, detail::utf8(labels).c_str(),
                              detail::utf8(probs).c_str(), c.get());
    Context::KeepWarnings of_reading(context);
    const tl_example_files *files = owner.get();
    std::size_t n = tl_example_files_n_examples(files), k = tl_example_files_n_classes(files);
    auto classes = detail::filled(context, std::vector<const char *>(k), tl_example_files_classes, files);
    return {detail::filled(context, std::vector<std::int32_t>(n), tl_example_files_labels, files),
            detail::filled(context, Matrix<double>({n, k}, context.layout()), tl_example_files_pred_probs, files),
            {classes.begin(), classes.end()}};
}

}  // namespace truelabel

#endif
