"""The changes to a design that the search tries. Each works on any network, and may leave it as it is."""

from collections.abc import Callable, Collection
from functools import partial

from msgspec.structs import replace

from annstudio.network.layers import Decorrelate, Dense, Dropout, Linear
from annstudio.network.network import INPUT, OUTPUT, Network, Node
from annstudio.network.templates import with_linear_path
from annstudio.project.project import Design

Variation = Callable[[Design], Design]

_NEURONS = (4, 512)
_DROPOUT_STEP, _MOST_DROPOUT = 0.15, 0.6
_LEAST_DECAY, _LEAST_L1 = 0.02, 3e-4


def variations(design: Design, numbers: bool) -> list[Variation]:
    """First what the recommended design cannot know, or saves time on; then smaller steps."""
    ramps = [partial(_with_input, ramps=count) for count in (0, 16, 48)] * numbers
    return [
        lambda design: _with_width(2, _scaled("epochs", 2.5, design)),
        _with_other_path,
        *(ramps[:1] if design.network.ramps else ramps[1:2]),
        *[partial(_with_setting, name="loss", value="huber")] * all(c.kind == "number" for c in design.targets),
        partial(_with_l1, 4),
        partial(_with_decay, 4),
        partial(_with_dropout, _DROPOUT_STEP),
        _deeper,
        partial(_scaled, "learning_rate", 0.35),
        partial(_with_activation, "relu"),
        partial(_with_activation, "silu"),
        _decorrelated,
        *[partial(_with_input, softened=False)] * numbers,
        *ramps[2:],
        partial(_scaled, "epochs", 2.5),
        partial(_with_dropout, -_DROPOUT_STEP),
        _shallower,
        partial(_with_width, 0.5),
    ]


def without_columns(names: Collection[str], design: Design) -> Design:
    columns = (replace(c, role="ignored") if c.name in names else c for c in design.columns)
    return replace(design, columns=tuple(columns))


def _with_other_path(design: Design) -> Design:
    """With a linear path if it is a plain chain, or else without the one that it has."""
    network = design.network
    if linear := [node.id for node in network.nodes if isinstance(node.layer, Linear)]:
        joins = [id for id in network.targets(linear[0]) if network[id].layer.joins]
        links = tuple(link for link in network.links if linear[0] not in link or not joins)
        return replace(design, network=replace(network, links=links).removed([linear[0], *joins]))
    if len(network.links) != len(network.nodes) - 1 or network.preparers or network.blocks:
        return design
    return replace(design, network=with_linear_path(network))


def _decorrelated(design: Design) -> Design:
    network = design.network
    if any(isinstance(node.layer, Decorrelate) for node in network.nodes) or network.preparers:
        return design
    first = next((id for id in network.targets(INPUT) if not isinstance(network[id].layer, Linear)), None)
    if first is None:
        return design
    return _with_input(replace(design, network=network.inserted(Decorrelate(), (INPUT, first))), ramps=0)


def _scaled(name: str, factor: float, design: Design) -> Design:
    value = getattr(design.settings, name)
    return _with_setting(design, name, max(2, round(value * factor)) if name != "learning_rate" else value * factor)


def _with_decay(factor: float, design: Design) -> Design:
    return _with_setting(design, "weight_decay", max(design.settings.weight_decay * factor, _LEAST_DECAY))


def _with_l1(factor: float, design: Design) -> Design:
    return _with_setting(design, "l1", max(design.settings.l1 * factor, _LEAST_L1))


def _with_setting(design: Design, name: str, value: float | str) -> Design:
    value = float(f"{value:.2g}") if isinstance(value, float) else value
    return replace(design, settings=design.settings.updated(**{name: value}))


def _with_input(design: Design, **values: object) -> Design:
    return replace(design, network=design.network.with_input(**values))


def _with_width(factor: float, design: Design) -> Design:
    low, high = _NEURONS
    return _with_dense(design, lambda layer: replace(layer, neurons=min(max(round(layer.neurons * factor), low), high)))


def _with_activation(name: str, design: Design) -> Design:
    return _with_dense(design, lambda layer: layer if layer.activation == "linear" else replace(layer, activation=name))


def _with_dense(design: Design, change: Callable[[Dense], Dense]) -> Design:
    network = design.network
    for node in network.nodes:
        if isinstance(node.layer, Dense):
            network = network.with_layer(node.id, change(node.layer))
    return replace(design, network=network)


def _with_dropout(step: float, design: Design) -> Design:
    network = design.network
    found = [(node.id, node.layer.share) for node in network.nodes if isinstance(node.layer, Dropout)]
    if not found and step > 0 and _dense(network):
        network = network.inserted(Dropout(step), _last_link(network))
    for id, share in found:
        share = round(min(share + step, _MOST_DROPOUT), 2)
        network = network.with_layer(id, Dropout(share)) if share > 0 else network.removed([id])
    return replace(design, network=network)


def _deeper(design: Design) -> Design:
    network, dense = design.network, _dense(design.network)
    return replace(design, network=network.inserted(dense[-1].layer if dense else Dense(), _last_link(network)))


def _shallower(design: Design) -> Design:
    dense = _dense(design.network)
    return replace(design, network=design.network.removed([dense[-1].id])) if len(dense) > 1 else design


def _dense(network: Network) -> list[Node]:
    used = network.upstream(OUTPUT)
    return [node for node, _ in network.in_order() if node.id in used and isinstance(node.layer, Dense)]


def _last_link(network: Network) -> tuple[int, int]:
    """The wire that leaves the last Dense layer, or else the one into Output."""
    last = next((node.id for node in reversed(_dense(network))), network.sources(OUTPUT)[0])
    return last, next(target for target in network.targets(last) if target in network.upstream(OUTPUT))
