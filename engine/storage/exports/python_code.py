"""A model as a Python file that needs only numpy. Users' text enters it only as string literals."""

import math
from collections.abc import Mapping

import numpy as np

from svr_lab.engine import __version__
from svr_lab.engine.data.derived import definitions
from svr_lab.engine.data.moments import DAY
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.storage.exports.doubts import Doubts
from svr_lab.engine.storage.exports.portable import empty_codes, expansion_of, offset_of, scaling_of
from svr_lab.engine.storage.exports.printing import Factor, language, literal, operand, printed_terms, whole_kernel
from svr_lab.engine.storage.exports.python_preparation import preparation_source, table
from svr_lab.engine.storage.exports.python_program import HELPERS, python_function
from svr_lab.engine.svr.encoding import FIRST_WEEKDAY
from svr_lab.engine.svr.model import Model
from svr_lab.engine.svr.preparation import NEW_LEVEL
from svr_lab.engine.svr.transform import FURTHEST_TAIL, Transform

PREDICT = '''
def predict(X):
    """Predictions in the target's units, one for each row of X.

    A DataFrame's columns, or a dict's, are matched to INPUTS by name. Any other columns must be in their order.
    Give a category by its name, and a date as ISO text, a datetime or seconds since 1970.
    An empty cell (None, NaN or "") is filled as SVR Lab fills it, and a row with no input at all gives NaN.
    A category's new level is predicted too, with a warning, since it may be a typing error. So is a row outside the
    fitted data. See notes(X).
    """
    raw = _numbers(_in_order(X))
    given = _walk(raw)
    _warn(raw, given)
    centre, gain, origin, knee = TARGET_SCALING[:4]
    values = np.where(_usable(raw), given[-1][:, 0], np.nan) / gain + centre
    return np.clip(values if knee is None else origin + knee * np.sinh(values), *TARGET_RANGE)


def predict_interval(X):
    """For each row of X, the lower and upper limits that hold a new reading 95% of the time."""
    if NO_INTERVAL:
        raise ValueError(NO_INTERVAL)
    raw = _numbers(_in_order(X))
    given = _walk(raw)
    _warn(raw, given)
    return _run(_interval, 2, raw, given)


def _warn(raw, given):
    for column in np.flatnonzero(_new_levels(raw).any(axis=0)):
        warnings.warn(f"{INPUTS[column][0]!r} has a level that the model has not seen", stacklevel=3)
    if outside := int((_run(_outside, 1, raw, given) > 0).sum()):
        warnings.warn(f"Rows outside the fitted data: {outside} of {len(raw)}; see notes(X)", stacklevel=3)


def _run(program, width, raw, given):
    """In pieces, and rows with empty cells by themselves, since they take far more work."""
    results, gappy = np.full((len(raw), width), np.nan), np.isnan(raw).any(axis=1)
    for among in (gappy, ~gappy):
        rows = np.flatnonzero(among & _usable(raw))
        for first in range(0, len(rows), 500):
            piece = rows[first : first + 500]
            results[piece] = program(*(values[piece] for values in given))
    return results


def _walk(raw):
    """The filled rows, their empty cells, their scaled features and their scaled predictions."""
    empty, usable = np.isnan(raw), _usable(raw)
    rows = np.where(usable[:, None], raw, 0.0)
    for column, code in EMPTY_CODES.items():
        rows[empty[:, column], column] = code
    _fill(rows)
    sources = {"input": rows, "marker": empty.astype(float), "component": _components(rows)}

    scaled = np.empty((len(raw), len(FEATURES)))
    for feature, (source, column, kind, level, centre, gain, origin, knee, middle, width) in enumerate(FEATURES):
        values = sources[source][:, column]
        if kind == "level":
            values = (values == level).astype(float)
        if kind == "weekday":
            values = (np.floor(values / DAY) + FIRST_WEEKDAY) % 7
        if knee is not None:
            values = np.arcsinh((values - origin) / knee)
        if width is not None:
            values = 1 / (1 + np.exp(np.minimum((middle - values) / width, FURTHEST_TAIL)))
        scaled[:, feature] = (values - centre) * gain
    return rows, sources["marker"], scaled, _function(scaled)[:, None]


def _function(scaled):
    sums = np.empty(len(scaled))
    step = max(1, 2**17 // len(CENTRES))
    for first in range(0, len(scaled), step):
        sums[first : first + step] = _kernel(scaled[first : first + step]) @ COEFFICIENTS
    return sums + OFFSET


def notes(X):
    """For each row, what makes its prediction less sure than others, or ""."""
    raw, found = _numbers(_in_order(X)), []
    beyond = _run(_outside, 1, raw, _walk(raw))[:, 0] > 0
    for usable, empty, new, outside in zip(_usable(raw), np.isnan(raw), _new_levels(raw), beyond):
        said = [f"{INPUTS[column][0]!r} is empty" for column in np.flatnonzero(empty)]
        said += [f"{INPUTS[column][0]!r} has a new level" for column in np.flatnonzero(new)]
        said += ["outside the fitted data"] if outside else []
        found.append("; ".join(said if usable else ["no prediction", *said]))
    return found


def _usable(raw):
    return ~(np.isinf(raw).any(axis=1) | np.isnan(raw).all(axis=1) | np.isnan(raw[:, REQUIRED]).any(axis=1))


def _new_levels(raw):
    return (raw == NEW_LEVEL) & [kind == "category" for _, kind, *_ in INPUTS]


def _in_order(X):
    """Rows, from whatever has named columns. Columns that are just numbered 0, 1, 2 and so on are taken in order."""
    if isinstance(X, (list, tuple)) and X and all(hasattr(row, "keys") for row in X):
        return [_in_order(row)[0] for row in X]
    labels = getattr(getattr(X, "dtype", None), "names", None) or getattr(X, "columns", None)
    if labels is None and hasattr(X, "keys"):
        labels = X.keys() if len(INPUTS) > 1 or isinstance(X, dict) else None
    if labels is None:
        return X
    found = {str(label).strip(): label for label in labels}
    missing = [name for name, *_ in INPUTS if name not in found]
    if missing and list(labels) == list(range(len(labels))):
        return X
    if missing:
        raise ValueError(f"X has no column named {missing[0]!r}; to match columns by their order, pass an array")
    columns = [np.atleast_1d(np.asarray(X[found[name]])) for name, *_ in INPUTS]
    if all(column.dtype.kind in "fiu" for column in columns):
        return np.column_stack(columns)
    columns = [column.astype("datetime64[us]") if column.dtype.kind == "M" else column for column in columns]
    return np.column_stack([column.astype(object) for column in columns])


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
    for column, (_name, kind, _unit, levels) in enumerate(INPUTS):
        if kind == "category" or rows.dtype == object:
            codes = _codes(levels)
            numbers[:, column] = [_number(value, kind, codes) for value in rows[:, column].tolist()]
        else:
            numbers[:, column] = rows[:, column]
    return numbers


def _codes(levels):
    """A number means the level that it spells or, if no level spells a number, a position among the levels."""
    spelled = {_as_float(level): code for code, level in reversed(list(enumerate(levels)))}
    spelled.pop(None, None)
    numbered = spelled or {code: code for code in range(len(levels))}
    return {**numbered, **{level: code for code, level in enumerate(levels)}}


def _number(value, kind, codes):
    if value is None or type(value).__name__ == "NAType" or value != value or (isinstance(value, str) and not value):
        return np.nan
    if kind == "date" and (isinstance(value, np.datetime64) or _as_float(value) is None):
        return (np.datetime64(value, "us") - np.datetime64(0, "us")) / np.timedelta64(1, "s")
    if kind != "category":
        return float(value)
    return codes.get(str(value), codes.get(_as_float(value), NEW_LEVEL))


def _as_float(value):
    try:
        return float(value)
    except (TypeError, ValueError):
        return None
'''


