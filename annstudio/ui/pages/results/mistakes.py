"""Where it is wrong."""

from functools import partial

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QSizePolicy

from annstudio.insight.listing import listed_rows
from annstudio.project.runs import Run
from annstudio.tasks.classes import Classes
from annstudio.tasks.numbers import Numbers
from annstudio.ui import theme
from annstudio.ui.kinds import DATA_VIEWS, TASK_VIEWS
from annstudio.ui.pages.page import PartPage
from annstudio.ui.pages.results import drawings
from annstudio.ui.pages.results.chart import ChartFigure, Facts
from annstudio.ui.pages.results.confusion import Cell, Confusion
from annstudio.ui.pages.results.pictures import MistakesGallery
from annstudio.ui.pages.results.section import Figure, in_pairs
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import Box, Button, Choice, FrameView, Label, Slider, column, counted, row

_WORST, _MOST_CLASSES = 100, 40
# Finer at the ends, for rare classes.
_THRESHOLDS = np.r_[0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1:100, 99.3, 99.5, 99.7, 99.8, 99.9, 99.95] / 100


class Rows(Figure):
    """The worst rows of a run, or those in one cell of its confusion matrix."""

    def __init__(self, document: Document) -> None:
        self.table, self.back = FrameView("Rows"), Button("Show the worst", kind="link")
        super().__init__("The worst rows", "", self.table, controls=[self.back])
        self._document, self._job = document, document.latest_job(self)
        self.table.verticalHeader().hide()
        self.table.setMinimumHeight(180)
        self.table.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.back.hide()

    def show_run(self, run: Run, cell: Cell | None = None, target: int = 0) -> None:
        project, task = self._document.project, run.model.task
        tables = [t for t in (project.data, project.test) if t] if project and run.has_data_of(project) else []

        def listed(_: object) -> pd.DataFrame:
            places = cell.places(run) if cell else task.worst_first(run.evaluation, target)
            return listed_rows(task, run.evaluation, places if cell else places[:_WORST], tables, target)

        def show(frame: pd.DataFrame) -> None:
            title, caption = (
                "The worst rows",
                TASK_VIEWS[task.kind].worst if len(frame) else "It made no mistakes on these rows.",
            )
            if cell:
                title, caption = cell.title, f"{counted(len(frame), 'row')}, the worst first."
            self.title.setText(title)
            self.caption.setText(caption if tables else f"{caption} Their cells are no longer in the project.")
            self.back.setVisible(bool(cell))
            self.table.set_frame(frame, {frame.columns[0]: "muted", frame.columns[2]: "accent"})

        self._job.start(listed, show)


