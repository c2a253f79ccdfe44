"""A project's data, as a record and arrays."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from msgspec import Struct, structs

from annstudio import archive
from annstudio.data.shaping.made import Made
from annstudio.data.shaping.rules import Rule
from annstudio.data.shaping.shaped import File, Shaped, Shaping, shaping_of
from annstudio.data.table import Origin, Reading, Table
from annstudio.progress import Progress, silent
from annstudio.project.project import Project
from annstudio.project.sources import SOURCES, source_of
from annstudio.project.sources.source import Arrays
from annstudio.project.storage.checks import check_shaping

Load = Callable[[str], np.ndarray]


class _Table(Struct):
    name: str
    reading: Reading
    columns: dict[str, list[str] | None]  # a text column's categories, which its array indexes


class _Shaping(Struct):
    appended: list[_Table]
    made: tuple[Made, ...]
    rules: tuple[Rule, ...]


class Data(Struct, kw_only=True):
    source: str
    extras: dict[str, Any]
    data: _Table
    test: _Table | None
    shaping: _Shaping | None = None

    def forget_folders(self) -> None:
        """Of the files that it was read from, only the names stay."""
        for table in filter(None, (self.data, self.test, *(self.shaping.appended if self.shaping else ()))):
            origin = table.reading.origin
            table.reading = structs.replace(table.reading, origin=Origin(Path(origin.path).name, text=origin.text))


def pack_data(project: Project) -> tuple[Data, Arrays]:
    source = source_of(project)
    extras, own = source.saved()
    arrays = {f"data/{name}": array for name, array in own.items()}
    data = _pack_table(shaping_of(project.data).files[0].table, "data", arrays)
    shaping = _pack_shaping(project.data.shaping, arrays) if isinstance(project.data, Shaped) else None
    test = _pack_table(project.test, "test", arrays) if project.test else None
    return Data(source=source.kind, extras=extras, data=data, test=test, shaping=shaping), arrays


def unpack_data(record: Data, load: Load, progress: Progress = silent) -> tuple[Table, Table | None]:
    """The data, and the separate file to score on."""
    data = _unpack_table(record.data, "data", load, progress)
    data = SOURCES[record.source].restored(data, record.extras, lambda name: load(f"data/{name}"))
    if record.shaping:
        archive.require(record.source in ("table", "series"), "only a table is shaped")
        data = _unpack_shaping(record.shaping, data, load).applied()
    return data, _unpack_table(record.test, "test", load, silent) if record.test else None


def _pack_table(table: Table, folder: str, arrays: Arrays) -> _Table:
    columns = {}
    for index, (name, series) in enumerate(table.frame.items()):
        text = isinstance(series.dtype, pd.CategoricalDtype)
        arrays[f"{folder}/{index}"] = series.array.codes if text else series.to_numpy()
        columns[name] = series.array.categories.tolist() if text else None
    return _Table(table.name, table.reading, columns)


def _unpack_table(record: _Table, folder: str, load: Load, progress: Progress) -> Table:
    columns = {}
    for index, (name, categories) in enumerate(record.columns.items()):
        progress(index / len(record.columns), "Opening")
        cells = load(f"{folder}/{index}")
        archive.require(cells.ndim == 1, "a column is a list")
        columns[name] = cells if categories is None else pd.Categorical.from_codes(cells, categories)
    return Table(pd.DataFrame(columns, copy=False), record.name, record.reading)


def _pack_shaping(shaping: Shaping, arrays: Arrays) -> _Shaping:
    arrays.update({f"left_out/{index}": file.chosen for index, file in enumerate(shaping.files)})
    appended = [_pack_table(file.table, f"appended/{index}", arrays) for index, file in enumerate(shaping.files[1:], 1)]
    return _Shaping(appended, shaping.made, shaping.rules)


def _unpack_shaping(record: _Shaping, first: Table, load: Load) -> Shaping:
    appended = (_unpack_table(own, f"appended/{index}", load, silent) for index, own in enumerate(record.appended, 1))
    files = tuple(File(table, load(f"left_out/{index}")) for index, table in enumerate((first, *appended)))
    check_shaping(shaping := Shaping(files, record.made, record.rules))
    return shaping
