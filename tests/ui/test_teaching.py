import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from annstudio.network.network import OUTPUT
from annstudio.network.templates import plain
from annstudio.project import edits
from annstudio.project.teaching.lessons import LESSONS, lesson_project
from annstudio.project.teaching.steps import at_step
from annstudio.project.teaching.toys import toy_project
from annstudio.ui.state import jobs
from annstudio.ui.teaching.coach_bar import CoachBar
from annstudio.ui.teaching.toy_controls import ToyControls


@pytest.fixture
def press(qtbot):
    def press(button):
        qtbot.waitUntil(button.isVisible)
        qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
        qtbot.waitUntil(lambda: not jobs.running_jobs(), timeout=30_000)

    return press


def opened(window, project):
    window.document.open(project)
    window.document.go("build")
    return window.page("build")


def small(name, hidden, **settings):
    project = edits.with_network(toy_project(name), plain(hidden, "tanh"))
    return edits.with_settings(project, project.settings.updated(**settings))


def test_the_coach_names_an_ailment_points_at_it_and_mends_it_undoably(window, press):
    ill = small("circle", [], epochs=80)
    page, document = opened(window, ill), window.document
    coach = page.findChild(CoachBar)
    press(page.bar.train)
    assert "underfitting" in coach.sentence.text()
    press(coach.buttons["Show Output"])
    assert document.selection == (OUTPUT,)
    press(coach.buttons["Add a hidden layer"])
    press(coach.buttons["Undo"])
    assert document.project is ill
    press(coach.buttons["Add a hidden layer"])
    press(coach.buttons["Train again"])
    assert document.model.scores["accuracy"] > 0.95
    assert not coach.buttons


def test_the_coach_speaks_during_a_run_and_its_fix_joins_that_run(qtbot, window):
    page, trainer = opened(window, small("circle", [8], epochs=None, learning_rate=1e-8)), window.document.trainer
    coach = page.findChild(CoachBar)
    trainer.train()
    qtbot.waitUntil(lambda: bool(coach.buttons), timeout=20_000)
    experiment = trainer.experiment
    qtbot.mouseClick(coach.buttons["Raise the rate to 0.01"], Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: trainer.latest.history["training_loss"][-1] < 0.1, timeout=20_000)
    assert trainer.experiment is experiment
    trainer.reset()


def test_the_coach_mends_a_run_that_blew_up(window, press):
    page = opened(window, small("curve", [8], optimizer="sgd", learning_rate=5, epochs=20))
    coach = page.findChild(CoachBar)
    press(page.bar.train)
    press(coach.buttons["Lower the rate to 0.1"])
    press(coach.buttons["Train again"])
    assert window.document.run.finished


def test_toy_controls_edit_the_project(qtbot, window, press):
    press(window.welcome.toys.tiles[0])
    document, controls = window.document, window.page("build").findChild(ToyControls)
    first = document.project
    for _ in range(2):
        qtbot.keyClick(controls.noise.slider, Qt.Key.Key_Right)
    qtbot.keyClick(controls.share.slider, Qt.Key.Key_Left)
    press(controls.regenerate)
    qtbot.keyClick(controls.toy, Qt.Key.Key_Down)
    press(controls.inputs)
    menu = QApplication.activePopupWidget()
    qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(menu.actions()[4]).center())
    project = document.project
    assert (project.toy.name, project.toy.noise, project.toy.seed, project.settings.holdout) == ("xor", 0.1, 1, 0.35)
    assert [column.name for column in project.design.inputs] == ["x1", "x2", "x1·x2"]
    for _ in range(5):
        document.history.undo()
    assert document.project is first
    press(controls.inputs)
    document.open(None)  # as when a file that was being read arrives
    assert not QApplication.activePopupWidget()
    assert controls.noise.slider.value() == 0


def test_a_lesson_from_the_welcome_screen_compares_three_curves_even_if_steps_are_skipped(window, press):
    press(window.welcome.lessons.tiles[list(LESSONS).index("5-batches")])
    page, document = window.page("build"), window.document
    reader = page.lesson.reader
    assert not reader.outcome.isVisible()
    press(reader.go)
    assert reader.outcome.isVisible()
    press(reader.stepper.pieces[2])
    press(reader.go)
    key = dict(page.learning.curves.key.entries)
    assert set(key) == {"Full-batch", "Stochastic", "Mini-batch"}
    assert len(set(key.values())) == 3
    document.history.undo()
    assert reader.title.text() == LESSONS["5-batches"].steps[0].title
    press(reader.leave)
    assert not reader.isVisible() and [run.name for run in document.runs] == ["Full-batch", "Stochastic", "Mini-batch"]


def test_a_step_keeps_the_learners_own_runs_and_draws_just_those_it_speaks_of(window, press):
    page, document = opened(window, lesson_project("2-xor", 1)), window.document
    reader = page.lesson.reader
    document.edit("Mine", edits.with_network(document.project, plain([2])))
    press(page.bar.train)
    assert not reader.outcome.isVisible()
    press(reader.go)
    mine, one_neuron = document.runs
    document.update_run(one_neuron.id, name="My first try")
    press(reader.next)
    press(reader.go)
    key = dict(page.learning.curves.key.entries)
    assert (len(key), key["My first try"]) == (2, document.run_tints[one_neuron.id])
    assert document.runs[0] is mine


def test_a_goal_stays_met_when_the_next_step_has_the_students_design(window, press):
    page, document = opened(window, lesson_project("10-penguins", 3)), window.document
    reader = page.lesson.reader
    press(reader.page)
    assert window.page_name == "data"
    document.edit("Mine", edits.with_design(document.project, document.project.lesson.steps[4].setup.design))
    press(window.notice.buttons["Back to the lesson"])
    for button in (reader.go, reader.next, reader.next):
        press(button)
    assert reader.text.text().endswith("Goals met: 1 of 1.")


def test_each_step_finds_its_view_and_its_control(window):
    page = opened(window, toy_project("or"))
    for name, lesson in LESSONS.items():
        window.document.open(project := lesson_project(name))
        for place, step in enumerate(lesson.steps):
            window.document.edit("Go", at_step(project, place))
            ring = page.lesson.guide.stage.ring
            assert page.view == step.view and (not step.control or ring.target.isVisible()), (name, place)


def test_the_last_step_of_backpropagation_trains_after_an_update_is_applied(qtbot, window, press):
    page = opened(window, lesson_project("3-backpropagation", 3))
    reader, apply = page.lesson.reader, page.neurons.panel.next
    qtbot.waitUntil(lambda: page.neurons.panel.working is not None)
    while not apply.isVisible():
        press(reader.next)
    press(apply)
    press(reader.stepper.pieces[4])
    press(reader.go)
    assert reader.outcome.isVisible()
    press(reader.stepper.pieces[0])
    assert window.document.runs and window.document.trainer.untrained


def test_a_step_that_is_come_back_to_can_still_be_replayed(window, press):
    page = opened(window, lesson_project("2-xor"))
    reader = page.lesson.reader
    for button in (reader.go, reader.next, reader.back):
        press(button)
    assert reader.outcome.isVisible() and page.learning.player.isEnabled()
