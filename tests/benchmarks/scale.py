"""Each feature on large and awkward tables, each in a process of its own: CPU time, memory, and waits for progress.

`python -m tests.benchmarks.scale default` trains the recommended design to its end on a million rows instead.
"""

import multiprocessing
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from annstudio.export import export
from annstudio.model.answer_sheet import beside, save_answers
from annstudio.model.model import Model
from annstudio.options import project_from
from annstudio.project.cautions import cautions
from annstudio.workflow import train_project
from tests.benchmarks.usage import peak_mebibytes, process_time

SMALL, LARGE = "100,000 x 20", "1,000,000 x 20"
TABLES = {
    SMALL: {"rows": 100_000},
    LARGE: {"rows": 1_000_000},
    "2,000 x 2,000": {"rows": 2_000, "numbers": 1_997},
    "20,000 rows, 500 classes": {"rows": 20_000, "classes": 500},
    "60,000 rows, 10,000 categories": {"rows": 60_000, "categories": 10_000},
}
_MOST_SAVED_CELLS = 200_000


def write(path, rows, numbers=17, classes=3, categories=30):
    """Numbers, two columns of categories, and a label that depends on both kinds."""
    random = np.random.default_rng(0)
    x, kind = random.normal(size=(rows, numbers)), random.permutation(rows) % categories
    signal = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + x[:, 3] + random.normal(size=categories)[kind]
    label = signal.argsort().argsort() * classes // rows
    cells = np.char.mod("%.2f", np.arange(-1000, 1000) / 100).astype(object)[(100 * x).astype(int) + 1000]
    with path.open("w") as file:  # DataFrame.to_csv would take longer than all that is measured
        print(*(f"x{n}" for n in range(numbers)), "kind", "shade", "label", sep=",", file=file)
        for row, k, shade, c in zip(
            cells, kind.tolist(), random.choice(list("abcd"), rows), label.tolist(), strict=True
        ):
            file.write(f"{','.join(row)},kind {k},{shade},class {c}\n")


class Stopwatch:
    """CPU seconds of each stage, and the longest stretch of them without a report of progress."""

    def __init__(self):
        self.stages, self.longest = {}, (0.0, "")
        self._lap, self._report = process_time(), time.process_time()
        self._doing = ""

    def __call__(self, done, doing):
        now = time.process_time()
        self.longest = max(self.longest, (now - self._report, self._doing))
        self._report, self._doing = now, doing

    def lap(self, stage):
        self(1, f"the end of “{stage}”")
        self.stages[stage] = process_time() - self._lap
        self._lap += self.stages[stage]


def one_epoch(path):
    watch = Stopwatch()
    project = project_from(path, "label", keep="kind", epochs=1, progress=watch)
    watch.lap("Read")
    model = train_project(project, watch).model
    cautions(project)
    watch.lap("One epoch and scores")
    memory = peak_mebibytes()
    model.save(path.with_suffix(".annmodel"))
    model = Model.load(path.with_suffix(".annmodel"))
    watch.lap("Save, load")
    rows = model.read(project.data.frame, progress=watch)
    answers = beside(rows.original, model.answer(rows, watch))
    watch.lap("Predict")
    for suffix in (".csv", ".xlsx"):
        part = answers[: _MOST_SAVED_CELLS // answers.shape[1]]
        save_answers(part, path.with_name(f"answers{suffix}"), progress=watch)
        watch.lap(f"{_MOST_SAVED_CELLS:,} cells to {suffix}")
    for suffix in (".onnx", ".html"):
        export(model, path.with_suffix(suffix), watch)
        watch.lap(f"Export {suffix}")
    return watch.stages, memory, watch.longest


def whole_default(path):
    start, cpu = time.perf_counter(), process_time()
    run = train_project(project_from(path, "label"))
    spent = f"{time.perf_counter() - start:.0f} s ({process_time() - cpu:.0f} CPU s)"
    return f"| {spent} | {peak_mebibytes():,.0f} MiB | {run.design.settings.epochs} | {run.model.verdict} |"


def apart(work, *arguments, **options):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments, **options).result()


def measured(work, name):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        apart(write, path, **TABLES[name])
        return apart(work, path)


def main():
    if sys.argv[1:] == ["default"]:
        print("| Reading and training | Peak memory | Epochs | Verdict |\n|---|---|---|---|")
        print(measured(whole_default, LARGE))
        return
    totals = {}
    for name in TABLES:
        stages, memory, (wait, doing) = measured(one_epoch, name)
        if not totals:
            heads = ["Table (CPU seconds)", *stages, "Peak to the end of training", "Longest without progress"]
            print("|", " | ".join(heads), "|\n" + "|---" * len(heads) + "|")
        cells = [name, *(f"{s:.2f}" for s in stages.values()), f"{memory:,.0f} MiB", f"{wait:.2f}, after {doing}"]
        print("|", " | ".join(cells), "|", flush=True)
        totals[name] = pd.Series(stages)
    growth = (totals[LARGE] / totals[SMALL])[["Read", "One epoch and scores", "Predict"]]
    print("\nTen times the rows:", ", ".join(f"{stage.lower()} {ratio:.1f}x" for stage, ratio in growth.items()))


if __name__ == "__main__":
    main()
