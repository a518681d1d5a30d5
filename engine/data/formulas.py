"""Formulas and conditions over a table's columns, such as `water / cement < 0.6`.

They have the operators and functions of `theory.formula`, and add text, dates, logic and empty cells. The tree is
walked here and never run, and every step is one pass over the rows, so a formula can't run code or take long.
"""

import ast
import difflib
from collections.abc import Mapping, Sequence

import numpy as np

from svr_lab.engine.arrays import Bools, Floats
from svr_lab.engine.data.formula_text import ParsedText
from svr_lab.engine.data.formula_values import (
    COMPARISONS,
    FUNCTIONS,
    Value,
    calculated,
    chosen,
    compared,
    joined,
    negated,
)
from svr_lab.engine.data.table import Heading, Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.theory.formula import CONSTANTS, OPERATORS
from svr_lab.engine.wording import listed


class ColumnFormula:
    """A formula, checked against the columns that it may use. `sources` are those that it does use.

    Its result is NaN where a cell that it needs is empty, or where it is undefined or infinite.
    """

    noun = "formula"

    def __init__(self, text: str, headings: Sequence[Heading]) -> None:
        self.text = text.strip()
        self._headings = {heading.name: heading for heading in headings}
        self._parsed = ParsedText(self.text, headings, FUNCTIONS, self.noun)
        self._used: set[str] = set()
        self._empty_result = self._evaluate(dict.fromkeys(self._headings, np.zeros(0)))
        self.sources = tuple(heading for heading in headings if heading.name in self._used)
        if not self.sources:
            raise Refusal(f'The {self.noun} uses no column; a name that looks like a number goes in quotes: "400".')

    def heading(self, name: str) -> Heading:
        """That of a column which holds the results."""
        kind = self._empty_result.kind
        return Heading(name, "number" if kind == "truth" else kind, levels=self._empty_result.levels)

    def of_columns(self, columns: Mapping[str, Floats]) -> Floats:
        cells = self._evaluate(columns).cells
        return np.where(np.isfinite(cells), cells, np.nan)

    def of_table(self, table: Table) -> Floats:
        return self.of_columns({source.name: table.column(source.name).values for source in self.sources})

    def of_rows(self, rows: Floats) -> Floats:
        """`rows` have a column for each of the headings that the formula was checked against."""
        return self.of_columns(dict(zip(self._headings, np.atleast_2d(rows).T, strict=True)))

    def _evaluate(self, columns: Mapping[str, Floats]) -> Value:
        with np.errstate(all="ignore"):
            return self._value(self._parsed.tree, columns)

    def _value(self, node: ast.expr, columns: Mapping[str, Floats]) -> Value:
        match node:
            case ast.Constant(float(number)):
                return Value(np.asarray(number))
            case ast.Name(name):
                return self._named(name, columns)
            case ast.UnaryOp(ast.Not(), operand):
                return negated(self._value(operand, columns))
            case ast.UnaryOp(sign, operand):
                return Value(np.asarray(OPERATORS[type(sign)](self._value(operand, columns).numbers)))
            case ast.BinOp(left, sign, right):
                return calculated(type(sign), self._value(left, columns), self._value(right, columns))
            case ast.BoolOp(sign, parts):
                return joined([self._value(part, columns) for part in parts], isinstance(sign, ast.And))
            case ast.IfExp(test, then, otherwise):
                return chosen(*(self._value(part, columns) for part in (test, then, otherwise)))
            case ast.Compare(left, signs, others):
                return self._comparison(self._value(left, columns), signs, others, columns)
            case ast.Call(ast.Name(name), arguments, []):
                return self._call(name, arguments, columns)
            case ast.Tuple():
                raise Refusal(f"The {self.noun} has a stray comma; write decimals with a point, as in 0.5.")
        raise Refusal(f"A {self.noun} can hold only columns, numbers, text, functions, comparisons and + - * / % ^.")

    def _comparison(
        self, left: Value, signs: Sequence[ast.cmpop], others: Sequence[ast.expr], columns: Mapping[str, Floats]
    ) -> Value:
        links = []
        for sign, other in zip(signs, others, strict=True):
            if type(sign) in COMPARISONS:
                right = self._beside(left, other, columns)
                links.append(compared(type(sign), left, right))
                left = right
            else:
                members = other.elts if isinstance(other, ast.Tuple | ast.List) and other.elts else [other]
                among = joined([compared(ast.Eq, left, self._beside(left, m, columns)) for m in members], every=False)
                links.append(among if isinstance(sign, ast.In) else negated(among))
        return joined(links, every=True)

    def _beside(self, left: Value, node: ast.expr, columns: Mapping[str, Floats]) -> Value:
        """A word that is compared with categories is one of them, before it is a column."""
        if left.kind == "category" and not left.is_text and isinstance(node, ast.Name):
            meaning = self._meaning(node.id)
            word = meaning if isinstance(meaning, str) else meaning.name
            if word in left.levels or word not in self._headings:
                return Value.of_text(word)
        return self._value(node, columns)

    def _call(self, name: str, arguments: Sequence[ast.expr], columns: Mapping[str, Floats]) -> Value:
        if not name.startswith("f_"):
            meaning = self._meaning(name)
            if isinstance(meaning, Heading):
                raise Refusal(f"“{meaning.name}” is a column and not a function; write products with *.")
            raise Refusal(f"“{meaning}” is not a function; a {self.noun} can use {', '.join(sorted(FUNCTIONS))}.")
        function, sizes = FUNCTIONS[name := name.removeprefix("f_")]
        if len(arguments) not in sizes:
            wanted = " or ".join(map(str, sizes)) if len(sizes) <= 2 else "2 or more"
            raise Refusal(f"“{name}” takes {wanted} of a row's values, and is given {len(arguments)}.")
        return function(*(self._value(argument, columns) for argument in arguments))

    def _meaning(self, placeholder: str) -> Heading | str:
        if placeholder.startswith("f_"):
            return placeholder.removeprefix("f_")
        return (self._parsed.texts if placeholder.startswith("t") else self._parsed.words)[int(placeholder[1:])]

    def _named(self, placeholder: str, columns: Mapping[str, Floats]) -> Value:
        meaning = self._meaning(placeholder)
        if isinstance(meaning, str) and meaning not in self._headings:
            if placeholder.startswith("t"):
                return Value.of_text(meaning)
            if meaning in CONSTANTS:
                return Value(np.asarray(CONSTANTS[meaning]))
            near = difflib.get_close_matches(meaning, self._headings, 1)
            hint = f"the nearest is “{near[0]}”" if near else f"it can use {listed(list(self._headings), 12)}"
            raise Refusal(f"The {self.noun} uses “{meaning}”, which is not a column; {hint}.")
        heading = self._headings[meaning] if isinstance(meaning, str) else meaning
        self._used.add(heading.name)
        return Value(np.asarray(columns[heading.name], float), heading.kind, heading.levels, heading.name)


class Condition(ColumnFormula):
    """A formula that is true or false. A row that an empty cell leaves open doesn't meet it."""

    noun = "condition"

    def __init__(self, text: str, headings: Sequence[Heading]) -> None:
        super().__init__(text, headings)
        if self._empty_result.kind != "truth":
            raise Refusal(f"“{self.text}” is not true or false; a condition compares, with <, > or =.")

    def holds(self, rows: Floats) -> Bools:
        return self.of_rows(rows) == 1


def matching_rows(table: Table, condition: str) -> Bools:
    """The rows that meet the condition, of which there must be one."""
    matching = Condition(condition, table.headings).of_table(table) == 1
    if not matching.any():
        raise Refusal(f"No row meets the condition “{condition.strip()}”.")
    return matching
