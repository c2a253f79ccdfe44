"""Convolution as matrix products.

Only the kernel's horizontal shifts of the picture are copied. Since height is the outer axis, all that one row of the
output depends on then lies together in memory, and is already the matrix that the filters multiply.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial as call

import numpy as np
from numpy.lib.stride_tricks import as_strided

from annstudio.engine.graph import Operation, Parameter
from annstudio.engine.pictures.shapes import picture
from annstudio.engine.shapes import Picture, Shape
from annstudio.engine.site import Call, Site, by_channel
from annstudio.errors import StudioError


@dataclass(frozen=True)
class Convolve(Operation):
    """Slides filters over a picture that has `padding` zeros on every side, and `extra` more below and right.

    A filter's weights are in the order (kernel row, kernel column, channel), followed by its bias.
    """

    filters: int
    kernel: int = 3
    stride: int = 1
    padding: int = 0
    gain: float = 1.0
    extra: int = 0  # an even kernel has no middle, so it needs one to keep the size

    def shape(self, *inputs: Shape) -> Picture:
        height, _, width = picture(inputs[0])
        rows, columns = (
            (side + 2 * self.padding + self.extra - self.kernel) // self.stride + 1 for side in (height, width)
        )
        if min(rows, columns) < 1:
            raise StudioError(
                f"The picture is only {width} × {height} by now, too small for a {self.kernel} × {self.kernel} kernel."
            )
        return Picture(rows, self.filters, columns)

    def parameters(self, *inputs: Shape) -> list[Parameter]:
        seen = self.kernel**2 * inputs[0].channels
        return [Parameter("weights", (self.filters, seen + 1), spread=self.gain / seen**0.5, kernel=self.kernel**2)]

    def products(self, *inputs: Shape) -> int:
        rows, filters, columns = self.shape(*inputs)
        return rows * columns * filters * self.kernel**2 * inputs[0].channels

    def kernels(self, weights: np.ndarray) -> np.ndarray:
        """A view (..., filters, kernel, kernel, channels) of a weight matrix, without its biases."""
        return weights[..., :-1].reshape(*weights.shape[:-1], self.kernel, self.kernel, -1, copy=False)

    def forward(self, at: Site) -> Iterator[Call]:
        members, height, channels, _, batch = at.x.shape
        # Each row of the picture ends in a line of ones, so that the product also adds the biases.
        lines, padded = self.kernel * channels + 1, height + 2 * self.padding + self.extra
        shifted = at.scratch("shifted", (members, padded, lines, at.y.shape[3], batch))
        shifted[:, :, -1] = 1
        for part, source in self._shifts(shifted[:, self.padding : self.padding + height], at.x):
            yield call(np.copyto, part, source)
        filters = at.scratch("filters", (members, self.filters, self.kernel, lines))
        for spaced, part in self._parts(filters, at.weights["weights"]):
            yield call(np.copyto, spaced, part)
        yield call(np.matmul, filters.reshape(members, 1, self.filters, -1), self._patches(at), by_channel(at.y))

    def backward(self, at: Site) -> Iterator[Call]:
        patches = self._patches(at)
        by_row = at.scratch("by row", (*patches.shape[:3], self.filters))
        summed = at.scratch("summed", by_row[:, 0].shape)
        yield call(np.matmul, patches, by_channel(at.dy).mT, by_row)  # a third quicker than its transpose
        yield call(np.add.reduce, by_row, 1, None, summed)
        total = summed.mT.reshape(at.scratch("filters").shape, copy=False)
        for spaced, part in self._parts(total, at.gradients["weights"]):
            yield call(np.copyto, part, spaced)
        if at.input_gradients[0]:
            yield from self._to_input(at, at.dx)

    def _to_input(self, at: Site, dx: np.ndarray) -> Iterator[Call]:
        """Finds the gradient of the shifted copies, and adds each copy's back where it came from."""
        members, height, channels, _, batch = dx.shape
        shifted = at.scratch("shifted gradient", (members, height, self.kernel * channels, at.y.shape[3], batch))
        kernels = self.kernels(at.weights["weights"]).transpose(0, 2, 1, 3, 4)  # kernel rows first
        for (top, count), (rows, first) in self._readers(height, at.y.shape[1]).items():
            used = kernels[:, top :: -self.stride][:, :count]
            packed = at.scratch(f"kernel rows {top} {count}", used.shape)
            yield call(np.copyto, packed, used)
            matrix = packed.reshape(members, 1, count * self.filters, -1).mT
            out = by_channel(shifted)[:, rows[0] : rows[-1] + 1 : self.stride]
            yield call(np.matmul, matrix, _windows(at.dy[:, first:], len(rows), count, 1), out)
        yield call(dx.fill, 0)
        for part, target in self._shifts(shifted, dx):
            yield call(np.add, target, part, target)

    def _readers(self, height: int, outputs: int) -> dict[tuple[int, int], tuple[list[int], int]]:
        """Groups the input's rows by the kernel rows that read them, so that each group takes one product.

        From (lowest-lying kernel row, how many) to (the input's rows, the first output row that reads the first).
        """
        groups: dict[tuple[int, int], tuple[list[int], int]] = {}
        for row in range(height):
            place = row + self.padding
            first, last = max(0, (place - self.kernel) // self.stride + 1), min(outputs - 1, place // self.stride)
            if first <= last:
                groups.setdefault((place - first * self.stride, last - first + 1), ([], first))[0].append(row)
        return groups

    def _shifts(self, shifted: np.ndarray, whole: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each kernel column, the part of `shifted` that is not padding, and the same part of the picture."""
        channels, width = whole.shape[2:4]
        for column in range(self.kernel):
            offset = column - self.padding
            first, stop = max(0, -(offset // self.stride)), min(shifted.shape[3], -((offset - width) // self.stride))
            if first < stop:
                part = shifted[:, :, column * channels : (column + 1) * channels, first:stop]
                yield part, whole[:, :, :, first * self.stride + offset :: self.stride][:, :, :, : stop - first]

    def _parts(self, spaced: np.ndarray, weights: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """Matching views of a weight matrix and of its form with a place for a bias after each kernel row."""
        unspaced = spaced[..., :-1]
        return [
            (unspaced, weights[..., :-1].reshape(unspaced.shape, copy=False)),
            (spaced[..., 0, -1], weights[..., -1]),
        ]

    def _patches(self, at: Site) -> np.ndarray:
        return _windows(at.scratch("shifted"), at.y.shape[1], self.kernel, self.stride)


def _windows(pictures: np.ndarray, count: int, rows: int, step: int) -> np.ndarray:
    """A view (members, count, rows * channels, width * batch) of runs of rows that begin `step` apart."""
    members, _, channels, width, batch = pictures.shape
    line = width * batch * pictures.itemsize
    strides = (pictures.strides[0], step * channels * line, line, pictures.itemsize)
    return as_strided(pictures, (members, count, rows * channels, width * batch), strides, writeable=False)
