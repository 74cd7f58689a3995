"""Options whose values are written as in a study file."""

from typing import Any

import yaml

from netassets.core.errors import InputError


def mapping(option: str, text: str | None) -> dict[str, Any] | None:
    """An option that is written as in a study file, with or without its braces."""
    if text is None:
        return None
    try:
        found = yaml.safe_load(text if text.lstrip().startswith("{") else f"{{{text}}}")
    except yaml.YAMLError:
        found = None
    if not isinstance(found, dict) or any(found[key] is None and {":", "="} & set(str(key)) for key in found):
        raise InputError(
            f"Cannot read {option} {text}. Write it as in a study file: '{{key: value, other: value}}'."
        )
    return found
