"""How a project has the Fit tab's plots styled."""

from svr_lab.engine.figures.styling import Styling, plot_key
from svr_lab.engine.insight.fit_figures import PLOT_NAMES, FitFigures
from svr_lab.engine.storage.presentation import Presentation


def saved_styling(presentation: Presentation, figures: FitFigures, plot: str) -> Styling:
    """`plot` names one of the figures. The residuals share the curve's x axis."""
    saved = presentation.styling_of(plot_key(PLOT_NAMES[plot], getattr(figures, plot)))
    follows = plot == "residuals" and figures.slice
    return saved.following(saved_styling(presentation, figures, "curve")) if follows else saved
