"""The page itself: the verdict, and tabs for all that lies behind it."""

from functools import partial

from PySide6.QtWidgets import QScrollArea, QWidget

from annstudio.ui import theme
from annstudio.ui.kinds import TASK_VIEWS
from annstudio.ui.pages.notes import Notes
from annstudio.ui.pages.page import NoModel, Page
from annstudio.ui.pages.questions import Questions
from annstudio.ui.pages.results.backtests import Backtests
from annstudio.ui.pages.results.finder import DesignSearch
from annstudio.ui.pages.results.mistakes import ClassMistakes, NumberMistakes
from annstudio.ui.pages.results.picking import Picking
from annstudio.ui.pages.results.reasons import Reasons
from annstudio.ui.pages.results.report import save_report
from annstudio.ui.pages.results.runs import Runs
from annstudio.ui.pages.results.section import Figure, restore_design
from annstudio.ui.pages.results.splitting import SplitControls
from annstudio.ui.pages.results.unusual import UnusualFindings
from annstudio.ui.pages.results.verdict import Verdict
from annstudio.ui.state.document import Document
from annstudio.ui.storage.exports import ExportButton
from annstudio.ui.widgets import (
    Box,
    Button,
    Card,
    Choice,
    Divider,
    Label,
    Notice,
    Offers,
    Tabs,
    column,
    restyle,
    row,
    scrolling,
)

TABS = {
    "mistakes": "Where it is wrong",
    "unusual": "What is unusual",
    "reasons": "Why it says that",
    "picking": "Whom to pick",
    "runs": "Runs",
    "finder": "Find a better design",
    "splitting": "How it is tested",
}


