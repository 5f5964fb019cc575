"""Declares an example, which is also its own test."""

load("//test:defs.bzl", "osc_test")

def osc_example(name, src, copts = ["-O0"], **test_attributes):
    """The program NAME, and NAME_test, which runs it under oscrun on every route.

    Each compiles the engine, which is three times as quick without optimisation.
    """

    # Compiled once for both. Its main() is linked first, so the harness's is left out.
    native.cc_library(
        name = name + "_main",
        srcs = [src],
        copts = copts,
        deps = ["//:osc"],
        alwayslink = True,
        linkstatic = True,
    )
    native.cc_binary(name = name, deps = [name + "_main"], visibility = ["//visibility:public"])
    osc_test(
        name = name + "_test",
        srcs = [],
        deps = [name + "_main"],
        tags = ["own_engine"],
        **test_attributes
    )
