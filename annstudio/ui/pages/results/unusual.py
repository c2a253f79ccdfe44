"""The unusual rows or pictures, the oddest first, and what is odd about the one that is picked."""

from collections.abc import Sequence
from functools import partial
from typing import Any, cast

import numpy as np
from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QSizePolicy

from annstudio.data.pictures import Pictures
from annstudio.data.style import Style
from annstudio.data.table import Table
from annstudio.insight.oddities import oddities
from annstudio.project.runs import Run
from annstudio.tasks.unusual import UNUSUALNESS, Unusual
from annstudio.ui import theme
from annstudio.ui.gallery.grid import PictureGrid, Thumbnail
from annstudio.ui.pages.oddities import OddCells, Rebuilt, judged_thumbnail
from annstudio.ui.pages.page import Page
from annstudio.ui.pages.results.chart import ChartFigure
from annstudio.ui.pages.results.ranking import Ranking, ranking_drawing, sheet_of
from annstudio.ui.pages.results.section import Figure
from annstudio.ui.state.document import Document
from annstudio.ui.storage.exports import save_answers
from annstudio.ui.widgets import Box, Button, FrameView, Label, Slider, column, row
from annstudio.ui.widgets.table import FrameModel, Index, Role

_BY_FEATURES = "\nThis network rebuilds pretrained features, which make no picture. One from scratch rebuilds pixels."
_MOST_LISTED = 5000
_THRESHOLDS = np.r_[1:3:0.05, 3:6:0.25, 6:21].round(2)


class _Marked(FrameModel):
    """The unusual rows have their unusualness and their odd cells marked."""

    odd: Sequence[list[str]] = ()

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role in (Role.ForegroundRole, Role.FontRole) and index.row() < len(self.odd):
            place = index.column()
            if place == 1 or (place > 2 and self._names[place] in self.odd[index.row()]):
                return theme.color("warning") if role == Role.ForegroundRole else theme.font("strong", tabular=True)
        return super().data(index, role)


class UnusualFindings(Page):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._listing, self._explaining, self._moving = (document.latest_job(self) for _ in range(3))
        self._ranking: Ranking | None = None
        self._weights: np.ndarray | None = None  # of the run that is listed
        self._cells = _Marked()
        self.table, self.grid = FrameView("Unusual rows", self._cells), PictureGrid("Unusual pictures", 72)
        self.cells, self.rebuilt, self.chart = OddCells(), Rebuilt(100), ChartFigure()
        self.slider, self.rule = Slider("Threshold", 0, len(_THRESHOLDS) - 1), Label("", "small", "muted", True)
        self.save = Button("Save the ranking…", self._save, "link", "download-simple")
        self.list = Figure("The most unusual", "", Box(column(self.table, self.grid)), controls=[self.save])
        self.why = Figure("", "", self.cells, self.rebuilt, None)
        self.why.setFixedWidth(360)
        self.list.setMinimumHeight(370)
        for view in (self.table, self.grid):
            view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.table.verticalHeader().hide()
        self.table.setSelectionBehavior(self.table.SelectionBehavior.SelectRows)
        threshold = Figure("Threshold", "", self.slider, self.rule, None)
        threshold.caption.setText("Lower finds more, with more false alarms. It is saved with the model.")
        threshold.setFixedWidth(360)
        self._found = Box(row(self.list, self.why, gap=theme.M, grow=self.list))
        self.setLayout(column(self._found, row(self.chart, threshold, gap=theme.M, grow=self.chart), gap=theme.M))
        self.table.selectionModel().currentRowChanged.connect(self._explain_row)
        self.grid.picked.connect(self._explain_picture)
        self.slider.edited.connect(self._move_threshold)
        document.closing.connect(self._forget)

    def _forget(self) -> None:
        self._ranking = None
        self.grid.empty()

    @property
    def _data(self) -> Table | None:
        """That the chosen run ranked, if the project still has it."""
        project, run = self.document.project, self.document.run
        return project.data if project and run and run.has_data_of(project) else None

    def refresh(self) -> None:
        run, data = self.document.run, self._data
        if not (run and isinstance(task := run.model.task, Unusual)):
            return
        self.chart.set_drawing(ranking_drawing(task, run.evaluation))
        if not (self._moving.active or self.slider.isSliderDown()):
            self.slider.set_value(int(np.abs(_THRESHOLDS - task.threshold).argmin()))
        self.rule.setText(f"{task.rule} That makes {task.count(run.evaluation):,} of {len(run.evaluation.rows):,}.")
        by = "the copy that never saw it" if run.evaluation.unseen else "the network that learned from it"
        self.list.caption.setText(f"Each {task.noun} is ranked by {by}. Click one to see what is odd about it.")
        self._found.setVisible(data is not None)
        for rows, pictures in ((self.table, self.grid), (self.cells, self.rebuilt)):
            rows.setVisible(not isinstance(data, Pictures))
            pictures.setVisible(isinstance(data, Pictures))
        if isinstance(data, Pictures):
            self._list_pictures(run, data)
        elif data:
            self._listing.start(lambda _: Ranking.of(run, data, _MOST_LISTED), self._list_rows)

    def _list_rows(self, ranking: Ranking) -> None:
        run, before, self._ranking = ranking.run, self._ranking, ranking
        at = self.table.currentIndex().row() if before and before.run.model.weights is run.model.weights else 0
        self._cells.odd = ranking.unusual
        self.table.set_frame(ranking.frame, {"Row": "muted"}, {"Unusualness": Style(2)})
        self.table.selectRow(int(np.clip(at, 0, len(ranking.places) - 1)))

    def _explain_row(self, index: QModelIndex) -> None:
        if not ((ranking := self._ranking) and index.isValid()):
            return
        at = index.row()

        def show(found: Any) -> None:
            self.why.title.setText(f"What stands out in row {self._cells.text(at, 0)}")
            self.why.caption.setText("With each cell’s share of the unusualness.")
            self.cells.show_oddities(found)

        self._explaining.start(lambda _: oddities(ranking.run.model, ranking.values(at)), show)

    def _list_pictures(self, run: Run, pictures: Pictures) -> None:
        task, order = cast(Unusual, run.model.task), run.model.task.worst_first(run.evaluation)
        rows, unusualness = run.evaluation.rows[order], run.evaluation.estimates[order, UNUSUALNESS]

        def thumbnail(at: int) -> Thumbnail:
            return judged_thumbnail(task, pictures.pixels[rows[at]], unusualness[at], pictures.files[rows[at]])

        same, self._weights = self._weights is run.model.weights and self.grid.count(), run.model.weights
        if same:  # only the threshold has moved
            self.grid.thumbnail = thumbnail
            self.grid.viewport().update()
        else:
            self.grid.show_pictures(pictures.files[rows].tolist(), thumbnail)

    def _explain_picture(self, at: int) -> None:
        if run := self.document.run:
            shown = self.grid.thumbnail(at)
            by_features = bool(run.model.encoder.releases)
            self.why.title.setText("Up close" if by_features else "Beside its reconstruction")
            self.why.caption.setText(shown.file + _BY_FEATURES * by_features)
            self.rebuilt.show_picture(run.model, shown.picture)

    def _move_threshold(self, step: int) -> None:
        if run := self.document.run:
            self._moving.start(lambda _: [run.with_threshold(float(_THRESHOLDS[step]))], self.document.rescore)

    def _save(self) -> None:
        if (run := self.document.run) and (data := self._data):
            save = partial(save_answers, self.document, self, f"{self.document.name} ranked")
            self.document.work("Ranking", lambda _: sheet_of(run, data), save)
