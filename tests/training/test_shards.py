import threading
from functools import partial

import numpy as np
import pytest

import annstudio
from annstudio.engine.cores import computing, together
from annstudio.engine.folding import folded
from annstudio.engine.graph import Graph, Value
from annstudio.engine.operations import Affine, Join, Scale
from annstudio.engine.program import Program
from annstudio.engine.shapes import Features
from annstudio.engine.site import run
from annstudio.training import pace
from tests.benchmarks.cores import pictures, sales, table
from tests.engine.gradients import check_gradients

CASES = {
    "members": lambda _: (table(300, 4), {"target": "y"}),
    "rows": lambda _: (table(300, 4), {"target": "y", "members": 1, "batch_size": 128}),
    "backtests": lambda _: (table(300, 4, drift=5), {"target": "y", "time": "day"}),
    "forecast": lambda _: (sales(3, 60), {"target": "y", "ahead": 7}),
    "pictures": lambda folder: (pictures(folder, 50), {"pretrained": False}),
}


@pytest.mark.parametrize("case", CASES)
def test_one_seed_gives_one_result_on_any_number_of_threads(case, tmp_path, monkeypatch):
    for least in ("_WORTH_A_THREAD", "_WORTH_TWO_WAITS"):  # so that even these are cut into the most shards
        monkeypatch.setattr(pace, least, 1e-9)
    (data, options), found = CASES[case](tmp_path), set()
    for count in (1, 2, 8):
        monkeypatch.setenv("ANNSTUDIO_WORKERS", str(count))
        model = annstudio.train(data, epochs=1, **options)
        found.add((model.weights.tobytes(), model.verdict))
    assert len(found) == 1


def test_shards_run_side_by_side_and_an_error_reaches_the_caller(monkeypatch):
    monkeypatch.setenv("ANNSTUDIO_WORKERS", "8")
    meeting, threads = threading.Barrier(8, timeout=20), threading.active_count()
    with computing():
        together([partial(together, [meeting.wait] * 4)] * 2)
        with pytest.raises(ZeroDivisionError):
            together([list, lambda: 1 / 0, list])
        together([meeting.wait] * 8)
    assert threading.active_count() == threads


def test_folding_keeps_the_function_and_its_gradients():
    graph = Graph(Value(0, Features(3)))
    first = graph.apply(Affine(4), graph.apply(Scale(3), graph.apply(Affine(5), graph.input)))
    shared = graph.apply(Scale(2), first)
    graph.apply(Join(), graph.apply(Affine(2), shared), shared)
    quick, rng = folded(graph), np.random.default_rng(0)
    assert len(quick.steps) == len(graph.steps) - 1
    weights, x = rng.normal(size=(2, graph.size)), rng.normal(size=(2, 3, 6))
    programs = [Program(each, weights, 6) for each in (graph, quick)]
    for program in programs:
        program.input.data[...] = x
        run(program.forward)
    np.testing.assert_allclose(*(program.output for program in programs))
    check_gradients(quick)
