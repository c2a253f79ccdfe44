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
from annstudio.ui.pages.results.run_maps import RunMaps
from annstudio.ui.pages.results.section import Figure, in_pairs, restore_design
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import Box, Button, Divider, Label, Tick, column, duration, number, row, tip

_MOST_COMPARED = 4
_LISTED = 8  # at a time


def standing_of(run: Run, project: Project) -> str:
    """What sets it apart from the project as it now stands, if anything."""
    if not run.has_data_of(project):
        return "Other data"
    return "Earlier design" if not run.is_current(project) else "" if run.finished else "Stopped by hand"


class RunLine(Box):
    """It lasts as long as its run is listed, which keeps choosing a run quick."""

    def __init__(self, page: "Runs", run: Run) -> None:
        self.run, self._document = run, page.document
        self.tick, self.name = Tick(), QLineEdit(run.name, maxLength=80)
        self.name.setAccessibleName("Name of the run")
        self.tick.setAccessibleName("Compare")
        self.name.setFixedWidth(170)
        self.name.editingFinished.connect(lambda: page.rename(self.run, self.name.text().strip()))
        self.tick.edited.connect(partial(page.tick, run))
        self.use = Button("Use", partial(page.act_on, run, page.use), help="Show its results and predict with it")
        self.use.setFixedWidth(68)
        restore = partial(page.act_on, run, partial(restore_design, page.document))
        self.restore = Button("Restore design", restore, "quiet", help="Put it on the canvas")
        self.further = Button("Train further", partial(page.act_on, run, page.train_further), "quiet")
        self.remove = Button("Remove this run", partial(page.act_on, run, page.remove), "icon", "trash")
        self.score, self.standing = Label(style="strong"), Label(style="small", tint="warning")
        self._about = Label(style="small", tint="muted", wrap=True)
        words = column(row(self.score, self.standing, None), self._about, gap=0)
        actions = (self.use, self.restore, self.further, self.remove)
        super().__init__(column(Divider(), row(self.tick, self.name, theme.XS, words, *actions, grow=words)))

    def show_run(self, run: Run, place: int) -> None:
        project, chosen, findings = self._document.project, run is self._document.run, run.model.findings
        assert project
        if run.name != self.run.name:
            self.name.setText(run.name)
        self.run = run
        self.name.setPlaceholderText(f"Run {place + 1}")
        self.use.set_face("In use" if chosen else "Use")
        self.use.setEnabled(not chosen)
        self.further.setEnabled(run.has_data_of(project) and not self._document.trainer.busy)
        self.restore.setEnabled(not run.is_current(project))
        self.score.setText(findings.summary + " on training rows" * (not findings.unseen))
        self.score.setToolTip(tip("\n".join(run.model.cautions)))
        self.standing.setText(standing_of(run, project))
        self._about.setText(layers_in_words(run.design.network))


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
        self.newer = Button("Newer runs", partial(self._turn, -1), "icon", "caret-left-bold")
        self.older = Button("Older runs", partial(self._turn, 1), "icon", "caret-right-bold")
        self._listed, self._skipped = Label(style="small", tint="muted"), 0
        self._pager, self.maps = Box(row(self._listed, self.newer, self.older, gap=theme.XS)), RunMaps(document)
        listing = Figure("Runs", caption, self._list, controls=[self._pager])
        self.setLayout(column(listing, self.maps, self._compared, gap=theme.M))
        document.trainer.state_changed.connect(self._follow_trainer)
        self._busy = False

    def refresh(self) -> None:
        runs = self.document.runs if self.document.project else ()
        if len(runs) != self._count or not any(run.id in self._ticked for run in runs):
            alike = [
                run.id for run in runs if (run.data, run.design.targets) == (runs[-1].data, runs[-1].design.targets)
            ]
            self._skipped *= len(runs) <= self._count  # a new run is brought into view
            self._count, self._ticked = len(runs), alike[-2:]
        old, self.lines = self.lines, {}
        self._skipped = min(self._skipped, max(0, len(runs) - 1) // _LISTED * _LISTED)
        for place, run in list(enumerate(runs))[::-1][self._skipped :][:_LISTED]:
            line = old.pop(run.id, None) or RunLine(self, run)
            line.show_run(run, place)
            if self._list.indexOf(line) != len(self.lines):
                self._list.insertWidget(len(self.lines), line)
            self.lines[run.id] = line
        for line in old.values():
            line.name.blockSignals(True)  # or losing the focus would name its run again
            self._list.removeWidget(line)
            line.hide()
            line.deleteLater()
        self._pager.setVisible(len(runs) > _LISTED)
        self._listed.setText(f"{self._skipped + 1} to {self._skipped + len(self.lines)} of {len(runs)}, newest first")
        self.newer.setEnabled(self._skipped > 0)
        self.older.setEnabled(self._skipped + _LISTED < len(runs))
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

    def _turn(self, way: int) -> None:
        self._skipped += way * _LISTED
        self.refresh()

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
        self.maps.set_runs(runs)
        if not runs:
            return
        findings = [run.model.findings for run in runs]
        facts = {
            "": list(runs.values()),
            **({"Found": [found.headline for found in findings]} if any(found.title for found in findings) else {}),
            "Score": [str(found.comparison.headline) for found in findings],
            "Likely": [" to ".join(map(f.comparison.written, (f.comparison.low, f.comparison.high))) for f in findings],
            "Scored on": [f"{found.rows:,} {found.source}" for found in findings],
            "Trained for": [f"{number(run.state.position.epoch)} epochs, {duration(run.seconds)}" for run in runs],
            **differences([run.design for run in runs]),
        }
        self.facts.set_cells([[title, *values] for title, values in facts.items()])
        self.curves.set_drawing(drawings.runs_drawing(runs, document.run_tints))
