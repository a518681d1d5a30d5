"""The ways to several fits and to a test set, and which of several fits the tabs show."""

from PySide6.QtWidgets import QDialog, QWidget

from svr_lab.engine.batches.batch import Batch, Key, key_of
from svr_lab.engine.batches.members import open_key
from svr_lab.engine.wording import count
from svr_lab.gui.dialogs.asking import open_once
from svr_lab.gui.document import Document
from svr_lab.gui.widgets.choice import Choice
from svr_lab.gui.widgets.form import Form, side_by_side
from svr_lab.gui.widgets.text import button, plain_label


class ScopeControls(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.several = button("Several fits…", "Fit several targets, or each group of rows", self.ask_for_several)
        self.testing = button("Test set…", "Keep rows apart from the fit, and score it on them", self.ask_for_test_set)
        self.showing = Choice("Showing", "Which of the fits the tabs show")
        self._held = plain_label(wrap=True, muted=True)
        buttons = side_by_side(self.several, self.testing)
        self._form = Form(self)
        self._form.add(buttons)
        self._form.add(self.showing, "Showing")
        self._form.add(self._held)
        self.showing.edited.connect(document.open_fit)
        document.batch_changed.connect(self._show)
        document.dataset_changed.connect(self._show)
        self._show()

    def ask_for_several(self) -> QDialog:
        from svr_lab.gui.dialogs.several_fits import SeveralFitsDialog

        return open_once(SeveralFitsDialog(self._document, self.window()), about_the_data=True)

    def ask_for_test_set(self) -> QDialog:
        from svr_lab.gui.dialogs.holdout import HoldoutDialog

        return open_once(HoldoutDialog(self._document, self.window()), about_the_data=True)

    def _show(self) -> None:
        dataset, batch = self._document.dataset, self._document.batch
        keys = [*map(key_of, batch.results), open_key(dataset)] if batch else []
        self.showing.set_options({key: _short_title(batch, key) for key in keys} if batch else {})
        self.showing.set_value(open_key(dataset))
        self._form.set_shown(self.showing, batch is not None)
        words = f": {dataset.holdout.words}" if dataset.holdout else ""
        self._held.setText(f"Test set of {count(len(dataset.test_rows), 'row')}{words}.")
        self._form.set_shown(self._held, bool(dataset.test_rows))


def _short_title(batch: Batch, key: Key) -> str:
    return " · ".join(reversed(key)) if batch.by and len(batch.targets) > 1 else batch.title(key)
