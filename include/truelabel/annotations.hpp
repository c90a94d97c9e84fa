// Votes, the columns that they are made of, and the ids that their indices stand for.
#ifndef TRUELABEL_ANNOTATIONS_HPP
#define TRUELABEL_ANNOTATIONS_HPP

#include <cstring>
#include <forward_list>
#include <optional>

#include "context.hpp"

namespace truelabel {

enum class Axis : std::int32_t { tasks = TL_TASKS, workers = TL_WORKERS, classes = TL_CLASSES };
enum class IdKind : std::int32_t { indices = TL_IDS_INDICES, integers = TL_IDS_INTEGERS, strings = TL_IDS_STRINGS };

enum class Agreement : std::int32_t {
    alpha_nominal = TL_ALPHA_NOMINAL,
    alpha_ordinal = TL_ALPHA_ORDINAL,
    alpha_interval = TL_ALPHA_INTERVAL,
    fleiss_kappa = TL_FLEISS_KAPPA,
};

/// A count of 0 is inferred from the largest index.
struct Sizes {
    std::size_t tasks = 0, workers = 0, classes = 0;
};

namespace detail {

/// C strings for a range of std::string, std::string_view, const char * or a std::optional of one.
class Strings {
public:
    template <class Range>
    Strings(const Context &context, const Range &values, const char *name) : name_(name), base_(context.index_base()) {
        pointers_.reserve(std::size(values));
        for (auto &&value : values) {
            // A range that makes each string on the fly leaves nothing to point at.
            constexpr bool lasts = std::is_lvalue_reference_v<decltype(*std::begin(values))>;
            pointers_.push_back(pointer<lasts>(value));
        }
    }

    const char *const *data() const noexcept { return pointers_.data(); }
    std::size_t size() const noexcept { return pointers_.size(); }

private:
    template <bool Lasts, class Text>
    const char *pointer(const std::optional<Text> &text) {
        return text ? pointer<Lasts>(*text) : nullptr;
    }

    template <bool Lasts, class Text>
    const char *pointer(const Text &text) {
        if constexpr (std::is_convertible_v<const Text &, const char *>) {
            return text;
        } else if constexpr (Lasts && std::is_same_v<Text, std::string>) {
            if (std::strlen(text.c_str()) != text.size()) refuse_nul();
            return text.c_str();
        } else {
            return copy(text);
        }
    }

    const char *copy(std::string_view text) {
        constexpr std::size_t block = 1 << 16;
        if (text.find('\0') != std::string_view::npos) refuse_nul();
        // A block never grows past its capacity, so its text stays where it is.
        if (copies_.empty() || copies_.front().capacity() - copies_.front().size() <= text.size()) {
            copies_.emplace_front().reserve(block + text.size());
        }
        std::string &copies = copies_.front();
        const char *start = copies.data() + copies.size();
        copies.append(text).push_back('\0');
        return start;
    }

    [[noreturn]] void refuse_nul() const {
        auto row = static_cast<std::int64_t>(size()) + base_;
        throw Error(Status::invalid_argument, name_ + ("[" + std::to_string(row) + "] contains a NUL character"));
    }

    const char *name_;
    std::int32_t base_;
    std::vector<const char *> pointers_;
    std::forward_list<std::string> copies_;
};

template <class Tasks, class Workers, class Labels>
std::size_t rows(const Tasks &tasks, const Workers &workers, const Labels &labels) {
    check_size(std::size(workers), std::size(tasks), "workers");
    check_size(std::size(labels), std::size(tasks), "labels");
    return std::size(tasks);
}

}  // namespace detail

/// What the indices along one axis stand for, in increasing order. It keeps its annotations or model alive.
class Ids : public detail::Handle<tl_ids> {
public:
    using Handle::Handle;

    std::size_t size() const noexcept { return tl_ids_len(get()); }
    IdKind kind() const noexcept { return static_cast<IdKind>(tl_ids_kind(get())); }

    std::vector<std::int64_t> integers(Context &context) const {
        return detail::filled(context, std::vector<std::int64_t>(size()), tl_ids_integers, get());
    }

    std::vector<std::string> strings(Context &context) const {
        auto pointers = detail::filled(context, std::vector<const char *>(size()), tl_ids_strings, get());
        return {pointers.begin(), pointers.end()};
    }

    /// The index of an id, or `missing`.
    std::int32_t find_integer(const Context &context, std::int64_t id) const noexcept {
        return tl_ids_find_integer(context.get(), get(), id);
    }

    std::int32_t find_string(const Context &context, const std::string &id) const {
        return tl_ids_find_string(context.get(), get(), detail::c_string(id, "the id"));
    }
};

/// One column of a table, for tables that mix kinds of id, and for factors.
class Column : public detail::Handle<tl_column> {
public:
    using Handle::Handle;

