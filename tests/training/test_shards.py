import gc
import threading
from functools import partial

import numpy as np
import pytest

import annstudio
from annstudio.engine import processes
from annstudio.engine.cores import computing, together
from annstudio.engine.folding import folded
from annstudio.engine.graph import Graph, Value
from annstudio.engine.operations import Affine, Join, Scale
from annstudio.engine.program import Program
from annstudio.engine.shapes import Features
from annstudio.engine.site import run
from annstudio.options import project_from
from annstudio.search import search
from annstudio.search.variations import variations
from annstudio.training import pace
from tests.benchmarks.cores import pictures, sales, table
from tests.engine.gradients import check_gradients

CASES = {
    "members": lambda _: (table(300, 4), {"target": "y"}),
    "rows": lambda _: (table(300, 4), {"target": "y", "members": 1, "batch_size": 128}),
    "backtests": lambda _: (table(300, 4, drift=5), {"target": "y", "time": "day", "members": 2}),
    "forecast": lambda _: (sales(3, 60), {"target": "y", "ahead": 7}),
    "pictures": lambda folder: (pictures(folder, 50), {"pretrained": False, "members": 2}),
}


class Awaited(threading.Thread):
    def start(self):
        super().start()
        self.join()


@pytest.fixture
def shared(monkeypatch):
    """Cuts even the smallest work into the most shards, and waits for new processes. Gives those that have answered."""
    for least in ("_WORTH_A_SHARD", "_WORTH_A_THREAD", "_WORTH_TWO_WAITS", "_WORTH_SENDING"):
        monkeypatch.setattr(pace, least, 1e-9)
    monkeypatch.setattr(processes, "_WORTH_STARTING", 0)
    monkeypatch.setattr(processes, "Thread", Awaited)
    answered, answers = [], processes.Process.answers

    def counted(process):
        found = answers(process)
        answered.extend([process] * isinstance(found[0], list))
        return found

    monkeypatch.setattr(processes.Process, "answers", counted)
    return answered


@pytest.fixture(scope="module", autouse=True)
def _no_processes_left():
    yield
    processes.pool.end()


def result(monkeypatch, workers, data, **options):
    monkeypatch.setenv("ANNSTUDIO_WORKERS", str(workers))
    model = annstudio.train(data, epochs=3, **options)
    return model.weights.tobytes(), model.verdict


@pytest.mark.parametrize("case", CASES)
def test_one_seed_gives_one_result_on_any_number_of_threads_or_processes(case, shared, tmp_path, monkeypatch):
    data, options = CASES[case](tmp_path)
    found = {result(monkeypatch, count, data, **options) for count in (1, 2, 8)}
    assert bool(shared) == (case != "rows")
    monkeypatch.setattr(pace, "_WORTH_SENDING", np.inf)
    assert found == {result(monkeypatch, 8, data, **options)}


def test_a_search_that_has_all_the_time_it_needs_ends_alike_on_any_number_of_workers(shared, monkeypatch):
    monkeypatch.setattr(search, "_DRAWS", 0)
    monkeypatch.setattr(search, "_MOST_MEMBERS", 4)
    monkeypatch.setattr(search.Search, "_recommended", lambda self: self._base)  # which is far longer
    monkeypatch.setattr(search, "variations", lambda *given: variations(*given)[1:3])
    project, found = project_from(table(120, 3), "y", epochs=2, members=2, holdout=0.5), set()
    for count in (1, 2, 8):
        monkeypatch.setenv("ANNSTUDIO_WORKERS", str(count))
        run, sentence = search.search_project(project, 10_000)
        found.add((run.model.weights.tobytes(), sentence))
    assert len(found) == 1 and shared


def test_a_process_that_dies_in_a_turn_loses_nothing(shared, monkeypatch):
    ask = processes.Process.ask

    def dying(process, *request):
        ask(process, *request)
        if shared:
            process._popen.kill()

    monkeypatch.setattr(processes.Process, "ask", dying)
    assert result(monkeypatch, 2, table(300, 4), target="y") == result(monkeypatch, 1, table(300, 4), target="y")
    assert shared[-1].has_ended()


def test_a_process_forgets_its_copies_and_ends_with_its_input(shared, monkeypatch):
    for _ in range(2):
        result(monkeypatch, 2, table(300, 4), target="y")
        gc.collect()
    assert len(shared[-1]._copied) == 1
    shared[-1]._popen.stdin.close()
    assert shared[-1]._popen.wait(20) is not None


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
