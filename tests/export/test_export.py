import re
import zipfile

import numpy as np
import pytest

from annstudio import StudioError
from annstudio.data.encodings import ENCODINGS
from annstudio.engine.activations import FUNCTIONS
from annstudio.engine.folding import _Folded
from annstudio.engine.graph import Operation
from annstudio.engine.pictures import Flatten
from annstudio.engine.terms import STEPS
from annstudio.export import export, formulas, onnx_file, onnx_nodes, onnx_table, workbook, workbook_fields
from annstudio.progress import Cancelled
from annstudio.shipped import RESOURCES
from tests.export import cases


def test_every_exporter_knows_every_operation_and_activation():
    operations = {kind for kind in Operation.__subclasses__() if kind.__module__.startswith("annstudio.")}
    operations -= {_Folded}  # it is never in a model's graph
    in_page = set(re.findall(r"^  (\w+)[:(,]", (RESOURCES / "page" / "network.js").read_text("utf-8"), re.MULTILINE))
    assert set(onnx_file.OPERATIONS) == operations
    assert set(formulas.OPERATIONS) == {Flatten, *(kind for kind in operations if kind.__module__.count(".") == 2)}
    assert set(onnx_file.ACTIVATIONS) == set(formulas.ACTIVATIONS) == set(FUNCTIONS)
    assert in_page >= {*FUNCTIONS, *(kind.__name__ for kind in operations)}


def test_every_exporter_knows_every_step_and_field():
    steps, fields = (
        set(re.findall(r"^  (\w+)[:(]", (RESOURCES / "page" / name).read_text("utf-8"), re.MULTILINE))
        for name in ("terms.js", "table.js")
    )
    assert set(onnx_nodes.STEPS) == set(formulas.STEPS) == set(STEPS) <= steps
    assert (
        set(onnx_table.FIELDS) == {*workbook_fields.FIELDS, "text"} == {e.field for e in ENCODINGS.values()} <= fields
    )


@pytest.mark.parametrize("suffix", [".onnx", ".xlsx", ".html", ".annmodel"])
def test_no_file_holds_training_rows_or_ignored_values(suffix, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "_ROW_COUNTS", (5,))
    model, path = cases.model("classes"), tmp_path / f"model{suffix}"
    model.save(path) if suffix == ".annmodel" else export(model, path)
    held = path.read_bytes()
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as bundle:
            held = b"".join(map(bundle.read, bundle.namelist()))
    assert cases.SECRET.encode() not in held
    cells = cases.table()[cases.FORMULA].dropna()
    spellings = [(str(cell)[:10].encode(), np.float64(cell).tobytes(), np.float32(cell).tobytes()) for cell in cells]
    assert sum(any(spelling in held for spelling in own) for own in spellings) <= 3  # the least, median and greatest


def test_an_unknown_ending_is_refused(tmp_path):
    with pytest.raises(StudioError, match=r"\.onnx, \.xlsx or \.html"):
        export(cases.model("classes"), tmp_path / "model.pdf")


@pytest.mark.parametrize("suffix", [".onnx", ".xlsx", ".html"])
def test_a_cancelled_export_leaves_the_earlier_file(suffix, tmp_path):
    def cancel(done, doing):
        raise Cancelled

    path = tmp_path / f"model{suffix}"
    path.write_text("earlier")
    with pytest.raises(Cancelled):
        export(cases.model("classes"), path, cancel)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
