"""Saving and opening a project with its data and runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, structs

from annstudio import archive
from annstudio.data.table import Table
from annstudio.model.model import Model, ModelRecord
from annstudio.pretrained import store
from annstudio.pretrained.catalogue import RELEASES
from annstudio.progress import Progress, silent
from annstudio.project.project import CanvasNote, Design, Project, Toy
from annstudio.project.runs import Run
from annstudio.project.sources import source_of
from annstudio.project.sources.source import Arrays
from annstudio.project.storage.checks import check_lesson, check_project, check_run
from annstudio.project.storage.tables import Data, Load, pack_data, unpack_data
from annstudio.project.teaching.lessons import LESSONS, within_lesson
from annstudio.project.teaching.script import Line, Script, Text
from annstudio.project.teaching.steps import MOST_STEPS, Lesson, Mode, Step, handed_out
from annstudio.scoring.evaluation import Evaluation
from annstudio.training.state import History, Position, State

_SETUP = ("design", "positions", "toy", "notes", "unfolded")  # of a project, and of each step of its lesson
_OF_LESSON = ("title", "place", "mode", "student", "shipped")
_PLAIN = ("name", "id", "lesson", "design", "data", "finished", "seconds")  # of a run, saved as they are


@dataclass(frozen=True)
class Saved:
    project: Project
    runs: Sequence[Run] = ()
    chosen: int | None = None  # the place in `runs` of the one used for prediction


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


class _Step(Struct):
    script: Script
    answers: tuple[Text | float, ...]
    data: Annotated[int, Meta(ge=0)]  # 0 for the project's own, and then the lesson's
    design: Design
    positions: dict[int, tuple[float, float]]
    toy: Toy | None
    notes: tuple[CanvasNote, ...]
    unfolded: frozenset[int]


class _Lesson(Struct):
    data: Annotated[list[Data], Meta(max_length=MOST_STEPS)]
    steps: Annotated[list[_Step], Meta(min_length=1, max_length=MOST_STEPS)]
    title: Line
    place: int
    mode: Mode
    student: Line
    shipped: Line


class _Project(Data, kw_only=True):
    design: Design
    positions: dict[int, tuple[float, float]]
    toy: Toy | None
    runs: list[_Run]
    chosen: int | None
    releases: tuple[str, ...] = ()  # the pretrained networks that it holds
    notes: tuple[CanvasNote, ...] = ()
    unfolded: frozenset[int] = frozenset()
    teaching: _Lesson | None = None
    resumes: str = ""  # formats 1 and 2 have only the name of a shipped lesson


def save_project(path: Path, saved: Saved, progress: Progress = silent) -> None:
    archive.write(path, "project", *_packed(saved), progress)


def save_lesson(path: Path, project: Project, progress: Progress = silent) -> None:
    """A lesson's file is a project at its first step, with nothing of its author's work or computer."""
    record, arrays = _packed(Saved(handed_out(project)))
    for data in (record, *(record.teaching.data if record.teaching else ())):
        data.forget_folders()
    archive.write(path, "project", record, arrays, progress)


def open_project(path: Path, progress: Progress = silent) -> Saved:
    with archive.opened(path, "project", _Project) as (record, load):
        project = _set_up(record, *unpack_data(record, load, progress))
        runs = [_unpack_run(run, f"runs/{index}", load) for index, run in enumerate(record.runs)]
        store.unpack([*record.releases, *(name for run in runs for name in run.model.encoder.releases)], load)
        if record.teaching:
            project = replace(project, lesson=_unpack_lesson(record.teaching, project, load))
        elif record.resumes in LESSONS:
            project = within_lesson(project, record.resumes)
        for each in _setups(project):
            for run in runs:
                check_run(run, each)
        archive.require(record.chosen is None or 0 <= record.chosen < len(runs), "the chosen run exists")
        return Saved(project, [_with_keys(run, project) for run in runs], record.chosen)


def _packed(saved: Saved) -> tuple[_Project, Arrays]:
    project = saved.project
    data, arrays = pack_data(project)
    runs = [_pack_run(run, f"runs/{index}", arrays) for index, run in enumerate(saved.runs)]
    releases = {name for run in saved.runs for name in run.model.encoder.releases}
    wanted = {source_of(each).release for each in _setups(project) if each.network.is_pretrained}
    releases |= {name for name in wanted if name and store.is_at_hand(RELEASES[name])}
    arrays |= store.packed(releases)
    parts = structs.asdict(data) | _parts(project, _SETUP)
    record = _Project(**parts, runs=runs, chosen=saved.chosen, releases=tuple(sorted(releases)))
    record.teaching = _pack_lesson(project.lesson, project, arrays) if project.lesson else None
    return record, arrays


def _parts(whole: object, names: Sequence[str]) -> dict[str, Any]:
    return {name: getattr(whole, name) for name in names}


def _setups(project: Project) -> list[Project]:
    return [project, *(step.setup for step in (project.lesson.steps if project.lesson else ()))]


def _set_up(record: _Project | _Step, data: Table, test: Table | None) -> Project:
    check_project(project := Project(data, test=test, **_parts(record, _SETUP)))
    return project


def _pack_lesson(lesson: Lesson, project: Project, arrays: Arrays) -> _Lesson:
    """Data that several steps use is kept once."""
    places, records, steps = {(project.data, project.test): 0}, [], []
    for step in lesson.steps:
        if (key := (step.setup.data, step.setup.test)) not in places:
            places[key] = len(places)
            record, own = pack_data(step.setup)
            records.append(record)
            arrays.update({f"lesson/{places[key]}/{name}": array for name, array in own.items()})
        steps.append(_Step(step.script, step.answers, places[key], **_parts(step.setup, _SETUP)))
    return _Lesson(records, steps, **_parts(lesson, _OF_LESSON))


def _unpack_lesson(record: _Lesson, project: Project, load: Load) -> Lesson:
    tables = [(project.data, project.test)]
    for data in record.data:
        tables.append(unpack_data(data, lambda name: load(f"lesson/{len(tables)}/{name}")))
    steps = tuple(Step(step.script, _set_up(step, *tables[step.data]), step.answers) for step in record.steps)
    check_lesson(lesson := Lesson(steps=steps, **_parts(record, _OF_LESSON)))
    return lesson


def _with_keys(run: Run, project: Project) -> Run:
    """Format 1 has none."""
    if len(run.evaluation.keys) or not run.has_data_of(project):
        return run
    return replace(run, evaluation=replace(run.evaluation, keys=source_of(project).keys(run.evaluation.rows)))


def _pack_run(run: Run, folder: str, arrays: Arrays) -> _Run:
    own = {"model": run.model.weights, "curves": run.history.points, **run.state.arrays}
    own |= run.evaluation.arrays
    arrays.update({f"{folder}/{name}": array for name, array in own.items()})
    return _Run(
        model=run.model.record,
        position=run.state.position,
        judged_by=list(run.evaluation.arrays),
        unknown=run.evaluation.unknown,
        **_parts(run, _PLAIN),
    )


def _unpack_run(record: _Run, folder: str, load: Load) -> Run:
    def arrays(*names: str) -> Arrays:
        return {name: load(f"{folder}/{name}") for name in names}

    model = Model.of(record.model, load(f"{folder}/model"))
    evaluation = Evaluation(**arrays(*record.judged_by), unseen=model.findings.unseen, unknown=record.unknown)
    state = State(**arrays("weights", "velocity", "squares", "average", "kept"), position=record.position)
    history = History(load(f"{folder}/curves"))
    return Run(model=model, evaluation=evaluation, history=history, state=state, **_parts(record, _PLAIN))