def python_source(model: Model, doubts: Doubts | None = None) -> str:
    doubts = doubts or Doubts.none(model)
    function, target = expansion_of(model), model.target
    inputs = "".join(f"    {(each.name, each.kind, each.unit, each.levels)!r},\n" for each in model.inputs)
    preparation, codes = model.plan.preparation, empty_codes(model)
    scalings = "".join(
        f"    ({source!r}, {column}, {each.kind!r}, {each.level}, {_scaling(transform)}),\n"
        for each, transform in zip(model.plan.features, model.plan.inputs, strict=True)
        for source, column in [preparation.origin(each.input)]
    )
    limits = ", ".join(map(_limit, model.plan.range))
    return f'''"""A model exported by SVR Lab {__version__}. It needs only numpy.

Call predict(X), predict_interval(X) or notes(X).
"""

import warnings

import numpy as np

# (name, unit)
TARGET = {(target.name, target.unit)!r}
# (name, kind, unit, a category's levels)
INPUTS = [
{inputs}]
# The columns that are derived from others. Work out such inputs before calling predict.
DERIVED = {list(definitions((*model.inputs, model.target)))!r}
# The inputs that can't be empty, and for a category the code of an empty cell.
REQUIRED = {[index for index, code in enumerate(codes) if code is None]}
EMPTY_CODES = { {each.input: each.empty_code for each in preparation.categories} }
NEW_LEVEL = {NEW_LEVEL}

# A marker is 1 where its input is empty. A weekday counts from Monday.
# (source, its column, kind, the level that it marks with 1, centre, gain, origin, knee, middle, width)
FEATURES = [
{scalings}]
TARGET_SCALING = ({_scaling(model.plan.target)})
TARGET_RANGE = ({limits})
FURTHEST_TAIL, DAY, FIRST_WEEKDAY = {FURTHEST_TAIL}, {DAY}, {FIRST_WEEKDAY}
OFFSET = {literal(offset_of(function))}
NO_INTERVAL = {doubts.lack!r}

{PREDICT}

{preparation_source(preparation)}

{_kernel(function)}

# On each line, a coefficient and then its centre.
_TABLE = {table(np.column_stack([function.coefficients, function.centres]))}
COEFFICIENTS, CENTRES = _TABLE[:, 0].copy(), _TABLE[:, 1:].copy()


{HELPERS}

{python_function("_outside", doubts.outside, _WORDS)}

{python_function("_interval", doubts.interval, _WORDS) if doubts.interval else "_interval = None"}
'''


