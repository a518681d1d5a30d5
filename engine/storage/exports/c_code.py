"""A model as a C99 file that needs only libm. Users' text enters it only inside one comment."""

import math
import re
from collections.abc import Iterable, Mapping

from svr_lab.engine import __version__
from svr_lab.engine.data.table import Heading
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.storage.exports.portable import expansion_of, offset_of, scaling_of, sources_of
from svr_lab.engine.storage.exports.printing import Factor, language, literal, operand, printed_terms, whole_kernel
from svr_lab.engine.storage.plain_text import one_line
from svr_lab.engine.svr.model import Model
from svr_lab.engine.svr.transform import Transform

# The gap inside anything that would end the comment, open another, or start a trigraph.
COMMENT_HAZARD = re.compile(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)")
PLAIN_NUMBER = re.compile(r"[+-]?\d{1,15}(\.\d+)?")

PREDICT = """double svr_predict(const double *x)
{
    double z[FEATURES], sum = 0.0, value;
    int understood = 0;
    for (int j = 0; j < FEATURES; j++) {
        const struct scaling *s = &features[j].scaling;
        value = x[features[j].input];
        if (features[j].marks_level) {
            understood += value == features[j].level;
            value = value == features[j].level ? 1.0 : 0.0;
        } else {
            understood += isfinite(value) != 0;
        }
        if (s->knee != 0.0)
            value = asinh((value - s->origin) / s->knee);
        if (s->width != 0.0)
            value = 1 / (1 + exp(fmin((s->middle - value) / s->width, 700.0)));
        z[j] = (value - s->centre) * s->gain;
    }
    if (understood != INPUTS)
        return NAN;
    for (long i = 0; i < VECTORS; i++)
        sum += vectors[i][0] * kernel(z, &vectors[i][1]);
    value = (sum + offset) / target.gain + target.centre;
    if (target.knee != 0.0)
        value = target.origin + target.knee * sinh(value);
    return value < lowest ? lowest : value > highest ? highest : value;
}
"""


def c_source(model: Model) -> str:
    function = expansion_of(model)
    inputs = "".join(f" *   x[{index}]  {_described(heading)}\n" for index, heading in enumerate(model.inputs))
    codes = [category_codes(heading) for heading in model.inputs]
    scalings = "".join(
        f"    {{{column}, {'0, 0' if level is None else f'1, {codes[column][level]}'}, {_scaling(transform)}}},\n"
        for (column, level), transform in zip(sources_of(model), model.plan.inputs, strict=True)
    )
    vectors = "".join(
        f"    {_braced([coefficient, *centre.tolist()])},\n"
        for coefficient, centre in zip(function.coefficients.tolist(), function.centres, strict=True)
    )
    lowest, highest = (literal(end) if math.isfinite(end) else f"{'-' * (end < 0)}INFINITY" for end in model.plan.range)
    return f"""/* A support vector regression exported by SVR Lab {__version__}. C99; link with -lm.
 *
 * svr_predict(x) predicts {_described(model.target)} from
{inputs} *
 * It returns NAN if an input is not finite or is not one of its category's numbers.
 * It keeps no state, so any thread may call it.
 */

#include <math.h>

double svr_predict(const double *x);

enum {{ INPUTS = {len(model.inputs)}, FEATURES = {len(model.plan.inputs)}, VECTORS = {len(function.centres)} }};

/* A knee or a width of 0 means that the value does not pass through that warp. */
struct scaling {{ double centre, gain, origin, knee, middle, width; }};

/* A feature is an input itself, or is 1 for one level of a category and 0 for the others. */
static const struct {{ int input, marks_level; double level; struct scaling scaling; }} features[FEATURES] = {{
{scalings}}};

static const struct scaling target = {_scaling(model.plan.target)};
static const double offset = {literal(offset_of(function))}, lowest = {lowest}, highest = {highest};

/* On each line, a coefficient and then its centre. */
static const double vectors[VECTORS][1 + FEATURES] = {{
{vectors}}};

{_kernel(function)}
{PREDICT}"""


def _quoted(text: str) -> str:
    return '"' + COMMENT_HAZARD.sub(" ", one_line(text)) + '"'


def category_codes(heading: Heading) -> list[str]:
    """The number to pass for each level. Levels such as "1", "3", "2" stand for themselves, or 2 would mean "3"."""
    numbers = {float(level): None for level in heading.levels if PLAIN_NUMBER.fullmatch(level)}
    codes = numbers if len(numbers) == len(heading.levels) else range(len(heading.levels))
    return [literal(code).removesuffix(".0") for code in codes]


def _described(heading: Heading) -> str:
    if heading.kind == "category":
        pairs = zip(category_codes(heading), heading.levels, strict=True)
        levels = "".join(f"\n *           {code} = {_quoted(level)}" for code, level in pairs)
        return f"{_quoted(heading.label)}, a category:{levels}"
    return _quoted(heading.label) + (", a date in seconds since 1970" if heading.kind == "date" else "")


def _braced(values: Iterable[float]) -> str:
    return "{" + ", ".join(map(literal, values)) + "}"


def _scaling(transform: Transform) -> str:
    return _braced(value or 0 for value in scaling_of(transform))


_TEMPLATES = {
    **{name: f"{name}({{}})" for name in ("sqrt", "exp", "expm1", "log1p")},
    "abs": "fabs({})",
    "square": "pow({}, 2)",
    "power": "pow({}, {})",
    "sinpi": f"sin({math.pi!r} * {{}})",
    "minimum": "fmin({}, {})",
    "maximum": "fmax({}, {})",
    "greater": "({} > {} ? 1.0 : 0.0)",
}


def _kernel(function: Expansion) -> str:
    parts: list[str] = []

    def inner(count: str, left: Factor, right: Factor, symbols: Mapping[str, str]) -> str:
        indexed = {**symbols, "index": "i"}
        parts.append(f"""static double series_{len(parts)}(double x, double z)
{{
    double sum = 0.0;
    for (int i = 0; i < {count}; i++)
        sum += {left(indexed)} * {right(indexed)};
    return sum;
}}
""")
        return f"series_{len(parts) - 1}(x, z)"

    products, names = printed_terms(function, language(_TEMPLATES, number=operand, inner=inner)), []
    for place, term in enumerate((term for product in products for term in product), 1):
        pair, profile = term.pair(x="x", z="z"), term.profile(s="s")
        names.append(f"k_{place}")
        parts.append(f"""/* {term.term.name} */
static double term_{place}(const double *a, const double *b)
{{
    static const int used[] = {{{", ".join(map(str, term.columns))}}};
    static const double weights[] = {_braced(term.weights)};
    double s = 0.0;
    for (int j = 0; j < {len(term.columns)}; j++) {{
        const double x = a[used[j]], z = b[used[j]];
        s += weights[j] * {pair};
    }}
    return {profile};
}}
""")
    values = "".join(f"    const double {name} = term_{place}(a, b);\n" for place, name in enumerate(names, 1))
    parts.append(f"""/* The kernel{", less a constant that the offset holds" * function.cancels}. */
static double kernel(const double *a, const double *b)
{{
{values}    return {whole_kernel(products, names)};
}}
""")
    return "\n".join(parts)
