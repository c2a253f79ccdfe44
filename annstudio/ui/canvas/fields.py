"""Typing on the canvas. Enter or a click elsewhere keeps the words, and Escape drops them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, QRect, QSize, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QPlainTextEdit

from annstudio.ui.canvas.backdrop import NOTE_WIDTH
from annstudio.ui.canvas.camera import way_in
from annstudio.ui.canvas.view import View

_LONGEST_NOTE = 1000


class Field(QPlainTextEdit):
    """For the name of a layer or block, or for a note."""

    def __init__(self, view: View) -> None:
        super().__init__(tabChangesFocus=True)
        self.setObjectName("field")
        self._view = view
        self._take: Callable[[str], object] | None = None
        self.document().setDocumentMargin(1)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        view.rename_wanted.connect(self._rename)
        view.note_wanted.connect(self._write_note)
        view.document.changed.connect(self._abandon)
        view.document.gathering.connect(self._end)

    def _rename(self) -> None:
        view, editor = self._view, self._view.editor
        if not editor.selection:
            return
        id, block = editor.selection[-1], editor.whole_block
        box = view.mapFromScene(view.drawing.cards[editor.folding.card(id)].box).boundingRect()
        block = None if block in editor.folding.open and len(editor.selection) == 1 else block
        box.setSize(QSize(max(box.width(), 140), 30))
        self._begin("Name", (block or editor.network[id]).name, box, partial(editor.rename, block or id))
        self.selectAll()

    def _write_note(self, number: int | None, corner: QPointF) -> None:
        view = self._view
        text = "" if number is None else view.editor.project.notes[number].text

        def take(text: str) -> None:
            view.editor.write_note(number, text[:_LONGEST_NOTE], corner, view.drawing.places)

        self._begin("Note", text, QRect(view.mapFromScene(corner), QSize(NOTE_WIDTH + 30, 90)), take)
        self.moveCursor(self.textCursor().MoveOperation.End)

    def _begin(self, what: str, text: str, box: QRect, take: Callable[[str], object]) -> None:
        self._take = take
        self.setAccessibleName(what)
        self.setPlaceholderText(what)
        self.setLineWrapMode(self.LineWrapMode.WidgetWidth if what == "Note" else self.LineWrapMode.NoWrap)
        self.setGeometry(box.translated(way_in(box, self._view.rect())))
        self.setPlainText(text)
        self.show()
        self.setFocus()

    def _end(self) -> None:
        take = self._take
        self._abandon()
        if take:
            take(self.toPlainText())

    def _abandon(self) -> None:
        self._take = None
        if self.hasFocus():
            self._view.setFocus()
        self.hide()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._end()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        new_line = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.key() == Qt.Key.Key_Escape:
            self._abandon()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not new_line:
            self._end()
        else:
            super().keyPressEvent(event)
