"""The one route from a project to a model. The window, the command line and the API all take it."""

import dataclasses
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cached_property
from itertools import chain
from pathlib import Path
from statistics import fmean
from time import perf_counter

import numpy as np
from msgspec.structs import replace

from annstudio.data.encoder import Encoder
from annstudio.engine.normalise import Normalise
from annstudio.errors import StudioError
from annstudio.insight.explanations import Importance, importances
from annstudio.insight.trace import set_weight
from annstudio.judging import judge_for
from annstudio.judging.judge import Judged
from annstudio.model.model import Model
from annstudio.model.provenance import Provenance
from annstudio.network.analysis import compiled
from annstudio.progress import Progress, portion, silent
from annstudio.project import unseen
from annstudio.project.cautions import cautions
from annstudio.project.dataset import Dataset, check_size, dataset_of
from annstudio.project.edits import with_settings
from annstudio.project.preprocessing import preprocessing, split_of
from annstudio.project.project import Project, TypedWeight
from annstudio.project.runs import Run, fingerprint
from annstudio.project.sources import source_of
from annstudio.project.starting import carried
from annstudio.project.words import taught
from annstudio.scoring.evaluation import all_judged_rows
from annstudio.training.learner import Objective
from annstudio.training.settings import Settings
from annstudio.training.state import State
from annstudio.training.training import Snapshot, Training, starting_state, turn_together


def obstacle(project: Project) -> str | None:
    """Why the project cannot be trained as it stands, if it cannot."""
    try:
        _check(project)
    except StudioError as error:
        return str(error)
    return None


def objective_of(project: Project, dataset: Dataset) -> Objective:
    fitted = dataset.preprocessing
    graph = compiled(project.network, fitted.ends, project.settings.members)
    objective = fitted.task.objective(graph, dataset.inputs, dataset.truth, project.settings.loss)
    if dataset.scored is dataset.truth:
        return objective
    return dataclasses.replace(objective, scored=fitted.task.objective(graph, dataset.inputs, dataset.scored).targets)


def first_state(project: Project, dataset: Dataset, objective: Objective, progress: Progress = silent) -> State:
    """What a new run begins from."""
    state = starting_state(objective, project.settings, dataset.split, progress)
    state = carried(project, dataset.preprocessing, objective.graph, state)
    type_in(objective, state, project.design.weights)
    return state


def type_in(objective: Objective, state: State, weights: Iterable[TypedWeight]) -> None:
    matrices = objective.graph.matrices(state.weights[0])
    for typed in weights:
        if typed.layer in matrices and matrices[typed.layer].shape == typed.shape:
            set_weight(objective, state, typed.layer, *typed.place, typed.value)


