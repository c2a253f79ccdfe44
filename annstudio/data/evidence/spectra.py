"""Finds a curve that was measured at many points, such as a spectrum: a run of columns, each much like the next."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from annstudio.data.columns import Column
from annstudio.data.evidence.variables import sample, variable
from annstudio.data.table import Table

_FEWEST_POINTS = 16
_ROWS = 200
_ALIKE = 0.9  # the correlation of neighbours...
_MOSTLY = 0.7  # ...in at least this share of the pairs, since some stretches hold only noise
_SMOOTH = 0.7  # neighbours differ by at most this share of what far columns do, unlike many readings of one thing


def spectrum(table: Table, columns: Sequence[Column]) -> tuple[str, ...]:
    """The names of its columns, if there is one."""
    runs = [[*own] for fits, own in groupby(columns, lambda c: c.role == "input" and c.kind == "number") if fits]
    if len(run := max(runs, key=len, default=[])) < _FEWEST_POINTS:
        return ()
    rows = sample(np.arange(len(table.frame)), _ROWS)
    z = np.array([variable(table, column, rows).values for column in run])
    with np.errstate(all="ignore"):
        z -= np.nansum(z, 1, keepdims=True) / np.isfinite(z).sum(1, keepdims=True)
        z = np.nan_to_num(z / np.sqrt(np.nansum(z * z, 1, keepdims=True)))
    apart = np.square(np.diff(z, axis=0)).sum(1) / 2  # 1 less the correlation
    alike = np.flatnonzero((apart < 1 - _ALIKE) & z[1:].any(1))
    if len(alike) < _FEWEST_POINTS - 1 or len(alike) < _MOSTLY * (alike[-1] + 1 - alike[0]):
        return ()
    z, half = z[alike[0] : alike[-1] + 2], (alike[-1] + 2 - alike[0]) // 2
    smooth = np.median(apart[alike]) < _SMOOTH * np.median(np.square(z[half:] - z[:-half]).sum(1) / 2)
    return tuple(column.name for column in run[alike[0] : alike[-1] + 2]) if smooth else ()
