"""A project whose pictures the person sorts, and what its runs have to do with that."""

from collections.abc import Iterable
from dataclasses import replace
from typing import cast

import numpy as np

from annstudio.data.pictures import Pictures
from annstudio.data.pictures.pictures import Identity
from annstudio.data.pictures.sorting import FIRST_CLASSES, relabelled
from annstudio.project.edits import following, with_recommended
from annstudio.project.project import Design, Project
from annstudio.project.runs import Run
from annstudio.project.sources.pictures import COLUMNS


def empty_set() -> Project:
    return with_recommended(Project(Pictures.empty("My pictures", FIRST_CLASSES), Design(COLUMNS)))


def with_pictures(project: Project, pictures: Pictures) -> Project:
    return following(project, replace(project, data=pictures))


def with_labels(project: Project, chosen: Iterable[Identity], label: str, runs: Iterable[Run]) -> Project:
    """Moves pictures to a class, or with no label removes them.

    A move to a class that a run did not have cannot flatter the score, since the picture must still be told apart.
    """
    pictures, wanted = cast(Pictures, project.data), set(chosen)
    rows = np.flatnonzero([each in wanted for each in pictures.identities(slice(None))])
    mistakes = [np.empty(0, np.intp)]
    for run in runs:
        known = run.model.task.class_names
        if known and run.evaluation.unseen and label in ("", *known, *map(pictures.sorting.renamed.get, known)):
            mistakes.append(rows_of(run, pictures)[run.model.task.worst_first(run.evaluation)])
    return with_pictures(project, relabelled(pictures, rows, label, np.concatenate(mistakes)))


def rows_of(run: Run, pictures: Pictures) -> np.ndarray:
    """For each picture that the run was scored on, its row in the set as that is now, or -1 if it is gone."""
    then, keys = run.evaluation.rows, run.evaluation.keys
    if not (len(keys) and len(pictures.keys)):
        return np.full(len(then), -1)
    order = np.argsort(pictures.keys, kind="stable")
    found = order.take(pictures.keys[order].searchsorted(keys), mode="clip")
    rows = np.where(pictures.keys.take(then, mode="clip") == keys, np.minimum(then, len(order) - 1), found)
    return np.where(pictures.keys[rows] == keys, rows, -1)
