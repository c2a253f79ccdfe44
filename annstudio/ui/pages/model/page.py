"""A model that was opened on its own: how good it is, what it takes, and its design."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from annstudio.data.table import AUTOMATIC
from annstudio.model.model import Model, ends_of
from annstudio.progress import Progress
from annstudio.project.edits import new_project
from annstudio.project.project import Project
from annstudio.project.sources import source_at
from annstudio.project.starting import from_model
from annstudio.ui import theme
from annstudio.ui.canvas import network_picture
from annstudio.ui.desktop import dialogs
from annstudio.ui.kinds import DATA_VIEWS
from annstudio.ui.pages.notes import Notes
from annstudio.ui.pages.page import Page
from annstudio.ui.state.document import Document, precomputed
from annstudio.ui.storage.exports import ExportButton
from annstudio.ui.widgets import Button, Card, Label, clear, column, number, row, scrolling
from annstudio.ui.widgets.painting import smooth_painter

_SHARES = {"recall": "Rare class found (recall)", "precision": "Its answers right (precision)"}
_SHARES |= {"accuracy": "Right answers", "balanced_accuracy": "Right, with classes weighed equally"}
_AMOUNTS = {
    "log_loss": "Log loss",
    "auc": "Area under the ROC curve",
    "r2": "Variation explained (R²)",
    "rmse": "Typical error (RMSE)",
    "mae": "Average error (MAE)",
}
_MOST_NAMES = 40


class ModelPage(Page):
    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(document, parent)
        self.title, self.about = Label(style="title", wrap=True), Label(tint="muted", wrap=True)
        self.headline, self.verdict = Label(style="display", tint="accent", wrap=True), Label(wrap=True)
        self.predict = Button("Predict", lambda: document.go("predict"), "primary", "magic-wand")
        about = "Starts a project from this model’s layers and weights (transfer learning)"
        self.onward = Button("Train on new data…", self._train_on, icon="folder-open", help=about)
        self.takes, self.design = Label(tint="muted", wrap=True), _Design()
        self.notes, self._scores = Notes(document), QGridLayout()
        self._scores.setColumnStretch(0, 1)
        names = column(self.title, self.about, gap=2)
        good = row(Card(column(self.headline, self.verdict, None, margin=theme.L)), gap=theme.M)
        good.addWidget(Card(column(Label("Scores", "heading"), self._scores, None, margin=theme.L)))
        good.setStretch(0, 3)
        good.setStretch(1, 2)
        design = Card(column(Label("Design", "heading"), self.takes, self.design, margin=theme.L, grow=self.design))
        head = row(names, self.onward, ExportButton(document), self.predict, grow=names)
        self.setLayout(
            column(
                scrolling(column(head, self.notes, good, design, gap=theme.M, margin=(theme.XL, theme.L), grow=design))
            )
        )

    def refresh(self) -> None:
        if not (model := self.document.model):
            return
        findings = model.findings
        self.onward.setVisible(DATA_VIEWS[model.encoder.kind].examples != "series" and bool(model.task.targets))
        self.title.setText(self.document.name)
        self.about.setText(f"A model that is trained to {model.task.aim}. Its data is not included.")
        self.headline.setText(findings.headline[:1].upper() + findings.headline[1:])
        self.verdict.setText(model.verdict)
        self.takes.setText(_takes(model))
        self.design.show_model(model)
        clear(self._scores)
        for place, (name, score) in enumerate(findings.scores.items()):
            self._scores.addWidget(Label(_score_title(model, name), tint="muted", wrap=True), place, 0)
            self._scores.addWidget(
                Label(f"{score:.1%}" if name.split()[0] in _SHARES else number(score), "strong"), place, 1
            )

    def _train_on(self) -> None:
        document, model, name = self.document, self.document.model, self.document.name
        assert model
        choose = dialogs.file_to_open if model.encoder.columns else dialogs.folder_to_open
        if not (path := choose(self, "Open the new data")):
            return

        def read(progress: Progress) -> Project:
            table = source_at(path).read(path, AUTOMATIC, None, progress)
            return precomputed(from_model(new_project(table), model, name))

        def begin(project: Project) -> None:
            document.go("welcome")  # this page is about the model that is closing
            document.open(project, unsaved=True)
            document.go("build")

        document.work("Reading the data", read, begin)


def _score_title(model: Model, name: str) -> str:
    """After its measure, a score's name may have a target or a forecast's rival."""
    measure, _, whose = name.partition(" ")
    rivals = {f"same_as_{key}": words.lower() for key, words in getattr(model.task, "rivals", {}).items()}
    if rivals:
        measure, _, rival = name.partition("_")
        whose = rivals.get(rival, rival.replace("_", " "))
    return (_SHARES | _AMOUNTS).get(measure, measure) + f", {whose}" * bool(whose)


def _takes(model: Model) -> str:
    copies = f" Its answer is the average of {len(model.weights)} copies of this network." * (len(model.weights) > 1)
    names = [given.name for given in model.encoder.columns]
    listed = ", ".join(names[:_MOST_NAMES]) + " and more" * (len(names) > _MOST_NAMES)
    return f"It takes {model.encoder.takes}{': ' * bool(names)}{listed}.{copies}"


class _Design(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._model: Model | None = None
        self.setMinimumSize(QSize(300, 240))

    def show_model(self, model: Model) -> None:
        self._model = model
        self.setAccessibleName(", ".join(node.name for node, _ in model.network.in_order()))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (model := self._model):
            return
        matrices = model.graph.matrices(model.weights[0])
        picture = network_picture(model.network, ends_of(model.encoder, model.task), matrices=matrices)
        size = picture.size
        zoom = min(1.2, self.width() / size.width(), self.height() / size.height())
        with smooth_painter(self) as painter:
            painter.translate((self.width() - zoom * size.width()) / 2, (self.height() - zoom * size.height()) / 2)
            painter.scale(zoom, zoom)
            picture.paint(painter)
