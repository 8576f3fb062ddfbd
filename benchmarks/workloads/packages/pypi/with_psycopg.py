import os

import psycopg


def main(params):
    name = params.get("name", "world")
    with psycopg.connect(os.environ["DATABASE_URL"]) as connection:
        (greeting,) = connection.execute("select 'Hello, ' || %s", [name]).fetchone()
    return {"greeting": greeting}
