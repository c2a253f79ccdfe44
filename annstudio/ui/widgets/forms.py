"""A form made from the fields of a settings Struct (see `annstudio.settings.setting`)."""

import math
from functools import partial
from types import NoneType
from typing import Any, Literal, get_args, get_origin

import msgspec
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from annstudio.settings import changed
from annstudio.ui import theme
from annstudio.ui.widgets import Box, Choice, Fold, Label, NumberField, Tick, column, row, tip

FIELD_WIDTH = 132


class Form(Box):
    """Shows every described field. Without `explain`, each sentence of help is a tooltip."""

    edited = Signal(object)
    """The new settings. `last_edited` names the field, so that steps of one control can merge into one undo."""

    def __init__(self, settings: Any, explain: bool = True) -> None:
        super().__init__()
        self.settings, self.last_edited = settings, ""
        self.editors: dict[str, Any] = {}
        self.rows: dict[str, QWidget] = {}
        self.titles: dict[str, str] = {}
        gap = theme.M if explain else theme.S
        shown, folded = column(gap=gap), column(gap=gap)
        for field in msgspec.structs.fields(settings):
            about = _about(field.type)
            if about:
                editor = _editor(field.type, about.extra or {})
                line = self._row(field.name, about, explain, editor)
                (folded if (about.extra or {}).get("advanced") else shown).addWidget(line)
        self.more = Fold("More settings", Box(folded)) if folded.count() else None
        self.shown, self.folded = shown, folded  # for what belongs among the fields
        if self.more:
            shown.addWidget(self.more)
        self.setLayout(shown)
        self.set_settings(settings)

    def set_settings(self, settings: Any) -> None:
        """Shows other values of the same type, without emitting `edited`."""
        self.settings = settings
        for name, editor in self.editors.items():
            editor.set_value(getattr(settings, name))

    def set_running(self, running: bool) -> None:
        """While training runs, only the `live` fields can change."""
        live = live_fields(type(self.settings))
        for name, line in self.rows.items():
            line.setEnabled(not running or name in live)

    def _row(self, name: str, about: msgspec.Meta, explain: bool, editor: Any) -> QWidget:
        title, help = about.title or name, about.description or ""
        editor.setAccessibleName(title)
        editor.setAccessibleDescription(help)
        editor.edited.connect(partial(self._edit, name))
        label = Label(title, wrap=True)
        editor.setFixedWidth(16 if isinstance(editor, Tick) else max(FIELD_WIDTH, editor.sizeHint().width()))
        term = (about.extra or {}).get("term")
        words = column(None, label, Label(term, "caption", "muted", wrap=True), None, gap=0) if term else label
        layout = column(row(words, editor, grow=words), gap=theme.XS)
        line = Box(layout)
        if explain:
            layout.addWidget(Label(help, "small", "muted", wrap=True))
        else:
            line.setToolTip(tip(help))
        self.editors[name], self.rows[name], self.titles[name] = editor, line, title
        return line

    def _edit(self, name: str, value: Any) -> None:
        if value != getattr(self.settings, name):
            self.settings, self.last_edited = changed(self.settings, **{name: value}), name
            self.edited.emit(self.settings)


def live_fields(kind: type[msgspec.Struct]) -> set[str]:
    """The names of the settings that may change while training runs."""
    described = {field.name: _about(field.type) for field in msgspec.structs.fields(kind)}
    return {name for name, about in described.items() if about and (about.extra or {}).get("live")}


def _about(hint: Any) -> msgspec.Meta | None:
    return next((part for part in _parts(hint) if isinstance(part, msgspec.Meta) and part.title), None)


def _parts(hint: Any) -> list[Any]:
    """A type hint and everything inside it, in the order written."""
    return [hint, *(part for argument in get_args(hint) for part in _parts(argument))]


def _editor(hint: Any, extra: dict[str, Any]) -> QWidget:
    parts, labels = _parts(hint), extra.get("labels", {})
    empty = {None: labels.get(None, "Automatic")} if NoneType in parts else {}
    if values := [value for part in parts if get_origin(part) is Literal for value in get_args(part)]:
        return Choice(empty | {v: labels.get(v, str(v).replace("_", " ").capitalize()) for v in values})
    if bool in parts:
        return Choice(empty | {True: "On", False: "Off"}) if empty else Tick()
    if int not in parts and float not in parts:
        raise TypeError(f"No control edits a {hint}.")
    bounds = [part for part in parts if isinstance(part, msgspec.Meta)]
    return NumberField(
        next((bound.ge for bound in bounds if bound.ge is not None), -math.inf),
        next((bound.le for bound in bounds if bound.le is not None), math.inf),
        whole=float not in parts,
        log=extra.get("log", False),
        percent=extra.get("percent", False),
        empty=empty.get(None, ""),
    )
