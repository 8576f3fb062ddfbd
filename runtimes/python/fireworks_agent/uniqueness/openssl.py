"""Every copy of OpenSSL in the process: the interpreter's, and those that wheels such as psycopg's bring along."""

import _ssl
import ctypes
import os
import sys

from .atomic_steps import AtomicSteps

_SEED_BYTES = 32
_RandAdd = ctypes.PYFUNCTYPE(None, ctypes.c_char_p, ctypes.c_int, ctypes.c_double)


def add_reseeding(steps: AtomicSteps) -> None:
    addresses = _shared_copies() | _copy_in_cryptography()
    for address in addresses:
        steps.add(_RandAdd(address), steps.fresh_bytes(_SEED_BYTES), _SEED_BYTES, float(_SEED_BYTES))
    if _rand_add_in(getattr(_ssl, "__file__", "")) not in addresses:  # The interpreter's is linked statically.
        steps.add(_ssl.RAND_add, steps.fresh_bytes(_SEED_BYTES), float(_SEED_BYTES))


def _shared_copies() -> set[int]:
    with open("/proc/self/maps", "rb") as maps:
        paths = {os.fsdecode(line.split(maxsplit=5)[-1].rstrip(b"\n")) for line in maps if b"/libcrypto" in line}
    return {address for path in paths if (address := _rand_add_in(path))}


def _rand_add_in(path: str) -> int | None:
    try:
        return ctypes.cast(ctypes.PyDLL(path, os.RTLD_NOLOAD).RAND_add, ctypes.c_void_p).value
    except (OSError, AttributeError):
        return None


def _copy_in_cryptography() -> set[int]:
    """Its wheels link OpenSSL statically, and expose it only through cffi, which would release the GIL."""
    bindings = getattr(sys.modules.get("cryptography.hazmat.bindings._rust"), "_openssl", None)
    if bindings is None or not hasattr(bindings.lib, "RAND_add"):
        return set()
    return {int(bindings.ffi.cast("uintptr_t", bindings.ffi.addressof(bindings.lib, "RAND_add")))}
