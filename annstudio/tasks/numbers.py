"""Giving one or several numbers. Truth and estimates are (rows, targets), in their own units."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from math import floor, log10
from typing import Any, Self

import numpy as np
from msgspec.structs import replace

from annstudio.archive import require, require_array
from annstudio.data.columns import Column
from annstudio.data.encoder import Cells
from annstudio.data.encodings import ENCODINGS
from annstudio.data.evidence.skew import log_shift
from annstudio.data.quantities import as_numbers
from annstudio.data.style import Style
from annstudio.data.table import Table
from annstudio.engine.evaluator import Inputs
from annstudio.engine.graph import Graph
from annstudio.engine.terms import Term, evaluate, term
from annstudio.errors import StudioError
from annstudio.facts import Fact, fact
from annstudio.network.layers import Dense, Focus, Input
from annstudio.network.layers.layer import Head
from annstudio.network.network import Network
from annstudio.scoring import metrics, uncertainty
from annstudio.scoring.evaluation import Evaluation
from annstudio.scoring.findings import Comparison, Grade
from annstudio.tasks.amounts import Amount
from annstudio.tasks.ranges import range_ahead, range_for
from annstudio.tasks.task import DIFFERENT, LEARNED, Answer, Setting, Task, no_better, nothing_to_learn
from annstudio.training.learner import Objective
from annstudio.training.losses import DISTANCES, Loss, SquaredError
from annstudio.training.settings import Settings

_CALIBRATING_ROWS = 20_000
_STRATA, _MOST_STATED = 10, 6
_BEYOND_LUCK = 0.9  # an R² that noise does not reach, even on the fewest rows
_WEAK = 0.3  # an R² at which the error is still five sixths of a guess's
_LEAST_GROWTH, _MOST_GROWTH = 1.1, 3.0
_LEAST_STEADYING, _MOST_STEADYING = 0.02, 0.25  # of R², and of the squared error
_SLIGHT = 0.03  # a share of the squared error that is no difference in practice, however certain


class Numbers(Task, frozen=True):
    kind = "numbers"
    learns = "give it (regression)"
    linear_model = "ridge regression"

    amounts: tuple[Amount, ...]
    clock: str = ""  # the column along which trends go on and ranges widen...
    end: float = 0.0  # ...from here
    swing: tuple[float, float] = (1.0, 1.0)  # the likely squared error of a later period, over the stated one

    @classmethod
    def suits(cls, table: Table, targets: Sequence[Column]) -> bool:
        return not any(ENCODINGS[column.kind].discrete for column in targets)

    @classmethod
    def fit(cls, setting: Setting) -> Self:
        table, rows, amounts = setting.table, setting.learned, []
        for target in setting.targets:
            values = as_numbers(table.series[target.name].to_numpy())[rows]
            if not np.ptp(values):
                raise nothing_to_learn(table.series[target.name])
            free = setting.scaled and setting.activation == "automatic"
            shift = log_shift(table, setting.columns, target, rows) if free else None
            amount = Amount.fit(values, table.format_of(target.name), setting.activation, shift, setting.timed)
            amounts.append(amount if setting.scaled else replace(amount, centre=0.0, spread=1.0, least=None, most=None))
        return cls(tuple(target.name for target in setting.targets), tuple(amounts))

    @classmethod
    def recipe(cls, table: Table, targets: Sequence[Column], ramps: int) -> tuple[Network, Settings]:
        rows = len(table.frame)
        widths, first = (48, 16) if rows < 10_000 else (128, 64), Input.worth(min(ramps, rows // 60))
        # At these rates, many plain ReLUs would die.
        network = Network.chain(Focus(), *(Dense(width, "leaky_relu") for width in widths), first=first)
        rate = 0.014 if rows < 1000 else 0.035 if rows < 10_000 else 0.025 if rows < 20_000 else 0.01
        return network, Settings(learning_rate=rate, weight_decay=0.05)

    @cached_property
    def head(self) -> Head:
        return Head(
            self.targets, ("linear", "sigmoid", "relu"), f"{len(self.targets):,} number{'s' * (len(self.targets) > 1)}"
        )

    @property
    def subjects(self) -> list[str]:
        return [f"predicted {target}" for target in self.targets]

    @property
    def styles(self) -> list[Style]:
        return [amount.style for amount in self.amounts]

    @property
    def spreads(self) -> list[float]:
        return [amount.size for amount in self.amounts]

    @property
    def method(self) -> list[str]:
        logged = (name for name, amount in zip(self.targets, self.amounts, strict=True) if amount.shift is not None)
        trend = ["The trend that it had learned is carried on past the latest row."] * any(
            a.slope for a in self.amounts
        )
        return [*(f"“{name}” is skewed, so its logarithm is learned." for name in logged), *trend]

    @cached_property
    def columns(self) -> set[str]:
        curves = (curve for amount in self.amounts if amount.range for curve in amount.range.sizes)
        return {self.clock, *(curve.column for curve in curves)} - {""}

    def truth(self, values: Mapping[str, Any]) -> np.ndarray:
        return np.stack([as_numbers(np.asarray(values[target])) for target in self.targets], 1)

    def is_known(self, truth: np.ndarray) -> np.ndarray:
        return np.isfinite(truth).all(1)

    def strata(self, truth: np.ndarray) -> np.ndarray:
        return np.quantile(truth[:, 0], np.arange(1, _STRATA) / _STRATA).searchsorted(truth[:, 0])

    def loss(self, graph: Graph, choice: str) -> Loss:
        if choice == "cross_entropy":
            raise StudioError("Cross-entropy is a loss for classes. To predict numbers, use mean squared error.")
        return DISTANCES.get(choice, SquaredError())

    def objective(self, graph: Graph, inputs: Inputs, truth: np.ndarray, loss: str = "automatic") -> Objective:
        scaled = [
            (each.level(values) - each.centre) / each.spread for each, values in zip(self.amounts, truth.T, strict=True)
        ]
        return Objective(graph, inputs, np.stack(scaled, 1, dtype=np.float32), self.loss(graph, loss))

    def estimates(self, outputs: list[Term]) -> list[Term]:
        since = term("where", (now := term("cell", self.clock)) > self.end, now - self.end, 0) if self.clock else None
        return [amount.estimate(output, since) for amount, output in zip(self.amounts, outputs, strict=True)]

    def answers(self, estimates: list[Term]) -> list[Answer]:
        answers = [Answer("predicted", *own) for own in zip(self.targets, estimates, self.styles, strict=True)]
        for (_, target, estimate, style, _), amount in zip(list(answers), self.amounts, strict=True):
            answers += [
                Answer(role, target, end, style)
                for role, end in zip(("low", "high"), amount.ends(estimate), strict=False)
            ]
        return answers

    def band(self, target: int, estimates: np.ndarray) -> list[np.ndarray]:
        """The ends of the range, if there is one, for rows whose columns do nothing to its width."""
        ends = self.amounts[target].ends(term("output", 0))
        return evaluate(ends, dict.fromkeys(self.columns, np.array(np.nan)), [estimates])

    def tuned(self, left_out: Evaluation) -> Self:
        def unbiased(amount: Amount, truth: np.ndarray, estimates: np.ndarray) -> Amount:
            wanted = amount.shift is not None and truth.sum() > 0 and estimates.sum() > 0
            return replace(amount, factor=amount.factor * float(truth.sum() / estimates.sum())) if wanted else amount

        return replace(self, amounts=tuple(map(unbiased, self.amounts, left_out.truth.T, left_out.estimates.T)))

    def continued(self, clock: str, end: float, span: float, estimates: list[np.ndarray]) -> Self:
        """Only a trend that has held through both spans goes on, at the slower of its two paces."""

        def sloped(amount: Amount, by_span: np.ndarray) -> Amount:
            earlier, later = np.diff(amount.level(by_span).mean(1)) / span
            return replace(amount, slope=float(min(earlier, later, key=abs)) if earlier * later > 0 else 0.0)

        return replace(
            self,
            amounts=tuple(map(sloped, self.amounts, np.moveaxis(np.array(estimates), -1, 0))),
            clock=clock,
            end=end,
        )

    def grown(self, steps: np.ndarray, then: np.ndarray, now: np.ndarray) -> Self:
        def scaled(amount: Amount, path: np.ndarray, was: float) -> Amount:
            steady = amount.least == 0 and amount.most is None and (np.diff(path) > 0).all()  # a cycle is no growth
            growth = min(path[-1] / was, _MOST_GROWTH) if steady and 0 < _LEAST_GROWTH * was < path[-1] else 1
            return replace(amount, growth=float(growth))

        return replace(self, amounts=tuple(map(scaled, self.amounts, np.vstack([steps, now.mean(0)]).T, then)))

    def swinging(self, periods: Sequence[Evaluation], judged: Evaluation) -> Self:
        stated, *errors = (self.misses(own.truth, own.estimates).mean() ** 0.5 + 1e-9 for own in (judged, *periods))
        low, high = uncertainty.next_period(np.array(errors) / stated) if len(errors) > 1 else (1, 1)
        return replace(self, swing=(min(1.0, low**2), max(1.0, high**2)))

    def steadied(self, judged: Evaluation, estimates: np.ndarray, scorers: float) -> Self:
        """A member's squared error is the mean's plus their variance (Krogh and Vedelsby, 1995).

        They agree more on the rows that they learned from than on new ones, so this errs on the modest side.
        """
        errors, sizes = metrics.errors(judged.truth, judged.estimates).rmse, np.array(self.spreads)
        gains = (estimates / sizes).var(0, ddof=1).mean(0) * (1 / scorers - 1 / len(estimates))
        shares = np.minimum(gains / np.square(errors / sizes + 1e-9), _MOST_STEADYING) * (gains >= _LEAST_STEADYING)
        amounts = (
            replace(own, steadying=float(1 - share) ** 0.5) for own, share in zip(self.amounts, shares, strict=True)
        )
        return replace(self, amounts=tuple(amounts))

    def as_measured(self) -> Self:
        return replace(
            self, amounts=tuple(replace(a, growth=1.0, steadying=1.0) for a in self.amounts), swing=(1.0, 1.0)
        )

    @property
    def asides(self) -> list[Fact]:
        named = zip(self.targets, self.amounts, strict=True)
        grown = [fact("verdict.grown", target=name, growth=own.growth) for name, own in named if own.growth > 1]
        less = 1 - float(np.mean([amount.steadying for amount in self.amounts]))
        return grown + [fact("verdict.steadied", share=less)] * (less > 0)

    def errors(self, truth: np.ndarray, estimates: np.ndarray, own: bool = False) -> metrics.Errors:
        """At the size that the targets have grown to; and if they are its `own`, as the members' mean will err."""
        growth, steadying = np.array([(amount.growth, amount.steadying) for amount in self.amounts]).T
        estimates = estimates + own * (1 - steadying) * (truth - estimates)
        return metrics.errors(truth * growth, estimates * growth)

    def calibrated(self, judged: Evaluation, cells: Callable[[np.ndarray], Cells], ahead: np.ndarray | None) -> Self:
        places = np.arange(0, len(judged.rows), 1 + len(judged.rows) // _CALIBRATING_ROWS)

        def ranged(amount: Amount, truth: np.ndarray, estimates: np.ndarray) -> Amount:
            levels = amount.level(estimates)
            errors = (amount.level(truth) - levels) * (amount.growth if amount.shift is None else 1)
            if ahead is not None and (later := ahead > 0).mean() > 0.5:
                return replace(amount, range=range_ahead(errors[later], ahead[later], self.clock, self.end))
            return replace(amount, range=range_for(levels[places], errors[places], cells(judged.rows[places])))

        return (
            replace(self, amounts=tuple(map(ranged, self.amounts, judged.truth.T, judged.estimates.T)))
            if judged.unseen
            else self
        )

    def misses(self, truth: np.ndarray, estimates: np.ndarray) -> np.ndarray:
        return np.square((estimates - truth) / self.spreads).mean(1)

    def scores(self, judged: Evaluation) -> tuple[dict[str, float], Comparison, float]:
        """Several targets have different units, so their main score is the mean R²."""
        truth, single = judged.truth, len(self.targets) == 1
        errors = self.errors(truth, judged.estimates, own=True)
        scores = {name: float(values.mean()) for name, values in errors._asdict().items()}
        if not single:
            for name, values in errors._asdict().items():
                scores |= {f"{name} {target}": float(value) for target, value in zip(self.targets, values, strict=True)}
        misses = self.misses(truth, judged.estimates)
        (less, more), lead = uncertainty.mean_factors(misses, judged.groups), 0.0
        less, more = min(less, self.swing[0]), max(more, self.swing[1])
        linear, before = (
            float(getattr(self.errors(truth, own), "rmse" if single else "r2").mean()) if len(own) else None
            for own in (judged.linear, judged.before)
        )
        if len(judged.linear):
            rival_misses = self.misses(truth, judged.linear)
            # A few wild rows can hide a steady lead in the squares; the plain sizes of the errors still show it.
            squared, plain = (uncertainty.evidence(rival_misses**p - misses**p, judged.groups) for p in (1, 0.5))
            lead = max(squared, plain, key=abs) if squared * plain > 0 else squared
            lead *= bool(abs(rival_misses.mean() - misses.mean()) > _SLIGHT * misses.mean())
        if single:
            rmse, guess = scores["rmse"], float(self.errors(truth, truth.mean(0)).rmse[0])
            style = self.styles[0] if self.styles[0].after or self.styles[0].before else None
            return (
                scores,
                Comparison("rmse", rmse, rmse * less**0.5, rmse * more**0.5, guess, linear, before, style),
                lead,
            )
        left = 1 - scores["r2"]
        return scores, Comparison("r2", scores["r2"], 1 - left * more, 1 - left * less, 0.0, linear, before), lead

    def judge(self, judged: Evaluation, comparison: Comparison, **stated: Any) -> tuple[Grade, Fact]:
        r2 = self.errors(judged.truth, judged.estimates, own=True).r2
        pairs = zip(judged.truth.T, judged.estimates.T, strict=True)
        signs = np.array([uncertainty.association(truth, estimates, judged.groups) for truth, estimates in pairs])
        learned = ((r2 > 0) & (signs > LEARNED)) | (r2 > _BEYOND_LUCK) if judged.unseen else r2 > 0.01
        if len(judged.before):  # the average of later rows is not known beforehand, so it is no fair rival
            ours, theirs = (self.misses(judged.truth, own) ** 0.5 for own in (judged.estimates, judged.before))
            learned |= uncertainty.evidence(theirs - ours, judged.groups) > DIFFERENT
        result = fact(f"result.{comparison.measure}", r2=r2[0], **stated)
        if not learned.any():
            return no_better(float((signs * (r2 > 0.1)).max()), judged, result)
        if not learned.all():
            return "mixed", fact("verdict.misses_target", result=result, target=self.targets[learned.argmin()])
        if r2.mean() < _WEAK:
            return "mixed", fact("verdict.weak", result=result)
        return "good", fact("verdict.plain", result=result)

    def worst_first(self, judged: Evaluation, target: int = 0) -> np.ndarray:
        return np.argsort(-np.abs(judged.estimates - judged.truth)[:, target], kind="stable")

    def compared(self, truth: np.ndarray, estimates: np.ndarray, target: int = 0) -> dict[str, Any]:
        decimals = 3 - floor(log10(self.spreads[target]))
        actual, predicted = truth[:, target], estimates[:, target].round(decimals)
        return {"Actual": actual, "Predicted": predicted, "Error": (predicted - actual).round(decimals)}

    def stated(self, truth: np.ndarray) -> str:
        return ", ".join(style.written(value) for style, value in zip(self.styles[:_MOST_STATED], truth, strict=False))

    def said(self, estimates: np.ndarray) -> str:
        return self.stated(estimates[:1])

    def check(self, judged: Evaluation | None = None) -> None:
        require(0 < len(self.targets) == len(set(self.targets)), "targets have their own names")
        for _, amount in zip(self.targets, self.amounts, strict=True):
            amount.check()
        require(np.isfinite([self.end, *self.swing]).all() and min(self.swing) >= 0, "time is finite")
        if judged:
            require_array(judged.truth, judged.estimates.shape, "f")
