"""Programs in a workbook. A step that gives one number is a working column, and one that gives a row is a name.

LibreOffice writes out every name within a formula, so a row that would make that too long gets columns too.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from xlsxwriter.format import Format
from xlsxwriter.workbook import Workbook

from svr_lab.engine.arrays import Floats
from svr_lab.engine.kernels.expression import walk
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.exports import program as steps
from svr_lab.engine.storage.exports.printing import Language
from svr_lab.engine.storage.exports.workbook_cells import cell, name_range, own_row, write_row

Picker = Callable[[Sequence[int]], str]
# With its names written out. LibreOffice takes 8,192.
MOST_TOKENS = 4000
TOKEN = re.compile(r"[\w.$!:]+|\S")


class Block(NamedTuple):
    """Columns side by side, from `first`, that one formula fills. It suits any row."""

    first: int
    width: int
    heading: str | int
    formula: str


class ProgramColumns:
    """From the `first` column of the Predict sheet on.

    `prediction` gives the formula of the model's function, from a name for it and a way to pick from a scaled row.
    """

    def __init__(self, first: int, words: Language, prediction: Callable[[str, Picker], str]) -> None:
        self.end, self._words, self._prediction = first, words, prediction
        self.blocks: list[Block] = []
        # The steps that have no columns, with their widths and the mean that they are part of.
        self._unplaced: dict[str, tuple[int, steps.Mean | None]] = {}
        self.names: dict[str, str] = {}
        self.tables: dict[str, Floats] = {}
        self._own_tables: dict[object, str] = {}

    def add(self, program: steps.Program) -> None:
        """Each of its steps becomes a name, whether or not it has columns."""
        self.tables |= program.tables
        for name, step in program.steps:
            self._define(name, step, program.widths, None)
            if program.widths[name] == 1:
                self._place(name)

    def columns(self, heading: str | int, formula: str, width: int = 1) -> str:
        self.blocks.append(Block(first := self.end, width, heading, formula))
        self.end += width
        return own_row(first, self.end - 1) if width > 1 else f"Predict!${cell(0, first)}"

    def _define(self, name: str, step: steps.Operation, widths: Mapping[str, int], mean: steps.Mean | None) -> None:
        self.names[name] = self._formula(name, step, widths)
        while self._tokens(name, sizes := dict[str, int]()) > MOST_TOKENS and (used := self._unplaced_in(name)):
            self._place(max(used, key=lambda each: used[each] * sizes[each]))
        self._unplaced[name] = widths[name], mean

    def _tokens(self, name: str, sizes: dict[str, int]) -> int:
        if name in self.names and name not in sizes:
            sizes[name] = 2 + sum(self._tokens(token, sizes) for token in TOKEN.findall(self.names[name]))
        return sizes.get(name, 1)

    def _unplaced_in(self, name: str) -> Counter[str]:
        found = Counter[str]()
        for token in TOKEN.findall(self.names[name]):
            if token in self.names:
                found += Counter([token]) if token in self._unplaced else self._unplaced_in(token)
        return found

    def _place(self, name: str) -> None:
        """Within a mean, each row of its table has columns that its number heads. A$1 is the using cell's heading."""
        (width, mean), formula, first = self._unplaced.pop(name), self.names[name], self.end
        if mean is None:
            self.names[name] = self.columns(name, formula, width)
            return
        for number in range(1, len(self.tables[mean.table]) + 1):
            self.columns(number, f"IF({mean.needed}=0,0,{formula if width > 1 else f'SUMPRODUCT({formula})'})", width)
        every, wanted = (
            self._table(np.arange(self.end - first * 1.0)[:, None]),
            self._table(np.arange(width * 1.0)[None]),
        )
        own = f"MMULT({own_row(first, self.end - 1)},1*({every}={wanted}+(Predict!A$1-1)*{width}))"
        self.names[name] = own if width > 1 else f"SUMPRODUCT({own})"

    def pick(self, of: str, width: int, places: Sequence[int]) -> str:
        if list(places) == list(range(width)):
            return of
        wanted = self._table(np.array(places, float)[None])
        if width == 1:
            return f"({of}*({wanted}=0))"
        return f"MMULT({of},1*({self._table(np.arange(width * 1.0)[:, None])}={wanted}))"

    def write_tables(self, book: Workbook, bold: Format, progress: Progress) -> None:
        sheet, top = book.add_worksheet("Intervals"), 0
        sheet.set_column(0, 0, 28)
        for name, table in self.tables.items():
            write_row(sheet, top, [name], bold)
            for row, values in enumerate(table.tolist(), top):
                progress.check()
                write_row(sheet, row, values, first=1)
            name_range(book, name, sheet, top, 1, top + len(table) - 1, table.shape[1])
            top += len(table)
        for name, formula in self.names.items():
            book.define_name(name, f"={formula}")

    def _table(self, table: Floats) -> str:
        name = self._own_tables.setdefault((table.shape, table.tobytes()), f"table_{len(self._own_tables) + 1}")
        self.tables[name] = table
        return name

    def _formula(self, name: str, step: steps.Operation, widths: Mapping[str, int]) -> str:
        """One number is never an array of one."""
        text = self._array(name, step, widths).replace(" ", "")
        return f"SUMPRODUCT({text})" if widths[name] == 1 and not isinstance(step, steps.Formula | steps.Mean) else text

    def _array(self, name: str, step: steps.Operation, widths: Mapping[str, int]) -> str:
        match step:
            case steps.Formula(formula):
                extremes = {"minimum": "MIN({},{})".format, "maximum": "MAX({},{})".format} if widths[name] == 1 else {}
                return walk(formula, {**self._words, **extremes}, {each: each for each in formula.symbols})
            case steps.Total(of):
                return of
            case steps.Product(of, table):
                return f"MMULT({of},{table})" if widths[of] > 1 else f"{of}*{table}"
            case steps.Pick(of, places):
                return self.pick(of, widths[of], places)
            case steps.Pairs(of, table, weights, pair):
                across = self._table(self.tables.pop(table).T)
                if widths[of] == 1:
                    return f"{weights}*{walk(pair, self._words, {'x': of, 'z': across})}"
                return f"MMULT({weights},{walk(pair, self._words, {'x': f'TRANSPOSE({of})', 'z': across})})"
            case steps.Solve(of, table, weights):
                across, identity = self._table(self.tables[table].T), self._table(np.eye(widths[name]))
                precision = f"{identity}+MMULT({across}*{weights},{table})"
                return f"MMULT({of},MINVERSE({precision}))" if widths[name] > 1 else f"{of}/({precision})"
            case steps.Prediction(of):
                return self._prediction(name, partial(self.pick, of, widths[of]))
            case steps.Mean():
                return self._mean(step, widths)

    def _mean(self, step: steps.Mean, widths: Mapping[str, int]) -> str:
        count = len(self.tables[step.table])
        self.names[step.each] = f"MMULT(1*({self._table(np.arange(1.0, count + 1)[None])}=Predict!A$1),{step.table})"
        for name, inner in step.steps:
            self._define(name, inner, widths, step)
        self._place(last := step.steps[-1][0])
        self.names[last] = own_row(self.end - count, self.end - 1)
        return f"AVERAGE({last})"
