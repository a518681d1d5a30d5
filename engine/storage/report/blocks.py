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


Block = Section | Paragraph | Bullets | Grid | Command | Picture


@dataclass(frozen=True, eq=False)
class Report:
    title: str
    subtitle: str
    blocks: tuple[Block, ...]
