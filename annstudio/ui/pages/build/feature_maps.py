"""The filters of a network as it learns, and what each layer makes of a chosen picture."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from annstudio.data.pictures import Pictures
from annstudio.data.pictures.encoder import PIXELS
from annstudio.insight.looking import Seen, feature_maps
from annstudio.ui import theme
from annstudio.ui.gallery.closeup import PictureView
from annstudio.ui.pages.build.kernel import Enlarged
from annstudio.ui.pages.page import Page
from annstudio.ui.state.document import Document
from annstudio.ui.state.jobs import LatestJob
from annstudio.ui.widgets import (
    Box,
    Button,
    Choice,
    Divider,
    EmptyState,
    Label,
    Panel,
    column,
    counted,
    row,
    scrolling,
    stack,
)
from annstudio.ui.widgets.figure_numbers import Columns
from annstudio.ui.widgets.painting import LEFT, as_image, paint_image, write
from annstudio.ui.widgets.picture import Picture
from annstudio.ui.widgets.sharing import FigureButton, offer_figure

_FRAME_MS = 300
_TILE, _FILTER, _GAP, _HEADING = 48, 27, 6, 26


@dataclass(frozen=True)
class _Band:
    """A layer's part of the sheet."""

    seen: Seen
    top: int
    shown: int
    line: int  # the height of one line of tiles


_ABOUT = "Press Train to watch the filters form, and to see what each layer makes of a picture."
_KEY = "Small squares are filters, and large ones what they find (blue above zero). Click one to see how it is made."
_COLOURS = {1: ["The picture, scaled"], 3: ["Red", "Green", "Blue"]}
_FROZEN = "The pretrained network’s filters are frozen. To watch filters form, choose the template “From scratch”."


