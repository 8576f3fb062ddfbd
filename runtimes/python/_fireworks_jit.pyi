"""The module that is built from fireworks_jit/native."""

from collections.abc import Callable, Set
from types import CodeType

# The offsets of fields and the other numbers that native/layout.c lists, by name.
LAYOUT: dict[str, int]

type ObservedSite = tuple[int, list[int], list[tuple[str, object]], list[int]]

def configure(monitoring: object, ignored_folders: tuple[str, ...], on_long_sample: Callable[[], object], /) -> None:
    """Comes before all else. `on_long_sample` is called now and then while a sample's loops run."""

def adopt(code: CodeType, /) -> None:
    """Marks a function as the user's own."""

def ignore(code: CodeType, /) -> None:
    """The code is never observed again."""

def listen_to(mode: int, /) -> None:
    """Stops all observing. What starts it again depends on the mode: 0 for nothing, 1 a sample, 2 live calls."""

def start_afresh(counts_starts: bool, /) -> None:
    """Forgets all that has been observed and counted."""

def on_start(code: CodeType, offset: int, /) -> object: ...
def on_instruction(code: CodeType, offset: int, /) -> object: ...
def end_call() -> bool:
    """Counts a live call, and says whether `take_news` has anything."""

def take_news() -> list[tuple[CodeType, bool, list[ObservedSite]]]:
    """Each function of which something new was seen since the last time, whether it is hot, and all that was seen."""

def stack_depths(code: CodeType, /) -> list[int]:
    """The depth of the stack at each code unit, or -1."""

def find_functions(files: Set[str], /) -> list[CodeType]: ...
def record_address(code: CodeType, /) -> int: ...
def find_symbol(name: str, /) -> int: ...
def set_numpy_types(int64: type, float64: type, /) -> None: ...
def reserve_code(size: int, /) -> int: ...
def write_code(start: int, image: bytes, /) -> None: ...
def install(code: CodeType, body: int, doors: tuple[tuple[int, int], ...], kept: object, /) -> None:
    """Gives the code its kernel, which `use_kernels` then puts to use. `kept` is all that the kernel points to."""

def use_kernels(is_wanted: bool, /) -> None:
    """Opens or closes the doors of all kernels. Any change of sys.monitoring's global events closes them too."""

def score_of(code: CodeType, /) -> tuple[bool, int, int]:
    """Whether the code's kernel has been dropped, what it has saved so far, and how often a guard has failed."""
