"""Whom to pick: how much of a class the likeliest rows hold, and where picking more stops paying."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QApplication

from annstudio.project.runs import Run
from annstudio.scoring.gains import Gains
from annstudio.tasks.classes import Classes
from annstudio.ui import theme
from annstudio.ui.pages.page import PartPage
from annstudio.ui.pages.results.chart import Chart, ChartFigure, Facts
from annstudio.ui.pages.results.drawings import Cells, Drawing, Series
from annstudio.ui.pages.results.section import Figure, in_pairs
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import Box, Button, Choice, Label, NumberField, Slider, Wrapping, column, number, percent, row

_SHARES = np.linspace(0, 1, 201)
_LISTED = (0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0)
_ROWS_FOR_A_LIFT = 20
_PICKED = "Rows picked, the likeliest first"


def _share(value: float) -> str:
    return f"{number(100 * value)}%"


def gains_drawing(gains: Gains, label: str, share: float) -> Drawing:
    series = [
        Series([0, 1], [0, 1], "guide"),
        Series([0, gains.base, 1], [0, 1, 1], tint="outline", name="A perfect model"),
        Series(_SHARES, gains.recall(_SHARES), name="This model"),
        Series([share], [float(gains.recall(share))], "marks", "validation", f"The top {share:.0%}"),
    ]
    return Drawing("Cumulative gains", "", _PICKED, f"“{label}” rows reached", series, _share, _share, (0, 1))


def lift_drawing(gains: Gains, label: str, share: float) -> Drawing:
    shares = _SHARES[1:][_SHARES[1:] >= min(_ROWS_FOR_A_LIFT / gains.picked[-1], share)]
    lifts = gains.lift(shares)
    series = [
        Series([0, 1], [1, 1], "guide"),
        Series(shares, lifts),
        Series([share], [float(gains.lift(share))], "marks", "validation"),
    ]
    caption = f"How many times as often the picked rows are “{label}” as rows picked at random."
    return Drawing("Lift", caption, _PICKED, "Lift", series, _share, span_up=(0, float(lifts.max())))


def cost_drawing(gains: Gains, false_alarm: float, miss: float) -> Drawing:
    shares, costs = gains.picked / gains.picked[-1], 1000 * gains.costs(false_alarm, miss)
    cut = gains.cut(gains.cheapest(false_alarm, miss))
    # With a rare class, picking all can cost so much that the part that matters would be a sliver.
    shown = _SHARES * shares[np.flatnonzero(costs <= max(2 * costs[0], costs[cut]))[-1]]
    line = np.interp(shown, shares, costs)
    series = [
        Series(shown, line),
        Series([shares[cut]], [costs[cut]], "marks", "validation", "Where to stop"),
    ]
    return Drawing(
        "Cost of mistakes", "", _PICKED, "Cost for 1,000 rows", series, _share, span_up=(0, float(line.max()))
    )


def gains_cells(gains: Gains, label: str) -> Cells:
    lines = [
        [
            _share(share),
            percent(gains.threshold(share)),
            percent(float(gains.recall(share))),
            percent(lift * gains.base),
            f"{lift:.1f}",
        ]
        for share in _LISTED
        if share * gains.picked[-1] >= _ROWS_FOR_A_LIFT / 2
        for lift in [float(gains.lift(share))]
    ]
    return [["Top", "Probability from", "Reached", f"Are “{label}”", "Lift"], *lines]


class Picking(PartPage):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._job, self._setting = document.latest_job(self), document.latest_job(self)
        self._names: list[str] = []
        self.gains: Gains | None = None
        self.which, self.share = Choice(name="Class to look for", widest=200), Slider("Top share", 1, 99)
        self.false_alarm, self.miss = NumberField(1e-9, log=True), NumberField(1e-9, log=True)
        self.top, self.saving, self._missed = (
            Label(wrap=True),
            Label(wrap=True),
            Label("Missing one costs", tint="muted"),
        )
        self.charts, self.lift, self.table = (
            [Chart("Cumulative gains"), Chart("Cost of mistakes")],
            ChartFigure(),
            Facts(figures=True),
        )
        self.use = Button("Use this threshold", self._use, help="The model will answer by it, here and in its exports")
        self.share.set_value(10)
        for field, name in ((self.false_alarm, "Cost of a wasted pick"), (self.miss, "Cost of a miss")):
            field.setAccessibleName(name)
            field.edited.connect(self._draw)
        copies = [
            Button("Copy the sentence", partial(self._copy, label), "icon", "copy") for label in (self.top, self.saving)
        ]
        slider = row(Label("Pick the top", tint="muted"), self.share, gap=theme.M)
        wasted = Box(row(Label("A wasted pick costs", tint="muted"), self.false_alarm, None))
        costs = Wrapping(wasted, Box(row(self._missed, self.miss, None)), gap=theme.L)
        sentences = [row(label, copy, grow=label) for label, copy in zip((self.top, self.saving), copies, strict=True)]
        top = Figure(
            "The likeliest first",
            "Cumulative gains. The dashed line is picking at random.",
            column(slider, sentences[0], self.charts[0], grow=self.charts[0]),
            controls=[Label("Looking for", "small", "muted"), self.which],
        )
        cost = Figure(
            "Where to stop",
            "Give the cost of each kind of mistake, in any one unit.",
            column(costs, sentences[1], self.charts[1], grow=self.charts[1]),
            controls=[self.use],
        )
        self.setLayout(
            in_pairs(
                top, cost, self.lift, Figure("Gains table", "The same figures, for some usual cuts.", self.table, None)
            )
        )
        self.which.edited.connect(self._choose_class)
        self.share.edited.connect(self._draw)

    def refresh(self) -> None:
        run = self.run
        if not (run and isinstance(task := run.model.task, Classes)):
            return
        if (names := list(map(str, task.classes))) != self._names:
            rows = np.bincount(run.evaluation.truth, minlength=len(names))[::-1]
            self._names = names
            self.which.set_choices(dict(enumerate(names)))
            self.which.set_value(len(names) - 1 - int(np.where(rows, rows, np.inf).argmin()))  # the rarest
            self.miss.set_value(None)
        which, judged = self.which.value(), run.evaluation
        self._job.start(lambda _: Gains.of(judged.truth == which, judged.estimates[:, which]), self._take)

    def _choose_class(self) -> None:
        self.miss.set_value(None)
        self.refresh()

    def _take(self, gains: Gains) -> None:
        self.gains = gains
        if self.miss.value() is None:  # costs at which picking all and picking none are about as bad
            self.false_alarm.set_value(1)
            self.miss.set_value(float(f"{(1 - gains.base) / gains.base if 0 < gains.base < 1 else 1:.1g}"))
        self._draw()

    def _costs(self) -> tuple[float, float]:
        return self.false_alarm.value() or 1.0, self.miss.value() or 1.0

    def _draw(self) -> None:
        if not ((gains := self.gains) and (run := self.run)):
            return
        label, share, findings = self._names[self.which.value()], self.share.value() / 100, run.model.findings
        basis = f" Measured on {len(run.evaluation.rows):,} {findings.source}."
        self.top.setText(f"{gains.top(share, label)}{basis}")
        self.saving.setText(str(gains.saving(*self._costs(), label)))
        self.charts[0].set_drawing(gains_drawing(gains, label, share))
        self.charts[1].set_drawing(cost_drawing(gains, *self._costs()))
        self.lift.set_drawing(lift_drawing(gains, label, share))
        self.table.set_cells(gains_cells(gains, label))
        self.use.setVisible(len(self._names) == 2)
        self.use.setEnabled(getattr(run.model.task, "threshold", None) != self._threshold(gains))

    def _threshold(self, gains: Gains) -> float:
        """For the second class, as the model holds it."""
        own = gains.cheapest(*self._costs())
        return own if self.which.value() else min(1.0, 1 - own + 1e-12)

    def _use(self) -> None:
        if (run := self.run) and self.gains:
            self._setting.start(partial(_with_threshold, run, self._threshold(self.gains)), self.document.rescore)

    def _copy(self, label: Label) -> None:
        cautions = self.document.model.cautions if self.document.model else []
        QApplication.clipboard().setText(" ".join([label.text(), *cautions]))


def _with_threshold(run: Run, threshold: float, _: object) -> list[Run]:
    return [run.with_threshold(threshold)]
