"""Windows and their epochs. The operations and flushes are inherited from the extension."""

import math
import operator
from collections.abc import Callable, Collection, Mapping
from types import TracebackType
from typing import Any

import numpy as np

from . import _arrays, _core
from ._arrays import Array, Data, DType, Shape, Where
from ._constants import COMPARISONS, ROUTES, Op
from ._errors import RankError
from ._owned import Owned


class Epoch:
    """An epoch that has begun. As a context manager, it ends with the block."""

    __slots__ = ("_end", "_needs_others")

    def __init__(self, end: Callable[[], object], *, needs_others: bool) -> None:
        self._end = end
        self._needs_others = needs_others

    def __enter__(self) -> None:
        pass

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        # An exception releases locks, but must not wait for ranks that may never come.
        if kind is None or (issubclass(kind, Exception) and not self._needs_others):
            self._end()


def _seconds(timeout: float | None) -> float:
    if timeout is not None and not timeout >= 0:
        raise ValueError(f"`timeout` is 0 or more seconds, or None, not {timeout}")
    return -1 if timeout is None else timeout


def _natural(number: int, name: str) -> int:
    if not 0 <= operator.index(number) < 1 << 63:
        raise IndexError(f"`{name}` is from 0 to 2**63 - 1, not {number}")
    return operator.index(number)


