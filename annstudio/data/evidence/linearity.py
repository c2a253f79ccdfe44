"""Finds out whether a linear model leaves so little unexplained that a network alone would fall behind it."""

from collections.abc import Sequence

import numpy as np

from annstudio.data.columns import Column
from annstudio.data.evidence.probe import fit
from annstudio.data.evidence.variables import Variable, labelled, sample, variables
from annstudio.data.table import Table
from annstudio.engine.cores import computing

_ROWS, _MOST_FEATURES = 1000, 250
# What a network's descent misses of a straight line, as a share of the variance: always a little, and more with
# fewer rows for each input.
_ALWAYS, _PER_INPUT = 0.01, 2.0


def is_nearly_linear(table: Table, columns: Sequence[Column], features: int) -> bool:
    """`features` is how many inputs the columns give, with one for each label."""
    rows = labelled(table, columns)
    some = sample(rows, _ROWS)
    targets = variables(table, columns, "target", some)
    if not targets or any(target.nominal for target in targets):
        return False
    if not 0 < features <= min(_MOST_FEATURES, len(rows) / 2):  # or any line would fit
        return False
    x = np.vstack([_features(each) for each in variables(table, columns, "input", some)]).T
    y = np.vstack([_features(each) for each in targets]).T
    with computing():
        misses = y - x @ fit(x, y, 1e-6)
    unexplained = np.square(misses).sum(0) / max(1, len(some) - features - 1)
    return bool(unexplained.min() < _ALWAYS + _PER_INPUT * features / len(rows))


def _features(variable: Variable) -> np.ndarray:
    """(features, rows), standardised."""
    if variable.nominal:
        values = (variable.values == variable.levels[:_MOST_FEATURES, None]).astype(float)
    else:
        values = variable.values[None] / (np.fmax.reduce(np.abs(variable.values), initial=0) or 1)
    known = ~np.isnan(values)
    values = np.nan_to_num(values - np.nansum(values, 1, keepdims=True) / known.sum(1, keepdims=True).clip(1))
    return values / values.std(1, keepdims=True).clip(1e-12)
