"""The operations of networks over features, each derivative beside its operation."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial as call

import numpy as np

from annstudio.engine.graph import Operation, Parameter
from annstudio.engine.shapes import NOUNS, Features, Shape
from annstudio.engine.site import Call, Site, by_channel, product
from annstudio.errors import StudioError

_MASKS = 2**14


class NeedsFeatures(StudioError):
    """A picture or a sequence reached an operation that takes a list of numbers."""


def _features(shape: Shape) -> Shape:
    if shape.kind != "features":
        raise NeedsFeatures(f"This layer takes a list of numbers, but it is given {NOUNS[shape.kind]}.")
    return shape


@dataclass(frozen=True)
class Affine(Operation):
    """y = W x + b."""

    units: int
    gain: float = 1.0  # the starting weights' standard deviation is gain / sqrt(inputs)

    def shape(self, *inputs: Shape) -> Shape:
        _features(inputs[0])
        return Features(self.units)

    def parameters(self, *inputs: Shape) -> list[Parameter]:
        features = inputs[0].channels
        return [Parameter("weights", (self.units, features + 1), spread=self.gain / features**0.5)]

    def products(self, *inputs: Shape) -> int:
        return self.units * inputs[0].channels

    def forward(self, at: Site) -> Iterator[Call]:
        yield product(at.weights["weights"], at.inputs[0].whole, at.y)

    def backward(self, at: Site) -> Iterator[Call]:
        yield product(at.dy, at.inputs[0].whole.mT, at.gradients["weights"])
        if gradient := at.input_gradients[0]:
            yield product(at.weights["weights"].mT, at.dy, gradient.whole)


@dataclass(frozen=True)
class Scale(Operation):
    """y = pace * scales * x: a learned factor for each feature, which starts at 1 and moves `pace` times as fast."""

    pace: float
    keeps_layout = True

    def shape(self, *inputs: Shape) -> Shape:
        return _features(inputs[0])

    def parameters(self, *inputs: Shape) -> list[Parameter]:
        return [Parameter("scales", inputs[0], start=1 / self.pace, shrinks=True)]

    def origins(self, *inputs: list[int]) -> list[int]:
        return inputs[0]

    def forward(self, at: Site) -> Iterator[Call]:
        factors = at.scratch("factors", at.inputs[0].whole.shape[:2])
        factors[:, -1] = 1  # taking in the row of ones keeps the buffers contiguous
        yield call(np.multiply, at.weights["scales"], at.number(self.pace), factors[:, :-1])
        yield call(np.multiply, at.inputs[0].whole, factors[..., None], at.output.whole)

    def backward(self, at: Site) -> Iterator[Call]:
        yield call(np.einsum, "mfb,mfb->mf", at.x, at.dy, out=at.gradients["scales"])
        yield call(np.multiply, at.gradients["scales"], at.number(self.pace), at.gradients["scales"])
        if (gradient := at.input_gradients[0]) and at.output_gradient:
            yield call(np.multiply, at.output_gradient.whole, at.scratch("factors")[..., None], gradient.whole)


@dataclass(frozen=True)
class Drop(Operation):
    """Silences a random share of the values in training, and enlarges the rest so that their mean is kept."""

    share: float

    def origins(self, *inputs: list[int]) -> list[int]:
        return inputs[0]

    def forward(self, at: Site) -> Iterator[Call]:
        yield self._masked(at, at.x, at.y)

    def backward(self, at: Site) -> Iterator[Call]:
        yield self._masked(at, at.dy, at.dx)

    def _masked(self, at: Site, source: np.ndarray, out: np.ndarray) -> Call:
        if not at.clock:
            return call(np.copyto, out, source)
        mask = _chance(
            at, lambda rng, count: (rng.random(count, np.float32) >= self.share) / np.float32(1 - self.share)
        )
        return lambda: np.multiply(source, mask(), out)


@dataclass(frozen=True)
class Jitter(Operation):
    """Adds Gaussian noise of this standard deviation in training."""

    spread: float

    def origins(self, *inputs: list[int]) -> list[int]:
        return inputs[0]

    def forward(self, at: Site) -> Iterator[Call]:
        if at.clock:
            x, y, noise = at.x, at.y, _chance(at, lambda rng, count: rng.normal(0, self.spread, count))
            yield lambda: np.add(x, noise(), y)
        else:
            yield call(np.copyto, at.y, at.x)

    def backward(self, at: Site) -> Iterator[Call]:
        yield call(np.copyto, at.dx, at.dy)


def _chance(at: Site, draw: Callable[[np.random.Generator, int], np.ndarray]) -> Callable[[], np.ndarray]:
    """Each step's draw is a random window on one long draw, since drawing it anew costs more than the layer."""
    assert at.clock
    clock, size, shape = at.clock, at.y.size, at.y.shape
    rng = np.random.default_rng(at.seed)
    starts = rng.permutation(_MASKS)
    long = at.scratch("mask", (size + _MASKS,))
    long[...] = draw(rng, len(long))
    return lambda: long[starts[clock.step % _MASKS] :][:size].reshape(shape)


