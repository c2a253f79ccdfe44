"""Pretrained networks: `python -m tests.benchmarks.pretrained [PART ...] [FOLDER]`, or all parts with none named.

features  CPU time for a photo's features beside PyTorch and timm, and how well the two agree
ants      ants and bees from the folder to the score, with all the photos and with 10 of each
choice    each set with the default design, the pretrained one, and one from scratch
others    how many photos get the note “unlike any class”: new ones of the same set, and those of the other sets
flattery  the score that is reported, against the score on new pictures, when the choice is a toss-up
fashion   Fashion-MNIST with a pretrained network asked for
texts     text columns with the network and without

It downloads the networks. FOLDER holds clones of the GitHub repositories in `PHOTOS` and in the text benchmark; the
parts that need them are left out without it.
"""

import random
import shutil
import sys
import tempfile
import warnings
from pathlib import Path
from time import perf_counter

import numpy as np

import annstudio
from annstudio.data.pictures import read_pictures
from annstudio.options import project_from
from annstudio.pretrained import mobilenet, pictures, store
from annstudio.pretrained.catalogue import RELEASES
from annstudio.pretrained.download import download
from annstudio.search import trial
from annstudio.shipped import SAMPLES
from annstudio.workflow import train_project
from tests.benchmarks import text
from tests.benchmarks.pictures import fashion_folder
from tests.benchmarks.usage import process_time

# The repository, its files, each one's class, and how many of a class are trained and tested on.
# Those with a star had a part in choosing the design. The others were only measured.
SIGNS = "ardamavi/Sign-Language-Digits-Dataset", "Dataset/*/*", lambda path: path.parent.name
PHOTOS = {
    "Hand signs*": (*SIGNS, 140, 66),
    "Hand signs, few*": (*SIGNS, 20, 66),
    "Clothes*": ("alexeygrigorev/clothing-dataset-small", "train/*/*.jpg", lambda path: path.parent.name, 40, 50),
    "Flaws in tiles*": ("abin24/Magnetic-tile-defect-datasets.", "*/Imgs/*.jpg", lambda path: path.parts[-3], 70, 50),
    "Flaws in steel": (
        "siddhartamukherjee/NEU-DET-Steel-Surface-Defect-Detection",
        "IMAGES/*.jpg",
        lambda path: path.name.rsplit("_", 1)[0],
        50,
        80,
    ),
    "Diseases of rice": ("aldrin233/RiceDiseases-DataSet", "*/[oO]rig/*.[jpJP]*", lambda path: path.parts[-3], 60, 40),
}


