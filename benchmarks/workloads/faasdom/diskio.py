"""Writes n files, reads them back and lists them, as in FaaSdom's filesystem test."""

import os
import shutil
import tempfile
import time


def main(params):
    started = time.perf_counter()
    folder = tempfile.mkdtemp(prefix="diskio-")
    text = "A" * params["size"]
    for i in range(params["n"]):
        with open(f"{folder}/{i}.txt", "w") as file:
            file.write(text)
    intact = 0
    for i in range(params["n"]):
        with open(f"{folder}/{i}.txt") as file:
            intact += file.read() == text
    listed = len(os.listdir(folder))
    shutil.rmtree(folder)
    return {"intact": intact, "listed": listed, "ms": (time.perf_counter() - started) * 1000}
