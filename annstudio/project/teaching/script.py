"""What a lesson's step says, shows and asks. It is plain data, so a lesson from anyone can be opened safely."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from annstudio.settings import setting

LONGEST_LINE, LONGEST_TEXT, MOST_CHOICES, MOST_BESIDE = 200, 5000, 8, 4
LARGEST = 1e15

Line = Annotated[str, Meta(max_length=LONGEST_LINE)]
Text = Annotated[str, Meta(max_length=LONGEST_TEXT)]
_Amount = Annotated[float, Meta(ge=0, le=LARGEST)]
_Count = Annotated[int, Meta(ge=0, le=10**9)]
_ANY = {None: "Any"}


class Question(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    text: Text = ""
    kind: Literal["choice", "number", "words"] = "choice"  # words are for the teacher to mark
    choices: Annotated[tuple[Line, ...], Meta(max_length=MOST_CHOICES)] = ()
    right: Annotated[int, Meta(ge=0, lt=MOST_CHOICES)] = 0  # the place of the right choice
    number: Annotated[float, Meta(ge=-LARGEST, le=LARGEST)] = 0.0
    within: _Amount = 0.0
    because: Text = ""  # shown once it is answered rightly
    first: bool = False  # it is asked before the step's run, as a prediction

    def is_right(self, answer: str | float) -> bool:
        if isinstance(answer, str):
            return self.kind == "choice" and answer in self.choices[self.right :][:1]
        # In binary, 0.4 − 0.3 is a little more than 0.1.
        return self.kind == "number" and abs(answer - self.number) <= self.within + 1e-9 * max(abs(answer), self.within)


class Goal(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    accuracy: Annotated[
        Annotated[float, Meta(ge=0, le=1)] | None,
        setting("Right, at least", "The accuracy that the finished run must have.", percent=True, labels=_ANY),
    ] = None
    error: Annotated[
        _Amount | None,
        setting("Off by, at most", "The error that the finished run may have, in the target’s units.", labels=_ANY),
    ] = None
    r2: Annotated[
        Annotated[float, Meta(ge=0, le=1)] | None,
        setting("R², at least", "The share of the target’s variation that it must explain.", labels=_ANY),
    ] = None
    neurons: Annotated[
        _Count | None, setting("Neurons, at most", "In all the hidden layers. A filter counts as one.", labels=_ANY)
    ] = None
    layers: Annotated[_Count | None, setting("Layers, at most", "Hidden layers that have neurons.", labels=_ANY)] = None
    weights: Annotated[_Count | None, setting("Weights, at most", "Biases count too.", labels=_ANY)] = None
    epochs: Annotated[
        _Count | None, setting("Epochs, at most", "With 0, the weights must be set by hand.", labels=_ANY)
    ] = None
    inputs: Annotated[
        _Count | None,
        setting(
            "Inputs, at most",
            "With a number here, students may choose any inputs, such as x1².",
            labels={None: "Only these"},
        ),
    ] = None

    @property
    def by_hand(self) -> bool:
        return self.epochs == 0


class Scene(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """How the Build page is laid out. What does not suit the step's data is passed over."""

    view: Line = "neurons"
    phase: Literal["forward", "loss", "backward", "update"] | None = None  # where Follow one row opens
    row: _Count | None = None  # and the row that it follows
    layer: int | None = None  # the id of the selected one


class Script(Scene, frozen=True, kw_only=True):
    title: Line = ""
    text: Text = ""
    control: Line = ""  # the one that it speaks of, which is ringed
    page: Literal["data", "results", "predict"] | None = None  # another that it sends the student to
    trains: bool = True
    # If it does: the run's name unless that is the title, how many earlier runs are drawn with it, and what to see.
    run: Line = ""
    beside: Annotated[int, Meta(ge=0, le=MOST_BESIDE)] = 0
    outcome: Text = ""
    question: Question | None = None
    goal: Goal | None = None

    @property
    def has_run(self) -> bool:
        """Whether its own network is trained as it stands. Under a goal, the student's is."""
        return self.trains and not self.goal
