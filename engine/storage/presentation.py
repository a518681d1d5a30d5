"""How the work is shown. It is saved and can be undone, but no fit depends on it."""

from dataclasses import dataclass, replace

from svr_lab.engine.figures.styling import Styling


@dataclass(frozen=True)
class Presentation:
    """The table is shown in the order of the column `sorted_by`, while fits keep the file's order."""

    sorted_by: str = ""
    descending: bool = False
    stylings: tuple[Styling, ...] = ()

    def styling_of(self, plot: tuple[str, ...]) -> Styling:
        return next((each for each in self.stylings if each.plot == plot), Styling(plot))

    def with_styling(self, styling: Styling) -> "Presentation":
        others = tuple(each for each in self.stylings if each.plot != styling.plot)
        return replace(self, stylings=others if styling == Styling(styling.plot) else (*others, styling))


AS_GIVEN = Presentation()
