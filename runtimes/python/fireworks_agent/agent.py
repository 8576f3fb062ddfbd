"""Serves the host's requests, one at a time."""

import os
import select
import traceback
from typing import NoReturn

from .calls import Caller
from .channel import CONTROL_FD, Channel, Header
from .compiler import Compiler
from .environment import CallVariables
from .event_loop import EventLoop, run_until_readable
from .failures import Failure, UserFiles
from .function import Function
from .handlers import Handler
from .pending_work import PendingWork
from .prepare import prepare
from .process import exit_now, log
from .snapshots import Snapshots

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
        self._snapshots.renew_pools()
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
        self._channel.reply(reply)

    def _load(self, request: Header) -> Header:
        files = UserFiles(os.path.realpath(request["root"]))
        if request["jit"]:
            self._compiler.start(files.root, lambda data: self._channel.send({"type": "profile", "data": data}))
        self._pending.watch(files)
        self._snapshots.begin_load()
        self._loaded = Function(request, files, self._loop, self._compiler)
        self._snapshots.begin_warm_up()
        return {"type": "loaded", "handler": self._loaded.handler.name, "style": self._loaded.handler.style}

    def _run_hooks(self, request: Header) -> None:
        self._variables.replace(request["env"])
        self._snapshots.end_warm_up()
        self._snapshots.renew_pools()
        self._function.run_hooks(request["phase"])

    def _park(self) -> None:
        function = self._loaded
        self._variables.replace({})
        self._snapshots.end_warm_up()
        jit = self._compiler.report()
        warnings = list(self._compiler.warnings)
        if function is not None:
            function.secrets.stop()
            warnings += function.secrets.warnings
        parked = {
            "type": "parked",
            "jit": jit,
            "warnings": warnings,
            "hasAfterRestoreHooks": function is not None and function.has_after_restore_hooks,
        }
        self._snapshots.park(parked, holds_function=function is not None)
