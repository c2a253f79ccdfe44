"""Activation functions, each beside its slope."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial as call

import numpy as np

from annstudio.engine.columns import blocks
from annstudio.engine.graph import Operation
from annstudio.engine.shapes import Features
from annstudio.engine.site import Buffer, Call, Site, run

LEAK = 0.01


def _linear(at: Site) -> Iterator[Call]:
    yield call(np.copyto, at.y, at.x)


def _linear_slope(at: Site, out: np.ndarray) -> Iterator[Call]:
    yield call(out.fill, 1)


def _sigmoid(at: Site) -> Iterator[Call]:
    """1 / (1 + exp(-x)) = (1 + tanh(x/2)) / 2, which is quicker and cannot overflow."""
    half = at.number(0.5)
    yield call(np.multiply, at.x, half, at.y)
    yield call(np.tanh, at.y, at.y)
    yield call(np.multiply, at.y, half, at.y)
    yield call(np.add, at.y, half, at.y)


def _sigmoid_slope(at: Site, out: np.ndarray) -> Iterator[Call]:
    yield call(np.subtract, at.number(1), at.y, out)
    yield call(np.multiply, out, at.y, out)


def _tanh(at: Site) -> Iterator[Call]:
    yield call(np.tanh, at.x, at.y)


def _tanh_slope(at: Site, out: np.ndarray) -> Iterator[Call]:
    yield call(np.square, at.y, out)
    yield call(np.subtract, at.number(1), out, out)


def _relu(at: Site) -> Iterator[Call]:
    yield call(np.maximum, at.x, at.scratch("zeros"), out=at.y)  # against a scalar it takes three times as long


def _relu_slope(at: Site, out: np.ndarray) -> Iterator[Call]:
    positive = at.scratch("positive", dtype=bool)
    yield call(np.greater, at.x, at.number(0), positive)
    yield call(np.copyto, out, positive)


def _leaky_relu(at: Site) -> Iterator[Call]:
    yield call(np.multiply, at.x, at.number(LEAK), at.y)
    yield call(np.maximum, at.x, at.y, out=at.y)


def _leaky_relu_slope(at: Site, out: np.ndarray) -> Iterator[Call]:
    yield from _relu_slope(at, out)
    yield call(np.maximum, out, np.full_like(out, LEAK), out=out)


def _elu(at: Site) -> Iterator[Call]:
    yield call(np.minimum, at.x, at.scratch("zeros"), out=at.y)
    yield call(np.exp, at.y, at.scratch("slope"))
    yield call(np.subtract, at.scratch("slope"), at.number(1), at.y)
    yield call(np.maximum, at.x, at.y, out=at.y)


def _elu_slope(at: Site, out: np.ndarray) -> Iterator[Call]:
    yield call(np.copyto, out, at.scratch("slope"))


def _silu(at: Site) -> Iterator[Call]:
    """x * sigmoid(x) = (x/2) * (1 + tanh(x/2))."""
    doubled = at.scratch("twice the sigmoid")
    yield call(np.multiply, at.x, at.number(0.5), at.y)
    yield call(np.tanh, at.y, doubled)
    yield call(np.add, doubled, at.number(1), doubled)
    yield call(np.multiply, at.y, doubled, at.y)


def _silu_slope(at: Site, out: np.ndarray) -> Iterator[Call]:
    """sigmoid + y * (1 - sigmoid)."""
    doubled = at.scratch("twice the sigmoid")
    yield call(np.subtract, at.number(2), doubled, out)
    yield call(np.multiply, out, at.y, out)
    yield call(np.add, out, doubled, out)
    yield call(np.multiply, out, at.number(0.5), out)


def _sign(at: Site) -> Iterator[Call]:
    """The perceptron's unit: it fires (1) when the sum is positive, and otherwise stays at 0."""
    yield from _relu_slope(at, at.y)


def _sign_slope(at: Site, out: np.ndarray) -> Iterator[Call]:
    yield call(out.fill, 0)


FUNCTIONS: dict[str, tuple[Callable[[Site], Iterator[Call]], Callable[[Site, np.ndarray], Iterator[Call]]]] = {
    "linear": (_linear, _linear_slope),
    "sigmoid": (_sigmoid, _sigmoid_slope),
    "tanh": (_tanh, _tanh_slope),
    "relu": (_relu, _relu_slope),
    "leaky_relu": (_leaky_relu, _leaky_relu_slope),
    "elu": (_elu, _elu_slope),
    "silu": (_silu, _silu_slope),
    "sign": (_sign, _sign_slope),
}


@dataclass(frozen=True)
class Activate(Operation):
    function: str

    def forward(self, at: Site) -> Iterator[Call]:
        return FUNCTIONS[self.function][0](at)

    def backward(self, at: Site) -> Iterator[Call]:
        yield from FUNCTIONS[self.function][1](at, at.dx)
        yield call(np.multiply, at.dx, at.dy, at.dx)


@dataclass(frozen=True)
class Softmax(Operation):
    def forward(self, at: Site) -> Iterator[Call]:
        total = at.scratch("total", at.y[:, :1].shape)
        yield call(np.maximum.reduce, at.x, 1, None, total, True)
        yield call(np.subtract, at.x, total, at.y)  # so that exp cannot overflow
        yield call(np.exp, at.y, at.y)
        yield call(np.add.reduce, at.y, 1, None, total, True)
        yield call(np.divide, at.y, total, at.y)

    def backward(self, at: Site) -> Iterator[Call]:
        """dx = y * (dy - sum(y * dy))."""
        dx, total = at.dx, at.scratch("total")
        yield call(np.multiply, at.y, at.dy, dx)
        yield call(np.add.reduce, dx, 1, None, total, True)
        yield call(np.subtract, at.dy, total, dx)
        yield call(np.multiply, dx, at.y, dx)


def named(function: str) -> Activate | Softmax:
    return Softmax() if function == "softmax" else Activate(function)


@dataclass(frozen=True)
class Heads(Operation):
    """An activation of its own for each stretch of the features."""

    parts: tuple[tuple[str, int], ...]  # each one's function and size

    @property
    def stretches(self) -> list[tuple[Activate | Softmax, slice]]:
        places = blocks(size for _, size in self.parts)
        return [(named(function), own) for (function, _), own in zip(self.parts, places, strict=True)]

    def forward(self, at: Site) -> Iterator[Call]:
        for operation, places in self.stretches:
            yield from operation.forward(at.part(places))

    def backward(self, at: Site) -> Iterator[Call]:
        for operation, places in self.stretches:
            yield from operation.backward(at.part(places))


def curve(function: str, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An activation's values and slopes at the points x (n,), from the same calls that train."""
    given, result = (Buffer.new(1, Features(1), len(x), np.float64) for _ in range(2))
    given.data[...] = x
    at = Site([given], result, {}, None, (), False)
    values, slopes = FUNCTIONS[function]
    run([*values(at), *slopes(at, at.scratch("curve"))])
    return result.data.ravel(), at.scratch("curve").ravel()
