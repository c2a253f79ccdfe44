"""Saving the model in use, for this app or for elsewhere."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QMenu, QPlainTextEdit, QWidget

from annstudio.export import export, export_weights
from annstudio.progress import Progress
from annstudio.ui import theme
from annstudio.ui.desktop import dialogs
from annstudio.ui.desktop.region import local_dialect
from annstudio.ui.kinds import DATA_VIEWS
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import Button, Label, column, counted, row, tip

if TYPE_CHECKING:
    import pandas as pd

    from annstudio.data.sheets import Styles
    from annstudio.model.model import Model


@dataclass(frozen=True)
class Destination:
    words: str
    suffix: str
    icon: str
    use: str  # what the file is good for
    write: Callable[[Model, Path, Progress], None] = export
    needs_columns: bool = False
    file_name: str = "{} model"

    def suits(self, model: Model | None) -> bool:
        return model is not None and not (self.needs_columns and DATA_VIEWS[model.encoder.kind].examples == "pictures")


MODEL_FILE = Destination(
    "ANN Studio model",
    ".annmodel",
    "cube",
    "Anyone with ANN Studio can open it and predict.",
    lambda model, path, _: model.save(path),
    file_name="{}",
)
EXPORTS = (
    Destination(
        "Excel workbook", ".xlsx", "table", "Type or paste rows in it, and the answers appear.", needs_columns=True
    ),
    Destination("Web page", ".html", "globe", "It works offline in any browser, and can be emailed."),
    Destination("ONNX model", ".onnx", "code", "Programmers can run it from most languages."),
    Destination(
        "Weights as a spreadsheet", ".xlsx", "grid-four", "It lists every weight.", export_weights, False, "{} weights"
    ),
)


def save_model(document: Document, parent: QWidget, destination: Destination = MODEL_FILE) -> None:
    model, kinds = document.model, {destination.suffix: destination.words}
    name = destination.file_name.format(document.name)
    if model and (path := dialogs.file_to_save(parent, "Save model", name, kinds)):
        saved = f"Saved “{path.name}”. {destination.use} It holds none of your rows or pictures."
        offers = {"See what it holds": partial(_disclose, parent.window(), model, destination)}
        document.work("Saving", partial(destination.write, model, path), lambda _: document.say(saved, "good", offers))


def _disclose(parent: QWidget, model: Model, destination: Destination) -> None:
    from annstudio.model.traces import traces

    window = QDialog(parent)
    window.setWindowTitle("What the model holds")
    window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    lines = QPlainTextEdit("\n".join(model.disclosure), readOnly=True)
    about = Label("Besides its weights, scores and cautions, it tells this of each column.", wrap=True)
    kept = traces(model) if destination is MODEL_FILE else []
    also = [Label(words, wrap=True) for words in ["It also holds:", *(f"• {trace}" for trace in kept)] if kept]
    window.setLayout(column(about, lines, *also, row(None, Button("Close", window.close)), margin=theme.L, grow=lines))
    window.resize(560, 440)
    window.show()


def save_answers(
    document: Document, parent: QWidget, name: str, answers: pd.DataFrame, styles: Styles | None = None
) -> None:
    from annstudio.model import answer_sheet

    if path := dialogs.file_to_save(parent, "Save answers", name, {".xlsx": "Excel workbook", ".csv": "CSV file"}):
        saved = f"Saved {counted(len(answers), 'answer')} in “{path.name}”."
        work = partial(answer_sheet.save_answers, answers, path, styles=styles, dialect=local_dialect())
        document.work("Saving the answers", work, lambda _: document.say(saved, "good"))


class ExportButton(Button):
    """Opens a menu of the ways to save the model in use."""

    def __init__(self, document: Document) -> None:
        super().__init__("Save model", icon="export", help="For this app, Excel, a browser or a program")
        self._document = document
        menu = QMenu(self, toolTipsVisible=True)
        self.choices = {}
        for destination in (MODEL_FILE, *EXPORTS):
            save = partial(save_model, document, self, destination)
            self.choices[destination] = menu.addAction(theme.icon(destination.icon), f"{destination.words}…", save)
            self.choices[destination].setToolTip(tip(destination.use))
        menu.insertSeparator(self.choices[EXPORTS[0]])
        self.setMenu(menu)
        document.runs_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self.setEnabled(self._document.model is not None)
        for destination, action in self.choices.items():
            action.setVisible(destination.suits(self._document.model))
