"""How a student is doing. A goal is never ticked off: it is met while the project holds a run that meets it."""

from collections.abc import Iterable, Iterator, Sequence
from math import isclose, isfinite
from typing import Literal, NamedTuple

from annstudio.engine.graph import Graph
from annstudio.network.network import OUTPUT
from annstudio.project.project import Design
from annstudio.project.runs import Run
from annstudio.project.teaching.script import Goal
from annstudio.project.teaching.steps import Answer, Lesson, Step

Standing = Literal["right", "wrong", "written", "open"]


class Check(NamedTuple):
    """One part of a goal."""

    wanted: str
    found: str = ""
    met: bool | None = None  # None before there is a run to judge


class Attempt(NamedTuple):
    run: Run | None
    checks: list[Check]

    @property
    def met(self) -> bool:
        return self.run is not None and all(check.met for check in self.checks)


class Mark(NamedTuple):
    place: int
    kind: Literal["question", "goal"]
    asked: str
    given: str
    standing: Standing
    remark: str
    run: Run | None = None


def judged(step: Step, run: Run | None) -> Attempt:
    goal = step.script.goal
    assert goal is not None
    wanted = _in_words(goal)
    if run is None:
        return Attempt(None, [Check(words) for words in wanted.values()])
    found = _measures(run)
    checks = [Check(words, *_compared(name, getattr(goal, name), found.get(name))) for name, words in wanted.items()]
    return Attempt(run, checks + [Check(rule, met=False) for rule in _broken_rules(step, goal, run)])


def completes(step: Step, run: Run) -> bool:
    """Whether it is the step's own run, at its end. One that goes on until it is stopped ends anywhere, anyhow."""
    if step.setup.settings.epochs is None:
        return run.has_problem_of(step.setup) and run.design.network.unnamed() == step.setup.network.unnamed()
    return run.finished and run.is_current(step.setup)


def is_attempt(step: Step, run: Run) -> bool:
    """A run that some step set up is not the student's own work."""
    return not run.lesson and run.has_problem_of(step.setup)


def best_attempt(step: Step, runs: Iterable[Run]) -> Attempt:
    """The latest that misses the fewest parts of its goal."""
    attempts = [judged(step, run) for run in runs if is_attempt(step, run)]
    return min(reversed(attempts), key=lambda one: sum(not c.met for c in one.checks), default=judged(step, None))


def standing_of(step: Step) -> Standing:
    """Of its question."""
    question = step.script.question
    if not (question and step.answers and step.answers[-1] != ""):
        return "open"
    return "written" if question.kind == "words" else "right" if question.is_right(step.answers[-1]) else "wrong"


def marks(lesson: Lesson, runs: Sequence[Run]) -> Iterator[Mark]:
    for place, step in enumerate(lesson.steps):
        if question := step.script.question:
            standing, tries = standing_of(step), len(step.answers)
            remarks = {
                "right": "Right at the first try" if tries == 1 else f"Right at try {tries}",
                "wrong": "Not right",
                "written": "For the teacher to mark",
                "open": "Not answered",
            }
            given = ", then ".join(map(written, step.answers))
            yield Mark(place, "question", question.text, given, standing, remarks[standing])
        if step.script.goal:
            best = best_attempt(step, runs)
            asked = "; ".join(_in_words(step.script.goal).values()) or "Train a network"
            given = "; ".join(f"{check.wanted}: {check.found or 'no'}" for check in best.checks if best.run)
            if best.met:
                yield Mark(place, "goal", asked, given, "right", "Goal met", best.run)
            else:
                standing = "wrong" if best.run else "open"
                yield Mark(place, "goal", asked, given, standing, "Goal not met", best.run)


def tally(found: Sequence[Mark]) -> str:
    counts = []
    for kind, words in (("question", "Questions right"), ("goal", "Goals met")):
        if own := [mark.standing for mark in found if mark.kind == kind and mark.standing != "written"]:
            counts.append(f"{words}: {own.count('right')} of {len(own)}.")
    return " ".join(counts)


