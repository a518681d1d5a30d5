"""A lesson's text: Markdown, with formulas between $$ and links that set up the things to try."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from svr_lab.engine.lessons.lesson import Lesson, State

_FORMULA = re.compile(r"\$\$(.+?)\$\$", re.DOTALL)


@dataclass(frozen=True)
class Text:
    """In `markdown`, each formula is an image named by `image_name`."""

    markdown: str
    formulas: tuple[str, ...]


def image_name(index: int) -> str:
    return f"formula:{index}"


def parse_text(source: str) -> Text:
    formulas: list[str] = []

    def as_image(match: re.Match[str]) -> str:
        formulas.append(" ".join(match[1].split()))
        return f"![formula]({image_name(len(formulas) - 1)})"

    return Text(_FORMULA.sub(as_image, source), tuple(formulas))


def linked_state(lesson: Lesson, link: str) -> State:
    """The state that a link such as "try:wide?epsilon=2&C=1" sets up, counted from the lesson's start."""
    return lesson.start.changed({key: float(value) for key, value in parse_qsl(urlsplit(link).query)})
