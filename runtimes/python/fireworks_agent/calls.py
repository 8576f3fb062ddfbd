"""Calls a handler in its style, and turns what it does into a status and a JSON body."""

from typing import Any, Literal, NamedTuple

from . import exact_json
from .channel import Header
from .event_loop import EventLoop
from .failures import describe, lambda_details, log_traceback, message_of
from .handlers import Handler
from .lambda_context import LambdaContext
from .process import log
from .web.asgi import AsgiServer
from .web.django_static import with_static_files
from .web.generators import holds_generator, pour
from .web.messages import Request, Response, ResponseTooLarge, Send
from .web.wsgi import WsgiServer

type Status = Literal["success", "application error", "action developer error", "too large"]


class Outcome(NamedTuple):
    status: Status
    body: bytes
    # The function returned its {error}, and did not raise.
    is_error_returned: bool = False
    thrown: dict[str, object] | None = None

    @property
    def header(self) -> Header:
        details = {"isErrorReturned": self.is_error_returned, "thrown": self.thrown}
        return {"status": self.status, **{name: value for name, value in details.items() if value}}


_TOO_LARGE = Outcome("too large", b"")


def developer_error(message: str) -> Outcome:
    log(f"{message}\n")
    return Outcome("action developer error", exact_json.serialize({"error": message}))


class Caller:
    def __init__(self, handler: Handler, loop: EventLoop) -> None:
        """Runs an ASGI app's start-up."""
        self._target = handler.target
        self._style = handler.style
        self._argument_count = handler.argument_count
        self._loop = loop
        self.server: AsgiServer | WsgiServer | None = None
        if handler.style == "http":
            app = with_static_files(handler.target, handler.is_asgi)
            self.server = AsgiServer(app, loop) if handler.is_asgi else WsgiServer(app)
        elif handler.is_async:
            loop.get()  # Made now, so that no clone has to.

    def call(self, request: Header, body: bytes | bytearray, send: Send | None = None) -> Outcome:
        try:
            value = self._run(request, exact_json.parse(body), send)
        except SystemExit:
            raise
        except ResponseTooLarge:
            return _TOO_LARGE
        except BaseException as error:
            log_traceback(error)
            # A KeyError's own message is only the key.
            message = describe(error) if type(error) is KeyError else message_of(error)
            thrown = lambda_details(error) if self._style == "lambda" else None
            return Outcome("application error", exact_json.serialize({"error": message}), thrown=thrown)
        outcome = self._judge(value)
        return _TOO_LARGE if len(outcome.body) > request["maxResultBytes"] else outcome

    def _run(self, request: Header, event: Any, send: Send | None) -> object:
        if self.server is not None:
            response = Response(request, send)
            self.server.serve(Request(event), response)
            return response.to_result()
        arguments = (event, LambdaContext(request)) if self._argument_count == 2 else (event,)[: self._argument_count]
        result = self._loop.resolve(self._target(*arguments))
        if not holds_generator(result):
            return result
        response = Response(request, send)
        pour(result, response, self._loop)
        return response.to_result()

    def _judge(self, value: object) -> Outcome:
        status: Status = "success"
        if self._style == "openwhisk":
            if value is None:
                value = {}
            elif not isinstance(value, (dict, list, tuple)):
                return developer_error(f"The function must return a dict or a list, not {type(value).__name__}.")
            elif isinstance(value, dict) and "error" in value:
                status = "application error"
                value = {"error": value["error"]}
        try:
            return Outcome(status, exact_json.serialize(value), is_error_returned=status != "success")
        except Exception as error:
            return developer_error(f"The function's result cannot be sent as JSON: {message_of(error)}")
