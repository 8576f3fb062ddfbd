import random
import signal
import socket
import time

import pytest

# A stand-in for a clone: a fork through libc, so that no at-fork hook runs, with descriptors of its own.
CLONING = """
import ctypes, fcntl, os, socket
def _clone(address):
    if ctypes.PyDLL(None).fork() == 0:
        for fd in (3, 4):
            with socket.socket(socket.AF_UNIX) as connection:
                connection.connect(address)
                os.dup2(connection.fileno(), fd, inheritable=False)
"""


@pytest.fixture
def draws(agent, tmp_path_factory):
    """What the first call returns in each of two clones of one snapshot."""

    def run(setup, drawing, warm_up="pass", entropies=(b"a" * 64, b"b" * 64), numba=False):
        if numba:
            assert agent.ask("prepare", numba=True) == {"type": "done"}
        agent.restore()
        source = f"{CLONING}\n{setup}\ndef handler(event):\n"
        source += "    if 'address' in event: return _clone(event['address'])\n"
        source += f"    if event.get('warm'):\n        {warm_up}\n"
        source += f"    return {drawing}\n"
        agent.load(source)
        agent.call({"warm": True}, warmup=True)
        return [agent_clone(entropy) for entropy in entropies]

    def agent_clone(entropy):
        address = str(tmp_path_factory.mktemp("clone") / "s")
        original = agent.control, agent.waker
        with socket.create_server(address, family=socket.AF_UNIX) as server:
            server.settimeout(60)
            agent.call({"address": address}, warmup=True)
            with server.accept()[0] as agent.control, server.accept()[0] as agent.waker:
                agent.control.settimeout(60)
                assert agent.receive()[0]["type"] == "result"
                agent.parked = agent.restore(entropy)
                drawn = agent.call()
        agent.control, agent.waker = original
        return drawn

    return run


def repeated(first, second):
    return [name for name in first if first[name] == second[name]]


STANDARD_SETUP = """
import copy, gc, random, tempfile, time, uuid
from random import random as captured
class Loaded(random.Random):
    __hash__ = None
own, subclassed, copied = random.Random(), Loaded(), copy.deepcopy(random.Random())
by_clock, by_nanoseconds, by_entropy = map(random.Random, (time.time(), time.time_ns(), os.urandom(8)))
reseeded = random.Random(1); reseeded.seed()
restored = random.Random(); saved = restored.getstate(); restored.seed(1); restored.setstate(saved)
normal = random.Random(); normal.gauss(); normal.gauss(); normal.gauss(); normal.gauss()
names = tempfile._get_candidate_names(); next(names); names.rng; uuid.uuid1()
gc.freeze()
"""
STANDARD_DRAWS = """{
    "module": random.random(), "captured": captured(), "own": own.random(), "subclassed": subclassed.random(),
    "copied": copied.random(), "by_clock": by_clock.random(), "by_nanoseconds": by_nanoseconds.random(),
    "by_entropy": by_entropy.random(), "reseeded": reseeded.random(), "restored": restored.random(),
    "normal": normal.gauss(), "tempfile": names._rng.random(), "uuid1": uuid.uuid1().node}"""


def test_standard_generators_differ_between_clones(draws, agent):
    assert repeated(*draws(STANDARD_SETUP, STANDARD_DRAWS)) == []
    assert agent.parked["warnings"] == []


def test_object_ids_differ_between_clones(draws):
    # A clone keeps its process id, which the stand-in does not.
    setup = "os.getpid = lambda: 1\nfrom bson import ObjectId"
    first, second = draws(setup, "ObjectId().binary[4:].hex()")
    assert first != second


def test_the_stand_in_clones_differ_by_their_wake_bytes_alone(draws):
    first, second = draws(STANDARD_SETUP, STANDARD_DRAWS, entropies=(b"a" * 64,) * 2)
    assert first == second and len(set(first.values())) == len(first)


def test_seeded_generators_start_where_the_load_left_them(draws, agent):
    setup = """
import random
random.seed(42); random.random()
own, text, given = random.Random(7), random.Random("word"), random.Random()
given.setstate(random.Random(9).getstate())
"""
    reference = random.Random(42)
    reference.random()
    expected = [reference.random(), *(random.Random(seed).random() for seed in (7, "word", 9))]
    assert (
        draws(setup, "[random.random(), own.random(), text.random(), given.random()]", "own.seed()") == [expected] * 2
    )
    assert "(random, random.Random)" in agent.parked["warnings"][0]


def test_seeding_in_warm_up_counts_only_for_a_generator_made_there(draws):
    warm_up = "random.seed(1); own.setstate(random.getstate()); lazy.append(random.Random(5))"
    drawing = "{'module': random.random(), 'own': own.random(), 'lazy': lazy[0].random()}"
    assert repeated(*draws("import random\nown, lazy = random.Random(), []", drawing, warm_up)) == ["lazy"]


