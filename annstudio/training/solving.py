"""The layers whose weights are worked out from each member's own rows before descent begins, and then stay."""

from collections.abc import Callable
from functools import partial

import numpy as np

from annstudio.data.split import Split
from annstudio.data.table_inputs import TableInputs
from annstudio.engine.cores import computing, together, workers
from annstudio.engine.evaluator import traced
from annstudio.engine.graph import Graph, Step
from annstudio.progress import Progress, silent
from annstudio.training.learner import Objective
from annstudio.training.least_squares import lasso, principal_axes, ridge, stepwise
from annstudio.training.losses import CrossEntropy

_MOST_PRODUCTS = 8e9  # for one member; beyond this it is solved on a sample of its rows
_MOST_ROWS, _MOST_NUMBERS = 50_000, 2**24
_MOST_AT_ONCE = 4  # members, for the sake of memory
_ROWS_PER_INPUT = 8  # with more, choosing among the inputs gains too little
_MOST_LASSOS = 2e6  # outputs x rows x inputs
_SHARPNESS = np.geomspace(0.5, 40, 20)[:, None, None]
_FAINTEST = 1e-3  # the standard deviation, in units of an input's, below which a direction is not magnified further


def _regression(x: np.ndarray, y: np.ndarray, objective: Objective, units: int, penalties: str) -> np.ndarray:
    centred = y - y.mean(0)
    lengths = np.sqrt(np.square(x).mean(0))
    lengths[lengths < 1e-6] = np.inf
    fits = ridge(x, centred)
    if penalties == "lasso" or (
        penalties == "either" and len(x) < _ROWS_PER_INPUT * x.shape[1] and units * x.size < _MOST_LASSOS
    ):
        scaled = x / lengths
        for place, target in enumerate(centred.T):
            sparse = lasso(scaled, target)
            if penalties == "lasso" or sparse.error < fits[place].error:
                if penalties == "either" and len(x) < x.shape[1]:
                    sparse = min(sparse, stepwise(scaled, target), key=lambda fit: fit.error)
                fits[place] = sparse._replace(slopes=sparse.slopes / lengths)
    slopes, misses = map(np.array, zip(*fits, strict=True))
    if not isinstance(objective.loss, CrossEntropy):
        return np.column_stack([slopes, y.mean(0)])
    priors, sharpness = _log_odds(y, centred - misses.T)
    return np.column_stack([sharpness * slopes, priors])


def _log_odds(wanted: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, float]:
    """The biases and the factor that turn left-out scores for classes into log-odds, as in discriminant analysis."""
    if two := wanted.shape[1] == 1:
        wanted, scores = np.hstack([1 - wanted, wanted]), np.hstack([0 * scores, scores])
    priors = np.log(1 + wanted.sum(0))
    sums = priors + _SHARPNESS * scores
    losses = (np.logaddexp.reduce(sums, 2) - (sums * wanted).sum(2)).sum(1)
    return np.diff(priors) if two else priors - priors.mean(), _SHARPNESS[losses.argmin()].item()


def _whitening(x: np.ndarray, y: np.ndarray, objective: Objective, units: int) -> np.ndarray:
    squares, left = principal_axes(x)
    squares, left, found = squares[:units], left[:, :units], np.zeros((units, x.shape[1] + 1))
    found[: len(squares), :-1] = left.T @ x / np.sqrt(squares * (squares / len(x) + _FAINTEST**2))[:, None]
    return found


# Each gives a matrix for centred inputs, from those inputs and the wanted outputs.
ANSWERING = {name: partial(_regression, penalties=name) for name in ("either", "ridge", "lasso")}
SOLVERS: dict[str, Callable[..., np.ndarray]] = {**ANSWERING, "whitening": _whitening}


def answers_at_once(graph: Graph) -> bool:
    return any(step.start in ANSWERING for step in graph.steps)


def solve(objective: Objective, split: Split, weights: np.ndarray, progress: Progress = silent) -> None:
    """Output then begins by passing on a linear model's answer, so that the other layers learn what it misses."""
    graph, count = objective.graph, min(workers(), _MOST_AT_ONCE)
    for step in (step for step in graph.steps if step.start in SOLVERS):
        members = [partial(_solve, objective, step, *own) for own in zip(weights, split.training, strict=True)]
        with computing():
            for first in range(0, len(members), count):
                progress(first / len(members), "Solving the linear layers")
                together(members[first : first + count])
        last = graph.steps[-2]
        passed = np.equal.outer(range(graph.output.shape.channels), graph.origins(last.inputs[0], step.output))
        if step.start in ANSWERING and passed.any():
            last.views(weights)["weights"][...] = np.pad(
                passed / passed.sum(1, keepdims=True).clip(1), [(0, 0), (0, 1)]
            )


def _solve(objective: Objective, step: Step, weights: np.ndarray, rows: np.ndarray) -> None:
    graph, given, matrix = objective.graph, step.inputs[0], step.views(weights)["weights"]
    used = np.ones(given.shape.channels, bool)
    if given == graph.input and isinstance(objective.inputs, TableInputs):  # ramps are there for bends
        used[objective.inputs.layout.plain : objective.inputs.layout.dense] = False
    before, each = graph.up_to(given), _MOST_PRODUCTS / used.sum()
    most = min(_MOST_ROWS, _MOST_NUMBERS // before.row_size, int(max(each / used.sum(), each**0.5)))
    rows = np.random.default_rng(0).choice(rows, min(len(rows), most), False)
    x = traced(before, weights[None], objective.inputs, rows).output[0].T[:, used].astype(float)
    y, centre = np.nan_to_num(objective.wanted(rows).T.astype(float)), x.mean(0)
    found = SOLVERS[step.start](x - centre, y, objective, len(matrix))
    found[:, -1] -= found[:, :-1] @ centre
    matrix[...] = 0
    matrix[:, np.append(used, True)] = found
