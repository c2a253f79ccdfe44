"""A lesson as a teacher writes it. The rest of the page stays theirs, to set up what the next step records."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QMenu, QWidget

from annstudio.project.teaching import steps
from annstudio.project.teaching.marking import faults
from annstudio.project.teaching.script import LONGEST_LINE, MOST_BESIDE, Goal, Question
from annstudio.project.teaching.steps import Lesson, lesson_of
from annstudio.ui import theme
from annstudio.ui.kinds import TASK_VIEWS
from annstudio.ui.state.document import Document
from annstudio.ui.storage.files import files_of
from annstudio.ui.teaching.cards import Writing, scroll_to
from annstudio.ui.teaching.guide import Guide
from annstudio.ui.teaching.question_editor import QuestionEditor, labelled, section
from annstudio.ui.teaching.stepper import Stepper
from annstudio.ui.widgets import (
    Box,
    Button,
    Choice,
    Fold,
    Label,
    MenuButton,
    NumberField,
    Tick,
    column,
    restyle,
    row,
    scrolling,
)
from annstudio.ui.widgets.forms import Form
from annstudio.workflow import obstacle

_PAGES = {None: "No other page", "data": "Data", "results": "Results", "predict": "Predict"}
_SCORES = ("accuracy", "error", "r2")


class LessonEditor(Box):
    def __init__(self, document: Document, guide: Guide) -> None:
        self._document, self._guide = document, guide
        self._controls: dict[str, str] = {}
        self.name, self.stepper = Writing("Title of the lesson", longest=LONGEST_LINE), Stepper(guide.go)
        self.options = MenuButton("More for this step and lesson", self._fill_menu, "icon", "dots-three-bold")
        self._place = Label(style="small", tint="accent")
        self.update_step = Button(
            "Update", partial(self._record, "Record the step again", steps.recorded_again), "link"
        )
        changed = Label("You have changed the page. Update this step, or add a new one.", "small", wrap=True)
        self.changed = Box(row(changed, self.update_step, gap=0, margin=(theme.M, theme.XS), grow=changed))
        restyle(self.changed, "kind", "warning")

        self.fields: dict[str, Any] = {
            "title": Writing("Title of the step", longest=LONGEST_LINE),
            "text": Writing("What students read", lines=3),
            "trains": Tick(),
            "outcome": Writing("What they read afterwards", "What they read afterwards, if anything", lines=2),
            "beside": NumberField(0, MOST_BESIDE, whole=True),
            "control": Choice(),
            "page": Choice(_PAGES),
        }
        own = self.fields
        self._trains = labelled("They press Try it to train this", own["trains"])
        self._beside = labelled("Earlier runs to draw beside", own["beside"])
        self.question, self.goal = QuestionEditor(document), Form(Goal(), explain=False)
        self.ask = Button("Question", self._add_question, icon="plus")
        self.aim = Button("Goal", self._add_goal, icon="plus")
        self._question = section("Question", self.question, partial(self._edit, "question", None))
        self._goal = section("Goal", self.goal, partial(self._edit, "goal", None))
        more = column(labelled("Point at", own["control"]), labelled("Send them to", own["page"]), self._beside)
        self.more = Fold("More for this step", Box(more))
        words = own["title"], own["text"], self._trains, own["outcome"]
        parts = *words, self._question, self._goal, row(self.ask, self.aim, None), self.more, None
        self._area = scrolling(column(*parts, margin=(theme.L, theme.XS)))

        help = "Records the data, network, settings and view, as they are now, as the next step"
        self.record = Button(
            "Step", partial(self._record, "Record a step", steps.with_new_step), "primary", "plus", help
        )
        self.preview = Button("Preview", self._preview, help="Take the lesson as a student will")
        self.save = Button("Save…", self._save, help="Save the lesson as one file for your students")
        head = row(self.name, self.options, gap=theme.XS, grow=self.name)
        bar = row(self._place, self.stepper, grow=self.stepper)
        top = column(head, bar, self.changed, gap=theme.XS, margin=(theme.L, theme.S, theme.M, theme.XS))
        foot = row(self.record, None, self.preview, self.save, gap=theme.XS, margin=(theme.M, theme.S))
        super().__init__(column(top, self._area, foot, gap=0, grow=self._area))

        for name, field in dict(own, question=self.question, goal=self.goal).items():
            field.edited.connect(partial(self._edit, name))
        for field in (self.name, own["title"], own["text"], own["outcome"]):
            document.gathering.connect(field.hand_in)
        self.name.edited.connect(self._rename)

    def fill(self, lesson: Lesson) -> None:
        script, guide = lesson.step.script, self._guide
        self.name.set_value(lesson.title)
        self._place.setText(f"Step {lesson.place + 1} of {len(lesson.steps)}")
        self.stepper.fill(lesson)
        same = steps.is_set_up(guide.project, lesson.step.setup) and guide.stage.scene().view == script.view
        self.changed.setVisible(not same)
        if (controls := {"": "Nothing"} | guide.stage.controls()) != self._controls:
            self._controls = controls
            self.fields["control"].set_choices(controls)
        for name, field in self.fields.items():
            field.set_value(getattr(script, name))
        shown: dict[QWidget, object] = {
            self._trains: not script.goal,
            self._beside: script.has_run and lesson.place,
            self.fields["outcome"]: script.trains or script.goal or script.outcome,
            self._question: script.question,
            self._goal: script.goal,
            self.ask: not script.question,
            self.aim: not script.goal,
        }
        for part, wanted in shown.items():
            part.setVisible(bool(wanted))
        if script.question:
            self.question.fill(script.question, bool(script.trains or script.goal))
        if script.goal:
            self.goal.set_settings(script.goal)
            for name in _SCORES:
                self.goal.rows[name].setVisible(name in self._scores() or getattr(script.goal, name) is not None)

    def _scores(self) -> tuple[str, ...]:
        """Those that a run on this data has."""
        fitted = self._document.preprocessing
        scores = TASK_VIEWS[fitted.task.kind].goals if fitted else ()
        return tuple(name for name in scores if name != "error" or (fitted and len(fitted.task.targets) == 1))

    def _add_question(self) -> None:
        self._edit("question", Question(choices=("", "")))
        scroll_to(self._area, self._question)
        self.question.fields["text"].setFocus()

    def _add_goal(self) -> None:
        scroll_to(self._area, self._goal)
        scores = self._scores()
        self._edit("goal", Goal(accuracy=0.95) if "accuracy" in scores else Goal(r2=0.9) if "r2" in scores else Goal())

    def _edit(self, name: str, value: object) -> None:
        if lesson := self._guide.lesson:
            edited = steps.with_script(self._guide.project, **{name: value})
            is_change = value is not None and getattr(lesson.step.script, name) is not None
            self._document.edit("Edit the step", edited, merge=(name, lesson.place) if is_change else None)

    def _rename(self, title: str) -> None:
        if self._guide.lesson:
            self._document.edit("Name the lesson", steps.with_lesson(self._guide.project, title=title), merge="lesson")

    def _record(self, text: str, change: Any) -> None:
        self._guide.edit(text, change, self._guide.stage.scene())
        scroll_to(self._area, None)
        self.fields["title"].setFocus()

    def _fill_menu(self, menu: QMenu) -> None:
        guide, lesson = self._guide, lesson_of(self._guide.project)
        for words, by in (("Move this step earlier", -1), ("Move this step later", 1)):
            action = menu.addAction(words, partial(guide.edit, "Move the step", steps.with_step_moved, by))
            action.setEnabled(0 <= lesson.place + by < len(lesson.steps))
        delete = menu.addAction("Delete this step", partial(guide.set_up, "Delete the step", steps.without_step))
        delete.setEnabled(len(lesson.steps) > 1)
        menu.addSeparator()
        menu.addAction("Discard the lesson", self._discard)

    def _discard(self) -> None:
        self._guide.edit("Discard the lesson", replace, lesson=None)
        self._document.say("The lesson is discarded.", "info", {"Undo": self._document.history.undo})

    def _is_sound(self) -> bool:
        """If not, it leads to the step that needs work."""
        self._document.gathering.emit()
        lesson = lesson_of(self._guide.project)
        stuck = ((at, obstacle(step.setup)) for at, step in enumerate(lesson.steps) if step.script.has_run)
        for place, fault in (*faults(lesson), *((at, f"It cannot train. {why}") for at, why in stuck if why)):
            offers = {"Go to that step": partial(self._guide.go, place)} if place != lesson.place else None
            self._document.say(f"Step {place + 1} is not ready. {fault}", "warning", offers)
            return False
        return True

    def _preview(self) -> None:
        if self._is_sound():
            self._guide.set_up("Preview the lesson", steps.previewed)

    def _save(self) -> None:
        if self._is_sound():
            files_of(self).save_lesson()
