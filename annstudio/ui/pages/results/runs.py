"""Every run of the project, and the ticked ones side by side."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit

from annstudio.project.project import Project
from annstudio.project.prose.descriptions import differences, layers_in_words
from annstudio.project.runs import Run
from annstudio.ui import theme
from annstudio.ui.pages.page import Page
from annstudio.ui.pages.results import drawings
from annstudio.ui.pages.results.chart import ChartFigure, Facts
from annstudio.ui.pages.results.section import Figure, in_pairs, restore_design
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import Box, Button, Divider, Label, Tick, clear, column, duration, number, row, tip

_MOST_COMPARED = 4


def standing_of(run: Run, project: Project) -> str:
    """What sets it apart from the project as it now stands, if anything."""
    if not run.has_data_of(project):
        return "Other data"
    return "Earlier design" if not run.is_current(project) else "" if run.finished else "Stopped by hand"


class RunLine(Box):
    def __init__(self, page: "Runs", run: Run) -> None:
        document, project = page.document, page.document.project
        assert project
        self.tick, self.name = Tick(), QLineEdit(run.name, maxLength=80)
        self.name.setAccessibleName("Name of the run")
        self.tick.setAccessibleName("Compare")
        self.name.setPlaceholderText(f"Run {document.runs.index(run) + 1}")
        self.name.setFixedWidth(170)
        self.name.editingFinished.connect(lambda: page.rename(run, self.name.text().strip()))
        self.tick.edited.connect(partial(page.tick, run))
        chosen = run is document.run
        self.use = Button(
            "In use" if chosen else "Use",
            partial(page.act_on, run, page.use),
            help="Show its results and predict with it",
        )
        self.use.setEnabled(not chosen)
        self.use.setFixedWidth(68)
        self.restore = Button(
            "Restore design", partial(restore_design, document, run), "quiet", help="Put it on the canvas"
        )
        self.restore.setEnabled(not run.is_current(project))
        self.further = Button("Train further", partial(page.act_on, run, page.train_further), "quiet")
        self.further.setEnabled(run.has_data_of(project) and not document.trainer.busy)
        self.remove = Button("Remove this run", partial(page.act_on, run, page.remove), "icon", "trash")
        findings = run.model.findings
        score = Label(findings.summary + " on training rows" * (not findings.unseen), "strong")
        score.setToolTip(tip("\n".join(run.model.cautions)))
        about = Label(layers_in_words(run.design.network), "small", "muted", wrap=True)
        words = column(row(score, Label(standing_of(run, project), "small", "warning"), None), about, gap=0)
        actions = (self.use, self.restore, self.further, self.remove)
        super().__init__(row(self.tick, self.name, theme.XS, words, *actions, grow=words))


class Runs(Page):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.lines: dict[str, RunLine] = {}  # by id
        self._ticked: list[str] = []
        self._count = 0
        self._list, self.facts, self.curves = column(), Facts(), ChartFigure()
        caption = f"Every training is kept. Type to name one, and tick up to {_MOST_COMPARED} to compare them."
        self._sides = Figure("Side by side", "Their scores, and each thing that differed.", self.facts, None)
        self._compared = Box(in_pairs(self._sides, self.curves))
        self.setLayout(column(Figure("Runs", caption, self._list), self._compared, gap=theme.M))
        document.trainer.state_changed.connect(self._follow_trainer)
        self._busy = False

    def refresh(self) -> None:
        runs = self.document.runs if self.document.project else ()
        if len(runs) != self._count or not any(run.id in self._ticked for run in runs):
            alike = [
                run.id for run in runs if (run.data, run.design.targets) == (runs[-1].data, runs[-1].design.targets)
            ]
            self._count, self._ticked = len(runs), alike[-2:]
        old, self.lines = self.lines, {run.id: RunLine(self, run) for run in reversed(runs)}
        for line in old.values():
            line.name.blockSignals(True)  # or losing the focus would name its run again
        clear(self._list)
        for line in self.lines.values():
            self._list.addWidget(Divider())
            self._list.addWidget(line)
        self._compare()

    def tick(self, run: Run, ticked: bool) -> None:
        others = [id for id in self._ticked if id != run.id]
        self._ticked = [*others, run.id][-_MOST_COMPARED:] if ticked else others
        self._compare()

    def rename(self, run: Run, name: str) -> None:
        if name != run.name:
            self.document.update_run(run.id, name=name)

    def act_on(self, run: Run, act: Callable[[Run], None]) -> None:
        """The click that ends the typing of a name comes after the run has been replaced by its renamed self."""
        if current := self.document.run_with_id(run.id):
            act(current)

    def use(self, run: Run) -> None:
        self.document.set_runs(self.document.runs, run)

    def train_further(self, run: Run) -> None:
        document = self.document
        if not (document.project and run.has_data_of(document.project)):
            return
        if not run.is_current(document.project):
            restore_design(document, run, then=partial(self.act_on, run, self.train_further))
            return
        self.use(run)
        document.go("build")
        document.trainer.train_further()

    def remove(self, run: Run) -> None:
        document, place = self.document, self.document.runs.index(run)
        title, left = document.title_of(run), [other for other in document.runs if other.id != run.id]

        def bring_back() -> None:
            document.set_runs([*document.runs[:place], run, *document.runs[place:]], document.run or run)

        document.set_runs(left, document.run if document.run is not run else left[-1] if left else None)
        document.say(f"“{title}” was removed.", "info", {"Bring it back": bring_back})

    def _follow_trainer(self) -> None:
        if self._busy != self.document.trainer.busy:
            self._busy = self.document.trainer.busy
            self._note_change()

    def _compare(self) -> None:
        document = self.document
        for id, line in self.lines.items():
            line.tick.set_value(id in self._ticked)
        runs = {run: document.title_of(run) for run in document.runs if run.id in self._ticked}
        self._compared.setVisible(bool(runs))
        if not runs:
            return
        findings = [run.model.findings for run in runs]
        facts = {
            "": list(runs.values()),
            "Score": [found.headline for found in findings],
            "Likely": [" to ".join(map(f.comparison.written, (f.comparison.low, f.comparison.high))) for f in findings],
            "Scored on": [f"{found.rows:,} {found.source}" for found in findings],
            "Trained for": [f"{number(run.state.position.epoch)} epochs, {duration(run.seconds)}" for run in runs],
            **differences([run.design for run in runs]),
        }
        self.facts.set_cells([[title, *values] for title, values in facts.items()])
        self.curves.set_drawing(drawings.runs_drawing(runs, document.run_tints))
