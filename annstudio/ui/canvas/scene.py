"""The cards and wires of a network. It knows nothing of documents or of the mouse."""

from collections.abc import Collection, Mapping, Sequence
from functools import reduce

import numpy as np
from PySide6.QtCore import QMarginsF, QPointF, QRectF
from PySide6.QtWidgets import QGraphicsScene

from annstudio.network.analysis import analyse
from annstudio.network.folding import Folding, folding
from annstudio.network.layers import Ends
from annstudio.network.network import INPUT, Block, Link, Network
from annstudio.project.project import CanvasNote
from annstudio.ui import theme
from annstudio.ui.canvas.arrangement import CAPTION, HEIGHT, WIDTH, Places, arranged, reading_order
from annstudio.ui.canvas.backdrop import Frame, Note
from annstudio.ui.canvas.card import Card
from annstudio.ui.canvas.faces import Face, faces, on_cards
from annstudio.ui.canvas.wire import Wire
from annstudio.ui.widgets.picture import Picture

BORDER = QMarginsF(17, 22, 17, 9)
_PORT_REACH = 11


class Scene(QGraphicsScene):
    def __init__(self, cached: bool = True) -> None:
        super().__init__()
        self.setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.cards: dict[int, Card] = {}
        self.wires: dict[Link, Wire] = {}
        self.places: Places = {}
        self.frames: dict[Block, Frame] = {}
        self.notes: list[Note] = []
        self.lit: Link | None = None
        self.lit_note: int | None = None
        self._folding = folding(Network(), frozenset())
        self._cached = cached

    def show(
        self, faces: Mapping[int, Face], folded: Folding | None, places: Places, notes: Sequence[CanvasNote] = ()
    ) -> None:
        """Changes only the cards and wires that differ."""
        links, blocks = (folded.cards.links, folded.open) if folded else ((), [])
        self._folding = folded or self._folding
        self._show_backdrop(blocks, notes)
        if self.lit not in links:
            self.light(None)
        for id in self.cards.keys() - faces.keys():
            self.removeItem(self.cards.pop(id))
            del self.places[id]
        for link in self.wires.keys() - links:
            self.removeItem(self.wires.pop(link))
        for id, face in faces.items():
            if id not in self.cards:
                self.cards[id] = Card(face, self._cached)
                self.addItem(self.cards[id])
            elif self.cards[id].face != face:
                self.cards[id].set_face(face)
        for link in links:
            if link not in self.wires:
                self.wires[link] = Wire()
                self.addItem(self.wires[link])
        self.place(places)

    def _show_backdrop(self, blocks: list[Block], notes: Sequence[CanvasNote]) -> None:
        if ([*self.frames], [item.note for item in self.notes]) == (blocks, [*notes]):
            return
        for item in (*self.frames.values(), *self.notes):
            self.removeItem(item)
        self.frames, self.notes, self.lit_note = {b: Frame(b) for b in blocks}, [*map(Note, notes)], None
        for item in (*self.frames.values(), *self.notes):
            self.addItem(item)

    def place(self, places: Places) -> None:
        """Moves these cards, and their wires with them."""
        self.places.update(places)
        for id, place in places.items():
            self.cards[id].place = place
        self.draw_at(self.places)

    def draw_at(self, places: Places) -> None:
        """Shows every card at these places, which need not be the ones where they belong."""
        for id, place in places.items():
            self.cards[id].setPos(*place)
        for (source, target), wire in self.wires.items():
            wire.join(places[source], places[target], places.values())
        for frame in self.frames.values():
            frame.surround(places)
        if self.notes:
            self._lay_notes(places)

    def _lay_notes(self, places: Places) -> None:
        """Each is beside its card, and moves up or down if it would cover anything."""
        card = QRectF(-WIDTH / 2, -HEIGHT / 2 - 12, WIDTH, HEIGHT + 12)  # with the wire that may skip over it
        taken = [card.translated(*place) for place in places.values()]
        taken += [frame.caption for frame in self.frames.values()]
        for item in self.notes:
            place = places.get(self._folding.card(item.note.layer), places[INPUT])
            item.setPos(QPointF(*place) + QPointF(*item.note.offset))
            box = item.box
            clear = [y for other in taken for y in (other.bottom() + theme.M, other.top() - theme.M - box.height())]
            for y in sorted((box.top(), *clear), key=lambda y: abs(y - box.top())):
                item.setY(y)
                if not any(map(item.box.intersects, taken)):
                    break
            taken.append(item.box)

    def choose(self, layers: Collection[int]) -> None:
        cards = set(map(self._folding.card, layers))
        for id, card in self.cards.items():
            card.set_chosen(id in cards)
        for block, frame in self.frames.items():
            frame.chosen = cards.issuperset(block.layers)
            frame.update()

    def light(self, link: Link | None, note: int | None = None) -> None:
        """Picks out one wire or one note, or none."""
        self.lit_note = note
        for number, item in enumerate(self.notes):
            item.chosen = number == note
            item.update()
        for changed in (self.lit, link):
            if changed:
                self.wires[changed].set_lit(changed == link)
        self.lit = link

    def show_weights(self, matrices: Mapping[int, np.ndarray]) -> None:
        """A folded block shows those of its first layer that has any."""
        for id, card in self.cards.items():
            card.show_weights(next((matrices[each] for each in self._folding.layers([id]) if each in matrices), None))

    def repaint(self) -> None:
        """In the colours of another theme."""
        for card in self.cards.values():
            card.update()
        for link, wire in self.wires.items():
            wire.set_lit(link == self.lit)

    @property
    def extent(self) -> QRectF:
        """What the cards cover when at rest, with room for the wires that pass round them."""
        if not self.places:
            return QRectF()
        xs, ys = zip(*self.places.values(), strict=True)
        centres = QRectF(QPointF(min(xs), min(ys)), QPointF(max(xs), max(ys)))
        box = centres.adjusted(-WIDTH / 2, -HEIGHT / 2, WIDTH / 2, HEIGHT / 2 + CAPTION * bool(self.frames))
        return reduce(QRectF.united, (item.box for item in self.notes), box).marginsAdded(BORDER)

    def note_at(self, point: QPointF) -> int | None:
        return next((number for number, item in enumerate(self.notes) if item.box.contains(point)), None)

    def frame_at(self, point: QPointF) -> Block | None:
        return next((block for block, frame in self.frames.items() if frame.path().contains(point)), None)

    def handle_at(self, point: QPointF) -> Block | None:
        """The block that a click here folds or opens."""
        handles = {block: frame.handle for block, frame in self.frames.items()}
        handles |= {block: self.cards[id].handle for id, block in self._folding.folded.items() if id in self.cards}
        return next((block for block, box in handles.items() if box.contains(point)), None)

    def card_at(self, point: QPointF) -> int | None:
        under = [id for id, card in self.cards.items() if card.box.contains(point)]
        return max(reversed(under), key=lambda id: self.cards[id].chosen, default=None)

    def port(self, id: int, outgoing: bool) -> QPointF:
        x, y = self.places[id]
        return QPointF(x + (WIDTH if outgoing else -WIDTH) / 2, y)

    def port_at(self, point: QPointF) -> tuple[int, bool] | None:
        """The layer whose port is here, and whether wires leave by it."""
        x, y = point.x(), point.y()
        for id, (u, v) in self.places.items():
            if abs(y - v) <= _PORT_REACH and abs(abs(x - u) - WIDTH / 2) <= _PORT_REACH - 3:
                return id, x > u
        return None

    def wire_near(self, point: QPointF, reach: float, without: int | None = None) -> Link | None:
        """The nearest wire within reach, leaving out those of one layer."""
        around = QRectF(point.x() - reach, point.y() - reach, 2 * reach, 2 * reach)
        near = [
            (wire.distance(point), link)
            for link, wire in self.wires.items()
            if without not in link and wire.sceneBoundingRect().intersects(around)
        ]
        return min(near)[1] if near and min(near)[0] <= reach else None


