"""A slice through the data along two columns."""

import numpy as np

from annstudio.data import toys
from annstudio.engine.activations import Activate
from annstudio.project.memory import remembered
from annstudio.project.project import Project
from annstudio.tasks.classes import Classes
from annstudio.ui.neurons.scales import MOST_BANDS, Chance, Scale, scale_of
from annstudio.ui.neurons.telling import following, most_telling
from annstudio.workflow import Experiment

_MOST_POINTS = 1500  # of each kind, training and validation
_FINEST, _COARSEST = 72, 12  # cells along a side
_FINEST_WITH_STEPS, _ALONG_A_LINE = 288, 480  # between cells, a step cannot be placed by interpolating
_RUG = 0.06  # the height of each class's row of points, under the curves of their probabilities
_PRODUCTS = 2**25  # what one look at the grid may cost: a few milliseconds


class Plane:
    """With one input, `up` is the answer, and the grid is a single line. Of several targets, it is about the first.

    `grid` holds the network's inputs for each cell of `shape` (rows from the top, columns). There the other columns
    follow the two, as they do in the data, unless they are `held` at their typical values. `rows` are the rows drawn
    as points, `places` (points, 2) where they lie, and `left_out` marks the first member's validation rows.
    """

    def __init__(self, experiment: Experiment, wanted: tuple[str, ...] = (), held: bool = False) -> None:
        project, dataset, graph = experiment.project, experiment.dataset, experiment.training.objective.graph
        encoder, self.part = dataset.preprocessing.encoder, dataset.preprocessing.task.parts[0]
        task, self.truth = self.part.task, self.part.truth(dataset.truth).reshape(len(dataset.truth), -1)[:, 0]
        training, validation = (_spread(rows[0]) for rows in (dataset.split.training, dataset.split.validation))
        rows, self.fixed = np.concatenate([training, validation]), project.toy is not None  # a toy's sides are given
        scores = {  # a text is seen by what the Words layer makes of it
            f"{text.name}: {score}": (text.name, str(place))
            for text in encoder.texts
            for place, score in enumerate(text.scores)
        }
        columns = [column for column in encoder.columns if column.field != "text"]
        cells = {name: dataset.values[text][part][rows] for name, (text, part) in scores.items()}
        scales = _toy_scales(project) or [
            *(Scale.spanning(name, float(own.min()), float(own.max())) for name, own in cells.items()),
            *(scale_of(column, dataset.values[column.name][rows], len(columns) > 2) for column in columns),
        ]
        self.scales, self.line = {scale.name: scale for scale in scales}, len(scales) == 1
        places = {s.name: s.places(cells[s.name] if s.name in cells else dataset.values[s.name][rows]) for s in scales}

        truth = self.truth[rows]
        if isinstance(task, Classes):
            self.answers = Scale(task.targets[0], labels=task.classes)
        else:
            low, high = float(truth.min()), float(truth.max())
            if not self.line and np.ptp(ends := np.quantile(truth, (0.02, 0.98))):
                low, high = ends.tolist()  # or a few far values would leave all the rest in one colour
            self.answers = (Scale.spanning if self.line or low == high else Scale)(task.targets[0], low, high)
        # A toy's classes are numbers, and keep their colours whichever of them have been painted.
        self.tints = [int(label) if self.fixed else index for index, label in enumerate(self.answers.labels)]

        names = [name for name in wanted if name in self.scales]
        if len(names) < 2 and not self.fixed:
            key = project.columns, tuple(self.scales)
            names += remembered(project.data, key, lambda: self._most_telling(places, truth))
        names = list(dict.fromkeys([*names, *self.scales]))
        self.across = self.scales[names[0]]
        self.up, heights = self._answer_side(truth) if self.line else (self.scales[names[1]], places[names[1]])
        points = np.column_stack([places[names[0]], heights])
        known = ((points >= 0) & (points <= 1)).all(1)
        self.rows, self.places = rows[known], points[known]
        self.left_out = (np.arange(len(rows)) >= len(training))[known]

        steps = any(step.operation == Activate("sign") for step in graph.steps)
        side = (_PRODUCTS / (graph.products + 20 * graph.row_size)) ** 0.5
        side = int(np.clip(side, _COARSEST, _FINEST_WITH_STEPS if steps else _FINEST))
        self.shape = (1, min(side**2, _ALONG_A_LINE)) if self.line else (side, side)
        down, along = ((np.indices(self.shape)[way].ravel() + 0.5) / self.shape[way] for way in (0, 1))
        values = {column.name: np.full(len(along), column.typical, object) for column in encoder.columns}
        if not held and len(names) > 2 and known.any():
            values |= self._followers({name: places[name][known] for name in names[2:]}, along, 1 - down)
        values |= {self.up.name: self.up.values(1 - down)} if not self.line else {}
        values[self.across.name] = self.across.values(along)
        if self.fixed and not self.line:
            values |= {name: feature(values["x1"], values["x2"]) for name, feature in toys.FEATURES.items()}
        values |= {text.name: text.average(len(along)) for text in encoder.texts}
        for name in scores.keys() & values:
            values[scores[name][0]][scores[name][1]] = values[name]
        self.grid = encoder.encode(values)

    def _most_telling(self, places: dict[str, np.ndarray], truth: np.ndarray) -> list[str]:
        if self.answers.labels:
            y = 1.0 * (truth[:, None] == np.argsort(-np.bincount(truth))[:MOST_BANDS])
        else:
            y = np.sort(truth).searchsorted(truth)[:, None] / len(truth)
        return most_telling(places, {name: len(scale.labels) for name, scale in self.scales.items()}, y - y.mean(0))

    def _answer_side(self, truth: np.ndarray) -> tuple[Scale, np.ndarray]:
        """With where each row's truth lies along it."""
        labels, scale, heights = self.answers.labels, self.answers, truth
        if len(labels) == 2:
            scale = Chance.spanning(self.part.task.subjects[1], -_RUG, 1.1)
        elif labels:
            scale = Chance.spanning("probability", -_RUG * (1.5 + min(len(labels), MOST_BANDS)), 1.05)
            heights = -_RUG * (1 + truth % MOST_BANDS)
        return scale, scale.places(heights)

    def _followers(self, places: dict[str, np.ndarray], across: np.ndarray, up: np.ndarray) -> dict[str, np.ndarray]:
        """The other columns' values in each cell, from their `places` at the points."""
        sides, grid = (
            np.hstack([self.across.features(x), self.up.features(y)]) for x, y in (self.places.T, (across, up))
        )
        found = {}
        for name, own in places.items():
            scale, known = self.scales[name], np.isfinite(own)
            if known.any() and not scale.dates:  # the days of the week would ripple across the map
                own = own[known].clip(0, 1)
                likely = following(sides[known], scale.features(own), grid)
                bands = len(scale.labels)
                found[name] = scale.values(
                    (likely.argmax(1) + 0.5) / bands if bands else likely[:, 0].clip(own.min(), own.max())
                )
        return found

    def cell(self, across: float, up: float) -> tuple[int, int]:
        rows, columns = self.shape
        return int(np.clip((1 - up) * rows, 0, rows - 1)), int(np.clip(across * columns, 0, columns - 1))


def _toy_scales(project: Project) -> list[Scale]:
    """A toy is seen over x1 and x2, whichever inputs its network is given, unless that is just one of the two."""
    if project.toy is None:
        return []
    toy, inputs = toys.named(project.toy.name), tuple(column.name for column in project.design.inputs)
    names = inputs if len(inputs) == 1 and inputs[0] in toy.inputs else toy.inputs
    return [Scale(name, *((-0.5, 1.5) if toy.gate else (-toys.REACH, toys.REACH))) for name in names]


def _spread(rows: np.ndarray) -> np.ndarray:
    return rows[:: -(-len(rows) // _MOST_POINTS) or 1]
