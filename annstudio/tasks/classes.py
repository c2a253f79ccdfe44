"""Choosing one of several classes. Truth is (rows,) class numbers, and the estimates are their probabilities."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from msgspec.structs import replace

from annstudio import limits
from annstudio.archive import require, require_array
from annstudio.data.columns import Column
from annstudio.data.encodings import ENCODINGS
from annstudio.data.labels import Label, Lookup, as_label
from annstudio.data.style import Style
from annstudio.data.table import Table
from annstudio.engine.activations import Activate
from annstudio.engine.evaluator import Inputs
from annstudio.engine.graph import Graph
from annstudio.engine.terms import Term, evaluate, term
from annstudio.errors import StudioError
from annstudio.facts import Fact, fact
from annstudio.network.layers import Dense, Dropout, Focus, Input
from annstudio.network.layers.layer import Head
from annstudio.network.network import Network
from annstudio.scoring import metrics, uncertainty
from annstudio.scoring.evaluation import Evaluation
from annstudio.scoring.findings import Comparison, Grade
from annstudio.tasks import rare
from annstudio.tasks.task import DIFFERENT, LEARNED, Answer, Setting, Task, no_better, nothing_to_learn
from annstudio.training.learner import ClassObjective, Objective
from annstudio.training.losses import DISTANCES, ROBUST, CrossEntropy, Loss, PerceptronRule
from annstudio.training.settings import Settings

_POOR_RECALL = 0.5
_LOPSIDED = 1.2  # times an even share
_ROWS_TO_JUDGE_A_CLASS = 5
_LABEL_TYPES: dict[str, Callable[[Any], Label]] = {
    "boolean": lambda label: str(label).lower() == "true",
    "integer": int,
    "string": str,
}


def head_for(classes: Sequence[Label]) -> Head:
    """Two classes share one output, the probability of the second."""
    names, gives = tuple(map(str, classes)), f"the probabilities of {len(classes):,} classes"
    return Head(names[1:], ("sigmoid", "sign"), gives) if len(names) == 2 else Head(names, ("softmax",), gives)


class Classes(Task, frozen=True):
    kind = "classes"
    learns = "choose one of its values (classification)"
    linear_model = "logistic regression"

    classes: tuple[Label, ...]
    threshold: float = 0.5  # the second of two classes is chosen from this probability up
    by_hand: bool = False  # the person set the threshold
    boosts: tuple[
        float, ...
    ] = ()  # with more classes, what each probability is multiplied by before the largest is chosen

    @classmethod
    def suits(cls, table: Table, targets: Sequence[Column]) -> bool:
        return any(ENCODINGS[column.kind].discrete for column in targets)

    @classmethod
    def fit(cls, setting: Setting) -> Self:
        table, (target,) = setting.table, setting.targets
        cells = table.series[target.name].take(setting.labelled)
        found = list(map(as_label, cells.unique()))
        if label_type := table.format_of(cells.name).label_type:  # answers should equal the caller's own column
            found = list(map(_LABEL_TYPES[label_type], found))
        if len(found) < 2:
            raise nothing_to_learn(cells)
        if len(found) > limits.CLASSES or len(found) > max(20, len(cells) / 2):
            raise StudioError(
                f"“{cells.name}” has {len(found):,} different values in {len(cells):,} rows, too many to learn as "
                f"classes: each needs several rows, and there can be at most {limits.CLASSES:,}. Choose another column."
            )
        labels = sorted(found, key=lambda label: (1, label.casefold()) if isinstance(label, str) else (0, label))
        return cls((cells.name,), tuple(labels))

    @classmethod
    def recipe(cls, table: Table, targets: Sequence[Column], ramps: int) -> tuple[Network, Settings]:
        """Classes say less in each row than numbers do, so they get fewer ramps and are held back more."""
        rows, classes = len(table.frame), sum(table.levels(column.name) for column in targets)
        few, middling = classes < 10, 1000 <= rows < 20_000
        first, second = (128, 64) if rows >= (10_000 if few else 2000) else (48, 16 if few else 32)
        layers = Focus(), Dense(first, "silu"), Dropout(0.2 if middling else 0.1), Dense(second, "silu")
        return Network.chain(*layers, first=Input.worth(min(ramps, rows // 150))), Settings(
            learning_rate=0.02 if rows < 1000 else 0.035 if rows < 10_000 else 0.025 if middling else 0.01,
            l1=float(f"{min(0.6 / rows, 2e-7 * rows):.2g}"),
            weight_decay=0.3 if rows < 1000 else 0.1,
        )

    @cached_property
    def head(self) -> Head:
        return head_for(self.classes)

    @property
    def subjects(self) -> list[str]:
        return [f"probability of {label}" for label in self.classes]

    @property
    def styles(self) -> list[Style]:
        return [Style(1, percent=True)] * len(self.classes)

    @property
    def rule(self) -> str:
        if favoured := [f"“{label}”" for label, boost in zip(self.classes, self.boosts, strict=False) if boost > 1]:
            return f"Rare classes are answered a little before they are the likeliest: {', '.join(favoured)}."
        label, share = (
            (self.classes[1], self.threshold)
            if self.threshold < 0.5 or self.by_hand
            else (self.classes[0], 1 - self.threshold)
        )
        return f"The answer is “{label}” when its probability is at least {100 * share:.3g}%." * (share != 0.5)

    @property
    def method(self) -> list[str]:
        return ["The threshold was chosen on the validation rows."] * (bool(self.rule) and not self.by_hand)

    @property
    def favours(self) -> np.ndarray:
        return np.array((self.threshold, 1 - self.threshold) if self.outputs == 1 else self.boosts or 1.0)

    def with_threshold(self, threshold: float) -> Self:
        if self.outputs > 1:
            return super().with_threshold(threshold)
        if isinstance(threshold, str) or not 0 <= threshold <= 1:
            raise StudioError(f"The threshold cannot be {threshold!r}. Give a probability from 0 to 1.")
        return replace(self, threshold=float(threshold), by_hand=True)

    def tuned(self, left_out: Evaluation) -> Self:
        """A rare class that is seldom the likeliest is answered sooner, if its probabilities are good enough."""
        if self.by_hand or not left_out.unseen:
            return self
        boosts = rare.boosts(left_out)
        if self.outputs == 1:
            return replace(self, threshold=boosts[0] / sum(boosts))
        return replace(self, boosts=tuple(boosts) if max(boosts) > 1 else ())

    def truth(self, values: Mapping[str, Any]) -> np.ndarray:
        return Lookup(self.classes)(values[self.targets[0]])

    def is_known(self, truth: np.ndarray) -> np.ndarray:
        return truth >= 0

    def strata(self, truth: np.ndarray) -> np.ndarray:
        return truth

    def loss(self, graph: Graph, choice: str) -> Loss:
        if graph.steps[-1].operation == Activate("sign"):
            return PerceptronRule()
        if choice in ROBUST:
            raise StudioError(f"The {ROBUST[choice].name} is for numbers. To choose a class, leave the loss automatic.")
        return DISTANCES.get(choice, CrossEntropy())

    def objective(self, graph: Graph, inputs: Inputs, truth: np.ndarray, loss: str = "automatic") -> Objective:
        return ClassObjective(graph, inputs, truth, self.loss(graph, loss))

    def estimates(self, outputs: list[Term]) -> list[Term]:
        return [term("subtract", 1, outputs[0]), *outputs] if self.outputs == 1 else outputs

    def answers(self, estimates: list[Term]) -> list[Answer]:
        columns = zip(map(str, self.classes), estimates, self.styles, strict=True)
        predicted = Answer("predicted", self.targets[0], self._choice(estimates), labels=self.classes)
        return [predicted, *(Answer("probability", *column) for column in columns)]

    def chosen(self, probabilities: np.ndarray) -> np.ndarray:
        choice = self._choice([term("output", index) for index in range(len(self.classes))])
        return evaluate([choice], outputs=np.moveaxis(probabilities, -1, 0))[0]

    def _choice(self, probabilities: list[Term]) -> Term:
        if self.outputs == 1:
            return term("where", probabilities[1] < self.threshold, 0, 1)
        boosted = [each * boost for each, boost in zip(probabilities, self.boosts, strict=False)]
        return term("largest", *boosted or probabilities)

    def misses(self, truth: np.ndarray, estimates: np.ndarray) -> np.ndarray:
        """The Brier score."""
        return np.square(estimates).sum(1) - 2 * estimates[np.arange(len(truth)), truth] + 1

    def confusion(self, judged: Evaluation) -> np.ndarray:
        return metrics.confusion(judged.truth, self.chosen(judged.estimates), len(self.classes))

    def scores(self, judged: Evaluation) -> tuple[dict[str, float], Comparison, float]:
        truth, classes = judged.truth, metrics.per_class(self.confusion(judged))
        groups = np.r_[judged.groups, judged.groups.max() + 1 + np.arange(judged.unknown)]

        def right(estimates: np.ndarray) -> np.ndarray:
            return np.r_[self.chosen(estimates) == truth, np.zeros(judged.unknown)]

        scores = {
            "accuracy": float(right(judged.estimates).mean()),
            "balanced_accuracy": float(np.nanmean(classes.recall)),
            "log_loss": metrics.log_loss(truth, judged.estimates),
        }
        if self.outputs == 1 and (sweep := metrics.sweep(truth == 1, judged.estimates[:, 1])):
            scores["auc"] = sweep.auc
        measure, each_row, guess = "accuracy", right, float(classes.rows.max() / len(groups))
        low, high = uncertainty.share_interval(right(judged.estimates), groups)
        if (which := rare.rare_class(judged)) is not None:
            scores |= {
                "recall": float(classes.recall[which]),
                "precision": float(np.nan_to_num(classes.precision[which])),
            }
            measure, groups, guess = "auc", judged.groups, 0.5
            low, high = uncertainty.auc_interval(truth == 1, judged.estimates[:, 1], groups)

            def each_row(estimates: np.ndarray) -> np.ndarray:
                return uncertainty.placements(truth == 1, estimates[:, 1])

        linear, before = (float(each_row(own).mean()) if len(own) else None for own in (judged.linear, judged.before))
        lead = (
            0.0
            if linear is None
            else uncertainty.evidence(each_row(judged.estimates) - each_row(judged.linear), groups)
        )
        score = scores[measure]
        return scores, Comparison(measure, score, min(low, score), max(high, score), guess, linear, before), lead

    def judge(self, judged: Evaluation, comparison: Comparison, **stated: Any) -> tuple[Grade, Fact]:
        truth, chosen, groups = judged.truth, self.chosen(judged.estimates), judged.groups
        classes = metrics.per_class(self.confusion(judged))
        if (rare_one := rare.rare_class(judged)) is not None:
            return rare.judge(judged, chosen, rare_one, self.classes[rare_one], comparison, stated)
        commonest = int(classes.rows.argmax())
        result = fact("result.accuracy", commonest=self.classes[commonest], **stated)
        plain = fact("verdict.plain", result=result)
        if not judged.unseen:  # luck is beside the point: these rows show only how well it fits
            return ("mixed", plain) if comparison.score > comparison.guess else no_better(0, judged, result)
        gain = uncertainty.evidence((chosen == truth).astype(float) - (truth == commonest), groups)
        # Where one class is much the commonest, a model can be useful without being right more often than a guess.
        lopsided = comparison.guess > _LOPSIDED / len(self.classes)
        if uncertainty.agreement(truth, chosen, groups) < LEARNED or (gain < DIFFERENT and not lopsided):
            ranks = self.outputs == 1 and uncertainty.association(truth, judged.estimates[:, 1], groups) > LEARNED
            return no_better(gain, judged, result, fact("verdict.hope") if ranks else "")
        recall = np.where(classes.rows >= min(_ROWS_TO_JUDGE_A_CLASS, classes.rows.max()), classes.recall, np.inf)
        if gain < DIFFERENT:
            key, which = "lopsided", np.where(classes.rows > 0, classes.rows, np.inf).argmin()
        elif recall.min() < _POOR_RECALL:
            key, which = "misses_class" if recall.min() else "loses_class", recall.argmin()
        else:
            return "good", plain
        return "mixed", fact(f"verdict.{key}", result=result, recall=classes.recall[which], label=self.classes[which])

    def worst_first(self, judged: Evaluation, target: int = 0, cell: tuple[int, int] | None = None) -> np.ndarray:
        """The mistakes, or the rows of one (true, chosen) `cell`."""
        chosen = self.chosen(judged.estimates)
        places = np.flatnonzero((judged.truth == cell[0]) & (chosen == cell[1]) if cell else judged.truth != chosen)
        return places[np.argsort(-self.misses(judged.truth[places], judged.estimates[places]), kind="stable")]

    def compared(self, truth: np.ndarray, estimates: np.ndarray, target: int = 0) -> dict[str, Any]:
        labels, chosen = np.array(self.classes, object), self.chosen(estimates)
        sure = (100 * estimates[np.arange(len(truth)), chosen]).round().astype(int)
        return {"Is": labels[truth], "Said": labels[chosen], "% sure": sure}

    def stated(self, truth: Any) -> str:
        return str(self.classes[int(truth)])

    def said(self, estimates: np.ndarray) -> str:
        chosen = self.chosen(estimates)
        return f"{self.stated(chosen)} ({estimates[chosen]:.0%})"

    def explained(self, estimates: np.ndarray, target: int) -> int:
        return int(self.chosen(estimates))

    def check(self, judged: Evaluation | None = None) -> None:
        require(2 <= len(set(self.classes)) == len(self.classes), "there are several classes")
        require(len(self.targets) == 1 and 0 <= self.threshold <= 1, "there is one target, and a threshold")
        require(len(self.boosts) in (0, len(self.classes)) and np.isfinite(self.boosts).all(), "classes have boosts")
        if judged:
            require_array(judged.truth, judged.rows.shape, "i", below=len(self.classes))
