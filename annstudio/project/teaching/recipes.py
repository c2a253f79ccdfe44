"""Sets up the steps of the app's own lessons. From there on they are like any that a teacher records."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from annstudio.data.reading import from_frame
from annstudio.data.samples import SAMPLES
from annstudio.data.table import AUTOMATIC
from annstudio.network.layers import AnyLayer, Output
from annstudio.network.network import OUTPUT, Network
from annstudio.network.templates import plain
from annstudio.progress import silent
from annstudio.project import edits
from annstudio.project.forecasting import with_forecast
from annstudio.project.project import Project, TypedWeight
from annstudio.project.sources import source_at
from annstudio.project.teaching.lessons import Recipe
from annstudio.project.teaching.script import Script
from annstudio.project.teaching.steps import Step
from annstudio.project.teaching.toys import toy_project
from annstudio.settings import changed
from annstudio.training.settings import Settings

_TOSSES = 240


def steps_from(recipes: Iterable[Recipe]) -> Iterator[Step]:
    network: dict[str, Any] = {}
    values: dict[str, Any] = {}
    for recipe in recipes:
        if recipe.data:
            given = _data(**recipe.data)
        if recipe.inputs:
            others = [column.name for column in given.design.inputs if column.name not in recipe.inputs]
            given = edits.with_role(edits.with_role(given, recipe.inputs, "input"), others, "ignored")
        network = network if recipe.network is None else recipe.network
        values |= recipe.settings
        project = _with_network(given, **network) if network else given
        # A toy's settings are all spelled out, so that the lessons do not follow what the app recommends.
        settings = changed(Settings() if project.toy else project.settings, **values)
        project = edits.with_settings(project, changed(settings, epochs=None) if recipe.until_stopped else settings)
        script = Script(**{name: getattr(recipe, name) for name in Script.__struct_fields__})
        yield Step(script, edits.with_weights(project, _typed(recipe.weights)))


def _data(toy: str = "", sample: str = "", ahead: int = 0, **options: Any) -> Project:
    if toy:
        return toy_project(toy, **options)
    if sample == "coin":
        tosses = np.random.default_rng(0).choice([-1, 1], _TOSSES)
        months = pd.date_range("2005-01", periods=_TOSSES, freq="MS")
        table, target = (
            from_frame(pd.DataFrame({"month": months, "total": 100 + tosses.cumsum()}), "Coin tosses"),
            "total",
        )
    else:
        path, target = next((each.path, each.target) for each in SAMPLES if each.path.stem == sample)
        table = source_at(path).read(path, AUTOMATIC, None, silent)
    project = edits.new_project(table)
    project = project if project.design.targets else edits.with_targets(project, [target])
    return with_forecast(project, ahead=ahead) if ahead else project


def _with_network(
    project: Project,
    template: str = "",
    hidden: Sequence[int] = (),
    activation: str = "tanh",
    layers: Sequence[dict[str, Any]] = (),
    output: str = "automatic",
    scaled: bool = True,
) -> Project:
    if template:
        return edits.with_template(project, template)
    network = Network.chain(*msgspec.convert(layers, list[AnyLayer])) if layers else plain(hidden, activation)
    network = network.with_layer(OUTPUT, changed(Output(), activation=output))
    return edits.with_scaling(edits.with_network(project, network), project.design.scaled and scaled)


def _typed(weights: dict[int, list[list[float]]]) -> Iterator[TypedWeight]:
    for layer, rows in weights.items():
        for (neuron, place), value in np.ndenumerate(rows):
            yield TypedWeight(layer, (len(rows), len(rows[0])), (neuron, place), float(value))
