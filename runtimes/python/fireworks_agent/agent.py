"""Serves the host's requests, in order."""

import ctypes
import importlib
import os
import select
import traceback
from collections.abc import Callable
from typing import NoReturn

from .calls import Caller
from .channel import CONTROL_FD, Channel, Header
from .compiler import Compiler
from .current_call import Call, current
from .environment import CallVariables
from .event_loop import EventLoop
from .failures import Failure, describe
from .function import Function, Surroundings
from .handlers import Handler
from .overlap import Overlap
from .pending_work import PendingWork
from .prepare import prepare
from .process import exit_now, log
from .shared_calls import SharedCalls
from .snapshots import Snapshots
from .watch.watch import Watch
from .web.asgi import AsgiServer
from .web.http_server import HttpServer
from .web.wsgi import WsgiServer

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
        self._overlap = Overlap(channel)
        self._shared: SharedCalls | None = None
        self._surroundings: Surroundings | None = None
        self._watch: Watch | None = None
        self._loaded: Function | None = None

    def serve(self) -> NoReturn:
        try:
            self._channel.reply({"type": "ready"})
            while True:
                self._await_request()
                self._serve_request(*self._channel.receive())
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

    def _serve_request(self, request: Header, body: bytearray) -> None:
        match request["type"]:
            case "invoke" if self._shared is not None:
                self._invoke_beside_others(self._shared, request, body)
            case "invoke":
                self._invoke(request, body)
            case "abandon" if self._shared is not None:
                self._shared.abandon(request["call"], request["isOverdue"])
            case "ping":
                self._channel.send({"type": "done"})
            case _:
                self._manage(request)

    def _await_request(self) -> None:
        """Meanwhile runs the event loop, if there is one, and says when pending work has ended."""
        while True:
            self._loop.run_jobs()
            if self._channel.has_input:
                return
            is_polling = self._shared is None and self._pending.is_awaited
            seconds = _PENDING_POLL_SECONDS if is_polling else None
            if self._loop.existing():
                if self._loop.run_until_readable(CONTROL_FD, seconds):
                    return
            elif seconds is None or select.select((CONTROL_FD,), (), (), seconds)[0]:
                return
            if is_polling and not self._pending.check():
                self._channel.reply({"type": "idle"})

    def _invoke(self, request: Header, body: bytearray) -> None:
        function = self._function
        if self._pending.is_awaited and not request["warmup"]:
            self._overlap.keep_calls_apart()
        call = Call(request["activationId"], request["env"], request["deadline"])
        self._pending.add(call)
        self._variables.replace(request["env"])
        self._snapshots.renew()
        if self._watch is not None:
            self._watch.begin_samples()
        current.set(call)
        caller = self._stand_in if request.get("rehearsal") else function.caller
        send = self._channel.send
        outcome = function.warm_up(request, body) if request["warmup"] else caller.call(request, body, send)
        current.set(None)
        if not request["warmup"] and not request.get("rehearsal"):
            self._compiler.end_call()
        self._channel.reply({"type": "result", **outcome.header, "pending": self._pending.check()}, outcome.body)

    def _invoke_beside_others(self, shared: SharedCalls, request: Header, body: bytearray) -> None:
        call = Call(request["activationId"], request["env"], request["deadline"])
        caller = self._function.caller

        def send(header: Header, data: bytes) -> None:
            self._channel.send({**header, "call": call.activation_id}, data)

        shared.begin(call)
        running = shared.run_blocking(call, lambda: caller.call(request, body, send))
        running.add_done_callback(lambda done: shared.end(call, done.result().header, done.result().body))

    def _share(self, request: Header) -> Header:
        self._variables.replace(request["env"])
        self._snapshots.renew()
        self._overlap.keep_calls_apart()
        shared = SharedCalls(
            request["concurrency"], self._channel, self._loop, self._pending, self._overlap, self._compiler
        )
        self._shared = shared
        app = self._function.caller.server
        if isinstance(app, WsgiServer):
            shared.start_first_thread()
        reply: Header = {"type": "sharing", "hasShutdown": isinstance(app, AsgiServer) and app.has_lifespan}
        if app is not None and (web := request.get("web")):
            self._http_server = HttpServer(app, shared, web["key"])
            reply["port"] = self._loop.resolve(self._http_server.listen(web["address"]))
        return reply

    def _shut_down(self) -> None:
        app = self._function.caller.server
        if isinstance(app, AsgiServer):
            self._loop.resolve(app.shut_down())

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
                    self._compiler.optimize(request["profiles"], request.get("learnt", []), request["budgetMs"] / 1000)
                case "hooks":
                    self._run_hooks(request)
                case "share":
                    reply = self._share(request)
                case "map-pages":
                    ctypes.CDLL(None).fw_map_pages()
                case "shut-down":
                    self._shut_down()
                case "park":
                    return self._park(request)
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
        loaded: Header = {"type": "loaded", "handler": self._loaded.handler.name, "style": self._loaded.handler.style}
        if isinstance(self._loaded.caller.server, WsgiServer):
            loaded["isThreaded"] = True
        return loaded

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
        self._compiler.end_trial()
        return self._watch.inspect()

    def _run_hooks(self, request: Header) -> None:
        self._variables.replace(request["env"])
        self._snapshots.end_warm_up()
        self._snapshots.renew()
        self._function.run_hooks(request["phase"])

    def _park(self, request: Header) -> None:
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
        self._compiler.go_live(bool(request.get("learns")))
        parked = {
            "type": "parked",
            "jit": jit,
            "warnings": warnings,
            "hasAfterRestoreHooks": function is not None and function.has_after_restore_hooks,
        }
        self._snapshots.park(parked, renewals, holds_function=self._surroundings is not None)
