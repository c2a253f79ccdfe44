"""Finds the row of column names among titles, comments and units."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from annstudio.data.reading.categories import GAP_MARKS
from annstudio.data.reading.cells import Grid, tidied
from annstudio.data.reading.dates import date_shape
from annstudio.data.reading.dittos import DITTOS
from annstudio.data.reading.orange import describes_columns
from annstudio.data.reading.separators import is_value
from annstudio.data.reading.weighing import FEW_LOST, UNLIKELY, Fit, weigh

TOP_ROWS = 200
_TOP_CELLS = 20_000
_MOSTLY = 0.9  # of a row of years, since one may carry the mark of a footnote
_MAIN = 2  # a table with this many times the cells of all that lies above it is the one that is meant
_SPANNING = 0.3  # the least share of the columns that a row of merged names fills
_MOST_SPANNING = 2  # more such rows above the names may be headers of their own, as in other languages
_UNIT = re.compile(
    r"[(\[].*[)\]]|[%°$€£‰].{0,3}|[kcmµun]?(m|g|l|s|mol|pa|w|wh|hz|v|j|n)[23²³]?|\w{1,4}/\w{1,4}|h|d|t|ha|min|sec|"
    r"days?|years?|yrs?|kg|lbs?|ft|in|ppm|ppb|bar|deg ?[cf]?|usd|eur|count|units?|number|text|date|yyyy.*|-|"
    r"str(ing)?|int(eger)?\d*|float\d*|double|real|numeric|bool(ean)?|factor|nominal|categorical|continuous|discrete",
    re.IGNORECASE,
)

_PLAIN_NUMBER = re.compile(r"-?\d+([.,]\d+)?")
_DATE_IN_DIGITS = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d|(0[1-9]|1[0-2])\.(19|20)\d\d")

Row = tuple[str, ...]


class Header(NamedTuple):
    at: int  # where the table starts, among the top rows
    named: bool  # whether with names
    doubtful: bool = False


def name_key(name: object) -> str:
    """What a column's name is matched by: case, spaces and underscores do not count."""
    return "".join(tidied(str(name)).casefold().replace("_", "").split())


def is_comment(row: Row) -> bool:
    return bool(re.match(r"#(?![\dA-Fa-f]{3,8}$|[A-Z/0]+[!?]?$).|//|sep=", row[0]))


@lru_cache(maxsize=50_000)
def is_word(text: str) -> bool:
    """Not a limit such as "<0.3", which may be a value or a name."""
    return bool(text) and not (text.lower() in GAP_MARKS or text in DITTOS or is_value(text.lstrip("<>≤≥= ")))


def _is_date(text: str) -> bool:
    return bool(_DATE_IN_DIGITS.fullmatch(text) if _PLAIN_NUMBER.fullmatch(text) else date_shape(text))


