"""Checking the workflow's config."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from circakit.errors import InputError
from circakit.rhythms.methods import METHODS

# Of a study's keys, those that only `period` takes, and all that it takes.
ONLY_PERIOD_KEYS = {"wells", "from", "to", "treatment", "interval"}
PERIOD_KEYS = ONLY_PERIOD_KEYS | {
    *("command", "table", "sheet", "by", "reference", "within", "period", "fdr"),
    *("layout", "id", "value", "sep", "worksheet", "layer", "lights_on"),
}
# The same for `clock`.
ONLY_CLOCK_KEYS = {"cohort", "tissue", "model"}
CLOCK_KEYS = ONLY_CLOCK_KEYS | {
    *("command", "table", "sheet", "by", "reference", "method", "species", "hours", "scale"),
    *("zeros", "layout", "id", "value", "sep", "worksheet", "layer", "lights_on"),
}


def check_config(config: Mapping[str, Any], schema_file: Path) -> dict[str, Any]:
    """Return the config as a dict, or raise an InputError that names the keys at fault."""
    settings = dict(config)
    if settings.get("real_data") is False:
        settings["real_data"] = "off"  # YAML reads a bare `off` as false.
    _check_schema(settings, schema_file)
    _check_study_names(settings["studies"])
    for name, study in settings["studies"].items():
        _check_study_keys(name, study)
    return settings


def study_command(study: Mapping[str, Any]) -> str:
    """Say which command analyses a study. One with a sheet of wells is a recording, by default."""
    return study.get("command", "period" if "wells" in study else "detect")


def _check_schema(settings: Mapping[str, Any], schema_file: Path) -> None:
    schema = yaml.safe_load(schema_file.read_bytes())
    study_schema = schema["properties"]["studies"]["additionalProperties"]
    study_schema["properties"]["method"]["enum"] = [*METHODS, "bioclock"]
    errors = Draft202012Validator(schema).iter_errors(settings)
    if faults := [line for error in errors for line in _explain(error)]:
        raise InputError("\n  ".join(["The config is not valid:", *faults]))


def _check_study_names(studies: Mapping[str, Any]) -> None:
    """Refuse two names that differ only in case, since each names a folder."""
    name_of_folder: dict[str, str] = {}
    for name in studies:
        first = name_of_folder.setdefault(name.lower(), name)
        if first != name:
            raise InputError(
                f"studies.{name}: where case is ignored, as on a Mac, it would overwrite {first}. "
                "Rename one."
            )


def _check_study_keys(name: str, study: Mapping[str, Any]) -> None:
    """Refuse a key that belongs to another command."""
    if study_command(study) == "period":
        misplaced = set(study) - PERIOD_KEYS
        cure = "Remove it"
    elif study_command(study) == "clock":
        misplaced = set(study) - CLOCK_KEYS
        cure = "Remove it"
    elif misplaced := set(study) & ONLY_CLOCK_KEYS:
        cure = "Give `command: clock`"
    else:
        misplaced = set(study) & ONLY_PERIOD_KEYS
        cure = "Give `command: period`"
    if misplaced:
        raise InputError(f"studies.{name}.{min(misplaced)}: not a key of this command. {cure}.")
    if "sets" in study and study.get("untimed"):
        raise InputError(
            f"studies.{name}.sets: pathways needs stated times. Remove `sets` or `untimed`."
        )


def _explain(error: ValidationError) -> Iterator[str]:
    """Give a line for each fault in a schema error, with the nearest key to a mistyped one."""
    prefix = "".join(f"{key}." for key in error.absolute_path)
    if error.validator != "additionalProperties":
        yield f"{prefix.rstrip('.') or 'top level'}: {error.message}"
        return
    known = list(error.schema["properties"])
    unknown = [str(key) for key in error.instance if key not in known]
    for key in unknown:
        close = get_close_matches(key, known, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"The keys are: {', '.join(known)}."
        yield f"{prefix}{key}: unknown key. {hint}"
