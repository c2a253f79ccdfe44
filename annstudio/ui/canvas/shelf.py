"""The blocks that the person keeps for other projects."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QFile, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMenu

from annstudio.errors import StudioError
from annstudio.network.kept import keep, kept_in, read_block
from annstudio.ui import theme
from annstudio.ui.canvas.editor import Editor
from annstudio.ui.canvas.faces import BLOCK_ICON
from annstudio.ui.storage import recovery
from annstudio.ui.widgets import literal


def keep_block(editor: Editor) -> None:
    if block := editor.block:
        try:
            name = keep(editor.network.copied(block.layers), _folder())
        except StudioError as error:
            editor.document.say(str(error), "danger")
        else:
            editor.document.say(f"“{name}” is now under Your blocks in every project, without its weights.", "good")


def fill_kept(editor: Editor, menu: QMenu) -> None:
    if not (kept := kept_in(_folder())):
        menu.addAction("Group some layers and press Keep, and the block appears here").setEnabled(False)
        return
    for name, path in kept.items():
        menu.addAction(theme.icon(BLOCK_ICON, "accent"), literal(name), partial(_add, editor, name, path))
    menu.addSeparator()
    forget = menu.addMenu("Move to the bin")
    for name, path in kept.items():
        forget.addAction(literal(name), partial(_bin, editor, name, path))
    menu.addAction("Show their folder", partial(QDesktopServices.openUrl, QUrl.fromLocalFile(_folder())))


def _folder() -> Path:
    return recovery.home().with_name("blocks")


def _add(editor: Editor, name: str, path: Path) -> None:
    try:
        editor.insert(f"Add {name}", read_block(path))
    except StudioError as error:
        editor.document.say(str(error), "danger")


def _bin(editor: Editor, name: str, path: Path) -> None:
    if not QFile(path).moveToTrash():
        editor.document.say(f"“{name}” could not be moved to the bin. Its file is in {path.parent}.", "warning")
