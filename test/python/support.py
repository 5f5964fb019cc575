"""What the tests that run on every rank share. They run in the same order on each."""

import unittest

import osc_rma as osc
from numpy.typing import DTypeLike

world = osc.init(timeout=100)
me, ranks = world.rank, world.size
after, before = (me + 1) % ranks, (me - 1) % ranks


class Case(unittest.TestCase):
    def window(self, shape: int | tuple[int, ...], dtype: DTypeLike = float) -> osc.Window:
        win = world.allocate(shape, dtype)
        self.addCleanup(win.free)
        return win
