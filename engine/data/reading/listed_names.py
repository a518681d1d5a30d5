"""Names that are listed above a table, one on each line, as in “Column 2: Force (N)”."""

import re

_ENTRY = re.compile(
    r"[#%*\s]*(?:col|column|name|field|sig|signal|channel|var|variable)\.? ?(?P<number>[0-9]{1,4})"
    r"\s*[\s:=.),;]\s*(?P<name>[^\W\d].*?)[\s,;]*",
    re.IGNORECASE,
)
_LONGEST_ENTRY = 200


def listed_names(lines: list[str], width: int) -> list[str]:
    """The names, if a numbered list has just one for each column."""
    entries = [entry for line in lines if (entry := _ENTRY.fullmatch(line[:_LONGEST_ENTRY]))]
    numbers = [int(entry["number"]) for entry in entries]
    complete = width > 1 and numbers in (list(range(width)), list(range(1, width + 1)))
    return [entry["name"] for entry in entries] if complete else []
