"""Reads a column as numbers or times, if it holds them."""

from typing import Any

import numpy as np

from annstudio.data.reading import codes, kinds, numbers, thousands, times, units
from annstudio.data.reading.adjustments import Adjusted
from annstudio.data.reading.cells import Cells, quoted
from annstudio.data.reading.column import AS_TEXT, NO_FORMAT, Column, example, probe_of
from annstudio.data.table import ColumnFormat, DecimalMark, Span

_MARKS = {".": "a decimal point", ",": "a decimal comma"}


def read_as_numbers(column: Column, cells: Cells, likely: ColumnFormat, probe: Cells | None = None) -> bool:
    """With a `probe`, only if numbers are what the column holds."""
    known = column.known or NO_FORMAT
    timed = len(cells.words) and kinds.share_of_times(probe_of(cells) if probe is None else probe) > kinds.MOSTLY
    if known.clock or timed:
        return _read_times(column, cells, likely)
    if probe is not None:
        if (
            kinds.share_shaped(probe, lambda shape: numbers.number_shape(shape).end) < kinds.WORTH_TRYING
            and probe.numbers is None
        ):
            return not len(probe) and _read_nothing(column)
        if kinds.holds_answers(cells):
            return False
    own = column.own
    chosen = own.decimal
    read = numbers.read_numbers(cells, chosen, likely.decimal, column.usual_decimal, _unit(column, cells))
    if probe is not None and _is_text(column, cells, read):
        return False
    decimal = read.decimal if read.settled or read.open or chosen else None
    format = ColumnFormat(decimal, sign=read.signs[0] if len(read.signs) == 1 else "")
    adjusted = Adjusted(column.name, cells, own, column.known, column.decide, read.values, format)
    adjusted.settle(read)
    column.values, column.format, column.open = adjusted.values, adjusted.format, read.open and not chosen
    column.coded = adjusted.coded
    if column.open and known.span:
        column.sized = _mark_by_size(cells, known.span, known.sign)
    column.shown = ColumnFormat(decimal if read.settled and not chosen else None)
    grouping = "," if read.decimal == "." else "."
    place = example(cells, lambda word: grouping in word)
    plain = read.decimal == "." and place is None and not (read.open or column.format.percent or read.signs)
    if place is None or np.isnan(column.values[place]):
        place = example(cells, lambda word: numbers.number_shape(word).end and not word.isdigit())
    if place is None or (plain and not chosen):
        return True
    doubt = (column.open and column.guessed) or (read.mixed and not chosen) or len(read.signs) > 1
    sentence = f"“{column.name}” is read as numbers" + f" with {_MARKS[read.decimal]}" * bool(decimal)
    if not np.isnan(column.values[place]):
        sentence += f": {quoted(cells.texts(slice(place, place + 1)))} is {column.values[place]:.12g}"
    if len(read.signs) > 1:
        sentence += f". It mixes {quoted(read.signs)}, which are not converted"
    elif read.mixed:
        sentence += f". Some of its cells have {_MARKS[grouping]}, and are gaps"
    elif doubt:
        sentence += f". This is ambiguous: it could also have {_MARKS[grouping]}"
    other = (f"Read with {_MARKS[grouping]}", {"decimal": grouping})
    column.decide("number", f"{sentence}.", [other, AS_TEXT] if decimal else [AS_TEXT], doubt)
    return True


def _mark_by_size(cells: Cells, span: Span, sign: str) -> tuple[DecimalMark | None, bool]:
    point, comma = (numbers.read_numbers(cells, mark, sign=sign).values for mark in (".", ","))
    differ = np.abs(point - comma) > 0
    if not differ.any():
        return None, True
    point, comma = point[differ], comma[differ]
    as_small: DecimalMark = "." if abs(point[0]) < abs(comma[0]) else ","
    as_large: DecimalMark = "," if as_small == "." else "."
    large, sure = thousands.are_thousands(point if as_small == "." else comma, span)
    return None if large is None else as_large if large else as_small, sure


def _read_times(column: Column, cells: Cells, likely: ColumnFormat) -> bool:
    chosen, weighed = column.own.minutes_first, times.weigh_minutes_first(cells)
    found = bool(weighed and weighed.best)
    minutes = chosen if chosen is not None else column.known.minutes_first if column.known else found
    others = numbers.read_numbers(cells, likely=likely.decimal).values if column.known else cells.given_numbers()
    column.values = np.fmax(times.read_hours(cells, minutes), others)
    column.format = ColumnFormat(clock=True, minutes_first=minutes)
    parts = ["hours and minutes", "minutes and seconds"]
    sentence = f"“{column.name}” holds times, read as hours: 1:30{':00' * minutes} is 1.5."
    options: list[Any] = [AS_TEXT]
    if weighed or minutes:
        sentence += f" Times with two parts are {parts[minutes]}."
        options.insert(0, (f"They are {parts[not minutes]}", {"minutes_first": not minutes}))
    doubt = weighed is not None and chosen is None and (found > minutes if column.known else weighed.doubtful)
    column.decide("number", sentence, options, doubt)
    return True


def _unit(column: Column, cells: Cells) -> str:
    """The one that the values must be in, if the training file or the column's name says."""
    if column.known:
        return column.known.sign
    named = units.unit_named(column.name)
    return named if named and any(units.conversion(sign, named) for sign in numbers.signs_in(cells)) else ""


def _is_text(column: Column, cells: Cells, read: numbers.Numbers) -> bool:
    """Whether a column with many numbers in it is text all the same."""
    weighed = codes.weigh_codes(column.name, cells, column.usual_decimal)
    if not (weighed and weighed.best):
        weighed = kinds.weigh_words(cells, read)
    if weighed.best and read.numeric:
        sentence, option = f"“{column.name}” is read as text: {weighed.best}.", {"content": "number"}
        column.decide("text", sentence, [("Read as numbers", option)], weighed.doubtful)
    return bool(weighed.best)


def _read_nothing(column: Column) -> bool:
    """A column of nothing but marks is empty, unless they are words such as "None"."""
    column.values = np.full(len(column.cells), np.nan)
    return not len(column.cells.words)