def _alike(inputs: tuple[Shape, ...], done: str) -> Shape:
    if len(set(inputs)) > 1:
        sizes = " and ".join(map(str, inputs))
        raise StudioError(f"Only things of one size can be {done}, but these have sizes {sizes}.")
    return inputs[0]


def _folded(combine: np.ufunc, values: list[np.ndarray], out: np.ndarray) -> Iterator[Call]:
    """Two or more."""
    total, *others = values
    for other in others:
        yield call(combine, total, other, out)
        total = out


@dataclass(frozen=True)
class Add(Operation):
    def shape(self, *inputs: Shape) -> Shape:
        return _alike(inputs, "added")

    def forward(self, at: Site) -> Iterator[Call]:
        return _folded(np.add, [given.data for given in at.inputs], at.y)

    def backward(self, at: Site) -> Iterator[Call]:
        for gradient in filter(None, at.input_gradients):
            yield call(np.copyto, gradient.data, at.dy)


@dataclass(frozen=True)
class Multiply(Operation):
    def shape(self, *inputs: Shape) -> Shape:
        return _alike(inputs, "multiplied")

    def forward(self, at: Site) -> Iterator[Call]:
        return _folded(np.multiply, [given.data for given in at.inputs], at.y)

    def backward(self, at: Site) -> Iterator[Call]:
        for place, gradient in enumerate(at.input_gradients):
            if gradient:
                others = [given.data for other, given in enumerate(at.inputs) if other != place]
                yield from _folded(np.multiply, [at.dy, *others], gradient.data)


@dataclass(frozen=True)
class Join(Operation):
    """Lays features, or the channels of pictures or sequences, one after another."""

    def shape(self, *inputs: Shape) -> Shape:
        if len({shape.with_channels(0) for shape in inputs}) > 1:
            sizes = " and ".join(map(str, inputs))
            pictures = any(shape.kind == "picture" for shape in inputs)
            alike = "pictures of one width and height" if pictures else "sequences of one length"
            raise StudioError(f"Only {alike} can be joined, but these have sizes {sizes}.")
        return inputs[0].with_channels(sum(shape.channels for shape in inputs))

    def origins(self, *inputs: list[int]) -> list[int]:
        return [origin for own in inputs for origin in own]

    def forward(self, at: Site) -> Iterator[Call]:
        for given, part in zip(at.inputs, self._parts(at, at.y), strict=True):
            yield call(np.copyto, part, by_channel(given.data))

    def backward(self, at: Site) -> Iterator[Call]:
        for gradient, part in zip(at.input_gradients, self._parts(at, at.dy), strict=True):
            if gradient:
                yield call(np.copyto, by_channel(gradient.data), part)

    def _parts(self, at: Site, joined: np.ndarray) -> list[np.ndarray]:
        ends = np.cumsum([by_channel(given.data).shape[2] for given in at.inputs])
        return np.split(by_channel(joined), ends[:-1], axis=2)