def network_picture(
    network: Network,
    ends: Ends | None,
    name: str = "Network",
    *,
    places: Places | None = None,
    matrices: Mapping[int, np.ndarray] | None = None,
    columns: int = 0,
    unfolded: frozenset[int] | None = None,
    notes: Sequence[CanvasNote] = (),
) -> Picture:
    """A drawing of any network, for paper. `matrices` (see `Graph.matrices`) adds thumbnails of weights.

    Its blocks are all open unless `unfolded` says which are.
    """
    folded = folding(network, frozenset(network.ids) if unfolded is None else unfolded)
    analysis = analyse(network, ends) if ends else None
    matrices, shown = matrices or {}, faces(network, analysis, ends, columns)
    shown = {id: face._replace(has_thumbnail=id in matrices) for id, face in shown.items()}
    with theme.on_paper():
        scene = Scene(cached=False)
        scene.show(
            on_cards(shown, folded), folded, places or arranged(folded.cards, {}, framed=bool(folded.open)), notes
        )
        scene.show_weights(matrices)
    area = QRectF(scene.extent.adjusted(-8, -8, 8, 8).toAlignedRect())
    rows = [(face.name, face.summary, face.weights, face.size) for face in (shown[id] for id in reading_order(network))]
    return Picture(
        name,
        area.size().toSize(),
        lambda painter: scene.render(painter, QRectF(QPointF(), area.size()), area),
        lambda: list(zip(("Layer", "Settings", "Weights", "Gives"), zip(*rows, strict=True), strict=True)),
    )
