"""Starting from the weights of an earlier run or a saved model, wherever they still fit."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from annstudio.data.encoder import Encoder
from annstudio.engine.graph import Graph
from annstudio.errors import StudioError
from annstudio.model.model import Model
from annstudio.network.matching import Table, matches, table_of
from annstudio.project import edits
from annstudio.project.preprocessing import Preprocessing, preprocessing, split_of
from annstudio.project.project import Project
from annstudio.project.runs import Run
from annstudio.project.sources import recommended, source_of
from annstudio.project.start import Start
from annstudio.project.unseen import NO_AUTOENCODERS, NO_FORECASTS, fair_split
from annstudio.tasks.task import Task
from annstudio.training.state import State


def from_run(project: Project, run: Run, name: str) -> Project:
    """The design stays as it has been edited."""
    as_a_model = _with_start(project, Start.of(name, run.model))  # which refuses one of another kind
    if not run.has_data_of(project):
        return as_a_model
    then, task = replace(project, design=run.design), run.model.task
    split, rows = fair_split(then, split_of(then, task, earlier=run.evaluation), task), source_of(then).groups()
    marks = (np.isin(np.arange(len(rows)), np.r_[own, split.test]) for own in split.validation)
    return _with_start(project, Start.of(name, run.model, run.data, tuple(np.packbits(own).tobytes() for own in marks)))


def from_model(project: Project, model: Model, name: str) -> Project:
    """With the model's layers, and with its columns in the roles that they had."""
    project = _with_start(project, Start.of(name, model))
    if model.encoder.columns:
        edits.check_names(project, [*model.encoder.named, *model.task.targets])
        project = edits.with_targets(project, model.task.targets)
        kinds = {column.name: column.kind for column in model.encoder.columns}
        kinds |= {
            a.subject: "category" if a.labels else "number" for a in model.task.answer_terms if a.role == "predicted"
        }
        unused = {c.name for c in project.columns if c.role == "ignored"} & {c.name for c in model.encoder.encodings}
        project = edits.with_role(project, unused, "input")
        for column in project.columns:
            if kinds.get(column.name, column.kind) != column.kind:
                project = edits.with_kind(project, column.name, kinds[column.name])
    project = edits.with_network(project, model.network, {})
    project = replace(project, design=structs.replace(project.design, tried_on=len(project.data.frame)))
    return edits.with_settings(project, recommended(project).settings)


def from_random(project: Project) -> Project:
    return replace(project, design=structs.replace(project.design, start=None)) if project.design.start else project


def kept_weights(project: Project, start: Start, graph: Graph) -> int:
    """How many of the graph's weights the start has a value for."""
    learned, fitted = graph.learned(), preprocessing(project)
    found = matches(_of_model(start.model), _of(graph, fitted.encoder, fitted.task))
    return sum(int(learned[places].sum()) for _, places, _ in found)


def carried(project: Project, fitted: Preprocessing, graph: Graph, state: State) -> State:
    """What is new starts with no say in the neurons that are kept, so that the network goes on from where it was."""
    if not project.design.start:
        return state
    model, weights = project.design.start.model, state.weights
    members = model.weights[np.arange(len(weights)) % len(model.weights)]
    for source, target, others in matches(_of_model(model), _of(graph, fitted.encoder, fitted.task)):
        weights[:, target], weights[:, others] = members[:, source], 0
    return State.starting(weights)


def _with_start(project: Project, start: Start) -> Project:
    if project.design.forecast or start.model.encoder.kind == "series":
        raise StudioError(NO_FORECASTS)
    if project.design.unusual or not start.model.task.targets:
        raise StudioError(NO_AUTOENCODERS)
    if bool(start.model.encoder.columns) != (source_of(project).gives == "features"):
        raise StudioError(f"“{start.name}” takes {start.model.encoder.takes}, so it cannot be the start for this data.")
    return replace(project, design=structs.replace(project.design, start=start))


def _of_model(model: Model) -> Table:
    return _of(model.graph, model.encoder, model.task)


def _of(graph: Graph, encoder: Encoder, task: Task) -> Table:
    count, owners = encoder.shape.channels, encoder.owners
    inputs = [*zip(owners, encoder.names, strict=True)] if owners else [(f"of {count}", str(n)) for n in range(count)]
    return table_of(graph, inputs, task.head.names)
