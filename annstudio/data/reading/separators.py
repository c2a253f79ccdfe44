"""Finds what separates the columns of a text file, past any titles and decimal commas."""

import csv
import re
from collections import Counter
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from annstudio.data.reading.cells import NINES
from annstudio.data.reading.dates import date_shape, is_clock
from annstudio.data.reading.numbers import is_number
from annstudio.data.reading.weighing import UNLIKELY, Fit, weigh
from annstudio.progress import Progress, silent

ALIGNED = "aligned"
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "vertical bars", ALIGNED: "spaces"}

_SCORED_CHARACTERS = 20_000
_RARE = "~^:"  # separators only if every line has as many of them, and none of the usual ones is in every line
_FOREIGN = "¦│║｜，；、؛،§¬\x01\x1f"  # separators if most lines have as many of them
_MOST_LINES = 0.7  # the others may be titles and notes
_CLEAN = 0.9  # a separator with this score leaves no need to try spaces
_POSSIBLE = 0.3  # with less, the lines are taken as one column
_WIDEST_ALIGNED = 10_000  # characters
_TORN = re.compile(r'[\t;|"]|,(?! [^\W\d])|\S  +\S|^\S+( \S*\d){2}')  # a comma before a word is prose
_TOKEN = re.compile(r'"[^"]*"(?!\S)|\S+')


def is_value(text: str) -> bool:
    """Whether this is a number, a date or a time, as a column's name seldom is."""
    return _has_shape_of_value(text.translate(NINES))


@lru_cache(maxsize=50_000)
def _has_shape_of_value(shape: str) -> bool:
    return is_number(shape) or bool(date_shape(shape)) or is_clock(shape)


