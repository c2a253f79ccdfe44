"""A lesson as a student takes it."""

from dataclasses import replace
from functools import partial
from textwrap import shorten

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from annstudio.project.teaching.lessons import LESSONS, lesson_after
from annstudio.project.teaching.marking import best_attempt, completes, judged, marks, standing_of, tally
from annstudio.project.teaching.script import LONGEST_LINE
from annstudio.project.teaching.steps import Answer, Lesson, Step, is_set_up, lesson_of, with_answer, with_lesson
from annstudio.ui import theme
from annstudio.ui.state.document import Document
from annstudio.ui.storage.files import files_of
from annstudio.ui.teaching.cards import GoalCard, QuestionCard, Summary, Writing, scroll_to
from annstudio.ui.teaching.guide import Guide
from annstudio.ui.teaching.stepper import Stepper
from annstudio.ui.widgets import Box, Button, Label, column, restyle, row, scrolling


class LessonReader(Box):
    report_wanted = Signal()

    def __init__(self, document: Document, guide: Guide) -> None:
        self._document, self._guide = document, guide
        self._place = 0
        self._seen: dict[QWidget, object] = {}  # so that what is new can be scrolled to
        self._blew_up: object = None  # the setup of the step whose run did, and so left no run
        self._lesson, self.stepper = Label(style="small", tint="accent", wrap=True), Stepper(guide.go)
        self.leave = Button("Leave the lesson and keep this network", self._leave, "icon", "x")
        self.write = Button("Edit", guide.write, "link")
        self.title, self.text, self.outcome = Label(style="heading", wrap=True), Label(wrap=True), Label(wrap=True)
        self._card = Box(column(self.outcome, margin=(theme.M, theme.S)))
        restyle(self._card, "kind", "info")
        self.page = Button("Open the page", self._open_page)
        self.question, self.goal, self.summary = QuestionCard(), GoalCard(guide.start_again), Summary(guide.go)

        self.name = Writing("Your name", "Your name, if you will hand this in", longest=LONGEST_LINE)
        self.report = Button(
            "Save report…", lambda: self.report_wanted.emit(), help="Your answers and goals, to hand in"
        )
        self.save = Button("Save project…", lambda: files_of(self).save(), help="With your answers and runs")
        self._ending = Box(column(self.summary, self.name, row(self.report, self.save, None)))

        self.back = Button("Back", lambda: guide.go(lesson_of(guide.project).place - 1), "icon", "arrow-left")
        self.go, self.next = Button("Try it", self._act, "primary", "play-fill"), Button("Next", self._go_on)
        head = row(self._lesson, self.write, self.leave, gap=0, grow=self._lesson)
        self._parts = column(self.title, self.text, self.page, self.goal, self._card, self.question, self._ending, None)
        self._words = scrolling(column(self._parts, margin=(theme.L, theme.XS)))
        foot = row(self.back, None, self.go, self.next, margin=(theme.M, theme.S))
        top = column(head, self.stepper, gap=0, margin=(theme.L, theme.XS, theme.M, 0))
        super().__init__(column(top, self._words, foot, gap=0, grow=self._words))

        self.question.answered.connect(self._answer)
        self.name.edited.connect(self._sign)
        for field in (self.question.words, self.name):
            document.gathering.connect(field.hand_in)
        document.trainer.diverged.connect(self._note_blow_up)

    def fill(self, lesson: Lesson) -> None:
        number = f"Lesson {list(LESSONS).index(lesson.shipped) + 1} · " if lesson.shipped in LESSONS else ""
        self._lesson.setText(number + (lesson.title or "Lesson"))
        self.stepper.fill(lesson)
        self.write.setVisible(lesson.mode == "previewing")
        self.leave.setVisible(lesson.mode == "taking")
        self.back.setEnabled(lesson.place > 0)
        shown = self._fill_ending(lesson) if lesson.is_over else self._fill_step(lesson)
        self.text.setVisible(bool(self.text.text()))
        for part in (self.page, self.goal, self._card, self.question, self._ending, self.go):
            part.setVisible(part in shown)
        self._show_what_is_new(lesson)

    def _show_what_is_new(self, lesson: Lesson) -> None:
        seen: dict[QWidget, object] = {self._card: True, self.question: True, self.goal: self.goal.title.text()}
        seen[self.question.verdict] = len(lesson.step.answers)
        seen = {part: state for part, state in seen.items() if part.isVisibleTo(self)}
        if lesson.place != self._place:
            scroll_to(self._words, None)
        elif fresh := next((part for part, state in seen.items() if state != self._seen.get(part)), None):
            scroll_to(self._words, fresh)
        self._place, self._seen = lesson.place, seen

    def _fill_step(self, lesson: Lesson) -> list[QWidget]:
        step, script, question = lesson.step, lesson.step.script, lesson.step.script.question
        self.title.setText(lesson.title_of(lesson.place))
        self.text.setText(script.text)
        self.outcome.setText(script.outcome)
        self.page.set_face(f"Open {(script.page or '').title()}", "arrow-square-out")
        has_run, done = self._follow_goal(step) if script.goal else self._follow_run(lesson)
        if asks := question and (question.first or has_run or step.answers):
            self.question.fill(step)
            self._parts.insertWidget(
                4 if question and question.first else 5, self.question
            )  # before the outcome or after
        self.go.setEnabled(self._document.trainer.state in ("idle", "paused") and not self._guide.preparing)
        self.next.set_face("Next" if lesson.place < len(lesson.steps) - 1 else "Finish")
        is_open = asks and standing_of(step) in ("open", "wrong")
        restyle(self.next, "kind", "primary" if done and not is_open else "plain")
        wanted: dict[QWidget, object] = {
            self.page: script.page and (has_run or script.page == "data"),
            self.goal: script.goal,
            self._card: done and script.outcome,
            self.question: asks,
            self.go: not done,
        }
        return [part for part, shown in wanted.items() if shown]

    def _follow_run(self, lesson: Lesson) -> tuple[bool, bool]:
        """Whether the step has had its run, and whether that is on show."""
        step, run = lesson.step, self._document.trainer.shown_run
        self.go.set_face("Try it", "play-fill")
        done = not step.script.trains or bool(run and completes(step, run)) or self._blew_up is step.setup
        return done or bool(self._guide.run_of(lesson.place)), done

    def _follow_goal(self, step: Step) -> tuple[bool, bool]:
        """Whether it has been tried, and whether it is met."""
        runs, goal = self._document.runs, step.script.goal
        latest = next((run for run in reversed(runs) if not run.lesson and run.is_current(self._guide.project)), None)
        best = best_attempt(step, runs)
        self.goal.fill(judged(step, latest) if latest and not best.met else best)
        self.go.set_face(*(("Check", "check-bold") if goal and goal.by_hand else ("Train", "play-fill")))
        return best.run is not None, best.met

    def _fill_ending(self, lesson: Lesson) -> list[QWidget]:
        found = list(marks(lesson, self._document.runs))
        self.title.setText("How you did" if found else "That was the last step")
        self.text.setText(tally(found))
        self.summary.fill(lesson, found)
        self.name.set_value(lesson.student)
        self.next.set_face("Next lesson" if lesson_after(lesson.shipped) else "Done")
        restyle(self.next, "kind", "primary")
        return [self._ending]

    def _act(self) -> None:
        goal = lesson_of(self._guide.project).step.script.goal
        if goal is None:
            self._guide.try_it()
        elif goal.by_hand:
            self._guide.check_by_hand()
        else:
            self._document.trainer.train()

    def _go_on(self) -> None:
        lesson = lesson_of(self._guide.project)
        if not lesson.is_over:
            if not self._guide.stage.go_on():
                self._guide.go(lesson.place + 1)
        elif following := lesson_after(lesson.shipped):
            files_of(self).open_lesson(following)
        elif lesson.mode == "previewing":
            self._guide.write()
        else:
            files_of(self).close()

    def _open_page(self) -> None:
        """The step's words go along."""
        script, document = lesson_of(self._guide.project).step.script, self._document
        document.go(script.page or "build")
        words = shorten(script.question.text if script.question else script.text, LONGEST_LINE, placeholder="…")
        document.say(words or "Lesson", "info", {"Back to the lesson": partial(document.go, "build")})

    def _answer(self, answer: Answer) -> None:
        if (lesson := self._guide.lesson) and lesson.step.script.question:
            self._document.edit("Answer the question", with_answer(self._guide.project, answer))

    def _sign(self, name: str) -> None:
        if self._guide.lesson:
            self._document.edit("Give your name", with_lesson(self._guide.project, student=name), merge="student")

    def _note_blow_up(self) -> None:
        if (lesson := self._guide.lesson) and is_set_up(self._guide.project, lesson.step.setup):
            self._blew_up = lesson.step.setup
            self.fill(lesson)

    def _leave(self) -> None:
        answered = lesson_of(self._guide.project).has_answers
        self._guide.edit("Leave the lesson", replace, lesson=None)
        if answered:
            text = "You have left the lesson, and your answers have gone with it."
            self._document.say(text, "info", {"Undo": self._document.history.undo})
