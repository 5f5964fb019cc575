"""Macros for tests written with test/harness.h and test/world.h."""

_ROUTE_ENV = {
    "mapped": {"UCX_TLS": "sm,self"},
    "message": {"UCX_TLS": "sm,self", "OSC_USE_MAPPING": "never"},
    "tcp": {"UCX_TLS": "tcp,self"},
    "rdma": {"UCX_TLS": "sm,self", "OSC_USE_MAPPING": "never", "OSC_USE_RDMA": "always"},
}

ALL = _ROUTE_ENV.keys()

_BINARY_ATTRIBUTES = ["copts", "defines", "linkopts", "local_defines"]

def _binary(name, srcs, deps, tags, attributes):
    """Declares NAME_bin, taking the attributes that belong to it out of `attributes`."""
    native.cc_binary(
        name = name + "_bin",
        testonly = True,
        srcs = srcs,
        deps = depset(deps).to_list(),
        tags = tags,
        **{key: attributes.pop(key) for key in _BINARY_ATTRIBUTES if key in attributes}
    )
    return ":%s_bin" % name

def _launch(name, command, env, tags, args = [], data = [], size = "medium", **attributes):
    native.sh_test(
        name = name,
        srcs = ["//test:launch.sh"],
        args = command + args,
        data = depset(data).to_list(),
        env = dict({"UCX_NET_DEVICES": "lo"}, **env),
        size = size,
        tags = tags + ["block-network"],
        **attributes
    )

def osc_unit_test(name, srcs, deps = [], data = [], env = {}, tags = [], **attributes):
    """A test in one process. Other attributes go to its cc_binary or its sh_test."""
    binary = _binary(name, srcs, deps + ["//test:harness"], tags, attributes)
    _launch(name, ["$(rootpath %s)" % binary], env, tags, data = data + [binary], **attributes)

def osc_test(
        name,
        srcs,
        ranks = [1, 2, 3, 8],
        routes = ALL,
        env = {},
        oscrun_args = [],
        deps = [],
        data = [],
        tags = [],
        **attributes):
    """A test NAME_ROUTE_RANKS under oscrun for each route and rank count, and a suite NAME of them.

    Each is tagged multi_rank, route_ROUTE and ranks_RANKS. All but one rank count are also tagged
    more_ranks, which slow configurations leave out. Add the tag threads to run under TSan. Add
    own_engine if the test compiles osc_init again, which takes a minute under ASan, and
    peak_memory if it is there to measure that, which ASan spoils.
    """
    binary = _binary(name, srcs, deps + ["//:osc", "//test:harness", "//test:world"], tags, attributes)
    typical = max([count for count in ranks if count <= 3] or [min(ranks)])
    tests = []
    for route in routes:
        for count in ranks:
            tests.append("%s_%s_%d" % (name, route, count))
            launcher = ["$(rootpath //tools:oscrun)", "-n", str(count)] + oscrun_args
            _launch(
                name = tests[-1],
                command = launcher + ["$(rootpath %s)" % binary],
                data = data + [binary, "//tools:oscrun"],
                env = dict(dict(_ROUTE_ENV[route], TEST_ROUTE = route), **env),
                tags = tags + ["multi_rank", "route_" + route, "ranks_%d" % count] +
                       (["more_ranks"] if count != typical else []),
                **attributes
            )
    native.test_suite(name = name, tests = tests, tags = ["manual"])

def osc_test_on_hosts(name, binary, hosts, env = {}, tags = [], args = []):
    """Runs an osc_test's NAME_bin with one rank for each digit of `hosts`, which names its host."""
    tools = ["//test/collectives:on_hosts.sh", "//tools:oscrun", binary]
    script, oscrun, program = ["$(rootpath %s)" % tool for tool in tools]
    _launch(name, [script, hosts, oscrun, program], env, tags + ["multi_rank"], args, tools)
