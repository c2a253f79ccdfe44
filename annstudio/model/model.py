"""A trained model: all that it takes to answer for new rows, and no training rows."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from msgspec import Struct, structs

from annstudio import archive
from annstudio.data.encoder import Cells, Encoder
from annstudio.data.encodings.encoding import Note
from annstudio.data.new_rows import Expected, NewRows
from annstudio.data.pictures import PictureEncoder
from annstudio.data.pictures.pretrained import PretrainedEncoder
from annstudio.data.series.encoder import SeriesEncoder
from annstudio.data.table import ColumnFormat
from annstudio.data.table_encoder import TableEncoder
from annstudio.data.table_inputs import TableInputs
from annstudio.engine.evaluator import Inputs, outputs_of
from annstudio.engine.graph import Graph
from annstudio.engine.terms import Batch, evaluate
from annstudio.model.census import Census
from annstudio.model.checking import Check, checked
from annstudio.model.familiarity import Familiarity
from annstudio.model.forecast import Forecaster, forecast_of
from annstudio.model.forecast_check import checked_forecasts
from annstudio.model.optimising import best_inputs
from annstudio.model.provenance import Provenance
from annstudio.network.analysis import compiled
from annstudio.network.checks import check_network
from annstudio.network.layers import Ends
from annstudio.network.network import Network
from annstudio.pretrained import store
from annstudio.pretrained.catalogue import RELEASES
from annstudio.progress import Progress, portion, silent
from annstudio.scoring.findings import Findings
from annstudio.tasks import AnyTask
from annstudio.tasks.task import Task
from annstudio.training.settings import Settings

if TYPE_CHECKING:
    AnyEncoder = Encoder
else:
    AnyEncoder = TableEncoder | PictureEncoder | PretrainedEncoder | SeriesEncoder


_ROWS_AT_A_TIME = 4096


def ends_of(encoder: Encoder, task: Task) -> Ends:
    given = encoder.given_shape if encoder.given_shape != encoder.shape else None
    frozen = ", ".join(RELEASES[name].title for name in encoder.releases)
    fields = tuple((column.name, column.field) for column in encoder.encodings)
    return Ends(encoder.shape, task.head, len(encoder.texts), given, frozen, tuple(encoder.owners), fields)


def plain_targets(task: Task) -> Expected:
    labels = {answer.subject: answer.labels for answer in task.answer_terms if answer.role == "predicted"}
    return [
        (name, "text" if own and isinstance(own[0], str | bool) else "number", ColumnFormat())
        for name, own in labels.items()
    ]


def features_of(graph: Graph, weights: np.ndarray, inputs: Inputs, value: int, which: Any) -> Iterator[np.ndarray]:
    """(rows, which): part of one value of the first member, for a few rows at a time."""
    if value == 0 and isinstance(inputs, TableInputs):
        for start in range(0, max(1, len(inputs)), _ROWS_AT_A_TIME):
            yield inputs.features(which, slice(start, start + _ROWS_AT_A_TIME))
    else:
        yield outputs_of(Graph(graph.input, graph.steps[:value], graph.size), weights[:1], inputs)[list(which)].T


class ModelRecord(Struct, frozen=True):
    """A model without its weights, as it is saved."""

    network: Network
    settings: Settings
    encoder: AnyEncoder
    task: AnyTask
    findings: Findings
    familiarity: Familiarity | None = None
    census: Census = Census()
    provenance: Provenance = Provenance()


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    network: Network
    settings: Settings
    encoder: Encoder
    task: Task
    findings: Findings
    weights: np.ndarray  # (members, graph.size) float32; the answer is the mean of the members' outputs
    familiarity: Familiarity | None = None
    census: Census = field(default_factory=Census)
    provenance: Provenance = field(default_factory=Provenance)

    @cached_property
    def graph(self) -> Graph:
        return compiled(self.network, ends_of(self.encoder, self.task))

    @cached_property
    def parts(self) -> list["Model"]:
        """For each part of its task, a model with only those Output neurons. The findings are still the whole one's."""
        if len(parts := self.task.parts) == 1:
            return [self]
        last = self.graph.steps[-2]
        hidden, neurons = self.weights[:, : last.offset], last.views(self.weights)["weights"]
        weights = (np.hstack([hidden, neurons[:, part.outputs].reshape(len(hidden), -1)]) for part in parts)
        return [replace(self, task=part.task, weights=own) for part, own in zip(parts, weights, strict=True)]

    @property
    def scores(self) -> dict[str, float]:
        """On unseen rows. If no rows were left out, each name begins with "training_"."""
        prefix = "" if self.findings.unseen else "training_"
        return {prefix + name: score for name, score in self.findings.scores.items()}

    @property
    def verdict(self) -> str:
        """With its cautions, so that they are wherever it is shown."""
        return " ".join([self.findings.verdict, *self.cautions])

    @property
    def cautions(self) -> list[str]:
        return list(map(str, self.findings.cautions))

    @property
    def disclosure(self) -> list[str]:
        """All that a saved or exported model tells of the data, a line for each column."""
        answers = [answer for answer in self.task.answer_terms if answer.role == "predicted"]
        told = dict.fromkeys(self.task.targets, "the size of its errors")
        told |= {a.subject: ", ".join(map(str, a.labels)) or "its average, spread and bounds" for a in answers}
        columns = (*self.encoder.columns, *self.encoder.encodings)
        told |= {column.name: column.disclosure for column in columns}
        return [f"{name}: {what}" for name, what in told.items()]

    @property
    def credits(self) -> list[str]:
        """For the pretrained networks that it holds."""
        return [f"It includes the pretrained network {RELEASES[name].credit}." for name in self.encoder.releases]

    @property
    def advice(self) -> list[str]:
        return list(map(str, self.findings.advice))

    @property
    def expected_targets(self) -> Expected:
        """How the true answers in new rows are read. A model of format 1 knows only whether they are numbers."""
        return self.census.targets or plain_targets(self.task)

    @property
    def question(self) -> str:
        targets = ", ".join(self.task.targets)
        return self.encoder.question.format(targets=targets) if targets else self.task.aim.capitalize()

    @property
    def notes(self) -> list[Note]:
        """All that an answer can be given, for the exports."""
        return [*self.task.notes, *self.encoder.notes]

    def __repr__(self) -> str:
        return f"<Model of {', '.join(self.task.targets) or 'what is unusual'}: {self.findings.summary}>"

    def with_threshold(self, threshold: float) -> "Model":
        return replace(self, task=self.task.with_threshold(threshold))

    def with_notes(self, notes: str) -> "Model":
        return replace(self, provenance=structs.replace(self.provenance, notes=notes))

    def estimates(self, cells: Cells, progress: Progress = silent) -> np.ndarray:
        """(rows, classes) probabilities, or (rows, targets) numbers in their own units."""
        return self.task.decode(outputs_of(self.graph, self.weights, self.encoder.inputs(cells), progress), cells)

    def predict(self, rows: Any, *, mapping: Mapping[str, str] | None = None) -> pd.DataFrame:
        """One row of answers for each row of a DataFrame, a file, or a dict of one row's values.

        A model of pictures takes the path of a picture or a folder, or a list of paths, and adds a `file` column.
        """
        given = self.read(rows, mapping)
        answers = self.answer(given)
        for sentence in given.left_out:
            warnings.warn(sentence, stacklevel=2)
        return given.original[list(self.encoder.keys)].join(answers) if self.encoder.keys else answers

    def forecast(self, rows: Any, *, mapping: Mapping[str, str] | None = None) -> pd.DataFrame:
        """The next periods of each series in a DataFrame or a file. Later rows give the inputs that are known ahead."""
        panel = Forecaster.of(self).encoder.panel(rows, mapping)
        for each in panel.set_aside:
            warnings.warn(str(each), stacklevel=2)
        return forecast_of(self, panel).table()

    def check(self, rows: Any, *, mapping: Mapping[str, str] | None = None, progress: Progress = silent) -> Check:
        """How it does on rows that hold the target, on a newer history, or on pictures in a folder for each class."""
        if isinstance(self.encoder, SeriesEncoder):
            return checked_forecasts(self, rows, mapping, progress)
        return checked(self, self.read(rows, mapping, progress), mapping, progress)

    def optimise(
        self,
        goal: Any,
        *,
        limits: Mapping[str, Any] | None = None,
        fixed: Mapping[str, Any] | None = None,
        total: tuple[Sequence[str], float] | None = None,
        start: Any = None,
    ) -> pd.DataFrame:
        """A few different rows of inputs that meet a goal, best first, with their answers. See docs/deciding.md."""
        return best_inputs(self, goal, limits or {}, fixed or {}, total, start)

    def read(self, rows: Any, mapping: Mapping[str, str] | None = None, progress: Progress = silent) -> NewRows:
        return self.encoder.read(rows, mapping, progress)

    def answer(self, rows: NewRows, progress: Progress = silent) -> pd.DataFrame:
        cells, answers = self.encoder.cells(rows.values, portion(progress, 0, 0.3)), self.task.answer_terms
        self.task.check_room(len(rows.original))
        inputs = self.encoder.inputs(cells, portion(progress, 0.3, 0.6))
        outputs = outputs_of(self.graph, self.weights, inputs, portion(progress, 0.6, 1)).astype(np.float64)
        values = evaluate([*(each.term for each in answers), *(when for when, _ in self.task.notes)], cells, outputs)
        noted = [
            (np.flatnonzero(own), words)
            for own, (_, words) in zip(values[len(answers) :], self.task.notes, strict=True)
        ]
        columns = {
            answer.name: self._labels[answer.name].take(own) if answer.labels else own
            for answer, own in zip(answers, values, strict=False)
        }
        return pd.DataFrame(
            columns | {"note": self._notes(rows, cells, inputs, noted)}, index=rows.original.index, copy=False
        )

    @cached_property
    def _labels(self) -> dict[str, Any]:
        return {answer.name: pd.Series(answer.labels).array for answer in self.task.answer_terms if answer.labels}

    @cached_property
    def _note_terms(self) -> Batch:
        return Batch([applies for applies, _ in self.encoder.notes])

    def _notes(self, rows: NewRows, cells: Cells, inputs: Inputs, noted: list[tuple[Any, str]]) -> Any:
        notes, found = np.full(len(rows.original), "", object), []
        for row, own in rows.notes.items():
            notes[row] = "; ".join(map(str, own))
        for part, places, marks in self._note_terms(cells, len(notes)):
            for at in np.flatnonzero(marks.any(1)):
                found.append((places[at], part.start + np.flatnonzero(marks[at])))
        noted += [
            (concerned, self.encoder.notes[place][1]) for place, concerned in sorted(found, key=lambda each: each[0])
        ]
        noted += [(slice(None), words) for c in self.encoder.columns if (words := c.file_note(cells[c.name]))]
        for concerned, words in noted:
            before = notes[concerned]
            notes[concerned] = np.where(before == "", words, before + f"; {words}")
        # A gap or a wild cell makes any row strange, and is the better thing to say.
        strange = np.flatnonzero(self.strangeness(inputs) > 1)
        notes[strange[notes[strange] == ""]] = self.encoder.strange
        return pd.arrays.StringArray(notes, dtype=_TEXT)

    def strangeness(self, inputs: Inputs) -> np.ndarray:
        """(rows,), above 1 for one that is unlike all that were learned from."""
        if not (familiar := self.familiarity):
            return np.zeros(len(inputs))
        features = features_of(self.graph, self.weights, inputs, familiar.value, familiar.features)
        return np.concatenate([*map(familiar.strangeness, features)])

    @property
    def record(self) -> ModelRecord:
        return ModelRecord(*(getattr(self, name) for name in ModelRecord.__struct_fields__))

    @classmethod
    def of(cls, record: ModelRecord, weights: np.ndarray) -> "Model":
        """A model from saved parts, checked."""
        check_network(record.network)
        record.encoder.check()
        record.task.check()
        record.findings.check()
        record.census.check(record.encoder)
        members = record.settings.members
        graph = compiled(record.network, ends_of(record.encoder, record.task), members)  # refuses a huge one
        archive.require(weights.shape == (members, graph.size), "the weights fit the network")
        archive.require(weights.dtype == np.float32 and np.isfinite(weights).all(), "the weights are finite")
        archive.require(record.task.columns <= record.encoder.named.keys(), "answers rest on columns that are there")
        if familiar := record.familiarity:
            value, features = record.encoder.familiar_features(graph, even=not familiar.axes)
            archive.require(familiar.value == value and {*familiar.features} <= {*features}, "its features exist")
            familiar.check()
        return cls(**structs.asdict(record), weights=weights)

    def save(self, path: str | PathLike[str]) -> None:
        archive.write(Path(path), "model", self.record, {"weights": self.weights} | store.packed(self.encoder.releases))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Model":
        with archive.opened(Path(path), "model", ModelRecord) as (record, array):
            store.unpack(record.encoder.releases, array)
            return cls.of(record, array("weights"))


_TEXT = pd.StringDtype("python", na_value=np.nan)
