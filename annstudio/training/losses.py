"""Losses. Outputs and targets are (..., outputs, rows); a loss is a mean over rows."""

from collections.abc import Iterator, Sequence
from functools import partial as call

import numpy as np

from annstudio.engine.graph import Graph, Value
from annstudio.engine.site import Call

_SUREST = 1e-7  # float32 cannot tell a probability nearer to 1 than this


class Loss:
    name: str

    def per_row(self, outputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """(..., rows)."""
        raise NotImplementedError

    def start(self, graph: Graph) -> Value:
        """The value whose gradient is `slope * (outputs - targets)`, and where backpropagation begins."""
        return graph.steps[-1].inputs[0]

    def slope(self, outputs: int) -> float:
        return 1.0

    def gradient(self, outputs: np.ndarray, targets: np.ndarray, out: np.ndarray, rows: int) -> Iterator[Call]:
        yield call(np.subtract, outputs, targets, out)
        yield call(np.multiply, out, np.array(self.slope(outputs.shape[-2]) / rows, out.dtype), out)


class CrossEntropy(Loss):
    """Minus the log of the right class's probability. Through a sigmoid or softmax, its gradient is just p - y."""

    name = "cross-entropy"

    def per_row(self, outputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
        two_classes = outputs.shape[-2] == 1
        right = 1 - np.abs(outputs - targets)[..., 0, :] if two_classes else (outputs * targets).sum(-2)
        return -np.log(np.maximum(right, _SUREST))


class SquaredError(Loss):
    name = "mean squared error"

    def per_row(self, outputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return np.square(outputs - targets).mean(-2)

    def start(self, graph: Graph) -> Value:
        return graph.output

    def slope(self, outputs: int) -> float:
        return 2 / outputs


class AbsoluteError(Loss):
    """Over the targets that are known: a forecast from near the end of its series has only the first few."""

    name = "mean absolute error"

    def per_row(self, outputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return np.nanmean(np.abs(outputs - targets), -2)

    def start(self, graph: Graph) -> Value:
        return graph.output

    def gradient(self, outputs: np.ndarray, targets: np.ndarray, out: np.ndarray, rows: int) -> Iterator[Call]:
        below = np.empty_like(out)
        yield call(np.greater, outputs, targets, out)  # both are false for a gap
        yield call(np.less, outputs, targets, below)
        yield call(np.subtract, out, below, out)
        yield call(np.multiply, out, np.array(1 / outputs.shape[-2] / rows, out.dtype), out)


class Huber(Loss):
    """Half the squared error up to an error of 1, and straight beyond. Over the targets that are known."""

    name = "Huber loss"

    def per_row(self, outputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
        errors = np.abs(outputs - targets)
        return np.nanmean(np.where(errors < 1, errors**2 / 2, errors - 0.5), -2)

    def start(self, graph: Graph) -> Value:
        return graph.output

    def gradient(self, outputs: np.ndarray, targets: np.ndarray, out: np.ndarray, rows: int) -> Iterator[Call]:
        yield call(np.subtract, outputs, targets, out)
        yield call(out.clip, -1, 1, out)
        yield call(np.nan_to_num, out, False)
        yield call(np.multiply, out, np.array(1 / outputs.shape[-2] / rows, out.dtype), out)


class KnownSquaredError(SquaredError):
    """Over the targets that are known."""

    def per_row(self, outputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return np.nanmean(np.square(outputs - targets), -2)

    def gradient(self, outputs: np.ndarray, targets: np.ndarray, out: np.ndarray, rows: int) -> Iterator[Call]:
        yield from super().gradient(outputs, targets, out, rows)
        yield call(np.nan_to_num, out, False)


class HalfSquaredError(KnownSquaredError):
    """The textbooks' ½ Σ (a - y)², whose slope is just a - y."""

    name = "half squared error"

    def per_row(self, outputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return np.nansum(np.square(outputs - targets), -2) / 2

    def slope(self, outputs: int) -> float:
        return 1.0


class MeanOfLosses(Loss):
    """Each over its own stretch of the outputs. Those that start at the outputs must have no activation."""

    def __init__(self, parts: Sequence[tuple[Loss, slice]]) -> None:
        self.parts = parts
        self.name = " and ".join(dict.fromkeys(loss.name for loss, _ in parts))

    def per_row(self, outputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return np.mean([loss.per_row(outputs[..., own, :], targets[..., own, :]) for loss, own in self.parts], 0)

    def gradient(self, outputs: np.ndarray, targets: np.ndarray, out: np.ndarray, rows: int) -> Iterator[Call]:
        for loss, own in self.parts:
            yield from loss.gradient(
                outputs[..., own, :], targets[..., own, :], out[..., own, :], rows * len(self.parts)
            )


class PerceptronRule(Loss):
    """w += rate * (y - p) * x. A sign has no slope, so the rule passes over it. The loss is the share of mistakes."""

    name = "the perceptron rule"

    def per_row(self, outputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return np.abs(outputs - targets)[..., 0, :]


# By their names in the settings. A few wild targets sway these less than they do the squared error.
ROBUST: dict[str, Loss] = {"absolute_error": AbsoluteError(), "huber": Huber()}
DISTANCES = {"squared_error": SquaredError(), "half_squared_error": HalfSquaredError()} | ROBUST
