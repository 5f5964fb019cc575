# shellcheck shell=bash
# test/install/ways/osc_info.sh: what the installed osc_info says, alone and under oscrun.
# shellcheck source=test/install/common.sh
source "$CHECKOUT/test/install/common.sh"

PATH=$INSTALLED/bin:$PATH

expect_output 0 osc_info --version <<<"^osc $VERSION$"
expect_output 2 osc_info --routes <<<"^usage: osc_info"
expect_output 0 env UCX_TLS=tcp,self OSC_EAGER_LIMIT=2k osc_lgo=info osc_info <<END
^osc $VERSION$
^UCX $(pkg-config --modversion ucx | cut -d. -f1,2)
^transports: .*tcp/lo
^OSC_EAGER_LIMIT  *2048  *environment
^OSC_TIMEOUT .* default
osc_lgo is not a setting; did you mean OSC_LOG?
oscrun -n 2 osc_info
END
expect_output 1 env OSC_TIMEOUT=soon osc_info <<<"^OSC_TIMEOUT  *invalid  *environment"
expect_output 1 env UCX_TLS=pigeon osc_info <<'END'
^transports: none
set UCX_TLS
END

expect_output 0 env UCX_TLS=sm,self oscrun -n 3 osc_info <<'END'
^3 ranks
^rank 0: the route to ranks 1..2 is mapped (same host
^rank 1: the route to rank 1 is self
^rank 2: the route to ranks 0..1 is message (the memory is not from osc_alloc)
END
expect_output 0 env UCX_TLS=tcp,self oscrun -n 2 osc_info \
    <<<"^rank 1: the route to rank 0 is message (UCX_TLS allows no shared memory)"
expect_output 0 env UCX_TLS=sm,self OSC_USE_MAPPING=never OSC_USE_RDMA=always oscrun -n 2 osc_info \
    <<<"^rank 1: the route to rank 0 is rdma (use_mapping is never)"
