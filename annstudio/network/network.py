"""The network as drawn: layers and the wires between them. Every edit returns a new network.

A half-wired network is legal; `analysis` says what keeps it from training. Every round of a repeated block is
there in full, so only the canvas has to know of blocks; see `blocks`.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from graphlib import TopologicalSorter
from itertools import pairwise
from typing import Annotated

from msgspec import Struct
from msgspec.structs import replace

from annstudio.errors import StudioError
from annstudio.network.layers import AnyLayer, Input, Layer, Output, Pretrained
from annstudio.settings import setting

INPUT, OUTPUT = 0, 1  # the ids of the two layers that every network has
MOST_LAYERS = 1000
ROUND = 1_000_000  # a layer's id grows by this much in each later round of a repeated block

Link = tuple[int, int]  # source id, target id


class Node(Struct, frozen=True):
    id: int
    layer: AnyLayer
    name: str


class Block(Struct, frozen=True):
    """Some layers under one name."""

    name: str
    layers: tuple[int, ...]  # the ids of its first round, in the order of the data's flow
    repeats: Annotated[
        int, setting("Repeats", "Each round feeds the next, and learns weights of its own.", ge=1, le=50)
    ] = 1

    @property
    def ids(self) -> list[int]:
        """Of all its rounds."""
        return [id + later * ROUND for later in range(self.repeats) for id in self.layers]


class Fragment(Struct, frozen=True):
    """Some layers, copied with the wires between them."""

    nodes: tuple[Node, ...]
    links: tuple[Link, ...]
    blocks: tuple[Block, ...] = ()
    entries: tuple[int, ...] = ()  # the layers that took what came in; a skip connection makes two


class Network(Struct, frozen=True):
    nodes: tuple[Node, ...] = (Node(INPUT, Input(), "Input"), Node(OUTPUT, Output(), "Output"))
    links: tuple[Link, ...] = ((INPUT, OUTPUT),)  # a join takes its inputs in this order
    blocks: tuple[Block, ...] = ()

    @classmethod
    def chain(cls, *hidden: Layer, first: Input | None = None, last: Output | None = None) -> "Network":
        """Input, the hidden layers (with ids 2, 3, ...), and Output, in a row."""
        network = cls().with_layer(INPUT, first or Input()).with_layer(OUTPUT, last or Output())
        for layer in hidden:
            network = network.added(layer)
        return replace(network, links=tuple(pairwise([INPUT, *range(2, 2 + len(hidden)), OUTPUT])))

    def __getitem__(self, id: int) -> Node:
        return next(node for node in self.nodes if node.id == id)

    @property
    def ids(self) -> list[int]:
        return [node.id for node in self.nodes]

    @property
    def next_id(self) -> int:
        """The id that the next added layer gets."""
        return max(id % ROUND for id in self.ids) + 1

    def block_of(self, id: int) -> Block | None:
        return next(
            (block for block in self.blocks if id % ROUND in block.layers and id // ROUND < block.repeats), None
        )

    def in_every_round(self, id: int) -> list[int]:
        """The layer, and those that repeat it or that it repeats."""
        block = self.block_of(id)
        return [id % ROUND + later * ROUND for later in range(block.repeats)] if block else [id]

    @property
    def input(self) -> Input:
        first = self[INPUT].layer
        assert isinstance(first, Input)
        return first

    @property
    def ramps(self) -> int:
        return self.input.ramps

    @property
    def output(self) -> Output:
        last = self[OUTPUT].layer
        assert isinstance(last, Output)
        return last

    @property
    def preparers(self) -> tuple[Layer, ...]:
        """The layers that work on the data before it reaches the graph, if they lead to Output."""
        found = [node for node in self.nodes if node.layer.prepares]
        used = self.upstream(OUTPUT) if found else ()
        return tuple(node.layer for node in found if node.id in used)

    @property
    def is_pretrained(self) -> bool:
        return Pretrained() in self.preparers

    def prepared_by(self, layers: Iterable[Layer]) -> "Network":
        """With these straight after Input, in place of all the preparers that it had."""
        network, last = self.removed(node.id for node in self.nodes if node.layer.prepares), INPUT
        for layer in layers:
            id, network = network.next_id, network.added(layer)
            links = ((id if source == last else source, target) for source, target in network.links)
            network, last = replace(network, links=((last, id), *links)), id
        return network

    def sources(self, id: int) -> list[int]:
        return [source for source, target in self.links if target == id]

    def targets(self, id: int) -> list[int]:
        return [target for source, target in self.links if source == id]

    def upstream(self, id: int) -> set[int]:
        """The layer and all that feed it, however indirectly."""
        sources = self._sources()
        found, waiting = {id}, [id]
        while waiting:
            fresh = set(sources[waiting.pop()]) - found
            found |= fresh
            waiting.extend(fresh)
        return found

    def in_order(self) -> list[tuple[Node, list[int]]]:
        """Each layer with its sources' ids, after those sources. The order depends on the wiring alone."""
        nodes, sources = {node.id: node for node in self.nodes}, self._sources()
        return [(nodes[id], sources[id]) for id in _sorted(tuple((id, *feeders) for id, feeders in sources.items()))]

    def refusal(self, source: int, target: int) -> str | None:
        """Why a wire cannot go from `source` to `target`, if it cannot."""
        if source == target:
            return "A layer cannot feed itself."
        if source == OUTPUT:
            return "Output is the last layer, so no wire can leave it."
        if target == INPUT:
            return "Input is the first layer, so no wire can enter it."
        if (source, target) in self.links:
            return "These two are already connected."
        if target in self.upstream(source):
            return "This would make a loop. Data can only flow forwards."
        return None

    def linked(self, source: int, target: int) -> "Network":
        """With a new wire. It replaces the target's old one, unless the target joins several."""
        if reason := self.refusal(source, target):
            raise StudioError(reason)
        joins = self[target].layer.joins
        return replace(self, links=(*(link for link in self.links if joins or link[1] != target), (source, target)))

    def unlinked(self, link: Link) -> "Network":
        return replace(self, links=tuple(other for other in self.links if other != link))

    def added(self, layer: Layer, name: str = "") -> "Network":
        """With a loose layer whose id is `next_id`."""
        if len(self.nodes) >= MOST_LAYERS:
            raise StudioError(f"A network can have at most {MOST_LAYERS:,} layers.")
        name = _untaken(name, layer.title, {node.name for node in self.nodes})
        return replace(self, nodes=(*self.nodes, Node(self.next_id, layer, name)))

    def spliced(self, id: int, link: Link) -> "Network":
        """With a loose layer put into a wire."""
        return self.opened(link, [id], id)

    def inserted(self, layer: Layer, link: Link) -> "Network":
        """With a new layer, whose id is `next_id`, in a wire."""
        return self.added(layer).spliced(self.next_id, link)

    def copied(self, ids: Iterable[int]) -> Fragment:
        """These layers, apart from Input and Output."""
        kept = set(ids) - {INPUT, OUTPUT}
        nodes = tuple(node for node, _ in self.in_order() if node.id in kept)
        links = tuple(link for link in self.links if kept.issuperset(link))
        blocks = tuple(block for block in self.blocks if kept.issuperset(block.layers))
        return Fragment(nodes, links, blocks, tuple(self.entries([node.id for node in nodes])))

    def entries(self, ids: Sequence[int]) -> list[int]:
        """Those of these layers, given in order, that take what the first one takes.

        If nothing leads into it, they are those that lack a wire.
        """
        sources = self._sources()
        if ids and sources[ids[0]]:
            return [id for id in ids if sources[ids[0]][0] in sources[id]]
        return [id for id in ids if len(sources[id]) <= self[id].layer.joins]

    def pasted(self, fragment: Fragment, link: Link | None = None) -> "Network":
        """With new layers, whose ids start at `next_id`. They go into the wire if they have one way in and one out."""
        network, ids = self, {node.id: id for id, node in enumerate(fragment.nodes, self.next_id)}
        for node in fragment.nodes:
            network = network.added(node.layer, node.name)
        for source, target in fragment.links:
            network = network.linked(ids[source], ids[target])
        for block in fragment.blocks:
            network = network.with_block(replace(block, layers=tuple(ids[id] for id in block.layers)))
        firsts = [ids[id] for id in fragment.entries]
        unfed = {id for id in ids.values() if not network.sources(id)}.difference(firsts)
        lasts = [id for id in ids.values() if not network.targets(id)]
        if link is None or unfed or len(lasts) != 1:
            return network
        return network.opened(link, firsts, lasts[0])

    def with_block(self, block: Block) -> "Network":
        """With another block, whose name gets a number if it is taken or empty."""
        name = _untaken(block.name, block.name.rstrip("0123456789 ") or "Block", {each.name for each in self.blocks})
        return replace(self, blocks=(*self.blocks, replace(block, name=name)))

    def detached(self, id: int) -> "Network":
        """With a layer taken out of the wiring, and the gap closed."""
        feeder = self.sources(id)[:1]
        links: list[Link] = []
        for source, target in self.links:
            if target != id:
                links.extend((new, target) for new in (feeder if source == id else [source]))
        return replace(self, links=tuple(dict.fromkeys(links)))

    def removed(self, ids: Iterable[int]) -> "Network":
        """Without these layers, in any round, and with each gap closed. Input and Output stay."""
        gone = {each for id in ids for each in self.in_every_round(id)} - {INPUT, OUTPUT}
        network = self
        for id in sorted(gone):
            network = network.detached(id)
        nodes = tuple(node for node in self.nodes if node.id not in gone)
        blocks = (replace(block, layers=tuple(id for id in block.layers if id not in gone)) for block in self.blocks)
        return replace(network, nodes=nodes, blocks=tuple(block for block in blocks if block.layers))

    def with_input(self, **changes: object) -> "Network":
        return self.with_layer(INPUT, replace(self.input, **changes))

    def with_layer(self, id: int, layer: Layer) -> "Network":
        """With other settings for a layer, in every round."""
        ids = self.in_every_round(id)
        return replace(self, nodes=tuple(replace(node, layer=layer) if node.id in ids else node for node in self.nodes))

    def renamed(self, id: int, name: str) -> "Network":
        return replace(self, nodes=tuple(replace(node, name=name) if node.id == id else node for node in self.nodes))

    def unnamed(self) -> "Network":
        """What matters for training: two networks that are equal this way learn the same."""
        nodes = sorted((replace(node, name="") for node in self.nodes), key=lambda node: node.id)
        return Network(tuple(nodes), tuple(sorted(self.links, key=lambda link: link[1])))

    def opened(self, link: Link, firsts: Iterable[int], last: int) -> "Network":
        """With a wire led into `firsts` and on from `last`, keeping its place among a join's inputs."""
        place, inward = self.links.index(link), ((link[0], first) for first in firsts)
        return replace(self, links=(*self.links[:place], *inward, (last, link[1]), *self.links[place + 1 :]))

    def _sources(self) -> dict[int, list[int]]:
        sources: dict[int, list[int]] = {id: [] for id in sorted(self.ids)}
        for source, target in self.links:
            sources[target].append(source)
        return sources


def _untaken(name: str, stem: str, taken: set[str]) -> str:
    numbered = (f"{stem} {number}" for number in range(1, len(taken) + 2))
    return next(name for name in (name, *numbered) if name and name not in taken)


@lru_cache(8)  # one edit asks several times, and most edits keep the wiring
def _sorted(wiring: tuple[tuple[int, ...], ...]) -> tuple[int, ...]:
    """Each entry is a layer's id followed by its sources'."""
    return tuple(TopologicalSorter({id: sources for id, *sources in wiring}).static_order())
