"""A column plotted against the target."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics

from annstudio.data.columns import Column
from annstudio.data.profiles import Profile, plotted, sample_of
from annstudio.data.quantities import as_numbers
from annstudio.tasks.classes import Classes
from annstudio.tasks.task import Task
from annstudio.ui import theme
from annstudio.ui.pages.data.wording import written
from annstudio.ui.plots import Plot, pen
from annstudio.ui.plots.plot import Scatter
from annstudio.ui.widgets import counted, number
from annstudio.ui.widgets.figure_numbers import Columns
from annstudio.ui.widgets.numbers import round_numbers
from annstudio.ui.widgets.picture import Picture

_POINTS = 1500
_COLOURED_CLASSES = 6
_LINE, _SHORTEST, _TALLEST = 15, 170, 380


class AgainstTarget(Plot):
    """Bars split by class, or points against a number. With no target to compare, the column's own spread."""

    def __init__(self) -> None:
        super().__init__("The column against the target", grid=False)
        self.counts = np.zeros((0, 0), int)  # (classes, bars)
        self._names: list[tuple[str, theme.Tint]] = []  # of the classes, each with its colour
        self._shown: tuple[pd.DataFrame, Column, Profile, Task | None] | None = None
        self._points: Columns = []

    def show_column(self, frame: pd.DataFrame, column: Column, profile: Profile, task: Task | None) -> None:
        self._shown = frame, column, profile, task
        self.restyle()

    def restyle(self) -> None:
        if not self._shown:
            return
        frame, column, profile, task = self._shown
        rows = sample_of(len(frame))
        values = plotted(frame[column.name].take(rows), column.kind)
        self.plotItem.clear()
        self.plotItem.invertY(profile.edges is None)
        self.counts, self._names = np.zeros((0, 0), int), []
        for axis in (self.left_axis, self.bottom_axis):
            axis.setTicks(None)
            axis.whole, axis.write = False, lambda value: number(value, 12)
        truth = task.truth({name: frame[name].array.take(rows) for name in task.targets}) if task else None
        if isinstance(task, Classes) and truth is not None:
            self._draw_bars(profile.bars_of(values), truth, [str(label) for label in task.classes], profile)
        elif task and truth is not None and column.name not in task.targets:
            self._draw_points(values, truth[:, 0], task.targets[0], profile)
        else:
            self._draw_bars(profile.bars_of(values), np.zeros(len(values), int), [], profile)
        self.key.set_entries([(" ".join(name.split()), tint) for name, tint in self._names])
        self.setMinimumHeight(_SHORTEST + _LINE * len(self._names))  # the key may need a line for each class
        self._name_values(column, profile)

    def _draw_bars(self, bars: np.ndarray, truth: np.ndarray, classes: list[str], profile: Profile) -> None:
        known, size = (bars >= 0) & (truth >= 0), len(profile.counts)
        counts = np.bincount(truth[known] * size + bars[known], minlength=max(1, len(classes)) * size).reshape(-1, size)
        self._names = [(name, index) for index, name in enumerate(classes)]
        if len(classes) > _COLOURED_CLASSES + 1:
            order = np.argsort(-counts.sum(1), kind="stable")
            most, rest = order[:_COLOURED_CLASSES], order[_COLOURED_CLASSES:]
            counts = np.vstack([counts[most], counts[rest].sum(0)])
            self._names = [*((classes[at], int(at)) for at in most), (f"{len(rest):,} other classes", "faint")]
        self.counts, edges = counts, profile.edges
        brushes = [theme.color(tint, 0.9) for _, tint in self._names] or [theme.color("accent", 0.8)]
        for brush, sizes, ends in zip(brushes, counts, counts.cumsum(0), strict=True):
            if edges is None:
                place = {"x0": ends - sizes, "x1": ends, "y": np.arange(size), "height": 0.7}
            else:
                place = {"x0": edges[:-1], "width": 0.9 * np.diff(edges), "y0": ends - sizes, "y1": ends}
            self.addItem(pg.BarGraphItem(**place, brush=brush, pen=pg.mkPen(None)))
        tallest = max(1, counts.sum(0).max())
        (self.bottom_axis if edges is None else self.left_axis).whole = True
        (self.setXRange if edges is None else self.setYRange)(0, tallest * 1.04, padding=0)
        self.set_titles(*(("rows", "") if edges is None else ("", "rows")))

    def _draw_points(self, values: pd.Series, answers: np.ndarray, target: str, profile: Profile) -> None:
        if profile.edges is None:
            bars = profile.bars_of(values)
            x, y = answers, np.where(bars < 0, np.nan, bars + np.random.default_rng(0).uniform(-0.25, 0.25, len(bars)))
        else:
            x, y = as_numbers(values.to_numpy()).clip(profile.edges[0], profile.edges[-1]), answers
        known = np.isfinite(x) & np.isfinite(y)
        drawn = np.flatnonzero(known)[:_POINTS]
        self._points = [(str(values.name), values.array[drawn]), (target, answers[drawn])]
        brush = theme.color("accent", 0.55 if len(drawn) < 400 else 0.3)
        self.addItem(Scatter(x[drawn], y[drawn], size=5, brush=brush, pen=None))
        if profile.edges is None:
            for bar in np.unique(bars[known]):
                middle = np.median(answers[known & (bars == bar)])
                self.addItem(pg.PlotCurveItem([middle, middle], [bar - 0.35, bar + 0.35], pen=pen("text", 2)))
        if len(seen := answers[drawn] if len(drawn) > 1 else answers[np.isfinite(answers)]):
            (self.setXRange if profile.edges is None else self.setYRange)(seen.min(), seen.max())
        self.set_titles(*((target[:40], "") if profile.edges is None else ("", target[:40])))

    def _name_values(self, column: Column, profile: Profile) -> None:
        if profile.edges is None:
            short = [_elided(label, 104) for label in profile.labels]
            self.left_axis.setTicks([list(enumerate(short))])
            self.left_axis.setWidth(max(map(QFontMetrics(theme.font("caption")).horizontalAdvance, short)) + theme.M)
            self.setYRange(-0.6, len(short) - 0.4, padding=0)
            self.setMaximumHeight(max(self.minimumHeight(), min(_TALLEST, 60 + 40 * len(short))))
            return
        low, high = profile.edges[[0, -1]]
        self.setMaximumHeight(max(self.minimumHeight(), _TALLEST))
        self.left_axis.setWidth(None)
        self.bottom_axis.whole = profile.whole
        self.bottom_axis.write = lambda value: written(value, high - low, column.kind)
        if column.kind == "date" and high - low > 3 * 365:
            first, last = (np.datetime64(round(day), "D").astype("M8[Y]") for day in (low, high))
            years = np.arange(first + 1, last + 1)
            years = years[:: 1 + len(years) // 5]
            self.bottom_axis.setTicks([[(float(year.astype("M8[D]").astype(int)), str(year)) for year in years]])
        elif len(self.bottom_axis.write(high)) > 7:  # there is room for only two such labels
            first, last = low + 0.1 * (high - low), high - 0.1 * (high - low)
            ticks = round_numbers(first, last, 6, profile.whole) or [low]
            ticks = ticks[:: max(1, len(ticks) - 1)]
            self.bottom_axis.setTicks([[(tick, self.bottom_axis.write(tick)) for tick in ticks]])
        self.setXRange(low, high, padding=0.04)

    def picture(self) -> Picture:
        assert self._shown
        _, column, profile, task = self._shown
        other = "Rows" if self.counts.size or not task else task.targets[0]
        name = f"{column.name} against {task.targets[0]}" if task and column.name not in task.targets else column.name
        axes = (other, column.name) if profile.edges is None else (column.name, other)
        return replace(super().picture(), name=name, axes=axes)

    def numbers(self) -> Columns:
        if not (self._shown and self.counts.size):
            return self._points
        _, column, profile, _ = self._shown
        bars: Columns = [(column.name, profile.labels)]
        if (edges := profile.edges) is not None:
            ends = edges if column.kind == "number" else [written(end, np.ptp(edges), column.kind) for end in edges]
            bars = [(f"{column.name} from", ends[:-1]), (f"{column.name} to", ends[1:])]
        return [*bars, *zip([name for name, _ in self._names] or ["Rows"], self.counts, strict=True)]

    def describe(self, x: float, y: float) -> str:
        if not self._shown or not self.counts.size:
            return ""
        _, column, profile, _ = self._shown
        edges = profile.edges
        bar = round(y) if edges is None else int(edges.searchsorted(x)) - 1
        if not 0 <= bar < self.counts.shape[1]:
            return ""
        if edges is None:
            values = profile.labels[bar][:40]
        else:
            ends = edges[bar : bar + 2] + np.array([0.5, -0.5]) * profile.whole
            values = " to ".join(dict.fromkeys(written(end, edges[-1] - edges[0], column.kind) for end in ends))
        counts = self.counts[:, bar]
        parts = [f"{name[:30]}: {count:,}" for (name, _), count in zip(self._names, counts, strict=False) if count]
        return "\n".join([f"{values}: {counted(counts.sum(), 'row')}", *parts])


def _elided(text: str, width: int) -> str:
    metrics = QFontMetrics(theme.font("caption"))
    return metrics.elidedText(" ".join(text[:200].split()), Qt.TextElideMode.ElideRight, width)
