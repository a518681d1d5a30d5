"""The Theory tab."""

from gui.views.theory.view import TheoryView

__all__ = ["TheoryView"]
