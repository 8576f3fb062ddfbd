"""Counts how often a sample enters each region, and how many passes the region's loops then make.

Race (race.py) needs a sample that runs after compiling. These counts need none, so they can travel in a profile to a
process that only compiles. They are counts and not times, so a slow or busy machine reaches the same verdict.
"""

import ast
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from types import CodeType
from typing import NamedTuple

from .regions import Region
from .scopes import walk_all

# The debugger, coverage and the profiler have the numbers below this one, and the guest agent has the next.
_TOOL = 3
_TOOL_NAME = "fireworks_jit"
# Counting slows a loop many times over, so it ends here, and the region is then known to be worth compiling.
_MAX_PASSES = 20_000
# With fewer entries in a sample, all that a kernel could lose is too little to matter.
_MANY_ENTRIES = 1000
# A kernel wins on a single pass through more operations than this.
_FEW_OPERATIONS = 8
_OPERATIONS = (ast.BinOp, ast.AugAssign, ast.Compare, ast.Call, ast.Subscript)


class Tally(NamedTuple):
    """What one region did in one sample. `passes` is None if they were too many to count, or could not be counted."""

    entries: int
    passes: int | None


def does_almost_nothing(region: Region, tallies: Iterable[Tally]) -> bool:
    """Whether the region is small, is entered very often, and makes no more than one pass for each entry on average."""
    spare_passes = 0
    most_entries = 0
    for entries, passes in tallies:
        if passes is None:
            return False
        spare_passes += entries - passes
        most_entries = max(most_entries, entries)
    operations = sum(isinstance(node, _OPERATIONS) for node in walk_all(region.body))
    return most_entries >= _MANY_ENTRIES and spare_passes >= 0 and operations <= _FEW_OPERATIONS


@dataclass
class _Count:
    # The offsets of the instructions that belong to the region, in each code object that has some.
    offsets: dict[CodeType, set[int]] = field(default_factory=dict)
    passes: int = 0


def _find_instructions(code: CodeType, region: Region, found: dict[CodeType, set[int]]) -> None:
    """A generator expression has a code object of its own, so this looks into those as well."""
    lines = range(region.node.lineno, (region.node.end_lineno or region.node.lineno) + 1)
    offsets = {offset for start, end, line in code.co_lines() if line in lines for offset in range(start, end, 2)}
    if offsets:
        found[code] = offsets
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            _find_instructions(constant, region, found)


class PassCounter:
    """Counts backward jumps through `sys.monitoring`, of which it holds a tool only until the sample ends."""

    def __init__(self) -> None:
        self._counts: dict[Region, _Count] = {}
        # The counts that are still running in each code object, by its id, because hashing a code object is slow.
        # The tuples are replaced and never changed, because any thread may be reading one.
        self._running: dict[int, tuple[tuple[_Count, set[int]], ...]] = {}

    def start(self, region: Region, code: CodeType) -> None:
        """`code` is that of the function that holds the region."""
        monitoring = sys.monitoring
        if not self._counts:
            try:
                monitoring.use_tool_id(_TOOL, _TOOL_NAME)
            except ValueError:
                # Something else has the tool. A region that has no count is compiled.
                return
            monitoring.register_callback(_TOOL, monitoring.events.JUMP, self._on_jump)
        count = _Count()
        self._counts[region] = count
        _find_instructions(code, region, count.offsets)
        for inner, offsets in count.offsets.items():
            self._running[id(inner)] = (*self._running.get(id(inner), ()), (count, offsets))
            monitoring.set_local_events(_TOOL, inner, monitoring.events.JUMP)

    def _on_jump(self, code: CodeType, source: int, target: int) -> None:
        if target > source:
            return
        for count, offsets in self._running.get(id(code), ()):
            if source in offsets:
                count.passes += 1
                if count.passes > _MAX_PASSES:
                    self._stop(count)

    def stop(self, region: Region) -> None:
        if region in self._counts:
            self._stop(self._counts[region])

    def _stop(self, count: _Count) -> None:
        for code in count.offsets:
            others = tuple(other for other in self._running.get(id(code), ()) if other[0] is not count)
            self._running[id(code)] = others
            if not others:
                sys.monitoring.set_local_events(_TOOL, code, 0)

    def finish(self) -> dict[Region, int]:
        """Ends the sample, and gives the passes of the regions whose count did not run over."""
        counts = dict(self._counts)
        for count in counts.values():
            self._stop(count)
        if counts:
            sys.monitoring.register_callback(_TOOL, sys.monitoring.events.JUMP, None)
            sys.monitoring.free_tool_id(_TOOL)
        self._counts = {}
        self._running = {}
        return {region: count.passes for region, count in counts.items() if count.passes <= _MAX_PASSES}
