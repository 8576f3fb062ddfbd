"""What `fw annotate` prints for Python: which functions a sample can get compiled, judged without running any."""

from importlib.util import decode_source
from types import CodeType

from .bytecode import Bytecode, is_function, nested_code, written_name


def _repeats(code: CodeType) -> bool:
    return bool(Bytecode(code).loops) or code.co_name in (*code.co_names, *code.co_freevars)


def show(source: bytes, path: str) -> str:
    """A verdict on each function, and then the source, which runs as it is written."""
    repeats: dict[str, bool] = {}
    for code in filter(is_function, nested_code(compile(source, path, "exec", dont_inherit=True))):
        name = written_name(code)
        repeats[name] = repeats.get(name, False) or _repeats(code)
    notes = [
        f"# {name}: a candidate\n" if is_candidate else f"# {name}: compiled only if it is called over and over\n"
        for name, is_candidate in repeats.items()
    ]
    return "".join(notes) + "\n" * bool(notes) + decode_source(source)
