"""The picture of neurons and links, and what the mouse and the keys do in it."""

from collections.abc import Callable, Iterable
from functools import reduce

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from annstudio.network.layers import Dense
from annstudio.network.network import INPUT, OUTPUT
from annstudio.project.edits import with_scaling
from annstudio.ui import theme
from annstudio.ui.neurons.anatomy import BIAS, Neuron, Weight
from annstudio.ui.neurons.drawing import Drawing, paint_weight_key
from annstudio.ui.neurons.editor import WeightEditor
from annstudio.ui.neurons.lanes import MAPS, NUMBERS, TITLE_LINE, Lane, Lanes, Plan
from annstudio.ui.neurons.readings import about_lane, about_neuron, about_skip, about_weight, weights_of
from annstudio.ui.neurons.reshaping import resize_layer
from annstudio.ui.neurons.scene import Scene
from annstudio.ui.neurons.watcher import NetworkWatcher
from annstudio.ui.neurons.wiring import Wiring
from annstudio.ui.widgets.painting import new_pixmap, paint_bubble
from annstudio.ui.widgets.picture import Picture
from annstudio.ui.widgets.sharing import offer_figure

_KEY = QSize(124, 30)
_ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
_STEPS: dict[int, int] = {Qt.Key.Key_Minus: -1, Qt.Key.Key_Plus: 1, Qt.Key.Key_Equal: 1}


class _Spot(QWidget):
    """Stands for a painted part, so that a lesson can ring it."""

    def __init__(self, diagram: QWidget) -> None:
        super().__init__(diagram)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def cover(self, boxes: Iterable[QRectF]) -> None:
        self.setGeometry(reduce(QRectF.united, boxes, QRectF()).toRect())


