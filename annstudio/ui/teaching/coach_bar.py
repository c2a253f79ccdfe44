"""The coach's strip at the foot of the Build page."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer

from annstudio.insight import coach
from annstudio.insight.coach import Diagnosis
from annstudio.insight.remedies import Remedy
from annstudio.insight.symptoms import Symptoms
from annstudio.progress import Progress
from annstudio.project import edits
from annstudio.project.dataset import Dataset, dataset_of
from annstudio.project.project import Project
from annstudio.project.runs import Run
from annstudio.training.training import Snapshot
from annstudio.ui.state.document import Document
from annstudio.ui.state.jobs import LatestJob
from annstudio.ui.widgets import Label, Notice, Offers
from annstudio.workflow import Experiment, objective_of

_LOOK_EVERY = 700  # milliseconds
_WAITING = "I watch every run, and will say here if something goes wrong."
_CATCH = "I see nothing to mend in the training, but there is a catch in its score."
_TINTS = {"panel": "muted", "info": "accent", "warning": "warning"}


class CoachBar(Notice):
    """It is always there and always as tall, so that nothing moves when it speaks."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._name = Label("Coach", "strong")
        self.parts.insertWidget(1, self._name)
        self.setStyleSheet("CoachBar { border-radius: 0 }")
        self.setMinimumHeight(44)
        self._document, self._trainer = document, document.trainer
        self._subject: Experiment | Run | Project | None = None  # what the sentence is about
        self._mended: Project | None = None  # while this is the project, the sentence says that it was mended
        self._job = LatestJob(self)
        self._timer = QTimer(self, singleShot=True, interval=_LOOK_EVERY)
        self._timer.timeout.connect(self._look_at_experiment)
        self._trainer.snapshot.connect(self._follow)
        self._trainer.state_changed.connect(self._follow)
        self._trainer.diverged.connect(self._name_divergence)
        self._say(_WAITING)
        self._follow()

    def _follow(self) -> None:
        trainer, project, before = self._trainer, self._document.project, self._subject
        subject = (trainer.experiment if trainer.latest else None) or trainer.shown_run or project
        subject = subject if self._document.views.coached else None
        if subject is not before:
            self._subject = subject
            self._turn_to(subject, before)
        if subject and subject is trainer.experiment and not self._timer.isActive():
            self._timer.start()

    def _turn_to(self, subject: Experiment | Run | Project | None, before: object) -> None:
        project = self._document.project
        self._job.cancel()
        if subject is project and project is self._mended and project is not None:
            return
        self._mended = None
        if isinstance(subject, Run) and project:
            known = before.dataset if isinstance(before, Experiment) and subject.is_current(before.project) else None
            self._look(partial(_symptoms_of, project, subject, known))
        else:
            self._say("Watching." if isinstance(subject, Experiment) else _WAITING)

    def _look_at_experiment(self) -> None:
        experiment, snapshot, project = self._trainer.experiment, self._trainer.present, self._document.project
        if experiment and snapshot and project and project is not self._mended and not self._job.active:
            objective, rows = experiment.training.objective, experiment.training.split.training[0]
            symptoms = Symptoms(
                project.network, project.settings, objective, rows, snapshot.weights, snapshot.history, False
            )
            self._look(lambda _: symptoms)

    def _look(self, symptoms: Callable[[Progress], Symptoms]) -> None:
        if shown := self._trainer.present:
            self._job.start(lambda progress: _opinion(symptoms(progress), shown), self._give)

    def _name_divergence(self) -> None:
        if project := self._document.project:
            self._give(usual := coach.diverged(project.settings))
            if not project.design.scaled:
                self._job.start(
                    lambda _: coach.unscaled(project.network, Experiment(project).training.objective) or usual,
                    self._give,
                )

    def _give(self, opinion: Diagnosis | str) -> None:
        if isinstance(opinion, str):
            if (
                isinstance(run := self._subject, Run)
                and run.model.findings.grade != "good"
                and not self._document.views.made_up
            ):
                self._say(_CATCH, "info", {"See why": partial(self._document.go, "results")})
            else:
                self._say(opinion)
            return
        offers: dict[str, Callable[[], object]] = {}
        if opinion.layer is not None and (project := self._document.project):
            offers[f"Show {project.network[opinion.layer].name}"] = partial(self._document.select, [opinion.layer])
        if opinion.remedy:
            offers[opinion.remedy.label] = partial(self._mend, opinion.remedy)
        self._say(opinion.sentence, "warning", offers)

    def _mend(self, remedy: Remedy) -> None:
        document, project = self._document, self._document.project
        assert project is not None
        self._job.cancel()
        network, settings = remedy.apply(project.network, project.settings)
        self._mended = edits.with_settings(edits.with_network(project, network), settings)
        document.say("")
        document.edit(remedy.label, self._mended)
        if self._trainer.state == "training":
            self._say("Done. Watch what the loss does now.", "info", {"Undo": self._undo})
        else:
            offers = {"Undo": self._undo, "Train again": self._trainer.train}
            self._say("Done. Train again to see whether it helps.", "info", offers)

    def _undo(self) -> None:
        if self._document.project is self._mended:
            self._document.history.undo()

    def _say(self, text: str, kind: str = "panel", offers: Offers | None = None) -> None:
        self.fill(text, kind, offers or {})
        self.glyph.set_icon("mdi6.whistle-outline", _TINTS[kind])
        self._name.set_tint(_TINTS[kind])
        self.sentence.set_tint("muted" if kind == "panel" else "text")


def _symptoms_of(project: Project, run: Run, dataset: Dataset | None, progress: Progress) -> Symptoms:
    dataset = dataset or dataset_of(project, progress, encoder=run.model.encoder, task=run.model.task)
    objective, rows = objective_of(project, dataset), dataset.split.training[0]
    return Symptoms(project.network, project.settings, objective, rows, run.state.weights[0], run.history, run.finished)


def _opinion(symptoms: Symptoms, shown: Snapshot) -> Diagnosis | str:
    return next(iter(coach.diagnose(symptoms)), None) or coach.reassurance(symptoms, shown)
