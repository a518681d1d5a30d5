"""What the views share in following the document."""

from svr_lab.gui.document import Document
from svr_lab.gui.plots.plot import Plot


def link_selection(plot: Plot, document: Document) -> None:
    """Rows picked in this plot are marked everywhere, and the other way round."""
    plot.rows_picked.connect(document.select)
    document.selection_changed.connect(lambda: plot.set_selection(document.selection))
    plot.set_selection(document.selection)
