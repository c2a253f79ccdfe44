"""A run's report: one web page that needs nothing else, or a PDF. It lists no rows of the data."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from html import escape

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from annstudio.data.shaping.shaped import shaping_of
from annstudio.export.equation import MOST_WEIGHTS, Equation, equation_of
from annstudio.insight.explanations import Importance
from annstudio.insight.words import strongest
from annstudio.model.model import ends_of
from annstudio.progress import Progress, portion
from annstudio.project.panels import panel_of_run
from annstudio.project.project import Project
from annstudio.project.prose.descriptions import described
from annstudio.project.prose.methods import methods, parameters_of
from annstudio.project.prose.statistics import Statistics, statistics
from annstudio.project.recipe import spectrum_in
from annstudio.project.runs import Run
from annstudio.scoring.evaluation import Evaluation
from annstudio.tasks.classes import Classes
from annstudio.tasks.forecasts import Forecasts
from annstudio.tasks.numbers import Numbers
from annstudio.ui import theme
from annstudio.ui.canvas import network_picture
from annstudio.ui.desktop import dialogs
from annstudio.ui.kinds import TASK_VIEWS
from annstudio.ui.pages.results import drawings, forecast_drawings, words
from annstudio.ui.pages.results.chart import Chart
from annstudio.ui.pages.results.drawings import Cells, Drawing
from annstudio.ui.pages.results.lesson_report import lesson_parts
from annstudio.ui.pages.results.ranking import Ranking, ranking_drawing
from annstudio.ui.pages.results.responses import Responses, responses
from annstudio.ui.pages.results.spectra import importance_drawing
from annstudio.ui.pages.results.typesetting import (
    KINDS,
    Image,
    Parts,
    figures,
    heading,
    image,
    paragraph,
    table,
    write_report,
)
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import counted
from annstudio.ui.widgets.bars import Bar, Bars
from annstudio.workflow import importances_of

_CHART, _SMALL_CHART = QSize(540, 250), QSize(325, 225)
_MOST_CLASSES, _MOST_TARGETS, _MOST_COLUMNS = 12, 4, 60

Tables = list[tuple[str, str, Cells]]  # title, caption, cells


@dataclass(frozen=True)
class Contents:
    """All of a report that takes time to work out."""

    run: Run
    data: Cells
    statistics: Statistics | None
    tables: Tables
    drawings: list[Drawing]
    importances: list[Importance]
    responses: Responses | None
    equation: Equation | None

    @property
    def title(self) -> str:
        model = self.run.model
        return f"Predicting {', '.join(model.task.targets)}" if model.task.targets else model.question


def save_report(document: Document, parent: QWidget) -> None:
    project, run = document.project, document.run
    if not (
        project and run and (path := dialogs.file_to_save(parent, "Save report", f"{document.name} report", KINDS))
    ):
        return

    def write(contents: Contents) -> None:
        write_report(document, path, contents.title, [*lesson_parts(project, document.runs), *parts_of(contents)])

    document.work("Preparing the report", partial(contents_of, project, run), write)


def _of_classes(task: Classes, judged: Evaluation) -> tuple[Tables, list[Drawing]]:
    counts = task.confusion(judged)
    tables = [("Class by class", drawings.CLASSES_CAPTION, drawings.class_cells(task, counts))]
    if len(counts) <= _MOST_CLASSES:
        tables.append(("Confusion matrix", drawings.CONFUSION_CAPTION, _confusion_cells(task.classes, counts)))
    return tables, drawings.class_drawings(task, judged, 1) if len(counts) == 2 else []


def _of_numbers(task: Numbers, judged: Evaluation) -> tuple[Tables, list[Drawing]]:
    shown = range(min(len(task.targets), _MOST_TARGETS))
    drawn = [one for which in shown for one in drawings.number_drawings(task, judged, which)]
    return [("How far off it is", drawings.ERRORS_CAPTION, drawings.error_cells(task, judged))], drawn


def _of_forecasts(task: Forecasts, judged: Evaluation) -> tuple[Tables, list[Drawing]]:
    errors = ("How far off it is", forecast_drawings.ERRORS_CAPTION, forecast_drawings.error_cells(task))
    return [errors], [forecast_drawings.errors_drawing(task)]


_RESULTS: dict[str, Callable[..., tuple[Tables, list[Drawing]]]] = {
    "classes": _of_classes,
    "numbers": _of_numbers,
    "forecasts": _of_forecasts,
    "unusual": lambda task, judged: ([], [ranking_drawing(task, judged)]),
}


def contents_of(project: Project, run: Run, progress: Progress) -> Contents:
    model, same_data = run.model, run.has_data_of(project)
    tables, drawn, parts = Tables(), list[Drawing](), run.parts[:_MOST_TARGETS]
    for part in parts:
        task, whose = part.model.task, "" if part is run else f": {part.model.task.targets[0]}"
        listed, charts = _RESULTS[TASK_VIEWS[task.kind].answers](task, part.evaluation)
        tables += [(title + whose, caption, cells) for title, caption, cells in listed]
        drawn += [replace(chart, title=chart.title + whose) for chart in charts]
    if panel := panel_of_run(project, run):
        drawn += forecast_drawings.report_drawings(run, panel)
    summary = statistics(project, run, portion(progress, 0, 0.2)) if same_data and not panel else None
    if not model.task.targets:
        tables += _odd_columns(project, run) if same_data and model.encoder.columns else []
        return Contents(run, _data_cells(project if same_data else None, run), summary, tables, drawn, [], None, None)
    ranked = importances_of(project, run, portion(progress, 0.2, 1)) if same_data and model.encoder.columns else []
    if ranked and (curve := spectrum_in(project.data, run.design.columns)):
        drawn.append(importance_drawing(ranked, curve))
    names = [one.column for one in ranked] or list(model.encoder.named)
    names = [name for name in names if model.encoder.named[name].field != "text"]
    data, curves = _data_cells(project if same_data else None, run), responses(model, names) if names else None
    return Contents(run, data, summary, tables, drawn, ranked, curves, equation_of(model))


def _odd_columns(project: Project, run: Run) -> Tables:
    counts = Counter(name for names in Ranking.of(run, project.data).unusual for name in names)
    cells = [["Column", "Unusual rows"], *([name, f"{count:,}"] for name, count in counts.most_common(_MOST_COLUMNS))]
    return [("What stands out", "How often each column is among a row’s oddest cells.", cells)] if counts else []


def parts_of(contents: Contents) -> Parts:
    """It paints, so call it on the window's thread."""
    run = contents.run
    model, findings = run.model, run.model.findings
    with theme.on_paper():
        network = network_picture(model.network, ends_of(model.encoder, model.task), columns=len(model.encoder.columns))
    parts: Parts = [
        f"<h1>{escape(contents.title)}</h1>",
        paragraph(f"{run.name or 'A report from ANN Studio'}. {model.provenance}".strip(". ") + ".", "note"),
        *map(paragraph, (model.provenance.notes, model.verdict, *model.advice)),
        *_bars(drawings.MEASURES[findings.comparison.measure], "", drawings.comparison_bars(model)),
        "<h2>The data</h2>",
        table(contents.data),
        *_statistics(contents.statistics),
        "<h2>The network</h2>",
        *figures([image(network)]),
        table([["Setting", "Value"], *map(list, described(run.design).items())]),
        *_chart(drawings.learning_drawing(run)),
        "<h2>The results</h2>",
        *(heading(name, caption) + table(cells, 1) for name, caption, cells in contents.tables),
        *(part for drawing in contents.drawings for part in _chart(drawing)),
    ]
    if contents.importances:
        parts += _bars("What it leans on", drawings.IMPORTANCE_CAPTION, drawings.importance_bars(contents.importances))
    for text in (text for text in model.encoder.texts if text.vocabulary):
        lines = [[side.title, ", ".join(strongest(text, side, 10))] for side in words.all_sides(model)[:_MOST_CLASSES]]
        title = f"Words in “{text.name}” that push the answer"
        parts.append(heading(title, words.CAPTION) + table([["Push", "Words"], *lines], 2))
    if found := contents.responses:
        parts += [
            heading("Response curves", found.caption),
            *figures([_drawn(d, _SMALL_CHART) for d in found.drawings], 2),
        ]
        parts += [table(cells, 1) + "<p></p>" for cells in found.tables]
    return [*parts, "<h2>Methods</h2>", *map(paragraph, methods(run).split("\n\n")), *_equation(contents)]


