"""Editors for one value of an input: a label, a number (a date's is its days since 1970) or a gap."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit

from annstudio.data.encodings.category import Category
from annstudio.data.encodings.encoding import Encoding
from annstudio.data.encodings.number import Number
from annstudio.data.new_rows import Note, align
from annstudio.data.quantities import as_numbers
from annstudio.data.table_encoder import expected_of
from annstudio.insight.response import alphabetical
from annstudio.ui import theme
from annstudio.ui.widgets import Choice

_NOT_KNOWN = "not known"


def title_of(encoding: Encoding) -> str:
    return encoding.name + " (%)" * (encoding.format.percent and not encoding.discrete and "%" not in encoding.name)


def written(encoding: Any, value: Any) -> str:
    """As it would be typed, with no more digits than tell it apart within the training range."""
    if value is None or value != value:
        return ""
    if encoding.field != "number":
        return encoding.written(value, encoding.format)
    shown, span = value * 100 if encoding.format.percent else value, encoding.high - encoding.low
    digits = 7 + (round(math.log10(abs(value) / span)) if value and span else 0)
    text = f"{shown:.0f}" if shown % 1 == 0 and abs(shown) < 1e16 else f"{shown:.{min(max(digits, 3), 15)}g}"
    return text.replace(".", encoding.format.decimal or ".")


class LabelEditor(Choice):
    notes: Sequence[Note] = ()

    def __init__(self, encoding: Category, value: Any, empty: str = _NOT_KNOWN) -> None:
        labels = {label: written(encoding, label) for label in sorted(encoding.labels, key=alphabetical)}
        super().__init__(labels | ({None: f"({empty})"} if empty else {}), encoding.name, widest=190)
        self.setMinimumWidth(1)
        self.set_value(value)


class NumberEditor(QLineEdit):
    """Typed text is read as a cell of the training file would be. `notes` say why it counts as a gap, if it does."""

    edited = Signal(object)
    notes: Sequence[Note]

    def __init__(self, encoding: Number, value: float, empty: str = _NOT_KNOWN) -> None:
        super().__init__(placeholderText=empty)
        self._encoding = encoding
        self.setAccessibleName(encoding.name)
        self.setFont(theme.font(tabular=True))
        texts = (written(encoding, each) for each in (encoding.low, encoding.high, value))
        self.setFixedWidth(max(92, max(map(self.fontMetrics().horizontalAdvance, texts)) + theme.XL))
        self.set_value(value)
        self.textEdited.connect(self._read)

    def value(self) -> float:
        return self._value

    def set_value(self, value: float) -> None:
        self._value, self.notes = value, ()
        self.setText(written(self._encoding, value))

    def _read(self, text: str) -> None:
        name, percent = self._encoding.name, self._encoding.format.percent
        cell = f"{text.strip().rstrip('%')}%" if percent and text.strip() else text
        read = align({name: cell}, [expected_of(self._encoding)])
        self._value, self.notes = float(as_numbers(np.asarray(read.values[name]))[0]), read.notes.get(0, ())
        self.edited.emit(self._value)


Editor = LabelEditor | NumberEditor
EDITORS: dict[str, Callable[..., Editor]] = {"label": LabelEditor} | dict.fromkeys(
    ("number", "date", "time"), NumberEditor
)
