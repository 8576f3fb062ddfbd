import os
import socket
import subprocess
import tempfile
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[3]


def test_a_connection_from_the_load_ends_at_once(agent):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        agent.load(f"""
            import ctypes, os, socket
            bare = socket.create_connection(("127.0.0.1", {port})).detach()
            own_server = socket.create_server(("127.0.0.1", 0))
            near, far = socket.create_connection(own_server.getsockname()), own_server.accept()[0]
            socket.setdefaulttimeout(5)
            def handler(event):
                near.send(b"kept")
                return [ctypes.CDLL(None).read(bare, ctypes.create_string_buffer(1), 1), far.recv(4).decode(),
                        os.get_blocking(far.fileno())]
        """)
        (warning,) = agent.restore()["warnings"]
        assert f"(127.0.0.1:{port})" in warning
        assert agent.call() == [0, "kept", True]


@pytest.mark.slow
def test_a_requests_session_reconnects(agent):
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            self.send_response(204)
            self.send_header("x-port", self.client_address[1])
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server, ExitStack() as cleanup:
        threading.Thread(target=server.serve_forever).start()
        cleanup.callback(server.shutdown)
        agent.load(f"""
            import requests
            session = requests.Session()
            def handler(event): return session.get("http://127.0.0.1:{server.server_port}").headers["x-port"]
        """)
        before = agent.call(warmup=True)
        assert agent.call(warmup=True) == before
        agent.restore()
        assert agent.call() != before


@pytest.fixture(scope="module")
def postgres():
    prefix = subprocess.check_output([REPOSITORY / "deploy/conda-env.sh", "postgres"], text=True, timeout=500).strip()
    # PostgreSQL refuses to run as root, and no other user can read root's cache.
    launcher = ["unshare", "--user", "--map-user=65534"] if os.geteuid() == 0 else []

    def run(program, *arguments):
        command = [*launcher, os.path.join(prefix, "bin", program), "-D", folder, *arguments]
        subprocess.run(command, check=True, timeout=60, stdout=subprocess.DEVNULL)

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder, ExitStack() as cleanup:
        run("initdb", "--no-sync", "--auth=trust", "--username=postgres")
        run("pg_ctl", "start", "--wait", "-o", f"-p {port} -h 127.0.0.1 -k ''")
        cleanup.callback(run, "pg_ctl", "stop", "--mode=immediate")
        yield f"postgresql://postgres@127.0.0.1:{port}/postgres"


CLIENTS = {
    "pool": """
        pool = psycopg_pool.ConnectionPool(URL, min_size=2, open=True); pool.wait()
        def handler(event):
            with pool.connection() as connection: return connection.execute(QUERY).fetchone()[0]
    """,
    "async pool": """
        pool = psycopg_pool.AsyncConnectionPool(URL, min_size=2, open=False)
        async def handler(event):
            await pool.open(wait=True)
            async with pool.connection() as connection: return (await (await connection.execute(QUERY)).fetchone())[0]
    """,
    "sqlalchemy": """
        import sqlalchemy
        engine = sqlalchemy.create_engine(URL.replace(":", "+psycopg:", 1))
        def handler(event):
            with engine.connect() as connection: return connection.scalar(sqlalchemy.text(QUERY))
    """,
    "hook": """
        connection = psycopg.connect(URL)
        @fireworks.after_restore
        def connect():
            global connection
            connection = psycopg.connect(URL)
        def handler(event): return connection.execute(QUERY).fetchone()[0]
    """,
}
PRELUDE = """
        import fireworks, os, psycopg, psycopg_pool
        URL, QUERY = os.environ["URL"], "select pg_backend_pid()"
"""


@pytest.mark.slow
@pytest.mark.parametrize("client", CLIENTS)
def test_the_first_query_after_a_restore_succeeds(agent, postgres, client):
    before = agent.load(PRELUDE + CLIENTS[client], env={"URL": postgres}).call(warmup=True)
    parked = agent.restore()
    assert any("Connections" in warning for warning in parked["warnings"]) == (client == "hook")
    if parked["hasAfterRestoreHooks"]:
        assert agent.hooks("after-restore") == {"type": "done"}
    result = agent.invoke()
    assert (result.status, result.pending) == ("success", False) and result.value != before


@pytest.mark.slow
def test_a_bare_database_connection_is_an_obstacle(agent, postgres):
    source = PRELUDE + CLIENTS["hook"].replace("@fireworks.after_restore", "")
    obstacles = agent.load(source, env={"URL": postgres}, isWatched=True).ask("inspect")["obstacles"]
    assert [obstacle["kind"] for obstacle in obstacles] == ["connection"]
