"""The project with its undo history, the selection, and the trained runs.

The welcome screen has a store too, so this module loads the rest of the package only when something is opened.
"""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from annstudio.errors import StudioError
from annstudio.ui.kinds import DATA_VIEWS, DataViews
from annstudio.ui.widgets import Offers, Tone

if TYPE_CHECKING:
    from annstudio.data.series.panel import Panel
    from annstudio.network.analysis import Analysis
    from annstudio.project.preprocessing import Preprocessing
    from annstudio.project.project import Project
    from annstudio.project.runs import Run

_MERGE_SECONDS = 1.5
_MOST_UNDONE = 200  # each step may hold a table of its own
_RUN_TINTS = (4, 3, 2, 7, 9, 5, 8, 1)  # first the categories least like the colours of training and validation


class ProjectStore(QObject):
    """`preprocessing` and `analysis` describe the project; while they are None, `obstacle` says why."""

    changed = Signal()
    selection_changed = Signal()
    runs_changed = Signal()  # the runs, or which of them is chosen
    said = Signal(str, str, object)
    page_wanted = Signal(str)
    work_started = Signal(object, str, bool)  # a job, what it does, and whether it can be cancelled

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.project: Project | None = None
        self.preprocessing: Preprocessing | None = None
        self.analysis: Analysis | None = None
        self.panel: Panel | None = None  # the series of a forecast
        self.obstacle = ""
        self.views = DataViews()  # that suit the project
        self.selection: tuple[int, ...] = ()
        self.runs: tuple[Run, ...] = ()
        self.run: Run | None = None
        self.run_tints: dict[str, int] = {}  # by id, the category whose colour a run has on every plot
        self.revision = 0  # rises with each change to what saving would write
        self.history = QUndoStack(self, undoLimit=_MOST_UNDONE)

    def edit(self, text: str, project: Project, merge: object = None) -> None:
        """One undoable step. Edits that follow each other quickly with the same `merge` become one."""
        if project is not self.project:
            self.history.push(_Edit(self, text, project, merge))

    def select(self, ids: Iterable[int]) -> None:
        known = set(self.project.network.ids) if self.project else set()
        selection = tuple(id for id in ids if id in known)
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def run_with_id(self, id: str) -> Run | None:
        return next((run for run in self.runs if run.id == id), None)

    def runs_with(self, run: Run) -> list[Run]:
        """The runs with this one in place of its earlier version, or else at their end."""
        return list(({other.id: other for other in self.runs} | {run.id: run}).values())

    def add_run(self, run: Run) -> None:
        """Keeps a run and chooses it."""
        self.set_runs(self.runs_with(run), run)

    def update_run(self, id: str, **changes: Any) -> None:
        """Changes a run that is still kept. The choice stays as it is."""
        if old := self.run_with_id(id):
            new = replace(old, **changes)
            self.set_runs(self.runs_with(new), new if self.run and self.run.id == id else self.run)

    def set_runs(self, runs: Iterable[Run], chosen: Run | None) -> None:
        self.runs, self.run = tuple(runs), chosen
        self._tint_runs()
        self.revision += 1
        self.runs_changed.emit()

    def title_of(self, run: Run) -> str:
        return run.name or f"Run {[other.id for other in self.runs].index(run.id) + 1}"

    def say(self, text: str, tone: Tone = "info", offers: Offers | None = None) -> None:
        """Shows a notice at the top of the window; no text takes it away."""
        self.said.emit(text, tone, offers)

    def go(self, page: str) -> None:
        self.page_wanted.emit(page)

    def refuses_training(self) -> bool:
        """Says what keeps the project from training, with the way out."""
        from annstudio.pretrained.catalogue import RELEASES
        from annstudio.pretrained.store import is_at_hand
        from annstudio.project.edits import with_network
        from annstudio.project.sources import source_of

        project = self.project
        if project is None or self.analysis is None:
            self.say(self.obstacle, "warning", {"Go to Data": partial(self.go, "data")})
            return True
        if problem := self.analysis.blocker:
            self.select([problem.node])
            fix = problem.fix

            def mend() -> None:
                if fix and self.project is project:
                    self.edit(fix.label, with_network(project, fix.apply()))

            text = f"It cannot train yet. {project.network[problem.node].name}: {problem.message}"
            self.say(text, "warning", {fix.label: mend} if fix else None)
            return True
        name = source_of(project).release if project.network.is_pretrained else ""
        if missing := bool(name) and not is_at_hand(RELEASES[name]):
            self.go("build")
            self.say(
                f"It cannot train yet. Download {RELEASES[name].title}, or remove the Pretrained layer.", "warning"
            )
        return missing

    def _tint_runs(self) -> None:
        """A new run takes the colour that is least in use, and keeps it."""
        for run in self.runs:
            if run.id not in self.run_tints:
                used = [self.run_tints.get(other.id) for other in self.runs]
                self.run_tints[run.id] = min(_RUN_TINTS, key=used.count)

    def _swap(self, project: Project | None) -> None:
        self._take(project)
        before = self.selection
        self.selection = tuple(id for id in before if project and id in project.network.ids)
        self.changed.emit()
        if self.selection != before:
            self.selection_changed.emit()

    def _take(self, project: Project | None) -> None:
        self.project, self.preprocessing, self.analysis, self.obstacle = project, None, None, ""
        self.panel = None
        self.revision += 1
        if project is not None:
            from annstudio.project.panels import panel_in
            from annstudio.project.preprocessing import analysis_of, preprocessing
            from annstudio.project.sources import source_of

            self.views = DATA_VIEWS[source_of(project).kind]
            try:
                self.panel = panel_in(project)
                self.preprocessing, self.analysis = preprocessing(project), analysis_of(project)
            except StudioError as error:
                self.obstacle = str(error)


class _Edit(QUndoCommand):
    def __init__(self, store: ProjectStore, text: str, project: Project, merge: object) -> None:
        super().__init__(text)
        self._store, self._before, self._after = store, store.project, project
        self._merge, self._time = merge, time.monotonic()

    def redo(self) -> None:
        self._store._swap(self._after)

    def undo(self) -> None:
        self._store._swap(self._before)

    def id(self) -> int:
        return -1 if self._merge is None else 0

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Edit) or other._merge != self._merge or other._time - self._time > _MERGE_SECONDS:
            return False
        self._after, self._time = other._after, other._time
        vars(other).clear()  # Qt deletes a merged command, but PySide keeps its Python half and all that it holds
        return True
