"""The menus, as records: each command's words, keys and what it does."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from operator import eq
from typing import Any

from PySide6.QtGui import QAction, QKeySequence, QUndoStack
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QMainWindow, QMenu, QMenuBar

from annstudio.ui import theme
from annstudio.ui.desktop import dialogs, preferences
from annstudio.ui.pages import PAGES
from annstudio.ui.shell import text_size
from annstudio.ui.shell.editing import EDITS, edit_named
from annstudio.ui.shell.manual import GLOSSARY
from annstudio.ui.state.panels import PANELS
from annstudio.ui.storage.exports import EXPORTS, Destination, save_model
from annstudio.ui.storage.files import Files
from annstudio.ui.widgets import literal

Window = Any  # its module imports this one

Key = QKeySequence.StandardKey
_THEMES: dict[theme.Mode, str] = {"system": "Like the &system", "light": "&Light", "dark": "&Dark"}


@dataclass(frozen=True)
class Command:
    name: str
    text: str
    do: Callable[[], object]
    keys: tuple[str | Key, ...] = ()
    possible: Callable[[], object] = lambda: True
    checked: Callable[[], bool] | None = None
    on_opening: bool = False  # whether it is possible is asked only as its menu opens


@dataclass(frozen=True)
class Submenu:
    """Its commands are listed afresh each time it opens."""

    text: str
    commands: Callable[[], list[Command]]


MenuTable = dict[str, list[Command | Submenu | None]]
"""The entries under each title. None is a dividing line."""


def menu_table(window: Window) -> MenuTable:
    document, files, source = window.document, window.files, window.source
    trainer, panels = document.trainer, document.panels

    def train() -> None:
        if not trainer.busy:
            document.go("build")
        trainer.toggle()

    def is_open() -> bool:
        return document.project is not None

    def edit(name: str, text: str, keys: str) -> Command:
        """Its keys are only shown, since they belong to whatever has the keyboard."""
        found = partial(edit_named, window, name, keys)
        shown = QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)
        return Command(f"edit_{name}", f"{text}\t{shown}", lambda: (do := found()) and do(), (), found, on_opening=True)

    def export(to: Destination) -> Command:
        return Command(
            to.words, f"{to.words}…", partial(save_model, document, window, to), (), lambda: to.suits(document.model)
        )

    return {
        "&File": [
            Command("new", "&New network", window.start_network, (Key.New,)),
            Command("new_pictures", "New set of p&ictures", files.start_pictures),
            Command("open", "&Open…", files.choose, (Key.Open,)),
            Command("open_folder", "Open a &folder of pictures…", files.choose_folder),
            Submenu("Open &recent", partial(_recent_commands, files)),
            Command("paste", "&Paste cells as a table", files.paste, ("Ctrl+Shift+V",)),
            Command("reload", "Re&load the data", source.reload, (), source.can_reload),
            None,
            Command("save", "&Save project", files.save, (Key.Save,), is_open),
            Command("save_as", "Save project &as…", files.save_as, ("Ctrl+Shift+S",), is_open),
            Command(
                "save_model", "Save &model…", partial(save_model, document, window), ("Ctrl+E",), lambda: document.model
            ),
            Submenu("&Export model", lambda: [export(to) for to in EXPORTS]),
            Command("write_lesson", "&Write a lesson", window.write_lesson),
            None,
            Command("close", "&Close", files.close, ("Ctrl+W",), lambda: is_open() or document.model),
            Command("quit", "&Quit", window.close, ("Ctrl+Q",)),
        ],
        "&Edit": [
            Command("undo", "&Undo", document.history.undo, (Key.Undo,), document.history.canUndo),
            Command("redo", "&Redo", document.history.redo, (Key.Redo, "Ctrl+Y"), document.history.canRedo),
            *(entry for group in EDITS for entry in (None, *(edit(*each) for each in group))),
        ],
        "&Train": [
            Command("train", "&Train or pause", train, ("F5",), is_open),
            Command("step", "Step one &epoch", trainer.step, ("F6",), is_open),
            Command("stop", "&Stop and keep the model", trainer.stop, ("Shift+F5",), lambda: trainer.busy),
            Command("reset", "&Reset the weights", trainer.reset, ("Ctrl+R",), lambda: trainer.can_reset),
        ],
        "&View": [
            *(
                Command(
                    page.name,
                    f"&{page.title}",
                    partial(document.go, page.name),
                    (page.key,),
                    partial(page.suits, document),
                )
                for page in PAGES
            ),
            Command("welcome", "&Start screen", partial(document.go, "welcome"), ("Ctrl+0",)),
            None,
            Command("full_screen", "&Full screen", window.toggle_full_screen, ("F11",), checked=window.isFullScreen),
            Command("hide_panels", "&Hide the panels", panels.toggle_all, ("F9",), checked=lambda: bool(panels.hidden)),
            Submenu(
                "P&anels",
                lambda: [
                    Command(name, text, partial(panels.toggle, name), checked=partial(panels.shows, name))
                    for name, text in PANELS.items()
                ],
            ),
            Submenu("Te&xt size", lambda: [_size_command(window, scale) for scale in text_size.SCALES]),
            Submenu("&Theme", theme_commands),
        ],
        "&Help": [
            Command("help", "&Manual", window.show_help, ("F1",)),
            Command("glossary", "&Glossary", partial(window.show_help, GLOSSARY)),
            Command("about", "&About ANN Studio", partial(_show_about, window)),
        ],
    }


def _recent_commands(files: Files) -> list[Command]:
    paths = preferences.recent_files()
    recent = [Command(str(path), literal(path.name), partial(files.open, path)) for path in paths]
    return [*recent, Command("forget", "Clear this list", preferences.forget_files, possible=lambda: paths)]


def _size_command(window: Window, scale: float) -> Command:
    fits = text_size.fits(window, scale)
    text = f"{scale:.0%}" + " (needs a larger screen)" * (not fits)
    return Command(
        text, text, partial(text_size.reopen, window, scale), (), lambda: fits, lambda: scale == text_size.scale()
    )


def theme_commands() -> list[Command]:
    chosen = preferences.theme_mode()
    return [
        Command(mode, text, partial(preferences.choose_theme, mode), checked=partial(eq, mode, chosen))
        for mode, text in _THEMES.items()
    ]


def _show_about(window: QMainWindow) -> None:
    credit = "Free software under the MIT licence. Made with Qt for Python, NumPy, pyqtgraph and the Inter font."
    dialogs.ask(window, f"ANN Studio {metadata.version('annstudio')}", credit, dialogs.Answer.Ok)


class Menus:
    """The window's menu bar. `actions` has each command's QAction by name."""

    def __init__(self, bar: QMenuBar, table: MenuTable, history: QUndoStack) -> None:
        self.actions: dict[str, QAction] = {}
        self._commands: list[Command] = []
        self._history = history
        for title, entries in table.items():
            menu = bar.addMenu(title)
            menu.aboutToShow.connect(
                partial(self._show_states, [each for each in entries if isinstance(each, Command)])
            )
            for entry in entries:
                if entry is None:
                    menu.addSeparator()
                elif isinstance(entry, Submenu):
                    inner = menu.addMenu(entry.text)
                    inner.aboutToShow.connect(partial(_fill, inner, entry))
                else:
                    self.actions[entry.name] = _add(menu, entry)
                    self._commands.append(entry)

    def refresh(self) -> None:
        self._show_states([command for command in self._commands if not command.on_opening])
        self.actions["undo"].setText(f"&Undo {literal(self._history.undoText())}".strip())
        self.actions["redo"].setText(f"&Redo {literal(self._history.redoText())}".strip())

    def _show_states(self, commands: list[Command]) -> None:
        for command in commands:
            _show_state(self.actions[command.name], command)


def _show_state(action: QAction, command: Command) -> None:
    action.setEnabled(bool(command.possible()))
    action.setChecked(bool(command.checked and command.checked()))


def _fill(menu: QMenu, submenu: Submenu) -> None:
    menu.clear()
    for command in submenu.commands():
        _show_state(_add(menu, command), command)


def _add(menu: QMenu, command: Command) -> QAction:
    action = menu.addAction(command.text)
    bindings = [QKeySequence.keyBindings(key) if isinstance(key, Key) else [QKeySequence(key)] for key in command.keys]
    # A key that is listed twice counts as ambiguous, and does nothing.
    action.setShortcuts(list({keys.toString(): keys for binding in bindings for keys in binding}.values()))
    action.triggered.connect(lambda: _run(command))
    action.setCheckable(command.checked is not None)
    return action


def _run(command: Command) -> None:
    if isinstance(field := QApplication.focusWidget(), QAbstractSpinBox):
        field.editingFinished.emit()  # a number that is still being typed counts
    command.do()
