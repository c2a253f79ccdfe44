"""Pictures: `python -m tests.benchmarks.pictures [step] [few] [full] [photos] [cores]`, or all with no argument.

step    one training step beside PyTorch, which must be installed
few     Fashion-MNIST with 100 pictures of each class, and the default design
full    all of Fashion-MNIST, with the default design
photos  time and memory to load 5,000 photos of 12 megapixels
cores   how the loading of photos speeds up with more cores, on a computer that is otherwise idle

Fashion-MNIST comes from Debian's dataset-fashion-mnist, and is written as PNG files to the temporary folder once.
"""

import gzip
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter
from unittest.mock import patch

import numpy as np
from PIL import Image

from annstudio.data.pictures import PictureInputs, read_pictures
from annstudio.engine.cores import computing
from annstudio.engine.shapes import Picture
from annstudio.network.analysis import compiled
from annstudio.network.layers import BatchNorm, Convolution, Dense, Ends, Flatten, Pooling
from annstudio.network.network import Network
from annstudio.options import project_from
from annstudio.tasks.classes import head_for
from annstudio.training.learner import ClassObjective, Learner
from annstudio.training.losses import CrossEntropy
from annstudio.training.settings import Settings
from annstudio.training.state import State
from annstudio.workflow import train_project
from tests.benchmarks.usage import peak_mebibytes, process_time

FASHION = Path("/usr/share/datasets/fashion-mnist")
CACHE = Path(tempfile.gettempdir()) / "annstudio-benchmark-pictures"
BATCH, STEPS, ROUNDS = 64, 10, 7


def our_steps(pixels, labels, filters, normalised):
    layers = []
    for count in filters:
        layers += [Convolution(count, activation="linear" if normalised else "relu"), Pooling()]
        layers += [BatchNorm("relu")] * normalised
    graph = compiled(
        Network.chain(*layers, Flatten(), Dense(64)), Ends(Picture(*pixels.shape[1:]), head_for(range(10)))
    )
    objective = ClassObjective(graph, PictureInputs(pixels, 128, 64), labels, CrossEntropy())
    state = State.starting(graph.starting_weights(1, np.random.default_rng(0)))
    learner = Learner(objective, Settings(), state, slice(0, 1), BATCH)
    rows = np.arange(STEPS * BATCH).reshape(STEPS, 1, BATCH)
    wanted = objective.wanted(rows)

    def steps():
        with computing():
            learner.learn(0, np.full(STEPS, 1e-3), rows, wanted, np.empty_like(wanted))

    return steps


def torch_steps(pixels, labels, filters, normalised, layout):
    """The same layers in the same order. Its batches are ready beforehand, which ours are not."""
    import torch
    from torch import nn

    layers, channels = [], pixels.shape[2]
    for count in filters:
        layers.append(nn.Conv2d(channels, count, 3, padding=1))
        layers += [nn.MaxPool2d(2), nn.BatchNorm2d(count), nn.ReLU()] if normalised else [nn.ReLU(), nn.MaxPool2d(2)]
        channels = count
    features = channels * (pixels.shape[1] >> len(filters)) ** 2
    model = nn.Sequential(*layers, nn.Flatten(), nn.Linear(features, 64), nn.ReLU(), nn.Linear(64, 10))
    model = model.to(memory_format=getattr(torch, layout))
    optimiser = torch.optim.Adam(model.parameters(), 1e-3, fused=True)
    inputs = (torch.tensor(pixels).permute(0, 2, 1, 3).float() - 128) / 64
    batches = [part.contiguous(memory_format=getattr(torch, layout)) for part in inputs.split(BATCH)]

    def steps():
        for batch, wanted in zip(batches, torch.tensor(labels).split(BATCH), strict=True):
            optimiser.zero_grad()
            nn.functional.cross_entropy(model(batch), wanted).backward()
            optimiser.step()

    return steps


def step():
    print(f"| One step of {BATCH} pictures, ms | ANN Studio | PyTorch | PyTorch, channels last | Against its default |")
    print("|---|---|---|---|---|")
    rng = np.random.default_rng(0)
    for side, channels, filters in ((28, 1, (16, 32)), (64, 3, (16, 32, 64))):
        for normalised in (False, True):
            pixels = rng.integers(0, 256, (STEPS * BATCH, side, channels, side), np.uint8)
            given = (pixels, rng.integers(0, 10, len(pixels)), filters, normalised)
            rivals = [our_steps(*given), *(torch_steps(*given, way) for way in ("contiguous_format", "channels_last"))]
            times = np.empty((ROUNDS + 1, len(rivals)))
            for turn, rival in np.ndindex(times.shape):  # in turns, so that a busy moment hits all alike
                started = perf_counter()
                rivals[rival]()
                times[turn, rival] = (perf_counter() - started) * 1000 / STEPS
            ours, default, last = np.median(times[1:], axis=0)
            name = f"{side} × {side} {'grey' if channels == 1 else 'colour'}, filters {filters}"
            name += ", batch norm" * normalised
            print(f"| {name} | {ours:.1f} | {default:.1f} | {last:.1f} | {default / ours:.2f}× |")


