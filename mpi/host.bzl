"""A repository for each MPI that the bridge is built for. PKG_CONFIG_PATH selects other copies."""

# The library goes by its path, since Debian's libmpi.so may stand for either MPI.
_BUILD = """
cc_library(
    name = "mpi",
    hdrs = glob(["include/*.h"]),
    includes = ["include"],
    linkopts = %r,
    visibility = ["//visibility:public"],
)
"""

def _host_mpi(ctx):
    include, lib = [
        ctx.execute(["pkg-config", "--variable=" + name, ctx.attr.module]).stdout.strip()
        for name in ["includedir", "libdir"]
    ]
    if not include or not lib:
        fail("pkg-config does not know %s: run ./dev bridge, or set PKG_CONFIG_PATH" % ctx.attr.module)
    for header in ctx.path(include).readdir():
        ctx.symlink(header, "include/" + header.basename)
    ctx.file("BUILD", _BUILD % [lib + "/" + ctx.attr.library, "-Wl,-rpath," + lib])

_repository = repository_rule(
    _host_mpi,
    attrs = {"module": attr.string(), "library": attr.string()},
    environ = ["PKG_CONFIG_PATH"],
    local = True,
)

HOSTS = ["mpich", "openmpi"]

def host_mpis():
    """Declares @mpich and @openmpi. Neither is looked for until a target needs it."""
    _repository(name = "mpich", module = "mpich", library = "libmpich.so")
    _repository(name = "openmpi", module = "ompi-c", library = "libmpi.so")