@pytest.mark.slow
def test_numpy_generators_differ_between_clones(draws):
    setup = """
import copy, secrets, numpy as np
from numpy.random import *
kinds = {kind.__name__: Generator(kind()) for kind in (MT19937, PCG64, PCG64DXSM, Philox, SFC64)}
legacy, reseeded, restored, sequence = RandomState(), RandomState(1), RandomState(), SeedSequence()
reseeded.seed()
saved = restored.get_state(); restored.seed(1); restored.set_state(saved)
parent = default_rng()
others = dict(child=parent.spawn(1)[0], copied=copy.deepcopy(parent), logged=default_rng(secrets.randbits(128)),
              jumped=Generator(PCG64().jumped()))
"""
    drawing = """{
        **{name: int(rng.integers(2**32, dtype="uint32")) for name, rng in (kinds | others).items()},
        "module": np.random.rand(), "captured": rand(), "normal": legacy.standard_normal(),
        "reseeded": reseeded.rand(), "restored": restored.rand(),
        "spawn": parent.spawn(1)[0].random(), "sequence": default_rng(sequence).random()}"""
    assert repeated(*draws(setup, drawing, "np.random.seed(3)")) == []


@pytest.mark.slow
def test_seeded_numpy_generators_keep_their_streams(draws):
    setup = """
import numpy as np
from numpy.random import *
np.random.seed(42)
modern, legacy, given, jumped = default_rng(42), RandomState(42), default_rng(), Generator(PCG64(1).jumped())
given.bit_generator.state = PCG64(5).state
"""
    drawing = """[np.random.randn(), modern.random(), modern.spawn(1)[0].random(), legacy.standard_normal(),
        given.random(), jumped.random()]"""
    namespace = {}
    exec(setup, namespace)
    assert draws(setup, drawing) == [eval(drawing, namespace)] * 2


NUMBA_SETUP = """
import random, numba, numpy as np
@numba.njit
def draw(): return random.random(), np.random.random()
"""


@pytest.mark.slow
def test_numba_states_differ_between_clones(draws):
    assert repeated(*draws(NUMBA_SETUP + "draw()", "dict(zip('ab', draw()))", numba=True)) == []


@pytest.mark.slow
def test_a_numba_state_seeded_at_load_keeps_its_stream(draws):
    setup = NUMBA_SETUP + "seed = numba.njit(lambda: np.random.seed(42)); seed()"
    first, second = draws(setup, "draw()")
    assert first[0] != second[0] and first[1] == second[1] == 0.3745401188473625


@pytest.mark.slow
def test_every_copy_of_openssl_is_reseeded(agent):
    # OpenSSL notices a fork by itself, so clones would prove nothing. Its count of reseeds does.
    agent.load("""
        import ctypes, ssl, psycopg
        from cryptography.hazmat.primitives.asymmetric import ec
        from fireworks_agent.uniqueness import openssl
        ec.generate_private_key(ec.SECP256R1())

        class Parameter(ctypes.Structure):
            _fields_ = [("key", ctypes.c_char_p), ("type", ctypes.c_uint), ("data", ctypes.c_void_p),
                        ("size", ctypes.c_size_t), ("returned", ctypes.c_size_t)]

        def reseeds(path):
            library, count = ctypes.CDLL(path), ctypes.c_uint()
            library.RAND_get0_primary.restype = ctypes.c_void_p
            wanted = (Parameter * 2)(Parameter(b"reseed_counter", 2, ctypes.addressof(count), 4, 0))
            assert library.EVP_RAND_CTX_get_params(ctypes.c_void_p(library.RAND_get0_primary(None)), wanted)
            return count.value

        def main(params):
            paths = sorted({line.split()[-1] for line in open("/proc/self/maps") if "/libcrypto" in line})
            return {"counts": [reseeds(path) for path in paths], "static": len(openssl._copy_in_cryptography())}
    """)
    before = agent.call()
    agent.restore()
    assert len(before["counts"]) == 2 and before["static"] == 1
    assert agent.call()["counts"] == [count + 1 for count in before["counts"]]


@pytest.mark.parametrize("library", ["random", pytest.param("numpy.random", marks=pytest.mark.slow)])
def test_no_other_python_code_runs_from_parked_until_resumed(agent, library):
    # The spinner and the signal handler write to the control socket, so either would show between the two frames.
    agent.load(f"""
        import ctypes, signal, threading, {library} as library
        write = ctypes.PyDLL(None).write
        generators = [getattr(library, name)() for name in ("default_rng", "Philox", "SFC64") if hasattr(library, name)]
        draw = library.random
        def spin():
            while True:
                write(3, b"!", 1)
                for _ in range(20_000): draw()
        def start(*_):
            signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
            threading.Thread(target=spin).start()
        signal.signal(signal.SIGALRM, lambda *_: write(3, b"!", 1))
        signal.signal(signal.SIGUSR1, start)
        def main(params): ...
    """)
    agent.process.send_signal(signal.SIGUSR1)
    assert agent.control.recv(1) == b"!"
    agent.send({"type": "park"})
    deadline = time.monotonic() + 60
    while agent.control.recv(1, socket.MSG_PEEK) == b"!":
        agent.control.recv(1)
        assert time.monotonic() < deadline
    assert agent.receive()[0]["type"] == "parked"
    agent.waker.sendall(b"a" * 20)
    agent.control.settimeout(0.1)
    with pytest.raises(TimeoutError):
        agent.control.recv(1)
    agent.control.settimeout(60)
    agent.wake(b"a" * 44)
    assert agent.control.recv(1) == b"!"


def test_the_agent_ends_if_the_wake_descriptor_closes(agent):
    agent.park()
    agent.waker.close()
    assert agent.process.wait(60) == 0
    assert agent.control.recv(1) == b""
