"""A lesson's steps as a bar of pieces, each of which leads to its step."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from annstudio.project.teaching.steps import Lesson
from annstudio.ui import theme
from annstudio.ui.widgets import Box, clear, row, tip
from annstudio.ui.widgets.painting import fill_with, smooth_painter


class Stepper(Box):
    def __init__(self, go: Callable[[int], object]) -> None:
        self._go, self._row = go, row(gap=0)
        self.pieces: list[_Piece] = []
        super().__init__(self._row)

    def fill(self, lesson: Lesson) -> None:
        if len(self.pieces) != len(lesson.steps):
            clear(self._row)
            self.pieces = [_Piece() for _ in lesson.steps]
            for place, piece in enumerate(self.pieces):
                piece.clicked.connect(partial(self._press, place))
                self._row.addWidget(piece)
        for place, piece in enumerate(self.pieces):
            piece.setAccessibleName(f"Step {place + 1}: {lesson.steps[place].script.title}".rstrip(": "))
            piece.setToolTip(tip(piece.accessibleName()))
            piece.lead = place - lesson.place
            piece.update()

    def _press(self, place: int, _: bool = False) -> None:
        self._go(place)


class _Piece(QAbstractButton):
    def __init__(self) -> None:
        super().__init__()
        self.lead = 0  # how far ahead of the present step it is
        self.setFixedHeight(14)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Back and Next are there for the keyboard
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            fill_with(
                painter, theme.color("outline") if self.lead > 0 else theme.color("accent", 0.45 if self.lead else 1)
            )
            painter.drawRoundedRect(QRectF(0, 5, max(2, self.width() - theme.XS), 4), 2, 2)