def laid_out(folder, paths, label_of, trained, tested, seed=0):
    """In the subfolders train and test. At least a third of each class is left to test on."""
    classes = {}
    for path in sorted(paths):
        classes.setdefault(label_of(path), []).append(path)
    for label, own in classes.items():
        random.Random(seed).shuffle(own)
        count = min(trained, len(own) * 2 // 3)
        for part, some in (("train", own[:count]), ("test", own[count : count + tested])):
            (folder / part / label).mkdir(parents=True)
            for path in some:
                shutil.copy(path, folder / part / label)
    return folder


def right(model, folder):
    answers = model.predict(folder)
    return (answers["predicted label"] == answers["file"].str.split("/").str[0]).mean()


def features(clones, room):
    """Both have one thread. PyTorch gets its best of several batch sizes and layouts, and its input ready made."""
    import timm
    import torch
    from safetensors.torch import load

    torch.set_num_threads(1)
    theirs = timm.create_model("mobilenetv3_large_100").eval()
    theirs.load_state_dict(load(*store.contents(RELEASES[mobilenet.NAME])))
    photos = read_pictures(SAMPLES / "clothes.zip").photos[:32]
    levels = np.array([pictures._image(photo) for photo in photos], np.float32)
    given = torch.tensor((levels - mobilenet._MEAN) / mobilenet._SPREAD).permute(0, 3, 1, 2)

    def ours():
        pictures.remembered.forget()
        return pictures.features(photos)

    def in_torch(batch, layout):
        model, batches = theirs.to(memory_format=layout), given.contiguous(memory_format=layout).split(batch)
        with torch.inference_mode():
            return torch.cat([model.forward_head(model.forward_features(own), pre_logits=True) for own in batches])

    layouts = {"": torch.contiguous_format, ", channels last": torch.channels_last}
    rivals = {"ANN Studio, from the JPEG": ours}
    for batch in (1, 8, 32):
        rivals |= {
            f"PyTorch, batches of {batch}{n}": lambda b=batch, own=own: in_torch(b, own) for n, own in layouts.items()
        }
    times = np.empty((6, len(rivals)))
    for turn, (place, work) in ((turn, each) for turn in range(len(times)) for each in enumerate(rivals.values())):
        started = process_time()
        work()
        times[turn, place] = (process_time() - started) * 1000 / len(photos)
    medians = np.median(times[1:], 0)
    print("| Features of a photo | CPU ms | Against ours |\n|---|---|---|")
    for name, own in zip(rivals, medians, strict=True):
        print(f"| {name} | {own:.1f} | {own / medians[0]:.1f}× |")
    expected = torch.nn.functional.normalize(in_torch(8, torch.contiguous_format).relu().sqrt()).numpy()
    print(f"\nThe features differ from timm's by at most {abs(ours()[:, :1280] - expected).max():.1g}.")


def ants(clones, room):
    source = clones / "jaddoescad/ants_and_bees"
    print("| Ants and bees | Tries | Right | Lowest | Seconds | CPU seconds |\n|---|---|---|---|---|---|")
    for each, tries in ((None, 3), (10, 10)):
        found = []
        for seed in range(tries):
            folder = source / "train"
            if each:
                paths = folder.glob("*/*.jpg")
                folder = laid_out(room / f"ants {seed}", paths, lambda path: path.parent.name, each, 0, seed) / "train"
            pictures.remembered.forget()
            started, cpu = perf_counter(), process_time()
            share = right(annstudio.train(folder, pretrained=True, seed=seed), source / "val")
            found.append((share, perf_counter() - started, process_time() - cpu))
        (share, seconds, cpu), lowest = np.mean(found, 0), min(found)[0]
        print(
            f"| {each or 'All'} of each | {tries} | {share:.1%} | {lowest:.1%} | {seconds:.1f} | {cpu:.1f} |",
            flush=True,
        )


def choice(clones, room):
    print("| Photos | Chosen | CPU seconds to choose | Pretrained | From scratch |\n|---|---|---|---|---|")
    for number, (name, (repository, pattern, *how)) in enumerate(PHOTOS.items()):
        folder = laid_out(room / f"set {number}", (clones / repository).glob(pattern), *how)
        started, project = process_time(), project_from(folder / "train", pretrained=True)
        chosen = f"{'Pretrained' if project.network.is_pretrained else 'From scratch'} | {process_time() - started:.0f}"
        both = [right(train_project(trial.learning(project, own)).model, folder / "test") for own in (True, False)]
        print(f"| {name} | {chosen} | {both[0]:.1%} | {both[1]:.1%} |", flush=True)


def others(clones, room):
    sets = {name.rstrip("*"): own for name, own in PHOTOS.items() if name != "Hand signs*"}
    sets["Ants and bees"] = "jaddoescad/ants_and_bees", "*/*/*.jpg", lambda path: path.parent.name, 120, 70
    folders = {n: laid_out(room / n, (clones / where).glob(files), *how) for n, (where, files, *how) in sets.items()}
    print("| Photos | Its own | Those of the other sets |\n|---|---|---|")
    for name, folder in folders.items():
        model = train_project(trial.learning(project_from(folder / "train"), True)).model
        shares = {other: (model.predict(own / "test").note != "").mean() for other, own in folders.items()}
        print(f"| {name} | {shares.pop(name):.1%} | {np.mean([*shares.values()]):.0%} |", flush=True)


def flattery(clones, room, tries=12):
    """The two are about level on small sets of Fashion-MNIST's shirts and pullovers, so luck often decides."""
    paths, found = [path for label in "26" for path in (fashion_folder("t10k") / label).iterdir()], []
    for seed in range(tries):
        folder = laid_out(room / f"toss {seed}", paths, lambda path: path.parent.name, 30, 150, seed)
        model = annstudio.train(folder / "train", pretrained=True)
        found.append((model.network.is_pretrained, model.scores["accuracy"], right(model, folder / "test")))
    (share, said, got), error = np.mean(found, 0), np.std([said - got for _, said, got in found]) / tries**0.5
    print("| Tries | Pretrained was chosen | It said | It got | Standard error of the gap |\n|---|---|---|---|---|")
    print(f"| {tries} | {share:.0%} | {said:.1%} | {got:.1%} | {error:.1%} |")


def fashion(clones, room):
    """Where it learns from scratch, the design and so the score are those of the pictures benchmark."""
    print("| Fashion-MNIST | By default | With pretrained=True |\n|---|---|---|")
    for each in (100, None):
        projects = [project_from(fashion_folder("train", each), pretrained=own) for own in (None, True)]
        ways = ["Pretrained" if project.network.is_pretrained else "From scratch" for project in projects]
        print(f"| {len(projects[0].data.frame):,} | {' | '.join(ways)} |", flush=True)


def texts(clones, room):
    sets = {name: make for name, make in text.PACKAGED.items() if "number" not in name}
    for name, (repository, make) in text.CLONED.items():
        if clones and (clones / repository).exists():
            sets[name] = lambda make=make, folder=clones / repository: [
                own.sample(frac=1, random_state=0)[:1500] for own in make(folder)
            ]
    print("| Texts | Words alone | With the network | CPU seconds |\n|---|---|---|---|")
    for name, make in sets.items():
        (learned, new), found = make(), []
        for pretrained in (False, True):
            started, model = process_time(), annstudio.train(learned[["text", "y"]], "y", pretrained=pretrained)
            found.append((model.predict(new)["predicted y"] == new.y).mean())
        print(f"| {name} | {found[0]:.1%} | {found[1]:.1%} | {process_time() - started:.0f} |", flush=True)


def main():
    parts = {part.__name__: part for part in (features, ants, choice, others, flattery, fashion, texts)}
    clones = next((Path(word) for word in sys.argv[1:] if word not in parts), None)
    for release in RELEASES.values():
        download(release)
    warnings.simplefilter("ignore")
    for name in [word for word in sys.argv[1:] if word in parts] or parts:
        if clones or name not in ("ants", "choice", "others"):
            with tempfile.TemporaryDirectory() as room:
                parts[name](clones, Path(room))
            print()


if __name__ == "__main__":
    main()
