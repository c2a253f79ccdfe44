"""Takes the window from step to step of a lesson. Arriving at one sets the project up for it, as one undoable edit."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

from PySide6.QtCore import QObject, Signal

from annstudio.progress import Progress, portion
from annstudio.project.project import Project
from annstudio.project.runs import Run
from annstudio.project.teaching.marking import completes, is_attempt
from annstudio.project.teaching.script import Scene, Script
from annstudio.project.teaching.steps import Lesson, at_step, begun, is_set_up, lesson_of
from annstudio.ui.state.document import Document
from annstudio.workflow import Experiment, train_project


class Stage(Protocol):
    """The page around the lesson."""

    def scene(self) -> Scene: ...

    def show(self, script: Script) -> None: ...

    def go_on(self) -> bool:
        """Moves on within the step, if what is on show has stops of its own that are left."""

    def controls(self) -> dict[str, str]:
        """The words for each that a step can point at."""

    def point_at(self, control: str) -> None: ...


class Guide(QObject):
    moved = Signal()  # to another step, or into or out of preparing a run

    def __init__(self, document: Document, stage: Stage) -> None:
        super().__init__(document)
        self._document, self.stage = document, stage
        self._shown: object = None
        self.preparing = self._was_busy = False
        document.opened.connect(self._forget)
        document.lesson_wanted.connect(self.write)
        document.trainer.state_changed.connect(self._name_run)

    @property
    def project(self) -> Project:
        assert self._document.project is not None
        return self._document.project

    @property
    def lesson(self) -> Lesson | None:
        return self._document.project.lesson if self._document.project else None

    def follow(self) -> None:
        """Lays the page out when the step has changed, whether by Next, by Undo or by opening a file."""
        lesson = self.lesson
        if (shown := lesson and (lesson.place, lesson.mode, id(lesson.step.setup))) != self._shown:
            self._shown = shown
            if lesson and not lesson.is_over:
                self.stage.show(lesson.step.script)
            self.moved.emit()
        self.stage.point_at(lesson.step.script.control if lesson and not lesson.is_over else "")

    def run_of(self, place: int) -> Run | None:
        """The latest that was trained to its end from a step's own setup."""
        step = lesson_of(self.project).steps[place]
        return next((run for run in reversed(self._document.runs) if completes(step, run)), None)

    def compared_runs(self) -> list[Run] | None:
        """Those that the step speaks of, or the tries at its goal. None where any run may be drawn."""
        lesson = self.lesson
        if not lesson or lesson.is_over or lesson.mode == "writing":
            return None
        if lesson.step.script.goal:
            return [run for run in self._document.runs if is_attempt(lesson.step, run) and len(run.history)]
        return [run for place in (*lesson.beside, lesson.place) if (run := self.run_of(place))]

    def edit(self, text: str, change: Callable[..., Project], *values: Any, **more: Any) -> None:
        self._document.gathering.emit()
        self._document.edit(text, change(self.project, *values, **more))

    def write(self) -> None:
        lesson = self.lesson
        if not (lesson and lesson.mode == "writing"):
            self.edit("Write a lesson", begun, self.stage.scene())
        if lesson and lesson.mode == "taking" and lesson.has_answers:
            text = "You are now editing this lesson, so the answers that it held are gone."
            self._document.say(text, "info", {"Undo": self._document.history.undo})

    def go(self, place: int) -> None:
        lesson = lesson_of(self.project)
        text = f"Go to “{lesson.title_of(place)}”" if place < len(lesson.steps) else "Finish the lesson"
        self.set_up(text, partial(at_step, place=place))

    def set_up(self, text: str, change: Callable[[Project], Project], then: Callable[[], object] = bool) -> None:
        """Another step's run stays in Runs but leaves the canvas, since this step may speak of untrained weights."""
        document, before = self._document, self.project
        document.gathering.emit()
        document.say("")

        def unless_overtaken(project: Project) -> Project:
            return change(project) if _where(project) == _where(before) else project

        def arrived() -> None:
            if not (lesson := self.lesson):
                return
            if not lesson.is_over and (document.trainer.state == "paused" or not is_set_up(before, self.project)):
                document.trainer.clear()
                learners_own = document.run if document.run and not document.run.lesson else None
                document.set_runs(document.runs, self.run_of(lesson.place) or learners_own)
            if lesson.mode != "writing" and lesson.is_untrained:
                document.trainer.drop_run()
            then()

        document.edit_slowly(text, unless_overtaken, arrived)

    def start_again(self, then: Callable[[], object] = bool) -> None:
        lesson = lesson_of(self.project)
        self._document.trainer.drop_run()
        if is_set_up(self.project, lesson.step.setup):
            then()
        else:
            self.set_up(f"Set up “{lesson.title_of(lesson.place)}”", partial(at_step, place=lesson.place), then)

    def try_it(self) -> None:
        """A learner who has skipped ahead still gets the runs to compare with."""
        lesson = lesson_of(self.project)
        missing = [place for place in lesson.beside if not self.run_of(place)]
        if not missing:
            self.start_again(self._document.trainer.train)
            return

        def trained(runs: list[Run]) -> None:
            self._document.set_runs([*self._document.runs, *runs], self._document.run)
            if self.lesson and self.lesson.step.setup is lesson.step.setup and not self.lesson.is_over:
                self.start_again(self._document.trainer.train)

        self._prepare("Training the runs to compare with", partial(_runs_of, lesson, missing), trained)

    def check_by_hand(self) -> None:
        """The starting weights, as they have been typed, become a run of no epochs."""
        document, project = self._document, self.project
        if not document.refuses_training():
            document.trainer.drop_run()
            self._prepare(
                "Checking the weights",
                lambda progress: replace(Experiment(project).result(progress), name="By hand"),
                lambda run: document.set_runs([*document.runs, run], document.run),
            )

    def _prepare(self, doing: str, work: Callable[[Progress], Any], done: Callable[[Any], None]) -> None:
        self._document.work(doing, work, done).ended.connect(self._prepared)
        self.preparing = True
        self.moved.emit()

    def _prepared(self) -> None:
        self.preparing = False
        self.moved.emit()

    def _forget(self) -> None:
        self._shown = None

    def _name_run(self) -> None:
        """Only as it ends: the run that met a goal stays the student's, even if a later step has its design."""
        trainer = self._document.trainer
        lesson, run, was_busy, self._was_busy = self.lesson, trainer.shown_run, self._was_busy, trainer.busy
        if not (was_busy and lesson and run and not run.lesson and lesson.mode != "writing" and not lesson.is_over):
            return
        if lesson.step.script.has_run and completes(lesson.step, run):
            name = lesson.run_name(lesson.place)
            self._document.update_run(run.id, name=run.name or name, lesson=name)


def _where(project: Project) -> object:
    return project.lesson and (project.lesson.mode, project.lesson.place, len(project.lesson.steps))


def _runs_of(lesson: Lesson, places: list[int], progress: Progress) -> list[Run]:
    runs = []
    for done, place in enumerate(places):
        run = train_project(lesson.steps[place].setup, portion(progress, done / len(places), (done + 1) / len(places)))
        runs.append(replace(run, name=lesson.run_name(place), lesson=lesson.run_name(place)))
    return runs
