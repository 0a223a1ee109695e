"""Turns Python's values into the keys of a scenario."""

import json
import numbers
import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

FilePath = str | os.PathLike[str]
Settings = Mapping[str, object]


class Source(NamedTuple):
    """Where a scenario comes from: its text, or files. With neither it is the built-in ecosystem."""

    text: str | None
    files: list[FilePath]
    assignments: list[str]
    seed: int | None


def toml(value: object) -> str:
    """A value as TOML, on one line. A key of a table whose value is None is left out."""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    if isinstance(value, Mapping):
        pairs = (f"{toml(str(key))} = {toml(item)}" for key, item in value.items() if item is not None)
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, Iterable):
        return f"[{', '.join(map(toml, value))}]"
    raise TypeError(f"{value!r} is no number, text, list or dictionary")


def assignments(settings: Settings | None, prefix: str = "") -> list[str]:
    """Each as `KEY=VALUE`. A dictionary within the dictionary adds to the key."""
    if settings is not None and not isinstance(settings, Mapping):
        raise TypeError(f'settings must be a dictionary such as {{"sun.energy": 20}}, not {settings!r}')
    lines = []
    for key, value in (settings or {}).items():
        if isinstance(value, Mapping):
            lines += assignments(value, f"{prefix}{key}.")
        elif value is not None:
            lines.append(f"{prefix}{key}={toml(value)}")
    return lines


def count(name: str, value: object, least: int = 0, most: int = 2**63 - 1) -> int:
    """A whole number within limits, or an exception that names the argument."""
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if not least <= int(value) <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {value}")
    return int(value)


def optional_count(name: str, value: object) -> int | None:
    return None if value is None else count(name, value)


def source(scenario: FilePath | Iterable[FilePath] | None, seed: int | None, settings: Settings | None) -> Source:
    """Text is a scenario itself if it has a line end or an equals sign, and no file has that name."""
    rest = assignments(settings), optional_count("seed", seed)
    if isinstance(scenario, str) and (
        not scenario or "\n" in scenario or "=" in scenario and not os.path.exists(scenario)
    ):
        return Source(scenario, [], *rest)
    if isinstance(scenario, str | os.PathLike):
        return Source(None, [scenario], *rest)
    return Source(None, list(scenario or []), *rest)
