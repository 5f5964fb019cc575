"""The game of life on a torus, of which each rank has a band of columns.

Run it with: oscrun -n 4 python3 examples/life.py
"""

import sys

import numpy as np
import osc_rma as osc
from numpy.typing import NDArray

ROWS, COLUMNS_EACH, STEPS = 32, 8, 40


def step(cells: NDArray[np.int8]) -> NDArray[np.int8]:
    block = sum(np.roll(cells, (i, j), (0, 1)) for i in (-1, 0, 1) for j in (-1, 0, 1))
    return np.where((block == 3) | ((block == 4) & (cells == 1)), 1, 0).astype(np.int8)


world = osc.init()
left, right = (world.rank - 1) % world.size, (world.rank + 1) % world.size
whole = np.random.default_rng(1).integers(0, 2, (ROWS, COLUMNS_EACH * world.size), np.int8)
mine = np.s_[:, world.rank * COLUMNS_EACH : (world.rank + 1) * COLUMNS_EACH]

# The first and last columns are copies of the neighbours' edges.
win = world.allocate((ROWS, COLUMNS_EACH + 2), np.int8)
band = win.array
band[:, 1:-1] = whole[mine]

for _ in range(STEPS):
    with win.fence():
        win.put(left, np.s_[:, -1], band[:, 1])
        win.put(right, np.s_[:, 0], band[:, -2])
    band[...] = step(band)
    whole = step(whole)  # only to check the result

wrong = world.allreduce(np.count_nonzero(band[:, 1:-1] != whole[mine]))
if world.rank == 0:
    print(f"{whole.sum()} cells live after {STEPS} steps, and {wrong} are wrong")
sys.exit(wrong > 0)
