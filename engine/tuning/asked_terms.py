"""The terms that the user has added, fixed or removed."""

from dataclasses import dataclass

from svr_lab.engine.errors import Refusal
from svr_lab.engine.gp.hyperparameters import Hyperparameters
from svr_lab.engine.kernels.expression import S
from svr_lab.engine.kernels.kernel import Term
from svr_lab.engine.kernels.linear import Linear
from svr_lab.engine.kernels.periodic import Periodic
from svr_lab.engine.svr.settings import TermKind
from svr_lab.engine.tuning import given, terms
from svr_lab.engine.tuning.candidate import with_noise
from svr_lab.engine.tuning.study import Study


@dataclass(frozen=True)
class AskedTerms:
    study: Study

    def wants(self, kind: TermKind, place: int | None = None) -> bool | None:
        """Whether the sum must have a term or lack it, if that was said. An effect is that of a feature's input."""
        study = self.study
        name = "" if place is None else study.samples.inputs[study.features[study.used[place]].input].name
        return given.wants(study.settings, kind, name)

    def of(self, product: tuple[Term, ...], place: int) -> bool | None:
        """The same for what a product does along one of its features. A cycle is settled when it is added."""
        features = [self.study.features[self.study.used[each]] for term in product for each in term.columns]
        if any(isinstance(term, Periodic) for term in product) or any(each.kind == "weekday" for each in features):
            return (place in product[0].columns and any(length for _, length in self.study.settings.periods)) or None
        if isinstance(product[0], Linear):
            return self.wants("line")
        if product[0].profile == S or len({each.input for each in features}) == 1:
            return self.wants("effect", place)
        return self.wants("joint")

    def obeyed(self, start: Hyperparameters, size: float) -> Hyperparameters:
        """Without what was removed. `size` is for the slopes that stand in if that was every curved term."""
        kept, place = list[list[int]](), 0
        for product in start.kernel.products:
            first, place = place, place + len(product)
            allowed = [
                index for index, column in enumerate(product[0].columns) if self.of(product, column) is not False
            ]
            if 0 < len(allowed) < len(product[0].columns):
                start = start.narrowed(first, allowed)
            kept += [list(range(first, place))] if allowed else []
        if kept:
            return start.keeping(kept)
        if self.study.numbers and self.wants("line") is not False:
            return with_noise(terms.slopes(self.study.numbers, size), self.study)
        raise Refusal("Every term has been removed, so there is nothing left to fit: put one back.")
