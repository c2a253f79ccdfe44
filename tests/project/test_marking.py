import json
import zipfile

import pytest

from annstudio.errors import StudioError
from annstudio.network.templates import plain
from annstudio.project import edits
from annstudio.project.storage.files import open_project, save_lesson
from annstudio.project.teaching import steps, toys
from annstudio.project.teaching.marking import best_attempt
from annstudio.project.teaching.script import Goal, Question, Scene
from annstudio.workflow import train_project


def with_settings(project, **values):
    return edits.with_settings(project, project.settings.updated(**values))


CLOUDS = with_settings(edits.with_network(toys.toy_project("gaussian", rows=80), plain([2, 2], "tanh")), epochs=40)


def lesson(**script):
    return steps.with_script(steps.begun(CLOUDS, Scene()), **script)


@pytest.mark.parametrize(
    ("goal", "project", "missed"),
    [
        (Goal(0.95, neurons=4, layers=2, weights=15, epochs=40), CLOUDS, []),
        (Goal(neurons=3, layers=1), CLOUDS, ["At most 3 hidden neurons", "At most 1 hidden layer"]),
        (Goal(weights=14, epochs=39), CLOUDS, ["At most 14 weights", "At most 39 epochs"]),
        (Goal(0.95), with_settings(CLOUDS, holdout=0), ["Tested as the step has it"]),
        (Goal(0.95), with_settings(CLOUDS, members=2), ["No more copies than the step has"]),
        (Goal(0.95), toys.with_feature(CLOUDS, "x1²", True), ["Only the inputs that the step gives"]),
        (Goal(0.95, inputs=3), toys.with_feature(CLOUDS, "x1²", True), []),
        (Goal(0.95), toys.regenerated(CLOUDS), ["At least 95% right"]),
        (Goal(error=100), CLOUDS, ["Off by at most 100"]),
    ],
)
def test_a_goal_is_met_only_by_a_run_on_the_task_that_was_set(goal, project, missed):
    attempt = best_attempt(lesson(goal=goal).lesson.step, [train_project(project)])
    assert ([check.wanted for check in attempt.checks if not check.met], attempt.met) == (missed, not missed)


def test_data_is_kept_once_and_answers_are_not_handed_out(tmp_path):
    project = steps.with_new_step(steps.with_answer(lesson(question=Question("Why?", "words")), "So"), Scene())
    project = steps.with_new_step(steps.with_new_step(toys.with_toy(project, "xor"), Scene()), Scene())
    save_lesson(tmp_path / "a.annlesson", project)
    opened = open_project(tmp_path / "a.annlesson").project.lesson
    assert [step.script for step in opened.steps] == [step.script for step in project.lesson.steps]
    assert all(steps.is_set_up(a.setup, b.setup) for a, b in zip(opened.steps, project.lesson.steps, strict=True))
    assert len({step.setup.data for step in opened.steps}) == 2
    assert (opened.place, opened.mode, opened.step.answers) == (0, "taking", ())


@pytest.mark.parametrize(
    "damage",
    [
        lambda record: record.update(place=2),
        lambda record: record.update(steps=[]),
        lambda record: record["steps"][0].update(data=1),
        lambda record: record["steps"][0]["design"].update(columns=[]),
        lambda record: record["steps"][0]["script"].update(text="x" * 6000),
        lambda record: record["steps"][0]["script"].update(goal={"accuracy": float("nan")}),
    ],
)
def test_a_damaged_lesson_is_refused(damage, tmp_path):
    save_lesson(tmp_path / "good.annlesson", lesson())
    with zipfile.ZipFile(tmp_path / "good.annlesson") as good, zipfile.ZipFile(tmp_path / "bad.annlesson", "w") as bad:
        record = json.loads(good.read("project.json"))
        damage(record["teaching"])
        for name in good.namelist():
            bad.writestr(name, json.dumps(record) if name == "project.json" else good.read(name))
    with pytest.raises(StudioError, match="damaged"):
        open_project(tmp_path / "bad.annlesson")
