"""Slow work on a worker thread."""

import ctypes
import gc
import sys
import time
from collections.abc import Callable, Generator
from typing import Any

from PySide6.QtCore import QObject, Qt, QThread, QTimer, Signal

from annstudio.errors import StudioError
from annstudio.progress import Cancelled, Progress

Work = Callable[[Progress], Any]
"""Returns its result, or is a generator that yields updates on the way to returning it. It must touch no widget."""
Done = Callable[[Any], object]

SWEEP_SECONDS = 10
_REPORT_SECONDS = 0.05
_M_ARENA_MAX = -8
_running: set["Job"] = set()


class Job(QThread):
    """Connect, then `start`. Every signal is emitted on the window's thread, and after `cancel` only `ended` is.

    The job is cancelled when its `owner` is destroyed. Each call of `progress`, and each yield, is a point where the
    work can be cancelled.
    """

    progressed = Signal(float, str)
    updated = Signal(object)  # a slow window misses updates rather than falling behind, but always gets the last
    succeeded = Signal(object)
    failed = Signal(str)
    ended = Signal()
    _news = Signal()

    def __init__(self, work: Work, owner: QObject) -> None:
        super().__init__()  # no parent: Qt aborts if a running thread is destroyed with one
        self.cancelled = False
        self.failure: type[Exception] | None = None  # the kind of error that ended it
        self._work: Work | None = work
        self._result: Any = None
        self._error: Exception | None = None
        self._mail: dict[str, tuple[Any, ...]] = {}
        self._reported = 0.0
        self._news.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self.finished.connect(self._end, Qt.ConnectionType.QueuedConnection)
        owner.destroyed.connect(self.cancel)

    @property
    def active(self) -> bool:
        """Whether it has started and has still to report its end."""
        return self in _running

    def start(self, priority: QThread.Priority = QThread.Priority.InheritPriority) -> None:
        _running.add(self)
        super().start(priority)

    def cancel(self) -> None:
        self.cancelled = True

    def run(self) -> None:
        assert self._work is not None
        try:
            result = self._work(self._progress)
            self._result = self._follow(result) if isinstance(result, Generator) else result
        except Cancelled:
            self.cancelled = True
        except Exception as error:
            self._error, self.failure = error, type(error)

    def _follow(self, updates: Generator[Any, None, Any]) -> Any:
        try:
            while True:
                self._post("updated", next(updates))
                self._obey()
        except StopIteration as end:
            return end.value
        finally:
            updates.close()

    def _progress(self, done: float, doing: str) -> None:
        self._obey()
        if (now := time.monotonic()) - self._reported > _REPORT_SECONDS:
            self._reported = now
            self._post("progressed", done, doing)

    def _obey(self) -> None:
        if self.cancelled:
            raise Cancelled

    def _post(self, signal: str, *values: Any) -> None:
        self._mail[signal] = values
        self._news.emit()

    def _deliver(self) -> None:
        while self._mail and not self.cancelled:
            signal, values = self._mail.popitem()
            getattr(self, signal).emit(*values)

    def _end(self) -> None:
        if not self.active:
            return
        self.wait()
        _running.discard(self)
        result, error = self._result, self._error
        self._work = self._result = self._error = None  # whoever keeps the job should not keep its tables
        try:
            self._report(result, error)
        finally:  # Qt holds each function that is connected, and with it a window that Python could otherwise free
            for signal in (self.progressed, self.updated, self.succeeded, self.failed, self.ended):
                signal.connect(self.cancel)  # PySide warns if there is none, and asking it would leak the job
                signal.disconnect()

    def _report(self, result: Any, error: Exception | None) -> None:
        self.ended.emit()
        if self.cancelled:
            return
        if error is None:
            self.succeeded.emit(result)
        elif isinstance(error, StudioError):
            self.failed.emit(str(error))
        elif isinstance(error, MemoryError):
            self.failed.emit("This computer does not have enough free memory for that. Close other programs first.")
        else:
            self.failed.emit("Something unexpected went wrong. Your work is still here.")
            raise error


class LatestJob(QObject):
    """Work of which only the newest matters, such as what a widget shows. It ends with its `owner`."""

    announced = Signal(object, str, bool)  # a job that was given `doing`, so that its progress can be shown
    updated = Signal(object)
    failed = Signal(str)
    ended = Signal()

    def __init__(self, owner: QObject) -> None:
        super().__init__(owner)
        self._job: Job | None = None
        self._waiting: tuple[Work, Done, str, bool] | None = None

    @property
    def active(self) -> bool:
        return bool(self._job and self._job.active and not self._job.cancelled)

    def start(self, work: Work, done: Done, doing: str = "") -> None:
        """Cancels the work before it."""
        self.cancel()
        self.start_when_free(work, done, doing, cancellable=True)

    def start_when_free(self, work: Work, done: Done, doing: str = "", cancellable: bool = False) -> None:
        """For a stream of requests, in which cancelling would leave none answered. Only the newest of them waits."""
        self._waiting = work, done, doing, cancellable
        self._start_waiting()

    def cancel(self) -> None:
        self._waiting = None
        if self._job:
            self._job.cancel()

    def _start_waiting(self) -> None:
        if self._waiting and not self.active:
            (work, done, doing, cancellable), self._waiting = self._waiting, None
            self._job = job = Job(work, self)
            job.succeeded.connect(done)
            job.updated.connect(self.updated)
            job.failed.connect(self.failed)
            job.ended.connect(self._start_waiting)
            job.ended.connect(self.ended)
            job.start()
            if doing:
                self.announced.emit(job, doing, cancellable)


def after(earlier: Job | None, work: Work) -> Work:
    """The same work, begun only once the `earlier` job is over."""

    def in_turn(progress: Progress) -> Any:
        if earlier:
            earlier.wait()
        return work(progress)

    return in_turn


def running_jobs() -> list[Job]:
    return list(_running)


def end_all_jobs() -> None:
    """Cancels every job and waits for it. Work that reports no progress, such as saving, runs to its end."""
    while jobs := running_jobs():  # the end of one may start another
        for job in jobs:
            job.cancel()
        for job in jobs:
            job._end()


def collect_garbage_here(owner: QObject) -> None:
    """Moves Python's cycle collector to this thread: on a worker it could finalise a widget, which crashes Qt."""
    swept = time.monotonic()

    def collect() -> None:
        nonlocal swept
        due = [age for age, (n, limit) in enumerate(zip(gc.get_count(), gc.get_threshold(), strict=True)) if n > limit]
        if due:
            # A full collection takes long enough to be seen in live plots, so it waits for a quiet moment.
            gc.collect(min(due[-1], 1) if _running else due[-1])
        if not _running and time.monotonic() - swept > SWEEP_SECONDS:
            swept = time.monotonic()
            _glibc("malloc_trim", 0)

    _glibc("mallopt", _M_ARENA_MAX, 1)  # or each thread gets a heap that stays as large as its largest job made it
    gc.disable()
    timer = QTimer(owner, interval=500)
    timer.timeout.connect(collect)
    timer.start()


def _glibc(name: str, *arguments: int) -> None:
    """Other systems give freed memory back unasked."""
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
