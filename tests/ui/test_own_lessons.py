"""A teacher writes a lesson by mouse and keys, and a student takes it in another window and hands it back."""

import zipfile

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from annstudio.network.templates import plain
from annstudio.project import edits
from annstudio.project.project import TypedWeight
from annstudio.project.teaching import steps
from annstudio.project.teaching.script import Goal, Question, Scene
from annstudio.project.teaching.toys import toy_project
from annstudio.shipped import SAMPLES
from annstudio.ui.state import jobs
from tests.ui.clipping import clipped

TAGGED = "<b>Bold</b> & <img src=x>"


@pytest.fixture
def settle(qtbot):
    return lambda: qtbot.waitUntil(lambda: not jobs.running_jobs(), timeout=30_000)


@pytest.fixture
def press(qtbot, settle):
    def press(button):
        qtbot.waitUntil(button.isVisible)
        qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
        settle()

    return press


@pytest.fixture
def write(qtbot):
    def write(field, text):
        qtbot.waitUntil(field.isVisible)
        field.setFocus()
        field.selectAll()
        qtbot.keyClicks(field, text)
        qtbot.keyClick(field, Qt.Key.Key_Tab)

    return write


def taking(window, project=None, **script):
    project = steps.with_script(steps.begun(project or toy_project("or"), Scene()), **script)
    window.document.open(steps.handed_out(project))
    window.document.go("build")
    return window.page("build").lesson.reader


