"""The sides of the decision map."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from annstudio.data.labels import Label, Lookup
from annstudio.data.quantities import as_numbers
from annstudio.ui.widgets import number
from annstudio.ui.widgets.numbers import round_numbers

MOST_BANDS = 8
_MARGIN = 0.06


@dataclass(frozen=True)
class Scale:
    """One side of the plane. A place along it goes from 0 to 1; each label of a category has a band."""

    name: str
    low: float = 0.0
    high: float = 1.0
    labels: tuple[Label, ...] = ()
    dates: bool = False

    @classmethod
    def spanning(cls, name: str, low: float, high: float, dates: bool = False) -> "Scale":
        margin = _MARGIN * (high - low) or 1.0
        return cls(name, low - margin, high + margin, dates=dates)

    @property
    def title(self) -> str:
        return self.name

    def values(self, places: np.ndarray) -> np.ndarray:
        if self.labels:
            return np.array(self.labels, object)[(places * len(self.labels)).astype(int).clip(0, len(self.labels) - 1)]
        return self.low + places * (self.high - self.low)

    def places(self, cells: Any) -> np.ndarray:
        """NaN for a gap, or for a label that has no band. Points are scattered within their band."""
        if not self.labels:
            return (as_numbers(np.asarray(cells)) - self.low) / (self.high - self.low)
        bands = Lookup(self.labels)(cells)
        scatter = np.random.default_rng(list(self.name.encode())).uniform(0.2, 0.8, len(bands))
        return np.where(bands < 0, np.nan, (bands + scatter) / len(self.labels))

    def features(self, places: np.ndarray) -> np.ndarray:
        """(places, n) for a regression: the places themselves, or a mark for each band."""
        bands = len(self.labels)
        return 1.0 * (np.floor(places * bands)[:, None] == np.arange(bands)) if bands else places[:, None]

    def written(self, value: Any) -> str:
        return str(value if self.labels else np.datetime64(round(value), "D") if self.dates else number(value))

    def ticks(self) -> list[tuple[float, str]]:
        """Places and their words: the labels, or a few round numbers."""
        if self.labels:
            return [((band + 0.5) / len(self.labels), str(label)) for band, label in enumerate(self.labels)]
        values = round_numbers(self.low, self.high, 2.5 if self.dates else 5)
        words = [self.written(value) if self.dates else number(value, 6) for value in values]
        if self.low > 1000 and self.high < 3000:  # these may be years
            words = [word.replace(",", "") for word in words]
        return list(zip(self.places(values).tolist(), words, strict=True))


@dataclass(frozen=True)
class Logarithmic(Scale):
    """For amounts that are mostly small. It is straight from 0 to about `knee`, and its ends are logarithms."""

    knee: float = 1.0

    @property
    def title(self) -> str:
        return f"{self.name} (log scale)"

    def values(self, places: np.ndarray) -> np.ndarray:
        return self.knee * np.sinh(super().values(places)).clip(0)

    def places(self, cells: Any) -> np.ndarray:
        return super().places(np.arcsinh(as_numbers(np.asarray(cells)) / self.knee))

    def ticks(self) -> list[tuple[float, str]]:
        """From the top down, as many round numbers as have room."""
        top, found = self.values(np.ones(1))[0], [(2.0, "")]
        rounds = np.outer(
            10.0 ** (np.floor(np.log10(top)) - np.arange(12)), (1,) if self.high - self.low > 5 else (3, 1)
        ).ravel()
        for value in (*rounds[(rounds <= top) & (rounds >= self.knee)], 0):
            if 0 <= (place := float(self.places(value))) < found[-1][0] - 0.2 + 0.1 * (value == 0):
                found.append((place, number(value)))
        return found[1:]


class Chance(Scale):
    def ticks(self) -> list[tuple[float, str]]:
        return [(float(self.places(value)), number(value)) for value in (0, 0.5, 1)]


def scale_of(column: Any, cells: Any, may_bend: bool) -> Scale:
    """The points are not to be pressed into a corner: skewed amounts are spread out, and a few far ones left off.

    A map of all the columns that there are may not bend, since it should show a straight boundary as straight.
    """
    if column.field == "label":
        return Scale(column.name, labels=column.labels[:MOST_BANDS] or ("",))
    known = (values := as_numbers(np.asarray(cells)))[np.isfinite(values)]
    low, middle, high = np.quantile(known, (0.02, 0.5, 0.98)).tolist() if len(known) else (0, 0, 0)
    levels = np.unique(known) if may_bend and column.field == "number" else known[:0]
    if len(levels) == 2 and column.whole:
        return Scale(column.name, labels=tuple(map(int, levels)))
    if len(levels) > MOST_BANDS and column.low >= 0 and middle < 0.15 * high:
        knee = float(np.quantile(known[known > 0], 0.15))
        low, high = np.arcsinh(np.array([column.low, min(column.high, 10 * high)]) / knee).tolist()
        return Logarithmic(column.name, low - _MARGIN * (high - low), high + _MARGIN * (high - low), knee=knee)
    if not 0 < 2.5 * (high - low) < column.high - column.low:
        low, high = column.low, column.high
    return Scale.spanning(column.name, low, high, column.field == "date")
