"""The form's field for one input: its name, its value, and how the answer responds to it."""

import re
from typing import Any

from PySide6.QtCore import Signal

from annstudio.data.encodings.encoding import Encoding
from annstudio.ui import theme
from annstudio.ui.pages.predict.curve import ResponseCurve
from annstudio.ui.pages.predict.editors import EDITORS, title_of
from annstudio.ui.widgets import Box, Label, column, row

_WIDTHS = (215, 440)


class Field(Box):
    edited = Signal(str, object)  # the input's name, and its value

    def __init__(self, encoding: Encoding, value: Any) -> None:
        words = re.split(r"(?<=[\s_.])", title_of(encoding))  # a long name_like_this may wrap too
        self._name, title = encoding.name, Label("\u200b".join(words), "strong", wrap=True)
        self.editor, self.curve = EDITORS[encoding.field](encoding, value), ResponseCurve(title_of(encoding), value)
        self.fault = Label(style="small", tint="warning", wrap=True)
        super().__init__(column(row(title, self.editor, grow=title), self.fault, self.curve, gap=2, grow=self.curve))
        longest = max(map(title.fontMetrics().horizontalAdvance, words))
        editor = min(self.editor.sizeHint().width(), self.editor.maximumWidth())
        self.least_width = min(max(_WIDTHS[0], longest + editor + theme.M), _WIDTHS[1])
        self.fault.hide()
        self.editor.edited.connect(self._take)
        self.curve.dragged.connect(self._follow)

    def set_value(self, value: Any) -> None:
        self.editor.set_value(value)
        self.curve.set_value(value)
        self.fault.hide()

    def _follow(self, value: Any) -> None:
        self.set_value(value)
        self.edited.emit(self._name, value)

    def _take(self, value: Any) -> None:
        self.fault.setText("; ".join(map(str, self.editor.notes)))
        self.fault.setVisible(bool(self.editor.notes))
        self.curve.set_value(value)
        self.edited.emit(self._name, value)
