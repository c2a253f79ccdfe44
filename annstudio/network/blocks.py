"""Blocks: layers under one name, which may be repeated.

A project's network is unrolled: each round has its own layers, ids and names. The canvas edits it rolled up, with only
the first round of each block, and unrolls the result.
"""

from collections.abc import Collection, Iterable
from graphlib import CycleError, TopologicalSorter

from msgspec.structs import replace

from annstudio.errors import StudioError
from annstudio.network.network import INPUT, MOST_LAYERS, OUTPUT, ROUND, Block, Network, Node


def rolled(network: Network) -> Network:
    """With each block's first round alone. If an edit has made rounds differ, they are all there, as plain layers."""
    if all(block.repeats == 1 for block in network.blocks):
        return _settled(network)
    later = {id for block in network.blocks for id in block.ids[len(block.layers) :]}
    nodes = tuple(node for node in network.nodes if node.id not in later)
    links = tuple((a % ROUND if a in later else a, b) for a, b in network.links if b not in later)
    try:
        first = _settled(replace(network, nodes=nodes, links=links))
        if unrolled(first).unnamed() == network.unnamed():
            return first
    except (CycleError, StudioError):
        pass
    return _settled(replace(network, blocks=tuple(block for block in network.blocks if block.repeats == 1)))


def unrolled(network: Network) -> Network:
    """With every round of each block, given a network that has only the first."""
    wanted, network = len(network.blocks), _settled(_renumbered(network, network.ids))
    if len(network.blocks) < wanted:
        raise StudioError("A block cannot lie inside another block. Ungroup one of them first.")
    if len(network.nodes) + sum(len(block.ids) - len(block.layers) for block in network.blocks) > MOST_LAYERS:
        raise StudioError(f"A network can have at most {MOST_LAYERS:,} layers, counting every round of its blocks.")
    for block in network.blocks:
        if block.repeats > 1:
            network = _repeated(network, block)
    return network


def grouped(network: Network, ids: Collection[int], name: str = "") -> Network:
    """An unrolled network, with these layers and any between them as a new block, which takes in those it touches."""
    network = unrolled(rolled(network))
    layers = {id for id in network.ids if id in ids and id not in (INPUT, OUTPUT) and not network[id].layer.prepares}
    if not layers:
        raise StudioError("Select the hidden layers that the block should hold.")
    while (more := _between(network, layers).union(*(b.ids for b in _touched(network, layers)))) != layers:
        layers = more
    others = tuple(block for block in network.blocks if layers.isdisjoint(block.layers))
    network = replace(network, blocks=others).with_block(Block(name, tuple(layers)))
    return unrolled(rolled(_renumbered(network, layers)))


def ungrouped(network: Network, block: Block) -> Network:
    """An unrolled network, with all the rounds of this block as plain layers."""
    return _renumbered(replace(network, blocks=tuple(b for b in network.blocks if b != block)), block.ids)


def reblocked(network: Network, old: Block, **changes: object) -> Network:
    """A rolled network, with one block changed."""
    return replace(network, blocks=tuple(replace(b, **changes) if b == old else b for b in network.blocks))


def with_member(network: Network, id: int, block: Block | None) -> Network:
    """A rolled network, with a layer in this block, or in none."""
    blocks = (
        replace(each, layers=(*(other for other in each.layers if other != id), *[id] * (each == block)))
        for each in network.blocks
    )
    return replace(network, blocks=tuple(each for each in blocks if each.layers))


def way_out(network: Network, block: Block) -> int:
    """The layer whose output the next round takes."""
    leaving = {source for source, target in network.links if target not in block.layers}
    return next((id for id in reversed(block.layers) if id in leaving), block.layers[-1])


def _repeated(network: Network, block: Block) -> Network:
    """Each round takes the one before in place of what feeds the block. Any other wire into it goes to them all."""
    inside, last = set(block.layers), way_out(network, block)
    inward = [link for link in network.links if link[1] in inside]
    if feeder := network.sources(block.layers[0])[:1]:
        entering = [(feeder[0], id) for id in network.entries(block.layers)]
    else:
        inward += (entering := [(INPUT, id) for id in network.entries(block.layers)])
    shifts = range(ROUND, block.repeats * ROUND, ROUND)
    nodes = list(network.nodes)
    links = [(a + shifts[-1] if a in inside and b not in inside else a, b) for a, b in network.links]
    for number, shift in enumerate(shifts, 2):
        nodes += [Node(id + shift, network[id].layer, f"{network[id].name} (round {number})") for id in block.layers]
        for a, b in inward:
            links.append((last + shift - ROUND if (a, b) in entering else a + shift * (a in inside), b + shift))
    return replace(network, nodes=tuple(nodes), links=tuple(dict.fromkeys(links)))


def _settled(network: Network) -> Network:
    """Each block takes in the layers that lie between its own, and goes if it could then not be drawn as one card."""
    if not network.blocks:
        return network
    order, kept = [node.id for node, _ in network.in_order()], list[Block]()
    for block in network.blocks:
        layers = _between(network, block.layers)
        block = replace(block, layers=tuple(id for id in order if id in layers))
        if all(layers.isdisjoint(other.layers) for other in kept) and _folds(network, [*kept, block]):
            kept.append(block)
    return replace(network, blocks=tuple(kept))


def _between(network: Network, ids: Collection[int]) -> set[int]:
    """These layers, and those on any way from one of them to another."""
    after, before, ordered = set(ids), set(ids), network.in_order()
    for node, sources in ordered:
        if after.intersection(sources):
            after.add(node.id)
    for node, sources in reversed(ordered):
        if node.id in before:
            before.update(sources)
    return after & before


def _folds(network: Network, blocks: Iterable[Block]) -> bool:
    """Whether data would still flow only forwards, were each block one layer."""
    card, sorter = {id: block.layers[0] for block in blocks for id in block.layers}, TopologicalSorter[int]()
    for source, target in ((card.get(a, a), card.get(b, b)) for a, b in network.links):
        if source != target:
            sorter.add(target, source)
    try:
        sorter.prepare()
    except CycleError:
        return False
    return True


def _touched(network: Network, ids: set[int]) -> list[Block]:
    return [block for block in network.blocks if ids.intersection(block.ids)]


def _renumbered(network: Network, ids: Iterable[int]) -> Network:
    """Those of these layers that were later rounds get ordinary ids."""
    new = {old: id for id, old in enumerate(sorted(id for id in ids if id >= ROUND), network.next_id)}
    return Network(
        tuple(replace(node, id=new[node.id]) if node.id in new else node for node in network.nodes),
        tuple((new.get(a, a), new.get(b, b)) for a, b in network.links),
        tuple(replace(block, layers=tuple(new.get(id, id) for id in block.layers)) for block in network.blocks),
    )
