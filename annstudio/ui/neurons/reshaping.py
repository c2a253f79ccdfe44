"""The quick edits of the neuron view. Each is one undoable step."""

from contextlib import suppress

from annstudio.errors import StudioError
from annstudio.network.blocks import reblocked, rolled, unrolled
from annstudio.network.layers import Concatenate, Dense
from annstudio.network.network import OUTPUT, Network
from annstudio.project.edits import with_network
from annstudio.settings import changed
from annstudio.ui.state.document import Document


def hidden_layers(network: Network) -> dict[int, Dense]:
    used = network.upstream(OUTPUT)
    return {node.id: node.layer for node, _ in network.in_order() if isinstance(node.layer, Dense) and node.id in used}


def resize_layer(document: Document, id: int, by: int) -> None:
    """Past the limits of a layer's size, nothing happens."""
    if (project := document.project) and (layer := hidden_layers(project.network).get(id)):
        with suppress(StudioError):
            network = project.network
            for each, other in _of_one_width(network, id).items():
                network = network.with_layer(each, changed(other, neurons=layer.neurons + by))
            document.edit("Change Neurons", with_network(project, network), merge=("neurons", id))


def _of_one_width(network: Network, id: int) -> dict[int, Dense]:
    """The layer, and those whose neurons are added to or multiplied by its own."""
    passing = [{*link} for link in network.links if not isinstance(network[link[1]].layer, Dense | Concatenate)]
    tied = {id}
    while fresh := {end for link in passing if link & tied for end in link} - tied:
        tied |= fresh
    layers = hidden_layers(network)
    return {each: layer for each, layer in layers.items() if each in tied and layer.neurons == layers[id].neurons}


def add_layer(document: Document) -> None:
    """One more like the last, just before Output."""
    if project := document.project:
        network = project.network
        layer = [Dense(4, "tanh"), *hidden_layers(network).values()][-1]
        network = network.inserted(layer, (network.sources(OUTPUT)[0], OUTPUT))
        document.edit("Add Dense", with_network(project, network, positions={}))


def remove_layer(document: Document) -> None:
    """The last one; of a repeated block, the last round."""
    if (project := document.project) and (ids := list(hidden_layers(project.network))):
        first = rolled(project.network)
        if (block := first.block_of(ids[-1])) and block.repeats > 1:
            words, network = f"Repeat {block.name}", unrolled(reblocked(first, block, repeats=block.repeats - 1))
        else:
            words, network = "Remove Dense", project.network.removed(ids[-1:])
        document.edit(words, with_network(project, network, positions={}))


def set_activation(document: Document, activation: str) -> None:
    """Of every hidden layer."""
    if project := document.project:
        network = project.network
        for id, layer in hidden_layers(network).items():
            network = network.with_layer(id, changed(layer, activation=activation))
        document.edit("Change Activation", with_network(project, network))
