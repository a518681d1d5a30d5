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

    def of(self, product: tuple[Term, ...], places: tuple[int, ...]) -> list[bool | None]:
        """The same for what a product does along each of these features. A cycle is settled when it is added."""
        features = [self.study.features[self.study.used[each]] for term in product for each in term.columns]
        if any(isinstance(term, Periodic) for term in product) or any(each.kind == "weekday" for each in features):
            is_given = any(length for _, length in self.study.settings.periods)
            return [(is_given and place in product[0].columns) or None for place in places]
        if isinstance(product[0], Linear):
            return [self.wants("line")] * len(places)
        if product[0].profile == S or len({each.input for each in features}) == 1:
            return [self.wants("effect", place) for place in places]
        return [self.wants("joint")] * len(places)

    def obeyed(self, start: Hyperparameters, size: float) -> Hyperparameters:
        """Without what was removed. `size` is for the slopes that stand in if that was every curved term."""
        kept, place = list[list[int]](), 0
        for product in start.kernel.products:
            first, place = place, place + len(product)
            allowed = [index for index, said in enumerate(self.of(product, product[0].columns)) if said is not False]
            if 0 < len(allowed) < len(product[0].columns):
                start = start.narrowed(first, allowed)
            kept += [list(range(first, place))] if allowed else []
        if kept:
            return start.keeping(kept)
        if self.study.numbers and self.wants("line") is not False:
            return with_noise(terms.slopes(self.study.numbers, size), self.study)
        raise Refusal("Every term has been removed, so there is nothing left to fit: put one back.")
