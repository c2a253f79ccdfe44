"""Every edit of the network that the canvas, the palette and the inspector make. Each is one step of undo."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from math import dist

import msgspec
from PySide6.QtCore import QMimeData, QPointF
from PySide6.QtWidgets import QApplication

from annstudio.errors import StudioError
from annstudio.network.analysis import Fix, unfit_after_preparers
from annstudio.network.blocks import grouped, reblocked, rolled, ungrouped, unrolled
from annstudio.network.folding import Folding, folding
from annstudio.network.layers import PALETTE, Ends, Layer
from annstudio.network.network import INPUT, OUTPUT, ROUND, Block, Fragment, Link, Network, Node
from annstudio.project.edits import with_network
from annstudio.project.project import CanvasNote, Project
from annstudio.project.sources import source_of
from annstudio.ui.canvas.arrangement import Place, Places, arranged, by_hand, loose
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import counted

LAYERS_TYPE = "application/x-annstudio-layers"
LONGEST_NAME = 40


class Editor:
    """Its `network` is rolled up. Wires, and the ids of what is moved or wired, are those of cards."""

    def __init__(self, document: Document) -> None:
        self.document = document

    @property
    def project(self) -> Project:
        assert self.document.project is not None
        return self.document.project

    @property
    def folding(self) -> Folding:
        return folding(self.project.network, self.project.unfolded)

    @property
    def network(self) -> Network:
        return self.folding.network

    @property
    def ends(self) -> Ends | None:
        return self.document.preprocessing.ends if self.document.preprocessing else None

    @property
    def kinds(self) -> list[type[Layer]]:
        """The layers that suit the data."""
        project = self.document.project
        given = {source_of(project).gives if project else "features", *["text"] * bool(self.ends and self.ends.texts)}
        return [kind for kind in PALETTE if given.intersection(kind.takes) and (not self.ends or kind.suits(self.ends))]

    @property
    def selection(self) -> list[int]:
        """A layer of a later round counts as the one that it repeats."""
        return [*dict.fromkeys(id % ROUND if self.network.block_of(id) else id for id in self.document.selection)]

    @property
    def hidden_selection(self) -> list[int]:
        """The selected layers that can be copied or deleted."""
        return [id for id in self.selection if id not in (INPUT, OUTPUT)]

    @property
    def chosen_cards(self) -> list[int]:
        return [*dict.fromkeys(self.folding.card(id) for id in self.document.selection)]

    @property
    def block(self) -> Block | None:
        """The one that all of the selection lies in."""
        blocks = {self.network.block_of(id) for id in self.document.selection}
        return blocks.pop() if len(blocks) == 1 else None

    @property
    def whole_block(self) -> Block | None:
        """The one that is selected, with nothing else."""
        return block if (block := self.block) and len(self.selection) == len(block.layers) else None

    @property
    def can_paste(self) -> bool:
        contents = QApplication.clipboard().mimeData()
        return bool(contents and contents.hasFormat(LAYERS_TYPE))

    def choose(self, cards: Iterable[int]) -> None:
        self.document.select(self.folding.layers(cards))

    def add(
        self, kind: type[Layer], link: Link | None = None, place: Place | None = None, into: Block | None = None
    ) -> None:
        """Into a wire, or loose at a place; given neither, after the selected layer or before Output."""
        if kind.prepares and (link or not place):
            self._add_preparer(kind())
            return
        if not (link or place):
            link = self._next_wire(kind.takes)
            into = self.block if link and self.block in self.folding.open and len(self.selection) == 1 else None
        before = self.network[self.folding.wires(link)[0][0]].layer if link else None
        layer = kind.following(before, self.ends) if before and self.ends else kind()
        fragment, pinned = Fragment((Node(0, layer, ""),), (), entries=(0,)), place and not link
        places = {self.network.next_id: place} if place and pinned else {}
        self._grow(f"Add {kind.title}", lambda: self.folding.pasted(fragment, link, into), places)

    def insert(self, text: str, fragment: Fragment) -> None:
        """After the selection, or before Output."""
        takes = set(Layer.takes).intersection(*(node.layer.takes for node in fragment.nodes[:1]))
        self._grow(text, lambda: self.folding.pasted(fragment, self._next_wire(takes)))

    def _add_preparer(self, layer: Layer) -> None:
        """It has only one place, whichever wire it is dropped on, and the layers for pictures make way for it."""
        preparers = self.network.preparers
        if any(type(other) is type(layer) for other in preparers):
            self.document.say(f"The network has a {layer.title} layer already, and needs only one.")
        else:
            network = self.network.prepared_by([*preparers, layer])
            network = network.removed(unfit_after_preparers(network))
            self._commit(f"Add {layer.title}", network, afresh=network.ids)
            self.document.select([node.id for node in network.nodes if node.layer == layer])

    def remove(self) -> None:
        if ids := self.hidden_selection:
            before = [source for id in ids for source in self.network.sources(id) if source not in ids]
            self._commit(f"Delete {self._named(ids)}", self.network.removed(ids))
            self.choose(map(self.folding.card, before[:1]))
        elif self.document.selection:
            self.document.say("Every network needs its Input and its Output, so they cannot be deleted.")

    def move(self, cards: Collection[int], places: Places, merge: object = None) -> None:
        """`places` has every card's, since moving one of a tidy network must leave the others where they are."""
        pinned = {id: places[id] for id in cards} if loose(self.folding.cards).issuperset(cards) else places
        self._commit(f"Move {self._named(self.folding.layers(cards))}", self.network, pinned, merge)

    def reorder(self, card: int, link: Link, into: Block | None = None) -> None:
        """Takes a card from where it is, and puts it into a wire."""
        self._commit(f"Move {self.folding.cards[card].name}", self.folding.reordered(card, link, into), afresh=[card])

    def link(self, source: int, target: int, places: Places) -> None:
        """Cards that were placed by hand stay where they are, and so the rest must too."""
        pinned = places if self.project.positions else {}
        self._commit(f"Connect {self.folding.cards[source].name}", self.folding.linked(source, target), pinned)

    def unlink(self, link: Link, places: Places) -> None:
        self._commit(f"Disconnect {self.folding.cards[link[0]].name}", self.folding.unlinked(link), places)

    def change(self, id: int, layer: Layer, setting: str) -> None:
        self._commit(f"Change {self.network[id].name}", self.network.with_layer(id, layer), merge=(id, setting))

    def rename(self, named: int | Block, name: str) -> None:
        if not (name := " ".join(name.split())[:LONGEST_NAME]):
            return
        if isinstance(named, Block):
            self._commit(f"Rename {named.name}", reblocked(self.network, named, name=name))
        else:
            self._commit(f"Rename {self.network[named].name}", self.network.renamed(named, name))

    def group(self) -> None:
        """The new block is folded, and selected."""
        whole = self.project.network
        ids = [id for each in self.hidden_selection for id in whole.in_every_round(each)]
        try:
            network = rolled(grouped(whole, ids))
        except StudioError as error:
            self.document.say(str(error), "warning")
        else:
            layers = network.blocks[-1].layers
            self._commit("Group into a block", network, unfolded=self.project.unfolded.difference(layers))
            self.document.select(layers)

    def ungroup(self) -> None:
        if block := self.block:
            self._commit(f"Ungroup {block.name}", rolled(ungrouped(self.project.network, block)))

    def fold(self, block: Block) -> None:
        """Or opens it, if it is folded."""
        opens, others = block not in self.folding.open, self.project.unfolded.difference(block.layers)
        text = f"{'Open' if opens else 'Fold'} {block.name}"
        self._commit(text, self.network, unfolded=others.union(block.layers) if opens else others)
        self.document.select(block.layers)

    def repeat(self, block: Block, times: int) -> None:
        self._commit(f"Repeat {block.name}", reblocked(self.network, block, repeats=times), merge=block.layers)

    def write_note(self, number: int | None, text: str, corner: QPointF, places: Places) -> None:
        """It belongs to the nearest card. No number makes a new note, and no text deletes one."""
        x, y, notes = corner.x(), corner.y(), list(self.project.notes)
        card = min(places, key=lambda id: dist(places[id], (x + 60, y + 15)))
        note = [CanvasNote(text.strip(), card, (x - places[card][0], y - places[card][1]))] * bool(text.strip())
        notes[slice(len(notes), None) if number is None else slice(number, number + 1)] = note
        if notes != list(self.project.notes):
            doing = "Add" if number is None else "Change" if note else "Delete"
            self.document.edit(f"{doing} a note", replace(self.project, notes=tuple(notes)))

    def mend(self, fix: Fix) -> None:
        mended = rolled(fix.apply())
        self._commit(fix.label, mended, afresh=loose(self.network) - loose(mended))

    def tidy(self) -> None:
        if self.project.positions:
            self.document.edit("Tidy", replace(self.project, positions={}))

    def start_from(self, text: str, project: Project) -> None:
        """Takes a whole other design."""
        self.document.select([])
        self.document.edit(text, replace(project, unfolded=frozenset()))

    def copy(self) -> None:
        if self.hidden_selection:
            contents = QMimeData()
            contents.setData(LAYERS_TYPE, msgspec.json.encode(self.network.copied(self.hidden_selection)))
            QApplication.clipboard().setMimeData(contents)

    def cut(self) -> None:
        self.copy()
        self.remove()

    def paste(self) -> None:
        if not self.can_paste:
            return
        try:
            fragment = msgspec.json.decode(QApplication.clipboard().mimeData().data(LAYERS_TYPE).data(), type=Fragment)
        except msgspec.DecodeError:
            self.document.say("These layers were copied from another version of ANN Studio.", "warning")
        else:
            self.insert("Paste", fragment)

    def duplicate(self) -> None:
        if ids := self.hidden_selection:
            self.insert(f"Duplicate {self._named(ids)}", self.network.copied(ids))

    def _next_wire(self, takes: Collection[str]) -> Link | None:
        """The wire after the selection, or else the last that can take the layer."""
        cards, analysis, chosen = self.folding.cards, self.document.analysis, self.chosen_cards
        order = {node.id: number for number, (node, _) in enumerate(cards.in_order())}
        links = [link for link in cards.links if link[0] in chosen]
        if not links and "features" not in takes and analysis:
            values = {link: analysis.values.get(self.folding.wires(link)[0][0]) for link in cards.links}
            links = [link for link, value in values.items() if value and value.shape.kind in takes]
        links = links or [link for link in cards.links if link[1] == OUTPUT]
        return max(links, key=lambda link: (order[link[0]], -order[link[1]]), default=None)

    def _grow(self, text: str, grown: Callable[[], Network], places: Places | None = None) -> None:
        first = self.network.next_id
        try:
            network = grown()
        except StudioError as error:
            self.document.say(str(error), "warning")
        else:
            if self._commit(text, network, places):
                self.document.select(range(first, network.next_id))

    def _commit(
        self,
        text: str,
        network: Network,
        pinned: Places | None = None,
        merge: object = None,
        afresh: Collection[int] = (),
        unfolded: frozenset[int] | None = None,
    ) -> bool:
        """The cards in `afresh` lose their places, and get ones that suit their new wires. False is a refusal."""
        project, places, before = self.project, self.project.positions, self.folding.cards
        try:
            after = folding(unrolled(network), project.unfolded if unfolded is None else unfolded)
        except StudioError as error:
            self.document.say(str(error), "warning")
            return False
        if by_hand(before, places):
            places = arranged(before, places)
        elif not pinned:  # or a loose card that gains a wire would be the only one to stay put
            afresh = {*afresh, *places.keys() - loose(after.cards)}
        places = {id: at for id, at in (places | (pinned or {})).items() if id not in afresh and after.card(id) == id}
        unfolded = frozenset(id for block in after.open for id in block.layers)
        if (after.whole, places, unfolded) != (project.network, project.positions, project.unfolded):
            self.document.edit(text, replace(with_network(project, after.whole, places), unfolded=unfolded), merge)
        return True

    def _named(self, ids: Collection[int]) -> str:
        if (block := self.network.block_of(first := next(iter(ids)))) and set(block.layers) == set(ids):
            return block.name
        return self.network[first].name if len(ids) == 1 else counted(len(ids), "layer")
