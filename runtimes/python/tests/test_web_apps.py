import base64
import json

import pytest

BINARY = bytes(range(256))

FLASK = """
    from flask import Flask, Response, request
    app = Flask(__name__)

    @app.post("/orders/<name>")
    def main(name):
        seen = [name, request.args.getlist("q"), request.cookies["b"], request.headers["authorization"]]
        response = Response(request.get_data(), 201, {"x-seen": __import__("json").dumps(seen)})
        response.set_cookie("a", "1"); response.set_cookie("b", "2")
        return response

    @app.get("/fails")
    def fails(): raise ValueError("no such order")

    @app.get("/endless")
    def endless(): return Response(iter(lambda: "x" * 1000, None))

    app.run()
"""
FASTAPI = """
    import json, uvicorn
    from fastapi import FastAPI, Request, Response
    from fastapi.responses import StreamingResponse
    app = FastAPI()

    @app.post("/orders/{name}")
    async def handler(name: str, request: Request):
        seen = [name, request.query_params.getlist("q"), request.cookies["b"], request.headers["authorization"]]
        response = Response(await request.body(), 201, {"x-seen": json.dumps(seen)})
        response.set_cookie("a", "1"); response.set_cookie("b", "2")
        return response

    @app.get("/fails")
    def fails(): raise ValueError("no such order")

    @app.get("/endless")
    def endless(): return StreamingResponse(iter(lambda: "x" * 1000, None))

    uvicorn.run(app)
"""
DJANGO = """
    import json
    from django.conf import settings
    from django.core.{protocol} import get_{protocol}_application
    from django.http import HttpResponse, StreamingHttpResponse
    from django.urls import path
    handlers = {{"handlers": {{"e": {{"class": "logging.StreamHandler"}}}}, "root": {{"handlers": ["e"]}}}}
    handlers["disable_existing_loggers"] = False
    settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=["*"], SECRET_KEY="x", LOGGING={{"version": 1, **handlers}})

    def order(request, name):
        seen = [name, request.GET.getlist("q"), request.COOKIES["b"], request.headers["authorization"]]
        response = HttpResponse(request.body, status=201, headers={{"x-seen": json.dumps(seen)}})
        response.set_cookie("a", "1"); response.set_cookie("b", "2")
        return response

    def fails(request): raise ValueError("no such order")

    async def forever():
        while True: yield "x" * 1000

    def endless(request):
        return StreamingHttpResponse(forever() if "{protocol}" == "asgi" else iter(lambda: "x" * 1000, None))

    urlpatterns = [path("orders/<name>", order), path("fails", fails), path("endless", endless)]
    application = get_{protocol}_application()
"""


def event(method, path, **fields):
    return {"version": "2.0", "rawPath": path, "headers": {}, "requestContext": {"http": {"method": method}}, **fields}


@pytest.mark.slow
@pytest.mark.parametrize(
    "source",
    [FLASK, FASTAPI, DJANGO.format(protocol="wsgi"), DJANGO.format(protocol="asgi")],
    ids=["flask", "fastapi", "django-wsgi", "django-asgi"],
)
def test_frameworks(agent, source):
    assert agent.load(source).loaded["style"] == "http"
    assert agent.call(event("GET", "/"), warmup=True)["statusCode"] == 404
    assert agent.restore()["warnings"] == []

    request = event(
        "POST",
        "/orders/Gr%C3%A2ce%20H",
        rawQueryString="q=1&q=%C3%A9",
        cookies=["a=x", "b=y"],
        headers={"authorization": "Bearer own", "content-type": "application/octet-stream"},
        body=base64.b64encode(BINARY).decode(),
        isBase64Encoded=True,
    )
    reply = agent.call(request)
    assert (reply["statusCode"], reply["isBase64Encoded"], base64.b64decode(reply["body"])) == (201, True, BINARY)
    assert json.loads(reply["headers"]["x-seen"]) == ["Grâce H", ["1", "é"], "y", "Bearer own"]
    assert [cookie[:3] for cookie in reply["cookies"]] == ["a=1", "b=2"]
    assert agent.call({**request, "body": "grün", "isBase64Encoded": False})["body"] == "grün"

    assert agent.call(event("GET", "/fails"))["statusCode"] == 500
    assert "no such order" in agent.logs()
    assert agent.invoke(event("GET", "/endless"), maxResultBytes=10_000).status == "too large"


@pytest.mark.slow
def test_fastapi_lifespan_and_background_tasks(agent):
    agent.load("""
        import contextlib, os, time
        from fastapi import BackgroundTasks, FastAPI, Request

        @contextlib.asynccontextmanager
        async def lifespan(app): yield {"model": "ready"}
        app = FastAPI(lifespan=lifespan)

        def work():
            while not os.path.exists("go"): time.sleep(0.005)

        @app.get("/")
        def index(request: Request): return request.state.model

        @app.get("/later")
        def later(tasks: BackgroundTasks): tasks.add_task(work)
    """)
    assert agent.call(event("GET", "/"), warmup=True)["body"] == '"ready"'
    assert agent.restore()["warnings"] == []
    result = agent.invoke(event("GET", "/"))
    assert (result.value["body"], result.pending) == ('"ready"', False)
    assert agent.invoke(event("GET", "/later")).pending
    (agent.root / "go").touch()
    assert agent.receive()[0] == {"type": "idle"}


def test_a_failed_start_up_fails_the_load(agent):
    failed = agent.try_load("""
        async def app(scope, receive, send):
            await send({"type": "lifespan.startup.failed"})
            raise OSError("no database")
    """)
    assert (failed["code"], failed["message"]) == ("LOAD_FAILED", "function.py:3: OSError: no database")


@pytest.mark.parametrize(
    "source, error",
    [
        ("def app(environ, start_response): return []", "The web app returned without starting a response."),
        ("async def app(scope, receive, send): raise ValueError('broken')", "broken"),
    ],
)
def test_an_app_that_gives_no_response_fails_the_call(agent, source, error):
    result = agent.load(source).invoke(event("GET", "/"))
    assert (result.status, result.value) == ("application error", {"error": error})
