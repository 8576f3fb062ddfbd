"""Connections that are open at the snapshot. Their other ends know nothing of the clones."""

import ipaddress
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from typing import Any

from .heap import instances

# These pools lend a connection without testing it, so a clone's first query would fail. Each has a way to start anew.
_POOL_RENEWALS = {
    "psycopg_pool:ConnectionPool": ("drain", "check"),
    "psycopg_pool:AsyncConnectionPool": ("drain", "check"),
    "sqlalchemy.pool:QueuePool": ("dispose",),
}
POOL_CLASS_NAMES = tuple(_POOL_RENEWALS)


def cut_connections(has_children: bool) -> list[str]:
    """Shuts down TCP connections that leave the guest, and returns their peers.

    Each descriptor stays open, so its owner, in Python or in C, sees what it would if the server had hung up.
    """
    with ExitStack() as cleanup:
        sockets = [cleanup.enter_context(found) for found in _tcp_sockets()]
        own_ports = {found.getsockname()[1] for found in sockets}
        peers = []
        for found in sockets:
            with suppress(OSError):  # It is listening, or no longer connected.
                host, port = found.getpeername()[:2]
                if ipaddress.ip_address(host).is_loopback and (has_children or port in own_ports):
                    continue  # Both ends are in the snapshot.
                found.shutdown(socket.SHUT_RDWR)
                peers.append(f"[{host}]:{port}" if ":" in host else f"{host}:{port}")
        return peers


def _tcp_sockets() -> Iterator[socket.socket]:
    """A duplicate of each."""
    for fd in map(int, os.listdir("/proc/self/fd")):
        try:
            if not os.readlink(f"/proc/self/fd/{fd}").startswith("socket:"):
                continue
            was_blocking = os.get_blocking(fd)
            found = socket.socket(fileno=os.dup(fd))
            os.set_blocking(fd, was_blocking)  # A default timeout has just changed it for both descriptors.
        except OSError:
            continue
        if found.family in (socket.AF_INET, socket.AF_INET6) and found.type == socket.SOCK_STREAM:
            yield found
        else:
            found.close()


def pool_renewals(objects: list[Any]) -> list[Callable[[], object]]:
    return [
        renewal
        for class_name, methods in _POOL_RENEWALS.items()
        for pool in instances(objects, class_name)
        if not getattr(pool, "closed", False) and not getattr(pool, "_is_asyncio", False)
        for renewal in [getattr(pool, name) for name in methods if hasattr(pool, name)][:1]
    ]
