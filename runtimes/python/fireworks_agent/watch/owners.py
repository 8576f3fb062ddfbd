"""Tells which package a file belongs to."""

import os
import re

_PACKAGE_PATH = re.compile(r".*/(?:site-packages|dist-packages|\.fw/packages)/([^/.]+)")
_PLATFORM_FOLDERS = (
    os.path.dirname(os.__file__) + os.sep,
    os.path.dirname(os.path.dirname(os.path.dirname(__file__))) + os.sep,
    "<frozen",
)


def package_of(path: str) -> str | None:
    """A wheel's own shared libraries, in `NAME.libs`, count as that package's."""
    match = _PACKAGE_PATH.match(path)
    return match[1] if match else None


def is_platforms(path: str) -> bool:
    """Whether it is the standard library's or the agent's."""
    return path.startswith(_PLATFORM_FOLDERS) and package_of(path) is None
