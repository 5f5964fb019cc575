"""Runs compilers and jobs: with a deadline, on loopback only, and leaving no process behind."""

import contextlib
import functools
import os
import re
import shlex
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

ENVIRONMENT = {
    "OMPI_CC": "cc",  # the same compiler for every contestant
    "MPICH_CC": "cc",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "UCX_NET_DEVICES": "lo",
    "FI_TCP_IFACE": "lo",
}
GRACE_SECONDS = 3
DONE = "# Done"  # the benchmark's last line; some MPIs then hang in MPI_Finalize
_LIFE = re.compile(rb"^(# Case: |\d+ +\d)", re.MULTILINE)


class SetupError(Exception):
    """Something that the comparison needs is missing or does not build."""


@dataclass(frozen=True)
class Outcome:
    status: int | None  # None after a timeout
    output: str


def _environment(extra: Mapping[str, str]) -> dict[str, str]:
    # The setting chooses the transport, so the caller's choice must not leak into it.
    inherited = {name: value for name, value in os.environ.items() if name != "UCX_TLS"}
    return {**inherited, **ENVIRONMENT, **extra}


def _end(job: subprocess.Popen[str]) -> str:
    """Asks the launcher to end its ranks, then insists. Returns what the job had printed."""
    for signal_number in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(job.pid, signal_number)
        with contextlib.suppress(subprocess.TimeoutExpired):
            return job.communicate(timeout=GRACE_SECONDS)[0]
    return ""


def _await(job: subprocess.Popen[str], patience: float) -> Outcome:
    printed, silence = b"", 0
    while silence < (GRACE_SECONDS if DONE.encode() in printed else patience):
        try:
            output = job.communicate(timeout=1)[0]
            return Outcome(job.returncode, output)
        except subprocess.TimeoutExpired as waiting:
            so_far = waiting.output or b""
            # Only a figure or a heading is a sign of life: a stuck job may warn without end.
            silence = 0 if _LIFE.search(so_far, len(printed)) else silence + 1
            printed = so_far
    return Outcome(None, _end(job))


def run(command: Sequence[str], patience: float, env: Mapping[str, str] | None = None) -> Outcome:
    """Gives up on a command after `patience` seconds without a sign of progress."""
    try:
        job = subprocess.Popen(
            command,
            env=_environment(env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,
        )
    except OSError as error:
        return Outcome(127, f"cannot run {command[0]}: {error.strerror}")
    try:
        return _await(job, patience)
    except BaseException:  # Ctrl-C does not reach another session
        _end(job)
        raise


def require(command: Sequence[str], seconds: float = 900) -> str:
    outcome = run(command, seconds)
    if outcome.status != 0:
        raise SetupError(f"this failed: {shlex.join(command)}\n{outcome.output}")
    return outcome.output


@functools.cache
def loopback_only() -> list[str]:
    """The words that put a command in a network of its own, where this user may make one."""
    bring_up = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    for flags in ("-n", "-rn"):
        if run(["unshare", flags, *bring_up, "true"], 10).status == 0:
            return ["unshare", flags, *bring_up]
    print(
        "bench: no network namespace (that needs unshare, ip and permission). Data stays on"
        " loopback, but MPI's launchers may listen on other interfaces.",
        file=sys.stderr,
    )
    return []
