"""Readies the process for a snapshot, and puts it right after a restore."""

import gc
from collections.abc import Callable

from .channel import Header
from .connections import POOL_CLASS_NAMES, cut_connections, has_connections, lasting_peers, pool_renewals
from .event_loop import EventLoop
from .failures import log_traceback
from .heap import Heap
from .import_hooks import stop_watching_imports
from .leftovers import child_process_names, leftover_warnings
from .obstacle import Obstacle
from .parking import Parking
from .uniqueness.atomic_steps import AtomicSteps
from .uniqueness.generators import Generators


class Snapshots:
    def __init__(self, loop: EventLoop) -> None:
        self._loop = loop
        self._heap = Heap(*Generators.CLASS_NAMES, *POOL_CLASS_NAMES)
        self.generators = Generators()
        self._parking = Parking()
        self._renewals: list[Callable[[], object]] = []

    def begin_load(self) -> None:
        self.generators.begin_load()

    def begin_warm_up(self) -> None:
        self.generators.begin_warm_up(self._heap.find())

    def end_warm_up(self) -> None:
        self.generators.end_warm_up()

    def park(self, parked: Header, renewals: list[Callable[[], object]], holds_function: bool) -> None:
        """Sends `parked` with the warnings added, and returns in a clone. `renew` will call the `renewals`."""
        gc.collect()
        objects = self._heap.find()
        reseeding = AtomicSteps()
        self.generators.add_reseeding(reseeding, objects)
        warnings = [*parked["warnings"], *self.generators.warnings(objects)]
        if holds_function:
            self.generators.stop_watching()
            stop_watching_imports()
        self._heap.freeze(objects)

        # Last, to leave a thread little time to connect again.
        children = child_process_names()
        peers = lasting_peers(objects, has_children=bool(children))
        has_cut = cut_connections(has_children=bool(children))
        self._renewals = renewals + (pool_renewals(objects) if has_cut else [])
        self._parking.park({**parked, "warnings": warnings + leftover_warnings(peers, children)}, reseeding)

    def lasting_connections(self) -> list[Obstacle]:
        """The open connections that no pool would replace in a clone."""
        if not has_connections():
            return []
        return [
            {"kind": "connection", "subject": peer} for peer in lasting_peers(self._heap.find(), has_children=False)
        ]

    def renew(self) -> None:
        """Renews pools and native generators. It waits for a clone's first request, so a spare holds no connection."""
        while self._renewals:
            try:
                self._loop.resolve(self._renewals.pop()())
            except Exception as error:
                log_traceback(error)
