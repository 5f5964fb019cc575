/* test/api/three_files/scatter.cc: uses, from C++, a window and a type that C code made. */
#include <array>

#include "parts.h"

void scatter(osc_win *win, int rank, osc_type every_second, int64_t value)
{
    const std::array<int64_t, CELLS / 2> values = {value, value + 1};
    osc_request *request = nullptr;

    OSC_CHECK(osc_put_typed(win, osc_remote(rank, 0, 1, every_second),
                            osc_local(values.data(), values.size(), OSC_INT64), &request));
    osc_type_free(every_second);
    OSC_CHECK(osc_request_wait(&request));
}
