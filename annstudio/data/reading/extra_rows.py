"""Finds the rows under the header that are not data: units, totals, notes, and the header again."""

import re

import numpy as np

from annstudio.data.reading.cells import Grid
from annstudio.data.reading.header import FirstRows, Row, is_comment, is_word
from annstudio.data.reading.numbers import read_numbers
from annstudio.data.reading.sections import PERHAPS_HEADING, find_headings
from annstudio.data.reading.totals import MOST_LOOKED_AT, SUMMARY, find_sums, find_totals
from annstudio.data.table import Choices

_SUMMARY = re.compile(rf"{SUMMARY}\b.{{0,20}}|.{{1,30}} total", re.IGNORECASE)
_ONLY_SUMMARY = re.compile(rf"{SUMMARY}\W*", re.IGNORECASE)
_TOTAL = re.compile(r"(grand |sub-? ?)?total:?|.{1,30} (sub)?total|(sub)?total .{1,30}", re.IGNORECASE)
_RULE = re.compile(r"[-=_+:|*\s]*[-=_`]{3}[-=_+:|*\s]*|[,;][,;\s]+")
_HEADER_ROWS = 5  # under the names
_BOTTOM_ROWS = 30
_NARROW = 3  # in a table of more columns, a row of one cell is seldom data
_FAR_ROWS = 20  # so many empty rows part a stray cell from the table

_HEADER = "units, or more of the header"
_NOTE = "a note"
_SUM = "a total or other summary"
_PERHAPS_SUM = "labelled as a total, though it does not add up"
_LIKE_SUM = "the sum of other rows, though not labelled as a total"
_OTHER_TABLE = "another table, below this one"
_TOO_LONG = "more cells than there are column names, so the values may have shifted"


def find_extra_rows(
    grid: Grid, top: FirstRows, names: list[str], start: int, choices: Choices, new_rows: bool
) -> dict[str, tuple[np.ndarray, bool]]:
    """By the reason: the rows' places, and whether the person should look at them."""
    body = np.flatnonzero(grid.filled[start:]) + start
    found = _under_header(grid, top, body, new_rows) if start else {}
    found |= _inside(grid, top, names, body, start) | found
    rest = [place for place, why in found.items() if why != _NOTE or grid.filled[place] > 1]
    found |= find_headings(grid, top, body[~np.isin(body, rest)], new_rows)
    body = body[~np.isin(body, list(found))]
    found |= dict.fromkeys(find_totals(grid, top, body, unlabelled=not new_rows), _SUM)
    found |= _labelled_only(grid, top, body) | found
    found |= _at_bottom(grid, top, body[~np.isin(body, list(found))], new_rows)
    if not new_rows:
        found |= dict.fromkeys(find_sums(grid, top, body[~np.isin(body, list(found))]), _LIKE_SUM)
    doubtful = {_OTHER_TABLE, _TOO_LONG, _PERHAPS_SUM, _LIKE_SUM, PERHAPS_HEADING}
    kept = set(choices.keep_rows)
    places = {
        why: [at for at in sorted(found) if found[at] == why and at + 1 not in kept]
        for why in dict.fromkeys(found.values())
    }
    return {why: (np.array(rows), why in doubtful) for why, rows in places.items() if rows}


def _under_header(grid: Grid, top: FirstRows, body: np.ndarray, new_rows: bool) -> dict[int, str]:
    if top.described:
        return {place: _HEADER for place in top.described if place in body[:2]}
    found = {}
    for place, row in zip(body[:_HEADER_ROWS].tolist(), grid.rows(body[:_HEADER_ROWS]), strict=True):
        if _is_rule(row):
            continue
        wordy = top.is_heading(row) and sum(is_word(row[at]) for at in top.valued) > max(1, len(top.valued) / 2)
        units = top.is_units(row) and not top.recurs(row) and (top.valued or _is_unlike_categories(row, top))
        more_names = (place == body[0] and top.is_continued(place - 1)) or _numbers_columns(row, top)
        if len(body) < 2 or not (units or more_names or (wordy and not new_rows)):
            break
        found[place] = _HEADER
    return found


def _numbers_columns(row: Row, top: FirstRows) -> bool:
    """Whether it is (1), (2), (3), as official tables have. Bare numbers count only above a column of text."""
    texts = [text for text in row if text]
    counts_up = len(texts) > 2 and [text.strip("()[]") for text in texts] == [str(n + 1) for n in range(len(texts))]
    return counts_up and (texts[0] != "1" or any(row[at] for at in top.used if at not in top.valued))


def _is_unlike_categories(row: Row, top: FirstRows) -> bool:
    """Whether several columns of few categories have this row's texts nowhere else."""
    return (
        sum(top.seen[at][text] == 1 and 2 * len(top.seen[at]) < len(top.rows) for at, text in enumerate(row) if text)
        > 1
    )


def _is_rule(row: Row) -> bool:
    return all(_RULE.fullmatch(text) for text in row if text)


