"""Which files are the user's own, and how they are read."""

import ast
import os
import warnings
from pathlib import Path

DEPENDENCY_FOLDERS = (".fw", "virtualenv")


def declared_import_folders(root: Path) -> list[Path]:
    """Those beside the root that the annotator has found, such as a project's `src`."""
    listing = root / ".fw/python/import-folders"
    return [root / name for name in listing.read_text().splitlines()] if listing.exists() else []


class Project:
    def __init__(self, root: str | Path, *import_folders: Path) -> None:
        self.root = Path(os.path.realpath(root))
        self.import_folders = [*import_folders, self.root, *declared_import_folders(self.root)]

    def owns(self, path: str | Path) -> bool:
        real = Path(os.path.realpath(path))
        if real == self.root or not real.is_relative_to(self.root):
            return False
        return real.relative_to(self.root).parts[0] not in DEPENDENCY_FOLDERS


def parse(path: Path) -> ast.Module:
    """Raises SyntaxError for all that CPython would refuse, including what only its compiler finds."""
    source = path.read_bytes()
    with warnings.catch_warnings(action="ignore"):
        try:
            compile(source, str(path), "exec", dont_inherit=True)
            return ast.parse(source, str(path))
        except (RecursionError, MemoryError):
            raise SyntaxError("the source is nested too deeply") from None


def imported_packages(tree: ast.AST) -> set[str]:
    """The top-level names of all absolute imports."""
    names: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.add(node.module)
    return {name.partition(".")[0] for name in names}
