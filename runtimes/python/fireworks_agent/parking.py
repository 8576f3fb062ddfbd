"""Blocks for the snapshot, and comes back with every generator reseeded."""

import ctypes
import signal
from collections.abc import Callable

from .channel import CONTROL_FD, WAKE_FD, Header, encode_frame
from .process import exit_now, flush_logs
from .uniqueness.atomic_steps import WAKE_BYTES, AtomicSteps, later

_RESUMED = encode_frame({"type": "resumed"})

# Unlike `os`, a PyDLL keeps the GIL during a call.
_libc = ctypes.PyDLL(None)
_libc.write.argtypes = (ctypes.c_int, ctypes.c_char_p, ctypes.c_size_t)
_libc.fdopen.restype = ctypes.c_void_p
_libc.fread.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t, ctypes.c_void_p)
_libc.setbuf.argtypes = (ctypes.c_void_p, ctypes.c_void_p)


class _HostGone(dict[int, None]):
    """Stops the steps when a transfer was cut short, which is the only time that it runs Python code."""

    def __missing__(self, transferred: int) -> None:
        exit_now(0)


class Parking:
    def __init__(self) -> None:
        self._wake_file = _libc.fdopen(WAKE_FD, b"r")  # fread, unlike read, waits for all the bytes.
        _libc.setbuf(self._wake_file, None)
        self._every_signal = ctypes.create_string_buffer(128)
        self._usual_signals = ctypes.create_string_buffer(128)
        _libc.sigfillset(self._every_signal)
        self._steps: AtomicSteps | None = None

    def park(self, parked: Header, reseeding: AtomicSteps) -> None:
        # Kept afterwards: freeing the steps would cost each clone time and private pages.
        steps = self._steps = AtomicSteps()
        # A signal that the function handles would cut the wait short. It is delivered afterwards.
        steps.add(_libc.pthread_sigmask, int(signal.SIG_BLOCK), self._every_signal, self._usual_signals)
        _transfer(steps, len(frame := encode_frame(parked)), _libc.write, CONTROL_FD, frame, len(frame))
        _transfer(steps, WAKE_BYTES, _libc.fread, reseeding.entropy, 1, WAKE_BYTES, self._wake_file)
        steps.extend(reseeding)
        _transfer(steps, len(_RESUMED), _libc.write, CONTROL_FD, _RESUMED, len(_RESUMED))
        steps.add(_libc.pthread_sigmask, int(signal.SIG_SETMASK), self._usual_signals, None)
        flush_logs()
        _libc.malloc_trim(0)  # Or the snapshot would hold the pages that the C library keeps for later.
        steps.run()


def _transfer(steps: AtomicSteps, size: int, function: Callable[..., int], *arguments: object) -> None:
    steps.add(_HostGone({size: None}).__getitem__, later(function, *arguments))