class ResultsPage(Page):
    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(document, parent)
        self.chooser = Choice(name="Run", widest=340)
        self.report = Button("Report…", self._report, icon="file-text", help="Save all this as a web page or a PDF")
        self.next = Button("Predict new rows", partial(document.go, "predict"), "primary", "arrow-right")
        self._actions = Box(row(self.report, ExportButton(document), self.next))
        self.verdict = Verdict(lambda: document.help_wanted.emit("poor-score.md"))
        self.stale, self.questions = Notice(), Questions(document, "question")
        about = "Train a network, and you will see here how good it is, where it is wrong and why."
        self.empty = Card(column(NoModel(document, "chart-bar", "No results yet", about)))
        self.empty.setMinimumHeight(280)

        self.classes, self.numbers = ClassMistakes(document), NumberMistakes(document)
        self.forecasts, self.unusual = Backtests(document), UnusualFindings(document)
        self.reasons, self.runs, self.finder = Reasons(document), Runs(document), DesignSearch(document)
        self.splitting, self.picking, self.notes = SplitControls(document), Picking(document), Notes(document)
        about = "A score is honest only if its rows are as new to the network as those that it will meet."
        self._sections: dict[str, QWidget] = {
            "mistakes": Box(column(self.classes, self.numbers, self.forecasts)),
            "unusual": self.unusual,
            "reasons": self.reasons,
            "picking": self.picking,
            "runs": self.runs,
            "finder": self.finder,
            "splitting": Figure("Rows to test on", about, self.splitting),
        }
        self.tabs = Tabs(expanding=False, usesScrollButtons=False)
        self.tabs.setAccessibleName("Parts of the results")
        for title in TABS.values():
            self.tabs.addTab(title)
        self.target = Choice(name="Target that is shown", widest=200)
        self._tabs = Box(column(row(self.tabs, None, self.target), Divider(), gap=0))

        header = row(Label("Results", "title"), theme.S, self.chooser, None, self._actions)
        body = scrolling(lines := column(gap=theme.M, margin=(theme.XL, 0, theme.XL, theme.XL)))
        restyle(self.stale, "edge", True)  # at the foot it stays in view, and moves nothing under the mouse
        self.setLayout(column(row(header, margin=(theme.XL, theme.M)), body, self.stale, gap=0, grow=body))
        for part in (self.verdict, self.questions, self.notes, self.empty, self._tabs, *self._sections.values()):
            lines.addWidget(part)  # last, since Qt styles them again with each new parent
        lines.addStretch(1)
        self.tabs.currentChanged.connect(self._show_section)
        self.chooser.edited.connect(lambda id: document.set_runs(document.runs, document.run_with_id(id)))
        self.target.edited.connect(self.refresh)
        self._had_run = False
        document.opened.connect(partial(self._begin, body))

    def _begin(self, body: QScrollArea) -> None:
        """Other work opens on its verdict and its first tab."""
        self._had_run = False
        body.verticalScrollBar().setValue(0)

    def show_tab(self, name: str) -> None:
        self.tabs.setCurrentIndex(list(TABS).index(name))

    def refresh(self) -> None:
        document = self.document
        project, model = document.project, document.model
        run = document.run if project else None
        self.chooser.set_choices({r.id: f"{document.title_of(r)} · {r.model.findings.summary}" for r in document.runs})
        self.chooser.set_value(run and run.id)
        self.chooser.setVisible(len(document.runs) > 1)
        self.report.setVisible(bool(run))
        for widget in (self._actions, self.verdict, self.notes):
            widget.setVisible(bool(model))
        self.empty.setVisible(not model)
        current = bool(project and run and run.is_current(project))
        self.questions.setVisible(current and bool(run and run.model.findings.questions))
        if model:
            self.verdict.set_model(model, current)
        self._label_stale()

        views, answers = document.views, self._show_part()
        self.next.set_face(views.onward, "arrow-right")
        shown = {
            "mistakes": run and run.model.task.targets,
            "unusual": run and not run.model.task.targets,
            "reasons": run and run.model.task.targets and run.model.encoder.columns and "reasons" in views.tabs,
            "picking": "picking" in views.tabs and answers == "classes",
            "runs": project and document.runs,
            "finder": project and "finder" in views.tabs,
            "splitting": project and "splitting" in views.tabs,
        }
        before = list(TABS)[self.tabs.currentIndex()]  # Qt moves on by itself from a tab that is hidden
        for index, name in enumerate(TABS):
            self.tabs.setTabVisible(index, bool(shown[name]))
        first_results = run and not self._had_run and not self.finder.in_use
        if first_results or not shown[before]:
            self.show_tab(next((name for name in TABS if shown[name]), "mistakes"))
        self._had_run = bool(run)
        self._tabs.setVisible(any(shown.values()))
        for name, panel in {"classes": self.classes, "numbers": self.numbers, "forecasts": self.forecasts}.items():
            panel.setVisible(answers == name)
        self._show_section()

    def _show_part(self) -> str:
        """Gives the kind of its answers."""
        run = self.document.run if self.document.project else None
        tasks, chosen = [part.task for part in run.model.parts] if run else [], self.target.value() or 0
        chosen = chosen if chosen < len(tasks) else 0
        self.target.set_choices({place: f"For {task.targets[0]}" for place, task in enumerate(tasks) if tasks[1:]})
        self.target.set_value(chosen)
        for panel in (self.classes, self.numbers, self.reasons, self.picking):
            panel.show_part(chosen)
        return TASK_VIEWS[tasks[chosen].kind].answers if tasks else ""

    def _label_stale(self) -> None:
        document, project, run = self.document, self.document.project, self.document.run
        if not (project and run) or run.is_current(project):
            self.stale.say("")
        elif run.has_data_of(project):
            offers: Offers = {"Restore that design": partial(restore_design, document, run), "Train again": self._train}
            self.stale.say("These results are from an earlier design: it has changed since.", "warning", offers)
        else:
            self.stale.say(
                "These results are from other data: it has changed since.", "warning", {"Train again": self._train}
            )

    def _train(self) -> None:
        self.document.go("build")
        self.document.trainer.train()

    def _show_section(self) -> None:
        current = list(TABS)[self.tabs.currentIndex()] if not self._tabs.isHidden() else ""
        for name, section in self._sections.items():
            section.setVisible(name == current)
        self.target.setVisible(self.target.count() > 1 and current in ("mistakes", "reasons", "picking"))

    def _report(self) -> None:
        save_report(self.document, self)
