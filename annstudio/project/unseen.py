"""Keeps a score honest when training starts from a trained model: it counts only rows which that one never learned."""

from dataclasses import replace

import numpy as np
import pandas as pd

from annstudio.data.new_rows import MissingColumns, align
from annstudio.data.reading.cells import quoted
from annstudio.data.split import FEWEST_ROWS, Split, split_rows
from annstudio.errors import StudioError
from annstudio.facts import Fact, fact
from annstudio.model.model import Model
from annstudio.model.sieve import may_hold, sieve_of
from annstudio.project.memory import remembered
from annstudio.project.project import Project
from annstudio.project.runs import fingerprint
from annstudio.project.sources import source_of
from annstudio.project.start import Start
from annstudio.tasks.task import Task
from annstudio.training.learner import SPLIT_STREAM

NO_FORECASTS = "A forecast must start from random weights, or its backtests would know what came next."
NO_AUTOENCODERS = "Finding unusual rows starts from random weights, so that each is ranked by a copy that never saw it."
_WAYS_OUT = "Start from random weights, or add rows that it has not seen as a test file."


def fair_split(project: Project, split: Split, task: Task) -> Split:
    """Rows that were learned before are still trained on."""
    if project.design.start and project.design.forecast:
        raise StudioError(NO_FORECASTS)
    if project.design.start and project.design.unusual:
        raise StudioError(NO_AUTOENCODERS)
    if not (start := project.design.start) or not (len(split.test) or len(split.validation[0])):
        return split
    groups, settings = source_of(project).groups(), project.settings
    rows = np.concatenate([split.training[0], split.validation[0]])
    if len(split.test) or project.design.clock:  # the rows that are left out only say when to stop
        return replace(split, test=unseen_among(project, split.test)) if len(split.test) else split
    seen = _seen(project, start, rows)
    if start.left_out and start.data == fingerprint(project):  # each member leaves out what it left out before
        marks = [seen[member % len(seen)] for member in range(settings.members)]
        validation = [rows[~own[rows]] for own in marks]
    elif len(np.unique(groups[new := np.sort(rows[~seen[0, rows]])])) >= FEWEST_ROWS:
        rng = np.random.default_rng([settings.seed, SPLIT_STREAM])
        strata = task.strata(task.truth(source_of(project).values())[new])
        validation = split_rows(new, strata, groups[new], new[:0], settings.members, settings.holdout, rng).validation
    else:
        raise _none_left(start)
    if not all(map(len, validation)):
        raise _none_left(start)
    return Split([rows[~np.isin(rows, own)] for own in validation], validation, split.test)


def unseen_among(project: Project, rows: np.ndarray) -> np.ndarray:
    """Those of some rows to test on that no member has learned from."""
    if not (start := project.design.start):
        return rows
    unseen = rows[~_seen(project, start, rows)[:, rows].any(0)]
    if len(unseen) < min(len(rows), FEWEST_ROWS):
        raise _none_left(start)
    return unseen


def doubts(project: Project) -> list[Fact]:
    """Which rows the score leaves out. A model holds no rows, so some of its own cannot be told from new ones."""
    if not (start := project.design.start):
        return []
    model, provenance = start.model, start.model.provenance
    if start.data == fingerprint(project):
        return [each for each in model.findings.cautions if each.key.startswith("caution.started")]
    try:
        grew = bool(model.encoder.columns) and len(_as_it_reads(project, start.name, model)[2]) > 0
    except StudioError:  # training refuses with it
        return []
    known = {
        "started_apart": grew or provenance.sieves,
        "started": not (provenance.sieves or (grew and not provenance.started)),
    }
    return [fact(f"caution.{key}", name=start.name) for key, applies in known.items() if applies]


def sieves(project: Project, learned: np.ndarray) -> tuple[bytes, ...]:
    """For the pictures that a new model has learned from, itself or through its start."""
    keys, start = source_of(project).keys(learned), project.design.start
    earlier = start.model.provenance.sieves if start else ()
    return tuple(dict.fromkeys([*earlier, sieve_of(keys)])) if len(keys) else ()


def _seen(project: Project, start: Start, scored: np.ndarray) -> np.ndarray:
    """(members or 1, rows) marks, on whole groups. Refuses if others among the `scored` rows were clearly seen too."""
    source, model = source_of(project), start.model
    groups = source.groups()
    rows = np.arange(len(groups))
    if start.data == fingerprint(project) and start.left_out:
        seen = np.array([np.unpackbits(np.frombuffer(own, np.uint8), count=len(rows)) == 0 for own in start.left_out])
    elif not model.encoder.columns:
        seen = np.any([rows < 0, *(may_hold(own, source.keys(rows)) for own in model.provenance.sieves)], 0)[None]
    else:
        cells, truth, learned = _as_it_reads(project, start.name, model)
        seen, others = np.isin(rows, learned)[None], np.setdiff1d(scored, learned)
        if len(others) and model.census.share_learned(model.encoder, _taken(cells, others), truth[others]):
            raise StudioError(
                f"“{start.name}” has learned from many of these rows, and does not know which, so a score on them "
                f"would flatter it. Put its whole table first, as it was, and the new rows after. {_WAYS_OUT}"
            )
    return np.array([np.isin(groups, groups[own]) for own in seen])


def _as_it_reads(project: Project, name: str, model: Model) -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray]:
    """The project's cells and truth in the model's terms, and where its whole table stands among them, if it does."""

    def read() -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray]:
        frame = pd.DataFrame(dict(source_of(project).values()))
        try:
            values, targets = model.read(frame).values, align(frame, model.expected_targets).values
        except MissingColumns as lack:
            raise StudioError(
                f"To tell which rows “{name}” has learned from, the data needs {quoted(lack.missing)}, as it had."
            ) from None
        cells, truth = dict(model.encoder.cells(values)), model.task.truth(targets or values)
        rows = np.flatnonzero(~np.any([np.zeros(len(frame)), *map(pd.isna, targets.values())], 0))
        return cells, truth, rows[model.census.learned(model.encoder, _taken(cells, rows), truth[rows])]

    return remembered(project.data, (project.design.start, project.test), read)


def _taken(cells: dict[str, np.ndarray], rows: np.ndarray) -> dict[str, np.ndarray]:
    return {name: own[rows] for name, own in cells.items()}


def _none_left(start: Start) -> StudioError:
    return StudioError(
        f"“{start.name}” has learned from nearly all the rows that the score would come from. {_WAYS_OUT}"
    )
