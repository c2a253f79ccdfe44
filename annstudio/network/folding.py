"""A network as cards: a folded block is one card, and an open one shows its first round."""

from collections.abc import Iterable
from functools import lru_cache

from msgspec.structs import replace

from annstudio.network.blocks import rolled, way_out, with_member
from annstudio.network.network import ROUND, Block, Fragment, Link, Network


class Folding:
    """A folded block's card has the id of its first layer. The edits take cards' ids, and give a rolled network."""

    def __init__(self, whole: Network, unfolded: frozenset[int]) -> None:
        self.whole, self.network = whole, rolled(whole)
        blocks = self.network.blocks
        self.open = [block for block in blocks if unfolded.intersection(block.layers)]
        self.folded = {block.layers[0]: block for block in blocks if block not in self.open}
        self._cards = {id: id % ROUND for block in self.open for id in block.ids}
        self._cards |= {id: card for card, block in self.folded.items() for id in block.ids}
        nodes = (node for node in self.network.nodes if self.card(node.id) == node.id)
        links = dict.fromkeys((self.card(source), self.card(target)) for source, target in self.network.links)
        self.cards = Network(
            tuple(replace(node, name=self.folded[node.id].name) if node.id in self.folded else node for node in nodes),
            tuple(link for link in links if link[0] != link[1]),
        )

    def card(self, id: int) -> int:
        """The one that stands for a layer of any round."""
        return self._cards.get(id, id)

    def layers(self, cards: Iterable[int]) -> list[int]:
        return [id for card in cards for id in (self.folded[card].layers if card in self.folded else [card])]

    def wires(self, link: Link) -> list[Link]:
        """Those that a wire between two cards stands for."""
        return [each for each in self.network.links if (self.card(each[0]), self.card(each[1])) == link]

    def pasted(self, fragment: Fragment, link: Link | None, into: Block | None = None) -> Network:
        """`into` is the open block that a single layer joins."""
        wire = self.wires(link)[0] if link else None
        network = self.network.pasted(fragment, wire)
        if into:
            return with_member(network, self.network.next_id, into)
        return _led_past(self.network, network, wire) if wire else network

    def reordered(self, card: int, link: Link, into: Block | None = None) -> Network:
        """With a card taken from where it is, and put into a wire."""
        network, wire = self.network, self.wires(link)[0]
        if block := self.folded.get(card):
            firsts, last, feeder = network.entries(block.layers), way_out(network, block), network.sources(card)[:1]
            inner = [each for each in network.links if set(each).issubset(block.layers)]
            outer = [(a, b) for a, b in network.links if b not in block.layers]
            closed = [(new, b) for a, b in outer for new in (feeder if a in block.layers else [a])]
            network = replace(network, links=tuple(dict.fromkeys(closed + inner)))
        else:
            firsts, last, network = [card], card, with_member(network.detached(card), card, into)
        moved = network.opened(wire, firsts, last)
        return moved if into else _led_past(network, moved, wire)

    def linked(self, source: int, target: int) -> Network:
        """A folded block takes the wire in place of the one that fed it."""
        network = self.network
        source = way_out(network, self.folded[source]) if source in self.folded else source
        if not (block := self.folded.get(target)):
            return network.linked(source, target)
        if feeder := network.sources(target):
            return _fed(network, block, feeder[0], source)
        return replace(network, links=(*network.links, *((source, id) for id in network.entries(block.layers))))

    def unlinked(self, link: Link) -> Network:
        gone = self.wires(link)
        return replace(self.network, links=tuple(each for each in self.network.links if each not in gone))


folding = lru_cache(4)(Folding)


def _led_past(before: Network, after: Network, wire: Link) -> Network:
    """What has been put into a wire that enters a block feeds the block's skip connections too."""
    source, target = wire
    if not (block := before.block_of(target)) or source in block.layers:
        return after
    return _fed(after, block, source, after.sources(target)[before.sources(target).index(source)])


def _fed(network: Network, block: Block, old: int, new: int) -> Network:
    links = ((new if source == old and target in block.layers else source, target) for source, target in network.links)
    return replace(network, links=tuple(dict.fromkeys(links)))
