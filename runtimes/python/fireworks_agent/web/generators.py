"""Handlers that return a generator, or `{statusCode, headers, body}` with one as the body."""

from types import AsyncGeneratorType, GeneratorType
from typing import Any

from ..event_loop import EventLoop
from .messages import Response

_GENERATORS = (GeneratorType, AsyncGeneratorType)


def holds_generator(result: object) -> bool:
    return isinstance(result.get("body") if isinstance(result, dict) else result, _GENERATORS)


def pour(result: Any, response: Response, loop: EventLoop) -> None:
    if not isinstance(result, dict):
        result = {"headers": {"content-type": "text/plain; charset=utf-8"}, "body": result}
    response.start(result.get("statusCode", 200), result.get("headers", {}).items())
    body = result["body"]

    def write(chunk: str | bytes) -> None:
        response.write(chunk.encode() if isinstance(chunk, str) else chunk, has_more=True)

    async def write_all() -> None:
        async for chunk in body:
            write(chunk)

    if isinstance(body, AsyncGeneratorType):
        loop.resolve(write_all())
    else:
        for chunk in body:
            write(chunk)