def _statistics(found: Statistics | None) -> Parts:
    if not found:
        return []
    caption = f"Of the {counted(found.rows, 'example')} used for training and validation."
    caption += " SD is the sample standard deviation, and Q1 and Q3 are the quartiles." * (len(found.amounts) > 1)
    caption += f" Columns left off this list: {found.left_off:,}." * bool(found.left_off)
    tables = [table(cells, words) for cells, words in ((found.amounts, 1), (found.labels, 2)) if len(cells) > 1]
    return [heading("Descriptive statistics", caption), "<p></p>".join(tables)]


def _equation(contents: Contents) -> Parts:
    equation, model = contents.equation, contents.run.model
    if not equation:
        why = (
            f"A network of Dense layers with up to about {MOST_WEIGHTS:,} weights is written out here. This one has "
            f"{parameters_of(contents.run) * len(model.weights):,}, counting all its copies. For an equation, train "
            "one with a few neurons, with Ramps per number at 0 (on the Input layer), and with fewer Copies."
        )
        return (
            ["<h2>The equation</h2>", paragraph(why, "note")]
            if model.task.targets and model.encoder.columns and not model.encoder.texts
            else []
        )
    how = "In order, these lines give the model’s own answers, to about five digits. A missing number is nan."
    choice = model.task.rule or "The answer is the likeliest class." * any(a.labels for a in model.task.answer_terms)
    parts: Parts = ["<h2>The equation</h2>", paragraph(f"{how} {choice}".strip())]
    parts.append(table([["Symbol", "Meaning"], *map(list, (equation.given | equation.found).items())]))
    for title, lines in equation.parts.items():
        parts += [heading(title), *(paragraph(line, "line") for line in lines)]
    return parts


