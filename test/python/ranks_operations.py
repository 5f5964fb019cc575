"""Operations move the right elements, whatever holds them."""

import array
import itertools
import os
import random
import threading
from typing import Any

import numpy as np
import osc_rma as osc
from numpy.testing import assert_array_equal
from support import Case, after, before, me, ranks, world

SHAPE = (5, 6, 4)


def numbered(rank: int) -> Any:
    return np.arange(120).reshape(SHAPE) + 1000 * rank + 1


def some_index(chance: random.Random) -> tuple[Any, ...]:
    def bound() -> int | None:
        return chance.choice([None, None, chance.randrange(-7, 7)])

    return tuple(
        chance.randrange(-length, length)
        if chance.random() < 0.2
        else slice(bound(), bound(), chance.choice([None, 2, -1, -3]))
        for length in SHAPE[: chance.randint(1, 3)]
    ) + (...,)


class Operations(Case):
    def test_indices_and_views_mean_what_they_do_in_numpy(self) -> None:
        win, chance = self.window(SHAPE, int), random.Random(1)
        for _ in range(60):
            index = some_index(chance)
            fetched, wanted = np.zeros(SHAPE, int, order="F"), np.zeros(SHAPE, int)
            win.array[...] = 0
            with win.fence():
                win.put(after, index, numbered(me)[index])
            with win.fence():
                win.accumulate(after, index, numbered(me)[index].ravel())
            with win.fence():
                win.get(after, index, fetched[index])
            wanted[index] = 2 * numbered(before)[index]
            assert_array_equal(win.array, wanted, str(index))
            wanted[index] = 2 * numbered(me)[index]
            assert_array_equal(fetched, wanted, str(index))

    def test_any_buffer_or_number_is_data(self) -> None:
        win, raw = self.window(8), bytearray(16)
        with win.fence():
            win.put(after, 0, array.array("d", [1, 2]))
            win.put(after, np.int8(2), np.float64(3).tobytes())
            win.put(rank=after, where=3, data=[4, 5.5], notify=None)
            win.put(after, 5, 6)
            win.put(after, 6, memoryview(array.array("d", [7, 0, 8]))[::2])
        with win.fence():
            win.get(after, 1, raw)
        assert_array_equal(win.array, [1, 2, 3, 4, 5.5, 6, 7, 8])
        assert_array_equal(np.frombuffer(raw), [2, 3])

    def test_allocated_arrays_are_mapped_where_memory_is_shared(self) -> None:
        route = "message" if os.environ.get("UCX_TLS") == "tcp,self" else "mapped"
        self.assertEqual(self.window(1).route(after), route if ranks > 1 else "self")

    def test_every_number_accumulates(self) -> None:
        for code in "bhilqBHILQefdgFDG":
            win = self.window(2, code)
            with win.fence():
                win.accumulate(0, 0, [1, me])
            assert_array_equal(win.array, [ranks, sum(range(ranks))] if me == 0 else [0, 0], code)

    def test_records_travel_to_the_programs_own_array(self) -> None:
        mine = np.zeros(2 + me, [("mass", "f8"), ("name", "S3")])
        with world.expose(mine) as win, win.fence():
            win.put(after, np.s_[-1:], (2.5, b"abc"))
            self.assertEqual(win.shape(after), (2 + after,))
        self.assertEqual(mine.tolist(), [(0, b"")] * (1 + me) + [(2.5, b"abc")])

    def test_atomics_return_their_result(self) -> None:
        win = self.window(2, np.int32)
        with win.lock(0, shared=True):
            ticket = win.fetch_and_op(0, 0, 1)
            old = win.compare_and_swap(0, 1, 0, me + 1)
        self.assertEqual(sorted(world.allgather(ticket)), list(range(ranks)))
        self.assertEqual(world.allreduce(int(old == 0)), 1)

    def test_notices_and_requests(self) -> None:
        win, back = self.window(1, int), np.zeros(1, int)
        with win.lock_all(osc.Mode.NOCHECK):
            win.put(after, 0, me + 5, notify=3)
            self.assertEqual(win.counter_wait_any({2: 1, 3: 1}), 3)
            self.assertEqual((win.array[0], win.counter_value(3)), (before + 5, 1))
            self.assertTrue(win.wait_until(0, ">=", 5))
            self.assertFalse(win.counter_wait(3, 2, timeout=0.01))
            win.flush(after)
            request = win.get(after, 0, back, request=True)
            request.wait()
            self.assertEqual((back[0], request.test()), (me + 5, True))

    def test_post_and_start(self) -> None:
        win = self.window(1, int)
        with win.post([before]), win.start({after}):
            win.put(after, 0, me + 9)
        self.assertEqual(win.array[0], before + 9)

    def test_threads_share_a_window(self) -> None:
        win = self.window(1, int)

        def count() -> None:
            for _ in range(200):
                win.accumulate(after, 0, 1)
                win.flush(after)

        threads = [threading.Thread(target=count) for _ in range(3)]
        with win.fence():
            for step, thread in itertools.product(("start", "join"), threads):
                getattr(thread, step)()
        self.assertEqual(win.array[0], 600)

    def test_lists(self) -> None:
        win, fetched = self.window(ranks + 1, int), np.zeros(ranks, int)
        with win.fence():
            win.put_list(range(ranks), me, np.arange(ranks) + 10 * me)
            win.accumulate_list(after, np.full(6, ranks)[::2], 2)
        with win.fence():
            win.get_list(np.arange(ranks), me, fetched)
            with self.assertRaises(osc.RangeError):
                win.put_list(0, [0, 99], -1)
        assert_array_equal(win.array, [*range(me, 10 * ranks, 10), 6])
        assert_array_equal(fetched, np.arange(ranks) + 10 * me)

    def test_a_scaled_accumulate(self) -> None:
        win = self.window(2)
        with win.fence():
            win.accumulate(after, 0, [1, 2], scale=-1.5)
        assert_array_equal(win.array, [-1.5, -3])
