"""Printing to a terminal, file or pipe that may lack some letters, or stop listening."""

import codecs
import errno
import os
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper

_PLAIN = str.maketrans("“”‘’−–—×", "\"\"''---x")
_CLOSED_PIPE = (errno.EPIPE, errno.EINVAL) if os.name == "nt" else (errno.EPIPE,)


@contextmanager
def console() -> Iterator[None]:
    """A pipe that is closed early, as `head` closes it, ends the program quietly."""
    codecs.register_error("plain", _plain)
    streams = [stream for stream in (sys.stdout, sys.stderr) if isinstance(stream, TextIOWrapper)]
    for stream in streams:
        stream.reconfigure(errors="plain")
    try:
        try:
            yield
        finally:
            for stream in streams:
                stream.flush()
    except OSError as error:
        if error.errno not in _CLOSED_PIPE or error.filename:
            raise
        for stream in streams:  # Python flushes them again as it exits
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise SystemExit(1) from None


def _plain(error: UnicodeError) -> tuple[str, int]:
    """“R²” becomes "R2", and a letter with no plain form a question mark."""
    assert isinstance(error, UnicodeEncodeError)
    parts = unicodedata.normalize("NFKD", error.object[error.start].translate(_PLAIN))
    return parts.encode("ascii", "ignore").decode() or "?", error.start + 1
