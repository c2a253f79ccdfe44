"""Many runs, and runs side by side."""

from dataclasses import replace

import numpy as np

from annstudio.network.templates import plain
from annstudio.project import edits
from annstudio.project.teaching.toys import toy_project
from annstudio.workflow import train_project
from tests.ui.gestures import LEFT, press, settle


def show_runs(qtbot, window, project, runs):
    window.document.open(project, runs, runs[-1])
    window.document.go("results")
    window.page("results").show_tab("runs")
    settle(qtbot)
    return window.page("results").runs


def circle(*hidden):
    project = edits.with_network(toy_project("circle", rows=80), plain(hidden, "tanh"))
    return edits.with_settings(project, project.settings.updated(epochs=3))


def test_many_runs_are_listed_a_few_at_a_time_and_choosing_one_makes_no_line(qtbot, window):
    project = circle(3)
    run = train_project(project)
    part = show_runs(qtbot, window, project, [replace(run, id=str(number)) for number in range(17)])
    press(qtbot, part, "Older runs")
    lines = dict(part.lines)
    assert list(lines) == list("87654321")
    qtbot.mouseClick(lines["3"].use, LEFT)
    assert (window.document.run.id, part.lines, lines["3"].use.accessibleName()) == ("3", lines, "In use")
    press(qtbot, part, "Older runs")
    assert list(part.lines) == ["0"] and not part.older.isEnabled()
    press(qtbot, part, "Remove this run")
    assert list(part.lines) == list("87654321")
    settle(qtbot)


def test_ticked_runs_have_their_maps_side_by_side(qtbot, window):
    project = circle(3)
    runs = [train_project(edits.with_network(project, plain(hidden, "tanh"))) for hidden in ([], [5])]
    part = show_runs(qtbot, window, project, runs)
    assert part.maps.isVisible() and not part.maps.grab().isNull()
    for run, probe, title in zip(runs, part.maps.maps.probes, part.maps.maps.titles, strict=True):
        np.testing.assert_array_equal(probe.weights, run.model.weights[0])
        assert title.startswith(window.document.title_of(run))
    qtbot.keyClick(part.lines[runs[0].id].tick, " ")
    assert not part.maps.isVisible()


def test_other_work_opens_on_its_first_tab(qtbot, window):
    run = train_project(project := circle(3))
    part = show_runs(qtbot, window, project, [run])
    window.document.open(project, [run], run)
    settle(qtbot)
    assert window.page("results").classes.isVisible() and not part.isVisible()
