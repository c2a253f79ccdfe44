"""Networks that send columns down branches of their own."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from msgspec.structs import replace

from annstudio.network.layers import Concatenate, Dense, Embedding, Layer, SelectColumns
from annstudio.network.network import INPUT, OUTPUT, Network

BRANCHES: dict[str, list[Layer]] = {
    "numbers": [SelectColumns("numbers"), Dense(32)],
    "categories": [SelectColumns("categories"), Embedding()],
    "text": [SelectColumns("text")],
}


def by_column(groups: Sequence[str]) -> Network:
    """A branch for each of these kinds of column."""
    network, lasts = Network(links=()), []
    for group in groups:
        last = INPUT
        for layer in BRANCHES[group]:
            id, name = network.next_id, group.capitalize() * isinstance(layer, SelectColumns)
            network, last = network.added(layer, name).linked(last, id), id
        lasts.append(last)
    join, network = network.next_id, network.added(Concatenate())
    for last in lasts:
        network = network.linked(last, join)
    return network.linked(join, OUTPUT).inserted(Dense(32), (join, OUTPUT))


def with_columns_renamed(network: Network, old: Sequence[str], new: Sequence[str]) -> Network:
    """A table's columns were `old`, and are `new`. A new name in the very place of one that has gone is the same."""
    choosers = [(n.id, n.layer) for n in network.nodes if isinstance(n.layer, SelectColumns) and n.layer.columns]
    renamed: dict[str, str] = {}
    for change, start, stop, first, last in SequenceMatcher(None, old, new, False).get_opcodes() if choosers else ():
        if change == "replace" and stop - start == last - first:
            pairs = zip(old[start:stop], new[first:last], strict=True)
            renamed |= {was: now for was, now in pairs if was not in new and now not in old}
    for id, layer in choosers:
        network = network.with_layer(id, replace(layer, columns=tuple(renamed.get(n, n) for n in layer.columns)))
    return network
