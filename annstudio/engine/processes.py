"""Other processes that take a share of the work, where threads would only take turns at Python's lock.

They hold nothing but copies, so work that one of them fails at can be done here instead, with the same result.
"""

import atexit
import os
import pickle
import sys
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Lock, Thread
from typing import IO, Any

import psutil

from annstudio import subprocesses
from annstudio.engine.cores import computing, workers

_WORTH_STARTING = 0.5  # seconds of work that could have been shared
_IDLE_SECONDS = 30  # after which a process ends, and gives its memory back
_PROCESS_BYTES = 120 * 2**20
_PIPE_BYTES = 2**20  # where that can be set, so that neither end waits for the other at each piece
_MEMORY_SHARE = 0.5  # of what is free


class Lost(Exception):
    """A process gave no answer."""


class Process:
    def __init__(self, threads: int) -> None:
        self._popen = subprocesses.started(__name__, _PIPE_BYTES, ANNSTUDIO_WORKERS=str(threads))
        self._copied: dict[int, weakref.ref[object]] = {}

    def has_ended(self) -> bool:
        if self._popen.poll() is not None:
            self.end()  # which closes its streams
        return self._popen.returncode is not None

    def ask(self, function: Callable[..., Any], calls: Sequence[tuple[Any, ...]]) -> None:
        """Each call's first argument is sent only once, and its copy is kept there as long as it lives here."""
        assert self._popen.stdin
        self._copied = {key: own for key, own in self._copied.items() if own() is not None}
        new = {id(owner): owner for owner, *_ in calls if id(owner) not in self._copied}
        self._copied |= {key: weakref.ref(owner) for key, owner in new.items()}
        request = list(self._copied), new, function, [(id(owner), *rest) for owner, *rest in calls]
        try:
            _send(request, self._popen.stdin)
        except Exception:  # it has ended, or something cannot be copied: there will be no answer
            self.end()

    def answers(self) -> list[Any]:
        assert self._popen.stdout
        try:
            return pickle.load(self._popen.stdout)
        except Exception as error:
            self.end()
            raise Lost from error

    def end(self) -> None:
        with suppress(OSError), self._popen:
            self._popen.kill()


class _Pool:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._all, self._idle, self._lock = list[Process](), deque[Process](), Lock()
        self._unshared, self._welcomes = 0.0, list[Thread]()

    def end(self) -> None:
        for process in self._all:
            process.end()
        for thread in self._welcomes:
            thread.join()
        self.forget()

    @contextmanager
    def borrowed(self, count: int, owners: Sequence[object], size: int, seconds: float) -> Iterator[list[Process]]:
        """Up to `count` that are ready to work on copies of `size` bytes. Any more are started for a later turn."""
        taken: list[Process] = []
        with self._lock:
            self._all = [process for process in self._all if not process.has_ended()]
            while self._idle and len(taken) < count:
                taken += {self._idle.popleft()} & {*self._all}
            self._unshared += seconds * (len(self._all) < count)
            if self._unshared > _WORTH_STARTING:
                self._grow(count, owners, size)
        try:
            yield taken
        except BaseException:  # their answers would be taken for those of the next turn
            for process in taken:
                process.end()
            raise
        self._idle.extendleft(reversed(taken))

    def _grow(self, count: int, owners: Sequence[object], size: int) -> None:
        self._unshared, self._welcomes = 0, [thread for thread in self._welcomes if thread.is_alive()]
        room = int(_MEMORY_SHARE * psutil.virtual_memory().available / (_PROCESS_BYTES + size))
        with suppress(OSError):  # the computer allows no more
            while len(self._all) < min(count, room):
                self._all.append(process := Process(workers() // (count + 1)))
                self._welcomes.append(Thread(target=self._welcome, args=[process, owners], daemon=True))
                self._welcomes[-1].start()

    def _welcome(self, process: Process, owners: Sequence[object]) -> None:
        """Work goes on meanwhile, since starting and loading take longer than many turns."""
        try:
            process.ask(id, [(owner,) for owner in owners])
            process.answers()
            self._idle.append(process)
        except Lost:
            self._unshared = -float("inf")  # nor would the next one start


pool = _Pool()
atexit.register(pool.end)
if hasattr(os, "register_at_fork"):  # the streams are the parent's
    os.register_at_fork(after_in_child=pool.forget)


def _send(message: object, stream: IO[bytes]) -> None:
    pickle.dump(message, stream, pickle.HIGHEST_PROTOCOL)
    stream.flush()


def _serve() -> None:
    copies, asked = dict[int, object](), time.monotonic()
    Thread(target=_end_when_idle, args=[lambda: asked], daemon=True).start()
    os.chdir(os.sep)  # Windows would not let the working folder be deleted
    with computing():
        while True:  # until its input ends
            living, new, function, calls = pickle.load(sys.stdin.buffer)
            copies, asked = {key: (copies | new)[key] for key in living}, time.monotonic()
            _send([function(copies[key], *rest) for key, *rest in calls], sys.stdout.buffer)


def _end_when_idle(asked: Callable[[], float]) -> None:
    while (left := asked() + _IDLE_SECONDS - time.monotonic()) > 0:
        time.sleep(left)
    os._exit(0)


if __name__ == "__main__":
    _serve()
