"""The training bar: the controls of a run, how far it is, and how good."""

import math

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QSizePolicy

from annstudio.project.sources import source_of
from annstudio.ui import theme
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import (
    Box,
    Button,
    Label,
    Panel,
    Segmented,
    Spare,
    column,
    counted,
    duration,
    number,
    percent,
    row,
    tip,
)

_SPEEDS = {
    "slow": ("Slow", "A few epochs each second"),
    "watch": ("Watch", "Slows a very quick run down to a few seconds, so that you can see it learn"),
    "full": ("Fastest", "As fast as this computer can go. The result is the same at every speed."),
}


class TrainingBar(Panel):
    def __init__(self, document: Document) -> None:
        self._document, self._trainer = document, document.trainer
        trainer = self._trainer
        self.train = Button("Train", trainer.toggle, "primary", "play-fill", "Train or pause (F5)")
        self.train.setFixedWidth(104)
        self.step = Button("Step one epoch (F6)", trainer.step, "icon", "skip-forward-fill")
        self.stop = Button("Stop and keep the model (Shift+F5)", trainer.stop, "icon", "stop-fill")
        self.reset = Button("Reset the weights (Ctrl+R)", trainer.reset, "icon", "arrow-counter-clockwise-bold")
        self.further = Button("Train further", trainer.train_further, help="Goes on from where this run ended")

        self.epoch, self.size_note = Label(style="strong", tabular=True), Label(style="small", tint="muted")
        self.progress = QProgressBar(maximum=1000)
        self.progress.setAccessibleName("Training progress")
        note = Spare(self.size_note, right=True)
        status = Box(column(None, row(self.epoch, note, grow=note), self.progress, None, gap=theme.XS + 1))
        status.setMaximumWidth(330)
        self.progress.setMinimumWidth(166)
        note.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.size_note.setToolTip("How many numbers the network learns, and how long training takes")
        self.epoch.setToolTip("An epoch is one pass through all the rows")

        self.speed = Segmented({speed: words for speed, (words, _) in _SPEEDS.items()}, "Speed")
        for speed, button in self.speed.buttons.items():
            button.setToolTip(tip(_SPEEDS[speed][1]))
        self.speed.set_value(trainer.speed)
        self.speed.chosen.connect(trainer.set_speed)

        self.score, self.score_note = Label(style="figure", tabular=True), Label("", "caption", "muted", wrap=True)
        for label in (self.score, self.score_note):
            label.setAlignment(Qt.AlignmentFlag.AlignRight)
        score = Box(column(None, self.score, self.score_note, None, gap=0))
        self.score_note.setMinimumWidth(130)
        self.results = Button("Results", lambda: document.go("results"), "link", "arrow-right")
        self.results.setLayoutDirection(Qt.LayoutDirection.RightToLeft)

        transport = row(self.train, theme.XS, self.step, self.stop, self.reset, gap=2)
        parts = (transport, status, self.speed, self.further, score, Spare(self.results))
        parts_row = row(*parts, gap=theme.M, margin=(theme.M, 0))
        super().__init__(parts_row)
        parts_row.setStretchFactor(status, 100)  # it gives way only on a small screen
        parts_row.setStretchFactor(score, 1)
        self.setFixedHeight(54)
        trainer.state_changed.connect(self.refresh)
        trainer.snapshot.connect(self._show_progress)

    def refresh(self) -> None:
        trainer, project = self._trainer, self._document.project
        if project is None:
            return
        if trainer.state == "training":
            self.train.set_face("Pause", "pause-fill")
        else:
            resumes = trainer.state in ("stepping", "paused") or trainer.can_resume
            self.train.set_face("Resume" if resumes else "Train", "play-fill")
        self.stop.setEnabled(trainer.state not in ("idle", "finishing"))
        self.reset.setEnabled(trainer.can_reset)
        self.further.setVisible(trainer.can_go_further)
        self.results.setVisible(self._document.model is not None and not trainer.busy)
        self._show_progress()

    def _show_progress(self) -> None:
        trainer, snapshot = self._trainer, self._trainer.latest
        if not self.isVisible():
            return
        done, planned = (snapshot.epoch, snapshot.epochs) if snapshot else (0.0, None)
        if trainer.doing:
            self.epoch.setText(f"{trainer.doing}…")
        elif snapshot is None:
            self.epoch.setText("Not trained yet")
        elif trainer.rewound:
            self.epoch.setText(f"Rewound to epoch {math.floor(done):,}")
        else:
            early = planned and done < planned and trainer.can_go_further
            ending = ", stopped early" if early else f" of {planned:,}" if planned else ""
            self.epoch.setText(f"Epoch {math.floor(done):,}{ending}")
        whole = trainer.can_go_further and not trainer.rewound
        self.progress.setValue(1000 if whole else round(1000 * done / planned) if planned else 0)
        self.size_note.setText(self._size())
        figure, note = _headline(self._document)
        self.score.setText(figure[:1].upper() + figure[1:])
        self.score_note.setText(note)

    def _size(self) -> str:
        analysis, seconds = self._document.analysis, self._trainer.seconds_left
        if analysis is None:
            return ""
        weights = counted(analysis.total_weights, "weight")
        if seconds is None:
            return weights
        time = f"{duration(seconds)} left" if self._trainer.busy else f"about {duration(seconds)}"
        return f"{weights} · {time}"


def _headline(document: Document) -> tuple[str, str]:
    """The figure for the run under way or the chosen run, and a note on where it comes from."""
    trainer, project, run = document.trainer, document.project, document.run
    noun = source_of(project).noun if project else ""
    if (trainer.busy or trainer.rewound) and project:
        if trainer.latest is None or not (points := (trainer.latest.history["epoch"] <= trainer.latest.epoch).sum()):
            return "", ""
        history, rows = trainer.latest.history, "validation" if project.settings.holdout else "training"
        accuracy, loss = history[f"{rows}_accuracy"][points - 1], history[f"{rows}_loss"][points - 1]
        return f"{percent(accuracy)} right" if math.isfinite(accuracy) else f"Loss {number(loss)}", f"on {rows} {noun}"
    if not (run and project and run.has_problem_of(project)):
        return "", ""
    rows = f"on {run.model.findings.source}" + ", with cautions" * bool(run.model.cautions)
    return run.model.findings.headline, rows if trainer.shown_run else f"last run, {rows}"
