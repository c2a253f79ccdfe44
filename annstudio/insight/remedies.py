"""What the coach can do about a run. Each remedy is a pure function of the network and the settings."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from annstudio.facts import Fact, fact
from annstudio.network.layers import Dense
from annstudio.network.layers.layer import ACTIVATION_LABELS
from annstudio.network.network import OUTPUT, Network
from annstudio.settings import changed
from annstudio.training.settings import USUAL_RATES, Settings

Plan = tuple[Network, Settings]

_FEWEST_NEURONS, _MOST_NEURONS = 8, 1024


@dataclass(frozen=True)
class Remedy:
    order: Fact  # short enough for a button
    apply: Callable[[Network, Settings], Plan]

    @property
    def label(self) -> str:
        return str(self.order)


def setting(key: str, **values: object) -> Remedy:
    return Remedy(fact(f"remedy.{key}", **values), lambda network, settings: (network, settings.updated(**values)))


def lower_rate(settings: Settings) -> Remedy:
    rate = max(1e-9, float(f"{min(USUAL_RATES[settings.optimizer], settings.learning_rate / 5):.1g}"))
    return setting("lower_rate", learning_rate=rate)


def scaling() -> Remedy:
    def apply(network: Network, settings: Settings) -> Plan:
        return network.with_input(scaled=True), settings

    return Remedy(fact("remedy.scale"), apply)


def usual_rate(settings: Settings) -> Remedy:
    rate = USUAL_RATES[settings.optimizer]
    return setting("raise_rate", learning_rate=rate)


def more_epochs(epochs: int) -> Remedy:
    epochs = min(10_000_000, max(4 * epochs, 20))
    return setting("epochs", epochs=epochs)


def other_activation(old: str, new: str) -> Remedy:
    def apply(network: Network, settings: Settings) -> Plan:
        for node in network.nodes:
            if node.id != OUTPUT and getattr(node.layer, "activation", "") == old:
                network = network.with_layer(node.id, changed(node.layer, activation=new))
        return network, settings

    return Remedy(fact("remedy.activation", activation=ACTIVATION_LABELS[new]), apply)


def together(first: Remedy, second: Remedy) -> Remedy:
    order = fact("remedy.both", first=first.order, second=second.order)
    return Remedy(order, lambda network, settings: second.apply(*first.apply(network, settings)))


def dense_layers(network: Network) -> dict[int, Dense]:
    """The Dense layers that lead to Output, in order."""
    used = network.upstream(OUTPUT)
    return {node.id: node.layer for node, _ in network.in_order() if node.id in used and isinstance(node.layer, Dense)}


def hidden_layer() -> Remedy:
    def apply(network: Network, settings: Settings) -> Plan:
        if network.output.activation == "sign":  # the perceptron's rule cannot train a layer behind it
            network = network.with_layer(OUTPUT, replace(network.output, activation="automatic"))
        return network.inserted(Dense(_FEWEST_NEURONS, "tanh"), (network.sources(OUTPUT)[0], OUTPUT)), settings

    return Remedy(fact("remedy.hidden_layer"), apply)


def more_neurons(network: Network) -> Remedy | None:
    """Widens every layer alike, so that branches that are added together still fit."""
    if min(layer.neurons for layer in dense_layers(network).values()) >= _MOST_NEURONS:
        return None

    def apply(network: Network, settings: Settings) -> Plan:
        for id, layer in dense_layers(network).items():
            neurons = max(_FEWEST_NEURONS, layer.neurons, min(2 * layer.neurons, _MOST_NEURONS))
            network = network.with_layer(id, replace(layer, neurons=neurons))
        return network, settings

    return Remedy(fact("remedy.neurons"), apply)
