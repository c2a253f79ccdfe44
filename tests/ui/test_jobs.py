import gc
import itertools
import threading
import weakref

import pytest
import shiboken6
from PySide6.QtCore import QObject

from annstudio.errors import StudioError
from annstudio.ui.state.jobs import Job, LatestJob, end_all_jobs
from tests.ui.gestures import settle


@pytest.fixture
def owner():
    return QObject()


def endless(progress):
    while True:
        progress(0.5, "Going round")


def test_a_job_that_has_ended_is_freed(qtbot, owner):
    job = Job(lambda _: 1, owner)
    job.succeeded.connect(lambda _: None)
    job.start()
    settle(qtbot)
    job = weakref.ref(job)
    gc.collect(1)
    assert job() is None


def test_work_runs_on_a_worker_and_reports_on_the_windows_thread(qtbot, owner):
    threads = []
    job = Job(lambda progress: threading.current_thread(), owner)
    job.succeeded.connect(lambda worker: threads.extend([worker, threading.current_thread()]))
    with qtbot.waitSignal(job.succeeded):
        job.start()
    assert threads[0] is not threading.main_thread()
    assert threads[1] is threading.main_thread()


def test_a_generator_gives_its_last_update_and_then_its_result(qtbot, owner):
    def count(progress):
        yield from range(1000)
        return "done"

    seen = []
    job = Job(count, owner)
    job.updated.connect(seen.append)
    job.succeeded.connect(seen.append)
    with qtbot.waitSignal(job.succeeded):
        job.start()
    assert seen[-2:] == [999, "done"]


def test_a_refusal_arrives_as_its_sentence(qtbot, owner):
    def refuse(progress):
        raise StudioError("No rows.")

    job = Job(refuse, owner)
    with qtbot.waitSignal(job.failed) as failure:
        job.start()
    assert failure.args == ["No rows."]


def test_a_bug_is_not_swallowed(qtbot, owner):
    job = Job(lambda progress: 1 / 0, owner)
    with qtbot.captureExceptions() as raised, qtbot.waitSignal(job.failed):
        job.start()
    assert raised[0][0] is ZeroDivisionError


def test_a_cancelled_job_gives_no_result_even_if_it_had_one(qtbot, owner):
    job = Job(lambda progress: "stale", owner)
    job.start()
    job.wait()
    with qtbot.assertNotEmitted(job.succeeded), qtbot.waitSignal(job.ended):
        job.cancel()


def test_an_endless_generator_can_be_ended(qtbot, owner):
    job = Job(lambda progress: (n for n in itertools.count()), owner)
    with qtbot.waitSignal(job.updated):
        job.start()
    end_all_jobs()
    assert job.isFinished()


def test_a_job_ends_with_its_owner(qtbot, owner):
    job = Job(endless, owner)
    with qtbot.waitSignal(job.progressed):
        job.start()
    with qtbot.waitSignal(job.ended):
        shiboken6.delete(owner)
    assert job.cancelled


@pytest.mark.parametrize(("way", "answered"), [("start", [3]), ("start_when_free", [1, 3])])
def test_the_latest_job_wins(qtbot, owner, way, answered):
    latest, results = LatestJob(owner), []
    for number in (1, 2, 3):
        getattr(latest, way)(lambda _, number=number: number, results.append)
    settle(qtbot)
    assert (results, latest.active) == (answered, False)


def test_cancelling_also_drops_the_work_that_waits(qtbot, owner):
    latest, results = LatestJob(owner), []
    latest.start(endless, results.append)
    latest.start_when_free(lambda _: "late", results.append)
    latest.cancel()
    settle(qtbot)
    assert results == []
