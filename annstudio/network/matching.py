"""Which weights of one network have a place in another: those of the same layer, between the same two things."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from annstudio.engine.columns import Embed
from annstudio.engine.graph import Graph, Parameter, Step
from annstudio.engine.pictures import Flatten

Names = Sequence[Hashable]
Table = dict[Any, tuple[np.ndarray, Names, Names]]
"""For each array of weights: its (rows, columns) places in the flat vector, and what the rows and columns stand for."""


def table_of(graph: Graph, inputs: Sequence[tuple[str, Hashable]], outputs: Names) -> Table:
    """Each of the `inputs` is a column and a name."""
    table, values, counts = Table(), [list[Any](inputs)], Counter[Any]()
    places = np.arange(graph.size)
    for step in graph.steps:
        counts[kind := (step.owner, type(step.operation))] += 1
        key, given = (kind, counts[kind]), [values[value.index] for value in step.inputs]
        values.append(_outputs(step, key, given))
        for parameter, own in zip(step.parameters, step.views(places).values(), strict=True):
            rows = outputs if step is graph.steps[-2] else range(len(own)) if parameter.is_matrix else [None]
            table[key, step.start, parameter.name, parameter.start] = (
                np.atleast_2d(own),
                rows,
                _columns(step, parameter, given[0]),
            )
    return table


def matches(old: Table, new: Table) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Places in the old vector, the same weights' places in the new, and those of what else feeds the kept neurons."""
    for key in old.keys() & new.keys():
        (source, *was), (target, *now) = old[key], new[key]
        (old_rows, rows), (old_columns, columns) = map(_shared, was, now)
        is_matrix = now[1][-1] == "bias"
        if len(columns) > is_matrix:
            others = np.delete(target[rows], columns, 1) if is_matrix else target[:0]
            yield source[np.ix_(old_rows, old_columns)].ravel(), target[np.ix_(rows, columns)].ravel(), others.ravel()


def _shared(old: Names, new: Names) -> tuple[list[int], list[int]]:
    places = {name: place for place, name in enumerate(old)}
    kept = [place for place, name in enumerate(new) if name in places]
    return [places[new[place]] for place in kept], kept


def _outputs(step: Step, key: Any, given: list[list[Any]]) -> list[Any]:
    """What each feature or channel stands for."""
    operation, shape = step.operation, step.inputs[0].shape
    if isinstance(operation, Embed):
        columns = (given[0][source.start][0] for source, *_ in operation.tables)
        return [*given[0][: operation.passed], *product(columns, range(operation.size))]
    if isinstance(operation, Flatten) and shape.kind != "features":
        return list(product([shape[::2]], range(shape[0]), given[0], *map(range, shape[2:])))
    if passed := operation.origins(*given):
        return passed
    mixes = any(parameter.is_matrix for parameter in step.parameters) or len(given[0]) != step.output.shape.channels
    return [(key, place) for place in range(step.output.shape.channels)] if mixes else given[0]


def _columns(step: Step, parameter: Parameter, given: list[Any]) -> Names:
    taken = given[step.operation.passed :] if isinstance(step.operation, Embed) else given
    names: list[Hashable] = [*product([parameter.kernel], range(parameter.kernel), taken)]
    if len(names) != (count := parameter.shape[-1] - parameter.is_matrix):  # then only as a whole
        names = [*product([hash((parameter.shape, *given))], range(count))]
    return names + ["bias"] * parameter.is_matrix
