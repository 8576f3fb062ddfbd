import os

from celery import Celery

tasks = Celery("greetings", broker=os.environ["REDIS_URL"])


@tasks.task
def greet(name):
    return f"Hello, {name}"


def main(params):
    name = params.get("name", "world")
    return {"greeting": greet(name), "id": greet.delay(name).id}
