"""The workbook's formulas. They refer to cells and named ranges, and never hold users' text.

One prediction is one SUMPRODUCT over all the centres, so a row can be copied down and needs no array entry.
`MMULT(matrix, weights)` is a weighted sum of each of a matrix's rows.
"""

from collections.abc import Mapping

from svr_lab.engine.data.moments import DAY
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.storage.exports.printing import Factor, Printed, language, printed_terms, whole_kernel
from svr_lab.engine.svr.encoding import FIRST_WEEKDAY, Feature
from svr_lab.engine.svr.transform import FURTHEST_TAIL, Transform

# The day on which spreadsheets start 1970, and the decimals of a second that their dates can hold.
EPOCH_DAY = 25569
SECOND_DECIMALS = 5

# MIN and MAX would reduce a whole array, and spreadsheets have neither expm1 nor log1p.
_TEMPLATES = {
    "power": "({}^{})",
    "abs": "ABS({})",
    "square": "({}^2)",
    "sqrt": "SQRT({})",
    "exp": "EXP({})",
    "sinh": "SINH({})",
    "asinh": "ASINH({})",
    "floor": "INT({})",
    "expm1": "(2*TANH({0}/2)/(1-TANH({0}/2)))",
    "log1p": "(2*ASINH({0}/2/SQRT(1+{0})))",
    "sinpi": "SIN(PI()*{})",
    "minimum": "(({0}+{1}-ABS({0}-{1}))/2)",
    "maximum": "(({0}+{1}+ABS({0}-{1}))/2)",
    "greater": "(1*({}>{}))",
}


def seconds_of(cell: str) -> str:
    return f"ROUND(({cell}-{EPOCH_DAY})*86400,{SECOND_DECIMALS})"


def encoded(value: str, feature: Feature) -> str:
    if feature.kind == "weekday":
        return f"MOD(INT({value}/{DAY:.0f})+{FIRST_WEEKDAY},7)"
    return f"IF({value}={feature.level},1,0)" if feature.kind == "level" else value


def scaled(value: str, transform: Transform, row: int) -> str:
    """`row` is the transform's row on the Scaling sheet."""
    centre, gain, origin, knee, middle, width = _scaling_cells(row)
    if transform.knee is not None:
        value = f"ASINH(({value}-{origin})/{knee})"
    if transform.width is not None:
        value = f"1/(1+EXP(MIN(({middle}-{value})/{width},{FURTHEST_TAIL:g})))"
    return f"({value}-{centre})*{gain}"


def unscaled(value: str, transform: Transform, row: int) -> str:
    centre, gain, origin, knee, *_ = _scaling_cells(row)
    value = f"({value})/{gain}+{centre}"
    return value if transform.knee is None else f"{origin}+{knee}*SINH({value})"


def _scaling_cells(row: int) -> list[str]:
    return [f"Scaling!${column}${row + 1}" for column in "CDEFGH"]


class KernelFormulas:
    """Each term is a name, k_1, k_2 and so on, since written out a few would fill a cell's formula.

    Numbers go into cells, `constants`, as a formula keeps only 15 digits. `counts` are the lengths of its sums.
    """

    def __init__(self, function: Expansion) -> None:
        self.constants: dict[float, str] = {}
        self.counts: set[int] = set()
        self.words = language(_TEMPLATES, number=self._number, inner=self._inner)
        self._products = printed_terms(function, self.words)
        self.terms = [term for product in self._products for term in product]

    def total(self, prefix: str = "k") -> str:
        kernel = whole_kernel(
            self._products, [f"{prefix}_{place + 1}" for place in range(len(self.terms))], self._number
        )
        return f"SUMPRODUCT(coefficients*({kernel.replace(' ', '')}))"

    def term(self, term: Printed, centres: str, row: str, weights: str) -> str:
        """On the stretch of features that its columns span. Those between its own have a weight of 0."""
        pair = term.pair(x=centres, z=row)
        if not term.term.pair.given(term.term.numbers).symbols:
            pair = f"({pair}+0*{centres})"
        return term.profile(s=f"MMULT({pair},{weights})").replace(" ", "")

    def _number(self, value: float) -> str:
        if value == float(f"{value:.6g}") and 1e-4 <= abs(value or 1) < 1e6:
            return f"({value:g})" if value < 0 else f"{value:g}"
        return self.constants.setdefault(value, f"constant_{len(self.constants) + 1}")

    def _inner(self, count: str, left: Factor, right: Factor, symbols: Mapping[str, str]) -> str:
        self.counts.add(int(count))
        indexed = {**symbols, "index": f"indices_{count}"}
        return f"MMULT({left(indexed)}*{right(indexed)},ones_{count})"
