"""Marks that stand for the cell above."""

import re

import numpy as np

from annstudio.data.reading.cells import Cells, counted, quoted
from annstudio.data.reading.weighing import UNLIKELY, Fit, weigh
from annstudio.data.table import Alternative, Choices, Decision

_SIGNS = ('"', "''", '""', ",,", "〃", "”", "“", "„", "″", "»", "’’", "//")
_WORDS = ("ditto", "ditto.", "dito", "do.", "-do-", "idem", "ibid.", "dto.", "同上", "同じ", "상동")
DITTOS = frozenset(
    [spelled for word in _WORDS for spelled in (word, word.capitalize(), word.upper())]
    + [f"{dash}{sign}{dash[::-1]}" for sign in _SIGNS for dash in ("", "-", "- ", "--", "–", "– ", "—", "— ")]
)
_PERHAPS_EMPTY = {"''", '""', "//", ",,"}
_LIKE_A_MARK = re.compile(r"[^\w\s?.…:–—-]{1,2}|[cm]m|in|ft")  # beside these, " is punctuation or inches


def fill_dittos(columns: dict[str, Cells], choices: Choices) -> list[Decision]:
    """In place. A mark with nothing above it, or one "Ditto" among other names, is a value like any other."""
    decisions = []
    for name, cells in columns.items():
        if DITTOS.isdisjoint(cells.words):
            continue
        marks = np.array([word in DITTOS for word in cells.words])
        dittos, others = cells.holding(marks), cells.words[~marks]
        count, filled = int(dittos.sum()), cells.filled_down(dittos)
        named = count == 1 and cells.words[marks][0].isalpha() and len(others) + 1 == np.count_nonzero(cells.filled())
        explained = 0 if dittos[0] or named else int(filled.filled()[dittos].sum())
        unsure = any(map(_LIKE_A_MARK.fullmatch, others)) or not _PERHAPS_EMPTY.isdisjoint(cells.words[marks])
        prior = 1 if unsure else UNLIKELY
        weighed = weigh({False: Fit(count, prior=prior), True: Fit(explained)})
        chosen = choices.for_column(name).dittos
        if repeats := weighed.best if chosen is None else chosen:
            columns[name] = filled
        if repeats or explained or chosen is not None:
            ways = ["as it is written", "as “the same as above”"]
            sentence = f"In “{name}”, {quoted(cells.words[marks])} is read {ways[repeats]} ({counted(count, 'cell')})."
            other = Alternative(f"Read {ways[not repeats]}", choices.but_column(name, dittos=not repeats))
            decisions.append(Decision("text", sentence, name, chosen is None and weighed.doubtful, (other,)))
    return decisions
