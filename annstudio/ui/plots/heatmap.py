"""A table of numbers as colours, centred on zero."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics

from annstudio.ui import theme
from annstudio.ui.plots.plot import Plot, pen
from annstudio.ui.plots.ramp_key import RampKey
from annstudio.ui.widgets import number
from annstudio.ui.widgets.figure_numbers import Columns
from annstudio.ui.widgets.picture import Picture

_CELLS = 400  # along one side; more would be finer than the screen
_ROW_HEIGHT = 12


class Heatmap(Plot):
    def __init__(self) -> None:
        super().__init__("Weights", grid=False, key=RampKey(theme.diverging, 130))
        self.values = np.zeros((0, 0))
        self.rows: Sequence[str] = ()
        self.columns: Sequence[str] = ()
        self._nouns = ("", "")
        self._image = pg.ImageItem(axisOrder="row-major")
        self._footer_line = pg.InfiniteLine(angle=0)
        self.addItem(self._image)
        self.addItem(self._footer_line)
        self.plotItem.invertY()
        self.plotItem.disableAutoRange()
        self.plotItem.vb.sigResized.connect(self._name_axes)
        self.restyle()

    def set_names(self, rows: Sequence[str], columns: Sequence[str], nouns: tuple[str, str] = ("", "")) -> None:
        """`nouns` say what a row and a column are, such as "Neuron". The last row is set apart, as a footer."""
        if (rows, columns, nouns) == (self.rows, self.columns, self._nouns):
            return
        self.rows, self.columns, self._nouns = rows, columns, nouns
        self.values = np.zeros((len(rows), len(columns)))
        self._footer_line.setPos(self._body)
        self.set_titles(nouns[1], nouns[0])
        self.plotItem.vb.setRange(QRectF(0, 0, len(columns), self._body + self._footer_height), padding=0)
        self._name_axes()

    def set_values(self, values: np.ndarray) -> None:
        """(rows, columns), to match the names."""
        self.values = values
        height = self._body + self._footer_height
        rows = np.minimum(_spread(height), len(values) - 1)
        shown = values[rows][:, _spread(values.shape[1])]
        reach = float(f"{np.abs(np.nan_to_num(shown)).max():.2g}")
        self._image.setImage(theme.shade(shown, reach), autoLevels=False, levels=None)
        self._image.setRect(0, 0, values.shape[1], height)
        self.key.set_words((number(-reach, 2), "", "+" + number(reach, 2)))
        self.refresh_read_out()

    def restyle(self) -> None:
        self._footer_line.setPen(pen("surface", 3))
        if self.values.size:
            self.set_values(self.values)

    def describe(self, x: float, y: float) -> str:
        if not self.values.size:
            return ""
        row, column = min(int(y), len(self.rows) - 1), min(int(x), len(self.columns) - 1)
        source = f"{self._nouns[0] if row < self._body else ''} {self.rows[row]}".strip()
        target = f"{self._nouns[1]} {self.columns[column]}".strip()
        return f"{source} → {target}\n{number(float(self.values[row, column]), 4)}"

    def picture(self) -> Picture:
        """Tall enough to name a few dozen rows."""
        picture = super().picture()
        height = 60 + _ROW_HEIGHT * min(len(self.rows) + self._footer_height, 40)
        return replace(picture, size=picture.size.expandedTo(QSize(0, height)))

    def numbers(self) -> Columns:
        names = (f"{self._nouns[1]} {name}".strip() for name in self.columns)
        return [(self._nouns[0] or "Input", self.rows), *zip(names, self.values.T, strict=True)]

    @property
    def _body(self) -> int:
        return len(self.rows) - 1

    @property
    def _footer_height(self) -> int:
        """Among many rows the footer is drawn taller than the others, so that it can be seen."""
        return math.ceil(len(self.rows) / 14)

    def _name_axes(self) -> None:
        """Names every row and column where there is room, and evenly spaced ones where there is not."""
        if not self.rows:
            return
        metrics, view = QFontMetrics(theme.font("caption")), self.plotItem.vb

        def fitted(name: str, width: float) -> str:
            return metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, int(width))

        step = math.ceil((self._body + self._footer_height) * _ROW_HEIGHT / max(view.height(), 1))
        last = self._body - max(0, step - self._footer_height) // 2
        rows = [
            (at + 0.5, fitted(self.rows[at], self.plotItem.size().width() * 0.42))
            for at in range(0, last - step // 2, step)
        ]
        rows.append((self._body + self._footer_height / 2, self.rows[-1]))
        self.left_axis.setTicks([rows])
        widest = max((metrics.horizontalAdvance(name) for _, name in rows), default=0)
        self.left_axis.setWidth(widest + theme.M + theme.L * bool(self.titles[1]))

        room = max(view.width(), 1) / len(self.columns)
        needed = min(max(map(metrics.horizontalAdvance, self.columns[-50:])), 90) + theme.M
        step = math.ceil(needed / room)
        columns = [(at + 0.5, fitted(self.columns[at], room * step)) for at in range(0, len(self.columns), step)]
        self.bottom_axis.setTicks([columns])


def _spread(count: int) -> np.ndarray:
    return np.arange(min(count, _CELLS)) * count // min(count, _CELLS)
