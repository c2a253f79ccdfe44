"""Every kind of project comes back as it was saved, and passes the checks that damaged files fail."""

from itertools import islice

import numpy as np
import pandas as pd
import pytest

from annstudio import workflow
from annstudio.options import project_from
from annstudio.project import edits
from annstudio.project.storage.files import Saved, open_project, save_project
from annstudio.project.teaching.lessons import lesson_project
from annstudio.project.teaching.toys import toy_project, with_points
from annstudio.shipped import SAMPLES
from tests.export.cases import table


def of_table(target, **options):
    return lambda: project_from(table(60), target, members=2, **options)


PROJECTS = {
    "booleans": of_table("passed"),
    "several numbers": of_table(["cost", "weight"]),
    "groups": of_table("kind", group="grade"),
    "time": of_table("cost", time="day"),
    "test file": of_table("kind", test=table(20, seed=1)),
    "nothing left out": of_table("cost", holdout=0),
    "messy file": lambda: project_from(SAMPLES / "penguins-raw.csv", "Species"),
    "pictures": lambda: project_from(SAMPLES / "digits.zip"),
    "painted toy": lambda: with_points(toy_project("circle"), np.ones((3, 2)), 1),
    **{f"lesson {name}": lambda name=name: lesson_project(name) for name in ("1-perceptron", "10-penguins")},
}


@pytest.mark.parametrize("name", PROJECTS)
def test_a_stopped_run_goes_on_exactly_after_reopening(name, tmp_path):
    project = PROJECTS[name]()
    project = edits.with_settings(project, project.settings.updated(epochs=20))
    experiment = workflow.Experiment(project)
    list(islice(experiment, 2))
    save_project(tmp_path / "work.annproj", Saved(project, [experiment.result()], 0))
    saved = open_project(tmp_path / "work.annproj")
    pd.testing.assert_frame_equal(saved.project.data.frame, project.data.frame)
    assert (saved.project.design, saved.project.data.reading) == (project.design, project.data.reading)
    assert saved.runs[0].is_current(saved.project)
    resumed = workflow.Experiment(saved.project, saved.runs[0])
    assert list(islice(resumed, 2)) == list(islice(experiment, 2))
    np.testing.assert_array_equal(resumed.training.state.weights, experiment.training.state.weights)
