"""The plots' colours, after Okabe and Ito's colour-blind-safe set."""

from typing import Literal

Tone = Literal[
    "ink",
    "muted",
    "blue",
    "orange",
    "green",
    "red",
    "purple",
    "sky",
    "gold",
    "lowest",
    "low",
    "middle",
    "high",
    "highest",
]

# For curves that are compared, in order.
SERIES: tuple[Tone, ...] = ("blue", "orange", "green", "purple", "red", "sky", "gold")
# For ranges of a number, from dark to light.
SCALE: tuple[Tone, ...] = ("lowest", "low", "middle", "high", "highest")

LIGHT: dict[Tone, str] = {
    "ink": "#24292f",
    "muted": "#848d97",
    "blue": "#0072b2",
    "orange": "#e69f00",
    "green": "#009e73",
    "red": "#d55e00",
    "purple": "#b8569a",
    "sky": "#56b4e9",
    "gold": "#9c8a00",
    "lowest": "#440154",
    "low": "#3b528b",
    "middle": "#21918c",
    "high": "#5ec962",
    "highest": "#e3c000",
}
DARK: dict[Tone, str] = {
    "ink": "#e3e7ec",
    "muted": "#8b949e",
    "blue": "#56b4e9",
    "orange": "#f0b030",
    "green": "#2fc79b",
    "red": "#f58142",
    "purple": "#dd92c2",
    "sky": "#a5d8f5",
    "gold": "#f0e442",
    "lowest": "#8f52b8",
    "low": "#4f7fd0",
    "middle": "#21a8a0",
    "high": "#6fd86f",
    "highest": "#fde725",
}
BAND_OPACITY = 0.18
COLOUR_MAP = "viridis"
CAP_WIDTH = 8  # of an error bar, in pixels
