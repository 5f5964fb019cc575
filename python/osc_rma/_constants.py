"""osc's enumerations."""

import enum

from . import _core


class Op(enum.IntEnum):
    """How accumulates and reductions combine elements."""

    SUM = _core.OSC_SUM
    PROD = _core.OSC_PROD
    MIN = _core.OSC_MIN
    MAX = _core.OSC_MAX
    MINLOC = _core.OSC_MINLOC
    MAXLOC = _core.OSC_MAXLOC
    LAND = _core.OSC_LAND
    LOR = _core.OSC_LOR
    LXOR = _core.OSC_LXOR
    BAND = _core.OSC_BAND
    BOR = _core.OSC_BOR
    BXOR = _core.OSC_BXOR
    REPLACE = _core.OSC_REPLACE
    NO_OP = _core.OSC_NO_OP


class Mode(enum.IntFlag):
    """Promises that a synchronising call may carry, as in MPI."""

    NOCHECK = _core.OSC_MODE_NOCHECK
    NOSTORE = _core.OSC_MODE_NOSTORE
    NOPUT = _core.OSC_MODE_NOPUT
    NOPRECEDE = _core.OSC_MODE_NOPRECEDE
    NOSUCCEED = _core.OSC_MODE_NOSUCCEED


USES = {None: _core.OSC_AUTO, False: _core.OSC_NEVER, True: _core.OSC_ALWAYS}
COMPARISONS = {
    "==": _core.OSC_EQ,
    "!=": _core.OSC_NE,
    "<": _core.OSC_LT,
    "<=": _core.OSC_LE,
    ">": _core.OSC_GT,
    ">=": _core.OSC_GE,
}
ROUTES = {
    _core.OSC_ROUTE_SELF: "self",
    _core.OSC_ROUTE_MAPPED: "mapped",
    _core.OSC_ROUTE_RDMA: "rdma",
    _core.OSC_ROUTE_MESSAGE: "message",
}


def use(name: str, choice: bool | None) -> int:
    if choice not in USES:
        raise ValueError(f"`{name}` is True, False or None, not {choice!r}")
    return USES[choice]
