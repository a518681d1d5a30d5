"""Saving a tab's table as a CSV file."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from svr_lab.engine.data.table import Column
from svr_lab.engine.storage.csv_text import save_csv
from svr_lab.gui.dialogs.asking import ask_for_path
from svr_lab.gui.jobs import Lane
from svr_lab.gui.widgets.message import Message


class CsvSaver:
    """The columns are those of when the user asked, whatever the tab shows by the time that a file is chosen."""

    def __init__(self, tab: QWidget, message: Message) -> None:
        self.lane = Lane(tab, keeps_all=True)
        self._tab, self._message = tab, message

    def ask(self, title: str, name: str, columns: Sequence[Column]) -> None:
        ask_for_path(self._tab, title, "CSV table (*.csv)", partial(self._save, columns), name)

    def _save(self, columns: Sequence[Column], path: Path) -> None:
        say = self._message.say
        self.lane.submit(partial(save_csv, path, columns), lambda _: say(f"Saved “{path.name}”.", calm=True), say)
