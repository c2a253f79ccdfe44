"""Text files and pasted cells: from bytes to a grid."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from annstudio import limits
from annstudio.data.reading.categories import marks_among
from annstudio.data.reading.cells import Cells, Grid, check_size, tidied, translated
from annstudio.data.reading.codes import are_lists, are_versions
from annstudio.data.reading.grids import Delimited
from annstudio.data.reading.numbers import is_number
from annstudio.data.reading.parsers import WRONG_ENCODING
from annstudio.data.reading.quotes import UNCLOSED, check_quotes, find_quoting, is_wrapped
from annstudio.data.reading.separators import ALIGNED, SEPARATORS, aligned_to_tabs, find_separator
from annstudio.data.table import Alternative, Choices, Decision
from annstudio.errors import StudioError
from annstudio.progress import Progress

HEAD_LINES = 300  # those that show the separator and the width
TEXT_ROWS = 2_000  # read as text, to see how each column is written
_TEXT_CELLS = 200_000  # so a wide table has fewer such rows
VERBATIM_BYTES = 4 * 2**20
STEP_CELLS = 2_000_000
_SPARE = 2  # pandas can drop cells beyond the last column unannounced, so there are columns to catch them
_STAND_IN = "\x1f"  # for a separator that is not ASCII, which pandas cannot use
_PADDING, _PADDINGS = re.compile(r"[,;]+"), 100  # and the most lengths that it comes in


def read_delimited(
    file: BinaryIO, encoding: str, size: int, choices: Choices, progress: Progress, verbatim: bool
) -> Grid:
    """`size` is that of the file that the person gave. With `verbatim`, numbers keep their spelling."""
    try:
        with io.TextIOWrapper(file, encoding) as text:
            return _read(text, limits.cells_from(size), choices, progress, verbatim)
    except UnicodeError:
        raise StudioError(WRONG_ENCODING.format(encoding.removesuffix("-sig"))) from None
    except (pd.errors.ParserError, csv.Error) as error:
        raise StudioError(_explained(str(error))) from None


def _read(
    text: "io.TextIOWrapper[BinaryIO]", most_cells: int, choices: Choices, progress: Progress, verbatim: bool
) -> Grid:
    size = text.buffer.seek(0, io.SEEK_END)
    text.seek(0)
    head = _head(text)
    if not any(line.strip() for line in head):
        raise StudioError("It is empty.")
    if is_wrapped(head):
        text, size = _rewritten(text, lambda whole: "\n".join(",".join(row) for row in csv.reader(io.StringIO(whole))))
        head = _head(text)
    separator, *rivals = [choices.separator] if choices.separator else find_separator(head)
    delimiter = separator
    if separator != ALIGNED and (len(separator) != 1 or separator in '"\r\n'):
        raise StudioError(f"“{separator}” cannot separate columns. Give one character, or “{ALIGNED}”.")
    if separator == ALIGNED:
        text, size = _rewritten(text, lambda whole: aligned_to_tabs(whole.split("\n"), progress))
        head, delimiter = _head(text), "\t"
    elif not separator.isascii():
        text, size = _rewritten(text, lambda whole: whole.replace(separator, _STAND_IN))
        head, delimiter = _head(text), _STAND_IN
    quoting = find_quoting(head, delimiter)
    widths = [len(row) for row in csv.reader(head, delimiter=delimiter, skipinitialspace=True, **quoting)]
    check_size(1, max(widths))
    if sum(map(len, head)) < len(head) * max(widths):  # short rows, each of which will take the room of the longest
        text.seek(0)
        _check_cells(sum(1 for _ in islice(text, most_cells // max(widths) + 1)), max(widths), most_cells)
    parts: list[list[Cells]] = [[] for _ in range(max(widths) + _SPARE)]
    rows = 0
    for step in _steps(text, delimiter, quoting, len(parts), choices, verbatim):
        rows += len(step[0])
        check_size(rows - 1, max(widths))
        _check_cells(rows, max(widths), most_cells)
        progress(text.buffer.tell() / size, "Reading the file")
        for part, cells in zip(parts, step, strict=True):
            part.append(cells)
    columns = []
    while parts:  # one at a time, so that the parts are freed as the whole grows
        progress(1, "Reading the file")
        columns.append(_unpadded(Cells.joined(parts.pop(0))))
    offered = [mark for mark in dict.fromkeys([*rivals, *SEPARATORS]) if mark != separator]
    names = {mark: SEPARATORS.get(mark, f"“{mark}”") for mark in (separator, *offered)}
    others = tuple(Alternative(names[mark].capitalize(), choices.but(separator=mark)) for mark in offered)
    sentence = f"Columns are separated by {names[separator]}."
    sentence += f" They could also be separated by {names[rivals[0]]}." if rivals else ""
    decisions = [Decision("file", sentence, ambiguous=bool(rivals), alternatives=others)]
    decisions += check_quotes(columns, delimiter, Counter(filter(None, widths)).most_common(1)[0][0])
    if not separator.isascii():  # it may also stand within quotation marks
        back = {ord(_STAND_IN): tidied(separator)}
        columns = [replace(cells, words=np.array(translated(cells.words, back), object)) for cells in columns]
    written = list(csv.reader(head, delimiter=delimiter, **quoting))
    return Delimited(columns, decisions, separator=separator, written=written)


def _rewritten(text: io.TextIOWrapper, change: Callable[[str], str]) -> "tuple[io.TextIOWrapper[BinaryIO], int]":
    """With its size."""
    text.seek(0)
    data = change(text.read()).encode()
    return io.TextIOWrapper(io.BytesIO(data), "utf-8"), len(data)


def _check_cells(rows: int, width: int, most: int) -> None:
    if rows * width > most:
        raise StudioError(
            f"At {width:,} columns, it stands for far more cells than a file of its size can hold. "
            "Remove the columns that are not in use or, if it is packed, unpack it."
        )


def _unpadded(cells: Cells) -> Cells:
    """Without the separators that a spreadsheet adds to the lines of a file that it took to have another one."""
    if len(cells.words) <= _PADDINGS and all(map(_PADDING.fullmatch, cells.words)):
        return cells.keeping(cells.words == "")
    return cells


def _head(text: io.TextIOWrapper) -> list[str]:
    most, head = limits.LINE_CHARACTERS, list[str]()
    csv.field_size_limit(max(most, csv.field_size_limit()))  # to a separator that is only tried, a line is one field
    while len(head) < HEAD_LINES and (line := text.readline(most)):
        if len(line) == most:
            raise StudioError(
                f"Row {len(head) + 1} is too long. The most is {limits.COLUMNS:,} columns and {most:,} characters."
            )
        head.append(line)
    return head


def _steps(
    text: io.TextIOWrapper, delimiter: str, quoting: dict[str, Any], width: int, choices: Choices, verbatim: bool
) -> Iterator[list[Cells]]:
    """The first rows come as text. After them, pandas parses the columns that proved to be plain numbers."""

    def reader(**options: object) -> "pd.io.parsers.TextFileReader":
        text.seek(0)
        spare = io.StringIO(delimiter * (width - 1) + "\n")  # pandas takes the width from the first line
        return pd.read_csv(
            _Chained(spare, text),
            sep=delimiter,
            header=0,
            names=range(width),
            skipinitialspace=True,
            skip_blank_lines=False,
            keep_default_na=False,
            low_memory=False,
            iterator=True,
            **quoting,
            **options,
        )

    text_rows = min(TEXT_ROWS, HEAD_LINES + max(100, _TEXT_CELLS // width))
    first = [Cells.of(column) for column in reader(dtype=object).read(text_rows).to_numpy().T]
    yield first
    if len(first[0]) < text_rows:
        return
    late = [cells.take(slice(HEAD_LINES, None)) for cells in first]
    settled = {choices.decimal, *(own.decimal for own in choices.columns.values())} - {None}
    plain = {mark: [place for place, cells in enumerate(late) if _is_plain(cells, mark)] for mark in ".,"}
    decimal = max(".," if delimiter != ";" else ",.", key=lambda mark: len(plain[mark]) * (mark != delimiter))
    numeric = set(plain[decimal] if settled <= {decimal} else ())
    repeating = {place for place, cells in enumerate(late) if len(cells.words) < 0.9 * len(cells)}
    if verbatim:  # each different text takes time, so in a large file only the columns that repeat theirs keep them
        numeric = numeric - repeating if text.seek(0, io.SEEK_END) > VERBATIM_BYTES else set()
    gaps = {place: ["", *late[place].words[marks_among(late[place].words)]] for place in numeric}
    # pandas turns categories that look like numbers into numbers, which loses their spelling.
    repeating = {place for place in repeating if not any(map(is_number, late[place].shapes[1]))}
    types = {place: "category" if place in repeating else object for place in set(range(width)) - numeric}
    rest = reader(dtype=types, na_values=gaps, decimal=decimal)
    rest.read(text_rows)
    rest.chunksize = max(500, STEP_CELLS // width)
    for step in rest:
        yield [
            Cells.of(column.array if column.dtype == "category" else column.to_numpy()) for _, column in step.items()
        ]


class _Chained(io.TextIOBase):
    def __init__(self, *parts: io.TextIOBase) -> None:
        self.parts = parts

    def read(self, size: int | None = -1) -> str:
        return "".join(part.read(size) for part in self.parts)


def _is_plain(cells: Cells, decimal: str) -> bool:
    """Whether the cells are bare numbers that can only be read with this mark. Eight digits may be a date."""
    if are_versions(cells, named=True) or are_lists(cells):  # parsing would lose their spelling
        return False
    shapes: Iterable[str] = cells.keeping(~marks_among(cells.words)).shapes[1]
    bare = re.compile(rf"-?(0|9\d{{0,14}})([{decimal}]\d+([eE][-+]?\d+)?|[eE][-+]\d+)?")
    marked = [shape for shape in shapes if decimal in shape]
    unsure = bool(marked) and all(re.fullmatch(r"-?9\d{0,2}[.,]\d{3}", shape) for shape in marked)
    return all(map(bare.fullmatch, shapes)) and not unsure and any(len(s) != 8 or not s.isdigit() for s in shapes)


def _explained(error: str) -> str:
    if found := re.search(r"EOF inside string starting at row (\d+)", error):
        return UNCLOSED.format(found[1])
    if found := re.search(r"Expected \d+ fields in line (\d+), saw (\d+)", error):
        return (
            f"Row {int(found[1]) - 1} has {found[2]} cells, more than the rows above it. "
            "Put quotation marks around text that holds the separator."
        )
    return "Its rows could not be told apart. Look for a quotation mark that is not closed."
