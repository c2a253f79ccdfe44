"""A lesson beside the canvas, as it is taken or as it is written."""

from functools import cached_property

from annstudio.ui.state.document import Document
from annstudio.ui.teaching.guide import Guide, Stage
from annstudio.ui.teaching.lesson_editor import LessonEditor
from annstudio.ui.teaching.lesson_reader import LessonReader
from annstudio.ui.widgets import Panel, column
from annstudio.ui.widgets.layout import tab_after


class LessonPanel(Panel):
    def __init__(self, document: Document, stage: Stage) -> None:
        super().__init__(parts := column(gap=0))
        self._document, self._parts, self.guide = document, parts, Guide(document, stage)
        self.reader = LessonReader(document, self.guide)
        self._shown: LessonReader | LessonEditor = self.reader
        parts.addWidget(self.reader)
        self.setMinimumWidth(290)
        self.setAccessibleName("Lesson")
        for signal in (document.changed, document.runs_changed, document.trainer.state_changed, self.guide.moved):
            signal.connect(self.refresh)

    @cached_property
    def editor(self) -> LessonEditor:
        """It is slow to make, and few people write lessons."""
        self._parts.addWidget(editor := LessonEditor(self._document, self.guide))
        tab_after(self.reader.next, editor)
        return editor

    def refresh(self) -> None:
        if lesson := self.guide.lesson:
            shown = self.editor if lesson.mode == "writing" else self.reader
            if shown is not self._shown:
                self._shown.hide()
                self._shown = shown
            shown.show()
            shown.fill(lesson)
