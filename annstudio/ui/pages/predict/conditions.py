"""What the best inputs must keep to: limits, locked values and a total."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem

from annstudio.data.encodings.encoding import Encoding
from annstudio.errors import StudioError
from annstudio.model.model import Model
from annstudio.model.space import Total, cell_of
from annstudio.ui import theme
from annstudio.ui.pages.predict.editors import EDITORS, title_of
from annstudio.ui.widgets import Box, Button, Choice, Divider, Label, clear, column, row


class Condition(Box):
    edited = Signal()

    def __init__(self, title: str, remove: Callable[[], object], *content: Any) -> None:
        name = Label(title, "strong", wrap=True)
        head = row(name, Button(f"Remove the condition on {title}", remove, "icon", "x"), grow=name)
        super().__init__(column(Divider(), head, *content, gap=theme.XS))

    def add_to(self, limits: dict[str, Any], fixed: dict[str, Any]) -> Total | None:
        raise NotImplementedError


class OnInput(Condition):
    def __init__(self, model: Model, encoding: Any, value: Any, remove: Callable[[], object]) -> None:
        self._encoding, editor = encoding, EDITORS[encoding.field]
        ways = (
            {"fixed": "Locked at", "not": "Anything but"}
            if encoding.discrete
            else {"between": "Between", "fixed": "Locked at"}
        )
        self.way, self.value = Choice(ways, f"Condition on {encoding.name}", widest=140), editor(encoding, value)
        self.ends = [] if encoding.discrete else [editor(encoding, end, "any") for end in model.census.span(encoding)]
        self._between = Box(row(*self.ends[:1], Label("and", tint="muted"), *self.ends[1:]))
        super().__init__(title_of(encoding), remove, row(self.way, self._between, self.value, None))
        for control in (self.way, self.value, *self.ends):
            control.edited.connect(self._follow)
        self._follow()

    def add_to(self, limits: dict[str, Any], fixed: dict[str, Any]) -> None:
        encoding, way = self._encoding, self.way.value()
        for control in self.ends if way == "between" else [self.value]:
            if control.notes:
                raise StudioError(f"{control.notes[0].trouble}.")
        if way == "fixed":
            fixed[encoding.name] = cell_of(encoding, self.value.value())
        elif way == "not":
            limits[encoding.name] = [label for label in encoding.labels if label != self.value.value()]
        else:
            limits[encoding.name] = [cell_of(encoding, end.value()) for end in self.ends]

    def _follow(self) -> None:
        self._between.setVisible(self.way.value() == "between")
        self.value.setVisible(self.way.value() != "between")
        self.edited.emit()


class OnTotal(Condition):
    """Until a total is typed, it is what the ticked inputs add up to on the form."""

    def __init__(self, amounts: list[Encoding], values: Mapping[str, Any], remove: Callable[[], object]) -> None:
        self._values, self.parts, self.total = values, QListWidget(), QLineEdit()
        self.parts.setAccessibleName("Inputs that add up")
        self.total.setAccessibleName("Total")
        self.total.setFixedWidth(110)
        for encoding in amounts:
            QListWidgetItem(encoding.name, self.parts).setCheckState(Qt.CheckState.Unchecked)
        self.parts.setFixedHeight(min(len(amounts), 6) * 30 + theme.S)
        self.parts.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        super().__init__(
            "A fixed total", remove, self.parts, row(Label("These add up to", tint="muted"), self.total, None)
        )
        self.parts.itemChanged.connect(self._follow)
        self.total.textEdited.connect(self._follow)

    def add_to(self, limits: dict[str, Any], fixed: dict[str, Any]) -> Total | None:
        return (names, self.total.text().strip() or self._sum()) if len(names := self._ticked()) > 1 else None

    def _ticked(self) -> list[str]:
        items = map(self.parts.item, range(self.parts.count()))
        return [item.text() for item in items if item.checkState() == Qt.CheckState.Checked]

    def _sum(self) -> Any:
        return math.fsum(self._values[name] for name in self._ticked())

    def _follow(self) -> None:
        self.total.setPlaceholderText(f"{self._sum():.7g}")
        self.edited.emit()


class Conditions(Box):
    edited = Signal()

    def __init__(self, form_row: Callable[[], dict[str, Any]]) -> None:
        self._row, self._lines = form_row, column()
        self.lines: dict[str | None, Condition] = {}  # by input, and the total under None
        self.add = Choice(name="Limit or lock an input")
        self.add.setPlaceholderText("Limit or lock an input…")
        self.add.setMinimumWidth(1)
        self.add_total = Button(
            "Fix a total", partial(self._add, None), "link", "plus", "For parts of a mixture or a budget"
        )
        super().__init__(column(row(self.add, self.add_total, grow=self.add), self._lines))
        self._model: Model | None = None
        self.add.edited.connect(self._add)

    def set_model(self, model: Model) -> None:
        """Conditions stay for a model with the same inputs."""
        before, self._model = self._model, model
        if not before or [(c.name, c.kind) for c in before.encoder.columns] != [
            (c.name, c.kind) for c in model.encoder.columns
        ]:
            clear(self._lines)
            self.lines = {}
        self._offer()

    def stated(self) -> tuple[dict[str, Any], dict[str, Any], Total | None]:
        """A text stays as it is on the form."""
        texts = self._model.encoder.texts if self._model else []
        limits, fixed = dict[str, Any](), {text.name: self._row()[text.name] for text in texts}
        totals = [line.add_to(limits, fixed) for line in self.lines.values()]
        return limits, fixed, next(filter(None, totals), None)

    def _amounts(self) -> list[Encoding]:
        return [column for column in self._model.encoder.columns if column.field == "number"] if self._model else []

    def _offer(self) -> None:
        assert self._model
        self.add.set_choices(
            {c.name: c.name for c in self._model.encoder.columns if c.name not in self.lines and c.field != "text"}
        )
        self.add.set_value(None)
        self.add_total.setVisible(None not in self.lines and len(self._amounts()) > 1)

    def _add(self, name: str | None) -> None:
        assert self._model
        values, remove = self._row(), partial(self._remove, name)
        if name is None:
            line: Condition = OnTotal(self._amounts(), values, remove)
        else:
            line = OnInput(self._model, self._model.encoder.named[name], values[name], remove)
        line.edited.connect(self.edited)
        self._lines.insertWidget(0, line)
        self.lines[name] = line
        self._offer()
        self.edited.emit()

    def _remove(self, name: str | None) -> None:
        (line := self.lines.pop(name)).hide()
        line.deleteLater()
        self._offer()
        self.edited.emit()
