// Views of the caller's arrays, and the matrices that hold results.
#ifndef TRUELABEL_ARRAYS_HPP
#define TRUELABEL_ARRAYS_HPP

#include <array>
#include <initializer_list>
#include <iterator>
#include <limits>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "error.hpp"

namespace truelabel {

/// No label given.
inline constexpr std::int32_t missing = TL_MISSING;

enum class Layout : std::int32_t { row_major = TL_ROW_MAJOR, column_major = TL_COLUMN_MAJOR };

/// Borrows a std::vector, std::array, std::span, C array or braced list for the length of a call.
template <class T>
class View {
public:
    View() = default;
    template <class Pointer, std::enable_if_t<std::is_convertible_v<Pointer, const T *>, int> = 0>
    View(Pointer data, std::size_t size) : data_(data), size_(size) {}
    View(const std::initializer_list<T> &list) : View(list.begin(), list.size()) {}
    template <
        class Range,
        std::enable_if_t<std::is_convertible_v<decltype(std::data(std::declval<const Range &>())), const T *>, int> = 0>
    View(const Range &range) : View(std::data(range), std::size(range)) {}

    /// Null if empty, which the C interface takes as "not given".
    const T *data() const noexcept { return size_ ? data_ : nullptr; }
    std::size_t size() const noexcept { return size_; }

private:
    const T *data_ = nullptr;
    std::size_t size_ = 0;
};

namespace detail {

template <std::size_t Rank>
std::size_t elements(const std::array<std::size_t, Rank> &shape) {
    std::size_t product = 1;
    for (std::size_t extent : shape) {
        if (extent && product > std::numeric_limits<std::size_t>::max() / extent) {
            throw Error(Status::invalid_argument, "the shape has more elements than memory can address");
        }
        product *= extent;
    }
    return product;
}

}  // namespace detail

/// An array of several dimensions. `array(i, j)` counts from 0, and means the same in either layout.
template <class T, std::size_t Rank>
class Array {
public:
    using Shape = std::array<std::size_t, Rank>;

    Array() = default;
    explicit Array(Shape shape, Layout layout = Layout::row_major)
        : values_(detail::elements(shape)), shape_(shape), layout_(layout) {}
    Array(std::vector<T> values, Shape shape, Layout layout = Layout::row_major)
        : values_(std::move(values)), shape_(shape), layout_(layout) {
        detail::check_size(values_.size(), detail::elements(shape), "the array");
    }

    template <class... Index>
    const T &operator()(Index... index) const {
        return values_[offset(index...)];
    }
    template <class... Index>
    T &operator()(Index... index) {
        return values_[offset(index...)];
    }

    const Shape &shape() const noexcept { return shape_; }
    std::size_t rows() const noexcept { return shape_[0]; }
    std::size_t cols() const noexcept { return shape_[1]; }
    Layout layout() const noexcept { return layout_; }
    std::size_t size() const noexcept { return values_.size(); }
    const T *data() const noexcept { return values_.data(); }
    T *data() noexcept { return values_.data(); }
    /// In storage order.
    const std::vector<T> &values() const & noexcept { return values_; }
    std::vector<T> values() && noexcept { return std::move(values_); }

private:
    template <class... Index>
    std::size_t offset(Index... indices) const {
        static_assert(sizeof...(Index) == Rank, "give one index for each dimension");
        const Shape index{static_cast<std::size_t>(indices)...};
        std::size_t at = 0;
        for (std::size_t step = 0; step < Rank; step++) {
            std::size_t axis = layout_ == Layout::row_major ? step : Rank - 1 - step;
            at = at * shape_[axis] + index[axis];
        }
        return at;
    }

    std::vector<T> values_;
    Shape shape_{};
    Layout layout_ = Layout::row_major;
};

template <class T>
using Matrix = Array<T, 2>;

/// [worker][observed][true].
using WorkerMatrices = Array<double, 3>;

/// Borrows a Matrix, or any contiguous storage with a shape: `{values, rows, cols}`.
template <class T>
class MatrixView {
public:
    MatrixView() = default;
    MatrixView(const T *data, std::size_t rows, std::size_t cols, Layout layout = Layout::row_major)
        : data_(data), rows_(rows), cols_(cols), layout_(layout) {}
    template <class Range, std::enable_if_t<std::is_convertible_v<const Range &, View<T>>, int> = 0>
    MatrixView(const Range &values, std::size_t rows, std::size_t cols, Layout layout = Layout::row_major)
        : MatrixView(std::data(values), rows, cols, layout) {
        detail::check_size(std::size(values), detail::elements<2>({rows, cols}), "the matrix");
    }
    MatrixView(const Matrix<T> &matrix) : MatrixView(matrix.values(), matrix.rows(), matrix.cols(), matrix.layout()) {}

    const T *data() const noexcept { return data_; }
    std::size_t rows() const noexcept { return rows_; }
    std::size_t cols() const noexcept { return cols_; }
    Layout layout() const noexcept { return layout_; }

private:
    const T *data_ = nullptr;
    std::size_t rows_ = 0, cols_ = 0;
    Layout layout_ = Layout::row_major;
};

/// Borrows a classifier's probabilities [example][class], as doubles or as floats.
class Probabilities {
public:
    template <class T>
    Probabilities(MatrixView<T> view) : view_(view) {}
    template <class T>
    Probabilities(const Matrix<T> &matrix) : view_(MatrixView<T>(matrix)) {}
    template <class T>
    Probabilities(const T *data, std::size_t rows, std::size_t cols, Layout layout = Layout::row_major)
        : view_(MatrixView<T>(data, rows, cols, layout)) {}
    template <class Range, class T = typename Range::value_type>
    Probabilities(const Range &values, std::size_t rows, std::size_t cols, Layout layout = Layout::row_major)
        : view_(MatrixView<T>(values, rows, cols, layout)) {}

    std::size_t rows() const {
        return std::visit([](auto view) { return view.rows(); }, view_);
    }
    std::size_t cols() const {
        return std::visit([](auto view) { return view.cols(); }, view_);
    }
    Layout layout() const {
        return std::visit([](auto view) { return view.layout(); }, view_);
    }

    /// `use(function, view)`, with whichever of a C function and its _f32 twin reads this view.
    template <class ForDoubles, class ForFloats, class Use>
    auto visit(ForDoubles for_doubles, ForFloats for_floats, Use use) const {
        if (view_.index() == 0) return use(for_doubles, std::get<0>(view_));
        return use(for_floats, std::get<1>(view_));
    }

private:
    std::variant<MatrixView<double>, MatrixView<float>> view_;
};

namespace detail {

/// A C call has one layout, so a second matrix in the other one is copied to `spare`.
template <class T>
const T *stored_as(Layout layout, MatrixView<T> view, Matrix<T> &spare) {
    if (view.layout() == layout || !view.data()) return view.data();
    spare = Matrix<T>({view.rows(), view.cols()}, layout);
    std::size_t fast = layout == Layout::row_major ? view.cols() : view.rows(), slow = fast ? spare.size() / fast : 0;
    for (std::size_t at = 0; at < spare.size(); at++) spare.data()[at] = view.data()[at % fast * slow + at / fast];
    return spare.data();
}

/// The number of classes of a k by k matrix.
inline std::size_t side(MatrixView<double> matrix, const char *name) {
    check_size(matrix.cols(), matrix.rows(), name, "columns");
    return matrix.rows();
}

}  // namespace detail
}  // namespace truelabel

#endif
