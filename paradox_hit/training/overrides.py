"""Read `--config_overrides`."""

import json
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from paradox_hit.errors import InputError


def parse_overrides(settings: Iterable[str], config_class: Any) -> dict[str, Any]:
    """Settings such as `d_model=128`, each checked against the type of its field's default."""
    defaults = config_class()
    known = {field.name for field in fields(defaults)}
    overrides = {}
    for setting in settings:
        name, _, text = setting.partition("=")
        if name not in known or not text:
            raise InputError(
                f"{setting!r} sets no field of {config_class.__name__}. Write it as in d_model=128."
            )
        default = getattr(defaults, name)
        try:
            overrides[name] = value = text if isinstance(default, str) else json.loads(text.lower())
        except json.JSONDecodeError:
            raise InputError(f"{setting!r}: {name} takes a number, true, false or null.") from None
        allowed = (int, float) if isinstance(default, float) else type(default)
        if default is not None and not isinstance(value, allowed):
            raise InputError(f"{setting!r}: {name} takes a value such as {json.dumps(default)}.")
    return overrides
