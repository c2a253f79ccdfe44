"""What the neurons show at one stop of Follow one row, under the names that the working uses."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from annstudio.insight.trace import Trace
from annstudio.network.network import INPUT, OUTPUT
from annstudio.ui.neurons.anatomy import Group, Neuron
from annstudio.ui.neurons.probe import NetworkProbe
from annstudio.ui.theme import Tint
from annstudio.ui.widgets import number

Phase = Literal["forward", "loss", "backward", "update", "result"]


class Stop(NamedTuple):
    phase: Phase
    neuron: Neuron


_FIRST = Stop("forward", Neuron(INPUT, 0))


@dataclass(frozen=True, eq=False)
class Row:
    """The numbers of one of a trace's rows, layer by layer."""

    probe: NetworkProbe
    trace: Trace
    place: int  # among the trace's rows

    def outputs(self, group: Group) -> np.ndarray:
        return self.trace.values[group.value.index][:, self.place]

    def sums(self, group: Group) -> np.ndarray:
        """Before the activation."""
        assert group.step
        bends_only = not group.step.parameters and group.activation()[0] != "linear"
        return self.trace.values[(group.step.inputs[0] if bends_only else group.step.output).index][:, self.place]

    def deltas(self, group: Group) -> np.ndarray | None:
        """How fast the loss grows with the sums of a layer that learns, and with the outputs of any other."""
        found = self.trace.gradients.get(group.step.output.index) if group.step else None
        return None if found is None else found[:, self.place]

    @property
    def wanted(self) -> np.ndarray:
        return self.trace.wanted[:, self.place]


@dataclass(frozen=True, eq=False)
class Scene:
    """With no `row`, the neurons show only their names."""

    probe: NetworkProbe
    row: Row | None = None
    stop: Stop = _FIRST

    @property
    def weights(self) -> np.ndarray:
        if not self.row:
            return self.probe.weights
        return (self.row.trace.after if self.stop.phase == "result" else self.row.trace.before).weights[0]

    @property
    def onward(self) -> bool:
        """Whether the working is about the links that leave its neuron."""
        return self.stop.phase == "backward"

    @property
    def loss(self) -> str:
        if not self.row or self.stop.phase == "forward":
            return ""
        return f"L = {figure(self.row.trace.losses(self.stop.phase == 'result')[self.row.place])}"

    def wanted(self, number: int) -> str:
        return f"{target_symbol(self.probe, number)} = {figure(self.row.wanted[number])}" if self.row else ""

    def lines(self, neuron: Neuron) -> list[str]:
        """Its output once that is known, its sum, and on the way back its δ."""
        row, group, name = self.row, self.probe.groups[neuron.layer], symbol(self.probe, neuron)
        if not row or (output := self._output(neuron)) is None:
            return [name]
        lines = [f"{name} = {figure(output)}"]
        if self.stop.phase != "result":
            if group.step and group.step.parameters and group.activation(neuron.number)[0] != "linear":
                lines.insert(0, f"z = {figure(row.sums(group)[neuron.number])}")
            back = self.stop.phase == "update" or (self.onward and self._is_reached(neuron, -1))
            if back and (deltas := row.deltas(group)) is not None:
                lines.append(f"δ = {figure(deltas[neuron.number])}")
        return lines

    def tint(self, neuron: Neuron) -> tuple[Tint, float]:
        """The inputs have the colour of the row's class, and an output that of the class that it speaks for."""
        probe, output = self.probe, self._output(neuron)
        if not (self.row and probe.output_tints) or output is None or neuron.layer not in (INPUT, OUTPUT):
            return "raised", 0
        if neuron.layer == INPUT:
            return probe.plane.tints[int(probe.plane.truth[self.row.trace.rows[self.row.place]])], 0.6
        low, high = probe.output_tints[neuron.number]
        return (high, output) if low == high else (high if output > 0.5 else low, 0.15 + 0.85 * abs(2 * output - 1))

    def _output(self, neuron: Neuron) -> float | None:
        if not self.row or (self.stop.phase == "forward" and not self._is_reached(neuron, 1)):
            return None
        values = self.row.trace.later if self.stop.phase == "result" else self.row.trace.values
        return float(values[self.probe.groups[neuron.layer].value.index][neuron.number, self.row.place])

    def _is_reached(self, neuron: Neuron, way: int) -> bool:
        """Whether the stops so far, going one way through the layers, have come to its layer."""
        own, current = (self.probe.groups[each.layer].value.index for each in (neuron, self.stop.neuron))
        return way * own <= way * current


def symbol(probe: NetworkProbe, neuron: Neuron) -> str:
    """Inputs are x1, x2, ... unless their own names are as short. Hidden neurons are counted through all layers."""
    if neuron.layer == INPUT:
        return probe.encoder.names[neuron.number] if probe.has_short_names else f"x{neuron.number + 1}"
    if neuron.layer == OUTPUT:
        return "ŷ" + target_symbol(probe, neuron.number)[1:]
    index = probe.groups[neuron.layer].value.index
    return f"h{sum(g.count for g in probe.groups.values() if 0 < g.value.index < index) + neuron.number + 1}"


def target_symbol(probe: NetworkProbe, number: int) -> str:
    return f"y{number + 1}" if probe.groups[OUTPUT].count > 1 else "y"


def figure(value: float, digits: int = 4) -> str:
    """As both the neurons and the working write it."""
    if value and not 0.001 <= abs(value) < 1e6 and np.isfinite(value):
        mantissa, power = f"{value:.{digits - 2}e}".split("e")
        return f"{float(mantissa):g}e{int(power)}".replace("-", "−")
    return number(value, digits - bool(abs(value) < 0.01))
