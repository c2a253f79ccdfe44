"""Paints the neuron view in three coats. The middle one is painted for every frame of training, and the others kept."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen

from annstudio.engine.normalise import Standardise
from annstudio.engine.operations import Add, Multiply
from annstudio.network.layers import Dense
from annstudio.network.network import INPUT, OUTPUT
from annstudio.ui import theme
from annstudio.ui.neurons.anatomy import BIAS, Neuron, Weight
from annstudio.ui.neurons.lanes import TITLE_LINE, Lane, Lanes
from annstudio.ui.neurons.probe import NetworkProbe
from annstudio.ui.neurons.scene import Scene, figure
from annstudio.ui.neurons.wiring import Link, Wiring
from annstudio.ui.widgets import number
from annstudio.ui.widgets.painting import CENTRE, LEFT, RIGHT, fill_with, paint_ramp, write

_LEVELS = 10  # of link thickness, on each side of zero
_CORNER = 0.2  # as a share of a neuron's side
_GRADIENT_POWERS = (-7, 0)  # of ten, at the two ends of a gradient's bar
_SIGNS: dict[type, str] = {Add: "plus-bold", Multiply: "x-bold"}
_WIRES = ("accent", "data", "pictures")


@dataclass(frozen=True)
class Drawing:
    """With a `scene`, the neurons show its numbers in place of their maps, and colours mean only classes."""

    probe: NetworkProbe
    lanes: Lanes
    wiring: Wiring
    area: QRectF
    selection: tuple[int, ...] = ()
    focus: Neuron | Weight | None = None
    scene: Scene | None = None

    def paint(self, painter: QPainter) -> None:
        for coat in (self.paint_under, self.paint_live, self.paint_over):
            coat(painter)

    def paint_under(self, painter: QPainter) -> None:
        _prepare(painter)
        for lane in self._in_view:
            self._lane(painter, lane)
            self._names(painter, lane)
            if not self.scene:
                self._vitals(painter, lane)
        painter.setPen(theme.color("faint", 0.7))
        painter.drawLines(self.wiring.passes)
        for wire in self.wiring.wires:
            ink, tip = theme.color(_WIRES[wire.skip.track % len(_WIRES)]), wire.track.center() + QPointF(4, 0)
            painter.strokePath(wire.path, QPen(ink, 1.5))
            fill_with(painter, ink)
            painter.drawPolygon([tip, tip + QPointF(-9, -4), tip + QPointF(-9, 4)])
        if isinstance(self.focus, Neuron):
            painter.setPen(QPen(theme.color("text"), 1.5))
            painter.drawLines(self.wiring.passes_of(self.focus))

    def paint_live(self, painter: QPainter) -> None:
        _prepare(painter)
        weights = self.scene.weights if self.scene else self.probe.weights
        self._links(painter, weights)
        for lane in self._in_view:
            self._numbers(painter, lane, self.scene) if self.scene else self._maps(painter, lane)
        written = figure if self.scene else _short
        for link, box in self._labels:
            words = written(float(weights[link.place]))
            spare = (box.width() - painter.fontMetrics().horizontalAdvance(words)) / 2 - 3
            painter.setPen(theme.color("border"))
            painter.setBrush(theme.color("surface"))
            painter.drawRoundedRect(box := box.adjusted(spare, 0, -spare, 0), 4, 4)
            painter.setPen(theme.color("text"))
            painter.drawText(box, CENTRE, words)
        for place, box in self._bias_labels:
            painter.setPen(theme.color("muted"))
            painter.drawText(box, CENTRE, f"b = {written(float(weights[place]))}")

    def paint_over(self, painter: QPainter) -> None:
        _prepare(painter)
        for lane in self._in_view:
            if not self.scene:
                self._frames(painter, lane)
                self._biases(painter, lane)
                self._ailments(painter, lane)
            self._signs(painter, lane)
        if self._neuron and (box := self.lanes.box(self._neuron)):
            corner = _CORNER * box.height() + 2
            painter.setPen(QPen(theme.color("text" if self.scene else "accent"), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(box.adjusted(-1.5, -1.5, 1.5, 1.5), corner, corner)

    @cached_property
    def _in_view(self) -> list[Lane]:
        left, right = self.lanes.plan.names
        return [lane for lane in self.lanes.lanes.values() if lane.frame.adjusted(-left, 0, right, 0) & self.area]

    @property
    def _neuron(self) -> Neuron | None:
        return self.focus.neuron if isinstance(self.focus, Weight) else self.focus

    @cached_property
    def _labels(self) -> list[tuple[Link, QRectF]]:
        focus = self.focus if isinstance(self.focus, Neuron) else None
        return self.wiring.labels(focus, bool(self.scene and self.scene.onward))

    @cached_property
    def _bias_labels(self) -> list[tuple[int, QRectF]]:
        """Under the neurons whose weights are written, or under all that show numbers."""
        labelled = {link.weight.neuron for link, _ in self._labels}
        return [
            (lane.group.place(Weight(neuron, BIAS)), QRectF(box.center().x() - 50, box.bottom() + 1, 100, 13))
            for lane in self._in_view
            if self.lanes.pitch - self.lanes.side >= 13
            for index, box in lane.boxes.items()
            if (neuron := Neuron(lane.group.id, index)) in labelled or (self.scene and len(lane.group.feeders(index)))
        ]

    @cached_property
    def _strands(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Of the links in view: their lines, their places among the weights, and whether each is to stand out."""
        area, focus = self.area, self.focus if isinstance(self.focus, Neuron) else None
        links = [link for own in self.wiring.links.values() for link in own]
        links = [link for link in links if link.line.x2() >= area.left() and link.line.x1() <= area.right()]
        lines = np.empty(len(links), object)
        lines[:] = [link.line for link in links]
        marked = [not focus or focus in (link.start, link.weight.neuron) for link in links]
        return lines, np.array([link.place for link in links], int), np.array(marked, bool)

    @cached_property
    def _pens(self) -> dict[int, QPen]:
        """By the keys of `_links`. The more links there are, the finer they are drawn."""
        crowd = max(map(len, self.wiring.links.values()), default=0) * max(1, 70 / self.lanes.gap)
        heaviest, boldest = (
            np.interp(crowd, (16, 64, 128, 200), (5, 3.5, 2, 1)),
            np.interp(crowd, (64, 256), (0.66, 0.45)),
        )
        pens = {}
        for marked, level, positive in np.ndindex(2, _LEVELS + 1, 2):
            share, strength = level / _LEVELS, 1 if marked else 0.25
            ink = (
                theme.color(positive, strength * (0.14 + boldest * share))
                if level
                else theme.color("outline", strength)
            )
            ink = theme.color("muted", (0.45 + 0.4 * share) * (1 if marked else 0.4)) if self.scene else ink
            pens[64 * marked + 2 * level + positive] = QPen(ink, max(1, heaviest * share), c=Qt.PenCapStyle.FlatCap)
        return pens

    def _lane(self, painter: QPainter, lane: Lane) -> None:
        group, head = lane.group, lane.head
        if group.id != INPUT:
            painter.setPen(theme.color("accent" if group.id in self.selection else "border"))
            painter.setBrush(theme.color("surface"))
            painter.drawRoundedRect(lane.frame.translated(0.5, 0.5), theme.S, theme.S)
        for place, words in enumerate(lane.title):
            line = QRectF(head.left() + 2, head.top() + 6 + place * TITLE_LINE, head.width() - 4, 16)
            write(painter, line, words, "muted" if place else "text")
        write(painter, QRectF(head.left(), head.bottom() - 22, head.width(), 18), f"{group.count:,}")
        if isinstance(self.probe.project.network[group.id].layer, Dense) and not theme.is_paper():
            fill_with(painter, theme.color("hover"))
            for way, icon in ((-1, "minus-bold"), (1, "plus-bold")):
                painter.drawEllipse(lane.stepper(way).adjusted(1, 1, -1, -1))
                tint = "faint" if group.count + way < 1 else "text"
                theme.paint_icon(painter, icon, lane.stepper(way).adjusted(4, 4, -4, -4), theme.color(tint))
        if lane.more:
            write(painter, lane.more.adjusted(-6, 0, 6, 0), f"{group.count - len(lane.boxes):,} more", "accent")
        if group.id == INPUT and not theme.is_paper():
            words = "Scaled" if self.probe.project.design.scaled else "Not scaled"
            write(painter, lane.switch.adjusted(-8, 0, 8, 0), words, "accent")
        if self.scene and group.id == OUTPUT:
            write(painter, lane.foot, self.scene.loss, "text")

    def _vitals(self, painter: QPainter, lane: Lane) -> None:
        vitals, id, foot = self.probe.vitals, lane.group.id, lane.foot
        words = foot.adjusted(2, 15, -2, -14)
        if id == INPUT:
            write(painter, words.translated(0, 8), "Gradient", "muted")
        if lane.group.steps and lane.group.steps[0].frozen:
            write(painter, words.translated(0, 8), "Solved" if lane.group.is_solved else "Frozen")
        elif id in vitals.gradients and self.probe.fitted:
            write(painter, words.translated(0, 8), "Fitted", "good")
        elif id in vitals.gradients:
            size, (low, high) = vitals.gradients[id], _GRADIENT_POWERS
            share = np.clip((np.log10(np.nan_to_num(size) + 1e-30) - low) / (high - low), 0, 1)
            start, length = QPointF(foot.left() + 11, foot.bottom() - 9), foot.width() - 22
            for tint, end in (("border", 1), ("accent", share)):
                painter.setPen(QPen(theme.color(tint), 4, c=Qt.PenCapStyle.RoundCap))
                painter.drawLine(start, start + QPointF(end * length, 0))
            write(painter, words, number(size, 2) if size >= 1e-4 else _short(size))
        for name, marks, tint in (("dead", vitals.dead, "danger"), ("flat", vitals.saturated, "warning")):
            if id in marks and marks[id].any():
                write(painter, words.translated(0, -14), f"{marks[id].sum():,} {name}", tint)

    def _links(self, painter: QPainter, weights: np.ndarray) -> None:
        """Like ones go to Qt in one call, the faintest first."""
        lines, places, marked = self._strands
        own = weights[places]
        levels = np.ceil(np.fmin(np.abs(own) / self.probe.reach, 1) * _LEVELS).astype(int)
        keys = 64 * marked + 2 * levels + (own > 0)
        order, counts, start = np.argsort(keys), np.bincount(keys).tolist(), 0
        ordered = lines[order].tolist()
        for key, count in enumerate(counts):
            if count:
                painter.setPen(self._pens[key])
                painter.drawLines(ordered[start : (start := start + count)])
        if isinstance(self.focus, Weight) and (line := self.wiring.line(self.focus)):
            painter.setPen(QPen(theme.color("text"), 2))
            painter.drawLine(line)

    def _maps(self, painter: QPainter, lane: Lane) -> None:
        probe, shown = self.probe, list(lane.boxes)
        responses = probe.responses(lane.group.id)
        if probe.plane.line:
            self._curves(painter, lane, np.nan_to_num(lane.group.shares(responses[shown, 0])))
            return
        step = 1 if theme.is_paper() else max(1, responses.shape[1] // max(24, self.lanes.side))
        shares = lane.group.shares(responses[shown, step // 2 :: step, step // 2 :: step])
        with np.errstate(invalid="ignore"):
            levels = (shares * 127 + 127.5).astype(np.intp)
        tints = probe.output_tints if lane.group.id == OUTPUT else []
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        pixels, side = _table(None, theme.is_dark()).take(levels, mode="clip"), levels.shape[1]
        for slot, (index, box) in enumerate(lane.boxes.items()):
            own = _table(tints[index], theme.is_dark()).take(levels[slot], mode="clip") if tints else pixels[slot]
            painter.drawImage(box, QImage(own.data, side, side, 4 * side, QImage.Format.Format_RGB32))

    def _curves(self, painter: QPainter, lane: Lane, shares: np.ndarray) -> None:
        for box, curve in zip(lane.boxes.values(), shares[:, :: max(1, shares.shape[1] // 32)], strict=True):
            painter.fillRect(box, theme.color("raised"))
            xs, ys = np.linspace(box.left() + 3, box.right() - 3, len(curve)), curve * (4 - box.height() / 2)
            painter.setPen(QPen(theme.color("accent"), 1.5))
            painter.drawPolyline([QPointF(x, box.center().y() + y) for x, y in zip(xs, ys.tolist(), strict=True)])

    def _frames(self, painter: QPainter, lane: Lane) -> None:
        """They also round off the maps' corners."""
        behind = theme.color("canvas" if lane.group.id == INPUT and not theme.is_paper() else "surface")
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for box in lane.boxes.values():
            corners = QPainterPath()
            corners.addRect(box)
            corners.addRoundedRect(box, _CORNER * box.height(), _CORNER * box.height())
            painter.fillPath(corners, behind)
            _tile(painter, box, theme.color("text", 0.22))

    def _numbers(self, painter: QPainter, lane: Lane, scene: Scene) -> None:
        for index, box in lane.boxes.items():
            neuron = Neuron(lane.group.id, index)
            lines, (tint, strength) = scene.lines(neuron), scene.tint(neuron)
            for fill in (theme.color("raised"), theme.color(tint, 0.45 * strength)):
                painter.setBrush(fill)
                _tile(painter, box, theme.color("outline"))
            for place, words in enumerate(lines):
                line = QRectF(box.left(), box.center().y() + 13.5 * (place - len(lines) / 2), box.width(), 14)
                write(painter, line.adjusted(-4, 0, 4, 0), words, "text")

    def _ailments(self, painter: QPainter, lane: Lane) -> None:
        for index, box in lane.boxes.items():
            if ailment := self.probe.ailment(Neuron(lane.group.id, index)):
                tint, icon = ("danger", "x-bold") if ailment == "dead" else ("warning", "minus-bold")
                _badge(painter, box.topRight() + QPointF(-2, 3), icon, tint)

    def _signs(self, painter: QPainter, lane: Lane) -> None:
        """What becomes of the links that have no weight: they are added, multiplied, or compared with one another."""
        boxes = list(lane.boxes.values())
        if icon := _SIGNS.get(type(lane.group.operation)):
            for box in boxes:
                _badge(painter, QPointF(box.left() - 4, box.center().y()), icon, "muted")
        if isinstance(lane.group.operation, Standardise):
            joints = [QPointF(boxes[0].left() - 7, box.center().y()) for box in boxes]
            for width, draw in ((1.5, painter.drawPolyline), (4.5, painter.drawPoints)):
                painter.setPen(QPen(theme.color("muted"), width, c=Qt.PenCapStyle.RoundCap))
                draw(joints)

    def _biases(self, painter: QPainter, lane: Lane) -> None:
        """As dots, unless they are written."""
        group, written, table = lane.group, dict(self._bias_labels), _table(None, theme.is_dark())
        painter.setPen(theme.color("faint"))
        for index, box in lane.boxes.items():
            if (
                len(group.feeders(index))
                and (place := group.place(Weight(Neuron(group.id, index), BIAS))) not in written
            ):
                share = min(1, max(-1, float(self.probe.weights[place]) / self.probe.reach))
                painter.setBrush(QColor(int(table[round(127 + 127 * share)])))
                painter.drawEllipse(box.bottomLeft() + QPointF(1, -1), 3.5, 3.5)

    def _names(self, painter: QPainter, lane: Lane) -> None:
        left, right = self.lanes.plan.names
        for index, box in lane.boxes.items():
            if lane.group.id == INPUT and left:
                room = QRectF(box.left() - left - 6, box.top(), left, box.height())
                write(painter, room, self.probe.encoder.names[index], "text", RIGHT)
            elif lane.group.id == OUTPUT and right:
                lines = [
                    each
                    for each in (self.probe.output_names[index], self.scene.wanted(index) if self.scene else "")
                    if each
                ]
                for place, words in enumerate(lines):
                    top = box.center().y() + 15 * (place - len(lines) / 2)
                    write(painter, QRectF(lane.frame.right() + 4, top, right, 15), words, "text", LEFT)


def shades(shares: np.ndarray) -> np.ndarray:
    """RGBA bytes (..., 4) for values from -1 to 1. They stop short of the darkest colours, which would hide marks."""
    return theme.shade(shares.clip(-1, 1), 1.25)


def paint_weight_key(painter: QPainter, reach: float, box: QRectF) -> None:
    paint_ramp(painter, box, (number(-reach, 2), "Weight", number(reach, 2)), ramp())


def ramp() -> np.ndarray:
    return shades(np.linspace(-1, 1, 255))


@cache
def _table(tints: tuple[int, int] | None, dark: bool) -> np.ndarray:
    """(255,) pixels for shares from -1 to 1: the usual ones, or from one class's colour to another's."""
    colors = ramp().astype(np.uint32)
    if tints:
        stops = np.array([theme.color(tints[0]).getRgb(), colors[127], theme.color(tints[1]).getRgb()]).T
        colors = np.column_stack([np.interp(range(255), (0, 127, 254), each) for each in stops]).astype(np.uint32)
    return np.asarray(0xFF000000 | colors[:, 0] << 16 | colors[:, 1] << 8 | colors[:, 2])


def _prepare(painter: QPainter) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setFont(theme.font("caption", tabular=True))


def _tile(painter: QPainter, box: QRectF, edge: QColor) -> None:
    painter.setPen(edge)
    painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), _CORNER * box.height(), _CORNER * box.height())


def _badge(painter: QPainter, centre: QPointF, icon: str, tint: str) -> None:
    painter.setPen(theme.color("surface"))
    painter.setBrush(theme.color(tint))
    painter.drawEllipse(centre, 6, 6)
    theme.paint_icon(painter, icon, QRectF(centre.x() - 4, centre.y() - 4, 8, 8), theme.color("surface"))


def _short(value: float) -> str:
    """In about five characters."""
    if value and not 0.001 <= abs(value) < 10_000:
        return f"{value:.0e}".replace("e-0", "e-").replace("e+0", "e").replace("-", "−")
    return number(round(value, 3 if abs(value) < 0.1 else 2), 3)
