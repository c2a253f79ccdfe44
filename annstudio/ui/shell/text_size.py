"""Larger text, for a projector. Qt scales a whole app only as it starts, so another window takes this one's place."""

import os
import sys
from functools import partial
from pathlib import Path
from subprocess import Popen
from typing import Any, NamedTuple

import msgspec
from PySide6.QtCore import QSize

Window = Any  # its module imports this one

SCALES = (1.0, 1.25, 1.5, 1.75, 2.0)
_SMALLEST = QSize(960, 540)  # at which every page works
_SCALE, _HANDOVER = "QT_SCALE_FACTOR", "ANNSTUDIO_HANDOVER"


class _Handover(NamedTuple):
    path: str  # a saved file, a recovery folder, or nothing
    page: str
    full_screen: bool
    hidden: frozenset[str]


def scale() -> float:
    return float(os.environ.get(_SCALE) or 1)


def fits(window: Window, wanted: float) -> bool:
    room = window.screen().size() * (scale() / wanted)
    return wanted == 1 or room.expandedTo(_SMALLEST) == room


def reopen(window: Window, wanted: float) -> None:
    """Unsaved work goes by way of its recovery folder, so it is safe even if the new window never comes."""
    document = window.document

    def leave(path: Path | None) -> None:
        handover = _Handover(str(path or ""), window.page_name, window.isFullScreen(), document.panels.hidden)
        command = [sys.executable, *sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv) + 1]]  # without its file
        try:
            Popen(command, env=os.environ | {_SCALE: str(wanted), _HANDOVER: msgspec.json.encode(handover).decode()})
        except OSError as error:
            document.say(
                f"The window could not be opened again, so the text keeps its size: {error.strerror}.", "danger"
            )
        else:
            window.close_unasked()

    if wanted == scale():
        return
    document.gathering.emit()
    if document.project and (document.dirty or not document.path):
        window.recovery.hand_over(leave)
    else:
        leave(document.path)


def take_over(window: Window) -> bool:
    """Carries on from the window before, if there was one."""
    if not (text := os.environ.pop(_HANDOVER, "")):
        return False
    before = msgspec.json.decode(text, type=_Handover)
    window.showFullScreen() if before.full_screen else window.showMaximized()
    window.document.panels.hide(before.hidden)
    if before.path:
        path, go = Path(before.path), partial(window.document.go, before.page)
        window.recovery.take_over(path, go) if path.is_dir() else window.files.open(path, go)
    return True
