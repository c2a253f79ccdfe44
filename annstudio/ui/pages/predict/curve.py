"""One input's response curve, which is also its slider."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from annstudio.insight.response import Curve
from annstudio.tasks.task import Task
from annstudio.ui import theme
from annstudio.ui.pages.predict.editors import written
from annstudio.ui.pages.results.responses import response_picture
from annstudio.ui.widgets.painting import LEFT, RIGHT, fill_with, smooth_painter, write
from annstudio.ui.widgets.picture import Picture

_STEPS = 50  # of the arrow keys
_FADED = 0.28
_KEYS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Home: -10_000, Qt.Key.Key_End: 10_000}


@dataclass(frozen=True)
class Scale:
    """What all the curves share, so that the steepest is the input that matters most."""

    task: Task | None
    subject: int
    low: float
    high: float
    ticks: dict[float, str]
    tint: theme.Tint = "accent"
    others: Sequence[int] = ()  # classes that are drawn thinly beside it


def round_value(column: Any, value: float, span: float) -> float:
    """No finer than a hand can drag."""
    return round(value, 0 if column.whole else 2 - math.floor(math.log10(span))) if span else value


class ResponseCurve(QWidget):
    dragged = Signal(object)
    dropped = Signal()

    def __init__(self, name: str, value: Any) -> None:
        super().__init__()
        self.value = value
        self.curve: Curve | None = None
        self._scale = Scale(None, 0, 0, 1, {})
        self._ends, self.held = (0.0, 1.0), False
        self._pointed = math.nan  # the place under the mouse
        self.setMouseTracking(True)
        self.setAccessibleName(f"Response to {name}")
        self.setMinimumHeight(96)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def set_value(self, value: Any) -> None:
        self.value = value
        self.update()

    def set_curve(self, curve: Curve, scale: Scale) -> None:
        self.curve, self._scale = curve if curve.values else None, scale
        if self.curve and not self.held:  # the axis must not slip from under the mouse
            self._ends = (
                (-0.5, len(curve.values) - 0.5) if curve.column.discrete else (curve.values[0], curve.values[-1])
            )
        self.update()

    def picture(self) -> Picture:
        assert self.curve and self._scale.task
        return response_picture(self._scale.task, self.curve, self._scale.subject, self._scale.others)

    @property
    def box(self) -> QRectF:
        width = QFontMetrics(theme.font("caption", tabular=True)).horizontalAdvance
        return QRectF(self.rect()).adjusted(
            max(map(width, self._scale.ticks.values()), default=0) + theme.S, 6, -6, -18
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.held = event.button() == Qt.MouseButton.LeftButton
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        box = self.box
        self._pointed = float(np.interp(event.position().x(), (box.left(), box.right()), self._ends))
        if self.held:
            self._move(self._pointed)
        elif self.curve and self.curve.column.discrete:
            self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointed = math.nan
        self.update()

    def names(self) -> dict[str, QRectF]:
        """As many of the labels as fit under their bars, and always the one under the mouse."""
        assert self.curve
        box, values, font = self.box, self.curve.values, QFontMetrics(theme.font("caption", tabular=True))
        pointed = [] if math.isnan(self._pointed) else [int(np.clip(round(self._pointed), 0, len(values) - 1))]
        placed: dict[str, QRectF] = {}
        for at in (*pointed, *range(len(values))):
            name = written(self.curve.column, values[at])
            width = min(font.horizontalAdvance(name) + theme.S, self.width())
            centred = box.left() + box.width() * (at + 0.5) / len(values) - width / 2
            room = QRectF(min(max(centred, 0), self.width() - width), box.bottom() + 3, width, 15)
            # A name that is much wider than its bar would seem to be the neighbours' too.
            clear = width < 2 * box.width() / len(values) and not any(map(room.intersects, placed.values()))
            if clear or (pointed and not placed):
                placed[name] = room
        return placed

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.held = False
        self.dropped.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not (self.curve and (steps := _KEYS.get(Qt.Key(event.key())))):
            return super().keyPressEvent(event)
        column, (low, high) = self.curve.column, self._ends
        steps_in_all = len(self.curve.values) - 1 if column.field == "date" else _STEPS
        step = 1 if column.discrete else max((high - low) / max(1, steps_in_all), getattr(column, "whole", False))
        return self._move(float(np.clip(np.nan_to_num(self._place(self.curve), nan=low) + steps * step, low, high)))

    def _move(self, place: float) -> None:
        if curve := self.curve:
            low, high = self._ends
            if curve.column.discrete:
                value = curve.values[int(np.clip(round(place), 0, len(curve.values) - 1))]
            elif curve.column.field == "date":  # which keeps the day of the week
                value = min(curve.values, key=lambda own: abs(own - place))
            else:
                value = (
                    place if place in self._ends else min(max(round_value(curve.column, place, high - low), low), high)
                )
            if value != self.value:
                self.set_value(value)
                self.dragged.emit(value)

    def _place(self, curve: Curve) -> float:
        if curve.column.discrete:
            return curve.values.index(self.value) if self.value in curve.values else math.nan
        return self.value

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            self._paint(painter, self.box)

    def _paint(self, painter: QPainter, box: QRectF) -> None:
        if not (curve := self.curve):
            return
        scale, (first, last) = self._scale, self._ends

        def across(places: Any) -> Any:
            shares = np.subtract(places, first) / (last - first) if last > first else np.full(np.shape(places), 0.5)
            return box.left() + box.width() * shares

        def up(answers: Any) -> Any:
            return box.bottom() - box.height() * ((answers - scale.low) / (scale.high - scale.low)).clip(-50, 50)

        painter.setFont(theme.font("caption", tabular=True))
        for y, words in zip(up(np.array([*scale.ticks])).round(), scale.ticks.values(), strict=True):
            painter.fillRect(QRectF(box.left(), y, box.width(), 1), theme.color("border"))
            write(painter, QRectF(0, y - 7, box.left() - theme.XS, 14), words, "muted", RIGHT)
        xs = across(range(len(curve.values)) if curve.column.discrete else curve.values)
        if curve.column.discrete:
            for name, room in self.names().items():
                write(painter, room, name)
        else:
            _write_ends(painter, curve, box)
        painter.setClipRect(box.adjusted(-6, -6, 6, 6))  # what the data does not support may run off the scale
        (_paint_labels if curve.column.discrete else _paint_line)(painter, curve, scale, xs, up, box)
        if math.isfinite(place := self._place(curve)):
            x = float(np.clip(across(place), box.left(), box.right()))
            painter.fillRect(QRectF(x - 0.5, box.top(), 1, box.height()), theme.color("muted", 0.55))
            painter.setPen(QPen(theme.color(scale.tint), 2.5 if self.hasFocus() else 2))
            painter.setBrush(theme.color("surface"))
            painter.drawEllipse(
                QPointF(x, np.interp(x, xs, up(curve.answers[:, scale.subject])).clip(box.top(), box.bottom())),
                4.5,
                4.5,
            )


def _paint_line(painter: QPainter, curve: Curve, scale: Scale, xs: Any, up: Callable[[Any], Any], box: QRectF) -> None:
    middle, low, high = (up(own[:, scale.subject]) for own in (curve.answers, curve.low, curve.high))
    firm = curve.supported[1:] & curve.supported[:-1]
    edges = [0, *np.flatnonzero(np.diff(firm)) + 1, len(firm)] if len(firm) else []
    for start, stop in pairwise(edges):
        part, alpha = slice(start, stop + 1), 1.0 if firm[start] else _FADED
        band = _path(np.r_[xs[part], xs[part][::-1]], np.r_[low[part], high[part][::-1]])
        painter.fillPath(band, theme.color(scale.tint, 0.16 * alpha))
        for other in scale.others:
            painter.strokePath(
                _path(xs[part], up(curve.answers[part, other])), QPen(theme.color(other, 0.7 * alpha), 1)
            )
        painter.strokePath(_path(xs[part], middle[part]), QPen(theme.color(scale.tint, alpha), 2))


def _paint_labels(
    painter: QPainter, curve: Curve, scale: Scale, xs: Any, up: Callable[[Any], Any], box: QRectF
) -> None:
    middle, low, high = (up(own[:, scale.subject]) for own in (curve.answers, curve.low, curve.high))
    half = min(9, box.width() / len(xs) / 3)
    for at, x in enumerate(xs):
        alpha = 1.0 if curve.supported[at] else _FADED
        fill_with(painter, theme.color(scale.tint, 0.16 * alpha))
        painter.drawRoundedRect(QRectF(x - half, high[at], 2 * half, low[at] - high[at]), 2, 2)
        for other in scale.others:
            painter.fillRect(
                QRectF(x - half, up(curve.answers[at, other]) - 0.5, 2 * half, 1), theme.color(other, 0.7 * alpha)
            )
        painter.fillRect(QRectF(x - half, middle[at] - 1, 2 * half, 2), theme.color(scale.tint, alpha))


def _write_ends(painter: QPainter, curve: Curve, box: QRectF) -> None:
    below, column = QRectF(box.left(), box.bottom() + 3, box.width() / 2, 15), curve.column
    write(painter, below, written(column, curve.values[0]), "muted", LEFT)
    write(painter, below.translated(below.width(), 0), written(column, curve.values[-1]), "muted", RIGHT)


def _path(xs: np.ndarray, ys: np.ndarray) -> QPainterPath:
    return pg.arrayToQPath(xs, ys, finiteCheck=False)
