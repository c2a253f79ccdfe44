"""The answer for one row: what it is, how sure, and why."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from annstudio.data.new_rows import NewRows
from annstudio.errors import StudioError
from annstudio.insight.explanations import Shapley, shapley
from annstudio.insight.oddities import Oddity, oddities
from annstudio.model.model import Model
from annstudio.tasks.task import Task
from annstudio.ui import theme
from annstudio.ui.widgets import (
    Box,
    Button,
    Card,
    Divider,
    EmptyState,
    Label,
    Notice,
    column,
    number,
    percent,
    scrolling,
    stack,
)
from annstudio.ui.widgets.bars import Bar, Bars

_MOST_CLASSES, _MOST_PUSHES, _MOST_OTHERS = 6, 7, 5


@dataclass(frozen=True)
class Answer:
    model: Model
    cells: dict[str, Any]  # the row that `Model.answer` gives
    target: int  # which one it is about
    shapley: Shapley | None
    others: dict[str, str]  # the answers for any other targets, written
    odd: Sequence[Oddity] = ()
    is_blank: bool = False  # the model takes only texts, and none has been typed

    @classmethod
    def of(cls, whole: Model, model: Model, row: NewRows, target: int, rough: bool) -> "Answer":
        """`model` is one of the parts of the `whole`."""
        cells, why = model.answer(row).to_dict("records")[0], None
        if not model.task.targets:
            return cls(model, cells, target, why, {}, oddities(model, {n: own[0] for n, own in row.values.items()}))
        with suppress(StudioError):  # too many columns to explain
            why = shapley(model, row.values, target=target, rough=rough)
        every = cells if model is whole else whole.answer(row).to_dict("records")[0]
        others = {
            each.subject: (str if each.labels else each.style.written)(every[each.name])
            for each in whole.task.answer_terms
            if each.role == "predicted" and each.subject != model.task.targets[target]
        }
        texts = model.encoder.texts
        is_blank = len(texts) == len(model.encoder.columns) and not any(row.values[text.name][0] for text in texts)
        return cls(model, cells, target, why, others, is_blank=is_blank)


class AnswerCard(Card):
    def __init__(self, turn: Callable[[], object]) -> None:
        self.subject = Label(tint="muted", wrap=True)
        self.turn = Button("What would change the answer?", turn, "link", "arrows-left-right")
        self.figure = Label(style="display", wrap=True, tabular=True)
        self.range, self.note = Label(tint="muted", wrap=True, tabular=True), Notice()
        self.chances, self.shapley = Bars("Probabilities", (0, 1)), Bars("What moved the answer", (-1, 1))
        self._start = Label(style="small", tint="muted", wrap=True, tabular=True)
        self._why = Box(column(theme.XS, Divider(), theme.XS, Label("Why", "heading"), self._start, self.shapley))
        self.others = Label(wrap=True, tabular=True)
        parts = self.subject, self.figure, self.range, self.chances, self.turn, self.others, self.note, self._why
        self._answer = scrolling(column(*parts, None, margin=theme.L))
        self.waiting = EmptyState("chat-text", "No text yet", "The answer will appear here as you type.")
        self._views = stack(self._answer, self.waiting)
        super().__init__(column(self._views))

    def show_answer(self, answer: Answer) -> None:
        task, note = answer.model.task, answer.cells["note"]
        self._views.setCurrentWidget(self.waiting if answer.is_blank else self._answer)
        cells, name = answer.cells, task.targets[answer.target]
        predicted = next(each for each in task.answer_terms if each.name == f"predicted {name}")
        write: Callable[[Any], str] = str if predicted.labels else predicted.style.written
        self.subject.setText(f"Predicted {name}")
        self.figure.setText(write(cells[predicted.name]))
        self.range.setText(task.rule)
        if f"low {name}" in cells:
            ends = f"{write(cells[f'low {name}'])} to {write(cells[f'high {name}'])}"
            self.range.setText(f"90% range: {ends}\nAbout 9 times in 10, the true value is in such a range.")
        self._show_chances({each.subject: cells[each.name] for each in task.answer_terms if each.role == "probability"})
        self.others.setText("\n".join([f"Predicted {n}: {own}" for n, own in answer.others.items()][:_MOST_OTHERS]))
        self.others.setVisible(bool(answer.others))
        encoder = answer.model.encoder
        self.turn.setVisible(bool(predicted.labels) and len(encoder.columns) > len(encoder.texts))
        self.figure.setFont(theme.font("display" if len(self.figure.text()) < 24 else "title", tabular=True))
        self.range.setVisible(bool(self.range.text()))
        self.note.say(note and f"Take this answer with care: {note}.", "warning")
        self._why.setVisible(answer.shapley is not None and not len(encoder.columns) == len(encoder.texts) == 1)
        if answer.shapley:
            self._show_why(answer.shapley, task)

    def _show_chances(self, by_class: dict[str, float]) -> None:
        classes, chances = list(by_class), np.array([*by_class.values()])
        order = np.argsort(-chances, kind="stable")
        few = len(order) <= _MOST_CLASSES  # then each keeps its place, which is easier to follow while sliding
        shown, rest = (np.sort(order) if few else order[:_MOST_CLASSES]), chances[order[_MOST_CLASSES:]]
        bars = [Bar(classes[at], chances[at], chance(chances[at]), int(at)) for at in shown]
        self.chances.set_bars(bars + [Bar("All others", rest.sum(), chance(rest.sum()), "faint")] * (not few))

    def _show_why(self, why: Shapley, task: Task) -> None:
        style = task.styles[why.subject]
        spread = 1.0 if style.percent else 300 * 10.0**-style.decimals  # it is shown to about three digits
        amounts = [(name, amount) for name, amount in why.amounts.items() if abs(amount) >= 5e-4 * spread]
        if len(amounts) > _MOST_PUSHES + 1:
            rest = [amount for _, amount in amounts[_MOST_PUSHES:]]
            amounts[_MOST_PUSHES:] = [(f"{len(rest):,} others", sum(rest))]
        reach = max([spread / 4, *(abs(amount) for _, amount in amounts)])
        bars = []
        for name, amount in amounts:
            size = f"{abs(amount) * 100:.1f} points" if style.percent else number(abs(amount))
            sign, tint = ("+", "joins") if amount > 0 else ("−", "validation")
            bars.append(Bar(name, amount / reach, sign + size, tint, amount=amount))
        self.shapley.set_bars(bars)
        then = (
            "These inputs push it up or down from there (Shapley values):"
            if bars
            else "Change an input to see how it pushes that."
        )
        usual = chance(why.typical) if style.percent and 0 <= why.typical <= 1 else style.written(why.typical)
        self._start.setText(f"With typical values, the {task.subjects[why.subject]} is {usual}. {then}")


def standing_of(model: Model) -> str:
    """Its score, and what that is from."""
    findings = model.findings
    if findings.title:
        return f"It found {findings.headline} among the {findings.rows:,} that it was made from."
    return f"{findings.headline} on {findings.source}"


def chance(share: float) -> str:
    """No network can be certain, so rounding never says that it is."""
    return "> 99.9%" if share > 0.999 else "< 0.1%" if share < 0.001 else percent(share)
