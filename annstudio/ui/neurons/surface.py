"""Paints the decision map, and says what lies at a place on it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen

from annstudio.engine.cores import computing
from annstudio.network.network import OUTPUT
from annstudio.tasks.classes import Classes
from annstudio.tasks.task import Task
from annstudio.ui import theme
from annstudio.ui.neurons.anatomy import Neuron
from annstudio.ui.neurons.drawing import ramp, shades
from annstudio.ui.neurons.probe import NetworkProbe
from annstudio.ui.neurons.scales import Scale
from annstudio.ui.widgets import number
from annstudio.ui.widgets.figure_numbers import Columns
from annstudio.ui.widgets.painting import LEFT, RIGHT, as_image, paint_ramp, write

_STRENGTH = 0.5  # of the background's colours, so that the points stand out from it
_BANDS = 4  # on each side of the middle, for numbers shown in steps
_SHARPEST, _MOST_PLACES = 1000, 2_000_000  # for drawing boundaries: along a side, and over all the classes
_MOST_CLASSES = 40  # coloured at once: those that come nearest to winning somewhere
_AXIS, _KEY = 18, 24
_LINE, _MOST_LINES = 13, 3  # of the labels under the map
_KEYS = 130  # the width that the validation rows' key and a ramp's two ends need beside its name


def _widest(scale: Scale) -> int:
    metrics = QFontMetrics(theme.font("caption", tabular=True))
    return max((metrics.horizontalAdvance(words) for _, words in scale.ticks()), default=0)


@dataclass(frozen=True)
class Surface:
    probe: NetworkProbe
    room: QRectF
    discrete: bool
    validation: bool  # whether those rows are drawn

    @cached_property
    def _left(self) -> int:
        return min(72, _widest(self.probe.plane.up)) + 8

    @cached_property
    def lines(self) -> int:
        """Under the map. Labels that are wider than their bands take turns on them."""
        across, width = self.probe.plane.across, max(1, self.room.width() - self._left - theme.M)
        return min(_MOST_LINES, 1 + int(len(across.labels) * (_widest(across) + theme.XS) / width))

    @property
    def _axis(self) -> int:
        return _AXIS + (self.lines - 1) * _LINE

    @cached_property
    def frame(self) -> QRectF:
        """The map itself, inside its axes. A toy's is square."""
        above = _KEY * theme.is_paper()  # there the key makes way for the label of the axis
        frame = self.room.adjusted(self._left, 6 + above, -theme.M, above - self._axis - _KEY)
        if self.probe.plane.fixed and not self.probe.plane.line:
            side = min(frame.width(), frame.height())
            return QRectF(frame.left() + (frame.width() - side) // 2, frame.top(), side, side)
        return frame

    def pixel(self, across: Any, up: Any) -> QPointF:
        frame = self.frame
        return QPointF(frame.left() + float(across) * frame.width(), frame.bottom() - float(up) * frame.height())

    def pixels(self) -> np.ndarray:
        """(points, 2)."""
        frame = self.frame
        return (frame.left(), frame.bottom()) + self.probe.plane.places * (frame.width(), -frame.height())

    def point_near(self, mouse: QPointF, reach: float) -> int | None:
        gaps = np.hypot(*(self.pixels() - (mouse.x(), mouse.y())).T)
        gaps[self.probe.plane.left_out & (not self.validation)] = np.inf
        return int(gaps.argmin()) if gaps.min(initial=np.inf) <= reach else None

    def values_at(self, mouse: QPointF) -> tuple[Any, Any]:
        plane, (across, up) = self.probe.plane, self._place(mouse)
        return plane.across.values(np.array([across]))[0], plane.up.values(np.array([up]))[0]

    @cached_property
    def colors(self) -> list[QColor]:
        """Of the classes."""
        return list(map(theme.color, self.probe.plane.tints))

    def about_place(self, mouse: QPointF) -> str:
        plane = self.probe.plane
        answers = self._answers()[plane.cell(*self._place(mouse))]
        where = zip((plane.across, plane.up)[: 2 - plane.line], self.values_at(mouse), strict=False)
        said = f"Predicts {self._task.said(answers)}"
        return "\n".join([*(f"{scale.name}: {scale.written(value)}" for scale, value in where), said])

    def about_point(self, point: int) -> str:
        plane, dataset = self.probe.plane, self.probe.dataset
        row, task = plane.rows[point], dataset.preprocessing.task
        use = "validation" if plane.left_out[point] else "training"
        truth = f"{', '.join(task.targets[:6])}: {task.stated(dataset.truth[row])}"
        return f"Row {self.probe.project.data.row_numbers(row):,}, for {use}\n{truth}\nClick to follow it."

    def numbers(self) -> Columns:
        """The answers in each cell of the map."""
        plane, answers = self.probe.plane, self._answers()
        down, along = ((np.indices(plane.shape)[way].ravel() + 0.5) / plane.shape[way] for way in (0, 1))
        sides = [(scale, scale.values(places)) for scale, places in ((plane.across, along), (plane.up, 1 - down))]
        where = [(scale.name, list(map(scale.written, cells)) if scale.dates else cells) for scale, cells in sides]
        subjects = self._task.subjects
        return [*where[: 2 - plane.line], *zip(subjects, answers.reshape(len(along), -1).T, strict=True)]

    def paint(self, painter: QPainter, neuron: Neuron | None, overlay: Callable[[], None], fineness: float = 2) -> None:
        """The network's answers, or else one neuron's. Colours go under the overlay's points, and curves over them.

        Boundaries are worked out at `fineness` places for each pixel.
        """
        probe, plane = self.probe, self.probe.plane
        side = int(np.clip(fineness * max(self.frame.width(), self.frame.height()), 100, _SHARPEST))
        if neuron:
            values = probe.groups[neuron.layer].shares(probe.responses(neuron.layer)[neuron.number][None])[0]
        elif self.colors:
            painter.setOpacity(0.4 if plane.line else 1)
            self._fill(painter, self._class_pixels(side))
            painter.setOpacity(1)
            overlay()
            if plane.line:
                self._paint_chances(painter)
            return
        else:
            values = 2 * plane.answers.places(self._answers()[..., 0]) - 1
        values = np.nan_to_num(values)
        if plane.line:
            overlay()
            self._paint_curve(painter, (values[0] + 1) / 2, theme.color("text" if neuron else "accent"))
        else:
            values = np.rint(_sharpened(values, side) * _BANDS) / _BANDS if self.discrete else values
            self._fill(painter, shades(values))
            painter.setOpacity(0.35 if neuron else 1)
            overlay()
            painter.setOpacity(1)

    def paint_overlay(self, painter: QPainter) -> None:
        plane, frame = self.probe.plane, self.frame
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(theme.font("caption", tabular=True))
        painter.setPen(theme.color("outline"))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(frame.adjusted(-0.5, -0.5, 0.5, 0.5))
        across = plane.across.ticks()
        nearest = np.abs(np.diff(list(dict(across)))).min(initial=1) * frame.width()
        every = 1 if plane.across.labels else int((_widest(plane.across) + theme.XS) / max(1, nearest)) + 1
        for turn, (place, words) in enumerate(across[::every]):
            width = self.lines * frame.width() / len(across) if plane.across.labels else 90
            box = QRectF(
                self.pixel(place, 0).x() - width / 2, frame.bottom() + 2 + turn % self.lines * _LINE, width, 16
            )
            write(painter, box.intersected(self.room) if self.lines > 1 else box, words)
        for place, words in plane.up.ticks():
            write(painter, QRectF(0, self.pixel(0, place).y() - 8, frame.left() - 5, 16), words, align=RIGHT)

        truth = plane.truth[plane.rows]
        if self.colors:
            colors = [self.colors[index] for index in truth.tolist()]
        elif plane.line:
            colors = [theme.color("validation" if left_out else "faint") for left_out in plane.left_out]
        else:
            colors = [QColor(*shade) for shade in shades(2 * plane.answers.places(truth) - 1).tolist()]
        radius = float(np.clip(min(frame.width(), frame.height()) / 4 / max(1, len(truth)) ** 0.5, 2.2, 6))
        rim = None if self.colors or plane.line else theme.color("text", 0.4)  # a middling number's colour is faint
        for (x, y), color, left_out in zip(self.pixels().tolist(), colors, plane.left_out.tolist(), strict=True):
            if self.validation or not left_out:
                paint_dot(painter, QPointF(x, y), color, radius, left_out, rim)
        if theme.is_paper():
            self._paint_key(painter, QRectF(frame.left(), 0, frame.width(), _KEY))
            return
        for name, place in ((f"{plane.across.title} →", 1), (f"↑ {plane.up.title}", 0)):
            width = min(painter.fontMetrics().horizontalAdvance(name) + theme.S, frame.width())
            tag = QRectF(frame.left(), frame.top(), width, 16)
            tag.translate(place * (frame.width() - width), place * (frame.height() - 16))
            painter.fillRect(tag, theme.color("surface", 0.7))
            write(painter, tag, name, "text")
        self._paint_key(painter, QRectF(theme.S, frame.bottom() + self._axis, self.room.width() - 2 * theme.S, _KEY))

    def _paint_key(self, painter: QPainter, box: QRectF) -> None:
        plane, classes = self.probe.plane, self.probe.plane.answers.labels
        name = 0 if classes or plane.line else painter.fontMetrics().horizontalAdvance(plane.answers.name)
        if self.validation and plane.left_out.any() and box.width() - name > _KEYS:
            box.adjust(0, 0, -painter.fontMetrics().horizontalAdvance("Validation") - 18, 0)
            ring = theme.color("validation" if plane.line and not classes else "muted")
            paint_dot(painter, QPointF(box.right() + 7, box.center().y()), ring, 3.5, hollow=True)
            write(painter, QRectF(box.right() + 15, box.top(), 90, box.height()), "Validation", align=LEFT)
        if not classes and not plane.line:
            ends = (number(plane.answers.low, 2), plane.answers.name, number(plane.answers.high, 2))
            paint_ramp(painter, box.adjusted(0, -2, -theme.M, 2), ends, ramp())
        needs = [painter.fontMetrics().horizontalAdvance(str(label)) + 2 for label in classes]
        for index, label in enumerate(classes):
            left_over = box.width() - 12 - sum(need + 17 for need in needs[index + 1 :])
            width = min(needs[index], max(36, left_over, (box.width() + 4) / (len(classes) - index) - 17))
            if width + 12 > box.width():
                write(painter, box, "…", align=LEFT)
                break
            paint_dot(painter, QPointF(box.left() + 4, box.center().y()), self.colors[index], 4, False)
            write(painter, QRectF(box.left() + 11, box.top(), width, box.height()), str(label), align=LEFT)
            box.adjust(width + 17, 0, 0, 0)

    @property
    def _task(self) -> Task:
        return self.probe.task.parts[0].task

    def _answers(self) -> np.ndarray:
        """(*plane.shape, classes or targets), as probabilities or in the targets' own units."""
        outputs = self.probe.responses(OUTPUT)[self.probe.plane.part.outputs]
        return self._task.decode(outputs.reshape(len(outputs), -1)).reshape(*self.probe.plane.shape, -1)

    def _class_pixels(self, side: int) -> np.ndarray:
        """Each class's colour, fading as the runner-up draws level. The sums stay smooth across a sharp boundary."""
        probe, task = self.probe, self._task
        assert isinstance(task, Classes)
        sums = probe.output_sums()[probe.plane.part.outputs]
        is_hard = self.discrete or probe.groups[OUTPUT].activation()[0] == "sign"
        sums = np.concatenate([0 * sums, sums]) if len(sums) == 1 else sums
        leanings = (task.threshold, 1 - task.threshold) if len(sums) == 2 else task.boosts or 1
        sums = sums + np.log(np.array(leanings, np.float32).reshape(-1, 1, 1) + 1e-9)
        contenders = np.argsort(-(sums - sums.max(0)).max((1, 2)))[:_MOST_CLASSES]
        fine = _sharpened(sums[contenders], min(side, int((_MOST_PLACES / len(contenders)) ** 0.5)))
        first, second, winner = fine[0], np.float32(-np.inf), np.full(fine[0].shape, contenders[0])
        for index, chance in zip(contenders[1:], fine[1:], strict=True):
            winner[chance > first] = index
            first, second = np.maximum(first, chance), np.maximum(second, np.minimum(first, chance))
        pixels = np.array([color.getRgb() for color in self.colors], np.uint8).take(winner, axis=0)
        lead = np.fmax(first - second, 0)
        lead /= 2 * max(1, lead.min())  # where one class wins everywhere, it still shows where it is least sure
        pixels[..., 3] = 255 * _STRENGTH * (0.8 if is_hard else np.tanh(lead))
        return pixels

    def _paint_chances(self, painter: QPainter) -> None:
        """Over one input. With two classes and no hidden layer, this is the sigmoid of logistic regression."""
        chances, up = np.nan_to_num(self._answers()[0].T), self.probe.plane.up
        for index in (1,) if len(chances) == 2 else np.argsort(-chances.max(1))[:_MOST_CLASSES]:
            self._paint_curve(painter, up.places(chances[index]), self.colors[index])

    def _paint_curve(self, painter: QPainter, heights: np.ndarray, color: QColor) -> None:
        frame = self.frame
        xs = frame.left() + (np.arange(len(heights)) + 0.5) / len(heights) * frame.width()
        points = list(map(QPointF, xs.tolist(), (frame.bottom() - heights.clip(-9, 9) * frame.height()).tolist()))
        painter.save()
        painter.setClipRect(frame)
        painter.setPen(QPen(color, 2.5, c=Qt.PenCapStyle.RoundCap))
        painter.drawLines(list(map(QLineF, points, points[1:])))  # stroking one wide path is many times slower
        painter.restore()

    def _fill(self, painter: QPainter, pixels: np.ndarray) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(self.frame, as_image(pixels))

    def _place(self, mouse: QPointF) -> tuple[float, float]:
        frame = self.frame
        return (mouse.x() - frame.left()) / frame.width(), (frame.bottom() - mouse.y()) / frame.height()


def paint_dot(
    painter: QPainter, centre: QPointF, color: QColor, radius: float, hollow: bool, rim: QColor | None = None
) -> None:
    painter.setPen(QPen(color, 1.3) if hollow else QPen(rim or theme.color("surface", 0.9), 0.8))
    painter.setBrush(theme.color("surface") if hollow else color)
    painter.drawEllipse(centre, radius - 0.7 * hollow, radius - 0.7 * hollow)


def _sharpened(cells: np.ndarray, side: int) -> np.ndarray:
    """(..., rows, columns) interpolated to a finer grid, so that a boundary through it is not jagged."""
    rows, columns = cells.shape[-2:]
    with computing():
        return _stretch(rows, side if rows > 1 else 1) @ cells @ _stretch(columns, side).T


@lru_cache(8)
def _stretch(cells: int, side: int) -> np.ndarray:
    """(side, cells)."""
    places = np.clip((np.arange(side) + 0.5) * cells / side - 0.5, 0, cells - 1)
    return np.maximum(0, 1 - np.abs(places[:, None] - np.arange(cells))).astype(np.float32)
