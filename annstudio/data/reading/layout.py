"""Cuts the table out of a grid, and says which rows and columns were left around it."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from annstudio.data.reading.cells import LISTED, Cells, Grid, quoted, tidied
from annstudio.data.reading.column import Column
from annstudio.data.reading.dittos import fill_dittos
from annstudio.data.reading.extra_rows import find_extra_rows
from annstudio.data.reading.grids import Declared
from annstudio.data.reading.header import FirstRows, find_header, unique_names
from annstudio.data.reading.names import column_names, fitted
from annstudio.data.reading.orange import categorical_among
from annstudio.data.reading.sections import HEADING, hand_down
from annstudio.data.reading.separators import ALIGNED
from annstudio.data.table import Alternative, Choices, DecimalMark, Decision, Stray
from annstudio.errors import StudioError
from annstudio.progress import Progress


@dataclass(eq=False)
class Body:
    columns: dict[str, Cells]
    rows: np.ndarray  # (rows,) each one's number in the file
    decisions: list[Decision]
    categorical: Collection[str] = ()  # the columns that the file declares so

    def unread(self, choices: Choices, usual: DecimalMark) -> list[Column]:
        return [
            Column(name, cells, self.rows, choices, usual, categorical=name in self.categorical)
            for name, cells in self.columns.items()
        ]


def find_body(grid: Grid, choices: Choices, progress: Progress, expected: Collection[str] = ()) -> Body:
    """Empties the grid as it goes, so that a large file is not held twice. `expected` names new rows' columns."""
    if not grid.filled.any():
        raise StudioError("It is empty.")
    if isinstance(grid, Declared):
        rows, decisions = np.arange(len(grid.filled)), list(grid.decisions)
        declared = [" ".join(tidied(name).split()) for name in grid.names]
        categorical = {declared[place] for place in grid.categorical}
        return Body(_columns(grid, declared, rows, choices, decisions, progress), rows + 1, decisions, categorical)
    top = FirstRows.of(grid)
    at, named, doubtful = find_header(top, expected)
    start = top.places[at]
    if choices.header_row is not None:
        if not 0 <= choices.header_row <= len(grid.filled):
            raise StudioError(
                f"The column names cannot be in row {choices.header_row}: it has {len(grid.filled):,} rows."
            )
        named, start = choices.header_row > 0, choices.header_row - 1 if choices.header_row else start
    names = column_names(grid, top, start) if named else [""] * len(grid.columns)
    names, mended = fitted(grid, names, start, choices)
    doubtful |= named and grid.separator == ALIGNED and not all(names[at] for at in top.used[1:])
    doubtful |= named and top.is_continued(start)
    doubtful = doubtful and choices.header_row is None
    decisions = [*grid.decisions, _header_decision(grid, top, start, named, doubtful, choices), *mended]
    if above := [place for place in top.places if place < start]:
        decisions.append(_left_out(grid, np.array(above), "above the table", None))

    kept = np.arange(len(grid.filled)) >= start + named
    for why, (places, doubt) in find_extra_rows(grid, top, names, start + named, choices, bool(expected)).items():
        kept[places] = False
        keep = choices.but(keep_rows=(*choices.keep_rows, *(places + 1).tolist()))
        decisions.append(_left_out(grid, places, why, Alternative("Keep", keep), doubt))
        decisions += hand_down(grid, places, kept, names) if why == HEADING else []
    if choices.keep_rows:
        undo = (Alternative("Leave out", choices.but(keep_rows=())),)
        decisions.append(
            Decision("rows", f"{_rows(np.array(choices.keep_rows) - 1)} kept, as you chose.", alternatives=undo)
        )
    filled = np.flatnonzero(kept & (grid.filled > 0))
    if not len(filled):
        raise StudioError("It has column names but no rows under them.")
    kept[: filled[0]] = kept[filled[-1] + 1 :] = False
    empty = np.flatnonzero(kept & (grid.filled == 0))
    are_gaps = choices.keep_empty_rows or (len(expected) == 1 == grid.filled.max() and 2 * len(empty) < len(filled))
    if len(empty):
        other = Alternative("Leave out" if are_gaps else "Keep", choices.but(keep_empty_rows=not are_gaps))
        sentence = f"{_rows(empty)} empty, and {'kept' if are_gaps else 'left out'}."
        decisions.append(Decision("rows", sentence, alternatives=(other,)))
    rows = np.flatnonzero(kept) if are_gaps else filled
    categorical = categorical_among(names, grid.rows(np.array([1]))[0]) if top.described else set()
    columns = _columns(grid, names, rows, choices, decisions, progress)
    return Body(columns, rows + 1, decisions + fill_dittos(columns, choices), categorical)


