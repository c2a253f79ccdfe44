"""Finds out whether later rows are harder to predict than random ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from annstudio.data.columns import Column
from annstudio.data.evidence.probe import PENALTY, SURE, features, fit, level_means, probed, responses, surely_greater
from annstudio.data.evidence.variables import Variable, labelled, sample, sample_of_levels, variable, variables
from annstudio.data.evidence.wording import wording_drifts
from annstudio.data.table import Table
from annstudio.engine.cores import computing

_FEWEST_ROWS = 30
_SAMPLE_ROWS = 3000
_GLANCE_ROWS = 200
_MOST_CLOCKS = 4
_CUTS = (0.4, 0.55, 0.7, 0.85)
_RAMPS = 40
_DRIFTING = 8  # the strongest features may change their effect over time
_PACES = (1e-6, 0.05, 3.0)  # how far a ramp may move the target, as a share of the noise's variance: not, slowly, fast
_HARDER = 1.1  # times the squared error on the same rows
_NOISIER = 1.4  # times the squared error on the earlier rows, which is a less exact comparison
_MARGIN = 1.5  # by which later rows must be harder than new subjects, whose test answers the person's question
_EPOCH_SECONDS, _SERIAL_DAYS = (9e8, 2.2e9), (25_569, 55_000)  # 1998 to 2039; 1970 to 2050 as a spreadsheet counts
_CYCLES = ((365.25, 6), (7.0, 3), (1.0, 3))  # days, and harmonics


@dataclass(frozen=True)
class _Series:
    """Rows in time order, as the probe sees them."""

    x: np.ndarray
    y: np.ndarray
    steady: int  # the features before this one do not depend on how late a row is
    periods: list[slice]  # each is predicted from all the rows before it

    def penalties(self, pace: float) -> np.ndarray:
        return np.diag(np.where(np.arange(self.x.shape[1]) < self.steady, PENALTY, 1 / pace))

    def bounded(self, period: slice) -> np.ndarray:
        """A period's features, held within their earlier range: a network does not follow an input far past it."""
        earlier = self.x[: period.start]
        return self.x[period].clip(earlier.min(0), earlier.max(0))


def later_is_harder(table: Table, columns: Sequence[Column], counted: np.ndarray | None = None) -> str | None:
    """The column along which later rows are clearly harder. Subject markers must not be among the inputs.

    `counted` marks the rows to go by.
    """
    if len(table.frame) < _FEWEST_ROWS or not any(column.role == "target" for column in columns):
        return None
    if not (candidates := clocks(table, columns)[:_MOST_CLOCKS]):
        return None
    rows = labelled(table, columns)
    rows = sample(rows if counted is None else rows[counted[rows]], _SAMPLE_ROWS)
    with computing():
        ratios = {c: _hardness(series) for c in candidates if (series := _series(table, columns, c, rows)[0])}
        if found := [column for column, ratio in ratios.items() if ratio > 1]:
            return max(found, key=lambda column: (column.kind == "date", ratios[column])).name
        return next((c.name for c in list(ratios)[:1] if wording_drifts(table, columns, c, rows)), None)


