"""Every activation function and its derivative on one plot, with their formulas."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen

from annstudio.engine.activations import curve
from annstudio.network.layers.layer import ACTIVATION_LABELS
from annstudio.ui import theme
from annstudio.ui.neurons.formulas import FUNCTIONS
from annstudio.ui.widgets import number
from annstudio.ui.widgets.figure_numbers import Columns
from annstudio.ui.widgets.painting import LEFT, RIGHT, Hovered, fill_with, smooth_painter, write
from annstudio.ui.widgets.picture import Picture
from annstudio.ui.widgets.sharing import offer_figure

_REACH = 4
_SUMS = np.linspace(-_REACH, _REACH, 400)
_PANES = (
    ("Activation  f(z)", -2, 3, (-2, -1, 0, 1, 2, 3)),
    ("Derivative (slope)  f′(z)", -0.2, 1.2, (0, 0.25, 0.5, 1)),
)
_NAMES = 128  # the width of the table's first column


class ActivationPlot(Hovered):
    """`used` are those of the hidden layers. A click on a line of the table emits `chosen`."""

    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.used: set[str] = set()
        self.setAccessibleName("Activation functions")
        self.setAccessibleDescription("; ".join(f"{f.name}: {f.formula}, slope {f.slope}" for f in FUNCTIONS.values()))
        self.setMinimumSize(500, 290)
        offer_figure(self)

    def line_of(self, function: str) -> QRectF:
        return _layout(QRectF(self.rect()))[1][1 + list(FUNCTIONS).index(function)]

    def picture(self) -> Picture:
        def paint(painter: QPainter) -> None:
            _paint(painter, QRectF(painter.window()), set(), None, None)

        return Picture("Activation functions", QSize(620, 440), paint, _numbers, least=self.minimumSize())

    def paintEvent(self, event: QPaintEvent) -> None:
        room, mouse = QRectF(self.rect()), self._mouse
        panes = (pane for pane in _layout(room)[0] if mouse and pane.contains(mouse))
        z = next((round(_REACH * (2 * (mouse.x() - p.left()) / p.width() - 1), 1) for p in panes if mouse), None)
        with smooth_painter(self) as painter:
            painter.fillRect(room, theme.color("surface"))
            _paint(painter, room, self.used, self._pointed, z)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self.setCursor(Qt.CursorShape.PointingHandCursor if self._pointed else Qt.CursorShape.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._mouse = event.position()
        if event.button() == Qt.MouseButton.LeftButton and self._pointed:
            self.chosen.emit(self._pointed)

    @property
    def _pointed(self) -> str | None:
        return next((name for name in FUNCTIONS if self._mouse and self.line_of(name).contains(self._mouse)), None)


def _layout(room: QRectF) -> tuple[list[QRectF], list[QRectF]]:
    """The two panes, and the table's lines from its heading down."""
    room = room.adjusted(theme.M, theme.S, -theme.M, -theme.S)
    height, count = float(np.clip(room.height() / 20, 17, 26)), len(FUNCTIONS) + 1
    lines = [QRectF(room.left(), room.bottom() - (count - n) * height, room.width(), height) for n in range(count)]
    width, tall = room.width() / 2 - 38, lines[0].top() - room.top() - 42
    return [QRectF(room.left() + 30 + n * (width + 44), room.top() + 20, width, tall) for n in (0, 1)], lines


def _paint(painter: QPainter, room: QRectF, used: set[str], pointed: str | None, z: float | None) -> None:
    """Given `z`, the table also has each function's value there."""
    panes, lines = _layout(room)
    for part, pane in enumerate(panes):
        _paint_pane(painter, pane, part, pointed, z)
    painter.setFont(theme.font("small" if lines[0].width() > 640 else "caption", tabular=True))

    def cells(line: QRectF, words: tuple[str, ...], tint: str) -> None:
        width = (line.width() - _NAMES) / 2
        write(painter, line.adjusted(26, 0, 0, 0), words[0], tint, LEFT)
        for part, text in enumerate(words[1:]):
            write(
                painter, QRectF(line.left() + _NAMES + part * width, line.top(), width, line.height()), text, tint, LEFT
            )

    at = "z" if z is None else number(z)
    cells(lines[0], ("", f"f({at})", f"f′({at})"), "muted")
    for tint, ((name, written), line) in enumerate(zip(FUNCTIONS.items(), lines[1:], strict=True)):
        if name == pointed or name in used:
            fill_with(painter, theme.color("accent_soft" if name in used else "hover"))
            painter.drawRoundedRect(line, 4, 4)
        painter.setPen(QPen(theme.color(tint), 3, c=Qt.PenCapStyle.RoundCap))
        painter.drawLine(QPointF(line.left() + 7, line.center().y()), QPointF(line.left() + 18, line.center().y()))
        there = [] if z is None else [number(round(each[0], 4), 4) for each in curve(name, np.array([z]))]
        cells(line, (ACTIVATION_LABELS[name], *(there or (written.formula, written.slope))), "text")


def _paint_pane(painter: QPainter, pane: QRectF, part: int, pointed: str | None, z: float | None) -> None:
    title, low, high, ticks = _PANES[part]

    def at(x: float, y: float) -> QPointF:
        return pane.bottomLeft() + QPointF(
            (x / _REACH + 1) / 2 * pane.width(), (low - y) / (high - low) * pane.height()
        )

    write(painter, QRectF(pane.left(), pane.top() - 22, pane.width(), 18), title, "text", LEFT, "strong")
    painter.setFont(theme.font("caption", tabular=True))
    for y in ticks:
        painter.setPen(theme.color("border" if y else "outline"))
        painter.drawLine(at(-_REACH, y), at(_REACH, y))
        write(
            painter,
            QRectF(at(-_REACH, y) - QPointF(34, 8), QPointF(pane.left() - 4, at(0, y).y() + 8)),
            number(y),
            align=RIGHT,
        )
    for x in range(-_REACH, _REACH + 1, 2):
        painter.setPen(theme.color("border" if x else "outline"))
        painter.drawLine(at(x, low), at(x, high))
        write(painter, QRectF(at(x, low).x() - 20, pane.bottom() + 2, 40, 15), number(x) if x else "z = 0")
    painter.save()
    painter.setClipRect(pane)
    # Where curves coincide, each is narrower than the one under it, so that all can be seen.
    for tint, name in sorted(enumerate(FUNCTIONS), key=lambda each: (each[1] == pointed, -each[0])):
        width = 3 if name == pointed else {"linear": 5.5, "sign": 4.5, "elu": 4, "leaky_relu": 2.8}.get(name, 1.7)
        alpha = 0.15 if pointed not in (None, name) else 0.4 if width > 3 else 1
        painter.setPen(QPen(theme.color(tint, alpha), width))
        painter.drawPolyline(list(map(at, _SUMS.tolist(), curve(name, _SUMS)[part].tolist())))
    if z is not None:
        painter.setPen(QPen(theme.color("text"), 1, Qt.PenStyle.DashLine))
        painter.drawLine(at(z, low), at(z, high))
    painter.restore()


def _numbers() -> Columns:
    sums = np.linspace(-_REACH, _REACH, 81).round(1)
    titles = {name: (each.name, f"{each.name}, derivative") for name, each in FUNCTIONS.items()}
    return [("z", sums), *(each for name in FUNCTIONS for each in zip(titles[name], curve(name, sums), strict=True))]