def find_separator(head: list[str]) -> list[str]:
    """The one that cuts the first lines into rows of one width and leaves the cleanest cells, then any rivals."""
    if declared := re.fullmatch(r'"?sep=(.)"?[,;]*\n?', head[0], re.IGNORECASE):
        return [declared[1]]
    lines = [line for line in head if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines
    lines = lines[: max(10, _SCORED_CHARACTERS * len(lines) // sum(map(len, lines)))]
    body = [line.strip() for line in lines[1:]]
    if body and not re.search(rf"[,;\t|{_FOREIGN}]", lines[0]) and np.mean([is_value(line) for line in body]) > 0.8:
        return ["\t" if any("," in line for line in body) else ","]  # one column, perhaps of decimal commas
    usual = [mark for mark in "\t;,|" if all(mark in line for line in lines)]
    rare = [
        mark for mark in _RARE if not usual and {line.count(mark) for line in lines} == {lines[0].count(mark) or -1}
    ]
    for mark in _FOREIGN:
        count, alike = Counter(line.count(mark) for line in lines).most_common(1)[0]
        prose = mark not in lines[0] and not any(map(is_value, lines[len(lines) // 2].strip().split(mark)))
        rare += [mark] * (count > 0 and alike >= max(2, _MOST_LINES * len(lines)) and not prose)
    cuts = {mark: _cut(lines, mark) for mark in [*"\t;,|", *rare]}
    tabs = [line.count("\t") for line in lines if "\t" in line]
    evenly_tabbed = len(tabs) >= max(2, len(lines) / 2) and len(set(tabs)) == 1  # the other lines are titles
    most_even = max(cut.even for cut in cuts.values())
    # A mark inside the cells is missing from the names, or varies from row to row.
    fits = {mark: Fit(cut.score, prior=1 if cut.even == most_even else UNLIKELY) for mark, cut in cuts.items()}
    if max(cut.score for cut in cuts.values()) < _CLEAN and not evenly_tabbed:
        tabbed = aligned_to_tabs([line.rstrip("\n") for line in lines]).split("\n")
        worded = not any("  " in line.strip() for line in lines) and not any(map(is_value, tabbed[-1].split("\t")))
        fits[ALIGNED] = Fit(0 if worded else _cut(tabbed, "\t").score, prior=_CLEAN)
    weighed = weigh(fits)
    if weighed.fit.explained <= _POSSIBLE and not (weighed.best in cuts and cuts[weighed.best].even == len(lines) > 2):
        return ["\t" if any("," in line or "\t" in line for line in lines) else ","]
    return [weighed.best, *(mark for mark in weighed.rivals if {mark, weighed.best} != {ALIGNED, "\t"})]


class _Cut(NamedTuple):
    score: float = 0  # from 0 to 1
    even: int = 0  # the rows of the usual width


def _cut(lines: list[str], delimiter: str) -> _Cut:
    rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return _Cut()
    width, even = widths.most_common(1)[0]
    cells = [cell.strip() for row in rows if len(row) == width for cell in row[:50]]
    unquoted = not any(f'{delimiter}"' in line or f'"{delimiter}' in line for line in lines)
    torn = sum(bool(_TORN.search(cell)) and not is_value(cell) for cell in cells)
    return _Cut((even + widths.total()) / (2 * len(rows)) * (1 - (0.7 if unquoted else 0.2) * torn / len(cells)), even)


def aligned_to_tabs(lines: list[str], progress: Progress = silent) -> str:
    """Columns that are lined up or parted by spaces, parted by tabs instead. Every line keeps its number."""
    blocks = groupby((line for line in lines[:300] if not line.startswith("#")), lambda line: bool(line.strip()))
    head = _table_among([list(block) for filled, block in blocks if filled])
    counts = Counter(len(_TOKEN.findall(line)) for line in head)
    width = counts.most_common(1)[0][0] if head else 0
    cuts = _gutters(head[len(head) // 4 :]) if any("  " in line for line in head) else []
    rows = []
    for number, line in enumerate(lines):
        if number % 20_000 == 0:
            progress(0, "Reading the file")
        cells = _TOKEN.findall(line.lstrip("#"))
        if line.startswith("#") and len(cells) != width:
            cells = [line.replace("\t", " ")]
        elif cuts and len(cells) != len(cuts) + 1:  # a cell with a space in it, or an empty one
            wide = re.split(r"\s{2,}", line.strip())
            starts = [next((at for at in range(a, b + 1) if line[at : at + 1] in " "), None) for a, b in cuts]
            if len(wide) == len(cuts) + 1 or None in starts:
                cells = wide
            else:
                cells = [line[a:b].strip() for a, b in zip([0, *starts], [*starts, None], strict=True)]
        rows.append("\t".join(cells))
    return "\n".join(rows)


def _table_among(blocks: list[list[str]]) -> list[str]:
    """The lines of the paragraphs that are cut like the one with the most values, and so are not prose."""

    def width(block: list[str]) -> int:
        return Counter(len(line.split()) for line in block).most_common(1)[0][0]

    fullest = max(
        blocks, key=lambda block: sum(map(is_value, " ".join(block)[:_SCORED_CHARACTERS].split())), default=[]
    )
    return [line for block in blocks if block is fullest or width(block) == width(fullest) for line in block]


def _gutters(lines: list[str]) -> list[tuple[int, int]]:
    """The stretches between columns that are blank in every line, bar a title or a footnote."""
    length = min(max(map(len, lines)), _WIDEST_ALIGNED)
    inked = np.array([[letter != " " for letter in line[:length].ljust(length)] for line in lines])  # (lines, length)
    spaced = np.array(["  " in line.strip() for line in lines])
    inked = inked[spaced] if spaced.mean() > 0.8 else inked
    blank = "".join(np.where(inked.any(axis=0), "x", " "))
    pieces = [found.span() for found in re.finditer("x+", blank)]
    common = [inked[:, start:end].any(axis=1).mean() > 0.5 for start, end in pieces]
    gaps = [(left[1], right[0]) for left, right in pairwise(pieces)]
    # One space beside a few long texts is a space inside those texts.
    return [(start, end) for at, (start, end) in enumerate(gaps) if end - start > 1 or all(common[at : at + 2])]
