"""A loss as contours, with paths across it, and those paths' losses step by step."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
import pyqtgraph as pg
from contourpy import contour_generator
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPen

from annstudio.ui import theme
from annstudio.ui.plots.plot import Plot, Scatter, pen
from annstudio.ui.plots.ramp_key import RampKey
from annstudio.ui.theme import Tint
from annstudio.ui.widgets import number
from annstudio.ui.widgets.figure_numbers import Columns

_LEVELS, _SHADES = 14, 256


@dataclass(frozen=True, eq=False)
class Trail:
    name: str
    tint: Tint
    places: np.ndarray  # (steps, 2)
    losses: np.ndarray = field(default_factory=lambda: np.empty(0))


def _ramp() -> np.ndarray:
    """Low ground is the colour of the page, so that the paths stand out where they end."""
    ends = np.array([theme.color(tint).getRgb() for tint in ("surface", "faint")])
    return np.linspace(ends[0], ends[0] + 0.8 * (ends[1] - ends[0]), _SHADES).round().astype(np.uint8)


class Relief(Plot):
    clicked = Signal(object)  # a place (2,)

    def __init__(self) -> None:
        super().__init__("Loss landscape", grid=False, key=RampKey(_ramp))
        self.losses, self.corners = np.zeros((0, 0)), np.zeros((2, 2))
        self.trails: Sequence[Trail] = ()
        self._ground, self._contours = pg.ImageItem(axisOrder="row-major"), pg.PlotCurveItem(antialias=True)
        self._lines: list[pg.PlotCurveItem] = []
        self._ends = Scatter(size=10)
        self._ends.setZValue(2)
        for item in (self._ground, self._contours, self._ends):
            self.addItem(item)
        self.left_axis.setWidth(50)
        self.plotItem.disableAutoRange()
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)

    def set_ground(self, losses: np.ndarray, corners: np.ndarray) -> None:
        """(up, across), on an even grid between the corners. Contours lie closer where the loss is low."""
        known = losses[np.isfinite(losses)]
        low, foot, high = np.quantile(known, [0, 0.05, 1]) if known.size else (0, 0, 0)
        self.losses, self.corners = losses, corners
        heights = np.log1p((np.nan_to_num(losses, nan=high, posinf=high) - low) / max(foot - low, 1e-3 * high, 1e-12))
        self._heights = heights / (heights.max() or 1)
        generator = contour_generator(*self._sides, self._heights, line_type="ChunkCombinedNan")
        levels = cast(Any, generator.multi_lines((np.arange(_LEVELS) + 0.3) / _LEVELS))
        lines = [np.vstack([level[0][0], [np.nan] * 2]) for level in levels if level[0][0] is not None]
        self._contours.setData(*np.vstack([np.empty((0, 2)), *lines]).T, connect="finite")
        self.key.set_words((number(float(low), 2), "Loss", number(float(high), 2)))
        self.plotItem.vb.setRange(QRectF(*corners[0], *(corners[1] - corners[0])), padding=0)
        self.restyle()

    @property
    def _sides(self) -> tuple[np.ndarray, np.ndarray]:
        across, up = np.linspace(self.corners[0], self.corners[1], len(self.losses)).T
        return across, up

    def set_trails(self, trails: Sequence[Trail]) -> None:
        """Each begins at a ring and ends at a dot."""
        self.trails = trails
        while len(self._lines) < len(trails):
            self._lines.append(_line())
            self.addItem(self._lines[-1], ignoreBounds=True)
        for line in self._lines[len(trails) :]:
            line.clear()
        span = self.corners[1] - self.corners[0]
        for line, trail in zip(self._lines, trails, strict=False):  # Qt is slow to draw what reaches far outside
            line.setData(*trail.places.clip(self.corners[0] - 9 * span, self.corners[1] + 9 * span).T)
            line.setPen(pen(trail.tint, 1.8))
        spots: list[tuple[np.ndarray, QPen, Tint]] = [
            (trail.places[0], pen("text", 1.5), "surface") for trail in trails
        ]
        spots += [(trail.places[-1], pen("surface", 1.2), trail.tint) for trail in trails]
        self._ends.setData([{"pos": at, "pen": rim, "brush": theme.color(tint)} for at, rim, tint in spots])

    def restyle(self) -> None:
        if self.losses.size:
            cell = (self.corners[1] - self.corners[0]) / (len(self.losses) - 1)
            self._ground.setImage(_ramp()[np.rint(self._heights * (_SHADES - 1)).astype(int)], levels=None)
            self._ground.setRect(QRectF(*(self.corners[0] - cell / 2), *(cell * len(self.losses))))
            self._contours.setPen(pen("text", 1, 0.18))
            self.set_trails(self.trails)

    def describe(self, x: float, y: float) -> str:
        if not self.losses.size:
            return ""
        loss = float(np.interp(y, self._sides[1], [np.interp(x, self._sides[0], line) for line in self.losses]))
        where = [f"{title}  {number(value)}" for title, value in zip(self.titles, (x, y), strict=True)]
        return "\n".join([*where, f"Loss  about {number(loss, 2)}", "Click to race from here."])

    def numbers(self) -> Columns:
        places = np.meshgrid(*self._sides)
        return [*zip(self.titles, (side.ravel() for side in places), strict=True), ("Loss", self.losses.ravel())]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        view = self.plotItem.vb
        if event.button() == Qt.MouseButton.LeftButton and view.sceneBoundingRect().contains(event.position()):
            self.clicked.emit(np.array(view.mapSceneToView(event.position()).toTuple()))


class RaceCurves(Plot):
    def __init__(self) -> None:
        super().__init__("The race")
        self.trails: Sequence[Trail] = ()
        self._lines: list[pg.PlotCurveItem] = []
        self.left_axis.log = self.bottom_axis.whole = True
        self.left_axis.setWidth(50)
        self.set_titles("Step", "Loss")
        self.plotItem.disableAutoRange()

    def set_trails(self, trails: Sequence[Trail], steps: int) -> None:
        """One that blows up leaves by the top."""
        self.trails = trails
        self.plotItem.clear()
        self._lines = [_line() for _ in trails]
        for line in self._lines:
            self.addItem(line)
        self.key.set_entries([(trail.name, trail.tint) for trail in trails])
        if trails:
            low, high = min(_heights(trail).min() for trail in trails), _heights(trails[0])[0]
            self.plotItem.vb.setRange(xRange=(0, steps), yRange=(low - 0.05, high + 0.2), padding=0)
        self.restyle()

    def reveal(self, steps: int) -> None:
        for line, trail in zip(self._lines, self.trails, strict=True):
            line.setData(_heights(trail)[: steps + 1])

    def restyle(self) -> None:
        for line, trail in zip(self._lines, self.trails, strict=True):
            line.setPen(pen(trail.tint, 1.8))

    def describe(self, x: float, y: float) -> str:
        step = max(0, round(x))
        losses = [f"{each.name}  {number(each.losses[step])}" for each in self.trails if step < len(each.losses)]
        return "\n".join([f"Step {step}", *losses]) if losses else ""

    def numbers(self) -> Columns:
        return [
            ("Racer", [trail.name for trail in self.trails for _ in trail.losses]),
            ("Step", [step for trail in self.trails for step in range(len(trail.losses))]),
            ("Loss", [loss for trail in self.trails for loss in trail.losses.tolist()]),
        ]


def _heights(trail: Trail) -> np.ndarray:
    losses = np.nan_to_num(trail.losses, nan=1e9)
    return np.log10(losses.clip(max(1e-4 * losses[0], 1e-9), 1e9))


def _line() -> pg.PlotCurveItem:
    line = pg.PlotCurveItem(antialias=True)
    line.setSegmentedLineMode("on")
    return line
