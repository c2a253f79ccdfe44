"""Opening and saving. What is open is replaced only once the new work has been read whole."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from annstudio.data.samples import Sample
from annstudio.progress import Progress
from annstudio.project.teaching.lessons import LESSONS, lesson_project
from annstudio.ui.desktop import dialogs, preferences
from annstudio.ui.desktop.dialogs import Answer
from annstudio.ui.state.disk_file import DiskFile, version_of
from annstudio.ui.state.document import Document, precomputed
from annstudio.ui.state.jobs import Job, Work, after

if TYPE_CHECKING:
    from annstudio.data.table import Table
    from annstudio.model.model import Model
    from annstudio.project.project import Project
    from annstudio.project.runs import Run
    from annstudio.project.storage.files import Saved

Then = Callable[[], object]
PROJECT, MODEL, LESSON = ".annproj", ".annmodel", ".annlesson"


class Opened(NamedTuple):
    """The arguments of `Document.open`."""

    project: Project | None
    runs: tuple[Run, ...] = ()
    run: Run | None = None
    file: DiskFile | None = None
    model: Model | None = None
    unsaved: bool = False


class Files(QObject):
    def __init__(self, document: Document, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._window = document, window
        self._opening = document.latest_job(self)
        self._saving: Job | None = None
        document.changed.connect(self._protect_sources)

    def choose(self) -> None:
        kinds = f"Data, projects, models and lessons ({dialogs.TABLES} *{PROJECT} *{MODEL} *{LESSON})"
        if path := dialogs.file_to_open(self._window, "Open", kinds):
            self.open(path)

    def choose_folder(self) -> None:
        if path := dialogs.folder_to_open(self._window, "Open a folder with one subfolder for each class"):
            self.open(path)

    def start_pictures(self) -> None:
        self.read("Starting a set of pictures", _empty_set, "data")

    def open(self, path: Path, then: Then = lambda: None) -> None:
        ours = {PROJECT: (read_project, "build"), MODEL: (_read_model, "model"), LESSON: (_read_lesson, "build")}
        read, page = ours.get(path.suffix.lower(), (partial(read_data, None), "data"))
        path = path.absolute()

        def opened() -> None:
            preferences.remember_file(path)
            then()

        self.read(f"Opening {path.name}", partial(read, path), page, opened)

    def open_sample(self, sample: Sample) -> None:
        self.read(f"Opening {sample.title}", partial(read_sample, sample), "build")

    def open_lesson(self, name: str) -> None:
        """One of the app's own."""
        self.read(f"Opening “{LESSONS[name].title}”", lambda _: Opened(precomputed(lesson_project(name))), "build")

    def paste(self) -> None:
        if text := QApplication.clipboard().text():
            self.read("Reading the cells", partial(_read_cells, text), "data")
        else:
            self._document.say("Copy some cells in a spreadsheet first, with their column names, and then paste them.")

    def close(self) -> None:
        if self.may_leave(self.close):
            self._document.go("welcome")
            self._document.open(None)

    def may_leave(self, try_again: Then) -> bool:
        """Asks about unsaved work. If it is to be saved, that takes time, and `try_again` is called afterwards."""
        self._document.gathering.emit()
        if not self._document.dirty:
            return True
        question = f"Save “{self._document.name}” first?"
        detail = "Your changes and trained runs will be lost if you don’t."
        answer = dialogs.ask(self._window, question, detail, Answer.Save | Answer.Discard | Answer.Cancel)
        if answer == Answer.Save:
            self._document.trainer.stop()
            self.save(try_again)  # which waits for the run to be scored
        return answer == Answer.Discard

    def save(self, then: Then | None = None) -> None:
        if self._document.file is None:
            self.save_as(then)
        else:
            self._document.gather(partial(self._write, self._document.file, then))

    def save_as(self, then: Then | None = None) -> None:
        kinds = {PROJECT: "ANN Studio project"}
        if path := dialogs.file_to_save(self._window, "Save project", self._document.name, kinds):
            # Agreeing to replace the project's own file is not agreeing to lose what another window has put in it.
            own = self._document.file
            self._document.gather(partial(self._write, own if own and own.path == path else DiskFile(path), then))

    def save_lesson(self) -> None:
        from annstudio.project.storage.files import save_lesson

        document, project = self._document, self._document.project
        assert project and project.lesson
        kinds = {LESSON: "ANN Studio lesson"}
        if path := dialogs.file_to_save(self._window, "Save lesson", project.lesson.title or "Lesson", kinds):
            text = f"Saved “{path.name}”, ready to hand out. It contains all the data of its steps."
            document.work("Saving", partial(save_lesson, path, project), lambda _: document.say(text, "good"), False)

    def _protect_sources(self) -> None:
        if not (project := self._document.project):
            return
        from annstudio.data.shaping.shaped import shaping_of

        for table in (project.test, *(file.table for file in shaping_of(project.data).files)):
            if table and table.reading.origin.path:
                dialogs.protect(Path(table.reading.origin.path))

    def read(self, doing: str, read: Work, page: str, then: Then | None = None) -> None:
        """Opens on `page` the `Opened` that `read` gives."""
        self._opening.start(read, partial(self._take, page, then), doing)

    def _take(self, page: str, then: Then | None, opened: Opened) -> None:
        again = partial(self._take, page, then, opened)
        if QApplication.activeModalWidget():  # its question is about the work that is open now
            QTimer.singleShot(100, self, again)
        elif joined := self._in_own_lesson(opened):
            self._document.go("welcome")
            self._document.edit(f"Use “{joined.data.name}”", joined)
            self._document.opened.emit()
            self._document.go(page)
            self._document.say(f"“{joined.data.name}” is open in your lesson. On Build, press + Step to record it.")
        elif self.may_leave(again):
            self._document.go("welcome")  # the page in view may not suit what comes
            self._document.open(*opened)
            self._document.go(page)
            if then:
                then()

    def _in_own_lesson(self, opened: Opened) -> Project | None:
        """Fresh data does not end a lesson that is being written: it is for the next step."""
        self._document.gathering.emit()
        lesson, fresh = self._document.project and self._document.project.lesson, opened.project
        if lesson and lesson.mode == "writing" and fresh and not (fresh.lesson or opened.file or opened.unsaved):
            return replace(fresh, lesson=lesson)
        return None

    def _write(self, file: DiskFile, then: Then | None, saved: Saved) -> None:
        from annstudio.project.storage.files import save_project

        document, contents, asked = self._document, self._document.contents, file.path
        # In turn, or older work could be written last.
        write = after(self._saving, lambda _: file.write(lambda path: save_project(path, saved)))

        def written(_: Any) -> None:
            name, is_new = file.path.name, file is not document.file
            document.mark_saved(file, contents)
            preferences.remember_file(file.path)
            if file.path != asked:  # the window stays, or nobody would read this
                text = f"“{asked.name}” was changed elsewhere, perhaps in another window, so both versions are kept."
                document.say(f"{text} Yours is saved as “{name}”.", "warning", {"Carry on": then} if then else None)
                return
            if is_new:
                text = f"Saved “{name}”. A project contains all your data. To share without it, use Save model."
                document.say(text, "good")
            if then:
                then()

        self._saving = document.work("Saving", write, written, cancellable=False)