class Diagram(QWidget):
    """While a row is followed, a click on a neuron is passed on as `picked`. Otherwise it opens the editor."""

    picked = Signal(object)

    def __init__(self, watcher: NetworkWatcher) -> None:
        super().__init__()
        self._watcher = watcher
        self._plan: Plan | None = None
        self.lanes: Lanes | None = None
        self.wiring: Wiring | None = None
        self.output, self.steppers = _Spot(self), _Spot(self)
        self.editor = WeightEditor(watcher, self)
        self._firsts: dict[int, int] = {}
        self.scene: Scene | None = None
        self._drawing: Drawing | None = None
        self._coats: tuple[object, QPixmap, QPixmap] | None = None  # the vitals that they show, under, and over
        self._pointed: Neuron | Weight | None = None
        self._mouse: QPointF | None = None
        self.setAccessibleName("Neurons")
        self.setAccessibleDescription("Arrows move between neurons, Enter edits weights, + and − resize the layer.")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        watcher.rebuilt.connect(self._rebuild)
        watcher.changed.connect(self.update)
        watcher.document.selection_changed.connect(self.update)
        theme.changed.connect(self._rebuild)
        offer_figure(self)

    def follow(self, scene: Scene | None) -> None:
        """Shows one row's numbers in place of the maps."""
        self.scene, before = scene, self.scene
        if bool(scene) != bool(before):
            self._rebuild()
        self._arrange(scene.stop.neuron if scene else None)

    @property
    def read_out(self) -> str:
        probe, mouse, pointed = self._watcher.probe, self._mouse, self._pointed
        if not (probe and self.lanes and self.wiring and mouse) or self.editor.weight:
            return ""
        if isinstance(pointed, Weight):
            return about_weight(probe, pointed)
        if pointed:
            return probe.name(pointed) if self.scene else about_neuron(probe, pointed)
        if skip := self.wiring.skip_at(mouse):
            return about_skip(probe, skip)
        lane = self.lanes.lane_at(mouse)
        return about_lane(probe, lane, mouse, bool(self.scene)) if lane else ""

    def picture(self) -> Picture:
        probe, scene = self._watcher.probe, self.scene
        if not probe:
            return Picture("Neurons", self.size(), lambda _: None)
        with theme.on_paper():
            plan, key = Plan(probe, NUMBERS if scene else MAPS), 0 if scene else _KEY.height()

        def paint(painter: QPainter) -> None:
            room = QRectF(painter.window().adjusted(0, 0, 0, -key))
            lanes = Lanes(plan, room.size().toSize(), self._firsts)
            Drawing(probe, lanes, Wiring(lanes), room, scene=scene).paint(painter)
            if key:
                place = QPointF(room.center().x() - _KEY.width() / 2, room.bottom())
                paint_weight_key(painter, probe.reach, QRectF(place, _KEY))

        least = plan.least + QSize(0, key)
        size = least.expandedTo(QSize(620, 520 if max(group.count for group in probe.groups.values()) > 6 else 400))
        return Picture("Neurons", size, paint, lambda: weights_of(probe), least=least)

    def paintEvent(self, event: QPaintEvent) -> None:
        probe, area = self._watcher.probe, QRectF(self.visibleRegion().boundingRect().united(event.rect()))
        with QPainter(self) as painter:
            if not (probe and self.lanes and self.wiring):
                painter.fillRect(area, theme.color("canvas"))
                return
            focus = self.editor.weight or (self.scene.stop.neuron if self.scene else self._pointed)
            drawing = Drawing(probe, self.lanes, self.wiring, area, self._watcher.document.selection, focus, self.scene)
            if drawing != self._drawing:
                self._drawing, self._coats = drawing, None
            assert self._drawing
            if not self._coats or self._coats[0] is not probe.vitals:
                under = self._coat(area, "canvas", self._drawing.paint_under)
                self._coats = probe.vitals, under, self._coat(area, "", self._drawing.paint_over)
            painter.drawPixmap(area.topLeft(), self._coats[1])
            self._drawing.paint_live(painter)
            painter.drawPixmap(area.topLeft(), self._coats[2])
            if self._mouse and (text := self.read_out):
                paint_bubble(painter, text, self._mouse, area)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        mouse = event.position()
        self._point(self._thing_at(mouse), mouse)
        lane = self.lanes.lane_at(mouse) if self.lanes else None
        parts = (lane.head, lane.more, lane.switch if lane.group.id == INPUT else None) if lane else ()
        active = self._pointed or any(part and part.contains(mouse) for part in parts)
        self.setCursor(Qt.CursorShape.PointingHandCursor if active else Qt.CursorShape.ArrowCursor)

    def leaveEvent(self, event: QEvent) -> None:
        self._point(None, None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or not self.lanes:
            return
        mouse, document = event.position(), self._watcher.document
        self.editor.put_away()
        lane = self.lanes.lane_at(mouse)
        if lane and lane.more and lane.more.contains(mouse):
            is_last = lane.first + len(lane.boxes) == lane.group.count
            self._scroll(lane, -lane.group.count if is_last else len(lane.boxes))
        elif lane and lane.group.id == INPUT and lane.switch.contains(mouse) and (project := document.project):
            document.edit("Change Scale the numbers", with_scaling(project, not project.design.scaled))
        elif thing := self._thing_at(mouse):
            self._open(thing, mouse)
        elif lane and (way := self._stepper_at(lane, mouse)):
            resize_layer(document, lane.group.id, way)
        else:
            document.select([lane.group.id] if lane and lane.head.contains(mouse) else [])

    def wheelEvent(self, event: QWheelEvent) -> None:
        lane = self.lanes.lane_at(event.position()) if self.lanes else None
        if lane and lane.more and event.angleDelta().y():
            self._scroll(lane, -1 if event.angleDelta().y() > 0 else 1)
        else:
            event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        probe, key = self._watcher.probe, event.key()
        neuron = self._pointed if isinstance(self._pointed, Neuron) else None
        if probe and key in _ARROWS:
            ids, (across, down) = list(probe.groups), _ARROWS[key] if neuron else (0, 0)
            layer, index = neuron or (INPUT, 0)
            layer = ids[int(np.clip(ids.index(layer) + across, 0, len(ids) - 1))]
            neuron = Neuron(layer, int(np.clip(index + down, 0, probe.groups[layer].count - 1)))
            self._arrange(neuron)
            self._point(neuron, box.center() if self.lanes and (box := self.lanes.box(neuron)) else None)
        elif neuron and self._mouse and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open(neuron, self._mouse)
        elif neuron and key in _STEPS:
            resize_layer(self._watcher.document, neuron.layer, _STEPS[key])
        else:
            event.ignore()

    def _coat(self, area: QRectF, behind: str, paint: Callable[[QPainter], None]) -> QPixmap:
        with new_pixmap(area.size(), self.devicePixelRatio(), behind) as (coat, painter):
            painter.translate(-area.topLeft())
            paint(painter)
        return coat

    def _thing_at(self, mouse: QPointF) -> Neuron | Weight | None:
        return self.lanes.neuron_at(mouse) or self.wiring.weight_at(mouse) if self.lanes and self.wiring else None

    def _rebuild(self) -> None:
        probe, pointed = self._watcher.probe, self._pointed
        self._pointed = self._plan = self.lanes = None
        if not probe:  # these hold the former one, with all its rows
            self._drawing = self._coats = None
        else:
            self.scene = Scene(probe) if self.scene and self.scene.probe is not probe else self.scene
            self._plan = Plan(probe, NUMBERS if self.scene else MAPS)
            self.setMinimumSize(self._plan.least)
            if isinstance(pointed, Neuron) and pointed.layer in probe.groups:
                self._pointed = Neuron(pointed.layer, min(pointed.number, probe.groups[pointed.layer].count - 1))
        self._arrange()

    def _arrange(self, reveal: Neuron | None = None) -> None:
        if self.lanes and reveal and not self.lanes.box(reveal):
            self._firsts[reveal.layer] = self.lanes.lanes[reveal.layer].group.order.tolist().index(reveal.number)
        self.lanes = Lanes(self._plan, self.size().expandedTo(self._plan.least), self._firsts) if self._plan else None
        self.wiring = Wiring(self.lanes) if self.lanes else None
        lanes = self.lanes.lanes.values() if self.lanes else ()
        outputs = (box for lane in lanes if lane.group.id == OUTPUT for box in lane.boxes.values())
        self.output.cover(box.adjusted(-4, -2, 4, TITLE_LINE + 2) for box in outputs)  # with the bias under it
        self.steppers.cover([lane.head.adjusted(2, 4, -2, -2) for lane in lanes if self._is_dense(lane)][:1])
        self.update()

    def _scroll(self, lane: Lane, by: int) -> None:
        self._firsts[lane.group.id] = max(0, lane.first + by)
        self._point(None, self._mouse)
        self._arrange()

    def _point(self, thing: Neuron | Weight | None, mouse: QPointF | None) -> None:
        self._pointed, self._mouse = thing, mouse
        self._watcher.point_at(thing if isinstance(thing, Neuron) and thing.layer != OUTPUT else None)
        self.update()

    def _open(self, thing: Neuron | Weight, near: QPointF) -> None:
        probe = self._watcher.probe
        if isinstance(thing, Weight):
            self.editor.open(thing, near.toPoint())
        elif self.scene:
            self.picked.emit(thing)
        elif probe and len(probe.groups[thing.layer].feeders(thing.number)):
            self.editor.open(Weight(thing, BIAS), near.toPoint())

    def _is_dense(self, lane: Lane) -> bool:
        probe = self._watcher.probe
        return bool(probe and isinstance(probe.project.network[lane.group.id].layer, Dense))

    def _stepper_at(self, lane: Lane, mouse: QPointF) -> int:
        dense = self._is_dense(lane)
        return next((way for way in (-1, 1) if dense and lane.stepper(way).adjusted(-3, -3, 3, 3).contains(mouse)), 0)
