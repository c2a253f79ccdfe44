"""The lessons in resources/lessons. The welcome screen lists them, so their steps are set up only when asked for."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct, field

from annstudio.project.teaching.script import Script
from annstudio.shipped import RESOURCES

if TYPE_CHECKING:
    from annstudio.project.project import Project


class Recipe(Script, frozen=True, kw_only=True):
    """A step, with what it changes in the project. Whatever it leaves out stays as the step before had it."""

    data: dict[str, Any] | None = None  # a `toy` with its options, or a `sample`, with `ahead` for a forecast
    inputs: tuple[str, ...] | None = None
    network: dict[str, Any] | None = None  # a `template`, or `hidden` with `activation`, or `layers`; and the `output`
    settings: dict[str, Any] = field(default_factory=dict)
    # These two hold for this step alone. Starting weights are by layer id, with a row for each neuron.
    weights: dict[int, list[list[float]]] = field(default_factory=dict)
    until_stopped: bool = False


class Shipped(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    about: str
    steps: tuple[Recipe, ...] = field(name="step")


LESSONS = {
    path.stem: msgspec.toml.decode(path.read_bytes(), type=Shipped)
    for path in sorted((RESOURCES / "lessons").glob("*.toml"), key=lambda path: int(path.stem.partition("-")[0]))
}


def lesson_project(name: str, step: int = 0) -> Project:
    from dataclasses import replace

    from annstudio.project.teaching.recipes import steps_from
    from annstudio.project.teaching.steps import Lesson

    lesson = Lesson(LESSONS[name].title, tuple(steps_from(LESSONS[name].steps)), step, shipped=name)
    return replace(lesson.step.setup, lesson=lesson)


def within_lesson(project: Project, name: str) -> Project:
    """Today's steps would not be true of an earlier release's project, so it becomes a step before them."""
    from dataclasses import replace

    from annstudio.project.teaching.steps import Step, lesson_of

    lesson = lesson_of(lesson_project(name))
    text = "This lesson has been rewritten since you saved it. Press Next to take it. Your work stays in this step."
    saved = Step(Script(title="Where you left off", text=text, view="neurons" if project.toy else "layers"), project)
    return replace(project, lesson=replace(lesson, steps=(saved, *lesson.steps)))


def lesson_after(name: str) -> str:
    names = [*LESSONS, ""]
    return names[names.index(name) + 1] if name in LESSONS else ""
