from collections.abc import Callable
from typing import Any, Literal, NoReturn, SupportsIndex, overload

from ._arrays import Array, Data, Where

version: str
OSC_ERR_ARG: int
OSC_ERR_RANK: int
OSC_ERR_RANGE: int
OSC_ERR_TYPE: int
OSC_ERR_OP: int
OSC_ERR_SYNC: int
OSC_ERR_NO_MEMORY: int
OSC_ERR_TIMEOUT: int
OSC_ERR_PEER_FAILED: int
OSC_BOOL: int
OSC_INT8: int
OSC_INT16: int
OSC_INT32: int
OSC_INT64: int
OSC_UINT8: int
OSC_UINT16: int
OSC_UINT32: int
OSC_UINT64: int
OSC_FLOAT16: int
OSC_FLOAT: int
OSC_DOUBLE: int
OSC_LONG_DOUBLE: int
OSC_FLOAT_COMPLEX: int
OSC_DOUBLE_COMPLEX: int
OSC_LONG_DOUBLE_COMPLEX: int
OSC_INT16_INT: int
OSC_INT32_INT: int
OSC_INT64_INT: int
OSC_FLOAT_INT: int
OSC_DOUBLE_INT: int
OSC_LONG_DOUBLE_INT: int
OSC_SUM: int
OSC_PROD: int
OSC_MIN: int
OSC_MAX: int
OSC_MINLOC: int
OSC_MAXLOC: int
OSC_LAND: int
OSC_LOR: int
OSC_LXOR: int
OSC_BAND: int
OSC_BOR: int
OSC_BXOR: int
OSC_REPLACE: int
OSC_NO_OP: int
OSC_MODE_NOCHECK: int
OSC_MODE_NOSTORE: int
OSC_MODE_NOPUT: int
OSC_MODE_NOPRECEDE: int
OSC_MODE_NOSUCCEED: int
OSC_EQ: int
OSC_NE: int
OSC_LT: int
OSC_LE: int
OSC_GT: int
OSC_GE: int
OSC_AUTO: int
OSC_NEVER: int
OSC_ALWAYS: int
OSC_ROUTE_SELF: int
OSC_ROUTE_MAPPED: int
OSC_ROUTE_RDMA: int
OSC_ROUTE_MESSAGE: int
PUT: int
GET: int
ACCUMULATE: int
BARRIER: int
BROADCAST: int
ALLGATHER: int
ALLREDUCE: int
ALLGATHERV: int
ALLTOALL: int
ALLTOALLV: int
REDUCE: int
SCAN: int
EXSCAN: int
IBARRIER: int
IALLREDUCE: int

class Handle:
    @property
    def _is_open(self) -> bool: ...

class Request(Handle):
    def test(self) -> bool: ...
    def wait(self) -> None: ...

class Window(Handle):
    @overload
    def put(
        self,
        rank: SupportsIndex,
        where: Where,
        data: Data,
        *,
        notify: int | None = None,
        request: Literal[False] = False,
    ) -> None: ...
    @overload
    def put(
        self,
        rank: SupportsIndex,
        where: Where,
        data: Data,
        *,
        notify: int | None = None,
        request: Literal[True],
    ) -> Request: ...
    @overload
    def get(
        self,
        rank: SupportsIndex,
        where: Where,
        out: Data,
        *,
        notify: int | None = None,
        request: Literal[False] = False,
    ) -> None: ...
    @overload
    def get(
        self,
        rank: SupportsIndex,
        where: Where,
        out: Data,
        *,
        notify: int | None = None,
        request: Literal[True],
    ) -> Request: ...
    @overload
    def accumulate(
        self,
        rank: SupportsIndex,
        where: Where,
        data: Data,
        op: int = 0,
        *,
        scale: complex | None = None,
        notify: int | None = None,
        request: Literal[False] = False,
    ) -> None: ...
    @overload
    def accumulate(
        self,
        rank: SupportsIndex,
        where: Where,
        data: Data,
        op: int = 0,
        *,
        scale: complex | None = None,
        notify: int | None = None,
        request: Literal[True],
    ) -> Request: ...
    @overload
    def get_accumulate(
        self,
        rank: SupportsIndex,
        where: Where,
        data: Data,
        out: Data,
        op: int = 0,
        *,
        notify: int | None = None,
        request: Literal[False] = False,
    ) -> None: ...
    @overload
    def get_accumulate(
        self,
        rank: SupportsIndex,
        where: Where,
        data: Data,
        out: Data,
        op: int = 0,
        *,
        notify: int | None = None,
        request: Literal[True],
    ) -> Request: ...
    def flush(self, rank: SupportsIndex, /) -> None: ...
    def flush_local(self, rank: SupportsIndex, /) -> None: ...
    def unlock(self, rank: SupportsIndex, /) -> None: ...
    def order(self, rank: SupportsIndex, /) -> None: ...
    def flush_all(self) -> None: ...
    def flush_local_all(self) -> None: ...
    def unlock_all(self) -> None: ...
    def complete(self) -> None: ...
    def wait(self) -> None: ...
    def sync(self) -> None: ...
    def test(self) -> bool: ...
    def notify(self, rank: SupportsIndex, counter: int = 0, /) -> None: ...

