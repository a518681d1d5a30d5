"""Names that are listed above a table, one on each line, as in “Column 2: Force (N)”."""

import re
from collections.abc import Iterable

_ENTRY = re.compile(
    r"[#%*\s]*(?:col|column|name|field|sig|signal|channel|var|variable)\.? ?(?P<number>[0-9]{1,4})"
    r"\s*[\s:=.),;]\s*(?P<name>[^\W\d].*?)[\s,;]*",
    re.IGNORECASE,
)
_LONGEST_ENTRY = 200


def listed_names(lines: Iterable[str]) -> list[str]:
    """The names, if the lines hold one such list that counts from 0 or 1."""
    entries = [entry for line in lines if (entry := _ENTRY.fullmatch(line[:_LONGEST_ENTRY]))]
    numbers = [int(entry["number"]) for entry in entries]
    complete = len(entries) > 1 and any(numbers == list(range(first, first + len(entries))) for first in (0, 1))
    return [entry["name"] for entry in entries] if complete else []