@dataclass
class FirstRows:
    """The first rows that hold anything, and what they show of the table."""

    places: list[int]
    rows: list[Row]
    width: int  # how many cells a usual row fills
    valued: list[int]  # the columns of numbers or dates
    used: list[int]  # the columns that hold anything
    seen: list[Counter[str]]  # by column, how often each text comes in rows that differ

    @classmethod
    def of(cls, grid: Grid) -> "FirstRows":
        places = np.flatnonzero(grid.filled)[: max(30, min(TOP_ROWS, _TOP_CELLS // len(grid.columns)))]
        rows = grid.rows(places)
        late = [row for row in rows if not is_comment(row)] or rows
        late = late[len(late) // 3 + (len(late) == 2) :]
        width = int(np.quantile([sum(map(bool, row)) for row in late], 0.6, method="higher"))
        late = [row for row in late if 2 * sum(map(bool, row)) > width]
        valued = [
            place
            for place, texts in enumerate(zip(*late, strict=True))
            if sum(map(is_value, texts)) > 1.5 * sum(map(is_word, texts))
        ]
        used = [place for place, texts in enumerate(zip(*late, strict=True)) if any(texts)]
        return cls(
            places.tolist(), rows, width, valued, used, [Counter(texts) for texts in zip(*set(rows), strict=True)]
        )

    def is_wide(self, row: Row) -> bool:
        return sum(map(bool, row)) >= max(min(2, self.width), 0.6 * self.width)

    def is_data(self, row: Row) -> bool:
        values, words = (sum(fits(row[place]) for place in self.valued) for fits in (is_value, is_word))
        return values > words and not self.names_periods(row)

    def names_periods(self, row: Row) -> bool:
        """Whether it has dates above most of the columns of amounts."""
        return sum(_is_date(row[at]) for at in self._amounts) > max(1, len(self._amounts) / 2)

    @cached_property
    def _amounts(self) -> list[int]:
        late = [row for row in self.rows if self.is_wide(row)][-3:]
        return [at for at in self.valued if sum(_is_date(row[at]) for row in late) <= len(late) / 2]

    def recurs(self, row: Row) -> bool:
        """Whether the row's words come again in their columns, as categories do and names do not."""
        again = [self.seen[place][text] > 1 for place, text in enumerate(row) if is_word(text)]
        return sum(again) >= max(1, len(again) / 2)

    def is_heading(self, row: Row) -> bool:
        """Whether it has words where the table has numbers: names, or units."""
        wordy = any(is_word(row[place]) for place in self.valued)
        return self.names_periods(row) or (wordy and not self.is_data(row) and not self.recurs(row))

    def is_spanning(self, at: int) -> bool:
        """Whether it may be a row of names that span several columns each, and lies on the row below."""
        row, adjoins = self.rows[at], self.places[at + 1] - self.places[at] == 1
        return (
            adjoins
            and sum(map(bool, row)) >= max(3, _SPANNING * self.width)
            and self.is_heading(row)
            and not is_comment(row)
        )

    def is_foreign(self, row: Row) -> bool:
        """Whether it does not fit the table's columns, as the details of an instrument or a station do not."""
        return any(is_word(row[at]) for at in self.valued) or sum(map(bool, row)) > sum(
            bool(row[at]) for at in self.used
        )

    def interrupts(self, row: Row) -> bool:
        """Whether it is neither data nor more of a header, so that what lies above it is not the table's."""
        if not self.is_wide(row):
            return not (self.is_units(row) and any(row[1:]))  # alone, [Data] is a section's title
        return self.is_foreign(row) and any(is_value(row[at]) for at in self.valued)

    def is_continued(self, place: int) -> bool:
        """Whether the next row has no values, and names only columns that this row of names leaves without a name."""
        if place not in self.places or place + 1 not in self.places[:-1]:
            return False
        names, below = (self.rows[self.places.index(at)] for at in (place, place + 1))
        unnamed = all(name[-1:] in ("", ":") for name, text in zip(names, below, strict=True) if text)
        return unnamed and bool(self.valued) and not any(below[at] for at in self.valued) and not self.recurs(below)

    @cached_property
    def described(self) -> list[int]:
        """The places of the rows of types and roles, in a table of Orange's."""
        rows = dict(zip(self.places, self.rows, strict=True))
        types, roles, first = (rows.get(place, ("",) * len(self.seen)) for place in (1, 2, 3))
        return [place for place in (1, 2) if place in rows] if describes_columns(types, roles, first) else []

    def is_units(self, row: Row) -> bool:
        texts = [text for text in row if text]
        return 2 * sum(bool(_UNIT.fullmatch(text)) for text in texts) > len(texts) and not self.is_data(row)


def find_header(top: FirstRows, expected: Collection[str] = ()) -> Header:
    """Names that are `expected` give it away."""
    keys = set(map(name_key, expected))
    matches = [len(keys.intersection(map(name_key, row))) for row in top.rows] if keys else [0]
    if max(matches) >= max(1, len(keys) / 2):
        return Header(matches.index(max(matches)), True)
    if top.described:
        return Header(0, True)
    wide = [at for at, row in enumerate(top.rows) if top.is_wide(row) and not is_comment(row)] or [0]
    wide, passed = _past_small_tables(top, wide)
    data = [top.is_data(top.rows[at]) for at in wide]
    start = next((at for n, at in enumerate(wide) if all(data[n : n + 4])), wide[-1] + 1) if top.valued else 0
    headings = [at for at in wide if at < start and top.is_heading(top.rows[at])]
    if not headings and data and data[0]:
        headings = sorted(takewhile(top.is_spanning, range(wide[0] - 1, -1, -1)[:2]))
    if headings:
        # In a narrow table, a word that comes among the first numbers is a stray and not a name.
        begun = next((at + 1 for at in headings if at + 1 < start and top.is_data(top.rows[at + 1])), start)
        headings = [at for at in headings if at < begun or top.places[at] - top.places[at - 1] > 1 or top.width > 2]
        distinct = {top.rows[at]: at for at in reversed(headings)}.values()
        order = sorted(distinct, reverse=top.width == 1)
        weighed = weigh({at: _as_names(top, at, max(headings)) for at in order})
        fitting = next((at for at in wide if at > weighed.best and not top.is_foreign(top.rows[at])), None)
        if fitting and _are_details(top, top.rows[weighed.best : fitting]):
            return Header(fitting, False, True)
        deep = sum(map(top.is_spanning, range(weighed.best))) > _MOST_SPANNING
        return Header(weighed.best, True, passed or deep or (weighed.doubtful and len(top.valued) > 1))
    first = wide[0]
    above = top.rows[first - 1]
    if first and is_comment(above) and sum(map(bool, above)) == top.width > 1 and top.is_data(top.rows[first]):
        return Header(first - 1, True)
    return _first_row(top, first)


def _past_small_tables(top: FirstRows, wide: list[int]) -> tuple[list[int], bool]:
    """The `wide` rows from the names of the main table, and whether a table as wide as it was passed over."""
    filled = [sum(map(bool, top.rows[at])) for at in wide]
    data = [top.is_data(top.rows[at]) for at in wide]
    for n, at in enumerate(wide):
        row = top.rows[at]
        if any(data[:n]) and top.valued and all(is_word(row[place]) for place in top.valued) and top.is_heading(row):
            apart = top.places[at] - top.places[wide[n - 1]] > 1 or filled[n] > max(filled[:n])
            if apart and sum(filled[n:]) > _MAIN * sum(filled[:n]):
                full = sum(is_data and count >= filled[n] for is_data, count in zip(data[:n], filled, strict=False))
                return wide[n:], full > FEW_LOST
    return wide, False


def _are_details(top: FirstRows, rows: list[Row]) -> bool:
    """Whether the best row of names is only one of several lines of settings, each of its own length."""
    shorter = sum(not top.is_wide(row) and any(row[1:]) for row in rows)
    return shorter > 2 and any(any(row[top.used[-1] + 1 :]) for row in rows)


def _as_names(top: FirstRows, at: int, last: int) -> Fit:
    """A row of names tells the table's columns apart, and only more of the header lies between it and the data."""
    row, between = top.rows[at], top.rows[at + 1 : last]
    adjoins = at > 0 and top.places[at] - top.places[at - 1] == 1
    names = grouped(row, top.rows[at - 1]) if adjoins else row
    parted = top.places[last] - top.places[at] > last - at  # by a blank line, as a title is
    parted = parted or any(top.interrupts(other) for other in between)
    beyond = top.used[-1] + 1 if top.used else 0
    parted = parted or (any(row[beyond:]) and not any(top.rows[last][beyond:]))
    labels, periods = top.is_units(row) or row[0].endswith(":"), top.names_periods(row)
    return Fit(
        len({names[place] for place in top.used if periods or not is_value(names[place])} - {""}),
        prior=UNLIKELY ** (parted + 2 * labels),
    )


def grouped(names: Sequence[str], above: Row) -> list[str]:
    """Completed from the row above: its cells fill gaps, and those that span groups tell repeated names apart."""
    counts, group, longer = Counter(names), "", []
    for name, text in zip(names, above, strict=True):
        group = text or group
        longer.append(f"{group} {name}".strip() if name and counts[name] > 1 and name != group else name or text)
    is_note = any(text.endswith(":") for text in above)
    spans = len(set(above) - {""}) < sum(map(bool, longer))
    filled = [name or text for name, text in zip(names, above, strict=True)]
    return list(names) if is_note else longer if spans and len(set(longer)) > len(set(filled)) else filled


def _first_row(top: FirstRows, at: int) -> Header:
    """For a first row that has few words above numbers: it is data, or its names are years or wavelengths."""
    row = top.rows[at]
    if top.recurs(row):
        return Header(at, False)
    if not top.valued or not any(is_value(row[place]) for place in top.valued):
        return Header(at, True)
    if _is_scale(row, top) and not any(_is_scale(other, top) for other in top.rows[at + 1 : at + 3]):
        return Header(at, True)
    values = [place for place in top.valued if is_value(row[place])]
    usual = sum(_is_usual(row[place], [other[place] for other in top.rows[at + 1 :]]) for place in values)
    # Words above numbers, or that a column of few categories has nowhere else.
    words = sum(
        is_word(text) and (place in top.valued or 4 * len(top.seen[place]) < len(top.rows))
        for place, text in enumerate(row)
    )
    if not words and (usual or len(values) < 2):
        return Header(at, False)
    weighed = weigh({False: Fit(usual), True: Fit(words + len(values) - usual)})
    return Header(at, weighed.best, weighed.doubtful or not words or (not weighed.best and usual < 3 * words))


def _is_usual(text: str, column: list[str]) -> bool:
    """Whether a number lies among those below it, or no further from them than they are spread."""
    number, *others = [float(t.replace(",", ".")) for t in (text, *column) if _PLAIN_NUMBER.fullmatch(t)] or [0]
    if not _PLAIN_NUMBER.fullmatch(text) or len(others) < 5:
        return not re.fullmatch(r"(19|20)\d\d", text)
    low, high = min(others), max(others)
    return 2 * low - high <= number <= 2 * high - low


def _is_scale(row: Row, top: FirstRows) -> bool:
    """Whether the row's numbers run evenly, as 2019, 2020, 2021 and 0, 1, 2 do."""
    numbers = [float(row[place]) for place in top.valued if re.fullmatch(r"\d+(\.\d+)?", row[place])]
    if len(numbers) < max(_MOSTLY * len(top.valued), 2 if numbers and 1900 < numbers[0] < 2100 else 3):
        return False
    steps = np.diff(numbers)
    return bool(np.median(steps) and np.isclose(steps, np.median(steps), rtol=0.05).mean() >= _MOSTLY)


def unique_names(names: list[str]) -> list[str]:
    """An empty name becomes "column 3", and a repeated one "weight (2)"."""
    taken, unique = set(names), []
    used: set[str] = set()
    for place, name in enumerate(names, 1):
        new = base = name or f"column {place}"
        copy = 1
        while new in used or (new != name and new in taken):
            copy += 1
            new = f"{base} ({copy})"
        used.add(new)
        unique.append(new)
    return unique
