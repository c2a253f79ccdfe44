"""One numeric target: the scale on which the network learns it, the values that it can take, and how it is written."""

from math import floor, isqrt, log10
from typing import Any

import numpy as np
from msgspec import Struct

from annstudio.archive import require_scale
from annstudio.data.style import Style
from annstudio.data.table import ColumnFormat
from annstudio.engine.terms import Term, term
from annstudio.tasks.ranges import Range

_SIGMOID_MARGIN = 0.1  # a sigmoid never reaches 0 or 1, so targets are kept this far from them
_HEADROOM = 3  # on a logarithmic scale a small slip is a large factor, so answers stop at this many times the largest


def _record(levels: np.ndarray, timed: bool) -> float:
    """A level that most new records would stay under: twice the mean excess of the highest ones (Hill's estimator)."""
    lowest, *tail = np.sort(levels)[-max(6, isqrt(len(levels))) :]
    return np.inf if timed else tail[-1] + 2 * (np.mean(tail) - lowest)


class Amount(Struct, frozen=True, omit_defaults=True):
    """The network learns (level - centre) / spread. The level is the value itself, or log(value + shift)."""

    centre: float
    spread: float
    size: float  # the standard deviation, in its own units
    shift: float | None = None
    top: float | None = None  # the highest level that the network may give
    factor: float = 1.0  # a mean of logarithms is too low for the mean, and this makes up for it
    least: float | None = None
    most: float | None = None
    slope: float = 0.0  # of the level, for each unit of time after training ended
    growth: float = 1.0  # since the backtests; errors grow with it
    steadying: float = 1.0  # the error of the members' mean, over that of the members who scored the rows
    range: Range | None = None
    percent: bool = False
    sign: str = ""

    @classmethod
    def fit(
        cls, values: np.ndarray, format: ColumnFormat, activation: str, shift: float | None, timed: bool
    ) -> "Amount":
        """A target that is `timed` may outgrow what it has been, so only a percent sign shows that it has a ceiling."""
        levels = values if shift is None else np.log(values + shift)
        low, span = float(levels.min()), float(np.ptp(levels))
        shares = (levels - low) / span  # squaring these cannot overflow
        centre, spread = low if activation == "relu" else low + span * float(shares.mean()), span * float(shares.std())
        if activation == "sigmoid":
            centre, spread = low - _SIGMOID_MARGIN * span / (1 - 2 * _SIGMOID_MARGIN), span / (1 - 2 * _SIGMOID_MARGIN)
        largest, least = float(values.max()), 0.0 if values.min() >= 0 else None
        whole = 1.0 if format.percent or largest <= 1 else 100.0
        bounded = least is not None and largest <= whole and (format.percent or (largest >= 0.6 * whole and not timed))
        return cls(
            centre,
            spread,
            float((values / np.ptp(values)).std() * np.ptp(values)),
            shift,
            None if shift is None else float(min(np.log(_HEADROOM * largest + shift), _record(levels, timed))),
            least=least,
            most=whole if bounded and (whole == 1 or largest >= 90) else None,
            percent=format.percent,
            sign=format.sign,
        )

    @property
    def style(self) -> Style:
        return Style(
            min(20, max(0, 2 - floor(log10(self.size * (100 if self.percent else 1))))), self.percent, self.sign
        )

    def level(self, values: np.ndarray) -> np.ndarray:
        return values if self.shift is None else np.log(np.maximum(values, 0) + self.shift + 1e-300)

    def ends(self, estimate: Term) -> list[Term]:
        """Of its range, if it has one."""
        level = estimate if self.shift is None else term("log", estimate + self.shift + 1e-300)
        return [self.value(end) for end in self.range.ends(level)] if self.range else []

    def estimate(self, output: Term, since: Term | None) -> Term:
        level = output * self.spread + self.centre
        level = level if self.top is None else term("minimum", level, self.top)
        return self.value(level + since * self.slope if since and self.slope else level, self.factor)

    def value(self, level: Term, factor: float = 1.0) -> Term:
        value: Any = level if self.shift is None else (term("exp", term("minimum", level, 700)) - self.shift) * factor
        value = value if self.least is None else term("maximum", value, self.least)
        return value if self.most is None else term("minimum", value, self.most)

    def check(self) -> None:
        optional = (self.shift, self.top, self.least, self.most)
        require_scale(
            min(self.spread, self.size, self.factor, self.steadying),
            self.spread,
            self.size,
            self.centre,
            self.factor,
            self.slope,
            self.growth,
            self.steadying,
            *filter(None, optional),
        )
        if self.range:
            self.range.check()