def files_of(widget: QWidget) -> Files:
    files = widget.window().findChild(Files)
    assert files is not None
    return files


# These run on the worker, so that it is the one to wait for pandas to load.


def read_project(path: Path, progress: Progress) -> Opened:
    from annstudio.project.storage.files import open_project

    file = DiskFile(path, version_of(path))  # first, so that a change during the reading counts as one
    saved = open_project(path, progress)
    chosen = None if saved.chosen is None else saved.runs[saved.chosen]
    return Opened(precomputed(saved.project), tuple(saved.runs), chosen, file)


def _read_lesson(path: Path, progress: Progress) -> Opened:
    """With no file of its own, so that a student's work is never saved over it."""
    return read_project(path, progress)._replace(file=None)


def _read_model(path: Path, progress: Progress) -> Opened:
    from annstudio.model.model import Model

    return Opened(None, file=DiskFile(path), model=Model.load(path))


def read_data(target: str | None, path: Path, progress: Progress) -> Opened:
    from annstudio.data.table import AUTOMATIC
    from annstudio.project.sources import source_at

    return _begun(source_at(path).read(path, AUTOMATIC, None, progress), target)


def read_sample(sample: Sample, progress: Progress) -> Opened:
    from annstudio.project.forecasting import with_forecast

    opened = read_data(sample.target, sample.path, progress)
    return (
        Opened(precomputed(with_forecast(opened.project, ahead=sample.ahead)))
        if opened.project and sample.ahead
        else opened
    )


def _empty_set(progress: Progress) -> Opened:
    from annstudio.project.sorting import empty_set

    return Opened(precomputed(empty_set()))


def _read_cells(text: str, progress: Progress) -> Opened:
    from annstudio.data.reading import read_pasted

    return _begun(read_pasted(text, progress=progress), None)


def _begun(table: Table, target: str | None) -> Opened:
    from annstudio.data.roles import likely_target
    from annstudio.project.edits import new_project, with_targets, with_unusual

    project = new_project(table)
    if len(getattr(table, "classes", ())) == 1:  # pictures that are not sorted
        project = with_unusual(project)
    elif not project.design.targets:
        project = with_targets(project, [target or likely_target(table, project.columns)])
    return Opened(precomputed(project))
