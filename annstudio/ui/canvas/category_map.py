"""A live map of the categories that an Embedding layer has learned."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent

from annstudio.data.table_encoder import TableEncoder
from annstudio.insight.embedding import embedded
from annstudio.insight.layer_map import laid_out
from annstudio.ui import theme
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import Box, Choice, Label, column, row
from annstudio.ui.widgets.figure_numbers import Columns
from annstudio.ui.widgets.painting import LEFT, Hovered, fill_with, paint_bubble, smooth_painter, write
from annstudio.ui.widgets.picture import Picture
from annstudio.ui.widgets.sharing import FigureButton

_HEIGHT, _MARGIN, _DOT, _WIDEST_NAME = 160, 14, 3.0, 110


class CategoryMap(Box):
    def __init__(self, document: Document) -> None:
        self._document, self._layer = document, -1
        self.which, self.dots = Choice(name="Column on the map", widest=200), Dots()
        self.caption, self._share = Label("", "small", "muted", wrap=True), FigureButton(self.dots)
        super().__init__(column(row(self.which, None, self._share), self.dots, self.caption, gap=theme.XS))
        self.which.edited.connect(self._draw)
        document.trainer.snapshot.connect(self._draw)

    def show_layer(self, id: int) -> None:
        """It is hidden for a layer that embeds nothing."""
        analysis, encoder = self._document.analysis, self._encoder
        columns, chosen = embedded(analysis.graph, id, encoder) if analysis and encoder else {}, self.which.value()
        richest = max(columns, key=lambda name: len(columns[name].names), default=None)
        self._layer = id
        self.which.set_choices({name: name for name in columns})
        self.which.set_value(chosen if chosen in columns else richest)
        self.setVisible(bool(columns))
        self._draw()

    @property
    def _encoder(self) -> TableEncoder | None:
        fitted = self._document.preprocessing
        return fitted.encoder if fitted and isinstance(fitted.encoder, TableEncoder) else None

    def _draw(self) -> None:
        snapshot, encoder, name = self._document.trainer.latest, self._encoder, self.which.value()
        if self.isHidden():
            return
        ready = snapshot and encoder and snapshot.graph.input.shape == encoder.shape
        found = embedded(snapshot.graph, self._layer, encoder).get(name) if snapshot and encoder and ready else None
        for part in (self.which, self._share, self.dots):
            part.setVisible(bool(found))
        if not (snapshot and encoder and found):
            self.caption.setText("Press Train, and a map of the categories appears here.")
            return
        vectors = found.vectors(snapshot.graph, snapshot.weights, encoder)
        layout = laid_out(vectors, self.dots.places if self.dots.names == found.names else None)
        self.dots.set_places(name, found.names, layout.places, vectors)
        flattened = f" The map keeps {layout.kept:.0%} of their differences." * (layout.width > 2)
        self.caption.setText(f"Those that lie close together act alike.{flattened}")


class Dots(Hovered):
    """The commonest are named first, as far as there is room. Pointing at a dot names it."""

    def __init__(self) -> None:
        super().__init__()
        self.names: list[str] = []
        self.places = self._vectors = np.empty((0, 2))
        self.setFixedHeight(_HEIGHT)

    def set_places(self, column: str, names: list[str], places: np.ndarray, vectors: np.ndarray) -> None:
        self.names, self.places, self._vectors = names, places, vectors
        self.setAccessibleName(f"Map of {column}")
        self.update()

    def picture(self) -> Picture:
        def paint(painter: QPainter) -> None:
            self._paint(painter, QRectF(painter.window()))

        numbers: Columns = [
            ("Category", self.names),
            *((f"Number {n}", own) for n, own in enumerate(self._vectors.T, 1)),
        ]
        return Picture(self.accessibleName(), QSize(560, 420), paint, lambda: numbers, least=QSize(240, _HEIGHT))

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            points = self._paint(painter, box := QRectF(self.rect()))
            if (pointer := self._mouse) is not None:
                near = [n for n, at in zip(self.names, points, strict=True) if (at - pointer).manhattanLength() < 10]
                if near:
                    paint_bubble(painter, ", ".join(near[:6]), pointer, box)

    def _paint(self, painter: QPainter, box: QRectF) -> list[QPointF]:
        painter.setPen(theme.color("outline"))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), theme.RADIUS, theme.RADIUS)
        points = self._points(box)
        fill_with(painter, theme.color("accent"))
        for point in points:
            painter.drawEllipse(point, _DOT, _DOT)
        painter.setFont(theme.font("caption"))
        metrics, taken = painter.fontMetrics(), [QRectF(at.x() - 2, at.y() - 2, 4, 4) for at in points]
        for name, point in zip(self.names, points, strict=True):
            width, height = min(metrics.horizontalAdvance(name) + 2, _WIDEST_NAME), metrics.height()
            for across, down in (
                (5, -height / 2),
                (-5 - width, -height / 2),
                (-width / 2, 3),
                (-width / 2, -3 - height),
            ):
                room = QRectF(point.x() + across, point.y() + down, width, height)
                if box.contains(room) and not any(map(room.intersects, taken)):
                    write(painter, room, name, "text", LEFT)
                    taken.append(room)
                    break
        return points

    def _points(self, box: QRectF) -> list[QPointF]:
        """On one scale both ways, so that distances can be trusted."""
        if not self.names:
            return []
        low, high = self.places.min(0), self.places.max(0)
        zoom = ((np.array(box.size().toTuple()) - 2 * _MARGIN) / np.maximum(high - low, 1e-9)).min()
        return [box.center() + QPointF(x, -y) for x, y in ((self.places - (low + high) / 2) * zoom).tolist()]
