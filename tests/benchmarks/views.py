"""What the layer map and the landscape cost a run, and choosing among many runs. Needs a screen (Xvfb will do)."""

import tempfile
import time
from dataclasses import replace

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from annstudio.network.templates import plain
from annstudio.options import project_from
from annstudio.project import edits
from annstudio.project.teaching.toys import toy_project
from annstudio.shipped import SAMPLES
from annstudio.ui import theme
from annstudio.ui.shell.window import Window
from annstudio.ui.state import jobs
from annstudio.workflow import train_project
from tests.benchmarks.window import SECONDS, headless_speed, wait


def watched(window, project, view):
    """Looks a second, the window's own work for each second, and epochs a second."""
    trainer, page, looks = window.document.trainer, window.page("build"), set()
    window.document.open(project)
    window.document.go("build")
    page.show_view(view)
    trainer.set_speed("full")
    trainer.train()
    wait(2)
    epoch, work, start = trainer.latest.epoch, time.thread_time(), time.perf_counter()
    while (seconds := time.perf_counter() - start) < SECONDS:
        wait(0.03)
        looks.add(float(page.layer_map.cloud.places.sum() + page.landscape.chart.relief.losses.sum()))
    found = (len(looks) - 1) / seconds, (time.thread_time() - work) / seconds, (trainer.latest.epoch - epoch) / seconds
    trainer.reset()
    jobs.end_all_jobs()
    return found


def choosing(window, project):
    """The window's seconds to choose one of 100 runs under Runs, with the painting."""
    run = train_project(project)
    runs = [replace(run, id=str(number)) for number in range(100)]
    window.document.open(project, runs, runs[-1])
    window.document.go("results")
    window.page("results").show_tab("runs")
    wait(2)
    start = time.thread_time()
    for run in runs[::10]:
        window.document.set_runs(runs, run)
        wait(0.05)
    return (time.thread_time() - start) / 10


def main():
    app = QApplication([])
    theme.install(app)
    jobs.collect_garbage_here(app)
    spiral = edits.with_network(toy_project("spiral"), plain([8, 8, 2], "tanh"))
    penguins, digits = project_from(SAMPLES / "penguins.csv", "species"), project_from(SAMPLES / "digits.zip")
    print("| Data | View | Looks a second | The window's work, each second | Training speed |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        window = Window()
        window.resize(1280, 720)
        window.show()
        for project, last in ((spiral, ["landscape"]), (penguins, ["landscape"]), (digits, [])):
            endless = edits.with_settings(project, project.settings.updated(epochs=None))
            for view in ("layers", "layer_map", *last):
                looks, work, epochs = watched(window, endless, view)
                share = f"{epochs / headless_speed(endless):.0%} of headless"
                print(f"| {project.data.name} | {view} | {looks:.1f} | {work * 1e3:.0f} ms | {share} |")
        print(f"\nChoosing one of 100 runs: {choosing(window, penguins) * 1e3:.0f} ms")
        jobs.end_all_jobs()


if __name__ == "__main__":
    main()
