"""Whatever goes wrong in a save, the earlier file stays whole."""

import math
import os
import subprocess
import sys

import numpy as np
import pytest

from annstudio import StudioError, archive

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and permissions")
SAVING = """
import os, sys, time, numpy as np
from pathlib import Path
from annstudio import StudioError, archive
def save(progress=lambda *_: None):
    try:
        archive.write(Path("work.annproj"), "project", {}, dict.fromkeys("ab", np.ones(10**5)), progress)
    except StudioError as error:
        print(error)
"""


@pytest.fixture
def earlier(tmp_path):
    (tmp_path / "work.annproj").write_text("earlier")
    return tmp_path / "work.annproj"


def saving(folder, code):
    return subprocess.Popen([sys.executable, "-c", SAVING + code], cwd=folder, stdout=subprocess.PIPE, text=True)


def test_a_process_killed_half_way(earlier):
    with saving(earlier.parent, "save(lambda done, _: done and (print('half', flush=True), time.sleep(60)))") as child:
        assert child.stdout.readline() == "half\n"
        child.kill()
    assert earlier.read_text() == "earlier"
    assert len(list(earlier.parent.glob("work.annproj.*.partial"))) == 1
    archive.write(earlier, "project", {}, {})
    assert list(earlier.parent.iterdir()) == [earlier]


@posix
@pytest.mark.parametrize(
    "trouble",
    [
        pytest.param("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))", id="no more room"),
        pytest.param("os.chmod('.', 0o555); os.geteuid() or os.setuid(65534)", id="read-only folder"),
    ],
)
def test_a_save_that_the_system_refuses(earlier, trouble):
    said = saving(earlier.parent, f"{trouble}\nsave()").communicate()[0]
    earlier.parent.chmod(0o700)
    assert "“work.annproj” could not be saved" in said
    assert [file.read_text() for file in earlier.parent.iterdir()] == ["earlier"]


@posix
def test_saving_keeps_a_link_and_a_private_file_private(earlier):
    earlier.chmod(0o600)
    (link := earlier.with_name("link")).symlink_to(earlier)
    with archive.replacing(link) as file:
        file.write(b"later")
    assert (link.is_symlink(), earlier.read_text(), earlier.stat().st_mode & 0o777) == (True, "later", 0o600)


def test_a_folder_is_not_replaced(tmp_path):
    with pytest.raises(StudioError, match="that name is taken"), archive.replacing(tmp_path):
        pass


def test_whatever_is_saved_can_be_opened_again(earlier):
    odd_name = os.fsdecode(b"caf\xe9") if os.name == "posix" else "café"
    archive.write(earlier, "project", {odd_name: math.inf, "score": math.nan}, {"a": np.arange(3)})
    with archive.opened(earlier, "project", dict[str, float]) as (record, array):
        found = record[odd_name], math.isnan(record["score"]), array("a").tolist()
    assert found == (math.inf, True, [0, 1, 2])


def test_saving_over_a_file_that_is_open_elsewhere(earlier, monkeypatch):
    def locked(*_):
        raise PermissionError(13, "Access is denied")

    monkeypatch.chdir(earlier.parent)
    monkeypatch.setattr(type(earlier), "replace", locked)
    with pytest.raises(StudioError, match="Close it there") as refusal:
        archive.write(earlier.relative_to(earlier.parent), "project", {}, {})
    assert f"the folder “{earlier.parent.resolve()}”" in str(refusal.value)
    assert [file.read_text() for file in earlier.parent.iterdir()] == ["earlier"]
