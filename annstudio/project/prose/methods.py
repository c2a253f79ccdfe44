"""How a run was made, in the field's own terms, for a paper or for homework."""

from importlib import metadata
from math import isclose

import numpy as np

from annstudio.engine.activations import Activate
from annstudio.facts import fact
from annstudio.network.layers import Decorrelate, Focus, Linear
from annstudio.pretrained.catalogue import RELEASES
from annstudio.project.prose.descriptions import NO_LAYERS, layers_in_words
from annstudio.project.runs import SET_ASIDE, Run
from annstudio.training.optimisers import EPSILON, MOMENTUM, SQUARES
from annstudio.training.settings import Settings

_EPSILON = f"{EPSILON:g}".replace("e-0", "e−")
_OPTIMISERS = {
    "sgd": "gradient descent (SGD, no momentum)",
    "momentum": f"gradient descent (SGD) with momentum {MOMENTUM:g}",
    "rmsprop": f"RMSprop (decay ρ = {SQUARES['rmsprop']:g}, ε = {_EPSILON})",
    "adam": f"Adam (β₁ = {MOMENTUM:g}, β₂ = {SQUARES['adam']:g}, ε = {_EPSILON})",
}
_INTERVALS = {"accuracy": ", by Wilson’s method", "auc": ", from DeLong’s variance"}


def methods(run: Run) -> str:
    """A paragraph each for the network, its training, its validation and the result."""
    paragraphs = _network(run), _training(run), _validation(run), [*_result(run), *run.model.cautions]
    return "\n\n".join(filter(None, (" ".join(filter(None, sentences)) for sentences in paragraphs)))


def parameters_of(run: Run) -> int:
    """The trainable ones of one copy."""
    return sum(each.size for step in run.model.graph.steps for each in step.parameters if each.learned)


def _network(run: Run) -> list[str]:
    model, layers = run.model, layers_in_words(run.model.network)
    targets = ", ".join(f"“{name}”" for name in model.task.targets)
    aim = f"predict {targets}" if targets else f"{model.task.aim}, as an autoencoder,"
    steps = dict.fromkeys(step for column in model.encoder.encodings for step in column.method)
    prepared = "; ".join(steps)
    version = f" {metadata.version('annstudio')}" * bool(model.provenance.made)  # older files do not say
    members, lasts = run.design.settings.members, [part.graph.steps[-1].operation for part in model.parts]
    output = " and ".join(
        dict.fromkeys(
            last.function if isinstance(last, Activate) else "linear" if model.task.head.rebuilt else "softmax"
            for last in lasts
        )
    )
    return [
        f"A neural network was trained with ANN Studio{version} to {aim} from {model.encoder.takes}.",
        *(f"“{name}” was worked out as {formula}." for name, formula in model.encoder.formulas.items()),
        f"{prepared[:1].upper()}{prepared[1:]}." * bool(prepared),
        f"A number had at most {model.network.ramps} ramps, with knots at its quantiles."
        * any("ramps" in step for step in steps),
        "It had no hidden layer." if layers == NO_LAYERS else f"Its hidden layers were: {layers}.",
        *(f"Pretrained stands for {RELEASES[n].credit}, frozen. {RELEASES[n].method}" for n in model.encoder.releases),
        "Focus multiplies each input by a learned factor." * (Focus.title in layers),
        "Linear model is ridge regression or the lasso, solved exactly before the other layers trained, with the "
        "penalty that had the least leave-one-out error on that network's training rows. Where the lasso beat ridge "
        "regression on more inputs than rows, forward selection (risk inflation criterion) was also tried."
        * (Linear.title in layers),
        "Decorrelate gives whitened principal components of those rows." * (Decorrelate.title in layers),
        "Words is that ridge regression, which was fitted before the other layers, and whose weights are not counted "
        "below. Each row's score came from the four of five folds that it was not in." * bool(model.encoder.texts),
        f"Its {output} output layer gave {model.task.head.gives}.",
        f"It had {parameters_of(run):,} trainable parameters.",
        f"The model is an ensemble: the average of {members} such networks." * (members > 1),
        *model.task.method,
        model.task.rule,
    ]


def _training(run: Run) -> list[str]:
    model, settings, position = run.model, run.design.settings, run.state.position
    loss = model.task.loss(model.graph, settings.loss).name
    batches = {
        "mini_batch": f"mini-batches of up to {settings.batch_size:,}",
        "stochastic": "one example a step",
        "full_batch": "full batches",
    }
    cosine = settings.schedule == "cosine" and settings.epochs is not None
    schedule = f" at most (a short linear warm-up, then cosine decay over {settings.epochs or 0:,} epochs)"
    details = {
        f"a learning rate of {settings.learning_rate:g}{schedule * cosine}": True,
        f"decoupled weight decay of {settings.weight_decay:g}{' (AdamW)' * (settings.optimizer == 'adam')}": (
            settings.weight_decay
        ),
        f"an L1 penalty of {settings.l1:g}": settings.l1,
        f"an L2 penalty of {settings.l2:g}": settings.l2,
        "a moving average of the weights": settings.averaging,
        batches[settings.descent]: True,
        "no shuffling": not settings.shuffle,
    }
    listed = ", ".join(detail for detail, applies in details.items() if applies)
    return [
        f"It was trained by {loss} with {_OPTIMISERS[settings.optimizer]}, {listed} and random seed {settings.seed}.",
        "Some of these settings were changed during training; these are their last values." * position.adjusted,
        f"Its weights started from those of “{model.provenance.started}”, where they fitted." * bool(run.design.start),
        "Some starting weights were set by hand." * bool(run.design.weights),
        f"The schedule began again after epoch {position.first_epoch:,}." * bool(cosine and position.first_epoch),
        _stopping(run),
    ]


