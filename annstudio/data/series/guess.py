"""A first guess at what follows a window, which the network learns to correct.

It is exponential smoothing with drift, or growth at a steady rate, on values from which seasons and other columns'
effects are taken out. All of it comes from the window itself, so nothing later can reach it and it suits series that
were never trained on.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce
from operator import add

import numpy as np

from annstudio.data.series.seasons import season_in
from annstudio.data.series.windows import TINY, average, clipped, fading, filled, power, present, size, take, tamed
from annstudio.engine.terms import Term, term

_SMOOTHINGS = (0.1, 0.3, 0.6, 1.0)  # the share of each surprise that moves the level
_CHOOSINESS, _FAR_CHOOSINESS = 24, 16  # a smoothing counts by this power of how small its errors have been
# The weight that a value keeps with each step.
_DRIFT_MEMORY, _LATE_MEMORY, _TURN_MEMORY, _ERROR_MEMORY = 0.975, 0.85, 0.7, 0.95
_LEAST_DRIFT = 0.65  # the share of the drift that goes on however unsure it is...
_SURE_DRIFT = 12  # ...and the squared standard errors at which half of the rest does
_MOMENTUM, _DAMPING = 0.6, 0.85
_GROWTH_MEMORY = 0.97
_SURE_GROWTH, _NO_GROWTH = 0.25, 0.5  # the misses of a steady rate, as a share of a straight line's
_LEAST_OFFSET = 0.1  # that of a window with no zeros or negatives
_MOST_SMOOTHED = 200  # steps
_NOTHING = 1e-100  # the size of a window of zeros


@dataclass(frozen=True)
class Guess:
    """The network's output is a correction in units of `spread`."""

    past: Term  # (windows, reach): the history without seasons and effects, less its level, in typical surprises
    pattern: Term  # (windows, reach + ahead): the seasons and effects, in the same units
    level: Term  # (windows, ahead)
    spread: Term  # (windows, ahead): about how far off it will be
    factor: Term  # (windows, ahead): from those two to real units
    floor: Term  # (windows, 1)
    has_negatives: Term  # (windows, 1)
    is_zero: Term  # (windows, 1): every value is

    def forecast(self, correction: Term) -> Term:
        return term("where", self.is_zero, 0, (self.level + self.spread * correction) * self.factor - self.floor)

    def correction(self, truth: Term) -> Term:
        return ((truth + self.floor) / self.factor - self.level) / self.spread

    @property
    def doubt(self) -> Term:
        """The spread in real units."""
        return self.spread * self.factor


def relative(history: Term, reach: int, season: float) -> tuple[Term, Term, Term]:
    """The window's size, an offset, and its values as shares of the size plus that offset.

    Seasons and effects multiply the last of these. The offset grows with zeros and is huge with negative values, so
    that there they add instead.
    """
    whole = average(size(history), fading(0.9, np.arange(reach)[::-1] / season)) + _NOTHING
    zeros = average(term("where", term("equal", history, 0), 1, history * 0), np.ones(reach))
    negative = average(term("where", history < 0, 1, 0), np.ones(reach)) > 0
    offset = term("where", negative, 1000, zeros * 3 + _LEAST_OFFSET)
    return whole, offset, history / whole + offset


def first_guess(
    history: Term, reach: int, ahead: int, seasons: Sequence[float], effects: Term | None, compounds: bool
) -> Guess:
    """`effects` (windows, reach + ahead) are those of other columns, as shares of the window's size."""
    before, steps, longest = np.arange(reach), np.arange(float(ahead)), max(seasons, default=1)
    whole, offset, shares = relative(history, reach, longest)
    logs, gain = term("log", shares), offset + 1
    pattern = take(whole * 0, np.zeros(reach + ahead)) if effects is None else effects / gain
    for season in seasons:
        pattern = pattern + season_in(logs - take(pattern, before), reach, ahead, season)
    factors = term("exp", pattern)
    plain = shares / take(factors, before)

    # Hours, days and weeks come back to their level, while months and years tend to go on as they were going.
    pace, is_fine = longest**0.5, longest not in (1, 2, 4, 12)
    level, later, surprise, smoothing = _level(plain, reach, ahead, pace, is_fine)
    few = power(average(present(history), np.ones(reach)) * reach, -1)
    surprise = surprise * (few * (2 + min(longest, 12) / 2) + 1) + 1e-7
    later = later + _trend(plain, reach, ahead, pace, is_fine)
    if compounds:
        grown, share = _compounded(plain - offset, reach, ahead, pace)
        later = later + filled((grown + offset - later) * term("where", offset > _LEAST_OFFSET, 0, share))
    return Guess(
        (plain - level) / surprise,
        pattern * gain / surprise,
        later,
        surprise * power(smoothing * smoothing * (few * steps + 1) * steps + 1, 0.5),
        take(factors, reach + steps) * whole,
        offset * whole,
        offset > 100,
        whole < 2 * _NOTHING,
    )


