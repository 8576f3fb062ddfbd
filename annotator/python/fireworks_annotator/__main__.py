"""The host's two static commands. Neither runs user code."""

import argparse
import json
import sys
from pathlib import Path

from fireworks_jit.candidates import show

from .survey import describe_error, survey


def main() -> int:
    parser = argparse.ArgumentParser(prog="fireworks_annotator")
    commands = parser.add_subparsers(dest="command", required=True)
    survey_command = commands.add_parser("survey", help="list a function's imports")
    survey_command.add_argument("root", type=Path)
    survey_command.add_argument("entry")
    show_command = commands.add_parser("show", help="print a file, and which of its functions are candidates")
    show_command.add_argument("file", type=Path)
    arguments = parser.parse_args()
    try:
        if arguments.command == "survey":
            print(json.dumps(survey(arguments.root, arguments.entry)))
        else:
            text = show(arguments.file.read_bytes(), str(arguments.file))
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
