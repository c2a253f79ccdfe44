"""Looks for a better design within a time budget.

1. Some rows are set aside. No candidate sees them, so the winner's score on them owes nothing to the search.
2. The leading design is changed in one way after another, and a change that helps is kept.
3. The leader meets the current design again, with a new split and new weights, in case its lead was luck.
4. The winner, or else the current design, is trained on all the rows, with more copies if there is time.
"""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Literal

import numpy as np
from msgspec import structs

from annstudio.data.quantities import as_numbers
from annstudio.data.split import periods
from annstudio.errors import StudioError
from annstudio.insight.explanations import importances
from annstudio.progress import Progress, silent
from annstudio.project.preprocessing import analysis_of, expected_seconds, preprocessing, split_of
from annstudio.project.project import Design, Project
from annstudio.project.prose.descriptions import change_in_words
from annstudio.project.runs import SET_ASIDE, Run
from annstudio.project.sources import recommended
from annstudio.project.starting import from_random
from annstudio.scoring import uncertainty
from annstudio.scoring.evaluation import Evaluation
from annstudio.search.variations import Variation, variations, without_columns
from annstudio.training.state import History
from annstudio.training.training import Diverged
from annstudio.workflow import Experiment, obstacle

_FEWEST_ROWS, _SMALL_TABLE = 40, 5000
_SET_ASIDE_SHARE = 0.25
_EXPLORING = 0.7  # the share of the time after which no new candidate starts
_AHEAD, _CONFIRMED = 0.8, 1.5  # standard errors
_LEAST_GAIN = 0.005
_CHECKED_AT, _HOPELESS = 0.4, 1.1  # this far through, a loss this many times the leader's ends a candidate
_MOST_REMATCHES, _MOST_MEMBERS = 3, 24
_DRAWS = 200


@dataclass(frozen=True, eq=False)
class Trial:
    design: Design
    change: str  # how it differs from the current design; empty for that itself
    status: Literal["training", "done", "dropped"] = "training"
    error: float = math.inf  # its squared error as a share of the current design's
    headline: str = ""


@dataclass(frozen=True)
class Standing:
    """A moment of the search, safe to hand to another thread."""

    trials: tuple[Trial, ...]  # best first
    leader: Trial | None
    doing: str
    done: float


@dataclass(frozen=True)
class _Outcome:
    trial: Trial
    evaluation: Evaluation
    misses: np.ndarray
    midway_loss: float
    seconds: float
    learned: bool
    experiment: Experiment


