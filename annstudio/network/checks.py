"""What must be true of a saved network, beyond its types."""

from collections import Counter

from annstudio.archive import require
from annstudio.network.layers import Input, Output
from annstudio.network.network import INPUT, MOST_LAYERS, OUTPUT, ROUND, Network


def check_network(network: Network) -> None:
    """It is one that could have been drawn, though perhaps half wired."""
    layers = {node.id: node.layer for node in network.nodes}
    require(len(layers) == len(network.nodes) <= MOST_LAYERS, "layers have their own ids")
    require(all(0 <= id < 2**31 for id in layers), "ids are small")
    ends = {id: type(layer) for id, layer in layers.items() if isinstance(layer, Input | Output)}
    require(ends == {INPUT: Input, OUTPUT: Output}, "there is one Input and one Output")
    require(len(set(network.links)) == len(network.links), "no wire is doubled")
    for source, target in network.links:
        require({source, target} <= layers.keys() and source != OUTPUT and target != INPUT, "wires join layers")
    for id, count in Counter(target for _, target in network.links).items():
        require(count == 1 or layers[id].joins, "only a join takes several wires")
    grouped = [id for block in network.blocks for id in block.ids]
    require(len(set(grouped) & layers.keys() - ends.keys()) == len(grouped), "blocks have their own hidden layers")
    require(all(block.layers and max(block.layers) < ROUND for block in network.blocks), "blocks have a round")
    network.in_order()  # a loop raises CycleError, which is a ValueError
