"""Runs one program of pyperformance, which lies unchanged beside this file, as a function or as a plain script.

The programs hand their work to `pyperf`, which would time it in processes of its own. This takes that module's place.
"""

import argparse
import importlib.util
import json
import statistics
import sys
import time
import types

# Each of the program's parts, as a function that runs it once and gives the seconds that it took.
PARTS = {}


class Runner:
    def __init__(self, **_):
        self.metadata = {}
        self.argparser = argparse.ArgumentParser()

    def parse_args(self):
        return self.argparser.parse_args([])

    def bench_time_func(self, name, function, *arguments):
        PARTS[name] = lambda: function(1, *arguments)

    def bench_func(self, name, function, *arguments):
        def timed():
            started = time.perf_counter()
            function(*arguments)
            return time.perf_counter() - started

        PARTS[name] = timed


def load_program():
    sys.modules["pyperf"] = types.SimpleNamespace(Runner=Runner, perf_counter=time.perf_counter)
    spec = importlib.util.find_spec("run_benchmark")
    module = importlib.util.module_from_spec(spec)
    module.__name__ = spec.loader.name = "__main__"
    spec.loader.exec_module(module)


def measure(part, seconds):
    """The later half of the runs counts, so that a compiler that works as the program runs has had its time."""
    times = [part()]
    while seconds and (len(times) < 4 or sum(times) < seconds):
        times.append(part())
    return 1000 * statistics.median(times[len(times) // 2 :])


def main(params):
    """With `seconds` of 0 each part runs once. The default sample, which has none, reaches nothing."""
    if "seconds" not in params:
        return {}
    return {name: measure(part, params["seconds"] / len(PARTS)) for name, part in PARTS.items()}


load_program()
if __name__ == "__main__":
    print(json.dumps(main({"seconds": float(sys.argv[1])})))
