"""From a formula as it is typed, with column names of any spelling, to a syntax tree."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from svr_lab.engine.data.table import Heading
from svr_lab.engine.errors import Refusal
from svr_lab.engine.theory.formula import CONSTANTS

MAX_LENGTH = 2_000
MAX_PIECES = 300

_QUOTED = re.compile(r"""`(?:[^`]|``)*`|"(?:[^"]|"")*"|'(?:[^']|'')*'|“[^”]*”|‘[^’]*’""")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?")
_NUMBER = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_WORD = re.compile(r"\w+")
_SIGN = re.compile(r"\*\*|[<>=!]=|<>|&&|\|\||\S")
_UNIT = re.compile(r"\s*(?:\([^()]*\)|\[[^\[\]]*\])$")
_KEYWORDS = ("and", "or", "not", "in", "if", "else")
_SIGNS = {sign: sign for sign in ("+", "-", "*", "/", "%", "**", "(", ")", "[", "]", ",", "<", ">", "<=", ">=", "==")}
_SIGNS |= {"^": "**", "−": "-", "×": "*", "·": "*", "÷": "/", "=": "==", "≤": "<=", "≥": ">="}
_SIGNS |= {"!=": "!=", "<>": "!=", "≠": "!=", "&": "and", "&&": "and", "|": "or", "||": "or", "!": "not", "~": "not"}


class ParsedText:
    """In the `tree`, the name `_3` stands for `words[3]`, which is a column's heading or a word that names none.

    No typed text reaches Python's parser but signs and keywords; `texts` holds what stood in quotes, as `t3`.
    """

    def __init__(self, text: str, headings: Sequence[Heading], functions: Collection[str], noun: str) -> None:
        if not text.strip():
            raise Refusal(f"The {noun} is empty.")
        if len(text) > MAX_LENGTH:
            raise Refusal(f"A {noun} can have at most {MAX_LENGTH:,} characters.")
        self.words: list[Heading | str] = []
        self.texts: list[str] = []
        self._text, self._functions, self._noun = text, functions, noun
        self._by_name = {heading.name: heading for heading in headings}
        self._spellings = _spellings(text, headings)
        self._has_dates = any(heading.kind == "date" for heading in headings)
        pieces: list[str] = []
        at = 0
        while at < len(text):
            if text[at].isspace():
                at += 1
                continue
            piece, at = self._piece(at, after_value=bool(pieces) and pieces[-1][-1] in ")]0123456789")
            pieces.append(piece)
        if len(pieces) > MAX_PIECES:
            raise Refusal(f"A {noun} can have at most {MAX_PIECES} names, numbers and signs; work it out in steps.")
        try:
            self.tree = ast.parse(" ".join(pieces), mode="eval").body
        except (SyntaxError, MemoryError, RecursionError):
            raise Refusal(
                f"The {noun} can't be read; check its brackets and names, write products with *, and quote text."
            ) from None

    def _piece(self, at: int, after_value: bool) -> tuple[str, int]:
        text = self._text
        word = _WORD.match(text, at)
        spelt = next((each for each in self._spellings if _stands_at(text, at, each)), "")
        if word and len(spelt) <= len(word[0]):
            lower, is_called = word[0].lower(), text[word.end() :].lstrip().startswith("(")
            if is_called and lower in self._functions and not (lower == "if" and after_value):
                return f"f_{lower}", word.end()
            if lower in _KEYWORDS and (after_value or lower == "not"):
                return lower, word.end()
        number = _NUMBER.match(text, at)
        if spelt and not (number and len(number[0]) >= len(spelt)):
            return self._word(self._spellings[spelt]), at + len(spelt)
        if quoted := _QUOTED.match(text, at):
            mark = quoted[0][0]
            inner = quoted[0][1:-1].replace(2 * mark, mark)
            return self._word(self._by_name.get(inner, inner)) if mark == "`" else self._quote(inner), quoted.end()
        if self._has_dates and (date := _DATE.match(text, at)):
            return self._quote(date[0]), date.end()
        if number:
            # As a float, since whole numbers would make 9^9^9 an exact, and endless, calculation.
            return repr(float(number[0])).replace("inf", "1e999"), number.end()
        if word:
            return word[0].lower() if word[0].lower() in _KEYWORDS else self._word(word[0]), word.end()
        sign = _SIGN.findall(text, at)[0]
        if sign in "`\"'“‘":
            raise Refusal(f"The {self._noun} opens a quotation with {sign} and doesn't close it.")
        if sign not in _SIGNS:
            raise Refusal(f"A {self._noun} can't hold “{sign}”, except within quotes or a column's name.")
        return _SIGNS[sign], at + len(sign)

    def _word(self, meaning: Heading | str) -> str:
        self.words.append(meaning)
        return f"_{len(self.words) - 1}"

    def _quote(self, inner: str) -> str:
        self.texts.append(inner)
        return f"t{len(self.texts) - 1}"


def quoted_name(name: str) -> str:
    """The name as it is written in a formula."""
    return name if name[:1].isalpha() and name.lower() not in _KEYWORDS else f"`{name.replace('`', '``')}`"


def _spellings(text: str, headings: Sequence[Heading]) -> dict[str, Heading]:
    """The stretches of the text that name a column, longest first.

    Where only one column can be meant, case doesn't matter, the unit may be left off, and _ may stand for a space.
    """
    lower = text.lower() if len(text.lower()) == len(text) else text
    loose: dict[str, set[Heading]] = defaultdict(set)
    for heading in headings:
        for form in (heading.name, heading.label, _UNIT.sub("", heading.name)):
            for spelling in {form.lower(), form.lower().replace(" ", "_")}:
                if spelling and spelling in lower:
                    loose[spelling].add(heading)
    found = {}
    for spelling, meant in loose.items():
        for match in re.finditer(f"(?={re.escape(spelling)})", lower):
            typed = text[match.start() : match.start() + len(spelling)]
            same_case = [heading for heading in meant if heading.name.startswith(typed)]
            if len(only := same_case or list(meant)) == 1 and typed not in CONSTANTS:
                found[typed] = only[0]
    found |= {heading.name: heading for heading in headings if heading.name in text}
    return {name: found[name] for name in sorted(found, key=len, reverse=True) if any(map(str.isalpha, name))}


def _stands_at(text: str, at: int, name: str) -> bool:
    end = at + len(name)
    return text.startswith(name, at) and not (_WORD.match(name[-1]) and _WORD.match(text[end : end + 1]))
