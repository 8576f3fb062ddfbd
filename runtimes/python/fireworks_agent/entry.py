"""Sets up the function's import path, so that its entry file can be imported."""

import glob
import importlib
import importlib.util
import os
import re
import site
import sys
from collections.abc import Callable, Sequence
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

from .failures import Failure

type LoaderFactory = Callable[[str, str], Loader]

# The root as a package, for entries that cannot be imported under their own name.
ROOT_PACKAGE = "fireworks_function"

_PACKAGE_FOLDERS = (
    ".fw/venv/lib/python*/site-packages",  # What the build has installed.
    ".opt/python",  # Lambda's layers.
    ".opt/python/lib/python*/site-packages",
    ".fw/packages",  # What the platform has added.
    "virtualenv/lib/python*/site-packages",  # What an OpenWhisk zip has brought.
)

_RELATIVE_IMPORT = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*from[ \t]+(\.+)", re.MULTILINE)

# A function's file cannot replace these: they are the platform's, or hold native state that loads only once.
_IRREPLACEABLE = {"__main__", "encodings", "fireworks", "fireworks_agent", "fireworks_jit"}
# The base for functions that import Numba has loaded these, and their native parts cannot be loaded twice.
_IRREPLACEABLE |= {"llvmlite", "numba", "numpy"}


def make_importable(root: str, entry: str, python_path: str, make_loader: LoaderFactory) -> str:
    """Returns the name by which the entry file can now be imported."""
    path = os.path.normpath(os.path.join(root, entry))
    if not os.path.isfile(path):
        raise Failure("NO_ENTRY", f"The function has no file {entry}.")
    os.chdir(root)
    sys.argv = [path]
    dependency_folders = _add_dependencies(root) + _add_python_path(python_path)

    declared = _declared_import_folders(root)
    # In `src/shop/main.py`, the package is `shop`.
    base = next((folder for folder in declared if os.path.dirname(path).startswith(folder + os.sep)), root)
    *folders, file = os.path.relpath(path, base).split(os.sep)
    stem = os.path.splitext(file)[0]
    is_package = stem == "__init__"
    parts = [part.replace(".", "_") for part in (folders if is_package else [*folders, stem])]
    own_folders = [base]
    if folders and not os.path.exists(os.path.join(os.path.dirname(path), "__init__.py")):
        own_folders.append(os.path.dirname(path))  # As in `python src/app.py`, its neighbours import by name.

    # An entry called random.py or requests.py means the library when it imports that name.
    taken = {name for name in (*parts[:1], *parts[-1:]) if name == "__main__" or _is_importable(name)}
    if not parts or parts[0] in taken or _relative_import_depth(path) > len(folders):
        parts.insert(0, ROOT_PACKAGE)
    name = ".".join(parts)
    if len(own_folders) == 1:
        taken &= set(parts[:2] if parts[0] == ROOT_PACKAGE else ())

    sys.path[:0] = own_folders
    # The project's other folders hide no library.
    sys.path += [folder for folder in (root, *declared) if folder not in own_folders]
    _forget_shadowed_modules([*own_folders, *dependency_folders], keep=taken)
    sys.meta_path.insert(0, _EntryFinder(name, path, is_package, make_loader, own_folders, taken))
    return name


def _declared_import_folders(root: str) -> list[str]:
    """Those beside the root that the annotator has found, such as a project's `src`."""
    listing = os.path.join(root, ".fw/python/import-folders")
    if not os.path.exists(listing):
        return []
    with open(listing, encoding="utf-8") as names:
        return [os.path.join(root, name) for name in names.read().splitlines()]


def _add_dependencies(root: str) -> list[str]:
    """Puts the function's packages after the standard library, and ahead of the preinstalled ones."""
    folders = [folder for pattern in _PACKAGE_FOLDERS for folder in glob.glob(os.path.join(glob.escape(root), pattern))]
    for programs in (os.path.join(root, ".opt/bin"), os.path.join(root, ".fw/venv/bin")):
        if os.path.isdir(programs):
            os.environ["PATH"] = os.pathsep.join((programs, os.environ.get("PATH", os.defpath)))
    preinstalled = [folder for folder in sys.path if folder.endswith(("site-packages", "dist-packages"))]
    sys.path[:] = [folder for folder in sys.path if folder not in preinstalled]
    for folder in folders:
        site.addsitedir(folder)
    sys.path += preinstalled
    # A base snapshot remembers listings from before the function's drive was mounted.
    importlib.invalidate_caches()
    return folders


def _add_python_path(python_path: str) -> list[str]:
    """The interpreter started before the function's variables were set, so it has not read this one."""
    folders = [os.path.abspath(folder) for folder in python_path.split(os.pathsep) if os.path.isdir(folder)]
    # The root gets its place later: here it would make the entry look like a library of the same name.
    folders = [folder for folder in folders if folder != os.getcwd()]
    sys.path[:0] = folders
    return folders


def _is_importable(name: str) -> bool:
    if name in sys.modules:
        return True
    spec = importlib.util.find_spec(name)
    return spec is not None and spec.origin is not None


def _relative_import_depth(path: str) -> int:
    with open(path, "rb") as source:
        return max(map(len, _RELATIVE_IMPORT.findall(source.read())), default=0)


def _forget_shadowed_modules(folders: list[str], keep: set[str]) -> None:
    """The function's own secrets.py wins over the one that the agent imported, as it would in a new interpreter."""
    names = {file.partition(".")[0] for folder in folders for file in os.listdir(folder)}
    for name in (names & sys.modules.keys()) - keep - _IRREPLACEABLE:
        loaded = getattr(sys.modules[name], "__spec__", None)
        found = PathFinder.find_spec(name)
        if loaded and loaded.has_location and found and found.origin not in (None, loaded.origin):
            for module in [module for module in sys.modules if module.partition(".")[0] == name]:
                del sys.modules[module]


class _EntryFinder:
    """Finds the entry whatever its file is called, and keeps it from hiding a library of the same name."""

    def __init__(
        self,
        name: str,
        path: str,
        is_package: bool,
        make_loader: LoaderFactory,
        own_folders: list[str],
        library_names: set[str],
    ) -> None:
        self._name = name
        self._path = path
        self._is_package = is_package
        self._make_loader = make_loader
        self._own_folders = own_folders
        self._library_names = library_names

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name == self._name:
            spec = importlib.util.spec_from_file_location(name, self._path, loader=self._make_loader(name, self._path))
            assert spec is not None
            spec.submodule_search_locations = [os.path.dirname(self._path)] if self._is_package else None
            return spec
        if name in self._library_names:
            return PathFinder.find_spec(name, [folder for folder in sys.path if folder not in self._own_folders])
        if self._name.startswith(f"{name}."):
            return self._find_parent(name)
        return None

    def _find_parent(self, name: str) -> ModuleSpec | None:
        folder = self._path
        for _ in range(self._name.count(".") - name.count(".") + self._is_package):
            folder = os.path.dirname(folder)
        if os.path.isfile(os.path.join(folder, "__init__.py")):
            return importlib.util.spec_from_file_location(
                name, init := os.path.join(folder, "__init__.py"), loader=self._make_loader(name, init)
            )
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [folder]
        return spec
