"""What the search compared and why each choice was made. Explanations only put this into words."""

from dataclasses import dataclass
from typing import Literal

# A choice won a comparison, was given by the user, was forced by the table's size, follows from the theory, or was
# read from the data with nothing to compare.
Basis = Literal["won", "given", "forced", "theory", "measured"]


@dataclass(frozen=True)
class Trial:
    """A candidate's error on left-out rows, in the target's units, and its lead over the best before it."""

    name: str
    error: float
    lead: float = 0.0


@dataclass(frozen=True)
class Decision:
    """`figures` are numbers by name, and `subjects` the columns or rows concerned.

    It no longer `stands` once a later choice has done away with what it was about.
    """

    question: str
    chosen: str
    basis: Basis
    trials: tuple[Trial, ...] = ()
    figures: tuple[tuple[str, float], ...] = ()
    subjects: tuple[str, ...] = ()
    stands: bool = True

    def __getitem__(self, name: str) -> float:
        return dict(self.figures).get(name, 0.0)

    @property
    def rivals(self) -> list[str]:
        return list(dict.fromkeys(trial.name for trial in self.trials if trial.name != self.chosen))


@dataclass(frozen=True)
class Record:
    decisions: tuple[Decision, ...] = ()

    def about(self, question: str) -> Decision | None:
        """The last word on a question, if it still stands."""
        return next((each for each in reversed(self.decisions) if each.question == question and each.stands), None)


NO_RECORD = Record()


def decided(question: str, chosen: str, basis: Basis, subjects: tuple[str, ...] = (), **figures: float) -> Decision:
    return Decision(question, chosen, basis, (), tuple((name, float(each)) for name, each in figures.items()), subjects)