def init(
    world: Handle,
    timeout: float,
    progress_thread: int,
    use_rdma: int,
    fragment_size: int,
    rank: int = ...,
    size: int = ...,
    allgather: Callable[[bytes], bytes] = ...,
    /,
) -> None: ...
def abort(world: Handle, status: int, /) -> NoReturn: ...
def progress(world: Handle, /) -> None: ...
def allocate(world: Handle, size: int, /) -> Array: ...
def place(team: Handle, /) -> tuple[int, int]: ...
def rank_failed(team: Handle, rank: int, /) -> bool: ...
def team_split(parent: Handle, team: Handle, color: int, key: int, /) -> None: ...
def team_split_host(parent: Handle, team: Handle, /) -> None: ...
def team_create(parent: Handle, team: Handle, ranks: Array, tag: int, /) -> None: ...
def team_free(team: Handle, /) -> None: ...
def collective(
    team: Handle,
    kind: int,
    source: Array | None = ...,
    result: Array | None = ...,
    element: int = ...,
    op: int = ...,
    root: int = ...,
    source_bytes: Array | None = ...,
    result_bytes: Array | None = ...,
    /,
) -> Any: ...
def win_create(
    world: Handle,
    team: Handle,
    win: Window,
    array: Array,
    element: int,
    turn: int,
    options: tuple[int, ...],
    /,
) -> None: ...
def win_free(win: Window, /) -> None: ...
def win_route(win: Window, rank: int, /) -> int: ...
def win_set_name(win: Window, name: str, /) -> None: ...
def fence(win: Window, mode: int, /) -> None: ...
def post(win: Window, ranks: Array, mode: int, /) -> None: ...
def start(win: Window, ranks: Array, mode: int, /) -> None: ...
def lock(win: Window, rank: int, shared: bool, mode: int, /) -> None: ...
def lock_all(win: Window, mode: int, /) -> None: ...
def counter_value(win: Window, counter: int, /) -> int: ...
def counter_wait(win: Window, counter: int, goal: int, seconds: float, /) -> bool: ...
def counter_wait_any(
    win: Window, counters: Array, goals: Array, seconds: float, /
) -> int | None: ...
def wait_until(win: Window, disp: int, compare: int, value: Array, seconds: float, /) -> bool: ...
def compare_and_swap(win: Window, rank: int, disp: int, values: Array, /) -> None: ...
def operate_on_list(
    win: Window, action: int, ranks: Array, disps: Array, array: Array, op: int, /
) -> None: ...
def queue_create(
    team: Handle, queue: Handle, handler: Callable[[int, bytes], object], /
) -> None: ...
def queue_send(queue: Handle, rank: int, data: Data, /) -> None: ...
def queue_poll(queue: Handle, /) -> int: ...
def queue_quiesce(queue: Handle, /) -> None: ...
def queue_free(queue: Handle, /) -> None: ...
