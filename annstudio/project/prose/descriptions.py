"""A design in words: for comparing runs, for the search's leaderboard and for the report."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import msgspec.inspect

from annstudio.data.series.plan import Forecasting
from annstudio.network.blocks import rolled
from annstudio.network.layers import Layer
from annstudio.network.network import INPUT, OUTPUT, Block, Network
from annstudio.project.project import Design
from annstudio.training.settings import Settings

NO_LAYERS = "No hidden layer"


def described(design: Design) -> dict[str, str]:
    """Everything that decides how it trains, under the titles that the window uses."""
    network, splitting = design.network, design.splitting
    ways = {"random": "At random", "group": f"By “{splitting.column}”", "time": f"In order of “{splitting.column}”"}
    placing = (*design.forecast.time, *design.forecast.series) if design.forecast else ()
    left_out = [column.name for column in design.columns if column.role == "ignored" and column.name not in placing]
    facts = {
        "Predicts": ", ".join(column.name for column in design.targets) or "Nothing: it finds what is unusual",
        "Columns left out": ", ".join(left_out) or "None",
        "Layers": layers_in_words(network),
        "Start from": design.start.name if design.start else "Random",
        "Ramps per number": str(network.ramps),
        "Scale the numbers": _written(design.scaled, {}),
        "Soften extremes": _written(network.input.softened, {}),
        "Output activation": network.output.summary or "Automatic",
        "Split": "Backtests" if design.forecast else ways[splitting.by],
        **_of_forecast(design.forecast),
    }
    if design.forecast:
        del facts["Ramps per number"], facts["Scale the numbers"], facts["Soften extremes"]
    settings: Any = msgspec.inspect.type_info(Settings)
    for field in settings.fields:
        facts[field.type.extra_json_schema["title"]] = _written(getattr(design.settings, field.name), field.type.extra)
    return facts


def differences(designs: Sequence[Design]) -> dict[str, list[str]]:
    """For each thing that is not the same in all the designs, what it is in each."""
    tables = [described(design) for design in designs]
    columns = [{column.name: column.kind for column in design.inputs} for design in designs]
    rows = {title: [table.get(title, "–") for table in tables] for each in tables for title in each}
    rows |= {
        f"“{name}” read as": [own[name] for own in columns] for name in columns[0] if all(name in c for c in columns)
    }
    return {title: values for title, values in rows.items() if len(set(values)) > 1}


def change_in_words(before: Design, after: Design) -> str:
    """Such as "learning rate 0.007; epochs 500"."""
    changes = differences([before, after]).items()
    return "; ".join(new if title == "Layers" else f"{_in_a_sentence(title)} {new}" for title, (_, new) in changes)


def layers_in_words(network: Network) -> str:
    """The hidden layers in order. One that joins branches names them, and a repeated block is written once."""
    network = rolled(network)
    used = network.upstream(OUTPUT) - {INPUT, OUTPUT}
    parts: dict[Block | int, list[str]] = defaultdict(list)
    for node, sources in network.in_order():
        if node.id in used:
            block = network.block_of(node.id)
            detail = " + ".join(network[id].name for id in sources) if node.layer.joins else node.layer.summary
            parts[block if block and block.repeats > 1 else node.id].append(_layer(node.layer, detail))
    words = (
        f"{part.repeats} rounds of [{' → '.join(layers)}]" if isinstance(part, Block) else layers[0]
        for part, layers in parts.items()
    )
    return " → ".join(words) or NO_LAYERS


def _of_forecast(plan: Forecasting | None) -> dict[str, str]:
    if plan is None:
        return {}
    return {
        "Periods ahead": f"{plan.ahead:,}",
        "Time": (", ".join(plan.time) or "The order of the rows") + f", by the {plan.step}" * bool(plan.step),
        "Series": ", ".join(plan.series) or "One",
        "Known ahead": ", ".join(plan.known) or "None",
        "Window": f"{plan.window:,}" if plan.window else "Automatic",
        "Rows of one period": {"sum": "Added up", "mean": "Averaged"}[plan.combine],
        "A period with no row": plan.gaps.capitalize(),
    }


def _layer(layer: Layer, detail: str) -> str:
    return f"{layer.title} ({detail})" if detail else layer.title


def _written(value: Any, extra: dict[str, Any]) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if value in extra.get("labels", {}):
        return str(extra["labels"][value])
    if isinstance(value, str):
        return value.replace("_", " ").capitalize()
    return f"{100 * value:.3g}%" if extra.get("percent") else f"{value:,}" if isinstance(value, int) else f"{value:g}"


def _in_a_sentence(title: str) -> str:
    return title[0].lower() + title[1:] if title[1].islower() else title
