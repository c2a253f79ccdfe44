"""How a network is trained."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from annstudio.settings import changed, setting

USUAL_RATES = {"sgd": 0.1, "momentum": 0.02, "rmsprop": 0.003, "adam": 0.01}
USUAL_HOLDOUT = 0.2


class Settings(Struct, frozen=True):
    epochs: Annotated[
        Annotated[int, Meta(ge=1, le=10_000_000)] | None,
        setting("Epochs", "How many times the network goes through all the rows.", labels={None: "Until stopped"}),
    ] = 100
    learning_rate: Annotated[
        float,
        setting(
            "Learning rate",
            "The size of each step. Too large and the loss jumps about; too small and it creeps.",
            ge=1e-9,
            le=1e6,
            log=True,
            live=True,
        ),
    ] = USUAL_RATES["adam"]
    optimizer: Annotated[
        Literal["sgd", "momentum", "rmsprop", "adam"],
        setting(
            "Optimiser",
            "How gradients become steps. Adam suits each weight's step to that weight, and is a safe choice.",
            labels={"sgd": "Plain SGD", "momentum": "Momentum", "rmsprop": "RMSprop", "adam": "Adam"},
        ),
    ] = "adam"
    descent: Annotated[
        Literal["mini_batch", "stochastic", "full_batch"],
        setting(
            "Gradient descent",
            "Whether each step learns from a few rows, from one row, or from all of them.",
            labels={"mini_batch": "Mini-batch", "stochastic": "Stochastic", "full_batch": "Full-batch"},
            advanced=True,
            live=True,
        ),
    ] = "mini_batch"
    batch_size: Annotated[
        int, setting("Batch size", "The rows in each mini-batch.", ge=1, le=10_000_000, advanced=True, live=True)
    ] = 32
    schedule: Annotated[
        Literal["constant", "cosine"],
        setting(
            "Rate over time",
            "Slowing down towards the end (a cosine schedule) lets the weights settle.",
            labels={"constant": "Constant", "cosine": "Slow down (cosine)"},
            term="schedule",
            advanced=True,
        ),
    ] = "constant"
    loss: Annotated[
        Literal["automatic", "cross_entropy", "squared_error", "half_squared_error", "absolute_error", "huber"],
        setting(
            "Loss",
            "The measure of error that training lowers. Automatic is cross-entropy for classes, squared error for "
            "numbers and absolute error for forecasts. A few wild targets sway absolute error and Huber less.",
            labels={
                "automatic": "Automatic",
                "cross_entropy": "Cross-entropy",
                "squared_error": "Mean squared error",
                "half_squared_error": "Half squared error",
            },
            advanced=True,
        ),
    ] = "automatic"
    l1: Annotated[
        float,
        setting("L1 regularisation", "Pushes weak weights to zero.", ge=0, le=10, log=True, advanced=True, live=True),
    ] = 0.0
    l2: Annotated[
        float,
        setting("L2 regularisation", "Adds a cost for large weights.", ge=0, le=10, log=True, advanced=True, live=True),
    ] = 0.0
    weight_decay: Annotated[
        float,
        setting(
            "Weight decay",
            "Shrinks every weight a little at each step, whatever the optimiser does.",
            ge=0,
            le=10,
            log=True,
            advanced=True,
            live=True,
        ),
    ] = 0.0
    averaging: Annotated[
        bool,
        setting(
            "Average the weights",
            "Keeps a running average of recent weights, which is steadier.",
            advanced=True,
            term="moving average",
        ),
    ] = False
    early_stopping: Annotated[
        bool,
        setting(
            "Early stopping",
            "Keeps the epoch that did best on the rows left out, and stops when that no longer improves.",
            advanced=True,
        ),
    ] = True
    members: Annotated[
        int,
        setting(
            "Copies",
            "Trains several copies of the network, each leaving out other rows. Their average is the model.",
            ge=1,
            le=64,
            term="ensemble size",
            advanced=True,
        ),
    ] = 1
    holdout: Annotated[
        float,
        setting(
            "Rows left out",
            "The share of rows that each copy never trains on (validation), so that its score is honest.",
            ge=0,
            le=0.9,
            percent=True,
            term="validation share",
            advanced=True,
        ),
    ] = USUAL_HOLDOUT
    seed: Annotated[
        int, setting("Seed", "The same seed gives the same result again.", ge=0, le=2**31 - 1, advanced=True)
    ] = 0
    shuffle: Annotated[
        bool,
        setting(
            "Shuffle the rows",
            "Takes the rows in a new order in each epoch. Otherwise they go in order, as in a worked example.",
            advanced=True,
        ),
    ] = True

    def batch(self, rows: int) -> int:
        """The rows in each step, when there are this many to train on."""
        return min(rows, {"mini_batch": self.batch_size, "stochastic": 1, "full_batch": rows}[self.descent])

    def updated(self, **values: Any) -> "Settings":
        """With checked new values. Unless they are given too, the learning rate follows the optimiser, and copies
        that took turns to leave out every row still do.
        """
        settings = changed(self, **values)
        if settings.members != self.members and "holdout" not in values and self.holdout == 1 / self.members:
            settings = changed(settings, holdout=1 / settings.members if settings.members > 2 else USUAL_HOLDOUT)
        if settings.optimizer != self.optimizer and "learning_rate" not in values:
            return changed(settings, learning_rate=USUAL_RATES[settings.optimizer])
        return settings
