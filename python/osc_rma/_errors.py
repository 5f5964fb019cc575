"""osc's failures. Each carries osc's sentence, and is also the built-in exception that fits."""

from typing import NoReturn

from . import _core


class Error(Exception):
    """Any failure that osc reports."""

    status = 0
    """The osc_status."""


class ArgumentError(Error, ValueError):
    """A bad argument, option or OSC_* variable."""


class RankError(Error, IndexError):
    """No such rank in the team."""


class RangeError(Error, IndexError):
    """Outside the target's window."""


class DatatypeError(Error, TypeError):
    """The elements do not match, or the operation is not defined for them."""


class EpochError(Error, RuntimeError):
    """Not allowed in the current epoch."""


class NoMemoryError(Error, MemoryError):
    """osc could not get memory, and changed nothing."""


class TimedOutError(Error, TimeoutError):
    """The call was blocked for longer than the job's timeout."""


class PeerFailedError(Error):
    """A rank that the call depends on has died or become unreachable."""


_CLASSES: dict[int, type[Error]] = {
    _core.OSC_ERR_ARG: ArgumentError,
    _core.OSC_ERR_RANK: RankError,
    _core.OSC_ERR_RANGE: RangeError,
    _core.OSC_ERR_TYPE: DatatypeError,
    _core.OSC_ERR_OP: DatatypeError,
    _core.OSC_ERR_SYNC: EpochError,
    _core.OSC_ERR_NO_MEMORY: NoMemoryError,
    _core.OSC_ERR_TIMEOUT: TimedOutError,
    _core.OSC_ERR_PEER_FAILED: PeerFailedError,
}

for _class in (Error, *_CLASSES.values()):
    _class.__module__ = "osc_rma"


def raise_status(status: int, sentence: bytes) -> NoReturn:
    error = _CLASSES.get(status, Error)(sentence.decode(errors="replace").removeprefix("osc: "))
    error.status = status
    raise error
