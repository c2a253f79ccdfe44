"""The command line: arguments and printing only."""

import argparse
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from annstudio.console import console
from annstudio.errors import StudioError
from annstudio.pretrained.catalogue import RELEASES
from annstudio.progress import Progress, portion

if TYPE_CHECKING:
    from annstudio.data.table import Choices

_READING = ("sheet", "header_row", "separator", "encoding", "decimal", "date_order", "na_is_category")


def main(arguments: Sequence[str] | None = None) -> int:
    # engine/cores.py cannot keep Apple's BLAS, Accelerate, to one thread. This can, if NumPy has not yet loaded it.
    os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        if len(arguments) <= 1 and not any(word.startswith("-") or word in _COMMANDS for word in arguments):
            from annstudio.ui.app import run

            return run(Path(arguments[0]) if arguments else None)
        with console():
            options = vars(_parser().parse_args(arguments))
            _COMMANDS[options.pop("command")](**options)
    except StudioError as error:
        print(error, file=sys.stderr)
        return 1
    except MemoryError:
        print("There is not enough memory for this. Close other programs, or use less data.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return 130
    return 0


def _inspect(data: Path, **options: Any) -> None:
    from annstudio.data import pictures, reading
    from annstudio.data.description import describe

    with _progress_bar() as progress:
        if pictures.holds_pictures(data):
            description = pictures.describe_pictures(pictures.read_pictures(data, progress=progress))
        else:
            description = describe(reading.read(data, _choices(options), progress))
    print(description)


def _train(data: Path, out: Path, search: float | None, threshold: float | None, notes: str, **options: Any) -> None:
    from tqdm import tqdm

    from annstudio.options import check_threshold, project_from
    from annstudio.project.cautions import remarks
    from annstudio.workflow import obstacle, train_project

    _check_output(out, [".annmodel"], data, options["test"], options["start"])
    choices, outcome = _choices(options), ""
    with _progress_bar() as progress:
        tell = partial(tqdm.write, file=sys.stderr)
        project = project_from(data, choices=choices, progress=portion(progress, 0, 0.1), tell=tell, **options)
        if obstacle(project) is None:  # a refusal should stand alone
            check_threshold(project, threshold)
            for remark in remarks(project):
                tell(remark)
        if search is None:
            run = train_project(project, portion(progress, 0.1, 1))
        else:
            from annstudio.search.search import search_project

            run, outcome = search_project(project, search, portion(progress, 0.1, 1))
    model = (run if threshold is None else run.with_threshold(threshold)).model.with_notes(notes)
    model.save(out)
    _say(outcome, model.verdict, model.task.rule, *model.advice, _scores(model.scores))
    print(f"Saved {out}", _holds(model), sep="\n")


def _predict(model: Path, data: Path, out: Path, csv: str | None) -> None:
    from annstudio.data.dialects import dialect_for
    from annstudio.model.answer_sheet import beside, save_answers, styles_in
    from annstudio.model.model import Model

    _check_output(out, [".csv", ".xlsx"], model, data)
    loaded = Model.load(model)
    with _progress_bar() as progress:
        rows = loaded.read(data, progress=portion(progress, 0, 0.3))
        answers = loaded.answer(rows, portion(progress, 0.3, 0.5))
        sheet = beside(rows.original, answers)
        dialect = dialect_for(csv, local=rows.separator == ";")  # a program that gives commas expects them back
        save_answers(sheet, out, portion(progress, 0.5, 1), styles_in(sheet, loaded.task), dialect)
    for sentence in rows.left_out:
        print(sentence, file=sys.stderr)
    print(f"Saved {len(answers):,} rows in {out}")


def _forecast(model: Path, data: Path, out: Path, csv: str | None) -> None:
    from annstudio.data.dialects import dialect_for
    from annstudio.model.answer_sheet import save_answers
    from annstudio.model.forecast import Forecaster, forecast_of
    from annstudio.model.model import Model

    _check_output(out, [".csv", ".xlsx"], model, data)
    loaded = Model.load(model)
    with _progress_bar() as progress:
        panel = Forecaster.of(loaded).encoder.panel(data, progress=portion(progress, 0, 0.4))
        sheet = forecast_of(loaded, panel, progress=portion(progress, 0.4, 0.7)).table()
        save_answers(sheet, out, portion(progress, 0.7, 1), dialect=dialect_for(csv))
    _say(*dict.fromkeys([*loaded.cautions, *map(str, panel.set_aside)]), f"Saved {len(sheet):,} rows in {out}")


def _check(model: Path, data: Path, against: Path | None) -> None:
    from annstudio.model.model import Model

    models = [Model.load(path) for path in (model, against) if path]
    with _progress_bar() as progress:
        first, *other = (each.check(data, progress=progress) for each in models)
    compared = (first.against(each, (f"“{model}”", f"“{against}”")) for each in other)
    drift = ", ".join(first.drift) or "none"
    _say(str(models[0].provenance), first.verdict, *compared, _scores(first.scores), f"Drift: {drift}")


def _optimise(
    model: Path,
    goal: list[str],
    limits: list[str],
    fixed: list[str],
    total: str | None,
    out: Path | None,
    csv: str | None,
) -> None:
    from annstudio.data.dialects import dialect_for
    from annstudio.model.answer_sheet import save_answers, styles_in
    from annstudio.model.model import Model
    from annstudio.model.optimising import remarks_on

    if out:
        _check_output(out, [".csv", ".xlsx"], model)
    loaded = Model.load(model)
    named, targets = loaded.encoder.named, loaded.task.targets
    by_target = any(each.startswith(f"{target}=") for each in goal for target in targets) or len(goal) > 1
    ranges = {
        name: ends.split(",") if name in named and named[name].discrete else [end or None for end in ends.split("..")]
        for name, ends in _pairs(limits, named).items()
    }
    summed = next(((names.split("+"), sum) for names, sum in _pairs([total] if total else [], ()).items()), None)
    wanted = _pairs(goal, targets) if by_target else goal[0]
    best = loaded.optimise(wanted, limits=ranges, fixed=_pairs(fixed, named), total=summed)
    remarks = map(str, remarks_on(loaded, wanted, best))
    if out:
        save_answers(best, out, styles=styles_in(best, loaded.task), dialect=dialect_for(csv))
    lines = best.set_axis(range(1, len(best) + 1)).T.to_string().splitlines()
    _say(*lines, *remarks, *loaded.cautions, f"Saved {out}" if out else "")


def _pairs(words: list[str], names: Iterable[str]) -> dict[str, Any]:
    """From NAME=VALUE. A name may hold an equals sign too."""
    pairs = {}
    for word in words:
        name = max((name for name in names if word.startswith(f"{name}=")), key=len, default=word.partition("=")[0])
        if name == word:
            raise StudioError(f"Write “{word}” as a name, an equals sign and a value.")
        pairs[name] = word[len(name) + 1 :]
    return pairs


def _export(model: Path, out: Path, weights: bool) -> None:
    from annstudio.export import export, export_weights
    from annstudio.model.model import Model

    _check_output(out, [".xlsx"] if weights else [".onnx", ".xlsx", ".html"], model)
    with _progress_bar() as progress:
        (export_weights if weights else export)(loaded := Model.load(model), out, progress)
    print(f"Saved {out}", _holds(loaded), sep="\n")


def _scores(scores: dict[str, float]) -> str:
    return "Scores: " + ", ".join(f"{name} {score:.4g}" for name, score in scores.items())


def _holds(model: Any) -> str:
    from annstudio.model.traces import traces

    told = "\n  ".join(["It holds no rows. Of each column it tells:", *map(_printable, model.disclosure)])
    return "\n  ".join([f"{told}\nA saved .annmodel also holds:", *kept]) if (kept := traces(model)) else told


def _say(*lines: str) -> None:
    print(*map(_printable, filter(None, lines)), sep="\n")


def _printable(line: str) -> str:
    """So that a column's name cannot steer the terminal."""
    return "".join(c if c.isprintable() else " " for c in line)


_COMMANDS: dict[str, Any] = {
    "inspect": _inspect,
    "train": _train,
    "predict": _predict,
    "forecast": _forecast,
    "check": _check,
    "optimise": _optimise,
    "export": _export,
}


def _choices(options: dict[str, Any]) -> "Choices":
    from annstudio.data.table import Choices

    return Choices(**{name: options.pop(name) for name in _READING})


def _check_output(out: Path, suffixes: list[str], *inputs: Path | None) -> None:
    """Refuses before the work rather than after it."""
    if out.exists() and any(path and path.exists() and out.samefile(path) for path in inputs):
        raise StudioError(f"“{out}” is also an input, and would be overwritten. Choose another name.")
    if out.suffix.lower() not in suffixes:
        raise StudioError(f"The name of the output must end in {' or '.join(suffixes)}.")
    if not out.parent.is_dir():
        raise StudioError(f"There is no folder “{out.parent}” to save in.")


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    """Shown only on a terminal."""
    from tqdm import tqdm

    with tqdm(total=1, disable=None, leave=False, bar_format="{desc} {percentage:3.0f}% |{bar}| {elapsed}") as bar:

        def progress(done: float, doing: str) -> None:
            bar.set_description_str(doing, refresh=False)
            bar.update(done - bar.n)

        yield progress


def _parser() -> argparse.ArgumentParser:
    from importlib import metadata

    parser = argparse.ArgumentParser(
        "annstudio",
        usage=f"annstudio [FILE]\n       annstudio {{{','.join(_COMMANDS)}}} ...",
        description="With no command, opens the window, and FILE in it.",
    )
    parser.add_argument("--version", action="version", version=f"ANN Studio {metadata.version('annstudio')}")
    commands = parser.add_subparsers(dest="command", required=True, prog="annstudio")
    inspect = commands.add_parser("inspect", help="show how a table is read")
    train = commands.add_parser("train", help="train a model on a table, a folder of pictures or a project")
    predict = commands.add_parser("predict", help="answer for new rows or pictures")
    forecast = commands.add_parser("forecast", help="forecast the next periods from a history")
    check = commands.add_parser("check", help="score a model on new rows that hold the true answers")
    optimise = commands.add_parser("optimise", help="find the inputs that best meet a goal")
    export = commands.add_parser("export", help="write a model as ONNX, a workbook or a web page")
    for command in (predict, forecast, check, optimise, export):
        command.add_argument("model", type=Path, help="an .annmodel file")
    for command in (inspect, train, predict, forecast, check):
        command.add_argument("data", type=Path)
    sheet = ".csv or .xlsx"
    for command, kinds in (
        (train, ".annmodel"),
        (predict, sheet),
        (forecast, sheet),
        (export, ".onnx, .xlsx or .html"),
    ):
        command.add_argument("-o", "--out", type=Path, required=True, help=f"the {kinds} file to write")
    for command in (predict, forecast, optimise):
        command.add_argument("--csv", choices=["commas", "semicolons"], help="write 1.5,2.5 or 1,5;2,5 in any locale")
    export.add_argument("--weights", action="store_true", help="write just the weights, as a spreadsheet")
    check.add_argument("--against", type=Path, metavar="MODEL", help="compare it with another model on the same rows")
    train.add_argument("--notes", default="", metavar="TEXT", help="what those who use the model should know")
    _add_goal_options(optimise)
    _add_training_options(train)
    for command in (inspect, train):
        _add_reading_options(command)
    return parser


def _add_goal_options(command: argparse.ArgumentParser) -> None:
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    command.add_argument("--goal", required=True, help="max, min, a number or a class; or TARGET=GOAL", **several)
    command.add_argument("--limits", metavar="COL=LOW..HIGH", help="or COL=A,B for a category", **several)
    command.add_argument("--fixed", metavar="COL=VALUE", help="inputs that cannot be changed", **several)
    command.add_argument("--total", metavar="A+B+C=TOTAL", help="inputs that must add up")
    command.add_argument("-o", "--out", type=Path, help="a .csv or .xlsx file to write the suggestions to")


def _add_reading_options(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("reading a table (each is worked out from the file if it is not given)")
    group.add_argument("--sheet")
    group.add_argument("--header-row", type=int, help="counted from 1; 0 if there is none")
    group.add_argument("--separator", help="one character, or 'aligned'")
    group.add_argument("--encoding")
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
    group.add_argument("--date-order", choices=["dmy", "mdy", "ymd"])
    group.add_argument("--na-is-category", action=argparse.BooleanOptionalAction)


def _add_training_options(command: argparse.ArgumentParser) -> None:
    import msgspec.inspect

    from annstudio.training.settings import Settings

    group = command.add_argument_group("columns and rows")
    for name, help in [
        ("target", "the column or columns to predict"),
        ("ignore", "columns to leave out"),
        ("categories", "columns of numbers that are codes"),
        ("texts", "columns to read as free text, though they look like names or labels"),
        ("numbers", "columns of numbers that are amounts"),
        ("keep", "columns to use as they are, though they would be left out or questioned"),
    ]:
        default: list[str] | None = None if name == "target" else []
        group.add_argument(f"--{name}", nargs="+", action="extend", metavar="COL", default=default, help=help)
    group.add_argument("--unusual", action="store_true", help="predict nothing, and find unusual rows or pictures")
    group.add_argument("--split", choices=["random"], help="score on random rows, whatever the data shows")
    group.add_argument("--group", metavar="COL", help="keep rows that share its value on one side of the split")
    group.add_argument("--time", nargs="+", metavar="COL", help="score on later rows; or the time of a forecast")
    group.add_argument("--test", type=Path, metavar="FILE", help="score on a separate file")

    group = command.add_argument_group("forecasting (all but --ahead are found if they are not given)")
    group.add_argument("--ahead", type=int, metavar="N", help="forecast this many periods")
    group.add_argument("--series", nargs="*", metavar="COL", help="columns that tell the series apart")
    group.add_argument("--known", nargs="*", metavar="COL", help="inputs that are known ahead")
    group.add_argument("--step", help="gather the rows by minute, hour, day, week, month, quarter or year")
    group.add_argument("--combine", choices=["sum", "mean"], help="how to combine the rows of one period")
    group.add_argument("--gaps", choices=["unknown", "zero"], help="what a period with no row means")
    group.add_argument("--window", type=int, metavar="N", help="the past periods that the network sees")

    group = command.add_argument_group("network and training (each is chosen from the data if it is not given)")
    group.add_argument("--hidden", nargs="*", type=_widths, action=_Flatten, metavar="N", help="neurons in each layer")
    group.add_argument("--activation", help="relu, leaky_relu, elu, silu, tanh, sigmoid or linear")
    group.add_argument("--output", help="the last layer's activation: linear, sigmoid, relu or sign")
    group.add_argument("--picture-size", type=int, metavar="PIXELS", help="the longer side that pictures shrink to")
    help = f"use a pretrained network from this folder, or download it: {'; '.join(r.terms for r in RELEASES.values())}"
    group.add_argument("--pretrained", nargs="?", const=True, type=Path, metavar="FOLDER", help=help)
    group.add_argument(
        "--no-pretrained", dest="pretrained", action="store_const", const=False, help="learn from scratch"
    )
    group.add_argument("--start", type=Path, metavar="MODEL", help="start from a saved model's layers and weights")
    group.add_argument(
        "--threshold", type=float, metavar="P", help="answer the second of two classes, or “unusual”, from here up"
    )
    group.add_argument("--search", type=float, metavar="SECONDS", help="look this long for a better design")
    fields: Any = msgspec.inspect.type_info(Settings)
    for field in fields.fields:
        flag, help = "--" + field.name.replace("_", "-"), field.type.extra_json_schema["description"]
        if isinstance(field.default, bool):
            group.add_argument(flag, action=argparse.BooleanOptionalAction, help=help)
        else:
            group.add_argument(flag, type=_value, choices=getattr(field.type.type, "values", None), help=help)


def _value(text: str) -> int | float | str:
    """The settings check their own values, in plain words."""
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return text


def _widths(text: str) -> list[int | float | str]:
    return [_value(width) for width in text.split(",") if width]


class _Flatten(argparse.Action):
    """Lets `64,32` mean the same as `64 32`."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        setattr(namespace, self.dest, [width for widths in values for width in widths])
