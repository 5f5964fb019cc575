"""Builds the Python package's extension, with a copy of osc's engine, and the launcher."""

import re
import shlex
import subprocess
from pathlib import Path

import numpy
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


def files(*patterns: str) -> list[str]:
    return sorted(str(path) for pattern in patterns for path in Path().glob(pattern))


def ucx(option: str) -> list[str]:
    try:
        return shlex.split(subprocess.check_output(["pkg-config", option, "ucx"], text=True))
    except (OSError, subprocess.CalledProcessError):
        raise SystemExit(
            "osc needs UCX: install pkg-config and libucx-dev, or set PKG_CONFIG_PATH"
        ) from None


class BuildWithLauncher(build_ext):
    def run(self) -> None:
        super().run()
        objects = self.compiler.compile(files("tools/oscrun/*.c"), self.build_temp, None, ["."])
        folder = "python/osc_rma" if self.inplace else f"{self.build_lib}/osc_rma"
        self.compiler.link_executable(objects, "oscrun", folder, extra_postargs=["-pthread"])


core = Extension(
    "osc_rma._core",
    sources=files("python/core/*.c", "lib/osc.c"),
    depends=files("python/core/*.h", "osc/**/*.h", "transports/**/*.h"),
    include_dirs=[".", numpy.get_include()],
    define_macros=[("OSC_LINKED", None)],
    extra_compile_args=["-std=c11", "-pthread", "-g1", "-fvisibility=hidden", *ucx("--cflags")],
    extra_link_args=["-pthread", "-ldl", *ucx("--libs")],
    runtime_library_dirs=ucx("--variable=libdir"),
)
version = re.findall(r'OSC_VERSION_STRING "(.*)"', Path("osc/version.h").read_text("utf-8"))[0]
setup(version=version, ext_modules=[core], cmdclass={"build_ext": BuildWithLauncher})
