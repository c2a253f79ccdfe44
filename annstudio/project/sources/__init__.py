"""Where examples come from. Each subclass of `Source` in this package's modules is one kind of data."""

from pathlib import Path

from msgspec.structs import replace

from annstudio.kinds import kinds_in, particular_first
from annstudio.project.project import Design, Project
from annstudio.project.sources.source import Source
from annstudio.project.sources.table import TableSource

SOURCES = {source.kind: source for source in kinds_in(__name__, Source)}
_IN_TURN = particular_first(SOURCES.values(), TableSource)


def source_of(project: Project) -> Source:
    return next(source for source in _IN_TURN if source.suits(project))(project)


def source_at(path: Path) -> type[Source]:
    return next(source for source in _IN_TURN if source.opens(path))


def recommended(project: Project) -> Design:
    return source_of(project).recommended()


def is_recommended(project: Project) -> bool:
    """Whether or not its layers are grouped into the recommended blocks, which train no differently."""
    best = recommended(project)
    return project.design in (best, replace(best, network=replace(best.network, blocks=())))
