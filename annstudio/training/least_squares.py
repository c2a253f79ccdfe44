"""Ridge regression and the lasso, each with the penalty that does best on rows left out one at a time.

Inputs `x` (rows, inputs) and targets are centred. No refit is needed to leave a row out: its residual grows by one over
its freedom, which is 1 less its leverage. That is exact for ridge regression, and nearly so for the lasso.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

_PENALTIES = np.logspace(-6, 5, 34)
_ROUNDING = 1e-9
_MOST_BENDS = 200
_PATIENCE = 25  # bends of the lasso's path with no gain


class Fit(NamedTuple):
    slopes: np.ndarray  # (inputs, ...)
    misses: np.ndarray  # (rows, ...): each row's residual, had it been left out

    @property
    def error(self) -> float:
        return float(np.square(self.misses).mean())


def principal_axes(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The squared singular values, largest first, and the left singular vectors (rows, axes)."""
    wide = x.shape[1] >= len(x)
    squares, axes = np.linalg.eigh(x @ x.T if wide else x.T @ x)
    real = np.flatnonzero(squares > max(_ROUNDING, 1e-13 * squares[-1]))[::-1]
    squares, axes = squares[real], axes[:, real]
    return squares, axes if wide else x @ (axes / np.sqrt(squares))


def ridge(x: np.ndarray, y: np.ndarray) -> list[Fit]:
    """One for each column of y."""
    squares, left = principal_axes(x)
    kept = squares / (squares + _PENALTIES[:, None])
    freedom = np.maximum(1 - 1 / len(x) - kept @ np.square(left).T, 1e-15)  # (penalties, rows)
    fits = []
    for target, along in zip(y.T, y.T @ left, strict=True):
        misses = (target - (kept * along) @ left.T) / freedom
        best = np.square(misses).sum(1).argmin()
        fits.append(Fit(x.T @ (left @ (along / (squares + _PENALTIES[best]))), misses[best]))
    return fits


def lasso(x: np.ndarray, y: np.ndarray) -> Fit:
    """For one target (rows,)."""
    best, waited = Fit(np.zeros(x.shape[1]), y / (1 - 1 / max(2, len(x)))), 0
    for fit in islice(lasso_path(x, y), _MOST_BENDS):
        best, waited = (fit, 0) if fit.error < best.error else (best, waited + 1)
        if waited > _PATIENCE:
            break
    return best


def stepwise(x: np.ndarray, y: np.ndarray) -> Fit:
    """Plain least squares on a few of very many inputs, added one at a time, which the lasso would shrink too far.

    Leaving rows out cannot see the luck in so wide a choice. So each input must also pay what the best of so many would
    gain by chance: the risk inflation criterion (Foster and George, 1994), as corrected by Zhang and Shen (2010).
    """
    (rows, inputs), chosen = x.shape, list[int]()
    axes, residuals, pulls, lengths = np.empty((0, rows)), y, x.T @ y, np.square(x).sum(0)
    price, balance, best, count = 2 * np.log(inputs * np.log(inputs)), 0.0, 0.0, 0
    misses = y / (1 - 1 / max(2, rows))
    while len(chosen) < min(rows // 3, count + _PATIENCE) and (new := lengths > 1e-6 * rows).any():
        chosen.append(int(np.argmax(new * np.square(pulls) / lengths.clip(_ROUNDING))))
        axis = x[:, chosen[-1]] - axes.T @ (axes @ x[:, chosen[-1]])
        axes = np.vstack([axes, axis := axis / np.linalg.norm(axis)])
        along, shares = axis @ y, x.T @ axis
        residuals, pulls, lengths = residuals - along * axis, pulls - along * shares, lengths - np.square(shares)
        balance += (rows - 1 - len(chosen)) * np.log1p(along**2 / (residuals @ residuals + _ROUNDING)) - price
        if balance > best:
            freedom = np.maximum(1 - 1 / rows - np.square(axes).sum(0), _ROUNDING)
            best, count, misses = balance, len(chosen), residuals / freedom
    slopes = np.zeros(inputs)
    slopes[chosen[:count]] = np.linalg.lstsq(x[:, chosen[:count]], y)[0]
    return Fit(slopes, misses)


def lasso_path(x: np.ndarray, y: np.ndarray) -> Iterator[Fit]:
    """The fit at each penalty at which an input comes in or drops out (least angle regression)."""
    rows, inputs = x.shape
    slopes, residuals, pulls = np.zeros(inputs), y.copy(), x.T @ y
    active, dropped = [int(np.abs(pulls).argmax())], -1
    penalty = abs(pulls[active[0]])
    while penalty > _ROUNDING and 0 < len(active) <= rows * 2 // 3:
        chosen = x[:, active]
        spread = np.linalg.solve(chosen.T @ chosen + _ROUNDING * np.eye(len(active)), chosen.T)
        direction = spread @ (residuals / penalty)
        move = chosen @ direction
        falls = x.T @ move
        # How far the penalty falls until another input pulls as hard, or a slope comes back to zero.
        with np.errstate(divide="ignore", invalid="ignore"):
            reaches = np.array([(penalty - pulls) / (1 - falls), (penalty + pulls) / (1 + falls)])
            ends = -slopes[active] / direction
        reaches[np.abs(1 - np.array([falls, -falls])) < 1e-7] = np.inf  # copies of the active ones
        reaches[:, active] = np.inf
        entries = np.where(reaches > -_ROUNDING * penalty, reaches, np.inf)
        entries[:, dropped] += np.where((dropped >= 0) & (entries[:, dropped] < 1e-6 * penalty), np.inf, 0)
        entries, ends = entries.min(0), np.where(ends > 0, ends, np.inf)
        step = min(entries.min(), ends.min(), penalty)
        slopes[active] += step * direction
        residuals, pulls, penalty = residuals - step * move, pulls - step * falls, penalty - step
        freedom = 1 - 1 / rows - np.einsum("ra,ar->r", chosen, spread)
        if step == ends.min():
            slopes[dropped := active.pop(ends.argmin())] = 0
        else:
            active, dropped = [*active, int(entries.argmin())], -1
        yield Fit(slopes.copy(), residuals / np.maximum(freedom, _ROUNDING))
