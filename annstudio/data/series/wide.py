"""Turns a table with a column for each period (wide form) into one with a row for each (long form)."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from msgspec.structs import replace

from annstudio.data.new_rows import align
from annstudio.data.reading.cells import Cells, check_size, quoted
from annstudio.data.reading.column import Column
from annstudio.data.reading.contents import read_contents
from annstudio.data.reading.dates import date_shape, month_named
from annstudio.data.reading.header import unique_names
from annstudio.data.reading.numbers import is_number, whole_if_possible
from annstudio.data.series.panel import groups_of
from annstudio.data.series.times import LABEL, find_time, is_calendar_name, parts_of, unit_of
from annstudio.data.table import Alternative, ColumnFormat, Decision, Origin, Table

_FEWEST, _FEWEST_BESIDE_TIME = 4, 7  # columns; more are needed if the rows have a time of their own
_YEAR = re.compile(r"(\D*)((?:18|19|20)\d\d)(\D*?)(?: \[YR\2\])?")  # sales_2019, X2019, 2019 [YR2019]
_NUMBERED = re.compile(r"([^\W\d_]+)[ _]?(\d{1,4})")  # week 7


class Periods(NamedTuple):
    time: str  # a name for the column that will hold them
    value: str  # and for that of their amounts
    labels: dict[str, str]  # by column
    year: tuple[str, ...] = ()  # the column that gives the year of these months or quarters


def periods_of(table: Table) -> Periods | None:
    """The largest set of columns of amounts that are named alike, each after another period."""
    sets: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for name in table.series:
        if table.content_of(name) != "date" and (found := _period(name)):
            sets[found[:2]][name] = found[2]
    (time, value), labels = max(sets.items(), key=lambda each: len(each[1]), default=(("", ""), {}))
    amounts = sum(table.content_of(name) == "number" for name in labels)
    if amounts < max(_FEWEST, len(labels) / 2) or any(is_number(name) for name in table.series.keys() - labels):
        return None  # other numbers as names show that these are wavelengths, say, and not years
    own = find_time(table, list(labels))
    yearly = unit_of(parts_of(table, own)) == "year"
    if time in ("month", "quarter") and yearly:
        return Periods(time, "value", labels, own)
    if time == "quarter" or (own and len(labels) < _FEWEST_BESIDE_TIME):  # Q1 is more often a question
        return None
    return Periods("period" if time in ("month", "") else time, value if len(value) > 1 else "value", labels)


def _period(name: str) -> tuple[str, str, str] | None:
    """What kind of period it names, what is measured in it, and its label."""
    if match := _YEAR.fullmatch(name):
        measure = f"{match[1]} {match[3]}".strip(" _.-()")
        if not (month_named(measure) and measure.isalpha()):
            return "year", measure.removeprefix("FY"), match[2]
    if date_shape(name) or LABEL.fullmatch(name):
        return "date", "", name
    if name.rstrip(".").isalpha() and (month := month_named(name.rstrip("."))):
        return "month", "", str(month)
    if (match := _NUMBERED.fullmatch(name)) and is_calendar_name(match[1]):
        return "quarter" if match[1].lower() in ("q", "qtr", "quarter") else "", "", match[2]
    return None


def turned(table: Table, value: str, time: str = "") -> Table:
    """The rows of each series stay together. The last two columns are its period and its `value`."""
    if not (periods := periods_of(table)):
        return table
    names, rows = list(periods.labels), len(table.frame)
    others = table.frame.drop(columns=names)
    if series_keys(others, periods.year) is None:
        others.insert(0, unique_names([*others, "row"])[-1], np.arange(1, rows + 1))
    check_size(rows * len(names), others.shape[1] + 2)
    time, value = unique_names([*others, time or periods.time, value])[-2:]
    choices = table.reading.choices.but(turned=value)
    labels = Column(time, Cells.of(np.array([*periods.labels.values()], object)), np.arange(len(names)), choices)
    read_contents([labels])
    own = next(table.format_of(name) for name in reversed(names) if table.series[name].count() or name == names[0])
    format = ColumnFormat(own.decimal, own.percent, sign=own.sign)
    amounts = align(table, [(name, "number", format) for name in names]).values
    frame = others.take(np.repeat(np.arange(rows), len(names))).reset_index(drop=True)
    frame[time] = whole_if_possible(labels.values)[np.tile(np.arange(len(names)), rows)]
    frame[value] = whole_if_possible(np.stack([amounts[name] for name in names], 1).ravel())

    back = (Alternative("Keep a column for each", choices.but(turned="")),)
    sentence = f"The columns {quoted(names[:1])} to {quoted(names[-1:])} became rows, with their amounts in “{value}”."
    decisions = [
        replace(d, alternatives=tuple(replace(a, choices=a.choices.but(turned=value)) for a in d.alternatives))
        for d in (*table.reading.decisions, *labels.decisions)
    ]
    decisions.append(Decision("columns", sentence, alternatives=back if table.reading.origin != Origin() else ()))
    formats = {name: table.format_of(name) for name in others} | {time: labels.format, value: format}
    return Table(
        frame, table.name, replace(table.reading, choices=choices, decisions=tuple(decisions), formats=formats)
    )


def series_keys(frame: pd.DataFrame, time: Sequence[str]) -> tuple[str, ...] | None:
    """A few columns of labels, with which no two rows have the same time. None if there are none such."""
    names = [name for at, name in enumerate(frame) if name not in time and (at == 0 or frame[name].dtype == "category")]
    columns, keys = dict(frame.items()), list[str]()

    def distinct(*more: str) -> int:
        return int(groups_of([*time, *keys, *more], columns, len(frame)).max()) + 1

    while distinct() < len(frame):
        if not names or distinct(best := max(names, key=distinct)) == distinct():
            return None
        keys.append(best)
    return tuple(name for name in frame if name in keys)
