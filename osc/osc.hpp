/* osc/osc.hpp: osc for C++20: owning handles, scoped epochs, and operations on spans.
 *
 * Failures are exceptions. While one is in flight, destructors make no collective call, since the
 * other ranks are elsewhere. native() gives the handle for any call of osc/osc.h. */
#ifndef OSC_OSC_HPP
#define OSC_OSC_HPP

#include "osc/osc.h"

#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace osc
{

/* what() is osc's sentence. */
class Error : public std::runtime_error
{
  public:
    Error(osc_status status, const std::string &message) : runtime_error(message), status_(status)
    {
    }
    osc_status status() const noexcept
    {
        return status_;
    }

  private:
    osc_status status_;
};

/* An element for OSC_MINLOC and OSC_MAXLOC. */
template <typename T> struct Located {
    T value;
    int index;
};

template <typename T>
concept Transferable = std::is_trivially_copyable_v<T>;

/* A std::span, or anything that converts to one. */
template <typename R>
concept Contiguous = std::ranges::contiguous_range<R> && std::ranges::sized_range<R> &&
    Transferable<std::ranges::range_value_t<R>>;

namespace detail
{

/* The last failure on this thread, until check() throws it. */
struct Report {
    osc_status status;
    char sentence[1024];
};
inline thread_local Report report;

inline void remember(void *, osc_status status, const char *message)
{
    report.status = status;
    (void)std::snprintf(report.sentence, sizeof report.sentence, "%s", message);
}

inline const char *take_sentence(osc_status status)
{
    return std::exchange(report.status, OSC_OK) == status ? report.sentence
                                                          : osc_status_string(status);
}

template <typename T> osc_type by_size(osc_type one, osc_type two, osc_type four, osc_type eight)
{
    static_assert(sizeof(T) <= 8, "osc has no integers this wide");
    return sizeof(T) == 1 ? one : sizeof(T) == 2 ? two : sizeof(T) == 4 ? four : eight;
}

template <std::floating_point T>
osc_type by_precision(osc_type single, osc_type twice, osc_type most)
{
    return std::same_as<T, float> ? single : std::same_as<T, double> ? twice : most;
}

template <std::same_as<bool> T> osc_type type_for(const T *)
{
    return OSC_BOOL;
}
template <std::same_as<std::byte> T> osc_type type_for(const T *)
{
    return OSC_BYTE;
}
template <std::signed_integral T> osc_type type_for(const T *)
{
    return by_size<T>(OSC_INT8, OSC_INT16, OSC_INT32, OSC_INT64);
}
template <std::unsigned_integral T> osc_type type_for(const T *) requires(!std::same_as<T, bool>)
{
    return by_size<T>(OSC_UINT8, OSC_UINT16, OSC_UINT32, OSC_UINT64);
}
template <std::floating_point T> osc_type type_for(const T *)
{
    return by_precision<T>(OSC_FLOAT, OSC_DOUBLE, OSC_LONG_DOUBLE);
}
template <std::floating_point T> osc_type type_for(const std::complex<T> *)
{
    return by_precision<T>(OSC_FLOAT_COMPLEX, OSC_DOUBLE_COMPLEX, OSC_LONG_DOUBLE_COMPLEX);
}
template <std::floating_point T> osc_type type_for(const Located<T> *)
{
    return by_precision<T>(OSC_FLOAT_INT, OSC_DOUBLE_INT, OSC_LONG_DOUBLE_INT);
}
template <std::signed_integral T> osc_type type_for(const Located<T> *) requires(sizeof(T) > 1)
{
    return by_size<T>(nullptr, OSC_INT16_INT, OSC_INT32_INT, OSC_INT64_INT);
}

/* Knows whether its scope is being left by an exception. */
class Scoped
{
  protected:
    bool is_unwinding() const noexcept
    {
        return std::uncaught_exceptions() > in_flight_;
    }

  private:
    int in_flight_ = std::uncaught_exceptions();
};

} // namespace detail

/* What accumulates and reductions take. */
template <typename T>
concept Combinable = requires(const T *element)
{
    detail::type_for(element);
};

template <Combinable T> osc_type type_of()
{
    return detail::type_for(static_cast<const T *>(nullptr));
}

/* Throws the failure of any call of osc/osc.h. */
inline void check(osc_status status)
{
    if (status != OSC_OK) [[unlikely]]
        throw Error(status, detail::take_sentence(status));
}

/* An operation's buffer: one element or a span of them, which must last until it completes. So a
 * temporary does not convert, unless it is a view. */
template <typename T> struct Buffer : std::span<T> {
    template <Contiguous R>
    requires std::ranges::borrowed_range<R> && std::convertible_to<R, std::span<T>>
    // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): it copies a Buffer like any span
    Buffer(R &&range) : std::span<T>(std::forward<R>(range))
    {
    }

    template <typename U>
    requires std::same_as<const U, const T> && std::convertible_to<U *, T *> Buffer(U &element)
        : std::span<T>(&element, 1)
    {
    }

    Buffer(const T &&) = delete;
};

namespace detail
{

template <typename T> class Owner : Scoped
{
  public:
    Owner(T *handle, osc_status (*release)(T *)) noexcept : handle_(handle), release_(release)
    {
    }
    Owner(Owner &&other) noexcept
        : handle_(std::exchange(other.handle_, nullptr)), release_(other.release_)
    {
    }
    Owner &operator=(Owner &&other) noexcept
    {
        Owner old(std::move(other));

        std::swap(handle_, old.handle_);
        std::swap(release_, old.release_);
        return *this;
    }
    ~Owner()
    {
        if (const osc_status status = is_unwinding() ? OSC_OK : try_to_free(); status != OSC_OK)
            (void)std::fprintf(stderr, "%s\n", take_sentence(status));
    }

    T *native() const noexcept
    {
        return handle_;
    }

    /* As the destructor, but a failure is thrown, not printed. */
    void free()
    {
        check(try_to_free());
    }

  private:
    osc_status try_to_free() noexcept
    {
        const osc_status status = handle_ != nullptr ? release_(handle_) : OSC_OK;

        if (status != OSC_ERR_TIMEOUT && status != OSC_ERR_SYNC)
            handle_ = nullptr;
        return status;
    }

    T *handle_;
    osc_status (*release_)(T *);
};

} // namespace detail

/* Ends an epoch with its scope, and throws if that fails. Declare buffers before it. */
class [[nodiscard]] Epoch : detail::Scoped
{
  public:
    using Call = osc_status (*)(osc_win *, int rank);

    /* During an exception `abandon` is called instead, which does not need the other ranks. */
    Epoch(osc_win *win, int rank, Call end, Call abandon)
        : win_(win), rank_(rank), end_(end), abandon_(abandon)
    {
    }
    Epoch(const Epoch &) = delete;
    Epoch &operator=(const Epoch &) = delete;
    ~Epoch() noexcept(false) // NOLINT(bugprone-exception-escape): never during another
    {
        if (is_unwinding())
            (void)detail::take_sentence(abandon_(win_, rank_));
        else
            check(end_(win_, rank_));
    }

  private:
    osc_win *win_;
    int rank_;
    Call end_, abandon_;
};

/* An ordered set of ranks. Its collective calls are those of osc/team.h. */
class Team : public detail::Owner<osc_team>
{
  public:
    int rank() const noexcept
    {
        return osc_rank(native());
    }
    int size() const noexcept
    {
        return osc_size(native());
    }

    [[noreturn]] void abort(int status = 1) const
    {
        osc_abort(native(), status);
    }

    /* A negative color gives nothing. */
    std::optional<Team> split(int color, int key = 0) const
    {
        osc_team *team = nullptr;

        check(osc_team_split(native(), color, key, &team));
        return team != nullptr ? std::optional(Team(team, osc_team_free)) : std::nullopt;
    }

    Team split_host() const
    {
        osc_team *team = nullptr;

        check(osc_team_split_host(native(), &team));
        return {team, osc_team_free};
    }

    void barrier() const
    {
        check(osc_barrier(native()));
    }

    template <Contiguous R>
    void broadcast(R &&data, int root = 0)
        const requires std::ranges::output_range<R, std::ranges::range_value_t<R>>
    {
        const std::span items(data);

        check(osc_broadcast(native(), root, items.data(), items.size_bytes()));
    }

    template <Transferable T> std::vector<T> allgather(const T &mine) const
    {
        constexpr bool is_bit = std::is_same_v<T, bool>; /* such a vector has no data() */
        std::vector<std::conditional_t<is_bit, unsigned char, T>> all(
            static_cast<std::size_t>(size()));

        check(osc_allgather(native(), &mine, all.data(), sizeof mine));
        if constexpr (is_bit)
            return std::vector<bool>(all.begin(), all.end());
        else
            return all;
    }

    template <Combinable T> [[nodiscard]] T allreduce(T value, osc_op op = OSC_SUM) const
    {
        allreduce(std::span(&value, 1), op);
        return value;
    }

    /* In place. */
    template <Contiguous R>
    void allreduce(R &&data, osc_op op = OSC_SUM)
        const requires std::ranges::output_range<R, std::ranges::range_value_t<R>>
    {
        const std::span items(data);

        check(osc_allreduce(native(), items.data(), items.data(), items.size(),
                            type_of<std::ranges::range_value_t<R>>(), op));
    }

  protected:
    Team(osc_team *team, osc_status (*release)(osc_team *)) noexcept : Owner(team, release)
    {
    }
};

/* The team of all ranks, from osc_init to osc_finalize. While it lives, an exception that nothing
 * catches is printed, and ends every rank. It takes the place of the options' on_error. */
class Job : public Team
{
  public:
    /* A template, so that only a file that makes a Job compiles the engine. */
    template <typename = void>
    explicit Job(const osc_options &options = {})
        : Team(join<>(options), osc_finalize), outer_(std::exchange(latest_, this)),
          previous_(std::set_terminate(terminate))
    {
    }
    Job(const Job &) = delete;
    Job &operator=(const Job &) = delete;
    ~Job()
    {
        std::set_terminate(previous_);
        latest_ = outer_;
    }

  private:
    template <typename = void> static osc_team *join(osc_options options)
    {
        osc_team *world = nullptr;

        options.on_error = detail::remember;
        check(osc_init(&options, &world));
        return world;
    }

    [[noreturn]] static void terminate()
    {
        const char *text = "std::terminate was called";

        try {
            if (const std::exception_ptr thrown = std::current_exception())
                std::rethrow_exception(thrown);
        } catch (const std::exception &error) {
            text = error.what();
        } catch (...) {
            text = "an exception that is no std::exception";
        }
        (void)std::fprintf(stderr, "osc: rank %d ends the job: %s\n", latest_->rank(), text);
        latest_->abort();
    }

    static inline const Job *latest_;
    const Job *outer_;
    std::terminate_handler previous_;
};

/* An array of T on each rank of a team. Displacements count elements. */
template <Transferable T> class Window : public detail::Owner<osc_win>
{
  public:
    /* Over `count` new elements, all zero. This is the fastest kind. */
    Window(const Team &team, std::size_t count, const osc_win_options &options = {})
        : Window(allocate(team, count, options), count)
    {
    }

    /* Over the program's memory, which must outlive it. */
    Window(const Team &team, std::span<T> memory, const osc_win_options &options = {})
        : Window(create(team, memory, options), memory.size())
    {
    }

    /* This rank's part. */
    std::span<T> local() const noexcept
    {
        return native() != nullptr ? local_ : std::span<T>();
    }

    void put(int rank, std::size_t disp, Buffer<const T> from) const
    {
        check(osc_put(native(), rank, disp, from.data(), from.size_bytes()));
    }

    void put_notify(int rank, std::size_t disp, Buffer<const T> from, int counter = 0) const
    {
        check(osc_put_notify(native(), rank, disp, from.data(), from.size_bytes(), counter));
    }

    void get(int rank, std::size_t disp, Buffer<T> to) const
    {
        check(osc_get(native(), rank, disp, to.data(), to.size_bytes()));
    }

    void accumulate(int rank, std::size_t disp, Buffer<const T> from,
                    osc_op op = OSC_SUM) const requires Combinable<T>
    {
        check(osc_accumulate(native(), rank, disp, from.data(), from.size(), type_of<T>(), op));
    }

    void get_accumulate(int rank, std::size_t disp, Buffer<const T> from, Buffer<T> old,
                        osc_op op = OSC_SUM) const requires Combinable<T>
    {
        if (from.size() != old.size())
            throw Error(OSC_ERR_TYPE, "osc: get_accumulate: `from` and `old` differ in size");
        check(osc_get_accumulate(native(), rank, disp, from.data(), old.data(), old.size(),
                                 type_of<T>(), op));
    }

    /* These two wait, and return what the element was. */
    T fetch_and_op(int rank, std::size_t disp, T value,
                   osc_op op = OSC_SUM) const requires Combinable<T>
    {
        return fetch(rank, value, value, [&](Operands &o) {
            return osc_fetch_and_op(native(), rank, disp, &o.first, &o.old, type_of<T>(), op);
        });
    }

    T compare_and_swap(int rank, std::size_t disp, T expected,
                       T desired) const requires std::integral<T>
    {
        return fetch(rank, expected, desired, [&](Operands &o) {
            return osc_compare_and_swap(native(), rank, disp, &o.first, &o.second, &o.old,
                                        type_of<T>());
        });
    }

    void flush(int rank) const
    {
        check(osc_flush(native(), rank));
    }
    void flush_all() const
    {
        check(osc_flush_all(native()));
    }
    void flush_local(int rank) const
    {
        check(osc_flush_local(native(), rank));
    }
    void sync() const
    {
        check(osc_sync(native()));
    }
    void fence(int mode = 0) const
    {
        check(osc_fence(native(), mode));
    }

    /* False if `seconds` pass first. */
    bool counter_wait(int counter, std::uint64_t at_least, double seconds = OSC_FOREVER) const
    {
        detail::report.status = OSC_OK;
        const osc_status status = osc_counter_wait(native(), counter, at_least, seconds);

        if (status != OSC_ERR_TIMEOUT || detail::report.status != OSC_OK)
            check(status);
        return status == OSC_OK;
    }

    /* A fence now, and another at the end of the scope. */
    Epoch fenced() const
    {
        fence();
        return {native(), 0, [](osc_win *win, int) { return osc_fence(win, 0); }, free_buffers};
    }

    Epoch lock(int rank, osc_lock_kind kind = OSC_LOCK_EXCLUSIVE, int mode = 0) const
    {
        check(osc_lock(native(), rank, kind, mode));
        return {native(), rank, osc_unlock, osc_unlock};
    }

    Epoch lock_all(int mode = 0) const
    {
        check(osc_lock_all(native(), mode));
        return {native(), 0, on_all<osc_unlock_all>, on_all<osc_unlock_all>};
    }

    Epoch start(std::span<const int> targets, int mode = 0) const
    {
        check(osc_start(native(), targets.data(), targets.size(), mode));
        return {native(), 0, on_all<osc_complete>, free_buffers};
    }

    Epoch post(std::span<const int> origins, int mode = 0) const
    {
        check(osc_post(native(), origins.data(), origins.size(), mode));
        return {native(), 0, on_all<osc_wait>, [](osc_win *, int) { return OSC_OK; }};
    }

  private:
    struct Made {
        T *base;
        osc_win *win;
    };

    Window(Made made, std::size_t count) : Owner(made.win, osc_win_free), local_(made.base, count)
    {
    }

    static Made allocate(const Team &team, std::size_t count, const osc_win_options &options)
    {
        static_assert(alignof(T) <= 64, "a window's memory is aligned to 64 bytes");
        /* Too much is refused on every rank. */
        const std::size_t bytes = count > SIZE_MAX / sizeof(T) ? SIZE_MAX : count * sizeof(T);
        Made made{};

        check(osc_win_allocate(team.native(), bytes, sizeof(T), &options, &made.base, &made.win));
        return made;
    }

    static Made create(const Team &team, std::span<T> memory, const osc_win_options &options)
    {
        Made made{memory.data(), nullptr};

        check(osc_win_create(team.native(), made.base, memory.size_bytes(), sizeof(T), &options,
                             &made.win));
        return made;
    }

    template <osc_status (*call)(osc_win *)> static osc_status on_all(osc_win *win, int)
    {
        return call(win);
    }

    static osc_status free_buffers(osc_win *win, int)
    {
        return osc_flush_local_all(win);
    }

    struct Operands {
        T first, second, old;
    };

    /* An operation that has timed out keeps its operands, so they cannot be on the stack. */
    template <typename Issue> T fetch(int rank, T first, T second, Issue issue) const
    {
        thread_local std::unique_ptr<Operands> operands;

        if (!operands)
            operands = std::make_unique<Operands>();
        *operands = {first, second, first};
        osc_status status = issue(*operands);
        if (status == OSC_OK)
            status = osc_flush_local(native(), rank);
        if (status == OSC_ERR_TIMEOUT) [[maybe_unused]]
            const Operands *kept = operands.release();
        check(status);
        return operands->old;
    }

    std::span<T> local_;
};

template <Contiguous R>
Window(const Team &, R &&, const osc_win_options & = {}) -> Window<std::ranges::range_value_t<R>>;

} // namespace osc

#endif
