"""What a drag does, one class for each kind. Points are in the scene."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from annstudio.network.layers import Layer
from annstudio.network.network import INPUT, OUTPUT, Block, Link
from annstudio.ui import theme
from annstudio.ui.canvas.arrangement import HEIGHT, WIDTH, loose
from annstudio.ui.canvas.camera import Camera
from annstudio.ui.canvas.editor import Editor
from annstudio.ui.canvas.wire import curve, wire_pen
from annstudio.ui.widgets.painting import fill_with

_WIDE_REACH, _CLOSE_REACH = HEIGHT / 2 + 4, 14
_SNAP = 8


class Gesture:
    """`hint` says what letting go would do or, if it is `refused`, why it would do nothing."""

    hint = ""
    refused = False

    def __init__(self, view: Camera, editor: Editor, start: QPointF) -> None:
        self.view, self.scene, self.editor = view, view.drawing, editor
        self.start = self.point = start

    def move(self, point: QPointF) -> None:
        self.point = point

    def finish(self) -> None:
        """The button was let go."""

    def click(self) -> None:
        """The button was let go without a move."""

    def cancel(self) -> None:
        """Puts back whatever the drag has shown so far."""

    def paint(self, painter: QPainter) -> None:
        """Draws over the scene."""


class Pan(Gesture):
    def move(self, point: QPointF) -> None:
        self.view.pan(self.view.mapFromScene(point) - self.view.mapFromScene(self.start))


class Band(Gesture):
    """Selects the cards that a rectangle touches."""

    def __init__(self, view: Camera, editor: Editor, start: QPointF, extend: bool) -> None:
        super().__init__(view, editor, start)
        self._kept = editor.chosen_cards if extend else []
        editor.choose(self._kept)

    def move(self, point: QPointF) -> None:
        self.point, band = point, QRectF(self.start, point).normalized().adjusted(0, 0, 1, 1)
        touched = [id for id, card in self.scene.cards.items() if card.box.intersects(band)]
        self.editor.choose(dict.fromkeys((*self._kept, *touched)))

    def paint(self, painter: QPainter) -> None:
        painter.setPen(QPen(theme.color("accent"), 0))
        painter.setBrush(theme.color("accent", 0.08))
        painter.drawRoundedRect(QRectF(self.start, self.point).normalized(), 3, 3)


class Landing(Gesture):
    """A drag that may end in a wire."""

    link: Link | None = None
    into: Block | None = None

    def aim(self, link: Link | None) -> None:
        """A wire that crosses a block's frame leads into the block only from inside the frame."""
        self.link, network, block = link, self.editor.folding.cards, self.scene.frame_at(self.point)
        self.into = block if block and link and set(link).intersection(block.layers) else None
        self.scene.light(link)
        self.hint = f"Insert between {network[link[0]].name} and {network[link[1]].name}" if link else ""
        self.hint += f", in {self.into.name}" if self.into else ""

    def cancel(self) -> None:
        self.scene.light(None)

    def paint(self, painter: QPainter) -> None:
        if self.link:
            wire = self.scene.wires[self.link]
            middle, half = wire.middle, QPointF(0, HEIGHT / 2 - 6)
            painter.setPen(wire_pen("accent", 3))
            if wire.path().length() < WIDTH:  # a longer one may run along the gap between two rows
                painter.drawLine(middle - half, middle + half)
            painter.setBrush(theme.color("accent"))
            painter.drawEllipse(middle, 7, 7)
            theme.paint_icon(
                painter, "plus-bold", QRectF(middle.x() - 6, middle.y() - 6, 12, 12), theme.color("raised")
            )


class Drop(Landing):
    """A new layer, brought from the palette."""

    def __init__(self, view: Camera, editor: Editor, kind: type[Layer]) -> None:
        super().__init__(view, editor, QPointF())
        self._kind = kind

    def move(self, point: QPointF) -> None:
        self.point, link = point, None
        if (id := self.scene.card_at(point)) is not None:  # on a card, it goes to the nearer side
            after = id == INPUT or (id != OUTPUT and point.x() > self.scene.places[id][0])
            beside = [link for link in self.scene.wires if link[not after] == id]
            link = min(beside, key=lambda link: self.scene.wires[link].path().length(), default=None)
        self.aim(link or self.scene.wire_near(point, _WIDE_REACH))
        self.hint = self.hint or "Leave it here, not connected"

    def finish(self) -> None:
        self.cancel()
        self.view.following &= self.link is not None
        self.editor.add(self._kind, self.link, (self.point.x(), self.point.y()), self.into)

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        if not self.link:
            painter.setPen(QPen(theme.color("accent"), 1.5, Qt.PenStyle.DashLine))
            painter.setBrush(theme.color("accent", 0.06))
            box = QRectF(0, 0, WIDTH, HEIGHT - 20)
            box.moveCenter(self.point)
            painter.drawRoundedRect(box, theme.CARD_RADIUS, theme.CARD_RADIUS)


