"""The document with no threads and no clock: work is done only when its turn is taken, so any order can be staged."""

from collections import deque
from collections.abc import Callable

from svr_lab.engine.document.editing import EditableDocument
from svr_lab.engine.document.keeper import Keeper
from svr_lab.engine.document.lanes import Job, Lane
from svr_lab.engine.document.state import Event
from svr_lab.engine.storage.project import Project

Turns = deque[Callable[[], None]]


class SynchronousLane(Lane):
    """Running a job is one turn, and each of its reports another."""

    def __init__(self, turns: Turns, *, keeps_all: bool = False) -> None:
        super().__init__(keeps_all=keeps_all)
        self._turns = turns

    def start(self, job: Job) -> None:
        self._turns.append(job.run)

    def post(self, call: Callable[[], None]) -> None:
        self._turns.append(call)


class SynchronousDocument(EditableDocument):
    """`events` lists what it has announced."""

    def __init__(self, project: Project) -> None:
        self.events: list[tuple[str, ...]] = []
        self._turns: Turns = deque()
        super().__init__(project, SynchronousLane(self._turns), SynchronousLane(self._turns))
        self.keeper = Keeper(self, SynchronousLane(self._turns, keeps_all=True))

    def announce(self, event: Event, *words: str) -> None:
        self.events.append((event, *words))

    def wait_for_rest(self) -> None:
        """The user is taken to pause when no other turn is left."""

    def take_turn(self) -> bool:
        """Do the next piece of work, and say whether there was any."""
        if not self._turns:
            self.at_rest()
        if not self._turns:
            return False
        self._turns.popleft()()
        return True

    def settle(self) -> None:
        while self.take_turn():
            pass
