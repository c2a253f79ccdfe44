"""How rare a cell is in its own column, whatever the rest of its row holds."""

from itertools import pairwise

import numpy as np
from msgspec import Struct

from annstudio.archive import require
from annstudio.data.labels import GAP
from annstudio.engine.terms import Term, term

_FEWEST_BEYOND = 2  # cells past the last point that is measured, so that a wild one cannot set the scale
_FURTHER = {2: 2.0, 10: 6.0, 1000: 12.0}  # the surprise that is added so many times further out
_SAMPLE = 20_000


class Rarity(Struct, frozen=True):
    """A curve from a cell to its surprise: the logarithm of how many times rarer it is than a typical one."""

    cells: tuple[float, ...]
    surprises: tuple[float, ...]
    of_gap: float

    @classmethod
    def of_amounts(cls, cells: np.ndarray, spread: float, rising: bool) -> "Rarity":
        """By the share that lie as far out. A time is `rising`: every new row will be the latest yet."""
        known = cells[np.isfinite(cells)]
        of_gap = _surprise(len(known), len(cells) - len(known))
        known = np.sort(known[:: 1 + len(known) // _SAMPLE]) if len(known) else np.zeros(1)
        count, middle = len(known), known[len(known) // 2]
        ranks = [count >> halvings for halvings in range(2, 16) if count >> halvings >= _FEWEST_BEYOND]
        points = np.unique([middle, *known[ranks], *known[::-1][ranks]])
        beyond = np.minimum(known.searchsorted(points, "right"), count - known.searchsorted(points))
        curve = dict(zip(points.tolist(), np.log(np.maximum(1, count / 2 / beyond)).tolist(), strict=True))
        for end, way in ((points[0], -1), (points[-1], 1)):
            reach = way * max(abs(end - middle), spread)
            curve |= {end + (times - 1) * reach: curve[end] + more for times, more in _FURTHER.items()}
        xs = sorted(filter(np.isfinite, curve))
        ys = [round(curve[x], 3) * bool(x < middle or not rising) for x in xs]
        return cls(tuple(map(float, xs)), tuple(ys), of_gap)

    @classmethod
    def of_labels(cls, places: np.ndarray, labels: int) -> "Rarity":
        """Beside the commonest label. Those that are too rare to be kept count as one, so that many are no surprise."""
        counts = np.bincount(np.maximum(places[places != GAP], -1) + 1, minlength=labels + 2)
        gaps = int(np.count_nonzero(places == GAP))
        surprises = tuple(_surprise(max(counts.max(), gaps), count) for count in counts)
        return cls(tuple(map(float, range(-1, len(counts) - 1))), surprises, _surprise(counts.max(), gaps))

    def surprise(self, x: Term, discrete: bool) -> Term:
        gap = term("equal", x, GAP) if discrete else term("gap", x)
        return term("where", gap, self.of_gap, term("interpolate", x, self.cells, self.surprises))

    def check(self) -> None:
        require(1 < len(self.cells) == len(self.surprises), "a curve has points")
        require(np.isfinite([*self.cells, *self.surprises, self.of_gap]).all(), "a curve is finite")
        require(all(a < b for a, b in pairwise(self.cells)), "a curve runs one way")


def _surprise(usual: int, count: int) -> float:
    """To one decimal, from which no count can be worked out."""
    return round(float(np.log(max(1, usual / max(count, 0.5)))), 1)
