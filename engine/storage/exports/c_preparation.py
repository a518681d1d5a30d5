"""The part of the C export that codes categories, fills empty cells and turns a spectrum into its components."""

import re
from collections.abc import Iterable

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.table import Heading
from svr_lab.engine.storage.exports.portable import empty_codes, filling_table, spectrum_table
from svr_lab.engine.storage.exports.printing import literal
from svr_lab.engine.svr.filling import FURTHEST_INFORMATIVE, Filling
from svr_lab.engine.svr.model import Model
from svr_lab.engine.svr.spectrum import LEAST_SIZE, Components

PLAIN_NUMBER = re.compile(r"[+-]?\d{1,15}(\.\d+)?")

READ = """/* Copies the row, with each category as its level's position, or -1 for a new level. */
static int read_row(const double *x, double *row)
{
    int notes = 0, given = 0;
    for (int j = 0; j < INPUTS; j++) {
        row[j] = x[j];
        if (isinf(x[j]) || (isnan(x[j]) && !inputs[j].may_be_empty))
            return SVR_NO_PREDICTION;
        if (isnan(x[j]))
            notes |= SVR_EMPTY_CELL;
        else
            given++;
        if (inputs[j].levels == 0)
            continue;
        row[j] = isnan(x[j]) ? inputs[j].empty_code : -1;
        for (int level = 0; level < inputs[j].levels; level++)
            if (x[j] == level_numbers[inputs[j].first_level + level])
                row[j] = level;
        if (row[j] < 0 && !isnan(x[j]))
            notes |= SVR_NEW_LEVEL;
    }
    return given ? notes : SVR_NO_PREDICTION;
}
"""

FILL = f"""/* An empty number becomes its mean, given the row's other inputs, in a Gaussian factor model. */
static void fill(double *row)
{{
    /* The factors' precision, with the right-hand side as its last column. */
    double system[FACTORS + 1][FACTORS + 1] = {{{{0.0}}}};
    for (int j = 0; j < NUMBERS; j++) {{
        const double *own = filling[j], *loadings = own + LOADINGS;
        double z = row[numbers[j]];
        z = ((own[KNEE] != 0.0 ? asinh((z - own[ORIGIN]) / own[KNEE]) : z) - own[CENTRE]) * own[GAIN];
        if (!(fabs(z) <= {FURTHEST_INFORMATIVE}))
            continue;
        for (int a = 0; a < FACTORS; a++) {{
            for (int b = 0; b < FACTORS; b++)
                system[a][b] += loadings[a] * loadings[b] / own[UNIQUENESS];
            system[a][FACTORS] += loadings[a] * (z - shift(row, j)) / own[UNIQUENESS];
        }}
    }}
    for (int a = 0; a < FACTORS; a++)
        system[a][a] += 1.0;
    for (int a = 0; a < FACTORS; a++)
        for (int b = 0; b < FACTORS; b++) {{
            const double share = a == b ? 0.0 : system[b][a] / system[a][a];
            for (int c = a; c <= FACTORS; c++)
                system[b][c] -= share * system[a][c];
        }}
    for (int j = 0; j < NUMBERS; j++) {{
        const double *own = filling[j];
        double z = shift(row, j);
        if (!isnan(row[numbers[j]]))
            continue;
        for (int a = 0; a < FACTORS; a++)
            z += own[LOADINGS + a] * system[a][FACTORS] / system[a][a];
        z = z / own[GAIN] + own[CENTRE];
        z = own[KNEE] != 0.0 ? own[ORIGIN] + own[KNEE] * sinh(z) : z;
        row[numbers[j]] = fmin(fmax(z, own[LOWEST]), own[HIGHEST]);
    }}
}}
"""

