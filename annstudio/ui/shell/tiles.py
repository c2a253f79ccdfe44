"""The welcome screen's tiles. What they open is loaded only when they are pressed."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPaintEvent
from PySide6.QtWidgets import QWidget

from annstudio.data.toys import PAINTED, REACH, TOYS, Toy
from annstudio.progress import Progress
from annstudio.project.teaching.lessons import LESSONS
from annstudio.ui import theme
from annstudio.ui.state.document import precomputed
from annstudio.ui.storage.files import Files, Opened
from annstudio.ui.widgets import Button, Glyph, Label, Tile, column, row
from annstudio.ui.widgets.painting import smooth_painter

_SIDE = 56
_SHORT_TITLES = {"three": "Three", "gaussian": "Clouds", PAINTED: "Paint", "xor_gate": "Gates"}


def icon_tile(title: str, about: str, pressed: Callable[[], object], icon: str, tint: str) -> Tile:
    words = column(None, Label(title, "strong", wrap=True), Label(about, "small", "muted", wrap=True), None, gap=2)
    face = Glyph(icon, tint, 36, badge=True)
    return Tile(title, about, pressed, row(face, words, gap=theme.M, margin=theme.M, grow=words))


def toy_tiles(files: Files) -> list[Button]:
    """One gate stands for all four."""
    tiles: list[Button] = []
    for toy in (toy for toy in TOYS if not toy.gate or toy.name == "xor_gate"):
        face = Glyph("paint-brush", "pictures", _SIDE, badge=True) if toy.name == PAINTED else _Scatter(toy)
        title = row(None, Label(_SHORT_TITLES.get(toy.name, toy.title), "small"), None, gap=0)
        content = column(row(None, face, None, gap=0), title, gap=theme.XS, margin=(0, theme.S))
        tiles.append(Tile(toy.title, toy.description, partial(open_toy, files, toy), content))
    return tiles


def lesson_tiles(files: Files) -> list[Button]:
    tiles: list[Button] = []
    for number, (name, lesson) in enumerate(LESSONS.items(), 1):
        words = Label(lesson.title, "strong", wrap=True)
        content = row(Label(str(number), "strong", "accent"), words, margin=theme.M, grow=words)
        tiles.append(Tile(lesson.title, lesson.about, partial(files.open_lesson, name), content))
    return tiles


def open_toy(files: Files, toy: Toy, then: Callable[[], object] | None = None) -> None:
    files.read(f"Opening “{toy.title}”", partial(_read_toy, toy), "build", then)


def _read_toy(toy: Toy, progress: Progress) -> Opened:
    from annstudio.project.teaching.toys import toy_project

    return Opened(precomputed(toy_project(toy.name)))


class _Scatter(QWidget):
    """A toy's own points, in the colours that they have on the decision map."""

    def __init__(self, toy: Toy) -> None:
        super().__init__()
        self._toy = toy
        self.setFixedSize(_SIDE, _SIDE)

    @cached_property
    def _points(self) -> tuple[np.ndarray, np.ndarray]:
        """Places (n, 2) from -1 to 1, and labels (n,)."""
        toy = self._toy
        points, labels = toy.make(np.random.default_rng(0), toy.rows // 3, 0.0)
        if len(toy.inputs) == 1:
            return np.column_stack([points[:, 0] / REACH, labels]), labels
        return (points - 0.5 if toy.gate else points / REACH), labels

    def paintEvent(self, event: QPaintEvent) -> None:
        places, labels = self._points
        radius, middle = 6 if self._toy.gate else 1.6, _SIDE / 2
        with smooth_painter(self) as painter:
            painter.setPen(Qt.PenStyle.NoPen)
            for (x, y), tint in zip(places.tolist(), self._tints(labels), strict=True):
                painter.setBrush(tint)
                painter.drawEllipse(QPointF(middle + (middle - 2) * x, middle - (middle - 2) * y), radius, radius)

    def _tints(self, labels: np.ndarray) -> list[QColor]:
        if len(self._toy.inputs) == 1:
            return [theme.color(1)] * len(labels)
        if self._toy.regression:
            return [QColor(*rgba) for rgba in theme.shade(labels, 0.5).tolist()]
        return [theme.color(int(label)) for label in labels]
