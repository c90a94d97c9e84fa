// The exception that reports a failed call.
#ifndef TRUELABEL_ERROR_HPP
#define TRUELABEL_ERROR_HPP

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "../truelabel.h"

namespace truelabel {

enum class Status : std::int32_t {
    null_pointer = TL_NULL_POINTER,
    invalid_argument = TL_INVALID_ARGUMENT,
    out_of_memory = TL_OUT_OF_MEMORY,
    cancelled = TL_CANCELLED,
    internal_error = TL_INTERNAL_ERROR,
    io_error = TL_IO_ERROR,
    format_error = TL_FORMAT_ERROR,
    peer_error = TL_PEER_ERROR,
};

/// what() names the cause and the place.
class Error : public std::runtime_error {
public:
    Error(Status status, const std::string &message) : std::runtime_error(message), status_(status) {}
    Status status() const noexcept { return status_; }

private:
    Status status_;
};

namespace detail {

/// The C interface takes one length for several arrays, so only this layer can see that they differ.
inline void check_size(std::size_t size, std::size_t needed, const char *name, const char *unit = "elements") {
    if (size != needed) {
        throw Error(Status::invalid_argument, std::string(name) + " has " + std::to_string(size) + " " + unit +
                                                  ", but it must have " + std::to_string(needed));
    }
}

/// C would stop at a NUL, and so take one id or path for another.
inline const char *c_string(const std::string &text, const char *name) {
    if (text.find('\0') != std::string::npos) {
        throw Error(Status::invalid_argument, std::string(name) + " contains a NUL character");
    }
    return text.c_str();
}

}  // namespace detail
}  // namespace truelabel

#endif
