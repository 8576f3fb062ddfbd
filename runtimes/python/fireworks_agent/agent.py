"""Serves the host's requests, one at a time."""

import _ssl
import gc
import os
import random
from contextlib import nullcontext
from importlib.machinery import SourceFileLoader
from typing import Any, NoReturn

import fireworks

from .calls import Caller
from .channel import Channel, Header
from .entry import import_entry
from .environment import CallVariables
from .event_loop import EventLoop
from .failures import Failure, UserFiles, describe, log_traceback
from .handlers import find_handler
from .parking import Parking
from .process import exit_now


class Agent:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._loop = EventLoop()
        self._variables = CallVariables()
        self._parking = Parking()
        self._jit: Any = None

    def serve(self) -> NoReturn:
        self._channel.reply({"type": "ready"})
        while True:
            request, body = self._channel.receive()
            try:
                getattr(self, f"_{request['type']}")(request, body)
            except Failure as failure:
                self._channel.reply({"type": "failed", "code": failure.code, "message": str(failure)})
            except SystemExit as exit:
                exit_now(exit.code)

    def _prepare(self, request: Header, body: bytearray) -> None:
        if request["numba"]:
            from fireworks_jit import prepare_compiler

            prepare_compiler()
        self._channel.reply({"type": "done"})

    def _load(self, request: Header, body: bytearray) -> None:
        root = os.path.realpath(request["root"])
        os.environ.update(request["env"])
        if request["jit"]:
            from fireworks_jit import Jit

            self._jit = Jit(root, lambda data: self._channel.send({"type": "profile", "data": data}))
            self._jit.install()
        try:
            with self._jit.observing() if self._jit else nullcontext():
                module = import_entry(root, request["entry"], self._jit.loader if self._jit else SourceFileLoader)
                handler = find_handler(module, request["entry"], request.get("handler"), request.get("style"))
                self._caller = Caller(handler, self._loop)
        except Failure:
            raise
        except BaseException as error:
            log_traceback(error)
            raise Failure("LOAD_FAILED", UserFiles(root).place_of(error) + describe(error)) from None
        self._channel.reply({"type": "loaded", "handler": handler.name, "style": handler.style})

    def _invoke(self, request: Header, body: bytearray) -> None:
        self._variables.replace(request["env"])
        with self._jit.observing() if self._jit and request["warmup"] else nullcontext():
            outcome = self._caller.call(request, body)
        self._channel.reply({"type": "result", "status": outcome.status, "pending": False}, outcome.body)

    def _optimize(self, request: Header, body: bytearray) -> None:
        if self._jit:
            self._jit.optimize(request["profiles"], request["budgetMs"] / 1000)
        self._channel.reply({"type": "done"})

    def _hooks(self, request: Header, body: bytearray) -> None:
        self._variables.replace(request["env"])
        for hook in fireworks._hooks[request["phase"]]:
            self._loop.resolve(hook())
        self._channel.reply({"type": "done"})

    def _park(self, request: Header, body: bytearray) -> None:
        self._variables.replace({})
        generators = [found for found in gc.get_objects() if type(found) is random.Random]

        def add_reseeding(steps: Any) -> None:
            steps.add(_ssl.RAND_add, steps.fresh_bytes(32), 32.0)
            for generator in generators:
                steps.add(random.Random.__mro__[1].seed, generator, steps.fresh_int(32))

        report = self._jit.report() if self._jit else {"compiled": [], "skipped": []}
        hooks = bool(fireworks._hooks["after-restore"])
        self._parking.park(
            {"type": "parked", "jit": report, "warnings": [], "hasAfterRestoreHooks": hooks}, add_reseeding
        )
