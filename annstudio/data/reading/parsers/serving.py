"""The parsing process: takes a request on its standard input, and answers on its standard output."""

import pickle
import sys
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from annstudio.data.reading.parsers import WRONG_ENCODING, Request, Rows
from annstudio.errors import StudioError

_STEP_CELLS = 50_000
_STEP_ROWS = 100  # at least, since a step costs something for each column


def serve() -> None:
    """Sends a `Sheet`, steps of (places, rows), and then None or the error that ended them."""
    request: Request = pickle.load(sys.stdin.buffer)
    ending = None
    try:
        sheet, rows = import_module(f"{__package__}.{request.parser}").parse(request)
        _send(sheet)
        for step in _steps(rows):
            _send(step)
    except (StudioError, ImportError) as error:
        ending = error
    except UnicodeError:
        ending = StudioError(WRONG_ENCODING.format(request.encoding))
    _send(ending)


def _steps(rows: Rows) -> Iterator[tuple[list[int], list[list[Any]]]]:
    places, step, texts = list[int](), list[list[Any]](), dict[str, str]()
    for place, row in rows:
        places.append(place)
        # A repeated text is pickled once if it is the same object.
        step.append([texts.setdefault(cell, cell) if type(cell) is str else cell for cell in row])
        if len(step) >= _STEP_ROWS and len(step) * len(row) >= _STEP_CELLS:
            yield places, step
            places, step, texts = [], [], {}
    if step:
        yield places, step


def _send(message: object) -> None:
    pickle.dump(message, sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve()
