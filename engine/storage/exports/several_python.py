"""Several models as one Python file. Each is the ordinary export, inside a function of its own."""

from collections.abc import Sequence
from textwrap import indent

from svr_lab.engine import __version__
from svr_lab.engine.batches.batch import Batch, key_of
from svr_lab.engine.data.subsets import subset_of
from svr_lab.engine.data.table import Table

DISPATCH = '''
def predict(X):
    """A prediction for each row of X, and with several TARGETS a column for each.

    X is as for one model: columns are matched by name, or else taken in order. With a BY column, each row goes to
    its group's model, and in an array that column comes last. A row whose group has no model gives NaN and a warning.
    """
    return _gathered("predict", X, (), np.nan)


def predict_interval(X):
    """As predict(X), with a last axis of the lower and upper 95% limits."""
    return _gathered("predict_interval", X, (2,), np.nan)


def notes(X):
    """As predict(X), with what makes each prediction less sure than others, or ""."""
    return _gathered("notes", X, (), "no prediction; its group has no model").tolist()


def _gathered(function, X, shape, lacking):
    if BY is None:
        answers = [np.asarray(FITS[target, ""][function](X)) for target in TARGETS]
        return answers[0] if len(TARGETS) == 1 else np.stack(answers, axis=1)
    values, part = _split(X)
    found = np.full((len(values), len(TARGETS), *shape), lacking, object if isinstance(lacking, str) else float)
    groups = {}
    for row, value in enumerate(values):
        groups.setdefault(_group(value), []).append(row)
    for group, rows in groups.items():
        for place, target in enumerate(TARGETS):
            if (target, group) in FITS:
                found[rows, place] = FITS[target, group][function](part(rows))
            elif function != "notes":
                warnings.warn(f"there is no model of {target!r} for {BY} = {group!r}", stacklevel=3)
    return found[:, 0] if len(TARGETS) == 1 else found


def _split(X):
    """Each row's value of BY, and a function that gives some of the rows."""
    if isinstance(X, (list, tuple)) and X and all(hasattr(row, "keys") for row in X):
        X = {label: [row[label] for row in X] for label in X[0].keys()}
    labels = getattr(getattr(X, "dtype", None), "names", None) or getattr(X, "columns", None)
    labels = X.keys() if labels is None and hasattr(X, "keys") else labels
    if labels is None or list(labels) == list(range(len(labels))):
        table = np.atleast_2d(np.asarray(X, dtype=object))
        return table[:, -1], lambda rows: table[rows, :-1]
    columns = {str(label).strip(): np.atleast_1d(np.asarray(X[label])) for label in labels}
    if BY not in columns:
        raise ValueError(f"X has no column named {BY!r}, which says which model each row goes to")
    return columns[BY], lambda rows: {name: column[rows] for name, column in columns.items()}


def _group(value):
    if (text := str(value).strip()) in GROUPS:
        return text
    try:
        if BY_IS_DATE and not isinstance(value, (int, float, np.floating)):
            value = (np.datetime64(value, "us") - np.datetime64(0, "us")) / np.timedelta64(1, "s")
        return _BY_NUMBER.get(float(value), text)
    except (TypeError, ValueError):
        return text
'''


def several_python(batch: Batch, table: Table, sources: Sequence[str]) -> str:
    """`sources` are the exports of the batch's results."""
    keys = [key_of(result) for result in batch.results]
    groups = {group: _number(table, batch.by, group) for _, group in keys} if batch.by else {}
    fitted = {target for target, _ in keys}
    bodies = "".join(
        f"def _fit_{place}():\n{indent(source, '    ')}\n    return locals()\n\n\n"
        for place, source in enumerate(sources, 1)
    )
    fits = "".join(f"    {key!r}: _fit_{place}(),\n" for place, key in enumerate(keys, 1))
    return f'''"""{len(keys)} models exported by SVR Lab {__version__}. They need only numpy: call predict(X)."""

import warnings

import numpy as np

TARGETS = {[target for target in batch.targets if target in fitted]!r}
BY, BY_IS_DATE = {batch.by!r}, {bool(batch.by and table.column(batch.by).heading.kind == "date")}
# Each group, and the number that also stands for it.
GROUPS = {groups!r}
_BY_NUMBER = {{number: group for group, number in GROUPS.items()}}

{DISPATCH}

{bodies}# For a target and a group, all that one model's export has: FITS[target, group]["INPUTS"], for instance.
FITS = {{
{fits}}}
'''


def _number(table: Table, by: str, group: str) -> float | None:
    """A category that spells a number, such as plate 3, is known by that number too."""
    if (number := subset_of(table, by, group).number) is None and group.replace(".", "", 1).isdecimal():
        return float(group) if len(group) < 20 else None
    return number
