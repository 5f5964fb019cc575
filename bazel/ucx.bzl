"""A repository for the UCX that pkg-config finds. PKG_CONFIG_PATH selects another one."""

_BUILD = """
cc_library(
    name = "ucx",
    hdrs = glob(["include/**"]),
    includes = ["include"],
    linkopts = %r,
    visibility = ["//visibility:public"],
)
"""

def _variable(ctx, name):
    value = ctx.execute(["pkg-config", "--variable=" + name, "ucx"]).stdout.strip()
    if not value:
        fail("UCX not found: install pkg-config and libucx-dev, or set PKG_CONFIG_PATH")
    return value

def _ucx(ctx):
    include, lib = _variable(ctx, "includedir"), _variable(ctx, "libdir")
    for part in ["ucm", "ucp", "ucs", "uct"]:
        ctx.symlink(include + "/" + part, "include/" + part)
    linkopts = ["-L" + lib, "-Wl,-rpath," + lib, "-lucp", "-luct", "-lucs", "-pthread"]
    ctx.file("BUILD", _BUILD % linkopts)

ucx = repository_rule(_ucx, environ = ["PKG_CONFIG_PATH"], local = True)
