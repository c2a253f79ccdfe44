"""What the default says of a model, against what it then gets on the rows that people would really predict."""

import argparse
import warnings

import numpy as np
import pandas as pd

import annstudio
from annstudio.options import project_from
from annstudio.project.evidence import evidence_in
from annstudio.workflow import train_project
from tests.benchmarks import shapes, tables

MOST_ROWS = 12_000


def line(*cells):
    print(
        "| " + " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )


def heading(*titles):
    print()
    line(*titles)
    print("|---" * len(titles) + "|")


def within(answers, truth):
    return truth.between(answers[f"low {truth.name}"], answers[f"high {truth.name}"])


def is_likely(model, predicted, truth):
    """Whether the true score lies in the stated interval. One for AUC is not checked."""
    stated = model.findings.comparison
    got = np.sqrt(np.mean((predicted - truth) ** 2)) if stated.measure == "rmse" else np.mean(predicted == truth)
    return stated.measure == "auc" or stated.low <= got <= stated.high


def said_and_got(model, test):
    """Accuracy, or else R² against the spread of the rows that it was scored on and of the new ones."""
    (target,) = model.task.targets
    predicted = model.predict(test)[f"predicted {target}"]
    if "accuracy" in model.scores:
        return model.scores["accuracy"], np.mean(predicted == test[target])
    return model.scores["r2"], 1 - np.mean((predicted - test[target]) ** 2) / test[target].var(ddof=0)


def dated(entries):
    """Trained on all but the last tenth."""
    heading("Table", "Split", "Reported error", "True error", "Ratio", "Likely error holds", "Range holds")
    for entry in entries:
        frame = shapes.load(entry).iloc[-MOST_ROWS:]
        later = frame.date >= frame.date.iloc[int(0.9 * len(frame))]
        run = train_project(project_from(frame[~later], entry.target))
        answers, truth = run.model.predict(frame[later]), frame[later][entry.target]
        predicted, scores = answers[f"predicted {entry.target}"], run.model.scores
        if "rmse" in scores:
            said, got = scores["rmse"], float(np.sqrt(np.mean((predicted - truth) ** 2)))
        else:
            said, got = 1 - scores["accuracy"], float(np.mean(predicted != truth))
        holds = f"{within(answers, truth).mean():.0%}" if "rmse" in scores else ""
        likely = "yes" if is_likely(run.model, predicted, truth) else "no"
        line(entry.name, run.design.splitting.by, f"{said:.3g}", f"{got:.3g}", got / said, likely, holds)


def grouped(entries):
    """Each fifth of the subjects is new in turn. The truth is pooled over all five."""
    heading("Table", "Subjects", "Found", "Reported", "True", "Difference", "Likely score holds")
    for entry in entries:
        frame = shapes.load(entry)
        codes, subjects = pd.factorize(frame[entry.marker])
        fifth = np.random.default_rng(0).permutation(len(subjects))[codes] % 5
        projects = [project_from(frame[fifth != k], entry.target) for k in range(5)]
        runs = [*map(train_project, projects)]
        answers = pd.concat(run.model.predict(frame[fifth == k]) for k, run in enumerate(runs))
        predicted, truth = answers[f"predicted {entry.target}"].loc[frame.index], frame[entry.target]
        if "accuracy" in runs[0].model.scores:
            measure, got = "accuracy", np.mean(predicted == truth)
        else:
            measure, got = "r2", 1 - np.mean((predicted - truth) ** 2) / truth.var(ddof=0)
        said = np.mean([run.model.scores[measure] for run in runs])
        found = sum(entry.marker in evidence_in(own.data, own.columns).markers for own in projects)
        likely = sum(is_likely(run.model, predicted, truth) for run in runs)
        line(entry.name, len(subjects), f"{found} of 5", said, got, said - got, f"{likely} of 5")


def copied(entries):
    """Up to 600 training rows, three times over; the score is reported less true, over three folds."""
    heading("Table", "Once", "Pasted", "With 1% jitter", "With an export date")
    for entry in entries:
        found = np.mean([[said_and_got(*each) for each in _copies(entry, *fold)] for fold in tables.folds(entry)], 0)
        line(entry.name, *(f"{said - got:+.2f}" for said, got in found))


def _copies(entry, training, test):
    training, rng = training[:600], np.random.default_rng(0)
    pasted = pd.concat([training] * 3, ignore_index=True)
    measured = [name for name in training.select_dtypes("number") if training[name].nunique() > 12]
    jittered = pasted.assign(
        **{name: pasted[name] + 0.01 * pasted[name].std() * rng.normal(size=len(pasted)) for name in measured}
    )
    days = pd.to_datetime(["2024-01-31", "2024-02-29", "2024-03-31"])
    stamped, test = pasted.assign(exported=days.repeat(len(training))), test.assign(exported=days[-1])
    return [(annstudio.train(own, entry.target), test) for own in (training, pasted, jittered, stamped)]


def skewed(entries):
    """On each third in turn. Fifths are by the predicted value."""
    heading("Table", "Lowest fifth", "2", "3", "4", "Highest fifth", "Ranges that start below 0")
    for entry in entries:
        parts = []
        for training, test in tables.folds(entry):
            answers = annstudio.train(training, entry.target).predict(test)
            fifth = pd.qcut(answers[f"predicted {entry.target}"].rank(method="first"), 5, labels=False)
            below = answers[f"low {entry.target}"] < min(0, training[entry.target].min())
            parts.append(pd.DataFrame({"fifth": fifth, "within": within(answers, test[entry.target]), "below": below}))
        found = pd.concat(parts)
        line(entry.name, *(f"{share:.0%}" for share in found.groupby("fifth").within.mean()), found.below.sum())


def rare(entries):
    heading("Table", "Share of the rare class", "Found", "Answers right", "Times the share", "Reported AUC", "Grade")
    for entry in entries:
        frame = tables.load(entry)
        label, found = frame[entry.target].value_counts().idxmin(), []
        for training, test in tables.folds(entry):
            model = annstudio.train(training, entry.target)
            found.append([test[entry.target] == label, model.predict(test)[f"predicted {entry.target}"] == label])
        wanted, answered = np.hstack(found)
        precision = wanted[answered].mean() if answered.any() else 0.0
        shares = (f"{share:.1%}" for share in (wanted.mean(), answered[wanted].mean(), precision))
        line(entry.name, *shares, precision / wanted.mean(), model.scores["auc"], model.findings.grade)


def notes(entries):
    """The share of ordinary new rows that are called unfamiliar. A gap is noted as such, and is not counted."""
    heading("Table", "Rows with a note")
    for entry in entries:
        found = [annstudio.train(rows, entry.target, epochs=2).predict(new).note for rows, new in tables.folds(entry)]
        line(entry.name, f"{pd.concat(found).str.contains('training|units').mean():.1%}")


PARTS = {
    dated: (shapes.DATED + shapes.DATED_FRESH, shapes.DATED_UNSEEN),
    grouped: (shapes.GROUPED + shapes.GROUPED_FRESH, shapes.GROUPED_UNSEEN),
    copied: (tables.TWELVE + tables.FRESH, shapes.ORDINARY_UNSEEN),
    skewed: (shapes.SKEWED + shapes.SKEWED_FRESH, shapes.SKEWED_UNSEEN),
    rare: (shapes.RARE + shapes.RARE_FRESH, shapes.RARE_UNSEEN),
    notes: (tables.TWELVE + tables.FRESH, shapes.ORDINARY_UNSEEN),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(part.__name__ for part in PARTS))
    parser.add_argument("--only", choices=["known", "unseen"], help="the unseen tables are kept for the end")
    parser.add_argument("--tables", nargs="+", help="their names")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for part, (known, unseen) in PARTS.items():
        if part.__name__ in options.parts or not options.parts:
            entries = known * (options.only != "unseen") + unseen * (options.only != "known")
            part([entry for entry in entries if not options.tables or entry.name in options.tables])
