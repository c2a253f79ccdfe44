"""Lines new rows up with the columns that a model was trained on."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs

from annstudio.data.reading.as_written import as_written
from annstudio.data.reading.cells import quoted
from annstudio.data.reading.column import Column
from annstudio.data.reading.contents import read_contents
from annstudio.data.reading.frames import cells_of, frame_names, typed_values
from annstudio.data.reading.gap_codes import without_codes
from annstudio.data.reading.header import name_key
from annstudio.data.reading.numbers import number_shape
from annstudio.data.reading.sources import read_body
from annstudio.data.reading.units import conversion, unit_named
from annstudio.data.table import AUTOMATIC, Choices, ColumnChoices, ColumnFormat, Content, Decision, Origin, Span, Table
from annstudio.errors import StudioError
from annstudio.progress import Progress, portion, silent

Expected = Sequence[tuple[str, Content, ColumnFormat]]


class MissingColumns(StudioError):
    sheets: tuple[str, ...] = ()  # as in NewRows
    sheet = ""

    def __init__(self, missing: Sequence[str], available: Sequence[str]) -> None:
        """`available` are the new rows' columns that no input has taken."""
        self.missing, self.available = list(missing), list(available)
        spare = f" Columns that the model does not use: {quoted(available, 12)}." if available else ""
        super().__init__(
            f"The new rows have no column{'s' * (len(missing) > 1)} {quoted(missing, 30)}, which the model needs. "
            f"Add or rename {'them' if len(missing) > 1 else 'it'}.{spare}"
        )


@dataclass(frozen=True)
class Note:
    trouble: str
    is_gap: bool = False  # the cell could not be read at all

    def __str__(self) -> str:
        return self.trouble + ", and counts as a gap" * self.is_gap


@dataclass(frozen=True, eq=False)
class NewRows:
    original: pd.DataFrame  # every row as it was given
    values: dict[str, Any]  # by expected name: (rows,) float64, datetime64, or categories (objects or a Categorical)
    notes: dict[int, list[Note]]  # by a row's position
    left_out: tuple[str, ...] = ()  # a sentence for each kind of row of a file that was not data, and for other sheets
    sheets: tuple[str, ...] = ()
    sheet: str = ""  # the one that was read
    doubts: tuple[Decision, ...] = ()  # the readings of inputs that the file does not settle
    separator: str | None = None  # between the columns of a text file

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "NewRows":
        """One row, from values that need no reading."""
        return cls(pd.DataFrame(index=[0]), {name: [value] for name, value in row.items()}, {})


def align(
    rows: pd.DataFrame | Table | Mapping[str, Any] | Origin | str | os.PathLike[str],
    expected: Expected,
    mapping: Mapping[str, str] | None = None,
    progress: Progress = silent,
    choices: Choices = AUTOMATIC,
) -> NewRows:
    """`mapping` gives, for an expected name, the column of the new rows to use. `choices` are for reading a file."""
    mapping = mapping or {}
    if isinstance(rows, str | os.PathLike):
        rows = Origin.of(Path(rows))
    if isinstance(rows, Origin):
        return _align_file(rows, expected, mapping, progress, choices)
    if isinstance(rows, Mapping):
        rows = pd.DataFrame(rows if rows and all(map(pd.api.types.is_list_like, rows.values())) else [rows])
    frame = rows.frame if isinstance(rows, Table) else rows
    if not isinstance(frame, pd.DataFrame):
        raise StudioError("Give the new rows as a DataFrame, a file's path, or a dict of one row's values by column.")
    places = _match(frame_names(frame), expected, mapping)
    columns = [series for _, series in frame.items()]
    values, unread = {}, []
    for (name, content, known), place in zip(expected, places, strict=True):
        series = columns[place]
        values[name] = _ready(series.values if isinstance(series.dtype, np.dtype) else series.array, content, known)
        if values[name] is None:
            typed = typed_values(series)
            values[name] = None if typed is None else _ready(typed, content, known)
            if values[name] is None:
                own = Choices(columns={name: ColumnChoices(content)})
                unread.append(Column(name, cells_of(series), np.arange(len(frame)), own, known=with_unit(name, known)))
    read_contents(unread, progress)
    return NewRows(frame, values | {column.name: column.values for column in unread}, _notes(unread))


def with_unit(name: str, known: ColumnFormat) -> ColumnFormat:
    """A column of bare numbers is in the unit that its name gives, if any."""
    return known if known.sign else structs.replace(known, sign=unit_named(name))


def with_span(known: ColumnFormat, values: Any, whole: bool | None = None) -> ColumnFormat:
    """With the sizes of these numbers, by which a new cell such as 1.000 is read."""
    if not len(values := np.asarray(values, float)) or np.isnan(values).all():
        return known
    whole = not (values % 1 > 0).any() if whole is None else whole
    return structs.replace(known, span=Span(float(np.nanmin(values)), float(np.nanmax(values)), whole))


