"""The first screen: open something of your own, or start from a sample, a toy problem or a lesson."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from math import ceil
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainterPath, QPaintEvent, QPen, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from annstudio.data.samples import SAMPLES
from annstudio.ui import theme
from annstudio.ui.desktop import preferences
from annstudio.ui.shell.tiles import icon_tile, lesson_tiles, toy_tiles
from annstudio.ui.storage.files import Files
from annstudio.ui.widgets import Box, Button, Label, Tile, clear, column, row, scrolling, tip
from annstudio.ui.widgets.painting import fill_with, smooth_painter

_RECENT = 3
_SAMPLE_FACES = {
    "penguins": ("mdi6.penguin", "joins"),
    "iris": ("flower", "neurons"),
    "wine": ("wine", "pictures"),
    "breast-cancer": ("first-aid", "data"),
    "concrete": ("wall", "regularisation"),
    "jobs": ("trend-up", "good"),
    "bank-questions": ("chat-text", "data"),
    "clothes": ("t-shirt", "neurons"),
    "digits": ("scribble-loop", "pictures"),
}


class Shelf(Box):
    """A titled grid of tiles. It is hidden while it has none."""

    def __init__(self, title: str, about: str, across: int, least: int = 0) -> None:
        self._grid, self._across, self._least = QGridLayout(), across, least
        self._placed: object = None
        self._grid.setSpacing(theme.S)
        self.head = row(Label(title, "heading"), Label(about, "small", "muted"), None, gap=theme.M)
        super().__init__(column(self.head, self._grid))
        self.tiles: Sequence[QWidget] = ()

    def set_tiles(self, tiles: Sequence[QWidget]) -> None:
        clear(self._grid)
        self.tiles = tiles
        self._place()
        self.setVisible(bool(tiles))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def _place(self) -> None:
        """Where its tiles would be too narrow, they take more rows."""
        fit = max(1, min(self._across, (self.width() + theme.S) // (self._least + theme.S)))
        rows = ceil(len(self.tiles) / fit)
        across = fit if fit == self._across else ceil(len(self.tiles) / max(rows, 1))
        if (across, self.tiles) == self._placed:
            return
        self._placed = across, self.tiles
        for place in range(self._across):
            self._grid.setColumnStretch(place, place < across)
        for place, tile in enumerate(self.tiles):
            self._grid.removeWidget(tile)
            self._grid.addWidget(tile, *divmod(place, across))


class Welcome(Box):
    def __init__(self, files: Files, start_network: Callable[[], object], write_lesson: Callable[[], object]) -> None:
        self._files, self._start_network = files, start_network
        self.recent, self._drawing = Shelf("Recent", "", 1), _Drawing()
        samples = [
            icon_tile(
                sample.title,
                sample.description,
                partial(files.open_sample, sample),
                *_SAMPLE_FACES.get(sample.path.stem, ("table", "data")),
            )
            for sample in SAMPLES
        ]
        toys = toy_tiles(files)
        self.samples = Shelf("Try a sample", "Real data, ready to train", 3, 200)
        self.toys = Shelf("Play with a toy problem", "See every neuron at work", len(toys), 58)
        self.lessons = Shelf("Take a lesson", "A few minutes each", 4, 170)
        self.lessons.head.addWidget(Button("Write your own", write_lesson, "link", "plus"))
        own = scrolling(column(None, self._invitation(), self.recent, None, gap=theme.XL, margin=(0, theme.M)))
        own.setFixedWidth(346)
        shelves = column(None, self.samples, self.toys, self.lessons, None, gap=theme.L + theme.XS)
        shelves.setContentsMargins(0, theme.M, theme.XL, theme.M)
        page = Box(row(own, scrolling(shelves), gap=theme.XL, margin=(theme.XXL - theme.S, 0, 0, 0)))
        page.setMaximumWidth(1360)
        super().__init__(row(page))
        # Last, since Qt styles all that is in a widget again each time it gets a new parent.
        for shelf, tiles in ((self.samples, samples), (self.toys, toys), (self.lessons, lesson_tiles(files))):
            shelf.set_tiles(tiles)

    def _invitation(self) -> QWidget:
        self.open = Button("Open a file…", self._files.choose, "primary", "folder-open")
        pictures = Button("Pictures…", self._files.choose_folder, icon="image", help="A folder of pictures")
        paste = Button("Paste", self._files.paste, icon="clipboard-text", help="Cells copied from a spreadsheet")
        return Box(
            column(
                self._drawing,
                theme.XS,
                Label("ANN Studio", "heading", "accent"),
                Label("Teach a neural network with your own data", "display", wrap=True),
                Label(
                    "Draw it, train it, and watch it learn. Your data never leaves this computer.",
                    tint="muted",
                    wrap=True,
                ),
                theme.XS,
                row(self.open, pictures, paste, None, gap=theme.XS + 2),
                Label("Or drop a spreadsheet, a folder or a project here.", "small", "muted", wrap=True),
                row(
                    Button("Empty network", self._start_network, "link", "plus", "Draw one from nothing"),
                    Button("Empty set of pictures", self._files.start_pictures, "link", "plus", "Collect your own"),
                    None,
                    gap=0,
                ),
            )
        )

    def showEvent(self, event: QShowEvent) -> None:
        self.recent.set_tiles([self._recent_tile(path) for path in preferences.recent_files()[:_RECENT]])
        self._make_room()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room()

    def _make_room(self) -> None:
        """The drawing gives way to the recent files."""
        self._drawing.setVisible(self.height() >= 500 + 80 * len(self.recent.tiles))

    def _recent_tile(self, path: Path) -> Tile:
        icon = {".annproj": "share-network", ".annmodel": "cube", ".annlesson": "student", "": "folder"}.get(
            path.suffix, "file-text"
        )
        tile = icon_tile(
            path.name, f"In {path.parent.name or path.parent}", partial(self._files.open, path), icon, "muted"
        )
        tile.setToolTip(tip(str(path)))
        return tile


class _Drawing(QWidget):
    """A small network, in the colours that weights have everywhere else."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedSize(330, 150)
        self.setAccessibleName("A drawing of a small network")

    def paintEvent(self, event: QPaintEvent) -> None:
        sizes, tints = (3, 5, 5, 2), ("data", "neurons", "neurons", "data")
        layers = [
            [QPointF(14 + 98 * depth, 75 + 31 * (place - (size - 1) / 2)) for place in range(size)]
            for depth, size in enumerate(sizes)
        ]
        links = [(start, end) for before, after in pairwise(layers) for start in before for end in after]
        weights = np.sin(np.arange(len(links)) ** 2 * 0.7) ** 3
        with smooth_painter(self) as painter:
            for (start, end), weight in zip(links, weights, strict=True):
                tint, bend = QColor(*theme.shade(np.sign(weight), 1.5).tolist()), QPointF(45, 0)
                tint.setAlphaF(0.2 + 0.7 * abs(weight))
                path = QPainterPath(start)
                path.cubicTo(start + bend, end - bend, end)
                painter.strokePath(path, QPen(tint, 0.8 + 1.6 * abs(weight)))
            for neurons, name in zip(layers, tints, strict=True):
                for centre in neurons:
                    painter.setPen(QPen(theme.color(name), 1.5))
                    painter.setBrush(theme.color("surface"))
                    painter.drawEllipse(centre, 10, 10)
                    fill_with(painter, theme.color(name))
                    painter.drawEllipse(centre, 4, 4)
