"""The part of the Python export that fills empty cells and turns a spectrum into its components."""

from svr_lab.engine.arrays import Floats
from svr_lab.engine.storage.exports.portable import filling_table, spectrum_table
from svr_lab.engine.svr.filling import FURTHEST_INFORMATIVE, Filling
from svr_lab.engine.svr.preparation import Preparation
from svr_lab.engine.svr.spectrum import LEAST_SIZE

FILL = f'''def _fill(rows):
    """An empty number becomes its mean, given the row's other inputs, in a Gaussian factor model."""
    for row in np.flatnonzero(np.isnan(rows[:, NUMBERS]).any(axis=1)):
        values, means = rows[row, NUMBERS], np.zeros(len(NUMBERS))
        for column, table in SHIFTS.items():
            means += table[int(rows[row, column])] if rows[row, column] >= 0 else 0
        centre, gain, origin, knee, lowest, highest, uniqueness = FILLING[:, :7].T
        loadings, bent, z = FILLING[:, 7:], knee != 0, values.copy()
        z[bent] = np.arcsinh((z - origin)[bent] / knee[bent])
        z = (z - centre) * gain
        known = np.abs(z) <= {FURTHEST_INFORMATIVE}
        weighted = loadings[known].T / uniqueness[known]
        precision = np.eye(loadings.shape[1]) + weighted @ loadings[known]
        z = (means + loadings @ np.linalg.solve(precision, weighted @ (z - means)[known])) / gain + centre
        z[bent] = origin[bent] + knee[bent] * np.sinh(z[bent])
        rows[row, NUMBERS] = np.where(np.isnan(values), np.clip(z, lowest, highest), values)
'''

COMPONENTS = f'''def _components(rows):
    """The principal components of the corrected spectra."""
    sums = rows[:, CHANNELS] @ SPECTRUM
    scores, sizing = sums[:, : len(MEAN_SCORES)], sums[:, len(MEAN_SCORES) :]
    size = np.maximum(np.linalg.norm(sizing, axis=1, keepdims=True), {LEAST_SIZE}) if sizing.size else 1
    return scores / size - MEAN_SCORES
'''


def preparation_source(preparation: Preparation) -> str:
    """It defines `_fill` and `_components`, which do nothing for a model that has no use for them."""
    parts = [_filling(preparation.filling) if preparation.filling else "def _fill(rows):\n    pass\n"]
    if (spectrum := preparation.spectrum) and (components := spectrum.components):
        parts.append(f"""{COMPONENTS}

CHANNELS = {list(spectrum.channels)}
MEAN_SCORES = np.array({components.centre.tolist()})
# For each channel, its weight in each component and then in the spectrum's size. They include the baseline's step.
SPECTRUM = {table(spectrum_table(components))}
""")
    else:
        parts.append("def _components(rows):\n    return None\n")
    return "\n\n".join(parts)


def table(rows: Floats) -> str:
    """As text, since Python is slow to compile a long list."""
    lines = "".join(" ".join(map(repr, row)) + "\n" for row in rows.tolist())
    return f'np.array("""\n{lines}""".split(), dtype=float).reshape({len(rows)}, -1)'


def _filling(filling: Filling) -> str:
    shifts = "".join(f"SHIFTS[{shift.input}] = {table(shift.means)}\n" for shift in filling.shifts)
    return f"""{FILL}

NUMBERS = {list(filling.columns)}
# For each of those inputs: centre, gain, origin, knee, lowest, highest, uniqueness, and a loading for each factor.
FILLING = {table(filling_table(filling))}
# For a category, how each level moves the means of the standardised numbers.
SHIFTS = {{}}
{shifts}"""
