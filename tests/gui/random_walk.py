"""A seeded user who presses, drags and types at whatever is on the screen."""

import random
import re
import time
from collections import Counter, deque
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QContextMenuEvent, QDropEvent, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QScrollBar,
    QSlider,
    QSplitter,
    QTabBar,
    QTableView,
    QTextBrowser,
)
from shiboken6 import isValid

from svr_lab.engine.data.formula_text import quoted_name
from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.synthetic import generate
from svr_lab.engine.figures.extent import on_axis
from svr_lab.engine.storage.project import Project
from svr_lab.gui import jobs
from svr_lab.gui.plots.plot import Plot
from svr_lab.gui.plots.trace_plot import TracePlot
from svr_lab.gui.resources import resource_path
from svr_lab.gui.text_size import apply_text_scale
from svr_lab.gui.theme import apply_theme
from svr_lab.gui.widgets.activity import Activity
from svr_lab.gui.window.main_window import MainWindow
from svr_lab.gui.window.pages import PAGES
from tests.gui import driving, walk_tables

TEXTS = ("0", "1", "3", "0,5", "0.05", "40", "-1", "1e-9", "1e9", "", "abc", "<b>x", "x^2", "exp(-x^2)", "<0.5")
SAMPLES = ("food-spending.csv", "nile-flow.csv", "stack-loss.csv", "penguins.csv", *["standard-curve.csv"] * 3)
MOST_ROWS = 3000
WEIGHTS = {
    "press": 14,
    "slide": 10,
    "pick": 8,
    "type": 8,
    "assume": 8,
    "edit_terms": 5,
    "look_ahead": 3,
    "work_on_the_table": 5,
    "use_menu": 10,
    "use_context_menu": 5,
    "ask_a_question": 5,
    "press_key": 4,
    "edit_cell": 3,
    "scroll": 1,
    "follow_link": 1,
    "move_splitter": 0.5,
    "paste_or_drop": 1,
    "fit_several": 2,
    "keep_apart": 2,
    "explore": 6,
    "use_plot": 16,
    "use_list": 4,
    "turn_page": 8,
    "turn_inner_page": 3,
    "undo": 6,
    "redo": 3,
    "stop": 4,
    "load": 4,
    "save_and_reopen": 1,
    "resize": 1,
    "wait": 5,
    "check": 5,
    "close_and_restart": 0.4,
}
IN_A_DIALOG = {"press": 4, "pick": 2, "type": 2, "use_list": 2, "turn_inner_page": 1, "follow_link": 1, "wait": 3}
KEYS = ("Left", "Right", "Down", "Return", "Del", "Ctrl+A", "Ctrl+C", "Ctrl+V")


def entries_of(menu):
    """All that can be chosen now, in submenus too. Quitting is an action of its own."""
    if isinstance(menu, QMenu):
        menu.aboutToShow.emit()
    submenus = {each.menuAction(): each for each in menu.findChildren(QMenu)}
    for entry in menu.actions():
        if entry in submenus:
            yield from entries_of(submenus[entry])
        elif entry.isEnabled() and entry.isVisible() and entry.text() and entry.menuRole() != entry.MenuRole.QuitRole:
            yield entry


