"""Rows as dots on a plane, coloured by their class or by a number."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from annstudio.ui import theme
from annstudio.ui.plots.plot import Plot
from annstudio.ui.plots.ramp_key import RampKey
from annstudio.ui.theme import Tint
from annstudio.ui.widgets import number
from annstudio.ui.widgets.figure_numbers import Columns

_REACH = 8  # how near a dot the mouse must be
_MOST_NAMED = 12
_SHADES = 15
_RARE = 0.1  # of the commonest colour's dots


@dataclass(frozen=True, eq=False)
class Dots:
    """What stays the same as the dots move. Each array is (dots,)."""

    names: Sequence[str]
    target: str
    stated: Sequence[str]  # each dot's target, in words
    hollow: np.ndarray
    values: np.ndarray  # places among the classes if there are any, and otherwise numbers
    classes: Sequence[tuple[str, Tint]] = ()

    @property
    def ends(self) -> tuple[float, float]:
        """Of the colours for numbers. A few far ones do not take all the colour."""
        low, high = np.nanquantile(self.values, [0.02, 0.98]).tolist()
        return low, high

    def about(self, dot: int) -> list[str]:
        return [f"{self.target}: {self.stated[dot]}"] if self.target else []

    def colored(self) -> list[tuple[int, QColor]]:
        """In the order of painting. It is shuffled, so that a pile shows its true mix, but rare colours come last."""
        if self.classes:
            kinds, colors = self.values, [theme.color(tint) for _, tint in self.classes]
        else:
            kinds = np.rint(np.interp(self.values, self.ends, (0, _SHADES - 1)))
            colors = [QColor(*shade) for shade in _ramp().tolist()]
        dots = np.random.default_rng(0).permutation(np.flatnonzero(np.isin(kinds, range(len(colors)))))
        own = kinds[dots].astype(int)
        counts = np.bincount(own, minlength=1)
        order = np.argsort(counts[own] < _RARE * counts.max(), kind="stable")
        return [(dot, colors[kind]) for dot, kind in zip(dots[order].tolist(), own[order].tolist(), strict=True)]


def _ramp() -> np.ndarray:
    return theme.shade(np.linspace(-1, 1, _SHADES), 1.1)


class _Scatter(pg.GraphicsObject):
    """Plain points, which are many times quicker to move than pyqtgraph's scatter."""

    def __init__(self, cloud: "Cloud") -> None:
        super().__init__()
        self._cloud = cloud

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: object) -> None:
        cloud, placing = self._cloud, painter.transform()
        if cloud.dots is None:
            return
        pixels = cloud.places * (placing.m11(), placing.m22()) + (placing.dx(), placing.dy())
        size = float(np.clip(cloud.plotItem.vb.height() / 2.6 / len(pixels) ** 0.5, 5.5, 12))
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

        def nib(color: QColor, width: float) -> QPen:
            return QPen(color, width, c=Qt.PenCapStyle.RoundCap)

        rim = [] if cloud.dots.classes else [nib(theme.color("faint"), size + 1.2)]  # a middling number is faint
        hole, ink = [nib(theme.color("surface"), size - 2.8)], nib(QColor(), size)
        points, hollow = [QPointF(x, y) for x, y in pixels.tolist()], cloud.dots.hollow.tolist()
        for dot, color in cloud.colored:
            ink.setColor(color)
            for pen in (*rim, ink, *hole * hollow[dot]):
                painter.setPen(pen)
                painter.drawPoint(points[dot])
        if cloud.marked is not None:
            painter.setPen(QPen(theme.color("text"), 2))
            painter.drawEllipse(QPointF(*pixels[cloud.marked]), size + 2, size + 2)


