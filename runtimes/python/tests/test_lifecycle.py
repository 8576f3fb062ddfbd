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
