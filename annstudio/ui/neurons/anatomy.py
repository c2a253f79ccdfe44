"""A graph's operations, gathered back into the layers that people drew."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from annstudio.engine.activations import Activate, Heads, Softmax
from annstudio.engine.columns import Embed, Take
from annstudio.engine.graph import Graph, Operation, Step, Value
from annstudio.engine.operations import Affine, Join
from annstudio.network.network import INPUT
from annstudio.training.solving import SOLVERS

BIAS = NONE = -1


class Neuron(NamedTuple):
    layer: int
    number: int  # from 0


class Weight(NamedTuple):
    neuron: Neuron
    source: int  # a neuron's number in the layer before, or BIAS


@dataclass(frozen=True, eq=False)
class Group:
    """The neurons of one layer."""

    id: int
    value: Value
    steps: tuple[Step, ...] = ()
    sources: tuple["Group", ...] = ()
    owners: Sequence[str] = ()  # the column of each of Input's neurons

    @property
    def count(self) -> int:
        return self.value.shape[0]

    @cached_property
    def depth(self) -> int:
        """The longest way from the input."""
        return max((source.depth + 1 for source in self.sources), default=0)

    @cached_property
    def step(self) -> Step | None:
        """The one that does the layer's work, before any activation. None for Input, and for a layer of many parts."""
        working = [step for step in self.steps if not isinstance(step.operation, Activate | Softmax | Heads)]
        working = working[1:] if [type(step.operation) for step in working] == [Take, Embed] else working
        return None if len(working) > 1 or not self.steps else (working or self.steps)[0]

    @property
    def operation(self) -> Operation | None:
        return self.step.operation if self.step else None

    @property
    def weighted(self) -> bool:
        """Whether its links carry the cells of a matrix."""
        return isinstance(self.operation, Affine | Embed)

    @property
    def is_solved(self) -> bool:
        """Whether its weights are worked out before training."""
        return any(step.start in SOLVERS for step in self.steps)

    def activation(self, number: int = 0) -> tuple[str, slice]:
        """That of one neuron, and all the neurons that share it."""
        last = self.steps[-1].operation if self.steps else None
        stretches = last.stretches if isinstance(last, Heads) else [(last, slice(0, self.count))]
        own, places = next(each for each in stretches if number < each[1].stop)
        return own.function if isinstance(own, Activate) else "softmax" if isinstance(
            own, Softmax
        ) else "linear", places

    @cached_property
    def passes(self) -> list[np.ndarray]:
        """For each source, (neurons,): which of its neurons reaches each of these by a link with no weight, or NONE."""
        operation, own = self.operation, np.arange(self.count)
        if isinstance(operation, Take):
            return [np.array(operation.places)]
        if isinstance(operation, Embed):
            return [np.concatenate([self._taken[: operation.passed], np.full(self.count - operation.passed, NONE)])]
        if isinstance(operation, Join):
            ends = np.cumsum([source.count for source in self.sources])
            numbers = [(own - end + source.count, source.count) for source, end in zip(self.sources, ends, strict=True)]
            return [np.where((each >= 0) & (each < count), each, NONE) for each, count in numbers]
        one_to_one = operation and not self.weighted
        return [own if one_to_one and source.count == self.count else own * 0 + NONE for source in self.sources]

    def feeders(self, number: int) -> np.ndarray:
        """The neurons before it that reach this one through a weight."""
        if isinstance(self.operation, Embed):
            given = (given for given, _, own in self.operation.tables if own.start <= number < own.stop)
            return self._taken[next(given, slice(0))]
        return np.arange(self.sources[0].count * self.weighted if self.sources else 0)

    def cell(self, weight: Weight) -> tuple[int, int]:
        """In the layer's matrix. An embedding's columns of categories all use its rows and its biases."""
        (_, number), source = weight
        if isinstance(embed := self.operation, Embed):
            column = BIAS if source == BIAS else int(self._places[source]) - embed.passed
            return (number - embed.passed) % embed.size, column
        return number, source

    def place(self, weight: Weight) -> int:
        """In the flat vector of all weights."""
        assert self.step
        (row, column), width = self.cell(weight), self.step.parameters[0].shape[1]
        return self.step.offset + row * width + column % width

    @cached_property
    def order(self) -> np.ndarray:
        """Its neurons, with first those to show if not all fit: some from each column, and from each branch."""
        ranks = np.arange(self.count)
        if self.owners:
            seen = Counter[str]()
            for place, owner in enumerate(self.owners):
                ranks[place], seen[owner] = seen[owner], seen[owner] + 1
        if isinstance(self.operation, Embed):
            ranks = (ranks - self.operation.passed) % self.operation.size
        for source, passes in zip(self.sources[::-1], self.passes[::-1], strict=True):
            ranks = np.where(passes == NONE, ranks, np.argsort(source.order)[passes])
        return np.argsort(ranks, kind="stable")

    def shares(self, values: np.ndarray) -> np.ndarray:
        """Responses (neurons, ...) from -1 to 1, for colouring. Unbounded ones are scaled neuron by neuron."""
        function, places = self.activation()
        if places.stop == self.count and function in ("sigmoid", "sign"):
            return 2 * values - 1
        if places.stop == self.count and function in ("tanh", "softmax"):
            return values
        reach = np.abs(values).max(tuple(range(1, values.ndim)), keepdims=True)
        return values / np.maximum(reach, 1.0 if self.id == INPUT else max(0.05, reach.max() / 4))  # weak stays pale

    @cached_property
    def _taken(self) -> np.ndarray:
        """The neurons before it, in the order in which an embedding reads them."""
        first = self.steps[0].operation
        return np.array(first.places) if isinstance(first, Take) else np.arange(self.sources[0].count)

    @cached_property
    def _places(self) -> np.ndarray:
        return np.argsort(self._taken)


def groups_of(graph: Graph, owners: Sequence[str] = ()) -> dict[int, Group]:
    """By layer id, each after its sources."""
    by_value = {0: Group(INPUT, graph.input, owners=owners)}
    for id, owned in groupby(graph.steps, lambda step: step.owner):
        steps = tuple(owned)
        sources = tuple(by_value[value.index] for value in steps[0].inputs)
        by_value[steps[-1].output.index] = group = Group(id, steps[-1].output, steps, sources)
        _ = group.depth, group.order  # while those of its sources are known, or a deep network would recurse too far
    return {group.id: group for group in by_value.values()}
