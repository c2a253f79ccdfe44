"""Starts the window. Qt is imported late, so that a library it lacks can be named."""

import ctypes
import os
import re
import sys
from pathlib import Path

from annstudio.errors import StudioError


def run(path: Path | None = None) -> int:
    """Shows the window, opens `path` in it, and returns the exit code when it closes."""
    check_libraries()
    from annstudio.ui import theme
    from annstudio.ui.desktop import preferences
    from annstudio.ui.desktop.application import Application
    from annstudio.ui.shell import text_size
    from annstudio.ui.shell.window import Window
    from annstudio.ui.state import jobs

    app = Application()
    theme.install(app, preferences.theme_mode())
    jobs.collect_garbage_here(app)
    window = Window()
    sys.excepthook = window.show_unexpected
    app.file_opened.connect(window.files.open)
    window.show()
    if not text_size.take_over(window):
        window.recovery.offer()
    if path is not None:
        window.files.open(path)
    try:
        return app.exec()
    finally:
        sys.excepthook = sys.__excepthook__  # the window is gone
        jobs.end_all_jobs()


def check_libraries() -> None:
    """Raises where Qt on Linux would fail to import, or would abort for want of a screen or a plugin's library."""
    try:
        from PySide6 import QtCore, QtWidgets  # noqa: F401
    except ImportError as error:
        raise StudioError(_what_to_install(str(error))) from error
    if sys.platform != "linux":
        return
    screen = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb" if os.environ.get("DISPLAY") else ""
    platform = os.environ.get("QT_QPA_PLATFORM") or screen
    if not platform:
        raise StudioError("There is no screen to open the window on. “annstudio --help” lists what works without one.")
    plugins = Path(QtCore.QLibraryInfo.path(QtCore.QLibraryInfo.LibraryPath.PluginsPath), "platforms")
    # Where Wayland's plugin does not load, Qt tries X11's.
    if platform == "xcb" or (platform == "wayland" and not _loads(str(plugins / "libqwayland.so"))):
        try:
            ctypes.CDLL(str(plugins / "libqxcb.so"))
        except OSError as error:
            raise StudioError(_what_to_install(str(error))) from error


_PACKAGES = {  # library: its package in Debian and Ubuntu
    "libdbus-1.so.3": "libdbus-1-3",
    "libEGL.so.1": "libegl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libfreetype.so.6": "libfreetype6",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libX11.so.6": "libx11-6",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def _what_to_install(complaint: str) -> str:
    """The loader stops at the first missing library. Naming them all spares the person one try for each."""
    missing = [library for library in _PACKAGES if not _loads(library)]
    if not missing or not re.search(r"lib\S+\.so", complaint):
        return f"The window cannot open, because Qt did not load: {complaint}"
    return (
        f"The window needs system libraries that are not installed: {', '.join(missing)}.\n"
        f"On Debian or Ubuntu, run:  sudo apt install {' '.join(_PACKAGES[library] for library in missing)}\n"
        f"On Fedora, run:  sudo dnf install {' '.join(repr(library + '()(64bit)') for library in missing)}"
    )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
