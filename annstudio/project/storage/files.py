"""Saving and opening a project with its data and runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from msgspec import Struct

from annstudio import archive
from annstudio.data.shaping.made import Made
from annstudio.data.shaping.rules import Rule
from annstudio.data.shaping.shaped import File, Shaped, Shaping, shaping_of
from annstudio.data.table import Reading, Table
from annstudio.model.model import Model, ModelRecord
from annstudio.pretrained import store
from annstudio.pretrained.catalogue import RELEASES
from annstudio.progress import Progress, silent
from annstudio.project.project import CanvasNote, Design, Project, Toy
from annstudio.project.runs import Run
from annstudio.project.sources import SOURCES, source_of
from annstudio.project.sources.source import Arrays
from annstudio.project.storage.checks import check_project, check_run, check_shaping
from annstudio.scoring.evaluation import Evaluation
from annstudio.training.state import History, Position, State

Load = Callable[[str], np.ndarray]

_PLAIN = ("name", "id", "lesson", "design", "data", "finished", "seconds")  # of a run, saved as they are


@dataclass(frozen=True)
class Saved:
    project: Project
    runs: Sequence[Run] = ()
    chosen: int | None = None  # the place in `runs` of the one used for prediction


class _Table(Struct):
    name: str
    reading: Reading
    columns: dict[str, list[str] | None]  # a text column's categories, which its array indexes


class _Shaping(Struct):
    appended: list[_Table]
    made: tuple[Made, ...]
    rules: tuple[Rule, ...]


class _Run(Struct):
    name: str
    id: str
    lesson: str
    design: Design
    data: str
    model: ModelRecord
    position: Position
    finished: bool
    seconds: float
    judged_by: list[str]  # which of its evaluation's arrays there are
    unknown: int


class _Project(Struct):
    source: str
    extras: dict[str, Any]
    data: _Table
    test: _Table | None
    design: Design
    positions: dict[int, tuple[float, float]]
    toy: Toy | None
    lesson: str
    runs: list[_Run]
    chosen: int | None
    shaping: _Shaping | None = None
    releases: list[str] = []  # the pretrained networks that it holds
    notes: tuple[CanvasNote, ...] = ()
    unfolded: frozenset[int] = frozenset()


def save_project(path: Path, saved: Saved, progress: Progress = silent) -> None:
    project, source = saved.project, source_of(saved.project)
    extras, own = source.saved()
    arrays = {f"data/{name}": array for name, array in own.items()}
    data = _pack_table(shaping_of(project.data).files[0].table, "data", arrays)
    shaping = _pack_shaping(project.data.shaping, arrays) if isinstance(project.data, Shaped) else None
    test = _pack_table(project.test, "test", arrays) if project.test else None
    runs = [_pack_run(run, f"runs/{index}", arrays) for index, run in enumerate(saved.runs)]
    releases = {name for run in saved.runs for name in run.model.encoder.releases}
    if project.network.is_pretrained and source.release and store.is_at_hand(RELEASES[source.release]):
        releases.add(source.release)
    arrays |= store.packed(releases)
    parts = project.design, project.positions, project.toy, project.lesson
    record = _Project(source.kind, extras, data, test, *parts, runs, saved.chosen, shaping, sorted(releases))
    record.notes, record.unfolded = project.notes, project.unfolded
    archive.write(path, "project", record, arrays, progress)


def open_project(path: Path, progress: Progress = silent) -> Saved:
    with archive.opened(path, "project", _Project) as (record, load):
        data = _unpack_table(record.data, "data", load, progress)
        data = SOURCES[record.source].restored(data, record.extras, lambda name: load(f"data/{name}"))
        if record.shaping:
            archive.require(record.source in ("table", "series") and not record.toy, "only a table is shaped")
            data = _unpack_shaping(record.shaping, data, load).applied()
        test = _unpack_table(record.test, "test", load, silent) if record.test else None
        runs = [_unpack_run(run, f"runs/{index}", load) for index, run in enumerate(record.runs)]
        store.unpack([*record.releases, *(name for run in runs for name in run.model.encoder.releases)], load)
        project = Project(data, record.design, record.positions, test, record.toy, record.lesson)
        project = replace(project, notes=record.notes, unfolded=record.unfolded)
        check_project(project)
        for run in runs:
            check_run(run, project)
        archive.require(record.chosen is None or 0 <= record.chosen < len(runs), "the chosen run exists")
        return Saved(project, [_with_keys(run, project) for run in runs], record.chosen)


def _with_keys(run: Run, project: Project) -> Run:
    """Format 1 has none."""
    if len(run.evaluation.keys) or not run.has_data_of(project):
        return run
    return replace(run, evaluation=replace(run.evaluation, keys=source_of(project).keys(run.evaluation.rows)))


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


def _pack_run(run: Run, folder: str, arrays: Arrays) -> _Run:
    own = {"model": run.model.weights, "curves": run.history.points, **run.state.arrays}
    own |= run.evaluation.arrays
    arrays.update({f"{folder}/{name}": array for name, array in own.items()})
    plain = {name: getattr(run, name) for name in _PLAIN}
    return _Run(
        model=run.model.record,
        position=run.state.position,
        judged_by=list(run.evaluation.arrays),
        unknown=run.evaluation.unknown,
        **plain,
    )


def _unpack_run(record: _Run, folder: str, load: Load) -> Run:
    def arrays(*names: str) -> Arrays:
        return {name: load(f"{folder}/{name}") for name in names}

    model = Model.of(record.model, load(f"{folder}/model"))
    evaluation = Evaluation(**arrays(*record.judged_by), unseen=model.findings.unseen, unknown=record.unknown)
    state = State(**arrays("weights", "velocity", "squares", "average", "kept"), position=record.position)
    history = History(load(f"{folder}/curves"))
    return Run(
        model=model, evaluation=evaluation, history=history, state=state, **{n: getattr(record, n) for n in _PLAIN}
    )
