"""A model as one web page that works offline. Its scripts and style are in resources/page."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any, BinaryIO

from annstudio.data.pictures.encoder import PictureEncoder
from annstudio.data.pictures.pretrained import PretrainedEncoder
from annstudio.data.reading.cells import quoted
from annstudio.data.table_encoder import TableEncoder
from annstudio.engine.activations import LEAK
from annstudio.engine.graph import Step
from annstudio.engine.normalise import EPSILON
from annstudio.engine.terms import BEND, PART, STEPS, STRAIGHT, Term, translator
from annstudio.errors import StudioError
from annstudio.export import page_pretrained, page_reading
from annstudio.export.page_shell import page_of
from annstudio.facts import fact
from annstudio.model.model import Model
from annstudio.progress import Progress

_SHARED = ("form.css", "network.js", "terms.js", "answer.js")
_PARTS = {
    "table": ("table.html", *page_reading.SCRIPTS, "inputs.js", "table.js", "form.js", "many.js"),
    "pictures": ("pictures.html", "upright.js", "pictures.js"),
}


def write(model: Model, file: BinaryIO, progress: Progress) -> None:
    progress(0, "Exporting")
    data = {"model": _described(model), "spellings": page_reading.spellings()}
    frozen = [f"{name}.js" for name in model.encoder.releases]
    file.write(page_of(model, _purpose(model), (*_SHARED, *frozen, *_PARTS[model.encoder.kind]), data))


def _purpose(model: Model) -> str:
    if not model.task.targets:
        return str(fact("page.finds_rows" if model.encoder.columns else "page.finds_pictures"))
    answers = [answer for answer in model.task.answer_terms if answer.role == "predicted"]
    if answers[1:] or not (labels := [*map(str, answers[0].labels)]):
        return str(fact("page.estimates", targets=quoted(answer.subject for answer in answers)))
    key = "page.chooses" if model.encoder.columns else "page.sorts"
    return str(fact(key, target=answers[0].subject, labels=quoted(labels, 6, "or")))


def _described(model: Model) -> dict[str, Any]:
    terms: list[list[Any]] = []

    def listed(*parts: Any) -> dict[str, int]:
        terms.append(list(parts))
        return {"term": len(terms) - 1}

    refer = translator({step: partial(listed, step) for step in (*STEPS, "cell", "output")})
    chances = [answer.name for answer in model.task.estimate_answers]
    return network_of(model) | {
        "input": _INPUTS[model.encoder.kind](model.encoder, refer),
        "answers": [
            {
                "name": a.name,
                "role": a.role,
                "subject": a.subject,
                "value": refer(a.term),
                "labels": [*map(str, a.labels)],
                "numbered": any(isinstance(label, float) for label in a.labels),
            }
            | {
                "decimals": a.style.decimals,
                "percent": a.style.percent,
                "before": a.style.before,
                "after": a.style.after,
            }
            for a in model.task.answer_terms
        ],
        "targets": {
            target: {
                "rule": part.task.rule,
                "chances": [*zip(part.task.class_names, chances[part.subjects], strict=False)],
            }
            for part in model.task.parts
            for target in part.task.targets or [""]  # the subject of an answer that is about the whole row
        },
        "notes": [(refer(when), words) for when, words in model.notes],
        "familiarity": model.familiarity,
        "strange": model.encoder.strange,
        "terms": terms,
    }


def network_of(model: Model) -> dict[str, Any]:
    """What network.js needs."""
    return {
        "constants": {"LEAK": LEAK, "EPSILON": EPSILON, "STRAIGHT": STRAIGHT, "BEND": BEND},
        "steps": [_step(step) for step in model.graph.steps],
        "members": len(model.weights),
        "weights": model.weights.astype("<f4").tobytes(),
    }


def _step(step: Step) -> dict[str, Any]:
    operation: Any = step.operation
    return {
        **asdict(operation),
        "operation": type(operation).__name__,
        "inputs": [value.index for value in step.inputs],
        "from": tuple(step.inputs[0].shape),
        "to": tuple(step.output.shape),
        "parameters": [(parameter.name, parameter.size) for parameter in step.parameters],
    }


def _picture(encoder: PictureEncoder, refer: Callable[[Term], Any]) -> dict[str, Any]:
    if encoder.format.white not in (0, 2**16 - 1):
        raise StudioError(
            "This model learned from pictures with more shades than a web browser can read. Export it as ONNX instead."
        )
    described = {"shape": tuple(encoder.given_shape), "centre": encoder.centre, "spread": encoder.spread}
    return described | {
        "pretrained": page_pretrained.for_pictures(encoder) if isinstance(encoder, PretrainedEncoder) else None
    }


def _table(encoder: TableEncoder, refer: Callable[[Term], Any]) -> dict[str, Any]:
    return {
        "columns": [*map(page_reading.described, encoder.columns)],
        "PART": PART,
        "pretrained": page_pretrained.for_texts() if encoder.releases else None,
        "plain": [(refer(each.term), each.knots) for each in encoder.plain],
        "oneHot": [(refer(each.term), len(each.names)) for each in encoder.one_hot],
    }


_INPUTS: dict[str, Callable[..., dict[str, Any]]] = {"table": _table, "pictures": _picture}