class Search:
    """Iterate to search, then take `run`, `improved` and `sentence`. `stop` may be called from any thread."""

    def __init__(self, project: Project, seconds: float) -> None:
        if reason := obstacle(project):
            raise StudioError(reason)
        if project.design.forecast:
            raise StudioError("A forecast has too few backtests to choose a design by. Train it without the search.")
        if project.design.unusual:
            raise StudioError("With no true answers, a search would only find the design that copies best.")
        if not 0 < seconds < math.inf:
            raise StudioError("Give the search a number of seconds above 0.")
        if len(preprocessing(project).rows) < _FEWEST_ROWS:
            raise StudioError(f"With fewer than {_FEWEST_ROWS} rows, no design can be shown to be better than another.")
        project = from_random(project)  # kept weights would favour the design that they come from
        self.project, self.seconds = project, seconds
        self.run: Run | None = None
        self.improved, self.sentence = False, ""
        self._base = _fit_to_compare(project)
        self._trials: list[Trial] = []
        self._leader: _Outcome | None = None
        self._stopped, self._doing, self._started = False, "", 0.0
        self._current_learns = False
        self._slowness = 1.0  # real seconds for each expected one
        self._hidden = np.empty(0, np.intp)

    def stop(self) -> None:
        """Tries nothing more, and finishes with the best so far."""
        self._stopped = True

    def standing(self) -> Standing:
        ranked = sorted(self._trials, key=lambda trial: (trial.status == "dropped", trial.error))
        leader = self._leader.trial if self._leader else None
        return Standing(tuple(ranked), leader, self._doing, min(self._spent / self.seconds, 1))

    def __iter__(self) -> Iterator[None]:
        """Yields every few milliseconds."""
        self._started, current = perf_counter(), self._base
        winner = None
        if 4 * self._cost(current) < self.seconds:
            self._hidden, own_test = _rows_to_hide(replace(self.project, design=current))
            winner = yield from self._contest()
        tried = sum(bool(trial.change) for trial in self._trials)
        others = f"{tried} other design{'s' * (tried != 1)}"
        if winner:
            run = yield from self._finish(self._with_spare_time(winner))
            self.run = replace(run if own_test else run.scored_on(self._hidden, SET_ASIDE), name="Found by the search")
            self.improved = True
            change = change_in_words(self.project.design, run.design)
            self.sentence = f"The best of {others} beat the current one: {change}."
            return
        kept = _with_epochs(self.project)
        design = self._with_spare_time(kept) if tried and self._current_learns else kept
        self.run = yield from self._finish(design)
        if tried:
            copies = f" The time left went into {design.settings.members} copies of it, whose average is steadier."
            self.sentence = f"Nothing beat the current design: of {others} tried, none was clearly better."
            self.sentence += copies * (design != kept)
        else:
            enough = f" Allow at least {math.ceil(12 * self._cost(current))} seconds."
            self.sentence = "There was no time to try another design." + enough * (not self._stopped)

    @property
    def _spent(self) -> float:
        return perf_counter() - self._started

    def _contest(self) -> Generator[None, None, Design | None]:
        self._doing = "Trying designs"
        current = self._leader = yield from self._try(self._base)
        self._current_learns = bool(current and current.learned)
        if current is None:  # it went out of control
            self._leader = yield from self._try(self._recommended())
        if self._leader is None:
            return None
        for design in self._candidates():
            if self._stopped or self._spent > _EXPLORING * self.seconds:
                break
            outcome = yield from self._try(design)
            if outcome and _is_ahead([(outcome, self._leader)], _AHEAD):
                self._leader = outcome
        leader = self._leader
        if leader is current or not leader.learned:
            return None
        if current is None:
            return leader.trial.design
        return leader.trial.design if (yield from self._wins_again(leader, current)) else None

    def _wins_again(self, leader: _Outcome, current: _Outcome) -> Generator[None, None, bool]:
        """The leader's first score is the best of many, so only fresh trainings count."""
        self._doing = "Checking that the lead is not luck"
        pairs = []
        for rematch in range(1, _MOST_REMATCHES + 1):
            ours = yield from self._outcome(leader.trial, rematch)
            theirs = yield from self._outcome(current.trial, rematch)
            if not (ours and theirs):
                return bool(ours)
            if not np.array_equal(ours.evaluation.rows, theirs.evaluation.rows):
                return False
            pairs.append((ours, theirs))
            if self._stopped or self._spent + 6 * (leader.seconds + current.seconds) > self.seconds:
                break
        return _is_ahead(pairs, _CONFIRMED)

    def _candidates(self) -> Iterator[Design]:
        """Changes to whichever design leads at the time: first one at a time, then several at once."""
        rng = np.random.default_rng(self._base.settings.seed)
        changes = variations(
            self._base, any(not column.discrete for column in preprocessing(self.project).encoder.columns)
        )
        yield from self._untried([lambda _: self._recommended()])
        yield from self._untried([self._without_idle_columns])
        for change in changes:
            before = None
            while self._leader is not before:  # a change that helped is made again
                before = self._leader
                yield from self._untried([change])
        for _ in range(_DRAWS):
            yield from self._untried([changes[index] for index in rng.choice(len(changes), rng.integers(1, 4), False)])

    def _untried(self, changes: list[Variation]) -> Iterator[Design]:
        """The leader with these changes, unless that is illegal, has been tried, or would take too long."""
        assert self._leader
        design = self._leader.trial.design
        try:
            for change in changes:
                design = change(design)
        except StudioError:
            return
        if any(design.learns_like(trial.design) for trial in self._trials) or self._stopped:
            return
        cost = self._cost(design)
        to_finish = self._cost(self._base) + 2.4 * max(cost, self._leader.seconds)  # the rematch and the last training
        if self._spent + cost + to_finish < self.seconds:
            yield design

    def _without_idle_columns(self, design: Design) -> Design:
        assert self._leader
        experiment = self._leader.experiment
        if len(design.inputs) < 2:
            return design
        dataset = experiment.dataset
        ranked = importances(experiment.result().model, dataset.values, dataset.truth, dataset.split)
        return without_columns({one.column for one in ranked[1:] if not one.share}, design)

    def _recommended(self) -> Design:
        base = self._base.settings
        design = recommended(self.project)
        return _with(design, members=base.members, holdout=base.holdout, seed=base.seed)

    def _try(self, design: Design) -> Generator[None, None, _Outcome | None]:
        trial = Trial(design, change_in_words(self._base, design))
        self._trials.append(trial)
        outcome = yield from self._outcome(trial)
        self._trials[-1] = outcome.trial if outcome else replace(trial, status="dropped")
        if self._stopped and not outcome:
            self._trials.pop()
        return outcome

    def _outcome(self, trial: Trial, rematch: int = 0) -> Generator[None, None, _Outcome | None]:
        """None if it was dropped. Every candidate has the same split, so that they can be compared row by row."""
        design, started = trial.design, perf_counter()
        design = _with(design, seed=(design.settings.seed + rematch) % 2**31)
        rival = None if rematch else self._leader
        experiment = Experiment(replace(self.project, design=design), without=self._hidden)
        epochs, midway = design.settings.epochs or 0, math.inf
        try:
            for epoch in experiment:
                yield
                if rival and self._stopped:
                    return None
                if midway == math.inf and epoch > _CHECKED_AT * epochs:
                    midway = _least_loss(experiment.training.history)
                    alike = rival and rival.trial.design.settings.loss == design.settings.loss
                    if rival and alike and midway > _HOPELESS * rival.midway_loss:
                        return None
            found = experiment.judged()
        except Diverged:
            return None
        task, evaluation, seconds = found.task, found.evaluation, perf_counter() - started
        if rival and not np.array_equal(evaluation.rows, rival.evaluation.rows):  # fewer columns can make rows alike
            return None
        misses, findings = task.misses(evaluation.truth, evaluation.estimates), task.assess(evaluation, SET_ASIDE)
        if experiment.training.epoch > 0.6 * epochs:
            self._slowness *= (seconds * epochs / experiment.training.epoch / self._cost(design)) ** (
                0.5 if rival else 1
            )
        error = rival.trial.error * misses.mean() / max(rival.misses.mean(), 1e-30) if rival else 1.0
        trial = replace(trial, status="done", error=float(error), headline=findings.headline)
        midway = _least_loss(experiment.training.history) if midway == math.inf else midway  # it stopped early
        return _Outcome(trial, evaluation, misses, midway, seconds, findings.grade != "poor", experiment)

    def _cost(self, design: Design) -> float:
        """The seconds that a trial is expected to take; infinite if it cannot train."""
        project = replace(self.project, design=design)
        seconds = None if obstacle(project) else expected_seconds(project, analysis_of(project))
        return math.inf if seconds is None else seconds * (1 - _SET_ASIDE_SHARE) * self._slowness

    def _with_spare_time(self, design: Design) -> Design:
        """More copies make a steadier model, which needs no trial to show."""
        members, spare = design.settings.members, 0 if self._stopped else self.seconds - self._spent
        for more in range(_MOST_MEMBERS // members * members, members, -members):
            larger = _with(design, members=more)
            if members > 1 and self._cost(larger) / (1 - _SET_ASIDE_SHARE) < spare:
                return larger
        return design

    def _finish(self, design: Design) -> Generator[None, None, Run]:
        self._doing = "Training on all the rows"
        experiment = Experiment(replace(self.project, design=design))
        for _ in experiment:
            yield
        return experiment.result()


def search_project(project: Project, seconds: float, progress: Progress = silent) -> tuple[Run, str]:
    """The best design's run, and a sentence on how the search went."""
    search = Search(project, seconds)
    for _ in search:
        standing = search.standing()
        progress(standing.done, standing.doing)
    assert search.run
    return search.run, search.sentence


def _fit_to_compare(project: Project) -> Design:
    """The current design, judged on every row where that is cheap, since a fifth of a small table tells little."""
    design, shape = _with_epochs(project), preprocessing(project)
    settings = design.settings
    if (
        settings.members * settings.holdout < 0.99
        and len(shape.rows) < _SMALL_TABLE
        and shape.ends.input_shape.kind == "features"
    ):
        return _with(design, members=5, holdout=0.2)
    return _with(design, holdout=settings.holdout or 0.2)


def _with_epochs(project: Project) -> Design:
    return _with(project.design, epochs=project.settings.epochs or recommended(project).settings.epochs)


def _rows_to_hide(project: Project) -> tuple[np.ndarray, bool]:
    """The project's test rows, or its latest, or else a share chosen as its split would choose them."""
    if project.design.clock and not project.test:
        rows = preprocessing(project).rows
        times = as_numbers(project.data.series[project.design.clock].to_numpy())[rows]
        return rows[times >= periods(times, project.design.clock)[-2:][0][0]], False
    design = _with(project.design, members=1, holdout=_SET_ASIDE_SHARE)
    split = split_of(replace(project, design=design), preprocessing(project).task)
    return (split.test, True) if len(split.test) else (split.validation[0], False)


def _is_ahead(pairs: list[tuple[_Outcome, _Outcome]], standard_errors: float) -> bool:
    """Whether the first of each pair beats the second."""
    gains = np.concatenate([theirs.misses - ours.misses for ours, theirs in pairs])
    groups = np.concatenate([ours.evaluation.groups for ours, _ in pairs])
    worthwhile = gains.mean() > _LEAST_GAIN * pairs[0][1].misses.mean()
    return bool(worthwhile) and uncertainty.evidence(gains, groups) > standard_errors


def _least_loss(history: History) -> float:
    return float(history["validation_loss"].min(initial=np.finfo(float).max))


def _with(design: Design, **settings: float | None) -> Design:
    return structs.replace(design, settings=structs.replace(design.settings, **settings))
