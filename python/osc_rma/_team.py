"""Teams of ranks: their collective calls, and the windows and queues that they make."""

import itertools
import math
import operator
import sys
import zlib
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike

from . import _arrays, _core
from ._arrays import Array, Data, DType, Shape
from ._constants import Op, use
from ._errors import ArgumentError
from ._owned import Owned
from ._queue import Queue
from ._window import Window

_FAILED = -1
_serials = itertools.count()


def _window_options(
    *,
    use_mapping: bool | None = None,
    use_rdma: bool | None = None,
    coalesce: bool | None = None,
    eager_limit: int = 0,
    notify_counters: int = 0,
    no_locks: bool = False,
    hardware_atomics: bool = False,
) -> tuple[int, ...]:
    return (
        use("use_mapping", use_mapping),
        use("use_rdma", use_rdma),
        use("coalesce", coalesce),
        _arrays.integers(eager_limit, np.uintp).item(),
        _arrays.integers(notify_counters, np.intc).item(),
        no_locks,
        hardware_atomics,
    )


def _signature(dtype: DType) -> int:
    return zlib.crc32(repr(dtype.descr).encode())


def _plain(array: Array) -> Any:
    """A number for a number."""
    return array.item() if array.ndim == 0 else array


class Team(_core.Handle, Owned):
    """An ordered set of ranks. All members make its collective calls in the same order."""

    rank: int
    """This rank's number, from 0."""
    size: int
    _world: "Team"

    def _settle(self, world: "Team") -> "Team":
        self.rank, self.size = _core.place(self)
        self._world = world
        return self

    def __repr__(self) -> str:
        return f"<osc_rma.Team: rank {self.rank} of {self.size}>"

    def abort(self, status: int = 1) -> NoReturn:
        """Ends every rank of the job. Not collective."""
        for stream in sys.stdout, sys.stderr:
            with suppress(OSError, ValueError, AttributeError):  # closed, or None
                stream.flush()
        _core.abort(self._world, status)

    def progress(self) -> None:
        """Serves peers. Needed only without the progress thread."""
        _core.progress(self._world)

    def rank_failed(self, rank: int) -> bool:
        """Whether `rank` is known to have died or become unreachable."""
        return _core.rank_failed(self, rank)

    def split(self, color: int | None, key: int = 0) -> "Team | None":
        """Collective. Ranks of one color form a team, ordered by `key`. None gives None."""
        team = Team()
        _core.team_split(self, team, -1 if color is None else color, key)
        return team._settle(self._world) if team._is_open else None

    def split_host(self) -> "Team":
        """Collective. Ranks that can share memory form a team."""
        team = Team()
        _core.team_split_host(self, team)
        return team._settle(self._world)

    def create(self, ranks: Sequence[int], tag: int = 0) -> "Team":
        """A team of those ranks. Collective over them alone, so others may have died."""
        team = Team()
        _core.team_create(self, team, _arrays.integers(ranks, np.intc), tag)
        return team._settle(self._world)

    def free(self) -> None:
        """Its windows stay usable. The world is not freed until the process exits."""
        if self._is_open and self is not self._world:
            _core.team_free(self)

    def allocate(
        self, shape: int | Collection[int], dtype: DTypeLike = float, **options: bool | int | None
    ) -> Window:
        """Collective. A window over new arrays of zeros, whose shapes may differ by rank.

        This is the fastest kind. The options are the fields of osc_win_options.
        """
        return self._make_window(lambda: self._zeros(shape, np.dtype(dtype)), options)

    def expose(self, array: Data, **options: bool | int | None) -> Window:
        """Collective. A window over the program's own contiguous array."""
        return self._make_window(lambda: _arrays.packed_destination(array), options)

    def queue(self, handler: Callable[[int, bytes], object]) -> Queue:
        """Collective. A queue whose messages run handler(source, data) here."""
        if not callable(handler):
            raise TypeError(f"the handler must be callable, and {handler!r} is not")
        queue = Queue()
        _core.queue_create(self, queue, handler)
        return queue

    def barrier(self) -> None:
        """Returns once every member has called it. Completes no one-sided operation."""
        _core.collective(self, _core.BARRIER)

    def broadcast(self, array: Data, root: int = 0) -> None:
        """Copies the array of `root` into that of every other member."""
        is_root = self.rank == root
        packed = _arrays.packed_source(array) if is_root else _arrays.packed_destination(array)
        _core.collective(self, _core.BROADCAST, packed, None, 0, 0, root)

    def allgather(self, data: Data) -> Array:
        """Every member's data, stacked along a new first axis."""
        mine = _arrays.packed_source(data)
        result = np.empty((self.size, *mine.shape), mine.dtype)
        _core.collective(self, _core.ALLGATHER, mine, result)
        return result

    def allgatherv(self, data: Data) -> list[Array]:
        """Every member's elements, of one dtype and any number, as flat arrays."""
        mine = _arrays.packed_source(data)
        counts = self._counts(self.allgather([mine.size, _signature(mine.dtype)]))
        result = np.empty(counts.sum(), mine.dtype)
        sizes = (counts * mine.itemsize).astype(np.uintp)
        _core.collective(self, _core.ALLGATHERV, mine, result, 0, 0, 0, None, sizes)
        return np.split(result, counts.cumsum()[:-1])

    def alltoall(self, data: Data) -> Array:
        """Sends data[r] to rank r, and returns an array whose [r] came from rank r."""
        mine = _arrays.packed_source(data)
        if mine.shape[:1] != (self.size,):
            raise ValueError(f"the first axis must have size {self.size}, unlike {mine.shape}")
        result = np.empty_like(mine)
        _core.collective(self, _core.ALLTOALL, mine, result)
        return result

    def alltoallv(self, blocks: Sequence[Data]) -> list[Array]:
        """The same for flat arrays of one dtype and any lengths."""
        if len(blocks) != self.size:
            raise ValueError(f"{self.size} blocks are needed, not {len(blocks)}")
        parts = [_arrays.source(block).ravel() for block in blocks]
        mine = np.concatenate([part for part in parts if part.size > 0] or parts)
        counts = self._counts(self.alltoall([[p.size, _signature(mine.dtype)] for p in parts]))
        result = np.empty(counts.sum(), mine.dtype)
        sent = np.array([part.size * mine.itemsize for part in parts], np.uintp)
        received = (counts * mine.itemsize).astype(np.uintp)
        _core.collective(self, _core.ALLTOALLV, mine, result, 0, 0, 0, sent, received)
        return np.split(result, counts.cumsum()[:-1])

    def allreduce(self, data: Data, op: Op = Op.SUM, out: Data = None) -> Any:
        """Combines the members' numbers or arrays. `out` may be `data`."""
        return _plain(self._reduce(_core.ALLREDUCE, data, op, out)[0])

    def reduce(self, data: Data, op: Op = Op.SUM, root: int = 0, out: Data = None) -> Any:
        """The same, but ranks other than `root` get None."""
        result = self._reduce(_core.REDUCE, data, op, out, root)[0]
        return _plain(result) if self.rank == root else None

    def scan(self, data: Data, op: Op = Op.SUM, out: Data = None) -> Any:
        """Combines the data of ranks 0 to this one."""
        return _plain(self._reduce(_core.SCAN, data, op, out)[0])

    def exscan(self, data: Data, op: Op = Op.SUM, out: Data = None) -> Any:
        """The same without this rank's own. Rank 0 gets zeros, or `out` as it was."""
        return _plain(self._reduce(_core.EXSCAN, data, op, out)[0])

    def ibarrier(self) -> _core.Request:
        """Begins a barrier."""
        request: _core.Request = _core.collective(self, _core.IBARRIER)
        return request

    def iallreduce(self, data: Data, out: Data, op: Op = Op.SUM) -> _core.Request:
        """Begins an allreduce into `out`."""
        request: _core.Request = self._reduce(_core.IALLREDUCE, data, op, out)[1]
        return request

    def _reduce(self, kind: int, data: Data, op: Op, out: Data, root: int = 0) -> tuple[Array, Any]:
        if out is None:
            mine = _arrays.packed_source(data)
            result = np.zeros(mine.shape, mine.dtype)
        else:
            mine = _arrays.packed_source(data, _arrays.destination(out).dtype)
            result = _arrays.packed_destination(out, mine.dtype, mine.size)
        element = _arrays.element_of(mine.dtype)
        return result, _core.collective(self, kind, mine, result, element, op, root)

    def _counts(self, offers: Array) -> Array:
        """The first column. The second is each rank's dtype, on which all must agree."""
        counts, signatures = offers.T
        if (signatures != signatures[0]).any():
            other = int((signatures != signatures[0]).argmax())
            raise ArgumentError(f"ranks 0 and {other} give different dtypes")
        return np.array(counts)

    def _zeros(self, shape: Any, dtype: DType) -> Array:
        _arrays.check_transferable(dtype)
        lengths = [operator.index(length) for length in np.ravel(np.array(shape, object))]
        size = math.prod(lengths) * dtype.itemsize
        if min(lengths, default=0) < 0 or size > sys.maxsize:
            raise ValueError(f"no array can have shape {shape}")
        return np.ndarray(lengths, dtype, _core.allocate(self._world, size).data)

    def _make_window(self, make_array: Callable[[], Array], options: dict[str, Any]) -> Window:
        """When one rank fails, all fail."""
        try:
            array, chosen = make_array(), _window_options(**options)
        except Exception:
            self.allgather([_FAILED, 0])
            raise
        win = Window(array, self._shapes(array))
        # A view of its own, since the program can change the shape or dtype of `array`.
        element = _arrays.ELEMENTS.get(array.dtype, 0)
        _core.win_create(self._world, self, win, array.view(), element, self._turn(), chosen)
        return win

    def _turn(self) -> int:
        """A number that no other window of the job has. At exit all ranks free in this order.

        The order of making will not do, since with threads it may differ by rank.
        """
        return int(self.allreduce(next(_serials) * self._world.size + self._world.rank, Op.MAX))

    def _shapes(self, array: Array) -> list[Shape]:
        offers = self.allgather([array.ndim, _signature(array.dtype)])
        if offers[:, 0].min() == _FAILED:
            raise ArgumentError(f"rank {offers[:, 0].argmin()} could not make its part of a window")
        dimensions = self._counts(offers).tolist()
        padded = self.allgather([*array.shape, *[0] * (1 + max(dimensions) - array.ndim)]).tolist()
        return [tuple(row[:count]) for row, count in zip(padded, dimensions, strict=True)]
