"""How a finished model does on new rows whose true answers are known, beside what it promised."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import hypot
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from annstudio.data.new_rows import MissingColumns, NewRows, align
from annstudio.data.reading.cells import quoted
from annstudio.engine.evaluator import outputs_of
from annstudio.engine.terms import evaluate
from annstudio.errors import StudioError
from annstudio.facts import Fact, fact
from annstudio.progress import Progress, silent
from annstudio.scoring import uncertainty
from annstudio.scoring.evaluation import Evaluation
from annstudio.scoring.findings import Comparison, Findings, Grade
from annstudio.tasks.task import DIFFERENT, Task

if TYPE_CHECKING:
    from annstudio.model.model import Model

_FEWEST_ROWS, _ENOUGH_ROWS = 5, 200
_HELD = 0.87  # a 90% range that surely holds less often than this has failed
_LEAN = 0.3  # of the typical error
_VAGUE = 0.5  # an interval that reaches this far from the promise towards guessing cannot confirm it


class NoTruth(StudioError):
    """The rows do not hold what the model predicts."""


@dataclass(frozen=True, repr=False)
class Check:
    findings: Findings  # on the new rows
    promised: Comparison
    now: Comparison  # by the same measure
    outcome: str  # worse, better, holds or unsure
    remarks: tuple[Fact, ...]
    moves: tuple[Fact, ...]
    held: dict[str, float]  # for each target with a range, the share of rows that lay within it
    learned: int  # how many of the rows it was made from
    task: Task
    evaluation: Evaluation  # its rows are places among those that were given

    @property
    def scores(self) -> dict[str, float]:
        return dict(self.findings.scores)

    @property
    def drift(self) -> list[str]:
        return [str(move.values["column"]) for move in self.moves]

    @property
    def verdict(self) -> str:
        lead, *rest = map(str, self.remarks)
        return " ".join([lead, self.findings.verdict, *rest, *map(str, (*self.moves, *self.findings.cautions))])

    @property
    def grade(self) -> Grade:
        failed = any(
            remark.key in ("check.range_failed", "check.leans", "check.all_learned") for remark in self.remarks
        )
        doubtful = failed or self.outcome == "unsure" or self.findings.questions or self.findings.grade == "poor"
        return "poor" if self.outcome == "worse" else "mixed" if doubtful else "good"

    def against(self, other: "Check", names: tuple[str, str] = ("The first model", "the second")) -> str:
        """Which of two models did better on the rows that both were checked on, and whether that could be luck."""
        rows = np.intersect1d(self.evaluation.rows, other.evaluation.rows)
        if self.task.targets != other.task.targets or self.task.kind != other.task.kind:
            raise StudioError("The two models predict different things, so they cannot be compared.")
        if len(rows) < _FEWEST_ROWS:
            raise StudioError("Too few of these rows are new to both models for them to be compared.")
        ours, theirs = (check.evaluation.only(rows) for check in (self, other))
        first, second = (check.task.scores(own)[1] for check, own in ((self, ours), (other, theirs)))
        lead = uncertainty.evidence(_merits(self.task, ours, first) - _merits(other.task, theirs, second), ours.groups)
        told = {"first": names[0], "second": names[1], "count": len(rows)}
        scores = {"ours": first.headline, "theirs": second.stated(second.score)}
        return str(
            fact(
                f"compared.{'level' if abs(lead) < DIFFERENT else 'ahead' if lead > 0 else 'behind'}", **told, **scores
            )
        )

    def __repr__(self) -> str:
        return f"<Check: {self.verdict}>"


def checked(
    model: "Model", rows: NewRows, mapping: Mapping[str, str] | None = None, progress: Progress = silent
) -> Check:
    encoder, census, task = model.encoder, model.census, model.task.as_measured()
    given = _true_values(model, rows, mapping)
    labelled = ~np.any([pd.isna(given[name]) for name in task.targets], 0)
    if np.count_nonzero(labelled) < _FEWEST_ROWS:
        raise NoTruth(f"A check needs at least {_FEWEST_ROWS} rows with a value for {quoted(task.targets)}.")
    truth, cells = task.truth(given), encoder.cells(rows.values, progress)
    places, remarks, unseen = np.flatnonzero(labelled), [], True
    learned = census.learned(encoder, {name: own[places] for name, own in cells.items()}, truth[places])
    if old := len(places[learned]):
        unseen = len(places) - old >= _FEWEST_ROWS
        places = np.delete(places, learned) if unseen else places
        remarks.append(fact("check.some_learned" if unseen else "check.all_learned", count=old))
    share = census.share_learned(encoder, {n: own[places] for n, own in cells.items()}, truth[places]) * unseen
    known = places[task.is_known(truth[places])]
    if len(known) < _FEWEST_ROWS:
        raise NoTruth(f"Hardly any {quoted(task.targets)} in these rows is one that the model has learned.")
    moves = census.drift(encoder, {name: own[places] for name, own in cells.items()}, model.findings.rows)
    cells = {name: own[known] for name, own in cells.items()}
    outputs = outputs_of(model.graph, model.weights, encoder.inputs(cells, progress), progress).astype(float)
    groups = np.arange(len(known)) // round(census.per_subject)  # a subject's rows usually stand together
    estimates, is_new = task.decode(outputs, cells), unseen and not share
    judged = Evaluation(known, truth[known], estimates, is_new, groups, unknown=len(places) - len(known))
    source = fact("tested.new" if is_new else "tested.training", noun=encoder.noun)
    findings = task.assess(judged, source, model.findings.cautions)
    held, on_ranges = _ranges(task, judged, cells, outputs)
    then, now = _alike(model.findings, findings)
    outcome = outcome_of(then, now, findings.rows < min(model.findings.rows, _ENOUGH_ROWS)) if unseen else "unsure"
    if share and outcome != "worse":  # they cannot be told apart, and only flatter it
        outcome, remarks[:0] = "unsure", [fact("check.partly_learned", share=max(0.1, round(share, 1)))]
    elif unseen:
        remarks[:0] = [fact(f"check.{outcome}", now=now.headline, then=then.stated(then.score)), *on_ranges]
    return Check(findings, then, now, outcome, tuple(remarks), tuple(moves), held, old, task, judged)


def _true_values(model: "Model", rows: NewRows, mapping: Mapping[str, str] | None) -> dict[str, Any]:
    if not model.task.targets:
        raise NoTruth(f"This model is made to {model.task.aim}, so it has no true answers to be checked against.")
    try:
        return align(model.encoder.labels_in(rows, model.task.targets), model.expected_targets, mapping).values
    except MissingColumns as lack:
        raise NoTruth(
            f"To check the model, the rows need the true {quoted(lack.missing)} in a column of that name."
        ) from None


def _alike(promised: Findings, found: Findings) -> tuple[Comparison, Comparison]:
    """By one measure, though a class may have become rare since, or ceased to be."""
    then, now = promised.comparison, found.comparison
    if now.measure == then.measure:
        return then, now
    measure, reach = then.measure if then.measure in found.scores else "accuracy", (then.high - then.low) / 2

    def about(own: Findings) -> Comparison:
        score, room = own.scores[measure], reach * (promised.rows / own.rows) ** 0.5
        return Comparison(measure, score, max(0, score - room), min(1, score + room), then.guess)

    return about(promised), about(found)


def outcome_of(then: Comparison, now: Comparison, few: bool) -> str:
    """Both scores are uncertain, so they differ only if they are further apart than their intervals allow."""
    lower, upper = sorted((then, now), key=lambda own: own.score)
    sign = -1 if then.measure in ("rmse", "mae") else 1
    if upper.score - lower.score > hypot(upper.score - upper.low, lower.high - lower.score) + 1e-9:
        return "better" if sign * (now.score - then.score) > 0 else "worse"
    worst = now.high if sign < 0 else now.low
    return "unsure" if few and sign * (then.score - worst) > _VAGUE * abs(then.score - then.guess) else "holds"


def _ranges(task: Task, judged: Evaluation, cells: Any, outputs: np.ndarray) -> tuple[dict[str, float], list[Fact]]:
    """How often each range held, and whether the answers have come to lean one way."""
    ends, held, remarks = {answer.name: answer.term for answer in task.answer_terms}, {}, []
    for which, name in enumerate(task.targets):
        if f"low {name}" not in ends:
            continue
        low, high = evaluate([ends[f"low {name}"], ends[f"high {name}"]], cells, outputs)
        truth, subject = judged.truth[:, which], task.part_for(name).subject_of(name)
        within, errors = (low <= truth) & (truth <= high), judged.estimates[:, subject] - truth
        held[name] = float(within.mean())
        remarks.append(range_remark(name, within, judged.groups))
        if abs(uncertainty.evidence(errors, judged.groups)) > 3 and abs(errors.mean()) > _LEAN * np.sqrt(
            np.square(errors).mean()
        ):
            way, size = (
                fact("check.high" if errors.mean() > 0 else "check.low"),
                task.styles[subject].written(abs(errors.mean())),
            )
            remarks.append(fact("check.leans", target=name, way=way, size=size))
    return held, remarks


def range_remark(target: str, within: np.ndarray, groups: np.ndarray) -> Fact:
    failed = uncertainty.share_interval(within, groups)[1] < _HELD
    return fact("check.range_failed" if failed else "check.range_held", target=target, share=float(within.mean()))


def _merits(task: Task, judged: Evaluation, comparison: Comparison) -> np.ndarray:
    """(rows,), whose mean rises with the main score."""
    if comparison.measure == "auc":
        return uncertainty.placements(judged.truth == 1, judged.estimates[:, 1])
    if comparison.measure == "accuracy":
        return (task.chosen(judged.estimates) == judged.truth).astype(float)
    return -np.mean([part.unexplained(judged.truth, judged.estimates) for part in task.parts], 0)