def _ready(values: Any, content: Content, known: ColumnFormat) -> Any:
    """The values if they need no reading, as those of a clean DataFrame do not."""
    if content == "text":
        if not isinstance(values.dtype, pd.StringDtype):
            return None
        texts = np.asarray(values)
        suspect = {"", *known.gap_marks}
        return None if any(isinstance(t, str) and t.strip().lower() in suspect for t in set(texts)) else texts
    if content == "date":
        return (
            np.asarray(values, "datetime64[us]")
            if values.dtype.kind == "M" and isinstance(values.dtype, np.dtype)
            else None
        )
    if isinstance(values, np.ndarray) and values.dtype.kind in "iufb" and not np.count_nonzero(np.isinf(values)):
        return without_codes(values, known.gap_codes).astype(float, copy=False)
    return None


def _match(names: list[str], expected: Expected, mapping: Mapping[str, str]) -> list[int]:
    """The place of each expected column: by the mapping, by its exact name, or by a name spelled nearly so."""
    exact = {name: place for place, name in enumerate(names)}
    wanted = [mapping.get(name, name) for name, _, _ in expected]
    places = [exact.get(name, -1) for name in wanted]
    if -1 in places:
        free: dict[str, list[int]] = {}
        for place in sorted(set(range(len(names))) - set(places)):
            free.setdefault(name_key(names[place]), []).append(place)
        for at, name in enumerate(wanted):
            near = free.pop(name_key(name), []) if places[at] < 0 else []
            if len(near) > 1:
                raise StudioError(
                    f"The columns {quoted(names[p] for p in near)} could each be “{name}”. Remove or rename one."
                )
            places[at] = near[0] if near else places[at]
    if missing := [name for (name, _, _), place in zip(expected, places, strict=True) if place < 0]:
        raise MissingColumns(missing, [name for place, name in enumerate(names) if place not in places])
    return places


def _align_file(
    source: Origin, expected: Expected, mapping: Mapping[str, str], progress: Progress, choices: Choices
) -> NewRows:
    wanted = [mapping.get(name, name) for name, _, _ in expected]
    grid, body = read_body(source, choices, portion(progress, 0, 0.8), wanted)
    names = list(body.columns)
    columns = {column.name: column for column in body.unread(choices, grid.usual_decimal)}
    try:
        places = _match(names, expected, mapping)
    except MissingColumns as lack:
        lack.sheets, lack.sheet = grid.sheets, grid.sheet
        raise
    inputs = {}
    for (name, content, known), place in zip(expected, places, strict=True):
        own = choices.but_column(names[place], content=content)
        cells, trained = body.columns[names[place]], with_unit(name, known)
        inputs[name] = Column(names[place], cells, body.rows, own, grid.usual_decimal, trained)
        columns[names[place]] = inputs[name]
    read_contents(list(dict.fromkeys([*columns.values(), *inputs.values()])), portion(progress, 0.8, 1))
    return NewRows(
        pd.DataFrame({name: as_written(column, grid.separator) for name, column in columns.items()}, copy=False),
        {name: column.values for name, column in inputs.items()},
        _notes(list(inputs.values())),
        tuple(d.text for d in body.decisions if d.topic == "rows" or (d.topic == "file" and len(grid.sheets) > 1)),
        grid.sheets,
        grid.sheet,
        tuple(d for column in inputs.values() for d in column.decisions if _is_doubt(d, column)),
        grid.separator,
    )


def _is_doubt(decision: Decision, column: Column) -> bool:
    """Even where the training file's format has settled it, since this file may come from someone else."""
    return decision.ambiguous or (column.open and decision.topic in ("number", "date"))


def _fault(column: Column, text: str) -> str:
    if column.values.dtype.kind == "M":
        return "is not a date"
    shape, trained = number_shape(text), column.known.sign if column.known else ""
    if (sign := shape.unit or shape.currency) and trained and not conversion(sign, trained):
        return f"is in {sign}, which cannot be converted to the model’s {trained}"
    return "is not a number"


def _notes(columns: list[Column]) -> dict[int, list[Note]]:
    notes: dict[int, list[Note]] = {}
    for column in columns:
        for place, text in zip(column.strays.tolist(), column.cells.texts(column.strays), strict=True):
            notes.setdefault(place, []).append(Note(f"{column.name}: {quoted([text])} {_fault(column, text)}", True))
        for decision in column.decisions:
            if decision.ambiguous:
                note = Note(decision.text.removesuffix("."))
                for place in np.flatnonzero(column.cells.codes >= 0).tolist():
                    notes.setdefault(place, []).append(note)
    return notes
