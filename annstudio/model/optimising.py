"""Finding the inputs that best meet a goal, or the smallest change to a row that meets it."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from annstudio.errors import StudioError
from annstudio.facts import Fact, fact
from annstudio.model.answer_sheet import beside
from annstudio.model.ensemble import Estimates
from annstudio.model.evolution import Tried, evolve
from annstudio.model.goals import Goal, goals_of
from annstudio.model.space import Space, Total
from annstudio.progress import Progress, silent

if TYPE_CHECKING:
    from annstudio.model.model import Model

_SUGGESTIONS = 4
_POPULATION, _FIRST_LOOK = 96, 1024
_GENERATIONS, _PRODUCTS = (25, 120), 4e9
_SUPPORTED = 0.97  # strangeness, just short of what earns a note
_FIRM = 20  # times the breach of a condition
_HOMELY = 0.01  # a pull towards usual values, so that an input which does nothing is not pushed to an end
_APART = 0.25  # of an influential input's range
_EACH_CHANGE = 0.25  # changing one more input is as bad as moving one by this much of its range
_MISSED = 0.1  # standard deviations from a given value
_STRANGE, _GAINS = 0, slice(1, None)  # the measures of a point


def best_inputs(
    model: "Model",
    goal: Any,
    limits: Mapping[str, Any],
    fixed: Mapping[str, Any],
    total: Total | None,
    start: Any = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    if not model.task.targets:
        raise StudioError(f"This model is made to {model.task.aim}, so it has no goal to find the best inputs for.")
    if not model.encoder.columns:
        raise StudioError("The best inputs can be found only for a model that answers from the columns of one row.")
    goals = goals_of(model, goal)
    row = None if start is None else _one_row(model, start)
    if row is not None:  # a gap, a time, a text, or a value that it does not know is not for changing
        stays = [
            c
            for c in model.encoder.columns
            if getattr(c, "held", False)
            or c.field == "text"
            or not c.read([row[c.name]])[0] >= (0 if c.discrete else -np.inf)
        ]
        fixed = {c.name: row[c.name] for c in stays if c.name not in limits} | dict(fixed)
    space = Space(model.encoder, model.census, limits, fixed, total)
    if len(model.encoder.texts) == len(model.encoder.columns):
        raise StudioError("This model answers from text alone, and it cannot write one.")
    if not space.free:
        raise StudioError("Every input is fixed, so there is nothing to choose. Leave at least one free.")
    search = _Best(model, space, goals) if row is None else _Nearest(model, space, goals, row)
    frame = space.frame(search.suggestions(progress))
    return beside(frame, model.predict(frame))


def remarks_on(model: "Model", goal: Any, answers: pd.DataFrame, passing: bool = False) -> list[Fact]:
    """What must be said beside suggestions, beyond their notes. A smallest change may be `passing` its value."""
    if not len(answers):
        return [fact("best.none")]
    remarks = []
    for own in goals_of(model, goal):
        if own.way != "class":
            name, style = own.target, model.task.styles[own.subject]
            best, (low, high) = answers[f"predicted {name}"].iloc[0], model.census.extremes.get(name, (-np.inf, np.inf))
            if own.way == "value" and not passing and abs(best - own.value) > _MISSED * own.size:
                remarks.append(fact("best.missed", target=name, value=style.written(own.value)))
            if not low <= best <= high:
                remarks.append(fact(f"best.{'above' if best > high else 'below'}", target=name))
    return remarks


def _one_row(model: "Model", given: Any) -> dict[str, Any]:
    read = model.read(given.to_dict() if isinstance(given, pd.Series) else given)
    if len(read.original) != 1:
        raise StudioError(f"Give one row to start from, not {len(read.original):,}.")
    return {name: values[0] for name, values in read.values.items()}


class _Search:
    def __init__(self, model: "Model", space: Space, goals: list[Goal]) -> None:
        self.model, self.space, self.goals, self.rng = model, space, goals, np.random.default_rng(0)
        self.spans = np.maximum(space.high - space.low, 1e-300)
        products = _POPULATION * (len(model.weights) * model.graph.products + 2000 * len(model.encoder.columns))
        self.generations = int(np.clip(min(_PRODUCTS / products, 30 + 6 * len(space.free)), *_GENERATIONS))

    def gains(self, found: Estimates) -> list[np.ndarray]:
        return [goal.gain(found) for goal in self.goals]

    def measured(self, points: np.ndarray) -> Tried:
        found = Estimates.of(self.model, self.space.cells(points))
        return Tried(points, np.nan_to_num(np.stack([found.strangeness, *self.gains(found)], 1), nan=-1e9))

    def differences(self, points: np.ndarray, point: np.ndarray) -> np.ndarray:
        """As shares of each column's range. Another label is all of it."""
        return np.where(self.space.discrete, points != point, np.abs(points - point) / self.spans)

    def best_of(self, pool: Tried, score: Any, tried: Any, generations: int) -> Tried:
        fittest = pool.take(np.argsort(-score(pool), kind="stable")[:_POPULATION])
        return evolve(self.space, fittest, tried, score, generations, self.rng)