    static Column from_indices(Context &context, View<std::int32_t> values, std::size_t count = 0) {
        return make(context, tl_column_from_indices, values.data(), values.size(), count);
    }

    static Column from_ids(Context &context, View<std::int64_t> values) {
        return make(context, tl_column_from_ids, values.data(), values.size());
    }

    /// A template only so that a braced list means 64-bit ids.
    template <class = void>
    static Column from_ids(Context &context, View<std::int32_t> values) {
        return make(context, tl_column_from_ids_i32, values.data(), values.size());
    }

    /// From any range of strings; a null pointer or std::nullopt is missing.
    template <class Range = std::initializer_list<const char *>>
    static Column from_strings(Context &context, const Range &values) {
        detail::Strings strings(context, values, "values");
        return make(context, tl_column_from_strings, strings.data(), strings.size());
    }

    static Column from_levels(Context &context, View<std::int32_t> codes, const Column &levels) {
        return make(context, tl_column_from_levels, codes.data(), codes.size(), levels.get());
    }

    std::size_t size() const noexcept { return tl_column_len(get()); }

private:
    template <class... Call>
    static Column make(Context &context, Call... call) {
        return Column(detail::make(context, tl_column_free, call...));
    }
};

/// Known classes, matched to annotations or a model by id.
struct Gold {
    Column tasks, labels;
};

/// Known classes, as indices.
struct GoldIndices {
    std::vector<std::int32_t> tasks, labels;
};

/// Workers' votes on tasks, grouped for fitting.
class Annotations : public detail::Handle<tl_annotations> {
public:
    using Handle::Handle;

    static Annotations from_indices(Context &context, View<std::int32_t> tasks, View<std::int32_t> workers,
                                    View<std::int32_t> labels, Sizes sizes = {}) {
        return make(context, tl_annotations_from_indices, tasks.data(), workers.data(), labels.data(),
                    detail::rows(tasks, workers, labels), sizes.tasks, sizes.workers, sizes.classes);
    }

    static Annotations from_ids(Context &context, View<std::int64_t> tasks, View<std::int64_t> workers,
                                View<std::int64_t> labels) {
        return make(context, tl_annotations_from_ids, tasks.data(), workers.data(), labels.data(),
                    detail::rows(tasks, workers, labels));
    }

    /// From any ranges of strings; a label that is a null pointer or std::nullopt is missing.
    template <class Tasks = std::initializer_list<const char *>, class Workers = std::initializer_list<const char *>,
              class Labels = std::initializer_list<const char *>>
    static Annotations from_strings(Context &context, const Tasks &tasks, const Workers &workers,
                                    const Labels &labels) {
        std::size_t n = detail::rows(tasks, workers, labels);
        detail::Strings task_ids(context, tasks, "tasks"), worker_ids(context, workers, "workers"),
            classes(context, labels, "labels");
        return make(context, tl_annotations_from_strings, task_ids.data(), worker_ids.data(), classes.data(), n);
    }

    /// From labels[task][worker].
    static Annotations from_matrix(Context &context, MatrixView<std::int32_t> labels, std::size_t n_classes = 0) {
        return Annotations(detail::make_in(context, labels.layout(), tl_annotations_free, tl_annotations_from_matrix,
                                           labels.data(), labels.rows(), labels.cols(), n_classes));
    }

    static Annotations from_columns(Context &context, const Column &tasks, const Column &workers,
                                    const Column &labels) {
        return make(context, tl_annotations_from_columns, tasks.get(), workers.get(), labels.get());
    }

    std::size_t n_votes() const noexcept { return tl_annotations_n_votes(get()); }
    std::size_t n_tasks() const noexcept { return tl_annotations_n_tasks(get()); }
    std::size_t n_workers() const noexcept { return tl_annotations_n_workers(get()); }
    std::size_t n_classes() const noexcept { return tl_annotations_n_classes(get()); }

    Ids ids(Axis axis) const { return Ids({handle_, tl_annotations_ids(get(), static_cast<std::int32_t>(axis))}); }

    double agreement(Context &context, Agreement measure = Agreement::alpha_nominal, View<double> class_values = {},
                     View<double> weights = {}) const {
        double value = 0;
        context.call(tl_annotations_agreement, get(), static_cast<std::int32_t>(measure), class_values.data(),
                     class_values.size(), weights.data(), weights.size(), &value);
        return value;
    }

private:
    template <class... Call>
    static Annotations make(Context &context, Call... call) {
        return Annotations(detail::make(context, tl_annotations_free, call...));
    }
};

}  // namespace truelabel

#endif
