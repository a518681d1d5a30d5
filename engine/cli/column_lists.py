"""Lists of columns as they are typed: names, places from 1, and ranges of either."""

import csv
from collections.abc import Sequence

from svr_lab.engine.errors import Refusal


def column_names(text: str) -> tuple[str, ...]:
    """Names separated by commas. A name that holds a comma is put in double quotes."""
    return tuple(name.strip() for row in csv.reader(text.splitlines(), skipinitialspace=True) for name in row)


def named_columns(text: str, names: Sequence[str]) -> tuple[str, ...]:
    """A typed list among a table's `names`. A name that holds commas is known for one, even without quotes."""
    pieces, found = text.split(","), list[str]()
    while pieces:
        size = next((n for n in range(len(pieces), 0, -1) if ",".join(pieces[:n]).strip() in names), 0)
        if not size:
            return expanded(column_names(text), names) or (text,)
        found.append(",".join(pieces[:size]).strip())
        del pieces[:size]
    return tuple(dict.fromkeys(found))


def may_be_expanded(item: str) -> bool:
    return "-" in item or item.isdecimal()


def expanded(items: Sequence[str], names: Sequence[str]) -> tuple[str, ...]:
    """The columns, among a table's `names`, that these items stand for. What stands for none is left as it is."""
    return tuple(dict.fromkeys(name for item in items for name in _expanded(item, names)))


def _expanded(item: str, names: Sequence[str]) -> Sequence[str]:
    """A name comes before a range, and a range of names, such as a spectrum's 400-700, before one of places."""
    if item in names:
        return [item]
    cuts = [(item[:at].strip(), item[at + 1 :].strip()) for at, mark in enumerate(item) if mark == "-"]
    for first, last in cuts:
        if first in names and last in names:
            return _stretch(names, names.index(first), names.index(last))
    for first, last in cuts or [(item, item)]:
        if first.isdecimal() and last.isdecimal():
            if not all(1 <= float(end) <= len(names) for end in (first, last)):
                raise Refusal(f"“{item}” is neither a column's name nor within the table's columns 1-{len(names)}.")
            return _stretch(names, int(first) - 1, int(last) - 1)
    return [item]


def _stretch(names: Sequence[str], first: int, last: int) -> Sequence[str]:
    return names[min(first, last) : max(first, last) + 1]
