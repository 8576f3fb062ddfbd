"""Serves the host's requests, one at a time."""

import importlib
import os
import select
import traceback
from collections.abc import Callable
from typing import NoReturn

from .calls import Caller
from .channel import CONTROL_FD, Channel, Header
from .compiler import Compiler
from .environment import CallVariables
from .event_loop import EventLoop, run_until_readable
from .failures import Failure, describe
from .function import Function, Surroundings
from .handlers import Handler
from .pending_work import PendingWork
from .prepare import prepare
from .process import exit_now, log
from .snapshots import Snapshots
from .watch.watch import Watch

_PENDING_POLL_SECONDS = 0.02


class Agent:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._loop = EventLoop()
        self._variables = CallVariables()
        self._compiler = Compiler()
        self._pending = PendingWork(self._loop)
        self._snapshots = Snapshots(self._loop)
        self._stand_in = Caller(Handler("main", lambda params: params, "openwhisk"), self._loop)
        self._surroundings: Surroundings | None = None
        self._watch: Watch | None = None
        self._loaded: Function | None = None

    def serve(self) -> NoReturn:
        try:
            self._channel.reply({"type": "ready"})
            while True:
                self._await_request()
                request, body = self._channel.receive()
                if request["type"] == "invoke":
                    self._invoke(request, body)
                else:
                    self._manage(request)
        except SystemExit as exit:
            exit_now(exit.code)
        except BaseException:
            log(traceback.format_exc())
            exit_now(1)

    @property
    def _function(self) -> Function:
        if self._loaded is None:
            raise RuntimeError("No function is loaded.")
        return self._loaded

    def _await_request(self) -> None:
        """Meanwhile runs the event loop, if there is one, and says when pending work has ended."""
        while not self._channel.has_input:
            seconds = _PENDING_POLL_SECONDS if self._pending.is_awaited else None
            if loop := self._loop.existing():
                if run_until_readable(loop, CONTROL_FD, seconds):
                    return
            elif seconds is None or select.select((CONTROL_FD,), (), (), seconds)[0]:
                return
            if self._pending.is_awaited and not self._pending.check():
                self._channel.reply({"type": "idle"})

    def _invoke(self, request: Header, body: bytearray) -> None:
        function = self._function
        self._variables.replace(request["env"])
        self._snapshots.renew()
        if self._watch is not None:
            self._watch.begin_samples()
        self._pending.begin_call(request["deadline"])
        caller = self._stand_in if request.get("rehearsal") else function.caller
        send = self._channel.send
        outcome = function.warm_up(request, body) if request["warmup"] else caller.call(request, body, send)
        self._channel.reply(
            {"type": "result", "status": outcome.status, "pending": self._pending.check()}, outcome.body
        )

    def _manage(self, request: Header) -> None:
        self._pending.forget()
        reply: Header = {"type": "done"}
        try:
            match request["type"]:
                case "prepare":
                    prepare(request["numba"])
                case "load":
                    reply = self._load(request)
                case "import":
                    self._import(request)
                case "inspect":
                    reply = self._inspect()
                case "optimize":
                    self._compiler.optimize(request["profiles"], request["budgetMs"] / 1000)
                case "hooks":
                    self._run_hooks(request)
                case "park":
                    return self._park()
                case unknown:
                    raise RuntimeError(f"The host sent an unknown request: {unknown}")
        except Failure as failure:
            reply = {"type": "failed", "code": failure.code, "message": str(failure)}
            if failure.obstacle is not None:
                reply["obstacle"] = failure.obstacle
        self._channel.reply(reply)

    def _set_up(self, request: Header) -> Surroundings:
        """The first `import` or `load` does it."""
        if self._surroundings is not None:
            return self._surroundings
        if request.get("jit"):
            root = os.path.realpath(request["root"])
            self._compiler.start(root, lambda data: self._channel.send({"type": "profile", "data": data}))
        self._snapshots.begin_load()
        surroundings = Surroundings(request, self._compiler)
        self._surroundings = surroundings
        self._pending.watch(surroundings.files)
        if request.get("isWatched"):
            self._watch = Watch(surroundings.files, surroundings.secrets, self._snapshots)
        return surroundings

    def _load(self, request: Header) -> Header:
        # A clone that loads its function may use the packages in its snapshot.
        self._snapshots.renew()
        self._loaded = Function(request, self._set_up(request), self._loop, self._compiler)
        self._snapshots.begin_warm_up()
        return {"type": "loaded", "handler": self._loaded.handler.name, "style": self._loaded.handler.style}

    def _import(self, request: Header) -> None:
        self._set_up(request)
        try:
            importlib.import_module(request["name"])
        except BaseException as error:
            raise Failure("LOAD_FAILED", describe(error)) from None

    def _inspect(self) -> Header:
        if self._watch is None:
            raise RuntimeError("The function is not being watched.")
        self._variables.replace({})
        return self._watch.inspect()

    def _run_hooks(self, request: Header) -> None:
        self._variables.replace(request["env"])
        self._snapshots.end_warm_up()
        self._snapshots.renew()
        self._function.run_hooks(request["phase"])

    def _park(self) -> None:
        function = self._loaded
        self._variables.replace({})
        self._snapshots.end_warm_up()
        jit = self._compiler.report()
        warnings = list(self._compiler.warnings)
        renewals: list[Callable[[], object]] = []
        if self._surroundings is not None:
            self._surroundings.secrets.stop()
            warnings += self._surroundings.secrets.warnings
        if self._watch is not None:
            warnings_of_watch, renewals = self._watch.stop()
            warnings += warnings_of_watch
            self._watch = None
        parked = {
            "type": "parked",
            "jit": jit,
            "warnings": warnings,
            "hasAfterRestoreHooks": function is not None and function.has_after_restore_hooks,
        }
        self._snapshots.park(parked, renewals, holds_function=self._surroundings is not None)
