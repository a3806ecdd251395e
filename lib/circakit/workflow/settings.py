"""Checking the workflow's config."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from circakit.errors import InputError
from circakit.rhythms.methods import METHODS

ONLY_PERIOD_KEYS = {"wells", "from", "to", "interval"}
PERIOD_KEYS = ONLY_PERIOD_KEYS | {
    *("command", "table", "sheet", "by", "reference", "period", "fdr"),
    *("layout", "id", "value", "sep", "worksheet"),
}


def checked(config: Mapping[str, Any], schema: Path) -> dict[str, Any]:
    """The config, or an InputError that names every key at fault."""
    settings = dict(config)
    if settings.get("real_data") is False:
        settings["real_data"] = "off"  # YAML reads a bare `off` as false.
    rules = yaml.safe_load(schema.read_bytes())
    study = rules["properties"]["studies"]["additionalProperties"]
    study["properties"]["method"]["enum"] = list(METHODS)
    validator = Draft202012Validator(rules)
    if faults := [line for error in validator.iter_errors(settings) for line in _explain(error)]:
        raise InputError("\n  ".join(["The config is not valid:", *faults]))
    folders: dict[str, str] = {}
    for name, own in settings["studies"].items():
        if (first := folders.setdefault(name.lower(), name)) != name:
            raise InputError(
                f"studies.{name}: where case is ignored, as on a Mac, it would overwrite {first}. "
                "Rename one."
            )
        recording = own.get("command", "period" if "wells" in own else "detect") == "period"
        if foreign := set(own) - PERIOD_KEYS if recording else set(own) & ONLY_PERIOD_KEYS:
            cure = "Remove it" if recording else "Give `command: period`"
            raise InputError(f"studies.{name}.{min(foreign)}: not a key of this command. {cure}.")
    return settings


def _explain(error: ValidationError) -> Iterator[str]:
    place = "".join(f"{key}." for key in error.absolute_path)
    if error.validator != "additionalProperties":
        yield f"{place.rstrip('.') or 'top level'}: {error.message}"
        return
    known = list(error.schema["properties"])
    for key in (str(key) for key in error.instance if key not in known):
        close = get_close_matches(key, known, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"The keys are: {', '.join(known)}."
        yield f"{place}{key}: unknown key. {hint}"
