"""What a report is made of. All text is plain text."""

from dataclasses import dataclass

from svr_lab.engine.figures.figure import Figure


@dataclass(frozen=True)
class Section:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: tuple[str, ...]


@dataclass(frozen=True)
class Grid:
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Command:
    text: str


@dataclass(frozen=True, eq=False)
class Picture:
    """`height` is in millimetres, on a page whose text is 170 wide."""

    figure: Figure
    caption: str
    height: float = 70


@dataclass(frozen=True, eq=False)
class Gallery:
    """Small plots side by side, each `height` millimetres high."""

    figures: tuple[Figure, ...]
    caption: str
    height: float = 48

    @property
    def across(self) -> int:
        return 2 if len(self.figures) in (1, 2, 4) else 3


Block = Section | Paragraph | Bullets | Grid | Command | Picture | Gallery


@dataclass(frozen=True, eq=False)
class Report:
    title: str
    subtitle: str
    blocks: tuple[Block, ...]
