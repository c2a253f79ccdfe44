"""The rows as one layer sees them (its hidden representation), laid out on a plane."""

from dataclasses import dataclass
from math import prod

import numpy as np

from annstudio.engine.compare import Compare
from annstudio.engine.cores import computing
from annstudio.engine.evaluator import Inputs, traced
from annstudio.engine.graph import Graph, Value
from annstudio.engine.operations import Drop, Jitter
from annstudio.engine.pictures import Augment
from annstudio.engine.pictures.compare import ComparePictures
from annstudio.network.network import INPUT, OUTPUT

_MOST_ROWS, _FEWEST_ROWS = 600, 100
_PRODUCTS, _NUMBERS = 2**30, 2**23  # what a map may cost, and hold
_NUMBERS_PER_PASS = 2**21
_ROUNDS = 12


@dataclass(frozen=True)
class Layout:
    places: np.ndarray  # (rows, 2)
    width: int  # how many values the layer gives for a row. Up to two are the places themselves.
    kept: float = 1.0  # the share of the variance between the rows that the places show


def layer_values(graph: Graph) -> dict[int, Value]:
    """What each layer passes on, by its id, in order. Those that act only during training are left out."""
    acting = (
        step
        for step in graph.steps
        if not isinstance(step.operation, Drop | Jitter | Augment | Compare | ComparePictures)
    )
    return {INPUT: graph.input} | {step.owner: step.output for step in acting}


def before_output(graph: Graph) -> int:
    """The layer that Output takes its answer from."""
    owners = {value: id for id, value in layer_values(graph).items()}
    value = next(step for step in graph.steps if step.owner == OUTPUT and step.parameters).inputs[0]
    while value not in owners:
        value = graph.steps[value.index - 1].inputs[0]
    return owners[value]


def rows_to_map(graph: Graph) -> int:
    """The same for every layer, so that a row can be followed from one to the next."""
    widest = max(prod(value.shape) for value in layer_values(graph).values())
    return max(_FEWEST_ROWS, min(_MOST_ROWS, _PRODUCTS // graph.products, _NUMBERS // widest))


def seen_at(value: Value, graph: Graph, weights: np.ndarray, inputs: Inputs, rows: np.ndarray) -> np.ndarray:
    """(rows, all the numbers of the value), for one member's weights (size,)."""
    start = graph.up_to(value)
    parts = np.array_split(rows, min(len(rows), -(-len(rows) * start.row_size // _NUMBERS_PER_PASS)))
    return np.concatenate(
        [traced(start, weights[None], inputs, part).values[-1].data[0].reshape(-1, len(part)).T for part in parts]
    )


def laid_out(values: np.ndarray, before: np.ndarray | None = None) -> Layout:
    """Values (rows, width) along their two principal components, turned to lie as near to `before` as they can.

    The components are found by iterating from the places before, so that two of equal size do not keep swapping.
    """
    values, (count, width), rng = np.nan_to_num(values), values.shape, np.random.default_rng(0)
    if width <= 2:
        return Layout(np.column_stack([values, rng.random(count)])[:, :2], width)
    with computing():
        values /= abs(values).max() or 1
        values -= values.mean(0)
        places = rng.standard_normal((count, 2), np.float32)
        if before is not None and len(before) == count:
            before = (before - before.mean(0)).astype(np.float32)
            places = 1e-3 * places + before / (before.std() or 1)
        start = places
        for _ in range(_ROUNDS):
            places = values @ np.linalg.qr(values.T @ places).Q
        left, _, right = np.linalg.svd(places.T @ start)  # the orthogonal Procrustes problem
        whole = float(np.vdot(values, values))
        return Layout(places @ left @ right, width, float(np.vdot(places, places)) / whole if whole else 1.0)
