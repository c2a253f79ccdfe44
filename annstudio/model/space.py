"""The inputs that a search may try. A point has a number for each free column: its value, or its place among labels."""

from collections.abc import Mapping, Sequence
from math import floor, log10
from typing import Any

import numpy as np
import pandas as pd

from annstudio.data.encoder import Encoder
from annstudio.data.encodings.encoding import Encoding
from annstudio.data.encodings.number import Number
from annstudio.data.new_rows import align
from annstudio.data.quantities import as_numbers
from annstudio.data.reading.cells import quoted
from annstudio.data.table import ColumnFormat, Content
from annstudio.data.table_encoder import expected_of
from annstudio.errors import StudioError
from annstudio.model.census import Census

Total = tuple[Sequence[str], float | str]


def read_value(expected: tuple[str, Content, ColumnFormat], given: Any) -> Any:
    """As a cell of new rows is read, but refusing what they would count as a gap. It gives a column of one value."""
    read = align(pd.DataFrame({expected[0]: [given]}), [expected])
    for note in read.notes.get(0, ()):
        raise StudioError(f"{note.trouble}.")
    return read.values[expected[0]]


def cell_of(column: Encoding, value: Any) -> Any:
    """What a person would give for a value, which for a date is its days since 1970."""
    if value is None or value != value:
        return None
    return pd.Timestamp(value, unit="D").round("s") if column.content == "date" else value


class Space:
    """`locked` holds values as an encoding reads them. A time stays at its latest unless it is given limits."""

    def __init__(
        self, encoder: Encoder, census: Census, limits: Mapping[str, Any], fixed: Mapping[str, Any], total: Total | None
    ) -> None:
        summed = list(dict.fromkeys(total[0])) if total else []
        if unknown := [name for name in (*limits, *fixed, *summed) if name not in encoder.named]:
            raise StudioError(f"The model has no input {quoted(unknown)}. Its inputs are {quoted(encoder.named, 12)}.")
        if both := [name for name in limits if name in fixed]:
            raise StudioError(f"{quoted(both)} cannot be both fixed and given limits.")
        if texts := [text.name for text in encoder.texts if text.name in limits]:
            raise StudioError(f"{quoted(texts)} is free text, which has no limits. Fix it at a text, or leave it out.")
        self._census, self._columns = census, encoder.columns
        self.locked = {name: _value(encoder.named[name], given) for name, given in fixed.items()}
        self.free: list[Encoding] = []
        self._labels: dict[str, np.ndarray] = {}  # the places of those that are allowed
        bounds = []
        for column in (column for column in encoder.columns if column.name not in fixed):
            if isinstance(column, Number) and (column.name in limits or not column.held):
                bounds.append(_bounds(column, census.span(column), limits.get(column.name, (None, None))))
            elif column.choices:
                self._labels[column.name] = _allowed(column, limits.get(column.name))
                bounds.append((0, len(self._labels[column.name]) - 1, 1.0))
            else:
                self.locked[column.name] = column.high if isinstance(column, Number) else column.typical
                continue
            self.free.append(column)
        self.low, self.high, self._steps = np.array(bounds, float).reshape(-1, 3).T
        self.discrete = np.array([column.discrete for column in self.free], bool)
        self._limited = np.array([column.name in limits for column in self.free], bool)
        self._summed = [place for place, column in enumerate(self.free) if column.name in summed]
        self._locked_cells = {name: encoder.named[name].read([value]) for name, value in self.locked.items()}
        self._total = self._free_total(encoder, summed, total[1]) if total else 0.0

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Half are spread evenly, and half as the training rows were."""
        points = rng.uniform(self.low - self._steps / 2, self.high + self._steps / 2, (count, len(self.free)))
        if found := self._census.correlations:
            drawn = dict(zip(found.columns, found.draw(count // 2, rng).T, strict=True))
            for place, column in enumerate(self.free):
                points[: count // 2, place] = drawn.get(column.name, points[: count // 2, place])
        return self.snapped(points)

    def point(self, row: Mapping[str, Any]) -> np.ndarray:
        """NaN for a gap, or for a label that is not allowed."""
        cells = {column.name: column.read([row[column.name]])[0] for column in self.free}
        places = {name: np.flatnonzero(own == cells[name]) for name, own in self._labels.items()}
        return np.array(
            [*(cells | {name: own[0] if len(own) else np.nan for name, own in places.items()}).values()], float
        )

    def admits(self, point: np.ndarray) -> np.ndarray:
        """Which of a real row's values keep to the limits that were given, however unusual they are."""
        return ~self._limited | ((self.low <= point) & (point <= self.high))

    def snapped(self, points: np.ndarray, kept: np.ndarray | bool = False) -> np.ndarray:
        """Within the limits, adding up to the total, and on round values, so that what is shown is what was tried.

        The values that are marked `kept` stay just as they are, unless the total needs them.
        """
        summed, kept = self._summed, np.broadcast_to(kept, points.shape).copy()
        points = np.where(kept, points, points.clip(self.low, self.high))
        for able in (~kept[:, summed], True) if summed else ():  # each gives or takes by the room that it has
            part = points[:, summed]
            lack = self._total - part.sum(1, keepdims=True)
            lack[np.abs(lack) <= 1e-9 * abs(self._total)] = 0
            room = able * np.where(lack > 0, self.high[summed] - part, part - self.low[summed]).clip(0)
            shift = lack * room / np.maximum(room.sum(1, keepdims=True), np.abs(lack) + 1e-300)
            points[:, summed], kept[:, summed] = part + shift, kept[:, summed] & (shift == 0)
        points = np.where(kept, points, (np.rint(points / self._steps) * self._steps).clip(self.low, self.high))
        for place in sorted(summed, key=lambda place: -self._steps[place]):  # what rounding has left over
            lack = self._total - points[:, summed].sum(1)
            own = points[:, place] + (np.rint(lack) if self._steps[place] >= 1 else lack)
            points[:, place] = np.where(kept[:, place], points[:, place], own.clip(self.low[place], self.high[place]))
        return points

    def cells(self, points: np.ndarray) -> dict[str, np.ndarray]:
        cells = {name: cell.repeat(len(points)) for name, cell in self._locked_cells.items()}
        for column, own in zip(self.free, np.ascontiguousarray(points.T), strict=True):
            cells[column.name] = self._labels[column.name][own.astype(np.intp)] if column.discrete else own
        return cells

    def frame(self, points: np.ndarray) -> pd.DataFrame:
        """Every input column, as new rows would hold it."""
        cells = self.cells(points)
        return pd.DataFrame({c.name: _shown(c, cells[c.name], self.locked.get(c.name)) for c in self._columns})

    def _free_total(self, encoder: Encoder, names: list[str], given: float | str) -> float:
        """What is left of it once the fixed columns are counted."""
        if not names or any(encoder.named[name].content != "number" or encoder.named[name].discrete for name in names):
            raise StudioError("Only columns of amounts can be made to add up to a total.")
        summed, total = self._summed, _value(encoder.named[names[0]], given)
        taken = sum(self.locked.get(name, 0.0) for name in names)
        least, most = taken + self.low[summed].sum(), taken + self.high[summed].sum()
        if not least - 1e-9 * abs(least) <= total <= most + 1e-9 * abs(most):
            raise StudioError(
                f"{quoted(names)} cannot add up to {total:.6g}: within their limits and the training data, they make "
                f"from {least:.6g} to {most:.6g}."
            )
        if (total - taken) % 1 and (self._steps[summed] >= 1).all():
            self._steps[summed] = 0.1
        return total - taken