def _header_decision(grid: Grid, top: FirstRows, start: int, named: bool, doubtful: bool, choices: Choices) -> Decision:
    near = sorted(sorted(top.places, key=lambda place: abs(place - start))[:6])
    others = [
        Alternative(f"Row {place + 1}: {quoted(filter(None, row), 3)}", choices.but(header_row=place + 1))
        for place, row in zip(near, grid.rows(np.array(near)), strict=True)
        if place != start or not named
    ]
    others += [Alternative("There are no column names", choices.but(header_row=0))] * named
    sentence = (
        f"The column names are in row {start + 1}."
        if named
        else "No row holds column names, so the columns are numbered."
    )
    if doubtful:
        first = quoted(filter(None, grid.rows(np.array([start]))[0]), 3)
        sentence += f" Check that {first} are {'the names' if named else 'data'}."
    return Decision("header", sentence, ambiguous=doubtful, alternatives=tuple(others))


def _rows(places: np.ndarray) -> str:
    """ "Row 3 is", or "Rows 3, 8 are"."""
    if len(places) > 6:
        return f"{len(places):,} rows, from row {places[0] + 1}, are"
    numbers = ", ".join(str(place + 1) for place in places)
    return f"Row {numbers} is" if len(places) == 1 else f"Rows {numbers} are"


def _left_out(grid: Grid, places: np.ndarray, why: str, other: Alternative | None, doubt: bool = False) -> Decision:
    texts = [" | ".join(filter(None, row))[:200] for row in grid.rows(places[:LISTED])]
    listed = tuple(map(Stray, (places[:LISTED] + 1).tolist(), texts))
    sentence = f"{_rows(places)} left out ({why}): {quoted(texts, 1)}."
    return Decision("rows", sentence, ambiguous=doubt, alternatives=(other,) if other else (), cells=listed)


def _columns(
    grid: Grid, names: list[str], rows: np.ndarray, choices: Choices, decisions: list[Decision], progress: Progress
) -> dict[str, Cells]:
    """Columns with no name are left out when they are empty, or hold a few notes beside the table."""
    taken = []
    while grid.columns:
        progress(1, "Finding the table")
        taken.append(grid.columns.pop(0).take(rows))
    counts = [np.count_nonzero(cells.filled()) for cells in taken]
    used = [place for place, name in enumerate(names) if name or counts[place]]
    last_named = max((place for place, name in enumerate(names) if name), default=len(names))
    inside = range(used[0], used[-1] + 1)
    spare = [p for p in inside if not names[p] and (not counts[p] or (p > last_named and counts[p] < len(rows) / 2))]
    if spare:
        keep = choices.keep_empty_columns
        other = Alternative("Leave out" if keep else "Keep", choices.but(keep_empty_columns=not keep))
        which = ", ".join(str(place + 1) for place in spare[:10]) + ", …" * (len(spare) > 10)
        sentence = f"Columns with no name and little or nothing in them are {'kept' if keep else 'left out'}: {which}."
        decisions.append(Decision("columns", sentence, alternatives=(other,)))
    places = sorted(set(inside) - set(() if choices.keep_empty_columns else spare))
    unique = unique_names([names[place] for place in places])
    if any(names) and (renamed := [new for place, new in zip(places, unique, strict=True) if new != names[place]]):
        decisions.append(Decision("columns", f"Empty or repeated column names became {quoted(renamed)}."))
    return {name: taken[place] for name, place in zip(unique, places, strict=True)}
