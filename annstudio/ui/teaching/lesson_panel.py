"""A lesson beside the canvas, as it is taken or as it is written."""

from annstudio.ui.state.document import Document
from annstudio.ui.teaching.guide import Guide, Stage
from annstudio.ui.teaching.lesson_editor import LessonEditor
from annstudio.ui.teaching.lesson_reader import LessonReader
from annstudio.ui.widgets import Panel, column


class LessonPanel(Panel):
    def __init__(self, document: Document, stage: Stage) -> None:
        self.guide = Guide(document, stage)
        self.reader, self.editor = LessonReader(document, self.guide), LessonEditor(document, self.guide)
        super().__init__(column(self.reader, self.editor, gap=0))
        self.setMinimumWidth(290)
        self.setAccessibleName("Lesson")
        for signal in (document.changed, document.runs_changed, document.trainer.state_changed, self.guide.moved):
            signal.connect(self.refresh)

    def refresh(self) -> None:
        if lesson := self.guide.lesson:
            shown, hidden = (self.editor, self.reader) if lesson.mode == "writing" else (self.reader, self.editor)
            hidden.hide()
            shown.show()
            shown.fill(lesson)
