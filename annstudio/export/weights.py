"""A model's weights on sheets: one sheet for each member, one block for each array."""

from typing import Any, BinaryIO

import numpy as np
from xlsxwriter.utility import quote_sheetname, xl_range_abs

from annstudio.data.encodings.text import Text
from annstudio.data.sheets import EXCEL_COLUMNS, EXCEL_ROWS
from annstudio.data.text.tokens import written
from annstudio.data.workbooks import new_workbook
from annstudio.engine.graph import MADE, Step, Value
from annstudio.engine.operations import Scale
from annstudio.errors import StudioError
from annstudio.model.model import Model
from annstudio.progress import Progress, portion

MOST_WEIGHTS = 3_000_000
_UNITS = {"features": "neuron", "picture": "channel", "sequence": "channel"}
Ranges = dict[str, str]  # where a step's parameters stand, by name; a matrix has "weights" and "biases"


def write(model: Model, file: BinaryIO, progress: Progress) -> None:
    check_size(model)
    with new_workbook(file) as book:
        write_weights(book, model, progress)
        for number, text in enumerate((text for text in model.encoder.texts if text.vocabulary), 1):
            _write_words(book.add_worksheet(f"Words {number}"), book.add_format({"bold": True}), text)


def _write_words(sheet: Any, bold: Any, text: Text) -> None:
    """A score is its bias, plus the sum of size × weight over what a text has, over the root of their squared sizes."""
    sheet.write_row(0, 0, [f"In {text.name}", "Size", *(f"Weight for {score}" for score in text.scores)], bold)
    sheet.write_row(1, 0, ["(bias)", None, *text.biases])
    numbers = np.column_stack([text.size_array, text.weight_array]).tolist()
    for line, (feature, own) in enumerate(zip(text.vocabulary, numbers, strict=True), 2):
        sheet.write_string(line, 0, "…" * (feature[0] != " ") + written(feature) + "…" * (feature[-1] != " "))
        sheet.write_row(line, 1, own)


def check_size(model: Model) -> None:
    shapes = [parameter.shape for step in model.graph.steps for parameter in step.parameters]
    for count, most, what in (
        (model.weights.size, MOST_WEIGHTS, "weights"),
        (max(shape[0] for shape in shapes), EXCEL_COLUMNS - 1, "neurons in one layer"),
        (sum(shape[-1] + 3 for shape in shapes), EXCEL_ROWS, "rows of weights"),
    ):
        if count > most:
            raise too_large(count, most, what)


def too_large(count: int, most: int, what: str) -> StudioError:
    return StudioError(
        f"This model is too large for a spreadsheet: it has {count:,} {what}, and a workbook can take {most:,}. "
        "Export it as a web page or as ONNX, or train a smaller network."
    )


def write_weights(book: Any, model: Model, progress: Progress) -> list[list[Ranges]]:
    """Gives the ranges of each step of each member."""
    bold, members = book.add_format({"bold": True}), len(model.weights)
    return [
        _write_member(
            book.add_worksheet(f"Weights {member + 1}"),
            bold,
            model,
            weights,
            portion(progress, member / members, (member + 1) / members),
        )
        for member, weights in enumerate(model.weights)
    ]


def _write_member(sheet: Any, bold: Any, model: Model, weights: np.ndarray, progress: Progress) -> list[Ranges]:
    def cells(first: int, last: int, width: int) -> str:
        return f"{quote_sheetname(sheet.name)}!{xl_range_abs(first, 1, last, width)}"

    sheet.set_column(0, 0, 36)
    sheet.freeze_panes(0, 1)
    row, places = 0, list[Ranges]()
    for step in model.graph.steps:
        places.append({})
        if not step.parameters:
            continue
        width = step.parameters[0].shape[0]
        for column, heading in enumerate([model.network[step.owner].name, *_output_names(model, step, width)]):
            sheet.write_string(row, column, heading, bold)
        for name, array in step.views(weights).items():
            first, lines = row + 1, np.atleast_2d(array.T)
            names = (
                [*_input_names(model, step.inputs[0], len(lines) - 1), "bias"]
                if array.ndim == 2
                else [_label(step, name)]
            )
            for row, (label, line) in enumerate(zip(names, lines, strict=True), first):
                progress(step.offset / model.graph.size, "Writing the weights")
                sheet.write_string(row, 0, label)
                sheet.write_row(row, 1, line.astype(str).astype(float).tolist())  # float32's own few digits
            if array.ndim == 2:
                places[-1] |= {name: cells(first, row - 1, width), "biases": cells(row, row, width)}
            else:
                places[-1][name] = cells(row, row, width)
        row += 2
    return places


def _label(step: Step, name: str) -> str:
    return f"{name} (each is multiplied by {step.operation.pace:g})" if isinstance(step.operation, Scale) else name


def _output_names(model: Model, step: Step, count: int) -> list[str]:
    if isinstance(step.operation, Scale):
        return _input_names(model, step.inputs[0], count)
    if step.owner == model.graph.steps[-1].owner:
        return list(model.task.head.names)
    return [f"{_UNITS[step.output.shape.kind]} {index + 1}" for index in range(count)]


def _input_names(model: Model, given: Value, count: int) -> list[str]:
    if given.shape.kind != "features":
        return [f"weight {index + 1}" for index in range(count)]
    source = model.network[model.graph.steps[given.index - 1].owner].name
    names = [
        f"from {source}, {index + 1}" if origin == MADE else model.encoder.names[origin]
        for index, origin in enumerate(model.graph.origins(given))
    ]
    return names[-count:]  # an embedding weighs only the labels, which come last