class Walk:
    def __init__(self, seed, folder):
        self.random, self.folder = random.Random(seed), folder
        self.done, self.used, self.recent = Counter(), Counter(), deque(maxlen=12)
        self.tables = walk_tables.write_all(folder)
        self._start()

    def _start(self):
        self.window = MainWindow(self.folder)
        self.window.showNormal()
        self.window.fit_view.drawn.connect(self._check_drawn)

    def _check_drawn(self, result):
        roles = self.window.document.dataset.roles
        assert result.fit.samples.target.name == roles.target
        assert tuple(heading.name for heading in result.fit.samples.inputs) == roles.inputs

    def step(self):
        dialog = next((found for found in self.window.findChildren(QDialog)[::-1] if found.isVisible()), None)
        if dialog and self.random.random() < 0.2:
            dialog.reject()
        self.scope = dialog if dialog and dialog.isVisible() else self.window
        weights = WEIGHTS if self.scope is self.window else IN_A_DIALOG
        weights = {"choose_file": 1} if isinstance(self.scope, QFileDialog) else weights
        (action,) = self.random.choices(list(weights), list(weights.values()))
        self.recent.append(action)
        getattr(self, action)()
        self.done[action] += 1
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        recipe = self.window.document.dataset.recipe
        if recipe and recipe.rows > MOST_ROWS:  # a walk should spend its time on actions, not on one large fit
            self.window.document.open(Project(generate(replace(recipe, rows=200))))

    def _any(self, kind):
        found = [widget for widget in self.scope.findChildren(kind) if widget.isVisible() and widget.isEnabled()]
        return self._least_used(found, lambda widget: widget.accessibleName() or type(widget).__name__)

    def _least_used(self, controls, name_of):
        """Mostly one that has seldom been used, so that none is missed for being rare."""
        if not controls:
            return None
        names = [name_of(control) for control in controls]
        self.used.update(dict.fromkeys(names, 0))
        (place,) = self.random.choices(range(len(names)), [1 / (0.2 + self.used[name]) for name in names])
        self.used[names[place]] += 1
        self.recent.append(names[place])
        return controls[place]

    def _choose_from(self, menu):
        if entry := self._least_used(list(entries_of(menu)), lambda entry: entry.text().partition(":")[0]):
            entry.trigger()

    def _somewhere(self, widget):
        return QPoint(self.random.randint(1, max(widget.width(), 1)), self.random.randint(1, max(widget.height(), 1)))

    def press(self):
        if button := self._any(QAbstractButton):
            menu = getattr(button, "menu", lambda: None)()
            self._choose_from(menu) if menu else button.click()

    def slide(self):
        if slider := self._any(QSlider):
            slider.setSliderDown(True)
            for _ in range(self.random.randint(1, 4)):
                slider.setValue(self.random.randint(slider.minimum(), slider.maximum()))
            slider.setSliderDown(False)

    def pick(self):
        if (box := self._any(QComboBox)) and box.count():
            box.setCurrentIndex(self.random.randrange(box.count()))
            box.activated.emit(box.currentIndex())

    def type(self):
        if field := self._any(QLineEdit):
            self.recent.append(text := self.random.choice(TEXTS))
            driving.type_into(field, text)

    def assume(self):
        self.window.show_page("Fit")
        self.scope = self.window.fit_panel.assumptions
        self.scope.toggle.setChecked(True)
        self.pick()
        self.type()

    def edit_terms(self):
        self.window.show_page("Fit")
        self.scope = self.window.fit_panel.terms
        self.scope.toggle.setChecked(True)
        self.use_list()
        self.random.choice((self.press, self.pick))()
        self.type()

    def look_ahead(self):
        view = self.window.show_page("Fit")
        if view.ahead.isVisible():
            view.ahead.setCurrentIndex(self.random.randrange(view.ahead.count()))
            view.ahead.activated.emit(view.ahead.currentIndex())
        if view.show_terms.isVisible() and self.random.random() < 0.5:
            view.show_terms.click()

    def work_on_the_table(self):
        view, table = self.window.show_page("Table"), self.window.document.dataset.table
        name, chance = quoted_name(self.random.choice(table.names)), self.random.random()
        if chance < 0.3:
            view.grid.horizontalHeader().sectionClicked.emit(self.random.randrange(view.grid.model().columnCount()))
        elif chance < 0.6:
            view.filter.setText(self.random.choice(("", f"not empty({name})", f"{name} > 1", f"{name} % 2 < 1")))
            view.filter.returnPressed.emit()
        else:
            view.editor.edit()
            view.editor.name.setText(self.random.choice(("made", "<b>made")))
            view.editor.formula.setText(self.random.choice(("log({})", "{} ^ 2", "if({} > 5, 'a', 'b')")).format(name))
            self.random.choice((view.editor.apply_button.click,) * 3 + (view.editor.remove_button.click,))()

    def use_menu(self):
        self._choose_from(self.window.menuBar())

    def use_context_menu(self):
        if widget := self._any(self.random.choice((Plot, Plot, TracePlot, QTableView))):
            widget = widget.horizontalHeader().viewport() if isinstance(widget, QTableView) else widget
            point = self._somewhere(widget)
            QApplication.sendEvent(widget, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, point))
            if menu := QApplication.activePopupWidget():
                menu.close()
                self._choose_from(menu)

    def choose_file(self):
        dialog = self.scope
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            path = self.folder / f"written.{dialog.defaultSuffix()}"
        else:
            own = [self.window.files.source] * 8 if self.window.files.source in self.tables else []
            path = self.random.choice([*own, *self.tables, *self.folder.glob("written.*")])
        driving.choose_file(self.window, path)

    def ask_a_question(self):
        self.scope = self.window.show_page("Predict")
        self.wait()
        self.random.choice((self.pick, self.pick, self.press, self.edit_cell))()

    def press_key(self):
        if widget := self._any(self.random.choice((QTableView, TracePlot, QSlider))):
            key = QKeySequence(self.random.choice(KEYS))[0]
            QApplication.clipboard().setText(self.random.choice(("1\n2\nx", "1\t2")))
            QTest.keyClick(widget, key.key(), key.keyboardModifiers())

    def edit_cell(self):
        if view := self._any(QTableView):
            if (cell := view.indexAt(self._somewhere(view.viewport()) / 2)).isValid():
                view.setCurrentIndex(cell)
                view.doubleClicked.emit(cell)
                QTest.keyClick(view, Qt.Key.Key_F2)
            self.scope = view
            self.type()

    def scroll(self):
        if bar := self._any(QScrollBar):
            bar.setValue(self.random.randint(bar.minimum(), bar.maximum()))

    def follow_link(self):
        if (text := self._any(QTextBrowser)) and (links := re.findall(r'href="([^"]+)"', text.toHtml())):
            text.anchorClicked.emit(QUrl(self.random.choice(links).replace("&amp;", "&")))

    def move_splitter(self):
        if (splitter := self._any(QSplitter)) and (handle := splitter.handle(1)).isVisible():
            driving.drag(handle, QPoint(1, 1), QPoint(*(self.random.randint(-200, 200) for _ in "xy")), steps=1)

    def paste_or_drop(self):
        if self.random.random() < 0.5:
            QApplication.clipboard().setText(driving.daily_load())
            self.window.paste()
            return
        content, none = QMimeData(), Qt.KeyboardModifier.NoModifier
        content.setUrls([QUrl.fromLocalFile(self.random.choice(self.tables))])
        self.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, content, driving.LEFT, none))

    def fit_several(self):
        self._fill_in(self.window.data_panel.scope.several, self.window.data_panel.scope.ask_for_several)

    def keep_apart(self):
        self._fill_in(self.window.data_panel.scope.testing, self.window.data_panel.scope.ask_for_test_set)

    def _fill_in(self, opener, ask):
        if opener.isVisible():
            self.scope = dialog = ask()
            lanes = dialog.findChildren(jobs.Lane)
            driving.wait_until(lambda: not (isValid(dialog) and any(lane.busy for lane in lanes)))
            if isValid(dialog):  # an edit that was still being made closes it
                self.random.choice((self.pick, self.use_list))()
                dialog.buttons.button(QDialogButtonBox.StandardButton.Ok).click()

    def explore(self):
        self.scope = self.window.show_page("Explore")
        self.wait()
        if plot := self._any(TracePlot):
            driving.drag(plot, self._somewhere(plot), self._somewhere(plot), steps=2)
        self.random.choice((self.press, self.pick, self.type, self.use_list))()

    def use_plot(self):
        if not (plot := self._any(Plot)):
            return
        surface = plot.canvas.viewport()
        start, end, chance = self._somewhere(surface), self._somewhere(surface), self.random.random()
        handles = (
            [layer for layer in plot.figure.layers if layer.handle and len(getattr(layer, "x", ()))]
            if plot.figure
            else []
        )
        if handles and self.random.random() < 0.6 and plot.canvas.layers.figure:
            layer = self.random.choice(handles)
            index = self.random.randrange(len(layer.x))
            drawn = plot.canvas.layers.figure
            if np.isfinite(on_axis(layer.x[index], drawn.x) + on_axis(layer.y[index], drawn.y)):
                start = driving.place(plot, layer.x[index], layer.y[index])
            start = start if surface.rect().contains(start) else end
        if chance < 0.5:
            driving.drag(surface, start, end, steps=2)
        elif chance < 0.75:
            driving.click(plot, start)
        elif chance < 0.85:
            driving.double_click(plot, start)
        elif chance < 0.95:
            turn, still = QPoint(0, self.random.choice((-360, 360))), Qt.MouseButton.NoButton
            keys, phase = Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
            QApplication.sendEvent(
                surface, QWheelEvent(QPointF(start), QPointF(start), QPoint(), turn, still, keys, phase, False)
            )
        elif plot.figure and plot.can_be_log(side := self.random.choice("xy")):
            plot.set_log(side, self.random.random() < 0.5)

    def use_list(self):
        if view := self._any(QAbstractItemView):
            QTest.mouseClick(view.viewport(), driving.LEFT, pos=self._somewhere(view.viewport()))
            QTest.keyClick(view, self.random.choice((Qt.Key.Key_Space, Qt.Key.Key_Down, Qt.Key.Key_F2)))

    def turn_page(self):
        self.window.show_page("Fit" if self.random.random() < 0.4 else self.random.choice(PAGES).title)

    def turn_inner_page(self):
        if bar := self._any(QTabBar):
            bar.setCurrentIndex(self.random.randrange(bar.count()))

    def undo(self):
        self.window.document.undo()

    def redo(self):
        self.window.document.redo()

    def stop(self):
        self.window.stop()

    def load(self):
        if self.random.random() < 0.2:
            self.window.files.new()
        elif self.random.random() < 0.6:
            self.window.files.open(self.random.choice(self.tables))
        else:
            self.window.files.open(resource_path("samples", self.random.choice(SAMPLES)))

    def save_and_reopen(self):
        path = self.folder / "walk.svrlab"
        self.window.files.save_to(path, lambda: self.window.files.open(path))

    def resize(self):
        self.window.resize(self.random.randint(1000, 1500), self.random.randint(600, 900))

    def wait(self):
        until = time.monotonic() + self.random.uniform(0, 0.25)
        driving.wait_until(lambda: time.monotonic() > until or (jobs.idle() and not self.window.document.working))

    def check(self):
        """Experiments are stopped, but the fit is left to finish, so that a hang would show."""
        for activity in self.window.pages.findChildren(Activity):
            activity.stop()
        driving.settle(self.window)
        driving.assert_nothing_stale(self.window)

    def close_and_restart(self):
        self.window.document.open(Project(generate(Recipe(rows=500, seed=self.random.randrange(100)))))
        self.finish()
        self._start()

    def finish(self):
        apply_theme("light")
        apply_text_scale(1.0)
        for dialog in self.window.findChildren(QDialog):
            dialog.reject()
        self.window.close_unasked()
        self.window.close()
        self.window.deleteLater()
        driving.wait_until(jobs.idle)
