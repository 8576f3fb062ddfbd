"""The user's function: its load, its calls and its hooks."""

import importlib
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import fireworks

from .calls import Caller, Outcome, developer_error
from .channel import Header
from .compiler import Compiler
from .entry import make_importable
from .environment import SecretWatch
from .event_loop import EventLoop
from .failures import Failure, FailureCode, UserFiles, describe, log_traceback
from .handlers import find_handler
from .import_hooks import when_imported
from .lambda_logging import install_root_handler
from .obstacle import prefix_of


class Surroundings:
    """All that is set up before any of a function's code or packages run: its variables and its import path."""

    def __init__(self, request: Header, compiler: Compiler) -> None:
        self.files = UserFiles(os.path.realpath(request["root"]))
        _set_load_variables(request["env"])
        if request.get("isLambda"):
            install_root_handler()
        python_path = request["env"].get("PYTHONPATH", "")
        self.entry_module = make_importable(self.files.root, request["entry"], python_path, compiler.loader)
        self.secrets = SecretWatch(request["withheldSecrets"], self.files)


class Function:
    def __init__(self, request: Header, surroundings: Surroundings, loop: EventLoop, compiler: Compiler) -> None:
        """Loads it, or raises a Failure."""
        self._files = surroundings.files
        self._secrets = surroundings.secrets
        self._entry: str = request["entry"]
        self._loop = loop
        self._compiler = compiler
        # A clone that loads its function is given the variables again, with the secrets.
        _set_load_variables(request["env"])
        with self._reporting("LOAD_FAILED", "the load"), compiler.observing(), _servers_disabled():
            module = importlib.import_module(surroundings.entry_module)
            self.handler = find_handler(module, request["entry"], request.get("handler"), request.get("style"))
            self.caller = Caller(self.handler, loop)

    @property
    def has_after_restore_hooks(self) -> bool:
        return bool(fireworks._hooks["after-restore"])

    def warm_up(self, request: Header, body: bytearray) -> Outcome:
        with self._compiler.observing():
            outcome = self.caller.call(request, body)
        for obstacle in self._secrets.take_obstacles():
            # It may have cached a client made without the secret, so the host must discard this machine.
            return developer_error(f"{prefix_of(obstacle)}The secret {obstacle['subject']} is not set during warm-up.")
        return outcome

    def run_hooks(self, phase: str) -> None:
        for hook in tuple(fireworks._hooks[phase]):
            with self._reporting(
                "HOOK_FAILED", f"the {phase.replace('-', '_')} hook {getattr(hook, '__name__', hook)}"
            ):
                self._loop.resolve(hook())

    @contextmanager
    def _reporting(self, code: FailureCode, activity: str) -> Iterator[None]:
        """A secret that was read explains any failure that follows, so it is reported first."""
        try:
            yield
        except Failure:
            self._refuse_secret_read(activity)
            raise
        except BaseException as error:
            self._refuse_secret_read(activity)
            log_traceback(error)
            cause = describe(error)
            if code == "HOOK_FAILED":
                cause = f"{activity} failed: {cause}"
            elif self._files.is_syntax_error(error):
                code = "BAD_SOURCE"
            place = self._files.place_of(error) or f"{self._entry}: "
            raise Failure(code, place + cause, next(iter(self._secrets.take_obstacles()), None)) from None
        self._refuse_secret_read(activity)

    def _refuse_secret_read(self, activity: str) -> None:
        if read := self._secrets.take_read():
            name = read["subject"]
            raise Failure(
                "SECRET_READ_AT_LOAD",
                f"{prefix_of(read)}The secret {name} is read during {activity}, but is set only after a restore. "
                f"Read it in the handler, or deploy with --secret {name}:load, which keeps it in the snapshot.",
                read,
            )


def _set_load_variables(variables: dict[str, str]) -> None:
    os.environ.update(variables)
    # These two were worked out from the environment that the agent started with.
    time.tzset()
    tempfile.tempdir = None


@contextmanager
def _servers_disabled() -> Iterator[None]:
    """An unguarded `app.run()` or `uvicorn.run(app)` would never return. The agent serves the app itself."""
    replaced: list[tuple[Any, object]] = []
    is_loading = True

    def disable(owner: Any) -> None:
        if is_loading and hasattr(owner, "run"):
            replaced.append((owner, owner.run))
            owner.run = lambda *arguments, **keywords: None

    when_imported("flask.app", lambda module: disable(getattr(module, "Flask", None)))
    when_imported("uvicorn", disable)
    try:
        yield
    finally:
        is_loading = False
        for owner, run in replaced:
            owner.run = run