class _Best(_Search):
    def suggestions(self, progress: Progress) -> np.ndarray:
        pool = self._tried(self.space.draw(_FIRST_LOOK, self.rng))
        self._allowed, self._ideal = _SUPPORTED, np.full(len(self.goals), -np.inf)
        if pool.measures[:, _STRANGE].min() > _SUPPORTED:  # the conditions may leave nothing that the data supports
            homely = self.best_of(pool, lambda own: -own.measures[:, _STRANGE], self._tried, self.generations // 2)
            least, pool = homely.measures[0, _STRANGE], Tried.joined(pool, homely)
            self._allowed = _SUPPORTED if least < _SUPPORTED else least + _SUPPORTED / 2
        chosen = self.best_of(pool, self._score, self._tried, self.generations).take(np.arange(1))
        weights = self._influence(chosen.points[0])
        for done in range(1, _SUGGESTIONS):
            progress(done / _SUGGESTIONS, "Looking for the best inputs")
            score = partial(self._apart_score, chosen.points, weights)
            best = self.best_of(pool, score, self._tried, self.generations // 2).take(np.arange(1))
            supported = best.measures[0, _STRANGE] <= self._allowed / _SUPPORTED
            if supported and self._crowding(chosen.points, weights, best)[0] < 0.1 * _APART:
                chosen = Tried.joined(chosen, best)
        return chosen.points[np.argsort(-self._score(chosen), kind="stable")]

    def _tried(self, points: np.ndarray) -> Tried:
        return self.measured(self.space.snapped(points))

    def _score(self, tried: Tried) -> np.ndarray:
        """By the distance from the best that each goal has reached alone, so that none is given up for another."""
        strange, gains = tried.measures[:, _STRANGE], tried.measures[:, _GAINS]
        reached = gains[strange <= max(self._allowed, strange.min())].max(0)
        self._ideal = np.maximum(
            self._ideal, [0.0 if goal.way == "value" else own for goal, own in zip(self.goals, reached, strict=True)]
        )
        shortfall = np.sqrt(np.square(np.maximum(self._ideal + 0.1 - gains, 0)).sum(1))
        return -shortfall - _HOMELY * strange - _FIRM * np.maximum(strange - self._allowed, 0)

    def _apart_score(self, chosen: np.ndarray, weights: np.ndarray, tried: Tried) -> np.ndarray:
        return self._score(tried) - _FIRM * self._crowding(chosen, weights, tried) / _APART

    def _crowding(self, chosen: np.ndarray, weights: np.ndarray, tried: Tried) -> np.ndarray:
        distances = [(self.differences(tried.points, point) * weights).max(1) for point in chosen]
        return np.maximum(_APART - np.min(distances, 0), 0)

    def _influence(self, point: np.ndarray) -> np.ndarray:
        """From 0 to 1 for each column. A suggestion that differs only in what does not matter is no other choice."""
        width, steps = len(point), np.linspace(self.space.low, self.space.high, 5 if len(point) < 200 else 2)
        steps = np.where(self.space.discrete, steps.round(), steps)
        points = np.where(np.eye(width, dtype=bool), steps[:, None], point).reshape(-1, width)
        effects = np.ptp(self.measured(points).measures[:, _GAINS].reshape(len(steps), width, -1), axis=0).max(1)
        shares = effects / effects.max() if effects.any() else np.ones(width)
        return np.where(shares < 0.15, 0, np.minimum(1, 2 * shares))


class _Nearest(_Search):
    """Each suggestion changes another set of inputs. There is none if no supported row meets the goal."""

    def __init__(self, model: "Model", space: Space, goals: list[Goal], row: dict[str, Any]) -> None:
        super().__init__(model, space, goals)
        if any(goal.way in ("max", "min") for goal in goals):
            raise StudioError("For the smallest change to a row, give the class or the value that it should reach.")
        own = Estimates.of(model, model.encoder.cells({name: [value] for name, value in row.items()}))
        self._origin, self._allowed = space.point(row), max(_SUPPORTED, 1.2 * own.strangeness[0])
        self._signs = [np.sign(goal.value - own.values[0, goal.subject]) for goal in goals]
        snapped = space.snapped(np.nan_to_num(self._origin[None]))[0]
        self._may_stay = np.isfinite(self._origin) & space.admits(self._origin)
        self._home = np.where(self._may_stay, self._origin, snapped)

    def gains(self, found: Estimates) -> list[np.ndarray]:
        """From 0 up where the goal is met, with room for half of what the members disagree on."""
        margins = []
        for goal, sign in zip(self.goals, self._signs, strict=True):
            own, doubt = found.values[:, goal.subject], found.disagreement[:, goal.subject] / 2
            if goal.way == "value":
                margins.append((sign * (own - goal.value) - doubt) / goal.size)
            else:
                task, _, classes, _ = self.model.task.part_for(goal.target)
                wary = found.values[:, classes] * task.favours
                ours = wary[:, goal.subject - classes.start] * own / (own + doubt + 1e-12)
                rival = np.delete(wary, goal.subject - classes.start, 1).max(1)
                margins.append(np.log((ours + 1e-12) / (rival + 1e-12)) / 2 - 0.01)
        return margins

    def suggestions(self, progress: Progress) -> np.ndarray:
        drawn = self.space.draw(_FIRST_LOOK, self.rng)
        few = self.rng.random(drawn.shape).argsort(1) < self.rng.choice(
            [1, 1, 1, 2, 2, 3, 6, drawn.shape[1]], (len(drawn), 1)
        )
        pool = self._tried(np.vstack([self._home, np.where(few, drawn, self._home)]), 0)
        found, barred = [], np.zeros((0, len(self._home)), bool)
        for done in range(_SUGGESTIONS):
            progress(done / _SUGGESTIONS, "Looking for the smallest change")
            score = partial(self._score, barred)
            best = self.best_of(pool, score, self._tried, self.generations * 2 // 3).take(np.arange(1))
            if self._breach(barred, best)[0] > 0:
                break
            found.append(best)
            barred = np.vstack([barred, best.points != self._home])
        if not found:
            return np.empty((0, len(self._home)))
        chosen = Tried.joined(*found)
        return chosen.points[np.argsort(-self._score(barred[:0], chosen), kind="stable")]

    def _tried(self, points: np.ndarray, undoing: float = 0.1) -> Tried:
        stays = (points == self._home) | (
            self.rng.random(points.shape) < undoing * self.rng.random((len(points), 1)) * 2
        )
        return self.measured(self.space.snapped(np.where(stays, self._home, points), stays & self._may_stay))

    def _breach(self, barred: np.ndarray, tried: Tried) -> np.ndarray:
        """A change that only adds to an earlier suggestion is barred."""
        repeats = ((tried.points != self._home)[:, None] | ~barred).all(2).any(1)
        unmet = np.maximum(-tried.measures[:, _GAINS], 0).sum(1)
        return unmet + np.maximum(tried.measures[:, _STRANGE] - self._allowed, 0) + 100 * repeats

    def _score(self, barred: np.ndarray, tried: Tried) -> np.ndarray:
        changes, breach = self.differences(tried.points, self._home), self._breach(barred, tried)
        size = (np.where(self.space.discrete, changes / 4, changes) + _EACH_CHANGE * (changes > 0)).sum(1)
        return -size - _FIRM * breach - (breach > 0)
