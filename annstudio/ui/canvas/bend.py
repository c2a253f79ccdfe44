"""A small plot of an activation and its slope."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QWidget

from annstudio.engine.activations import curve
from annstudio.ui import theme
from annstudio.ui.widgets.painting import fill_with, new_pixmap

_REACH = 3
_SUMS = np.linspace(-_REACH, _REACH, 240)


class Bend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.function = ""
        self.setFixedHeight(92)

    def set_function(self, function: str) -> None:
        if function != self.function:
            self.function = function
            self.setAccessibleName(f"The curve and slope of {function.replace('_', ' ')}")
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        plot = _plot(self.function, self.width(), self.height(), self.devicePixelRatio(), theme.is_dark())
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, plot)


@lru_cache(8)
def _plot(function: str, width: int, height: int, sharpness: float, dark: bool) -> QPixmap:
    """`dark` keeps the two themes' plots apart."""
    with new_pixmap(QSizeF(width, height), sharpness) as (plot, painter):
        fill_with(painter, theme.color("window"))
        painter.drawRoundedRect(0, 0, width, height, theme.RADIUS, theme.RADIUS)
        _draw(painter, QRectF(26, 6, width - 98, height - 12), *curve(function, _SUMS))
    return plot


def _draw(painter: QPainter, box: QRectF, values: np.ndarray, slopes: np.ndarray) -> None:
    low, high = max(-2.0, min(values.min(), 0)) - 0.3, min(2.0, max(values.max(), 1)) + 0.25

    def at(x: float, y: float) -> QPointF:
        across, up = (x + _REACH) / (2 * _REACH), (y - low) / (high - low)
        return QPointF(box.left() + across * box.width(), box.bottom() - up * box.height())

    painter.setFont(theme.font("caption"))
    for level in range(int(low), int(high) + 1):
        painter.setPen(theme.color("border" if level else "outline"))
        painter.drawLine(at(-_REACH, level), at(_REACH, level))
        painter.setPen(theme.color("muted"))
        label = QRectF(0, at(0, level).y() - 7, 20, 14)
        painter.drawText(label, Qt.AlignmentFlag.AlignRight, str(level).replace("-", "−"))
    painter.setPen(theme.color("outline"))
    painter.drawLine(at(0, low), at(0, high))
    lines = (
        ("Slope", slopes, QPen(theme.color("validation"), 1.5, Qt.PenStyle.DashLine), 10),
        ("Output", values, QPen(theme.color("accent"), 2), -10),
    )
    for name, heights, pen, shift in lines:
        key = QPointF(box.right() + 8, box.center().y() + shift)
        painter.setPen(pen)
        painter.drawPolyline([at(x, y) for x, y in zip(_SUMS, heights, strict=True) if low <= y <= high])
        painter.drawLine(key, key + QPointF(12, 0))
        painter.setPen(theme.color("muted"))
        painter.drawText(key + QPointF(18, 4), name)
