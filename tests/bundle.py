"""Tries what has been built in dist: `pytest tests/bundle.py`. On Windows, that includes installing and removing it."""

import ctypes
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

from annstudio.data import samples
from annstudio.engine import processes
from annstudio.project.storage.files import save_lesson
from annstudio.project.teaching.lessons import LESSONS, lesson_project
from annstudio.shipped import SAMPLES

DIST = Path(__file__).parent.parent / "dist"
FORMATS = Path(__file__).parent / "formats" / "2"
COMMAND = DIST / ("ANN Studio.app/Contents/MacOS" if sys.platform == "darwin" else "annstudio") / "annstudio"
WM_CLOSE = 0x10


def until(condition, seconds=120):
    end = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < end, "it did not happen in time"
        time.sleep(0.5)
    return found


def remembered(preferences, name):
    """The window lists a file as recent once it has opened it."""
    return preferences.exists() and name in preferences.read_text("utf-8")


@pytest.fixture
def run(tmp_path):
    return lambda *arguments: subprocess.check_output([COMMAND, *arguments], cwd=tmp_path, timeout=300)


@pytest.mark.parametrize("sample", samples.SAMPLES, ids=lambda sample: sample.path.name)
def test_each_sample_is_there_and_gives_a_model_that_answers(run, tmp_path, sample):
    data = next(DIST.rglob(sample.path.name))
    ahead = [f"--ahead={sample.ahead}"] if sample.ahead else []
    run("train", data, "--target", sample.target, *ahead, "--epochs=8", "-o", "a.annmodel")
    run("forecast" if sample.ahead else "predict", "a.annmodel", data, "-o", "answers.csv", "--csv", "commas")
    assert pd.read_csv(tmp_path / "answers.csv")[f"predicted {sample.target}"].nunique() > 1


def test_the_command_trains_predicts_reads_a_workbook_and_exports(run, tmp_path):
    run("train", SAMPLES / "iris.csv", "--target", "species", "-o", "iris.annmodel")
    run("predict", "iris.annmodel", SAMPLES / "iris.csv", "-o", "answers.xlsx")
    assert b"150 rows" in run("inspect", "answers.xlsx")
    answers = pd.read_excel(tmp_path / "answers.xlsx", engine="calamine")
    assert (answers["species"] == answers["predicted species"]).mean() > 0.9
    for name in ("iris.onnx", "iris.html"):
        run("export", "iris.annmodel", "-o", name)


def test_a_long_training_gets_help_from_a_second_process(tmp_path):
    """If that process failed, the training would go on without it, and nothing else would show."""
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(30_000, 20))).add_prefix("x")
    rows.assign(y=rows.x0 * rows.x1).to_csv(tmp_path / "long.csv", index=False)
    command = [COMMAND, "train", "long.csv", "--target", "y", "--epochs=5000", "--no-early-stopping", "-oa.annmodel"]
    with psutil.Popen(command, cwd=tmp_path, env=os.environ | {"ANNSTUDIO_WORKERS": "2"}) as training:
        try:
            until(training.children)
            time.sleep(processes._IDLE_SECONDS + 10)  # Wine does not tell of another process's CPU time
            assert training.children()
        finally:
            training.kill()


@pytest.mark.skipif(sys.platform == "win32", reason="there, the installed window is tried")
def test_the_window_opens_a_project(tmp_path):
    settings = os.environ | dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"], str(tmp_path))
    with subprocess.Popen([COMMAND, FORMATS / "table.annproj"], env=settings) as window:
        try:
            until(lambda: any(remembered(file, "table.annproj") for file in tmp_path.rglob("annstudio.ini")))
        finally:
            window.kill()


def traces():
    """The files and registry values in the places that the installer, the app and its libraries are known to write."""
    import winreg

    def values(path):
        try:
            with winreg.OpenKey(winreg.HKEY_CURRENT_USER, path) as key:
                keys, count, _ = winreg.QueryInfoKey(key)
                yield from (f"{path} {winreg.EnumValue(key, number)}" for number in range(count))
                for number in range(keys):
                    yield (inner := rf"{path}\{winreg.EnumKey(key, number)}")
                    yield from values(inner)
        except FileNotFoundError:
            return

    roaming, local = Path(os.environ["APPDATA"]), Path(os.environ["LOCALAPPDATA"])
    folders = [roaming / "Microsoft/Windows/Start Menu", local / "Microsoft/Windows/Fonts"]
    files = [file for folder in folders for file in folder.rglob("*")]
    files += [file for folder in (roaming, local, local / "Programs") for file in folder.glob("ann*studio")]
    keys = ["Classes", r"Microsoft\Windows\CurrentVersion\Uninstall", r"Microsoft\Windows NT\CurrentVersion\Fonts"]
    found = {value for key in keys for value in values(rf"Software\{key}")}
    return {*map(str, files), *(value for value in found if r"Classes\Local Settings" not in value)}  # Windows' caches


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has an installer")
def test_the_installed_app_opens_its_files_and_leaves_nothing_behind(monkeypatch, tmp_path):
    monkeypatch.delenv("QT_QPA_PLATFORM")
    place, roaming = Path(os.environ["LOCALAPPDATA"], "Programs", "ANN Studio"), Path(os.environ["APPDATA"])
    before = traces()
    assert not [trace for trace in before if trace.lower().endswith(("annstudio", "ann studio"))], "it would be removed"

    setup = max(DIST.glob("*-setup.exe"), key=os.path.getmtime)
    subprocess.run([setup, "/S"], check=True)
    assert (roaming / "Microsoft/Windows/Start Menu/Programs/ANN Studio.lnk").exists()
    save_lesson(lesson := tmp_path / "a lesson.annlesson", lesson_project(next(iter(LESSONS))))
    for file in (FORMATS / "table.annproj", FORMATS / "text.annmodel", lesson):
        app = double_click(file)
        until(lambda file=file: remembered(roaming / "annstudio" / "annstudio.ini", file.name))
        assert subprocess.run([setup, "/S"]).returncode, "it installed over a running app"
        close(app)
    subprocess.run([place / "Uninstall.exe", "/S"], check=True)  # which hands over to a copy of itself
    until(lambda: not any("Uninstall\\ANNStudio" in trace for trace in traces()))
    assert traces() == before


def double_click(file):
    """By the registry, since Wine's shell knows only the associations that are for all users."""
    import winreg

    kind = winreg.QueryValue(winreg.HKEY_CURRENT_USER, rf"Software\Classes\{file.suffix}")
    command = winreg.QueryValue(winreg.HKEY_CURRENT_USER, rf"Software\Classes\{kind}\shell\open\command")
    return subprocess.Popen(command.replace("%1", str(file)))


def close(app):
    user, window, owner = ctypes.windll.user32, 0, ctypes.c_ulong()
    while window := user.FindWindowExW(0, window, None, None):
        user.GetWindowThreadProcessId(window, ctypes.byref(owner))
        if owner.value == app.pid and user.IsWindowVisible(window):
            user.PostMessageW(window, WM_CLOSE, 0, 0)
    assert app.wait(60) == 0
