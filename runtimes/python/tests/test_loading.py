import pytest

ECHO = "def main(params): return {'from': 'entry'}"


@pytest.mark.parametrize(
    "files",
    [
        {"__main__.py": ECHO + "\nif __name__ == '__main__': raise SystemExit"},
        {"my fïle.v2.PY": b"\xef\xbb\xbfdef main(params):\r\n\treturn {'from': 'entry'}\r\n"},
        {"pkg/__init__.py": "from .inner import main", "pkg/inner.py": ECHO},
        {"pkg/mod.py": "from .inner import main", "pkg/__init__.py": "from . import mod", "pkg/inner.py": ECHO},
        {"a/b/mod.py": "from ..inner import main", "a/inner.py": ECHO},
        {"src/app.py": "from helper import main", "src/helper.py": ECHO},
        {"__init__.py": "from .inner import main", "inner.py": ECHO},
        {"app.py": "from .inner import main", "__init__.py": "", "inner.py": ECHO},
        {"app.py": "state = []\nfrom views import main", "views.py": f"import app\napp.state\n{ECHO}"},
        {"random.py": f"import random\nrandom.randint\n{ECHO}"},
        {"http.py": f"import http.server\n{ECHO}"},
        {"src/wave.py": f"import wave\nwave.open\n{ECHO}"},
        {"email/__init__.py": "import email.mime\nfrom .inner import main", "email/inner.py": ECHO},
        {"app.py": "from queue import main", "queue.py": ECHO},
        {"app.py": "from dep import main", ".fw/packages/dep.py": ECHO},
        {"app.py": "from requests import main", ".fw/packages/requests/__init__.py": ECHO},
        {"app.py": "from dep import main", ".fw/packages/x.pth": "more", ".fw/packages/more/dep.py": ECHO},
        {"app.py": f"import uuid\nuuid.uuid4\n{ECHO}", ".fw/packages/uuid.py": "a backport"},
        {"app.py": "from dep import main", "virtualenv/lib/python3.7/site-packages/dep.py": ECHO},
    ],
    ids=" ".join,
)
def test_entry_forms(agent, files):
    assert agent.load(files).call() == {"from": "entry"}


def test_the_function_runs_in_its_folder_with_its_variables(agent):
    source = """
        import os, pathlib, pickle, time
        class Order: pass
        seen = [open("data.txt").read(), pathlib.Path(__file__).name, os.environ["COLOUR"], time.tzname[0]]
        def handler(event): return [*seen, type(pickle.loads(pickle.dumps(Order()))).__name__]
    """
    agent.load({"random.py": source, "data.txt": "text"}, env={"COLOUR": "grün", "TZ": "JST-9"})
    assert agent.call() == ["text", "random.py", "grün", "JST", "Order"]


WSGI = "def app(environ, start_response): ...\n"


@pytest.mark.parametrize(
    "source, options, handler, style",
    [
        ("def handler(e, c): ...\ndef main(p): ...", {}, "main", "openwhisk"),
        ("def main(event, context): ...", {}, "main", "lambda"),
        ("def main(): ...\ndef lambda_handler(e, c): ...", {}, "lambda_handler", "lambda"),
        ("from os.path import join\ndef _own(): ...\ndef only(e, c): ...", {}, "only", "lambda"),
        (WSGI + "def main(): ...", {}, "app", "http"),
        ("async def api(scope, receive, send): ...\ndef other(): ...", {}, "api", "http"),
        ("def create_app(): return lambda environ, start: []", {}, "create_app", "http"),
        ("def run(p): ...", {"handler": "run", "style": "openwhisk"}, "run", "openwhisk"),
        ("def run(e, c): ...", {"handler": "function.run"}, "function.run", "lambda"),
        (WSGI, {"handler": "function:app"}, "function:app", "http"),
    ],
)
def test_handler_and_style(agent, source, options, handler, style):
    loaded = agent.try_load(source, **options)
    assert [loaded["type"], loaded["handler"], loaded["style"]] == ["loaded", handler, style]