def _data_cells(project: Project | None, run: Run) -> Cells:
    findings = run.model.findings
    inputs = [column.name for column in run.model.encoder.columns]
    more = f" and {len(inputs) - _MOST_COLUMNS:,} more" if len(inputs) > _MOST_COLUMNS else ""
    cells = [
        ["Data", f"{project.data.name}, {len(project.data.frame):,} rows" if project else "No longer in the project"]
    ]
    if project:
        shaping = shaping_of(project.data)
        rules = [f"Where {rule.in_words(shaping.whole)}" for rule in shaping.ruled_out]
        chosen = [f"{len(shaping.chosen):,} chosen by hand"] * bool(len(shaping.chosen))
        steps = {
            "Appended": [file.table.name for file in shaping.files[1:]],
            "Rows left out beforehand": rules + chosen,
        }
        cells += [[title, "; ".join(own)] for title, own in steps.items() if own]
    others = [run.model.encoder.takes, *(column.name for column in run.model.encoder.encodings)]
    cells.append(["Inputs", ", ".join(inputs[:_MOST_COLUMNS] or others) + more])
    return [
        [],
        *cells,
        ["Predicts", described(run.design)["Predicts"]],
        ["Scored on", f"{findings.rows:,} {findings.source}"],
    ]


def _confusion_cells(classes: Sequence[object], counts: np.ndarray) -> Cells:
    lines = [[f"Is {name}", *(f"{count:,}" for count in line)] for name, line in zip(classes, counts, strict=True)]
    return [["", *(f"Said {name}" for name in classes)], *lines]


def _chart(drawing: Drawing) -> Parts:
    return [heading(drawing.title, drawing.caption), *figures([_drawn(drawing, _CHART)])] if drawing.series else []


def _drawn(drawing: Drawing, size: QSize) -> Image:
    chart = Chart()
    chart.set_drawing(drawing)
    chart.deleteLater()
    return image(chart.picture(), size)


def _bars(title: str, caption: str, bars: Sequence[Bar]) -> Parts:
    widget = Bars()
    widget.set_bars(bars)
    widget.deleteLater()
    return [heading(title, caption), *figures([image(replace(widget.picture(), name=widget.accessibleDescription()))])]
