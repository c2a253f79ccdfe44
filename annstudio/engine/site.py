"""The buffers that one operation works on in a bound program.

Every buffer is (members, *shape, batch). With the batch last, sums over features run along contiguous memory.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from math import prod

import numpy as np
from numpy.typing import DTypeLike

from annstudio.engine.shapes import Shape

Call = Callable[[], object]

_ALIGNMENT = 64  # a cache line; vector stores that straddle two take about twice as long
_SMALL_PRODUCT = 4096


def run(calls: Iterable[Call]) -> None:
    for call in calls:
        call()


def aligned(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> np.ndarray:
    """Zeros that start on a cache line."""
    length = prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(length + _ALIGNMENT, np.uint8)
    start = -raw.__array_interface__["data"][0] % _ALIGNMENT
    return raw[start : start + length].view(dtype).reshape(shape)


def product(a: np.ndarray, b: np.ndarray, out: np.ndarray) -> Call:
    """The call for out = a @ b, member by member."""
    if a.shape[-1] == 1:
        return partial(np.multiply, a, b, out)  # `matmul` takes four times as long over an outer product
    if out.ndim == 3 and len(out) == 1 and out.size <= _SMALL_PRODUCT and out.flags.c_contiguous:
        return partial(a[0].dot, b[0], out[0])  # `dot` costs a third of `matmul` per call, but clears `out` first
    return partial(np.matmul, a, b, out)


def by_channel(array: np.ndarray) -> np.ndarray:
    """A view (members, height, channels, rest) of a buffer. A feature counts as a channel, and a step as a row."""
    return array[:, None] if array.ndim == 3 else array.reshape(*array.shape[:3], -1, copy=False)


@dataclass(frozen=True)
class Buffer:
    """`whole` is `data` followed, for features, by a row of ones, which lets one matrix product add the biases."""

    whole: np.ndarray

    @classmethod
    def new(cls, members: int, shape: Shape, batch: int, dtype: DTypeLike, by_row: bool = False) -> "Buffer":
        """With `by_row`, features lie row by row in memory, so that gathering a batch copies whole rows."""
        if shape.kind != "features":
            return cls(aligned((members, *shape, batch), dtype))
        width = shape.channels + 1
        whole = aligned((members, batch, width), dtype).mT if by_row else aligned((members, width, batch), dtype)
        whole[:, -1] = 1
        return cls(whole)

    @property
    def data(self) -> np.ndarray:
        return self.whole[:, :-1] if self.whole.ndim == 3 else self.whole


@dataclass
class Clock:
    """The number of the training step. Chance is a function of it, so a run can stop and go on unchanged."""

    step: int = 0


@dataclass
class Site:
    inputs: list[Buffer]
    output: Buffer
    weights: dict[str, np.ndarray]  # each (members, *parameter shape)
    clock: Clock | None  # None when predicting
    seed: tuple[int, ...]
    keeps_statistics: bool  # false in all but one of the programs that share weights across threads
    # The gradients of the loss, set before `backward`. An input's is None where nothing before it learns.
    input_gradients: list[Buffer | None] = field(default_factory=list)
    output_gradient: Buffer | None = None
    gradients: dict[str, np.ndarray] = field(default_factory=dict)
    _scratch: dict[str, np.ndarray] = field(default_factory=dict)
    _parts: dict[int, dict[str, np.ndarray]] = field(default_factory=dict)  # their scratch, by their first feature

    @property
    def x(self) -> np.ndarray:
        return self.inputs[0].data

    @property
    def y(self) -> np.ndarray:
        return self.output.data

    @property
    def dx(self) -> np.ndarray:
        assert self.input_gradients[0]
        return self.input_gradients[0].data

    @property
    def dy(self) -> np.ndarray:
        assert self.output_gradient
        return self.output_gradient.data

    def scratch(self, name: str, shape: tuple[int, ...] | None = None, dtype: DTypeLike | None = None) -> np.ndarray:
        """Working space, zero at first and shaped like `y` by default. A name gives the same array each time."""
        if name not in self._scratch:
            self._scratch[name] = aligned(shape or self.y.shape, dtype or self.y.dtype)
        return self._scratch[name]

    def part(self, places: slice) -> "Site":
        """For some of the features, and an operation that has no use for the row of ones."""

        def cut(buffer: Buffer) -> Buffer:
            return Buffer(buffer.whole[:, places.start : places.stop + 1])

        return replace(
            self,
            inputs=list(map(cut, self.inputs)),
            output=cut(self.output),
            input_gradients=[own and cut(own) for own in self.input_gradients],
            output_gradient=self.output_gradient and cut(self.output_gradient),
            _scratch=self._parts.setdefault(places.start, {}),
        )

    def number(self, value: float) -> np.ndarray:
        """A constant as a 0-d array, which NumPy need not convert at every call."""
        return np.array(value, self.y.dtype)
