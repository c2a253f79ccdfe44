"""Turns the options of `annstudio.train` and of the command line into a project."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from annstudio.data import reading
from annstudio.data.series.times import with_index
from annstudio.data.split import Splitting
from annstudio.data.table import AUTOMATIC, Choices, Table
from annstudio.errors import StudioError
from annstudio.model.model import Model
from annstudio.network.layers import BatchNorm, Convolution, Pretrained
from annstudio.network.network import OUTPUT
from annstudio.network.templates import plain
from annstudio.pretrained import store
from annstudio.pretrained.catalogue import RELEASES
from annstudio.pretrained.download import download
from annstudio.progress import Progress, portion, silent
from annstudio.project import edits
from annstudio.project.forecasting import with_forecast
from annstudio.project.preprocessing import preprocessing
from annstudio.project.project import PROJECT_SUFFIX, Project
from annstudio.project.sources import source_at, source_of
from annstudio.project.starting import from_model
from annstudio.project.storage.files import open_project
from annstudio.search import trial
from annstudio.settings import changed
from annstudio.training.settings import Settings

Names = str | Sequence[str]


def project_from(
    data: Any,
    target: Names | None = None,
    *,
    ignore: Names = (),
    categories: Names = (),
    numbers: Names = (),
    texts: Names = (),
    keep: Names = (),
    hidden: Sequence[int] | None = None,
    activation: str | None = None,
    output: str | None = None,
    split: str | None = None,
    group: str | None = None,
    time: Names | None = None,
    ahead: int | None = None,
    series: Names | None = None,
    known: Names | None = None,
    step: str | None = None,
    combine: str | None = None,
    gaps: str | None = None,
    window: int | None = None,
    test: Any = None,
    unusual: bool = False,
    picture_size: int | None = None,
    pretrained: bool | str | PathLike[str] | None = None,
    start: Model | str | PathLike[str] | None = None,
    choices: Choices = AUTOMATIC,
    progress: Progress = silent,
    tell: Callable[[str], object] = lambda sentence: None,
    **settings: Any,
) -> Project:
    """An option that is None keeps what the project has, or what is recommended. `tell` is given news on the way."""
    is_new = not isinstance(data, Project) and not (_is_path(data) and Path(data).suffix.lower() == PROJECT_SUFFIX)
    if _is_path(data) and Path(data).suffix.lower() == PROJECT_SUFFIX:
        data = open_project(Path(data), progress).project
    elif _is_path(data):
        data = edits.new_project(source_at(Path(data)).read(Path(data), choices, picture_size, progress))
        picture_size = None
    if picture_size:
        raise StudioError("The picture size is only for a folder of pictures.")
    data = data if ahead is None else with_index(data)
    project = data if isinstance(data, Project) else edits.new_project(_table(data, choices, progress))
    targets = [] if target is None else _listed(target)
    source_of(project).check_options(
        targets, any((*map(_listed, (ignore, categories, numbers, texts, keep)), group, time, test is not None))
    )
    plan: dict[str, Any] = {"ahead": ahead, "step": step, "combine": combine, "gaps": gaps, "window": window}
    plan |= {name: _listed(own) for name, own in (("series", series), ("known", known)) if own is not None}
    plan = {name: value for name, value in plan.items() if value is not None}
    if unusual or (project.design.unusual and target is None):
        if target is not None or plan or time or test is not None or _listed(texts):
            raise StudioError("Finding unusual rows takes no “target”, “ahead”, “time”, “test” or “texts”.")
        project = edits.with_unusual(project)
    elif ahead is not None or project.design.forecast:
        if split or group or test is not None:
            raise StudioError("A forecast is scored by backtests, so it takes no “split”, “group” or “test”.")
        project = edits.with_unusual(project, False)
        project = with_forecast(project, targets, **plan, **{} if time is None else {"time": _listed(time)})
        target = time = None
    elif plan:
        raise StudioError(f"“{next(iter(plan))}” is only for a forecast. Say how many periods to forecast (ahead).")
    elif time is not None and len(_listed(time)) != 1:
        raise StudioError("Rows are scored in the order of one column (time).")
    if start is not None:
        project = _with_start(project, start, hidden)
    if target is not None and (start is None or set(targets) != {c.name for c in project.design.targets}):
        project = edits.with_targets(project, targets)
    if not (project.design.targets or project.design.unusual):
        raise StudioError("Name the column to predict (target), or ask for the unusual rows (unusual).")
    project = edits.with_role(project, _listed(ignore), "ignored")
    for name in _listed(categories):
        project = edits.with_kind(project, name, "category")
    for name in _listed(numbers):
        project = edits.with_kind(project, name, "number")
    for name in _listed(texts):
        project = edits.with_kind(project, name, "text")
    project = edits.with_kept(project, _listed(keep))
    if split not in (None, "random"):
        raise StudioError(f"The split cannot be {split!r}. Give “random”, or name a column in “group” or “time”.")
    if sum(map(bool, (split, group, time))) > 1:
        raise StudioError("Split the rows at random, by a group or by time, not both.")
    if split:
        project = edits.with_splitting(project, Splitting())
    if time and test is not None:
        raise StudioError("Score on later rows (time) or on a test file, not both.")
    if column := group or (_listed(time)[0] if time else ""):
        project = edits.with_splitting(
            replace(project, test=None) if time else project, Splitting("group" if group else "time", column)
        )
    if test is not None:
        project = replace(project, test=_table(test, AUTOMATIC, progress))
    if pretrained is None and hidden is not None and is_new:
        pretrained = False  # the layers that are asked for are all that there is to be
    project = _with_pretrained(project, pretrained, portion(progress, 0, 0.3), tell)
    if hidden is None and start is None:
        project, remark = trial.tried(project, portion(progress, 0.3, 1))
        if remark:
            tell(str(remark))
    project = _with_network(project, hidden, activation, output)
    return edits.with_settings(project, _settings(project.settings, settings))


def check_threshold(project: Project, threshold: float | None) -> None:
    """Refuses before the training rather than after it."""
    if threshold is not None:
        preprocessing(project).task.with_threshold(threshold)


def _is_path(data: Any) -> bool:
    return isinstance(data, str | PathLike)


def _listed(names: Any) -> list[str]:
    return [str(name) for name in _several(names)]


def _several(given: Any) -> list[Any]:
    return list(given) if pd.api.types.is_list_like(given) else [given]


def _table(data: Any, choices: Choices, progress: Progress) -> Table:
    if _is_path(data):
        return reading.read(Path(data), choices, progress)
    if isinstance(data, pd.DataFrame):
        return reading.from_frame(data)
    raise StudioError(f"Data must be a DataFrame or the path of a file or folder, not a {type(data).__name__}.")


def _with_start(project: Project, start: Any, hidden: Sequence[int] | None) -> Project:
    if hidden is not None:
        raise StudioError("A model to start from brings its own layers, so it takes no “hidden”.")
    if isinstance(start, Model):
        return from_model(project, start, "an earlier model")
    if not _is_path(start):
        raise StudioError(f"“start” must be a model or the path of one, not a {type(start).__name__}.")
    return from_model(project, Model.load(start), Path(start).stem)


def _with_pretrained(project: Project, wanted: Any, progress: Progress, tell: Callable[[str], object]) -> Project:
    """Only True downloads anything."""
    name, has = source_of(project).release, project.network.is_pretrained
    if wanted is None or (wanted is False and not has):
        return project
    if wanted is False:
        return _using(project, False)
    if not (wanted is True or _is_path(wanted)):
        raise StudioError(f"“pretrained” must be True, False or the path of a folder, not {wanted!r}.")
    if not name:
        raise StudioError("A pretrained network is only for pictures, or for a table with a column of free text.")
    if wanted is not True:
        store.take_from(Path(wanted), RELEASES[name])
    elif not store.is_at_hand(RELEASES[name]):
        tell(f"Downloading {RELEASES[name].terms}.")
        download(RELEASES[name], progress)
    return project if has else _using(project, True)


def _using(project: Project, pretrained: bool) -> Project:
    """For pictures it decides the whole design. For text it only adds to the words."""
    if source_of(project).gives == "picture":
        return trial.learning(project, pretrained, 0 if pretrained else trial.BY_HAND)
    others = [layer for layer in project.network.preparers if layer != Pretrained()]
    return edits.with_network(project, project.network.prepared_by([*others, *[Pretrained()] * pretrained]))


def _with_network(
    project: Project, hidden: Sequence[int] | None, activation: str | None, output: str | None
) -> Project:
    if hidden is not None:
        preparers = project.network.preparers
        network = plain(_several(hidden), takes="features" if preparers else source_of(project).gives)
        project = edits.with_network(project, network.prepared_by(preparers), {})
        project = edits.with_settings(project, project.settings.updated(l1=0, weight_decay=0, averaging=False))
    network = project.network
    for node in network.nodes:
        if isinstance(node.layer, BatchNorm | Convolution) and node.layer.activation == "linear":
            continue  # the bend comes in a later layer
        if (choice := output if node.id == OUTPUT else activation) and hasattr(node.layer, "activation"):
            network = network.with_layer(node.id, changed(node.layer, activation=choice))
    return edits.with_network(project, network)


def _settings(settings: Settings, options: dict[str, Any]) -> Settings:
    options = {name: value for name, value in options.items() if value is not None}
    if unknown := sorted(set(options).difference(Settings.__struct_fields__)):
        raise StudioError(f"There is no option named “{unknown[0]}”.")
    if options.get("batch_size") == "all":
        options["descent"] = "full_batch"
        del options["batch_size"]
    elif "batch_size" in options:
        options.setdefault("descent", "mini_batch")
    if options.get("holdout") == 0:  # with nothing to leave out, more members would mostly repeat each other
        options.setdefault("members", 1)
    return settings.updated(**options)
