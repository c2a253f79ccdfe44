"""From a file or pasted text to a table whose columns are read."""

import os
from pathlib import Path

import pandas as pd

from annstudio.data.reading.contents import read_contents
from annstudio.data.reading.numbers import whole_if_possible
from annstudio.data.reading.sources import read_body
from annstudio.data.series.wide import turned
from annstudio.data.table import AUTOMATIC, Choices, Origin, Reading, Table
from annstudio.errors import StudioError
from annstudio.progress import Progress, portion, silent


def read(path: str | os.PathLike[str], choices: Choices = AUTOMATIC, progress: Progress = silent) -> Table:
    """Goes by what is in the file, whatever its suffix."""
    return _read(Origin.of(Path(path)), Path(path).stem, choices, progress)


def read_pasted(text: str, choices: Choices = AUTOMATIC, progress: Progress = silent) -> Table:
    return _read(Origin(text=text), "Pasted cells", choices, progress)


def reread(table: Table, choices: Choices, progress: Progress = silent) -> Table:
    """The table's source as it is now, read with other choices."""
    source = table.reading.origin
    if not (source.path or source.text):
        raise StudioError("This table did not come from a file, so it cannot be read again.")
    return _read(Origin.of(Path(source.path)) if source.path else source, table.name, choices, progress)


def _read(source: Origin, name: str, choices: Choices, progress: Progress) -> Table:
    grid, body = read_body(source, choices, portion(progress, 0, 0.8))
    columns = body.unread(choices, grid.usual_decimal)
    read_contents(columns, portion(progress, 0.8, 1))
    frame = pd.DataFrame({column.name: whole_if_possible(column.values) for column in columns}, copy=False)
    decisions = (*body.decisions, *(decision for column in columns for decision in column.decisions))
    formats = {column.name: column.format for column in columns}
    table = Table(frame, name, Reading(source, grid.sheets, grid.sheet, choices, decisions, formats))
    return turned(table, choices.turned) if choices.turned else table
