"""Settings that describe themselves, so that forms, checks and saved files all come from the same fields."""

from typing import Any, TypeVar

import msgspec
import msgspec.inspect

from annstudio.errors import StudioError

Settings = TypeVar("Settings", bound=msgspec.Struct)


def setting(title: str, help: str, *, ge: float | None = None, le: float | None = None, **extra: Any) -> msgspec.Meta:
    """Annotates a field of a Struct.

    `extra` tells a form how to show it: `labels` (words for each choice, or for None), `advanced` (folded away),
    `log` (steps multiply), `percent`, `live` (may change while training runs), `term` (the textbook's, where the
    title is a plain one).
    """
    bounds: dict[str, Any] = {name: bound for name, bound in (("ge", ge), ("le", le)) if bound is not None}
    return msgspec.Meta(title=title, description=help, extra=extra, **bounds)


def changed(settings: Settings, **values: Any) -> Settings:
    """A copy with new values, each checked against its field's type and range."""
    kinds = {field.name: field.type for field in msgspec.structs.fields(settings)}
    return msgspec.structs.replace(settings, **{name: _checked(name, values[name], kinds[name]) for name in values})


def _checked(name: str, value: Any, kind: Any) -> Any:
    try:
        return msgspec.convert(value.item() if hasattr(value, "item") else value, kind)
    except msgspec.ValidationError as error:
        raise StudioError(f"The {name.replace('_', ' ')} cannot be {value!r}. {_allowed(kind)}") from error


def _allowed(kind: Any) -> str:
    info: Any = msgspec.inspect.type_info(kind)
    info = getattr(info, "type", info)
    info = getattr(info, "types", [info])[0]
    if isinstance(info, msgspec.inspect.LiteralType):
        return f"Choose one of: {', '.join(map(str, info.values))}."
    if isinstance(info, msgspec.inspect.IntType | msgspec.inspect.FloatType):
        whole = "whole " if isinstance(info, msgspec.inspect.IntType) else ""
        return f"Give a {whole}number from {info.ge:,.10g} to {info.le:,.10g}."
    return "Give True or False."
