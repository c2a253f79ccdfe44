"""The network that the neuron view and the decision map both look at."""

import re
from functools import cached_property

import numpy as np

from annstudio.data.encoder import Encoder
from annstudio.engine.cores import computing
from annstudio.engine.evaluator import traced
from annstudio.engine.graph import Value
from annstudio.engine.site import run
from annstudio.insight.vitals import Vitals, sample_of, vitals
from annstudio.network.network import INPUT, OUTPUT
from annstudio.project.edits import without_weights
from annstudio.project.project import Project
from annstudio.training.state import State
from annstudio.ui.neurons.anatomy import Neuron, Weight, groups_of
from annstudio.ui.neurons.plane import Plane
from annstudio.workflow import Experiment, type_in

_NEXT_TO_NOTHING = 1e-4


class NetworkProbe:
    """One design on its data, as the first member's weights now make it respond.

    Its experiment never trains. It gives the rows, and the random weights that typed ones are laid over.
    """

    def __init__(
        self, project: Project, columns: tuple[str, ...], encoder: Encoder | None = None, held: bool = False
    ) -> None:
        self.project, self.experiment = project, Experiment(without_weights(project), encoder=encoder)
        self.objective, self.dataset = self.experiment.training.objective, self.experiment.dataset
        self.encoder, self.given = self.dataset.preprocessing.encoder, encoder  # they differ if it taught the words
        self.task = self.dataset.preprocessing.task  # a finished run's has its threshold
        graph = self.objective.graph
        named = zip(self.encoder.names, self.encoder.owners, strict=True)  # ramps are the last to be shown
        self.groups = groups_of(graph, ["" if name.startswith(f"{owner}, ramp") else owner for name, owner in named])
        places = graph.matrices(np.arange(graph.size))  # solved weights may be huge beside those that are learned
        learned = (places[id] for id, group in self.groups.items() if id in places and not group.is_solved)
        self._sampled = np.concatenate([matrix[:16, :16].ravel() for matrix in learned])
        self.vitals, self.fitted = Vitals({}, {}, {}), False
        self.slice_along(columns, held)
        self.look(self.starting_state().weights[0], closely=True)

    def slice_along(self, columns: tuple[str, ...], held: bool) -> None:
        """Then look again."""
        graph, self.plane = self.objective.graph, Plane(self.experiment, columns, held)
        blank = np.zeros((1, graph.size), np.float32)
        self._program = traced(graph, blank, self.plane.grid, np.arange(len(self.plane.grid)))

    def starting_state(self) -> State:
        state = self.experiment.training.state.copy()
        type_in(self.objective, state, self.project.design.weights)
        return state

    def look(self, weights: np.ndarray, closely: bool) -> None:
        """`reach` is the weight of the thickest link. A few may pass it, so that they do not make the rest faint."""
        self.weights = self._program.weights[0] = weights
        with computing():
            run(self._program.forward)
        self.reach = max(0.5, float(np.sort(np.abs(weights[self._sampled]))[int(0.97 * len(self._sampled))]))
        if closely:
            self.vitals = vitals(self.objective, weights, self.dataset.split.training[0])
            self.fitted = max(self.vitals.gradients.values()) < _NEXT_TO_NOTHING and self._loss() < _NEXT_TO_NOTHING

    @property
    def matrices(self) -> dict[int, np.ndarray]:
        return self.objective.graph.matrices(self.weights)

    def weight(self, weight: Weight) -> float:
        return float(self.weights[self.groups[weight.neuron.layer].place(weight)])

    def responses(self, layer: int) -> np.ndarray:
        """(neurons, *plane.shape), until the next look."""
        return self._on_plane(self.groups[layer].value)

    def output_sums(self) -> np.ndarray:
        """The same, before Output's activation."""
        return self._on_plane(self.groups[OUTPUT].steps[0].output)

    @cached_property
    def output_names(self) -> list[str]:
        """Nothing for a lone neuron."""
        return list(self.task.head.names) if self.task.outputs > 1 else [""]

    @cached_property
    def output_tints(self) -> list[tuple[int, int]]:
        """If the outputs are about one set of classes, for each the colours of its saying no and yes."""
        tints = self.plane.tints if self.task.class_names else []
        return [(tints[0], tints[1])] if len(tints) == 2 else [(tint, tint) for tint in tints]

    @cached_property
    def has_short_names(self) -> bool:
        """Whether the inputs' own names will do in a formula, without being taken for its other symbols."""
        return all(re.fullmatch(r"(?![bghLmsvwyz]\d*$)[^\W\d][\w²· ]{0,5}", name) for name in self.encoder.names)

    def _on_plane(self, value: Value) -> np.ndarray:
        return self._program.values[value.index].data[0].reshape(-1, *self.plane.shape)

    def _loss(self) -> float:
        objective = self.objective
        rows = sample_of(objective.graph, self.dataset.split.training[0])
        outputs = traced(objective.graph, self.weights[None], objective.inputs, rows).output
        return float(objective.loss.per_row(outputs, objective.wanted(rows[None])).mean())

    def name(self, neuron: Neuron) -> str:
        if neuron.layer == INPUT:
            return self.encoder.names[neuron.number]
        if neuron.layer == OUTPUT:
            part = next(part for part in self.task.parts if neuron.number < part.outputs.stop)
            answer = self.task.subjects[part.subjects][neuron.number - part.outputs.stop]
            return f"{self.project.network[OUTPUT].name}, for the {answer}"
        return f"{self.project.network[neuron.layer].name}, neuron {neuron.number + 1}"

    def ailment(self, neuron: Neuron) -> str:
        for name, marks in (("dead", self.vitals.dead), ("saturated", self.vitals.saturated)):
            if neuron.layer in marks and marks[neuron.layer][neuron.number]:
                return name
        return ""

    def suits(self, project: Project) -> bool:
        """Whether it has the same rows and the same random weights."""

        def essence(of: Project) -> tuple[object, ...]:
            settings = (of.settings.seed, of.settings.members, of.settings.holdout, of.settings.loss)
            return id(of.data), id(of.test), of.columns, of.design.splitting, of.network.unnamed(), settings

        return essence(project) == essence(self.project)
