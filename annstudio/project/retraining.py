"""The project in which a model learns again, from rows that have come since."""

from pathlib import Path

from annstudio.data import reading
from annstudio.data.shaping.appending import read_unparsed
from annstudio.data.shaping.shaped import shaping_of
from annstudio.data.table import AUTOMATIC
from annstudio.model.model import Model
from annstudio.progress import Progress
from annstudio.project import edits, shaping
from annstudio.project.project import Project


def with_new_rows(project: Project, path: Path, grown: bool, progress: Progress) -> Project:
    """A file that has `grown` holds the project's own rows too, and so takes their place."""
    first = shaping_of(project.data).files[0].table
    if grown:
        alone = shaping_of(project.data).but(files=shaping_of(project.data).files[:1]).applied()
        return edits.with_data(edits.with_shaped(project, alone), reading.read(path, first.reading.choices, progress))
    return shaping.with_file(project, read_unparsed(path, first, progress))


def begun_like(model: Model, path: Path, progress: Progress) -> Project:
    """With the model's targets and inputs, and the design that is recommended for these rows."""
    project = edits.new_project(reading.read(path, AUTOMATIC, progress), model.task.targets)
    project = edits.with_unusual(project, not model.task.targets)
    unused = [column.name for column in project.design.inputs if column.name not in model.encoder.named]
    return edits.with_role(project, unused, "ignored") if len(unused) < len(project.design.inputs) else project
