"""A model as a C99 file that needs only libm. Users' text enters it only inside one comment."""

import math
import re
from collections.abc import Mapping

import numpy as np

from svr_lab.engine import __version__
from svr_lab.engine.data.derived import definitions
from svr_lab.engine.data.moments import DAY
from svr_lab.engine.data.table import Heading
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.storage.exports.c_preparation import braced, category_codes, preparation_source, table
from svr_lab.engine.storage.exports.c_program import c_function
from svr_lab.engine.storage.exports.doubts import Doubts
from svr_lab.engine.storage.exports.portable import expansion_of, offset_of, scaling_of
from svr_lab.engine.storage.exports.printing import Factor, language, literal, operand, printed_terms, whole_kernel
from svr_lab.engine.storage.plain_text import one_line
from svr_lab.engine.svr.encoding import FIRST_WEEKDAY
from svr_lab.engine.svr.model import Model
from svr_lab.engine.svr.transform import Transform

# The gap inside anything that would end the comment, open another, or start a trigraph.
COMMENT_HAZARD = re.compile(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)")

ENTRIES = """double svr_predict(const double *x)
{
    double row[INPUTS], empty[INPUTS], z[FEATURES], value;
    if (prepare(x, row, empty, z) == SVR_NO_PREDICTION)
        return NAN;
    value = function(z) / target.gain + target.centre;
    if (target.knee != 0.0)
        value = target.origin + target.knee * sinh(value);
    return value < lowest ? lowest : value > highest ? highest : value;
}

int svr_notes(const double *x)
{
    double row[INPUTS], empty[INPUTS], z[FEATURES], middle = 0.0, beyond;
    const int notes = prepare(x, row, empty, z);
    if (notes == SVR_NO_PREDICTION)
        return notes;
    outside(row, empty, z, &middle, &beyond);
    return beyond != 0.0 ? notes | SVR_OUTSIDE_DATA : notes;
}
"""

INTERVAL = """void svr_interval(const double *x, double *lower, double *upper)
{
    double row[INPUTS], empty[INPUTS], z[FEATURES], limits[2] = {NAN, NAN};
    if (prepare(x, row, empty, z) != SVR_NO_PREDICTION) {
        const double middle = function(z);
        interval(row, empty, z, &middle, limits);
    }
    *lower = limits[0];
    *upper = limits[1];
}
"""

NO_INTERVAL = """void svr_interval(const double *x, double *lower, double *upper)
{
    (void) x;
    *lower = *upper = NAN;
}
"""

PREPARE = """    if (notes == SVR_NO_PREDICTION)
        return notes;
    for (int j = 0; j < INPUTS; j++)
        empty[j] = isnan(x[j]) ? 1.0 : 0.0;
%s    for (int j = 0; j < FEATURES; j++) {
        const struct scaling *s = &features[j].scaling;
        const int column = features[j].column;
        value = features[j].source == COMPONENT ? scores[column] : row[column];
        if (features[j].source == MARKER)
            value = empty[column];
        if (features[j].kind == LEVEL)
            value = value == features[j].level ? 1.0 : 0.0;
        if (features[j].kind == WEEKDAY) {
            value = floor(value / day) + first_weekday;
            value -= 7 * floor(value / 7);
        }
        if (s->knee != 0.0)
            value = asinh((value - s->origin) / s->knee);
        if (s->width != 0.0)
            value = 1 / (1 + exp(fmin((s->middle - value) / s->width, 700.0)));
        z[j] = (value - s->centre) * s->gain;
    }
    return notes;
}

static double function(const double *z)
{
    double sum = 0.0;
    for (long i = 0; i < VECTORS; i++)
        sum += vectors[i][0] * kernel(z, &vectors[i][1]);
    return sum + offset;
}
"""


