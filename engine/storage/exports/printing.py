"""A kernel's formulas as text in another language."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from svr_lab.engine.kernels.expression import Expression, walk
from svr_lab.engine.kernels.kernel import Term
from svr_lab.engine.solvers.expansion import Expansion

Factor = Callable[[Mapping[str, str]], str]
Language = dict[str, Callable[..., str]]

_ARITHMETIC = {"add": "({} + {})", "subtract": "({} - {})", "multiply": "({} * {})", "divide": "({} / {})"}


def language(templates: Mapping[str, str], **operations: Callable[..., str]) -> Language:
    """Every result is safe as an operand: a name, a call, or in brackets."""
    return {name: template.format for name, template in {**_ARITHMETIC, **templates}.items()} | operations


def literal(value: float | None) -> str:
    """Text from which Python and C read back the very same number."""
    return "None" if value is None else repr(float(value))


def operand(value: float) -> str:
    return f"({literal(value)})" if value < 0 else literal(value)


class Printed:
    """A term's two formulas, with its settings put in. If the function's terms cancel, the profile is less its peak."""

    def __init__(self, term: Term, function: Expansion, words: Language) -> None:
        inputs, self._words = function.centres.shape[1], words
        self.term, self.columns, self.weights = term, term.indices(inputs).tolist(), term.weights(inputs).tolist()
        self.peak = term.amplitude * term.peak * function.cancels
        profile = term.profile_less_peak() if function.cancels else term.profile
        self.pair = partial(self._text, term.pair.given(term.numbers))
        self.profile = partial(self._text, term.amplitude * profile.given(term.numbers))

    def _text(self, formula: Expression, **symbols: Any) -> str:
        return walk(formula, self._words, symbols)


def printed_terms(function: Expansion, words: Language) -> list[list[Printed]]:
    return [[Printed(term, function, words) for term in product] for product in function.kernel.expanded]


def whole_kernel(products: list[list[Printed]], names: list[str], number: Callable[[float], str] = operand) -> str:
    """The kernel, less its peak where the terms are, from the `names` of their values in order."""
    remaining, summands = iter(names), []
    for first, *rest in products:
        text, peak = next(remaining), first.peak
        for term in rest:
            own = next(remaining)
            text = f"{text} * ({own} + {number(term.peak)})" if term.peak else f"{text} * {own}"
            text, peak = f"({text} + {number(peak)} * {own})" if peak else text, peak * term.peak
        summands.append(text)
    return " + ".join(summands)
