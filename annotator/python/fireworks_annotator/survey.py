"""Follows a function's imports through the user's own files, to choose its base snapshot and its packages."""

import ast
import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from fireworks_jit.project import Project, imported_packages, parse


def describe_error(error: SyntaxError, file: str) -> dict[str, object]:
    return {"file": file, "line": error.lineno or 1, "message": error.msg}


def survey(root: Path, entry: str) -> dict[str, object]:
    root = Path(os.path.realpath(root))
    project = Project(root, (root / entry).parent)
    imports: set[str] = set()
    seen: set[Path] = set()
    # Unconditional imports go to the front, so a file that is imported both ways is first met as required.
    queue = deque([(root / entry, True)])
    while queue:
        path, required = queue.popleft()
        if path in seen:
            continue
        seen.add(path)
        try:
            tree = parse(path)
        except SyntaxError as error:
            if required:
                return {"error": describe_error(error, os.path.relpath(path, root))}
            # A file that is imported only under some condition may never be loaded. If it is, Python reports it.
            continue
        imports |= imported_packages(tree)
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for file in _own_files(node, path, project):
                    if required and node in tree.body:
                        queue.appendleft((file, True))
                    else:
                        queue.append((file, False))
    return {"imports": sorted(imports)}


def _own_files(node: ast.Import | ast.ImportFrom, importer: Path, project: Project) -> Iterator[Path]:
    folders = project.import_folders
    names = [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        names = [f"{node.module}.{name}" if node.module else name for name in names]
        if node.level:
            folders = list(importer.parents)[node.level - 1 : node.level]
            names.append("__init__")
    for name in names:
        for folder in folders:
            if files := [file for file in _files_along(folder, name) if project.owns(file)]:
                yield from files
                break


def _files_along(folder: Path, dotted_name: str) -> Iterator[Path]:
    """The files that importing a dotted name runs: each package's, then the module's."""
    for part in dotted_name.split("."):
        package = folder / part / "__init__.py"
        module = folder / f"{part}.py"
        if os.path.isfile(package):
            yield package
        elif os.path.isfile(module):
            yield module
            return
        folder /= part
