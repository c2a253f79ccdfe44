"""Runs a parser in a process of its own, which may abort, swell or be cancelled without harm to this one."""

import pickle
import sys
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

from annstudio import subprocesses
from annstudio.data.reading import parsers
from annstudio.errors import StudioError

_WATCH_SECONDS = 0.05
TOO_MUCH = (
    "It stands for far more cells than a file of its size can hold. "
    "Delete any stray cells far from the table, or save the table as CSV."
)


def answers(request: parsers.Request, memory: int, waiting: Callable[[], None]) -> Generator[Any, None, None]:
    """What the parser sends. `waiting` is called often, and ends the parser if it raises."""
    with subprocesses.started(f"{parsers.__name__}.serving") as process, ThreadPoolExecutor(1) as pool:
        assert process.stdin and process.stdout
        try:
            with process.stdin:
                pickle.dump(request, process.stdin)
            while True:
                coming = pool.submit(pickle.load, process.stdout)
                while not wait([coming], _WATCH_SECONDS).done:
                    waiting()
                    if _memory_of(process.pid) > memory:
                        raise StudioError(TOO_MUCH)
                if (answer := coming.result()) is None:
                    return
                if isinstance(answer, Exception):
                    raise answer
                yield answer
        except (EOFError, pickle.UnpicklingError, BrokenPipeError):
            raise StudioError(
                "It is damaged, too large for memory, or not a table. Save it again from the program that made it."
            ) from None
        finally:
            process.kill()


def _memory_of(pid: int) -> int:
    """Watched from outside, since only Linux lets a process cap its own."""
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(pid)
        launched = process.children() if sys.platform == "win32" else []  # a virtual environment's Python is a launcher
        return sum(each.memory_info().rss for each in (process, *launched))
    return 0
