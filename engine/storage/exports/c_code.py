"""A model as a C99 file that needs only libm. Users' text enters it only inside one comment."""

import re
from collections.abc import Iterable

from svr_lab.engine import __version__
from svr_lab.engine.data.table import Heading
from svr_lab.engine.solvers.kernels import Kernel
from svr_lab.engine.storage.exports.portable import MATERN_FACTORS, expansion_of, literal
from svr_lab.engine.storage.plain_text import one_line
from svr_lab.engine.svr.encoding import features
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
        z[j] = (value - s->centre) * s->gain;
    }
    if (understood != INPUTS)
        return NAN;
    for (long i = 0; i < VECTORS; i++)
        sum += vectors[i][0] * kernel(z, &vectors[i][1]);
    value = (sum + offset) / target.gain + target.centre;
    return target.knee != 0.0 ? target.origin + target.knee * sinh(value) : value;
}
"""


def c_source(model: Model) -> str:
    function = expansion_of(model)
    inputs = "".join(f" *   x[{index}]  {_described(heading)}\n" for index, heading in enumerate(model.inputs))
    codes = [category_codes(heading) for heading in model.inputs]
    scalings = "".join(
        f"    {{{column}, {'0, 0' if level is None else f'1, {codes[column][level]}'}, {_scaling(transform)}}},\n"
        for (column, level), transform in zip(features(model.inputs), model.plan.inputs, strict=True)
    )
    vectors = "".join(
        f"    {_braced([coefficient, *centre.tolist()])},\n"
        for coefficient, centre in zip(function.coefficients.tolist(), function.centres, strict=True)
    )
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

/* A knee of 0 means that the value is not warped. */
struct scaling {{ double centre, gain, origin, knee; }};

/* A feature is an input itself, or is 1 for one level of a category and 0 for the others. */
static const struct {{ int input, marks_level; double level; struct scaling scaling; }} features[FEATURES] = {{
{scalings}}};

static const struct scaling target = {_scaling(model.plan.target)};
static const double offset = {literal(function.offset)};

/* On each line, a coefficient and then its centre. */
static const double vectors[VECTORS][1 + FEATURES] = {{
{vectors}}};

/* The {function.kernel.name} kernel. */
static double kernel(const double *a, const double *b)
{{
{_kernel(function.kernel)}
}}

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
    return _braced((transform.centre, transform.gain, transform.origin, transform.knee or 0))


def _kernel(kernel: Kernel) -> str:
    def summed(term: str) -> list[str]:
        return ["double sum = 0.0;", "for (int j = 0; j < FEATURES; j++)", f"    sum += {term};"]

    gamma = literal(kernel.gamma)
    distance = summed("fabs(a[j] - b[j])" if kernel.name == "laplacian" else "(a[j] - b[j]) * (a[j] - b[j])")
    match kernel.name:
        case "linear":
            lines = [*summed("a[j] * b[j]"), "return sum;"]
        case "poly":
            lines = [*summed("a[j] * b[j]"), f"return pow({gamma} * sum + {literal(kernel.coef0)}, {kernel.degree});"]
        case "rbf" | "laplacian":
            lines = [*distance, f"return exp(-{gamma} * sum);"]
        case "matern32" | "matern52":
            polynomial = "1 + r" if kernel.name == "matern32" else "1 + r + r * r / 3"
            r = f"const double r = sqrt({MATERN_FACTORS[kernel.name]} * {gamma} * sum);"
            lines = [*distance, r, f"return ({polynomial}) * exp(-r);"]
        case "spline":
            lines = [
                f"static const double spans[FEATURES][2] = {{{', '.join(map(_braced, kernel.spans))}}};",
                "double product = 1.0;",
                "for (int j = 0; j < FEATURES; j++) {",
                "    const double low = spans[j][0], length = spans[j][1] - low;",
                *("    " + line for line in _spline_factor(kernel)),
                "}",
                "return product;",
            ]
    return "\n".join("    " + line for line in lines)


def _spline_factor(kernel: Kernel) -> list[str]:
    if kernel.knots == 0:
        return [
            "const double u = (a[j] - low) / length, v = (b[j] - low) / length;",
            "const double m = fmin(fmax(fmin(u, v), 0.0), 1.0);",
            "product *= 1 + u * v * (1 + m) - (u + v) * m * m / 2 + m * m * m / 3;",
        ]
    return [
        f"const int degree = {kernel.degree}, knots = {kernel.knots};",
        f"const double step = length / {max(kernel.knots - 1, 1)};",
        "double factor = 0.0;",
        "for (int power = 0; power <= degree; power++)",
        "    factor += pow(a[j] * b[j], power);",
        "for (int s = 0; s < knots; s++) {",
        "    const double knot = s > 0 && s == knots - 1 ? spans[j][1] : low + s * step;",
        "    if (a[j] <= knot || b[j] <= knot)",
        "        break;",
        "    factor += pow((a[j] - knot) * (b[j] - knot), degree);",
        "}",
        "product *= factor;",
    ]
