/* lib/osc.c: libosc, which is the header compiled once, with every public call exported. */
#undef OSC_LINKED
#define OSC__API
#define OSC__API_INLINE
#define OSC_DIAGNOSIS
#include "osc/osc.h"

/* Programs that call the exported functions pass these by address, with no size. */
_Static_assert(sizeof(osc_options) == 136 && sizeof(osc_win_options) == 64,
               "a new option takes its bytes from `reserved`");

const char OSC__THIS_LIBRARY = 0;

osc_status osc__init_linked(const char *version, uint64_t fingerprint, const osc_options *options,
                            osc_team **world)
{
    const osc_options defaults = {0};
    const bool is_same_version = strcmp(version, OSC_VERSION_STRING) == 0;
    osc__cause cause;
    int rank = -1;

    if (is_same_version && fingerprint == osc__abi_fingerprint())
        return osc_init(options, world);
    osc__explain(&cause,
                 "this program was compiled with the header of osc %s, but libosc is %s%s: "
                 "compile it again",
                 version, is_same_version ? "another commit of " : "", OSC_VERSION_STRING);
    options = options != NULL ? options : &defaults;
    osc__decline_to_start(options, OSC_ERR_PROTOCOL, &rank, &cause);
    osc__report(options, rank, "osc_init", OSC_ERR_PROTOCOL, &cause);
    return OSC_ERR_PROTOCOL;
}
