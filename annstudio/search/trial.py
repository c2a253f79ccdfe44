"""Settles by validation whether pictures are better learned with a pretrained network or from scratch.

The trial has its own split and its own trainings, and the score that is reported comes from a fresh one.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from annstudio.data.pictures import Pictures
from annstudio.facts import Fact, fact
from annstudio.insight.baseline import linear_outputs
from annstudio.network.layers import Pretrained
from annstudio.network.network import Network
from annstudio.progress import Progress, portion, silent
from annstudio.project.dataset import dataset_of
from annstudio.project.edits import with_design, with_network, with_settings
from annstudio.project.preprocessing import analysis_of
from annstudio.project.project import Project
from annstudio.project.sources import is_recommended, recommended, source_of
from annstudio.scoring.evaluation import Evaluation, all_judged_rows
from annstudio.workflow import Experiment, obstacle

BY_HAND = 2**31  # as `Design.tried_on`, it is never tried again
_MOST_PICTURES = 1500
_CLEAR = 1  # standard errors
_COST_OF_HURRY = 1.4  # how many times the mistakes of a full training from scratch a hurried one makes, at the least
_MOST_COST = 0.04  # of accuracy, that is put down to the hurry
_WORTH_HAVING = 0.01  # of accuracy
_SIDE = 32
_WORK = 1e11  # multiplications in the forward passes of the training from scratch: about a quarter of a minute
_GAIN_FROM_MORE = 0.15  # the power of the number of pictures by which learning from scratch catches up
_DOING = "Checking whether the pretrained network helps"


class Outcome(NamedTuple):
    project: Project
    remark: Fact | None = None  # if the pretrained network was given up


def learning(project: Project, pretrained: bool, tried_on: int = 0) -> Project:
    """With the recommended design of one kind or the other."""
    design = recommended(settled(with_network(project, Network.chain(*[Pretrained()] * pretrained))))
    return with_design(project, structs.replace(design, weights=(), tried_on=tried_on))


def settled(project: Project) -> Project:
    """The person has chosen, so no trial changes the design."""
    return replace(project, design=structs.replace(project.design, tried_on=BY_HAND))


def is_due(project: Project) -> bool:
    """For a design that is still the recommended one; and again each time that the pictures have doubled."""
    design = project.design
    if (
        design.unusual
        or not isinstance(project.data, Pictures)
        or not (design.network.is_pretrained or design.tried_on)
    ):
        return False
    return is_recommended(project) and not obstacle(project) and _count(project) >= 2 * design.tried_on


def tried(project: Project, progress: Progress = silent) -> Outcome:
    """It never sees the test folder."""
    if not is_due(project):
        return Outcome(project)
    frozen, scratch = (learning(project, each, _count(project)) for each in (True, False))
    if _is_beaten(project, lambda done, _: progress(done, _DOING)):
        return Outcome(scratch, fact("pretrained.beaten"))
    return Outcome(replace(project, design=frozen.design) if project.network.is_pretrained else frozen)


def _count(project: Project) -> int:
    return len(source_of(project).labelled())


def _is_beaten(project: Project, progress: Progress) -> bool:
    """Each step is slower than the last, and is taken only if learning from scratch could still win."""
    rows = source_of(project).labelled()
    frozen = _sample(project, rows, portion(progress, 0, 0.05))
    if obstacle(frozen):  # such as a sample that has only one class
        return False
    own = _validated(frozen, portion(progress, 0.05, 0.3))
    wrong = _wrong(own)
    allowance = _allowance(wrong.mean(), len(rows) / len(wrong))
    if not _beats(np.zeros(len(wrong)), wrong * allowance):
        return False
    guessing = 1 - np.bincount(own.truth).max() / len(wrong)
    scratch = _shrunk(frozen)
    if _wrong_by_pixels(scratch, portion(progress, 0.3, 0.35)) > (wrong.mean() + guessing) / 2:
        return False  # where the pixels alone go less than half as far, a small network does not go the whole way
    other = _validated(_hurried(scratch, len(wrong)), portion(progress, 0.35, 1))
    wrong = wrong[np.isin(own.rows, other.rows)]
    return _beats(_wrong(other), wrong * allowance)


def _sample(project: Project, rows: np.ndarray, progress: Progress) -> Project:
    """A set of just some of these rows, with their present labels and the pretrained design."""
    pictures = project.data
    assert isinstance(pictures, Pictures)
    rows = np.sort(np.random.default_rng(0).permutation(rows)[:_MOST_PICTURES])
    some = {name: own[rows] for name, own in pictures.rows.items()} | {"counted": np.full(len(rows), "", object)}
    return learning(replace(project, data=pictures.holding(some, pictures.format, progress)), True)


def _shrunk(project: Project) -> Project:
    pictures = project.data
    assert isinstance(pictures, Pictures)
    count, height, channels, width = pictures.pixels.shape
    times = max(1, min(max(height, width) // _SIDE, height, width))
    height, width = height // times, width // times
    squares = pictures.pixels[:, : height * times, :, : width * times].reshape(
        count, height, times, channels, width, times
    )
    pixels = (squares.sum((2, 5), np.uint16) // times**2).astype(np.uint8)
    small = replace(pictures, pixels=pixels, format=structs.replace(pictures.format, width=width, height=height))
    return learning(replace(project, data=small), False)


def _allowance(wrong: float, times_more: float) -> float:
    """For what the trial denies a network from scratch: time, sharp pictures, and perhaps most of the pictures."""
    return min(_COST_OF_HURRY, 1 + _MOST_COST / (wrong or 1)) * times_more**_GAIN_FROM_MORE


def _beats(wrong: np.ndarray, rival: np.ndarray) -> bool:
    gains = rival - wrong
    return bool(gains.mean() > max(_WORTH_HAVING, _CLEAR * gains.std() / len(gains) ** 0.5))


def _wrong(evaluation: Evaluation) -> np.ndarray:
    return (evaluation.estimates.argmax(1) != evaluation.truth).astype(float)


def _validated(project: Project, progress: Progress) -> Evaluation:
    experiment = Experiment(project, progress=portion(progress, 0, 0.5 * project.network.is_pretrained))
    for epoch in experiment:
        portion(progress, 0.5 * project.network.is_pretrained, 1)(epoch / (experiment.training.epochs or 1), "")
    return experiment.judged().evaluation


def _wrong_by_pixels(scratch: Project, progress: Progress) -> float:
    """The share that a linear model gets wrong, or 0 if it would be too large."""
    settings = structs.replace(scratch.settings, members=3, holdout=1 / 3)
    dataset = dataset_of(with_settings(scratch, settings))
    task, truth = dataset.preprocessing.task, dataset.truth
    outputs = linear_outputs(dataset.inputs, task, truth, dataset.split, progress)
    return 0 if outputs is None else np.mean(task.decode(outputs).argmax(1) != truth[all_judged_rows(dataset.split)])


def _hurried(scratch: Project, count: int) -> Project:
    """Few pictures each get a turn to be left out; of many, a quarter is enough."""
    members = 4 if count < 300 else 1
    epochs = _WORK / (members * 0.75 * count * analysis_of(scratch).graph.products)
    epochs = int(np.clip(epochs, 2, 150))
    return with_settings(
        scratch, structs.replace(scratch.settings, epochs=epochs, batch_size=32, members=members, holdout=0.25)
    )
