"""Finds the rows of one cell that head the sections of a table."""

import re

import numpy as np

from annstudio.data.reading.cells import Grid, quoted
from annstudio.data.reading.header import FirstRows, is_word
from annstudio.data.reading.totals import MOST_LOOKED_AT
from annstudio.data.reading.weighing import CLOSE, SHARE_LOST, UNLIKELY, Fit, weigh
from annstudio.data.table import Decision

HEADING, PERHAPS_HEADING = "the heading of a section", "the heading of a section, or a row with no values"
_DRESSED = re.compile(r"[-=*#_~\[<【■●▼].*[-=*#_~\]>】]|[■●▼].*|.*:")


def find_headings(grid: Grid, top: FirstRows, body: np.ndarray, new_rows: bool) -> dict[int, str]:
    """A column's lone cells are weighed together, as headings and as rows of data in which all else is a gap."""
    whole = body[grid.filled[body] > 1]
    lone = body[(grid.filled[body] == 1) & (body < whole.max(initial=0))]
    if not 0 < len(lone) <= min(len(whole), MOST_LOOKED_AT) or top.width < 2:
        return {}
    found: dict[int, str] = {}
    for at, cells in enumerate(grid.columns):
        if not len(own := lone[cells.filled()[lone]]):
            continue
        usual = cells.take(whole).as_text()
        texts, elsewhere = cells.texts(own), set(usual.words)
        apart = [text not in elsewhere and (is_word(text) or at not in top.valued) for text in texts]
        if not len(places := own[apart]) or len(places) < CLOSE * len(own) or len(set(texts)) == 1 < len(own):
            continue
        signs = sum(
            [
                places[0] == body[0] and len(places) > 1,
                np.mean((grid.filled[places - 1] == 0) | (places == body[0])) > CLOSE and places[-1] > body[0],
                all(map(_DRESSED.fullmatch, texts)),
                all(map(str.isupper, texts)) and not any(map(str.isupper, usual.words)),
                at in top.valued or not elsewhere,
                len(usual.words) < len(whole) / 3 and len(places) > 1,  # a category would come in other rows too
            ]
        )
        # Rows of data lack their values more readily where others lack some, or have only one to lack.
        gappy = top.width == 2 or np.mean(grid.filled[whole] < grid.filled[whole].max()) > SHARE_LOST
        follow = np.count_nonzero(np.isin(places + 1, places)) > len(places) / 2  # as headings seldom do
        prior = UNLIKELY ** (signs - gappy - follow - new_rows)
        weighed = weigh({True: Fit(len(places)), False: Fit(len(places), prior=prior)})
        if weighed.best and not (new_rows and weighed.doubtful):
            found |= dict.fromkeys(places.tolist(), PERHAPS_HEADING if weighed.doubtful else HEADING)
    return found


def hand_down(grid: Grid, headings: np.ndarray, kept: np.ndarray, names: list[str]) -> list[Decision]:
    """In place: headings that have a named column to themselves become its values."""
    for at, cells in enumerate(grid.columns):
        if names[at] and (filled := cells.filled())[headings].all() and not filled[kept].any():
            above = (np.arange(len(cells)) > headings[0]) & ~np.isin(np.arange(len(cells)), headings)
            grid.columns[at] = cells.filled_down(above)
            return [Decision("columns", f"{quoted([names[at]])} takes the heading of each row’s section.")]
    return []
