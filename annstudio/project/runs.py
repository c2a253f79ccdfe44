"""A run: one training and what came of it. Runs stay outside undo."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from typing import Any, cast
from uuid import uuid4
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from msgspec import structs

from annstudio.data.table import Table
from annstudio.facts import Fact, fact
from annstudio.model.model import Model
from annstudio.project.project import Design, Project
from annstudio.scoring.evaluation import Evaluation
from annstudio.tasks.mixed import Mixed
from annstudio.training.state import History, State

SET_ASIDE = fact("tested.set_aside")  # where the scores of a design that was searched for come from

_fingerprints: WeakKeyDictionary[Table, bytes] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Run:
    design: Design
    data: str  # the fingerprint of what it was trained on
    model: Model
    evaluation: Evaluation
    history: History
    state: State  # for going on
    finished: bool  # false if it was stopped on the way
    seconds: float
    name: str = ""
    id: str = field(default_factory=lambda: uuid4().hex)  # stays through renaming, rescoring and further training
    lesson: str = ""  # what the lesson that made it calls it, whatever the person has named it since
    whole: "Run | None" = None  # of which it is one of the `parts`

    @cached_property
    def parts(self) -> list["Run"]:
        """For the views that show classes alone, or numbers alone."""
        if len(models := self.model.parts) == 1:
            return [self]
        pairs = zip(models, self.model.task.parts, strict=True)
        return [
            replace(self, model=model, evaluation=part.judged(self.evaluation), whole=self) for model, part in pairs
        ]

    @property
    def kept_epoch(self) -> float | None:
        return self.state.position.epoch_to_keep(self.design.settings)

    def has_data_of(self, project: Project) -> bool:
        return self.data == fingerprint(project)

    def has_problem_of(self, project: Project) -> bool:
        """Whether it learned the project's targets from the project's data, so that its losses can be compared."""
        return self.has_data_of(project) and self.design.targets == project.design.targets

    def is_current(self, project: Project) -> bool:
        """Whether it was trained from the project as it now stands."""
        return self.design.learns_like(project.design) and self.has_data_of(project)

    def with_threshold(self, threshold: float) -> "Run":
        """The second of two classes is chosen from this probability up. The scores and the verdict follow.

        A part gives the whole run.
        """
        run, task = self.whole or self, self.model.task.with_threshold(threshold)
        task = cast(Mixed, run.model.task).with_task(task) if self.whole else task
        return replace(run, model=replace(run.model, task=task))._assessed()

    def with_cautions(self, cautions: tuple[Fact, ...]) -> "Run":
        """After the person has answered a question about it."""
        return self._assessed(cautions=cautions)

    def scored_on(self, rows: np.ndarray, source: Fact) -> "Run":
        """Judged on just these of its rows, which `source` names."""
        return replace(self, evaluation=self.evaluation.only(rows))._assessed(source=source)

    def _assessed(self, **changes: Any) -> "Run":
        before = structs.replace(self.model.findings, **changes)
        findings = self.model.task.assess(self.evaluation, before.source, before.cautions)
        return replace(self, model=replace(self.model, findings=structs.replace(findings, advice=before.advice)))


def fingerprint(project: Project) -> str:
    return b"".join(_fingerprint(table) for table in (project.data, project.test) if table).hex()


def _fingerprint(table: Table) -> bytes:
    if table not in _fingerprints:
        digest = sha256()
        for name, series in table.series.items():
            cells = series.array
            coded = isinstance(cells, pd.Categorical)
            digest.update(repr((name, cells.categories.tolist() if coded else ())).encode())
            digest.update(np.ascontiguousarray(cells.codes if coded else series.to_numpy()).view(np.uint8).data)
        digest.update(table.digest)
        _fingerprints[table] = digest.digest()[:12]
    return _fingerprints[table]
