"""Autosave, and offering back the work of a window that never closed.

Each window keeps its unsaved work in a folder of its own, which it holds locked. A folder whose lock can be taken
belongs to no living window.
"""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer

from annstudio.errors import StudioError
from annstudio.progress import Progress
from annstudio.ui.state.disk_file import DiskFile
from annstudio.ui.state.document import Document
from annstudio.ui.state.jobs import Job
from annstudio.ui.storage.files import Files, Opened, read_project
from annstudio.ui.widgets import Notice

if TYPE_CHECKING:
    from annstudio.project.storage.files import Saved

SECONDS_AFTER_A_CHANGE = 1.0
SECONDS_IN_TRAINING = 10.0
_REST = 20  # times as long as the last autosave took, so that a large project spends little time on them


def home() -> Path:
    data = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(data, "annstudio", "recovery")


class RecoveryFolder:
    """One window's folder."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.work = folder, folder / "work.annproj"
        self._origin = folder / "origin"  # the project's own path, or just its name while it has none
        self._version = folder / "version"  # of the project's own file, as the window knew it
        self._lock = QLockFile(f"{folder}.lock")
        self._lock.setStaleLockTime(0)  # however old it is, a lock holds while its process lives

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def empty(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.release()

    @property
    def origin(self) -> Path:
        return Path(os.fsdecode(self._origin.read_bytes()))

    def write(self, saved: Saved, origin: DiskFile, progress: Progress) -> None:
        from annstudio.archive import replacing
        from annstudio.project.storage.files import save_project

        try:
            self.folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            self.claim()
            self.folder.mkdir(exist_ok=True)
        except OSError as error:
            raise StudioError(f"The folder {self.folder.parent} cannot be written: {error.strerror}.") from error
        with replacing(self._origin) as file:
            file.write(os.fsencode(origin.path))
        save_project(self.work, saved, progress)
        with replacing(self._version) as file:  # last, so that older work never passes for newer
            file.write((origin.version or "").encode())

    def read(self, progress: Progress) -> Opened:
        """Save leads back to the project's own file, and keeps both if that has changed since."""
        origin, version = self.origin, self._version.read_text() if self._version.exists() else ""
        file = DiskFile(origin, version) if origin.is_absolute() and origin.exists() else None
        return read_project(self.work, progress)._replace(file=file, unsaved=True)


class Recovery(QObject):
    """`notice` has a strip to itself, so that no other message can take the offer away."""

    def __init__(self, document: Document, files: Files) -> None:
        super().__init__(document)
        self._document, self._files = document, files
        self.notice = Notice(closable=True)
        self.slot = RecoveryFolder(home() / uuid4().hex)
        self._offered: RecoveryFolder | None = None
        self._job: Job | None = None
        self._kept: object = None  # what the slot holds, or is about to
        self._began = self._took = 0.0
        self._saving = self._complained = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.save_now)
        document.opened.connect(self._forget)
        for signal in (document.changed, document.runs_changed, document.saved, document.trainer.state_changed):
            signal.connect(self._plan)

    def offer(self) -> None:
        """The newest work that was left behind, if there is any. Dismissing it keeps it for the next start."""
        self._offered = None
        folders = sorted(filter(Path.is_dir, home().glob("*")), key=lambda folder: -folder.stat().st_mtime)
        for slot in map(RecoveryFolder, folders):
            if not slot.claim():
                continue
            if not slot.work.exists():
                slot.empty()
                continue
            self._offered, when = slot, datetime.fromtimestamp(slot.work.stat().st_mtime)
            text = (
                f"ANN Studio closed before “{slot.origin.stem}” was saved. Your work was kept on {when:%d %b at %H:%M}."
            )
            offers = {"Restore it": partial(self._restore, slot), "Delete it": partial(self._delete, slot)}
            self.notice.say(text, "warning", offers)
            return

    def save_now(self) -> None:
        if self._document.dirty and not self._saving and self._kept != self._state():
            self._saving, self._began = True, time.monotonic()
            self._document.gather(self._write)
        else:
            self._plan()

    def close(self) -> None:
        """The work has been saved, or given up."""
        self._forget()
        if self._offered:
            self._offered.release()

    def hand_over(self, then: Callable[[Path], object]) -> None:
        """Leaves the work in a folder that another window can take, and calls `then` with it."""
        document, slot = self._document, RecoveryFolder(home() / uuid4().hex)

        def written(_: object) -> None:
            if document.revision == revision:
                slot.release()
                then(slot.folder)
            else:  # it was edited meanwhile
                slot.empty()
                self.hand_over(then)

        def write(saved: Saved) -> None:
            document.work("Keeping your work", partial(slot.write, saved, self._origin()), written, cancellable=False)

        revision = document.revision
        document.gather(write)

    def take_over(self, folder: Path, then: Callable[[], object]) -> None:
        if (slot := RecoveryFolder(folder)).claim():
            self._restore(slot, then)

    def _origin(self) -> DiskFile:
        document = self._document
        return replace(document.file) if document.file else DiskFile(Path(f"{document.name}.annproj"))

    def _state(self) -> object:
        trainer, file = self._document.trainer, self._document.file
        return self._document.revision, file and file.version, trainer.busy and trainer.latest and trainer.latest.epoch

    def _plan(self) -> None:
        if not self._document.dirty:
            self._forget()
        elif not self._saving and (self._document.trainer.busy or self._kept != self._state()):
            seconds = SECONDS_IN_TRAINING if self._document.trainer.state == "training" else SECONDS_AFTER_A_CHANGE
            wait = round(1000 * max(seconds, _REST * self._took))
            if not self._timer.isActive() or wait < self._timer.remainingTime():
                self._timer.start(wait)

    def _write(self, saved: Saved) -> None:
        self._kept = self._state()
        self._job = Job(partial(self.slot.write, saved, self._origin()), self)
        self._job.ended.connect(self._written)
        self._job.failed.connect(self._complain)
        self._job.start()

    def _written(self) -> None:
        self._job, self._saving, self._took = None, False, time.monotonic() - self._began
        self._plan()

    def _complain(self, reason: str) -> None:
        if not self._complained:
            self._complained = True
            self.notice.say(f"Autosave is not working, so save your work yourself. {reason}", "warning")

    def _forget(self) -> None:
        self._timer.stop()
        if self._job:
            self._job.cancel()
            self._job.wait()
        if self._kept is not None:
            self._kept = None
            self.slot.empty()

    def _restore(self, slot: RecoveryFolder, then: Callable[[], object] = lambda: None) -> None:
        def adopt() -> None:
            self.slot, self._kept = slot, self._state()
            then()

        self._files.read("Restoring your work", slot.read, "build", then=adopt)

    def _delete(self, slot: RecoveryFolder) -> None:
        slot.empty()
        self.offer()
