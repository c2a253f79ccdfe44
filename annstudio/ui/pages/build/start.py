"""Chooses what training starts from: random weights, or those of a run or a saved model."""

from annstudio.model.model import Model
from annstudio.project import starting
from annstudio.ui.desktop import dialogs
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import Box, Choice, Label, row, tip
from annstudio.ui.widgets.forms import FIELD_WIDTH

RANDOM, IN_USE, FROM_FILE = "random", "in use", "file"
_FROZEN_AT_RANDOM = "A frozen layer will stay random. More settings can start it from a run."
_HELP = (
    "Keeps the weights of a run that still fit after your edits, or goes on from a saved model (transfer learning). "
    "The score counts only rows that those weights never learned from."
)


class StartChoice(Box):
    """`fit` says what comes of the choice. Put it where it is always seen."""

    def __init__(self, document: Document) -> None:
        self._document, label = document, Label("Start from")
        self.choice, self.fit = Choice(name="Start from", widest=FIELD_WIDTH), Label("", "small", "muted", wrap=True)
        self.choice.setFixedWidth(FIELD_WIDTH)
        super().__init__(row(label, self.choice, grow=label))
        self.setToolTip(tip(_HELP))
        self.choice.edited.connect(self._choose)

    def refresh(self) -> None:
        document, project = self._document, self._document.project
        if not project:
            return
        start, analysis = project.design.start, document.analysis
        usable = (run for run in reversed(document.runs) if run.design.targets and not run.design.forecast)
        runs = {run.id: document.title_of(run) for run in usable}
        chosen = next((r.id for r in document.runs if start and r.model.findings is start.record.findings), IN_USE)
        own = {IN_USE: start.name} if start and chosen == IN_USE else {}
        self.choice.set_choices({RANDOM: "Random", **own, **runs, FROM_FILE: "Saved model…"})
        self.choice.set_value(chosen if start else RANDOM)
        taken = project.lesson and project.lesson.mode != "writing"
        shown = bool(start) or not (project.design.forecast or project.design.unusual or taken)
        if self.parent() or not shown:  # showing a widget that has no parent yet would open a window
            self.setVisible(shown)
        self.setEnabled(document.trainer.state != "training")
        typed = {weight.layer for weight in project.design.weights}
        frozen = any(getattr(node.layer, "frozen", False) and node.id not in typed for node in project.network.nodes)
        words = _FROZEN_AT_RANDOM * (frozen and not start)
        if start and analysis and not analysis.blocker:
            kept, total = starting.kept_weights(project, start, analysis.graph), analysis.total_weights
            words = f"{'All' if kept == total else f'{kept:,} of'} {total:,} weights start from “{start.name}”."
        self.fit.setText(words)
        self.fit.setVisible(bool(words))

    def _choose(self, choice: str) -> None:
        document = self._document
        self.refresh()  # until the edit is made, if it is
        if choice == RANDOM and document.project:
            document.edit("Start from random weights", starting.from_random(document.project))
        elif run := document.run_with_id(choice):
            name = document.title_of(run)
            document.edit_slowly(f"Start from {name}", lambda project: starting.from_run(project, run, name))
        elif choice == FROM_FILE and (path := dialogs.file_to_open(self, "Start from a model", "Models (*.annmodel)")):
            document.edit_with(
                "Opening the model",
                lambda _: Model.load(path),
                f"Start from {path.stem}",
                lambda project, model: starting.from_model(project, model, path.stem),
            )
