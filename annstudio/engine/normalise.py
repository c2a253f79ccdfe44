"""Batch normalisation, and layer normalisation."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial as call

import numpy as np

from annstudio.engine.graph import Operation, Parameter
from annstudio.engine.shapes import Shape
from annstudio.engine.site import Call, Site, by_channel
from annstudio.errors import StudioError

EPSILON = 1e-5
_FORGETTING = 0.1


@dataclass(frozen=True)
class Normalise(Operation):
    """y = scale * (x - mean) / sqrt(variance + EPSILON) + shift, for each feature or channel.

    Training uses the batch's own mean and variance; prediction uses their running averages.
    """

    def parameters(self, *inputs: Shape) -> list[Parameter]:
        shape = (inputs[0].channels,)
        return [
            Parameter("scale", shape, start=1),
            Parameter("shift", shape),
            Parameter("mean", shape, learned=False),
            Parameter("variance", shape, start=1, learned=False),
        ]

    def origins(self, *inputs: list[int]) -> list[int]:
        return inputs[0]

    def forward(self, at: Site) -> Iterator[Call]:
        x, y = by_channel(at.x), by_channel(at.y)
        centred, inverse, factor = at.scratch("centred", x.shape), _vector(at, "inverse"), _vector(at, "factor")
        if at.clock:
            mean, variance, share = _vector(at, "mean"), _vector(at, "variance"), _share(at)
            yield from _sum_of_products(at, x, np.full(x.shape[-1], share), mean)
            yield call(np.subtract, x, _spread(mean), centred)
            yield from _sum_of_products(at, centred, centred, variance)
            yield call(np.multiply, variance, share, variance)
            if at.keeps_statistics:
                yield from _keep_statistics(at)
        else:
            variance = at.weights["variance"]
            yield call(np.subtract, x, _spread(at.weights["mean"]), centred)
        yield call(np.add, variance, at.number(EPSILON), inverse)
        yield call(np.power, inverse, at.number(-0.5), inverse)
        yield call(np.multiply, inverse, at.weights["scale"], factor)
        yield call(np.multiply, centred, _spread(factor), y)
        yield call(np.add, y, _spread(at.weights["shift"]), y)

    def backward(self, at: Site) -> Iterator[Call]:
        dy, centred, inverse = by_channel(at.dy), at.scratch("centred"), at.scratch("inverse")
        d_scale, d_shift = at.gradients["scale"], at.gradients["shift"]
        yield from _sum_of_products(at, dy, np.ones(dy.shape[-1], dy.dtype), d_shift)
        yield from _sum_of_products(at, dy, centred, d_scale)
        yield call(np.multiply, d_scale, inverse, d_scale)
        if not at.input_gradients[0]:
            return
        dx = by_channel(at.dx)
        if at.clock:  # each value also moved the batch's mean and variance
            pull, share = _vector(at, "pull"), _share(at)
            yield call(np.multiply, d_scale, inverse, pull)
            yield call(np.multiply, pull, share, pull)
            yield call(np.multiply, centred, _spread(pull), dx)
            yield call(np.subtract, dy, dx, dx)
            yield call(np.multiply, d_shift, share, pull)
            yield call(np.subtract, dx, _spread(pull), dx)
        yield call(np.multiply, dx if at.clock else dy, _spread(at.scratch("factor")), dx)


@dataclass(frozen=True)
class Standardise(Operation):
    """As Normalise, with the mean and variance of a row's own features, or of one pixel's or step's channels."""

    def shape(self, *inputs: Shape) -> Shape:
        if inputs[0].channels < 2:
            raise StudioError("It compares a row's features or channels with each other, but it is given only one.")
        return inputs[0]

    def parameters(self, *inputs: Shape) -> list[Parameter]:
        return [Parameter("scale", (inputs[0].channels,), start=1), Parameter("shift", (inputs[0].channels,))]

    def forward(self, at: Site) -> Iterator[Call]:
        x, y = by_channel(at.x), by_channel(at.y)
        z, inverse = at.scratch("z", x.shape), at.scratch("inverse", x[:, :, :1].shape)
        yield from _mean_over_channels(at, x, inverse)
        yield call(np.subtract, x, inverse, z)
        yield call(np.square, z, y)
        yield from _mean_over_channels(at, y, inverse)
        yield call(np.add, inverse, at.number(EPSILON), inverse)
        yield call(np.power, inverse, at.number(-0.5), inverse)
        yield call(np.multiply, z, inverse, z)
        yield call(np.multiply, z, _spread(at.weights["scale"]), y)
        yield call(np.add, y, _spread(at.weights["shift"]), y)

    def backward(self, at: Site) -> Iterator[Call]:
        """dx = (dz - mean(dz) - z * mean(dz * z)) / deviation."""
        dy, z, inverse = by_channel(at.dy), at.scratch("z"), at.scratch("inverse")
        yield from _sum_of_products(at, dy, np.ones(dy.shape[-1], dy.dtype), at.gradients["shift"])
        yield from _sum_of_products(at, dy, z, at.gradients["scale"])
        if not at.input_gradients[0]:
            return
        dx, work, mean = by_channel(at.dx), at.scratch("work", z.shape), at.scratch("mean", inverse.shape)
        yield call(np.multiply, dy, _spread(at.weights["scale"]), dx)
        yield call(np.multiply, dx, z, work)
        yield from _mean_over_channels(at, work, mean)
        yield call(np.multiply, z, mean, work)
        yield from _mean_over_channels(at, dx, mean)
        yield call(np.subtract, dx, mean, dx)
        yield call(np.subtract, dx, work, dx)
        yield call(np.multiply, dx, inverse, dx)


def _mean_over_channels(at: Site, values: np.ndarray, out: np.ndarray) -> Iterator[Call]:
    yield call(np.add.reduce, values, 2, None, out, True)
    yield call(np.multiply, out, at.number(1 / values.shape[2]), out)


def _vector(at: Site, name: str) -> np.ndarray:
    """(members, channels)."""
    return at.scratch(name, at.weights["scale"].shape)


def _spread(vector: np.ndarray) -> np.ndarray:
    return vector[:, None, :, None]


def _share(at: Site) -> np.ndarray:
    """One over the number of values that a channel has in the batch."""
    return at.number(at.weights["scale"].size / at.y.size)


def _sum_of_products(at: Site, a: np.ndarray, b: np.ndarray, out: np.ndarray) -> Iterator[Call]:
    rows = at.scratch("rows", a.shape[:3])
    yield call(np.vecdot, a, b, rows)
    yield call(np.add.reduce, rows, 1, None, out)


def _keep_statistics(at: Site) -> Iterator[Call]:
    assert at.clock
    clock, rate, change = at.clock, at.number(1), _vector(at, "change")
    # A plain mean at first, so that a short run is not left with the starting values.
    yield lambda: rate.fill(max(_FORGETTING, 1 / (clock.step + 1)))
    for name in ("mean", "variance"):
        yield call(np.subtract, at.scratch(name), at.weights[name], change)
        yield call(np.multiply, change, rate, change)
        yield call(np.add, at.weights[name], change, at.weights[name])
