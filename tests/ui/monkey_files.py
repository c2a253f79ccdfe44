"""Small files of every kind for the monkey to open, and a project for each job that they can be put to."""

import numpy as np
import pandas as pd

from annstudio.data.reading import read
from annstudio.network.branches import by_column
from annstudio.progress import silent
from annstudio.project import edits
from annstudio.project.forecasting import with_forecast
from annstudio.project.storage.files import save_lesson
from annstudio.project.teaching import steps
from annstudio.project.teaching.script import Scene
from annstudio.project.teaching.toys import toy_project
from annstudio.ui.state.document import precomputed
from annstudio.ui.storage.files import Opened, read_data
from tests.pictures import write_shapes
from tests.pretrained.stand_ins import write_photos

FOLDERS = "shapes", "shapes/disc", "photos"


def _table(name, *targets):
    return lambda folder: edits.new_project(read(folder / f"{name}.csv"), targets)


def _pictures(name):
    return lambda folder: read_data(None, folder / name, silent).project


JOBS = {
    "classes": _table("mixed", "sick"),
    "numbers": _table("numbers", "price"),
    "classes and numbers": _table("mixed", "sick", "price"),
    "unusual rows": lambda folder: edits.with_unusual(_table("mixed")(folder)),
    "forecast": lambda folder: with_forecast(_table("sales", "units")(folder), ahead=3),
    "branches": lambda folder: edits.with_network(
        _table("mixed", "sick")(folder), by_column(["numbers", "categories"])
    ),
    "text": _table("reviews", "liked"),
    "spectra": _table("spectra", "fat"),
    "toy": lambda _: toy_project("xor"),
    **{name: _pictures(name) for name in FOLDERS},
}


def opened(job, folder):
    return Opened(precomputed(JOBS[job](folder)))


def write_all(folder, rng):
    write_table(folder / "mixed.csv", rng, 120, range(8))
    write_table(folder / "numbers.csv", rng, 80, [0, 1, 7])
    write_table(folder / "few.csv", rng, 6, [0, 2, 6])
    write_table(folder / "words.csv", rng, 70, [2, 3, 6])
    for name, table in {"sales": _sales, "reviews": _reviews, "spectra": _spectra}.items():
        table(rng).to_csv(folder / f"{name}.csv", index=False)
    (folder / "empty.csv").touch()
    write_shapes(folder / "shapes", each=12, size=(12, 12))
    write_photos(folder / "photos")
    save_lesson(folder / "gates.annlesson", steps.begun(toy_project("or"), Scene()), silent)


def write_table(path, rng, rows, columns):
    x, y = rng.normal(size=(2, rows))
    table = {
        "x": x,
        "gappy": np.where(rng.random(rows) < 0.2, np.nan, y),
        "<i>colour": rng.choice(["red", "R&D", "blue", ""], rows),
        "patient id": [f"P{number // 3}" for number in range(rows)],
        "day": pd.date_range("2024-01-01", periods=rows),
        "same": 1,
        "sick": np.where(x + y > 0, "yes", "no"),
        "price": 3 * x - y,
    }
    pd.DataFrame(table).iloc[:, sorted(columns)].to_csv(path, index=False)


def _sales(rng):
    months = pd.date_range("2018-01-01", periods=60, freq="MS")
    table = pd.DataFrame({"shop": np.repeat(["north", "<b>south"], 60), "month": np.tile(months, 2)})
    table["offer"] = rng.integers(0, 2, 120)
    return table.assign(units=rng.poisson(50 + 20 * np.sin(table.month.dt.month / 2) + 10 * table.offer))


def _reviews(rng):
    words = "the soup bread waiter table was quite very and but late warm cold lovely awful".split()  # noqa: SIM905
    texts = [" ".join(rng.choice(words, 9)) for _ in range(120)]
    liked = ["yes" if "lovely" in text else "no" for text in texts]
    return pd.DataFrame({"review": texts, "guests": rng.integers(1, 6, 120), "liked": liked})


def _spectra(rng):
    amounts, axis = rng.random((60, 3)), np.arange(850, 890)
    peaks = np.exp(-(((axis - np.array([[855], [870], [882]])) / 8) ** 2))
    curves = amounts @ peaks + rng.normal(0, 0.001, (60, len(axis)))
    return pd.DataFrame(curves, columns=[f"nm{at}" for at in axis]).assign(fat=30 * amounts[:, 1])
