"""Finds the entry's handler, and tells in which style it is called."""

import importlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from types import ModuleType
from typing import Any, Literal

from .failures import Failure

type Style = Literal["openwhisk", "lambda", "http"]
type Target = Callable[..., Any]

_FUNCTION_NAMES = ("main", "handler", "lambda_handler")
_APP_NAMES = ("app", "application")
_APP_FACTORY = "create_app"
_POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


@dataclass(frozen=True)
class Handler:
    name: str
    target: Target
    style: Style

    @property
    def argument_count(self) -> int:
        """How many of the input and the context it is given."""
        parameters = _positional_parameters(self.target)
        if parameters is None:
            return 2 if self.style == "lambda" else 1
        wanted = len(parameters) if self.style == "lambda" else max(_count_required(parameters), 1)
        return min(wanted, len(parameters), 2)

    @property
    def is_async(self) -> bool:
        return inspect.iscoroutinefunction(self.target) or inspect.iscoroutinefunction(type(self.target).__call__)

    @property
    def is_asgi(self) -> bool:
        return _is_asgi(self.target) or self.is_async


def find_handler(module: ModuleType, entry: str, name: str | None, style: Style | None) -> Handler:
    name = name or _default_name(module, entry, style)
    target = _resolve(module, name)
    if target is None:
        raise Failure("NO_ENTRY", f"{entry} has no handler {name}. {_list_choices(module)}")
    if not callable(target):
        raise Failure(
            "NO_ENTRY", f"The handler {name} in {entry} cannot be called: its type is {type(target).__name__}."
        )
    if name.endswith(_APP_FACTORY) and style in (None, "http") and not _count_required(_positional_parameters(target)):
        return Handler(name, target(), "http")
    return Handler(name, target, style or _detect_style(name, target))


def _default_name(module: ModuleType, entry: str, style: Style | None) -> str:
    members = dict(vars(module))
    apps = [name for name, value in members.items() if _is_web_app(value)]
    app = next((name for name in _APP_NAMES if name in apps), apps[0] if len(apps) == 1 else None)
    functions = [name for name in _FUNCTION_NAMES if callable(members.get(name))]
    # A `main()` with no parameters is usually what runs when the file is a script.
    takers = [name for name in functions if _positional_parameters(members[name]) != []]
    if app is not None:
        takers = [name for name in takers if style != "http" and not _is_view(members[name], members[app])]
    fallbacks = [name for name in (*_APP_NAMES, _APP_FACTORY) if callable(members.get(name))]
    own = _own_functions(module)
    for name in (*takers, app, *fallbacks, *functions, own[0] if len(own) == 1 else None):
        if name is not None:
            return name
    raise Failure("NO_ENTRY", f"{entry} has no main, handler, lambda_handler or web app. {_list_choices(module)}")


def _resolve(module: ModuleType, name: str) -> object:
    """Takes `function`, `object.method`, and `module.function` or `module:app` as Lambda and gunicorn write them."""
    path = name.replace(":", ".").replace("/", ".").split(".")
    found = reduce(lambda owner, part: getattr(owner, part, None), path, module)  # type: ignore[arg-type, return-value]
    if found is not None or len(path) == 1:
        return found
    module_name = ".".join(path[:-1])
    if f".{module.__name__}".endswith(f".{module_name}"):
        return getattr(module, path[-1], None)
    try:
        return getattr(importlib.import_module(module_name), path[-1], None) if all(path) else None
    except ModuleNotFoundError as error:
        if f"{module_name}.".startswith(f"{error.name}."):
            return None
        raise


def _detect_style(name: str, target: Target) -> Style:
    if _is_web_app(target):
        return "http"
    is_main = name.replace(":", ".").rpartition(".")[2] == "main"
    return "openwhisk" if is_main and _count_required(_positional_parameters(target)) < 2 else "lambda"


def _own_functions(module: ModuleType) -> list[str]:
    exported = vars(module).get("__all__")
    return [
        name
        for name, value in vars(module).items()
        if inspect.isfunction(value)
        and (name in exported if exported else value.__module__ == module.__name__ and not name.startswith("_"))
    ]


def _list_choices(module: ModuleType) -> str:
    own = _own_functions(module)
    return f"Choose one with --handler: {', '.join(own[:20])}." if own else "Define main(params) in it."


def _is_web_app(value: object) -> bool:
    return callable(value) and not issubclass(type(value), type) and (_is_wsgi(value) or _is_asgi(value))


def _is_wsgi(target: Target) -> bool:
    names = _parameter_names(target)
    return len(names) == 2 and (names[0] == "environ" or names[1] == "start_response")


def _is_asgi(target: Target) -> bool:
    names = _parameter_names(target)
    return len(names) == 3 and (names[0] == "scope" or names[2] == "send")


def _is_view(function: object, app: object) -> bool:
    flask_views = getattr(app, "view_functions", {}).values()
    starlette_views = (getattr(route, "endpoint", None) for route in getattr(app, "routes", ()))
    return any(view is function for view in (*flask_views, *starlette_views))


def _parameter_names(target: Target) -> list[str]:
    return [parameter.name for parameter in _positional_parameters(target) or ()]


def _count_required(parameters: list[inspect.Parameter] | None) -> int:
    return sum(parameter.default is parameter.empty for parameter in parameters or ())


def _positional_parameters(target: Target) -> list[inspect.Parameter] | None:
    """None if it takes any number, or will not say. A decorator's own signature counts before the one that it wraps."""
    for follow_wrapped in (False, True):
        try:
            parameters = inspect.signature(target, follow_wrapped=follow_wrapped).parameters.values()
        except Exception:  # Proxies such as flask.request raise what they like when inspected.
            continue
        if all(parameter.kind is not parameter.VAR_POSITIONAL for parameter in parameters):
            return [parameter for parameter in parameters if parameter.kind in _POSITIONAL]
    return None
