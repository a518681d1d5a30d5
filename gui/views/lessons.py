"""The Lessons tab: a text beside the plots that it talks about."""

from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabBar, QVBoxLayout, QWidget

from svr_lab.engine.lessons.course import LESSONS
from svr_lab.engine.lessons.text import linked_state
from svr_lab.gui.document import Document
from svr_lab.gui.views.lessons_bench import Bench
from svr_lab.gui.views.lessons_text import LessonText

TEXT_WIDTH, BENCH_WIDTH = 460, 780


class LessonsView(QWidget):
    """The lessons have points of their own, and leave the document alone. Each keeps its state while the app runs."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.chooser, self.text = QTabBar(), LessonText()
        self._benches: dict[int, Bench] = {}
        self._stack = QStackedWidget()
        self.chooser.setAccessibleName("Lesson")
        self.chooser.setToolTip("Choose a lesson")
        self.chooser.setDocumentMode(True)
        for place, lesson in enumerate(LESSONS, 1):
            self.chooser.addTab(f"{place}. {lesson.title}")

        halves = QSplitter(childrenCollapsible=False, handleWidth=8)
        halves.addWidget(self.text)
        halves.addWidget(self._stack)
        halves.setSizes([TEXT_WIDTH, BENCH_WIDTH])
        halves.setStretchFactor(1, 1)
        column = QVBoxLayout(self)
        column.addWidget(self.chooser)
        column.addWidget(halves, 1)

        self.chooser.currentChanged.connect(self._open)
        self.text.tried.connect(lambda link: self.bench.set_state(linked_state(self.bench.lesson, link)))
        self._open(0)

    @property
    def bench(self) -> Bench:
        return self._benches[self.chooser.currentIndex()]

    def _open(self, index: int) -> None:
        if index not in self._benches:
            self._benches[index] = Bench(LESSONS[index])
            self._stack.addWidget(self.bench)
        self._stack.setCurrentWidget(self.bench)
        self.text.show_lesson(LESSONS[index].name)
