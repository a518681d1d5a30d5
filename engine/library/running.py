"""Running the engine for a Python caller: Ctrl+C stops it, and a refusal is a ValueError."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from svr_lab.engine.errors import Refusal
from svr_lab.engine.interruption import interruptible
from svr_lab.engine.progress import Progress

T = TypeVar("T")


@contextmanager
def refusals_as_value_errors() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        hint = " Pass force=True to replace it." if refusal.flag == "--force" else ""
        raise ValueError(f"{refusal}{hint}") from None


def run(work: Callable[[Progress], T], brief: bool = False) -> T:
    """Work that is `brief` is spared the cost of a thread."""
    with refusals_as_value_errors():
        return work(Progress()) if brief else interruptible(work, Progress())
