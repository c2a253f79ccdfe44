"""The loss over a plane of weights, and descent across it by the optimisers that training uses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annstudio.engine.cores import computing
from annstudio.engine.evaluator import Evaluator
from annstudio.engine.program import Program
from annstudio.engine.site import run
from annstudio.insight.vitals import gradient_calls
from annstudio.progress import Progress, silent
from annstudio.training.learner import Objective
from annstudio.training.optimisers import Optimiser, Vectors
from annstudio.training.settings import Settings

STEPS = 200
_FINEST, _COARSEST = 81, 15  # places along a side
_PRODUCTS = 2**30  # what the grid may cost
_MOST_AT_ONCE, _WEIGHTS_AT_ONCE = 128, 2**22
_FAR = 1e6  # a place this far out has blown up


@dataclass(frozen=True, eq=False)
class Terrain:
    """The weights at a place (2,) are `origin + place @ axes`. The axes (2, size) are orthonormal."""

    objective: Objective
    rows: np.ndarray
    origin: np.ndarray
    axes: np.ndarray
    corners: np.ndarray  # (2, 2): the lowest place on show, and the highest

    def places(self, weights: np.ndarray) -> np.ndarray:
        """Of the shadows that weights (..., size) cast on the plane."""
        with computing():
            return (weights - self.origin) @ self.axes.T

    def losses(self, places: np.ndarray, progress: Progress = silent) -> np.ndarray:
        """(n,) for places (n, 2), each of which is run as if it were a member."""
        objective, count = self.objective, max(1, min(_MOST_AT_ONCE, _WEIGHTS_AT_ONCE // len(self.origin), len(places)))
        weights, wanted = np.zeros((count, len(self.origin)), np.float32), objective.wanted(self.rows)
        evaluate = Evaluator(objective.graph, weights, objective.inputs, len(self.rows), shared=True, apart=True)
        losses = np.empty(len(places))
        with computing():
            for start in range(0, len(places), count):
                progress(start / len(places), "Surveying the loss")
                part = places[start : start + count].astype(np.float32)
                weights[: len(part)] = self.origin + part @ self.axes
                outputs = evaluate(self.rows[None])[: len(part)]
                losses[start : start + count] = objective.loss.per_row(outputs, wanted).mean(1)
        return losses

    def survey(self, progress: Progress = silent) -> np.ndarray:
        """(up, across): the loss on an even grid from corner to corner."""
        graph = self.objective.graph
        cost = len(self.rows) * (graph.products + 40 * graph.row_size)
        side = int(np.clip((_PRODUCTS / cost) ** 0.5, _COARSEST, _FINEST))
        places = np.stack(np.meshgrid(*np.linspace(self.corners[0], self.corners[1], side).T), -1)
        return self.losses(places.reshape(-1, 2), progress).reshape(side, side)

    def descent(self, start: np.ndarray, settings: Settings, progress: Progress = silent) -> np.ndarray:
        """(STEPS + 1, 2), or fewer if it blows up: the path of an optimiser that may move only within the plane."""
        objective, batch = self.objective, settings.batch(len(self.rows))
        weights, gradients = np.zeros((2, 1, len(self.origin)), np.float32)
        rows, program = np.zeros((1, batch), np.intp), Program(objective.graph, weights, batch)
        wanted = objective.wanted(self.rows[None, :batch])
        calls = objective.inputs.gather(rows, program.input.whole) + program.forward
        calls += gradient_calls(objective, program, wanted, gradients)
        place, slope, velocity, squares, regularised = np.zeros((5, 2), np.float32)
        optimiser = Optimiser(settings, Vectors(place, slope, velocity, squares, regularised, np.zeros((0, 2))), 1)
        rng, place[:] = np.random.default_rng(settings.seed), start
        order = np.concatenate([rng.permutation(self.rows) for _ in range(1 + STEPS * batch // len(self.rows))])
        path, rates = [place.copy()], np.full(STEPS, settings.learning_rate)
        with computing():
            for step, coefficients in enumerate(optimiser.coefficients_for(np.arange(STEPS), rates)):
                progress(step / STEPS, "Racing")
                weights[0], rows[0] = self.origin + place @ self.axes, order[step * batch : (step + 1) * batch]
                wanted[...], optimiser.coefficients[...] = objective.wanted(rows), coefficients
                run(calls)
                slope[:] = self.axes @ gradients[0]
                run(optimiser.lanes[0])
                if not abs(place).max() < _FAR:
                    break
                path.append(place.copy())
        return np.array(path)


def over_two_weights(
    objective: Objective, rows: np.ndarray, weights: np.ndarray, which: Sequence[int], path: np.ndarray
) -> Terrain:
    """The others are held as they are in `weights`. It is wide enough for a `path` (moments, size)."""
    axes = np.zeros((2, len(weights)), np.float32)
    axes[[0, 1], which] = 1
    places = np.vstack([path[:, which], weights[None, which]])
    reach = np.maximum(np.ptp(places, axis=0) / 2, 2)
    corners = np.array([places.min(0) - reach, places.max(0) + reach])
    return Terrain(objective, rows, weights * (1 - axes.sum(0)), axes, corners)


def loss_without(objective: Objective, rows: np.ndarray, weights: np.ndarray, which: int) -> float:
    """With one of the weights set to 0."""
    axes = np.zeros((2, len(weights)), np.float32)
    axes[0, which] = 1
    return float(Terrain(objective, rows, weights, axes, np.zeros((2, 2))).losses(np.array([[-weights[which], 0]]))[0])


def through_run(objective: Objective, rows: np.ndarray, path: np.ndarray) -> tuple[Terrain, float]:
    """The plane that holds the start and the end of a path (moments, size), and most of its straying from that line.

    With the share of the path's variance that lies in it. Running statistics, such as batch norm's, are no weights
    to descend on, and are held as they ended.
    """
    learned = objective.graph.learned()
    path = np.where(learned, path, path[-1])
    moves, rng = path - path[0], np.random.default_rng(0)
    with computing():
        length = float(np.linalg.norm(moves[-1])) or 1
        strays = moves - np.outer(moves @ moves[-1] / length, moves[-1] / length)
        mix = np.linalg.eigh(strays @ strays.T).eigenvectors[:, -1]
        ways = np.column_stack([moves[-1], mix @ strays * np.copysign(1, mix.sum())])
        ways += 1e-6 * length * learned[:, None] * rng.standard_normal(ways.shape)  # a straight path has no detour
        basis, sizes = np.linalg.qr(ways)
        axes = (basis * np.sign(sizes.diagonal())).T.astype(np.float32)
        places, whole = moves @ axes.T, float(moves.var(0).sum())
    margin = np.array([0.3, 0.4]) * (np.ptp(places, axis=0).max() or 1)
    corners = np.array([places.min(0) - margin, places.max(0) + margin])
    return Terrain(objective, rows, path[0], axes, corners), float(places.var(0).sum()) / whole if whole else 1


def optimisers(rate: float) -> dict[str, Settings]:
    names = {"sgd": "Plain descent", "momentum": "Momentum", "rmsprop": "RMSprop", "adam": "Adam"}
    same = Settings(descent="full_batch")
    return {words: same.updated(optimizer=name, learning_rate=rate) for name, words in names.items()}


def batch_sizes(rate: float, rows: int) -> dict[str, Settings]:
    names = {8: "Batches of 8", 1: "One row (stochastic)"} | {rows: f"All {rows} rows (full batch)"}
    sizes = sorted((size for size in names if size <= rows), reverse=True)
    return {names[size]: Settings(optimizer="sgd", learning_rate=rate, batch_size=size) for size in sizes}
