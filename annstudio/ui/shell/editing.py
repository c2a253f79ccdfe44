"""What the Edit menu acts on: the field that is being typed in, or else the canvas, or else the page."""

from collections.abc import Callable

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractSpinBox, QLineEdit, QPlainTextEdit, QTextEdit, QWidget

EDITS = (  # the canvas's name for each, its words, and its keys
    (
        ("cut", "Cu&t", "Ctrl+X"),
        ("copy", "&Copy", "Ctrl+C"),
        ("paste", "&Paste", "Ctrl+V"),
        ("duplicate", "&Duplicate", "Ctrl+D"),
        ("delete", "De&lete", "Del"),
        ("all", "Select &all", "Ctrl+A"),
    ),
    (
        ("rename", "Rena&me", "F2"),
        ("group", "&Group into a block", "Ctrl+G"),
        ("fold", "&Fold or open the block", "O"),
        ("ungroup", "Ungr&oup", "Ctrl+Shift+G"),
        ("keep", "&Keep the block for other projects", ""),
    ),
    (("note", "Add a &note", "N"), ("tidy", "T&idy the layout", "T")),
)
_OF_TEXT = {"cut": "cut", "copy": "copy", "paste": "paste", "all": "selectAll"}


def edit_named(window: QWidget, name: str, keys: str) -> Callable[[], object] | None:
    """What the command would now do, if anything."""
    field: QWidget | None = window.focusWidget()
    field = field.findChild(QLineEdit) if isinstance(field, QAbstractSpinBox) else field
    if isinstance(field, QLineEdit | QPlainTextEdit | QTextEdit) and field.isVisible() and name in _OF_TEXT:
        return getattr(field, _OF_TEXT[name])
    for canvas in window.findChildren(QWidget, "canvas"):  # by name, so that the start screen need not load it
        if canvas.isVisible():
            commands = canvas.commands  # type: ignore[attr-defined]
            return commands.actions[name].trigger if commands.offers(name) else None
    for shortcut in window.findChildren(QShortcut):
        if (
            isinstance(owner := shortcut.parent(), QWidget)
            and owner.isVisible()
            and shortcut.key() == QKeySequence(keys)
        ):
            return shortcut.activated.emit
    return None
