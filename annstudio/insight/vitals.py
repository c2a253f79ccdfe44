"""How each layer is doing: the size of its gradient, and which of its neurons have stopped responding."""

from dataclasses import dataclass

import numpy as np

from annstudio.engine.activations import Activate
from annstudio.engine.cores import computing
from annstudio.engine.evaluator import traced
from annstudio.engine.graph import Graph
from annstudio.engine.program import Program
from annstudio.engine.site import Call, by_channel, run
from annstudio.training.learner import Objective

_MOST_ROWS, _FEWEST_ROWS = 256, 32
_PRODUCTS = 2**24  # what a look may cost: about a millisecond
_CLOSER = 8  # times as many rows confirm that a neuron is dead, since some fire for only a few
_RANGES = {"sigmoid": (0, 1), "tanh": (-1, 1)}
_FLAT = 0.01  # this near an end of its range, a curve has under 4% of its steepest slope
_NEARLY_ALL = 0.95


@dataclass(frozen=True)
class Vitals:
    """Each is by layer id, and has only the layers to which it applies. A picture's channel counts as a neuron."""

    gradients: dict[int, float]  # the root mean square of the loss's gradient on the layer's weights
    dead: dict[int, np.ndarray]  # (neurons,) bool: ReLUs that give 0 for every row
    saturated: dict[int, np.ndarray]  # (neurons,) bool: sigmoids and tanhs that are flat for nearly every row


def sample_of(graph: Graph, rows: np.ndarray, times: int = 1) -> np.ndarray:
    """A few of the row numbers, evenly spread: as many as this network can be run on in a moment."""
    count = min(len(rows), max(_FEWEST_ROWS, times * min(_MOST_ROWS, _PRODUCTS // graph.products)))
    return rows[np.arange(count) * len(rows) // count]


def vitals(objective: Objective, weights: np.ndarray, rows: np.ndarray) -> Vitals:
    """For one member's weights (size,), on a sample of its training rows."""
    graph, few = objective.graph, sample_of(objective.graph, rows)
    program = traced(graph, weights[None], objective.inputs, few)
    dead, saturated, more = _silent(program), {}, sample_of(graph, rows, _CLOSER)
    for part in np.array_split(more, len(more) // len(few)) if len(more) > len(few) else ():
        if any(marks.any() for marks in dead.values()):
            silent = _silent(traced(graph, weights[None], objective.inputs, part))
            dead = {id: marks & silent[id] for id, marks in dead.items()}
    for step in graph.steps[:-1]:  # the output is meant to be sure of itself
        function = step.operation.function if isinstance(step.operation, Activate) else ""
        if function in _RANGES:
            values, (low, high) = by_channel(program.values[step.output.index].data), _RANGES[function]
            flat = np.minimum(values - low, high - values) < _FLAT * (high - low)
            saturated[step.owner] = flat.mean((0, 1, 3)) >= _NEARLY_ALL
    gradients = np.zeros_like(program.weights)
    with computing():
        run(gradient_calls(objective, program, objective.wanted(few[None]), gradients))
        sizes = {id: float(np.sqrt(np.square(matrix).mean())) for id, matrix in graph.matrices(gradients).items()}
    return Vitals(sizes, dead, saturated)


def _silent(program: Program) -> dict[int, np.ndarray]:
    return {
        step.owner: by_channel(program.values[step.output.index].data).max((0, 1, 3)) == 0
        for step in program.graph.steps[:-1]
        if step.operation == Activate("relu")
    }


def gradient_calls(objective: Objective, program: Program, wanted: np.ndarray, gradients: np.ndarray) -> list[Call]:
    """After the program's forward pass, they write the loss's `gradients` (members, size)."""
    start = objective.loss.start(objective.graph)
    backward = program.backward(start, gradients)
    slot = program.gradients[start.index].data
    return [*objective.loss.gradient(program.output, wanted, slot, program.batch), *backward]
