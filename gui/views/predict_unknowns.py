"""Where the Predict tab's unknowns come from, and the column by which their replicates are averaged."""

from collections.abc import Callable
from pathlib import Path

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.table import Table
from svr_lab.engine.insight.answers import Answer
from svr_lab.engine.insight.unknowns import own_unknown_rows, own_unknowns
from svr_lab.engine.progress import Progress
from svr_lab.gui.views.predict_entry import RowEntry
from svr_lab.gui.widgets.choice import Choice
from svr_lab.gui.widgets.text import button


class UnknownsEntry(RowEntry):
    """If the fitted table has unknowns of its own, those are read until the user types or opens others."""

    def __init__(self) -> None:
        self._dataset: Dataset | None = None
        self._wants_own = self._has_own = False
        self.own = button("From the table", "Read the fitted table's rows whose input is empty", self.use_own)
        self.average = Choice("Average replicates by", "Rows with the same value in this column are one unknown")
        super().__init__()
        self._wants_own = True
        self.average.setMinimumContentsLength(20)
        self.buttons.insertWidget(2, self.own)
        self.buttons.addWidget(self.average)
        self.average.edited.connect(self.changed)

    @property
    def is_typed(self) -> bool:
        return self.path is None and not (self._wants_own and self._has_own)

    def follow(self, dataset: Dataset) -> None:
        if dataset is self._dataset:
            return
        if self._dataset and self._dataset.table.names != dataset.table.names and not self.path:
            self._wants_own = True
            self._offer((), "")
        was_typing = self.is_typed and self.typed.touched
        self._dataset, self._has_own = dataset, bool(own_unknown_rows(dataset).any())
        self._wants_own &= not was_typing
        if not self.path:
            self._show_source("")

    def use_file(self, path: Path | None) -> None:
        self._wants_own = False
        self._offer((), "")
        super().use_file(path)

    def forget_file(self) -> None:
        super().forget_file()
        self._wants_own, self._dataset = True, None

    def show_answer(self, answer: Answer) -> None:
        self._offer(answer.names, answer.named_by)

    def source(self, like: Floats, limits: bool = True) -> Callable[[Progress], Table]:
        if self.path or self.is_typed or (dataset := self._dataset) is None:
            return super().source(like, limits)
        return lambda progress: own_unknowns(dataset)

    def _choose_part(self, option: str, value: object) -> None:
        self._offer((), "")
        super()._choose_part(option, value)

    def _offer(self, names: tuple[str, ...], named_by: str) -> None:
        found = named_by if self.average.value() is True else ""
        options: dict[str | bool, str] = {True: f"Replicates: auto{f' ({found})' if found else ''}"}
        options |= {False: "Each row by itself"} if names else {}
        self.average.set_options(options | {name: f"Average by {name}" for name in names})
        self.average.setVisible(bool(names))

    def _show_source(self, name: str) -> None:
        using_own = not (self.path or self.is_typed)
        super()._show_source("The table's rows without an input" if using_own else name)
        self.own.setVisible(self._has_own and not using_own)

    def use_own(self) -> None:
        self._wants_own = True
        self._offer((), "")
        super().use_file(None)
