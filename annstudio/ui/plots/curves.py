"""A measure, such as the loss, on training and validation rows after each epoch."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from annstudio.ui import theme
from annstudio.ui.plots.plot import Plot, pen
from annstudio.ui.theme import Tint
from annstudio.ui.widgets import number, percent
from annstudio.ui.widgets.figure_numbers import Columns
from annstudio.ui.widgets.picture import Picture

_POINTS = 200  # painting is what slows training down, and a few hundred points look like a curve


@dataclass(frozen=True, eq=False)
class Trace:
    """One run. Each array is (points,), and holds NaN where nothing was measured."""

    epochs: np.ndarray
    training: np.ndarray
    validation: np.ndarray
    kept: float | None = None  # the epoch whose weights the model keeps
    name: str = ""
    tint: int = 0  # the category whose colour it has as an earlier run
    faint: bool = False  # such an earlier run is drawn thin, and may leave the axes


class Curves(Plot):
    dragged = Signal(float)  # to an epoch, if it has a playhead
    nudged = Signal(int)  # a step back or on, by the arrow keys

    def __init__(self, name: str = "Loss") -> None:
        super().__init__(name)
        self.trace: Trace | None = None
        self._earlier: Sequence[Trace] = ()
        self.rewound = False
        self._planned, self._log, self._shares = 0.0, False, False
        self._range: tuple[float, float, float] | None = None
        self._earlier_lines: list[pg.PlotCurveItem] = []
        self._kept = pg.InfiniteLine()
        self.addItem(self._kept, ignoreBounds=True)
        self._playhead = pg.InfiniteLine()
        self._playhead.addMarker("o", 0.96, 9)
        self._playhead.hide()
        self.addItem(self._playhead, ignoreBounds=True)
        self.lines = {"training": self._line(), "validation": self._line()}
        self.left_axis.setWidth(46)
        self.bottom_axis.whole = True
        self.set_titles("Epoch")
        self.plotItem.disableAutoRange()
        self.restyle()
        self._draw()

    def set_scale(self, *, log: bool, shares: bool) -> None:
        """`shares` are values from 0 to 1, written as percentages."""
        if (log, shares) != (self._log, self._shares):
            self._log, self._shares, self._range = log, shares, None
            self.left_axis.log = log
            self.left_axis.write = (lambda share: number(share * 100) + "%") if shares else _short
            self.left_axis.refresh()
            self.set_earlier(self._earlier)

    def set_trace(self, trace: Trace | None, planned: float = 0) -> None:
        """The axis leaves room for the `planned` epochs."""
        self.trace, self._planned = trace, planned
        self._draw()

    def set_playhead(self, epoch: float | None, rewound: bool = False) -> None:
        """Marks the moment on show, in a run that can be rewound."""
        self.rewound = rewound
        self._playhead.setVisible(epoch is not None)
        self._playhead.setPos(epoch or 0)
        self.viewport().setCursor(Qt.CursorShape.ArrowCursor if epoch is None else Qt.CursorShape.SizeHorCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton and self._playhead.isVisible():
            self.setFocus()
            self.dragged.emit(self.plotItem.vb.mapSceneToView(event.position()).x())

    mouseDoubleClickEvent = mousePressEvent

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right) and self._playhead.isVisible():
            self.nudged.emit(1 if event.key() == Qt.Key.Key_Right else -1)
        else:
            super().keyPressEvent(event)

    def set_earlier(self, traces: Sequence[Trace]) -> None:
        self._earlier = traces
        for line in self._earlier_lines:
            self.removeItem(line)
        self._earlier_lines = [self._line(z=-1) for _ in traces]
        for line, trace in zip(self._earlier_lines, traces, strict=True):
            line.setData(*self._points(trace.epochs, _judged(trace)))
        self.restyle()
        self._draw()

    def restyle(self) -> None:
        for name, line in self.lines.items():
            line.setPen(pen(name, 2))
        for line, trace in zip(self._earlier_lines, self._earlier, strict=True):
            line.setPen(pen(trace.tint, 1, 0.7) if trace.faint else pen(trace.tint, 1.5))
        self._kept.setPen(pen("good", dashed=True))
        self._playhead.setPen(pen("muted", 1.5, 0 if theme.is_paper() and not self.rewound else 1))

    def describe(self, x: float, y: float) -> str:
        trace = self.trace
        if trace is None or not len(trace.epochs):
            return ""
        at = int(np.abs(trace.epochs - x).argmin())
        write: Callable[[float], str] = percent if self._shares else lambda value: number(value, 4)
        values = {"Training": trace.training[at], "Validation": trace.validation[at]}
        lines = [f"{name}  {write(value)}" for name, value in values.items() if np.isfinite(value)]
        lines += ["Drag to rewind."] * (self._playhead.isVisible() and not self.rewound)
        return "\n".join([f"Epoch {number(trace.epochs[at])}", *lines])

    def picture(self) -> Picture:
        return replace(super().picture(), axes=("Epoch", self._measure + " (log scale)" * self._log))

    def numbers(self) -> Columns:
        """Every epoch, and not only the points that are drawn."""
        runs = [*([self.trace] if self.trace else []), *self._earlier]
        return [
            ("Run", [run.name or "This run" for run in runs for _ in run.epochs]),
            *(
                (heading, [cell for run in runs for cell in getattr(run, name).tolist()])
                for name, heading in (
                    ("epochs", "Epoch"),
                    ("training", f"Training {self._measure.lower()}"),
                    ("validation", f"Validation {self._measure.lower()}"),
                )
            ),
        ]

    @property
    def _measure(self) -> str:
        return "Accuracy" if self._shares else "Loss"

    def _line(self, z: int = 0) -> pg.PlotCurveItem:
        line = pg.PlotCurveItem(antialias=True, skipFiniteCheck=True)
        line.setSegmentedLineMode("on")  # stroking a wide, smooth path is many times slower
        line.setZValue(z)
        self.addItem(line)
        return line

    def _points(self, epochs: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        known = np.isfinite(values)
        epochs, values = _thinned(epochs[known]), _thinned(values[known])
        return epochs, np.log10(np.maximum(values, 1e-9)) if self._log else values

    def _draw(self) -> None:
        trace, key = self.trace, list[tuple[str, Tint]]()
        for name, line in self.lines.items():
            line.setData(*(self._points(trace.epochs, getattr(trace, name)) if trace else ([], [])))
            if len(line.xData) or trace is None:
                key.append((name.capitalize(), name))
        earlier = [(run.name, run.tint) for run in self._earlier]
        if earlier and len(key) == 1:
            key = [((trace and trace.name) or "This run", key[0][1])]
        self.bottom_axis.whole = not (trace and len(trace.epochs) and self._log and trace.epochs[-1] < 2)
        self._kept.setVisible(trace is not None and trace.kept is not None)
        if trace is not None and trace.kept is not None:
            self._kept.setPos(trace.kept)
            key.append((f"Kept: epoch {number(round(trace.kept, 2), 10)}", "good"))
        self.key.set_entries((key if trace or not earlier else []) + earlier)
        self._frame()
        self.refresh_read_out()

    def _frame(self) -> None:
        """Moves the axes in rounded steps, so that they stay still and are seldom laid out again."""
        framed = [line for line, run in zip(self._earlier_lines, self._earlier, strict=True) if not run.faint]
        drawn = [line for line in (*self.lines.values(), *framed) if len(line.xData)]
        drawn = drawn or [f for f in self._earlier_lines if len(f.xData)]
        last = max((line.xData[-1] for line in drawn), default=0)
        end = (
            self._planned if self._planned >= max(last, 1) else _round_up(last if self._log and last else max(last, 10))
        )
        low = min((line.yData.min() for line in drawn), default=-2 if self._log else 0)
        high = max((line.yData.max() for line in drawn), default=0 if self._log else 1)
        if self._log:
            low, high = math.floor(low * 2) / 2, math.floor(high * 2) / 2 + 0.5
        elif self._shares:
            low, high = min(math.floor(low * 10) / 10, 0.9), 1.0
        else:
            low, high = -_round_up(-low) if low < 0 else 0, _round_up(max(high, 1e-9))
        if (end, low, high) != self._range:
            self._range, edge = (end, low, high), (high - low) * 0.02
            self.plotItem.vb.setRange(xRange=(0, end * 1.02), yRange=(low - edge, high + edge), padding=0)


def _short(loss: float) -> str:
    """One that has blown up must still fit beside the axis."""
    return number(loss) if loss < 1e4 else f"{loss:.2g}".replace("e+0", "e").replace("e+", "e")


def _judged(trace: Trace) -> np.ndarray:
    return trace.validation if np.isfinite(trace.validation).any() else trace.training


def _thinned(values: np.ndarray) -> np.ndarray:
    """The means of neighbouring values, with the first and the last kept as they are."""
    if len(values) <= _POINTS:
        return values
    starts = np.r_[0, 1 : len(values) - 1 : math.ceil(len(values) / _POINTS), len(values) - 1]
    return np.add.reduceat(values, starts) / np.diff(starts, append=len(values))


def _round_up(value: float) -> float:
    power = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in (1, 1.2, 1.5, 2, 3, 4, 5, 6, 8, 10, 12) if step * power >= value)
