"""A date and a time of day in two columns, joined in a third that takes their place as an input."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from svr_lab.engine.data.column_names import is_time_of_day
from svr_lab.engine.data.table import Column, Heading

DAY = 86_400.0
JOINT = " + "
# With one row to a day, clock readings that all stay below this are taken for durations.
EARLY_HOURS = 6 * 3600.0


def with_moments(
    columns: Sequence[Column], clocks: Collection[str], known: Sequence[Heading]
) -> tuple[list[Column], list[str]]:
    """The joined columns come last, so that the others keep their places. `clocks` name those written like 8:15.

    A file for a model with `known` columns gets just those that the model has.
    """
    by_name = {column.name: column for column in columns}
    if known:
        pairs = [pair for heading in known if heading.kind == "date" and (pair := _parts(heading.name, by_name))]
    else:
        pairs = list(_pairs(columns, clocks))
    joined = {(date.name, clock.name): _joined(date, clock) for date, clock in pairs}
    joined = {names: column for names, column in joined.items() if column.name not in by_name}
    notes = [f"“{date}” and “{clock}” were joined as “{column.name}”." for (date, clock), column in joined.items()]
    return [*columns, *joined.values()], notes


def joined_into(columns: Sequence[Column]) -> dict[str, str]:
    """The name of the joined column, for each of its two parts."""
    by_name = {column.name: column for column in columns}
    dates = (column.name for column in columns if column.heading.kind == "date")
    return {part.name: name for name in dates for part in _parts(name, by_name) or ()}


def rejoined(columns: Sequence[Column], edited: Collection[str]) -> tuple[Column, ...]:
    """With the joined columns following an edit of their parts."""
    by_name, stale = {column.name: column for column in columns}, joined_into(columns)
    for name in {stale[part] for part in edited if part in stale} - set(edited):
        if parts := _parts(name, by_name):
            by_name[name] = _joined(*parts)
    return tuple(by_name.values())


def _joined(date: Column, clock: Column) -> Column:
    return Column(Heading(date.name + JOINT + clock.name, "date"), date.values + clock.values)


def _parts(name: str, by_name: dict[str, Column]) -> tuple[Column, Column] | None:
    pieces = name.split(JOINT)
    for cut in range(1, len(pieces)):
        date, clock = by_name.get(JOINT.join(pieces[:cut])), by_name.get(JOINT.join(pieces[cut:]))
        if date and clock and (date.heading.kind, clock.heading.kind) == ("date", "number"):
            return date, clock
    return None


def _pairs(columns: Sequence[Column], clocks: Collection[str]) -> Iterator[tuple[Column, Column]]:
    """Each date takes the nearest clock that suits it, as long as a number is left to be the target."""
    free = [place for place, column in enumerate(columns) if column.name in clocks and column.heading.kind == "number"]
    numbers = sum(column.heading.kind == "number" for column in columns)
    for place, date in enumerate(columns):
        if date.heading.kind != "date" or not free or numbers < 2 or (date.values % DAY > 0).any():
            continue
        for _, _, other in sorted((abs(other - place), other < place, other) for other in free):
            if _tells_the_time(columns[other], date, abs(other - place) == 1):
                free.remove(other)
                numbers -= 1
                yield date, columns[other]
                break


def _tells_the_time(clock: Column, date: Column, beside: bool) -> bool:
    """A duration looks the same, but doesn't put the rows of a day in order, and is seldom named just Time."""
    complete = np.isfinite(clock.values + date.values)
    seconds, days = clock.values[complete], date.values[complete]
    if not len(seconds) or seconds.min() < 0 or seconds.max() > DAY:
        return False
    same_day, steps = np.diff(days) == 0, np.diff(days + seconds)
    in_order = bool((steps >= 0).all() or (steps <= 0).all())
    if is_time_of_day(clock.name):
        return (in_order and same_day.any()) or (beside and seconds.max() >= EARLY_HOURS)
    return in_order and 2 * same_day.sum() > len(days) and not same_day.all()
