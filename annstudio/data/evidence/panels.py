"""Tells a panel, in which each subject is measured again and again, from a category or a designed experiment.

An experiment's factors are crossed as a panel's subjects and times are. But none of them is a date, few are tried at
many levels from nearly nothing upwards, and the number of a replicate does nothing to the result.
"""

from collections.abc import Sequence

import numpy as np

from annstudio.data.evidence.probe import level_means
from annstudio.data.evidence.time import tells_time
from annstudio.data.evidence.variables import Variable

_FEWEST_MOMENTS, _FEWEST_STEPS = 4, 6
_MOST, _NEARLY_ALL = 0.85, 0.97
_STEADY = 0.5  # von Neumann's ratio, which is 1 for rows in no order
_EARLY = 0.15  # a time that has passed starts at no more than this share of its end


def is_panel(marker: Variable, others: Sequence[Variable], rows: np.ndarray, y: np.ndarray) -> bool:
    """`others` seldom repeat within a level. `rows` are the places in the file."""
    size = np.median(marker.sizes)
    if size < _FEWEST_MOMENTS or not (marker.nominal or _numbers_things(marker)):
        return False
    indices = [other for other in others if not other.nominal]
    if marker.could_be_calendar:  # twelve subjects, or the months
        indices = [i for i in indices if not (i.could_be_years or i.could_be_calendar)] * _in_runs(marker, rows)
    if any(tells_time(index) and _crossed(marker, index) for index in indices):
        return True
    order = np.lexsort((rows, marker.values))
    if not (indices and size >= _FEWEST_STEPS and _is_steady(marker, y, order)) or _is_graded(marker, y):
        return False
    return any(_goes_along(marker, i, order) and (_in_runs(marker, rows) or _crossed(marker, i)) for i in indices)


def _goes_along(marker: Variable, index: Variable, order: np.ndarray) -> bool:
    """Whether each level's rows rise along a time, or from nearly nothing, and the next level starts afresh."""
    steps, paired, dated = np.diff(index.values[order]), np.diff(marker.values[order]) == 0, tells_time(index)
    # A numbered subject may be measured twice over. If it had a name, that would be an experiment's replicates.
    again = not (marker.nominal or dated) and _FEWEST_STEPS <= len(index.levels) <= marker.sizes.max()
    rises = np.mean(steps[paired] >= 0) >= _MOST if again else np.mean(steps[paired] > 0) >= _NEARLY_ALL
    return bool(rises and np.mean(steps[~paired] < 0) > 0.9 and (dated or index.levels[0] <= _EARLY * index.levels[-1]))


def is_counted_off(marker: Variable, rows: np.ndarray) -> bool:
    """Whether the file goes through things one by one and numbers them, as it might litters or batches."""
    return not marker.nominal and _numbers_things(marker) and _in_runs(marker, rows)


def _in_runs(marker: Variable, rows: np.ndarray) -> bool:
    together = np.count_nonzero(np.diff(marker.values[np.argsort(rows)]) == 0)
    return bool(together >= _MOST * (len(rows) - len(marker.levels)))


def _numbers_things(marker: Variable) -> bool:
    """As 1, 2, 3 or 301, 303, 305 do, even with some left out. Doses are round, and ages or hours start later."""
    levels = marker.levels
    close = np.median(np.diff(levels)) <= 2 and (levels % 2).any()
    return bool(close and levels[0] % 100 <= 3)


def _crossed(marker: Variable, index: Variable) -> bool:
    """Whether the two tell the row, and most levels of one meet most of the other."""
    cells = len(np.unique(marker.codes * (len(index.levels) + 1) + index.codes))
    return cells >= max(_NEARLY_ALL * len(marker.values), len(marker.levels) * len(index.levels) / 2)


def _is_steady(marker: Variable, y: np.ndarray, order: np.ndarray) -> bool:
    """Whether a level's next row is much like its last."""
    paired = np.diff(marker.values[order]) == 0
    within = np.square(y - level_means(marker.codes, y, len(marker.levels))[marker.codes]).sum()
    return bool(np.square(np.diff(y[order], axis=0)[paired]).sum() < 2 * _STEADY * within)


def _is_graded(marker: Variable, y: np.ndarray) -> bool:
    """Whether the target follows a number smoothly, as it does a factor's settings."""
    means = level_means(marker.codes, y, len(marker.levels))
    return not marker.nominal and np.square(np.diff(means, axis=0)).mean(0).sum() < means.var(0, ddof=1).sum() / 2
