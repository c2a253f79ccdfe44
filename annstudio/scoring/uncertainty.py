"""How much of a score could be luck.

Arrays are (rows,). Rows that share a number in `groups`, such as one patient's or copies of one row, tend to be right
or wrong together, and so count for less than as many separate rows.
"""

import math

import numpy as np

from annstudio.data.quantities import ranks

_NORMAL = 1.96  # standard errors on each side of a 95% interval
_FEW_PERIODS, _LEAST_SWING = 2.5, 0.15  # between normal and Student's t, as a few periods may agree by luck
_UNSEEN_WORST = 5  # with this, the interval holds for Student's t with 3 degrees of freedom, and for log-normal errors


def standard_error(values: np.ndarray, groups: np.ndarray) -> float:
    """Of the mean. With few groups it is widened, as Student's t is, so that it can be read as a normal one."""
    deviations, count = values - values.mean(), _count(groups)
    if count < 2:
        groups, count = np.arange(len(values)), len(values)
    squares = max(np.square(np.bincount(groups, deviations)).sum(), np.square(deviations).sum())
    free = max(1, count - 1)
    return math.sqrt(squares * count / free) / len(values) * (1 + 1.21 / free + 1.6 / free**2)


def evidence(gains: np.ndarray, groups: np.ndarray) -> float:
    """How many standard errors the mean gain lies above zero. A few rows that happen to agree never make it large."""
    error = max(standard_error(gains, groups), math.sqrt(np.square(gains).sum()) / len(gains))
    return float(gains.mean()) / error if error else 0.0


def agreement(truth: np.ndarray, chosen: np.ndarray, groups: np.ndarray) -> float:
    """The evidence that chosen classes match the true ones more often than if they were shuffled (Cohen's kappa)."""
    classes = max(truth.max(), chosen.max()) + 1
    true_shares, chosen_shares = (np.bincount(labels, minlength=classes) / len(truth) for labels in (truth, chosen))
    gains = (truth == chosen) - true_shares[chosen] - chosen_shares[truth] + true_shares @ chosen_shares
    return evidence(gains.round(12), groups)  # one answer for all leaves only rounding errors


def association(first: np.ndarray, second: np.ndarray, groups: np.ndarray) -> float:
    """The evidence that two things rise together. It goes by their ranks, which no wild value can sway."""
    return evidence(ranks(first) * ranks(second), groups)


def share_interval(marks: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    """Wilson's 95% interval for the share of rows marked, on the number of separate rows that they are worth."""
    return _wilson(float(marks.mean()), standard_error(marks, groups), _count(groups))


def _wilson(share: float, error: float, otherwise: int) -> tuple[float, float]:
    worth = share * (1 - share) / error**2 if error > 1e-12 else otherwise
    pull = _NORMAL**2 / worth
    reach = _NORMAL * math.sqrt((share * (1 - share) + pull / 4) / worth)
    low, high = (share + pull / 2 - reach) / (1 + pull), (share + pull / 2 + reach) / (1 + pull)
    return min(share, max(0.0, low)), max(share, min(1.0, high))


def mean_factors(squares: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    """The 95% interval for a mean of squared errors, as multiples of it.

    A sample from a heavy tail usually lacks its worst cases, so the top makes room for a few more like the worst seen.
    """
    if not squares.any():
        return 1.0, 1.0
    factor = math.exp(_NORMAL * standard_error(squares / squares.mean(), groups))
    return 1 / factor, factor * (1 + _UNSEEN_WORST * float(squares.max() / squares.sum()))


def next_period(errors: np.ndarray) -> tuple[float, float]:
    """The 95% interval for a further period's error, from those of a few, whose logarithms are about normal."""
    logs = np.log(errors)
    reach = _FEW_PERIODS * math.sqrt(logs.var(ddof=1) * (1 + 1 / len(logs)) + _LEAST_SWING**2)
    return math.exp(logs.mean() - reach), math.exp(logs.mean() + reach)


def auc_interval(wanted: np.ndarray, scores: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    """The 95% interval for the area under the ROC curve, from DeLong's variance, on the scale of a share."""
    placed = placements(wanted, scores)
    rarer = min(np.count_nonzero(wanted), np.count_nonzero(~wanted))
    return _wilson(float(placed.mean()), standard_error(placed, groups), int(rarer))


def placements(wanted: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Each row's part in the area under the ROC curve, which is their mean."""
    beaten = np.empty(len(scores))
    for own, sign in ((wanted, 1), (~wanted, -1)):
        others, mine = np.sort(sign * scores[~own]), sign * scores[own]
        beaten[own] = (others.searchsorted(mine) + others.searchsorted(mine, "right")) / (2 * len(others))
    area = beaten[wanted].mean()
    return area + (beaten - area) / np.where(wanted, wanted.mean(), 1 - wanted.mean())


def _count(groups: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(groups)))
