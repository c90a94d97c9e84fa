// Assertions for the C++ tests.
#ifndef CHECK_HPP
#define CHECK_HPP

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "truelabel.hpp"

namespace tl = truelabel;
using Doubles = std::vector<double>;
using Indices = std::vector<std::int32_t>;
using Strings = std::vector<std::string>;

inline int checks = 0;

inline void check_at(bool holds, const std::string &what, const char *file, int line) {
    checks++;
    if (!holds) {
        std::fprintf(stderr, "%s:%d: %s\n", file, line, what.c_str());
        std::exit(1);
    }
}

/// NaN is close to NaN alone.
inline bool close(const Doubles &got, const Doubles &expected, double tolerance = 1e-9) {
    auto near = [=](double a, double b) { return std::abs(a - b) <= tolerance || (std::isnan(a) && std::isnan(b)); };
    return std::equal(got.begin(), got.end(), expected.begin(), expected.end(), near);
}

template <class T>
Doubles by_rows(const tl::Matrix<T> &matrix) {
    Doubles values;
    for (std::size_t at = 0; at < matrix.size(); at++) values.push_back(matrix(at / matrix.cols(), at % matrix.cols()));
    return values;
}

#define CHECK(...) check_at(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

/// The statement throws an Error with this status, whose message contains `text`.
#define CHECK_THROWS(wanted, text, ...)                                                                         \
    try {                                                                                                       \
        __VA_ARGS__;                                                                                            \
        check_at(false, "nothing was thrown", __FILE__, __LINE__);                                              \
    } catch (const tl::Error &error) {                                                                          \
        std::string message = error.what();                                                                     \
        check_at(error.status() == tl::Status::wanted && message.find(text) != message.npos, message, __FILE__, \
                 __LINE__);                                                                                     \
    }

#endif
