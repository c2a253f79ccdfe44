"""What a project's data asks of its network: its rows split, and an encoder and a task fitted to them."""

from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from annstudio.data.encoder import Encoder
from annstudio.data.split import FEWEST_ROWS, Split, split_rows
from annstudio.errors import StudioError
from annstudio.model.model import ends_of
from annstudio.network.analysis import Analysis, analyse
from annstudio.network.layers import Ends
from annstudio.project.memory import remembered
from annstudio.project.project import Project
from annstudio.project.sources import source_of
from annstudio.scoring.evaluation import Evaluation
from annstudio.tasks.task import Setting, Task
from annstudio.training.learner import SPLIT_STREAM
from annstudio.training.losses import ROBUST
from annstudio.training.pace import Pace


@dataclass(frozen=True)
class Preprocessing:
    rows: np.ndarray  # the numbers of those that have something to predict
    encoder: Encoder
    task: Task

    @property
    def ends(self) -> Ends:
        return ends_of(self.encoder, self.task)


def preprocessing(project: Project, without: np.ndarray | None = None) -> Preprocessing:
    """Raises StudioError if the columns' roles leave nothing to learn. The rows `without` take no part."""
    design, settings, source = project.design, project.settings, source_of(project)
    if not (design.targets or design.unusual):
        raise StudioError("Choose the column to predict.")
    # Where the members' left-out rows overlap, some rows are learned by none, and must not shape the inputs either.
    overlap = settings.holdout > 0 and settings.holdout >= 1 - 1 / settings.members
    activation = design.network.output.activation
    if activation == "automatic" and settings.loss in ROBUST:  # then the errors count as they are, not by logarithms
        activation = "linear"

    def fitted() -> Preprocessing:
        rows, learned = source.labelled(), _less(source.examples().rows, without)
        setting = Setting(project.data, design.columns, rows, learned, activation, bool(design.clock), design.scaled)
        task = source.task(setting)
        if overlap and len(rows) >= FEWEST_ROWS:
            learned = np.flatnonzero(np.bincount(np.concatenate(split_of(project, task, without).training)))
        encoder = source.encoder(learned)
        if design.start and design.start.model.network.input == design.network.input:
            encoder = design.start.scaling(encoder)
        texts = [
            structs.replace(t, scores=task.head.names, pretrained=design.network.is_pretrained) for t in encoder.texts
        ]
        return Preprocessing(rows, encoder.with_texts(texts), task)

    if without is not None:
        return fitted()
    key = (
        design.columns,
        design.splitting,
        design.network.input,
        design.network.is_pretrained,
        activation,
        design.start,
        project.test,
    )
    seeded = overlap and (settings.seed, settings.holdout, settings.members)
    return remembered(project.data, (key, design.forecast, seeded), fitted)


def split_of(
    project: Project, task: Task, without: np.ndarray | None = None, earlier: Evaluation | None = None
) -> Split:
    """The rows of an `earlier` evaluation keep its groups, so that each stays with the member that never saw it."""
    source, settings = source_of(project), project.settings
    examples, truth = source.examples(), task.truth(source.scored_values() or source.values())
    rows, test = _less(examples.rows, without), _less(examples.test, without)
    if len(test) and not len(test := test[task.is_known(truth[test])]):
        raise StudioError("None of the rows to test on has a known value to predict.")
    groups = source.groups()
    if earlier and not project.design.clock:
        groups = groups.copy()
        groups[earlier.rows] = earlier.groups
    rng = np.random.default_rng([settings.seed, SPLIT_STREAM])
    split = split_rows(rows, task.strata(truth[rows]), groups[rows], test, settings.members, settings.holdout, rng)
    return replace(split, training=[_less(own, examples.unlearned) for own in split.training])


def analysis_of(project: Project) -> Analysis:
    return analyse(project.network, preprocessing(project).ends, project.settings.members)


def expected_seconds(project: Project, analysis: Analysis) -> float | None:
    """A rough time for all the epochs, or None if training runs until stopped or cannot run."""
    settings = project.settings
    if settings.epochs is None or analysis.blocker:
        return None
    rows = max(1, round(len(preprocessing(project).rows) * (1 - settings.holdout)))
    backtests = 2.5 if (project.design.clock and not project.test) or project.design.forecast else 1
    training = backtests * settings.epochs * Pace.of(analysis.graph, settings, rows).seconds_per_epoch
    return training + source_of(project).preparing_seconds


def _less(rows: np.ndarray, without: np.ndarray | None) -> np.ndarray:
    return rows if without is None else rows[~np.isin(rows, without)]
