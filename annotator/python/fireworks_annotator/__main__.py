"""The host's two static commands. Neither runs user code."""

import argparse
import json
import sys
from pathlib import Path

from fireworks_jit.annotate import show
from fireworks_jit.project import Project, parse

from .survey import describe_error, survey


def main() -> int:
    parser = argparse.ArgumentParser(prog="fireworks_annotator")
    commands = parser.add_subparsers(dest="command", required=True)
    survey_command = commands.add_parser("survey", help="list a function's imports and say whether it needs Numba")
    survey_command.add_argument("root", type=Path)
    survey_command.add_argument("entry")
    show_command = commands.add_parser("show", help="print a file as annotated")
    show_command.add_argument("file", type=Path)
    arguments = parser.parse_args()
    try:
        if arguments.command == "survey":
            print(json.dumps(survey(arguments.root, arguments.entry)))
        else:
            text = show(parse(arguments.file), Project(arguments.file.parent))
            sys.stdout.buffer.write(text.encode(errors="backslashreplace"))
    except SyntaxError as error:
        print("{file}:{line}: {message}".format(**describe_error(error, str(arguments.file))), file=sys.stderr)
        return 1
    except OSError as error:
        print(f"{error.filename}: {error.strerror}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
