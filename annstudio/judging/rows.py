"""Judging a network that answers for rows or pictures: on those left out, or by backtests on later rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs

from annstudio.data.evidence.variables import spread_out
from annstudio.data.shaping.shaped import shaping_of
from annstudio.data.split import periods
from annstudio.data.table import Table
from annstudio.engine.evaluator import Evaluator, outputs_of
from annstudio.engine.graph import Graph
from annstudio.engine.terms import Batch
from annstudio.insight.baseline import linear_outputs
from annstudio.insight.coach import diagnose
from annstudio.insight.symptoms import Symptoms
from annstudio.judging.judge import Conclusion, Cut, Judge, Judged
from annstudio.model.census import Census
from annstudio.model.familiarity import MOST_FEATURES, SAMPLE_ROWS, Familiarity
from annstudio.model.model import features_of, plain_targets
from annstudio.progress import Progress, portion, silent
from annstudio.project.dataset import Dataset
from annstudio.project.edits import with_settings
from annstudio.project.project import Project
from annstudio.scoring.evaluation import Evaluation, all_judged_rows, judged_rows, leaves_out, outputs_for
from annstudio.tasks.task import Task
from annstudio.training.training import Training

_BACKTEST_MEMBERS, _MANY_ROWS = 3, 20_000
_MOST_SIZING_COLUMNS = 64
_TREND_SHARE, _TREND_ROWS = 1 / 4, 500
_SPREAD_ROWS = 500
_LATEST_SHARE = 0.1
_YEAR = 365.2425
_BLOCKS = 4  # for each period: rows that are near in time err together, so a block counts as one piece of evidence


class RowJudge(Judge):
    @classmethod
    def backtests(cls, project: Project) -> bool:
        design = project.design
        return bool(design.clock and not project.test and (project.settings.holdout or design.splitting.chosen))

    def cuts(self) -> list[Cut]:
        settings, times, rows = self.training.settings, self.dataset.splitting_times, self.dataset.learned
        members = min(settings.members, _BACKTEST_MEMBERS if len(rows) < _MANY_ROWS else 1)
        project = with_settings(self.project, structs.replace(settings, members=members, epochs=self.training.epochs))

        def cut(start: float, stop: float) -> Cut:
            earlier, test = rows[~(times[rows] >= start)], rows[(times[rows] >= start) & (times[rows] < stop)]
            copied = np.isin(self.dataset.groups[test], self.dataset.groups[earlier])
            return Cut(project, np.delete(np.arange(len(times)), earlier), test if copied.all() else test[~copied])

        return [cut(*ends) for ends in periods(times[rows], project.design.clock)]

    def judged(self, backtests: Sequence[Judge], reported: bool, progress: Progress) -> Judged:
        """Designs are compared on all the backtests, and reported on the hardest."""
        own = judged(self.dataset, self.training, reported and not backtests, progress)
        if not backtests:
            return replace(own, task=steadied(own, self.dataset, self.training)) if reported else own
        parts = [(each.dataset, each.training, each.judged((), reported, silent)) for each in backtests]
        chosen = hardest(parts) if reported else parts
        evaluation, ahead = pooled(chosen)
        task = outgrown(own.task, parts, chosen).swinging([each.evaluation for *_, each in parts], evaluation)
        return Judged(task, evaluation, ahead)

    def concluded(self, found: Judged) -> Conclusion:
        dataset, training = self.dataset, self.training
        some = spread_out(
            [c.name for c in dataset.preprocessing.encoder.columns if c.field != "text"], _MOST_SIZING_COLUMNS
        )
        return Conclusion(
            found.task.calibrated(found.evaluation, lambda rows: dataset.cells(rows, some), found.ahead),
            tuple(each.advice for each in diagnose(Symptoms.of(self.project.network, training))),
            familiarity_of(dataset, training.objective.graph, training.best_weights),
            census_of(dataset, self.project.data),
        )


def judged(dataset: Dataset, training: Training, against_linear: bool, progress: Progress = silent) -> Judged:
    """The task is tuned on the rows that the members left out, and never on test rows."""
    graph, weights, split, plain = (
        training.objective.graph,
        training.best_weights,
        dataset.split,
        dataset.preprocessing.task.as_measured(),
    )

    def evaluated(task: Task, outputs: np.ndarray, rows: np.ndarray, unseen: bool) -> Evaluation:
        estimates = task.decode(outputs, dataset.cells(rows, [dataset.clock] * bool(dataset.clock)))
        if not (np.isfinite(outputs).all() and np.isfinite(estimates).all()):
            raise training.diverged()
        return Evaluation(rows, dataset.scored[rows], estimates, unseen, dataset.groups[rows], unknown=dataset.unknown)

    own, rows = replace(split, test=split.test[:0]), all_judged_rows(split)
    outputs = outputs_for(graph, weights, dataset.inputs, own, portion(progress, 0, 0.4))
    task = plain.tuned(evaluated(plain, outputs, all_judged_rows(own), leaves_out(own)))
    task = _with_trend(task, dataset, graph, weights) if dataset.clock else task
    if len(split.test):
        outputs = outputs_for(graph, weights, dataset.inputs, split, portion(progress, 0.4, 0.6))
    evaluation = evaluated(task, outputs, rows, leaves_out(split))
    if against_linear and evaluation.unseen and dataset.preprocessing.encoder.rivalled:
        encoder = dataset.preprocessing.encoder
        inputs = dataset.inputs if encoder.standardised == encoder else encoder.standardised.encode(dataset.values)
        linear = linear_outputs(inputs, plain, dataset.truth, split, portion(progress, 0.6, 1))
        if linear is not None:
            rival = task if len(split.test) else plain.tuned(evaluated(plain, linear, rows, True))
            evaluation = replace(evaluation, linear=evaluated(rival, linear, rows, True).estimates)
    return Judged(task, evaluation, dataset.times(rows) - dataset.end if dataset.clock else None)


def steadied(found: Judged, dataset: Dataset, training: Training) -> Task:
    """Tells the task how much the members disagree, if each row was scored by only some of them."""
    graph, weights, judged = training.objective.graph, training.best_weights, found.evaluation
    scorers = sum(map(len, judged_rows(dataset.split))) / len(judged.rows)
    if not judged.unseen or scorers >= len(weights):
        return found.task
    rows = judged.rows[:: 1 + len(judged.rows) // _SPREAD_ROWS]
    outputs = Evaluator(graph, weights, dataset.inputs, len(rows), shared=True, apart=True)(rows[None])
    return found.task.steadied(judged, found.task.decode(outputs), scorers)


Backtest = tuple[Dataset, Training, Judged]


def hardest(backtests: Sequence[Backtest]) -> list[Backtest]:
    """The latest, after the worst of the others. The next period is too often harder than an average one."""
    misses = [each.task.misses(each.evaluation.truth, each.evaluation.estimates).mean() for *_, each in backtests[:-1]]
    return [backtests[int(np.argmax(misses))], backtests[-1]] if misses else list(backtests)


def outgrown(task: Task, backtests: Sequence[Backtest], judged_on: Sequence[Backtest]) -> Task:
    """Tells the task where the target stood as each backtest was trained, and where it stands now."""
    steps, then = ([_before(*each, _LATEST_SHARE)[0] for each in some] for some in (backtests, judged_on))
    return task.grown(np.array(steps), np.mean(then, 0), backtests[-1][2].evaluation.truth)


def pooled(backtests: Sequence[Backtest]) -> tuple[Evaluation, np.ndarray]:
    """The backtests as one evaluation, beside "the same as before"; and how far ahead each row was."""
    parts = [each.evaluation for *_, each in backtests]
    arrays = {name: [getattr(part, name) for part in parts] for name in ("rows", "truth", "estimates", "linear")}
    joined: dict[str, Any] = {name: np.concatenate(own) for name, own in arrays.items() if all(map(len, own))}
    befores = [np.concatenate([_before(*each, share) for each in backtests]) for share in (0, _LATEST_SHARE)]
    task = backtests[-1][2].task
    ahead = [dataset.splitting_times[part.rows] for (dataset, *_), part in zip(backtests, parts, strict=True)]
    blocks = [
        number * _BLOCKS + np.sort(own).searchsorted(own) * _BLOCKS // len(own) for number, own in enumerate(ahead)
    ]
    joined |= {"before": min(befores, key=lambda own: task.misses(joined["truth"], own).mean())}
    joined |= {"groups": np.concatenate(blocks)}
    order = np.argsort(joined["rows"])
    distances = np.concatenate([own - dataset.end for own, (dataset, *_) in zip(ahead, backtests, strict=True)])
    return Evaluation(**{name: array[order] for name, array in joined.items()}, unseen=True), distances[order]


def _before(dataset: Dataset, training: Training, each: Judged, share: float) -> np.ndarray:
    """The mean over the last moment that was learned from, or over the latest share of the rows."""
    times = np.nan_to_num(dataset.splitting_times[dataset.learned], nan=-np.inf)
    latest = dataset.learned[times >= np.quantile(times, 1 - share, method="higher")]
    mean = dataset.preprocessing.task.decode(training.objective.wanted(latest)).mean(0)
    return np.tile(mean, (len(each.evaluation.rows), 1))


def _with_trend(task: Task, dataset: Dataset, graph: Graph, weights: np.ndarray) -> Task:
    """Asks the network what time alone has done: it answers for the latest rows as if they had come earlier."""
    clock, encoder, times = dataset.clock, dataset.preprocessing.encoder, dataset.times(dataset.learned)
    span = _TREND_SHARE * (dataset.end - np.nanmin(times))
    if not span > 0:
        return task
    if encoder.named[clock].field == "date":  # whole years or weeks, so that the cycles cancel
        span = next((round(span / cycle) * cycle for cycle in (_YEAR, 7, 1) if span > 0.75 * cycle), span)
    latest = dataset.learned[times > dataset.end - span]
    cells = dataset.cells(latest[:: 1 + len(latest) // _TREND_ROWS], list(encoder.named))
    shifted = (encoder.inputs({**cells, clock: cells[clock] - steps * span}) for steps in (2, 1, 0))
    estimates = [task.decode(outputs_of(graph, weights, inputs)) for inputs in shifted]
    return task.continued(clock, dataset.end, span, estimates)


def census_of(dataset: Dataset, table: Table) -> Census:
    encoder, task, rows = dataset.preprocessing.encoder, dataset.preprocessing.task, dataset.learned
    targets = [(name, content, table.format_of(name)) for name, content, _ in plain_targets(task)]
    census = Census.take(encoder, targets, dataset.values, rows, dataset.truth[rows], dataset.groups[rows])
    whole = {name: cells.array for name, cells in shaping_of(table).whole.series.items()}
    if len(shaping_of(table).whole.frame) == len(table.frame):  # its texts need not be read again
        whole |= {text.name: dataset.values[text.name] for text in encoder.texts}
    labelled = ~np.any([pd.isna(whole[name]) for name in task.targets], 0)
    return census.with_checksum(encoder, whole, task.truth(whole), np.flatnonzero(labelled))


def familiarity_of(dataset: Dataset, graph: Graph, weights: np.ndarray) -> Familiarity | None:
    """From rows that get no other note, since a gap or a wild cell would stretch what counts as usual."""
    encoder, rng = dataset.preprocessing.encoder, np.random.default_rng(0)
    rows = rng.choice(dataset.learned, min(SAMPLE_ROWS, len(dataset.learned)), replace=False)
    cells = encoder.cells({name: own[rows] for name, own in dataset.values.items()})
    noted = np.zeros(len(rows), bool)
    for part, _, marks in Batch([when for when, _ in encoder.notes])(cells, len(rows)):
        noted[part] |= marks.any(0)
    value, features = encoder.familiar_features(graph, encoder.even)
    features = features if encoder.even else np.sort(rng.permutation(features)[:MOST_FEATURES])
    x = np.concatenate([*features_of(graph, weights, encoder.inputs(cells), value, features)])[~noted]
    common = (x != x[:1]).any(0) & (np.mean(x != 0, 0) >= 0.04) if len(x) else np.zeros(len(features), bool)
    return Familiarity.fit(value, features[common], x[:, common], encoder.even)