def test_from_the_teacher_to_the_student_and_back(new_window, person, press, write, settle, tmp_path):
    teacher = new_window()
    teacher.menus.actions["write_lesson"].trigger()
    settle()
    page, document = teacher.page("build"), teacher.document
    editor = page.lesson.editor
    write(page.settings.form.editors["epochs"], "60")
    press(editor.update_step)
    write(editor.name, TAGGED)
    write(editor.fields["text"], TAGGED)
    press(editor.aim)
    write(editor.goal.editors["neurons"], "16")

    own = tmp_path / "private folder" / "birds.csv"
    own.parent.mkdir()
    own.write_bytes((SAMPLES / "penguins.csv").read_bytes())
    teacher.files.open(own)
    settle()
    document.go("build")
    assert editor.changed.isVisible() and not person.asked
    press(editor.record)
    press(editor.fields["trains"])
    press(editor.ask)
    write(editor.question.fields["text"], "How many species?")
    write(editor.question.choices[0], "Two")
    person.file = tmp_path / "birds.annlesson"
    press(editor.save)
    assert "Step 2 is not ready" in teacher.notice.text() and not person.file.exists()
    write(editor.question.choices[1], TAGGED)
    press(editor.question.right.button(1))
    press(editor.save)
    assert b"private folder" not in zipfile.ZipFile(person.file).read("project.json")
    own.unlink()

    student = new_window()
    student.files.open(person.file)
    settle()
    page = student.page("build")
    reader = page.lesson.reader
    assert (reader.text.text(), student.document.path) == (TAGGED, None)
    assert {label.textFormat() for label in reader.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
    press(reader.go)
    assert reader.goal.title.text() == "Goal: not yet"
    press(page.neurons.fewer)
    press(reader.go)
    assert reader.goal.title.text() == "Goal met"
    press(reader.next)
    assert len(student.document.project.data.frame) == 344
    press(reader.question.choices[0])
    assert reader.question.verdict.text().startswith("Not quite")
    press(reader.question.choices[1])
    press(reader.next)
    write(reader.name, "Sam")
    person.file = tmp_path / "report.html"
    press(reader.report)
    report = person.file.read_text(encoding="utf-8")
    for words in ("Sam", "Two, then &lt;b&gt;Bold", "Right at try 2", "Goal met", "16 hidden neurons: 16", "1 of 1"):
        assert words in report
    assert "<img" not in report

    person.file = tmp_path / "sam.annproj"
    press(reader.save)
    teacher.files.open(person.file)
    settle()
    marked = teacher.page("build").lesson.reader
    assert (marked.text.text(), marked.name.toPlainText()) == ("Questions right: 1 of 1. Goals met: 1 of 1.", "Sam")


def test_steps_move_go_and_come_back_with_their_words(window, press, write):
    window.document.open(toy_project("circle"))
    window.menus.actions["write_lesson"].trigger()
    page, document = window.page("build"), window.document
    editor, guide = page.lesson.editor, page.lesson.guide
    write(editor.fields["title"], "First")
    press(page.neurons.fewer)
    press(page.switch.buttons["layers"])
    press(editor.record)
    editor.fields["title"].setPlainText("Still being typed")
    press(editor.stepper.pieces[0])
    assert page.neurons.isVisible() and document.project.network == plain([8, 8, 8], "tanh")
    guide.edit("Move", steps.with_step_moved, 1)
    assert [step.script.title for step in guide.lesson.steps] == ["Still being typed", "First"]
    document.history.undo()
    press(editor.stepper.pieces[1])
    press(editor.preview)
    assert page.canvas.isVisible() and page.lesson.reader.title.text() == "Still being typed"
    press(page.lesson.reader.next)
    press(page.lesson.reader.write)
    assert editor.isVisible() and not editor.changed.isVisible()


def test_a_number_is_checked_and_a_folded_setting_is_ringed(qtbot, window, press, write):
    question = Question("How much?", "number", number=0.3, within=0.1, first=True)
    reader, page = taking(window, question=question, control="settings.seed"), window.page("build")
    for typed, verdict in (("0.41", "Not quite"), ("0,4", "Right")):
        write(reader.question.number, typed)
        press(reader.question.check)
        assert reader.question.verdict.text().startswith(verdict)
    ring, seed = page.lesson.guide.stage.ring, page.settings.form.editors["seed"]
    qtbot.waitUntil(ring.isVisible)
    assert ring.geometry().contains(seed.mapTo(page, seed.rect().center()))


def test_weights_set_by_hand_meet_a_goal_that_training_cannot(window, press):
    reader, document = taking(window, goal=Goal(accuracy=1, epochs=0), view="no such view"), window.document
    document.edit("One neuron", edits.with_network(document.project, document.project.network.removed([2])))
    press(window.page("build").bar.train)
    assert reader.goal.title.text() == "Goal: not yet"
    typed = [TypedWeight(1, (1, 3), (0, place), value) for place, value in enumerate((1, 1, -0.5))]
    document.edit("Type", edits.with_weights(document.project, typed))
    press(reader.go)
    assert reader.goal.title.text() == "Goal met"
    for name in ("results", "predict"):
        document.set_runs(document.runs, document.runs[-1])
        document.go(name)


def test_a_step_that_trains_until_it_is_stopped_goes_on_to_its_question(qtbot, window, press):
    endless = edits.with_settings(toy_project("or"), toy_project("or").settings.updated(epochs=None))
    reader, trainer = taking(window, endless, question=Question("Why?", "words")), window.document.trainer
    assert not reader.question.isVisible()
    qtbot.mouseClick(reader.go, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: bool(trainer.latest and trainer.latest.epoch))
    press(window.page("build").bar.stop)
    qtbot.keyClicks(reader.question.words, "Because")
    press(reader.next)
    assert window.document.project.lesson.steps[0].answers == ("Because",)


def test_the_longest_words_fit_a_small_screen_as_they_are_written_and_read(window, press):
    line = "Long words " * 18
    question = Question(line, choices=(line, line.upper()), first=True)
    reader = taking(window, toy_project("circle"), title=line, question=question, goal=Goal(0.9, neurons=4))
    window.document.edit("Name", steps.with_lesson(window.document.project, title=line[:80]))
    assert not clipped(window)
    window.write_lesson()
    press(window.page("build").lesson.editor.more.button)
    assert not reader.isVisible() and not clipped(window)
