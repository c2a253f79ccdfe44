"""Whether the 90% ranges and the design search hold up on rows from outside.

python -m tests.benchmarks.honesty [ranges | search] [--seconds 30] [--tables penguins concrete]
"""

import argparse
import time

import numpy as np

import annstudio
from annstudio.options import project_from
from annstudio.project.prose.descriptions import change_in_words
from annstudio.search.search import search_project
from tests.benchmarks.tables import FRESH, TWELVE, classifies, error, folds, load, score


def ranges(entries):
    print("| Table | Outside rows within the 90% range |\n|---|---|")
    shares = []
    for entry in (entry for entry in entries if not classifies(entry)):
        inside = []
        for training, test in folds(entry):
            answers, name = annstudio.train(training, entry.target).predict(test), entry.target
            inside.extend(test[name].between(answers[f"low {name}"], answers[f"high {name}"]))
        shares.append(np.mean(inside))
        print(f"| {entry.name} | {shares[-1]:.1%} |", flush=True)
    print(f"| Mean | {np.mean(shares):.1%} |")


def search(entries, seconds):
    print(f"| Table | Default's error | After {seconds:g} s of search | As it reported | What changed | Seconds |")
    print("|---|---|---|---|---|---|")
    errors = []
    for entry in entries:
        default, found, reported, changed, took = _searched(entry, *next(folds(entry)), seconds)
        errors.append((default, found, reported))
        print(f"| {entry.name} | {default:.4f} | {found:.4f} | {reported:.4f} | {changed} | {took:.0f} |", flush=True)
    print("| Score | " + " | ".join(f"{score(column):.4f}" for column in zip(*errors, strict=True)) + " | | |")


def _searched(entry, training, test, seconds):
    project = project_from(training, entry.target)
    default = error(entry, annstudio.train(training, entry.target).predict(test), test)
    started = time.perf_counter()
    run, _ = search_project(project, seconds)
    took, scores = time.perf_counter() - started, run.model.scores
    reported = 1 - scores["accuracy"] if classifies(entry) else scores["rmse"] / load(entry)[entry.target].std()
    return (
        default,
        error(entry, run.model.predict(test), test),
        reported,
        change_in_words(project.design, run.design),
        took,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["ranges", "search"])
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--tables", nargs="+", choices=[entry.name for entry in TWELVE + FRESH])
    options = parser.parse_args()
    chosen = [entry for entry in TWELVE + FRESH if entry.name in (options.tables or ())]
    if options.part != "search":
        ranges(chosen or TWELVE)
    if options.part != "ranges":
        search(chosen or FRESH, options.seconds)


if __name__ == "__main__":
    main()
