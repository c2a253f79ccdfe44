"""Windows of series as a network's inputs. An example is a window, known by its origin: its last position."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from itertools import islice
from operator import add
from typing import Any

import numpy as np
import pandas as pd

from annstudio.archive import require
from annstudio.data import reading
from annstudio.data.encoder import Encoder
from annstudio.data.encodings.encoding import Encoding, Note
from annstudio.data.new_rows import MissingColumns, NewRows, align
from annstudio.data.series.drivers import Driver, cells_of, fit_drivers
from annstudio.data.series.guess import Guess, first_guess
from annstudio.data.series.panel import Layout, Panel, panel_of
from annstudio.data.series.plan import LONGEST_WINDOW, MOST_AHEAD, Forecasting
from annstudio.data.series.times import with_index
from annstudio.data.series.wide import periods_of, turned
from annstudio.data.series.windows import average, evaluator, filled, present, take
from annstudio.data.table import Origin, Table
from annstudio.engine import shapes
from annstudio.engine.cores import computing, together, workers
from annstudio.engine.site import Call
from annstudio.engine.terms import Term, term
from annstudio.errors import StudioError
from annstudio.progress import Progress, silent

HISTORY, TRUTH = "", " "  # the cells of the series itself, under names that no column has
PANEL, ORIGINS = "panel", "origins"  # the values that are encoded

_VALUES_AT_A_TIME = 2**17
_LONGEST_REACH = 6000
_WILDEST = 30  # spreads


@dataclass(frozen=True)
class Windows:
    """Ready for a network."""

    x: np.ndarray  # (windows, steps, channels) float32
    corrections: np.ndarray  # (windows, ahead) float32: the outputs that would be right, or NaN

    @property
    def shape(self) -> shapes.Sequence:
        return shapes.Sequence(*self.x.shape[1:])

    @property
    def nbytes(self) -> int:
        return self.x.nbytes

    def __len__(self) -> int:
        return len(self.x)

    def without_ramps(self) -> "Windows":
        return self

    def for_many_passes(self) -> "Windows":
        return self

    def gather(self, rows: np.ndarray, out: np.ndarray) -> list[Call]:
        taken = np.empty((*rows.shape, *self.shape), np.float32)
        return [partial(self.x.take, rows, 0, taken, "clip"), partial(np.copyto, out, taken.transpose(0, 2, 3, 1))]


def lengths_for(seasons: Mapping[str, float], plan: Forecasting) -> tuple[int, int]:
    """The reach and the window."""
    longest, shortest = max(seasons.values(), default=1), min(seasons.values(), default=1)
    window = plan.window or min(400, max(8, plan.ahead, round(min(2 * shortest, max(shortest, 48)))))
    reach = max(40, window, round((9 if longest <= 60 else 5 if longest % 1 == 0 else 3.1) * longest))
    return min(reach, _LONGEST_REACH), window


class SeriesEncoder(Encoder, frozen=True):
    kind = "series"
    strange = "the history is unlike those that it learned from"
    question = "Forecast {targets}"

    layout: Layout
    seasons: dict[str, float]
    reach: int  # the past steps that the first guess uses
    window: int  # the last of them, which the network sees
    drivers: tuple[Driver, ...]
    gathers: bool  # periods had several rows
    compounds: bool = False  # the first guess may grow at a steady rate
    last: int | None = None  # the calendar's place of the last period that it learned from

    @classmethod
    def fit(
        cls, panel: Panel, plan: Forecasting, seasons: dict[str, float], others: Sequence[Encoding]
    ) -> "SeriesEncoder":
        drivers = fit_drivers(others, plan.known, panel, list(seasons.values()))
        last = int((panel.places + panel.lengths).max()) - 1
        return cls(panel.layout, seasons, *lengths_for(seasons, plan), drivers, panel.gathers, True, last)

    @property
    def ahead(self) -> int:
        return self.layout.ahead

    @property
    def shape(self) -> shapes.Sequence:
        return shapes.Sequence(self.window, len(self.names))

    @property
    def encodings(self) -> list[Encoding]:
        return [driver.encoding for driver in self.drivers]

    @property
    def known(self) -> list[Encoding]:
        return [driver.encoding for driver in self.drivers if driver.known]

    @property
    def names(self) -> list[str]:
        """Of the channels."""
        own = self.layout.targets[0].name if len(self.layout.targets) == 1 else "the series"
        later = f", {self.layout.calendar.counted(self.ahead)} later"
        seasonal = ["its pattern" + later] * bool(self.seasons) + ["a season before the forecast"] * bool(self._echo)
        return [own, *seasonal, *(driver.name + later * driver.known for driver in self.drivers)]

    @property
    def _echo(self) -> int:
        """How long before the forecast the same part of the longer of two seasons came. Its weekdays are the same."""
        if len(self.seasons) < 2:
            return 0
        shorter, longer = list(self.seasons.values())[-2:]
        season = round(longer / shorter) * round(shorter)
        return season * -(-self.ahead // season)

    @property
    def takes(self) -> str:
        return f"the last {self.layout.calendar.counted(self.window)}"

    @cached_property
    def notes(self) -> Sequence[Note]:
        """Each term is (windows, 1) or (windows, ahead)."""
        least = round(min(2 * min(self.seasons.values(), default=4), self.reach))
        share = average(present(term("cell", HISTORY)), np.arange(self.reach) >= self.reach - least)
        notes = [(share < 0.7, "there is little recent history")]
        for encoding in self.known:
            cells = take(term("cell", encoding.name), self.reach + np.arange(self.ahead))
            notes.append((term("gap", cells), f"{encoding.name} is assumed"))
            notes += [] if encoding.discrete else encoding.notes(cells)[1:2]
        return notes

    @cached_property
    def driven(self) -> list[Term]:
        """Each driver's values."""
        return [driver.values(self.reach, self.ahead) for driver in self.drivers]

    @cached_property
    def guess(self) -> Guess:
        effects = [d.effect(values) for d, values in zip(self.drivers, self.driven, strict=True) if any(d.effects)]
        total = reduce(add, effects) if effects else None
        return first_guess(
            term("cell", HISTORY), self.reach, self.ahead, list(self.seasons.values()), total, self.compounds
        )

    @cached_property
    def channels(self) -> list[Term]:
        """Each (windows, window). What is known ahead is shown that much later, so that it ends with the forecast."""
        past = np.arange(self.reach - self.window, self.reach)
        later = past + self.ahead
        channels = [filled(take(self.guess.past, past)) / 3]
        channels += [take(self.guess.pattern, later) * 0.1] * bool(self.seasons)
        channels += [filled(take(self.guess.past, (later - self._echo).clip(0, self.reach - 1))) / 3] * bool(self._echo)
        for driver, values in zip(self.drivers, self.driven, strict=True):
            own = take(values, past + (self.ahead if driver.known else min(driver.lead, self.ahead)))
            channels.append(driver.channel(own, self.window) * 0.3)
        return [term("squash", channel) for channel in channels]

    def read(self, given: Any, mapping: Mapping[str, str] | None = None, progress: Progress = silent) -> NewRows:
        raise StudioError("This model forecasts from a history, and has no answer for single rows. Use “forecast”.")

    def panel(self, given: Any, mapping: Mapping[str, str] | None = None, progress: Progress = silent) -> Panel:
        """From a table, a DataFrame or a file."""
        expected = [*self.layout.fields, *((each.name, each.content, each.format) for each in self.encodings)]
        try:
            rows = align(with_index(given), expected, mapping, progress)
        except MissingColumns:
            time = self.layout.time
            if not time or isinstance(given, Mapping) or not periods_of(table := _table(with_index(given), progress)):
                raise
            rows = align(turned(table, self.layout.targets[0].name, time[-1].name), expected, mapping, progress)
        panel = panel_of(self.layout, rows.values)
        if panel.gathers and not self.gathers:
            noun = self.layout.calendar.noun
            raise StudioError(
                f"The model learned from one row for each {noun}, but these series have several. Give one."
            )
        return panel

    def laid_out(self, panel: Panel) -> dict[str, np.ndarray]:
        """Each driver's cells (positions,)."""
        return {driver.name: cells_of(driver.encoding, panel) for driver in self.drivers}

    def windows(
        self, panel: Panel, origins: np.ndarray, others: Mapping[str, np.ndarray], progress: Progress = silent
    ) -> Iterator[tuple[slice, dict[str, np.ndarray]]]:
        """The cells of a few windows at a time. Only those that are known ahead go past the origin."""
        count = max(64, _VALUES_AT_A_TIME // self.reach)
        for start in range(0, len(origins), count):
            progress(start / len(origins), "Preparing the series")
            some = origins[start : start + count]
            cells = {d.name: panel.around(others[d.name], some, self.reach, self.ahead * d.known) for d in self.drivers}
            yield slice(start, start + count), cells | {HISTORY: panel.around(panel.values, some, self.reach, 0)}

    def encode(self, values: Mapping[str, Any], progress: Progress = silent) -> Windows:
        panel, origins = values[PANEL], values[ORIGINS]
        x, right = np.empty((len(origins), *self.shape), np.float32), np.empty((len(origins), self.ahead), np.float32)
        correction = self.guess.correction(term("cell", TRUTH))

        def fill(part: slice, cells: dict[str, np.ndarray]) -> None:
            value = evaluator(cells | {TRUTH: panel.around(panel.values, origins[part], 0, self.ahead)})
            x[part], right[part] = self.stacked(value), value(correction).clip(-_WILDEST, _WILDEST)

        windows = self.windows(panel, origins, self.laid_out(panel), progress)
        with computing():
            while some := [partial(fill, *each) for each in islice(windows, 2 * workers())]:
                together(some)
        return Windows(x, right)

    def stacked(self, value: Any) -> np.ndarray:
        """(windows, steps, channels), given the function that works out a term."""
        return np.stack([value(channel) for channel in self.channels], -1, dtype=np.float32)

    def check(self) -> None:
        self.layout.calendar.check()
        require(self.layout.targets and 1 <= self.ahead <= MOST_AHEAD, "there is something to forecast")
        require(1 <= self.window <= min(self.reach, LONGEST_WINDOW) and 1 < self.reach <= _LONGEST_REACH, "windows fit")
        require(len(self.seasons) < 4 and all(1 < s <= self.reach for s in self.seasons.values()), "seasons fit")
        for driver in self.drivers:
            driver.check()


def _table(given: Any, progress: Progress) -> Table:
    if isinstance(given, Origin):
        return reading.read(given.path, progress=progress) if given.path else reading.read_pasted(given.text)
    if isinstance(given, pd.DataFrame):
        return reading.from_frame(given)
    return given if isinstance(given, Table) else reading.read(given, progress=progress)
