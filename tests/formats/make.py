"""Saves the examples of the current format version: `python -m tests.formats.make`.

Run it once for each new version. The folders of earlier versions are never changed, and must go on opening.
"""

import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from PIL import Image

from annstudio import archive, workflow
from annstudio.data.table import Reading
from annstudio.network.blocks import grouped, reblocked, unrolled
from annstudio.network.layers import BatchNorm, Concatenate, Decorrelate, Dense, Dropout, Input, LayerNorm, Noise
from annstudio.network.layers.features import Focus
from annstudio.network.layers.pictures import Augment, Convolution, Flatten, Pooling
from annstudio.network.layers.sequences import GRU
from annstudio.network.layers.tables import Embedding
from annstudio.network.network import Network
from annstudio.network.templates import with_linear_path
from annstudio.options import project_from
from annstudio.project import edits
from annstudio.project.starting import from_run
from annstudio.project.storage.files import Saved, save_lesson, save_project
from annstudio.project.teaching.lessons import lesson_project

HERE = Path(__file__).parent
NEW = {"table": "new-rows.csv", "pictures": "new-pictures", "text": "new-texts.csv", "series": "history.csv"}
NEW |= dict.fromkeys(["built", "unusual"], NEW["table"])


def table(rng, rows):
    size, soil = rng.normal(5, 2, rows).round(2), rng.choice(["clay", "sand", "löss"], rows)
    sown = pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 700, rows), "D")
    frame = pd.DataFrame({"size": size, "soil": soil, "sown": sown, "crop": (3 * size + (soil == "clay")).round(2)})
    frame.loc[0, ["size", "soil"]] = None
    return frame


def reviews(rng, rows):
    liked = rng.random(rows) < 0.5
    words = ["the", "tea", "was", "and", "cake", "very", "quite", "a", "bit", "cold", "warm", "sweet", "plain"]
    texts = [" ".join([*rng.choice(words, 9), "good" if own else "not nice"]) for own in liked]
    return pd.DataFrame({"review": texts, "price": rng.integers(2, 9, rows), "liked": np.where(liked, "yes", "no")})


def sales(rng):
    months, offer = pd.date_range("2020-01", periods=40, freq="MS"), rng.random(80) < 0.3
    units = 50 + np.tile(8 * np.sin(months.month * np.pi / 6), 2) + 9 * offer + rng.normal(size=80)
    return pd.DataFrame(
        {"shop": np.repeat(["east", "west"], 40), "month": [*months] * 2, "offer": 1 * offer, "units": units.round(1)}
    )


def answers(model, path):
    return (model.forecast if model.encoder.kind == "series" else model.predict)(path)


def draw_lines(rng, folder, count):
    for index in range(count):
        pixels = rng.integers(0, 60, (8, 8), np.uint8)
        pixels[rng.integers(8)] = 255
        path = folder / ("across", "down")[index % 2] / f"{index}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels.T if index % 2 else pixels).save(path)


def built(rng):
    """Mixed targets, a repeated block, an embedding and a linear path, started from an earlier run."""
    frame = table(rng, 40).assign(grade=rng.choice(["fine", "poor"], 40))
    chain = Network.chain(Embedding(), Decorrelate(3), Dense(3), Noise(), LayerNorm(), first=Input(softened=False))
    network = with_linear_path(chain)
    network = grouped(network, network.ids[5:8], "Round")
    network = unrolled(reblocked(network, network.blocks[0], repeats=2))
    project = edits.with_network(project_from(frame, ["crop", "grade"], epochs=6, members=2), network)
    return from_run(project, workflow.train_project(project), "Run 1")


def projects(rng, scratch):
    network = Network.chain(Focus(), Dense(4, "silu"), BatchNorm(), Dropout(), Concatenate(), first=Input(2))
    yield "table", edits.with_network(project_from(table(rng, 40), "crop", epochs=6, members=2), network.linked(0, 6))
    yield "text", project_from(reviews(rng, 60), "liked", texts="review", epochs=6, members=2, hidden=[2])
    project = project_from(sales(np.random.default_rng(1)), "units", ahead=3, known="offer", epochs=6, members=1)
    yield "series", edits.with_network(project, Network.chain(GRU(2)))
    yield "built", built(np.random.default_rng(2))
    yield (
        "unusual",
        project_from(
            table(np.random.default_rng(3), 40).drop(columns="crop"), unusual=True, epochs=6, members=2, holdout=0.5
        ),
    )
    draw_lines(rng, scratch, 20)
    project = project_from(scratch, epochs=6, members=1)
    # The saved file should name no folder of the computer that made it.
    project = replace(project, data=replace(project.data, name="lines", reading=Reading()))
    yield "pictures", edits.with_network(project, Network.chain(Augment(1), Convolution(2), Pooling(), Flatten()))


def make(folder):
    rng = np.random.default_rng(0)
    folder.mkdir(exist_ok=True)
    table(rng, 5).drop(columns="crop").to_csv(folder / NEW["table"], index=False)
    reviews(rng, 5).drop(columns="liked").to_csv(folder / NEW["text"], index=False)
    sales(np.random.default_rng(1)).to_csv(folder / NEW["series"], index=False)
    draw_lines(rng, folder / NEW["pictures"], 2)
    save_lesson(folder / "lesson.annlesson", lesson_project("1-perceptron"))
    with TemporaryDirectory() as scratch:
        for name, project in projects(rng, Path(scratch)):
            experiment = workflow.Experiment(project)
            next(epoch for epoch in experiment if epoch >= 3)
            run = experiment.result()
            save_project(folder / f"{name}.annproj", Saved(project, [run], 0))
            run.model.save(folder / f"{name}.annmodel")
            answers(run.model, folder / NEW[name]).to_csv(folder / f"{name}-expected.csv", index=False)


if __name__ == "__main__":
    shutil.rmtree(HERE / str(archive.VERSION), ignore_errors=True)
    make(HERE / str(archive.VERSION))