class Sheet(QWidget):
    """One line of maps for each layer. A click on its name selects the layer, which then shows them all."""

    opened = Signal(int, int)  # a layer, and which of its maps was clicked

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.layers: list[Seen] = []
        self.bands: list[_Band] = []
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
        return QRect(1 + place * (_TILE + _GAP), band.top + _HEADING + line * band.line, _TILE, band.line)

    def picture(self) -> Picture:
        size = QSize(self.width(), max(1, self.minimumHeight()))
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
        return max(1, (self.width() + _GAP - 2) // (_TILE + _GAP))

    def _arrange(self) -> None:
        self.bands, top = [], 0
        for seen in self.layers:
            shown = len(seen.maps) if seen.layer in self._document.selection else min(len(seen.maps), self._across)
            line = _TILE + _GAP + (seen.filters is not None) * (_FILTER + theme.XS)
            self.bands.append(_Band(seen, top, shown, line))
            top += _HEADING + -(-shown // self._across) * line + theme.XS
        self.setMinimumHeight(top)
        self.update()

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
        if seen.filters is not None:
            above = QRect(tile.x() + (_TILE - _FILTER) // 2, tile.y(), _FILTER, _FILTER)
            paint_image(painter, _filter_image(seen.filters[index], seen is self.layers[0]), above)
        paint_image(painter, _shaded(seen.maps[index]), QRect(tile.x(), tile.bottom() + 1 - _GAP - _TILE, _TILE, _TILE))


def _shaded(values: np.ndarray) -> QImage:
    return as_image(theme.shade(values, float(abs(values).max())))


def _filter_image(kernel: np.ndarray, first: bool) -> QImage:
    """A first layer's filter on colour pictures is itself a colour picture. Others show their strongest channel."""
    if first and kernel.shape[2] == 3:
        return as_image((127.5 + 127 * kernel / (abs(kernel).max() or 1)).astype(np.uint8))
    return _shaded(kernel[..., _strongest_channel(kernel)])


def _strongest_channel(kernel: np.ndarray) -> int:
    return int(np.square(kernel).sum((0, 1)).argmax())


class FeatureMaps(Page):
    """Follows the trainer while it is in view."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._pictures: Pictures | None = None
        self._turn = 0  # which of the class's pictures is shown
        self._job = LatestJob(self)
        self._timer = QTimer(self, singleShot=True, interval=_FRAME_MS)
        self.picture, self.label, self.sheet = (
            PictureView("Picture", 60),
            Choice(name="Class", widest=180),
            Sheet(document),
        )
        self.another = Button("Another picture of this class", self._next, "icon", "shuffle")
        self.enlarged, self.channel = Enlarged(), Choice(name="Input that is worked out", widest=130)
        self.back = Button("All maps", self._close, "quiet", "arrow-left")
        self._open: tuple[int, int] | None = None  # the layer and the map that are enlarged
        controls = row(self.label, self.another, None, FigureButton(self.sheet, self.enlarged))
        words = column(controls, row(self.back, self.channel, None), gap=theme.XS)
        head = row(self.picture, words, gap=theme.M, margin=(theme.M, theme.S), grow=words)
        margin = (theme.M, theme.XS)
        self._key = key = Label(_KEY, "small", "muted", wrap=True)
        faces = column(key, self.sheet, None, gap=0, margin=margin), column(self.enlarged, margin=margin)
        self._body = body = stack(*map(scrolling, faces))
        self._filled = Box(column(head, Divider(), body, gap=0, grow=body))
        self.empty = EmptyState("squares-four", "", _ABOUT)
        self.setLayout(column(Panel(column(self._filled, self.empty))))
        self.label.edited.connect(self._look)
        self.sheet.opened.connect(self.enlarge)
        self.channel.edited.connect(self._show_open)
        document.opened.connect(self._close)
        self._timer.timeout.connect(self.refresh)
        document.trainer.snapshot.connect(self._look_soon)

    def refresh(self) -> None:
        project = self.document.project
        pictures = project.data if project and isinstance(project.data, Pictures) else None
        if pictures is not self._pictures:
            self._pictures, self._turn = pictures, 0
            self.label.set_choices({name: name for name in pictures.classes} if pictures else {})
        self._look()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def enlarge(self, layer: int = -1, index: int = 0) -> None:
        """By default, the first layer's first map, as soon as there is one."""
        self._open = layer, index
        self.channel.set_choices({})
        self._show_open()
        self.enlarged.setFocus()

    def _close(self) -> None:
        self._open = None
        self._show_open()

    def _show(self, layers: list[Seen]) -> None:
        self._key.setText(_KEY if layers else "This network has no filters. Add a Convolution layer to see some.")
        self.sheet.set_layers(layers)
        self._show_open()

    def _show_open(self) -> None:
        (layer, index), project = self._open or (None, 0), self.document.project
        seen = next((each for each in self.sheet.layers if layer in (each.layer, -1) and index < len(each.maps)), None)
        seen = seen if seen and project and seen.layer in project.network.ids else None
        self._body.setCurrentIndex(seen is not None)
        self.back.setVisible(seen is not None)
        self.channel.setVisible(bool(seen and seen.filters is not None and seen.filters.shape[-1] > 1))
        if seen is None or project is None:
            return
        channels, first = len(seen.window.given) if seen.window else 0, seen is self.sheet.layers[0]
        names = _COLOURS[channels] if first and channels in _COLOURS else [f"Input {n + 1}" for n in range(channels)]
        if seen.filters is not None and self.channel.count() != channels:
            self.channel.set_choices(dict(enumerate(names)))
            self.channel.set_value(_strongest_channel(seen.filters[index]))
        channel = index if seen.filters is None else self.channel.value()
        titles = names[channel] if names else "", f"{project.network[seen.layer].name}, map {index + 1}"
        self.enlarged.show_map(seen, index, channel, titles)

    def _next(self) -> None:
        self._turn += 1
        self._look()

    def _look_soon(self) -> None:
        if self.isVisible() and not self._timer.isActive():
            # A snapshot can come before the news that the pictures have changed.
            at_once = self._filled.isHidden() or self.document.trainer.state != "training"
            self.refresh() if at_once else self._timer.start()

    def _look(self) -> None:
        snapshot, preprocessing, pictures = self.document.trainer.latest, self.document.preprocessing, self._pictures
        frozen = bool(preprocessing and preprocessing.encoder.releases)
        self.empty.title.setText("No filters to learn" if frozen else "Nothing learned yet")
        self.empty.text.setText(_FROZEN if frozen else _ABOUT)
        self._filled.setVisible(bool(snapshot and pictures and not frozen))
        self.empty.setVisible(self._filled.isHidden())
        if frozen or not (snapshot and pictures and preprocessing):
            self._job.cancel()
            self.sheet.set_layers([])
            self._show_open()
        else:
            rows = pictures.classes[self.label.value()]
            picture = pictures.pixels[rows[self._turn % len(rows)]]
            self.picture.set_images(as_image(picture.mT))
            work = partial(
                feature_maps, snapshot.graph, snapshot.weights, preprocessing.encoder.encode({PIXELS: picture[None]})
            )
            self._job.start_when_free(lambda _: work(), self._show)
