"""Where a forecast is wrong: its backtests beside what happened, and its error by steps ahead."""

from dataclasses import replace

from annstudio.data.series.panel import Panel
from annstudio.model.forecast import Backtest, backtests_of
from annstudio.project.panels import panel_of_run
from annstudio.tasks.forecasts import Forecasts
from annstudio.ui import theme
from annstudio.ui.pages.page import Page
from annstudio.ui.pages.results import forecast_drawings as drawings
from annstudio.ui.pages.results.chart import ChartFigure, Facts
from annstudio.ui.pages.results.section import Figure, in_pairs
from annstudio.ui.pages.results.series_choice import SeriesChoice
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import Choice, column


class Backtests(Page):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._job = document.latest_job(self)
        self._panel: Panel | None = None
        self._task: Forecasts | None = None
        self._tests: list[Backtest] = []
        self.series, self.cut = SeriesChoice(), Choice(name="Cut point", widest=220)
        self.figure, self.errors, self.facts = ChartFigure(self.series, self.cut), ChartFigure(), Facts(figures=True)
        self.figure.chart.setMinimumHeight(270)
        table = Figure("How far off it is", drawings.ERRORS_CAPTION, self.facts, None)
        self.setLayout(column(self.figure, in_pairs(self.errors, table), gap=theme.M))
        self.series.edited.connect(self._choose_series)
        self.cut.edited.connect(self._draw)
        document.closing.connect(self._forget)

    def refresh(self) -> None:
        project, run = self.document.project, self.document.run
        self._forget()
        if project and run and isinstance(task := run.model.task, Forecasts):
            self._task = task
            self.errors.set_drawing(drawings.errors_drawing(task))
            self.facts.set_cells(drawings.error_cells(task))
            self.figure.setVisible(run.has_data_of(project))
            self._job.start(lambda _: panel_of_run(project, run), self._take)

    def _forget(self) -> None:
        self._job.cancel()
        self._panel = None

    def _take(self, panel: Panel | None) -> None:
        self._panel = panel
        self.series.set_panel(panel)
        self._choose_series()

    def _choose_series(self) -> None:
        panel, run = self._panel, self.document.run
        if panel and run and self._task:
            self._tests = backtests_of(self._task, run.evaluation, panel, self.series.value())
            starts = [f"From {panel.calendar.written(test.times[0])}" for test in self._tests]
            chosen = self.cut.currentText()
            self.cut.set_choices(dict(enumerate(starts)))
            self.cut.set_value(starts.index(chosen) if chosen in starts else len(starts) - 1)
            self.cut.setVisible(len(starts) > 1)
            self._draw()

    def _draw(self) -> None:
        if not (self._panel and self._task):
            return
        series = self.series.value()
        if self._tests:
            drawing = drawings.backtest_drawing(self._task, self._panel, series, self._tests[self.cut.value()])
        else:
            why = "This series has too little history for a backtest."
            drawing = replace(drawings.history_drawing(self._panel, series), title="What happened", caption=why)
        self.figure.set_drawing(drawing)
