"""Brings the JSON of files that earlier releases saved up to date, in place."""

from typing import Any

Json = dict[str, Any]


def migrate(record: Json, holds: str, version: int) -> None:
    if version == 1:
        _model_from_1(record, set()) if holds == "model" else _project_from_1(record)
    if version <= 2 and holds == "project":
        record["resumes"] = record.pop("lesson", "").replace("8-forecasting", "12-forecasting")


def _project_from_1(project: Json) -> None:
    data = project["data"]
    reading, pictures = data["reading"], data.pop("pictures")
    project |= {"source": "pictures" if pictures else "table", "extras": pictures or {}}
    for table in filter(None, (data, project["test"])):
        table["reading"]["origin"] = table["reading"].pop("source", {})
    clocks = {d["column"] for d in reading.get("decisions", ()) if d["text"].endswith("read as hours: 1:30 is 1.5.")}
    for name in clocks:
        reading.setdefault("formats", {}).setdefault(name, {})["clock"] = True
    for number, run in enumerate(project["runs"]):
        run |= {"id": f"{run['data']}-{number}", "lesson": "", "unknown": 0}
        run["judged_by"] = ["rows", "truth", "estimates", "groups", "linear"]
        _model_from_1(run["model"], clocks)
    for design in (project["design"], *(run["design"] for run in project["runs"])):
        _network_from_1(design["network"])
        design["splitting"]["chosen"] = design["splitting"]["by"] != "random"
        for column in design["columns"]:
            if column["name"] in clocks and column["kind"] == "number":
                column["kind"] = "time"


def _model_from_1(model: Json, clocks: set[str]) -> None:
    encoder, task, findings = model["encoder"], model["task"], model["findings"]
    _network_from_1(model["network"])
    encoder["type"] = encoder["type"] if "format" in encoder else "TableEncoder"
    for column in encoder.get("columns", ()):
        column["format"]["clock"] = clock = column["name"] in clocks
        if column["type"] == "Number":
            column |= {"type": "Time" if clock else column["kind"].title(), "median": column["typical"]}
    if "target" in task:
        task |= {"targets": [task["target"]], "by_hand": task["threshold"] != 0.5}
    else:
        scales = zip(task["centres"], task["spreads"], strict=True)
        task["amounts"] = [{"centre": centre, "spread": spread, "size": spread} for centre, spread in scales]
        for amount, margin in zip(task["amounts"], findings["margins"], strict=False):
            amount["range"] = {"low": {"xs": [0], "ys": [-margin]}, "high": {"xs": [0], "ys": [margin]}}
    findings["judgement"], findings["source"] = [_as_written(findings["verdict"])], _as_written(findings["source"])
    findings["advice"] = list(map(_as_written, findings["advice"]))


def _network_from_1(network: Json) -> None:
    for layer in (node["layer"] for node in network["nodes"]):
        if layer.get("padding") == "same" and layer["kernel"] % 2 == 0:
            layer["padding"] = "even"


def _as_written(text: str) -> Json:
    return {"key": "as.written", "values": {"text": text}}
