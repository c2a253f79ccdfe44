"""An autoencoder's last step: how far its reconstruction is from what it was given."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial as call
from itertools import takewhile

import numpy as np

from annstudio.engine.graph import Operation
from annstudio.engine.shapes import Features, Shape
from annstudio.engine.site import Call, Site
from annstudio.errors import StudioError


@dataclass(frozen=True)
class Compare(Operation):
    """y = weight * sum((rebuilt - given)²), for each of some stretches of features."""

    sizes: tuple[int, ...]
    weights: tuple[float, ...]

    def shape(self, *inputs: Shape) -> Shape:
        if inputs[1].channels != sum(self.sizes):
            raise StudioError("It was made to rebuild other inputs than these.")
        return Features(len(self.sizes))

    def working(self, *inputs: Shape) -> int:
        return 2 * sum(self.sizes)

    def forward(self, at: Site) -> Iterator[Call]:
        apart, squares = at.scratch("apart", at.x.shape), at.scratch("squares", at.x.shape)
        yield call(np.subtract, at.x, at.inputs[1].data, apart)
        yield call(np.square, apart, squares)
        singles, weights, sums = self._weighing(at, 1)
        yield call(np.multiply, squares[:, :singles], weights, at.y[:, :singles])
        yield call(np.matmul, sums, squares[:, singles:], at.y[:, singles:])

    def backward(self, at: Site) -> Iterator[Call]:
        singles, weights, sums = self._weighing(at, 2)
        yield call(np.multiply, at.dy[:, :singles], weights, at.dx[:, :singles])
        yield call(np.matmul if len(sums) > 1 else np.multiply, sums.T, at.dy[:, singles:], at.dx[:, singles:])
        yield call(np.multiply, at.dx, at.scratch("apart"), at.dx)
        if given := at.input_gradients[1]:
            yield call(np.negative, at.dx, given.data)

    def _weighing(self, at: Site, factor: float) -> tuple[int, np.ndarray, np.ndarray]:
        """How many stretches of one come first, as a table's numbers do; their weights; and a matrix for the rest."""
        singles = len([*takewhile(lambda size: size == 1, self.sizes[:-1])])
        weights = factor * np.array(self.weights, at.y.dtype)
        return singles, weights[:singles, None], np.diag(weights[singles:]).repeat(self.sizes[singles:], 1)
