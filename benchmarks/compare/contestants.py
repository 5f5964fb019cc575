"""The libraries that take part: how to find, build for and launch each."""

import os
import shlex
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from .processes import SetupError, require

ROOT = Path(__file__).resolve().parents[2]
CONDA_HOME = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "osc-peers"
CONDA_PACKAGES = {"ompi5": "openmpi=5.0.11", "mpich5": "mpich=5.0.2"}
OSC, OSC_RDMA, FLOOR = "osc", "osc-rdma", "floor"

Words = tuple[str, ...]


@dataclass(frozen=True)
class Setting:
    window: str  # the benchmark's --window
    carrier: str  # shm or tcp


# Over TCP the memory is the program's own, or some MPIs would share it and bypass the network.
SETTINGS = {
    "mapped": Setting("allocate", "shm"),
    "private": Setting("create", "shm"),
    "tcp": Setting("create", "tcp"),
}


@dataclass(frozen=True)
class Contestant:
    name: str
    compiler: Words  # contestants with the same compiler share one program
    launcher: Words
    pinned: Words  # launcher flags for one core a rank
    carriers: Mapping[str, Words]  # launcher flags for each carrier that it competes on
    env: Mapping[str, str] = field(default_factory=dict)

    def launch(self, carrier: str, ranks: int) -> list[str]:
        pinned = self.pinned if ranks <= len(os.sched_getaffinity(0)) else ()
        return [*self.launcher, *pinned, *self.carriers[carrier], "-n", str(ranks)]


def _words(text: str) -> Words:
    return tuple(text.split())


def _open_mpi(name: str, compiler: str, launcher: str, **carriers: str) -> Contestant:
    return Contestant(
        name,
        (compiler,),
        (launcher, "--oversubscribe", "--use-hwthread-cpus"),
        ("--bind-to", "hwthread"),
        {carrier: _words(flags) for carrier, flags in carriers.items()},
    )


def _mpich(name: str, compiler: Words, launcher: str) -> Contestant:
    carriers = {"shm": (), "tcp": _words("-genv MPIR_CVAR_NOLOCAL 1 -genv FI_PROVIDER tcp")}
    return Contestant(name, compiler, (launcher,), ("-bind-to", "hwthread"), carriers)


def known_mpis() -> list[Contestant]:
    """Debian's and conda-forge's builds, each with every one-sided back end that is competitive."""
    tcp = "--mca pml ob1 --mca btl tcp,self --mca btl_tcp_if_include lo"
    ucx = "--mca osc ucx --mca pml ucx --mca opal_common_ucx_tls any"
    ucx += " --mca opal_common_ucx_devices any"
    ompi4 = ("mpicc.openmpi", "mpirun.openmpi")
    ompi5 = (f"{CONDA_HOME}/ompi5/bin/mpicc", f"{CONDA_HOME}/ompi5/bin/mpirun")
    home = CONDA_HOME / "mpich5"
    mpich5 = _mpich(
        "mpich5", (f"{home}/bin/mpicc", f"-Wl,-rpath,{home}/lib"), f"{home}/bin/mpiexec"
    )
    return [
        _open_mpi("ompi4", *ompi4, shm="--mca osc sm,pt2pt", tcp=f"--mca osc pt2pt {tcp}"),
        _open_mpi("ompi4-rdma", *ompi4, shm="--mca osc rdma"),
        _open_mpi("ompi5", *ompi5, shm="--mca osc sm,rdma", tcp=f"--mca osc rdma {tcp}"),
        _open_mpi("ompi5-ucx", *ompi5, shm=ucx, tcp=ucx),
        _mpich("mpich4", ("mpicc.mpich",), "mpiexec.mpich"),
        mpich5,
        replace(mpich5, name="mpich5-ofi", env={"MPIR_CVAR_CH4_NETMOD": "ofi"}),
    ]


def installed_mpis() -> list[Contestant]:
    return [c for c in known_mpis() if shutil.which(c.compiler[0]) and shutil.which(c.launcher[0])]


def install_conda_mpis() -> None:
    for name, package in CONDA_PACKAGES.items():
        if not (CONDA_HOME / name / "bin/mpicc").exists():
            print(f"Installing {package} from conda-forge into {CONDA_HOME / name}", flush=True)
            create = ["micromamba", "create", "-qy", "--override-channels", "-c", "conda-forge"]
            require([*create, "-p", str(CONDA_HOME / name), package, "ucx"])


def osc_contestants(scratch: Path) -> list[Contestant]:
    """osc as users get it, and forced onto the rdma route."""
    launcher = (str(scratch / "oscrun"),)
    osc = Contestant(OSC, ("cc", "-pthread"), launcher, ("--bind",), {"shm": (), "tcp": ()})
    forced = {"OSC_USE_MAPPING": "never", "OSC_USE_RDMA": "always"}
    return [osc, replace(osc, name=OSC_RDMA, env=forced)]


def _sources(*patterns: str, without: Words = ()) -> list[str]:
    paths = [path for pattern in patterns for path in sorted(ROOT.glob(pattern))]
    if not paths:
        raise SetupError(f"{ROOT} has no {patterns[0]}")
    return [str(path) for path in paths if path.name not in without]


def build_benchmark(contestant: Contestant, program: Path) -> None:
    """Builds the same sources, with the same optimisation, against osc or an MPI."""
    if contestant.name in (OSC, OSC_RDMA):
        require(
            ["cc", "-O2", f"-I{ROOT}", *_sources("tools/oscrun/*.c"), "-o", *contestant.launcher]
        )
        without: Words = ("floor.c", "rma_mpi.c")
        flags = shlex.split(require(["pkg-config", "--cflags", "--libs", "ucx"]))
    else:
        without = ("floor.c", "rma_osc.c", "progress.c")
        flags = ["-DBENCH_MPI"]
    sources = _sources("benchmarks/*.c", "benchmarks/apps/*.c", without=without)
    require([*contestant.compiler, "-O2", f"-I{ROOT}", *sources, "-o", str(program), *flags])


def build_floor(program: Path) -> None:
    sources = _sources("benchmarks/floor.c", "benchmarks/timing.c")
    require(["cc", "-O3", "-march=native", f"-I{ROOT}", *sources, "-o", str(program)])
