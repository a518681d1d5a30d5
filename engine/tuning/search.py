"""A search under way: the best candidate so far, and the record of what it was compared with."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace

from svr_lab.engine.arrays import root_mean_square
from svr_lab.engine.noise.shape import NoiseShape
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.svr.record import Decision, Trial
from svr_lab.engine.tuning import thresholds
from svr_lab.engine.tuning.candidate import Candidate
from svr_lab.engine.tuning.comparing import lead
from svr_lab.engine.tuning.study import Study


@dataclass(frozen=True)
class Stage:
    """`run` proposes candidates to the search, or records what it measures. `activity` is shown meanwhile."""

    name: str
    activity: str
    run: Callable[[Search], None]


class Search:
    """Stages that are named in `skipped` don't run, which is how the benchmark finds what each is worth."""

    def __init__(self, first: Candidate, progress: Progress, skipped: Collection[str] = ()) -> None:
        self.best, self.progress, self.skipped = first, progress, skipped
        self.decisions: list[Decision] = []
        # The lines and the shapes of a standard curve that were tried.
        self.shapes: list[Candidate] = []
        self.shape: NoiseShape | None = None
        self.log_ratio: Expansion | None = None
        self.lopsided = False

    @property
    def study(self) -> Study:
        return self.best.study

    @property
    def doubt(self) -> float:
        """On a standard curve: how many times noisier the data is under a shape that the evidence doesn't rule out."""
        best, doubt = self.best, 1.0
        for shape in self.shapes if self.study.is_standard_curve and not best.is_exact else ():
            behind = (best.log_evidence - best.plausibility) - (shape.log_evidence - shape.plausibility)
            weight = math.exp(min(thresholds.NOT_RULED_OUT - behind, 0.0))
            doubt = max(doubt, math.sqrt(1 + weight * max((shape.typical_noise / best.typical_noise) ** 2 - 1, 0.0)))
        return doubt

    def run(self, stages: Iterable[Stage], after_each: Callable[[Search], None] | None = None) -> None:
        stages = [stage for stage in stages if stage.name not in self.skipped]
        for done, stage in enumerate(stages):
            self.progress.report(done / len(stages), stage.activity)
            before = self.best
            stage.run(self)
            if after_each and self.best is not before:
                after_each(self)

    def fork(self, first: Candidate) -> Search:
        """A search from another start, whose record counts only if it is adopted."""
        return Search(first, self.progress.silent(), self.skipped)

    def offer(self, question: str, holder: str, name: str, challenger: Candidate, margin: float = 0.0) -> bool:
        """The challenger, which answers the question with `name`, becomes the best if it leads by the margin."""
        ahead, earlier = lead(challenger, self.best), self.about(question)
        trials = (*(earlier.trials if earlier else [_trial(holder, self.best, 0.0)]), _trial(name, challenger, ahead))
        decision = earlier or Decision(question, holder, "won")
        if won := ahead > margin:
            self.best, decision = challenger, replace(decision, chosen=name, basis="won")
        self.note(replace(decision, trials=trials))
        return won

    def offer_kernel(self, challenger: Candidate, margin: float = 0.0) -> bool:
        return self.offer("kernel", self.best.name, challenger.name, challenger, margin)

    def about(self, question: str) -> Decision | None:
        return next((each for each in self.decisions if each.question == question and each.stands), None)

    def has_won(self, question: str) -> bool:
        """Whether a challenger has."""
        return bool((found := self.about(question)) and found.trials and found.chosen != found.trials[0].name)

    def note(self, decision: Decision) -> None:
        earlier = self.about(decision.question)
        self.decisions = [*(each for each in self.decisions if each is not earlier), decision]

    def amend(self, question: str, **changes: object) -> None:
        if decision := self.about(question):
            self.note(replace(decision, **changes))  # type: ignore[arg-type]

    def supersede(self, *questions: str) -> None:
        self.decisions = [
            replace(each, stands=False) if each.question in questions else each for each in self.decisions
        ]


def _trial(name: str, candidate: Candidate, ahead: float) -> Trial:
    judged = candidate.study.inner & ~candidate.rows.aside
    return Trial(name, root_mean_square(candidate.errors[judged if judged.any() else ~judged]), ahead)
