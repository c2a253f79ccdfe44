"""Tells a row or picture that is unlike any that was learned from, though each of its values may be usual."""

from functools import cached_property

import numpy as np
from msgspec import Struct

from annstudio.archive import require
from annstudio.engine.cores import computing

MOST_FEATURES, SAMPLE_ROWS = 512, 1500
_FEWEST_ROWS = 40
_MOST_AXES, _MIXED_AXES = 32, 64
_STEADYING = 0.01  # of the mean variance, so that a direction in which nothing varies is not infinitely telling
_ROWS_PER_PROTOTYPE, _MOST_PROTOTYPES = 25, 12
_FEWEST_BEHIND = 10  # rows behind a prototype, so that none is anyone's row
_FOLDS = 3
_USUAL, _LEEWAY = 0.99, 1.2  # a strange example is this many times as far out as nearly all familiar ones
_USUAL_IF_EVEN = 0.98

Matrix = tuple[tuple[float, ...], ...]


class Familiarity(Struct, frozen=True, dict=True):
    """The squared distance from `axes @ features` to the nearest prototype is usually below `limit`.

    With no axes, the features are taken as they are.
    """

    value: int  # the value in the first member's graph that the features are taken from; 0 is the input
    features: tuple[int, ...]
    axes: Matrix
    prototypes: Matrix
    limit: float

    @classmethod
    def fit(cls, value: int, features: np.ndarray, x: np.ndarray, even: bool = False) -> "Familiarity | None":
        """`x` is (rows, features), in random order; `even` if distances between them already mean something.

        The limit comes from rows that were left out in turn.
        """
        if len(x) < _FEWEST_ROWS or x.shape[1] < 2 or not x.var(0).any():
            return None
        x, fold = x.astype(float), np.arange(len(x)) % _FOLDS
        with computing():
            unseen = np.concatenate([_distances(x[fold == k], *_fitted(x[fold != k], even)) for k in range(_FOLDS)])
            axes, prototypes = (tuple(map(tuple, part.round(5).tolist())) for part in _fitted(x, even))
        # Over thousands of features, even a wholly different picture is only a little further out.
        limit = np.quantile(unseen, _USUAL_IF_EVEN) if even else _LEEWAY * np.quantile(unseen, _USUAL, method="higher")
        return cls(value, tuple(features.tolist()), axes, prototypes, max(float(limit), 1.0))

    def strangeness(self, x: np.ndarray) -> np.ndarray:
        with computing():
            return _distances(x, *self._arrays) / self.limit

    def check(self) -> None:
        axes, prototypes = self._arrays
        require(list(self.features) == sorted(set(self.features)), "the features are in order")
        shape = axes.shape if self.axes else (len(self.features),) * 2
        require(shape == (prototypes.shape[1], len(self.features)), "the axes fit")
        require(np.isfinite([axes.sum(), prototypes.sum(), self.limit]).all(), "the axes are finite")

    @cached_property
    def _arrays(self) -> tuple[np.ndarray, np.ndarray]:
        return np.array(self.axes, np.float32), np.array(self.prototypes, np.float32)


def _fitted(x: np.ndarray, even: bool) -> tuple[np.ndarray, np.ndarray]:
    axes = np.empty(0) if even else _axes(x)
    return axes, _prototypes(_points(x, axes))


def _axes(x: np.ndarray) -> np.ndarray:
    """They give every direction the same spread."""
    variances, directions = np.linalg.eigh(np.cov(x.T))
    kept = slice(-min(_MOST_AXES, len(x) // 4), None)
    axes = (directions[:, kept] / np.sqrt(variances[kept].clip(0) + _STEADYING * variances.mean() + 1e-9)).T
    if (others := len(variances) - len(axes)) > _MIXED_AXES:
        # What is new shows most in the directions that hardly varied. Random mixes of them keep its size.
        mixes = directions[:, :others] @ np.random.default_rng(0).normal(size=(others, _MIXED_AXES))
        axes = np.vstack([axes, mixes.T / np.sqrt(variances[:others].clip(0).sum() + _STEADYING * variances.sum())])
    return axes


def _points(x: np.ndarray, axes: np.ndarray) -> np.ndarray:
    return x @ axes.T if len(axes) else x


def _prototypes(points: np.ndarray) -> np.ndarray:
    """The means of clusters (k-means)."""
    prototypes = points[: int(np.clip(len(points) // _ROWS_PER_PROTOTYPE, 1, _MOST_PROTOTYPES))]
    for _ in range(6):
        members = _squares(points, prototypes).argmin(0) == np.arange(len(prototypes))[:, None]
        members = members[members.sum(1) >= _FEWEST_BEHIND]
        prototypes = members @ points / members.sum(1, keepdims=True)
    return prototypes


def _distances(x: np.ndarray, axes: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
    points = _points(x, axes)
    return _squares(points, prototypes).min(0) + np.einsum("ij,ij->i", points, points)


def _squares(points: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
    """(prototypes, rows) squared distances, less each point's own squared length."""
    squares = -2 * prototypes @ points.T
    squares += np.square(prototypes).sum(1)[:, None]
    return squares