def c_source(model: Model, doubts: Doubts | None = None) -> str:
    doubts, words = doubts or Doubts.none(model), language(_TEMPLATES, number=operand)
    limits = (
        "gives the limits that hold a new reading 95% of the time." if doubts.interval else f"gives NAN. {doubts.lack}"
    )
    function = expansion_of(model)
    inputs = "".join(f" *   x[{index}]  {_described(heading)}\n" for index, heading in enumerate(model.inputs))
    inputs += "".join(f" *   Derived: {_quoted(each)}\n" for each in definitions((*model.inputs, model.target)))
    preparation = model.plan.preparation
    features = "".join(
        f"    {{{source.upper()}, {column}, {each.kind.upper()}, {each.level}, {_scaling(transform)}}},\n"
        for each, transform in zip(model.plan.features, model.plan.inputs, strict=True)
        for source, column in [preparation.origin(each.input)]
    )
    vectors = table(np.column_stack([function.coefficients, function.centres]))
    steps = "    if (notes & SVR_EMPTY_CELL)\n        fill(row);\n" if preparation.filling else ""
    steps += "    find_components(row, scores);\n" if preparation.components else ""
    empty = "An input that is NAN is filled from the others" if preparation.width else "No input may be NAN"
    lowest, highest = (literal(end) if math.isfinite(end) else f"{'-' * (end < 0)}INFINITY" for end in model.plan.range)
    return f"""/* A support vector regression exported by SVR Lab {__version__}. C99; link with -lm.
 *
 * svr_predict(x) predicts {_described(model.target)} from
{inputs} *
 * {empty}. A number that a category lacks is a new level.
 * svr_interval(x, &lower, &upper) {limits}
 * svr_notes(x) gives 0, or a sum of the flags below. With SVR_NO_PREDICTION, svr_predict(x) is NAN.
 * They keep no state, so any thread may call them.
 */

#include <math.h>

double svr_predict(const double *x);
void svr_interval(const double *x, double *lower, double *upper);
int svr_notes(const double *x);

enum {{ SVR_EMPTY_CELL = 1, SVR_NEW_LEVEL = 2, SVR_NO_PREDICTION = 4, SVR_OUTSIDE_DATA = 8 }};
enum {{ INPUTS = {len(model.inputs)}, FEATURES = {len(model.plan.inputs)}, VECTORS = {len(function.centres)} }};

/* A knee or a width of 0 means that the value does not pass through that warp. */
struct scaling {{ double centre, gain, origin, knee, middle, width; }};

/* A MARKER is 1 where its input is empty, a LEVEL is 1 for one level, and Monday is weekday 0. */
enum {{ INPUT, COMPONENT, MARKER }};
enum {{ VALUE, CODE, LEVEL, WEEKDAY }};
static const struct {{ int source, column, kind, level; struct scaling scaling; }} features[FEATURES] = {{
{features}}};
static const double day = {DAY}, first_weekday = {FIRST_WEEKDAY};

static const struct scaling target = {_scaling(model.plan.target)};
static const double offset = {literal(offset_of(function))}, lowest = {lowest}, highest = {highest};

/* On each line, a coefficient and then its centre. */
static const double vectors[VECTORS][1 + FEATURES] = {vectors};

{preparation_source(model)}
{_kernel(function)}
/* Fills the row, marks its empty cells, scales its features, and gives its notes. */
static int prepare(const double *x, double *row, double *empty, double *z)
{{
    double scores[{len(preparation.components or ()) or 1}] = {{0.0}}, value;
    const int notes = read_row(x, row);
{PREPARE % steps}
{c_function("outside", doubts.outside, words)}
{ENTRIES}
{c_function("interval", doubts.interval, words) if doubts.interval else ""}
{INTERVAL if doubts.interval else NO_INTERVAL}"""


def _quoted(text: str) -> str:
    return '"' + COMMENT_HAZARD.sub(" ", one_line(text)) + '"'


def _described(heading: Heading) -> str:
    if heading.kind == "category":
        pairs = zip(category_codes(heading), heading.levels, strict=True)
        levels = "".join(f"\n *           {code} = {_quoted(level)}" for code, level in pairs)
        return f"{_quoted(heading.label)}, a category:{levels}"
    return _quoted(heading.label) + (", a date in seconds since 1970" if heading.kind == "date" else "")


def _scaling(transform: Transform) -> str:
    return braced(value or 0 for value in scaling_of(transform))


_TEMPLATES = {
    **{name: f"{name}({{}})" for name in ("sqrt", "exp", "expm1", "log1p", "sinh", "asinh", "floor")},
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
    static const double weights[] = {braced(term.weights)};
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
