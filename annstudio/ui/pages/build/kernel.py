"""One feature map enlarged, with the arithmetic that makes the cell under the mouse."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from annstudio.insight.looking import Seen
from annstudio.network.layers.layer import ACTIVATION_LABELS
from annstudio.ui import theme
from annstudio.ui.widgets import counted
from annstudio.ui.widgets.figure_numbers import Columns
from annstudio.ui.widgets.painting import CENTRE, shaded, smooth_painter, write
from annstudio.ui.widgets.picture import Picture
from annstudio.ui.widgets.sharing import offer_figure

_CAPTION, _SIGN, _WORDS, _LEGIBLE = 20, 26, 38, 34
_CELL = QSizeF(46, 24)
_ARROWS = {Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1), Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0)}


class EnlargedMap(QWidget):
    """`index` is the map, `channel` the layer's input whose part is worked out, and `cell` (row, column)."""

    def __init__(self) -> None:
        super().__init__()
        self.seen: Seen | None = None
        self.index = self.channel = 0
        self.cell, self.titles = (0, 0), ("", "")  # of the input and of the map
        self.setAccessibleName("Feature map")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumHeight(236)
        self.setCursor(Qt.CursorShape.CrossCursor)
        offer_figure(self)

    def show_map(self, seen: Seen, index: int, channel: int, titles: tuple[str, str]) -> None:
        """A map that is newly shown starts on its strongest cell."""
        before = self.seen and (self.seen.layer, self.seen.maps.shape, self.index)
        if before != (seen.layer, seen.maps.shape, index):
            self.cell = divmod(int(abs(seen.maps[index]).argmax()), seen.maps.shape[2])
        self.seen, self.index, self.channel, self.titles = seen, index, channel, titles
        self.update()

    @property
    def sentence(self) -> str:
        """The cell's sum, term by term."""
        assert self.seen
        window, value = self.seen.window, _written(self.seen.maps[self.index][self.cell])
        if window is None:
            return f"Row {self.cell[0] + 1}, column {self.cell[1] + 1} holds {value}."
        if window.kernels is None or window.biases is None:
            return f"The {'largest' if window.pools == 'max' else 'average'} of the patch is {value}."
        parts = (window.patch(*self.cell) * window.kernels[self.index]).sum((0, 1))
        own, bias, others = parts[self.channel], window.biases[self.index], len(parts) - 1
        terms = [f"Products {_written(own)}", f"bias {_written(bias)}"]
        terms[1:1] = [f"{counted(others, 'other channel')} {_written(parts.sum() - own)}"] * bool(others)
        bent = f"  After {ACTIVATION_LABELS[window.activation]}: {value}." * (window.activation != "linear")
        return f"{'  +  '.join(terms)}  =  {_written(parts.sum() + bias)}.{bent}"

    def boxes(self, room: QRectF) -> tuple[QRectF, QRectF]:
        """Where the layer's input and the map lie."""
        assert self.seen
        window = self.seen.window
        below = _WORDS + (_CAPTION + self._cell_size(room).height() * window.size + theme.S if window else 0)
        slot = QSizeF((room.width() - _SIGN) / (2 if window else 1), room.height() - below - _CAPTION - theme.XS)
        sizes = [
            QSizeF(*maps.shape[:0:-1]).scaled(slot, Qt.AspectRatioMode.KeepAspectRatio)
            for maps in (window.given if window else self.seen.maps, self.seen.maps)
        ]
        middle, gap = room.center().x(), min(3 * _SIGN, room.width() - sizes[0].width() - sizes[1].width()) / 2
        left = middle + gap if window else middle - sizes[1].width() / 2
        given = QRectF(QPointF(middle - gap - sizes[0].width(), _CAPTION), sizes[0])
        return given if window else QRectF(), QRectF(QPointF(left, _CAPTION), sizes[1])

    def picture(self) -> Picture:
        return Picture("Feature map", QSize(500, 400), lambda p: self._paint(p, QRectF(0, 0, 500, 400)), self.numbers)

    def numbers(self) -> Columns:
        return [(str(place + 1), each) for place, each in enumerate(self.seen.maps[self.index].T)] if self.seen else []

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            self._paint(painter, QRectF(self.rect()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.seen:
            return
        for box in self.boxes(QRectF(self.rect())):
            if box.contains(event.position()):
                at, (_, height, width) = event.position() - box.topLeft(), self.seen.maps.shape
                self._go_to(int(at.y() / box.height() * height), int(at.x() / box.width() * width))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _ARROWS.get(Qt.Key(event.key())):
            self._go_to(self.cell[0] + step[0], self.cell[1] + step[1])
        else:
            super().keyPressEvent(event)

    def _go_to(self, row: int, column: int) -> None:
        if self.seen:
            _, height, width = self.seen.maps.shape
            self.cell = min(max(row, 0), height - 1), min(max(column, 0), width - 1)
            self.update()

    def _cell_size(self, room: QRectF) -> QSizeF:
        size = self.seen.window.size if self.seen and self.seen.window else 1
        return _CELL.boundedTo(QSizeF((room.width() + _SIGN) / self._grids(room) - _SIGN, 0.28 * room.height()) / size)

    def _grids(self, room: QRectF) -> int:
        """The products make way if that leaves room for the numbers of the patch and the filter."""
        size = self.seen.window.size if self.seen and self.seen.window else 1
        return 2 if 2 * size * _LEGIBLE + _SIGN <= room.width() < 3 * size * _LEGIBLE + 2 * _SIGN else 3

    def _paint(self, painter: QPainter, room: QRectF) -> None:
        if not (seen := self.seen):
            return
        window, (given, made) = seen.window, self.boxes(room)
        _paint_map(painter, made, seen.maps[self.index], self.titles[1], QRectF(*self.cell[::-1], 1, 1))
        bottom = max(given.bottom(), made.bottom()) + theme.S
        if window:
            patch = QRectF(*window.corner(*self.cell)[::-1], window.size, window.size)
            _paint_map(painter, given, window.given[self.channel], self.titles[0], patch)
            write(painter, QRectF(given.topRight(), made.bottomLeft()), "→", style="heading")
            bottom = self._paint_working(painter, room, bottom + _CAPTION)
        painter.setFont(theme.font("small", tabular=True))
        painter.setPen(theme.color("text"))
        painter.drawText(QRectF(0, bottom, room.width(), _WORDS), CENTRE | Qt.TextFlag.TextWordWrap, self.sentence)

    def _paint_working(self, painter: QPainter, room: QRectF, top: float) -> float:
        """Returns where it ends."""
        assert self.seen and self.seen.window
        window = self.seen.window
        patch, reach = window.patch(*self.cell)[..., self.channel], float(abs(window.given[self.channel]).max())
        grids = [("Patch", patch, reach)]
        if window.kernels is not None:
            kernel = window.kernels[self.index][..., self.channel]
            strongest = float(abs(kernel).max())
            grids += [("Filter (kernel)", kernel, strongest), ("Products", patch * kernel, reach * strongest)]
        grids, cell = grids[: self._grids(room)], self._cell_size(room)
        box = QRectF(QPointF(0, top), cell * window.size)
        box.moveLeft((room.width() - len(grids) * (box.width() + _SIGN) + _SIGN) / 2)
        for (title, values, reach), sign in zip(grids, ("", "×", "="), strict=False):
            write(painter, QRectF(box.left() - _SIGN, top, _SIGN, box.height()), sign, style="heading")
            _caption(painter, box, title)
            for (row, column), value in np.ndenumerate(values):
                place = QRectF(box.topLeft() + QPointF(column * cell.width(), row * cell.height()), cell)
                painter.fillRect(place.adjusted(0.5, 0.5, -0.5, -0.5), QColor(*theme.shade(value, 2 * reach).tolist()))
                if cell.width() >= _LEGIBLE and cell.height() >= 13:  # a large filter is shown by its colours alone
                    write(painter, place, _written(value), "text", style="caption")
            box.translate(box.width() + _SIGN, 0)
        return box.bottom()


def _paint_map(painter: QPainter, box: QRectF, values: np.ndarray, title: str, marked: QRectF) -> None:
    """`marked` is in cells, and reaches over the edge where the picture is padded."""
    _caption(painter, box, title)
    painter.drawImage(box, shaded(values))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(theme.color("outline"))
    painter.drawRect(box)
    side = box.width() / values.shape[1]
    painter.setPen(QPen(theme.color("text"), 2))
    painter.drawRect(QRectF(box.topLeft() + marked.topLeft() * side, marked.size() * side) & box)


def _caption(painter: QPainter, box: QRectF, words: str) -> None:
    width = QFontMetrics(theme.font("small")).horizontalAdvance(words) + 2
    left = max(0, min(box.center().x() - width / 2, painter.window().width() - width))
    write(painter, QRectF(left, box.top() - _CAPTION, width, _CAPTION), words, style="small")


def _written(value: float) -> str:
    return f"{value:z.{2 if abs(value) < 9.995 else 1 if abs(value) < 99.95 else 0}f}".replace("-", "−")
