"""The Textbook preset: the drawn network, trained just as a first course describes."""

from msgspec.structs import replace

from annstudio.network.layers import Decorrelate, Focus, Linear
from annstudio.network.network import INPUT
from annstudio.project.edits import with_network, with_settings
from annstudio.project.project import Project


def as_textbook(project: Project) -> Project:
    """The epochs, batches, loss, seed and scaling stay as they are, and so does the rate of plain descent."""
    network = project.network
    extras = [node.id for node in network.nodes if isinstance(node.layer, Focus | Linear | Decorrelate)]
    for source, target in network.links:  # a linear path goes altogether, and with it a join that has no other use
        if isinstance(network[source].layer, Linear) and network[target].layer.joins:
            network = network.unlinked((source, target))
            extras += [target] * (len(network.sources(target)) == 1)
    network = network.removed(extras)
    network = network.with_layer(INPUT, replace(network[INPUT].layer, ramps=0))
    settings = project.settings.updated(
        members=1,
        optimizer="sgd",
        schedule="constant",
        l1=0,
        l2=0,
        weight_decay=0,
        averaging=False,
        early_stopping=False,
    )
    return with_settings(with_network(project, network, None if network.ids == project.network.ids else {}), settings)