class Cloud(Plot):
    picked = Signal(object)  # a dot's place among the dots, or None

    def __init__(self, name: str) -> None:
        super().__init__(name, grid=False, key=RampKey(_ramp))
        self.dots: Dots | None = None
        self.places = np.empty((0, 2))
        self.marked: int | None = None
        self.colored: list[tuple[int, QColor]] = []
        self._regions: np.ndarray | None = None
        self._scatter, self._ground = _Scatter(self), pg.ImageItem(axisOrder="row-major")
        self.addItem(self._ground, ignoreBounds=True)
        self.addItem(self._scatter, ignoreBounds=True)
        self.plotItem.disableAutoRange()
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)

    def set_dots(self, dots: Dots) -> None:
        self.dots, self.marked = dots, None
        self.key.set_words(None if dots.classes else (number(dots.ends[0]), dots.target, number(dots.ends[1])))
        more = [(f"and {len(dots.classes) - _MOST_NAMED} more", "surface")] * (len(dots.classes) > _MOST_NAMED)
        self.key.set_entries([*dots.classes[:_MOST_NAMED], *more])
        self.colored = dots.colored()

    def set_places(self, places: np.ndarray, titles: tuple[str, str], regions: np.ndarray | None = None) -> None:
        """(dots, 2). A side with no title has no scale, and with neither, distances are alike both ways.

        `regions` (classes, 3) are straight scores of x, y and 1. The ground takes the colour of the highest.
        """
        self.places, self._regions = places, regions
        if titles != self.titles or self.bottom_axis.isVisible() != bool(titles[0]):
            self.set_titles(*titles)
            self.plotItem.showAxis("bottom", bool(titles[0]))
            self.plotItem.showAxis("left", bool(titles[1]))
            self.left_axis.setWidth(54)
            self.plotItem.vb.setAspectLocked(not any(titles))
        low, high = places.min(0), places.max(0)
        margin = np.where(high > low, 0.05 * (high - low), 1)
        self._frame = QRectF(*(low - margin).tolist(), *(high - low + 2 * margin).tolist())
        self.plotItem.vb.setRange(self._frame, padding=0)
        self._shade_ground()
        self.viewport().update()

    def mark(self, dot: int | None) -> None:
        self.marked = dot
        self._scatter.update()

    def restyle(self) -> None:
        if self.dots:
            self.colored = self.dots.colored()
            self._shade_ground()

    def dot_near(self, x: float, y: float) -> int | None:
        gaps = np.hypot(*((self.places - (x, y)) / self.plotItem.vb.viewPixelSize()).T)
        return int(gaps.argmin()) if gaps.min(initial=np.inf) <= _REACH else None

    def describe(self, x: float, y: float) -> str:
        if self.dots is None or (dot := self.dot_near(x, y)) is None or dot == self.marked:
            return ""
        return "\n".join([self.dots.names[dot], *self.dots.about(dot), "Click to see it."])

    def numbers(self) -> Columns:
        if self.dots is None:
            return []
        sides = zip((self.titles[0] or "Across", self.titles[1] or "Up"), self.places.T, strict=True)
        target = [(self.dots.target, self.dots.stated)] * bool(self.dots.target)
        return [("Example", self.dots.names), *target, *sides]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            point = self.plotItem.vb.mapSceneToView(event.position())
            self.picked.emit(self.dot_near(point.x(), point.y()))

    def _shade_ground(self) -> None:
        self._ground.setVisible(self._regions is not None)
        if self._regions is None or self.dots is None:
            return
        frame, steps = self._frame, np.linspace(0, 1, 96, dtype=np.float32)
        across, up, bias = self._regions.T[..., None, None]
        x, y = frame.left() + steps * frame.width(), frame.top() + steps[:, None] * frame.height()
        scores = across * x + up * y + bias
        second, first = np.sort(scores, 0)[-2:]
        pixels = np.array([theme.color(tint).getRgb() for _, tint in self.dots.classes], np.uint8)[scores.argmax(0)]
        lead = first - second
        pixels[..., 3] = 56 * np.tanh(30 * lead / (lead.max() or 1))  # a pale seam hides the cells' steps
        self._ground.setImage(pixels, autoLevels=False, levels=None)
        self._ground.setRect(frame)
