"""Every layer's filters and feature maps, as lines of tiles."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from annstudio.insight.looking import Seen
from annstudio.ui import theme
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import counted
from annstudio.ui.widgets.figure_numbers import Columns
from annstudio.ui.widgets.painting import LEFT, as_image, paint_image, shaded, write
from annstudio.ui.widgets.picture import Picture
from annstudio.ui.widgets.sharing import offer_figure

_SIDES, _GAP, _HEADING = range(48, 161, 16), 6, 26
_FILTER = 9 / 16  # of a map's side


@dataclass(frozen=True)
class _Band:
    """A layer's part of the sheet."""

    seen: Seen
    top: int
    shown: int
    line: int  # the height of one line of tiles


class Sheet(QWidget):
    """Every map, as large as the room allows. Where they do not fit, a layer has one line until it is selected."""

    opened = Signal(int, int)  # a layer, and which of its maps was clicked

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.layers: list[Seen] = []
        self.bands: list[_Band] = []
        self._side, self._bottom = _SIDES[0], 0
        self.setAccessibleName("Filters and feature maps")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        document.selection_changed.connect(self._arrange)
        offer_figure(self)

    def set_layers(self, layers: list[Seen]) -> None:
        self.layers = layers
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        if band := next((band for band in reversed(self.bands) if band.top <= at.y()), None):
            layer = band.seen.layer
            if hit := [index for index in range(band.shown) if self.tile(band, index).contains(at)]:
                self.opened.emit(layer, hit[0])
            elif at.y() < band.top + _HEADING:
                self._document.select([] if layer in self._document.selection else [layer])

    def tile(self, band: _Band, index: int) -> QRect:
        line, place = divmod(index, self._across)
        return QRect(1 + place * (self._side + _GAP), band.top + _HEADING + line * band.line, self._side, band.line)

    def picture(self) -> Picture:
        size = QSize(self.width(), max(1, self._bottom))
        return Picture(self.accessibleName(), size, lambda painter: self._paint(painter, self.rect()), self.numbers)

    def numbers(self) -> Columns:
        """Each cell of the maps that are shown."""
        assert self._document.project
        network = self._document.project.network
        shown = [(band.seen, band.seen.maps[: band.shown]) for band in self.bands if band.seen.layer in network.ids]
        places = np.hstack([np.empty((3, 0), int), *(np.indices(maps.shape).reshape(3, -1) + 1 for _, maps in shown)])
        return [
            ("Layer", [name for seen, maps in shown for name in [network[seen.layer].name] * maps.size]),
            *zip(("Map", "Row", "Column"), places, strict=True),
            ("Value", [value for _, maps in shown for value in maps.ravel().tolist()]),
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint(painter, event.rect())

    def _paint(self, painter: QPainter, area: QRect) -> None:
        for band in self.bands:
            self._paint_heading(painter, band)
            for index in range(band.shown):
                if (tile := self.tile(band, index)).intersects(area):
                    self._paint_tile(painter, band.seen, index, tile)

    @property
    def _across(self) -> int:
        return max(1, (self.width() + _GAP - 2) // (self._side + _GAP))

    def _arrange(self) -> None:
        self.setMinimumHeight(self._lay_out(_SIDES[0], every=False))
        fitting = [side for side in _SIDES if self._lay_out(side, every=True) <= self.height()]
        self._bottom = self._lay_out(max(fitting, default=_SIDES[0]), every=bool(fitting))
        self.update()

    def _lay_out(self, side: int, every: bool) -> int:
        """Returns the height that it takes."""
        self.bands, self._side, top = [], side, 0
        for seen in self.layers:
            whole = every or seen.layer in self._document.selection
            shown = len(seen.maps) if whole else min(len(seen.maps), self._across)
            line = side + _GAP + (seen.filters is not None) * (round(_FILTER * side) + theme.XS)
            self.bands.append(_Band(seen, top, shown, line))
            top += _HEADING + -(-shown // self._across) * line + theme.XS
        return top

    def _paint_heading(self, painter: QPainter, band: _Band) -> None:
        project, (count, height, width) = self._document.project, band.seen.maps.shape
        if not project or band.seen.layer not in project.network.ids:
            return
        box, name = QRect(0, band.top, self.width() * 3 // 5, _HEADING), project.network[band.seen.layer].name
        write(painter, box, name, "accent" if band.seen.layer in self._document.selection else "text", LEFT, "strong")
        box.adjust(min(painter.fontMetrics().horizontalAdvance(name), box.width()) + theme.S, 0, 0, 0)
        box.setRight(self.width())
        words, more = f"{counted(count, 'map')} of {width} × {height}", " · click for all"
        fits = painter.fontMetrics().horizontalAdvance(words + more) <= box.width()
        write(
            painter, box, words + more * (fits and band.shown < count and not theme.is_paper()), "muted", LEFT, "small"
        )

    def _paint_tile(self, painter: QPainter, seen: Seen, index: int, tile: QRect) -> None:
        side, small = self._side, round(_FILTER * self._side)
        if seen.filters is not None:
            above = QRect(tile.x() + (side - small) // 2, tile.y(), small, small)
            paint_image(painter, _filter_image(seen.filters[index], seen is self.layers[0]), above)
        paint_image(painter, shaded(seen.maps[index]), QRect(tile.x(), tile.bottom() + 1 - _GAP - side, side, side))


def _filter_image(kernel: np.ndarray, first: bool) -> QImage:
    """A first layer's filter on colour pictures is itself a colour picture. Others show their strongest channel."""
    if first and kernel.shape[2] == 3:
        return as_image((127.5 + 127 * kernel / (abs(kernel).max() or 1)).astype(np.uint8))
    return shaded(kernel[..., strongest_channel(kernel)])


def strongest_channel(kernel: np.ndarray) -> int:
    return int(np.square(kernel).sum((0, 1)).argmax())
