"""What travels with a model, and what must not."""

import zipfile

import pytest

import annstudio
from annstudio.export import export, workbook
from annstudio.model.traces import traces
from annstudio.project.prose.methods import methods
from tests.insight.planted import labels, noise, trained


@pytest.fixture(autouse=True)
def short_workbooks(monkeypatch):
    monkeypatch.setattr(workbook, "_ROW_COUNTS", (5,))


def leaving(model, folder):
    """The text of each file that a model can be saved as."""
    model.save(folder / "m.annmodel")
    for suffix in (".onnx", ".xlsx", ".html"):
        export(model, folder / f"m{suffix}")
    for path in folder.glob("m.*"):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as packed:
                yield path.suffix, b"".join(map(packed.read, packed.namelist())).decode(errors="ignore")
        else:
            yield path.suffix, path.read_bytes().decode(errors="ignore")


def test_a_leak_has_no_green_tick_anywhere_until_it_is_answered(tmp_path):
    frame, rng = noise(600)
    approved = frame.a + rng.normal(size=600) > 0
    frame = frame.assign(spent=rng.lognormal(size=600) * approved * (rng.random(600) > 0.03), y=labels(approved))
    run = trained(frame)
    texts = dict(leaving(run.model, tmp_path), methods=methods(run))
    texts[".annmodel"] = annstudio.load(tmp_path / "m.annmodel").verdict
    assert run.model.findings.grade != "good"
    assert [name for name, text in texts.items() if "nearly gives" not in text] == []
    assert trained(frame, keep="spent").model.findings.grade == "good"
    assert trained(frame, ignore="spent").model.cautions == []


@pytest.mark.parametrize("rows_each", [3, 12])
def test_names_and_labels_of_a_few_rows_never_leave(tmp_path, rows_each):
    people, rng = noise(80)
    people = people.assign(
        p=[f"Secret{n}x Person" for n in range(80)],
        q=[f"{n} Secret Lane" for n in range(80)],
        team=rng.choice(["Sales", "Works"], 80),
        y=people.a + rng.normal(size=80),
    )
    frame = people.loc[people.index.repeat(rows_each)].reset_index(drop=True)
    frame = frame.assign(b=rng.normal(size=len(frame)), y=frame.y + 0.1 * rng.normal(size=len(frame)))
    frame.loc[: rows_each - 1, "team"] = "Secret chief"
    model = trained(frame).model
    for suffix, text in leaving(model, tmp_path):
        assert "secret" not in text.lower(), suffix
        assert "sales" in text.lower() or suffix == ".onnx"  # which spells a label as a pattern
    assert "team: Sales, Works" in model.disclosure or "team: Works, Sales" in model.disclosure
    assert "each row" in traces(model)[-1]
