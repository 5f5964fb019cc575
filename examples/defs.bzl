"""Declares an example, which is also its own test."""

load("//test:defs.bzl", "osc_test")

def osc_example(name, src, **test_attributes):
    """The program NAME, and NAME_test, which runs it under oscrun on every route."""

    # Compiled once for both. Its main() is linked first, so the harness's is left out.
    native.cc_library(
        name = name + "_main",
        srcs = [src],
        deps = ["//:osc"],
        alwayslink = True,
        linkstatic = True,
    )
    native.cc_binary(name = name, deps = [name + "_main"], visibility = ["//visibility:public"])
    osc_test(name = name + "_test", srcs = [], deps = [name + "_main"], **test_attributes)
