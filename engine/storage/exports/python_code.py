"""A model as a Python file that needs only numpy. Users' text enters it only as string literals."""

from svr_lab.engine import __version__
from svr_lab.engine.solvers.kernels import Kernel
from svr_lab.engine.storage.exports.portable import MATERN_FACTORS, expansion_of, literal
from svr_lab.engine.svr.encoding import features
from svr_lab.engine.svr.model import Model
from svr_lab.engine.svr.transform import Transform

PREDICT = '''
def predict(X):
    """Predictions in the target's units, one for each row of X, whose columns are INPUTS in order.

    Give a category by its name, and a date as ISO text, a datetime or seconds since 1970.
    A row with a missing value (None, NaN or "") gives NaN.
    """
    raw = _numbers(X)
    scaled = np.empty((len(raw), len(FEATURES)))
    for feature, (column, level, centre, gain, origin, knee) in enumerate(FEATURES):
        values = raw[:, column] if level is None else (raw[:, column] == level).astype(float)
        if knee is not None:
            values = np.arcsinh((values - origin) / knee)
        scaled[:, feature] = (values - centre) * gain

    sums = np.empty(len(raw))
    step = max(1, 2**17 // len(CENTRES))
    for first in range(0, len(raw), step):
        sums[first : first + step] = _kernel(scaled[first : first + step]) @ COEFFICIENTS
    sums[~np.isfinite(raw).all(axis=1)] = np.nan

    centre, gain, origin, knee = TARGET_SCALING
    values = (sums + OFFSET) / gain + centre
    return values if knee is None else origin + knee * np.sinh(values)


def _numbers(X):
    rows = np.asarray(X)
    if rows.dtype.kind == "M":
        rows = rows.astype("datetime64[us]").astype(object)
    elif rows.dtype.kind not in "fiu":
        rows = np.asarray(X, dtype=object)
    if rows.ndim < 2:
        rows = rows.reshape((-1, 1) if len(INPUTS) == 1 else (1, -1))
    if rows.ndim != 2 or rows.shape[1] != len(INPUTS):
        raise ValueError(f"X needs {len(INPUTS)} columns, but its shape is {rows.shape}")
    numbers = np.empty(rows.shape)
    for column, (name, kind, _unit, levels) in enumerate(INPUTS):
        if kind == "category" or rows.dtype == object:
            numbers[:, column] = [_number(value, name, kind, levels) for value in rows[:, column].tolist()]
        else:
            numbers[:, column] = rows[:, column]
    return numbers


def _number(value, name, kind, levels):
    if value is None or value != value or (isinstance(value, str) and not value):
        return np.nan
    if kind == "date" and (isinstance(value, np.datetime64) or _as_float(value) is None):
        return (np.datetime64(value, "us") - np.datetime64(0, "us")) / np.timedelta64(1, "s")
    if kind != "category":
        return float(value)
    if str(value) in levels:
        return levels.index(str(value))
    # A number means the level that it spells or, if no level spells a number, a position among the levels.
    spelled = [_as_float(level) for level in levels]
    meanings = spelled if any(number is not None for number in spelled) else list(range(len(levels)))
    if _as_float(value) is None or float(value) not in meanings:
        raise ValueError(f"{name!r} has no category {value!r}")
    return meanings.index(float(value))


def _as_float(value):
    try:
        return float(value)
    except (TypeError, ValueError):
        return None
'''


def python_source(model: Model) -> str:
    function, target = expansion_of(model), model.target
    inputs = "".join(f"    {(each.name, each.kind, each.unit, each.levels)!r},\n" for each in model.inputs)
    scalings = "".join(
        f"    ({column}, {level}, {_scaling(transform)}),\n"
        for (column, level), transform in zip(features(model.inputs), model.plan.inputs, strict=True)
    )
    vectors = "".join(
        " ".join(map(repr, [coefficient, *centre.tolist()])) + "\n"
        for coefficient, centre in zip(function.coefficients.tolist(), function.centres, strict=True)
    )
    return f'''"""A model exported by SVR Lab {__version__}. It needs only numpy: call predict(X)."""

import numpy as np

# (name, unit)
TARGET = {(target.name, target.unit)!r}
# (name, kind, unit, a category's levels)
INPUTS = [
{inputs}]

# (input, the level that it marks with 1, centre, gain, origin, knee)
FEATURES = [
{scalings}]
TARGET_SCALING = ({_scaling(model.plan.target)})
OFFSET = {literal(function.offset)}

{PREDICT}

def _kernel(z):
    """The {function.kernel.name} kernel between each scaled row and each centre."""
{_kernel(function.kernel)}


# On each line, a coefficient and then its centre.
_VECTORS = """
{vectors}"""
_TABLE = np.array(_VECTORS.split(), dtype=float).reshape(-1, 1 + len(FEATURES))
COEFFICIENTS, CENTRES = _TABLE[:, 0].copy(), _TABLE[:, 1:].copy()
'''


def _scaling(transform: Transform) -> str:
    return ", ".join(map(literal, (transform.centre, transform.gain, transform.origin, transform.knee)))


def _kernel(kernel: Kernel) -> str:
    gamma = literal(kernel.gamma)
    term = "np.abs" if kernel.name == "laplacian" else "np.square"
    distance = f"distance = sum({term}(a[:, None] - b) for a, b in zip(z.T, CENTRES.T))"
    match kernel.name:
        case "linear":
            lines = ["return z @ CENTRES.T"]
        case "poly":
            lines = [f"return ({gamma} * (z @ CENTRES.T) + {literal(kernel.coef0)}) ** {kernel.degree}"]
        case "rbf" | "laplacian":
            lines = [distance, f"return np.exp(-{gamma} * distance)"]
        case "matern32" | "matern52":
            polynomial = "1 + r" if kernel.name == "matern32" else "1 + r + r * r / 3"
            r = f"r = np.sqrt({MATERN_FACTORS[kernel.name]} * {gamma} * distance)"
            lines = [distance, r, f"return ({polynomial}) * np.exp(-r)"]
        case "spline":
            lines = [
                f"spans = {[(float(low), float(high)) for low, high in kernel.spans]}",
                "product = 1.0",
                "for a, b, (low, high) in zip(z.T, CENTRES.T, spans):",
                *("    " + line for line in _spline_factor(kernel)),
                "return product",
            ]
    return "\n".join("    " + line for line in lines)


def _spline_factor(kernel: Kernel) -> list[str]:
    if kernel.knots == 0:
        return [
            "a, b = (a[:, None] - low) / (high - low), (b - low) / (high - low)",
            "m = np.clip(np.minimum(a, b), 0, 1)",
            "product = product * (1 + a * b * (1 + m) - (a + b) * m**2 / 2 + m**3 / 3)",
        ]
    return [
        f"degree, knots = {kernel.degree}, np.linspace(low, high, {kernel.knots})",
        "a, b = (",
        "    np.hstack([v ** np.arange(degree + 1), (v > knots) * (v - knots) ** degree])",
        "    for v in (a[:, None], b[:, None])",
        ")",
        "product = product * (a @ b.T)",
    ]
