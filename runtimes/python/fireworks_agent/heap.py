"""Finds objects by their class, and keeps the collector off the pages that clones share."""

import gc
import sys
from typing import Any


def loaded_classes(*names: str) -> tuple[type, ...]:
    """Those of the classes, each given as `module:Class`, whose modules are imported."""
    found = (getattr(sys.modules.get(module), name, None) for module, name in (name.split(":") for name in names))
    return tuple(kind for kind in found if isinstance(kind, type))


class Heap:
    def __init__(self, *class_names: str) -> None:
        self._class_names = class_names
        self._frozen: list[Any] = []
        self._frozen_count = 0

    def find(self) -> list[Any]:
        """Every instance of the classes. It does not walk the base's objects, so their pages stay as they are."""
        if gc.get_freeze_count() > self._frozen_count:
            gc.unfreeze()  # The function has frozen objects of its own, which hides them from the list.
            self._frozen = []
            self._frozen_count = 0
        classes = loaded_classes(*self._class_names)
        objects = gc.get_objects()
        # Judged by type, since `isinstance` would run a proxy's `__class__` property.
        kinds = {id(kind) for kind in _with_subclasses(classes)}
        return self._frozen + [found for found in objects if id(type(found)) in kinds]

    def freeze(self, found: list[Any]) -> None:
        """`found` is what `find` has just returned."""
        gc.freeze()
        self._frozen = found
        self._frozen_count = gc.get_freeze_count()


def instances(objects: list[Any], *class_names: str) -> list[Any]:
    classes = loaded_classes(*class_names)
    return [found for found in objects if isinstance(found, classes)]


def _with_subclasses(classes: tuple[type, ...]) -> list[type]:
    kinds = list(classes)
    for kind in kinds:
        kinds += type.__subclasses__(kind)
    return kinds