def harder(table: Table, columns: Sequence[Column], marker: str, time: str) -> Literal["group", "time"]:
    """Which has the greater error on the same rows: new subjects in a known period, or known ones in a later one."""
    named = {column.name: column for column in columns}
    subjects = variable(table, named[marker])
    rows = sample_of_levels(subjects, labelled(table, columns), _SAMPLE_ROWS)
    with computing():
        series, rows = _series(table, [column for column in columns if column.name != marker], named[time], rows)
        if series is None:
            return "group"
        x, y, codes = series.x, series.y, subjects.take(rows).codes
        times = variable(table, named[time], rows).values
        x = np.column_stack([x, (times - times.mean()) / times.std()])  # a trend may continue
        later, new = np.zeros((len(_PACES), 2)), np.zeros(len(_PACES))
        for place, pace in enumerate(_PACES):
            sizes = np.sqrt(np.append(np.diag(series.penalties(pace)) / PENALTY, 1))
            paced = x / sizes
            for period in series.periods:
                past = slice(period.start)
                weights = fit(paced[past], y[past])
                residuals = y[past] - paced[past] @ weights
                errors = y[period] - np.column_stack([series.bounded(period), x[period, -1]]) / sizes @ weights
                # A known subject is expected to be off by as much as usual, or by as much as last time.
                usual = level_means(codes[past], residuals, codes.max() + 1, prior=0.5)
                last = np.zeros(codes.max() + 1, int)
                np.maximum.at(last, codes[past], np.arange(period.start))
                for way, offsets in enumerate([usual, residuals[last] * (last > 0)[:, None]]):
                    later[place, way] += np.square(errors - offsets[codes[period]]).sum()
            for fold in range(5):
                left_out = codes % 5 == fold
                residuals = y - paced @ fit(paced[~left_out], y[~left_out])
                new[place] += np.square(residuals[left_out & (np.arange(len(y)) >= series.periods[0].start)]).sum()
    return "time" if later.min() > _MARGIN * new.min() else "group"


def clocks(table: Table, columns: Sequence[Column]) -> list[Column]:
    """The columns that may say when a row was observed, dates first."""
    others = [column for column in columns if column.role != "target"]
    numbers = [c for c in others if c.kind == "number" and _is_clock(table, variable(table, c, slice(_GLANCE_ROWS)))]
    return [column for column in others if column.kind == "date"] + numbers


def tells_time(each: Variable) -> bool:
    """By its values alone, whatever their order."""
    return each.column.kind == "date" or each.could_be_years or _is_stamp(each)


def _is_clock(table: Table, start: Variable) -> bool:
    """A stamp; years or a counter that the file runs through, once or for each subject; or years of equal size."""
    if _is_stamp(start):
        return True
    steps = np.diff(start.values)
    rises = np.count_nonzero(steps > 0) >= 3 * np.count_nonzero(steps < 0)
    from_scratch = start.values[0] in (0, 1)
    for_each = np.mean(steps == 1) >= 0.75 and np.count_nonzero(steps < 0) >= 3  # such as years written 63 to 92
    # An ignored counter numbers rows or subjects, in a file that may be sorted by anything.
    counts = rises and ((start.column.role == "input" and (from_scratch or for_each)) or start.within(*_SERIAL_DAYS))
    if not (counts or start.could_be_years):
        return False
    number = variable(table, start.column)
    levels, sizes = number.levels, number.sizes
    if len(levels) < (5 if number.could_be_years else 8):
        return False
    spacing = np.diff(levels)
    if np.mean(np.isclose(spacing, np.median(spacing), rtol=0.1)) < 0.75:
        return False
    steps = np.diff(number.values)
    steps = steps[np.abs(steps) > 0] / np.median(spacing)
    forwards, backwards = (np.sum(np.abs(steps - step) < 0.5) >= 0.75 * len(steps) for step in (1, -1))
    if number.could_be_years:
        return bool(forwards or backwards or sizes[1:-1].var() <= 0.1 * sizes.mean())
    if number.could_be_calendar and (steps < 0).any():  # December is not later than the next January
        return False
    return bool(counts and forwards and number.whole and sizes.std() < 0.7 * sizes.mean())


def _is_stamp(number: Variable) -> bool:
    """Seconds or milliseconds since 1970, or digits such as 202403 and 20240331."""
    if number.within(*_EPOCH_SECONDS) or number.within(*np.multiply(_EPOCH_SECONDS, 1000)):
        return number.whole
    for day in (1, 100):
        if number.within(1900_01 * day, 2100_12 * day) and number.whole:
            months, days = number.levels // day % 100, number.levels % day
            return bool(len(months) >= 8 and ((months >= 1) & (months <= 12) & (days <= 31)).all())
    return False


