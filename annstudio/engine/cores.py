"""Sharing work among the processor's cores.

Callers cut work into shards by its size alone, and any free thread takes the next. So a result never depends on the
number of cores.

BLAS is kept to one thread. Its own threads wait by spinning, which on a busy computer makes training a hundred times
slower, and the sums that they give depend on how many there are.
"""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cache, partial
from queue import SimpleQueue
from threading import Lock, Thread

import numpy as np
import psutil
from threadpoolctl import ThreadpoolController

from annstudio.engine.site import Call, run


def workers() -> int:
    """The threads that share work: one for each core, unless ANNSTUDIO_WORKERS says otherwise."""
    asked = os.environ.get("ANNSTUDIO_WORKERS", "")
    return max(1, int(asked)) if asked.isdecimal() else _cores()


@cache
def _cores() -> int:
    """Real ones, since two threads on one core share its arithmetic; but a pair still hides Python's own work."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(allowed, max(2, psutil.cpu_count(logical=False) or allowed))


class _Partner:
    """A thread that is started when first needed. Handing it a call costs far less than a thread pool's future."""

    def __init__(self, idle: "deque[_Partner]") -> None:
        self._calls: SimpleQueue[Call | None] = SimpleQueue()
        self._thread = Thread(target=self._serve, args=[idle])

    def take(self, call: Call) -> None:
        if self._thread.ident is None:
            self._thread.start()
        self._calls.put(call)

    def dismiss(self) -> None:
        if self._thread.ident is not None:
            self._calls.put(None)
            self._thread.join()

    def _serve(self, idle: "deque[_Partner]") -> None:
        _idle.set(idle)
        with np.errstate(all="ignore"):
            while call := self._calls.get():
                call()


class _OneBlasThread:
    """The limit is the whole process's, so it lasts from the first thread that enters to the last that leaves."""

    def __init__(self) -> None:
        self._blas = ThreadpoolController().select(user_api="blas")
        self._lock, self._inside, self._limit = Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._limit.enter_context(self._blas.limit(limits=1))
            self._inside += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._limit.close()


_one_blas_thread = _OneBlasThread()
_idle: ContextVar[deque[_Partner] | None] = ContextVar("idle", default=None)


@contextmanager
def computing() -> Iterator[None]:
    """The block in which programs run. Overflow raises no warning there: whoever trains checks the results."""
    if _idle.get() is not None:
        yield
        return
    idle = deque[_Partner]()
    idle.extend(partners := [_Partner(idle) for _ in range(workers() - 1)])
    before = _idle.set(idle)
    try:
        with _one_blas_thread, np.errstate(all="ignore"):
            yield
    finally:
        _idle.reset(before)
        for partner in partners:
            partner.dismiss()


def together(shards: Sequence[Call]) -> None:
    """Runs them side by side, as far as cores are free. NumPy lets go of Python's lock in large calls."""
    idle = _idle.get()
    if not idle or len(shards) < 2:
        run(shards)
        return
    left, errors, helping = iter(shards), SimpleQueue[BaseException | None](), 0

    def work(partner: _Partner | None = None) -> None:
        error = None
        try:
            run(left)
        except BaseException as raised:
            error = raised
        if partner:
            idle.append(partner)  # at once, so that it can help with the shards within the last shard
        errors.put(error)

    with suppress(IndexError):  # no more are idle
        while helping < len(shards) - 1:
            partner = idle.pop()
            partner.take(partial(work, partner))
            helping += 1
    work()
    for error in filter(None, [errors.get() for _ in range(helping + 1)]):
        raise error


def side_by_side(lanes: Sequence[list[Call]]) -> list[Call]:
    """The calls that run several lists of calls together."""
    return lanes[0] if len(lanes) == 1 else [partial(together, [partial(run, calls) for calls in lanes])]
