"""Which views suit each kind of data and of task. A page looks its own view up by the name given here."""

from typing import NamedTuple


class DataViews(NamedTuple):
    examples: str = "rows"  # on the Data, Results and Predict pages
    inside: str = "neurons"  # beside the layers
    first: str = "layers"  # the view that Build opens on
    tabs: tuple[str, ...] = ("reasons", "finder", "splitting")  # of Results, beyond those that all have
    onward: str = "Predict new rows"
    made_up: bool = False  # it is for trying things out, so its settings are in view and its score has no catch
    shapeable: bool = False  # rows can be left out and appended, and columns made
    coached: bool = True  # rows are left out as it learns, so its curves can be judged

    @property
    def on_build(self) -> set[str]:
        """The views that its switch offers."""
        inner = {self.inside, "layer_map", *["landscape"] * (self.inside == "neurons")}
        return {"layers", *(inner if self.inside else ())}


class TaskViews(NamedTuple):
    answers: str  # on the Data, Results and Predict pages, the map and the report
    measures: tuple[str, ...]  # of the learning curves
    curves: str  # their title
    worst: str = ""  # the caption of the worst rows
    poor: str = "no better than guessing"
    goals: tuple[str, ...] = ()  # the scores that a lesson's goal can ask for


DATA_VIEWS = {
    "table": DataViews(tabs=("reasons", "picking", "finder", "splitting"), shapeable=True),
    "unusual rows": DataViews(inside="layer_map", tabs=(), onward="Check new rows", shapeable=True, coached=False),
    "unusual pictures": DataViews("pictures", "filters", tabs=(), onward="Check new pictures", coached=False),
    "toy": DataViews(first="neurons", made_up=True),
    "pictures": DataViews("pictures", "filters", tabs=("finder",), onward="Try new pictures"),
    "series": DataViews("series", "", "forecast", (), "See the forecast", shapeable=True, coached=False),
}
TASK_VIEWS = {
    "classes": TaskViews(
        "classes",
        ("loss", "accuracy"),
        "Learning",
        "The mistakes that it was surest of. Check these rows: their labels may be wrong.",
        goals=("accuracy",),
    ),
    "numbers": TaskViews(
        "numbers",
        ("loss",),
        "Loss",
        "The largest errors come first. They are often slips in the data itself.",
        goals=("error", "r2"),
    ),
    "mixed": TaskViews("", ("loss",), "Loss"),  # each of its parts has answers of its own kind
    "unusual": TaskViews("unusual", ("loss",), "Loss"),
    "forecasts": TaskViews("forecasts", ("loss",), "Loss", poor="no better than repeating the past", goals=("error",)),
}
