"""What the neuron view says about the thing under the mouse."""

from PySide6.QtCore import QPointF

from annstudio.network.network import INPUT
from annstudio.ui.neurons.anatomy import BIAS, NONE, Neuron, Weight
from annstudio.ui.neurons.lanes import Lane, Skip
from annstudio.ui.neurons.probe import NetworkProbe
from annstudio.ui.widgets import number
from annstudio.ui.widgets.figure_numbers import Columns

_AILMENTS = {
    "dead": "Dead: it gives 0 for every row, so it cannot learn.",
    "saturated": "Saturated: its curve is flat for nearly every row, so it learns very slowly.",
}
_GRADIENT = "The gradient is how strongly the loss pulls on a layer's weights. Each seventh of a bar is ten times more."
_FITTED = "It gives the right answers almost exactly. With no error left to pass back, every gradient is next to 0."
_SCALING = {
    True: "Numbers are brought to about −2 to 2 (standardised) before the weights meet them. Click to turn that off.",
    False: "The weights act on the numbers just as they are. Click to scale them (standardisation).",
}


def about_weight(probe: NetworkProbe, weight: Weight) -> str:
    neuron = weight.neuron
    source = Neuron(probe.groups[neuron.layer].sources[0].id, weight.source)
    value = probe.weight(weight)
    return f"Weight {number(value, 4)}\nFrom {probe.name(source)}\nTo {probe.name(neuron)}\nClick to change it."


def about_skip(probe: NetworkProbe, skip: Skip) -> str:
    source, target = (probe.project.network[group.id].name for group in (skip.source, skip.group))
    return f"From {source} straight to {target}, past the layers between (a skip connection)."


def weights_of(probe: NetworkProbe) -> Columns:
    """Every link and bias, one to a row."""
    ends, starts, weights = list[str](), list[str](), list[float]()
    for group in (group for group in probe.groups.values() if group.weighted):
        matrix, before = probe.matrices[group.id], group.sources[0]
        names = [*(probe.name(Neuron(before.id, index)) for index in range(before.count)), "Bias"]
        for neuron in (Neuron(group.id, index) for index in range(group.count) if len(group.feeders(index))):
            sources = [*group.feeders(neuron.number).tolist(), BIAS]
            ends += [probe.name(neuron)] * len(sources)
            starts += [names[source] for source in sources]
            weights += [float(matrix[group.cell(Weight(neuron, source))]) for source in sources]
    return [("From", starts), ("To", ends), ("Weight", weights)]


def about_neuron(probe: NetworkProbe, neuron: Neuron) -> str:
    responses = probe.responses(neuron.layer)[neuron.number]
    lines = [probe.name(neuron), f"Gives {number(responses.min(), 2)} to {number(responses.max(), 2)} on the map"]
    if ailment := probe.ailment(neuron):
        lines.append(_AILMENTS[ailment])
    group = probe.groups[neuron.layer]
    for source, passes in zip(group.sources, group.passes, strict=True):
        if passes[neuron.number] != NONE:
            lines.append(f"From {probe.name(Neuron(source.id, passes[neuron.number]))}")
    if len(group.feeders(neuron.number)):
        lines.append(f"Bias {number(probe.weight(Weight(neuron, BIAS)), 4)}. Click to change it.")
    return "\n".join(lines)


def about_lane(probe: NetworkProbe, lane: Lane, mouse: QPointF, following: bool) -> str:
    if lane.more and lane.more.contains(mouse):
        return f"Showing {len(lane.boxes):,} of {lane.group.count:,}. Click or scroll for the others."
    if lane.group.id == INPUT and lane.switch.contains(mouse):
        return _SCALING[probe.project.design.scaled]
    if lane.foot.contains(mouse) and not following:
        return _FITTED if probe.fitted else _GRADIENT
    if lane.head.contains(mouse) and mouse.y() < lane.stepper(1).top():
        node = probe.project.network[lane.group.id]
        return "\n".join(filter(None, (node.name, node.layer.summary, "Click for its settings.")))
    return ""
