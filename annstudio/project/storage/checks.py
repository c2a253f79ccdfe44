"""What must be true of the parts of a saved project, beyond their types. Each check raises ValueError."""

import numpy as np

from annstudio import limits
from annstudio.archive import require, require_array
from annstudio.data.encodings import ENCODINGS
from annstudio.data.shaping.made import are_sound
from annstudio.data.shaping.shaped import Shaped, Shaping, made_in
from annstudio.network.checks import check_network
from annstudio.project.giveaways import without_giveaways
from annstudio.project.project import Project
from annstudio.project.runs import Run
from annstudio.project.teaching.steps import Lesson
from annstudio.training.state import CURVES

_FARTHEST_CARD = 1e9


def check_project(project: Project) -> None:
    frame, splitting = project.data.frame, project.design.splitting
    check_network(project.network)
    require(not (project.toy and isinstance(project.data, Shaped)), "a toy is not shaped")
    require([column.name for column in project.columns] == list(frame), "the design has the table's columns")
    for column in project.columns:
        encoding, cells = ENCODINGS[column.kind], frame[column.name]
        require(
            encoding.discrete or encoding.suits(cells, project.data.format_of(column.name)), "columns hold their kinds"
        )
    require(splitting.by == "random" or splitting.column in frame, "the split has its column")
    if plan := project.design.forecast:
        require(
            {*plan.time, *plan.series, *plan.known} <= {*frame} and not plan.held_back, "the forecast has its columns"
        )
    else:
        require(without_giveaways(project.design, made_in(project.data)) == project.design, "no input gives the answer")
    for weight in project.design.weights:
        inside = all(0 <= place < side for place, side in zip(weight.place, weight.shape, strict=True))
        require(inside and np.isfinite(weight.value), "typed weights lie in their layers")
    places = (*project.positions.values(), *(note.offset for note in project.notes))
    require(all(abs(at) < _FARTHEST_CARD for place in places for at in place), "cards are near")


def check_lesson(lesson: Lesson) -> None:
    require(0 <= lesson.place <= len(lesson.steps) - (lesson.mode == "writing"), "the lesson is at one of its steps")


def check_shaping(shaping: Shaping) -> None:
    require(are_sound(shaping.made), "made columns follow their operands")
    for table, chosen in shaping.files:
        require_array(chosen, (len(chosen),), "i", below=len(table.frame))
        require((np.diff(chosen) > 0).all(), "rows that are left out rise")
    width = len(shaping.files[0].table.series) + len(shaping.made) + len(shaping.rules)
    require(width * sum(len(file.table.frame) for file in shaping.files) <= 2 * limits.CELLS, "it is within the limits")


def check_run(run: Run, project: Project) -> None:
    model, judged, position = run.model, run.evaluation, run.state.position
    require(run.design.network.unnamed() == model.network.unnamed(), "a run has its model's network")
    require(run.design.settings.members == len(model.weights), "a run has its model's members")
    for array in run.state.arrays.values():
        require(array.shape == model.weights.shape and array.dtype == np.float32, "the state fits the network")
    counts = (position.step, position.epoch, position.row, position.first_epoch, position.rows_summed)
    require(all(0 <= count < 2**53 for count in counts), "counts are counts")
    require_array(run.history.points, (len(run.history), len(CURVES)), "f")

    count = len(judged.rows)
    rows = sum(len(table.frame) for table in (project.data, project.test) if table)
    are_its_rows = run.has_data_of(project) and not run.design.forecast
    require_array(judged.rows, (count,), "i", below=rows if are_its_rows else 2**31)
    require_array(judged.groups, (count,), "iuf")
    require_array(judged.estimates, (count, len(model.task.subjects)), "f")
    for rival in (judged.linear, judged.before):
        require(not len(rival) or rival.shape == judged.estimates.shape, "its rivals fit")
    if len(judged.keys):
        require_array(judged.keys, (count,), "u")
    require(0 <= judged.unknown <= limits.ROWS, "counts are counts")
    model.task.check(judged)