def _value(column: Encoding, given: Any) -> Any:
    if given is None:
        return None if column.discrete else np.nan
    values = read_value(expected_of(column), given)
    if not column.discrete:
        return float(as_numbers(np.asarray(values))[0])
    if pd.isna(values[0]):
        return None
    if getattr(column, "complete", False) and column.read(values)[0] < 0:
        raise StudioError(f"“{column.name}” was never “{given}”. Its values are {quoted(column.choices, 12)}.")
    return values[0]


def _bounds(column: Number, usual: tuple[float, float], limits: Any) -> tuple[float, float, float]:
    """With the step between values. Limits narrow the training range; only those wholly outside it lead beyond."""
    if isinstance(limits, str) or not isinstance(limits, Sequence) or len(limits) != 2:
        raise StudioError(f"Give the limits of “{column.name}” as a lowest and a highest value.")
    least, most = (
        np.nan_to_num(_value(column, end), nan=open) for end, open in zip(limits, (-np.inf, np.inf), strict=True)
    )
    if least > most:
        raise StudioError(f"The lowest “{column.name}” is above its highest.")
    low, high = (float(np.clip(end, least, most)) for end in usual)
    step = 10.0 ** (floor(log10((usual[1] - usual[0]) or column.spread)) - 2) / (1 if column.field == "number" else 10)
    if column.whole and np.ceil(low) <= high:
        return np.ceil(low), np.floor(high), max(1.0, step)
    return low, high, step


def _allowed(column: Encoding, limits: Any) -> np.ndarray:
    if limits is None:
        return np.arange(len(column.choices))
    given = [limits] if isinstance(limits, str) or not hasattr(limits, "__iter__") else limits
    places = np.unique(column.read([_value(column, each) for each in given]))
    if not len(places) or places[0] < 0:
        raise StudioError(f"Limit “{column.name}” to some of {quoted(column.choices, 12)}.")
    return places


def _shown(column: Encoding, cells: np.ndarray, locked: Any) -> Any:
    if column.discrete:
        if not (labels := getattr(column, "labels", ())):
            return [locked] * len(cells)
        return [labels[cell] if cell >= 0 else locked for cell in cells]
    if column.content == "date":
        return pd.to_datetime(cells, unit="D").round("s")
    tidy = np.array([float(f"{cell:.14g}") for cell in cells])
    return (
        tidy.astype(np.int64)
        if getattr(column, "whole", False) and (tidy.clip(-1e15, 1e15) // 1 == tidy).all()
        else tidy
    )