COMPONENTS = f"""/* The principal components of the corrected spectrum. */
static void find_components(const double *row, double *scores)
{{
    double sums[COMPONENTS + SIZING] = {{0.0}}, size = 0.0;
    for (int j = 0; j < CHANNELS; j++)
        for (int k = 0; k < COMPONENTS + SIZING; k++)
            sums[k] += row[channels[j]] * spectrum[j][k];
    for (int k = COMPONENTS; k < COMPONENTS + SIZING; k++)
        size += sums[k] * sums[k];
    size = SIZING > 0 ? fmax(sqrt(size), {LEAST_SIZE}) : 1.0;
    for (int k = 0; k < COMPONENTS; k++)
        scores[k] = sums[k] / size - mean_scores[k];
}}
"""


def preparation_source(model: Model) -> str:
    """It defines `read_row`, and `fill` and `find_components` where the model has a use for them."""
    preparation, parts = model.plan.preparation, [_reading(model)]
    if preparation.filling:
        parts.append(_filling(preparation.filling))
    if (spectrum := preparation.spectrum) and spectrum.components:
        parts.append(_components(spectrum.channels, spectrum.components))
    return "\n".join(parts)


def category_codes(heading: Heading) -> list[str]:
    """The number to pass for each level. Levels such as "1", "3", "2" stand for themselves, or 2 would mean "3"."""
    numbers = {float(level): None for level in heading.levels if PLAIN_NUMBER.fullmatch(level)}
    codes = numbers if len(numbers) == len(heading.levels) else range(len(heading.levels))
    return [literal(code).removesuffix(".0") for code in codes]


def braced(values: Iterable[float]) -> str:
    return "{" + ", ".join(map(literal, values)) + "}"


def table(rows: Floats) -> str:
    return "{\n" + "".join(f"    {braced(row)},\n" for row in rows.tolist()) + "}"


def _indices(values: Iterable[int]) -> str:
    return "{" + ", ".join(map(str, values)) + "}"


def _reading(model: Model) -> str:
    lines, numbers = [], list[str]()
    for heading, empty in zip(model.inputs, empty_codes(model), strict=True):
        lines.append(f"    {_indices((int(empty is not None), empty or 0, len(heading.levels), len(numbers)))},\n")
        numbers += category_codes(heading)
    return f"""static const struct {{ int may_be_empty, empty_code, levels, first_level; }} inputs[INPUTS] = {{
{"".join(lines)}}};
static const double level_numbers[] = {{{", ".join(numbers or ["0"])}}};

{READ}"""


def _filling(filling: Filling) -> str:
    inputs, numbers = [shift.input for shift in filling.shifts], len(filling.columns)
    tables = "".join(
        f"static const double shifts_{each.input}[][NUMBERS] = {table(each.means)};\n" for each in filling.shifts
    )
    summands = [f"(row[{index}] < 0 ? 0.0 : shifts_{index}[(int) row[{index}]][j])" for index in inputs]
    body = f"return {' + '.join(summands)};" if summands else "(void) row, (void) j;\n    return 0.0;"
    return f"""enum {{ NUMBERS = {numbers}, FACTORS = {filling.loadings.shape[1]} }};
enum {{ CENTRE, GAIN, ORIGIN, KNEE, LOWEST, HIGHEST, UNIQUENESS, LOADINGS }};
static const int numbers[NUMBERS] = {_indices(filling.columns)};
static const double filling[NUMBERS][LOADINGS + FACTORS] = {table(filling_table(filling))};
{tables}
/* How the row's categories move the mean of one standardised number. */
static double shift(const double *row, int j)
{{
    {body}
}}

{FILL}"""


def _components(channels: tuple[int, ...], components: Components) -> str:
    sizes = f"CHANNELS = {len(channels)}, COMPONENTS = {len(components)}, SIZING = {components.sizing.shape[1]}"
    return f"""enum {{ {sizes} }};
static const int channels[CHANNELS] = {_indices(channels)};
static const double mean_scores[COMPONENTS] = {braced(components.centre)};
/* For each channel, its weight in each component and then in the spectrum's size. They include the baseline's step. */
static const double spectrum[CHANNELS][COMPONENTS + SIZING] = {table(spectrum_table(components))};

{COMPONENTS}"""
