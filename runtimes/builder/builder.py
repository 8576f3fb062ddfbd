"""builder.py FOLDER PROGRAM [ARGUMENT...]: runs a build in a guest, and sends the files that it wrote as a zip."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

HOST = 3
# The folder is an overlay, and this is its upper layer.
WRITTEN = Path("/run/writable/upper")


def main(folder: str, *command: str) -> int:
    status = subprocess.run(command, cwd=folder, check=False).returncode
    if status != 0:
        print(f"The build ended with status {status}.", file=sys.stderr)
        return 1
    with os.fdopen(HOST, "wb") as host, zipfile.ZipFile(host, "w", strict_timestamps=False) as archive:
        for parent, _, names in WRITTEN.walk():
            for name in names:
                relative = (parent / name).relative_to(WRITTEN)
                # A link is sent as the file that it leads to, and a deleted file is not sent.
                if Path(folder, relative).is_file():
                    archive.write(Path(folder, relative), relative)
    return 0


sys.exit(main(*sys.argv[1:]))
