"""How the model does on new rows that hold their true answers. It appears only for such rows."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu

from annstudio.data.new_rows import NewRows
from annstudio.data.table import Origin
from annstudio.model.checking import Check, NoTruth, checked
from annstudio.model.model import Model
from annstudio.progress import Progress, portion
from annstudio.project.retraining import begun_like, with_new_rows
from annstudio.ui import theme
from annstudio.ui.desktop import dialogs
from annstudio.ui.pages.results.drawings import MEASURES
from annstudio.ui.pages.results.verdict import GRADES
from annstudio.ui.state.document import Document, precomputed
from annstudio.ui.widgets import Box, Button, Card, Divider, Glyph, Label, MenuButton, column, literal, row
from annstudio.ui.widgets.bars import Bar, Bars

_MOST_MOVES, _MOST_NAMES = 2, 8
_HEADLINES = {
    "holds": "It keeps its promise on these rows",
    "better": "It does better here than it promised",
    "worse": "It does worse here than it promised",
    "unsure": "These rows cannot tell how it holds up",
}
Reader = Callable[[Model, Progress], NewRows]


class Checkup(Card):
    def __init__(self, document: Document) -> None:
        self._document = document
        self.found: Check | None = None
        self._glyph, self.headline = Glyph("info", size=20), Label(style="heading", wrap=True)
        self.text, self.drift = Label(style="small", wrap=True), Label(style="small", tint="warning", wrap=True)
        self.compared, self.bars, self._measure = (
            Label(style="strong", wrap=True),
            Bars("Scores"),
            Label("", "caption", "muted"),
        )
        self.retrain = Button("Train again with these rows", self._retrain, "link", "arrow-clockwise")
        self.compare = MenuButton("Compare with…", self._offer_rivals, "link", "scales")
        self._measure.setIndent(theme.S)
        title = row(self._glyph, self.headline, grow=self.headline)
        words = column(title, self.text, self.drift, self.compared, None, gap=theme.XS)
        scores = Box(column(self._measure, self.bars, row(self.retrain, self.compare, None), None, gap=2))
        scores.setFixedWidth(380)
        super().__init__(row(words, Divider(upright=True), scores, gap=theme.M, margin=(theme.L, theme.M), grow=words))
        self._job = document.latest_job(self)
        self.hide()

    def forget(self) -> None:
        self._job.cancel()
        self.found = None
        self.hide()

    def check(self, model: Model, rows: NewRows, source: Origin | None, read: Reader) -> None:
        """`read` gives the same rows as another model needs them. Those of a `source` can be trained on."""

        def work(progress: Progress) -> Check | None:
            try:
                return checked(model, rows, progress=progress)
            except NoTruth:
                return None

        self._model, self._source, self._read = model, source, read
        self._job.start(work, self._show, "Checking the model")

    def _show(self, found: Check | None) -> None:
        self.found = found
        self.setVisible(bool(found))
        if not found:
            return
        self._glyph.set_icon(*GRADES[found.grade])
        self.headline.setText(_HEADLINES[found.outcome])
        lead, *rest = map(str, found.remarks)
        self.text.setText(" ".join([found.findings.verdict if found.findings.unseen else lead, *rest]))
        others = found.drift[_MOST_MOVES:]
        more = ", ".join(f"“{name}”" for name in others[:_MOST_NAMES]) + f" and {len(others) - _MOST_NAMES:,} more" * (
            len(others) > _MOST_NAMES
        )
        self.drift.setText(
            " ".join(["Drift:", *map(str, found.moves[:_MOST_MOVES]), *[f"Also moved: {more}."] * bool(more)])
        )
        self.drift.setVisible(bool(found.moves))
        self.compared.hide()
        self._measure.setText(MEASURES[found.now.measure])
        named = (("On these rows", found.now, "accent"), ("Promised", found.promised, "outline"))
        self.bars.set_bars(
            [
                Bar(
                    words,
                    max(own.score, 0),
                    own.written(own.score),
                    tint,
                    (max(own.low, 0), max(own.high, 0)),
                    own.score,
                )
                for words, own, tint in named
            ]
        )
        mixed_units = any(move.key == "drift.units" for move in found.moves)  # the file needs mending, not the model
        self.retrain.setVisible(bool(self._source and self._source.path and found.findings.unseen) and not mixed_units)

    def _offer_rivals(self, menu: QMenu) -> None:
        for run in self._document.runs:
            if run.model.weights is not self._model.weights and run.model.task.targets == self._model.task.targets:
                title = self._document.title_of(run)
                menu.addAction(literal(title), partial(self._compare, title, partial(getattr, run, "model")))
        menu.addAction("A saved model…", self._choose_rival)

    def _choose_rival(self) -> None:
        if path := dialogs.file_to_open(self, "Choose the model to compare with", "ANN Studio models (*.annmodel)"):
            self._compare(path.stem, partial(Model.load, path))

    def _compare(self, name: str, rival: Callable[[], Model]) -> None:
        ours, read = self.found, self._read
        if not ours:  # the model changed while a rival was being chosen
            return

        def work(progress: Progress) -> str:
            theirs = checked(
                model := rival(), read(model, portion(progress, 0, 0.7)), progress=portion(progress, 0.7, 1)
            )
            return ours.against(theirs, ("This model", f"“{name}”")) + " That one has cautions." * bool(model.cautions)

        def show(sentence: str) -> None:
            self.compared.setText(sentence)
            self.compared.show()

        self._job.start(work, show, "Comparing")

    def _retrain(self) -> None:
        assert self._source and self.found
        document, path = self._document, Path(self._source.path)

        def train() -> None:
            document.go("build")
            document.trainer.train()

        def begin(project: object) -> None:
            document.go("welcome")  # the page in view is about the model that is closing
            document.open(project, unsaved=True)  # type: ignore[arg-type]
            document.say(
                f"A model holds none of its old rows, so this one learns from “{path.name}” alone. To add them, "
                "append their file on the Data page."
            )
            train()

        if project := document.project:
            grown = self.found.learned > 0
            work = partial(with_new_rows, project, path, grown)
            document.work(
                "Reading the file",
                lambda progress: precomputed(work(progress)),
                lambda new: document.edit_slowly("Add the new rows", lambda _: new, train),
            )
        else:
            document.work(
                "Reading the file", lambda progress: precomputed(begun_like(self._model, path, progress)), begin
            )
