/* test/cxx/thrower.cc: rank 1 throws while the others wait for it. With an argument, main catches.
 */
#include "osc/osc.hpp"

static void work()
{
    const osc::Job world;
    const osc::Window<int> win(world, 1);
    const osc::Epoch epoch = win.fenced();

    if (world.rank() == 1)
        throw std::runtime_error("the mesh is tangled");
}

int main(int argc, char **) // NOLINT(bugprone-exception-escape): that is what it tests
{
    if (argc == 1) {
        work();
        return 0;
    }
    try {
        work();
    } catch (const std::exception &error) {
        (void)std::fprintf(stderr, "caught: %s\n", error.what());
        return 1;
    }
}
