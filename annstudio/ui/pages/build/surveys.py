"""Surveying a landscape on the worker: through a run, over two weights, or one to practise on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from annstudio.insight import landscape
from annstudio.insight.landscape import Terrain
from annstudio.insight.practice import Practice
from annstudio.insight.vitals import sample_of
from annstudio.insight.weight_names import input_names
from annstudio.progress import Progress
from annstudio.ui.pages.build.looker import Specimen

_MOST_OFFERED = 120


@dataclass(frozen=True, eq=False)
class Survey:
    kind: str
    terrain: Terrain
    losses: np.ndarray
    titles: tuple[str, str]
    note: str
    start: np.ndarray
    rate: float
    run: np.ndarray | None = None  # (moments, 2)
    offered: dict[int, tuple[str, str]] = field(default_factory=dict)  # what each weight joins, by its place
    which: Sequence[int] = ()


def of_practice(kind: str, practice: Practice, progress: Progress) -> Survey:
    terrain, (across, up) = practice.terrain(), practice.free.values()
    start = np.array(practice.start)
    return Survey(kind, terrain, terrain.survey(progress), (across, up), practice.about, start, practice.rate)


def of_run(moments: list[np.ndarray], specimen: Specimen, weights: np.ndarray, progress: Progress) -> Survey:
    """Of a run whose moments were not kept, only the start and the end are known."""
    path = np.array(moments if moments else [specimen.starting_weights, weights])
    terrain, kept = landscape.through_run(specimen.objective, _rows(specimen), path)
    note = f"The bold line is the run’s shadow on this plane, which holds {kept:.0%} of its movement."
    note = note if moments else "Only this run’s start and end are known. Train again to see its path."
    return _survey("run", terrain, ("From its start to its end", "Its main detour"), note, path, progress)


def of_weights(
    moments: list[np.ndarray],
    before: Survey | None,
    which: list[int],
    specimen: Specimen,
    weights: np.ndarray,
    progress: Progress,
) -> Survey:
    """At first, the two that would be missed most. The largest may feed saturated neurons, where all is flat."""
    if before and before.terrain.objective.graph == specimen.objective.graph:
        offered = before.offered
    else:
        offered = _offered(specimen, weights)
        without = partial(landscape.loss_without, specimen.objective, _rows(specimen), weights)
        which = sorted(sorted(offered, key=lambda place: (offered[place][0] == "Bias", -without(place)))[:2])
    path = np.array(moments or [weights])
    terrain = landscape.over_two_weights(specimen.objective, _rows(specimen), weights, which, path)
    note = "The other weights are held as they now are. " * (len(weights) > 2)
    note += "The bold line is the run’s." if len(path) > 1 else "The dot is where the network stands."
    across, up = (" → ".join(offered[place]) for place in which)
    survey = _survey("weights", terrain, (across, up), note, path, progress)
    return replace(survey, offered=offered, which=which)


def _survey(
    kind: str, terrain: Terrain, titles: tuple[str, str], note: str, path: np.ndarray, progress: Progress
) -> Survey:
    run, rate = terrain.places(path), float(f"{np.ptp(terrain.corners[:, 0]) / 100:.1g}")
    note += f" The loss is on {len(terrain.rows)} training rows."
    return Survey(kind, terrain, terrain.survey(progress), titles, note, run[0], rate, run)


def _rows(specimen: Specimen) -> np.ndarray:
    return sample_of(specimen.objective.graph, specimen.dataset.split.training[0])


def _offered(specimen: Specimen, weights: np.ndarray) -> dict[int, tuple[str, str]]:
    """Each layer's largest weights, which in a small network are all of them."""
    network, inputs = specimen.project.network, specimen.dataset.preprocessing.encoder.names
    matrices, offered = specimen.objective.graph.matrices(np.arange(len(weights))), {}
    for id, places in matrices.items():
        largest = np.argsort(-abs(weights[places.ravel()]))[: max(2, _MOST_OFFERED // len(matrices))]
        count = places.shape[1] - 1
        names = input_names(specimen.objective.graph, id, inputs, count) or [f"Value {n + 1}" for n in range(count)]
        for neuron, source in zip(*np.unravel_index(np.sort(largest), places.shape), strict=True):
            given = "Bias" if source == count else names[source]
            taker = f"{network[id].name}, neuron {neuron + 1}" if len(places) > 1 else network[id].name
            offered[int(places[neuron, source])] = given, taker
    return offered