class ClassMistakes(PartPage):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._job, self._moving = document.latest_job(self), document.latest_job(self)
        self._names: list[str] = []
        self.confusion, self.rows, self.classes = Confusion(), Rows(document), Facts(figures=True)
        self.pictures = MistakesGallery(document)
        self.pictures.setMinimumHeight(540)
        self.pictures.hide()
        self.which = Choice(name="Class of the curves", widest=320)
        self.charts = [ChartFigure() for _ in range(3)]
        self.slider = Slider("Threshold", 0, len(_THRESHOLDS) - 1)
        self.rule = Label(style="small", tint="muted", wrap=True, tabular=True)
        self._threshold = Box(column(row(Label("Threshold", "strong"), self.slider, gap=theme.M), self.rule, gap=2))
        caption = f"{drawings.CONFUSION_CAPTION} Click a cell to see what is in it."
        parts = column(self.confusion, self._threshold, None, gap=theme.M)
        parts.setStretchFactor(self.confusion, 100)
        matrix = Figure("Confusion matrix", caption, parts)
        curves_for = [Label("Curves for", "small", "muted"), self.which]
        self._table = Figure("Class by class", drawings.CLASSES_CAPTION, self.classes, None, controls=curves_for)
        self.setLayout(in_pairs(matrix, Box(column(self.rows, self.pictures)), self._table, *self.charts))
        self.confusion.picked.connect(self._list_rows)
        for listing in (self.rows, self.pictures):
            listing.back.clicked.connect(self.confusion.clearSelection)
        self.which.edited.connect(self.refresh)
        self.slider.edited.connect(self._move_threshold)

    def refresh(self) -> None:
        run = self.run
        if not (run and isinstance(task := run.model.task, Classes)):
            return
        if (names := list(map(str, task.classes))) != self._names:
            self._names = names
            self.which.set_choices(dict(enumerate(names)))
            self.which.set_value(int(len(names) == 2))
        self._threshold.setVisible(len(names) == 2)
        if not (self._moving.active or self.slider.isSliderDown()):
            self.slider.set_value(int(np.abs(_THRESHOLDS - task.threshold).argmin()))
        if not self.slider.isSliderDown():
            self._state_rule(task.threshold)
        which = self.which.value()
        self._job.start(
            lambda _: (task.confusion(run.evaluation), drawings.class_drawings(task, run.evaluation, which)),
            partial(self._show, task),
        )

    def _show(self, task: Classes, found: tuple[np.ndarray, list[drawings.Drawing]]) -> None:
        counts, drawn = found
        self.confusion.set_counts(counts, list(map(str, task.classes)))
        header, *lines = drawings.class_cells(task, counts)
        caption = drawings.CLASSES_CAPTION
        if len(lines) > _MOST_CLASSES:
            lines = [lines[index] for index in np.argsort(counts.diagonal() - counts.sum(1))[:_MOST_CLASSES]]
            caption += f" These are the {_MOST_CLASSES} classes that it misses most."
        self._table.caption.setText(caption)
        self.classes.set_cells([header, *lines])
        for chart, drawing in zip(self.charts, drawn, strict=True):
            chart.set_drawing(drawing)
        self._list_rows()

    def _list_rows(self) -> None:
        run, picked = self.run, self.confusion.cell
        if run and isinstance(task := run.model.task, Classes) and list(map(str, task.classes)) == self._names:
            listings: dict[str, Rows | MistakesGallery] = {"rows": self.rows, "pictures": self.pictures}
            shown = listings[DATA_VIEWS[run.model.encoder.kind].examples]
            for listing in listings.values():
                listing.setVisible(listing is shown)
            shown.show_run(run, Cell(task, *picked) if picked else None)

    def _state_rule(self, threshold: float) -> None:
        self.rule.setText(
            f"It answers “{self._names[-1]}” from a probability of {100 * threshold:.4g}% up. "
            "Lower finds more of them, with more false alarms. This is saved with the model."
        )

    def _move_threshold(self, step: int) -> None:
        if run := self.run:
            self._state_rule(threshold := round(float(_THRESHOLDS[step]), 4))
            self._moving.start(lambda _: [run.with_threshold(threshold)], self.document.rescore)


class NumberMistakes(PartPage):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._job = document.latest_job(self)
        self._targets: tuple[str, ...] = ()
        self.which, self.rows, self.errors = Choice(name="Target", widest=320), Rows(document), Facts(figures=True)
        self.charts = [ChartFigure(self.which), ChartFigure()]
        sizes = Figure("How far off it is", drawings.ERRORS_CAPTION, self.errors, None)
        self.setLayout(in_pairs(self.charts[0], self.rows, self.charts[1], sizes))
        self.which.edited.connect(self.refresh)

    def refresh(self) -> None:
        run = self.run
        if not (run and isinstance(task := run.model.task, Numbers)):
            return
        if run.model.task.targets != self._targets:
            self._targets = run.model.task.targets
            self.which.set_choices(dict(enumerate(self._targets)))
        self.which.setVisible(len(self._targets) > 1)
        which = self.which.value()
        judged = run.evaluation
        self._job.start(
            lambda _: (drawings.error_cells(task, judged), drawings.number_drawings(task, judged, which)), self._show
        )
        self.rows.show_run(run, target=which)

    def _show(self, found: tuple[drawings.Cells, list[drawings.Drawing]]) -> None:
        cells, drawn = found
        self.errors.set_cells(cells if len(cells[0]) <= 4 else [list(line) for line in zip(*cells, strict=True)])
        for chart, drawing in zip(self.charts, drawn, strict=True):
            chart.set_drawing(drawing)
