"""Digits that name things rather than measure them, and that would be harmed by being read as numbers."""

import re

import numpy as np

from annstudio.data.reading.cells import Cells
from annstudio.data.reading.numbers import number_shape, signs_in
from annstudio.data.reading.weighing import FEW_LEVELS, UNLIKELY, Fit, Weighed, weigh
from annstudio.data.table import DecimalMark

MOST_WORDS = 1_000  # a column with more different cells holds neither versions nor ticked options
MOST_PARTS = 30  # the highest number after the point of a version or a section
WIDEST_PADDED_AMOUNT = 4  # digits

_CODE_NAME = re.compile(
    r"code|zip|postal|plz|fips|icd|phone|version|section|(?<![a-z])(no|nr|sku)\b|(?<!pa|ac|qu|um|ol|ip)id\b",
    re.IGNORECASE,
)
_POWER = re.compile(r"\d+[eE]\d+")
_ROUND_POWER = re.compile(r"[125]e1?\d")  # as doses and dilutions are written
_LABEL = re.compile(r"(?:[a-zA-Z]{0,2}|\+)\d+(?:[a-zA-Z]|-\d+)?")
_AMOUNT_NAME = re.compile(r"weight|mass|height|length|amount|price|cost|quantity|distance|speed|score", re.IGNORECASE)


def weigh_codes(name: str, cells: Cells, usual: DecimalMark) -> Weighed[str] | None:
    """Each reading is the reason why the cells are text, or empty for numbers. None if nothing speaks for codes."""
    count, named = cells.counts.sum(), bool(_CODE_NAME.search(name))
    shapes = cells.shapes[1]
    whole = [shape for shape in shapes if shape.isdigit()]
    if not any(number_shape(shape).marked for shape in shapes):
        if any(len(shape) > 15 for shape in whole):
            return weigh({"its digits are codes, with too many places for a number": Fit(count)})
        if any(shape[0] == "0" and len(shape) > 2 for shape in whole):
            prior = UNLIKELY if named else 1 / UNLIKELY if _AMOUNT_NAME.search(name) else _padded_prior(cells, whole)
            return weigh({"its digits are codes, with leading zeros": Fit(count), "": Fit(count, prior=prior)})
        if any(map(_POWER.fullmatch, shapes)) and not any(re.search(r"[eE][-+]", shape) for shape in shapes):
            powers = [word for word in cells.words if _POWER.fullmatch(word)]
            prior = UNLIKELY if named else 1 / UNLIKELY if _AMOUNT_NAME.search(name) else 1
            reason = f"it seems to hold codes, in which {powers[0]} is no power of ten"
            fits = {reason: Fit(count), "": Fit(count, prior=prior)}
            return weigh(dict(reversed(fits.items())) if all(map(_ROUND_POWER.fullmatch, powers)) else fits)
        if named and len(whole) < len(shapes) and all(map(_LABEL.fullmatch, shapes)) and not signs_in(cells):
            return weigh({"its digits are codes, some with letters or signs": Fit(count)})
    elif are_versions(cells, named):
        reason = "it seems to hold codes, in which 1.10 is not 1.1"
        return weigh({reason: Fit(count), "": Fit(count, prior=UNLIKELY if named else 1)})
    elif _are_padded_unevenly(shapes):
        return weigh({"it seems to hold codes, with leading zeros": Fit(count), "": Fit(count)})
    elif are_lists(cells, usual):
        return weigh({"it seems to hold lists of options, in which 1,3 is 1 and 3": Fit(count), "": Fit(count)})
    return None


def are_versions(cells: Cells, named: bool = False) -> bool:
    """Whether 3.10 follows 3.9. Measurements keep a last zero in all their cells or in none."""
    words = set(cells.words) if len(cells.words) <= MOST_WORDS else set()
    if named and any(word + "0" in words for word in words if "." in word):
        return True
    if not (words and {2, 3} <= {len(shape) - shape.rfind(".") for shape in cells.shapes[1]}):  # one place, and two
        return False
    if not any(word.endswith(".10") for word in words):
        return False
    parts = {match[1] for word in words if (match := re.fullmatch(r"\d+\.(\d+)", word))}
    counted = all(str(int(part)) == part and int(part) <= MOST_PARTS for part in parts)
    return counted and "10" in parts and any(len(part) == 1 for part in parts)


def are_lists(cells: Cells, usual: DecimalMark = ".") -> bool:
    """Whether commas part the numbers of options, most of which are also ticked alone."""
    if len(cells.words) > MOST_WORDS or not all(re.fullmatch(r"[1-9]\d?(,[1-9]\d?)*", word) for word in cells.words):
        return False
    ticked = [[*map(int, word.split(","))] for word in cells.words]
    alone, lists = {each[0] for each in ticked if len(each) == 1}, [each for each in ticked if len(each) > 1]
    listed = {option for each in lists for option in each}
    halves = all(each[-1] in (5, 25, 75) for each in lists)
    orderly = all(each == sorted(set(each)) if usual == "," else len(set(each)) == len(each) for each in lists)
    return orderly and not halves and len(listed & alone) > len(listed) / 2


def _are_padded_unevenly(shapes: np.ndarray) -> bool:
    """As 038.9 and 250.01 are. An instrument that pads its readings also gives them all as many decimals."""
    parts = [match for shape in shapes if (match := re.fullmatch(r"(\d+)\.(\d+)", shape))]
    return any(part[1][0] == "0" and len(part[1]) > 2 for part in parts) and len({len(p[2]) for p in parts}) > 1


def _padded_prior(cells: Cells, whole: list[str]) -> float:
    """Amounts are short, take many values, and do not count up from 1 as labels do."""
    if max(map(len, whole)) > WIDEST_PADDED_AMOUNT:
        return UNLIKELY
    levels = np.unique([int(word) for word in cells.words if word.isdecimal()])
    numbered = levels[0] == 1 or (np.ptp(levels) < len(levels) and cells.counts.max() == 1)
    return 1 if len(levels) > FEW_LEVELS and not numbered else UNLIKELY
