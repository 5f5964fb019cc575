"""Joining the job, and ending it when one rank fails."""

import os
import sys
from types import TracebackType
from typing import Any

from . import _core
from ._constants import use
from ._team import Team

_launched: list[Team] = []  # a launcher introduces its ranks only once


def _abort_on_uncaught_exception(world: Team) -> None:
    """Exiting would first wait for other threads, and in mpi4py for the other ranks."""
    previous, process = sys.excepthook, os.getpid()

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        previous(kind, error, trace)
        if os.getpid() == process and not hasattr(sys, "ps1"):
            world.abort(130 if issubclass(kind, KeyboardInterrupt) else 1)

    sys.excepthook = hook


def init(
    comm: Any = None,
    *,
    timeout: float | None = None,
    progress_thread: bool | None = None,
    use_rdma: bool | None = None,
    fragment_size: int = 0,
) -> Team:
    """Collective. Joins the other ranks, and returns the team of them all.

    The ranks are those of the launcher, or of `comm`, an mpi4py communicator. The options are the
    fields of osc_options. The job ends when the process exits. Without `comm`, later calls return
    the first one's team.
    """
    if comm is None and _launched:
        return _launched[0]
    world = Team()
    uses = use("progress_thread", progress_thread), use("use_rdma", use_rdma)
    options = (timeout or 0, *uses, fragment_size)
    if comm is None:
        _core.init(world, *options)
        _launched.append(world)
    else:
        _core.init(world, *options, comm.rank, comm.size, lambda b: b"".join(comm.allgather(b)))
    world._settle(world)
    if world.size > 1:
        _abort_on_uncaught_exception(world)
    return world
