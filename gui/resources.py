"""Finds the files that ship with the program."""

from pathlib import Path


def resource_path(*parts: str) -> Path:
    return Path(__file__).resolve().parent.parent.joinpath("resources", *parts)
