"""What is open in a window: the project's store and its trainer, its file, and the work under way on it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from annstudio.errors import StudioError
from annstudio.progress import Progress
from annstudio.ui.state.disk_file import DiskFile
from annstudio.ui.state.jobs import Done, Job, LatestJob, Work, after
from annstudio.ui.state.panels import Panels
from annstudio.ui.state.store import ProjectStore
from annstudio.ui.state.trainer import Trainer

if TYPE_CHECKING:
    from annstudio.model.model import Model
    from annstudio.project.project import Project
    from annstudio.project.runs import Run
    from annstudio.project.storage.files import Saved


class Document(ProjectStore):
    """A model that was opened on its own is the `model` of a document with no project."""

    closing = Signal()  # other work is about to take its place
    gathering = Signal()  # what is still being typed must be handed in now
    opened = Signal()
    saved = Signal()
    lesson_wanted = Signal()  # the person asks to write one
    help_wanted = Signal(str)  # a page of the manual

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.file: DiskFile | None = None
        self._lone_model: Model | None = None
        self._on_disk: tuple[Any, ...] | None = self.contents
        self._slow_edit: Job | None = None  # the latest, which the next must not overtake
        self.trainer, self.panels = Trainer(self), Panels(self)
        self._kept: Any = None
        self._rescoring = self.latest_job(self)
        self.changed.connect(self._follow_answers)

    @property
    def path(self) -> Path | None:
        return self.file.path if self.file else None

    @property
    def name(self) -> str:
        if self.path or not self.project:
            return self.path.stem if self.path else ""
        return (self.project.lesson and self.project.lesson.title) or self.project.data.name

    @property
    def model(self) -> Model | None:
        return self.run.model if self.run else self._lone_model

    @property
    def contents(self) -> tuple[Any, ...]:
        """What saving would write. Its parts are immutable, so the same objects mean the same file."""
        return self.project, self.runs, self.run

    @property
    def dirty(self) -> bool:
        if self.trainer.busy or self._on_disk is None:
            return True
        return any(a is not b for a, b in zip(self.contents, self._on_disk, strict=True))

    def open(
        self,
        project: Project | None,
        runs: Iterable[Run] = (),
        run: Run | None = None,
        file: DiskFile | None = None,
        model: Model | None = None,
        unsaved: bool = False,
    ) -> None:
        """Puts other work in place of what was open."""
        self.trainer.forget()
        self.closing.emit()
        self.history.clear()
        self.runs, self.run, self.file, self.selection = tuple(runs), run, file, ()
        self._lone_model, self.run_tints = model, {}
        self._tint_runs()
        self._take(project)
        self._on_disk = None if unsaved else self.contents
        for signal in (self.opened, self.changed, self.selection_changed, self.runs_changed):
            signal.emit()

    def gather(self, then: Callable[[Saved], object]) -> None:
        """Calls `then` with all that there is to save. A run under way is part of it, as one that was stopped."""
        from annstudio.project.storage.files import Saved

        def gathered(under_way: Run | None) -> None:
            assert self.project
            runs = self.runs_with(under_way) if under_way else self.runs
            chosen = under_way or self.run
            then(Saved(self.project, runs, runs.index(chosen) if chosen else None))

        self.gathering.emit()
        self.trainer.checkpoint(gathered)

    def mark_saved(self, file: DiskFile, contents: tuple[Any, ...]) -> None:
        self.file, self._on_disk = file, contents
        self.saved.emit()

    def _follow_answers(self) -> None:
        """A question that the person answers, or takes the answer to back, changes the verdicts of current runs."""
        project, before = self.project, self._kept
        self._kept = project and (project.data, [column.name for column in project.columns if column.kept])
        if project and before and self._kept != before and project.data is before[0]:
            from annstudio.project.cautions import cautions

            runs = [run for run in self.runs if run.is_current(project)]
            self._rescoring.start(lambda _: [run.with_cautions(cautions(project)) for run in runs], self.rescore)

    def rescore(self, runs: Iterable[Run]) -> None:
        """Takes their new findings, unless they have been trained further meanwhile."""
        for run in runs:
            if (kept := self.run_with_id(run.id)) and kept.model.weights is run.model.weights:
                self.update_run(run.id, model=run.model)

    def annotate(self, model: Model, notes: str) -> None:
        """A model that was opened on its own has no project to save them with, so they go straight to its file."""
        for run in self.runs:
            if run.model.weights is model.weights:
                self.update_run(run.id, model=run.model.with_notes(notes))
        if self._lone_model and self._lone_model.weights is model.weights and (file := self.file):
            self._lone_model = noted = self._lone_model.with_notes(notes)
            write = after(self._slow_edit, lambda _: file.write(noted.save))
            self._slow_edit = self.work("Saving the notes", write, lambda _: None, cancellable=False)
            self.runs_changed.emit()

    def edit_slowly(
        self, text: str, change: Callable[[Project], Project], then: Callable[[], object] = lambda: None
    ) -> None:
        """An edit of the data or of its columns' roles, worked out on a worker because it goes through every row."""
        self.edit_with_progress(text, lambda project, _: change(project), then)

    def edit_with_progress(
        self, text: str, change: Callable[[Project, Progress], Project], then: Callable[[], object] = lambda: None
    ) -> Job:
        before = self.project
        assert before is not None

        def done(project: Project) -> None:
            if self.project is before:
                self.edit(text, project)
                then()
            else:
                again(None)

        again = self.for_this_data(text, lambda _: self.edit_with_progress(text, change, then))
        self._slow_edit = self.work(
            text, after(self._slow_edit, lambda progress: precomputed(change(before, progress))), done
        )
        return self._slow_edit

    def edit_with(self, doing: str, read: Work, text: str, change: Callable[[Project, Any], Project]) -> Job:
        """A slow edit with what `read` gives, which is read only once whatever else is edited meanwhile."""

        def edit(found: object) -> None:
            self.edit_slowly(text, lambda project: change(project, found))

        return self.work(doing, read, self.for_this_data(text, edit))

    def for_this_data(self, text: str, done: Done) -> Done:
        """A lesson's next step, or an undo, can bring other data while the work for an edit is under way."""
        meant = _data_of(self.project)

        def checked(result: object) -> None:
            if _data_of(self.project) == meant:
                done(result)
            else:
                self.say(f"“{text}” was not done, since other data is open now.")

        return checked

    def work(self, doing: str, work: Work, done: Done, cancellable: bool = True) -> Job:
        """Runs `work` on a worker, with progress in view. `done` gets its result; a refusal becomes a notice."""
        job = Job(work, self)
        job.succeeded.connect(done)
        job.failed.connect(self._complain)
        self.closing.connect(job.cancel)
        job.start()
        self.work_started.emit(job, doing, cancellable)
        return job

    def latest_job(self, owner: QObject) -> LatestJob:
        """Its work ends with what is open, and a refusal becomes a notice."""
        latest = LatestJob(owner)
        latest.failed.connect(self._complain)
        self.closing.connect(latest.cancel)
        latest.announced.connect(self.work_started)
        return latest

    def _complain(self, text: str) -> None:
        self.say(text, "danger")


def _data_of(project: Project | None) -> object:
    """One toy follows on from another."""
    return project and (project.toy is not None or project.data.name)


def precomputed(project: Project) -> Project:
    """Does on a worker the slow sums that the core remembers, so that the window finds them ready."""
    from annstudio.project.preprocessing import preprocessing
    from annstudio.project.runs import fingerprint

    fingerprint(project)
    with suppress(StudioError):  # it becomes the document's obstacle
        preprocessing(project)
    return project
