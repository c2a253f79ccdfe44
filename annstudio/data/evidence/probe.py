"""A ridge regression that stands in for the network, where only a comparison of errors is needed."""

from collections.abc import Sequence

import numpy as np

from annstudio.data.columns import Column
from annstudio.data.evidence.variables import Variable, spread_out

PENALTY = 1.0  # on features of about unit size: only enough to keep the solution steady
SURE = 3.3  # standard errors
_MOST_INPUTS = 48
_MOST_LEVELS = 24
_MOST_FEATURES = 60
_ROWS_PER_FEATURE = 6


def probed(columns: Sequence[Column]) -> list[Column]:
    """The inputs that the probe looks at. It would take each text for a label of its own."""
    return spread_out([column for column in columns if column.role == "input" and column.kind != "text"], _MOST_INPUTS)


def responses(targets: Sequence[Variable]) -> np.ndarray:
    """(rows, outputs), centred, with a variance of 1 for each target."""
    blocks = []
    for target in targets:
        block = _indicators(target) if target.nominal else _tamed(target.values)[None]
        block = block - block.mean(1, keepdims=True)
        blocks.append(block / (np.sqrt(block.var(1).sum()) or 1))
    return np.vstack(blocks).T


def features(inputs: Sequence[Variable], y: np.ndarray) -> np.ndarray:
    """(rows, features): a constant, then the indicators, values and ramps that say most about y."""
    x = np.vstack([np.empty((0, len(y))), *map(_expanded, inputs)])
    x -= x.mean(1, keepdims=True)
    lengths = np.einsum("ij,ij->i", x, x)
    useful = np.flatnonzero(lengths > 1e-9)
    strength = np.square(x @ y).sum(1)[useful] / lengths[useful]
    best = useful[np.argsort(-strength, kind="stable")[: min(_MOST_FEATURES, len(y) // _ROWS_PER_FEATURE)]]
    return np.vstack([np.ones(len(y)), x[best]]).T


def fit(x: np.ndarray, y: np.ndarray, penalty: float = PENALTY) -> np.ndarray:
    return np.linalg.solve(x.T @ x + penalty * np.eye(x.shape[1]), x.T @ y)


def surely_greater(squares: np.ndarray, others: np.ndarray, factor: float) -> bool:
    """Of two squared errors for each row. Their roots have tails light enough for a z test."""
    gain = np.sqrt(squares) - np.sqrt(others)
    return bool(squares.mean() > factor * others.mean() and gain.mean() > SURE * gain.std() / np.sqrt(len(gain)))


def level_means(codes: np.ndarray, y: np.ndarray, count: int, prior: float = 0) -> np.ndarray:
    """(count, outputs), drawn towards 0 as if each level had `prior` more rows."""
    sums = np.column_stack([np.bincount(codes, output, count) for output in y.T])
    return sums / (np.bincount(codes, minlength=count) + prior)[:, None]


def _expanded(variable: Variable) -> np.ndarray:
    if variable.nominal:
        return _indicators(variable)
    gaps = np.isnan(variable.values)
    if gaps.all():
        return np.empty((0, len(gaps)))
    z = np.zeros(len(gaps))
    z[~gaps] = _tamed(variable.values[~gaps])
    return np.array([z, np.maximum(z - 0.5, 0), np.minimum(z + 0.5, 0), gaps])


def _indicators(variable: Variable) -> np.ndarray:
    commonest = variable.levels[np.argsort(-variable.sizes, kind="stable")[:_MOST_LEVELS]]
    return (variable.values == commonest[:, None]).astype(float)


def _tamed(values: np.ndarray) -> np.ndarray:
    """Standardised, with the outer hundredths drawn in so that a few wild cells decide nothing."""
    ordered, outer = np.sort(values), len(values) // 100
    values = values.clip(ordered[outer], ordered[-1 - outer])
    values = values / (np.abs(values).max() or 1)  # so that their squares cannot overflow
    return (values - values.mean()) / (values.std() or 1)
