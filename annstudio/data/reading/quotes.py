"""Tells the quotation marks that enclose a cell from ditto marks and strays, which would swallow rows."""

import csv
import re
from collections import Counter
from typing import Any

import numpy as np

from annstudio.data.reading.cells import Cells
from annstudio.data.reading.weighing import Fit, weigh
from annstudio.data.table import Decision
from annstudio.errors import StudioError

UNCLOSED = "A quotation mark opens in row {} and is not closed. Remove it, or add the one that closes it."
_WRAPPED = re.compile(r'"(?:[^"]|"")*+"')
_LINES_BY_CHANCE = 8
_SCORED_CHARACTERS = 20_000


def find_quoting(head: list[str], delimiter: str) -> dict[str, Any]:
    """Options for `csv` and pandas."""
    text, edge = "".join(head)[:_SCORED_CHARACTERS], re.escape(delimiter)
    single = len(re.findall(rf"(?:^|{edge}) ?'[^'\n]+'(?={edge}|$)", text, re.MULTILINE))
    if single >= max(2, text.count("\n") / 2) and single > text.count('"'):
        return {"quotechar": "'"}
    if not re.search(rf'(?:^|{edge}) *" *(?:{edge}|$)', "".join(head), re.MULTILINE):
        return {}
    fits = {}
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE):
        rows = list(csv.reader(head, delimiter=delimiter, quoting=quoting, skipinitialspace=True))
        even = max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
        fits[quoting] = Fit(even if 2 * even > sum(map(bool, rows)) > 2 else 0)  # a table's lines are mostly even
    return {"quoting": weigh(fits).best}


def is_wrapped(head: list[str]) -> bool:
    """Whether each row is one quoted cell, as Excel saves a CSV file that it opened into one column."""
    lines = [line.strip() for line in head if line.strip()]
    if len(lines) < 3 or not all(_WRAPPED.fullmatch(line) for line in lines):
        return False
    widths = {len(row) for row in csv.reader(line for (line,) in csv.reader(lines))}
    return len(widths) == 1 and widths != {1}


def check_quotes(columns: list[Cells], delimiter: str, width: int) -> list[Decision]:
    """A quote that is never closed swallows rows up to the next one, into a cell whose lines are cut like rows."""
    for place, cells in enumerate(columns[:width] if width > 1 else ()):
        whole = "\0".join(["", *cells.words, ""])
        if width > 2 and (f"\0{delimiter}" if place == 0 else f"{delimiter}\0") in whole:
            for at, word in enumerate(cells.words):  # between two ditto marks lies the rest of a row
                if word.count(delimiter) == width - 1 < len(word) and word[-1 if place else 0] == delimiter:
                    return [_doubt(cells, at)]
        if "\n" not in whole:
            continue
        cuts = {at: [line.count(delimiter) for line in w.split("\n")] for at, w in enumerate(cells.words) if "\n" in w}
        like_rows = [
            at for at, (first, *inner, _) in cuts.items() if first == width - 1 - place and {*inner} <= {width - 1}
        ]
        like_rows = [at for at in like_rows if any(cuts[at])]
        weighed = weigh({"text": Fit(len(cuts) - len(like_rows)), "rows": Fit(len(like_rows))})
        # Among many texts of several paragraphs, a short one has a row's commas in each by chance.
        for at in like_rows:
            if len(cuts[at]) > (2 if weighed.best == "rows" else _LINES_BY_CHANCE) and width > 2:
                raise StudioError(UNCLOSED.format(np.argmax(cells.codes == at) + 1))
        if weighed.best == "rows" and (len(cuts[like_rows[0]]) > 2 or not _are_usual(cells, len(cuts))):
            return [_doubt(cells, like_rows[0])]
    return []


def _doubt(cells: Cells, word: int) -> Decision:
    row = np.argmax(cells.codes == word) + 1
    sentence = f"A cell in row {row} seems to have swallowed the next row. If so, remove its quotation mark."
    return Decision("rows", sentence, ambiguous=True)


def _are_usual(cells: Cells, count: int) -> bool:
    """Whether most of a column's texts have several lines, as addresses do."""
    return 2 * count > len(cells.words)
