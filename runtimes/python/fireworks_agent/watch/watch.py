"""Answers the host's `inspect`."""

from collections.abc import Callable

import fireworks

from ..channel import Header
from ..environment import SecretWatch
from ..failures import UserFiles
from ..snapshots import Snapshots
from .draws import DrawWatch
from .imports import ImportWatch
from .native import NativeWatch


class Watch:
    def __init__(self, files: UserFiles, secrets: SecretWatch, snapshots: Snapshots) -> None:
        self._secrets = secrets
        self._snapshots = snapshots
        self._native = NativeWatch(secrets.names)
        self._imports = ImportWatch(files)
        self._draws = DrawWatch(files, snapshots.generators.is_seeded)
        snapshots.generators.ledger.on_seeded_by_entropy = self._draws.forget_last

    def begin_samples(self) -> None:
        """What the function's own code draws from here on belongs to a call, and is named in no warning."""
        self._draws.names_lines = False

    def inspect(self) -> Header:
        """Python's default sample always runs in a machine that is thrown away, so no state is ever recorded."""
        obstacles = [
            *self._secrets.take_obstacles(),
            *self._native.take(),
            *self._draws.take(),
            *self._snapshots.lasting_connections(),
        ]
        has_hooks = any(fireworks._hooks.values())
        return {"type": "findings", "obstacles": obstacles, "imports": self._imports.take(), "hasHooks": has_hooks}

    def stop(self) -> tuple[list[str], list[Callable[[], object]]]:
        """Returns its warnings, and what each clone must call to renew native generators."""
        # Hooks and compiling may have drawn since the last `inspect`.
        self._native.take()
        for watch in (self._draws, self._native, self._imports):
            watch.stop()
        warnings = []
        if lines := self._draws.own_lines:
            warnings.append(
                f"A random value is drawn as the function loads ({', '.join(lines[:10])}), so every clone has the "
                "same one. If they should differ, draw it in the handler or in an after_restore hook."
            )
        return warnings, self._native.renewals
