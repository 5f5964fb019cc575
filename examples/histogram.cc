/* examples/histogram.cc: a histogram spread over all ranks, in C++.
 * The window is made over a std::vector, handles free themselves, and errors are exceptions. One
 * that nothing catches ends the job with its text. */
#include <osc/osc.hpp>

#include <cstdint>
#include <iostream>
#include <random>
#include <vector>

namespace
{

constexpr std::size_t bins_per_rank = 64;
constexpr int samples_per_rank = 20000;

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

int main() // NOLINT(bugprone-exception-escape): the job reports it
{
    const osc::Job world;
    const int me = world.rank(), ranks = world.size();
    std::vector<std::int64_t> bins(bins_per_rank), expected(bins_per_rank);
    const osc::Window win(world, bins);
    const std::int64_t one = 1;

    {
        const osc::Epoch epoch = win.fenced();
        for_each_sample(me, ranks,
                        [&](int owner, std::size_t bin) { win.accumulate(owner, bin, one); });
    }

    for (int rank = 0; rank < ranks; rank++)
        for_each_sample(rank, ranks, [&](int owner, std::size_t bin) {
            if (owner == me)
                expected[bin]++;
        });
    std::cout << "rank " << me << "'s bins are " << (bins == expected ? "right" : "WRONG") << '\n';
    return bins == expected ? 0 : 1;
}
