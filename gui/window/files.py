"""Opening and saving. The open work is replaced only once the new work has been read."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QWidget

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.reading.options import Ambiguous, ReadOptions
from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.roles import Roles, guess_roles
from svr_lab.engine.data.synthetic import generate
from svr_lab.engine.errors import Refusal
from svr_lab.engine.storage.project import Project
from svr_lab.engine.storage.project_file import SUFFIX, is_project, open_project, save_project
from svr_lab.gui.dialogs.asking import ask, ask_for_path
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Job, Lane
from svr_lab.gui.widgets.message import Message

Source = Path | str  # a file, or pasted text
MOST_RECENT_FILES = 10
ANY_FILE = "Tables and projects (*)"
PROJECT_FILES = f"SVR Lab projects (*{SUFFIX})"


def example() -> Project:
    return Project(generate(Recipe()))


def recent_files() -> list[Path]:
    return [Path(name) for name in QSettings().value("files/recent", [], list)]  # type: ignore[attr-defined]


class Files(QObject):
    """`changed` fires when the file's name or its saved state does, and `said` carries news for the status bar."""

    changed = Signal()
    said = Signal(str)

    def __init__(self, window: QWidget, document: Document, message: Message) -> None:
        super().__init__(window)
        self._window, self._document, self._message = window, document, message
        self.reading_lane, self.saving_lane = Lane(self), Lane(self)
        self._saves_waiting = 0
        self.path: Path | None = None
        self.source: Source | None = None
        self._options = ReadOptions()
        self._saved: Project | None = document.project
        document.edited.connect(self.changed)

    @property
    def modified(self) -> bool:
        now, saved = self._document.project, self._saved
        return saved is None or (now.dataset, now.settings, now.pinned) != (saved.dataset, saved.settings, saved.pinned)

    @property
    def saving(self) -> bool:
        return self.saving_lane.busy or self._saves_waiting > 0

    @property
    def title(self) -> str:
        return self.path.name if self.path else self._document.dataset.table.name or "Untitled"

    def new(self) -> None:
        self._replace(example(), None)

    def choose_and_open(self, preview: bool = False) -> None:
        ask_for_path(self._window, "Open", ANY_FILE, self.preview if preview else self.open)

    def open(self, source: Source, *, remember: bool = True, note: str = "") -> None:
        self.reading_lane.submit(
            partial(_read, source),
            lambda found: self._replace(found[0], source, from_project=found[1], remember=remember, note=note),
            partial(self._refuse_to_open, source),
        )

    def recover(self, path: Path, recovered: Callable[[], object]) -> None:
        def adopt(project: Project) -> None:
            self._adopt(project, None, None, saved=False)
            recovered()

        self.reading_lane.submit(
            lambda _: open_project(path), lambda project: self.confirm(partial(adopt, project)), self._message.say
        )

    def preview(self, source: Source) -> None:
        """Let the user see and correct a file's reading before it is opened."""
        self._ask_how_to_read(source, lambda dataset, options: self._replace(Project(dataset), source, options=options))

    def edit_roles(self) -> None:
        self._ask_how_to_read(self._document.dataset, lambda dataset, _: self._take_roles(dataset))

    def read_again(self) -> None:
        """Correct the open table's reading. It is an edit like any other, so the rest of the work stays."""

        def accept(dataset: Dataset, options: ReadOptions) -> None:
            before = self._document.dataset
            if options == self._options and dataset.table.names == before.table.names:
                self._take_roles(dataset)
                return
            self._options = options
            left_out = before.left_out if len(dataset.table) == len(before.table) else frozenset[int]()
            self._document.set_dataset(replace(dataset, left_out=left_out), "Read the file another way")

        if self.source is not None:
            self._ask_how_to_read(self.source, accept, self._options, self._document.dataset.roles)

    def _take_roles(self, chosen: Dataset) -> None:
        if chosen.roles != self._document.dataset.roles:
            self._document.set_dataset(replace(self._document.dataset, roles=chosen.roles), "Change the columns' roles")

    def _ask_how_to_read(
        self,
        source: Source | Dataset,
        accepted: Callable[[Dataset, ReadOptions], object],
        options: ReadOptions | None = None,
        roles: Roles | None = None,
    ) -> None:
        from svr_lab.gui.dialogs.import_dialog import ImportDialog

        dialog = ImportDialog(source, self._window, options, roles)
        dialog.accepted.connect(lambda: dialog.dataset and accepted(dialog.dataset, dialog.controls.options))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def save(self, then: Callable[[], object] | None = None) -> None:
        if self.path:
            self.save_to(self.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        name = Path(self.title).stem + SUFFIX
        ask_for_path(self._window, "Save the project", PROJECT_FILES, lambda path: self.save_to(path, then), name)

    def save_to(self, path: Path, then: Callable[[], object] | None = None) -> None:
        project, history, unfinished = self._document.snapshot(), self._document.history, self._document.working

        def saved(_: None) -> None:
            _remember(path)
            self.said.emit(f"Saved {path.name}.")
            if history is self._document.history:
                self.path, self._saved = path, project
                self.changed.emit()
                if unfinished:
                    self._saves_waiting += 1
                    self._document.when_settled(add_the_fit)
            if then:
                then()

        def add_the_fit() -> None:
            self._saves_waiting -= 1
            if self._saved is project and not self.modified:
                self.save_to(path)

        self.saving_lane.submit(lambda _: save_project(project, path), saved, self._message.say, interrupt=False)

    def confirm(self, then: Callable[[], object]) -> None:
        """Go on once the open work is saved or knowingly given up."""
        if not self.modified:
            then()
            return
        question = f"your changes to “{self.title}”" if self.path else f"your work on “{self.title}” as a project"
        ask(self._window, f"Save {question} first?", {"&Save": partial(self.save, then), "&Don't save": then})

    def _replace(
        self,
        project: Project,
        source: Source | None,
        from_project: bool = False,
        remember: bool = True,
        note: str = "",
        options: ReadOptions | None = None,
    ) -> None:
        def adopt() -> None:
            path = source if from_project and isinstance(source, Path) else None
            # Pasted text exists nowhere else.
            self._adopt(project, None if from_project else source, path, saved=not isinstance(source, str))
            self._options = options or ReadOptions()
            self._message.say(note, calm=True)
            if remember and isinstance(source, Path):
                _remember(source)

        self.confirm(adopt)

    def _adopt(self, project: Project, source: Source | None, path: Path | None, *, saved: bool) -> None:
        self.source, self.path, self._saved = source, path, project if saved else None
        self._document.open(project)

    def _refuse_to_open(self, source: Source, refusal: Refusal) -> None:
        if isinstance(refusal, Ambiguous):
            self.preview(source)
        elif isinstance(source, str) or (source.is_file() and source.stat().st_size and not is_project(source)):
            self._message.say(refusal, ("Preview…", partial(self.preview, source)))
        else:
            self._message.say(refusal)


def _read(source: Source, job: Job) -> tuple[Project, bool]:
    """The work in a file or a paste, and whether it was saved as a project."""
    from svr_lab.engine.data.reading import read_table, read_text

    if isinstance(source, Path) and is_project(source):
        return open_project(source), True
    table = read_table(source, progress=job.part(0, 1, "Reading")) if isinstance(source, Path) else read_text(source)
    dataset = Dataset(table, guess_roles(table))
    dataset.samples()  # a table that can't be fitted is refused before it replaces anything
    return Project(dataset), False


def _remember(path: Path) -> None:
    names = dict.fromkeys(str(known) for known in (path.resolve(), *recent_files()))
    QSettings().setValue("files/recent", list(names)[:MOST_RECENT_FILES])
