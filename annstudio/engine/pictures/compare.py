"""A picture autoencoder's last step: how far its reconstruction is from what it was given."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial as call

import numpy as np

from annstudio.engine.graph import Operation
from annstudio.engine.shapes import Features, Shape
from annstudio.engine.site import Call, Site


@dataclass(frozen=True)
class ComparePictures(Operation):
    """y = mean((rebuilt - given)²) over a top left corner, since halving and doubling can miss an odd size."""

    height: int
    width: int

    def shape(self, *inputs: Shape) -> Shape:
        return Features(1)

    def forward(self, at: Site) -> Iterator[Call]:
        apart = at.scratch("apart", self._corner(at.x).shape)
        yield call(np.subtract, self._corner(at.x), self._corner(at.inputs[1].data), apart)
        yield call(np.einsum, "mhcwb,mhcwb->mb", apart, apart, out=at.y[:, 0])
        yield call(np.divide, at.y, at.number(apart[0, ..., 0].size), at.y)

    def backward(self, at: Site) -> Iterator[Call]:
        apart, slopes = at.scratch("apart"), at.scratch("slopes")
        yield call(np.multiply, at.dy, at.number(2 / apart[0, ..., 0].size), slopes)
        yield call(np.multiply, apart, slopes[:, None, None], self._corner(at.dx))
        if given := at.input_gradients[1]:
            yield call(given.data.fill, 0)
            yield call(np.negative, self._corner(at.dx), self._corner(given.data))

    def _corner(self, pictures: np.ndarray) -> np.ndarray:
        return pictures[:, : self.height, :, : self.width]
