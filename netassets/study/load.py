"""From a study file to a Study, or to a message that names the line and the remedy."""

from collections.abc import Callable, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from netassets.core.errors import InputError
from netassets.study.cohorts import CohortEntry
from netassets.study.defaults import DEFAULT_NETWORKS, Shape, fill_in
from netassets.study.document import Document
from netassets.study.model import STUDY_FORMAT, Study

Cohorts = dict[str, CohortEntry]
Locate = Callable[[tuple[str, ...]], str]  # names a setting's place for a message
MOST_FAULTS = 5


def load_study(path: Path, expand: Callable[[Cohorts], Cohorts] = dict) -> Study:
    """Read and validate a study. `expand` turns an entry that holds several cohorts into one entry each."""
    document = Document(path)
    written = {"name": path.resolve().parent.name} | document.content
    if str(written.get("format", "")).isdecimal() and float(written["format"]) > STUDY_FORMAT:
        raise InputError(f"{path} is in study format {written['format']}, which needs a newer netassets.")
    return _validated(written, path.resolve().parent, expand, document.locate)


def study_from_settings(settings: dict[str, Any]) -> Study:
    """A study from its file's keys as Python values. Paths start from the working folder."""
    return _validated(dict(settings), Path.cwd(), dict, _dotted)


def _dotted(place: tuple[str, ...]) -> str:
    """Pydantic adds the member of a union that it tried, such as `constrained-int` or `literal['auto']`."""
    keys = [key for key in place if not key.startswith(("constrained-", "literal["))]
    return ".".join(keys) or "The settings"


def _validated(
    written: dict[str, Any], folder: Path, expand: Callable[[Cohorts], Cohorts], locate: Locate
) -> Study:
    networks = written.get("networks", DEFAULT_NETWORKS)
    written["networks"] = networks = {} if str(networks).lower() in ("false", "no", "off") else networks
    context = {"folder": folder}
    try:
        cohorts = TypeAdapter(Cohorts).validate_python(written.get("cohorts"), context=context)
    except ValidationError:
        cohorts = {}  # named below, beside the study's other faults
    if cohorts:
        written["cohorts"] = cohorts = expand(cohorts)
    shape = Shape(
        cohorts=list(cohorts) or ["cohort"],
        networks=list(networks) if isinstance(networks, dict) else [],
        has_covariates=bool(written.get("covariates")),
    )
    try:
        return Study.model_validate(fill_in(written, shape), context=context)
    except ValidationError as error:
        raise InputError(_explain(error.errors(), locate)) from None


def _explain(faults: list[ErrorDetails], locate: Locate) -> str:
    # A misspelt key also shows as a missing one, and a union reports once for each of its members.
    faults.sort(key=lambda fault: fault["type"] != "extra_forbidden")
    by_place: dict[str, list[str]] = {}
    for fault in faults:
        cause = fault.get("ctx", {}).get("error")
        place = getattr(cause, "place", None) or tuple(map(str, fault["loc"]))
        by_place.setdefault(locate(place), []).append(_problem(fault))
    lines = [f"{place}: {_sentence(problems)}" for place, problems in by_place.items()]
    return "\n".join(lines[:MOST_FAULTS])


def _sentence(problems: list[str]) -> str:
    should = "Input should be "
    if all(problem.startswith(should) for problem in problems):
        wanted = dict.fromkeys(problem.removeprefix(should) for problem in problems)
        return f"This should be {', or '.join(wanted)}."
    problem = next(problem for problem in problems if not problem.startswith(should))
    return problem if problem.endswith(("?", ".")) else f"{problem}."


_WANTED = {
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "float_parsing": "a number, with '.' for decimals",
    "float_type": "a number",
    "string_type": "a single word or name",
    "path_type": "a file's path",
    "bool_parsing": "true or false",
    "dict_type": "entries of the form `key: value`",
    "model_type": "entries of the form `key: value`",
    "too_short": "at least one entry",
}


def _problem(fault: ErrorDetails) -> str:
    key = str(fault["loc"][-1]) if fault["loc"] else ""
    if fault["type"] == "extra_forbidden":
        known = _keys_at(fault["loc"][:-1])
        nearest = get_close_matches(key.lower(), known, n=1, cutoff=0)[0]
        return f"Unknown key `{key}`. Did you mean `{nearest}`? The keys here are: {', '.join(known)}"
    if fault["type"] == "missing":
        return f"`{key}` is missing. Add it"
    if fault["type"] == "less_than_equal":
        return f"The limit is {fault['ctx']['le']:,}. Lower it"
    if fault["type"] in _WANTED:
        return f"Input should be {_WANTED[fault['type']]}"
    return fault["msg"].removeprefix("Value error, ")


def _keys_at(place: tuple[int | str, ...]) -> list[str]:
    section: type[BaseModel] = Study
    named = False  # whether the next step is a name of the user's choosing
    for step in place:
        if not named and step in section.model_fields:
            named = step in ("cohorts", "networks", "experiments")
            section = next(_sections_in(section.model_fields[str(step)].annotation), section)
        else:
            named = False
    return list(section.model_fields)


def _sections_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _sections_in(inner)
