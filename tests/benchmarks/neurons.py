"""Frames a second of the neuron view, with its maps, while training. Needs a screen (Xvfb will do).

Training speed is epochs for each second on the wall, and for each second of the whole program's CPU time, which a busy
computer disturbs less. Each is a share of the same with no window, with which it takes turns.
"""

import tempfile
import time

import numpy as np
from PySide6.QtCore import QEvent, QObject, QSettings
from PySide6.QtWidgets import QApplication

from annstudio.data.reading import read
from annstudio.network.templates import plain
from annstudio.project import edits
from annstudio.project.teaching.toys import toy_project
from annstudio.shipped import SAMPLES
from annstudio.ui import theme
from annstudio.ui.shell.window import Window
from annstudio.ui.state import jobs
from annstudio.workflow import Experiment
from tests.benchmarks.usage import process_time
from tests.benchmarks.window import SECONDS, wait

ROUNDS = 3


class Frames(QObject):
    """A frame counts only when the diagram is painted with weights that it has not shown before."""

    def __init__(self, view):
        super().__init__()
        self.times, self._watcher, self._shown = [], view.watcher, None
        view.diagram.installEventFilter(self)

    def eventFilter(self, _, event):
        if event.type() == QEvent.Type.Paint and self._watcher.probe.weights is not self._shown:
            self._shown = self._watcher.probe.weights
            self.times.append(time.perf_counter())
        return False


def clocks(training):
    return np.array([training.epoch, time.perf_counter(), process_time()])


def watched(window, project, speed):
    """Frames a second, the longest gap between two, the window's own work for each, and the shares of speed."""
    trainer, page, alone = window.document.trainer, window.page("build"), Experiment(project)
    window.document.open(project)
    window.document.go("build")
    page.show_view("neurons")
    trainer.set_speed(speed)
    live, headless, gaps, work = np.zeros(3), np.zeros(3), [], 0
    for _ in range(ROUNDS):
        trainer.train()
        wait(1.5)  # for the frame rate to settle
        frames, training = Frames(page.neurons), trainer.experiment.training
        began, worked = clocks(training), time.thread_time()
        wait(SECONDS)
        live, work = live + clocks(training) - began, work + time.thread_time() - worked
        page.neurons.diagram.removeEventFilter(frames)
        gaps += np.diff(frames.times).tolist()
        trainer.pause()
        wait(0.3)
        began = clocks(alone.training)
        next(_ for _ in alone if time.perf_counter() - began[1] > SECONDS)  # `clocks` is too slow to ask at each turn
        headless += clocks(alone.training) - began
    trainer.reset()
    jobs.end_all_jobs()
    return 1 / np.mean(gaps), max(gaps), work / (len(gaps) + ROUNDS), live[0] / live[1:] / (headless[0] / headless[1:])


def main():
    app = QApplication([])
    theme.install(app)
    jobs.collect_garbage_here(app)
    deep = edits.with_network(toy_project("spiral"), plain([8] * 6, "tanh"))
    penguins = edits.new_project(read(SAMPLES / "penguins.csv"), ["species"])
    print(
        "| Network | Window | Speed | Frames a second | Longest gap | Work for a frame | Training speed | By CPU time |"
    )
    print("|---|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        window = Window()
        window.show()
        for name, project, size, speed in (
            ("6 layers of 8, spiral", deep, (1280, 720), "watch"),
            ("6 layers of 8, spiral", deep, (1280, 720), "full"),
            ("6 layers of 8, spiral", deep, (1920, 1080), "full"),
            ("Recommended, penguins", penguins, (1280, 720), "full"),
        ):
            project = edits.with_settings(project, project.settings.updated(epochs=None))
            window.resize(*size)
            rate, gap, work, shares = watched(window, project, speed)
            share = " | ".join(f"{each:.0%} of headless" if speed == "full" else "held back" for each in shares)
            cells = (name, "{}×{}".format(*size), speed, f"{rate:.1f}", f"{gap * 1e3:.0f} ms", f"{work * 1e3:.0f} ms")
            print(f"| {' | '.join(cells)} | {share} |")


if __name__ == "__main__":
    main()
