"""What teams, windows and queues have in common."""

from types import TracebackType
from typing import TypeVar

Self = TypeVar("Self", bound="Owned")


class Owned:
    """Frees itself at the end of a `with` block.

    An exception leaves it open: the other ranks are elsewhere, so a collective call would hang.
    """

    def free(self) -> None:
        raise NotImplementedError

    def __enter__(self: Self) -> Self:  # noqa: PYI019 - typing.Self is new in 3.11
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if kind is None:
            self.free()
