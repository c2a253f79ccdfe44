"""Each kind of job, at a usual size and ten times that: in Python, by command and in the window.

Give words to run only the jobs that have them in their names. It needs a screen.
"""

import subprocess
import sys
import tempfile
import warnings
from functools import partial
from itertools import pairwise
from pathlib import Path
from time import perf_counter, thread_time

import numpy as np
import pandas as pd
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication

import annstudio
from annstudio.export import export
from annstudio.options import project_from
from annstudio.ui import theme
from annstudio.ui.shell.window import Window
from annstudio.ui.state import jobs
from tests.benchmarks.cores import pictures, sales, table
from tests.benchmarks.linear import spectra, wide
from tests.benchmarks.window import wait
from tests.text.made import reviews


def _frame(make, rows, **sizes):
    x, y = make(np.random.default_rng(0), rows, **sizes)
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


def _with_kind(rows):
    frame = table(rows)
    return frame.assign(kind=np.where(frame.x0 > frame.x1, "up", "down"))


Y = {"target": "y"}
JOBS = {  # what makes its data, its usual size, and its options
    "numbers": (table, 3000, Y),
    "classes": (_with_kind, 3000, {"target": "kind"}),
    "mixed targets": (_with_kind, 3000, {"target": ["y", "kind"]}),
    "dated rows": (partial(table, drift=5), 3000, Y),
    "spectra of 500": (partial(_frame, spectra, columns=500), 200, Y),
    "100 wide rows": (lambda columns: _frame(wide, 100, columns=columns, matter=5), 400, Y),
    "unusual rows": (table, 3000, {"unusual": True}),
    "text": (lambda rows: reviews(rows)[["review", "stars"]], 2000, {"target": "stars"}),
    "daily series": (sales, 10, {**Y, "ahead": 14}),
    "pictures": (None, 200, {"pretrained": False}),
}


def timed(work):
    started = perf_counter()
    try:
        work()
    except annstudio.StudioError:  # it is not for this kind of model
        return "–"
    return f"{perf_counter() - started:.2f}"


def in_python(data, options, folder):
    models = []
    seconds = [timed(lambda: models.append(annstudio.train(data, **options)))]
    (model,) = models
    goal = model.task.class_names[0] if model.task.class_names else "max"
    uses = model.forecast if "ahead" in options else model.predict, model.check, lambda _: model.optimise(goal)
    exports = (partial(export, model, folder / f"model.{suffix}") for suffix in ("onnx", "html", "xlsx"))
    return [*seconds, *(timed(partial(use, data)) for use in uses), *map(timed, exports)]


def by_command(data, options, folder):
    words = []
    for name, value in options.items():
        values = value if isinstance(value, list) else [] if isinstance(value, bool) else [value]
        words += [f"--{'no-' * (value is False)}{name}", *values]
    model, use = folder / "model.annmodel", "forecast" if "ahead" in options else "predict"
    commands = ["train", data, *words, "-o", model], [use, model, data, "-o", folder / "answers.csv"]
    run = partial(subprocess.run, capture_output=True, check=True)
    return [timed(partial(run, [sys.executable, "-m", "annstudio", *map(str, each)])) for each in commands]


def in_window(window, data, options):
    """To train, to show every tab of Results, to show Predict; and the longest stretch of the window's thread."""
    document, ticks, timer = window.document, [], QTimer(interval=5)

    def settle():
        wait(0.02)
        while jobs.running_jobs():
            wait(0.01)

    def train():
        document.trainer.set_speed("full")
        document.trainer.train()
        while not document.run:
            wait(0.01)

    def look(page):
        document.go(page)
        settle()
        for tab in range(window.page(page).tabs.count()) if page == "results" else ():
            if window.page(page).tabs.isTabVisible(tab):
                window.page(page).tabs.setCurrentIndex(tab)
                settle()

    document.open(project_from(data, **options))
    timer.timeout.connect(lambda: ticks.append(thread_time()))
    timer.start()
    look("data")
    look("build")
    seconds = [timed(train), *(timed(partial(look, page)) for page in ("results", "predict"))]
    return [*seconds, f"{max(b - a for a, b in pairwise(ticks)):.2f}"]


def main():
    warnings.simplefilter("ignore")
    app = QApplication([])
    theme.install(app)
    jobs.collect_garbage_here(app)
    titles = "Train, Predict, Check, Best inputs, ONNX, Web page, Workbook, Command: train, predict"
    titles += ", Window: train, Results, Predict, longest stall"
    print(f"| Seconds | Size | {titles.replace(',', ' |')} |\n" + "|---" * 15 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        window, folder = Window(), Path(scratch)
        window.resize(1280, 720)
        window.show()
        for name, (make, usual, options) in JOBS.items():
            for size in (usual, 10 * usual) if any(word in name for word in sys.argv[1:] or [""]) else ():
                data = folder / "data.csv" if make else pictures(folder / str(size), size)
                if make:
                    make(size).to_csv(data, index=False, float_format="%.6g")
                row = *in_python(data, options, folder), *by_command(data, options, folder)
                print(f"| {name} | {size:,} | {' | '.join([*row, *in_window(window, data, options)])} |", flush=True)
        window.close_unasked()


if __name__ == "__main__":
    main()
