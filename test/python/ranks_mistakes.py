"""Ordinary mistakes raise an exception, or are made harmless."""

import gc
import os
import signal
import sys
import threading
import weakref
from typing import Any

import numpy as np
import osc_rma as osc
from numpy.testing import assert_array_equal
from support import Case, after, me, ranks, world


class Lifetimes(Case):
    def test_arrays_live_until_their_operation_completes(self) -> None:
        win = self.window(300_000)
        with win.lock_all():
            source, result = np.full(200_000, 3.0), np.zeros(100_000)
            alive = weakref.ref(source), weakref.ref(result)
            win.put(after, 0, source)
            win.get(after, 200_000, result)
            del source, result
            win.flush((after + 1) % ranks)
            self.assertEqual([each() is None for each in alive], [ranks == 1] * 2)
            win.flush(after)
            self.assertEqual([each() is None for each in alive], [True] * 2)
        win.fence()
        assert_array_equal(win.array[:200_000], 3)

    def test_a_long_epoch_holds_few_arrays(self) -> None:
        win, alive = self.window(1), []
        with win.fence():
            for _ in range(5000):
                one = np.ones(1)
                alive.append(weakref.ref(one))
                win.accumulate(after, 0, one)
            self.assertLess(sum(each() is not None for each in alive), 1100)
        self.assertEqual(win.array[0], 5000)

    def test_a_view_outlives_its_window(self) -> None:
        with world.allocate(100_000) as win:
            view = win.array[5:]
            view[:] = 7
        uses: Any = win.fence, win.flush_all, lambda: win.put(0, 0, 1), lambda: win.lock(0)
        for use in uses:
            self.assertRaisesRegex(ValueError, "freed", use)
        win.free()
        win = self.window(100_000)
        gc.collect()
        win.array[:] = 1
        assert_array_equal(view, 7)

    def test_an_exposed_buffer_cannot_move(self) -> None:
        raw, array = bytearray(8), np.zeros(8)
        with world.expose(raw), world.expose(array):
            self.assertRaises(BufferError, raw.extend, bytes(99_999))
            with self.assertRaises(ValueError):
                array.resize(99_999)


class Refusals(Case):
    def test_bad_operations_change_nothing(self) -> None:
        win: Any = self.window((2, 2), np.int32)
        good, frozen = np.ones(2, np.int32), np.ones(2, np.int32)
        frozen.flags.writeable = False
        self.assertRaises(osc.EpochError, win.put, 0, 0, good)
        mistakes: list[tuple[type[Exception], str, Any, tuple[Any, ...]]] = [
            (ValueError, "read-only", win.get, (0, 0, frozen)),
            (ValueError, "read-only", win.get, (0, 0, bytes(4))),
            (TypeError, "int32 is needed, not float32", win.get, (0, 0, np.ones(2, "f4"))),
            (TypeError, "not >i4", win.put, (0, 0, np.ones(2, ">i4"))),
            (TypeError, "cannot write to list", win.get, (0, 0, [0])),
            (TypeError, "cannot write to int32", win.get, (0, 0, good[0])),
            (TypeError, "not float64", win.put, (0, 0, 1.5)),
            (TypeError, "Python objects", win.put, (0, 0, np.array([None]))),
            (TypeError, "not str", win.put, (0, 0, "four")),
            (TypeError, "not NoneType", win.put, (0, 0, None)),
            (TypeError, "needs the argument 'data'", win.put, (0, 0)),
            (TypeError, "integer", win.put, (0, 0.5, good)),
            (TypeError, "integer", win.put, (0, np.array([0, 1]), good)),
            (ValueError, "multiple", win.put, (0, 0, b"odd")),
            (OverflowError, "4294967296", win.put, (0, 0, 1 << 32)),
            (OverflowError, "4294967296", win.put, (1 << 32, 0, good)),
            (IndexError, "negative", win.put, (0, -1, good)),
            (IndexError, "axis 0", win.put, (0, np.s_[2, :], good)),
            (ValueError, "shape", win.put, (0, np.s_[:], good)),
            (ValueError, "`out` has 1", win.get_accumulate, (0, 0, good, good[:1])),
            (osc.RangeError, "osc_put", win.put, (0, 3, good)),
            (osc.RankError, f"no rank {ranks}", win.put, (ranks, 0, good)),
            (osc.RankError, "no rank -1", win.put, (-1, np.s_[0, :], good)),
            (osc.DatatypeError, "osc_accumulate", win.accumulate, (0, 0, good, osc.MINLOC)),
            (osc.EpochError, "osc_unlock", win.unlock, (0,)),
        ]
        with win.fence():
            for kind, text, call, arguments in mistakes:
                self.assertRaisesRegex(kind, text, call, *arguments)
        assert_array_equal(win.array, 0)

    def test_a_window_fails_on_all_ranks_or_none(self) -> None:
        self.assertRaises(ValueError, world.allocate, -1 if me == 0 else 1)
        self.assertRaises(ValueError, world.expose, np.zeros(4)[:: 2 if me == 0 else 1])
        self.assertRaises(TypeError, world.allocate, 1, object)
        self.assertRaisesRegex(TypeError, "no_lock", world.allocate, 1, no_lock=True)
        if ranks > 1:
            self.assertRaisesRegex(ValueError, "dtypes", world.allocate, 1, float if me else int)

    def test_an_exception_releases_a_lock(self) -> None:
        win = self.window(1)
        with self.assertRaises(ZeroDivisionError), win.lock(0):
            win.put(0, 0, 1 / 0)
        win.lock(0)
        self.assertRaises(osc.EpochError, win.free)
        win.unlock(0)


class Waiting(Case):
    def test_other_threads_run_but_cannot_free_the_window(self) -> None:
        win = self.window(1)
        refusals: list[str] = []

        def meddle() -> None:
            ready.wait()
            try:
                win.free()
            except RuntimeError as error:
                refusals.append(str(error))
            win.notify(me)

        # The other thread then gets no turn until this one blocks.
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        ready = threading.Event()
        threading.Thread(target=meddle).start()
        with win.lock_all():
            ready.set()
            self.assertTrue(win.counter_wait(0, 1))
        self.assertEqual(refusals, ["another call on this Window is under way"])

    def test_ctrl_c_ends_a_wait_which_can_be_repeated(self) -> None:
        win = self.window(1)
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
        win.post([me])
        with self.assertRaises(KeyboardInterrupt):
            threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
            win.wait()
        with win.start([me]):
            win.put(me, 0, 4)
        win.wait()
        self.assertEqual(win.array[0], 4)
