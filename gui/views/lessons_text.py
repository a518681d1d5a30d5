"""A lesson's text, with its formulas typeset in the theme's colour."""

from PySide6.QtCore import QEvent, Qt, QUrl, Signal
from PySide6.QtGui import QImage, QTextBlockFormat, QTextCursor, QTextDocument
from PySide6.QtWidgets import QFrame, QTextBrowser

from svr_lab.engine.lessons.text import Text, image_name, parse_text
from svr_lab.gui.jobs import Lane
from svr_lab.gui.resources import resource_path
from svr_lab.gui.widgets.formula import formula_image

MARGIN = 14
LINE_HEIGHT_PERCENT = 112


class LessonText(QTextBrowser):
    """`tried` carries the link of a thing to try."""

    tried = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._name = ""
        self._lane = Lane(self)
        self.setAccessibleName("The lesson's text")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setOpenLinks(False)
        self.anchorClicked.connect(lambda link: self.tried.emit(link.toString()))

    def show_lesson(self, name: str) -> None:
        self._name = name
        self.clear()
        self._load()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.DevicePixelRatioChange) and self._name:
            self._load()
        return super().event(event)

    def _load(self) -> None:
        path = resource_path("lessons", f"{self._name}.md")
        ink, ratio = self.palette().text().color().name(), self.devicePixelRatioF()

        def typeset(_: object) -> tuple[Text, list[QImage]]:
            text = parse_text(path.read_text(encoding="utf-8"))
            return text, [formula_image(latex, ink, ratio) for latex in text.formulas]

        self._lane.submit(typeset, lambda made: self._lay_out(*made))

    def _lay_out(self, text: Text, images: list[QImage]) -> None:
        document, scrolled = self.document(), self.verticalScrollBar().value()
        document.setMarkdown(text.markdown)
        for index, image in enumerate(images):
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(image_name(index)), image)
        document.setDocumentMargin(MARGIN)
        document.setIndentWidth(22)
        cursor = QTextCursor(document)
        cursor.beginEditBlock()
        for _ in range(document.blockCount()):
            spacing = QTextBlockFormat()
            spacing.setTopMargin(0)
            spacing.setBottomMargin(8)
            if cursor.block().text() == "\N{OBJECT REPLACEMENT CHARACTER}":
                spacing.setAlignment(Qt.AlignmentFlag.AlignHCenter)
            else:
                spacing.setLineHeight(LINE_HEIGHT_PERCENT, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
            cursor.mergeBlockFormat(spacing)
            cursor.movePosition(QTextCursor.MoveOperation.NextBlock)
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)  # a hidden text would scroll to its cursor when shown
        self.verticalScrollBar().setValue(scrolled)
