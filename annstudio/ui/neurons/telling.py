"""Which two columns make the most telling map, and what the other columns are like at each place on it."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from annstudio.data.evidence.probe import fit, level_means

_MOST_PAIRED = 20
_MOST_BINS, _ROWS_PER_CELL = 6, 8
_BAND_HANDICAP = 0.9  # a map over amounts shows more of a network's shape, so they are preferred when it is close


def most_telling(places: Mapping[str, np.ndarray], bands: Mapping[str, int], y: np.ndarray) -> list[str]:
    """The two that together best tell y (rows, outputs), with the better amount first.

    `places` run from 0 to 1, and `bands` gives how many labels a column has, if any.
    """
    bins = int(np.clip((len(y) / _ROWS_PER_CELL) ** 0.5, 2, _MOST_BINS))
    codes = {name: _binned(own, bands[name], bins) for name, own in places.items()}

    def told(*names: str) -> float:
        """The share of the variance that is explained, when each row is told from the others in its cell."""
        cells = codes[names[0]] * (codes[names[-1]].max() + 1) + codes[names[-1]]
        sizes = np.bincount(cells)[cells, None]
        others = (level_means(cells, y, cells.max() + 1, 1)[cells] * (sizes + 1) - y) / sizes
        share = 1 - np.square(y - others).sum() / (np.square(y).sum() or 1)
        return float(share - abs(share) * (1 - _BAND_HANDICAP ** sum(bool(bands[name]) for name in names)))

    ranked = sorted(places, key=told, reverse=True)[:_MOST_PAIRED]
    pair = max(combinations(ranked, 2), key=lambda pair: told(*pair), default=ranked)
    return sorted(pair, key=lambda name: bool(bands[name]))


def following(sides: np.ndarray, cells: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """Cells (rows, n) as they are expected at the grid's places. The fit is linear, so it bends no straight boundary.

    `sides` (rows, features) and `grid` (places, features) say where each lies on the map.
    """
    middle, spread, usual = sides.mean(0), sides.std(0) + 1e-9, cells.mean(0)
    return np.asarray(usual + (grid - middle) / spread @ fit((sides - middle) / spread, cells - usual))


def _binned(places: np.ndarray, bands: int, bins: int) -> np.ndarray:
    """Whole numbers from 1, with 0 for a gap."""
    known = places[np.isfinite(places)]
    edges = np.arange(1, bands) / bands if bands or not len(known) else np.quantile(known, np.arange(1, bins) / bins)
    return np.where(np.isfinite(places), 1 + edges.searchsorted(places) + edges.searchsorted(places, "right"), 0)
