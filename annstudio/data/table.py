"""A table, and the record of how it was read."""

from __future__ import annotations

import os
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct, structs

if TYPE_CHECKING:
    import pandas as pd

DecimalMark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy", "ymd"]
Content = Literal["number", "date", "text"]
Topic = Literal["file", "header", "rows", "columns", "number", "date", "text", "strays", "na", "spelling"]
LabelType = Literal["boolean", "integer", "string"]

_CONTENTS: dict[str, Content] = {"O": "text", "M": "date"}


class Span(Struct, frozen=True):
    """The sizes of a column's numbers."""

    low: float
    high: float
    whole: bool


class ColumnFormat(Struct, frozen=True, omit_defaults=True):
    """How a column was written. It settles what new rows leave open, and holds no cell's value."""

    decimal: DecimalMark | None = None
    percent: bool = False
    clock: bool = False  # times such as 18:30, held as hours
    sign: str = ""  # the currency or unit of its numbers; "%" if they are held as 35 rather than 0.35
    date_order: DateOrder | None = None
    gap_marks: tuple[str, ...] = ()  # which of the stock marks ("na", "none", "?") mean a gap rather than a category
    match_case: bool = False  # spellings are kept apart: Aa and AA, or 3.1 and 3.10
    gap_codes: tuple[float, ...] = ()  # numbers such as -999 that mean a gap
    limit_share: float | None = None  # "<0.3" is this share of 0.3; None if no cell gave a limit
    minutes_first: bool = False  # 55:30 is minutes and seconds
    last_year: int | None = None  # the latest that two digits can mean, if not the usual one
    yes_no: bool = False  # its numbers are 1 and 0, for which yes and no may stand
    label_type: LabelType | None = None  # what a DataFrame's column held before it was read
    span: Span | None = None  # given only while new cells are read, to tell 1.250 from 1250


class ColumnChoices(Struct, frozen=True, omit_defaults=True):
    """What the person has settled about one column. None leaves it to the reader."""

    content: Content | None = None
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    na_is_category: bool | None = None
    match_case: bool | None = None
    codes_are_gaps: bool | None = None
    bare_percent: bool | None = None  # numbers without a sign, beside percentages, are percentages too
    limit_share: float | None = None
    minutes_first: bool | None = None
    last_year: int | None = None
    dittos: bool | None = None  # marks such as " repeat the cell above


class Choices(Struct, frozen=True, omit_defaults=True):
    """What the person has settled about a file. None leaves it to the reader. Rows count from 1, as in the file."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None  # one character, or "aligned" for columns lined up with spaces
    header_row: int | None = None  # 0 when there is no header
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    na_is_category: bool | None = None
    keep_rows: tuple[int, ...] = ()
    keep_empty_rows: bool = False
    keep_empty_columns: bool = False
    turned: str = ""  # the columns of periods become rows, with their amounts under this name
    columns: dict[str, ColumnChoices] = {}

    def but(self, **changes: Any) -> Choices:
        return structs.replace(self, **changes)

    def but_column(self, name: str, **changes: Any) -> Choices:
        changed = structs.replace(self.columns.get(name, ColumnChoices()), **changes)
        return self.but(columns={**self.columns, name: changed})

    def for_column(self, name: str) -> ColumnChoices:
        """A column's own choices, with the file's where it has none."""
        own = self.columns.get(name, ColumnChoices())
        shared = ("decimal", "date_order", "na_is_category")
        return structs.replace(own, **{key: getattr(self, key) for key in shared if getattr(own, key) is None})


AUTOMATIC, _PLAIN = Choices(), ColumnFormat()


class Alternative(Struct, frozen=True):
    """Another way to read the file: give `choices` to `reread`."""

    label: str
    choices: Choices


class Stray(Struct, frozen=True):
    row: int  # from 1, as in the file
    text: str


class Decision(Struct, frozen=True, omit_defaults=True):
    """Something that the reader settled or left out."""

    topic: Topic
    text: str  # a whole sentence, which names its column
    column: str = ""
    ambiguous: bool = False  # the file does not settle it, so the person should look
    alternatives: tuple[Alternative, ...] = ()
    cells: tuple[Stray, ...] = ()  # the first of the cells or rows that it is about


class Origin(Struct, frozen=True, omit_defaults=True):
    """Where a table came from: a file, pasted text, or (with neither) a DataFrame."""

    path: str = ""
    size: int = 0
    modified: int = 0  # nanoseconds
    text: str = ""

    @classmethod
    def of(cls, path: Path) -> Origin:
        if not os.path.isfile(path):  # noqa: PTH113 (unlike Path's, it never raises)
            return cls(str(path.absolute()))
        status = path.stat()
        return cls(str(path.absolute()), status.st_size, status.st_mtime_ns)

    def has_changed(self) -> bool:
        """Whether the file is there and is no longer the one that was read."""
        now = Origin.of(Path(self.path))
        return now.modified != 0 and now != self


class Reading(Struct, frozen=True, omit_defaults=True):
    origin: Origin = Origin()
    sheets: tuple[str, ...] = ()
    sheet: str = ""  # the one that was read
    choices: Choices = AUTOMATIC
    decisions: tuple[Decision, ...] = ()
    formats: dict[str, ColumnFormat] = {}

    def doubts(self, targets: Collection[str] = ()) -> tuple[Decision, ...]:
        """What the person must be told: the ambiguous decisions, and how "NA" was read in a target."""
        return tuple(d for d in self.decisions if d.ambiguous or (d.topic == "na" and d.column in targets))


@dataclass(frozen=True, eq=False)
class Table:
    """`frame` has a RangeIndex and unique names; its columns are numeric, datetime64 or Categorical text."""

    frame: pd.DataFrame
    name: str = "table"
    reading: Reading = field(default_factory=Reading)

    @cached_property
    def series(self) -> dict[str, pd.Series]:
        """The frame's columns. Taking one from the frame costs more than most of what is then done with it."""
        return dict(self.frame.items())

    @cached_property
    def digest(self) -> bytes:
        """Of whatever it holds besides the frame."""
        return b""

    def format_of(self, name: str) -> ColumnFormat:
        return self.reading.formats.get(name, _PLAIN)

    def content_of(self, name: str) -> Content:
        return _CONTENTS.get(self.series[name].dtype.kind, "number")

    def row_numbers(self, rows: Any) -> Any:
        """As they are shown to the person."""
        return rows + 1

    def row_numbered(self, number: int) -> int:
        """Or the next, if that one is left out."""
        return number - 1

    def levels(self, name: str) -> int:
        """About how many different values a column has."""
        cells = self.series[name]
        return len(cells.dtype.categories) if cells.dtype == "category" else cells.iloc[:10_000].nunique()

    def part(self, rows: Any, names: list[str]) -> Table:
        """Some rising rows of some columns."""
        whole = len(rows) == len(self.frame)
        return self if whole else Table(self.frame[names].take(rows).reset_index(drop=True), self.name, self.reading)
