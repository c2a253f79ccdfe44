"""One module for each format that a library parses. They run in a process of their own: see `isolation`.

Each has `parse(request)`, which gives a `Sheet` and its rows. None imports pandas, which is slow to load.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from annstudio.errors import StudioError

PROBED_ROWS = 100
WRONG_ENCODING = "Its text is not in the encoding {}. Choose another, or save it as UTF-8."

Rows = Iterable[tuple[int, Sequence[Any]]]
"""Each with its place, from 0. Empty rows may be missing, and rows may differ in length. An empty cell is ""."""


class Request(NamedTuple):
    parser: str  # the name of a module here
    path: str
    kind: str = ""  # for a parser of several formats
    sheet: str | None = None
    encoding: str = "utf-8"


class Sheet(NamedTuple):
    name: str = ""
    among: tuple[str, ...] = ()  # all the file's sheets
    names: tuple[str, ...] = ()  # of the columns, if the format declares them
    categorical: tuple[int, ...] = ()  # the places of those that it declares as categories
    height: int = 0  # if it is known
    notes: tuple[str, ...] = ()  # a sentence for each thing that was done to the cells


def candidates(names: Sequence[str], chosen: str | None) -> Sequence[str]:
    if chosen is not None and chosen not in names:
        listed = ", ".join(f"“{name}”" for name in names[:20])
        raise StudioError(f"It has no sheet “{chosen}”. Its sheets are {listed}.")
    return names if chosen is None else [chosen]


def amount(first_rows: Iterable[Sequence[Any]], height: int) -> float:
    """About how many cells of a table a sheet holds. Lines of notes count for little."""
    filled = [len(row) - row.count("") for row in first_rows]
    return sum(count if count > 1 else count / 10 for count in filled) / max(1, len(filled)) * height


def fullest(sheets: dict[str, dict[int, list[Any]]], chosen: str | None) -> tuple[Sheet, Rows]:
    """Of sheets that are held whole, as rows by their places."""
    name = max(candidates(list(sheets), chosen), key=lambda name: amount(sheets[name].values(), len(sheets[name])))
    return Sheet(name, tuple(sheets), height=max(sheets[name], default=0)), sorted(sheets[name].items())
