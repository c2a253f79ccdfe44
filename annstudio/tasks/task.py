"""What every task is: plain data, saved with the model, that leads from targets to outputs and back to answers.

Truth is a target as the task holds it, with rows first. Estimates are (..., rows, subjects).
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from msgspec import Struct
from msgspec.structs import replace

from annstudio import limits
from annstudio.data.columns import Column
from annstudio.data.encoder import Cells
from annstudio.data.encodings.encoding import Note
from annstudio.data.labels import Label
from annstudio.data.reading.cells import quoted
from annstudio.data.style import Style
from annstudio.data.table import Table
from annstudio.engine.evaluator import Inputs
from annstudio.engine.graph import Graph
from annstudio.engine.terms import Term, evaluate, term
from annstudio.errors import StudioError
from annstudio.facts import Fact, fact
from annstudio.network.layers.layer import Head
from annstudio.network.network import Network
from annstudio.scoring.evaluation import Evaluation
from annstudio.scoring.findings import Comparison, Findings, Grade
from annstudio.scoring.rivals import against_before, against_linear
from annstudio.tasks.part import Part
from annstudio.training.learner import Objective
from annstudio.training.losses import Loss
from annstudio.training.settings import Settings

# In standard errors. Having learned anything takes more than the usual two, since each left-out row also trains the
# other members, and since the stopping point is chosen on those rows.
LEARNED, DIFFERENT = 2.8, 2.0


class Setting(NamedTuple):
    """What a task is fitted to."""

    table: Table
    columns: Sequence[Column]
    labelled: np.ndarray  # the rows that have every target
    learned: np.ndarray  # those of them that may be learned from
    activation: str  # the Output layer's
    timed: bool  # new rows will come later
    scaled: bool = True  # or else the network is to give the numbers themselves

    @property
    def targets(self) -> list[Column]:
        return [column for column in self.columns if column.role == "target"]


class Answer(NamedTuple):
    """A column of `Model.predict`. With `labels`, its term gives a place among them."""

    role: str  # predicted, probability, low or high; unusualness or unusual
    subject: str  # a target or a class
    term: Term
    style: Style = Style()
    labels: tuple[Label, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.role} {self.subject}" if self.subject else self.role


class Task(Struct, frozen=True, dict=True, tag=True):
    """Subclass it, or one of its kinds, in a file of this package; the window, saved files and exports then know it."""

    kind: ClassVar[str]  # by which the window chooses its views
    learns: ClassVar[str]  # "The network learns to ..."
    linear_model: ClassVar[str]  # the name of the baseline

    targets: tuple[str, ...]

    @classmethod
    def suits(cls, table: Table, targets: Sequence[Column]) -> bool:
        raise NotImplementedError

    @classmethod
    def fit(cls, setting: Setting) -> Self:
        raise NotImplementedError

    @classmethod
    def recipe(cls, table: Table, targets: Sequence[Column], ramps: int) -> tuple[Network, Settings]:
        """The layers for a table, with at most this many ramps, and how fast they learn and how they are held back."""
        raise NotImplementedError

    @property
    def head(self) -> Head:
        raise NotImplementedError

    @property
    def subjects(self) -> list[str]:
        """What each estimate is of, such as "probability of setosa"."""
        raise NotImplementedError

    @property
    def styles(self) -> list[Style]:
        """For each estimate."""
        raise NotImplementedError

    @property
    def parts(self) -> list[Part]:
        """Each is about classes alone, or numbers alone."""
        return [Part(self, slice(0, self.outputs), slice(0, len(self.subjects)))]

    def part_for(self, target: str) -> Part:
        return next(part for part in self.parts if target in part.task.targets)

    @property
    def estimate_answers(self) -> list[Answer]:
        """The column of `Model.predict` that holds each estimate."""
        return [each for each in self.answer_terms if each.role not in ("low", "high") and not each.labels]

    @property
    def aim(self) -> str:
        """It follows "to"."""
        return f"predict {quoted(self.targets)}"

    @property
    def notes(self) -> Sequence[Note]:
        """On an answer, where the encoder's are on a row's cells."""
        return ()

    @property
    def rule(self) -> str:
        """A sentence on how the answer is chosen, if that is not as one would expect."""
        return ""

    @property
    def favours(self) -> np.ndarray:
        """What each probability is in effect multiplied by before the largest is chosen."""
        return np.array(1.0)

    @property
    def spreads(self) -> list[float]:
        """For each estimate, the size of a typical difference."""
        return [1.0] * len(self.subjects)

    @property
    def method(self) -> list[str]:
        """Sentences on whatever else was decided from the data."""
        return []

    def truth(self, values: Mapping[str, Any]) -> np.ndarray:
        raise NotImplementedError

    def is_known(self, truth: np.ndarray) -> np.ndarray:
        """(rows,) marks."""
        raise NotImplementedError

    def strata(self, truth: np.ndarray) -> np.ndarray:
        """(rows,) whole numbers from 0, of which each member should leave out a fair share."""
        raise NotImplementedError

    def loss(self, graph: Graph, choice: str) -> Loss:
        raise NotImplementedError

    def objective(self, graph: Graph, inputs: Inputs, truth: np.ndarray, loss: str = "automatic") -> Objective:
        raise NotImplementedError

    def estimates(self, outputs: list[Term]) -> list[Term]:
        raise NotImplementedError

    def answers(self, estimates: list[Term]) -> list[Answer]:
        raise NotImplementedError

    def chosen(self, probabilities: np.ndarray) -> np.ndarray:
        """(..., rows) class numbers, if it has classes."""
        raise NotImplementedError

    def misses(self, truth: np.ndarray, estimates: np.ndarray) -> np.ndarray:
        """(rows,) squared errors that have no unit."""
        raise NotImplementedError

    def scores(self, judged: Evaluation) -> tuple[dict[str, float], Comparison, float]:
        """With the evidence, in standard errors, that the network is ahead of the linear model."""
        raise NotImplementedError

    def judge(self, judged: Evaluation, comparison: Comparison, **stated: Any) -> tuple[Grade, Fact]:
        """`stated` are the values that every fact of the topic `result` may use."""
        raise NotImplementedError

    def worst_first(self, judged: Evaluation, target: int = 0) -> np.ndarray:
        """Places in the evaluation that are worth looking at."""
        raise NotImplementedError

    def compared(self, truth: np.ndarray, estimates: np.ndarray, target: int = 0) -> dict[str, Any]:
        """Columns that set the truth, first, beside the answer."""
        raise NotImplementedError

    def stated(self, truth: Any) -> str:
        """One row's truth in words."""
        raise NotImplementedError

    def said(self, estimates: np.ndarray) -> str:
        """One row's answer in words."""
        raise NotImplementedError

    def explained(self, estimates: np.ndarray, target: int) -> int:
        """Which of one row's estimates its answer for a target rests on."""
        return target

    @property
    def columns(self) -> set[str]:
        """Those whose cells its answers use, beside the outputs."""
        return set()

    def with_threshold(self, threshold: float) -> Self:
        raise StudioError("A threshold is only for a choice between two classes.")

    def tuned(self, left_out: Evaluation) -> Self:
        """With whatever its estimates and choices take from how it did on the rows that its members left out."""
        return self

    def continued(self, clock: str, end: float, span: float, estimates: list[np.ndarray]) -> Self:
        """With any trend carried on past `end`. The estimates are for the same rows two spans ago, one, and now."""
        return self

    def grown(self, steps: np.ndarray, then: np.ndarray, now: np.ndarray) -> Self:
        """With errors that will be larger than the backtests'.

        `steps` are the mean estimates at each cut, `then` those at the cuts that count, `now` the latest truth.
        """
        return self

    def swinging(self, periods: Sequence[Evaluation], judged: Evaluation) -> Self:
        """With a likely range that allows for how much the backtests' periods differed."""
        return self

    def steadied(self, judged: Evaluation, estimates: np.ndarray, scorers: float) -> Self:
        """With errors that will be smaller, since only so many members scored each row and the model is all of them.

        `estimates` are each member's for some rows.
        """
        return self

    def as_measured(self) -> Self:
        """Without those allowances, for rows that the finished model has answered."""
        return self

    @property
    def asides(self) -> list[Fact]:
        """What a verdict must add about how its score came about."""
        return []

    def calibrated(self, judged: Evaluation, cells: Callable[[np.ndarray], Cells], ahead: np.ndarray | None) -> Self:
        """With its ranges. `cells` gives those of some rows, and `ahead` how long after training each row came."""
        return self

    def check(self, judged: Evaluation | None = None) -> None:
        """Raises ValueError if, as read from a file, it could not have been fitted, or have been judged so."""
        raise NotImplementedError

    @property
    def outputs(self) -> int:
        return len(self.head.names)

    @cached_property
    def estimate_terms(self) -> list[Term]:
        return self.estimates([term("output", index) for index in range(self.outputs)])

    @cached_property
    def answer_terms(self) -> list[Answer]:
        return self.answers(self.estimate_terms)

    @cached_property
    def class_names(self) -> list[str]:
        """Those that it gives a probability for, if any."""
        return [answer.subject for answer in self.answer_terms if answer.role == "probability"]

    def decode(self, outputs: np.ndarray, cells: Cells | None = None) -> np.ndarray:
        """From outputs (..., outputs, rows) to estimates. A column whose cells are not given counts as a gap."""
        given = {name: np.array(np.nan) for name in self.columns} | dict(cells or {})
        by_output = np.moveaxis(outputs, -2, 0).astype(np.float64)
        return np.moveaxis(np.array(evaluate(self.estimate_terms, given, by_output)), 0, -1)

    def assess(self, judged: Evaluation, source: Fact, cautions: tuple[Fact, ...] = ()) -> Findings:
        """`source` says what the evaluation's rows are, such as "unseen rows"."""
        scores, found, lead = self.scores(judged)
        low, high, score, guess = map(found.stated, (found.low, found.high, found.score, found.guess))
        likely = fact("likely.between", low=low, high=high) if judged.unseen else ""
        rows = fact("tested.counted", count=len(judged.rows) + judged.unknown, source=source)
        grade, *judgement = self.judge(judged, found, score=score, guess=guess, likely=likely, rows=rows)
        if not judged.unseen:
            judgement.append(fact("verdict.training"))
        rivals = [against_before(found, found.before)] if found.before is not None else []
        if found.linear is not None:
            rivals.append(against_linear(found, found.linear, int(np.sign(lead)) * (abs(lead) > DIFFERENT)))
        behind = any(beaten for beaten, _ in rivals)
        judgement += [sentence for _, sentence in rivals]
        judgement += self.asides
        if judged.unknown:
            judgement.append(fact("verdict.unknown", count=judged.unknown))
        rows_in_all = len(judged.rows) + judged.unknown
        findings = Findings(scores, found, grade, judged.unseen, rows_in_all, source, tuple(judgement), (), cautions)
        has_catch = behind or not judged.unseen or findings.questions
        return replace(findings, grade="mixed") if grade == "good" and has_catch else findings

    def check_room(self, rows: int) -> None:
        if rows * self.outputs > limits.ANSWERS:
            raise StudioError(
                f"{rows:,} rows with {self.head.gives} make more answers than can be held in memory. "
                f"Use at most {limits.ANSWERS // self.outputs:,} rows at a time."
            )


def no_better(gain: float, judged: Evaluation, result: Fact, hope: Fact | str = "") -> tuple[Grade, Fact]:
    """A score that looks good on a handful of rows needs a word on why it does not count."""
    return "poor", fact(
        f"verdict.{'luck' if gain > 1 and len(judged.rows) < 100 else 'guessing'}", result=result, hope=hope
    )


def nothing_to_learn(cells: pd.Series) -> StudioError:
    return StudioError(f"“{cells.name}” is the same in every row, so there is nothing to learn. Choose another column.")
