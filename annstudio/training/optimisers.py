"""Optimisers: the calls that turn gradients into a step, on flat vectors.

Moments are kept as plain decaying sums. The factors that would make them means, and Adam's bias correction, are
folded into each step's rate and epsilon, which saves two passes over the weights.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial as call

import numpy as np

from annstudio.engine.site import Call, aligned
from annstudio.training.settings import Settings

MOMENTUM = 0.9
SQUARES = {"rmsprop": 0.99, "adam": 0.95}  # how slowly each forgets squared gradients
EPSILON = 1e-8

_STEEP = 1e30  # a weight times this, clipped, is its sign in half the time that `np.sign` takes
_PIECE = 2**15  # weights updated at a time, so that all the passes over them run in cache


@dataclass(frozen=True)
class Vectors:
    """Flat vectors of one length."""

    weights: np.ndarray
    gradients: np.ndarray
    velocity: np.ndarray
    squares: np.ndarray
    regularised: np.ndarray  # 1 where regularisation applies
    more_gradients: np.ndarray  # (n, length), from the rest of the batch


class Optimiser:
    """Before each step, copy that step's row of `coefficients_for` into `coefficients`; then run each of `lanes`."""

    def __init__(self, settings: Settings, vectors: Vectors, lanes: int) -> None:
        self._settings = settings
        self.coefficients = np.zeros(3, vectors.weights.dtype)
        self.lanes: list[list[Call]] = [[] for _ in range(lanes)]
        size = len(vectors.weights)
        pieces = lanes * max(1, round(size / _PIECE / lanes))
        piece = -(-size // (16 * pieces)) * 16
        works = aligned((lanes, piece), vectors.weights.dtype)
        for index, start in enumerate(range(0, size, piece)):
            part = Vectors(*(vector[..., start : start + piece] for vector in vars(vectors).values()))
            lane = index * lanes // pieces
            work = works[lane, : len(part.weights)]
            self.lanes[lane] += [call(np.add, part.gradients, more, part.gradients) for more in part.more_gradients]
            self.lanes[lane] += [*self._regularise(part, work), *self._descend(part, work)]

    def coefficients_for(self, steps: np.ndarray, rates: np.ndarray) -> np.ndarray:
        """(steps, 3): the factor on the step's direction, epsilon, and minus the share of each weight that decays."""
        name = self._settings.optimizer
        table = np.empty((len(steps), 3), self.coefficients.dtype)
        sum_to_mean: float | np.ndarray = 1.0
        root_sum_to_mean: float | np.ndarray = (1 - SQUARES.get(name, 0)) ** 0.5
        if name == "adam":
            sum_to_mean = (1 - MOMENTUM) / (1 - MOMENTUM ** (steps + 1))
            root_sum_to_mean = root_sum_to_mean / np.sqrt(1 - SQUARES[name] ** (steps + 1))
        table[:, 0] = rates * sum_to_mean / root_sum_to_mean
        table[:, 1] = EPSILON / root_sum_to_mean
        table[:, 2] = -np.minimum(rates * self._settings.weight_decay, 1)
        return table

    def _regularise(self, part: Vectors, work: np.ndarray) -> Iterator[Call]:
        """The loss gains l1 * sum(|w|) + l2 / 2 * sum(w²); decay acts on the weights directly."""
        settings, weights, gradients = self._settings, part.weights, part.gradients
        if settings.l1:
            yield call(np.multiply, weights, np.array(_STEEP, work.dtype), work)
            yield call(np.minimum, work, settings.l1 * part.regularised, out=work)
            yield call(np.maximum, work, -settings.l1 * part.regularised, out=work)
            yield call(np.add, gradients, work, gradients)
        if settings.l2:
            yield call(np.multiply, weights, settings.l2 * part.regularised, work)
            yield call(np.add, gradients, work, gradients)
        if settings.weight_decay:
            yield call(np.multiply, weights, part.regularised, work)
            yield call(np.multiply, work, self.coefficients[2, ...], work)
            yield call(np.add, weights, work, weights)

    def _descend(self, part: Vectors, work: np.ndarray) -> Iterator[Call]:
        name, direction = self._settings.optimizer, part.gradients
        rate, epsilon = self.coefficients[0, ...], self.coefficients[1, ...]
        if name in ("momentum", "adam"):
            yield call(np.multiply, part.velocity, np.array(MOMENTUM, work.dtype), part.velocity)
            yield call(np.add, part.velocity, part.gradients, part.velocity)
            direction = part.velocity
        if name in SQUARES:
            yield call(np.square, part.gradients, work)
            yield call(np.multiply, part.squares, np.array(SQUARES[name], work.dtype), part.squares)
            yield call(np.add, part.squares, work, part.squares)
            yield call(np.sqrt, part.squares, work)
            yield call(np.add, work, epsilon, work)
            yield call(np.divide, direction, work, work)
            direction = work
        yield call(np.multiply, direction, rate, work)
        yield call(np.subtract, part.weights, work, part.weights)
