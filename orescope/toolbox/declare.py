"""Declare a tool: each argument of its `run` has a parameter in the place of a default.

The toolbox, the reference, the translations and the check of arguments all come from that. An
argument must be given unless it has a default here, or its type allows None.
"""

import functools
import importlib
import inspect
import typing
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from . import reading
from .outputs import run_guarded
from .parameters import ABOVE_ZERO, Parameter
from .results import Result

MODEL_FILES = "Orescope models (*.orescope)"
JSON_FILES = "JSON files (*.json)"


@dataclass(frozen=True)
class Tool:
    title: str
    group: str
    help: list[str]  # paragraphs
    parameters: dict[str, Parameter]
    returns: dict[str, Parameter]  # the values of its result


def tool[**P](
    title: str, group: str, **returns: Parameter
) -> Callable[[Callable[P, Result]], Callable[P, Result]]:
    """The function's docstring is the tool's help, and its module's name is the tool's id."""

    def declared(run: Callable[P, Result]) -> Callable[P, Result]:
        signature, parameters = inspect.signature(run), {}
        arguments: list[inspect.Parameter] = []
        for name, each in signature.parameters.items():
            is_optional = type(None) in typing.get_args(each.annotation)
            is_needed = each.default.default is None and not is_optional
            parameters[name] = replace(each.default, is_needed=is_needed)
            # Python lets no bare argument follow one that has a default.
            is_bare = is_needed and all(other.default is each.empty for other in arguments)
            arguments.append(each.replace(default=each.empty if is_bare else each.default.default))
        own = dict(parameters)
        for name, added in (shared := reading.parameters_for(parameters)).items():
            parameters[name] = added
            arguments.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None))
        signature = signature.replace(parameters=arguments)

        @functools.wraps(run)
        def checked(*given: P.args, **named: P.kwargs) -> Result:
            bound = signature.bind(*given, **named).arguments
            values = {
                name: each.checked(name, bound.get(name)) for name, each in parameters.items()
            }
            reading.apply({name: values.pop(name) for name in shared}, parameters, values)
            return run_guarded(run, own, values)

        paragraphs = [" ".join(each.split()) for each in (run.__doc__ or "").split("\n\n")]
        vars(checked).update(
            __signature__=signature, tool=Tool(title, group, paragraphs, parameters, returns)
        )
        return checked

    return declared


def job(name: str) -> Callable[..., Result]:
    """The `run` of the tool that has this id."""
    return importlib.import_module(f"orescope.jobs.{name}").run


def table(label: str, shape: str = "") -> Any:
    return Parameter("table", label, shape=shape)


def tables(label: str, shape: str = "") -> Any:
    return Parameter("table", label, shape=shape, is_list=True)


def field(label: str, parent: str = "input") -> Any:
    return Parameter("field", label, parent=parent)


def fields(label: str, parent: str = "input") -> Any:
    return Parameter("field", label, parent=parent, is_list=True)


def raster(label: str) -> Any:
    return Parameter("raster", label)


def rasters(label: str) -> Any:
    return Parameter("raster", label, is_list=True)


def file(label: str, files: str) -> Any:
    return Parameter("file", label, files=files)


def files(label: str) -> Any:
    return Parameter("file", label, is_list=True)


def folder(label: str) -> Any:
    return Parameter("folder", label)


def crs(label: str) -> Any:
    return Parameter("crs", label)


def extent(label: str) -> Any:
    return Parameter("extent", label)


def point(label: str) -> Any:
    return Parameter("point", label)


def number(
    label: str, default: float | None = None, least: float | None = None, most: float | None = None
) -> Any:
    return Parameter("number", label, default, least, most)


def positive(label: str, default: float | None = None) -> Any:
    return number(label, default, ABOVE_ZERO)


def count(label: str, default: int | None, least: int, most: int | None = None) -> Any:
    return Parameter("count", label, default, least, most)


def choice(label: str, *choices: str) -> Any:
    """The first choice is the default."""
    return Parameter("choice", label, choices[0], choices=choices)


def choices(label: str, *choices: str) -> Any:
    """Any number of them."""
    return Parameter("choice", label, choices=choices, is_list=True)


def flag(label: str, default: bool = False) -> Any:
    return Parameter("flag", label, default)


def text(label: str, default: str | None = None) -> Any:
    return Parameter("text", label, default)


def expression(label: str) -> Any:
    return Parameter("expression", label)


def table_out(label: str, shape: str = "", skipped: bool = False) -> Any:
    return Parameter("table", label, shape=shape, is_output=True, is_skipped=skipped)


def raster_out(label: str, skipped: bool = False) -> Any:
    return Parameter("raster", label, is_output=True, is_skipped=skipped)


def file_out(label: str, files: str) -> Any:
    return Parameter("file", label, files=files, is_output=True)


def folder_out(label: str, skipped: bool = False, series: str = "") -> Any:
    return Parameter("folder", label, series=series, is_output=True, is_skipped=skipped)