class Window(_core.Window, Owned):
    """An array on each rank of a team, open to the others. Made by Team.allocate or Team.expose.

    In an operation, `where` is a displacement in elements from the start of the target's array, or
    a basic index into it, such as np.s_[1:-1, 0].
    """

    def __init__(self, array: Array, shapes: list[Shape]) -> None:
        self._array = array
        self._dtype: DType = array.dtype
        self._shapes = shapes

    @property
    def array(self) -> Array:
        """This rank's part. After free it is an ordinary array."""
        return self._array

    def shape(self, rank: int) -> Shape:
        """The shape of the array of `rank`."""
        if not 0 <= rank < len(self._shapes):
            last = len(self._shapes) - 1
            raise RankError(f"there is no rank {rank}: the team's ranks are 0..{last}")
        return self._shapes[rank]

    def route(self, rank: int) -> str:
        """How this rank reaches `rank`: "self", "mapped", "rdma" or "message"."""
        return ROUTES[_core.win_route(self, rank)]

    def set_name(self, name: str) -> None:
        """What messages, profiles and traces call the window."""
        _core.win_set_name(self, name)

    def free(self) -> None:
        """Collective, and outside any epoch."""
        if self._is_open:
            _core.win_free(self)

    def fence(self, mode: int = 0) -> Epoch:
        """Collective. Completes all operations, and allows more. A `with` block ends in another."""
        _core.fence(self, mode)
        return Epoch(self.fence, needs_others=True)

    def lock(self, rank: int, *, shared: bool = False, mode: int = 0) -> Epoch:
        """Opens an epoch on `rank` under its lock, until unlock."""
        _core.lock(self, rank, shared, mode)
        return Epoch(lambda: self.unlock(rank), needs_others=False)

    def lock_all(self, mode: int = 0) -> Epoch:
        """Opens an epoch on every rank under a shared lock, until unlock_all."""
        _core.lock_all(self, mode)
        return Epoch(self.unlock_all, needs_others=False)

    def post(self, ranks: Collection[int], mode: int = 0) -> Epoch:
        """Opens this rank's array to those origins, until wait."""
        _core.post(self, _arrays.integers(ranks, np.intc), mode)
        return Epoch(self.wait, needs_others=True)

    def start(self, ranks: Collection[int], mode: int = 0) -> Epoch:
        """Opens an epoch on those targets, until complete."""
        _core.start(self, _arrays.integers(ranks, np.intc), mode)
        return Epoch(self.complete, needs_others=True)

    def fetch_and_op(self, rank: int, where: Where, value: Data, op: Op = Op.SUM) -> Any:
        """Combines `value` with one element, waits, and returns what the element was."""
        old = np.empty((), self._dtype)
        self.get_accumulate(rank, where, value, old, op)
        self.flush_local(rank)
        return old.item()

    def compare_and_swap(self, rank: int, disp: int, expected: int, desired: int) -> Any:
        """Replaces an integer if it is as expected, waits, and returns what it was."""
        _arrays.element_of(self._dtype)
        values = np.empty(3, self._dtype)
        values[0], values[1] = self._source(expected), self._source(desired)
        _core.compare_and_swap(self, rank, _natural(disp, "disp"), values)
        self.flush_local(rank)
        return values.item(2)

    def put_list(self, ranks: Data, disps: Data, data: Data) -> None:
        """Puts data[i] at disps[i] on ranks[i]. One rank or one value may stand for all."""
        self._send_list(_core.PUT, ranks, disps, data, Op.REPLACE)

    def accumulate_list(self, ranks: Data, disps: Data, data: Data, op: Op = Op.SUM) -> None:
        """As put_list, but combines each element atomically."""
        self._send_list(_core.ACCUMULATE, ranks, disps, data, op)

    def get_list(self, ranks: Data, disps: Data, out: Data) -> None:
        """Gets out[i] from disps[i] on ranks[i]. It is ready after a flush or the epoch."""
        ranks, disps = self._places(ranks, disps)
        out = _arrays.packed_destination(out, self._dtype, disps.size)
        _core.operate_on_list(self, _core.GET, ranks, disps, out, Op.NO_OP)

    def counter_value(self, counter: int = 0) -> int:
        """How many notifying operations have raised this counter here."""
        return _core.counter_value(self, counter)

    def counter_wait(self, counter: int, at_least: int, timeout: float | None = None) -> bool:
        """Waits for a counter to reach `at_least`. False if `timeout` seconds pass first."""
        return _core.counter_wait(self, counter, _natural(at_least, "at_least"), _seconds(timeout))

    def counter_wait_any(
        self, goals: Mapping[int, int], timeout: float | None = None
    ) -> int | None:
        """Returns the first counter that reaches its goal, or None after `timeout` seconds."""
        counters = _arrays.integers(list(goals), np.intc)
        counts = _arrays.integers(list(goals.values()), np.uint64)
        index = _core.counter_wait_any(self, counters, counts, _seconds(timeout))
        return None if index is None else int(counters.flat[index])

    def wait_until(self, disp: int, compare: str, value: int, timeout: float | None = None) -> bool:
        """Waits until an integer of this rank's array is "==", "<", ">=" and so on to `value`."""
        if compare not in COMPARISONS:
            raise ValueError(f"`compare` is one of {' '.join(COMPARISONS)}, not {compare!r}")
        _arrays.element_of(self._dtype)
        operand = self._source(operator.index(value))
        disp = _natural(disp, "disp")
        return _core.wait_until(self, disp, COMPARISONS[compare], operand, _seconds(timeout))

    def _places(self, ranks: Data, disps: Data) -> tuple[Array, Array]:
        _arrays.element_of(self._dtype)
        both = _arrays.integers(ranks, np.intc), _arrays.integers(disps, np.uintp)
        ranks, disps = (np.asarray(each, order="C") for each in np.broadcast_arrays(*both))
        return ranks, disps

    def _send_list(self, action: int, ranks: Data, disps: Data, data: Data, op: Op) -> None:
        ranks, disps = self._places(ranks, disps)
        data = np.asarray(np.broadcast_to(self._source(data), disps.shape), order="C")
        _core.operate_on_list(self, action, ranks, disps, data, op)

    # The extension calls the rest, for arguments that it cannot use as they are.

    def _source(self, data: Data) -> Array:
        return _arrays.source(data, self._dtype)

    def _destination(self, out: Data) -> Array:
        return _arrays.destination(out, self._dtype)

    def _locate(self, rank: int, where: Where, local: Array) -> tuple[int, Shape, Shape]:
        disp, shape, strides = _arrays.select(self.shape(rank), where)
        is_flat = local.ndim <= 1 and local.size == math.prod(shape)
        if local.shape != shape and not is_flat:
            raise ValueError(f"the index selects shape {shape}, but the array has {local.shape}")
        return disp, shape, tuple(stride * local.itemsize for stride in strides)