class Experiment:
    """One training of a project. Iterate to train; between turns, ask for a snapshot or the result so far.

    With `after`, it goes on from that run, whose design the project must have: to the planned end if the run was
    stopped, and otherwise for as many epochs again. The rows `without` take no part at all. An
    `encoder` takes the place of a newly fitted one, and `test` that of the rows to score on.

    For a forecast, or under a split by time, it learns from all the rows. Its score comes from backtests: the same
    training on the rows before each of a few periods, which keep pace with it.
    """

    def __init__(
        self,
        project: Project,
        after: Run | None = None,
        progress: Progress = silent,
        without: np.ndarray | None = None,
        encoder: Encoder | None = None,
        test: np.ndarray | None = None,
    ) -> None:
        _check(project)  # a refusal comes before the slow work
        self.project, self._after = project, after
        encoder, task = (after.model.encoder, after.model.task) if after else (encoder, None)
        judge = judge_for(project)
        self._is_backtested = judge.backtests(project) and test is None
        earlier = after.evaluation if after and not self._is_backtested else None
        own = judge.OWN_SHARE if self._is_backtested else 1
        dataset = dataset_of(project, portion(progress, 0, 0.5 * own), without, encoder, task, earlier)
        if test is not None:
            test = unseen.unseen_among(project, test)
            dataset = dataclasses.replace(dataset, split=dataclasses.replace(dataset.split, test=test))
        self.dataset = dataset
        if earlier and not np.isin(earlier.rows, all_judged_rows(dataset.split)).all():
            raise StudioError("This run's rows were split in another way, so it cannot go on fairly. Train afresh.")
        objective = objective_of(project, dataset)
        if after:
            self.training = Training(objective, dataset.split, project.settings, after.state.copy(), after.history)
            if after.finished:
                self.training.extend()
        else:
            state = first_state(project, dataset, objective, portion(progress, 0.5 * own, own))
            self.training = Training(objective, dataset.split, project.settings, state)
        self._judge = judge(project, dataset, self.training)
        self.seconds = after.seconds if after else 0.0  # spent on all its epochs, without the pauses
        if own < 1:
            self.backtests = self._prepared(portion(progress, own, 1))

    def __iter__(self) -> Iterator[float]:
        """Yields the epochs done, every few milliseconds and at the end of each epoch."""
        started = perf_counter()
        for epoch in self.training:
            for _ in chain(self._catching_up(), [None]):
                self.seconds += perf_counter() - started
                yield epoch
                started = perf_counter()

    @cached_property
    def backtests(self) -> list["Experiment"]:
        return self._prepared(silent) if self._is_backtested else []

    def _prepared(self, progress: Progress) -> list["Experiment"]:
        found, refusal, cuts = [], None, self._judge.cuts()
        for done, cut in enumerate(cuts):
            share = portion(progress, done / len(cuts), (done + 1) / len(cuts))
            try:
                found.append(Experiment(cut.project, None, share, cut.without, test=cut.test))
            except StudioError as error:  # such as a target that had not yet varied
                refusal = error
        if refusal and not found:
            raise refusal
        return found

    def _catching_up(self) -> Iterator[float]:
        """Yields how far they are."""
        trainings = [backtest.training for backtest in self.backtests]
        goal = np.inf if self.training.finished else self.training.epoch
        while behind := [each for each in trainings if each.epoch < goal and not each.finished]:
            turn_together(behind)
            yield fmean(1 if each.finished else min(1, each.epoch / self.training.epoch) for each in trainings)

    def snapshot(self) -> Snapshot:
        return self.training.snapshot()

    def adjust(self, settings: Settings) -> None:
        """Goes on with other values of the settings that are marked live, unless the network cannot train so."""
        _check(with_settings(self.project, settings))
        position = self.training.state.position
        position.adjusted |= settings != self.training.settings and position.step > 0
        self.training.adjust(settings)
        for training in (backtest.training for backtest in vars(self).get("backtests", ())):
            training.adjust(replace(settings, members=training.settings.members, epochs=training.settings.epochs))

    def judged(self, reported: bool = False, progress: Progress = silent) -> Judged:
        """How the model so far does."""
        for done in self._catching_up():
            progress(0.5 * done, "Testing on later rows")
        return self._judge.judged([each._judge for each in self.backtests], reported, portion(progress, 0.5, 1))

    def result(self, progress: Progress = silent) -> Run:
        """A run that goes on from another keeps its name and a threshold set by hand, and is scored on its rows."""
        training, dataset, after = self.training, self.dataset, self._after
        encoder, found = dataset.preprocessing.encoder, self.judged(True, progress)
        task, advice, familiarity, census = self._judge.concluded(found)
        evaluation = found.evaluation.only(after.evaluation.rows) if after else found.evaluation
        evaluation = dataclasses.replace(evaluation, keys=source_of(self.project).keys(evaluation.rows))
        source = after.model.findings.source if after else self._judge.LATER if self.backtests else dataset.tested_on
        findings = replace(task.assess(evaluation, source, cautions(self.project)), advice=advice)
        design = replace(self.project.design, settings=training.settings)
        data, notes = self.project.data, after.model.provenance.notes if after else ""
        before = design.start.name if design.start else "", unseen.sieves(self.project, dataset.learned)
        known = familiarity, census, Provenance(date.today(), Path(data.reading.origin.path).name, notes, *before)
        model = Model(design.network, design.settings, encoder, task, findings, training.best_weights, *known)
        progress_made = (training.history.copy(), training.state.copy(), training.finished, self.seconds)
        run = Run(design, fingerprint(self.project), model, evaluation, *progress_made)
        return dataclasses.replace(run, name=after.name, id=after.id, lesson=after.lesson) if after else run


def train_project(project: Project, progress: Progress = silent) -> Run:
    if project.settings.epochs is None:
        raise StudioError("This project trains until it is stopped. Give a number of epochs.")
    experiment = Experiment(project, progress=portion(progress, 0, 0.03))
    for epoch in experiment:
        progress(0.03 + 0.92 * epoch / project.settings.epochs, "Training")
    return experiment.result(portion(progress, 0.95, 1))


def importances_of(project: Project, run: Run, progress: Progress = silent) -> list[Importance]:
    """For a run on the project's table, whatever has become of the design since."""
    project = dataclasses.replace(project, design=run.design)
    task = (run.whole or run).model.task
    split = unseen.fair_split(project, split_of(project, task, earlier=run.evaluation), task)
    _, values = taught(project, run.model.encoder, task, split, progress)
    return importances(run.model, values, run.model.task.truth(values), split, progress)


def _check(project: Project) -> None:
    fitted, settings = preprocessing(project), project.settings
    check_size(project)
    graph = compiled(project.network, fitted.ends, settings.members)
    if settings.batch(2) == 1 and any(isinstance(step.operation, Normalise) for step in graph.steps):
        raise StudioError("Batch norm needs several rows in each step. Use mini-batch descent, or remove that layer.")
    fitted.task.loss(graph, settings.loss)
