"""The decision map: what the network answers everywhere on a plane, under the rows that it learns from."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QResizeEvent

from annstudio.ui import theme
from annstudio.ui.neurons.brush import Brush
from annstudio.ui.neurons.surface import Surface
from annstudio.ui.neurons.watcher import NetworkWatcher
from annstudio.ui.widgets.painting import Hovered, new_pixmap, paint_bubble, smooth_painter
from annstudio.ui.widgets.picture import Picture
from annstudio.ui.widgets.sharing import offer_figure

_REACH = 6  # how near a point the mouse must be
_FIGURE, _LEAST = QSize(400, 380), QSize(180, 170)


class DecisionMap(Hovered):
    row_chosen = Signal(int)

    def __init__(self, watcher: NetworkWatcher) -> None:
        super().__init__()
        self._watcher, self.brush = watcher, Brush(watcher.document)
        self.discrete, self.validation = False, True
        self._followed: Sequence[int] = ()
        self._overlay: QPixmap | None = None  # points and axes, which training does not change
        self._painted: QPixmap | None = None  # with the colours too, which the mouse does not change
        self._surface: Surface | None = None
        self.setAccessibleName("Decision map")
        self.setMinimumSize(170, 130)
        watcher.rebuilt.connect(self.redraw)
        watcher.changed.connect(self._repaint)
        watcher.pointed.connect(self._repaint)
        theme.changed.connect(self.redraw)
        self.offer = offer_figure(self)

    @property
    def surface(self) -> Surface | None:
        probe = self._watcher.probe
        surface = Surface(probe, QRectF(self.rect()), self.discrete, self.validation) if probe else None
        if surface != self._surface:
            self._surface = surface
        return self._surface

    @property
    def read_out(self) -> str:
        surface, mouse = self.surface, self._mouse
        if not (surface and mouse and surface.frame.contains(mouse)) or self.brush.tool is not None:
            return ""
        point = surface.point_near(mouse, _REACH)
        return surface.about_place(mouse) if point is None else surface.about_point(point)

    def redraw(self) -> None:
        self._overlay = self._surface = None
        self._repaint()

    def mark_rows(self, rows: Sequence[int]) -> None:
        """The first most strongly."""
        self._followed = rows
        self.update()

    def picture(self) -> Picture:
        probe = self._watcher.probe
        if not probe:
            return Picture("Decision map", _FIGURE, lambda _: None)

        def paint(painter: QPainter) -> QRectF:
            surface = Surface(probe, QRectF(painter.window()), self.discrete, self.validation)
            surface.paint(painter, None, lambda: surface.paint_overlay(painter))
            return surface.frame

        numbers = Surface(probe, QRectF(), self.discrete, self.validation).numbers
        return Picture(
            "Decision map", _FIGURE, paint, numbers, (probe.plane.across.title, probe.plane.up.title), _LEAST
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (surface := self.surface):
            return
        watcher = self._watcher
        overlay = self._overlay = self._overlay or self._pixmap(surface.paint_overlay)
        fineness = 0.6 if watcher.is_hurried() else 1 if watcher.document.trainer.state == "training" else 2

        def paint(painter: QPainter) -> None:
            surface.paint(painter, watcher.neuron, lambda: painter.drawPixmap(0, 0, overlay), fineness)

        self._painted = self._painted or self._pixmap(paint)
        with smooth_painter(self) as painter:
            painter.drawPixmap(0, 0, self._painted)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for place, row in enumerate(self._followed):
                painter.setPen(QPen(theme.color("text"), 1 if place else 2))
                for x, y in surface.pixels()[surface.probe.plane.rows == row].tolist():
                    painter.drawEllipse(QPointF(x, y), 8, 8)
            self.brush.paint(painter, surface, self._mouse)
            if self._mouse and (text := self.read_out):
                paint_bubble(painter, text, self._mouse, QRectF(self.rect()))

    def _repaint(self) -> None:
        self._painted = None
        self.update()

    def _pixmap(self, paint: Callable[[QPainter], None]) -> QPixmap:
        with new_pixmap(QSizeF(self.size()), self.devicePixelRatio()) as (pixmap, painter):
            paint(painter)
        return pixmap

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.redraw()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        surface = self.surface
        if surface and event.button() == Qt.MouseButton.LeftButton:
            if self.brush.tool is not None:
                self.mouseMoveEvent(event)
            elif (point := surface.point_near(event.position(), _REACH)) is not None:
                self.row_chosen.emit(int(surface.probe.plane.rows[point]))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        surface, mouse = self.surface, event.position()
        if surface and event.buttons() & Qt.MouseButton.LeftButton and surface.frame.contains(mouse):
            self.brush.touch(np.array(surface.values_at(mouse)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.brush.lift()
