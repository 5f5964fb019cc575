/* test/cxx/header_test.cc: osc/osc.hpp, and what it must not let compile. */
#include "osc/osc.hpp"
#include "test/harness.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace
{

template <typename T> using Win = osc::Window<T>;
template <typename T, typename To>
concept Gets = requires(Win<T> win, To &&to)
{
    win.get(0, 0, std::forward<To>(to));
};
template <typename T, typename From>
concept Puts = requires(Win<T> win, From &&from)
{
    win.put(0, 0, std::forward<From>(from));
};
template <typename T>
concept Accumulates = requires(Win<T> win, T &from)
{
    win.accumulate(0, 0, from);
};
template <typename R>
concept Broadcasts = requires(const osc::Team &team, R data)
{
    team.broadcast(data);
};

struct Particle {
    double mass;
    int label;
};

static_assert(Gets<int, int &> && Gets<int, std::span<int>> && Gets<int, std::vector<int> &> &&
              Gets<int, int (&)[3]>);
static_assert(!Gets<int, const int &> && !Gets<int, std::span<const int>> &&
              !Gets<int, const std::vector<int> &>);
static_assert(!Gets<int, long &> && !Gets<int, std::span<unsigned>> && !Gets<int, int *>);
static_assert(Puts<int, const int &> && Puts<int, std::span<int>> &&
              Puts<int, const std::array<int, 2> &>);
static_assert(!Puts<double, int &> && !Puts<double, std::vector<float> &>);
/* These would be gone before the flush. */
static_assert(!Puts<int, int> && !Puts<int, const int> && !Puts<int, std::vector<int>> &&
              !Puts<int, std::array<int, 2>> && !Gets<int, std::vector<int>>);
static_assert(Accumulates<long long> && Puts<Particle, Particle &> && !Accumulates<Particle>);
static_assert(Broadcasts<std::span<int>> && !Broadcasts<std::span<const int>>);
static_assert(!osc::Transferable<std::string> && !std::is_copy_constructible_v<Win<int>>);

std::optional<osc::Job> job;
int me, ranks, next, previous;

const osc::Team &world()
{
    if (!job) {
        job.emplace();
        me = job->rank(), ranks = job->size();
        next = (me + 1) % ranks, previous = (me + ranks - 1) % ranks;
        test_set_teardown([] { job.reset(); });
    }
    return *job;
}

TEST types_are_deduced()
{
    ASSERT(osc::type_of<bool>() == OSC_BOOL && osc::type_of<std::byte>() == OSC_BYTE);
    ASSERT(osc::type_of<signed char>() == OSC_INT8 && osc::type_of<short>() == OSC_INT16);
    ASSERT(osc::type_of<unsigned>() == OSC_UINT32 && osc::type_of<long long>() == OSC_INT64);
    ASSERT(osc::type_of<float>() == OSC_FLOAT && osc::type_of<long double>() == OSC_LONG_DOUBLE);
    ASSERT(osc::type_of<std::complex<double>>() == OSC_DOUBLE_COMPLEX);
    ASSERT(osc::type_of<osc::Located<float>>() == OSC_FLOAT_INT);
    ASSERT(osc::type_of<osc::Located<long>>() == OSC_INT64_INT);
}

TEST spans_and_elements_travel()
{
    const Win<int> win(world(), 4);
    const std::array<int, 3> mine{me, me + 10, me + 20};
    std::vector<int> back(4);
    {
        const osc::Epoch epoch = win.fenced();
        win.put(next, 0, std::span(mine).subspan(1));
        win.accumulate(next, 3, mine[2]);
    }
    ASSERT(std::ranges::equal(win.local(),
                              std::array{previous + 10, previous + 20, 0, previous + 20}));
    {
        const osc::Epoch epoch = win.lock(next, OSC_LOCK_SHARED);
        win.get(next, 0, back);
    }
    ASSERT((back == std::vector{me + 10, me + 20, 0, me + 20}));
}

TEST atomics_return_their_result()
{
    const Win<long> win(world(), 2);
    const osc::Epoch epoch = win.lock_all();

    ASSERT_EQ((1 << ranks) - 1, world().allreduce(1 << win.fetch_and_op(0, 0, 1), OSC_BOR));
    ASSERT_EQ(1, world().allreduce(int{win.compare_and_swap(0, 1, 0, me + 1) == 0}));
}

TEST structs_arrive_with_a_notice()
{
    std::array<Particle, 2> memory{};
    const osc::Window win(world(), memory);
    const Particle mine{1.5, me + 1};
    const osc::Epoch exposure = win.post(std::array{previous}),
                     access = win.start(std::array{next});

    win.put_notify(next, 1, mine, 2);
    ASSERT(win.counter_wait(2, 1));
    ASSERT_EQ(previous + 1, memory[1].label);
    ASSERT(!win.counter_wait(2, 2, 0));
}

TEST collectives_take_values_and_spans()
{
    std::vector<int> numbers(static_cast<std::size_t>(world().size()));
    std::array<double, 2> pair{1, static_cast<double>(me)};

    std::iota(numbers.begin(), numbers.end(), 0);
    ASSERT(world().allgather(me) == numbers);
    ASSERT(world().allgather(me != 0) == std::vector<bool>(numbers.begin(), numbers.end()));
    world().broadcast(pair, ranks - 1);
    world().allreduce(pair);
    ASSERT_EQ(ranks * (ranks - 1), pair[1]);
    ASSERT_EQ(ranks - 1, world().allreduce(osc::Located<int>{-me, me}, OSC_MINLOC).index);
    const std::optional<osc::Team> rest = world().split(me == 0 ? -1 : 0);
    ASSERT_EQ(me - 1, rest ? rest->rank() : -1);
}

TEST an_error_has_the_sentence_and_releases_the_lock()
{
    const Win<int> win(world(), 1);
    osc_status status = OSC_OK;

    try {
        const osc::Epoch epoch = win.lock(0);
        win.put(0, 1, me);
    } catch (const osc::Error &error) {
        status = error.status();
        ASSERT_CONTAINS("osc_put", error.what());
    }
    ASSERT_EQ(OSC_ERR_RANGE, status);
    const osc::Epoch again = win.lock(0);
}

TEST handles_move()
{
    std::vector<Win<int>> windows;

    for (std::size_t count = 1; count <= 3; count++)
        windows.emplace_back(world(), count);
    const osc_win *last = windows.back().native();
    windows.erase(windows.begin());
    ASSERT(windows[1].native() == last);
    ASSERT_EQ(3, windows[1].local().size());
    windows[1].free();
    ASSERT(windows[1].local().empty());
    ASSERT_EQ(OSC_OK, osc_fence(windows[0].native(), OSC_MODE_NOSUCCEED));
}

} // namespace

SUITE(cxx)
{
    RUN_TEST(types_are_deduced);
    RUN_TEST(spans_and_elements_travel);
    RUN_TEST(atomics_return_their_result);
    RUN_TEST(structs_arrive_with_a_notice);
    RUN_TEST(collectives_take_values_and_spans);
    RUN_TEST(an_error_has_the_sentence_and_releases_the_lock);
    RUN_TEST(handles_move);
}
