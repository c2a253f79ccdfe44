"""The operations that treat some of a row's features apart from the others."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial as call
from itertools import accumulate, groupby, pairwise

import numpy as np

from annstudio.engine.graph import MADE, Operation, Parameter
from annstudio.engine.shapes import Features, Shape
from annstudio.engine.site import Call, Site

_EMBEDDING_SPREAD = 0.1  # small, so that where a label ends up is learned, and not the luck of the start


def blocks(sizes: Iterable[int], first: int = 0) -> list[slice]:
    """Stretches of these sizes, one after another."""
    return [slice(*ends) for ends in pairwise(accumulate(sizes, initial=first))]


@dataclass(frozen=True)
class Take(Operation):
    """Some of the features, each at most once."""

    places: tuple[int, ...]

    @property
    def runs(self) -> list[tuple[slice, slice]]:
        """Where each stretch of neighbours lies in the input, and in the output."""
        shifts = groupby(place - index for index, place in enumerate(self.places))
        found = [(shift, len(list(own))) for shift, own in shifts]
        targets = blocks(size for _, size in found)
        return [(slice(to.start + shift, to.stop + shift), to) for (shift, _), to in zip(found, targets, strict=True)]

    def shape(self, *inputs: Shape) -> Shape:
        return Features(len(self.places))

    def origins(self, *inputs: list[int]) -> list[int]:
        return [inputs[0][place] for place in self.places]

    def forward(self, at: Site) -> Iterator[Call]:
        for source, target in self.runs:
            yield call(np.copyto, at.y[:, target], at.x[:, source])

    def backward(self, at: Site) -> Iterator[Call]:
        yield call(at.dx.fill, 0)
        for source, target in self.runs:
            yield call(np.copyto, at.dx[:, source], at.dy[:, target])


@dataclass(frozen=True)
class Embed(Operation):
    """The first `passed` features go through. Each one-hot block after them becomes `size` learned numbers.

    The matrix has a column for each label, and its biases are where a row with none of a block's labels lands.
    """

    size: int
    labels: tuple[int, ...]  # how many each block has
    passed: int = 0

    @property
    def tables(self) -> list[tuple[slice, slice, slice]]:
        """Where each block lies in the input, among the matrix's columns, and in the output."""
        outputs = blocks([self.size] * len(self.labels), self.passed)
        return list(zip(blocks(self.labels, self.passed), blocks(self.labels), outputs, strict=True))

    def shape(self, *inputs: Shape) -> Shape:
        return Features(self.passed + self.size * len(self.labels))

    def parameters(self, *inputs: Shape) -> list[Parameter]:
        return [Parameter("weights", (self.size, sum(self.labels) + 1), spread=_EMBEDDING_SPREAD)]

    def products(self, *inputs: Shape) -> int:
        return self.size * sum(self.labels)

    def origins(self, *inputs: list[int]) -> list[int]:
        return inputs[0][: self.passed] + [MADE] * (self.size * len(self.labels))

    def forward(self, at: Site) -> Iterator[Call]:
        weights, embedded = at.weights["weights"], self._by_block(at.y)
        yield call(np.copyto, at.y[:, : self.passed], at.x[:, : self.passed])
        for source, columns, target in self.tables:
            yield call(np.matmul, weights[..., columns], at.x[:, source], at.y[:, target])
        yield call(np.add, embedded, weights[:, None, :, -1:], embedded)

    def backward(self, at: Site) -> Iterator[Call]:
        weights, gradients = at.weights["weights"], at.gradients["weights"]
        yield call(np.add.reduce, self._by_block(at.dy), (1, 3), None, gradients[..., -1])
        for source, columns, target in self.tables:
            yield call(np.matmul, at.dy[:, target], at.x[:, source].mT, gradients[..., columns])
        if at.input_gradients[0]:
            yield call(np.copyto, at.dx[:, : self.passed], at.dy[:, : self.passed])
            for source, columns, target in self.tables:
                yield call(np.matmul, weights[..., columns].mT, at.dy[:, target], at.dx[:, source])

    def _by_block(self, output: np.ndarray) -> np.ndarray:
        """(members, blocks, size, batch)."""
        return output[:, self.passed :].reshape(len(output), len(self.labels), self.size, -1, copy=False)
