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
    ("files", "needs_numba", "imports"),
    [
        ({"main.py": "import json\nraise SystemExit", "unused.py": HOT}, False, ["json"]),
        ({"main.py": "def main(p):\n    for key in p:\n        print(key)"}, False, []),
        ({"main.py": "import numba"}, True, ["numba"]),
        (
            {"main.py": "import lib", "lib/__init__.py": "from . import hot", "lib/hot.py": f"import boto3\n{HOT}"},
            True,
            ["boto3", "lib"],
        ),
        ({"main.py": "if False:\n    import old", "old.py": "print 1"}, False, ["old"]),
    ],
)
def test_survey_follows_imports_and_runs_nothing(run, files, needs_numba, imports):
    status, out, _ = run(files, "survey", ".", "main.py")
    assert (status, json.loads(out)) == (0, {"needsNumba": needs_numba, "imports": imports})


def test_survey_names_the_file_and_line_of_a_syntax_error(run):
    _, out, _ = run({"main.py": "import lib", "lib.py": "x = 1\nreturn x"}, "survey", ".", "main.py")
    assert json.loads(out) == {"error": {"file": "lib.py", "line": 2, "message": "'return' outside function"}}


def test_show_prints_verdicts_and_valid_source(run):
    status, out, _ = run({"main.py": f"{HOT}def g():\n    print(1)"}, "show", "main.py")
    assert status == 0 and "__jit_0__.run[n,]" in out
    assert out.startswith("# f: a candidate, as __jit_0__\n# g: skipped. Line 4 calls `print`")
    compile(out, "shown", "exec")


@pytest.mark.parametrize(("file", "message"), [("bad.py", "bad.py:1: "), ("absent.py", "absent.py: No such file")])
def test_show_explains_a_bad_file(run, file, message):
    status, out, error = run({"bad.py": "def ("}, "show", file)
    assert (status, out) == (1, "") and error.startswith(message)
