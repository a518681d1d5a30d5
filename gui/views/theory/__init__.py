"""The Theory tab."""

from svr_lab.gui.views.theory.view import TheoryView

__all__ = ["TheoryView"]
