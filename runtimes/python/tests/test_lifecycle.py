def test_the_whole_sequence_of_a_deploy(agent):
    assert agent.ask("prepare", numba=False) == {"type": "done"}
    agent.restore()
    agent.load("def main(params):\n    print('hello', params['n'], end='')\n    return {'n': params['n'] + 1}")
    assert agent.loaded == {"type": "loaded", "handler": "main", "style": "openwhisk"}
    assert agent.call({"n": 1}, warmup=True) == {"n": 2}
    assert agent.ask("optimize", profiles=[], budgetMs=1000) == {"type": "done"}
    assert agent.hooks("before-snapshot") == {"type": "done"}
    assert agent.restore() == {
        "type": "parked",
        "jit": {"compiled": [], "skipped": []},
        "warnings": [],
        "hasAfterRestoreHooks": False,
    }
    assert agent.call({"n": 41}) == {"n": 42}
    assert (agent.logs("stdout"), agent.logs()) == ("hello 1hello 41", "")
    agent.control.close()
    assert agent.process.wait(60) == 0


def test_hooks_run_in_order_with_their_variables(agent):
    agent.load("""
        import os
        from fireworks import after_restore, before_snapshot
        events = []
        before_snapshot(lambda: events.append("before"))
        @after_restore
        async def first(): events.append(os.environ["TOKEN"])
        @after_restore
        def second(): events.append("second")
        def handler(event): return [*events, second.__name__]
    """)
    assert agent.hooks("before-snapshot") == {"type": "done"}
    assert agent.restore()["hasAfterRestoreHooks"]
    assert agent.hooks("after-restore", {"TOKEN": "7f3a"}) == {"type": "done"}
    assert agent.call() == ["before", "7f3a", "second", "second"]


def test_a_failing_hook_stops_its_phase(agent):
    agent.load("""
        import fireworks
        @fireworks.before_snapshot
        def close(): raise OSError("busy")
        fireworks.before_snapshot(lambda: print("later"))
        def main(params): ...
    """)
    message = "function.py:3: the before_snapshot hook close failed: OSError: busy"
    assert agent.hooks("before-snapshot") == {"type": "failed", "code": "HOOK_FAILED", "message": message}
    assert agent.logs("stdout") == ""


def test_parking_removes_a_calls_variables(agent):
    agent.load("""
        import gc, os
        seen = []
        def main(params):
            gc.callbacks.append(lambda *_: seen.append(os.getenv("FW_WARMUP")))  # Parking collects garbage.
            return {"seen": seen[:]}
    """)
    agent.call(warmup=True, env={"FW_WARMUP": "1"})
    agent.restore()
    assert agent.call(env={"FW_WARMUP": "2"})["seen"][-1] is None


def test_timers_threads_and_children_carry_on(agent):
    agent.load("""
        import asyncio, subprocess, threading
        asyncio.set_event_loop(loop := asyncio.new_event_loop())
        fired = loop.create_future()
        loop.call_later(0.2, fired.set_result, "timer")
        timer = threading.Timer(600, print); timer.name = "reminder"; timer.start()
        child = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        async def handler(event): return [await fired, timer.is_alive(), child.communicate("child")[0]]
    """)
    threads, children = agent.restore()["warnings"]
    assert "(reminder)" in threads and "(cat)" in children
    assert agent.call() == ["timer", True, "child"]


FAULTY_JIT = """
import contextlib, importlib.machinery
class Jit:
    loader = staticmethod(importlib.machinery.SourceFileLoader)
    def __init__(self, root, on_profile): self.on_profile = on_profile
    def install(self): ...
    @contextlib.contextmanager
    def observing(self): self.on_profile("seen"); yield
    def go_live(self, learns): ...
    def end_call(self): ...
    def optimize(self, profiles, learnt, seconds): raise MemoryError(f"{profiles} in {seconds}")
    def report(self): return {"compiled": ["earlier"], "skipped": []}
"""


def test_a_fault_in_the_compiler_is_only_a_warning(start_agent, tmp_path):
    (tmp_path / "fireworks_jit").mkdir()
    (tmp_path / "fireworks_jit/__init__.py").touch()
    (tmp_path / "fireworks_jit/jit.py").write_text(FAULTY_JIT)
    agent = start_agent(import_path=[tmp_path]).load("def main(params): return params", jit=True)
    agent.call(warmup=True)
    assert agent.ask("optimize", profiles=["old"], budgetMs=1500) == {"type": "done"}
    parked = agent.restore()
    assert parked["jit"]["compiled"] == ["earlier"] and "MemoryError: ['old'] in 1.5" in parked["warnings"][0]
    assert agent.call({"n": 1}) == {"n": 1}
    assert agent.profiles == ["seen", "seen"]
