"""What the rows and columns of a layer's weights stand for."""

from collections.abc import Sequence

from annstudio.engine.graph import MADE, Graph, Step, Value
from annstudio.engine.operations import Drop, Jitter, Scale
from annstudio.engine.pictures import Flatten
from annstudio.engine.sequences import Attend, ConvolveSteps, Recur
from annstudio.engine.sequences.cells import CELLS


def input_names(graph: Graph, layer: int, inputs: Sequence[str], count: int) -> list[str] | None:
    """Of the `count` values that a layer weighs, if any of them are the network's own named `inputs`."""
    given = next(step.inputs[0] for step in graph.steps if step.owner == layer and step.parameters)
    origins = graph.origins(given)[-count:]  # an embedding weighs only the labels, which come last
    if not inputs or len(origins) != count or set(origins) == {MADE}:
        return None
    return [f"Value {place + 1}" if at == MADE else inputs[at] for place, at in enumerate(origins)]


def weight_names(graph: Graph, layer: int, inputs: Sequence[str]) -> tuple[list[str], list[str]] | None:
    """Over sequences: of what the matrix takes, and of what it gives unless those are neurons."""
    own = [step for step in graph.steps if step.owner == layer]
    step = [step for step in own if any(parameter.is_matrix for parameter in step.parameters)][-1]
    operation, given = step.operation, step.inputs[0]
    while given.index and isinstance((before := _maker(graph, given)).operation, Drop | Jitter | Scale | Flatten):
        given = before.inputs[0]
    if given.shape.kind != "sequence":
        return None
    channels = _numbered("Channel", given.shape.channels) if given.index else list(inputs)
    if isinstance(operation, Recur):
        gates = [name for gate in CELLS[operation.cell].gates for name in _numbered(gate.title(), operation.units)]
        return _numbered("State", operation.units) + channels, gates
    if not isinstance(operation, ConvolveSteps):
        return _lagged(channels, range(given.shape[0], 0, -1)), []
    if any(isinstance(step.operation, Attend) for step in own):
        return channels, [name for role in ("Query", "Key", "Value") for name in _numbered(role, len(channels))]
    return _lagged(channels, range(operation.reach, -1, -operation.dilation)), _numbered("Filter", operation.filters)


def _maker(graph: Graph, value: Value) -> Step:
    return graph.steps[value.index - 1]


def _numbered(noun: str, count: int) -> list[str]:
    return [f"{noun} {number}" for number in range(1, count + 1)]


def _lagged(channels: list[str], lags: range) -> list[str]:
    return [f"{channel}, {lag} back" if lag else channel for lag in lags for channel in channels]
