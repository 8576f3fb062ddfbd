"""Installs conda-forge packages: conda_install.py DOWNLOADS PREFIX SPEC..."""

import asyncio
import os
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve


async def main(downloads: str, prefix: str, *specs: str) -> None:
    gateway = Gateway(cache_dir=Path(downloads, "repodata"))
    records = await solve(["conda-forge"], list(specs), gateway=gateway, virtual_packages=VirtualPackage.detect())
    await install(records, target_prefix=prefix, cache_dir=Path(downloads), show_progress=False)


asyncio.run(main(*sys.argv[1:]))
# rattler's threads can crash the interpreter while it shuts down.
os._exit(0)