class Move(Landing):
    """Moves the selected cards. A single one can be put into another wire. A click selects those that were `held`."""

    def __init__(self, view: Camera, editor: Editor, start: QPointF, held: Sequence[int]) -> None:
        super().__init__(view, editor, start)
        self._held, self._before = held, {id: self.scene.places[id] for id in editor.chosen_cards}
        self._id = id = held[0]
        network = editor.folding.cards
        tied = id in (INPUT, OUTPUT) or len(network.sources(id)) > 1 or len(self._before) > 1
        self._reach = 0 if tied else _WIDE_REACH if id in loose(network) else _CLOSE_REACH

    def move(self, point: QPointF) -> None:
        self.point, origin = point, QPointF(*self._before[self._id])
        goal = origin + point - self.start
        still = [place for id, place in self.scene.places.items() if id not in self._before]
        dx = _snapped(goal.x(), [x for x, _ in still]) - origin.x()
        dy = _snapped(goal.y(), [y for _, y in still]) - origin.y()
        self.scene.place({id: (x + dx, y + dy) for id, (x, y) in self._before.items()})
        self.aim(self.scene.wire_near(point, self._reach, without=self._id) if self._reach else None)
        self.scene.cards[self._id].setOpacity(0.55 if self.link else 1)

    def finish(self) -> None:
        places = dict(self.scene.places)
        self.cancel()
        self.scene.draw_at(places)  # it glides on from where it was let go
        if self.link:
            self.editor.reorder(self._id, self.link, self.into)
        else:
            self.view.following = False
            self.editor.move(list(self._before), places)

    def click(self) -> None:
        self.editor.choose(self._held)

    def cancel(self) -> None:
        super().cancel()
        self.scene.cards[self._id].setOpacity(1)
        self.scene.place(self._before)


class MoveNote(Gesture):
    def __init__(self, view: Camera, editor: Editor, start: QPointF, number: int) -> None:
        super().__init__(view, editor, start)
        self._number, self._item = number, self.scene.notes[number]
        self._before = self._item.pos()

    def move(self, point: QPointF) -> None:
        self._item.setPos(self._before + point - self.start)

    def finish(self) -> None:
        self.view.following = False
        self.editor.write_note(self._number, self._item.note.text, self._item.pos(), self.scene.places)
        self.scene.light(None, self._number)

    def cancel(self) -> None:
        self._item.setPos(self._before)


class Connect(Gesture):
    """A new wire, drawn from either of its ends."""

    def __init__(self, view: Camera, editor: Editor, id: int, outgoing: bool) -> None:
        super().__init__(view, editor, view.drawing.port(id, outgoing))
        self._id, self._outgoing = id, outgoing
        self._link: Link | None = None

    def move(self, point: QPointF) -> None:
        port, network = self.scene.port_at(point), self.editor.folding.cards
        other = port[0] if port else self.scene.card_at(point)
        self.point, self._link, self.hint, self.refused = point, None, "Drop it on a layer", False
        if other is None or port == (self._id, self._outgoing):
            return
        source, target = (self._id, other) if self._outgoing else (other, self._id)
        if reason := network.refusal(source, target):
            self.hint, self.refused = reason, True
            return
        self.point, self._link = self.scene.port(other, not self._outgoing), (source, target)
        self.hint = f"Connect {network[source].name} to {network[target].name}"
        if not network[target].layer.joins and (old := network.sources(target)):
            self.hint += f", in place of {network[old[0]].name}"

    def finish(self) -> None:
        if self._link:
            self.editor.link(*self._link, self.scene.places)

    def click(self) -> None:
        self.editor.choose([self._id])

    def paint(self, painter: QPainter) -> None:
        tint = "danger" if self.refused else "accent"
        painter.strokePath(curve(*(self.start, self.point)[:: 1 if self._outgoing else -1]), wire_pen(tint, 2))
        fill_with(painter, theme.color(tint))
        for end in (self.start, self.point):
            painter.drawEllipse(end, 4.5, 4.5)


def _snapped(value: float, lines: list[float]) -> float:
    """In line with another card, if it nearly is."""
    line = min(lines, key=lambda line: abs(line - value), default=value)
    return line if abs(line - value) <= _SNAP else round(value)
