"""What must be said wherever a project's score is, and what was decided for the person."""

from annstudio.facts import Fact, fact
from annstudio.project import unseen
from annstudio.project.evidence import MARKS_SUBJECTS, NAMES
from annstudio.project.giveaways import GIVEAWAYS
from annstudio.project.project import Project
from annstudio.project.sources import source_of


def cautions(project: Project) -> tuple[Fact, ...]:
    """They travel with the model, so they quote no cell but a wild one."""
    table, targets = project.data, [column.name for column in project.design.targets]
    doubted = dict.fromkeys(doubt.column for doubt in table.reading.doubts(targets))
    used = {column.name for column in project.columns if column.role != "ignored"}
    doubts = [
        fact("caution.doubt", column=name) if name else fact("caution.file")
        for name in doubted
        if name in used or not name
    ]
    return (*source_of(project).cautions(), *doubts, *unseen.doubts(project))


def decisions(project: Project) -> list[Fact]:
    return source_of(project).decisions()


def remarks(project: Project) -> list[str]:
    """For someone training without the window, all that the Data page would have shown them."""
    design = project.design
    doubts = project.data.reading.doubts([column.name for column in design.targets])
    left_out = [c for c in design.columns if c.role == "ignored" and c.reason in (MARKS_SUBJECTS, NAMES)]
    return [
        *(doubt.text for doubt in doubts),
        *(f"“{column.name}” is left out. {column.reason} To learn from it, name it in “keep”." for column in left_out),
        *(f"“{column.name}” is left out. {column.reason}" for column in design.columns if column.reason in GIVEAWAYS),
        *map(str, source_of(project).cautions()),
    ]
