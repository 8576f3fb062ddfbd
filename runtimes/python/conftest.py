"""Builds the JIT's native module for the interpreter that runs the tests, as set-up does for the guest's."""

import hashlib
import os
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

SOURCES = Path(__file__).with_name("fireworks_jit") / "native"
BUILD_SECONDS = 300


def build_native_module() -> Path:
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(SOURCES.iterdir())) + sys.version.encode())
    folder = Path(tempfile.gettempdir(), f"fireworks-jit-{os.getuid()}-{digest.hexdigest()[:16]}")
    if not folder.exists():
        unfinished = Path(tempfile.mkdtemp(prefix=folder.name))
        flags = (SOURCES / "flags.txt").read_text().split()
        inputs = ["-I", sysconfig.get_path("include"), *map(str, SOURCES.glob("*.c"))]
        output = ["-o", str(unfinished / "_fireworks_jit.so")]
        subprocess.run(["gcc", *inputs, *flags, "-Werror", *output], check=True, timeout=BUILD_SECONDS)
        unfinished.replace(folder)
    return folder


NATIVE_FOLDER = str(build_native_module())
sys.path.append(NATIVE_FOLDER)
# For the tests that start a process of their own.
os.environ["FW_JIT_NATIVE_FOLDER"] = NATIVE_FOLDER
