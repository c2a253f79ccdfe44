"""Random use of the real window, and memory over many trainings. Needs Linux.

python -m tests.benchmarks.stress [--actions 10000] [--seed 0] [--rounds 200] [--one-window]
"""

import argparse
import faulthandler
import gc
import os
import pkgutil
import shutil
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

import annstudio
from annstudio import ui
from annstudio.data.reading import read
from annstudio.pretrained import pictures, store, texts
from annstudio.pretrained.catalogue import RELEASES
from annstudio.pretrained.download import download
from annstudio.project import edits
from annstudio.shipped import SAMPLES
from annstudio.ui import theme
from annstudio.ui.desktop.application import Application
from annstudio.ui.state import jobs
from tests.ui.monkey import Monkey, wait

SPELL = 1000  # actions


def random_use(actions, seed, one_window):
    """Runs and undo rightly take memory, so after each spell it is also read with the work closed, and at rest."""
    print("| Actions | Faults | Seconds | MiB | MiB with the work closed |\n|---|---|---|---|---|")
    faulthandler.enable()
    told = set()
    with tempfile.TemporaryDirectory() as folder, Monkey(Path(folder), seed, quits=not one_window) as monkey:
        load_once()
        for done in range(0, actions, SPELL):
            began, count = time.monotonic(), min(SPELL, actions - done)
            for _ in range(count):
                monkey.act()
            seconds, at_work = time.monotonic() - began, memory()
            monkey.act("close_work")
            wait(jobs.SWEEP_SECONDS + 1)
            print(f"| {done + count} | {len(monkey.faults)} | {seconds:.0f} | {at_work:.0f} | {memory():.0f} |")
            for trace, trail in monkey.faults:
                if trace not in told:
                    print(*trail, trace, sep="\n", file=sys.stderr)
                told.add(trace)
    print("\nViews that were never reached:", ", ".join(unseen(monkey.seen)) or "none")
    return monkey.faults


def load_once():
    """Libraries and the pretrained networks stay once they are used. Left to chance, that would look like a leak."""
    for module in pkgutil.walk_packages(annstudio.__path__, "annstudio."):
        if not module.name.endswith("__main__"):
            import_module(module.name)
    for release in RELEASES.values():
        download(release)
    pictures.network(), texts.network()
    store._held.clear()  # so that the window's own download is still tried
    shutil.rmtree(os.environ["ANNSTUDIO_PRETRAINED"])


def unseen(seen):
    """The app's own widgets. One counts as seen if a subclass of it was."""
    found = pkgutil.walk_packages(ui.__path__, f"{ui.__name__}.")
    members = [member for module in found for member in vars(import_module(module.name)).values()]
    views = {kind for kind in members if isinstance(kind, type) and issubclass(kind, QWidget)}
    missed = views - {parent for kind in seen for parent in kind.mro()}
    return sorted(kind.__name__ for kind in missed if kind.__module__.startswith(ui.__name__))


def train_and_reset(rounds):
    """Each round trains for three epochs with the live views on, and drops the run before its end."""
    print("\n| Train-and-reset rounds | MiB | Threads |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, Monkey(Path(folder), 0) as monkey:
        document, trainer = monkey.document, monkey.document.trainer
        project = edits.new_project(read(SAMPLES / "penguins.csv"), ["species"])
        document.open(edits.with_settings(project, project.settings.updated(epochs=None)))
        document.go("build")
        trainer.set_speed("full")
        for done in range(1, rounds + 1):
            trainer.train()
            assert wait(60, lambda: trainer.latest and trainer.latest.epoch >= 3)
            trainer.reset()
            assert wait(60, lambda: not jobs.running_jobs())
            if done == 10 or done % 50 == 0:
                print(f"| {done} | {memory():.1f} | {status('Threads')} |")
    return monkey.faults


def status(name):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(name))


def memory():
    gc.collect()
    return status("VmRSS") / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("--actions", 10_000), ("--seed", 0), ("--rounds", 200)):
        parser.add_argument(name, type=int, default=default)
    parser.add_argument("--one-window", action="store_true", help="never quit, so that nothing is freed by that")
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = Application()
    theme.install(app, "light")
    jobs.collect_garbage_here(app)
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        faults = train_and_reset(options.rounds) if options.rounds else []
        faults += random_use(options.actions, options.seed, options.one_window)
    sys.exit(f"{len(faults)} faults" if faults else 0)


if __name__ == "__main__":
    main()