def _stopping(run: Run) -> str:
    ran = f"Training ran for {run.state.position.epoch:,} epochs{' and was stopped by hand' * (not run.finished)}"
    if not run.kept_epoch:
        return f"{ran}." + " Early stopping kept the starting weights." * (run.kept_epoch == 0)
    which = (
        "the last whose mean validation loss was within half a standard error of the lowest"
        if run.design.settings.members > 1
        else "which had the lowest validation loss"
    )
    return f"{ran}. Early stopping kept the weights of epoch {run.kept_epoch:,.6g}, {which}."


def _validation(run: Run) -> list[str]:
    settings, splitting, source = run.design.settings, run.design.splitting, run.model.findings.source
    grouped = splitting.by == "group"
    way = f"grouped by “{splitting.column}”" if grouped else "stratified by the target, with duplicates kept together"
    way = way if grouped or run.design.targets else "at random"
    groups = len(np.unique(run.evaluation.groups)) if source.key in ("tested.groups", "tested.unseen") else None
    scheme = f"{_scheme(settings, groups)}, {way}"
    beside = (
        f"For {'early stopping' if run.kept_epoch is not None else 'the learning curves'} it used {scheme}."
        * bool(settings.holdout)
    )
    searched = "The design was chosen by an automatic search, from which {} withheld; only rows from there were scored."
    if source.key == "tested.later" or (source == SET_ASIDE and run.design.clock):
        return [
            f"It was scored by rolling-origin validation along “{splitting.column}”: the last 40% of the rows were cut "
            "into up to four periods, and each was predicted by the same design (with at most three networks), trained "
            "on the rows before it. The score pools the latest period and the worst of the others. The final model "
            "was then trained without leaving out any period.",
            beside,
            searched.format("the latest two periods were") * (source == SET_ASIDE),
        ]
    if source.key in ("tested.file", "tested.folder"):
        return ["It was scored on a separate test set, which took no part in training.", beside]
    return [
        f"It was scored by {scheme}." * bool(settings.holdout),
        "Each prediction that was scored came only from networks that had not trained on it (out-of-fold)."
        * bool(settings.holdout and settings.members > 1),
        "The same validation data chose the stopping epoch." * (run.kept_epoch is not None),
        searched.format("a quarter of the data was") * (source == SET_ASIDE),
    ]


def _scheme(settings: Settings, groups: int | None) -> str:
    """`groups` is how many were left out in all, if that is known."""
    members, share = settings.members, f"{100 * settings.holdout:.3g}%"
    if members == 1:
        return f"hold-out validation on {share} of the data"
    if isclose(members * settings.holdout, 1, abs_tol=1e-9):
        if groups and groups < members:
            return f"leave-one-group-out cross-validation, the {members} networks sharing {groups} folds"
        return f"{members}-fold cross-validation, one network to a fold"
    return f"repeated hold-out validation, each of the {members} networks leaving out another {share} of the data"


def _result(run: Run) -> list[str]:
    findings, task = run.model.findings, run.model.task
    found, write = findings.comparison, findings.comparison.written
    score = f"{fact(f'measure.{found.measure}')} of {write(found.score)}"
    rivals = f"{write(found.guess)} for a constant guess"
    if not findings.unseen:
        return [f"Nothing was left out; on its {findings.rows:,} {findings.source} it had {score}, against {rivals}."]
    if named := getattr(task, "rivals", None):
        scores = {"last": found.guess, "season": found.before}
        rivals = " and ".join(f"{write(own)} for “{named[n].lower()}”" for n, own in scores.items() if own is not None)
    elif found.before is not None:
        rivals += f", {write(found.before)} for repeating the latest level"
    if found.linear is not None:
        rivals += f" and {write(found.linear)} for {task.linear_model} on the same split"
    interval = f"95% confidence interval {write(found.low)} to {write(found.high)}{_INTERVALS.get(found.measure, '')}"
    return [
        f"On {findings.rows:,} {findings.source} it had {score} ({interval}), against {rivals}.",
        "Its ranges are 90% prediction intervals, made from its errors on unseen rows."
        * any(answer.role == "low" for answer in task.answer_terms),
        *map(str, task.asides),
    ]