def _trend(plain: Term, reach: int, ahead: int, pace: float, is_fine: bool) -> Term:
    """(windows, ahead): the mean change goes on, the more the surer it is. So does a late turn, if changes persist."""
    steps, stride = np.arange(ahead) + 1.0, max(7 if is_fine else 2, reach // 30)
    if is_fine:
        drift, sureness = _drift(plain, reach, stride, _DRIFT_MEMORY ** (1 / pace))
        return drift * sureness * steps
    places = np.arange(reach - 1)
    changes, weights = take(plain, places + 1) - take(plain, places), fading(_DRIFT_MEMORY, places[::-1] / pace)
    changes = tamed(changes, filled(average(changes, weights)), weights, 2)
    drift, sureness = _mean(changes, weights, 1)
    swings = changes - drift
    drift = drift * (sureness * (1 - _LEAST_DRIFT) + _LEAST_DRIFT)
    late, sureness = _drift(plain, reach, stride, _LATE_MEMORY ** (1 / pace))  # as in steady growth
    drift = drift + (late - drift) * sureness * sureness
    alike = average(take(swings, places[1:]) * take(swings, places[:-1]), weights[1:])
    persistence = term("maximum", filled(alike / (average(swings * swings, weights) + TINY**2)), 0)
    turn = filled(average(swings, fading(_TURN_MEMORY, places[::-1]))) * persistence
    return drift * steps + turn * (_MOMENTUM * np.cumsum(_DAMPING ** (steps - 1)))


def _compounded(values: Term, reach: int, ahead: int, pace: float) -> tuple[Term, Term]:
    """Growth at a steady rate (windows, ahead), and how much it counts: only if it fits far better than a line."""
    count = min(reach, _MOST_SMOOTHED)
    ages, places = np.arange(count)[::-1], np.arange(count - 1)
    values, weights = term("maximum", take(values, reach - 1 - ages), 1e-3), fading(_GROWTH_MEMORY, ages / pace)
    times = values * 0 - ages.astype(float)
    middle = average(times, weights)
    times = times - middle

    def line(y: Term) -> tuple[Term, Term, Term]:
        """Its end, its slope, and what it misses."""
        mean, slope = average(y, weights), average(times * y, weights) / average(times * times, weights)
        return mean - slope * middle, slope, y - mean - slope * times

    end, rate, misses = line(term("log", values))
    worse = (average(size(misses) * values, weights) + 1e-6) / (average(size(line(values)[2]), weights) + 1e-6)
    # A rate that has wandered, so that each miss is like the last, seldom holds. Nor does one from a few values.
    turns = size(take(misses, places + 1) - take(misses, places))
    wander = (average(size(misses), weights) + 1e-4) / (average(turns, weights[1:]) * 0.5**0.5 + 1e-4)
    few = power(average(present(values), np.ones(count)) * count, -1) * 6 + 1
    share = clipped((worse * wander * few - _NO_GROWTH) / (_SURE_GROWTH - _NO_GROWTH), 0, 1)
    logs = end + average(misses, fading(0.4, ages)) + rate * (np.arange(ahead) + 1.0)
    return term("exp", term("minimum", logs, 30)), share


def _drift(plain: Term, reach: int, stride: int, memory: float) -> tuple[Term, Term]:
    """From changes over several steps, in which a steady rise stands out from noise."""
    places = np.arange(reach - stride)
    return _mean((take(plain, places + stride) - take(plain, places)) / stride, fading(memory, places[::-1]), stride)


def _mean(changes: Term, weights: np.ndarray, overlap: int) -> tuple[Term, Term]:
    """And how sure it is, from 0 to 1."""
    mean, known = filled(average(changes, weights)), present(changes)
    total, squares = (average(known, each) * each.sum() for each in (weights, weights**2))
    count = term("maximum", filled(total * total / squares) / overlap - 1, TINY)
    noise = (filled(average((changes - mean) * (changes - mean), weights)) + TINY**2) / count
    return mean, mean * mean / (mean * mean + noise * _SURE_DRIFT)


def _level(plain: Term, reach: int, ahead: int, pace: float, is_fine: bool) -> tuple[Term, Term, Term, Term]:
    """The level now and at each step ahead, the size of a surprise, and the smoothing.

    Smoothings count by how well they have lately foretold the next step, and for later steps, those.
    """
    count = min(reach, round(40 * pace), _MOST_SMOOTHED)
    places, far = np.arange(count), int(np.clip(round(ahead / 2), 2, count // 3))
    lags, weights = places - places[:, None], fading(_ERROR_MEMORY, places[::-1] / pace)

    def smoothed(x: Term, smoothing: float) -> Term:
        return average(x, fading(max(1 - smoothing, 0.001), lags.clip(0)) * (lags >= 0))

    def missed(x: Term, path: Term, lag: int, weights: np.ndarray) -> Term:
        return filled(average(size(take(x, places[lag:]) - take(path, places[:-lag])), weights[lag:]), 0.2) + TINY

    recent = take(plain, reach - count + places)
    calm = tamed(recent, filled(take(smoothed(recent, 0.4), (places - 1).clip(0)), recent), weights**0.5, 3.2)
    smoothings = [*_SMOOTHINGS, *[0.3 / pace**1.5] * (pace > 2.5)]
    paths = [smoothed(calm, smoothing) for smoothing in smoothings]
    levels = [take(path, [count - 1]) for path in paths]
    near = partial(_voted, [missed(calm, path, 1, weights) for path in paths], _CHOOSINESS)
    level, surprise = near(levels), near([missed(recent, path, 1, weights**0.5) for path in paths])
    distant = _voted([missed(calm, path, far, weights**0.5) for path in paths], _FAR_CHOOSINESS, levels)
    ramp = (1 if is_fine else 0.3) * np.minimum(1, np.arange(ahead) / (far - 1)) ** 0.5
    return level, level + (distant - level) * ramp, surprise, near(smoothings)


def _voted(errors: Sequence[Term], choosiness: float, choices: Sequence[Term | float]) -> Term:
    least = reduce(partial(term, "minimum"), errors)
    votes = [power(least / error, choosiness) for error in errors]
    return reduce(add, (vote * choice for vote, choice in zip(votes, choices, strict=True))) / reduce(add, votes)
