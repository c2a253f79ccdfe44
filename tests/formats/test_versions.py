"""Files of every format version still open, answer as they did, and go on training."""

from io import StringIO

import pandas as pd
import pytest

import annstudio
from annstudio import archive, workflow
from annstudio.project.storage.files import open_project
from annstudio.project.teaching.steps import at_step
from tests.formats.make import HERE, NEW, answers

_SINCE = {"table": 1, "pictures": 1, "text": 2, "series": 2, "built": 3, "unusual": 3}


@pytest.mark.parametrize(
    ("version", "name"), [(v, name) for name in NEW for v in range(_SINCE[name], archive.VERSION + 1)]
)
def test_saved_examples(version, name):
    folder = HERE / str(version)
    expected = pd.read_csv(folder / f"{name}-expected.csv", keep_default_na=False)
    saved = open_project(folder / f"{name}.annproj")
    (run,) = saved.runs
    for model in (annstudio.load(folder / f"{name}.annmodel"), run.model):
        found = pd.read_csv(StringIO(answers(model, folder / NEW[name]).to_csv(index=False)), keep_default_na=False)
        pd.testing.assert_frame_equal(found, expected, check_dtype=False, atol=1e-4)
    assert run.is_current(saved.project)
    assert list(workflow.Experiment(saved.project, run))[-1] == saved.project.settings.epochs


@pytest.mark.parametrize("version", range(3, archive.VERSION + 1))
def test_saved_lessons(version):
    project = open_project(HERE / str(version) / "lesson.annlesson").project
    assert len(project.lesson.steps) > 2
    assert workflow.train_project(at_step(project, 1)).finished


def test_a_project_that_only_names_its_lesson_goes_on_in_it():
    saved = open_project(HERE / "2" / "in-lesson.annproj")
    assert saved.project.lesson.shipped == "2-xor"
    assert saved.runs[0].is_current(at_step(at_step(saved.project, 1), 0))
