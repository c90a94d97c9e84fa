// The context: settings, callbacks, and the one place where a status becomes an exception.
#ifndef TRUELABEL_CONTEXT_HPP
#define TRUELABEL_CONTEXT_HPP

#include <exception>
#include <functional>
#include <memory>
#include <new>
#include <string_view>

#include "arrays.hpp"

namespace truelabel {

inline std::string_view version() noexcept { return tl_version(); }

enum class Warning : std::uint32_t {
    not_converged = TL_WARN_NOT_CONVERGED,
    unseen_class = TL_WARN_UNSEEN_CLASS,
    singular_matrix = TL_WARN_SINGULAR_MATRIX,
    ill_conditioned = TL_WARN_ILL_CONDITIONED,
    prior_clamped = TL_WARN_PRIOR_CLAMPED,
    uncalibrated = TL_WARN_UNCALIBRATED,
    unknown_ids = TL_WARN_UNKNOWN_IDS,
    not_identifiable = TL_WARN_NOT_IDENTIFIABLE,
    near_copies = TL_WARN_NEAR_COPIES,
    odd_input = TL_WARN_ODD_INPUT,
};

/// The doubts about one call's result.
struct Warnings {
    std::uint32_t flags = 0;
    /// One on each line.
    std::string text;

    bool has(Warning warning) const noexcept { return (flags & static_cast<std::uint32_t>(warning)) != 0; }
    explicit operator bool() const noexcept { return flags != 0; }
};

struct Progress {
    std::string_view stage;
    /// `total` is 0 if unknown.
    std::uint64_t done, total;
};

namespace detail {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T *)>;

template <class T>
Owned<T> own(T *fresh, void (*release)(T *)) {
    if (!fresh) throw std::bad_alloc();
    return {fresh, release};
}

/// A last argument that receives a new handle, which is freed even if a callback then throws.
template <class T>
class Receiver {
public:
    explicit Receiver(void (*release)(T *)) : release_(release) {}
    Receiver(const Receiver &) = delete;
    Receiver &operator=(const Receiver &) = delete;
    ~Receiver() { release_(made_); }

    T **out() noexcept { return &made_; }
    std::shared_ptr<const T> take() { return std::shared_ptr<T>(std::exchange(made_, nullptr), release_); }

private:
    T *made_ = nullptr;
    void (*release_)(T *);
};

/// An immutable C handle, shared by its copies. A default one is null, and calls with it throw.
template <class T>
class Handle {
public:
    Handle() = default;
    explicit Handle(std::shared_ptr<const T> handle) : handle_(std::move(handle)) {}
    const T *get() const noexcept { return handle_.get(); }

protected:
    std::shared_ptr<const T> handle_;
};

}  // namespace detail

/// The host's habits. It serves one thread at a time. What a callback throws ends the call, and is thrown
/// again from there.
class Context {
public:
    Context() : handle_(detail::own(tl_context_new(), tl_context_free)) {}
    /// The C context points back here.
    Context(const Context &) = delete;
    Context &operator=(const Context &) = delete;

    /// 0, the default, means all available.
    void set_threads(std::size_t threads) noexcept { tl_context_set_threads(get(), threads); }

    /// The first index of tasks, workers, classes and rows among the values passed in and out: 0 or 1.
    void set_index_base(std::int32_t base) noexcept { tl_context_set_index_base(get(), index_base_ = base); }
    std::int32_t index_base() const noexcept { return index_base_; }

    /// The storage of matrix results, unless the call has a matrix argument: then they are stored like it.
    void set_layout(Layout layout) noexcept { use(layout_ = layout); }
    Layout layout() const noexcept { return layout_; }

    /// `go_on` returns false to cancel. Null removes it.
    void set_progress(std::function<bool(const Progress &)> go_on) {
        go_on_ = std::move(go_on);
        tl_context_set_progress(get(), go_on_ ? progress : nullptr, this);
    }

    /// `sum` replaces each value by its sum over all ranks, or throws. Null removes it.
    void set_allreduce(std::function<void(double *values, std::size_t len)> sum) {
        sum_ = std::move(sum);
        tl_context_set_allreduce(get(), sum_ ? allreduce : nullptr, this);
    }

