"""Several targets, among which are classes. Each has a task of its own, and they share all but their Output neurons.

Truth is (rows, targets), with a class as its number. Outputs and estimates are the tasks', one after another.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from msgspec.structs import replace

from annstudio.archive import require, require_array
from annstudio.data.columns import Column
from annstudio.data.encoder import Cells
from annstudio.data.style import Style
from annstudio.data.table import Table
from annstudio.engine.activations import Activate
from annstudio.engine.columns import blocks
from annstudio.engine.evaluator import Inputs
from annstudio.engine.graph import Graph, Value
from annstudio.engine.shapes import Features
from annstudio.engine.terms import Term
from annstudio.errors import StudioError
from annstudio.facts import Fact, fact
from annstudio.network.layers.layer import Head
from annstudio.network.network import Network
from annstudio.scoring import uncertainty
from annstudio.scoring.evaluation import Evaluation
from annstudio.scoring.findings import Comparison, Findings, Grade
from annstudio.tasks.classes import Classes
from annstudio.tasks.numbers import Numbers
from annstudio.tasks.part import Part
from annstudio.tasks.task import Answer, Setting, Task
from annstudio.training.learner import Objective
from annstudio.training.losses import Loss, MeanOfLosses
from annstudio.training.settings import Settings

_MOST_TOLD = 4  # targets in a verdict
_GRADES = ("poor", "mixed", "good")


class Mixed(Task, frozen=True):
    kind = "mixed"
    learns = "give it together with the other targets (multi-task learning)"
    linear_model = "ridge and logistic regression"

    tasks: tuple[Classes | Numbers, ...]  # one for each target

    @classmethod
    def suits(cls, table: Table, targets: Sequence[Column]) -> bool:
        return len(targets) > 1 and Classes.suits(table, targets)

    @classmethod
    def fit(cls, setting: Setting) -> Self:
        def alone(target: Column) -> Classes | Numbers:
            columns = [c if c.role != "target" or c == target else replace(c, role="ignored") for c in setting.columns]
            kind = Classes if Classes.suits(setting.table, [target]) else Numbers
            return kind.fit(setting._replace(columns=columns))

        return cls(tuple(target.name for target in setting.targets), tuple(map(alone, setting.targets)))

    @classmethod
    def recipe(cls, table: Table, targets: Sequence[Column], ramps: int) -> tuple[Network, Settings]:
        return Classes.recipe(table, [target for target in targets if Classes.suits(table, [target])], ramps)

    @cached_property
    def parts(self) -> list[Part]:
        outputs, subjects = blocks(t.outputs for t in self.tasks), blocks(len(t.subjects) for t in self.tasks)
        return list(map(Part, self.tasks, outputs, subjects, range(len(self.tasks))))

    @cached_property
    def head(self) -> Head:
        names = tuple(_in_full(task, name) for task in self.tasks for name in task.head.names)
        gives = f"an answer for each of {len(self.targets):,} targets"
        return Head(names, ("mixed",), gives, tuple(task.head for task in self.tasks))

    @cached_property
    def subjects(self) -> list[str]:
        chances = ([f"probability of {_in_full(task, name)}" for name in task.class_names] for task in self.tasks)
        return [subject for task, own in zip(self.tasks, chances, strict=True) for subject in own or task.subjects]

    @property
    def styles(self) -> list[Style]:
        return [style for task in self.tasks for style in task.styles]

    @cached_property
    def class_names(self) -> list[str]:
        """None, since no one set of classes is the whole answer."""
        return []

    @property
    def rule(self) -> str:
        return " ".join(str(_about(task, task.rule)) for task in self.tasks if task.rule)

    @property
    def method(self) -> list[str]:
        return list(dict.fromkeys(sentence for task in self.tasks for sentence in task.method))

    @property
    def asides(self) -> list[Fact]:
        return [aside for task in self.tasks for aside in task.asides]

    @cached_property
    def columns(self) -> set[str]:
        return set().union(*(task.columns for task in self.tasks))

    def truth(self, values: Mapping[str, Any]) -> np.ndarray:
        return np.column_stack([task.truth(values) for task in self.tasks]).astype(float)

    def is_known(self, truth: np.ndarray) -> np.ndarray:
        return np.all([part.task.is_known(part.truth(truth)) for part in self.parts], 0)

    def strata(self, truth: np.ndarray) -> np.ndarray:
        """By the target that has the rarest class."""
        classes = (part.truth(truth) for part in self.parts if part.task.class_names)
        return min(classes, key=lambda own: np.unique(own, return_counts=True)[1].min())

    def loss(self, graph: Graph, choice: str) -> Loss:
        """The choice is for the numbers."""
        choices = ("automatic" if task.class_names or choice == "cross_entropy" else choice for task in self.tasks)
        return MeanOfLosses([(p.task.loss(graph, own), p.outputs) for p, own in zip(self.parts, choices, strict=True)])

    def objective(self, graph: Graph, inputs: Inputs, truth: np.ndarray, loss: str = "automatic") -> Objective:
        wanted = [_wanted(part.task, inputs, part.truth(truth)) for part in self.parts]
        return Objective(graph, inputs, np.hstack(wanted), self.loss(graph, loss))

    def estimates(self, outputs: list[Term]) -> list[Term]:
        return [estimate for part in self.parts for estimate in part.task.estimates(outputs[part.outputs])]

    def answers(self, estimates: list[Term]) -> list[Answer]:
        return [
            answer._replace(subject=_in_full(part.task, answer.subject)) if answer.role == "probability" else answer
            for part in self.parts
            for answer in part.task.answers(estimates[part.subjects])
        ]

    def misses(self, truth: np.ndarray, estimates: np.ndarray) -> np.ndarray:
        return np.mean([part.task.misses(part.truth(truth), estimates[:, part.subjects]) for part in self.parts], 0)

    def scores(self, judged: Evaluation) -> tuple[dict[str, float], Comparison, float]:
        """The main one is the mean R², which for classes is that of their probabilities (the Brier skill score)."""

        def unexplained(estimates: np.ndarray) -> np.ndarray:
            return np.mean([part.unexplained(judged.truth, estimates) for part in self.parts], 0)

        rows = unexplained(judged.estimates)
        left, (less, more) = float(rows.mean()), uncertainty.mean_factors(rows, judged.groups)
        linear, before = (
            1 - float(unexplained(own).mean()) if len(own) else None for own in (judged.linear, judged.before)
        )
        scores = {"r2": 1 - left}
        for target, part in zip(self.targets, self.parts, strict=True):
            scores |= {f"{name} {target}": score for name, score in part.task.scores(part.judged(judged))[0].items()}
        return scores, Comparison("r2", 1 - left, 1 - left * more, 1 - left * less, 0.0, linear, before), 0.0

    def assess(self, judged: Evaluation, source: Fact, cautions: tuple[Fact, ...] = ()) -> Findings:
        """Each target is judged as it would be alone. Of many, the verdict tells of those that did worst."""
        scores, comparison, _ = self.scores(judged)
        found = [(part.task, part.task.assess(part.judged(judged), source, cautions)) for part in self.parts]
        told = sorted(found, key=lambda each: _GRADES.index(each[1].grade))[:_MOST_TOLD]
        judgement, shared = [], dict[str, Fact]()
        for task, own in (each for each in found if each in told):
            lead, *others = own.judgement
            shared |= {each.key: each for each in others if each.key in ("verdict.training", "verdict.unknown")}
            judgement += [_about(task, lead), *(each for each in others if each.key not in shared)]
        judgement += [fact("mixed.others", count=len(found) - len(told))] * (len(found) > len(told))
        grades = {own.grade for _, own in found}
        grade: Grade = grades.pop() if len(grades) == 1 else "mixed"
        sentences = (*judgement, *shared.values(), fact("mixed.score"))
        return replace(found[0][1], scores=scores, comparison=comparison, grade=grade, judgement=sentences)

    def worst_first(self, judged: Evaluation, target: int = 0) -> np.ndarray:
        return self.tasks[target].worst_first(self.parts[target].judged(judged))

    def compared(self, truth: np.ndarray, estimates: np.ndarray, target: int = 0) -> dict[str, Any]:
        part = self.parts[target]
        return part.task.compared(part.truth(truth), estimates[:, part.subjects])

    def stated(self, truth: np.ndarray) -> str:
        return ", ".join(part.task.stated(part.truth(truth)) for part in self.parts[:6])

    def said(self, estimates: np.ndarray) -> str:
        return self.tasks[0].said(estimates[self.parts[0].subjects])

    def explained(self, estimates: np.ndarray, target: int) -> int:
        part = self.parts[target]
        return int(part.subjects.start + part.task.explained(estimates[part.subjects], 0))

    def with_task(self, task: Task) -> Self:
        """In the place of the one that has its target."""
        return self._of(task if own.targets == task.targets else own for own in self.tasks)

    def with_threshold(self, threshold: float) -> Self:
        choices = [task for task in self.tasks if len(task.class_names) == 2]
        if len(choices) != 1:
            raise StudioError("A threshold is only for a model with just one choice between two classes.")
        return self.with_task(choices[0].with_threshold(threshold))

    def tuned(self, left_out: Evaluation) -> Self:
        return self._of(part.task.tuned(part.judged(left_out)) for part in self.parts)

    def continued(self, clock: str, end: float, span: float, estimates: list[np.ndarray]) -> Self:
        return self._of(
            p.task.continued(clock, end, span, [own[:, p.subjects] for own in estimates]) for p in self.parts
        )

    def grown(self, steps: np.ndarray, then: np.ndarray, now: np.ndarray) -> Self:
        return self._of(p.task.grown(steps[:, p.subjects], then[p.subjects], p.truth(now)) for p in self.parts)

    def swinging(self, periods: Sequence[Evaluation], judged: Evaluation) -> Self:
        return self._of(p.task.swinging([*map(p.judged, periods)], p.judged(judged)) for p in self.parts)

    def steadied(self, judged: Evaluation, estimates: np.ndarray, scorers: float) -> Self:
        return self._of(p.task.steadied(p.judged(judged), estimates[..., p.subjects], scorers) for p in self.parts)

    def as_measured(self) -> Self:
        return self._of(task.as_measured() for task in self.tasks)

    def calibrated(self, judged: Evaluation, cells: Callable[[np.ndarray], Cells], ahead: np.ndarray | None) -> Self:
        return self._of(part.task.calibrated(part.judged(judged), cells, ahead) for part in self.parts)

    def check(self, judged: Evaluation | None = None) -> None:
        require(1 < len(set(self.targets)) == len(self.targets), "targets have their own names")
        require([task.targets for task in self.tasks] == [(name,) for name in self.targets], "each target has a task")
        if judged:
            require_array(judged.truth, (len(judged.rows), len(self.targets)), "f")
        for part in self.parts:
            part.task.check(judged and part.judged(judged))

    def _of(self, tasks: Iterable[Task]) -> Self:
        return replace(self, tasks=tuple(tasks))


def _in_full(task: Task, name: str) -> str:
    """Two targets may have classes of the same name."""
    return f"{task.targets[0]} = {name}" if task.class_names else name


def _about(task: Task, sentence: Fact | str) -> Fact:
    return fact("mixed.about", target=task.targets[0], sentence=sentence)


def _wanted(task: Task, inputs: Inputs, truth: np.ndarray) -> np.ndarray:
    """(rows, outputs), as if the task had a network to itself."""
    alone = Graph(Value(0, Features(task.outputs)))
    alone.apply(Activate("linear"), alone.input)
    return task.objective(alone, inputs, truth).wanted(np.arange(len(truth))).T