def written(answer: Answer) -> str:
    return answer if isinstance(answer, str) else f"{answer:.12g}"


def faults(lesson: Lesson) -> Iterator[tuple[int, str]]:
    """What would leave a student stuck, by the place of its step."""
    for place, step in enumerate(lesson.steps):
        if question := step.script.question:
            choices = question.choices
            if not question.text:
                yield place, "Its question has no words yet."
            elif question.kind == "choice" and (len(set(choices)) < max(2, len(choices)) or "" in choices):
                yield place, "Its question needs at least two answers, all filled in and all different."


def _in_words(goal: Goal) -> dict[str, str]:
    words = {}
    if goal.accuracy is not None:
        words["accuracy"] = "Every answer right" if goal.accuracy == 1 else f"At least {100 * goal.accuracy:g}% right"
    if goal.error is not None:
        words["error"] = f"Off by at most {goal.error:,g}"
    if goal.r2 is not None:
        words["r2"] = f"R² of at least {goal.r2:g}"
    for name in _NOUNS:
        if (most := getattr(goal, name)) is not None:
            words[name] = f"At most {most:,} {_NOUNS[name]}{'s' * (most != 1)}" if most else f"No {_NOUNS[name]}s"
    return words | ({"epochs": "By hand, with no training"} if goal.by_hand else {})


_NOUNS = {
    "neurons": "hidden neuron",
    "layers": "hidden layer",
    "weights": "weight",
    "epochs": "epoch",
    "inputs": "input",
}


def _compared(name: str, bound: float, value: float | None) -> tuple[str, bool]:
    if value is None or not isfinite(value):
        return "no score", False
    if name in _NOUNS:
        return f"{value:,}", value <= bound
    met = value <= bound if name == "error" else value + 1e-9 >= bound
    # A near miss gets more digits, so that 94.99% never reads as the 95% that it falls short of.
    digits = 6 if not met and isclose(value, bound, rel_tol=5e-3) else 3
    if name == "accuracy":
        return f"{value:.{digits // 2}%}", met
    return f"{value:,.{digits}g}" if abs(value) < 10**digits else f"{value:,.0f}", met


def _measures(run: Run) -> dict[str, float | None]:
    findings, position, widths = run.model.findings, run.state.position, _hidden_widths(run.model.graph)
    parameters = (parameter for step in run.model.graph.steps for parameter in step.parameters)
    return {
        "accuracy": findings.scores.get("accuracy"),
        "error": findings.comparison.score if findings.comparison.measure in ("rmse", "mae") else None,
        "r2": findings.scores.get("r2"),
        "neurons": sum(widths),
        "layers": len(widths),
        "weights": sum(parameter.size for parameter in parameters if parameter.learned or parameter.is_matrix),
        "epochs": max(position.epoch + (position.row > 0), min(position.step, 1)),
        "inputs": len(run.design.inputs),
    }


def _hidden_widths(graph: Graph) -> list[int]:
    mixing = (step for step in graph.steps if any(parameter.is_matrix for parameter in step.parameters))
    return [step.output.shape.channels for step in mixing if step.owner != OUTPUT]


def _broken_rules(step: Step, goal: Goal, run: Run) -> Iterator[str]:
    """What would make the task an easier one than was set."""
    design, given = run.design, step.setup.design
    if not run.has_problem_of(step.setup):
        yield "The step’s own data and target"
    if goal.inputs is None and not {c.name for c in design.inputs} <= {c.name for c in given.inputs}:
        yield "Only the inputs that the step gives"
    if _test_of(design) != _test_of(given):
        yield "Tested as the step has it"
    if goal.epochs is not None and design.start != given.start:
        yield "No weights from an earlier run"
    if design.settings.members > given.settings.members:
        yield "No more copies than the step has"


def _test_of(design: Design) -> object:
    ahead = design.forecast and design.forecast.ahead
    return design.settings.holdout, design.splitting.by, design.splitting.column, ahead
