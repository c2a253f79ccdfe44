import pytest

from annstudio.ui.state import jobs
from annstudio.ui.state.document import Document
from tests.ui import monkey_files
from tests.ui.monkey import ODDS, Monkey, wait


def test_random_use_brings_no_crash_hang_or_leaked_thread(tmp_path):
    with Monkey(tmp_path, seed=0) as monkey:
        for name in ["open_tile", "train", "finish", *ODDS, *[None] * 50]:
            monkey.act(name)
    assert not monkey.faults, "\n".join(line for trace, trail in monkey.faults for line in (*trail, trace))


def test_an_error_behind_a_menu_command_is_a_fault(tmp_path, monkeypatch):
    monkeypatch.setattr(Document, "go", lambda *_: 1 / 0)
    with Monkey(tmp_path, seed=0) as monkey:
        monkey.window.menus.actions["welcome"].trigger()
    assert ["ZeroDivisionError" in trace for trace, _ in monkey.faults] == [True]


@pytest.mark.parametrize("job", ["shapes", "unusual rows", "forecast"])
def test_closing_the_work_frees_its_data(tmp_path, job):
    with Monkey(tmp_path, seed=0) as monkey:
        monkey.document.open(*monkey_files.opened(job, tmp_path))
        monkey.act("train")
        monkey.act("finish")
        for page in ("data", "results", "predict", "build"):
            monkey.document.go(page)
            assert wait(30, lambda: not jobs.running_jobs())
        monkey.window.page("build").show_view(monkey.document.views.inside or "layers")
        assert wait(30, lambda: not jobs.running_jobs())
        monkey.close_work()
    assert not monkey.faults
