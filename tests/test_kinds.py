"""The checks that every Source, Encoding and Task must pass. A new kind needs an example here, and nothing more."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np
import pandas as pd
import pytest

from annstudio.data.encodings import ENCODINGS, AnyEncoding, kind_of
from annstudio.data.encodings.encoding import Budget, Input
from annstudio.data.new_rows import align
from annstudio.data.reading import from_frame
from annstudio.engine.terms import Batch, evaluate, term
from annstudio.options import project_from
from annstudio.progress import silent
from annstudio.project import edits
from annstudio.project.sources import SOURCES, source_of
from annstudio.project.storage.files import Saved, open_project, save_project
from annstudio.project.teaching.toys import toy_project
from annstudio.shipped import SAMPLES
from annstudio.tasks import TASKS, AnyTask
from annstudio.workflow import obstacle, train_project
from tests.insight.planted import labels, noise, quick
from tests.pictures import write_shapes
from tests.text.made import chatter

COLUMNS = {
    "number": [f"{n * 1.5}" for n in range(40)],
    "date": [f"{2020 + n % 3}-{1 + n % 12:02}-{1 + n % 28:02}" for n in range(40)],
    "time": [f"{n % 24}:{n:02}" for n in range(40)],
    "category": ["clay", "sand", "Löss", "peat"] * 10,
    "text": chatter(40),
}
TARGETS = {"Classes": lambda frame: labels(frame.a > 0), "Numbers": lambda frame: 50 + 3 * frame.a}
ROW_TASKS = [
    task for task in TASKS if task.kind not in ("forecasts", "mixed", "unusual")
]  # those have checks of their own
PROJECTS = {
    "table": lambda folder: project_from(noise()[0].eval("y = a + b"), "y"),
    "pictures": lambda folder: project_from(write_shapes(folder / "shapes")),
    "series": lambda folder: project_from(SAMPLES / "jobs.csv", "thousand_jobs", ahead=6),
    "unusual rows": lambda folder: project_from(noise()[0], unusual=True),
    "unusual pictures": lambda folder: project_from(write_shapes(folder / "shapes"), unusual=True),
    "toy": lambda folder: toy_project("circle"),
}


def round_trip(value, kind):
    return msgspec.json.decode(msgspec.json.encode(value), type=kind)


@pytest.fixture(params=ENCODINGS)
def column(request):
    """An encoding, and the cells that it was fitted to, whose first is a gap."""
    table = from_frame(pd.DataFrame({"x": [None, *COLUMNS[request.param]]}))
    cells, format = table.series["x"], table.format_of("x")
    assert kind_of(cells, format) == request.param
    return ENCODINGS[request.param].fit("x", cells, format, Budget(4, 50)), cells


def test_an_encoding_is_saved_whole(column):
    encoding, _ = column
    opened = round_trip(encoding, AnyEncoding)
    opened.check()
    assert opened == encoding


def test_an_encoding_gives_small_finite_inputs_alone_and_in_a_batch(column):
    encoding, cells = column
    inputs, read = encoding.inputs(term("cell", "x")), {"x": encoding.read(cells.array)}
    alone = evaluate([each.term for each in inputs], read)
    for each, values in zip(inputs, alone, strict=True):
        assert (np.abs(values) <= (5 if isinstance(each, Input) else len(each.names) - 1)).all()
    for rows, places, values in Batch([each.term for each in inputs])(read, len(cells)):
        np.testing.assert_array_equal(values, np.array(alone)[places, rows])


def test_an_encoding_notes_a_gap_and_none_of_its_own_values(column):
    encoding, cells = column
    notes = encoding.notes(term("cell", "x"))
    marks = np.any(evaluate([when for when, _ in notes], {"x": encoding.read(cells.array)}), 0)
    assert np.flatnonzero(marks).tolist() == [0]


def test_an_encoding_reads_what_it_writes(column):
    encoding, cells = column
    values = [encoding.typical, *encoding.tour(cells)]
    typed = pd.DataFrame({"x": [encoding.written(value, encoding.format) for value in values]})
    read = align(typed, [("x", encoding.content, encoding.format)]).values["x"]
    np.testing.assert_allclose(*(encoding.gist(encoding.read(own)) for own in (read, values)), atol=1e-3)


def test_an_encoding_can_be_fitted_to_nothing_but_gaps(column):
    encoding, cells = column
    empty = type(encoding).fit("x", cells[:1], encoding.format, Budget(4, 50))
    round_trip(empty, AnyEncoding).check()
    terms = [each.term for each in empty.inputs(term("cell", "x"))]
    assert np.isfinite(evaluate(terms, {"x": empty.read(cells.array)})).all()


@cache
def run_of(task):
    frame, _ = noise()
    return train_project(quick(frame.assign(y=TARGETS[task.__name__](frame))))


@pytest.mark.parametrize("kind", ROW_TASKS)
def test_a_task_learns_is_saved_whole_and_puts_its_findings_in_words(kind):
    run = run_of(kind)
    task, findings = run.model.task, run.model.findings
    assert type(task) is kind
    assert round_trip(task, AnyTask) == task
    task.check(run.evaluation)
    assert findings.grade != "poor"
    assert findings.comparison.written(findings.comparison.score) in findings.headline
    assert findings.comparison.written(findings.comparison.score) in findings.verdict
    assert findings.comparison.low <= findings.comparison.score <= findings.comparison.high


@pytest.mark.parametrize("kind", ROW_TASKS)
def test_a_task_decodes_what_it_asks_for_as_no_miss(kind):
    run = run_of(kind)
    task, truth = run.model.task, run.evaluation.truth
    wanted = task.objective(run.model.graph, None, truth).wanted(np.arange(len(truth)))
    estimates = task.decode(wanted)
    assert estimates.shape == (len(truth), len(task.subjects)) == (len(truth), len(task.styles))
    assert task.misses(truth, estimates) == pytest.approx(0, abs=1e-9)
    assert task.is_known(truth).all()
    assert len(np.unique(task.strata(truth))) > 1


@pytest.mark.parametrize("kind", ROW_TASKS)
def test_a_task_names_its_answers_and_lists_its_worst_rows_first(kind):
    run = run_of(kind)
    task, judged = run.model.task, run.evaluation
    assert list(run.model.predict(noise(3)[0])) == [*(answer.name for answer in task.answer_terms), "note"]
    worst = task.worst_first(judged)
    assert (np.diff(task.misses(judged.truth[worst], judged.estimates[worst])) <= 0).all()
    assert not task.is_known(task.truth({"y": np.array([np.nan])})).any()


@pytest.fixture(params=SOURCES)
def project(request):
    with TemporaryDirectory() as folder:
        project = PROJECTS[request.param](Path(folder))
        assert source_of(project).kind == request.param
        yield project


def test_a_source_recommends_what_can_train_and_keeps_test_rows_apart(project):
    source = source_of(project)
    assert source.recommended() == project.design
    assert obstacle(project) is None
    (rows, test, tested_on, _), groups = source.examples(), source.groups()
    assert not np.isin(groups[test], groups[rows]).any()
    assert str(source.noun) in str(tested_on) or project.design.forecast
    assert len(source.encoder(rows).encode(source.values())) == len(groups)


def test_a_source_is_saved_whole_and_read_again_alike(project, tmp_path):
    project = edits.with_settings(project, project.settings.updated(epochs=2, members=1))
    run = train_project(project)
    save_project(tmp_path / "p.annproj", Saved(project, [run], 0))
    opened = open_project(tmp_path / "p.annproj").project
    assert type(source_of(opened)) is type(source_of(project))
    assert run.is_current(opened)
    np.testing.assert_array_equal(train_project(opened).model.weights, run.model.weights)
    if project.data.reading.origin.path:
        assert run.is_current(edits.with_data(opened, source_of(opened).reread(silent)))
