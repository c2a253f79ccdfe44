"""Making pictures smaller or larger. Rows are pooled before columns, because whole rows lie together in memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial as call
from typing import Literal

import numpy as np

from annstudio.engine.graph import Operation
from annstudio.engine.pictures.shapes import picture
from annstudio.engine.shapes import Features, Picture, Shape
from annstudio.engine.site import Call, Site
from annstudio.errors import StudioError

_HEIGHT, _WIDTH = 1, 3


@dataclass(frozen=True)
class Pool(Operation):
    """The largest value, or the mean, of each square of `size` (2 or more). Any rest at the edge is dropped."""

    kind: Literal["max", "average"]
    size: int = 2

    def shape(self, *inputs: Shape) -> Shape:
        height, channels, width = picture(inputs[0])
        if min(height, width) < self.size:
            raise StudioError(
                f"The picture is only {width} × {height} by now, too small to pool in squares of {self.size}."
            )
        return Picture(height // self.size, channels, width // self.size)

    def forward(self, at: Site) -> Iterator[Call]:
        rows = at.scratch("rows", (*at.y.shape[:3], *at.x.shape[3:]))
        yield from self._merge(at, at.x, rows, _HEIGHT)
        yield from self._merge(at, rows, at.y, _WIDTH)
        if self.kind == "average":
            yield call(np.multiply, at.y, at.number(self.size**-2), at.y)

    def backward(self, at: Site) -> Iterator[Call]:
        rows = at.scratch("rows gradient", at.scratch("rows").shape)
        yield from self._share(at, at.dy, rows, _WIDTH)
        yield from self._share(at, rows, at.dx, _HEIGHT)

    def _merge(self, at: Site, source: np.ndarray, out: np.ndarray, axis: int) -> Iterator[Call]:
        merged, *others = self._slices(source, axis)[0]
        for place, other in enumerate(others):
            if self.kind == "max":  # noted now, while both are in the cache
                yield call(np.greater, other, merged, at.scratch(f"won {axis} {place}", out.shape, bool))
            yield call(np.maximum if self.kind == "max" else np.add, merged, other, out=out)
            merged = out

    def _share(self, at: Site, gradient: np.ndarray, out: np.ndarray, axis: int) -> Iterator[Call]:
        """Hands the gradient out evenly, or all to the first of the largest values."""
        parts, left_over = self._slices(out, axis)
        if left_over.size:
            yield call(left_over.fill, 0)
        if self.kind == "average":
            yield from (call(np.multiply, gradient, at.number(1 / self.size), part) for part in parts)
            return
        for place, part in reversed(list(enumerate(parts[1:]))):
            yield call(np.multiply, gradient, at.scratch(f"won {axis} {place}"), part)
            yield call(np.subtract, gradient, part, parts[0])
            gradient = parts[0]

    def _slices(self, array: np.ndarray, axis: int) -> tuple[list[np.ndarray], np.ndarray]:
        """The first, second, ... value of every square along an axis, and what is left over."""
        end, before = array.shape[axis] // self.size * self.size, (slice(None),) * axis
        parts = [array[(*before, slice(place, end, self.size))] for place in range(self.size)]
        return parts, array[(*before, slice(end, None))]


@dataclass(frozen=True)
class Enlarge(Operation):
    """Each value fills a square of `size` (nearest-neighbour upsampling)."""

    size: int = 2

    def shape(self, *inputs: Shape) -> Shape:
        height, channels, width = picture(inputs[0])
        return Picture(height * self.size, channels, width * self.size)

    def forward(self, at: Site) -> Iterator[Call]:
        yield call(np.copyto, self._squares(at, at.y), at.x[:, :, None, :, :, None])

    def backward(self, at: Site) -> Iterator[Call]:
        squares = self._squares(at, at.dy)
        rows = at.scratch("rows", squares[:, :, 0].shape)
        yield call(np.add.reduce, squares, 2, None, rows)
        yield call(np.add.reduce, rows, 4, None, at.dx)

    def _squares(self, at: Site, large: np.ndarray) -> np.ndarray:
        members, height, channels, width, batch = at.x.shape
        return large.reshape(members, height, self.size, channels, width, self.size, batch, copy=False)


@dataclass(frozen=True)
class Average(Operation):
    """One feature for each channel: its mean over the whole picture."""

    def shape(self, *inputs: Shape) -> Shape:
        return Features(picture(inputs[0]).channels)

    def forward(self, at: Site) -> Iterator[Call]:
        columns = at.scratch("columns", at.x[:, 0].shape)
        yield call(np.add.reduce, at.x, _HEIGHT, None, columns)
        yield call(np.add.reduce, columns, 2, None, at.y)
        yield call(np.multiply, at.y, at.number(at.y.size / at.x.size), at.y)

    def backward(self, at: Site) -> Iterator[Call]:
        columns = at.scratch("columns")
        yield call(np.multiply, at.dy[:, :, None], at.number(at.y.size / at.x.size), columns)
        yield call(np.copyto, at.dx, columns[:, None])
