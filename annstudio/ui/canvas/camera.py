"""Looking at a scene: the dotted ground, panning and zooming."""

from functools import lru_cache
from itertools import product

from PySide6.QtCore import QEvent, QMargins, QPoint, QPointF, QRect, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QNativeGestureEvent, QPainter, QPixmap, QTransform, QWheelEvent
from PySide6.QtWidgets import QGraphicsView

from annstudio.ui import theme
from annstudio.ui.canvas.scene import Scene
from annstudio.ui.widgets.painting import fill_with, new_pixmap

LEAST_ZOOM, MOST_ZOOM = 0.1, 3.0
_MOST_FITTED = 1.3
_DOTS = 8  # along a tile; single dots take several times as long to lay
_FAR = 200_000


class Camera(QGraphicsView):
    """While it is `following`, it keeps the whole network in view. Panning or zooming by hand ends that."""

    zoomed = Signal()

    def __init__(self) -> None:
        self.drawing = Scene()
        super().__init__(self.drawing)
        self.following = True
        self.insets = QMargins(2, 30, 2, 2)  # under the controls that float on it
        self.setSceneRect(-_FAR, -_FAR, 2 * _FAR, 2 * _FAR)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.NoAnchor)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.SmartViewportUpdate)
        self.setAcceptDrops(False)  # a file dropped here is the window's to open

    @property
    def zoom(self) -> float:
        return self.transform().m11()

    @property
    def clear_area(self) -> QRect:
        return self.rect().marginsRemoved(self.insets)

    def sees(self, box: QRectF) -> bool:
        return self.rect().adjusted(0, 0, 0, 2 - self.insets.bottom()).contains(self.mapFromScene(box).boundingRect())

    def fit(self) -> None:
        extent, area = self.drawing.extent, self.clear_area
        self.following = True
        if not extent.isEmpty():
            zoom = min(_MOST_FITTED, area.width() / extent.width(), area.height() / extent.height())
            zoom = int(zoom * 50) / 50  # in steps, so that small edits keep the zoom
            self._look(zoom, extent.center(), area.center())

    def zoom_to(self, zoom: float, about: QPoint | None = None) -> None:
        about = self.clear_area.center() if about is None else about
        self.following = False
        self._look(zoom, self.mapToScene(about), about)

    def pan(self, by: QPoint) -> None:
        self.following = False
        self._scroll(by)

    def reveal(self, box: QRectF) -> None:
        """Scrolls no further than it takes to bring the box into view."""
        if not self.sees(box):
            self._scroll(way_in(self.mapFromScene(box).boundingRect(), self.clear_area))

    def _look(self, zoom: float, point: QPointF, at: QPoint) -> None:
        zoom = min(MOST_ZOOM, max(LEAST_ZOOM, zoom))
        if zoom != self.zoom:
            self.setTransform(QTransform.fromScale(zoom, zoom))
            self.zoomed.emit()
        self._scroll(at - self.mapFromScene(point))

    def _scroll(self, by: QPoint) -> None:
        for bar, step in ((self.horizontalScrollBar(), by.x()), (self.verticalScrollBar(), by.y())):
            bar.setValue(bar.value() - step)

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_to(self.zoom * 1.0015 ** turn.y(), event.position().toPoint())
        else:
            by = turn / 2 if event.pixelDelta().isNull() else event.pixelDelta()
            self.pan(by.transposed() if event.modifiers() & Qt.KeyboardModifier.ShiftModifier and not by.x() else by)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom_to(self.zoom * (1 + event.value()), event.position().toPoint())
            return True
        return super().viewportEvent(event)

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        step = 20 * self.zoom
        while step < 14:
            step *= 2
        painter.save()
        painter.resetTransform()
        origin, side = self.mapFromScene(0, 0), round(step)
        ground = _ground(side, self.devicePixelRatio(), theme.is_dark())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawTiledPixmap(self.rect(), ground, QPoint(-origin.x() % side, -origin.y() % side))
        painter.restore()


def way_in(box: QRect, area: QRect) -> QPoint:
    """The shortest move that brings a box inside an area."""
    across = max(area.left() - box.left(), min(0, area.right() - box.right()))
    down = max(area.top() - box.top(), min(0, area.bottom() - box.bottom()))
    return QPoint(across, down)


@lru_cache(4)
def _ground(step: int, sharpness: float, dark: bool) -> QPixmap:
    """A square of dots, to be tiled. `dark` keeps the two themes' tiles apart."""
    with new_pixmap(QSizeF(_DOTS, _DOTS) * step, sharpness, "canvas") as (tile, painter):
        fill_with(painter, theme.color("dots"))
        for x, y in product(range(2, _DOTS * step, step), repeat=2):
            painter.drawEllipse(QPointF(x, y), 1.05, 1.05)
    return tile