def _scaling(transform: Transform) -> str:
    return ", ".join(map(literal, scaling_of(transform)))


def _limit(value: float) -> str:
    return literal(value) if math.isfinite(value) else "np.inf" if value > 0 else "-np.inf"


def _inner(count: str, left: Factor, right: Factor, symbols: Mapping[str, str]) -> str:
    columns = {**symbols, "z": f"{symbols['z']}[:, None]", "index": f"np.arange({count})"}
    return f"({left(columns)} @ {right(columns)}.T)"


_WORDS = language(
    {
        **{name: f"np.{name}({{}})" for name in ("abs", "square", "sqrt", "exp", "expm1", "log1p", "sinh", "floor")},
        "asinh": "np.arcsinh({})",
        **{name: f"np.{name}({{}}, {{}})" for name in ("minimum", "maximum", "power")},
        "sinpi": "np.sin(np.pi * {})",
        "greater": "(1.0 * ({} > {}))",
    },
    number=operand,
    inner=_inner,
)


def _kernel(function: Expansion) -> str:
    products, parts = printed_terms(function, _WORDS), []
    for place, term in enumerate((term for product in products for term in product), 1):
        parts.append(f'''def _term_{place}(rows):
    """{term.term.label}"""
    s = np.zeros((len(rows), len(CENTRES)))
    for feature, weight in zip({term.columns}, {term.weights}):
        x, z = rows[:, feature, None], CENTRES[:, feature]
        s += weight * {term.pair(x="x", z="z")}
    return {term.profile(s="s")} + np.zeros_like(s)
''')
    names = [f"k[{place}]" for place in range(len(parts))]
    terms = "".join(f"_term_{place + 1}, " for place in range(len(parts)))
    parts.append(f'''def _kernel(rows):
    """Between each scaled row and each centre{", less a constant that OFFSET holds" * function.cancels}."""
    k = [term(rows) for term in ({terms.rstrip()})]
    return {whole_kernel(products, names)}
''')
    return "\n\n".join(parts)