    /// `handler` is called after each call that warns. It may throw, to make warnings errors.
    void set_warning_handler(std::function<void(const Warnings &)> handler) { on_warning_ = std::move(handler); }

    /// The last call's warnings.
    const Warnings &warnings() const noexcept { return warnings_; }

    /// While it lives, warnings add up, so that several C calls count as one.
    class KeepWarnings {
    public:
        explicit KeepWarnings(Context &context) : context_(context), before_(std::exchange(context.keeps_, true)) {}
        KeepWarnings(const KeepWarnings &) = delete;
        KeepWarnings &operator=(const KeepWarnings &) = delete;
        ~KeepWarnings() { context_.keeps_ = before_; }

    private:
        Context &context_;
        bool before_;
    };

    /// Returns `work()`, which leads up to a sharded call. If it throws, the other ranks' call fails with
    /// Status::peer_error instead of waiting for this one.
    template <class Work>
    auto prepare(Work &&work) {
        try {
            return work();
        } catch (...) {
            if (sum_) tl_dawid_skene_fit(get(), nullptr, nullptr, nullptr);
            thrown_ = nullptr;
            throw;
        }
    }

    tl_context *get() const noexcept { return handle_.get(); }

    /// Calls a C function that takes the context and returns a status.
    template <class Function, class... Arguments>
    void call(Function function, Arguments... arguments) {
        call_in(layout_, function, arguments...);
    }

    /// As call, with matrices in this layout.
    template <class Function, class... Arguments>
    void call_in(Layout layout, Function function, Arguments... arguments) {
        use(layout);
        tl_status status = function(get(), arguments...);
        use(layout_);
        if (!keeps_ && warnings_) warnings_ = {};
        if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
        if (status != TL_OK) throw Error(static_cast<Status>(status), tl_context_error(get()));
        if (std::uint32_t flags = tl_context_warnings(get())) warn({flags, tl_context_warning_text(get())});
    }

private:
    void use(Layout layout) noexcept { tl_context_set_layout(get(), static_cast<std::int32_t>(layout)); }

    void warn(const Warnings &raised) {
        warnings_.text += warnings_ ? "\n" + raised.text : raised.text;
        warnings_.flags |= raised.flags;
        if (on_warning_) on_warning_(raised);
    }

    /// An exception must not unwind through the library.
    template <class Callback>
    std::int32_t fails(Callback succeeds) noexcept {
        try {
            return !succeeds();
        } catch (...) {
            if (!thrown_) thrown_ = std::current_exception();
            return 1;
        }
    }

    static std::int32_t progress(void *user, const char *stage, std::uint64_t done, std::uint64_t total) noexcept {
        auto &self = *static_cast<Context *>(user);
        return self.fails([&] { return self.go_on_(Progress{stage, done, total}); });
    }

    static std::int32_t allreduce(void *user, double *values, std::size_t len) noexcept {
        auto &self = *static_cast<Context *>(user);
        return self.fails([&] { return self.sum_(values, len), true; });
    }

    detail::Owned<tl_context> handle_;
    std::int32_t index_base_ = 0;
    Layout layout_ = Layout::row_major;
    std::function<bool(const Progress &)> go_on_;
    std::function<void(double *, std::size_t)> sum_;
    std::function<void(const Warnings &)> on_warning_;
    std::exception_ptr thrown_;
    Warnings warnings_;
    bool keeps_ = false;
};

namespace detail {

/// Calls a function whose last parameter receives a new handle.
template <class T, class Function, class... Arguments>
std::shared_ptr<const T> make_in(Context &context, Layout layout, void (*release)(T *), Function function,
                                 Arguments... arguments) {
    Receiver<T> made(release);
    context.call_in(layout, function, arguments..., made.out());
    return made.take();
}

template <class T, class... Call>
std::shared_ptr<const T> make(Context &context, void (*release)(T *), Call... call) {
    return make_in(context, context.layout(), release, call...);
}

/// Calls a function whose last parameters are `out` and `len`.
template <class Container, class Function, class... Arguments>
Container filled(Context &context, Container out, Function function, Arguments... arguments) {
    context.call(function, arguments..., out.data(), out.size());
    return out;
}

}  // namespace detail
}  // namespace truelabel

#endif
