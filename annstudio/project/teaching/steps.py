"""A lesson as a value that its project carries, and the edits of those who take it and write it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

from msgspec import structs

from annstudio.errors import StudioError
from annstudio.project.teaching.script import Scene, Script

if TYPE_CHECKING:
    from annstudio.project.project import Project

MOST_STEPS = 50

Mode = Literal["taking", "writing", "previewing"]
Answer = str | float


@dataclass(frozen=True)
class Step:
    script: Script
    setup: Project  # which has no lesson of its own
    answers: tuple[Answer, ...] = ()  # every try, in order


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[Step, ...]
    place: int = 0  # after the last step comes the summary
    mode: Mode = "taking"
    student: str = ""
    shipped: str = ""  # its name among the app's own

    @property
    def is_over(self) -> bool:
        return self.place == len(self.steps)

    @property
    def step(self) -> Step:
        return self.steps[min(self.place, len(self.steps) - 1)]

    @property
    def beside(self) -> list[int]:
        """The places of the steps whose runs are drawn with this one's. One that never ends cannot be made for it."""
        steps = enumerate(self.steps[: self.place])
        earlier = [at for at, step in steps if step.script.has_run and step.setup.settings.epochs]
        return earlier[::-1][: self.step.script.beside][::-1]

    @property
    def is_untrained(self) -> bool:
        """Whether this step speaks of starting weights: neither it nor one before it trains its network."""
        alike = (step for step in self.steps[: self.place + 1] if is_set_up(step.setup, self.step.setup))
        return not (self.is_over or any(step.script.trains or step.script.goal for step in alike))

    @property
    def has_answers(self) -> bool:
        return any(step.answers for step in self.steps)

    def title_of(self, place: int) -> str:
        return self.steps[place].script.title or f"Step {place + 1}"

    def run_name(self, place: int) -> str:
        return self.steps[place].script.run or self.title_of(place)


def lesson_of(project: Project | None) -> Lesson:
    assert project is not None and project.lesson is not None
    return project.lesson


def with_lesson(project: Project, **changes: Any) -> Project:
    return replace(project, lesson=replace(lesson_of(project), **changes))


def at_step(project: Project, place: int) -> Project:
    """Set up as that step has it, whatever has been tried on the way there. The summary sets nothing up."""
    lesson = replace(lesson_of(project), place=place)
    return replace(project if lesson.is_over else lesson.step.setup, lesson=lesson)


def is_set_up(project: Project, setup: Project) -> bool:
    from annstudio.project.runs import fingerprint

    return project.design.learns_like(setup.design) and fingerprint(project) == fingerprint(setup)


def with_answer(project: Project, answer: Answer) -> Project:
    """An answer in words takes the place of the one before. Any other is one more try."""
    step = lesson_of(project).step
    earlier = () if step.script.question and step.script.question.kind == "words" else step.answers
    return _with_step(project, answers=(*earlier, answer))


# Writing


def begun(project: Project, scene: Scene) -> Project:
    """Ready to be written: the lesson that it has, without anyone's answers, or else a new one of one step."""
    if project.lesson is None:
        return replace(project, lesson=Lesson("", (_recorded(project, scene),), mode="writing"))
    place = min(project.lesson.place, len(project.lesson.steps) - 1)
    return at_step(with_lesson(_unanswered(project), mode="writing", shipped=""), place)


def with_script(project: Project, **changes: Any) -> Project:
    return _with_step(project, script=structs.replace(lesson_of(project).step.script, **changes))


def with_new_step(project: Project, scene: Scene) -> Project:
    """The project as it stands becomes the next step."""
    lesson = lesson_of(project)
    if len(lesson.steps) >= MOST_STEPS:
        raise StudioError(f"A lesson can have at most {MOST_STEPS} steps. Save this one, and begin another.")
    place = lesson.place + 1
    steps = (*lesson.steps[:place], _recorded(project, scene), *lesson.steps[place:])
    return with_lesson(project, steps=steps, place=place)


def recorded_again(project: Project, scene: Scene) -> Project:
    return _with_step(with_script(project, **structs.asdict(scene)), setup=replace(project, lesson=None))


def with_step_moved(project: Project, by: int) -> Project:
    lesson = lesson_of(project)
    steps = list(lesson.steps)
    steps.insert(lesson.place + by, steps.pop(lesson.place))
    return with_lesson(project, steps=tuple(steps), place=lesson.place + by)


def without_step(project: Project) -> Project:
    lesson = lesson_of(project)
    steps = (*lesson.steps[: lesson.place], *lesson.steps[lesson.place + 1 :])
    return at_step(with_lesson(project, steps=steps), max(0, lesson.place - 1))


def previewed(project: Project) -> Project:
    return at_step(with_lesson(_unanswered(project), mode="previewing"), lesson_of(project).place)


def handed_out(project: Project) -> Project:
    """As a student first opens it."""
    return at_step(with_lesson(_unanswered(project), mode="taking"), 0)


def _recorded(project: Project, scene: Scene) -> Step:
    return Step(Script(**structs.asdict(scene)), replace(project, lesson=None))


def _unanswered(project: Project) -> Project:
    return with_lesson(project, steps=tuple(replace(step, answers=()) for step in lesson_of(project).steps), student="")


def _with_step(project: Project, **changes: Any) -> Project:
    lesson = lesson_of(project)
    steps = (replace(step, **changes) if place == lesson.place else step for place, step in enumerate(lesson.steps))
    return with_lesson(project, steps=tuple(steps))
