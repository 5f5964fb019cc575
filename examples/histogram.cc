/* examples/histogram.cc: a histogram spread over all ranks, in C++.
 * The window is made over a std::vector, handles free themselves, and errors become exceptions. */
#include <osc/osc.h>

#include <cstdint>
#include <iostream>
#include <memory>
#include <random>
#include <stdexcept>
#include <vector>

namespace
{

constexpr std::size_t bins_per_rank = 64;
constexpr int samples_per_rank = 20000;

void check(osc_status status)
{
    if (status != OSC_OK)
        throw std::runtime_error(osc_status_string(status));
}

struct Release {
    void operator()(osc_team *world) const
    {
        OSC_CHECK(osc_finalize(world));
    }
    void operator()(osc_win *win) const
    {
        OSC_CHECK(osc_win_free(win));
    }
};
using Job = std::unique_ptr<osc_team, Release>;
using Window = std::unique_ptr<osc_win, Release>;

Job join()
{
    osc_team *world;
    check(osc_init(nullptr, &world));
    return Job(world);
}

template <typename T> Window expose(const Job &job, std::vector<T> &items)
{
    osc_win *win;
    check(osc_win_create(job.get(), items.data(), items.size() * sizeof(T), sizeof(T), nullptr,
                         &win));
    return Window(win);
}

/* Calls visit(owner, bin) for each sample of `rank`, the same ones whoever asks. */
template <typename Visit> void for_each_sample(int rank, int ranks, Visit visit)
{
    std::mt19937 random(static_cast<unsigned>(rank));
    for (int i = 0; i < samples_per_rank; i++) {
        const std::size_t bin = random() % (bins_per_rank * static_cast<std::size_t>(ranks));
        visit(static_cast<int>(bin / bins_per_rank), bin % bins_per_rank);
    }
}

} // namespace

int main()
try {
    const Job job = join();
    const int me = osc_rank(job.get()), ranks = osc_size(job.get());
    std::vector<std::int64_t> bins(bins_per_rank), expected(bins_per_rank);
    const Window win = expose(job, bins);
    const std::int64_t one = 1;

    check(osc_fence(win.get(), OSC_MODE_NOPRECEDE));
    for_each_sample(me, ranks, [&](int owner, std::size_t bin) {
        check(osc_accumulate(win.get(), owner, bin, &one, 1, OSC_INT64, OSC_SUM));
    });
    check(osc_fence(win.get(), OSC_MODE_NOSUCCEED));

    for (int rank = 0; rank < ranks; rank++)
        for_each_sample(rank, ranks, [&](int owner, std::size_t bin) {
            if (owner == me)
                expected[bin]++;
        });
    std::cout << "rank " << me << "'s bins are " << (bins == expected ? "right" : "WRONG") << '\n';
    return bins == expected ? 0 : 1;
} catch (const std::exception &error) {
    std::cerr << "histogram: " << error.what() << '\n';
    return 1;
}