def _inside(grid: Grid, top: FirstRows, names: list[str], body: np.ndarray, start: int) -> dict[int, str]:
    """Only the few rows that stand out are looked at one by one."""
    header = grid.rows(np.array([start - 1]))[0] if any(names) else ()
    lead = next(at for at in range(len(names)) if any(row[at] for row in top.rows if top.is_wide(row)))
    first = grid.columns[lead]
    odd = first.holding([_stands_out(word) for word in first.words])
    if header and any(header):
        at = next(at for at, name in enumerate(header) if name)
        odd |= grid.columns[at].holding(grid.columns[at].words == header[at])
    odd |= (grid.filled == 1) & (top.width > 2)
    after_blank = np.append(False, grid.filled[:-1] == 0)
    places = body[(odd | after_blank)[body]][:MOST_LOOKED_AT]
    found = {}
    for place, row in zip(places.tolist(), grid.rows(places), strict=True):
        if row == header and (top.valued or top.width > 1):
            found[place] = "the column names again"
        elif _is_rule(row) and any(len(text) > 2 for text in row):
            found[place] = "a ruled line"
        elif is_comment(row) and not top.is_data(row) and not (top.is_wide(row) and not top.valued):
            found[place] = "a comment"
        elif after_blank[place] and place > body[0] and _starts_table(row, top) and place < body[-1]:
            return found | dict.fromkeys(body[body >= place].tolist(), _OTHER_TABLE)
        elif _is_note(row, top) and row[lead] and lead in top.valued:
            found[place] = _NOTE
    last_named = max((at for at, name in enumerate(names) if name), default=None)
    if grid.separator and last_named is not None and last_named + 1 < len(names):
        over = body[grid.columns[last_named + 1].filled()[body]]
        if len(over) < len(body) / 2:
            found = dict.fromkeys(over.tolist(), _TOO_LONG) | found
    return found


def _stands_out(word: str) -> bool:
    """Whether a row's first cell may start a comment or a rule. A signed number does not."""
    return word[0] in "#/=_:`,;" or (word[0] in "+-" and not word[1:2].isdigit())


def _starts_table(row: Row, top: FirstRows) -> bool:
    return sum(is_word(row[at]) for at in top.valued) >= min(2, len(top.valued)) > 0 and top.is_heading(row)


def _labelled_only(grid: Grid, top: FirstRows, body: np.ndarray) -> dict[int, str]:
    """Totals that may not add up, as after filtering: they have their label and no other text."""
    lead = top.used[0] if top.used else 0
    first = grid.columns[lead]
    places = body[first.holding(["otal" in word or "OTAL" in word for word in first.words])[body]][:MOST_LOOKED_AT]
    rows = zip(places.tolist(), grid.rows(places), strict=True)
    return {place: _SUM for place, row in rows if _TOTAL.fullmatch(row[lead]) and _lacks_labels(row, lead, top)}


def _lacks_labels(row: Row, label: int, top: FirstRows) -> bool:
    """Whether the table's other columns of text are empty here, as they are in a row of totals."""
    labels = [at for at, seen in enumerate(top.seen) if at not in top.valued and at != label and len(seen) > 2]
    return bool(labels) and not any(row[at] for at in labels) and top.is_data(row)


def _is_note(row: Row, top: FirstRows) -> bool:
    texts = [text for text in row if text]
    return len(texts) <= max(1, top.width // 3) and top.width > 1 and is_word(texts[0]) and not top.recurs(row)


def _at_bottom(grid: Grid, top: FirstRows, body: np.ndarray, new_rows: bool) -> dict[int, str]:
    """From the last row upwards, until one is data."""
    found: dict[int, str] = {}
    places, full = body[1:][-_BOTTOM_ROWS:], np.flatnonzero(grid.filled >= min(2, top.width))
    for place, row in reversed(list(zip(places.tolist(), grid.rows(places), strict=True))):
        at, text = next((at, text) for at, text in enumerate(row) if text)
        column = grid.columns[at]
        alone = column.codes[place] >= 0 and column.counts[column.codes[place]] == 1
        above = full[np.searchsorted(full, place) - 1] if len(full) else place
        blank = np.count_nonzero(grid.filled[above:place] == 0)  # empty rows between it and the table
        lone = grid.filled[place] == 1 and top.width > _NARROW
        prose = " " in text or text.endswith(":") or at in top.valued
        short = grid.filled[place] < top.width
        named = text.lower() not in ("max", "min", "sd") or found or short or at in top.valued
        unbroken = blank or grid.filled[place] < 3 or all(row[at : at + grid.filled[place]])  # prose, cut at commas
        labelled = alone and top.valued and named and _SUMMARY.fullmatch(text)
        if labelled and (_ONLY_SUMMARY.fullmatch(text) or at in top.valued):
            found[place] = _SUM
        elif (blank > _FAR_ROWS and not top.is_wide(row)) or (blank and lone and not new_rows):
            found[place] = "a stray cell below the table"
        elif (
            alone
            and unbroken
            and is_word(text)
            and not top.is_data(row)
            and top.width > 1
            and (
                (_is_note(row, top) and (prose or blank or _NOTE in found.values()))
                or (prose and not top.is_wide(row))
                or text[0] in "*†"
            )
        ) or (alone and text.split()[0].endswith(":") and not top.is_wide(row)):
            found[place] = _NOTE
        elif not new_rows and _is_sum(grid, top, body[body < place], place):
            found[place] = _SUM
        elif labelled and (short or _is_sum(grid, top, body[body < place], place, exactly=False)):
            found[place] = _PERHAPS_SUM
        else:
            break
    return found


def _is_sum(grid: Grid, top: FirstRows, above: np.ndarray, place: int, exactly: bool = True) -> bool:
    """Whether a row holds the sums of the columns above it, or at least more than any of their cells."""
    if not 5 <= len(above) <= MOST_LOOKED_AT:
        return False
    sums = []
    for at in top.valued[-6:]:
        values = read_numbers(grid.columns[at].take(np.append(above, place))).values
        if np.count_nonzero(np.nan_to_num(values[:-1])) >= 3 and np.nan_to_num(values[-1]):
            beyond = abs(values[-1]) > np.nanmax(np.abs(values[:-1]))
            sums.append(beyond and (not exactly or np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-3)))
    return sum(sums) >= max(1, len(sums) / 2)