def _series(
    table: Table, columns: Sequence[Column], clock: Column, rows: np.ndarray
) -> tuple[_Series | None, np.ndarray]:
    """And its rows. None if there are too few rows or moments to compare."""
    times = variable(table, clock, rows).values
    order = np.argsort(times, kind="stable")[: np.count_nonzero(~np.isnan(times))]
    rows, times, count = rows[order], times[order], len(order)
    if count < _FEWEST_ROWS:
        return None, rows
    earlier = times.searchsorted(times)  # the same for the rows of one moment, which stay together
    cuts = sorted({int(earlier[int(cut * count)]) for cut in _CUTS if earlier[int(cut * count)] >= count / 5})
    if not cuts:
        return None, rows
    y = responses(variables(table, columns, "target", rows))
    x = features(variables(table, probed([column for column in columns if column != clock]), "input", rows), y)
    steady = np.column_stack([x, *(_cycles(times) if clock.kind == "date" else [])])
    drifts = x[:, 1 : 1 + _DRIFTING, None] * _ramps(earlier / count, 5)[:, None]
    x = np.column_stack([steady, _ramps(earlier / count, min(_RAMPS, count // 3)), drifts.reshape(count, -1)])
    return _Series(x, y, steady.shape[1], [slice(*ends) for ends in pairwise([*cuts, count])]), rows


def _ramps(lateness: np.ndarray, count: int) -> np.ndarray:
    """Each rises over its own stretch of time, so that a fit stays level after its last row."""
    return (lateness[:, None] * count - np.arange(count)).clip(0, 1)


def _cycles(days: np.ndarray) -> list[np.ndarray]:
    """Waves for the seasons, weekdays and hours that the rows go through several times."""
    step = np.median(np.diff(np.unique(days)))
    return [
        0.5 * wave(2 * np.pi * harmonic * days / length)
        for length, harmonics in _CYCLES
        for harmonic in range(1, harmonics + 1)
        for wave in (np.sin, np.cos)
        if days[-1] - days[0] > 2 * length and 1.9 * harmonic * step < length
    ]


def _hardness(series: _Series) -> float:
    """The squared error on later rows over that on random ones; 0 unless it is clearly greater."""
    x, y, periods = series.x, series.y, series.periods
    parts = [slice(periods[0].start), *periods]
    grams = np.cumsum([x[part].T @ x[part] for part in parts], 0)
    moments = np.cumsum([x[part].T @ y[part] for part in parts], 0)
    trained_on = np.concatenate([np.full(period.stop - period.start, period.start) for period in periods])
    later, forwards, randoms = [*map(series.bounded, periods)], [], []
    for pace in _PACES:
        used = slice(series.steady if pace == _PACES[0] else None)
        x, penalised = series.x[:, used], (grams + series.penalties(pace))[:, used, used]
        weights = np.linalg.solve(penalised, moments[:, used])
        answers = np.concatenate([own[:, used] @ weights[i] for i, own in enumerate(later)])
        forwards.append(np.square(y[periods[0].start :] - answers).sum(1))
        leverage = np.einsum("ij,ij->i", x @ np.linalg.inv(penalised[-1]), x)
        randoms.append((np.square(y - x @ weights[-1]).sum(1) / (1 - leverage) ** 2, leverage.sum()))
    forward, (random, _) = min(forwards, key=np.sum), min(randoms, key=lambda entry: entry[0].sum())
    # Leaving one row out trains on more rows than a cut does, which alone lowers the error by this much.
    freedom = randoms[0][1]
    forward = forward * (1 + freedom / len(y)) / (1 + freedom / trained_on)
    if forward.mean() < 1e-3:  # a fit this close has no error to speak of
        return 0.0
    for start in (periods[0].start, periods[-1].start):
        late, same, early = forward[start - len(y) :], random[start:], random[:start]
        error = np.sqrt(np.concatenate([early, late])).std() * np.sqrt(1 / len(early) + 1 / len(late))
        noisier = late.mean() > _NOISIER * early.mean() and np.sqrt(late).mean() - np.sqrt(early).mean() > SURE * error
        if surely_greater(late, same, _HARDER) or noisier:
            return max(float(late.mean() / min(same.mean(), early.mean())), _HARDER)
    return 0.0
