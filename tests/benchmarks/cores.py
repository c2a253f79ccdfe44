"""How the default's time by the clock falls with more cores, on an idle computer; and that its result stays."""

import os
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
from PIL import Image

import annstudio
from annstudio.engine.cores import workers
from annstudio.engine.processes import pool


def table(rows, columns=20, drift=0.0):
    x = np.random.default_rng(0).normal(size=(rows, columns + 1))
    y = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + 0.3 * x[:, -1] + drift * np.linspace(0, 1, rows) ** 2
    frame = pd.DataFrame(x[:, :-1]).add_prefix("x").assign(y=y)
    return frame.assign(day=pd.date_range("2000", periods=rows, freq="6h")) if drift else frame


def sales(shops, days=730):
    rng, day = np.random.default_rng(0), np.tile(np.arange(days), shops)
    units = 50 + 8 * np.sin(day * 2 * np.pi / 7) + rng.normal(size=(shops, days)).cumsum(1).ravel()
    shop = np.char.mod("shop %d", np.arange(shops)).repeat(days)
    return pd.DataFrame({"shop": shop, "day": pd.Timestamp("2020") + pd.to_timedelta(day, "D"), "y": units})


def pictures(folder, count):
    rng = np.random.default_rng(0)
    for number in range(count):
        pixels = rng.integers(0, 200, (32, 32), np.uint8)
        (pixels if number % 2 else pixels.T)[rng.integers(32)] += 40
        (own := folder / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(own / f"{number}.png")
    return folder


def cases(folder):
    from_scratch = {"pretrained": False}
    yield "1,000 x 20", table(1000), {"target": "y"}
    yield "8,000 x 20", table(8000), {"target": "y"}
    yield "100,000 x 20", table(100_000), {"target": "y"}
    yield "8,000 dated rows, with backtests", table(8000, drift=5), {"target": "y", "time": "day"}
    yield "1,000 series of 730 days", sales(1000), {"target": "y", "ahead": 14}
    yield "1,000 pictures, 15 epochs", pictures(folder / "few", 1000), {**from_scratch, "epochs": 15}
    yield "25,000 pictures, 1 epoch", pictures(folder / "many", 25_000), {**from_scratch, "epochs": 1}


def main():
    counts = [count for count in (1, 2, 4, 8, 16) if count <= workers()]
    print(f"| Seconds, by workers | {' | '.join(map(str, counts))} | The same weights |\n" + "|---" * (len(counts) + 2))
    annstudio.train(table(100), "y")
    with tempfile.TemporaryDirectory() as folder:
        for name, data, options in cases(Path(folder)):
            seconds, weights = [], set()
            for count in counts:
                pool.end()  # so that starting the processes counts
                os.environ["ANNSTUDIO_WORKERS"], started = str(count), perf_counter()
                weights.add(annstudio.train(data, **options).weights.tobytes())
                seconds.append(f"{perf_counter() - started:.2f}")
            print(f"| {name} | {' | '.join(seconds)} | {'yes' if len(weights) == 1 else 'NO'} |", flush=True)


if __name__ == "__main__":
    main()
