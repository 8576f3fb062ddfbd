"""The host's static commands, `survey` and `show`."""

import json
import sys

import pytest
from fireworks_annotator.__main__ import main

HOT = "def f(n):\n    return sum(i * i for i in range(n))\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def command(files, *arguments):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["fireworks_annotator", *arguments])
        return main(), *capsys.readouterr()

    return command


@pytest.mark.parametrize(
    ("files", "imports"),
    [
        ({"main.py": "import json\nraise SystemExit", "unused.py": "import numba"}, ["json"]),
        ({"main.py": "def main(p):\n    for key in p:\n        print(key)"}, []),
        ({"main.py": "import lib", "lib/__init__.py": "from . import a", "lib/a.py": "import boto3"}, ["boto3", "lib"]),
        ({"main.py": "if False:\n    import old", "old.py": "print 1"}, ["old"]),
    ],
)
def test_survey_follows_imports_and_runs_nothing(run, files, imports):
    status, out, _ = run(files, "survey", ".", "main.py")
    assert (status, json.loads(out)) == (0, {"imports": imports})


def test_survey_names_the_file_and_line_of_a_syntax_error(run):
    _, out, _ = run({"main.py": "import lib", "lib.py": "x = 1\nreturn x"}, "survey", ".", "main.py")
    assert json.loads(out) == {"error": {"file": "lib.py", "line": 2, "message": "'return' outside function"}}


def test_show_prints_verdicts_and_valid_source(run):
    status, out, _ = run({"main.py": f"{HOT}def g():\n    print(1)"}, "show", "main.py")
    assert status == 0 and HOT in out
    assert out.startswith("# f: a candidate\n# g: compiled only if it is called over and over\n")
    compile(out, "shown", "exec")


@pytest.mark.parametrize(("file", "message"), [("bad.py", "bad.py:1: "), ("absent.py", "absent.py: No such file")])
def test_show_explains_a_bad_file(run, file, message):
    status, out, error = run({"bad.py": "def ("}, "show", file)
    assert (status, out) == (1, "") and error.startswith(message)
