"""The answer over two inputs at once, as a contour map on which the row can be dragged."""

from collections.abc import Mapping
from functools import partial
from typing import Any, cast

import numpy as np
import pyqtgraph as pg
from contourpy import contour_generator
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from annstudio.insight.response import Surface
from annstudio.tasks.task import Task
from annstudio.ui import theme
from annstudio.ui.pages.predict.curve import round_value
from annstudio.ui.pages.predict.editors import title_of, written
from annstudio.ui.pages.predict.scales import short
from annstudio.ui.plots import Plot, pen
from annstudio.ui.plots.plot import Scatter
from annstudio.ui.widgets.figure_numbers import Columns
from annstudio.ui.widgets.numbers import round_numbers

_PIXELS, _LEVELS = 240, 12
_LABEL_ROOM = (0.09, 0.06)  # shares of the width and the height
_FADED = 0.35


class ContourMap(Plot):
    dragged = Signal(object)  # the two inputs' values, by name
    dropped = Signal()

    def __init__(self) -> None:
        super().__init__("Contour map", grid=False)
        self.surface: Surface | None = None
        self.labels: list[pg.TextItem] = []
        self.held, self._subject = False, 0
        self.plotItem.disableAutoRange()
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)

    def set_surface(self, surface: Surface, task: Task, subject: int, values: Mapping[str, Any]) -> None:
        self._values = values
        if surface is self.surface and subject == self._subject:
            self._move_dot()
            return
        self.surface, self._task, self._subject = surface, task, subject
        self._places = [
            np.arange(len(own)) if c.discrete else np.array(own)
            for c, own in zip(surface.columns, surface.values, strict=True)
        ]
        pairs = list(zip(surface.columns, self._places, strict=True))
        self._ends = [(own[0] - pad, own[-1] + pad) for c, own in pairs for pad in [0.5 * (c.discrete or len(own) < 2)]]
        self.set_titles(*map(title_of, surface.columns))
        for which, axis in enumerate((self.bottom_axis, self.left_axis)):
            axis.write, axis.whole = partial(self._written, which), getattr(surface.columns[which], "whole", True)
            dated, some = (
                surface.columns[which].field == "date",
                self._places[which][1 :: 1 + len(self._places[which]) // 5],
            )
            axis.setTicks([[(place, self._written(which, place)) for place in some]] if dated else None)
            axis.refresh()
        texts = (
            [self._written(1, place) for place in self._places[1]]
            if surface.columns[1].discrete
            else [self._written(1, end) for end in self._ends[1]]
        )
        self.left_axis.setWidth(min(220, 7 * max(map(len, texts)) + 44))
        if not self.held:
            self.plotItem.vb.setRange(xRange=self._ends[0], yRange=self._ends[1], padding=0)
        self.restyle()

    def restyle(self) -> None:
        if not (surface := self.surface):
            return
        self.plotItem.clear()
        xs, ys = (np.linspace(*ends, _PIXELS) for ends in self._ends)
        answers, strange = (
            self._sampled(own, xs, ys) for own in (surface.answers[..., self._subject], surface.strangeness)
        )
        low, high, tint = answers.min(), answers.max(), self._subject if self._task.class_names else "accent"
        colours = np.array([theme.color(own).getRgb() for own in (tint, "faint")], np.uint8)[(strange > 1).astype(int)]
        colours[..., 3] = (18 + 170 * (answers - low) / (high - low or 1)) * np.where(strange > 1, _FADED, 1)
        box = QRectF(xs[0], ys[0], xs[-1] - xs[0], ys[-1] - ys[0])
        self.addItem(pg.ImageItem(colours, axisOrder="row-major", rect=box, levels=(0, 255)))
        self.labels, inside = [], contour_generator(xs, ys, np.ma.array(answers, mask=strange > 1))
        everywhere = contour_generator(xs, ys, answers)
        for level in round_numbers(low, high, _LEVELS) if high - low > 1e-9 * abs(high) else ():
            faint, lines = cast(list[Any], everywhere.lines(level)), cast(list[Any], inside.lines(level))
            self._draw(faint, pen("text", 1, 0.15))
            self._draw(lines, pen("text", 1, 0.55))
            if len(longest := max(lines or faint, key=len, default=())) > _PIXELS / 10:
                self._label(level, np.asarray(longest), bool(lines))
        self._draw(contour_generator(xs, ys, strange).lines(1), pen("muted", 1, 0.8, dashed=True))
        self._dot = Scatter(size=13, pen=pen("text", 2), brush=theme.color("surface"))
        self.addItem(self._dot)
        self._move_dot()

    def _move_dot(self) -> None:
        x, y = self._place(0), self._place(1)
        self._dot.setData(pos=[(x, y)] if np.isfinite(x + y) else [])  # a gap has no place

    def describe(self, x: float, y: float) -> str:
        if not self.surface:
            return ""
        grids = self.surface.answers[..., self._subject], self.surface.strangeness
        answer, strange = (self._sampled(own, np.array([x]), np.array([y])).item() for own in grids)
        values = zip(self.surface.columns, self._values_at(x, y).values(), strict=True)
        lines = [f"{self._task.subjects[self._subject]}  {self._task.styles[self._subject].written(answer)}"]
        lines += [f"{title_of(column)}  {written(column, value)}" for column, value in values]
        return "\n".join(lines + ["No training row is like this."] * (strange > 1))

    def numbers(self) -> Columns:
        if not (surface := self.surface):
            return []
        (across, up), (xs, ys) = surface.columns, surface.values

        def cell(column: Any, value: Any) -> Any:
            return value if column.field == "number" else written(column, value)

        return [
            (across.name, [cell(across, x) for _ in ys for x in xs]),
            (up.name, [cell(up, y) for y in ys for _ in xs]),
            (self._task.subjects[self._subject], surface.answers[..., self._subject].ravel().tolist()),
            ("like the training rows", np.where(surface.strangeness > 1, "no", "yes").ravel().tolist()),
        ]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.held = event.button() == Qt.MouseButton.LeftButton
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if self.held and self.surface:
            point = self.plotItem.vb.mapSceneToView(event.position())
            self.dragged.emit(self._values_at(point.x(), point.y()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.held = False
        self.dropped.emit()

    def _values_at(self, *point: float) -> dict[str, Any]:
        assert self.surface
        found = {}
        for column, values, own, place in zip(
            self.surface.columns, self.surface.values, self._places, point, strict=True
        ):
            place, nearest = float(np.clip(place, own[0], own[-1])), values[np.abs(own - place).argmin()]
            found[column.name] = (
                nearest if column.field in ("label", "date") else round_value(column, place, float(np.ptp(own)))
            )
        return found

    def _place(self, which: int) -> float:
        assert self.surface
        column, values = self.surface.columns[which], self.surface.values[which]
        value = self._values[column.name]
        return (values.index(value) if value in values else np.nan) if column.discrete else value

    def _written(self, which: int, place: Any) -> str:
        assert self.surface
        column, values = self.surface.columns[which], self.surface.values[which]
        return written(column, values[min(max(round(place), 0), len(values) - 1)] if column.discrete else place)

    def _sampled(self, grid: np.ndarray, xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
        """Smoothly between numbers, and in steps between labels."""
        assert self.surface
        across, up = (
            np.array([np.interp(at.round() if column.discrete else at, own, unit) for unit in np.eye(len(own))])
            for column, own, at in zip(self.surface.columns, self._places, (xs, ys), strict=True)
        )
        return up.T @ grid @ across

    def _draw(self, lines: Any, line: Any) -> None:
        if len(lines):
            points = np.vstack([part for own in lines for part in (own, [[np.nan, np.nan]])])
            self.addItem(pg.PlotCurveItem(*points.T, pen=line, connect="finite", antialias=True))

    def _label(self, level: float, line: np.ndarray, firm: bool) -> None:
        """As near the middle of the line as is clear of the edges and of the other labels, if anywhere is."""
        low, high = np.array(self._ends).T
        clear = (np.abs((line - low) / (high - low) - 0.5) < 0.475).all(1)
        for other in self.labels:
            clear &= (np.abs(line - (other.x(), other.y())) / (high - low) > _LABEL_ROOM).any(1)
        if not clear.any():
            return
        point = line[np.where(clear, np.abs(np.arange(len(line)) - len(line) / 2), np.inf).argmin()]
        colour, paper = theme.color("text" if firm else "muted"), theme.color("surface", 0.85)
        label = pg.TextItem(short(self._task, self._subject, level), colour, anchor=(0.5, 0.5), fill=paper)
        label.setFont(theme.font("caption", tabular=True))
        label.textItem.document().setDocumentMargin(1)
        label.setPos(*point)
        self.addItem(label)
        self.labels.append(label)
