"""Readies the process for a snapshot, and puts it right after a restore."""

import gc
from collections.abc import Callable

from .channel import Header
from .connections import POOL_CLASS_NAMES, cut_connections, pool_renewals
from .event_loop import EventLoop
from .failures import log_traceback
from .heap import Heap
from .import_hooks import stop_watching_imports
from .leftovers import child_process_names, leftover_warnings
from .parking import Parking
from .uniqueness.atomic_steps import AtomicSteps
from .uniqueness.generators import Generators


class Snapshots:
    def __init__(self, loop: EventLoop) -> None:
        self._loop = loop
        self._heap = Heap(*Generators.CLASS_NAMES, *POOL_CLASS_NAMES)
        self._generators = Generators()
        self._parking = Parking()
        self._pool_renewals: list[Callable[[], object]] = []

    def begin_load(self) -> None:
        self._generators.begin_load()

    def begin_warm_up(self) -> None:
        self._generators.begin_warm_up(self._heap.find())

    def end_warm_up(self) -> None:
        self._generators.end_warm_up()

    def park(self, parked: Header, holds_function: bool) -> None:
        """Sends `parked` with the warnings added, and returns in a clone."""
        gc.collect()
        objects = self._heap.find()
        reseeding = AtomicSteps()
        self._generators.add_reseeding(reseeding, objects)
        warnings = [*parked["warnings"], *self._generators.warnings(objects)]
        if holds_function:
            self._generators.stop_watching()
            stop_watching_imports()
        self._heap.freeze(objects)

        # Last, to leave a thread little time to connect again.
        children = child_process_names()
        peers = cut_connections(has_children=bool(children))
        self._pool_renewals = pool_renewals(objects) if peers else []
        self._parking.park({**parked, "warnings": warnings + leftover_warnings(peers, children)}, reseeding)

    def renew_pools(self) -> None:
        """Waits for a clone's first request, so that a spare holds no connection to the database."""
        while self._pool_renewals:
            try:
                self._loop.resolve(self._pool_renewals.pop()())
            except Exception as error:
                log_traceback(error)
