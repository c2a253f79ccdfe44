"""Giving the next values of a series. Truth and estimates are (forecasts, steps ahead), with NaN where unknown."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import floor, log10
from typing import Any, Self, cast

import numpy as np
from msgspec import field
from msgspec.structs import replace

from annstudio.archive import require, require_array
from annstudio.data.columns import Column
from annstudio.data.reading.cells import quoted
from annstudio.data.series.encoder import ORIGINS, PANEL, Windows
from annstudio.data.series.guess import Guess
from annstudio.data.series.panel import Panel
from annstudio.data.style import Style
from annstudio.data.table import Table
from annstudio.engine.evaluator import Inputs
from annstudio.engine.graph import Graph
from annstudio.engine.terms import Term, term
from annstudio.errors import StudioError
from annstudio.facts import Fact, fact
from annstudio.network.layers.layer import Head
from annstudio.scoring import uncertainty
from annstudio.scoring.evaluation import Evaluation
from annstudio.scoring.findings import Comparison, Findings, Grade
from annstudio.tasks.bands import widths_for
from annstudio.tasks.task import DIFFERENT, LEARNED, Answer, Task
from annstudio.training.learner import Correction, Objective
from annstudio.training.losses import DISTANCES, AbsoluteError, KnownSquaredError, Loss

_SPARSE = 0.3  # the share of zeros from which the likeliest value says little, and the mean is wanted
_SLIGHT = 0.03  # a share of the error that is no difference in practice
_WIDE = 1 / 3  # and one that luck seldom saves
_WILDEST = 20  # spreads
_FEW = 250  # windows


class Forecasts(Task, frozen=True):
    """Its source chooses and fits it, so it suits no table by its targets alone."""

    kind = "forecasts"
    learns = "forecast it"
    linear_model = ""

    ahead: int
    noun: str  # for one step
    season: int  # the steps in the season that the second rival repeats, or 0
    season_name: str
    styles_by_target: tuple[Style, ...]
    positive: bool  # no value was below zero
    sparse: bool
    windows: int  # that it learns from
    trust: float = 0.5  # the share of the network's correction that is made
    cuts: tuple[int, ...] = ()  # the steps that each backtest held back
    unused: tuple[str, ...] = ()  # inputs that are known only afterwards, and foretold nothing
    short: bool = False  # the first backtest had too little history to show the season
    widths: tuple[float, ...] = ()  # of the band on each side, in the guess's spreads
    errors: dict[str, tuple[float, ...]] = field(default_factory=dict)  # by step ahead, for the network and its rivals

    @classmethod
    def suits(cls, table: Table, targets: Sequence[Column]) -> bool:
        return False

    @classmethod
    def of(cls, panel: Panel, seasons: Mapping[str, float], windows: int) -> Self:
        layout, values = panel.layout, panel.values[np.isfinite(panel.values)]
        positions = np.flatnonzero(np.isfinite(panel.values))
        targets = panel.owners[panel.series_at(positions)] % len(layout.targets)
        styles = []
        for place, (_, _, format) in enumerate(layout.targets):
            own = values[targets == place] * (100 if format.percent else 1)
            size = (own.std() or np.abs(own).max() if len(own) else 0) or 1
            styles.append(Style(min(20, max(0, 2 - floor(log10(size)))), format.percent, format.sign))
        # Repeating last week is a harder rival for hours than repeating yesterday, or last year for days.
        name = "week" if "week" in seasons else next(iter(seasons), "")
        names = tuple(target.name for target in layout.targets)
        known = (layout.ahead, layout.calendar.noun, round(seasons.get(name, 0)), name, tuple(styles))
        task = cls(names, *known, bool(values.min() >= 0), bool(np.mean(values == 0) > _SPARSE), windows)
        return task.trusting(np.empty(0), np.empty(0), 0)

    @cached_property
    def head(self) -> Head:
        names = tuple(f"{self.noun} +{step + 1}" for step in range(self.ahead))
        return Head(names, ("linear",), f"the next {self.ahead:,} {self.noun}{'s' * (self.ahead > 1)}")

    @property
    def subjects(self) -> list[str]:
        return list(self.head.names)

    @property
    def style(self) -> Style:
        """For an error, which is averaged over all the targets."""
        return self.styles_by_target[0] if len(set(self.styles_by_target)) == 1 else Style(2)

    @property
    def styles(self) -> list[Style]:
        return [self.style] * self.ahead

    @property
    def rivals(self) -> dict[str, str]:
        words = {"network": "The network", **{name: str(each) for name, each in self._rivals.items()}}
        return {name: each[0].upper() + each[1:] for name, each in words.items()}

    @property
    def _rivals(self) -> dict[str, Fact]:
        season = {"season": fact(f"rival.{self.season_name}", steps=self.season)} if self.season else {}
        return {"last": fact("rival.last", noun=self.noun), **season}

    @property
    def asides(self) -> list[Fact]:
        unused = [fact("forecast.unused", columns=quoted(self.unused, 6))] * bool(self.unused)
        return unused + [fact("forecast.short")] * self.short

    @property
    def method(self) -> list[str]:
        return [
            "The network corrected a first guess by exponential smoothing with drift, seasons and the effects of "
            f"other columns, and {self.trust:.0%} of its correction was made. "
            "It was scored by rolling-origin backtests: the same design was trained without the last "
            f"{', '.join(map(str, self.cuts))} {self.noun}s, and forecast from each later one. The final model learned "
            "from all the history."
        ]

    def truth(self, values: Mapping[str, Any]) -> np.ndarray:
        return values[PANEL].around(values[PANEL].values, values[ORIGINS], 0, self.ahead)

    def is_known(self, truth: np.ndarray) -> np.ndarray:
        return np.isfinite(truth).any(1)

    def strata(self, truth: np.ndarray) -> np.ndarray:
        return np.zeros(len(truth), int)

    def loss(self, graph: Graph, choice: str) -> Loss:
        if choice == "cross_entropy":
            raise StudioError("Cross-entropy is a loss for classes. To forecast, leave the loss automatic.")
        squared = choice == "squared_error" or (self.sparse and choice == "automatic")
        return KnownSquaredError() if squared else DISTANCES.get(choice, AbsoluteError())

    def objective(self, graph: Graph, inputs: Inputs, truth: np.ndarray, loss: str = "automatic") -> Objective:
        return Correction(graph, inputs, cast(Windows, inputs).corrections, self.loss(graph, loss))

    def estimates(self, outputs: list[Term]) -> list[Term]:
        return []

    def answers(self, estimates: list[Term]) -> list[Answer]:
        """None for a single row: see `forecast`."""
        return []

    def forecast(self, guess: Guess, outputs: Term) -> dict[str, Term]:
        """Terms (windows, ahead), by the role of their column."""
        widths = np.array(self.widths or [0.0] * self.ahead)
        made = outputs * self.trust
        ends = {"predicted": made, "low": made - widths, "high": made + widths}
        values = {role: guess.forecast(end) for role, end in ends.items()}
        if not self.positive:
            return values
        return {role: term("where", (value < 0) & ~guess.has_negatives, 0, value) for role, value in values.items()}

    def misses(self, truth: np.ndarray, estimates: np.ndarray) -> np.ndarray:
        return np.nanmean(np.abs(estimates - truth) ** (2 if self.sparse else 1), 1)

    def trusting(self, errors: np.ndarray, corrections: np.ndarray, worth: float) -> Self:
        """With the mean of the shares, each by how well it would have mended the guess's errors (in spreads).

        What a network learns from one stretch of time holds only partly in the next, and less the fewer its windows.
        `worth` is the number of separate cases that the errors amount to.
        """
        known, shares = np.isfinite(errors), np.linspace(0, 1, 21)
        left = np.abs(errors[known].clip(-_WILDEST, _WILDEST) - shares[:, None] * corrections[known])
        losses = np.sqrt(np.square(left).sum(1)) if self.sparse else left.sum(1)
        likelihoods = ((losses.min() + 1e-9) / (losses + 1e-9)) ** worth * np.exp(-shares * (1 + _FEW / self.windows))
        return replace(self, trust=max(0.01, float(shares @ likelihoods / likelihoods.sum())))

    def measured(self, judged: Evaluation, ages: np.ndarray) -> Self:
        """With its errors and its band. `ages` say how many steps ago each forecast was made."""
        errors = {
            name: tuple(self._mean(judged.truth, estimates, 0).tolist())
            for name, estimates in {"network": judged.estimates, **self._rival_estimates(judged)}.items()
        }
        return replace(self, errors=errors, widths=tuple(widths_for(judged, ages).tolist()))

    def assess(self, judged: Evaluation, source: Fact, cautions: tuple[Fact, ...] = ()) -> Findings:
        truth, rivals, measure = judged.truth, self._rival_estimates(judged), "rmse" if self.sparse else "mae"
        score, *theirs = (float(self._mean(truth, each)) for each in (judged.estimates, *rivals.values()))
        misses, power = self.misses(truth, judged.estimates), 0.5 if self.sparse else 1
        reach = np.exp(2 * power * uncertainty.standard_error(misses / (misses.mean() or 1), judged.groups))
        style = self.style if self.style.before or self.style.after else None
        by_season = theirs[1] if self.season else None
        found = Comparison(
            measure, score, float(score / reach), float(score * reach), theirs[0], None, by_season, style
        )
        scores = {measure: score} | {f"{measure}_same_as_{n}": s for n, s in zip(rivals, theirs, strict=True)}

        outcome, hardest, gain = self._outcome(judged, score, theirs)
        named = list(self._rivals.values())
        against = [fact("forecast.rival", score=found.stated(s), rival=n) for s, n in zip(theirs, named, strict=True)]
        result = fact(
            "forecast.result",
            score=found.stated(score),
            span=fact(f"forecast.{'span' if self.ahead > 1 else 'one_step'}", ahead=self.ahead, noun=self.noun),
            count=len(judged.rows),
            source=source,
            against=fact("forecast.both", first=against[0], second=against[1]) if against[1:] else against[0],
        )
        grades: dict[str, Grade] = {"ahead": "good", "unsure": "mixed", "uneven": "mixed", "behind": "poor"}
        verdict = fact(f"forecast.{outcome}", result=result, rival=named[hardest], gain=gain)
        scores[f"{measure}_first_guess"] = alone = float(self._mean(truth, judged.linear))
        judgement = (verdict, fact("forecast.alone", score=found.stated(alone)), *self.asides)
        return Findings(scores, found, grades[outcome], True, len(judged.rows), source, judgement, (), cautions)

    def _outcome(self, judged: Evaluation, score: float, theirs: Sequence[float]) -> tuple[str, int, float]:
        """How it stands to the harder rival, which that is, and the share of that one's error that it saves."""
        power = 2 if self.sparse else 1
        sizes = np.bincount(judged.groups, judged.spreads.mean(1) ** power) / np.bincount(judged.groups).clip(1)
        ours, *others = (  # every series counts alike in these, however large its numbers
            (self.misses(judged.truth, each) / (sizes[judged.groups] + 1e-300)).clip(0, _WILDEST**power)
            for each in (judged.estimates, *self._rival_estimates(judged).values())
        )
        alike = [1 - (ours.mean() / each.mean()) ** (1 / power) if each.any() else 0.0 for each in others]
        leads = [uncertainty.evidence(each - ours, judged.groups) for each in others]
        hardest = int(np.argmin(theirs))
        gain = 1 - score / theirs[hardest] if theirs[hardest] else 0.0
        if gain <= _SLIGHT:
            is_uneven = min(alike) > 2 * _SLIGHT and min(leads) > LEARNED
            return ("uneven", hardest, min(alike)) if is_uneven else ("behind", hardest, gain)
        if min(leads) > (DIFFERENT if gain < _WIDE else 1):
            return "ahead", hardest, gain
        return "unsure", int(np.argmin(leads)), gain

    def check(self, judged: Evaluation | None = None) -> None:
        require(0 < len(self.targets) == len(set(self.targets)) == len(self.styles_by_target), "targets have names")
        for row in (self.widths, *self.errors.values()):
            require(len(row) == self.ahead and np.isfinite(row).all() and min(row) >= 0, "each step has its errors")
        require(self.errors.keys() == self.rivals.keys() and self.season >= 0, "its rivals are known")
        require(0 < self.trust <= 1 <= self.windows, "trust is a share")
        if judged:
            for array in (
                judged.truth,
                judged.before,
                judged.linear,
                judged.spreads,
                *[judged.seasonal] * bool(self.season),
            ):
                require_array(array, judged.estimates.shape, "f")
            require_array(judged.groups, judged.rows.shape, "i", below=len(judged.rows) + 2**31)

    def _rival_estimates(self, judged: Evaluation) -> dict[str, np.ndarray]:
        return {"last": judged.before} | ({"season": judged.seasonal} if self.season else {})

    def _mean(self, truth: np.ndarray, estimates: np.ndarray, axis: int | None = None) -> np.ndarray:
        power = 2 if self.sparse else 1
        total = np.nansum(np.abs(estimates - truth) ** power, axis)
        return (total / np.maximum(1, np.isfinite(truth).sum(axis))) ** (1 / power)
