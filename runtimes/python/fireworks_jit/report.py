"""Tells the user what was compiled, and why the rest was not."""

from collections.abc import Collection, Iterable, Mapping
from typing import TypedDict

from .loader import OwnModule
from .regions import Region
from .scopes import Function
from .sites import Site
from .user_numba import dispatchers

_NOT_REACHED = "No warm-up call reached it. Deploy with a --warmup sample that does."
_CALLER_DROPPED = "It was compiled only into a caller, which the interpreter runs faster."


class Skipped(TypedDict):
    name: str
    reason: str


class Report(TypedDict):
    compiled: list[str]
    skipped: list[Skipped]


def write_report(
    modules: Iterable[OwnModule], entry: str, sites: Mapping[Region, Site], helpers: Collection[Function]
) -> Report:
    reasons: dict[str, str] = {}
    for module in modules:
        prefix = "" if module.path == entry else f"{module.name}."
        by_numba = {found.py_func.__qualname__: found for _, found in dispatchers(module)}
        for name, definitions in module.findings.functions.items():
            own = [sites[region] for region in module.findings.regions if region.name == name]
            if name in by_numba:
                reason = "" if by_numba[name].signatures else _NOT_REACHED
            elif any(site.kernel for site in own) or any(node in helpers for node in definitions):
                reason = ""
            elif own:
                # The innermost loop's reason is the one that matters most.
                otherwise = _CALLER_DROPPED if any(site.callers for site in own) else _NOT_REACHED
                reason = next((site.refusal for site in reversed(own) if site.refusal), otherwise)
            else:
                reason = module.findings.refusals[name]
            reasons[prefix + name] = reason
    return {
        "compiled": [name for name, reason in reasons.items() if not reason],
        "skipped": [{"name": name, "reason": reason} for name, reason in reasons.items() if reason],
    }
