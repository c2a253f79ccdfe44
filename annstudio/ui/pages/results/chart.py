"""Shows a drawing, and small tables of words."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSize
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QGridLayout, QWidget

from annstudio.ui import theme
from annstudio.ui.pages.results.drawings import Cells, Drawing
from annstudio.ui.pages.results.section import Figure
from annstudio.ui.plots import Plot, pen
from annstudio.ui.plots.plot import Scatter
from annstudio.ui.widgets import Box, Divider, Label, clear
from annstudio.ui.widgets.figure_numbers import Columns
from annstudio.ui.widgets.painting import RIGHT

_DATED = re.compile(r"\d[-:/]\d|[^\W\d]{2}|Q\d")  # 2024-03, 12:30, March 2024


class Chart(Plot):
    def __init__(self, name: str = "Chart") -> None:
        super().__init__(name)
        self.drawing = Drawing(name, "")
        self.setMinimumHeight(240)
        self.setMaximumHeight(420)
        self.plotItem.disableAutoRange()

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def set_drawing(self, drawing: Drawing) -> None:
        self.drawing = drawing
        self.setAccessibleName(drawing.title or drawing.up)
        self.set_titles(drawing.across, drawing.up)
        font = QFontMetrics(theme.font("caption"))
        self.key.bands = [one.name for one in drawing.series if one.look == "band"]
        self.key.set_entries([(one.name, one.tint) for one in drawing.series if one.name])
        self.bottom_axis.marks = drawing.marks_across
        for axis, write in ((self.bottom_axis, drawing.write_across), (self.left_axis, drawing.write_up)):
            axis.write = write
            axis.refresh()
        if drawing.series:
            xs = np.concatenate([one.xs for one in drawing.series])
            ys = np.concatenate([ends for one in drawing.series for ends in (one.ys, one.highs)])
            up = drawing.span_up or (np.nanmin(ys), np.nanmax(ys))
            self.plotItem.vb.setRange(xRange=(xs.min(), xs.max()), yRange=up, padding=0.04)
            low, high = self.plotItem.vb.viewRange()[1]
            ticks = self.left_axis.tickValues(low, high, 300)[0][1]
            self.left_axis.setWidth(
                max((font.horizontalAdvance(drawing.write_up(tick)) for tick in ticks), default=0) + 34
            )
        self.restyle()

    def restyle(self) -> None:
        self.plotItem.clear()
        for one in self.drawing.series:
            xs, ys = np.asarray(one.xs, float), np.asarray(one.ys, float)
            if one.look == "band":
                edges = (pg.PlotCurveItem(xs, np.asarray(ends, float)) for ends in (ys, one.highs))
                self.addItem(band := pg.FillBetweenItem(*edges, brush=theme.color(one.tint, 0.18)))
                band.setZValue(-1)
            elif one.look in ("line", "trace", "guide"):
                width = 2 if one.look == "line" else 1.3 if len(xs) < 400 else 1  # a wide one is slow to draw
                line = pen("text", 1, 0.7, dashed=True) if one.look == "guide" else pen(one.tint, width)
                self.addItem(pg.PlotCurveItem(xs, ys, pen=line, antialias=True, connect="finite"))
            else:
                size, alpha = (8, 1.0) if one.look == "marks" else (6, 0.6 if len(xs) < 400 else 0.35)
                self.addItem(Scatter(xs, ys, size=size, pen=None, brush=pen(one.tint, 1, alpha).color()))

    def describe(self, x: float, y: float) -> str:
        """The nearest point."""
        drawing, (wide, high) = self.drawing, self.plotItem.vb.viewPixelSize()
        points = [
            (((px - x) / wide) ** 2 + ((py - y) / high) ** 2, px, py, one.name)
            for one in drawing.series
            if one.look not in ("guide", "band")
            for px, py in zip(one.xs, one.ys, strict=True)
            if np.isfinite(py)
        ]
        if not points:
            return ""
        _, x, y, name = min(points)
        lines = [name, f"{drawing.across}  {drawing.write_across(x)}", f"{drawing.up}  {drawing.write_up(y)}"]
        for band in drawing.series:
            for at in np.flatnonzero(np.asarray(band.xs) == x)[: band.look == "band"]:
                ends = map(drawing.write_up, (band.ys[at], band.highs[at]))
                lines.append(f"{band.name or 'Range'}  {' to '.join(ends)}")
        return "\n".join(lines).strip()

    def numbers(self) -> Columns:
        """Series side by side. One that has the places of the one before does not repeat them."""
        drawing, columns, last = self.drawing, list[tuple[str, object]](), None
        for one in drawing.series:
            if (one.look == "guide" and not one.name) or not len(one.xs):
                continue
            if last is None or not np.array_equal(one.xs, last.xs):
                columns.append((drawing.across, _cells(one.xs, drawing.write_across)))
            elif one.look != "band" and one.name in ("", last.name) and np.array_equal(one.ys, last.ys):
                continue  # the marks on a line
            heading, last = ": ".join(filter(None, (drawing.up, one.name))), one
            ends = [(f"{heading}, low", one.ys), (f"{heading}, high", one.highs)]
            columns += ends if one.look == "band" else [(heading, one.ys)]
        return columns


def _cells(values: Sequence[float] | np.ndarray, write: Callable[[float], str]) -> object:
    """Dates and times are drawn as numbers, which would mean nothing in a table."""
    return list(map(write, values)) if _DATED.search(write(values[0])) else values


class ChartFigure(Figure):
    def __init__(self, *controls: QWidget) -> None:
        self.chart = Chart()
        super().__init__("", "", self.chart, controls=controls)

    def set_drawing(self, drawing: Drawing) -> None:
        self.title.setText(drawing.title)
        self.caption.setText(drawing.caption)
        self.chart.set_drawing(drawing)


class Facts(Box):
    """A small table whose cells wrap. With `figures`, all but its first column are numbers."""

    def __init__(self, figures: bool = False) -> None:
        self._grid, self._figures = QGridLayout(), figures
        super().__init__(self._grid)
        self.cells: Cells = []
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(theme.L)
        self._grid.setVerticalSpacing(theme.S - 1)

    def set_cells(self, cells: Cells, widths: Sequence[int] = ()) -> None:
        """`widths` are the columns' shares of the room."""
        self.cells = cells
        clear(self._grid)
        for place in range(self._grid.columnCount()):
            self._grid.setColumnStretch(place, 0)
        for line, texts in enumerate(cells):
            for place, text in enumerate(texts):
                label = Label(text, "body" if line else "caption", "text" if line else "muted", True, self._figures)
                if self._figures and place:
                    label.setAlignment(RIGHT)
                    longest = max(map(label.fontMetrics().horizontalAdvance, text.split()), default=1)
                    label.setMinimumWidth(min(longest, 100))
                self._grid.addWidget(label, 2 * line, place)
                self._grid.setColumnStretch(place, widths[place] if widths else 2 if self._figures and not place else 1)
            if line < len(cells) - 1:
                self._grid.addWidget(Divider(), 2 * line + 1, 0, 1, len(texts))
