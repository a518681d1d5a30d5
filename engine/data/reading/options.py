"""What the user can say about how a file is read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from svr_lab.engine.data.table import Heading
from svr_lab.engine.errors import Refusal

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}
DECIMAL_MARKS = {"point": ".", "comma": ","}
DATE_ORDERS = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is left as None is worked out from the file.

    `separator`, `decimal` and `date_order` are keys of the tables above. The table starts on `first_line`,
    counted from 1, with its header if it has one. Columns named in `categories` are read as categories,
    and cells equal to one of `missing` as empty.
    `table` counts from 1 among the tables of a text or a sheet. With `transpose`, each line is a variable.
    `skip_hidden` leaves out a sheet's hidden rows, and `stack` puts replicates that lie side by side in one column.
    `known` are a model's columns: those of the same name are read as the same kind, with the same category
    indices, and empty rows inside the table keep their place. A derived one is worked out from its sources.
    """

    encoding: str | None = None
    sheet: str | None = None
    table: int | None = None
    separator: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    header: bool | None = None
    first_line: int | None = None
    transpose: bool | None = None
    skip_hidden: bool = False
    stack: bool = False
    categories: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    known: tuple[Heading, ...] = ()

    def __post_init__(self) -> None:
        if self.first_line is not None and self.first_line < 1:
            raise Refusal(f"Lines are counted from 1, so the table can't start on line {self.first_line}.")
        if self.table is not None and self.table < 1:
            raise Refusal(f"Tables are counted from 1, so there is no table {self.table}.")
        if self.table and self.first_line:
            raise Refusal("Choose either a table or its first line, not both.")


class PartRefusal(Refusal):
    """The part of the file that was tried can't be read, but another of its `sheets` or `tables` might."""

    def __init__(self, message: str, flag: str = "", sheets: Sequence[str] = (), tables: Sequence[str] = ()) -> None:
        super().__init__(message, flag)
        self.sheets, self.tables = tuple(sheets), tuple(tables)


class Ambiguous(Refusal):
    """The file can be read in several ways. Setting the field `option` to a key of `choices` settles it.

    `cause` names the doubtful value, and `choices` says in words what each answer would mean.
    """

    def __init__(self, cause: str, option: str, choices: dict[str, str]) -> None:
        flags = " or ".join(f"--{option.replace('_', '-')} {choice}" for choice in choices)
        super().__init__(f"{cause}; settle it with {flags}.")
        self.cause = cause
        self.option = option
        self.choices = choices
