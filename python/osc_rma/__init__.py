"""One-sided communication on NumPy arrays.

import osc_rma as osc

world = osc.init()
win = world.allocate(1, int)
with win.fence():
    win.put((world.rank + 1) % world.size, 0, world.rank)
print(win.array)
"""

from . import _core
from ._constants import Mode, Op
from ._core import Request
from ._errors import (
    ArgumentError,
    DatatypeError,
    EpochError,
    Error,
    NoMemoryError,
    PeerFailedError,
    RangeError,
    RankError,
    TimedOutError,
)
from ._job import init
from ._queue import Queue
from ._team import Team
from ._window import Epoch, Window

__version__ = _core.version

SUM, PROD, MIN, MAX, MINLOC, MAXLOC = Op.SUM, Op.PROD, Op.MIN, Op.MAX, Op.MINLOC, Op.MAXLOC
LAND, LOR, LXOR, BAND, BOR, BXOR = Op.LAND, Op.LOR, Op.LXOR, Op.BAND, Op.BOR, Op.BXOR
REPLACE, NO_OP = Op.REPLACE, Op.NO_OP

__all__ = [
    "ArgumentError",
    "DatatypeError",
    "Epoch",
    "EpochError",
    "Error",
    "Mode",
    "NoMemoryError",
    "Op",
    "PeerFailedError",
    "Queue",
    "RangeError",
    "RankError",
    "Request",
    "Team",
    "TimedOutError",
    "Window",
    "init",
]
