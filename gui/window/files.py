"""Opening tables and projects. The open work is replaced only once the new work has been read."""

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
from svr_lab.engine.data.table_work import measured_roles, with_work_of
from svr_lab.engine.document.history import same_work
from svr_lab.engine.document.keeper import ProjectFile, Then
from svr_lab.engine.errors import Refusal
from svr_lab.engine.storage.project import Project
from svr_lab.engine.storage.project_file import is_project, open_project
from svr_lab.engine.storage.revisions import revision_of
from svr_lab.gui.dialogs.asking import ask_for_path, open_once
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Job, Lane
from svr_lab.gui.widgets.message import Message
from svr_lab.gui.window.saving import Saving

Source = Path | str  # a file, or pasted text
MOST_RECENT_FILES = 10
ANY_FILE = "Tables and projects (*)"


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
        self.reading_lane = Lane(self)
        self.saving = Saving(window, document, message)
        self.source: Source | None = None
        self._options = ReadOptions()
        document.edited.connect(self.changed)
        self.saving.saved.connect(self._note_saved)
        self.saving.reload_wanted.connect(self._reload)

    def new(self) -> None:
        self._replace(example(), None)

    def choose_and_open(self, preview: bool = False) -> None:
        ask_for_path(self._window, "Open", ANY_FILE, self.preview if preview else self.open)

    def open(self, source: Source, *, remember: bool = True, note: str = "") -> None:
        self.reading_lane.submit(
            partial(_read, source),
            lambda found: self._replace(found[0], source, found[1], remember=remember, note=note),
            partial(self._refuse_to_open, source),
        )

    def recover(self, path: Path, recovered: Callable[[], object]) -> None:
        def adopt(project: Project) -> None:
            self._adopt(project, None, None, saved=False)
            recovered()

        self.reading_lane.submit(
            lambda _: open_project(path),
            lambda project: self.saving.confirm(partial(adopt, project)),
            self._message.say,
        )

    def preview(self, source: Source) -> None:
        """Let the user see and correct a file's reading before it is opened."""
        self._ask_how_to_read(
            source, lambda dataset, options: self._replace(_project_of(dataset, source), source, options=options)
        )

    def edit_roles(self) -> None:
        self._ask_how_to_read(self._document.dataset, lambda dataset, _: self._take_roles(dataset))

    def read_again(self) -> None:
        """Correct the open table's reading. It is an edit like any other, so the rest of the work stays."""

        def accept(dataset: Dataset, options: ReadOptions) -> None:
            before = self._document.dataset
            try:
                dataset = with_work_of(before, dataset)
            except Refusal as refusal:
                self._message.say(f"The table stays as it was, since a formula would no longer work. {refusal}")
                return
            if options == self._options and dataset.table.names == before.table.names:
                self._take_roles(dataset)
                return
            self._options = options
            left_out = before.left_out if len(dataset.table) == len(before.table) else frozenset[int]()
            self._document.set_dataset(replace(dataset, left_out=left_out), "Read the file another way")
            if before.test_rows:
                self._message.say("The rows were read afresh, so there is no test set until you choose one again.")

        if self.source is not None:
            self._ask_how_to_read(self.source, accept, self._options, measured_roles(self._document.dataset))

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
        open_once(dialog, about_the_data=roles is not None or isinstance(source, Dataset))

    def save_to(self, path: Path, then: Then = None) -> None:
        self._document.keeper.save(path, then)

    def _note_saved(self, path: Path) -> None:
        _remember(path)
        self.said.emit(f"Saved {path.name}.")
        self.changed.emit()

    def _reload(self, path: Path, given_up: bool) -> None:
        held = self._document.project

        def take(found: tuple[Project, ProjectFile | None]) -> None:
            if given_up and found[1] and same_work(held, self._document.project):
                self._adopt(found[0], None, found[1], saved=True)
            else:
                self._replace(found[0], path, found[1])

        self.reading_lane.submit(partial(_read, path), take, self._message.say)

    def _replace(
        self,
        project: Project,
        source: Source | None,
        file: ProjectFile | None = None,
        remember: bool = True,
        note: str = "",
        options: ReadOptions | None = None,
    ) -> None:
        def adopt() -> None:
            # Pasted text exists nowhere else.
            self._adopt(project, None if file else source, file, saved=not isinstance(source, str))
            self._options = options or ReadOptions()
            self._message.say(note, calm=True)
            if remember and isinstance(source, Path):
                _remember(source)

        # The open work may be saved into this very file, which must then be read again.
        self.saving.confirm(adopt, partial(self.open, file.path) if file else None)

    def _adopt(self, project: Project, source: Source | None, file: ProjectFile | None, *, saved: bool) -> None:
        self.source = source
        self._document.keeper.open(project, file, saved=saved)

    def _refuse_to_open(self, source: Source, refusal: Refusal) -> None:
        if isinstance(refusal, Ambiguous):
            self.preview(source)
        elif isinstance(source, str) or (source.is_file() and source.stat().st_size and not is_project(source)):
            self._message.say(refusal, ("Preview…", partial(self.preview, source)))
        else:
            self._message.say(refusal)


def _read(source: Source, job: Job) -> tuple[Project, ProjectFile | None]:
    """The work in a file or a paste, and the file if it is a project."""
    from svr_lab.engine.data.reading import read_table, read_text

    if isinstance(source, Path) and is_project(source):
        file = ProjectFile(source.absolute(), revision_of(source))
        return open_project(source), file
    table = read_table(source, progress=job.part(0, 1, "Reading")) if isinstance(source, Path) else read_text(source)
    dataset = Dataset(table, guess_roles(table))
    dataset.samples()  # a table that can't be fitted is refused before it replaces anything
    return _project_of(dataset, source), None


def _project_of(dataset: Dataset, source: Source) -> Project:
    return Project(dataset, source=str(source.absolute()) if isinstance(source, Path) else "")


def _remember(path: Path) -> None:
    names = dict.fromkeys(str(known) for known in (path.resolve(), *recent_files()))
    QSettings().setValue("files/recent", list(names)[:MOST_RECENT_FILES])