def fashion_arrays(part):
    images, labels = (
        gzip.decompress((FASHION / f"{part}-{kind}-ubyte.gz").read_bytes()) for kind in ("images-idx3", "labels-idx1")
    )
    return np.frombuffer(images, np.uint8, offset=16).reshape(-1, 28, 28), np.frombuffer(labels, np.uint8, offset=8)


def fashion_folder(part, each=None):
    """The first `each` pictures of every class."""
    folder = CACHE / f"fashion-{part}-{each or 'all'}"
    if not folder.exists():
        images, labels = fashion_arrays(part)
        unfinished = folder.with_suffix(".partial")
        for label in range(10):
            (unfinished / str(label)).mkdir(parents=True, exist_ok=True)
            for row in np.flatnonzero(labels == label)[:each]:
                Image.fromarray(images[row]).save(unfinished / str(label) / f"{row}.png")
        unfinished.rename(folder)
    return folder


def fashion(each, seeds):
    """The test pictures are in another folder, and are first read when the model is finished."""
    training, test = fashion_folder("train", each), fashion_folder("t10k")
    print("| Fashion-MNIST pictures | Seed | Reading, s | Training, s | CPU, s | Its own score | On its test set |")
    print("|---|---|---|---|---|---|---|")
    for seed in seeds:
        started = perf_counter()
        project = project_from(training, seed=seed)
        read, cpu = perf_counter(), process_time()
        model = train_project(project).model
        times = f"{read - started:.1f} | {perf_counter() - read:.1f} | {process_time() - cpu:.1f}"
        answers = model.predict(test)
        right = (answers["predicted label"] == answers["file"].str.split("/").str[0]).mean()
        print(f"| {len(project.data.frame):,} | {seed} | {times} | {model.scores['accuracy']:.1%} | {right:.2%} |")


def photo_folder(count, distinct=20):
    """Links to a few made-up photos stand in for many, to spare the disk. Each is decoded all the same."""
    folder = CACHE / f"photos-{count}"
    if not folder.exists():
        rng, unfinished = np.random.default_rng(0), folder.with_suffix(".partial")
        for number in range(count):
            path = unfinished / "ab"[number % 2] / f"{number}.jpg"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            if number < distinct:
                scene = Image.fromarray(rng.integers(20, 236, (30, 40, 3), np.uint8)).resize((4032, 3024))
                Image.fromarray(np.asarray(scene) // 8 * 7 + rng.integers(0, 14, (3024, 4032, 1), np.uint8)).save(
                    path, quality=90
                )
            else:
                os.link(unfinished / "ab"[number % 2] / f"{number % distinct}.jpg", path)
        unfinished.rename(folder)
    return folder


def photos(count=5000):
    folder = photo_folder(count)
    code = f"from tests.benchmarks.pictures import load_photos; load_photos({str(folder)!r})"
    subprocess.run([sys.executable, "-c", code], check=True)  # so that the peak is its own


def load_photos(folder):
    started = perf_counter()
    pictures = read_pictures(Path(folder))
    seconds, peak = perf_counter() - started, peak_mebibytes()
    size = (Path(folder) / "a" / "0.jpg").stat().st_size / 1e6
    print("| Photos of 12 megapixels | Held at | Seconds | Peak memory, MiB |\n|---|---|---|---|")
    print(f"| {len(pictures.frame):,} of {size:.1f} MB | {pictures.size} | {seconds:.0f} | {peak:.0f} |")


def cores(count=100):
    folder, most, seconds, digests = photo_folder(count, 4), os.cpu_count(), {}, set()
    for used in sorted({1, 2, most // 2 or 1, most}) * 3:
        with patch.dict(os.environ, ANNSTUDIO_WORKERS=str(used)):
            started = perf_counter()
            digests.add(read_pictures(folder).digest)
            seconds[used] = min(seconds.get(used, np.inf), perf_counter() - started)
    assert len(digests) == 1
    print(f"| Cores | Seconds for {count} photos of 12 megapixels | Speed-up |\n|---|---|---|")
    for used, own in seconds.items():
        print(f"| {used} | {own:.1f} | {seconds[1] / own:.1f} |")


def main():
    parts = {
        "step": step,
        "few": lambda: fashion(100, range(3)),
        "full": lambda: fashion(None, [0]),
        "photos": photos,
        "cores": cores,
    }
    for name in sys.argv[1:] or parts:
        parts[name]()
        print()


if __name__ == "__main__":
    main()
