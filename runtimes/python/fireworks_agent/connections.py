"""Connections that are open at the snapshot. Their other ends know nothing of the clones."""

import gc
import ipaddress
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import FunctionType, ModuleType
from typing import Any

from .heap import instances

# These pools lend a connection without testing it, so a clone's first query would fail. Each has a way to start anew.
_POOL_RENEWALS = {
    "psycopg_pool:ConnectionPool": ("drain", "check"),
    "psycopg_pool:AsyncConnectionPool": ("drain", "check"),
    "sqlalchemy.pool:QueuePool": ("dispose",),
}
# Where each pool keeps the connections that nobody has borrowed. Those not named above test one before they lend it.
_IDLE_CONNECTIONS = {
    "psycopg_pool:ConnectionPool": "_pool",
    "psycopg_pool:AsyncConnectionPool": "_pool",
    "sqlalchemy.pool:QueuePool": "_pool",
    "urllib3.connectionpool:HTTPConnectionPool": "pool",
    "httpcore:ConnectionPool": "_connections",
}
POOL_CLASS_NAMES = tuple(_IDLE_CONNECTIONS)
# From a pool's list to a socket.
_MOST_STEPS = 8


def has_connections() -> bool:
    with _leaving_the_guest(has_children=False) as sockets:
        return bool(sockets)


def lasting_peers(objects: list[Any], has_children: bool) -> list[str]:
    """The other ends of the connections that are not idle in a pool, and so would stay closed in a clone."""
    pooled = {os.fstat(fd).st_ino for fd in _pooled_descriptors(objects)}
    with _leaving_the_guest(has_children) as sockets:
        # Several descriptors may be of one socket.
        peers = {os.fstat(found.fileno()).st_ino: peer for found, peer in sockets.items()}
    return [peer for inode, peer in peers.items() if inode not in pooled]


def cut_connections(has_children: bool) -> bool:
    """Shuts down TCP connections that leave the guest, and tells whether there were any.

    Each descriptor stays open, so its owner, in Python or in C, sees what it would if the server had hung up.
    """
    with _leaving_the_guest(has_children) as sockets:
        for found in sockets:
            with suppress(OSError):  # The server has hung up already.
                found.shutdown(socket.SHUT_RDWR)
        return bool(sockets)


@contextmanager
def _leaving_the_guest(has_children: bool) -> Iterator[dict[socket.socket, str]]:
    """A duplicate of each such connection, with its peer."""
    with ExitStack() as cleanup:
        sockets = [cleanup.enter_context(found) for found in _tcp_sockets()]
        own_ports = {found.getsockname()[1] for found in sockets}
        peers = {}
        for found in sockets:
            with suppress(OSError):  # It is listening, or no longer connected.
                host, port = found.getpeername()[:2]
                if ipaddress.ip_address(host).is_loopback and (has_children or port in own_ports):
                    continue  # Both ends are in the snapshot.
                peers[found] = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        yield peers


def _pooled_descriptors(objects: list[Any]) -> Iterator[int]:
    """Follows references from each pool's idle connections to their sockets, and never back into a pool."""
    seen = {id(pool) for pool in instances(objects, *POOL_CLASS_NAMES)}
    level: list[Any] = [
        getattr(pool, attribute, None)
        for class_name, attribute in _IDLE_CONNECTIONS.items()
        for pool in instances(objects, class_name)
        # SQLAlchemy's pool for asyncio cannot be renewed from outside its event loop.
        if not getattr(pool, "_is_asyncio", False)
    ]
    for _ in range(_MOST_STEPS):
        further = []
        for found in level:
            kind = type(found)
            if id(found) in seen or issubclass(kind, (type, ModuleType, FunctionType)):
                continue
            seen.add(id(found))
            if issubclass(kind, socket.socket) or (kind.__module__.startswith("psycopg") and hasattr(kind, "fileno")):
                with suppress(Exception):  # It is closed.
                    os.fstat(found.fileno())
                    yield found.fileno()
            else:
                further += gc.get_referents(found)
        level = further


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
