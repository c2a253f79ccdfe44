"""Reads a column as dates, if it holds them."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from annstudio.data.reading import dates, kinds, numbers
from annstudio.data.reading.cells import Cells, quoted
from annstudio.data.reading.column import AS_TEXT, NO_FORMAT, Column, example
from annstudio.data.reading.weighing import Weighed
from annstudio.data.table import ColumnFormat, DateOrder


def read_as_dates(column: Column, cells: Cells, likely: ColumnFormat, probe: Cells | None = None) -> bool:
    """With a `probe`, only if dates are what the column holds."""
    if probe is not None and kinds.are_day_numbers(column.name, probe):
        probe = None
    if probe is not None and not _may_be_dates(column, probe):
        return False
    own = column.own
    usual: DateOrder = "dmy" if column.usual_decimal == "," else "mdy"
    chosen, last_year = own.date_order, own.last_year or (column.known or NO_FORMAT).last_year
    text = cells.as_text()
    reading = partial(dates.read_dates, text, chosen, likely.date_order, usual)
    read = reading(last_year or dates.LAST_YEAR)
    century = dates.weigh_last_year(column.name, read.values) if read.short_years and not last_year else None
    if century:
        read = reading(last_year := century.best)
    column.values, filled = read.values, text.counts.sum()
    if np.count_nonzero(~np.isnat(read.values)) < filled:
        serials = numbers.read_numbers(cells).values
        column.values = dates.with_serials(read.values, serials)
        if probe is None:
            column.values = np.where(np.isnat(column.values), dates.from_serials(serials), column.values)
    if probe is not None and not (chosen and read.order):
        unread = filled - np.count_nonzero(~np.isnat(column.values))
        digits_only = kinds.share(probe, lambda word: word.isdigit() and len(word) == 8) > 0.5
        # 20240302 is a date only if every cell is one.
        if unread > (0 if digits_only else max(len(probe) > 2, (1 - kinds.MOSTLY) * filled)):
            if read.order and kinds.share(probe, dates.date_shape) > kinds.MOSTLY and unread < filled - unread:
                sentence = f"“{column.name}” is read as text: no one order of day and month fits all its dates."
                column.decide("text", sentence, [("Read as dates", {"content": "date"})], ambiguous=True)
            return False
    if last_year and (century or own.last_year):
        _say_century(column, last_year, century)
    column.format = ColumnFormat(date_order=read.order, last_year=last_year)
    column.open = bool(read.others) and not chosen
    column.shown = NO_FORMAT if read.others or chosen else column.format
    others = [order for order in (read.others or ("dmy", "mdy")) if read.order and order != read.order]
    options: list[tuple[str, dict[str, Any]]] = [(dates.ORDERS[o].capitalize(), {"date_order": o}) for o in others]
    place = example(cells, lambda word: not (match := dates.date_shape(word)) or _is_telling(match.groupdict()))
    how = f", {dates.ORDERS[read.order]}" if read.order else ""
    instance = ""
    if place is not None and not np.isnat(column.values[place]) and read.order:
        day = pd.Timestamp(column.values[place])
        instance = f": {quoted(cells.texts(slice(place, place + 1)))} is {day.day} {day.month_name()} {day.year}"
    doubt = column.open and not likely.date_order
    because = f" This is ambiguous: they could also be {' or '.join(dates.ORDERS[o] for o in read.others)}." * doubt
    sentence = f"“{column.name}” is read as dates{how}{instance}.{because}"
    column.decide("date", sentence, [*options, AS_TEXT], doubt)
    return True


def _may_be_dates(column: Column, probe: Cells) -> bool:
    if not kinds.may_be_dates(column.name, probe):
        return False
    months = dates.weigh_month_years(probe)
    if months and not months.best:
        sentence = f"“{column.name}” is read as text: {quoted(probe.words[:1])} may be a day with no year."
        column.decide("text", sentence, [("Read as months of a year", {"content": "date"})], months.doubtful)
    return not months or months.best


def _say_century(column: Column, last_year: int, weighed: Weighed[int] | None) -> None:
    rivals = weighed.rivals if weighed else ()
    others = [year for year in dict.fromkeys([*rivals[:1], *rivals[-1:], dates.LAST_YEAR]) if year != last_year]
    options = [(f"From {year - 99} to {year}", {"last_year": year}) for year in others]
    sentence = f"In “{column.name}”, years of two digits run from {last_year - 99} to {last_year}."
    column.decide("date", sentence, options, bool(weighed and weighed.doubtful))


def _is_telling(fields: Mapping[str, str]) -> bool:
    return int(fields.get("a", 0)) != int(fields.get("b", 1))
