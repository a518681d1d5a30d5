"""The list in which the user keeps, removes and adds terms, and the changes of settings that each of those makes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from svr_lab.engine.data.table import Heading
from svr_lab.engine.insight.terms import by_size, fitted_name, name_of, terms_of
from svr_lab.engine.kernels.linear import Linear
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.parts import Part, PartKind
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.changing import with_cycles, with_term


@dataclass(frozen=True)
class Entry:
    """`input` names that of an effect or a cycle. A cycle with a `period` of 0 stands for all cycles.

    It is `kept` or not if the user said so, and otherwise on auto.
    """

    kind: PartKind
    input: str = ""
    period: float = 0.0
    kept: bool | None = None
    # What the fit calls it, if it has it.
    found_as: str = field(default="", compare=False)

    @property
    def key(self) -> tuple[PartKind, str, float]:
        return self.kind, self.input, self.period

    def name(self, inputs: Sequence[Heading]) -> str:
        if self.found_as:
            return self.found_as
        if self.kind == "cycle" and not self.period:
            return "Cycles"
        named = (each for each in inputs if (each.name == self.input if self.input else each.kind == "date"))
        return name_of(Part(self.kind, (0,), self.period, Linear()), [next(named, Heading(self.input))])


def found_entries(fit: Fit, progress: Progress | None = None) -> tuple[Entry, ...]:
    """The largest first."""
    parts, inputs = terms_of(fit.model), fit.samples.inputs
    parts = [term.part for term in by_size(fit, parts, progress)] if len(parts) > 1 else parts
    own = (inputs[part.inputs[0]].name if part.kind in ("effect", "cycle") else "" for part in parts)
    return tuple(
        Entry(part.kind, name, float(f"{part.period:.12g}"), found_as=fitted_name(part, fit))
        for part, name in zip(parts, own, strict=True)
    )


def entries(found: Sequence[Entry], settings: Settings) -> list[Entry]:
    """Those that were found, with what the user has said of them, and then the others that the user has named."""
    time = next((entry.input for entry in found if entry.kind == "cycle"), "")
    given = [Entry(kind, name, 0.0, kept) for kind, name, kept in settings.terms]
    given += [Entry("cycle", (name or time) * bool(length), length, bool(length)) for name, length in settings.periods]
    said = {replace(entry, period=float(f"{entry.period:.12g}")).key: entry for entry in given}
    present = [entry for entry in found if entry.key in said or entry.kind != "cycle" or not settings.periods]
    named = {entry.key: entry for entry in present}
    said = {key: replace(entry, found_as=named.get(key, entry).found_as) for key, entry in said.items()}
    return list((named | said).values())


def changes_for(entry: Entry, kept: bool | None, listed: Sequence[Entry], settings: Settings) -> dict[str, Any]:
    """To keep, add or remove a term, or with None put it on auto. Cycles are given all together, or not at all."""
    if entry.kind != "cycle":
        return {"terms": with_term(settings.terms, entry.kind, entry.input, kept)}
    if kept is None or (kept and not entry.period):
        return {"periods": ()}
    others = [
        each for each in listed if each.kind == "cycle" and each.input in (entry.input, "") and each.key != entry.key
    ]
    lengths = [each.period for each in (*others, *[entry] * kept) if each.period]
    return {"periods": with_cycles(entry.input, lengths)}


def holding(listed: Sequence[Entry], settings: Settings) -> dict[str, Any]:
    """The changes that keep every term that is on auto."""
    changes: dict[str, Any] = {"terms": settings.terms, "periods": settings.periods}
    for entry in listed:
        if entry.kept is None:
            changes |= changes_for(entry, True, listed, replace(settings, **changes))
    return changes
