"""What a student hands back: each question with their answers, and each goal with the run that came closest."""

from collections.abc import Sequence
from datetime import date
from html import escape

from PySide6.QtWidgets import QWidget

from annstudio.project.project import Project
from annstudio.project.prose.descriptions import described
from annstudio.project.runs import Run
from annstudio.project.teaching.marking import Mark, marks, tally
from annstudio.project.teaching.steps import Lesson, lesson_of
from annstudio.ui.desktop import dialogs
from annstudio.ui.pages.results.typesetting import KINDS, Parts, heading, paragraph, write_report
from annstudio.ui.state.document import Document


def save_lesson_report(document: Document, parent: QWidget) -> None:
    document.gathering.emit()
    project, lesson = document.project, lesson_of(document.project)
    title = ", ".join(filter(None, (lesson.title or "Lesson", lesson.student)))
    if project and (path := dialogs.file_to_save(parent, "Save report", title, KINDS)):
        write_report(document, path, title, lesson_parts(project, document.runs))


def lesson_parts(project: Project, runs: Sequence[Run]) -> Parts:
    """Nothing, unless a lesson is being taken."""
    lesson = project.lesson
    if not lesson or lesson.mode == "writing":
        return []
    found, today = list(marks(lesson, runs)), date.today()
    return [
        f"<h1>{escape(lesson.title or 'Lesson')}</h1>",
        paragraph(f"{lesson.student or 'No name was given'}, {today.day} {today:%B %Y}", "note"),
        paragraph(tally(found) if found else "This lesson has no questions or goals."),
        *(part for mark in found for part in _marked(lesson, mark)),
        "<p></p>",
    ]


def _marked(lesson: Lesson, mark: Mark) -> Parts:
    title = f"Step {mark.place + 1}. {lesson.steps[mark.place].script.title}".strip(". ")
    lines = {mark.kind.title(): mark.asked, "Answer" if mark.kind == "question" else "Result": mark.given}
    if run := mark.run:
        findings, given = run.model.findings, described(lesson.steps[mark.place].setup.design)
        changes = [f"{name}: {value}" for name, value in described(run.design).items() if given.get(name) != value]
        lines |= {"Score": f"{findings.summary}, on {findings.source}", "Changed": "; ".join(changes)}
        lines["Cautions"] = " ".join(map(str, findings.cautions))
    return [
        heading(title, mark.remark),
        *(f"<p><b>{name}</b> · {escape(text)}</p>" for name, text in lines.items() if text),
    ]
