"""Something that a process holds, or has done, that its clones could not go on from."""

from typing import Literal, NotRequired, TypedDict


class Obstacle(TypedDict):
    """As packages/core/src/agent-protocol.ts describes it."""

    kind: Literal["secret", "environment", "randomness", "connection", "process"]
    subject: str
    place: NotRequired[str]
    site: NotRequired[str]
    isKept: NotRequired[bool]


def placed(obstacle: Obstacle, place: str) -> Obstacle:
    """`place` is as `UserFiles` gives it: `file:line: `, or nothing."""
    if place:
        obstacle["place"] = place.removesuffix(": ")
    return obstacle


def prefix_of(obstacle: Obstacle) -> str:
    return f"{obstacle['place']}: " if "place" in obstacle else ""
