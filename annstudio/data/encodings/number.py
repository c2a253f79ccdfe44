"""A column of amounts."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd
from msgspec.structs import replace

from annstudio.archive import require, require_scale
from annstudio.data.encodings.encoding import Budget, Encoding, Input, Note, OneHot
from annstudio.data.quantities import as_numbers
from annstudio.data.table import ColumnFormat, Content
from annstudio.engine.terms import STEPS, Term, term

_SAMPLE = 20_000
_NARROWEST_RAMP = 0.01
_TOUR = 40
_FALSE_NOTES = 0.004  # the share of ordinary rows that may fall outside `near` at one end of some column
_LEAST_MARGIN, _MOST_MARGIN = 0.03, 0.5  # shares of the range
_FEWEST_LATEST = 5
_FILE_ROWS = 20
_OTHER_UNIT = 1.5  # the least factor between units
_LARGEST = 1e15  # unscaled; more would overflow the network's sums


class Number(Encoding, frozen=True):
    """Its inputs are the number scaled and squashed, ramps over that, and a flag for a gap if it had any."""

    kind = field = "number"
    title = "Number"
    help = "It is scaled for you, so its units do not matter. The Input layer can turn that off."
    icon = "hash"
    discloses = "its smallest, middle and largest values, and roughly how they are spread"

    median: float
    centre: float
    spread: float
    low: float  # the range seen in training
    high: float
    whole: bool
    gaps: bool
    knots: tuple[float, ...] = ()
    near: tuple[float, float] | None = None  # the range that ordinary new values stay within, if that is known
    quartiles: tuple[float, float, float] | None = None  # of the sizes of its values, apart from zeros
    held: bool = False  # it is a time: past the end of training the network sees the end, and the task adds any trend
    scaled: bool = True  # or else the network is given the number itself, and the median for a gap
    softened: bool = True  # or else it is scaled but not squashed
    lately: float | None = None  # its median in the latest rows, if it has moved: that then stands in for a gap

    @classmethod
    def suits(cls, cells: pd.Series, format: ColumnFormat) -> bool:
        return cells.dtype.kind in "biuf"

    @classmethod
    def fit(cls, name: str, cells: pd.Series, format: ColumnFormat, budget: Budget) -> Self:
        values = as_numbers(cells.to_numpy())
        known = values[np.isfinite(values)]
        gaps = len(known) < len(values)
        known = known if len(known) else np.zeros(1)
        low, high = float(known.min()), float(known.max())
        sample = np.sort(known if len(known) <= _SAMPLE else np.random.default_rng(0).choice(known, _SAMPLE))
        whole = bool((sample == np.rint(sample)).all())
        # Along a spectrum, the means make a curve like the real ones. The medians make a ragged one.
        median = centre = float(sample[len(sample) // 2] if budget.softened or whole else (sample / len(sample)).sum())
        spread = _spread(sample - centre) or high - low or 1.0
        if low < high and ((sample == low) | (sample == high)).all():  # two values become -1 and 1
            centre, spread = low / 2 + high / 2, high / 2 - low / 2
        scaled = budget.scaled or cls.field == "date"  # nobody wants the days since 1970
        seen = (sample - centre) / spread if scaled else sample.clip(-_LARGEST, _LARGEST)
        seen = STEPS["squash"](seen) if scaled and budget.softened else seen
        knots = _knots(seen, budget.ramps) if budget.ramps else ()
        fitted = cls(
            name, format, median, centre, spread, low, high, whole, gaps, knots, scaled=scaled, softened=budget.softened
        )
        if name == budget.clock or cls.field == "date":
            return replace(fitted, held=True)
        if budget.latest is not None and not gaps and np.count_nonzero(budget.latest) >= _FEWEST_LATEST:
            lately = float(np.median(values[budget.latest]))
            fitted = replace(fitted, lately=lately) if abs(lately - median) > spread / 2 else fitted
        below, above = (_margin(side, high - low, len(known), budget.columns) for side in (-sample[::-1], sample))
        return replace(fitted, near=(low - below, high + above), quartiles=_quartiles(sample))

    @classmethod
    def written(cls, value: Any, format: ColumnFormat) -> str:
        digits = f"{value * 100 if format.percent else value:.15g}"
        return digits.replace(".", format.decimal or ".") + "%" * format.percent

    @property
    def content(self) -> Content:
        return "number"

    @property
    def typical(self) -> float:
        return self.median

    @property
    def method(self) -> list[str]:
        ramps = ["each was also coded as piecewise-linear ramps"] * bool(self.knots)
        how = "centred, scaled and softly clipped" if self.softened else "centred and scaled"
        return [
            f"numbers were {how if self.scaled else 'not scaled'}",
            *ramps,
            *["missing values were flagged"] * self.gaps,
        ]

    def read(self, values: Any) -> np.ndarray:
        return as_numbers(np.asarray(values))

    def inputs(self, x: Term) -> Sequence[Input | OneHot]:
        seen = term("where", x > self.high, self.high, x) if self.held else x
        seen = seen if self.lately is None else term("where", term("gap", x), self.lately, seen)
        if self.scaled:
            seen = term("scale", seen, self.centre, self.spread)
            ends = ((end - self.centre) / self.spread for end in (2 * self.low - self.high, 2 * self.high - self.low))
            seen = term("squash", seen) if self.softened else _clipped(seen, *ends)  # a range's width past each end
        else:
            seen = _clipped(term("where", term("gap", x), self.median, seen), -_LARGEST, _LARGEST)
        inputs = [Input(self.name, seen, knots=self.knots)]
        if self.gaps:
            inputs.append(Input(f"{self.name} is missing", term("where", term("gap", x), 1, 0), tier=1))
        return inputs

    def notes(self, x: Term) -> Sequence[Note]:
        margin = _MOST_MARGIN * (self.high - self.low)
        far = (x < self.low - margin) | (x > self.high + margin)
        notes = [(term("gap", x), f"{self.name} is missing"), (far, f"{self.name} is far outside the training range")]
        if self.near:
            notes.append(
                (((x < self.near[0]) | (x > self.near[1])) & ~far, f"{self.name} is outside the training range")
            )
        return notes

    def file_note(self, cells: np.ndarray) -> str:
        """Another unit scales the middle and the spread alike, which a mere choice of rows seldom does."""
        if len(cells) < _FILE_ROWS or not self.quartiles:
            return ""
        some = cells[:: 1 + len(cells) // 1000]
        if not (new := _quartiles(some := some[np.isfinite(some)])):
            return ""
        (low, middle, high), (new_low, new_middle, new_high) = self.quartiles, new
        shift, error = np.log(new_middle / middle), np.log(high / low) / np.count_nonzero(some) ** 0.5
        alike = abs(np.log((new_high - new_low) / (high - low)) - shift) < 0.25 + 2 / np.count_nonzero(some) ** 0.5
        scaled = alike and abs(shift) > max(np.log(_OTHER_UNIT), 4 * error)
        return f"{self.name} may be in other units in this file" * bool(
            scaled or not self.low <= np.median(some) <= self.high
        )

    def tour(self, cells: pd.Series) -> list[Any]:
        """Evenly spaced, leaving out the rare extremes, of which the network knows little."""
        known = self.read(cells.dropna())
        low, high = np.quantile(known, [0.01, 0.99]) if len(known) else (0, 0)
        points = np.linspace(low, high, _TOUR) if low < high else np.linspace(self.low, self.high, _TOUR)
        return np.unique(points.round() if self.whole else points).tolist()

    def check(self) -> None:
        require_scale(self.spread, self.centre, self.median, self.low, self.high, *self.knots, *self.near or ())
        require(np.isfinite(self.lately or 0), "a gap has a value")
        require(not self.quartiles or 0 < self.quartiles[0] < self.quartiles[2], "quartiles rise")
        require(self.low <= self.high and all(a < b for a, b in pairwise(self.knots)), "ranges and knots rise")


def _clipped(x: Term, least: float, most: float) -> Term:
    return term("minimum", term("maximum", x, least), most)


def _spread(ordered: np.ndarray) -> float:
    """The standard deviation, once the extremes are pulled in so that a few wild cells cannot set the scale."""
    cut = -(-len(ordered) // 50) if len(ordered) >= 10 else 0
    tamed = ordered.clip(ordered[cut], ordered[-1 - cut])
    largest = max(-tamed[0], tamed[-1])
    return float((tamed / largest).std() * largest) if largest else 0.0


def _margin(ordered: np.ndarray, span: float, rows: int, columns: int) -> float:
    """How far past the largest value ordinary new ones may come, if the tail falls off exponentially."""
    tail = ordered[-min(len(ordered), 1 + max(3, len(ordered) // 50), 21) :]
    fall = float((tail[1:] - tail[0]).mean()) if len(tail) > 1 else 0.0
    return min(
        max(fall * np.log(columns / _FALSE_NOTES / (rows + 1)).item(), _LEAST_MARGIN * span), _MOST_MARGIN * span
    )


def _quartiles(values: np.ndarray) -> tuple[float, float, float] | None:
    """Rounded, so that they are no one's own values."""
    sizes = np.sort(np.abs(values[values != 0]))
    if len(sizes) < _FILE_ROWS:
        return None
    low, middle, high = (float(f"{sizes[len(sizes) * quarter // 4]:.3g}") for quarter in (1, 2, 3))
    return (low, middle, high) if low < middle < high else None


def _knots(ordered: np.ndarray, ramps: int) -> tuple[float, ...]:
    knots = [float(ordered[0])]
    for knot in ordered[np.arange(1, ramps + 1) * (len(ordered) - 1) // ramps].tolist():
        if knot - knots[-1] >= _NARROWEST_RAMP:
            knots.append(knot)
    return tuple(knots) if len(knots) > 2 else ()  # one ramp would only repeat the number
