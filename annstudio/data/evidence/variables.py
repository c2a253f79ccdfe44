"""Columns of every kind in one form, and samples of their rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar
from zlib import crc32

import numpy as np
import pandas as pd

from annstudio.data.columns import Column
from annstudio.data.quantities import as_numbers
from annstudio.data.table import Table

T = TypeVar("T")
Rows = np.ndarray | slice
ALL = slice(None)
_YEARS = 1700, 2100
_CALENDAR = {(1, 12), (0, 23), (1, 31), (1, 52), (1, 53), (1, 365), (1, 366)}  # months, hours, days and weeks
_RUN = 25


@dataclass(frozen=True, eq=False)
class Variable:
    """Some rows of a column as numbers, with NaN for a gap. If `nominal`, the numbers only tell values apart."""

    column: Column
    values: np.ndarray
    nominal: bool

    def take(self, rows: Rows) -> "Variable":
        return Variable(self.column, self.values[rows], self.nominal)

    @cached_property
    def _counted(self) -> tuple[np.ndarray, np.ndarray]:
        return np.unique(self.values[~np.isnan(self.values)], return_counts=True)

    @property
    def levels(self) -> np.ndarray:
        """The distinct values, in order."""
        return self._counted[0]

    @property
    def sizes(self) -> np.ndarray:
        """How many rows each level has."""
        return self._counted[1]

    @cached_property
    def codes(self) -> np.ndarray:
        """Each row's place among the levels. A gap comes after the last."""
        return self.levels.searchsorted(self.values)

    @property
    def whole(self) -> bool:
        return not (np.floor(self.values) < self.values).any()

    @cached_property
    def _ends(self) -> list[float]:
        return [end.reduce(self.values, initial=np.nan) for end in (np.fmin, np.fmax)]

    def within(self, low: float, high: float) -> bool:
        return not self.nominal and bool(low <= self._ends[0] and self._ends[1] <= high)

    @property
    def could_be_years(self) -> bool:
        return self.within(*_YEARS)

    @property
    def could_be_calendar(self) -> bool:
        return not self.nominal and len(self.levels) > 0 and (self.levels[0], self.levels[-1]) in _CALENDAR


def variable(table: Table, column: Column, rows: Rows = ALL) -> Variable:
    cells = table.series[column.name].array
    if isinstance(cells, pd.Categorical):
        codes = cells.codes[rows]
        return Variable(column, np.where(codes < 0, np.nan, codes), True)
    values = as_numbers(np.asarray(cells)[rows])
    return Variable(column, np.where(np.isinf(values), np.nan, values), column.kind == "category")


def variables(table: Table, columns: Iterable[Column], role: str, rows: Rows = ALL) -> list[Variable]:
    return [variable(table, column, rows) for column in columns if column.role == role]


def labelled(table: Table, columns: Iterable[Column]) -> np.ndarray:
    """The rows that have every target."""
    known = np.ones(len(table.frame), bool)
    for target in variables(table, columns, "target"):
        known &= ~np.isnan(target.values)
    return np.flatnonzero(known)


def sample(rows: np.ndarray, most: int) -> np.ndarray:
    """In random order, so that the order of the file is never taken for evidence."""
    return np.random.default_rng(0).choice(rows, min(most, len(rows)), replace=False)


def sample_of_levels(marker: Variable, rows: np.ndarray, most: int) -> np.ndarray:
    """A sample that keeps levels whole where they are small: a plain one would leave a subject with a single row."""
    rows = rows[~np.isnan(marker.values[rows])]
    if len(rows) > most:
        # Levels are taken in runs, so that neighbours in the sample are neighbours in the table.
        count = max(most * len(marker.levels) // len(rows), most // 10)
        step = max(1, len(marker.levels) // count)
        rows = rows[np.isin(marker.values[rows], marker.levels[np.arange(len(marker.levels)) // _RUN % step == 0])]
    return sample(rows, most)


def hashed(values: np.ndarray, salt: str) -> np.ndarray:
    """64 well mixed bits for each float64, the same for equal values and the same salt."""
    bits = (values + 0.0).view(np.uint64)  # adding 0 turns -0 into 0
    bits += np.uint64(crc32(salt.encode()))
    for _ in range(2):
        bits ^= bits >> np.uint64(32)
        bits *= np.uint64(0x9E3779B97F4A7C15)
    return bits


def spread_out(columns: list[T], most: int) -> list[T]:
    """At most so many, from all parts of a wide table."""
    return columns[:: len(columns) // (most + 1) + 1]
