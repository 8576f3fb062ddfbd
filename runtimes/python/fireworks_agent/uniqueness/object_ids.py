"""PyMongo's ObjectId, which tells processes apart by five random bytes that it draws once."""

from ..heap import loaded_classes
from .atomic_steps import AtomicSteps


def add_reseeding(steps: AtomicSteps) -> None:
    # It draws them again when the process id is not the one that it remembers, but a clone keeps its process id.
    for object_id in loaded_classes("bson.objectid:ObjectId"):
        steps.add(setattr, object_id, "_pid", None)
