"""Whether a column holds dates, times, numbers or text."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from annstudio.data.reading import categories, dates, numbers, times, yes_no
from annstudio.data.reading.cells import Cells, counted
from annstudio.data.reading.weighing import CLOSE, FEW_LEVELS, SHARE_LOST, UNLIKELY, Fit, Weighed, weigh

MOSTLY = 0.8  # the share of a column's cells that must be numbers, dates or times, for it to hold those
WORTH_TRYING = 0.1  # the share of them that must look like numbers or dates, for the whole column to be read so
FEW_MARKS = 5  # so many different words among amounts are marks for gaps,
LEAST_NUMBERS = 0.3  # as long as this share of the cells are numbers

_MOST_ANSWERS = 200  # different spellings of yes and no
_DECIMAL = re.compile(r"-?(0|[1-9]\d*)\.\d+")
_TIME_NAME = re.compile(r"time|hour|clock|zeit|heure|hora|tijd|aika", re.IGNORECASE)
_DATE_NAME = re.compile(r"(?<![a-z])(date|datum|fecha)(?![a-z])", re.IGNORECASE)


def share(cells: Cells, fits: Any) -> float:
    """The share of the filled cells whose text fits."""
    return _share(cells, [bool(fits(word)) for word in cells.words])


def share_shaped(cells: Cells, fits: Any) -> float:
    """For a test that takes one digit for another, and so need only see each shape."""
    places, shapes = cells.shapes
    return _share(cells, np.array([bool(fits(shape)) for shape in shapes], bool)[places])


def share_of_times(cells: Cells) -> float:
    return share_shaped(cells, times.shape_of) and share(cells, times.is_time)


def _share(cells: Cells, chosen: Any) -> float:
    return cells.counts[chosen].sum() / max(1, np.count_nonzero(cells.filled()))


def are_day_numbers(name: str, cells: Cells) -> bool:
    """Whether a column named as dates holds the numbers that spreadsheets keep dates as, from 1954 to 2064."""
    if not _DATE_NAME.search(name) or not len(cells):
        return False
    values = numbers.read_numbers(cells).values
    return bool(((values > 20_000) & (values < 60_000)).all())


def may_be_dates(name: str, probe: Cells) -> bool:
    """Going by some of the cells. The rest may be day numbers, so a few dates are enough."""
    dated, timed = share_shaped(probe, dates.date_shape), share_of_times(probe)
    if dated and all(_DECIMAL.fullmatch(word) for word in probe.words):  # 10.2015 is a month only beside 09.2015
        return False
    if dated and timed > MOSTLY:  # 18.10.00 has the shape of both
        as_dates = float(np.mean(~np.isnat(dates.read_dates(probe).values)))
        named = _TIME_NAME.search(name) and not _DATE_NAME.search(name)
        return weigh({True: Fit(as_dates), False: Fit(timed, prior=1 / CLOSE if named else CLOSE)}).best
    return bool(dated >= WORTH_TRYING or (dated and _DATE_NAME.search(name)))


def holds_answers(cells: Cells) -> bool:
    """Whether words for yes and no stand among 1 and 0."""
    if not 0 < len(cells.words) <= _MOST_ANSWERS or (cells.numbers is not None and not yes_no.are_flags(cells.numbers)):
        return False
    if any(categories.category_key(word) not in yes_no.TRUTHS for word in cells.words):  # usually the first
        return False
    keys = {categories.category_key(word) for word in cells.as_text().words}
    return yes_no.are_answers(keys) and not keys <= {"0", "1"}


def weigh_words(cells: Cells, read: numbers.Numbers) -> Weighed[str]:
    """Numbers, which is the empty reading, against text, which is the reason for it."""
    filled, limited = int(np.count_nonzero(cells.filled())), cells.holding(read.limits != 0)
    if read.numeric == filled and not limited.any():
        return weigh({"": Fit(filled)})
    other = np.isnan(read.values) | limited
    levels = pd.unique(read.values[~other])
    fractions, many = bool((levels % 1).any()), len(levels) > FEW_LEVELS
    amounts = many or (fractions and len(levels) > 2)
    numeric = read.numeric - int(np.count_nonzero(limited)) * (not amounts)  # among levels, "<5" is a level
    words, kinds = filled - numeric, len(np.unique(cells.codes[other & ~(limited & amounts) & (cells.codes >= 0)]))
    if not (many or fractions) and (words >= max(3 * kinds, SHARE_LOST * filled) or _has_open_end(cells)):
        prior = 1 / UNLIKELY  # a word that recurs among a few whole numbers is a level, as "3+" is
    elif (amounts and kinds <= FEW_MARKS and numeric > LEAST_NUMBERS * filled) or (words <= 1 and numeric >= 2):
        prior = 0
    else:
        prior = MOSTLY
    reason = f"only {numeric:,} of its {counted(filled, 'cell')} are numbers" if numeric else "its cells are levels"
    weighed = weigh({"": Fit(numeric), reason: Fit(filled, prior=prior)})
    return weighed if fractions else replace(weighed, rivals=())  # whole numbers among words are usually labels


def _has_open_end(cells: Cells) -> bool:
    return any(re.fullmatch(r"\d+ ?(\+|or more)", shape) for shape in cells.shapes[1])
