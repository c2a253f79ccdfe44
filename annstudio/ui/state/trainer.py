"""Drives a training run from the window.

A run goes forward in stretches, each a job of its own. Between them no thread touches it, so pausing, stepping and
changing a setting are all just the end of one stretch and a decision about the next.
"""

from __future__ import annotations

import dataclasses
import math
import threading
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from annstudio.progress import Progress
from annstudio.ui.state.jobs import Job, Work
from annstudio.ui.state.replay import Replay, trimmed
from annstudio.ui.state.store import ProjectStore
from annstudio.ui.state.training_loop import Speed, least_seconds, stretch
from annstudio.ui.widgets.forms import live_fields

if TYPE_CHECKING:
    from annstudio.project.project import Project
    from annstudio.project.runs import Run
    from annstudio.search.trial import Outcome
    from annstudio.training.settings import Settings
    from annstudio.training.state import History
    from annstudio.training.training import Snapshot, Training
    from annstudio.workflow import Experiment

State = Literal["idle", "training", "stepping", "paused", "finishing"]
"""What the person last asked of the run under way. A step pauses by itself, and finishing leads only to idle."""


class Trainer(QObject):
    """`latest` is always a snapshot of the network on the canvas, or None. Unless it is rewound, it is `present`."""

    snapshot = Signal(object)
    state_changed = Signal()
    diverged = Signal()  # after the run has been dropped

    def __init__(self, store: ProjectStore) -> None:
        super().__init__(store)
        self._store = store
        self.state: State = "idle"
        self.latest: Snapshot | None = None
        self.present: Snapshot | None = None
        self.blow_up: tuple[Project, History] | None = None  # of the last run, if it diverged
        self.experiment: Experiment | None = None
        self.speed: Speed = "watch"
        self.frame_rate = 15  # snapshots a second
        self.doing = ""  # what happens before and after the epochs
        self._job: Job | None = None
        self._halt = threading.Event()
        self._step_end: int | None = None  # the epoch at which stepping pauses
        self._refused: Settings | None = None  # that the run under way cannot go on with
        self._continued: Run | None = None
        self._salvage: Run | None = None  # the last checkpoint, which outlives a failure of the run under way
        self._put_aside: str | None = None  # the id of the run that Reset took off the canvas
        self._recording = Replay()  # of the run under way
        self._replays: dict[str, Replay] = {}  # of the last few that have ended, by id
        self._rewound_to: float | None = None
        self._changes: list[Callable[[Training], object]] = []
        self._takers: list[Callable[[Run | None], object]] = []
        store.changed.connect(self._follow_store)
        store.runs_changed.connect(self._follow_store)

    @property
    def busy(self) -> bool:
        return self.state != "idle"

    @property
    def shown_run(self) -> Run | None:
        """The chosen run, if the project is still the one that it was trained from."""
        run, project = self._store.run, self._store.project
        return (
            run if run and project and not self.busy and run.id != self._put_aside and run.is_current(project) else None
        )

    @property
    def shown_id(self) -> str | None:
        """Of the kept run whose weights are on the canvas, at rest or being trained further."""
        return run.id if (run := self._continued or self.shown_run) else None

    @property
    def moments(self) -> list[Snapshot]:
        """Those to which the run on show can be rewound, in order."""
        return self._replay.moments if self.present else []

    @property
    def rewound(self) -> bool:
        return self.latest is not self.present

    @property
    def _replay(self) -> Replay:
        return self._recording if self.experiment else self._replays.get(self.shown_id or "", Replay())

    @property
    def untrained(self) -> bool:
        """Whether the network on the canvas still has its starting weights."""
        return not (self.shown_id or self._changes or (self.experiment and _has_learned(self.experiment.training)))

    @property
    def can_reset(self) -> bool:
        project = self._store.project
        return bool(self.busy or self.shown_run or (project and project.design.weights))

    @property
    def can_resume(self) -> bool:
        return bool((run := self.shown_run) and not run.finished)

    @property
    def can_go_further(self) -> bool:
        return bool((run := self.shown_run) and run.finished)

    @property
    def seconds_left(self) -> float | None:
        """An estimate for the rest of the run under way, or else for a whole one."""
        from annstudio.project.preprocessing import expected_seconds

        project, analysis = self._store.project, self._store.analysis
        if not (project and analysis and project.settings.epochs and (whole := expected_seconds(project, analysis))):
            return None
        epochs: float = project.settings.epochs
        each = whole / epochs
        if self.experiment and self.present and self.present.epochs:
            epochs = self.present.epochs - self.present.epoch
            if self.experiment.seconds > 1 and self.present.epoch:  # long enough to tell this computer's own pace
                each = self.experiment.seconds / self.present.epoch
        return epochs * max(each, least_seconds(self.speed, project.settings.epochs))

    def toggle(self) -> None:
        self.pause() if self.state == "training" else self.train()

    def train(self) -> None:
        """Starts afresh, or goes on with a run that was paused or stopped."""
        self._go("training", self.shown_run if self.can_resume else None)

    def train_further(self) -> None:
        """Goes on with the chosen run, even if Reset has put it aside."""
        self._put_aside = None
        self._go("training", self.shown_run)

    def step(self) -> None:
        self._step_end = math.floor(self.present.epoch if self.present else 0) + 1
        self._go("stepping", self.shown_run)

    def pause(self) -> None:
        self._steer("paused")

    def rewind(self, epoch: float | None) -> None:
        """Shows an earlier moment, or with None the present. It pauses the run, and changes nothing else about it."""
        if epoch is not None and self.state in ("training", "stepping"):
            self.pause()
        if epoch != self._rewound_to:
            self._rewound_to = epoch
            self._show(self.present)

    def stop(self) -> None:
        """Ends the run and keeps its model."""
        self._steer("finishing")

    def reset(self) -> None:
        """Goes back to the starting weights or, from there, clears those that were typed."""
        project = self._store.project
        from annstudio.project.edits import without_weights

        if self.busy or self.shown_run:
            self.drop_run()
        elif project and project.design.weights:
            self._store.edit("Clear the typed weights", without_weights(project))

    def drop_run(self) -> None:
        """Takes the run off the canvas. One under way is lost, and those that have ended stay in the project."""
        if self._job:
            self._job.cancel()
        self._put_aside, self.blow_up = self._store.run.id if self._store.run else None, None
        self._rest()

    def clear(self) -> None:
        """Leaves nothing to go on from. The runs that have ended keep their replays."""
        self.drop_run()
        self._put_aside = None

    def forget(self) -> None:
        """Before other work is opened, whose runs may have the same ids."""
        self.clear()
        self._replays = {}

    def rewrite(self, change: Callable[[Training], object]) -> None:
        """Changes the training between two stretches. If none is under way, one is opened and left paused."""
        self.rewind(None)
        self._changes.append(change)
        self._store.revision += 1
        self._reconsider() if self.busy else self._go("paused", self.shown_run)
        if not self.busy:
            self._changes.clear()

    def checkpoint(self, take: Callable[[Run | None], object]) -> None:
        """Hands over the run under way as if it were stopped now. Training goes on."""
        if self.busy:
            self._takers.append(take)
            self._reconsider()
        else:
            take(None)

    def set_speed(self, speed: Speed) -> None:
        self.speed = speed
        self._reconsider()

    def _go(self, state: State, run: Run | None) -> None:
        project = self._store.project
        if self.busy:
            self._forget_refusal()  # the settings are refused again if they still stand
            self._steer(state)
        elif project and not self._store.refuses_training():
            self._store.say("")
            self.rewind(None)
            self.state, self._continued, self.blow_up = state, run, None
            self._start("Preparing the data", partial(_prepared, project, run), partial(self._tried, project))
            if self._job and (project.network.preparers or project.design.tried_on):
                self._follow_preparing(self._job)

    def _follow_preparing(self, job: Job) -> None:
        """Work that may be long gets progress and Cancel."""
        job.ended.connect(lambda: self.drop_run() if job.cancelled and self._job is job else None)
        self._store.work_started.emit(job, self.doing, True)

    def _tried(self, before: Project, prepared: tuple[Outcome, Experiment]) -> None:
        """What trains is what the canvas shows, so a trial's choice is an edit."""
        (project, remark), experiment = prepared
        if self._store.project is before:
            self._store.edit("Choose the design by a trial", project)
            if remark:
                self._store.say(str(remark))
        self._begun(experiment)

    def _steer(self, state: State) -> None:
        self.rewind(None)
        if self.state not in ("idle", "finishing"):
            self.state = state
        self._reconsider()

    def _start(
        self, doing: str, work: Work, done: Callable[[Any], None], failed: Callable[[str], None] | None = None
    ) -> None:
        self.doing, self._job = doing, Job(work, self)
        self._job.updated.connect(self._show)
        self._job.succeeded.connect(done)
        self._job.failed.connect(failed or self._fail)
        self._job.start()
        self.state_changed.emit()

    def _begun(self, experiment: Experiment) -> None:
        self._recording, first = Replay(self._replay.moments if self._continued else ()), experiment.snapshot()
        self._recording.add(first)
        self.experiment = experiment
        self._show(first)
        self._stretch_ended(None)

    def _stretch_ended(self, _: None) -> None:
        self._job, self.doing = None, ""
        self._follow_store()

    def _follow_store(self) -> None:
        if self.experiment and not self._fits():
            self.state = "finishing"  # the model is kept, as one of an earlier design
            self._show(None)
        elif not self.experiment:  # at rest, or preparing a run
            run, project, self._rewound_to = self._continued or self.shown_run, self._store.project, None
            self._show(self._snapshot_of(run) if run and project and run.is_current(project) else None)
        self._reconsider()

    def _fits(self) -> bool:
        """Whether the project differs from the one in training by no more than names and live settings."""
        project = self._store.project
        if not (self.experiment and project):
            return False
        begun = self.experiment.project
        if project is begun:
            return True
        live = {name: getattr(project.settings, name) for name in live_fields(type(project.settings))}
        design = replace(begun.design, settings=replace(begun.settings, **live))
        return project.data is begun.data and project.test is begun.test and design.learns_like(project.design)

    def _snapshot_of(self, run: Run) -> Snapshot:
        from annstudio.training.training import Snapshot

        weights, position = run.model.weights[0], run.state.position
        planned = position.planned_epochs(run.design.settings)
        gradients = self._replays[run.id].moments[-1].gradients if run.id in self._replays else weights * 0
        return Snapshot(run.model.graph, position.epoch, planned, run.history, run.kept_epoch, weights, gradients)

    def _reconsider(self) -> None:
        """Ends the stretch under way, after which this is called again, or else starts what comes next."""
        self._halt.set()
        if self.experiment and self._store.project and not self._job:
            self._go_on(self.experiment, self._store.project)
        self.state_changed.emit()

    def _go_on(self, experiment: Experiment, project: Project) -> None:
        training = experiment.training
        if changes := self._changes:
            self._changes = []
            for change in changes:
                change(training)
            self._show(training.snapshot())
        if not _has_learned(training):
            self._hand_over(None)
        if self.state == "stepping" and self._step_end and training.epoch >= self._step_end:
            self.state = "paused"

        if self.state == "finishing" and not _has_learned(training):
            self._rest()
        elif self._fits() and (wanted := project.settings) not in (training.settings, self._refused):
            refuse = partial(self._refuse, wanted, training.settings)
            self._start("", lambda _: experiment.adjust(wanted), self._stretch_ended, refuse)
        elif self.state == "finishing" or training.finished:
            self.state = "finishing"
            self._start("Scoring", experiment.result, self._finished)
        elif self._takers:
            self._start("", experiment.result, self._checkpointed, self._checkpoint_failed)
        elif self.state != "paused":
            self._halt, until = threading.Event(), self._step_end if self.state == "stepping" else None
            work = partial(stretch, experiment, self._recording, until, self.speed, lambda: self.frame_rate, self._halt)
            self._start("", work, self._stretch_ended)

    def _refuse(self, wanted: Settings, in_use: Settings, reason: str) -> None:
        """The run waits, since what the page shows is not what would train."""
        from annstudio.project.edits import with_settings

        store, experiment, state = self._store, self.experiment, self.state

        def change_back() -> None:
            if store.project and self.experiment is experiment:
                self._forget_refusal()
                store.edit("Change the settings back", with_settings(store.project, in_use))
                self._steer(state)

        self._refused, self._job = wanted, None
        self.pause()
        store.say(
            f"The run cannot go on with that setting, and waits. {reason}", "warning", {"Change it back": change_back}
        )

    def _forget_refusal(self) -> None:
        if self._refused:
            self._refused = None
            self._store.say("")

    def _show(self, snapshot: Snapshot | None) -> None:
        self.latest = self.present = present = snapshot if not self.experiment or self._fits() else None
        if present and self._rewound_to is not None and self.moments:
            then = self._replay.nearest(self._rewound_to)
            self.latest = dataclasses.replace(present, epoch=then.epoch, weights=then.weights, gradients=then.gradients)
        self.snapshot.emit(self.latest)

    def _checkpointed(self, run: Run) -> None:
        self._salvage = run
        self._hand_over(run)
        self._stretch_ended(None)

    def _checkpoint_failed(self, text: str) -> None:
        """Trouble in keeping a run is no reason to end it."""
        self._store.say(f"The run under way could not be saved. {text}", "danger")
        self._hand_over(self._salvage)
        self._stretch_ended(None)

    def _hand_over(self, run: Run | None) -> None:
        takers, self._takers = self._takers, []
        for take in takers:
            take(run and self._named(run))

    def _named(self, run: Run) -> Run:
        """It may have been renamed while it was trained further."""
        kept = self._store.run_with_id(run.id)
        return dataclasses.replace(run, name=kept.name) if kept else run

    def _finished(self, run: Run) -> None:
        self._replays.pop(run.id, None)
        if self.experiment and self.experiment.training.state.position.step == run.state.position.step:  # no salvage
            self._recording.add(self.experiment.snapshot())
            self._replays = trimmed(self._replays | {run.id: self._recording})
        self._store.add_run(self._named(run))
        self._rest()

    def _fail(self, text: str) -> None:
        from annstudio.training.training import Diverged

        diverged = self._job is not None and self._job.failure is Diverged
        failed = self.experiment
        if self._salvage and not diverged:
            self._finished(self._salvage)
        else:
            self.drop_run()
        self._store.say(text, "danger")
        if diverged:
            self.blow_up = (failed.project, failed.training.history) if failed else None
            self.diverged.emit()

    def _rest(self) -> None:
        self._job = self.experiment = self._continued = self._salvage = None
        self._forget_refusal()
        self.state, self.doing, self._recording = "idle", "", Replay()
        self._changes.clear()
        self._hand_over(None)
        self._follow_store()


def _prepared(project: Project, run: Run | None, progress: Progress) -> tuple[Outcome, Experiment]:
    from annstudio.search.trial import Outcome, tried
    from annstudio.workflow import Experiment

    outcome = Outcome(project) if run else tried(project, progress)
    return outcome, Experiment(outcome.project, run, progress)


def _has_learned(training: Training) -> bool:
    """One followed row counts, though it is no part of an epoch."""
    return training.state.position.step > 0
