"""Queues of small messages."""

from . import _core
from ._arrays import Data
from ._owned import Owned


class Queue(_core.Handle, Owned):
    """Messages that run a handler at their target. Made by Team.queue; for one thread at a time.

    Handlers run inside send, poll and quiesce, which then raise what a handler raised.
    """

    def send(self, rank: int, data: Data) -> None:
        """Copies a contiguous buffer for `rank`, which handles this rank's messages in order."""
        _core.queue_send(self, rank, data)

    def poll(self) -> int:
        """Sends what is gathered, handles what has arrived, and says how many that was."""
        return _core.queue_poll(self)

    def quiesce(self) -> None:
        """Collective. Returns once all messages are handled, and those that handlers sent."""
        _core.queue_quiesce(self)

    def free(self) -> None:
        """Collective. Quiesces first."""
        if self._is_open:
            _core.queue_free(self)