@pytest.mark.parametrize(
    "files, options, code, start",
    [
        ("x = 1\ndef main(:", {}, "BAD_SOURCE", "function.py:2: SyntaxError: "),
        ({"a.py": "import lib.b", "lib/b.py": b"\n\n\n 1"}, {}, "BAD_SOURCE", "lib/b.py:4: "),
        ({"a.py": b"x = '\xff'"}, {}, "BAD_SOURCE", "a.py:1: "),
        ({"a.py": b"x = 1\0"}, {}, "LOAD_FAILED", "a.py: SyntaxError: "),
        ("import json\njson.loads('')", {}, "LOAD_FAILED", "function.py:2: JSONDecodeError: "),
        ("import absent", {}, "LOAD_FAILED", "function.py:1: ModuleNotFoundError: No module named 'absent'"),
        ("import sys\nsys.exit(3)", {}, "LOAD_FAILED", "function.py:2: SystemExit: 3"),
        ("def a(): ...\ndef b(): ...", {}, "NO_ENTRY", "function.py has no main, handler, lambda_handler or web app"),
        (ECHO, {"handler": "no.such"}, "NO_ENTRY", "function.py has no handler no.such. Choose one with --handler"),
        ("run = 1", {"handler": "run"}, "NO_ENTRY", "The handler run in function.py cannot be called"),
        (ECHO, {"entry": "absent.py"}, "NO_ENTRY", "The function has no file absent.py"),
    ],
)
def test_load_failures(agent, files, options, code, start):
    failed = agent.try_load(files, **options)
    assert (failed["code"], failed["message"][: len(start)]) == (code, start)
    assert "fireworks_agent" not in agent.logs() and "importlib" not in agent.logs()


@pytest.mark.parametrize("read", ["os.environ['TOKEN']", "os.getenv('TOKEN', '')", "b'TOKEN' in os.environb"])
def test_a_secret_read_at_load_is_named(agent, read):
    failed = agent.try_load(f"import os\n{read}\n{ECHO}", withheldSecrets=["OTHER", "TOKEN"])
    assert failed["code"] == "SECRET_READ_AT_LOAD"
    assert (
        failed["message"].startswith("function.py:2: The secret TOKEN") and "--secret TOKEN:load" in failed["message"]
    )


def test_a_secret_missed_in_a_copy_is_given_as_the_obstacle(agent):
    failed = agent.try_load("import os\ndict(os.environ)['TOKEN']", withheldSecrets=["TOKEN"])
    assert (failed["code"], failed["obstacle"]["subject"]) == ("LOAD_FAILED", "TOKEN")


@pytest.mark.parametrize(
    "statement, is_warned_of",
    [
        ("settings = dict(os.environ)", True),
        ("settings = {name: value for name, value in os.environ.items()}", True),
        ("from pydantic_settings import BaseSettings; BaseSettings()", True),
        ("import urllib.request; urllib.request.getproxies()", False),
    ],
)
def test_a_copy_of_the_environment_is_warned_of(agent, statement, is_warned_of):
    warnings = agent.load(f"import os\n{statement}\n{ECHO}", withheldSecrets=["TOKEN"]).park()["warnings"]
    assert [warning.split(" before ")[0] for warning in warnings] == is_warned_of * [
        "function.py:2: The environment is copied"
    ]


def test_pythonpath_adds_folders(agent):
    files = {"app.py": "import helper\ndef main(p): return [helper.VALUE, __name__]", "lib/helper.py": "VALUE = 7"}
    assert agent.load(files, env={"PYTHONPATH": ".:lib:absent"}).call() == [7, "app"]


def test_a_secret_fails_a_warm_up_call_and_reaches_a_real_one(agent):
    source = """
        import os, subprocess
        copies = dict(os.environ), os.environ.copy(), list(os.environ.items()), subprocess.run(["true"])
        def main(params): return {"token": os.environ.get("TOKEN")}
    """
    warm_up = agent.load(source, withheldSecrets=["TOKEN"]).invoke(warmup=True)
    assert warm_up.status == "action developer error" and "function.py:3: The secret TOKEN" in warm_up.text
    agent.restore()
    assert agent.call(env={"TOKEN": "7f3a"}) == {"token": "7f3a"}
