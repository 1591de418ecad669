"""Turns what a user typed into settings, or into a message that says what to change."""

import difflib
from collections.abc import Mapping
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from drivers.errors import InputError
from drivers.settings import Settings

OPTIONS = {
    "rate_hz": "--rate",
    "duration_s": "--duration",
    "frame_rate_hz": "--fps",
    "worm_id": "--worm",
    "faults": "--fault",
}


def checked[S: Settings](model: type[S], values: Mapping[str, Any], source: str = "") -> S:
    """`source` names the file that the values came from; without one, they were options."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # A misspelt key also makes the right one go missing, so the spelling comes first.
        first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        message = _explain(model, first, is_option=not source)
        raise InputError(f"{source}: {message}" if source else message) from None


def changed[S: Settings](settings: S, **changes: Any) -> S:
    """A validated copy. None leaves a value as it is."""
    values = {key: getattr(settings, key) for key in settings.model_fields_set}
    return checked(type(settings), values | {key: new for key, new in changes.items() if new is not None})


def _explain(model: type[Settings], problem: ErrorDetails, is_option: bool) -> str:
    names = [part for part in problem["loc"] if isinstance(part, str)]
    *tables, key = names or [""]
    where = f"[{'.'.join(tables)}] {key}" if tables else key
    if is_option:
        where = OPTIONS.get(key, f"--{key.replace('_', '-')}")
    reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
    match problem["type"]:
        case "extra_forbidden":
            return f"{where} is not a setting. {_suggest(model, tables, key)}"
        case "missing" if isinstance(problem["loc"][-1], str):
            return f"{where} is missing. Add it."
        case "missing" | "too_long" | "tuple_type":
            return f"{where} has the wrong number of values. Write them as a list, such as [1, 2]."
        case "model_type":
            return f"{where} must be a table. Start it with a line that reads [{'.'.join(names)}]."
        case _ if isinstance(problem["input"], dict):
            return f"in [{'.'.join(names)}], {reason}."
        case _:
            return f"{where} cannot be {problem['input']!r:.80}: {reason}."


def _suggest(model: type[Settings], tables: list[str], key: str) -> str:
    if homes := [name for name, table in _tables(model).items() if key in table.model_fields]:
        return f"It belongs under {' or '.join(f'[{home}]' for home in homes)}."
    for name in tables:
        model = _tables(model)[name]
    nearest = difflib.get_close_matches(key, model.model_fields, n=1, cutoff=0)[0]
    return f"Did you mean {nearest}?"


def _tables(model: type[Settings]) -> dict[str, type[Settings]]:
    return {
        name: kind
        for name, field in model.model_fields.items()
        for kind in (field.annotation, *get_args(field.annotation))
        if isinstance(kind, type) and issubclass(kind, Settings)
    }
