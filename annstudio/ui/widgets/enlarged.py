"""A figure over the whole window, with its words enlarged too. It keeps up with training."""

import time
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QPaintEvent
from PySide6.QtWidgets import QMainWindow, QWidget

from annstudio.ui import theme
from annstudio.ui.widgets.buttons import Button
from annstudio.ui.widgets.layout import column, row
from annstudio.ui.widgets.painting import smooth_painter
from annstudio.ui.widgets.paper import Proof
from annstudio.ui.widgets.recording import replay

_UNZOOMED = QSize(700, 420)  # in a room of this size, words are left as they are
_FRAME, _REST = 100, 4  # between frames: the least milliseconds, and how many times as long as the last one took


class Enlarged(QWidget):
    """`draw` fits the figure to a size. It goes when its `source` is hidden, as by a turn of the page."""

    def __init__(self, source: QWidget, name: str, draw: Callable[[QSize], Proof]) -> None:
        window = source.window()
        self._stage = (isinstance(window, QMainWindow) and window.centralWidget()) or window
        super().__init__(self._stage)
        self._draw, self._timer = draw, QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._redraw)
        self.setLayout(column(row(None, Button("Close", self.close, "quiet", "x", "Escape")), None, margin=theme.S))
        self.setAccessibleName(f"{name}, enlarged")
        for attribute in ("WA_DeleteOnClose", "WA_NoMousePropagation", "WA_OpaquePaintEvent"):
            self.setAttribute(Qt.WidgetAttribute[attribute])
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        source.installEventFilter(self)
        source.destroyed.connect(self.close)
        self._redraw()
        self.show()
        self.setFocus()

    def _redraw(self) -> None:
        began = time.perf_counter()
        self.setGeometry(self._stage.rect())
        room = self.size() - QSize(2 * theme.L, 2 * theme.L)
        self._zoom = max(1, min(room.width() / _UNZOOMED.width(), room.height() / _UNZOOMED.height()))
        self.proof = self._draw(room / self._zoom)
        self.repaint()
        self._timer.start(max(_FRAME, round(1000 * _REST * (time.perf_counter() - began))))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Hide and not event.spontaneous():
            self.close()
        return False

    def closeEvent(self, event: QEvent) -> None:
        self._timer.stop()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.close() if event.key() == Qt.Key.Key_Escape else super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            painter.fillRect(self.rect(), theme.color("surface"))
            painter.setRenderHint(painter.RenderHint.SmoothPixmapTransform)
            painter.translate(theme.L, theme.L)
            painter.scale(self._zoom, self._zoom)
            replay(self.proof.marks, painter, QRectF(0, 0, *self.proof.paper.room.toTuple()))
