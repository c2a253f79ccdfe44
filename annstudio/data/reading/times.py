"""Times of day and durations, as hours."""

import re
from functools import lru_cache

import numpy as np

from annstudio.data.reading.cells import Cells, spread
from annstudio.data.reading.dates import digit_fields, is_clock, microseconds, same_layouts, time_shape
from annstudio.data.reading.weighing import Fit, Weighed, weigh

LONGEST_RACE = 3  # hours; a column that goes beyond may well hold times of day

OTHER_SPELLINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<hour>\d\d?)\.(?P<minute>\d\d)\.(?P<second>\d\d)",
        r"(?P<hour>\d\d?)(?:\.(?P<minute>\d\d))?\s?(?P<half>[ap])\.?m\.?",
        r"(?P<hour>\d{1,3})\s?h\s?(?P<minute>\d\d?)(?:\s?m(?:in)?(?:\s?(?P<second>\d\d?)\s?s)?)?",
        r"(?P<minute>\d{1,3}):(?P<second>\d\d)[.,](?P<fraction>\d{1,6})",
    )
]


def is_time(text: str) -> bool:
    """Spellings other than 18:30 could be something else, so their minutes and seconds must be below 60."""
    match = shape_of(text)
    fields = match.groupdict() if match else {}
    return is_clock(text) or (bool(match) and all(int(fields.get(key) or 0) < 60 for key in ("minute", "second")))


def read_hours(cells: Cells, minutes_first: bool = False) -> np.ndarray:
    """(rows,) 1:30 is 1.5, or with `minutes_first` a minute and a half."""
    hours = np.full(len(cells.words), np.nan)
    for match, places in same_layouts(cells, [shape_of(shape) for shape in cells.shapes[1]]):
        hours[places] = microseconds(match, digit_fields(match, cells.words[places])) / 3.6e9
    if minutes_first:
        hours[_have_two_parts(cells)] /= 60
    return spread(hours, cells.codes, np.nan)


def weigh_minutes_first(cells: Cells) -> Weighed[bool] | None:
    """Whether times such as 55:30 are minutes and seconds, going by those beside them that have three parts."""
    is_short = cells.holding(_have_two_parts(cells))
    hours = read_hours(cells)
    short, full = hours[is_short], hours[~is_short & ~np.isnan(hours)]
    if not (len(short) and len(full)):
        return None
    longest = 2 * full.max() if full.max() < LONGEST_RACE else max(24, 2 * full.max() * (full.max() > 24))
    as_hours = int(np.count_nonzero(short <= longest))
    # A stopwatch leaves out the hours only below one hour, so the times with hours start soon after.
    as_minutes = int(np.count_nonzero(short < 60)) * (full.min() < 2 and (full.max() < 12 or as_hours < len(short)))
    return weigh({False: Fit(as_hours, len(short) - as_hours), True: Fit(as_minutes, len(short) - as_minutes)})


@lru_cache(maxsize=10_000)
def shape_of(text: str) -> re.Match[str] | None:
    return time_shape(text) or next(filter(None, (pattern.fullmatch(text) for pattern in OTHER_SPELLINGS)), None)


def _have_two_parts(cells: Cells) -> np.ndarray:
    """(words,) as 55:30 has. Typed into Excel it becomes 55:30:00, which shows beside times such as 1:12:58."""
    places, shapes = cells.shapes
    short = np.array([bool(re.fullmatch(r"\d{1,3}:\d\d", shape)) for shape in shapes], bool)[places]
    padded = np.array([bool(re.fullmatch(r"9\d:\d\d:00", shape)) for shape in shapes], bool)[places]
    rest = cells.words[~(short | padded)]
    race = all(re.match(rf"0?[0-{LONGEST_RACE - 1}]:", word) for word in rest)
    return short | padded if race and any(not word.endswith(":00") for word in rest) else short
